//! Runs a stored galaxy again on one thread: to verify it, or to see it at a tick.

use orrery_cluster::{Difference, RunError, StoreReplay};
use orrery_galaxy::Galaxy;
use orrery_kernel::{Logged, Snapshot, Summary, Tick};
use orrery_model::Event;
use orrery_store::{Error as StoreError, Manifest, StoreHistory};

use crate::GalaxyWorker;

/// The cluster's [`StoreReplay`] for the galaxy, which documents each method.
pub struct GalaxyReplay(StoreReplay<Galaxy>);

impl GalaxyReplay {
    /// Starts from a checkpoint, and will apply the journal that follows it.
    pub fn from_checkpoint(
        galaxy: &Galaxy,
        history: &mut StoreHistory<'_>,
        checkpoint: &Manifest,
    ) -> Result<GalaxyReplay, StoreError> {
        StoreReplay::from(galaxy, history, checkpoint).map(GalaxyReplay)
    }

    /// Starts from a world that has no store, and so no inputs.
    pub fn from_snapshot(galaxy: &Galaxy, whole: Snapshot<Galaxy>) -> GalaxyReplay {
        GalaxyReplay(StoreReplay::of(galaxy, whole))
    }

    pub fn next_entry(&self) -> Tick {
        self.0.next_entry()
    }

    pub fn worker(&mut self) -> &mut GalaxyWorker {
        self.0.worker()
    }

    pub fn save(&mut self) -> Snapshot<Galaxy> {
        self.0.save()
    }

    pub fn summarise(&mut self) -> Summary<Galaxy> {
        self.0.summarise()
    }

    pub fn run_until(
        &mut self,
        end: Tick,
        keep_events: bool,
    ) -> Result<Vec<Logged<Event>>, RunError> {
        self.0.run_until(end, keep_events)
    }

    pub fn verify(
        &mut self,
        history: &mut StoreHistory<'_>,
        checkpoints: &[Manifest],
    ) -> Result<Option<Difference>, RunError> {
        self.0.verify(history, checkpoints)
    }
}
