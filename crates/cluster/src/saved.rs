//! A world's own types, in and out of the store's envelopes.

use orrery_kernel::Residence;
use orrery_kernel::{
    Common, Id, Logged, PARTITIONS, Protocol, Snapshot, Sum, Summary, Tick, Worker, World, codec,
};
use orrery_store::{
    Block, COMMON_PART, CheckpointId, Deed, Ending, Entry, Error, Manifest, Packed,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::message::Parts;

/// A whole world as one checkpoint.
pub fn pack_checkpoint<W: World>(id: CheckpointId, whole: &Snapshot<W>) -> (Manifest, Parts) {
    let mut weights = vec![0; PARTITIONS];
    whole.partitions.iter().for_each(|partition| weights[partition.index] = partition.weight());
    (Manifest { id, tick: whole.common.tick, weights }, pack_parts(whole, true))
}

pub(crate) fn pack_parts<W: World>(share: &Snapshot<W>, with_common: bool) -> Parts {
    let partitions =
        share.partitions.iter().map(|partition| (partition.index, Packed::of(partition)));
    partitions.chain(with_common.then(|| (COMMON_PART, Packed::of(&share.common)))).collect()
}

/// `parts` are the partitions with these indices, then the common part.
pub(crate) fn open_parts<W: World>(
    indices: impl Iterator<Item = usize>,
    parts: &[Packed],
) -> Result<Snapshot<W>, Error> {
    let (common, parts) = parts.split_last().expect("the common part is always loaded");
    let common: Common<W::Protocol> = common.open()?;
    let share =
        Snapshot { common, partitions: parts.iter().map(Packed::open).collect::<Result<_, _>>()? };
    if !share.partitions.iter().map(|partition| partition.index).eq(indices) {
        return Err(Error::Damaged("a part is in another's place".into()));
    }
    Ok(share)
}

pub fn sum_up<W: World>(ending: &Ending) -> Result<Summary<W>, Error> {
    let mut whole = Summary::default();
    for share in &ending.summaries {
        whole.add(&share.open()?);
    }
    Ok(whole)
}

/// Applies a journal entry whose tick the worker has reached.
pub(crate) fn apply<W: World, R: Residence<W>>(
    worker: &mut Worker<W, R>,
    entry: Entry,
) -> Result<(), Error> {
    assert_eq!(entry.tick, worker.reached(), "an entry applies at its own tick");
    match entry.deed {
        Deed::Input { target, input } => {
            worker.submit(entry.tick, entry.position, target, input.open()?)
        }
        Deed::Outage(outage) => worker.note_outage(outage),
        Deed::Quarantine(case) => worker.quarantine(case),
        Deed::Release { actor, drop_message } => worker.release(actor, drop_message),
    }
    Ok(())
}

/// One worker's events in order, each as the ticks since the one before, its actor, its number and itself.
#[derive(Default)]
pub(crate) struct EventRun {
    bytes: Vec<u8>,
    last: Tick,
}

impl EventRun {
    #[inline]
    pub fn push<E: Serialize>(&mut self, Logged { tick, actor, n, event }: &Logged<E>) {
        let gap = tick.0 - std::mem::replace(&mut self.last, *tick).0;
        codec::append_saved(&(gap, actor, n, event), &mut self.bytes);
    }

    /// `None` if there are none.
    pub fn take(&mut self) -> Option<Packed> {
        let packed = (!self.bytes.is_empty()).then(|| Packed::compressing(&self.bytes));
        self.bytes.clear();
        self.last = Tick(0);
        packed
    }
}

/// `events` are in chronology order.
pub fn pack_events<E: Serialize>(from: Tick, until: Tick, events: &[Logged<E>]) -> Block {
    let mut run = EventRun::default();
    events.iter().for_each(|logged| run.push(logged));
    Block { from, until, runs: run.take().into_iter().collect() }
}

/// In chronology order.
pub fn events_of<P: Protocol>(block: &Block) -> Result<Vec<Logged<P::Event>>, Error> {
    let mut events = Vec::new();
    for run in &block.runs {
        read_run(&run.bytes()?, &mut events).map_err(|error| Error::Damaged(error.to_string()))?;
    }
    // Stable, and each run is sorted already, so this only merges.
    events.sort_by_key(|logged| (logged.tick, logged.actor));
    Ok(events)
}

fn read_run<E: DeserializeOwned>(
    mut bytes: &[u8],
    events: &mut Vec<Logged<E>>,
) -> Result<(), codec::DecodeError> {
    let mut tick = Tick(0);
    while !bytes.is_empty() {
        let (gap, actor, n, event): (u64, Id, u32, E) = codec::take_saved(&mut bytes)?;
        tick = tick.after(gap);
        events.push(Logged { tick, actor, n, event });
    }
    Ok(())
}
