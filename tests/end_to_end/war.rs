//! Fights off screen, sieges, and what holds the leader back.

use orrery_kernel::{Outage, Tick};
use orrery_model::FactionId;

use crate::support::{Stage, of_kind};

const MINUTE: u64 = 1800;

fn fleet(faction: &str, design: &str, ships: usize, way: &str) -> String {
    format!("{{faction='{faction}',ships={:?},{way}}}", vec![design; ships])
}

fn war(fleets: &[String], settings: &[&str]) -> Stage {
    let scenario = "
        wars = [{ between = ['Azure', 'Crimson'] }]
        sites = [{ system = 'B', owner = 'Crimson', kind = 'farm' }]
        galaxy.hop = '5m'
        war.siege_time = '10m'";
    Stage::new(
        "A-B B-C",
        scenario,
        &[&[&*format!("fleets=[{}]", fleets.join(","))], settings].concat(),
    )
}

fn siege_of(stage: &mut Stage) -> String {
    stage.run_until(60 * MINUTE).audited();
    let minutes = |it: &serde_json::Value| {
        format!("{} {}", it["kind"].as_str().unwrap(), it["tick"].as_u64().unwrap() / MINUTE)
    };
    let told = stage.events.iter().filter(|it| {
        ["siege_begun", "siege_lifted", "owner_changed"].iter().any(|kind| it["kind"] == *kind)
    });
    Vec::from_iter(told.map(minutes)).join(", ")
}

#[test]
fn a_siege_takes_a_system_unless_it_is_too_weak_or_is_broken() {
    let attack = |ships| fleet("Azure", "fighter", ships, "from='A',to='B'");
    let relief =
        |design, ships| fleet("Crimson", design, ships, "from='C',to='B',at_blockade='force'");
    let sure = "fights.matchup.certainty=[10,0]";
    assert_eq!(siege_of(&mut war(&[attack(3)], &[])), "siege_begun 5, owner_changed 15");
    assert_eq!(siege_of(&mut war(&[attack(2)], &[])), "");
    assert_eq!(siege_of(&mut war(&[attack(3)], &["wars=[]"])), "");
    let dug_in = fleet("Azure", "fighter", 9, "from='B'");
    assert_eq!(
        siege_of(&mut war(&[dug_in.clone(), relief("gunship", 20)], &[sure])),
        "siege_begun 0, siege_lifted 6"
    );
    assert_eq!(
        siege_of(&mut war(&[dug_in.clone(), relief("fighter", 1)], &[sure])),
        "siege_begun 0, owner_changed 10"
    );

    let later = siege_of(&mut war(std::slice::from_ref(&dug_in), &["wars.0.from=7m"]));
    assert_eq!(later, "siege_begun 7, owner_changed 17");

    let mut paused = war(&[dug_in], &[]);
    paused.run_until(MINUTE).workers.note_outage(Outage {
        from: Tick(MINUTE),
        until: Tick(21 * MINUTE),
        whole_world: false,
    });
    assert_eq!(siege_of(&mut paused), "siege_begun 0, owner_changed 30");
    assert_eq!(paused.audited().census.factions[&FactionId(0)].systems, 1);
}

#[test]
fn a_live_station_changes_sides_with_its_system() {
    let harmless = [
        "galaxy.live=3",
        "war.siege_time=4m",
        "catalog.hulls.ring.durability_hp=1e9",
        "systems.radius_m=700",
    ];
    let mut stage = war(&[fleet("Azure", "interceptor", 3, "from='B'")], &harmless);
    stage.run_until_event("owner_changed", 300);
    let zone = stage
        .run_until(stage.now + 30)
        .actors()
        .find(|it| it.0 == Stage::zone('B').actor())
        .unwrap()
        .1;
    let ships = serde_json::to_value(zone).unwrap()["Zone"]["live"]["ships"].take();
    assert_eq!(
        Vec::from_iter(ships.as_array().unwrap().iter().map(|it| it["faction"].as_u64().unwrap())),
        [0; 4]
    );
    stage.audited();
}

/// Who wins, and whether the zone stepped.
fn fight(sides: [(&str, usize); 2], settle: &str, seed: u64) -> (usize, u64) {
    let fleets = [("Azure", sides[0]), ("Crimson", sides[1])]
        .map(|(it, (design, ships))| fleet(it, design, ships, "from='A'"));
    let settings =
        [&*format!("fights.settle={settle}"), &format!("seed={seed}"), "fights.longest=10m"];
    let mut stage = war(&fleets, &settings);
    let summary = stage.run_until(11 * MINUTE).audited();
    let steps = summary.totals.activity.zone_steps;
    assert_eq!(
        stage.run_until(12 * MINUTE).audited().totals.activity.zone_steps,
        steps,
        "it is off screen again"
    );
    let battle = of_kind(&stage.events, "battle").next().expect("the fight is decided");
    (usize::from(battle["winner"] == "Crimson"), steps)
}

#[test]
fn the_model_picks_the_same_winner_as_a_live_fight() {
    let fights = [
        [("fighter", 6), ("fighter", 3)],
        [("fighter", 2), ("gunship", 3)],
        [("hauler", 3), ("fighter", 1)],
        [("gunship", 4), ("gunship", 2)],
    ];
    for (sides, winner) in fights.into_iter().zip([0, 1, 1, 0]) {
        for seed in 1..=2 {
            let [modelled, by_ratio, live] =
                ["matchup", "strength_ratio", "live"].map(|settle| fight(sides, settle, seed));
            assert!(
                [modelled, by_ratio] == [(winner, 0); 2] && live.0 == winner && live.1 > 0,
                "{sides:?} {seed}: {modelled:?} {by_ratio:?} {live:?}"
            );
        }
    }
}

#[test]
fn a_live_fight_lists_its_ships_only_if_they_fit_a_message() {
    let design = "x".repeat(64);
    let copy = format!("catalog.designs.{design}.extends=fighter");
    for (ships, listed) in [(140, 140), (160, 0)] {
        let fleets = [
            fleet("Azure", &design, ships, "from='A'"),
            fleet("Crimson", "fighter", 1, "from='A'"),
        ];
        let mut stage = war(&fleets, &[&copy, "fights.settle=live"]);
        let summary = stage.run_until(3 * MINUTE).audited();
        assert_eq!(summary.census.factions[&FactionId(1)].ships, 0, "the fight is over");
        let flown = of_kind(&stage.events, "fight_flown").next().unwrap();
        assert!(
            flown["first"].as_array().unwrap().len() == listed
                && flown["details"]["first"]["ships"] == ships
        );
    }
}

/// Azure owns five systems of seven, and its neighbours one each.
fn lopsided(settings: &[&str]) -> Stage {
    let scenario = "
        factions = [{ name = 'Azure', home = 'B' }, { name = 'Crimson', home = 'A' }, { name = 'Gilt', home = 'G' }]
        claims = [{ system = 'C', owner = 'Azure' }, { system = 'D', owner = 'Azure' }, { system = 'E', owner = 'Azure' }, { system = 'F', owner = 'Azure' }]
        economy = { ships = 70, systems = 0, accounts = '1m' }
        navy = { share = 1, rest = '10m' }
        war.siege_time = '10m'
        strategies.balanced.wars_per_week = 0";
    Stage::new("A-B B-C C-D D-E E-F F-G", scenario, settings)
}

#[test]
fn the_others_unite_against_a_leader_unless_that_is_switched_off() {
    let wars = |setting| {
        let mut stage = lopsided(&[setting, "strategies.balanced.wars_per_week=0.001"]);
        stage.run_until(5 * MINUTE).story(&["war_declared"], &["on", "is_coalition"])
    };
    assert_eq!(wars("damping.on=true"), ["war_declared Azure true"; 2]);
    assert_eq!(
        ["damping.on=false", "damping.coalitions.on=false", "damping.coalitions.lead=2.2"]
            .map(wars),
        [[""; 0]; 3]
    );
}

#[test]
fn upkeep_grows_with_size_and_distance_unless_that_is_switched_off() {
    let upkeep = |setting| {
        let mut stage = lopsided(&[
            setting,
            "damping.coalitions.on=false",
            "economy.system_upkeep=420",
            "damping.upkeep.per_jump=60",
        ]);
        stage.run_until(MINUTE / 2).audited().totals.ledger.spent.system_upkeep
    };
    // A minute of seven systems. Azure has 15/7 of an equal share, and ten jumps to its home.
    assert_eq!(["damping.upkeep.on=false", "damping.upkeep.size=0"].map(upkeep), [49, 59]);
    assert!((98..=99).contains(&upkeep("damping.upkeep.size=1")));
}

#[test]
fn a_fresh_conquest_withholds_its_takings_and_revolts_unless_that_is_switched_off() {
    let conquer = [
        "wars=[{between=['Azure','Crimson']}]",
        "damping.coalitions.on=false",
        "damping.unrest.revolts_per_day=6",
    ];
    let [restless, quiet] = ["damping.unrest.on=true", "damping.unrest.on=false"].map(|setting| {
        let mut stage = lopsided(&[&conquer[..], &[setting]].concat());
        stage.run_until_event("owner_changed", 10 * MINUTE);
        let withheld =
            stage.run_until(stage.now + 900 * MINUTE).audited().totals.ledger.spent.unrest;
        assert!(
            of_kind(&stage.events, "faction_fell").count() > 0
                && of_kind(&stage.events, "peace_made").count() > 0
        );
        (withheld > 0, stage.story(&["owner_changed"], &["zone", "to", "cause"]))
    });
    assert_eq!(quiet, (false, vec!["owner_changed A Azure siege".into()]));
    assert!(
        restless.0
            && restless.1[..2] == ["owner_changed A Azure siege", "owner_changed A Crimson revolt"],
        "{restless:?}"
    );
}
