//! Packs a world's own types into the store's envelopes, and unpacks them again.

use orrery_kernel::{ActorHost, PARTITIONS, SharedState, Snapshot, Sum, Summary, Worker, World};
use orrery_store::{
    CheckpointId, Error, JournalEntry, JournalOp, Manifest, Packed, RunEnding, SHARED_PART,
};

use crate::message::Parts;

/// Packs a whole world as one checkpoint.
pub fn pack_checkpoint<W: World>(id: CheckpointId, whole: &Snapshot<W>) -> (Manifest, Parts) {
    let mut weights = vec![0; PARTITIONS];
    for partition in &whole.partitions {
        weights[partition.index] = partition.weight();
    }
    (Manifest { id, tick: whole.shared.tick, weights, base: None }, pack_parts(whole, true))
}

pub(crate) fn pack_parts<W: World>(share: &Snapshot<W>, with_shared: bool) -> Parts {
    let partitions =
        share.partitions.iter().map(|partition| (partition.index, Packed::of(partition)));
    partitions.chain(with_shared.then(|| (SHARED_PART, Packed::of(&share.shared)))).collect()
}

/// Unpacks a snapshot. `parts` must be the partitions with these indices, and then the shared part.
pub(crate) fn open_parts<W: World>(
    indices: impl Iterator<Item = usize>,
    parts: &[Packed],
) -> Result<Snapshot<W>, Error> {
    let (shared, parts) = parts.split_last().expect("the shared part is always loaded");
    let shared: SharedState<W::Protocol> = shared.open()?;
    let share =
        Snapshot { shared, partitions: parts.iter().map(Packed::open).collect::<Result<_, _>>()? };
    if !share.partitions.iter().map(|partition| partition.index).eq(indices) {
        return Err(Error::Damaged("a part is in another's place".into()));
    }
    Ok(share)
}

/// Adds up the workers' summaries into that of the whole world.
pub fn sum_up<W: World>(ending: &RunEnding) -> Result<Summary<W>, Error> {
    let mut whole = Summary::default();
    for share in &ending.summaries {
        whole.add(&share.open()?);
    }
    Ok(whole)
}

/// Applies a journal entry whose tick the worker has reached.
pub(crate) fn apply<W: World, R: ActorHost<W>>(
    worker: &mut Worker<W, R>,
    entry: JournalEntry,
) -> Result<(), Error> {
    assert_eq!(entry.tick, worker.reached(), "an entry applies at its own tick");
    match entry.op {
        JournalOp::Input { target, .. } if !worker.is_home_of(target) => {
            worker.expect_input(entry.tick)
        }
        JournalOp::Input { target, input } => {
            worker.submit(entry.tick, entry.position, target, input.open()?)
        }
        JournalOp::Outage(outage) => worker.note_outage(outage),
        JournalOp::Quarantine(case) => worker.quarantine(case),
        JournalOp::Release { actor, drop_message } => worker.release(actor, drop_message),
    }
    Ok(())
}
