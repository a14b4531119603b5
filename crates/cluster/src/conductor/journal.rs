//! The output commit: inputs get their ticks here, and are neither run nor acknowledged until durable.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use orrery_kernel::Tick;
use orrery_store::{Deed, Entry, Head, Mark, Pace, Request, ShardId, View};
use serde::{Deserialize, Serialize};

use super::Podium;
use super::petitions::answer;
use crate::effects::{Effects, Errand};
use crate::message::Said;
use crate::{Answer, Command, Moment, Outcome};

const MOST_WAITING: usize = 10_000;
/// After an append that held a crowd of commands. Fewer and larger ones cost the store much less.
const GATHER_FOR: Duration = Duration::from_millis(8);
const CROWD: usize = 3;

pub(super) enum Submission {
    /// With the shard that its client is at.
    Command(Command, ShardId),
    Deed {
        petition: u64,
        deed: Deed,
    },
    Pace {
        petition: u64,
        paused: Option<bool>,
        speed: Option<f64>,
    },
    Step {
        petition: u64,
        ticks: u64,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    /// As it is durable.
    head: Head,
    /// Ticks before this must run, and can take no new input: they may have been
    /// seen in an earlier epoch, or an acknowledged input lies among them.
    settled: Tick,
    /// The ticks before this must run before a seal.
    owed: Tick,
    marks: BTreeMap<u64, Mark>,
    /// Durable, and not yet ordered. By tick and position.
    schedule: VecDeque<Entry>,
    #[serde(skip)]
    waiting: Vec<Submission>,
    #[serde(skip)]
    appending: Option<Append>,
    #[serde(skip)]
    gathers_until: Moment,
}

#[derive(Default)]
struct Append {
    head: Head,
    entries: Vec<Entry>,
    answers: Vec<(ShardId, Answer)>,
    verdicts: Vec<(u64, String)>,
    /// What `settled` rises to, and from.
    settles: Tick,
    settled_before: Tick,
}

impl Journal {
    pub fn new(view: &View, entries: Vec<Entry>, marks: Vec<Mark>) -> Journal {
        Journal {
            head: view.head.clone(),
            settled: view.settled(),
            owed: view.settled(),
            marks: marks.into_iter().map(|mark| (mark.client, mark)).collect(),
            schedule: entries.into(),
            waiting: Vec::new(),
            appending: None,
            gathers_until: Moment::ZERO,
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

    pub fn wake_at(&self) -> Option<Moment> {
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

    pub fn take_before(&mut self, until: Tick) -> Vec<Entry> {
        self.schedule.drain(..self.schedule.partition_point(|entry| entry.tick < until)).collect()
    }

    pub fn submit(&mut self, submission: Submission, effects: &mut Effects) {
        match submission {
            Submission::Command(command, from) if self.waiting.len() >= MOST_WAITING => {
                effects.send(from, Said::Answer(command.answer(Outcome::Busy)));
            }
            submission => self.waiting.push(submission),
        }
    }

    /// Journals what is waiting at `tick`, the first not yet ordered, and keeps
    /// the horizon `lead` ticks ahead of it.
    pub fn append(&mut self, tick: Tick, lead: Option<u64>, epoch: u64, podium: &mut Podium<'_>) {
        if self.is_appending() || tick < self.settled || tick >= podium.settings.until {
            return;
        }
        let is_running_out = lead.is_some_and(|lead| self.head.horizon <= tick.after(lead * 2 / 3));
        let can_wait = self.waiting.is_empty() || podium.now < self.gathers_until;
        if can_wait && (!is_running_out || self.head.pace.paused) {
            return;
        }
        if self.waiting.len() >= CROWD {
            self.gathers_until = podium.now + GATHER_FOR;
        }
        let (mut append, mut marks) =
            (Append { head: self.head.clone(), ..Append::default() }, BTreeMap::new());
        for submission in std::mem::take(&mut self.waiting) {
            match submission {
                Submission::Command(command, from) => {
                    let answer = self.admit(command, tick, &mut append);
                    marks.extend(self.marks.get(&answer.client).map(|mark| (answer.client, *mark)));
                    append.answers.push((from, answer));
                }
                Submission::Deed { petition, deed } => {
                    // A release has to run even if held mail has paused the world.
                    if matches!(deed, Deed::Release { .. }) && !append.head.pace.paused {
                        append.settles = append.settles.max(tick.after(1));
                    }
                    append.add(tick, deed);
                    append.verdicts.push((petition, format!("journalled for tick {tick}")));
                }
                Submission::Step { petition, ticks } => {
                    append.settles =
                        append.settles.max(tick).after(ticks).min(podium.settings.until);
                    append.head.horizon = append.head.horizon.max(append.settles);
                    append.head.pace.paused = true;
                    append.verdicts.push((petition, format!("pausing at tick {}", append.settles)));
                }
                Submission::Pace { petition, paused, speed } => {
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
                    append.verdicts.push((petition, format!("{state}, with speed {}", pace.speed)));
                }
            }
        }
        let ahead =
            lead.filter(|_| !append.head.pace.paused).map_or(Tick(0), |lead| tick.after(lead));
        append.head.horizon = append.head.horizon.max(ahead.min(podium.settings.until));
        self.send(append, marks.into_values().collect(), epoch, podium);
    }

    fn admit(&mut self, command: Command, tick: Tick, append: &mut Append) -> Answer {
        let Command { client, sequence, fingerprint, .. } = command;
        let mark = self.marks.get(&client);
        match (mark, mark.map_or(0, |mark| mark.sequence)) {
            _ if client == Command::REPEATABLE => {}
            (Some(mark), last) if sequence == last && mark.fingerprint == fingerprint => {
                return command.answer(Outcome::Accepted(mark.tick));
            }
            (Some(_), last) if sequence == last => return command.answer(Outcome::Conflict),
            (_, last) if sequence != last + 1 => {
                return command.answer(Outcome::OutOfSequence { last });
            }
            _ => drop(self.marks.insert(client, Mark { client, sequence, tick, fingerprint })),
        }
        let answer = command.answer(Outcome::Accepted(tick));
        append.add(tick, Deed::Input { target: command.target, input: command.input });
        answer
    }

    /// Journals an entry of the conductor's own, which settles the ticks before `until`.
    pub fn force(
        &mut self,
        tick: Tick,
        deed: Deed,
        until: Tick,
        epoch: u64,
        podium: &mut Podium<'_>,
    ) {
        let mut append = Append { head: self.head.clone(), settles: until, ..Append::default() };
        append.add(tick, deed);
        append.head.horizon = append.head.horizon.max(until);
        self.send(append, Vec::new(), epoch, podium);
    }

    fn send(&mut self, mut append: Append, marks: Vec<Mark>, epoch: u64, podium: &mut Podium<'_>) {
        append.head.appends += 1;
        append.settled_before = self.settled;
        self.settled = self.settled.max(append.settles);
        self.owed = append
            .entries
            .iter()
            .map(|entry| entry.tick.after(1))
            .fold(self.owed.max(self.settled), Tick::max);
        let (head, entries, served) =
            (append.head.clone(), append.entries.clone(), podium.settings.paced);
        podium.effects.store(
            epoch,
            Errand::Append,
            Request::Append { epoch, head, entries, marks, served },
        );
        self.appending = Some(append);
    }

    pub fn appended(&mut self, effects: &mut Effects) {
        let append = self.appending.take().expect("one append is answered at a time");
        self.head = append.head;
        self.schedule.extend(append.entries);
        append.answers.into_iter().for_each(|(to, answer)| effects.send(to, Said::Answer(answer)));
        append
            .verdicts
            .into_iter()
            .for_each(|(petition, text)| answer(petition, Ok(text), effects));
    }

    /// Petitions that are waiting here, and so would be lost if the lease were passed on.
    pub fn waiting_petitions(&self) -> impl Iterator<Item = u64> {
        self.waiting.iter().filter_map(|submission| match submission {
            Submission::Command(..) => None,
            Submission::Deed { petition, .. }
            | Submission::Pace { petition, .. }
            | Submission::Step { petition, .. } => Some(*petition),
        })
    }
}

impl Append {
    fn add(&mut self, tick: Tick, deed: Deed) {
        self.entries.push(Entry { tick, position: self.head.entries, deed });
        self.head.entries += 1;
        self.head.horizon = self.head.horizon.max(tick.after(1));
    }
}
