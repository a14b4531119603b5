//! One shard's part in the cluster.

mod election;
mod heartbeat;
mod leading;
mod local_workers;
mod shutdown;

use std::collections::VecDeque;
use std::time::Duration;

use orrery_kernel::Tick;
use orrery_store::{CheckpointId, Error, Member, ShardId, StoreReply, StoreRequest};

use crate::effects::{Effects, StoreOp};
use crate::leader::{Leader, LeaderContext};
use crate::message::{OutputKind, PeerMessage, Report, WorkerOutput};
use crate::{
    ClientCommand, ClusterSettings, JournalOutcome, LogRecord, Message, NodeAction, NodeEvent,
    RunError, ShardEnd, ShardNotice, StoreTag, Uptime,
};
use election::Election;
use heartbeat::HeartbeatState;
use local_workers::LocalWorkers;
pub use shutdown::DRAIN_PATIENCE;
use shutdown::Shutdown;

/// One shard's state machine. Its host passes it events, and carries out the actions that it
/// returns.
pub struct Node {
    settings: ClusterSettings,
    /// This shard's row in the store, as the next heartbeat will write it.
    me: Member,
    now: Uptime,
    /// The latest epoch that this shard knows to have begun.
    epoch: u64,
    /// The last tick that this shard knows the world to have reached. Only log records use it.
    last_known_tick: Option<Tick>,
    heartbeat_state: HeartbeatState,
    election: Election,
    /// This is set while the shard's workers have a part in the epoch.
    local_workers: Option<LocalWorkers>,
    /// This is set while the shard holds the lease.
    leader: Option<Box<Leader>>,
    /// The checkpoints that this shard has found to be unreadable, and will not begin an epoch
    /// from.
    damaged: Vec<CheckpointId>,
    shutdown: Shutdown,
    effects: Effects,
}

impl Node {
    /// `me` must have the shard's id, address, threads, build and lease filled in.
    pub fn new(me: Member, settings: ClusterSettings) -> Node {
        Node {
            settings,
            me,
            now: Uptime::ZERO,
            epoch: 0,
            last_known_tick: None,
            heartbeat_state: HeartbeatState::default(),
            election: Election::default(),
            local_workers: None,
            leader: None,
            damaged: Vec::new(),
            shutdown: Shutdown::default(),
            effects: Effects::default(),
        }
    }

    /// Returns when the node next needs [`NodeEvent::Wake`], unless another event comes first.
    pub fn wake_at(&self) -> Uptime {
        let heartbeat_at = match self.heartbeat_state.next_at() {
            Some(due) if !self.is_leaving() => due,
            _ => self.now + self.lease(),
        };
        let leader_at = self.leader.as_ref().and_then(|leader| leader.wake_at(self.now));
        leader_at.map_or(heartbeat_at, |at| at.min(heartbeat_at))
    }

    pub fn is_draining(&self) -> bool {
        self.me.draining
    }

    /// Handles an event, and any messages that the node sends to itself as a result.
    pub fn handle(&mut self, now: Uptime, event: NodeEvent) -> Vec<NodeAction> {
        self.now = now;
        let mut events = VecDeque::from([event]);
        let mut actions = Vec::new();
        while let Some(event) = events.pop_front().filter(|_| !self.shutdown.has_ended) {
            self.dispatch(event);
            self.do_due_work();
            for action in std::mem::take(&mut self.effects.0) {
                match action {
                    NodeAction::Send(to, message) if to == self.me.id => {
                        events.push_back(NodeEvent::Message(to, message))
                    }
                    NodeAction::Notice(ShardNotice::Log(record)) => {
                        actions.push(NodeAction::Notice(ShardNotice::Log(self.annotate(record))))
                    }
                    NodeAction::Notice(ShardNotice::Reached(tick)) => {
                        self.last_known_tick = Some(tick);
                        actions.push(action);
                    }
                    action => actions.push(action),
                }
            }
        }
        actions
    }

    /// Fills in the shard, the epoch and the tick of a log record, where it lacks them.
    pub fn annotate(&self, record: LogRecord) -> LogRecord {
        LogRecord {
            shard: record.shard.or(Some(self.me.id)),
            epoch: record.epoch.or((self.epoch > 0).then_some(self.epoch)),
            tick: record.tick.or(self.last_known_tick),
            ..record
        }
    }

    fn lease(&self) -> Duration {
        Duration::from_millis(self.me.lease_ms)
    }

    fn dispatch(&mut self, event: NodeEvent) {
        match event {
            NodeEvent::Stored(StoreTag { op: StoreOp::Leave, .. }, _) => self.left(),
            _ if self.is_leaving() => {}
            NodeEvent::Linked(peer) => {
                self.me.linked.insert(peer);
                self.heartbeat_state.hurry();
            }
            NodeEvent::Unlinked(peer) => {
                self.me.linked.remove(&peer);
                self.check_links();
                self.heartbeat_state.hurry();
            }
            NodeEvent::Message(from, Message(message)) => self.handle_message(from, message),
            NodeEvent::Stored(tag, result) => self.stored(tag, result),
            NodeEvent::Worked(output) => self.handle_worker_output(output),
            NodeEvent::Abandoned(case) => {
                let kind = OutputKind::Report(Report::Panicked { case, is_vital: false });
                self.handle_worker_output(WorkerOutput { epoch: self.epoch, kind })
            }
            NodeEvent::WorkerLost(why) => self.give_up(why),
            NodeEvent::Command(command) => self.forward(command),
            NodeEvent::Drain => self.drain(),
            NodeEvent::Hung(actors) => self.me.hung = actors,
            NodeEvent::StoreTrouble(trouble) => self.me.store_trouble = trouble,
            NodeEvent::Wake => {}
        }
    }

    /// Does whatever has become possible or due, after any event.
    fn do_due_work(&mut self) {
        if !self.is_leaving() && !self.shutdown.has_ended {
            self.run_leader();
            self.leave_if_free();
            self.send_heartbeat_if_due();
        }
        self.end_if_drain_is_overdue();
    }

    fn handle_message(&mut self, from: ShardId, message: PeerMessage) {
        match message {
            PeerMessage::Start { topology, checkpoint } => self.start(from, topology, checkpoint),
            PeerMessage::Directive { epoch, number, directive } => {
                self.pass_on_directive(from, epoch, number, directive)
            }
            PeerMessage::Dismiss { epoch } if epoch == self.epoch => self.stand_down(),
            PeerMessage::Report { epoch, report } => {
                self.with_leader(epoch, |it, context| it.handle_report(from, report, context))
            }
            PeerMessage::LeaderHandoff(leader) => self.accept_handoff(leader),
            PeerMessage::Concluded { epoch, ending } if epoch == self.epoch => {
                self.concluded(ending)
            }
            PeerMessage::Command(command) => match &mut self.leader {
                Some(leader) => leader.submit(command, from, &mut self.effects),
                None => self
                    .effects
                    .send(from, PeerMessage::Answer(command.answer(JournalOutcome::Busy))),
            },
            PeerMessage::Answer(answer) => self.effects.0.push(NodeAction::Answer(answer)),
            PeerMessage::WouldLeave => self.allow_to_leave(from),
            PeerMessage::MayLeave => self.shutdown.may_leave = true,
            PeerMessage::Dismiss { .. } | PeerMessage::Concluded { .. } => {}
        }
    }

    fn stored(&mut self, StoreTag { epoch, op }: StoreTag, result: Result<StoreReply, Error>) {
        match (op, result) {
            (StoreOp::Heartbeat, Ok(StoreReply::ClusterState(view))) => {
                self.handle_cluster_state(*view)
            }
            (StoreOp::BeginEpoch, result) => self.handle_bid_result(result),
            (StoreOp::Load { thread }, result) => self.loaded(epoch, thread, result),
            (_, Err(Error::Fenced)) if epoch == self.epoch => {
                self.give_up("a later epoch has begun".into())
            }
            (_, Err(Error::Fenced)) => {}
            (_, Err(error @ Error::WentBackwards(_))) => self.halt_for_loss(&error),
            (_, Err(error)) => self.end(ShardEnd::Failed(error.into())),
            (StoreOp::Save { weights }, Ok(_)) => self.saved(epoch, weights),
            (StoreOp::Halt, Ok(_)) => {
                self.election.is_standing = false;
                self.election.reported_loss = None;
                self.heartbeat_state.hurry();
            }
            (op, Ok(_)) => self.with_leader(epoch, |it, context| it.stored(&op, context)),
        }
    }

    /// Calls `act` if this shard is the leader of `epoch`.
    fn with_leader(&mut self, epoch: u64, act: impl FnOnce(&mut Leader, &mut LeaderContext<'_>)) {
        if let Some(leader) = self.leader.as_mut().filter(|it| it.epoch() == epoch) {
            let me = self.me.id;
            let now = self.now;
            let settings = &self.settings;
            act(leader, &mut LeaderContext { me, now, settings, effects: &mut self.effects });
        }
    }

    /// Sends a client's command on to the leader, or answers it as busy if no leader can be
    /// reached.
    fn forward(&mut self, command: ClientCommand) {
        let holder =
            if self.leader.is_some() { Some(self.me.id) } else { self.heartbeat_state.holder() };
        match holder.filter(|holder| *holder == self.me.id || self.me.linked.contains(holder)) {
            Some(holder) => self.effects.send(holder, PeerMessage::Command(command)),
            None => self.effects.0.push(NodeAction::Answer(command.answer(JournalOutcome::Busy))),
        }
    }

    /// Stops this shard's part in the epoch, because it cannot go on. Its next heartbeat tells the
    /// leader.
    fn give_up(&mut self, why: String) {
        if self.local_workers.is_none() && self.leader.is_none() {
            return;
        }
        if self.settings.replay_budget.is_none() {
            return self.end(ShardEnd::Failed(RunError::Host(format!(
                "shard {} cannot go on: {why}",
                self.me.id
            ))));
        }
        self.effects.warn(format!("shard {} stops in epoch {}: {why}", self.me.id, self.epoch));
        self.abandon_epoch();
    }

    fn abandon_epoch(&mut self) {
        self.me.broken_epoch = self.epoch;
        self.leader = None;
        self.stand_down();
        self.heartbeat_state.hurry();
    }

    fn halt_for_loss(&mut self, loss: &Error) {
        // Every heartbeat shows the loss until the halt is written. A halt for each of them would
        // still be queued when an operator resumes, and would halt the galaxy again.
        if self.election.reported_loss.replace(self.epoch) != Some(self.epoch) {
            self.effects.0.push(NodeAction::WentBack { epoch: self.epoch });
            self.halt(loss.to_string(), Some(self.epoch));
        }
    }

    fn halt(&mut self, reason: String, lost_epoch: Option<u64>) {
        self.abandon_epoch();
        // No epoch may be begun on the strength of a view from before the halt.
        self.election.is_standing = true;
        self.effects.store(self.epoch, StoreOp::Halt, StoreRequest::Halt { reason, lost_epoch });
    }
}
