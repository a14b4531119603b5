//! The lease holder's work in one epoch: it decides the sequence of orders.

mod barriers;
mod journal;
mod marks;
mod membership;
mod pacer;
mod petitions;
mod reports;
mod status;

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use orrery_kernel::{Outage, Panicked, Placement, Tick};
use orrery_store::{CheckpointId, Deed, Ending, Opening, Progress, Request, ShardId, View};
use serde::{Deserialize, Serialize};

use crate::balance::Balancer;
use crate::effects::{Effects, Errand};
use crate::message::{Order, Said};
use crate::team::{Stage, Team};
use crate::{Moment, Notice, Seat, Settings};
use barriers::{Checkpoints, Chronicle};
use journal::{Journal, Submission};
use membership::Roster;
use pacer::Pacer;
use reports::Outstanding;

/// One is being run and one waits, so that workers never idle between them.
const RUNS_OUTSTANDING: usize = 2;

/// It passes whole to the next holder at a drain. What is skipped is empty then, or is a local time.
#[derive(Serialize, Deserialize)]
pub(crate) struct Conductor {
    pub team: Team,
    /// The ticks before this have been ordered, and before `reached` run.
    granted: Tick,
    reached: Tick,
    orders: u64,
    journal: Journal,
    pacer: Pacer,
    chronicle: Chronicle,
    checkpoints: Checkpoints,
    balancer: Balancer,
    quarantined: Vec<(Panicked, usize)>,
    /// Petitions that have been taken up.
    heard: BTreeSet<u64>,
    #[serde(skip)]
    outstanding: VecDeque<Outstanding>,
    #[serde(skip)]
    roster: Roster,
    #[serde(skip)]
    phase: Phase,
    /// Set when its work is over. The node acts on it.
    #[serde(skip)]
    pub fate: Option<Fate>,
}

#[derive(Default)]
enum Phase {
    #[default]
    Running,
    /// An actor has panicked. The next epoch will skip its turn.
    Quarantining {
        case: Panicked,
        journalled: bool,
    },
    /// On the way to a seal, once the ticks before this have run.
    Closing(Tick),
    Summarising,
    Summarised(Ending),
    Concluding(Ending),
    Passing(ShardId),
}

pub(crate) enum Fate {
    /// A quarantine is journalled, for a new epoch to replay.
    Quarantined,
    Damaged {
        checkpoint: CheckpointId,
        cause: String,
    },
    /// A panic that cannot be quarantined, and why not.
    Fatal(Panicked, &'static str),
    Concluded(Ending),
    PassedTo(ShardId),
}

/// What a conductor works with.
pub(crate) struct Podium<'a> {
    pub me: ShardId,
    pub now: Moment,
    pub settings: &'a Settings,
    pub effects: &'a mut Effects,
}

impl Conductor {
    pub fn open(
        opening: Opening,
        seats: Vec<Seat>,
        damaged: Vec<CheckpointId>,
        downtime: Option<Duration>,
        podium: &mut Podium<'_>,
    ) -> Conductor {
        let Opening { view, checkpoint, journal, marks } = opening;
        let (epoch, tick) = (view.lease.epoch, checkpoint.tick);
        let placement = Placement::balanced(&checkpoint.weights, seats.len());
        let outage = downtime.and_then(|downtime| outage_after(downtime, &view, podium));
        let outage_until = outage.map_or(view.head.outage_until, |outage| outage.until);
        // Until a tick after an outage may run, a later epoch can still prolong that outage.
        let present =
            if outage_until > view.settled() { outage_until.after(1) } else { view.settled() };
        let team = Team { stage: Stage { epoch, moves: 0 }, seats, placement, present };
        for shard in team.shards() {
            podium
                .effects
                .send(shard, Said::Start { team: team.clone(), checkpoint: Some(checkpoint.id) });
        }
        podium.effects.notice(Notice::Began { epoch, tick });
        let mut conductor = Conductor {
            team,
            granted: tick,
            reached: tick,
            orders: 0,
            journal: Journal::new(&view, journal, marks, podium.now),
            pacer: Pacer::new(podium.settings.tempo),
            chronicle: Chronicle::from(view.chronicled.until),
            checkpoints: Checkpoints::after(&checkpoint, damaged),
            balancer: Balancer::new(&checkpoint.weights),
            quarantined: Vec::new(),
            heard: BTreeSet::new(),
            outstanding: VecDeque::new(),
            roster: Roster::default(),
            phase: Phase::Running,
            fate: None,
        };
        if view.head.pace.paused {
            podium.effects.warn(
                "an operator has paused the galaxy; `orrery ctl resume` on this store lets it go on".into(),
            );
        }
        // It runs no tick, but its reports say who is in quarantine.
        conductor
            .order(Order::Run { until: tick, entries: Vec::new(), keep_events: false }, podium);
        if let Some(outage) = outage {
            conductor.journal.force(outage.from, Deed::Outage(outage), epoch, podium);
        }
        conductor
    }

    pub fn epoch(&self) -> u64 {
        self.team.stage.epoch
    }

    pub fn durable(&self) -> Progress {
        let appends = self.journal.head().appends;
        Progress { epoch: self.epoch(), appends, chronicled: self.chronicle.stored }
    }

    /// Does all that can be done now.
    pub fn conduct(&mut self, podium: &mut Podium<'_>) {
        match &self.phase {
            _ if self.fate.is_some() => {}
            Phase::Running => self.run(podium),
            Phase::Quarantining { .. } => self.quarantine(podium),
            &Phase::Closing(tick) => self.close(tick, podium),
            Phase::Summarised(ending) if self.is_quiet() => {
                let (epoch, ending) = (self.epoch(), ending.clone());
                podium.effects.store(
                    epoch,
                    Errand::Conclude,
                    Request::Conclude { epoch, ending: ending.clone() },
                );
                self.phase = Phase::Concluding(ending);
            }
            _ => {}
        }
    }

    fn run(&mut self, podium: &mut Podium<'_>) {
        let settings = podium.settings;
        if self.reached >= settings.until || self.roster.is_all_draining(&self.team) {
            // A seal lies at or past every input, and all that may have been seen.
            self.phase = Phase::Closing(self.granted.max(self.journal.owed()));
            return self.conduct(podium);
        }
        if let Some(heir) = self.roster.heir(&self.team, podium.me) {
            if self.is_quiet() {
                let request = Request::PassLease { epoch: self.epoch(), from: podium.me, to: heir };
                podium.effects.store(self.epoch(), Errand::PassLease, request);
                self.phase = Phase::Passing(heir);
            }
            return;
        }
        self.raise_barriers(podium);
        let settled = self.journal.settled();
        let wanted = match self.journal.head().pace {
            _ if self.granted < settled || self.hindrance(podium).is_some() => {
                self.pacer.stop(settled)
            }
            pace if settings.paced => self.pacer.follow_clock(self.granted, pace.speed, podium.now),
            _ => Tick::NEVER,
        };
        // Granting comes first, or a stream of commands would hold the world at one tick.
        self.grant(wanted.min(settings.until), podium);
        let lead = settings.paced.then(|| self.pacer.lead(self.journal.head().pace.speed));
        self.journal.append(self.granted, lead, self.epoch(), podium);
    }

    fn grant(&mut self, wanted: Tick, podium: &mut Podium<'_>) {
        let limit = wanted.min(self.journal.limit(podium.settings.paced));
        // Workers that keep time need not wait for a slow one until its mail could be due.
        let slack = if podium.settings.paced { podium.settings.tempo.mail_delay_ticks } else { 0 };
        while self.granted < limit
            && (self.runs_outstanding() < RUNS_OUTSTANDING
                || self.granted < self.reached.after(slack))
            && !self.is_store_behind(podium)
        {
            // A replay keeps no event that the chronology has already.
            let is_new = self.granted >= self.chronicle.asked;
            let until = limit.min(self.granted.after(self.pacer.stride));
            let until = if is_new { until } else { until.min(self.chronicle.asked) };
            let (entries, keep_events) =
                (self.journal.take_before(until), is_new && podium.settings.chronicles);
            self.order(Order::Run { until, entries, keep_events }, podium);
            self.granted = until;
        }
    }

    fn close(&mut self, tick: Tick, podium: &mut Podium<'_>) {
        self.order_events_if_due(podium);
        self.grant(tick, podium);
        // Events would wait behind an unfinished move, and the checkpoint overtake them.
        if self.granted >= tick && !self.checkpoints.is_under_way() && !self.is_moving() {
            if self.checkpoints.is_owed(tick, podium.settings) {
                self.order_checkpoint(podium);
            }
            self.order_events(podium);
            self.order(Order::Summarise, podium);
            self.phase = Phase::Summarising;
        }
    }

    fn quarantine(&mut self, podium: &mut Podium<'_>) {
        let epoch = self.epoch();
        let Phase::Quarantining { case, journalled } = &mut self.phase else { return };
        if self.journal.is_appending() {
            return;
        }
        if *journalled {
            podium.effects.warn(format!("{case}; it is in quarantine"));
            self.fate = Some(Fate::Quarantined);
        } else {
            *journalled = true;
            self.journal.force(case.tick, Deed::Quarantine(case.clone()), epoch, podium);
        }
    }

    /// Whether nothing is awaited from a worker or from the store.
    fn is_quiet(&self) -> bool {
        self.outstanding.is_empty()
            && !self.journal.is_appending()
            && !self.checkpoints.is_under_way()
            && self.chronicle.unwritten.is_empty()
    }

    pub fn submit(&mut self, command: crate::Command, from: ShardId, effects: &mut Effects) {
        self.journal.submit(Submission::Command(command, from), effects);
    }

    pub fn stored(&mut self, errand: &Errand, podium: &mut Podium<'_>) {
        match (errand, &self.phase) {
            (Errand::Append, _) => self.journal.appended(podium.effects),
            (Errand::Chronicle, _) => self.chronicle.written(),
            (Errand::Commit, _) => self.checkpoints.committed(podium.effects),
            (Errand::PassLease, &Phase::Passing(heir)) => self.fate = Some(Fate::PassedTo(heir)),
            (Errand::Conclude, Phase::Concluding(ending)) => {
                self.fate = Some(Fate::Concluded(ending.clone()))
            }
            _ => {}
        }
    }

    /// When the clock next gives it something to do.
    pub fn wake_at(&self, now: Moment) -> Option<Moment> {
        let next_tick = self.pacer.next_tick_at(self.journal.head().pace.speed, now);
        [next_tick, self.roster.next_move_at, self.journal.wake_at()]
            .into_iter()
            .flatten()
            .filter(|&at| at > now)
            .min()
    }
}

/// The ticks that stand for a time in which the world was not served, if that was long enough.
fn outage_after(downtime: Duration, view: &View, podium: &mut Podium<'_>) -> Option<Outage> {
    let settings = podium.settings;
    let rule = settings.outage.filter(|rule| downtime > rule.after && !view.head.pace.paused)?;
    let from = view.settled();
    // A higher speed may be one that the world never reached.
    let ticks = settings.tempo.ticks(downtime.as_secs_f64() * view.head.pace.speed.min(1.0));
    // An earlier outage that has yet to be caught up with grows by this one.
    let until = from.max(view.head.outage_until).after(ticks).min(settings.until);
    if from >= until {
        return None;
    }
    podium.effects.info(format!(
        "the galaxy was down for {} s: ticks {from} to {until} are an outage",
        downtime.as_secs()
    ));
    Some(Outage { from, until, whole_world: rule.whole_world })
}
