//! Orrery's benchmarks. `docs/performance.md` says how to run them.

mod arena;
mod devices;
mod durability;
mod living_world;
mod netcode;
mod scaling;
mod services;
mod serving;
mod sizing;
mod telemetry;

use std::process::ExitCode;

const BENCHMARKS: &[(&str, fn())] = &[
    ("living_world/month", living_world::month),
    ("living_world/growth", living_world::growth),
    ("living_world/beat", living_world::beat),
    ("living_world/fleets", living_world::fleets),
    ("living_world/idle", living_world::idle),
    ("living_world/alive", living_world::alive),
    ("living_world/settings", living_world::settings),
    ("living_world/year", living_world::year),
    ("arena/duels", arena::duels),
    ("arena/predictions", arena::predictions),
    ("arena/veteran", arena::veteran),
    ("devices/worlds", devices::worlds),
    ("devices/chip", devices::chip),
    ("netcode/bytes", netcode::bytes::measure),
    ("netcode/latency", netcode::latency::measure),
    ("serving/battle", serving::battle),
    ("serving/pilots", serving::pilots),
    ("serving/cluster", serving::cluster),
    ("serving/dilation", serving::dilation),
    ("serving/stalled", serving::stalled),
    ("services/idle", services::idle),
    ("services/instances", services::instances),
    ("services/calls", services::calls),
    ("scaling/living_world", scaling::living_world),
    ("scaling/battles", scaling::battles),
    ("scaling/one_battle", scaling::one_battle),
    ("scaling/largest_battle", scaling::largest_battle),
    ("sizing/cluster", sizing::cluster::measure),
    ("sizing/coordinator", sizing::coordinator::measure),
    ("telemetry/cost", telemetry::cost),
    ("telemetry/collectors", telemetry::collectors),
    ("durability/cost", durability::throughput::cost),
    ("durability/size", durability::throughput::size),
    ("durability/checkpoints", durability::checkpoints::bytes),
    ("durability/kill", durability::pauses::kill),
    ("durability/drain", durability::pauses::drain),
];

fn main() -> ExitCode {
    orrery_benches::main(BENCHMARKS)
}
