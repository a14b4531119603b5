//! Many battles of 500 ships, on one shard and on two.

use std::cell::RefCell;
use std::collections::BTreeSet;

use orrery_benches::{medians, orrery_json, wall_seconds};

pub fn battles() {
    place("run battle --set zones=16 --set ships=500");
    place("run battle --set zones=160 --set ships=500 --for 6s");
}

fn place(battle: &str) {
    let digests = RefCell::new(BTreeSet::new());
    let seconds = |placement: &str| {
        let result = orrery_json(&format!("{battle} {placement}"));
        digests.borrow_mut().insert(result["digest"].to_string());
        wall_seconds(&result)
    };
    let [one, shards, threads] = medians(
        3,
        [
            &mut || seconds("--shards 1 --threads 1"),
            &mut || seconds("--shards 2 --threads 1"),
            &mut || seconds("--shards 1 --threads 2"),
        ],
    );
    assert_eq!(digests.borrow().len(), 1, "all placements did the same work");
    println!("orrery {battle}\n  1 shard of 1 thread   {one:.2} s");
    println!("  2 shards of 1 thread  {shards:.2} s  {:.2}x", one / shards);
    println!("  1 shard of 2 threads  {threads:.2} s  {:.2}x", one / threads);
}
