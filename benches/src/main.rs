//! Orrery's benchmarks. `docs/performance.md` says how to run them.

mod arena;
mod devices;
#[cfg(feature = "peers")]
mod discs;
mod durability;
mod harness;
mod living_world;
#[cfg(feature = "peers")]
mod phold;
#[cfg(feature = "peers")]
mod physics;
#[cfg(feature = "peers")]
mod rapier;
mod scaling;
mod serving;
mod sizing;
mod telemetry;
#[cfg(feature = "peers")]
mod zone;

use std::process::ExitCode;

// As in `orrery`. The peers get it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BENCHMARKS: &[(&str, fn())] = &[
    ("living_world/month", living_world::month),
    ("living_world/growth", living_world::growth),
    ("living_world/fleets", living_world::fleets),
    ("living_world/idle", living_world::idle),
    ("living_world/alive", living_world::alive),
    ("arena/duels", arena::duels),
    ("arena/predictions", arena::predictions),
    ("devices", devices::worlds),
    ("serving/pilots", serving::pilots),
    ("serving/cluster", serving::cluster),
    ("serving/dilation", serving::dilation),
    ("serving/stalled", serving::stalled),
    #[cfg(feature = "peers")]
    ("zone/battles", zone::battles),
    #[cfg(feature = "peers")]
    ("zone/command", zone::whole_command),
    #[cfg(feature = "peers")]
    ("zone/duels", zone::duels),
    #[cfg(feature = "peers")]
    ("physics", physics::steps),
    #[cfg(feature = "peers")]
    ("phold", phold::rates),
    ("scaling", scaling::battles),
    ("sizing/cluster", sizing::cluster::measure),
    ("sizing/coordinator", sizing::coordinator::measure),
    ("telemetry/cost", telemetry::cost),
    ("telemetry/collectors", telemetry::collectors),
    ("durability/cost", durability::throughput::cost),
    ("durability/size", durability::throughput::size),
    ("durability/kill", durability::pauses::kill),
    ("durability/drain", durability::pauses::drain),
];

fn main() -> ExitCode {
    if std::env::var_os(harness::AS_ORRERY).is_some() {
        return orrery::main(orrery::Registry::default());
    }
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let names = || BENCHMARKS.iter().map(|it| it.0);
    if let Some(unknown) = wanted.iter().find(|it| !names().any(|name| name.starts_with(*it))) {
        eprintln!("`{unknown}` begins none of: {}", Vec::from_iter(names()).join(", "));
        return ExitCode::FAILURE;
    }
    for (name, measure) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|it| name.starts_with(it)) {
            println!("== {name}");
            measure();
        }
    }
    ExitCode::SUCCESS
}
