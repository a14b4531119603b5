//! Runs a stored world again on one thread: to verify it, or to see it at a tick.

mod difference;

use std::collections::VecDeque;

use orrery_kernel::{
    InlineHost, Logged, PARTITIONS, Placement, Protocol, Snapshot, Tick, Worker, World,
};
use orrery_store::{Block, Error, JournalEntry, Manifest, SHARED_PART, StoreHistory, events_of};

use crate::{RunError, packing};
pub use difference::Difference;

type ReplayedEvents<W> = Vec<Logged<<<W as World>::Protocol as Protocol>::Event>>;

/// A world that is replayed from a checkpoint by a single worker.
pub struct StoreReplay<W: World> {
    worker: Worker<W, InlineHost<W>>,
    journal: VecDeque<JournalEntry>,
}

fn load<W: World>(
    history: &mut StoreHistory<'_>,
    checkpoint: &Manifest,
) -> Result<Snapshot<W>, Error> {
    let parts = history.parts(checkpoint.id, &Vec::from_iter(0..=SHARED_PART));
    parts.and_then(|parts| packing::open_parts(0..PARTITIONS, &parts)).map_err(
        |error| match error {
            Error::Damaged(cause) => {
                Error::Damaged(format!("in the checkpoint at tick {}, {cause}", checkpoint.tick))
            }
            error => error,
        },
    )
}

impl<W: World> StoreReplay<W> {
    pub fn from(
        world: &W,
        history: &mut StoreHistory<'_>,
        checkpoint: &Manifest,
    ) -> Result<Self, Error> {
        let replay = StoreReplay::of(world, load(history, checkpoint)?);
        Ok(StoreReplay { journal: history.journal(checkpoint.tick)?.into(), ..replay })
    }

    /// Starts from a snapshot, with no journal to apply.
    pub fn of(world: &W, whole: Snapshot<W>) -> Self {
        let placement = Placement::of(1, [0; PARTITIONS]);
        StoreReplay {
            worker: Worker::restore(world.clone(), 0, placement, whole, InlineHost::default()),
            journal: VecDeque::new(),
        }
    }

    /// Returns the tick of the journal's next entry, or `Tick::NEVER` if none is left.
    pub fn next_entry(&self) -> Tick {
        self.journal.front().map_or(Tick::NEVER, |it| it.tick)
    }

    pub fn worker(&mut self) -> &mut Worker<W, InlineHost<W>> {
        &mut self.worker
    }

    pub fn save(&mut self) -> Snapshot<W> {
        self.worker.save()
    }

    pub fn summarise(&mut self) -> orrery_kernel::Summary<W> {
        self.worker.summarise()
    }

    /// Runs the ticks before `end`. Returns their events if `keep_events` is set.
    pub fn run_until(
        &mut self,
        end: Tick,
        keep_events: bool,
    ) -> Result<ReplayedEvents<W>, RunError> {
        let worker = &mut self.worker;
        worker.keep_events(keep_events);
        while worker.reached() < end {
            while let Some(entry) =
                self.journal.pop_front_if(|entry| entry.tick <= worker.reached())
            {
                packing::apply(worker, entry)?;
            }
            worker.run_round(self.journal.front().map_or(end, |entry| entry.tick.min(end)))?;
            worker.batches(|_, _| unreachable!("there is no other worker"));
        }
        Ok(worker.drain_events().collect())
    }

    /// Runs to the end of the event log, comparing every event and each of `checkpoints`.
    pub fn verify(
        &mut self,
        history: &mut StoreHistory<'_>,
        checkpoints: &[Manifest],
    ) -> Result<Option<Difference>, RunError> {
        let event_range = history.view()?.event_range;
        let stops =
            checkpoints.iter().map(|it| (it.tick, Some(it))).chain([(event_range.until, None)]);
        for (stop, checkpoint) in stops {
            self.run_until(event_range.from.min(stop), false)?;
            let in_events = self.verify_events(history, stop)?;
            if in_events.is_some() {
                return Ok(in_events);
            }
            if let Some(checkpoint) = checkpoint
                && let Some(in_state) =
                    difference::in_state(load::<W>(history, checkpoint)?, self.save())
            {
                return Ok(Some(in_state));
            }
        }
        Ok(None)
    }

    fn verify_events(
        &mut self,
        history: &mut StoreHistory<'_>,
        stop: Tick,
    ) -> Result<Option<Difference>, RunError> {
        let mut blocks = VecDeque::new();
        while self.worker.reached() < stop {
            let from = self.worker.reached();
            if blocks.is_empty() {
                blocks = history.blocks(from)?.into();
            }
            let block = blocks.pop_front().map(|it| Block { until: it.until.min(stop), ..it });
            let until = block.as_ref().map_or(stop, |block| block.until);
            let stored = block.as_ref().map_or(Ok(Vec::new()), events_of::<W::Protocol>)?;
            if let Some(difference) = difference::in_events(&stored, &self.run_until(until, true)?)
            {
                return Ok(Some(difference));
            }
        }
        Ok(None)
    }
}
