//! Input at and past the limits, and what a large world costs.

use std::path::Path;

use orrery_galaxy::{Actor, Galaxy, Journey, Registry};
use orrery_kernel::codec::{from_saved, to_saved};
use orrery_kernel::{Lockstep, Tick};
use orrery_model::Event;
use orrery_scenario::{BadInput, Scenario, Source, load, load_for_stored_world};

fn layers(scenario: &str) -> Vec<Source> {
    let config = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../config");
    let default = |name| Source::read_scenario(&config.join(format!("{name}.toml"))).unwrap();
    let mut layers = Vec::from(["defaults", "economy", "politics", "catalog"].map(default));
    layers.push(Source::embedded("my.toml", &format!("seed = 1\nlength = 60\n{scenario}")));
    layers
}

fn load_new(scenario: &str) -> Result<Scenario, BadInput> {
    load(&layers(scenario), Path::new(""), None, &[], Registry::default())
}

/// Checks that the scenario is refused for a new world, and still loads for a stored one.
#[track_caller]
fn check_past_limit(scenario: &str, expected: &str) {
    let refusal = load_new(scenario).err().expect("it is refused");
    assert!(refusal.is_past_limit() && refusal.to_string().starts_with(expected), "{refusal}");
    load_for_stored_world(&layers(scenario), Path::new(""), None, &[], Registry::default())
        .unwrap();
}

fn repeat(count: usize, entry: impl Fn(usize) -> String) -> String {
    (0..count).map(entry).collect()
}

#[test]
fn a_name_has_1_to_64_characters() {
    for template in [
        "factions = [{ name = 'NAME' }]",
        "map.chains = [['Sol', 'NAME']]",
        "catalog.goods.'NAME' = { price = 1 }",
        "catalog.designs.'NAME' = { extends = 'fighter' }",
        "transit_events.x = { chance = 0, wait = 1, default = 'a', choices = { a = {}, 'NAME' = {} } }",
    ] {
        load_new(&template.replace("NAME", &"é".repeat(64))).unwrap();
        check_past_limit(&template.replace("NAME", &"é".repeat(65)), "my.toml:3: the name `é");
    }
    check_past_limit(
        "factions = [{ name = '' }]",
        "my.toml:3: the name is empty\nfix: use 1 to 64",
    );
}

#[test]
fn a_list_or_a_table_past_its_limit_is_refused() {
    let goods = repeat(10_001, |n| format!("g{n}.price = 1\n"));
    check_past_limit(&format!("[catalog.goods]\n{goods}"), "my.toml:3: there are 100");
    let ores = repeat(101, |_| "'ore',".into());
    check_past_limit(
        &format!("systems.ores = [{ores}]"),
        "my.toml:3: there are 101 entries in `systems.ores`\nfix: use at most 100",
    );
}

#[test]
fn a_system_has_at_most_1000_stations() {
    let scenario = |count| {
        let sites =
            repeat(count, |_| "{ system = 'Sol', owner = 'Azure', kind = 'mine' },\n".into());
        format!("map.chains = [['Sol']]\nsites = [\n{sites}]")
    };
    load_new(&scenario(1000)).unwrap();
    check_past_limit(&scenario(1002), "my.toml:1005: there are 1002 stations in `Sol`");
}

#[test]
fn a_short_file_cannot_ask_for_a_huge_world() {
    let hull = |rows| {
        let grid = repeat(rows, |_| format!("'{}',", "#".repeat(64)));
        format!(
            "catalog.hulls.slab = {{ grid = [{grid}], mass_kg = 1, durability_hp = 1, armour_hp = 0 }}\n"
        )
    };
    load_new(&hull(32)).unwrap();
    check_past_limit(&hull(33), "my.toml:3: hull `slab` has 2112 cells");

    let designs = repeat(5000, |n| format!("catalog.designs.d{n}.hull = 'slab'\n"));
    let slots = repeat(10_000, |_| "{ count = 1024 },".into());
    for (scenario, expected) in [
        (hull(32) + designs.as_str(), "have over 2000000 cells, fittings and behaviours"),
        ("battle = { zones = 100, ships = 100_000 }".into(), "10000000 ships in the battles"),
        (format!("networks.n.devices = [{{ slots = [{slots}] }}]"), "slots in the networks"),
    ] {
        let refusal = load_new(&scenario).err().unwrap().to_string();
        assert!(refusal.starts_with("my.toml:") && refusal.contains(expected), "{refusal}");
    }
}

/// Sends one fleet from the first system of a chain of 1,001 to the last. A hop is 30 ticks.
fn long_trip(more: &str) -> (Galaxy, Lockstep<Galaxy>) {
    let chain = repeat(1001, |n| format!("'S{n}',"));
    let Scenario { galaxy, start, .. } = load_new(&format!(
        "galaxy.hop = '1s'
        map.chains = [[{chain}]]
        fleets = [{{ faction = 'Azure', ships = ['hauler'], from = 'S0', to = 'S1000' }}]
        {more}"
    ))
    .unwrap();
    let workers = Lockstep::new(&galaxy, start, 2);
    (galaxy, workers)
}

fn journey_in(saved: &mut orrery_kernel::Snapshot<Galaxy>) -> &mut Journey {
    let mut slots = saved.partitions.iter_mut().flat_map(|partition| &mut partition.slots);
    let journey = slots.find_map(|slot| match &mut slot.actor {
        Actor::Journey(journey) => Some(journey),
        _ => None,
    });
    journey.expect("the fleet is under way")
}

#[test]
fn a_long_journey_holds_little_and_knows_its_whole_route_and_its_eta() {
    let (galaxy, mut workers) = long_trip("");
    let mut entered = Vec::new();
    // The ticks include those around the 256th hop, at which the next jumps are spelt out.
    for now in [1, 7673, 7675, 7679, 7681, 20_000, 29_990] {
        entered.extend(workers.run_until(Tick(now)).unwrap());
        let mut saved = workers.save();
        let bytes = to_saved(journey_in(&mut saved));
        assert!(bytes.len() < 1200, "at {now}");
        let journey: Journey = from_saved(&bytes).unwrap();
        *journey_in(&mut saved) = journey.clone();
        let progress = journey.progress(Tick(now), &saved.shared.chart.atlas, &galaxy);
        let here = (now / 30) as u32;
        assert!(progress.route.iter().map(|zone| zone.0).eq(here + 1..=1000), "at {now}");
        assert_eq!((progress.zone.0, progress.eta), (here, Some(Tick(30_000))), "at {now}");
        workers = Lockstep::new(&galaxy, saved, 3);
    }
    entered.extend(workers.run_until(Tick(30_001)).unwrap());
    let entered = entered.iter().filter_map(|line| match &line.event {
        Event::Entered { zone, .. } => Some((line.tick, zone.to_string())),
        _ => None,
    });
    assert!(entered.eq((1..=1000).map(|n| (Tick(30 * n), format!("S{n}")))));
}

#[test]
fn a_long_journey_whose_way_is_closed_goes_on_to_the_closed_gate() {
    let (galaxy, mut workers) =
        long_trip("blockades = [{ system = 'S900', by = 'Crimson', from = '1m' }]");
    workers.run_until(Tick(40_000)).unwrap();
    let mut saved = workers.save();
    let journey = journey_in(&mut saved).clone();
    let progress = journey.progress(Tick(40_000), &saved.shared.chart.atlas, &galaxy);
    assert_eq!((progress.zone.0, progress.route.len()), (899, 101));
    assert_eq!(progress.halt.map(|halt| halt.name()), Some("blockaded"));
}
