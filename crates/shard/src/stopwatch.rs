//! Times one worker's orders and their phases, for metrics and traces.

use std::time::{Duration, Instant};

use orrery_cluster::{Phase, Sign, Work};
use orrery_kernel::{Id, Milestone, Tick, World};
use orrery_store::Packed;
use orrery_telemetry::{Place, Span, Topic, Trace};

use crate::gauge::Gauge;
use crate::timing::{SlowLog, Timing};

pub(crate) struct Stopwatch {
    timing: Timing,
    thread: usize,
    order: Option<Lap>,
    recovery: Option<Recovery>,
    slow_log: SlowLog,
}

struct Lap {
    topic: Topic<'static>,
    work: Work,
    began: Instant,
    /// The one under way, and since when.
    phase: Option<(Phase, Instant)>,
    /// An order can have thousands of rounds, so each phase is one sum.
    phases: Vec<(Phase, Duration)>,
}

struct Recovery {
    epoch: u64,
    present: Tick,
    began: Instant,
    /// From which tick, and since when.
    replaying: Option<(Tick, Instant)>,
}

impl Lap {
    #[inline]
    fn enter(&mut self, next: Option<Phase>) {
        if self.phase.map(|it| it.0) == next {
            return;
        }
        let now = Instant::now();
        if let Some((phase, since)) = std::mem::replace(&mut self.phase, next.map(|it| (it, now))) {
            match self.phases.iter_mut().find(|it| it.0 == phase) {
                Some(sum) => sum.1 += now - since,
                None => self.phases.push((phase, now - since)),
            }
        }
    }
}

fn name_of(phase: Phase) -> &'static str {
    match phase {
        Phase::Inputs => "inputs",
        Phase::Turns => "turns",
        Phase::Mail => "mail",
        Phase::Waiting(_) => "wait",
    }
}

impl Stopwatch {
    pub fn new(timing: Timing, thread: usize) -> Stopwatch {
        Stopwatch { timing, thread, order: None, recovery: None, slow_log: SlowLog::default() }
    }

    #[inline]
    pub fn read<W: World>(&mut self, sign: Sign<'_>, gauge: &Gauge) {
        match sign {
            Sign::Enters(phase) => self.order.iter_mut().for_each(|it| it.enter(Some(phase))),
            Sign::Begins { epoch, number, work } => {
                let (topic, began) = (Topic::Order { epoch, number }, Instant::now());
                self.order = Some(Lap { topic, work, began, phase: None, phases: Vec::new() });
            }
            Sign::Ends { reached } => self.end(reached, gauge.take_longest_turn()),
            Sign::Restores { epoch, present } => {
                let began = Instant::now();
                self.recovery = Some(Recovery { epoch, present, began, replaying: None });
            }
            Sign::Restored(tick) => self.restored(tick),
            Sign::Applies { input, target, tick } => self.applied::<W>(input, target, tick),
            Sign::Passes { milestone, tick } => self.passed(milestone, tick),
        }
    }

    pub fn count_letter(&self, bytes: usize) {
        let metrics = &self.timing.telemetry.metrics;
        metrics.peer_frames.inc();
        metrics.peer_sent_bytes.inc_by(bytes as u64);
    }

    fn span(&self, began: Instant, name: &'static str, place: Place) -> Span {
        Span::since(began, name, place).with_number("orrery.worker", self.thread as u64)
    }

    fn applied<W: World>(&self, input: &Packed, target: Id, tick: Tick) {
        if let Some(trace) = crate::store_spans::trace_of::<W>(&self.timing.telemetry, input) {
            let span = self.span(Instant::now(), "apply", Place::Branch);
            trace.add(span.with_text("orrery.actor", target).with_number("orrery.tick", tick.0));
        }
    }

    fn passed(&self, Milestone { journey, name, is_first, place }: Milestone<'_>, tick: Tick) {
        if let Some(trace) = self.timing.telemetry.sampled(Topic::Journey(journey.to_bits())) {
            let span = self.span(
                Instant::now(),
                name,
                if is_first { Place::Trunk } else { Place::Branch },
            );
            let span = span.with_text("orrery.fleet", journey).with_text("orrery.zone", place);
            trace.add(span.with_number("orrery.tick", tick.0));
        }
    }

    fn restored(&mut self, tick: Tick) {
        let Some(recovery) = &mut self.recovery else { return };
        recovery.replaying = Some((tick, Instant::now()));
        let (epoch, began) = (recovery.epoch, recovery.began);
        if let Some(trace) = self.timing.telemetry.kept(Topic::Epoch(epoch)) {
            trace
                .add(self.span(began, "restore", Place::Branch).with_number("orrery.tick", tick.0));
        }
    }

    fn caught_up(&self, Recovery { epoch, present, began, replaying }: Recovery) {
        let trace = self.timing.telemetry.kept(Topic::Epoch(epoch));
        let Some((trace, (from, since))) = trace.zip(replaying) else { return };
        let span = self.span(since, "replay", Place::Branch).with_number("orrery.tick", from.0);
        trace.add(span.with_number("orrery.ticks", present.0.saturating_sub(from.0)));
        if self.thread == 0 {
            let took = began.elapsed().as_millis();
            self.timing.log(
                format!("epoch {epoch} has caught up with tick {present} in {took} ms"),
                &trace,
            );
        }
    }

    fn end(&mut self, reached: Tick, longest_turn: Option<(Id, Duration)>) {
        let Some(mut lap) = self.order.take() else { return };
        lap.enter(None);
        let telemetry = self.timing.telemetry.clone();
        let (metrics, took) = (&telemetry.metrics, lap.began.elapsed());
        let count = |phase, time: Duration| {
            metrics.worker_seconds.with_label_values(&[phase]).inc_by(time.as_secs_f64())
        };
        for &(phase, time) in &lap.phases {
            count(name_of(phase), time);
        }
        let barrier = |name, topic, place| {
            count(name, took.saturating_sub(lap.phases.iter().map(|it| it.1).sum()));
            if let Some(trace) = telemetry.kept(topic) {
                let span = self.span(lap.began, name, place).with_number("orrery.tick", reached.0);
                add_phases(&trace, trace.add(span), &lap, None);
            }
        };
        match lap.work {
            Work::Ticks { from, until } if from < until && self.recovery.is_none() => {
                self.ticked(&lap, (from, until.0 - from.0), longest_turn)
            }
            Work::Checkpoint(id) => barrier("save", Topic::Checkpoint(id), Place::Branch),
            Work::Move => barrier("move", lap.topic, Place::Apart),
            Work::Ticks { .. } | Work::Other => {}
        }
        if let Some(recovery) = self.recovery.take_if(|it| reached >= it.present) {
            self.caught_up(recovery);
        }
    }

    fn ticked(&mut self, lap: &Lap, (from, ticks): (Tick, u64), longest: Option<(Id, Duration)>) {
        let took = lap.began.elapsed();
        self.timing.telemetry.metrics.tick_seconds.observe(took.as_secs_f64() / ticks as f64);
        let is_slow = self.timing.is_slow(ticks, took);
        let Some(trace) = self.timing.trace_ticks(lap.topic, is_slow) else { return };
        let span = self.span(lap.began, "work", Place::Branch).with_number("orrery.tick", from.0);
        add_phases(&trace, trace.add(span), lap, longest);
        if is_slow && self.slow_log.is_due() {
            let cause = match (lap.phases.iter().max_by_key(|it| it.1), longest) {
                (Some((Phase::Waiting(peer), _)), _) => format!("waiting for shard {peer}"),
                (Some((Phase::Turns, _)), Some((actor, _))) => {
                    format!("turns, the longest by actor {actor}")
                }
                (phase, _) => phase.map_or("turns", |it| name_of(it.0)).to_owned(),
            };
            let (shard, took) = (self.timing.shard, took.as_millis());
            let text =
                format!("warning: tick {from} took {took} ms on shard {shard}, mostly {cause}");
            self.timing.log(text, &trace);
        }
    }
}

/// They are laid end to end.
fn add_phases(trace: &Trace<'_>, place: Place, lap: &Lap, longest_turn: Option<(Id, Duration)>) {
    let mut began = lap.began;
    for &(phase, took) in &lap.phases {
        let span = Span { took, ..Span::since(began, name_of(phase), place) };
        trace.add(match (phase, longest_turn) {
            (Phase::Waiting(peer), _) => span.with_number("orrery.waited_for_shard", peer),
            (Phase::Turns, Some((actor, time))) => span
                .with_text("orrery.slowest_actor", actor)
                .with_number("orrery.slowest_turn_us", time.as_micros() as u64),
            _ => span,
        });
        began += took;
    }
}
