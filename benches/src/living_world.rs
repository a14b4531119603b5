//! Months and years of the living world, a day of fleets on New Eden, and idle zones.

use orrery_benches::{medians, orrery_json, orrery_json_and_peak, wall_seconds};
use orrery_lab::Interval;
use orrery_testing::{SIGNS_OF_LIFE, galaxy_figures, signs_of_death};
use serde_json::Value;

const MONTH: &str = "frontier --set live=0 --for 30d";

fn micros_for_a_turn(result: &Value) -> f64 {
    wall_seconds(result) / result["counts"]["turns"].as_f64().expect("they are counted") * 1e6
}

pub fn month() {
    for threads in ["--threads 1", "--threads 2"] {
        let result = orrery_json(&format!("run {MONTH} {threads}"));
        println!("{MONTH} {threads}: {:.1} s\n  {}", wall_seconds(&result), result["counts"]);
    }
}

pub fn growth() {
    for (zones, ships) in [(200, 2000), (2000, 20_000)] {
        let (result, peak_mb) = orrery_json_and_peak(&format!(
            "run frontier --set live=0 --set zones={zones} --set ships={ships} --for 1d --threads 1"
        ));
        let seconds = wall_seconds(&result);
        let micros = micros_for_a_turn(&result);
        println!("a day of {ships} ships: {seconds:.1} s, {micros:.2} µs a turn, {peak_mb:.0} MB");
    }
}

/// What waiting for the beat costs the economy, in the same galaxies with and without it.
pub fn beat() {
    let delivered = |seed: u64, setting: &str| {
        let run = format!("run frontier --set live=0 --for 1d --seed {seed} {setting}");
        orrery_json(&run)["counts"]["delivered"].as_f64().expect("they are counted")
    };
    let ratios = Vec::from_iter(
        (1..=10).map(|seed| delivered(seed, "") / delivered(seed, "--set mail_beat=0")),
    );
    let mean = orrery_lab::Interval::of(&ratios).expect("there are ten").mean;
    println!("deliveries on the beat, against those with prompt mail: {mean:.3} {ratios:.3?}");
}

/// Both sizes make the same number of hops.
pub fn fleets() {
    let Ok(map) = std::env::var("NEW_EDEN") else {
        return println!("fleets: skipped, since NEW_EDEN is not set");
    };
    let [few, many] = [(100_000, "1d"), (1_000_000, "144m")].map(|(fleets, length)| {
        let run = format!("run traffic --map {map} --set fleets={fleets} --for {length}");
        let (result, peak_mb) = orrery_json_and_peak(&run);
        let hops = result["counts"]["hops"].as_f64().expect("they are counted");
        let seconds = wall_seconds(&result);
        print!("{fleets} fleets for {length}: {seconds:.1} s, {hops} hops, ");
        println!("{:.2} µs a hop, {peak_mb:.0} MB", seconds / hops * 1e6);
        seconds / hops
    });
    println!(
        "  a hop of the million costs {:.2} times as much, start and end included",
        many / few
    );
}

/// The same 2,000 ships on the same map, beside 200 and then 2,000 systems that nothing reaches.
pub fn idle() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let atlas = orrery_galaxy::generate(1, 200, 3.0);
    let gates = atlas
        .zones()
        .flat_map(|a| atlas.system(a).exits.iter().map(move |b| format!("{},{}\n", a.0, b.0)));
    let gates = String::from_iter(gates);
    let [few, many] = [200, 2000].map(|idle| {
        let map = folder.path().join(idle.to_string());
        let systems = String::from_iter((0..200 + idle).map(|it| format!("{it}\n")));
        std::fs::create_dir(&map).expect("the folder is ours");
        std::fs::write(map.join("systems.csv"), format!("id\n{systems}"))
            .expect("the folder is ours");
        std::fs::write(map.join("gates.csv"), format!("from,to\n{gates}"))
            .expect("the folder is ours");
        format!("run frontier --set live=0 --for 1d --map {}", map.display())
    });
    // Ids, and so random numbers, shift with the number of zones, so the two do slightly different work.
    let per_turn = |command: &str| micros_for_a_turn(&orrery_json(command));
    let turns = [&few, &many].map(|it| orrery_json(it)["counts"]["turns"].take());
    let [few, many] = medians(5, [&mut || per_turn(&few), &mut || per_turn(&many)]);
    println!(
        "200 idle zones: {} turns of {few:.3} µs; 2,000: {} turns of {many:.3} µs, {:.2}x",
        turns[0],
        turns[1],
        many / few
    );
}

/// Prints the least and the most of a figure over a sweep's seeds, and returns the least.
fn print_range(sweep: &Value, figure: &str) -> f64 {
    let values = galaxy_figures(sweep, 0, figure).into_iter();
    assert!(values.clone().all(f64::is_finite), "some run has no {figure}");
    let least = values.clone().fold(f64::MAX, f64::min);
    let most = values.fold(f64::MIN, f64::max);
    println!("{figure:16} {least:10.4} to {most:.4}");
    least
}

pub fn alive() {
    let damped = orrery_json(&format!("sweep {MONTH} --seeds 1..20"));
    for figure in
        SIGNS_OF_LIFE.iter().map(|it| it.0).chain(["ships_lost", "tasks_failed", "leader_share"])
    {
        print_range(&damped, figure);
    }
    assert_eq!(signs_of_death(&damped, 0), [""; 0]);

    let free = orrery_json(&format!("sweep {MONTH} --seeds 1..6 --set damping.on=false"));
    let [damped, free] = [damped, free]
        .map(|it| Interval::of(&galaxy_figures(&it, 0, "leader_share")).expect("it ran"));
    println!("the leader's share: {damped:.3?} with damping, {free:.3?} without");
    assert!(
        free.mean - damped.mean > free.margin.unwrap() + damped.margin.unwrap(),
        "damping holds the leader back"
    );
}

/// A month of each setting that starts from none of the default goods.
pub fn settings() {
    for (name, has_mines) in [("spice", false), ("reactors", true)] {
        println!("{name}:");
        let scenario = format!("{}/../scenarios/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        let sweep = orrery_json(&format!("sweep {scenario} --for 30d --seeds 1..20"));
        let figures = ["hauls_at_a_loss", "at_work", "lowest_price", "highest_price", "most_money"];
        for figure in figures.into_iter().chain(has_mines.then_some("ore_jettisoned")) {
            print_range(&sweep, figure);
        }
    }
}

const TWELFTH_MONTH: &str = r#"
extends = "frontier"
length = "360d"
galaxy.live = 0

[measures]
last_deliveries = { events = "delivered", from = "330d" }
last_launches = { events = "ship_launched", from = "330d" }
last_built = { events = "ship_launched", where.is_imported = false, from = "330d" }
last_battles = { events = "battle", from = "330d" }
"#;

/// Whether small galaxies still trade, build and fight in their twelfth month.
pub fn year() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let scenario = folder.path().join("year.toml");
    std::fs::write(&scenario, TWELFTH_MONTH).expect("the folder is ours");
    for (zones, ships) in [(24, 240), (60, 600)] {
        println!("{zones} zones and {ships} ships:");
        let sweep = orrery_json(&format!(
            "sweep {} --set zones={zones} --set ships={ships} --seeds 1..20",
            scenario.display()
        ));
        let least =
            ["last_deliveries", "last_launches", "last_battles"].map(|it| print_range(&sweep, it));
        print_range(&sweep, "last_built");
        assert!(least.iter().all(|&count| count > 0.0), "some galaxy has come to a stop");
    }
}
