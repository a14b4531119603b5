//! Measures a worker's turns, for the balancer, and shows the watchdog whose turn it is.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use orrery_kernel::{Id, PARTITIONS, Tick};

/// Reading the clock costs a tenth of a short turn, so only one in this many is timed.
const SAMPLE: u32 = 31;
const SLOW: Duration = Duration::from_micros(20);
/// A turn that could come to hold up real time.
const LONG: Duration = Duration::from_millis(2);
/// How many turns are timed after a long one. A dilated zone reads mail between its steps.
const WARY_TURNS: u8 = 64;
const LONG_TURNS_EVERY: Duration = Duration::from_millis(500);

/// Written by one worker. On a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct CurrentTurn {
    /// Odd during a turn.
    edges: AtomicU64,
    actor: AtomicU64,
    tick: AtomicU64,
}

pub(crate) struct TurnMeter {
    current_turn: Arc<CurrentTurn>,
    until_sample: Cell<u32>,
    seconds: RefCell<Vec<f32>>,
    /// Since a time.
    long_turns: RefCell<(Instant, Vec<(Id, Duration)>)>,
    /// Of those that were timed.
    longest_turn: Cell<Option<(Id, Duration)>>,
}

impl TurnMeter {
    pub fn new(current_turn: Arc<CurrentTurn>) -> TurnMeter {
        let long_turns = RefCell::new((Instant::now(), Vec::new()));
        TurnMeter {
            current_turn,
            until_sample: Cell::new(0),
            seconds: RefCell::new(vec![0.0; PARTITIONS]),
            long_turns,
            longest_turn: Cell::new(None),
        }
    }

    #[inline]
    fn mark_edge(&self) {
        self.current_turn.edges.store(self.current_turn.edges.load(Relaxed) + 1, Relaxed);
    }

    #[inline]
    pub fn begin_turn(&self, actor: Id, tick: Tick, was_slow: bool) -> Option<(Instant, bool)> {
        self.current_turn.actor.store(actor.to_bits(), Relaxed);
        self.current_turn.tick.store(tick.0, Relaxed);
        self.mark_edge();
        if !was_slow {
            self.until_sample.set(self.until_sample.get().checked_sub(1).unwrap_or(SAMPLE - 1));
        }
        (was_slow || self.until_sample.get() == 0).then(|| (Instant::now(), was_slow))
    }

    /// How many of the actor's next turns to time, at least.
    #[inline]
    pub fn end_turn(&self, actor: Id, timing: Option<(Instant, bool)>) -> u8 {
        self.mark_edge();
        timing.map_or(0, |(began, was_slow)| {
            let took = began.elapsed();
            // A slow sample may be the scheduler's doing, so it stands for itself alone.
            let stands_for = if was_slow || took > SLOW { 1 } else { SAMPLE };
            self.seconds.borrow_mut()[actor.partition()] += (took * stands_for).as_secs_f32();
            if took > self.longest_turn.get().map_or(SLOW, |it| it.1) {
                self.longest_turn.set(Some((actor, took)));
            }
            if took <= LONG {
                return (took > SLOW).into();
            }
            self.long_turns.borrow_mut().1.push((actor, took));
            WARY_TURNS
        })
    }

    /// `None` until there are some, over long enough to judge by.
    pub fn take_long_turns(&self) -> Option<Vec<(Id, Duration)>> {
        let (since, turns) = &mut *self.long_turns.borrow_mut();
        (!turns.is_empty() && since.elapsed() >= LONG_TURNS_EVERY).then(|| {
            *since = Instant::now();
            std::mem::take(turns)
        })
    }

    pub fn take_longest_turn(&self) -> Option<(Id, Duration)> {
        self.longest_turn.take()
    }

    pub fn take_loads(&self) -> Vec<(u16, f32)> {
        let mut seconds = self.seconds.borrow_mut();
        (0..).zip(seconds.iter_mut().map(std::mem::take)).filter(|load| load.1 > 0.0).collect()
    }
}

/// Names the actors whose turns do not end.
pub(crate) struct Watchdog {
    patience: Duration,
    /// For each worker: its dial, the reading last seen, and for how long it has stood.
    watched: Vec<(Arc<CurrentTurn>, u64, Duration)>,
}

impl Watchdog {
    /// It counts its own looks, so that a frozen process does not blame an actor.
    pub const PERIOD: Duration = Duration::from_millis(250);

    pub fn new(current_turns: &[Arc<CurrentTurn>], patience: Duration) -> Watchdog {
        Watchdog {
            patience,
            watched: current_turns
                .iter()
                .map(|current_turn| (current_turn.clone(), 0, Duration::ZERO))
                .collect(),
        }
    }

    pub fn look(&mut self) -> Vec<String> {
        let mut hung = Vec::new();
        for (current_turn, last, stood) in &mut self.watched {
            let edges = current_turn.edges.load(Relaxed);
            let is_stuck = edges % 2 == 1 && edges == std::mem::replace(last, edges);
            *stood = if is_stuck { *stood + Watchdog::PERIOD } else { Duration::ZERO };
            if is_stuck && *stood >= self.patience {
                let actor = Id::from_bits(current_turn.actor.load(Relaxed));
                let tick = current_turn.tick.load(Relaxed);
                hung.push(format!("actor {actor} hangs in its turn at tick {tick}"));
            }
        }
        hung
    }
}
