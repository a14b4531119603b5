//! A galaxy that runs on the calling thread, with no store and no network.

use orrery_galaxy::Galaxy;
use orrery_kernel::{InlineHost, Lockstep, Logged, Panicked, Snapshot, Summary, Tick, Worker};
use orrery_model::Event;

/// A worker that holds all of a galaxy's actors, and lets them be read between ticks.
pub type GalaxyWorker = Worker<Galaxy, InlineHost<Galaxy>>;

/// The kernel's [`Lockstep`] for the galaxy. It is not generic, so the kernel is compiled here
/// once, and not again in each crate that runs a galaxy.
pub struct Simulation(Lockstep<Galaxy>);

impl Simulation {
    pub fn new(galaxy: &Galaxy, start: Snapshot<Galaxy>) -> Simulation {
        Simulation(Lockstep::new(galaxy, start, 1))
    }

    /// Runs the ticks before `end`, and returns their events in the order of the event log.
    pub fn run_until(&mut self, end: Tick) -> Result<Vec<Logged<Event>>, Panicked> {
        self.0.run_until(end)
    }

    pub fn summarise(&mut self) -> Summary<Galaxy> {
        self.0.summarise()
    }

    pub fn worker(&mut self) -> &mut GalaxyWorker {
        self.0.sole_worker()
    }
}
