//! A thousand one-minute duels with their replays, a prediction beside the fight that it stands for,
//! and what the default brain costs.

use std::hint::black_box;
use std::path::Path;

use orrery_arena::matchup::combatants;
use orrery_benches::{load, median, medians, orrery_json, seconds_of, seconds_until, stage};
use orrery_kernel::{Lockstep, Tick};
use orrery_model::FightStart;

/// Hulls that outlast the minute, so that no duel ends early.
const DUELS: &str = "arena tournament --brains doctrine.v1,kiter.v1 --for 1m --threads 2 \
    --set catalog.hulls.dart.durability_hp=1e6 --set catalog.items.cockpit.durability_hp=1e6";

/// Seconds to play them and to verify them, and the replays' megabytes.
fn play(duels: u64, folder: &Path) -> [f64; 3] {
    let (playing, standings) = seconds_of(|| {
        orrery_json(&format!("{DUELS} --seeds 1..{} --out {}", duels / 2, folder.display()))
    });
    let (verifying, verified) = seconds_of(|| orrery_json(&format!("replay {}", folder.display())));
    assert!(
        standings["failed"][0].is_null()
            && verified["replays"] == duels
            && verified["ticks"] == duels * 1800,
        "{verified}"
    );
    let files = orrery_arena::find_records(folder, false).expect("they were verified");
    [
        playing,
        verifying,
        files.iter().map(|it| it.metadata().expect("it is there").len() as f64).sum::<f64>() / 1e6,
    ]
}

/// The seconds that a fight takes to fly, and to predict.
fn fight_and_prediction(name: &str) -> [f64; 2] {
    let scenario = load(name, &[]);
    let galaxy = &scenario.galaxy;
    let settings = scenario.galaxy.settings();
    let mut stage = Lockstep::new(galaxy, scenario.start.clone(), 1);
    let mut flying = 0.0;
    let mut now = Tick(0);
    while stage.summarise().census.factions.len() == 2
        && settings.tick_rate().seconds(now) < settings.length.0
    {
        now = now.after(30);
        flying += seconds_of(|| stage.run_until(now).expect("nothing panics")).0;
    }
    let predictor = settings.fights.predictor(&settings.catalog).expect("it is valid");
    let line = |side| settings.battle.lines.get(side).unwrap_or(&settings.battle.designs);
    let sides = [0, 1].map(|side| combatants(galaxy, line(side)));
    let predict = || {
        for _ in 0..100_000 {
            black_box(predictor.predict(black_box([&sides[0], &sides[1]]), FightStart::TwoGates));
        }
    };
    [flying, seconds_of(predict).0 / 1e5]
}

pub fn duels() {
    for duels in [1000, 10_000] {
        let runs =
            [(); 3].map(|()| play(duels, tempfile::tempdir().expect("there is room").path()));
        let [playing, verifying, megabytes] =
            [0, 1, 2].map(|it| median(runs.map(|run| run[it]).into()));
        println!("{duels} duels: {playing:.1} s, {megabytes:.0} MB; verified in {verifying:.1} s");
    }
}

pub fn predictions() {
    for name in ["duel", "fleets"] {
        let runs = [(); 5].map(|()| fight_and_prediction(name));
        let [fight, prediction] = [0, 1].map(|it| median(runs.map(|run| run[it]).into()));
        println!(
            "{name}: flown in {:.1} ms, predicted in {:.0} ns, {:.0}x",
            fight * 1e3,
            prediction * 1e9,
            fight / prediction
        );
    }
}

/// The first 12 s of a battle of 10,000 ships, under the default brain and under the simplest.
pub fn veteran() {
    let seconds_under = |brain: &str| {
        let brains = [("factions.0.brain", brain), ("factions.1.brain", brain)];
        let scenario = load("battle", &[("ships", "10000"), brains[0], brains[1]]);
        seconds_until(12 * 30, &mut stage(&scenario))
    };
    let [veteran, doctrine] =
        medians(5, [&mut || seconds_under("veteran.v1"), &mut || seconds_under("doctrine.v1")]);
    println!(
        "{veteran:.2} s under veteran.v1, {doctrine:.2} s under doctrine.v1, a ratio of {:.2}",
        veteran / doctrine
    );
}
