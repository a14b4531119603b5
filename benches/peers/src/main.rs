//! The benchmarks that set Orrery beside other engines. `docs/performance.md` says how to run them.

mod discs;
mod phold;
mod physics;
mod rapier;
mod replication;
mod zone;

use std::process::ExitCode;

const BENCHMARKS: &[(&str, fn())] = &[
    ("zone/battles", zone::battles),
    ("zone/command", zone::whole_command),
    ("zone/duels", zone::duels),
    ("physics", physics::steps),
    ("replication", replication::views),
    ("phold", phold::rates),
];

fn main() -> ExitCode {
    orrery_benches::main(BENCHMARKS)
}
