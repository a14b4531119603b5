//! Drives the real nodes, workers and store rules through seeded faults, on a
//! simulated network, clock and disk, and checks the outcome from outside.
//!
//! `SEEDS=0..10000` chooses the seeds, and `TRACE=1` prints what happens.

mod checker;
mod clocks;
mod database;
mod faults;
mod going_back;
mod lanes;
mod network;
mod simulation;
mod world;

use std::ops::Range;
use std::panic::catch_unwind;

use lanes::Sabotage;
use simulation::Simulation;

fn run(seed: u64, sabotage: Sabotage) -> Result<checker::Tally, String> {
    let outcome = catch_unwind(|| Simulation::new(seed, sabotage).run());
    outcome.unwrap_or(Err("a panic".into())).map_err(|fault| format!("seed {seed}: {fault}"))
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("SEEDS") else { return 0..200 };
    let (first, end) = text.split_once("..").expect("SEEDS is a range such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn nothing_is_lost_doubled_or_rolled_back() {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = |first| seeds().skip(first).step_by(threads).map(|seed| run(seed, Sabotage::None));
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let shares: Vec<_> =
            (0..threads).map(|n| scope.spawn(move || Vec::from_iter(share(n)))).collect();
        shares.into_iter().flat_map(|share| share.join().unwrap()).collect()
    });
    let faults: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    assert!(faults.is_empty(), "{} seeds failed:\n{}", faults.len(), faults.join("\n"));

    let mut total = checker::Tally::new();
    for (what, count) in outcomes.into_iter().flatten().flatten() {
        *total.entry(what).or_default() += count;
    }
    println!("{} seeds: {total:?}", seeds().count());
    if seeds().count() >= 100 {
        for what in [
            "acknowledged",
            "epochs",
            "lease passed",
            "quarantines",
            "outages",
            "false starts",
            "clock steps",
            "failovers",
            "restores",
        ] {
            assert!(total.get(what).is_some_and(|&count| count > 0), "no {what}");
        }
    }
}

#[test]
fn a_seal_waits_for_a_move_and_a_drain_is_not_starved() {
    for seed in [9518, 1286, 1421] {
        run(seed, Sabotage::None).unwrap();
    }
}

#[test]
fn a_shard_that_drains_as_it_is_invited_causes_no_replay() {
    for seed in [1187, 9430, 3490] {
        run(seed, Sabotage::None).unwrap();
    }
}

#[test]
fn an_epoch_that_breaks_while_all_drain_is_recovered_and_sealed() {
    run(591, Sabotage::None).unwrap();
}

#[test]
fn an_outage_is_prolonged_only_while_none_of_it_has_been_shown() {
    for seed in [169, 181, 2552] {
        run(seed, Sabotage::None).unwrap();
    }
}

#[test]
fn a_failover_takes_no_parts_from_a_checkpoint_that_then_counts() {
    for seed in [495, 1677] {
        run(seed, Sabotage::None).unwrap();
    }
}

#[test]
fn an_append_that_takes_the_number_of_a_lost_one_is_no_sign_of_an_outage() {
    run(5189, Sabotage::None).unwrap();
}

#[test]
fn the_last_shards_seal_the_store_even_if_one_that_has_left_seems_to_stay() {
    run(5353, Sabotage::None).unwrap();
}

#[test]
fn a_seed_always_plays_out_the_same() {
    assert_eq!(run(3, Sabotage::None), run(3, Sabotage::None));
}

#[track_caller]
fn check_is_caught(sabotage: Sabotage, complaint: &str) {
    let mut faults = (0..300).filter_map(|seed| run(seed, sabotage).err());
    let fault = faults.find(|fault| fault.contains(complaint));
    println!("{}", fault.unwrap_or_else(|| panic!("no seed gave `{complaint}`")));
}

#[test]
fn without_fencing_an_acknowledged_command_is_lost() {
    check_is_caught(Sabotage::NoFencing, "was acknowledged for tick");
}

#[test]
fn without_the_output_commit_a_command_is_lost_and_a_turn_is_contradicted() {
    check_is_caught(Sabotage::NoOutputCommit, "was acknowledged for tick");
    check_is_caught(Sabotage::NoOutputCommit, "was seen, and then rolled back");
}

#[test]
fn if_a_repeat_does_not_wait_for_the_standby_a_failover_loses_a_command() {
    check_is_caught(Sabotage::NoWaitOnRepeat, "was acknowledged for tick");
}

#[test]
fn if_a_restore_keeps_the_cursors_a_command_is_acknowledged_and_never_applied() {
    check_is_caught(Sabotage::NoCursorRewind, "but applied at None");
}

#[test]
fn if_nodes_tell_time_by_the_wall_clock_a_step_moves_the_galaxy() {
    check_is_caught(Sabotage::TrustsWallClock, "was journalled after only");
}
