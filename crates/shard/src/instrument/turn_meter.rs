//! Measures a worker's turns, for the balancer, and shows the watchdog whose turn it is.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use orrery_kernel::{Id, PARTITIONS, Tick};

/// Reading the clock costs a tenth of a short turn, so only one in this many is timed.
const SAMPLE_EVERY: u32 = 31;
/// After a turn that takes longer than this, the actor's next turn is timed too.
const SLOW_TURN: Duration = Duration::from_micros(20);
/// A turn that takes longer than this could come to hold up real time, and is reported to the
/// gateway.
const LONG_TURN: Duration = Duration::from_millis(2);
/// How many of an actor's turns are timed after a long one. A dilated zone has short turns, in
/// which it only reads mail, between its steps.
const TURNS_TIMED_AFTER_LONG_TURN: u8 = 64;
const LONG_TURNS_EVERY: Duration = Duration::from_millis(500);

/// The turn that one worker is taking, for the watchdog to read. It has a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct CurrentTurn {
    /// Counts the starts and the ends of turns, so it is odd during a turn.
    edges: AtomicU64,
    actor: AtomicU64,
    tick: AtomicU64,
    /// Whether the worker is answering a watch, which the watchdog treats as it does a turn.
    is_answer: AtomicBool,
}

pub(crate) struct TurnMeter {
    current_turn: Arc<CurrentTurn>,
    until_sample: Cell<u32>,
    /// The estimated seconds that each partition has spent in turns since the loads were last
    /// taken.
    seconds: RefCell<Vec<f32>>,
    /// When the long turns were last taken, and those that there have been since.
    long_turns: RefCell<(Instant, Vec<(Id, Duration)>)>,
    /// The longest of the slow turns that were timed since this was last taken.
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

    /// If the turn is to be timed, returns its start and `was_slow`, to be passed to `end_turn`.
    #[inline]
    pub fn begin_turn(&self, actor: Id, tick: Tick, was_slow: bool) -> Option<(Instant, bool)> {
        self.current_turn.actor.store(actor.to_bits(), Relaxed);
        self.current_turn.tick.store(tick.0, Relaxed);
        self.mark_edge();
        if !was_slow {
            self.until_sample
                .set(self.until_sample.get().checked_sub(1).unwrap_or(SAMPLE_EVERY - 1));
        }
        (was_slow || self.until_sample.get() == 0).then(|| (Instant::now(), was_slow))
    }

    /// Returns how many of the actor's next turns should be timed, at least.
    #[inline]
    pub fn end_turn(&self, actor: Id, timing: Option<(Instant, bool)>) -> u8 {
        self.mark_edge();
        timing.map_or(0, |(began, was_slow)| {
            let took = began.elapsed();
            // A slow sample may be the scheduler's doing, so it stands for itself alone.
            let stands_for = if was_slow || took > SLOW_TURN { 1 } else { SAMPLE_EVERY };
            self.seconds.borrow_mut()[actor.partition()] += (took * stands_for).as_secs_f32();
            if took > self.longest_turn.get().map_or(SLOW_TURN, |it| it.1) {
                self.longest_turn.set(Some((actor, took)));
            }
            if took <= LONG_TURN {
                return (took > SLOW_TURN).into();
            }
            self.long_turns.borrow_mut().1.push((actor, took));
            TURNS_TIMED_AFTER_LONG_TURN
        })
    }

    /// Runs an actor's answer to a watch where the watchdog can see it.
    pub fn watch_answer<T>(&self, actor: Id, answer: impl FnOnce() -> T) -> T {
        self.current_turn.actor.store(actor.to_bits(), Relaxed);
        self.current_turn.is_answer.store(true, Relaxed);
        self.mark_edge();
        let answered = answer();
        self.mark_edge();
        self.current_turn.is_answer.store(false, Relaxed);
        answered
    }

    /// Takes the long turns, or returns `None` until there are some and enough time has passed to
    /// judge by.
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
    watched: Vec<WatchedWorker>,
}

pub(crate) struct HungTurn {
    pub thread: usize,
    pub actor: Id,
    pub tick: Tick,
    /// Whether it is an answer to a watch that hangs, and not a turn.
    pub is_answer: bool,
}

struct WatchedWorker {
    current_turn: Arc<CurrentTurn>,
    /// The count of edges when the watchdog last found the worker in a turn.
    last_edges: u64,
    stuck_for: Duration,
}

impl Watchdog {
    /// The time between two checks. The watchdog counts checks and not real time, so that a frozen
    /// process does not blame an actor.
    pub const PERIOD: Duration = Duration::from_millis(250);

    pub fn new(current_turns: &[Arc<CurrentTurn>], patience: Duration) -> Watchdog {
        let watch = |current_turn: &Arc<CurrentTurn>| WatchedWorker {
            current_turn: current_turn.clone(),
            last_edges: 0,
            stuck_for: Duration::ZERO,
        };
        Watchdog { patience, watched: current_turns.iter().map(watch).collect() }
    }

    /// Watches the worker that has replaced another.
    pub fn replace(&mut self, thread: usize, current_turn: Arc<CurrentTurn>) {
        self.watched[thread] =
            WatchedWorker { current_turn, last_edges: 0, stuck_for: Duration::ZERO };
    }

    /// Returns each turn that has gone on for too long.
    pub fn look(&mut self) -> Vec<HungTurn> {
        let mut hung = Vec::new();
        for (thread, WatchedWorker { current_turn, last_edges, stuck_for }) in
            self.watched.iter_mut().enumerate()
        {
            let edges = current_turn.edges.load(Relaxed);
            let is_stuck = edges % 2 == 1 && edges == std::mem::replace(last_edges, edges);
            *stuck_for = if is_stuck { *stuck_for + Watchdog::PERIOD } else { Duration::ZERO };
            if is_stuck && *stuck_for >= self.patience {
                let actor = Id::from_bits(current_turn.actor.load(Relaxed));
                let tick = Tick(current_turn.tick.load(Relaxed));
                let is_answer = current_turn.is_answer.load(Relaxed);
                hung.push(HungTurn { thread, actor, tick, is_answer });
            }
        }
        hung
    }
}
