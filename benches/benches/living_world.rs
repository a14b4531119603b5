//! A month of `frontier`, a day of fleets on New Eden, and idle zones.

use std::process::Stdio;

use orrery_benches::{medians, orrery, orrery_json, orrery_or};
use orrery_lab::Interval;
use orrery_testing::{SIGNS_OF_LIFE, galaxy_figures, signs_of_death};
use serde_json::Value;

const MONTH: &str = "frontier --set live=0 --for 30d";

fn main() -> std::process::ExitCode {
    orrery_or(|| {
        let wanted = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
        let parts: [(&str, fn()); 4] =
            [("month", month), ("fleets", fleets), ("idle", idle), ("alive", alive)];
        parts
            .iter()
            .filter(|part| wanted.is_empty() || wanted.iter().any(|it| it == part.0))
            .for_each(|part| part.1());
    })
}

fn seconds(result: &Value) -> f64 {
    result["wall_seconds"].as_f64().expect("a run is timed")
}

fn month() {
    for threads in ["", "--threads 2"] {
        let result = orrery_json(&format!("run {MONTH} {threads}"));
        println!("{MONTH} {threads}: {:.1} s\n  {}", seconds(&result), result["counts"]);
    }
}

/// With its peak resident memory, in MB.
fn watched(arguments: &str) -> (Value, f64) {
    let mut child = orrery(arguments)
        .arg("--json")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("it starts");
    let mut peak_kb = 0.0;
    while child.try_wait().expect("it is our child").is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find(|line| line.starts_with("VmHWM"));
        peak_kb = line.and_then(|it| it.split_whitespace().nth(1)?.parse().ok()).unwrap_or(peak_kb);
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let output = child.wait_with_output().expect("it has ended");
    (serde_json::from_slice(&output.stdout).expect("the run succeeded"), peak_kb * 1.024e-3)
}

/// Both sizes make the same number of hops.
fn fleets() {
    let Ok(map) = std::env::var("NEW_EDEN") else {
        return println!("fleets: skipped, since NEW_EDEN is not set");
    };
    let [few, many] = [(100_000, "1d"), (1_000_000, "144m")].map(|(fleets, length)| {
        let (result, peak_mb) = watched(&format!("run traffic --map {map} --set fleets={fleets} --for {length}"));
        let (hops, seconds) = (result["counts"]["hops"].as_f64().expect("they are counted"), seconds(&result));
        println!("{fleets} fleets for {length}: {seconds:.1} s, {hops} hops, {:.2} µs a hop, {peak_mb:.0} MB", seconds / hops * 1e6);
        seconds / hops
    });
    println!(
        "  a hop of the million costs {:.2} times as much, start and end included",
        many / few
    );
}

/// The same 2,000 ships on the same map, beside 200 and then 2,000 systems that nothing reaches.
fn idle() {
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
    // Ids, and so dice, shift with the number of zones, so the two do slightly different work.
    let per_turn = |command: &str| {
        let result = orrery_json(command);
        seconds(&result) / result["counts"]["turns"].as_f64().expect("they are counted") * 1e6
    };
    let turns = [&few, &many].map(|it| orrery_json(it)["counts"]["turns"].take());
    let [few, many] = medians(5, [&mut || per_turn(&few), &mut || per_turn(&many)]);
    println!(
        "200 idle zones: {} turns of {few:.3} µs; 2,000: {} turns of {many:.3} µs, {:.2}x",
        turns[0],
        turns[1],
        many / few
    );
}

fn alive() {
    let damped = orrery_json(&format!("sweep {MONTH} --seeds 1..20"));
    for figure in
        SIGNS_OF_LIFE.iter().map(|it| it.0).chain(["ships_lost", "tasks_failed", "leader_share"])
    {
        let values = galaxy_figures(&damped, 0, figure).into_iter();
        let (least, most) =
            (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        println!("{figure:16} {least:10.3} to {most:.3}");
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
