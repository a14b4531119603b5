//! The output commit: inputs get their ticks here, and are neither run nor acknowledged until durable.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use orrery_kernel::Tick;
use orrery_store::{
    Append, ClientCursor, ClusterState, Head, JournalEntry, JournalOp, Pace, ShardId, StoreRequest,
};
use serde::{Deserialize, Serialize};

use super::LeaderContext;
use super::admin::answer;
use super::cursors::ClientCursors;
use crate::effects::{Effects, StoreOp};
use crate::message::PeerMessage;
use crate::{ClientCommand, JournalAnswer, JournalOutcome, Uptime};

/// With this many submissions waiting, further commands are answered as busy.
const MAX_WAITING: usize = 10_000;
/// How long submissions gather after an append that held a crowd of them. Fewer and larger appends
/// cost the store much less.
const GATHER_FOR: Duration = Duration::from_millis(8);
/// An append with this many submissions counts as a crowd.
const CROWD: usize = 3;
/// A longer time between two appends was a pause, and does not count as uptime.
const MAX_UPTIME_STEP: Duration = Duration::from_secs(2);

/// Something that waits to be written with the next append.
pub(super) enum Submission {
    /// A client's command, with the shard that the client is connected to.
    Command(ClientCommand, ShardId),
    /// An admin request that becomes an entry of the journal.
    AdminEntry {
        admin_request: u64,
        op: JournalOp,
    },
    Pace {
        admin_request: u64,
        paused: Option<bool>,
        speed: Option<f64>,
    },
    Step {
        admin_request: u64,
        ticks: u64,
    },
}

/// The leader's end of the journal.
#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    /// The end of the journal as of the last durable append.
    head: Head,
    /// Ticks before this must run, and can take no new input: they may have been
    /// seen in an earlier epoch, or an acknowledged input lies among them, or they are an outage.
    settled: Tick,
    /// The ticks before this must run before a seal. The rest of an outage can wait for the next start.
    owed: Tick,
    cursors: ClientCursors,
    /// The entries that are durable but not yet sent to the workers, sorted by tick and position.
    schedule: VecDeque<JournalEntry>,
    #[serde(skip)]
    waiting: Vec<Submission>,
    #[serde(skip)]
    appending: Option<PendingAppend>,
    /// Waiting submissions cause no append before this time.
    #[serde(skip)]
    gathers_until: Uptime,
    /// When the last append was sent.
    #[serde(skip)]
    sent_at: Uptime,
}

/// An append that is being built or written, with the answers to give once it is durable.
#[derive(Default)]
struct PendingAppend {
    head: Head,
    entries: Vec<JournalEntry>,
    /// The cursors that the append moves, by client.
    cursors: BTreeMap<u64, ClientCursor>,
    /// The answer to each command, with the shard to send it to.
    answers: Vec<(ShardId, JournalAnswer)>,
    /// The verdict of each admin request, with the request's id.
    verdicts: Vec<(u64, String)>,
    /// The append raises the journal's `settled` to at least this tick.
    settles: Tick,
    /// The journal's `settled` from before the append, which counts until the append is durable.
    settled_before: Tick,
}

impl Journal {
    pub fn new(
        view: &ClusterState,
        entries: Vec<JournalEntry>,
        stored: Vec<ClientCursor>,
        now: Uptime,
    ) -> Journal {
        let mut cursors = ClientCursors::default();
        for cursor in stored {
            cursors.insert(cursor);
        }
        Journal {
            head: view.head.clone(),
            settled: view.settled().max(view.head.outage_until),
            owed: view.settled(),
            cursors,
            schedule: entries.into(),
            waiting: Vec::new(),
            appending: None,
            gathers_until: Uptime::ZERO,
            sent_at: now,
        }
    }

    pub fn head(&self) -> &Head {
        &self.head
    }

    pub fn settled(&self) -> Tick {
        self.settled
    }

    pub fn owed(&self) -> Tick {
        self.owed
    }

    pub fn is_appending(&self) -> bool {
        self.appending.is_some()
    }

    pub fn appending_since(&self) -> Option<Uptime> {
        self.is_appending().then_some(self.sent_at)
    }

    pub fn wake_at(&self) -> Option<Uptime> {
        (!self.waiting.is_empty()).then_some(self.gathers_until)
    }

    /// The first tick that may not run yet.
    pub fn limit(&self, paced: bool) -> Tick {
        let undecided = self.appending.as_ref().and_then(|append| append.entries.first());
        // The append under way may lower the horizon.
        let stored =
            self.appending.iter().map(|it| it.head.horizon).fold(self.head.horizon, Tick::min);
        let settled = self.appending.as_ref().map_or(self.settled, |it| it.settled_before);
        let horizon = if paced { stored.max(settled) } else { Tick::NEVER };
        undecided.map_or(horizon, |entry| entry.tick.min(horizon))
    }

    /// Removes and returns the durable entries of the ticks before `until`.
    pub fn take_before(&mut self, until: Tick) -> Vec<JournalEntry> {
        self.schedule.drain(..self.schedule.partition_point(|entry| entry.tick < until)).collect()
    }

    pub fn submit(&mut self, submission: Submission, effects: &mut Effects) {
        match submission {
            Submission::Command(command, from) if self.waiting.len() >= MAX_WAITING => {
                effects.send(from, PeerMessage::Answer(command.answer(JournalOutcome::Busy)));
            }
            submission => self.waiting.push(submission),
        }
    }

    /// Journals the waiting submissions at `tick`, which is the first tick not yet granted, and
    /// keeps the horizon `lead` ticks ahead of that tick.
    pub fn append(
        &mut self,
        tick: Tick,
        lead: Option<u64>,
        epoch: u64,
        context: &mut LeaderContext<'_>,
    ) {
        if self.is_appending() || tick < self.settled || tick >= context.settings.until {
            return;
        }
        let is_running_out = lead.is_some_and(|lead| self.head.horizon <= tick.after(lead * 2 / 3));
        let can_wait = self.waiting.is_empty() || context.now < self.gathers_until;
        // Nothing is shown until the tick after an outage has run, so it runs even in a pause.
        let ends_outage =
            tick > Tick(0) && tick == self.head.outage_until && self.head.horizon <= tick;
        if can_wait && !ends_outage && (!is_running_out || self.head.pace.paused) {
            return;
        }
        if self.waiting.len() >= CROWD {
            self.gathers_until = context.now + GATHER_FOR;
        }
        let mut append = PendingAppend { head: self.head.clone(), ..PendingAppend::default() };
        for submission in std::mem::take(&mut self.waiting) {
            match submission {
                Submission::Command(command, from) => {
                    let answer = self.admit(command, tick, &mut append);
                    append.answers.push((from, answer));
                }
                Submission::AdminEntry { admin_request, op } => {
                    // A release has to run even if held mail has paused the world.
                    if matches!(op, JournalOp::Release { .. }) && !append.head.pace.paused {
                        append.settles = append.settles.max(tick.after(1));
                    }
                    append.add(tick, op);
                    append.verdicts.push((admin_request, format!("journalled for tick {tick}")));
                }
                Submission::Step { admin_request, ticks } => {
                    append.settles =
                        append.settles.max(tick).after(ticks).min(context.settings.until);
                    append.head.horizon = append.head.horizon.max(append.settles);
                    append.head.pace.paused = true;
                    append
                        .verdicts
                        .push((admin_request, format!("pausing at tick {}", append.settles)));
                }
                Submission::Pace { admin_request, paused, speed } => {
                    let old = append.head.pace;
                    let pace = Pace {
                        paused: paused.unwrap_or(old.paused),
                        speed: speed.unwrap_or(old.speed),
                    };
                    append.head.pace = pace;
                    // A recovery runs up to the horizon, which was set for the old pace.
                    let owed = append.entries.last().map_or(self.owed, |entry| entry.tick.after(1));
                    append.head.horizon = tick.max(owed).max(append.settles);
                    let state = if pace.paused { "paused" } else { "running" };
                    append
                        .verdicts
                        .push((admin_request, format!("{state}, with speed {}", pace.speed)));
                }
            }
        }
        if ends_outage {
            append.settles = append.settles.max(tick.after(1));
            append.head.horizon = append.head.horizon.max(append.settles);
        }
        let ahead =
            lead.filter(|_| !append.head.pace.paused).map_or(Tick(0), |lead| tick.after(lead));
        append.head.horizon = append.head.horizon.max(ahead.min(context.settings.until));
        self.send(append, epoch, context);
    }

    /// Adds a command to the append if it is its client's next one, and returns the answer to give.
    fn admit(
        &mut self,
        command: ClientCommand,
        tick: Tick,
        append: &mut PendingAppend,
    ) -> JournalAnswer {
        let ClientCommand { client, sequence, fingerprint, .. } = command;
        if client != ClientCommand::REPEATABLE {
            let cursor = self.cursors.get(client);
            let last = cursor.map_or(0, |cursor| cursor.sequence);
            if let Some(cursor) = cursor.filter(|_| sequence == last)
                && let Some(first_fingerprint) = cursor.fingerprint
            {
                let is_same = first_fingerprint == fingerprint;
                return command.answer(if is_same {
                    JournalOutcome::Repeated(cursor.tick)
                } else {
                    JournalOutcome::Conflict
                });
            }
            if sequence != last + 1 {
                return command.answer(JournalOutcome::OutOfSequence { last });
            }
            let uptime_ms = self.head.uptime_ms;
            let cursor =
                ClientCursor { client, sequence, tick, fingerprint: Some(fingerprint), uptime_ms };
            self.cursors.insert(cursor);
            append.cursors.insert(client, cursor);
        }
        let answer = command.answer(JournalOutcome::Accepted(tick));
        append.add(tick, JournalOp::Input { target: command.target, input: command.input });
        answer
    }

    /// Journals an entry of the leader's own, which settles the ticks up to and including `tick`.
    pub fn force(
        &mut self,
        tick: Tick,
        op: JournalOp,
        epoch: u64,
        context: &mut LeaderContext<'_>,
    ) {
        let head = self.head.clone();
        let mut append = PendingAppend { head, settles: tick.after(1), ..PendingAppend::default() };
        if let JournalOp::Outage(outage) = &op {
            append.head.outage_until = outage.until;
        }
        append.add(tick, op);
        self.send(append, epoch, context);
    }

    fn send(&mut self, mut append: PendingAppend, epoch: u64, context: &mut LeaderContext<'_>) {
        let since_last =
            context.now.saturating_sub(std::mem::replace(&mut self.sent_at, context.now));
        append.head.uptime_ms += since_last.min(MAX_UPTIME_STEP).as_millis() as u64;
        append.head.appends += 1;
        append.settled_before = self.settled;
        self.settled = self.settled.max(append.settles).max(append.head.outage_until);
        let after_entries = append.entries.iter().map(|entry| entry.tick.after(1));
        self.owed = after_entries.fold(self.owed.max(append.settles), Tick::max);
        let request = StoreRequest::Append(Append {
            epoch,
            head: append.head.clone(),
            entries: append.entries.clone(),
            cursors: append.cursors.values().copied().collect(),
            lapsed_clients: self.cursors.remove_lapsed(append.head.uptime_ms),
            admin_requests: append.verdicts.clone(),
            is_served: context.settings.paced,
        });
        context.effects.store(epoch, StoreOp::Append, request);
        self.appending = Some(append);
    }

    /// Records that the pending append is durable, and sends the answers that waited for it.
    pub fn appended(&mut self, effects: &mut Effects) {
        let append = self.appending.take().expect("one append is answered at a time");
        self.head = append.head;
        self.schedule.extend(append.entries);
        for (to, answer) in append.answers {
            effects.send(to, PeerMessage::Answer(answer));
        }
        for (admin_request, text) in append.verdicts {
            answer(admin_request, Ok(text), effects);
        }
    }

    /// The admin requests that wait for an append, and so would be lost if the lease were passed
    /// on.
    pub fn waiting_admin_requests(&self) -> impl Iterator<Item = u64> {
        self.waiting.iter().filter_map(|submission| match submission {
            Submission::Command(..) => None,
            Submission::AdminEntry { admin_request, .. }
            | Submission::Pace { admin_request, .. }
            | Submission::Step { admin_request, .. } => Some(*admin_request),
        })
    }
}

impl PendingAppend {
    fn add(&mut self, tick: Tick, op: JournalOp) {
        self.entries.push(JournalEntry { tick, position: self.head.entries, op });
        self.head.entries += 1;
        self.head.horizon = self.head.horizon.max(tick.after(1));
    }
}
