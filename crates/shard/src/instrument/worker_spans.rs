//! Times one worker's directives and their phases, for metrics, traces and the log.

use std::time::{Duration, Instant};

use orrery_cluster::{LogLevel, LogRecord, TraceEvent, TracedWork, WorkerPhase};
use orrery_kernel::{Id, Milestone, Tick, TraceMark, World};
use orrery_store::Packed;
use orrery_telemetry::{Parent, Span, Topic, Trace};

use crate::instrument::timing::Timing;
use crate::instrument::turn_meter::TurnMeter;
use crate::log::LogThrottle;

pub(crate) struct WorkerSpans {
    timing: Timing,
    thread: usize,
    directive: Option<DirectiveSpan>,
    recovery: Option<Recovery>,
    slow_tick_warnings: LogThrottle,
}

/// The timing of the directive that a worker is carrying out.
struct DirectiveSpan {
    epoch: u64,
    topic: Topic<'static>,
    work: TracedWork,
    began: Instant,
    /// The phase under way, and when it began.
    phase: Option<(WorkerPhase, Instant)>,
    /// The total time of each phase. A directive can have thousands of rounds, so they are not kept
    /// apart.
    phases: Vec<(WorkerPhase, Duration)>,
}

/// The timing of a worker's way from a checkpoint to the present.
struct Recovery {
    epoch: u64,
    present: Tick,
    began: Instant,
    /// The tick and the time at which the replay began, once the checkpoint is restored.
    replaying: Option<(Tick, Instant)>,
}

impl DirectiveSpan {
    #[inline]
    fn enter(&mut self, next: Option<WorkerPhase>) {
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

fn name_of(phase: WorkerPhase) -> &'static str {
    match phase {
        WorkerPhase::Inputs => "inputs",
        WorkerPhase::Turns => "turns",
        WorkerPhase::Mail => "mail",
        WorkerPhase::Waiting(_) => "wait",
    }
}

impl WorkerSpans {
    pub fn new(timing: Timing, thread: usize) -> WorkerSpans {
        WorkerSpans {
            timing,
            thread,
            directive: None,
            recovery: None,
            slow_tick_warnings: LogThrottle::default(),
        }
    }

    #[inline]
    pub fn read<W: World>(&mut self, event: TraceEvent<'_>, meter: &TurnMeter) {
        match event {
            TraceEvent::Enters(phase) => {
                if let Some(directive_span) = &mut self.directive {
                    directive_span.enter(Some(phase));
                }
            }
            TraceEvent::Begins { epoch, number, work } => {
                let topic = Topic::Directive { epoch, number };
                let began = Instant::now();
                self.directive = Some(DirectiveSpan {
                    epoch,
                    topic,
                    work,
                    began,
                    phase: None,
                    phases: Vec::new(),
                });
            }
            TraceEvent::Ends { reached } => self.end(reached, meter.take_longest_turn()),
            TraceEvent::Restores { epoch, present } => {
                let began = Instant::now();
                self.recovery = Some(Recovery { epoch, present, began, replaying: None });
            }
            TraceEvent::Restored(tick) => self.restored(tick),
            TraceEvent::Applies { input, target, tick } => self.applied::<W>(input, target, tick),
            TraceEvent::Passes { milestone, tick } => self.passed(milestone, tick),
            TraceEvent::Marks(mark) => self.marked(mark),
        }
    }

    pub fn count_worker_message(&self, bytes: usize) {
        let metrics = &self.timing.telemetry.metrics;
        metrics.peer_frames.inc();
        metrics.peer_sent_bytes.inc_by(bytes as u64);
    }

    fn span(&self, began: Instant, name: &'static str, parent: Parent) -> Span {
        Span::since(began, name, parent).with_number("orrery.worker", self.thread as u64)
    }

    fn applied<W: World>(&self, input: &Packed, target: Id, tick: Tick) {
        if let Some((trace, parent)) =
            crate::instrument::store_spans::trace_of::<W>(&self.timing.telemetry, input)
        {
            let span = self.span(Instant::now(), "apply", parent);
            trace.add(span.with_text("orrery.actor", target).with_number("orrery.tick", tick.0));
        }
    }

    fn marked(&self, TraceMark { context, tick, actor, name, attributes }: TraceMark) {
        if let Some(trace) = self.timing.telemetry.continued(context.trace_id) {
            let span = self.span(Instant::now(), name, Parent::UnderRemote(context.span_id));
            let span = span.with_text("orrery.actor", actor).with_number("orrery.tick", tick.0);
            trace.add(
                attributes.into_iter().fold(span, |span, (key, text)| span.with_text(key, text)),
            );
        }
    }

    fn passed(&self, Milestone { journey, name, is_first, place }: Milestone<'_>, tick: Tick) {
        if let Some(trace) = self.timing.telemetry.sampled(Topic::Journey(journey.to_bits())) {
            let span = self.span(
                Instant::now(),
                name,
                if is_first { Parent::Root } else { Parent::RemoteChild },
            );
            let span = span.with_text("orrery.fleet", journey).with_text("orrery.zone", place);
            trace.add(span.with_number("orrery.tick", tick.0));
        }
    }

    fn restored(&mut self, tick: Tick) {
        let Some(recovery) = &mut self.recovery else { return };
        recovery.replaying = Some((tick, Instant::now()));
        let epoch = recovery.epoch;
        let began = recovery.began;
        if let Some(trace) = self.timing.telemetry.kept(Topic::Epoch(epoch)) {
            trace.add(
                self.span(began, "restore", Parent::RemoteChild).with_number("orrery.tick", tick.0),
            );
        }
    }

    fn caught_up(&self, Recovery { epoch, present, began, replaying }: Recovery) {
        let Some((from, since)) = replaying else { return };
        let trace = self.timing.telemetry.kept(Topic::Epoch(epoch));
        if let Some(trace) = &trace {
            let span =
                self.span(since, "replay", Parent::RemoteChild).with_number("orrery.tick", from.0);
            trace.add(span.with_number("orrery.ticks", present.0.saturating_sub(from.0)));
        }
        if self.thread == 0 {
            let took_ms = began.elapsed().as_millis();
            let message =
                format!("epoch {epoch} has caught up with tick {present} in {took_ms} ms");
            self.timing.log(LogRecord {
                epoch: Some(epoch),
                tick: Some(present),
                trace_id: trace.as_ref().map(Trace::id),
                ..LogRecord::new(LogLevel::Info, message)
            });
        }
    }

    fn end(&mut self, reached: Tick, longest_turn: Option<(Id, Duration)>) {
        let Some(mut directive_span) = self.directive.take() else { return };
        directive_span.enter(None);
        let telemetry = self.timing.telemetry.clone();
        let metrics = &telemetry.metrics;
        let took = directive_span.began.elapsed();
        let count = |phase, time: Duration| {
            metrics.worker_seconds.with_label_values(&[phase]).inc_by(time.as_secs_f64())
        };
        for &(phase, time) in &directive_span.phases {
            count(name_of(phase), time);
        }
        let barrier = |name, topic, parent| {
            count(name, took.saturating_sub(directive_span.phases.iter().map(|it| it.1).sum()));
            if let Some(trace) = telemetry.kept(topic) {
                let span = self
                    .span(directive_span.began, name, parent)
                    .with_number("orrery.tick", reached.0);
                add_phases(&trace, trace.add(span), &directive_span, None);
            }
        };
        match directive_span.work {
            TracedWork::Ticks { from, until } if from < until && self.recovery.is_none() => {
                self.ticked(&directive_span, from, until.0 - from.0, longest_turn)
            }
            TracedWork::Checkpoint(id) => {
                barrier("save", Topic::Checkpoint(id), Parent::RemoteChild)
            }
            TracedWork::Move => barrier("move", directive_span.topic, Parent::Apart),
            TracedWork::Ticks { .. } | TracedWork::Other => {}
        }
        if let Some(recovery) = self.recovery.take_if(|it| reached >= it.present) {
            self.caught_up(recovery);
        }
    }

    fn ticked(
        &mut self,
        directive_span: &DirectiveSpan,
        from: Tick,
        ticks: u64,
        longest: Option<(Id, Duration)>,
    ) {
        let took = directive_span.began.elapsed();
        self.timing.telemetry.metrics.tick_seconds.observe(took.as_secs_f64() / ticks as f64);
        let is_slow = self.timing.is_slow(ticks, took);
        let trace = self.timing.trace_ticks(directive_span.topic, is_slow);
        if let Some(trace) = &trace {
            let span = self
                .span(directive_span.began, "work", Parent::RemoteChild)
                .with_number("orrery.tick", from.0);
            add_phases(trace, trace.add(span), directive_span, longest);
        }
        if is_slow && self.slow_tick_warnings.admit() {
            let cause = match (directive_span.phases.iter().max_by_key(|it| it.1), longest) {
                (Some((WorkerPhase::Waiting(peer), _)), _) => format!("waiting for shard {peer}"),
                (Some((WorkerPhase::Turns, _)), Some((actor, _))) => {
                    format!("turns, the longest by actor {actor}")
                }
                (phase, _) => phase.map_or("turns", |it| name_of(it.0)).to_owned(),
            };
            let shard = self.timing.shard;
            let took_ms = took.as_millis();
            let message = format!("tick {from} took {took_ms} ms on shard {shard}, mostly {cause}");
            self.timing.log(LogRecord {
                epoch: Some(directive_span.epoch),
                tick: Some(from),
                trace_id: trace.as_ref().map(Trace::id),
                ..LogRecord::new(LogLevel::Warn, message)
            });
        }
    }
}

/// Adds a span for each phase's total time. The spans are laid end to end.
fn add_phases(
    trace: &Trace<'_>,
    parent: Parent,
    directive_span: &DirectiveSpan,
    longest_turn: Option<(Id, Duration)>,
) {
    let mut began = directive_span.began;
    for &(phase, took) in &directive_span.phases {
        let span = Span { took, ..Span::since(began, name_of(phase), parent) };
        trace.add(match (phase, longest_turn) {
            (WorkerPhase::Waiting(peer), _) => span.with_number("orrery.waited_for_shard", peer),
            (WorkerPhase::Turns, Some((actor, time))) => span
                .with_text("orrery.slowest_actor", actor)
                .with_number("orrery.slowest_turn_us", time.as_micros() as u64),
            _ => span,
        });
        began += took;
    }
}
