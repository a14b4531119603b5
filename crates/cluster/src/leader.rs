//! The leader's work in one epoch: it decides the sequence of directives that every worker follows.

mod admin;
mod balancer;
mod checkpoints;
mod cursors;
mod directives;
mod event_log;
mod journal;
mod membership;
mod pacer;
mod status;

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use orrery_kernel::{Outage, Panicked, Placement, Tick};
use orrery_store::{
    CheckpointId, ClusterState, JournalOp, Opening, RunEnding, ShardId, StoreProgress, StoreRequest,
};
use serde::{Deserialize, Serialize};

use crate::effects::{Effects, StoreOp};
use crate::message::{Directive, PeerMessage, RunEntry};
use crate::topology::{Topology, TopologyVersion};
use crate::{ClusterSettings, LogLevel, LogRecord, ShardNotice, Uptime, WorkerId};
use balancer::Balancer;
use checkpoints::Checkpoints;
use directives::OutstandingDirective;
use event_log::EventLogWriter;
use journal::{Journal, Submission};
use membership::Roster;
use pacer::Pacer;

/// A worker has one run under way and one waiting, so that it never idles between runs.
const MAX_RUNS_OUTSTANDING: usize = 2;

/// The state of the shard that holds the lease.
///
/// When that shard drains, this state is sent whole to the next holder. The fields that serde skips
/// are empty by then, or hold times of the local clock.
#[derive(Serialize, Deserialize)]
pub(crate) struct Leader {
    pub topology: Topology,
    /// The workers have been told to run the ticks before this one.
    granted: Tick,
    /// Every worker has run the ticks before this one.
    reached: Tick,
    /// The number of the last directive that was sent. The first of an epoch is number 1.
    last_directive: u64,
    journal: Journal,
    pacer: Pacer,
    event_log: EventLogWriter,
    checkpoints: Checkpoints,
    balancer: Balancer,
    /// The actors in quarantine, each with the number of messages that are held for it.
    quarantined: Vec<(Panicked, usize)>,
    /// The ids of the admin requests that this leader has taken up, so that none is carried out
    /// twice.
    taken_admin_requests: BTreeSet<u64>,
    /// The directives that some worker has yet to carry out, oldest first.
    #[serde(skip)]
    outstanding: VecDeque<OutstandingDirective>,
    #[serde(skip)]
    roster: Roster,
    #[serde(skip)]
    phase: LeaderPhase,
    /// Why the leader's work is over, once it is. The node takes this value and acts on it.
    #[serde(skip)]
    pub epoch_end: Option<EpochEnd>,
}

#[derive(Default)]
enum LeaderPhase {
    #[default]
    Running,
    /// An actor has panicked. The next epoch will skip its turn.
    Quarantining { case: Panicked, journalled: bool },
    /// The leader will seal the store once the ticks before this one have run.
    Closing(Tick),
    /// The workers have been asked for their summaries.
    Summarising,
    /// The summaries have arrived, and the leader waits for its other writes to finish.
    Summarised(RunEnding),
    /// The store is recording the end of the epoch.
    Concluding(RunEnding),
    /// The store is passing the lease to this shard.
    Passing(ShardId),
}

/// Why a leader's work is over.
pub(crate) enum EpochEnd {
    /// A quarantine is journalled, for a new epoch to replay.
    Quarantined,
    /// The checkpoint that the epoch began from cannot be read.
    Damaged {
        checkpoint: CheckpointId,
        cause: String,
    },
    /// An actor has panicked and cannot be quarantined, for the reason given.
    Fatal(Panicked, &'static str),
    Concluded(RunEnding),
    PassedTo(ShardId),
}

/// What the node lends to its leader for the length of one call.
pub(crate) struct LeaderContext<'a> {
    pub me: ShardId,
    pub now: Uptime,
    pub settings: &'a ClusterSettings,
    pub effects: &'a mut Effects,
}

impl Leader {
    /// Begins an epoch: starts every shard from the checkpoint, and journals an outage if there was
    /// one.
    pub fn open(
        opening: Opening,
        worker_ids: Vec<WorkerId>,
        damaged: Vec<CheckpointId>,
        downtime: Option<Duration>,
        context: &mut LeaderContext<'_>,
    ) -> Leader {
        let Opening { view, checkpoint, journal, cursors } = opening;
        let epoch = view.lease.epoch;
        let tick = checkpoint.tick;
        let placement = Placement::balanced(&checkpoint.weights, worker_ids.len());
        let outage = downtime.and_then(|downtime| outage_after(downtime, &view, context));
        let outage_until = outage.map_or(view.head.outage_until, |outage| outage.until);
        // Until a tick after an outage may run, a later epoch can still prolong that outage.
        let present =
            if outage_until > view.settled() { outage_until.after(1) } else { view.settled() };
        let topology = Topology {
            version: TopologyVersion { epoch, moves: 0 },
            worker_ids,
            placement,
            present,
        };
        for shard in topology.shards() {
            context.effects.send(
                shard,
                PeerMessage::Start { topology: topology.clone(), checkpoint: Some(checkpoint.id) },
            );
        }
        context.effects.notice(ShardNotice::Began { epoch, tick });
        let mut leader = Leader {
            topology,
            granted: tick,
            reached: tick,
            last_directive: 0,
            journal: Journal::new(&view, journal, cursors, context.now),
            pacer: Pacer::new(context.settings.tick_rate),
            event_log: EventLogWriter::after(view.event_range.until),
            checkpoints: Checkpoints::after(&checkpoint, damaged),
            balancer: Balancer::new(&checkpoint.weights),
            quarantined: Vec::new(),
            taken_admin_requests: BTreeSet::new(),
            outstanding: VecDeque::new(),
            roster: Roster::default(),
            phase: LeaderPhase::Running,
            epoch_end: None,
        };
        if view.head.pace.paused {
            context.effects.warn(
                "an operator has paused the galaxy; `orrery ctl resume` on this store lets it go on".into(),
            );
        }
        // This directive runs no tick, but the reports on it say which actors are in quarantine.
        leader.send_directive(
            Directive::Run { until: tick, entries: Vec::new(), keep_events: false },
            context,
        );
        if let Some(outage) = outage {
            leader.journal.force(outage.from, JournalOp::Outage(outage), epoch, context);
        }
        leader
    }

    pub fn epoch(&self) -> u64 {
        self.topology.version.epoch
    }

    pub fn durable(&self) -> StoreProgress {
        let appends = self.journal.head().appends;
        StoreProgress { epoch: self.epoch(), appends, events_until: self.event_log.stored }
    }

    /// Sends every directive and store request that is possible now.
    pub fn advance(&mut self, context: &mut LeaderContext<'_>) {
        match &self.phase {
            _ if self.epoch_end.is_some() => {}
            LeaderPhase::Running => self.run(context),
            LeaderPhase::Quarantining { .. } => self.quarantine(context),
            &LeaderPhase::Closing(tick) => self.close(tick, context),
            LeaderPhase::Summarised(ending) if self.is_quiet() => {
                let epoch = self.epoch();
                let ending = ending.clone();
                context.effects.store(
                    epoch,
                    StoreOp::Conclude,
                    StoreRequest::Conclude { epoch, ending: ending.clone() },
                );
                self.phase = LeaderPhase::Concluding(ending);
            }
            _ => {}
        }
    }

    fn run(&mut self, context: &mut LeaderContext<'_>) {
        let settings = context.settings;
        if self.reached >= settings.until || self.roster.is_all_draining(&self.topology) {
            // A seal lies at or past every input, and all that may have been seen.
            self.phase = LeaderPhase::Closing(self.granted.max(self.journal.owed()));
            return self.advance(context);
        }
        if let Some(successor) = self.roster.successor(&self.topology, context.me) {
            if self.is_quiet() {
                let request = StoreRequest::PassLease {
                    epoch: self.epoch(),
                    from: context.me,
                    to: successor,
                };
                context.effects.store(self.epoch(), StoreOp::PassLease, request);
                self.phase = LeaderPhase::Passing(successor);
            }
            return;
        }
        self.order_barriers(context);
        let settled = self.journal.settled();
        let wanted = match self.journal.head().pace {
            _ if self.granted < settled || self.pause_reason(context).is_some() => {
                self.pacer.stop();
                settled
            }
            pace if settings.paced => {
                self.pacer.follow_clock(self.granted, pace.speed, context.now)
            }
            _ => Tick::NEVER,
        };
        // Granting comes first, or a stream of commands would hold the world at one tick.
        self.grant(wanted.min(settings.until), context);
        let lead = settings.paced.then(|| self.pacer.lead(self.journal.head().pace.speed));
        self.journal.append(self.granted, lead, self.epoch(), context);
    }

    /// Orders whatever is due between two runs of ticks: storing events, a checkpoint or a move.
    /// Only one checkpoint or move is under way at a time.
    fn order_barriers(&mut self, context: &mut LeaderContext<'_>) {
        self.order_events_if_due(context);
        if self.checkpoints.is_under_way() || self.is_moving() {
            return;
        }
        // A drain has a deadline and needs only a few moves, so checkpoints wait for it.
        if self.roster.has_a_drain(&self.topology) {
            self.order_move(context);
            return;
        }
        let is_checkpoint_due = self.is_checkpoint_due(context.settings);
        // A move goes first if the last barrier was a checkpoint, so that neither starves.
        let may_move = self.roster.move_has_its_turn || !is_checkpoint_due;
        if may_move && self.order_move(context) {
            return;
        }
        if is_checkpoint_due {
            self.order_checkpoint(context);
            self.roster.move_has_its_turn = true;
        }
    }

    /// Whether new ticks must wait for the store to catch up with events or with a checkpoint.
    fn is_store_behind(&self, context: &LeaderContext<'_>) -> bool {
        self.event_log.is_behind(context.now) || self.checkpoints.is_behind(context.settings)
    }

    /// Tells the workers to run the ticks before `wanted`, as far as the journal and back-pressure
    /// allow.
    fn grant(&mut self, wanted: Tick, context: &mut LeaderContext<'_>) {
        let limit = wanted.min(self.journal.limit(context.settings.paced));
        // In a served world, workers need not wait for a slow worker until its mail could be due.
        let slack =
            if context.settings.paced { context.settings.tick_rate.mail_delay_ticks } else { 0 };
        while self.granted < limit
            && (self.runs_outstanding() < MAX_RUNS_OUTSTANDING
                || self.granted < self.reached.after(slack))
            && !self.is_store_behind(context)
        {
            // A replay keeps no event that the event log has already.
            let is_new = self.granted >= self.event_log.asked;
            let until = limit.min(self.granted.after(self.pacer.stride));
            let until = if is_new { until } else { until.min(self.event_log.asked) };
            let entries =
                self.journal.take_before(until).into_iter().map(RunEntry::Whole).collect();
            let keep_events = is_new && context.settings.stores_events;
            self.send_directive(Directive::Run { until, entries, keep_events }, context);
            self.granted = until;
        }
    }

    /// Runs the ticks before `tick`, and then orders the last checkpoint and the summaries.
    fn close(&mut self, tick: Tick, context: &mut LeaderContext<'_>) {
        self.order_events_if_due(context);
        self.grant(tick, context);
        // Events would wait behind an unfinished move, and the checkpoint overtake them.
        if self.granted >= tick && !self.checkpoints.is_under_way() && !self.is_moving() {
            if self.checkpoints.is_owed(tick, context.settings) {
                self.order_checkpoint(context);
            }
            self.order_events(context);
            self.send_directive(Directive::Summarise, context);
            self.phase = LeaderPhase::Summarising;
        }
    }

    /// Journals the quarantine of an actor that has panicked, and ends the epoch once that is
    /// durable.
    fn quarantine(&mut self, context: &mut LeaderContext<'_>) {
        let epoch = self.epoch();
        let LeaderPhase::Quarantining { case, journalled } = &mut self.phase else { return };
        if self.journal.is_appending() {
            return;
        }
        if *journalled {
            let record = LogRecord::new(LogLevel::Warn, format!("{case}; it is in quarantine"));
            context.effects.log(LogRecord { tick: Some(case.tick), ..record });
            self.epoch_end = Some(EpochEnd::Quarantined);
        } else {
            *journalled = true;
            self.journal.force(case.tick, JournalOp::Quarantine(case.clone()), epoch, context);
        }
    }

    /// Whether nothing is awaited from a worker or from the store.
    fn is_quiet(&self) -> bool {
        self.outstanding.is_empty()
            && !self.journal.is_appending()
            && !self.checkpoints.is_under_way()
            && self.event_log.unwritten.is_empty()
    }

    pub fn submit(&mut self, command: crate::ClientCommand, from: ShardId, effects: &mut Effects) {
        self.journal.submit(Submission::Command(command, from), effects);
    }

    pub fn stored(&mut self, op: &StoreOp, context: &mut LeaderContext<'_>) {
        match (op, &self.phase) {
            (StoreOp::Append, _) => self.journal.appended(context.effects),
            (StoreOp::StoreEvents, _) => self.event_log.written(),
            (StoreOp::Commit, _) => self.checkpoints.committed(context.effects),
            (StoreOp::PassLease, &LeaderPhase::Passing(successor)) => {
                self.epoch_end = Some(EpochEnd::PassedTo(successor))
            }
            (StoreOp::Conclude, LeaderPhase::Concluding(ending)) => {
                self.epoch_end = Some(EpochEnd::Concluded(ending.clone()))
            }
            _ => {}
        }
    }

    /// Returns when the clock next gives the leader something to do.
    pub fn wake_at(&self, now: Uptime) -> Option<Uptime> {
        let next_tick = self.pacer.next_tick_at(self.journal.head().pace.speed, now);
        [next_tick, self.roster.next_move_at, self.journal.wake_at()]
            .into_iter()
            .flatten()
            .filter(|&at| at > now)
            .min()
    }
}

/// Returns the ticks that stand for the world's downtime, if it was long enough to count as an
/// outage.
fn outage_after(
    downtime: Duration,
    view: &ClusterState,
    context: &mut LeaderContext<'_>,
) -> Option<Outage> {
    let settings = context.settings;
    let rule = settings.outage.filter(|rule| downtime > rule.after && !view.head.pace.paused)?;
    let from = view.settled();
    // A higher speed may be one that the world never reached.
    let ticks = settings.tick_rate.ticks(downtime.as_secs_f64() * view.head.pace.speed.min(1.0));
    // An earlier outage that has yet to be caught up with grows by this one.
    let until = from.max(view.head.outage_until).after(ticks).min(settings.until);
    if from >= until {
        return None;
    }
    context.effects.info(format!(
        "the galaxy was down for {} s: ticks {from} to {until} are an outage",
        downtime.as_secs()
    ));
    Some(Outage { from, until, whole_world: rule.whole_world })
}
