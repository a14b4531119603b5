//! The kernel, the cluster and the shard, applied to the galaxy.
//!
//! # Invariant
//!
//! Those three crates are generic over a world, so Rust compiles them in the crate that names one.
//! This is the only crate that has them run the galaxy, and nothing that it
//! offers is generic. So the engine and the codecs of the galaxy's state are compiled once, and an
//! edit to a crate above this one does not compile them again.

mod replay;
mod simulation;

pub use orrery_cluster::RunError;
use orrery_galaxy::{Actor, Galaxy};
use orrery_kernel::{Logged, Quarantine, SharedState, Snapshot, Summary, Tick};
use orrery_model::{Event, GalaxyProtocol, Input};
use orrery_shard::{GatewayFactory, RunHooks, RunOutcome, RunPlan};
use orrery_store::{Block, Build, Error as StoreError, Manifest, Packed, RunEnding, Store};
pub use replay::GalaxyReplay;
use serde_json::Value;
pub use simulation::{GalaxyWorker, Simulation};

/// Makes a child process's galaxy and gateway, from what its parent gave to [`run`].
pub type ChildSetup = Box<dyn FnOnce(Packed) -> (Galaxy, Option<GatewayFactory>)>;

/// Puts a world at tick 0 into an empty store. Returns false if the store is not empty.
pub fn create_world(
    store: &mut Store,
    start: &Snapshot<Galaxy>,
    content: Packed,
    build: &Build,
) -> Result<bool, StoreError> {
    orrery_shard::create_world(store, start, content, build)
}

/// Runs this machine's shards until they finish or drain. Each child process is sent `for_children`.
pub fn run(
    galaxy: &Galaxy,
    for_children: &Packed,
    plan: &RunPlan,
    hooks: RunHooks<'_, GalaxyProtocol>,
) -> Result<RunOutcome, RunError> {
    orrery_shard::run(galaxy, for_children, plan, hooks)
}

/// Runs the shard that the parent process assigns to this one.
pub fn run_as_child(setup: ChildSetup) -> Result<(), RunError> {
    orrery_shard::serve_parent(setup)
}

/// Adds up the summaries that the workers left at the end of a run.
pub fn sum_up(ending: &RunEnding) -> Result<Summary<Galaxy>, StoreError> {
    orrery_cluster::sum_up(ending)
}

/// Encodes a whole world as the first checkpoint of a store: a manifest, and each part by its index.
pub fn pack_checkpoint(whole: &Snapshot<Galaxy>) -> (Manifest, Vec<(usize, Packed)>) {
    orrery_cluster::pack_checkpoint(0, whole)
}

/// Decodes the part of a checkpoint that holds the chart.
pub fn open_shared_state(part: &Packed) -> Result<SharedState<GalaxyProtocol>, StoreError> {
    part.open()
}

/// Decodes an input from the journal.
pub fn open_input(input: &Packed) -> Result<Input, StoreError> {
    input.open()
}

/// Decodes `count` events of a block and the rest of the last one's tick, or fewer if the block
/// ends. Returns them with the tick at which the others begin.
pub fn first_events_of(
    block: &Block,
    count: usize,
) -> Result<(Vec<Logged<Event>>, Tick), StoreError> {
    orrery_store::first_events_of::<GalaxyProtocol>(block, count)
}

/// An actor's whole state, under the names by which it is stored.
pub fn actor_as_json(actor: &Actor) -> Value {
    serde_json::to_value(actor).expect("an actor is JSON")
}

/// Why an actor is quarantined, and the mail that waits for it.
pub fn quarantine_as_json(quarantine: &Quarantine<GalaxyProtocol>) -> Value {
    serde_json::to_value(quarantine).expect("a quarantine is JSON")
}
