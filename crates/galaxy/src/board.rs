//! A faction's job board. It turns what is lacking into jobs, and holds each reward until the job ends.

mod dangers;
mod hauls;
mod listing;
mod mining;
mod open;
mod starvation;
mod supply;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub(crate) use dangers::{Dangers, wary_routing};
use listing::StationListing;
use orrery_kernel::{Id, Tick};
use orrery_model::strategy::Weights;
use orrery_model::{
    Job, JobOrders, JobReport, LedgerAccount, Mail, StationId, StationReport, Trade, Turn, Work,
    ZoneId,
};
use serde::{Deserialize, Serialize};
pub(crate) use supply::Demand;

use crate::Galaxy;
use crate::government::Borders;
use crate::treasury::{Treasury, send_reward};

/// A shortage's priority is this times the share of its store that is empty.
const URGENT: u64 = 1000;

/// A faction's job board: what its stations lack, who has applied for work, and the jobs under way.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Board {
    /// What the board knows of the faction's own stations, and of those that they might buy from.
    listings: BTreeMap<StationId, StationListing>,
    /// For each trade, one entry for each job that a corporation has asked for.
    applicants: BTreeMap<Trade, VecDeque<Id>>,
    /// The jobs that have been handed out, by number. Their rewards are in escrow.
    taken: BTreeMap<u64, Job>,
    posted: u64,
    /// The systems that have been surveyed (true), or are being surveyed (false).
    surveys: BTreeMap<ZoneId, bool>,
    /// The new stations that wait at the rim for a tug.
    pub to_tow: BTreeSet<StationId>,
    pub has_players: bool,
    /// The jobs that wait for a player, each with the tick at which it lapses. The government
    /// stands in as their taker.
    open: BTreeMap<u64, Tick>,
    #[serde(default)]
    pub dangers: Dangers,
}

/// What the parts of a government work with during one strategic tick.
pub(crate) struct GovernmentContext<'a, 't> {
    pub treasury: &'a mut Treasury,
    pub borders: &'a Borders,
    pub strategy: &'a Weights,
    pub galaxy: &'a Galaxy,
    pub turn: &'a mut Turn<'t>,
}

impl Board {
    pub fn escrow(&self) -> u64 {
        self.taken.values().map(|job| job.reward).sum()
    }

    pub fn has_surveyed(&self, zone: ZoneId) -> bool {
        self.surveys.get(&zone) == Some(&true)
    }

    pub fn apply(&mut self, corporation: Id, trade: Trade, jobs: u32) {
        self.applicants.entry(trade).or_default().extend((0..jobs).map(|_| corporation));
    }

    pub fn hear(&mut self, report: StationReport, turn: &Turn) {
        self.listings.entry(report.station).or_default().update(report.stock, turn.now());
    }

    fn has_applicant(&self, trade: Trade) -> bool {
        self.applicants.get(&trade).is_some_and(|it| !it.is_empty())
    }

    /// Gives a job, for its trade's usual reward, to the first applicant.
    fn post(&mut self, work: Work, priority: u64, context: &mut GovernmentContext) {
        let reward = context.galaxy.settings().trades[work.trade()].reward;
        self.post_job(
            Job { number: None, priority, reward, work, orders: JobOrders::default() },
            context,
        );
    }

    /// Numbers a job, and gives it to the first applicant of its trade. A faction that cannot afford
    /// the reward offers what it has.
    fn post_job(&mut self, mut job: Job, context: &mut GovernmentContext) {
        let number = self.posted;
        let applicants = self.applicants.get_mut(&job.work.trade());
        let taker = applicants.and_then(VecDeque::pop_front).expect("one has applied");
        job.reward = context.treasury.draw(job.reward);
        job.number = Some(number);
        if job.work.trade() != Trade::Patrol {
            job.orders.avoid = self.dangers.zones().collect();
        }
        self.posted += 1;
        self.taken.insert(number, job.clone());
        if taker == context.turn.id() {
            self.open
                .insert(number, context.turn.in_seconds(context.galaxy.settings().jobs.deadline.0));
        } else {
            context.turn.send(taker, Mail::Job(Box::new(job)));
        }
    }

    /// Pays for what was done, and takes back the rest of the reward.
    pub fn close(
        &mut self,
        taker: Id,
        report: &JobReport,
        treasury: &mut Treasury,
        turn: &mut Turn,
    ) {
        let Job { reward, work, orders, .. } =
            report.number.and_then(|it| self.taken.remove(&it)).expect("a job ends once");
        let earned = (u128::from(reward) * u128::from(report.done.min(work.amount()))
            / u128::from(work.amount())) as u64;
        treasury.credits += reward - earned;
        treasury.book(LedgerAccount::Rewards, -(earned as i64));
        send_reward(taker, earned, turn);
        match (&work, report.failure) {
            (Work::Haul { origin, destination, good, units }, _) => self.release_haul(
                [*origin, *destination],
                good,
                *units,
                orders.back.as_ref(),
                report,
                turn,
            ),
            (&Work::Mine { home, units }, _) => self.release_mining(home, units, orders.ore, turn),
            (&Work::Survey(zone), None) => _ = self.surveys.insert(zone, true),
            (Work::Survey(zone), Some(_)) => _ = self.surveys.remove(zone),
            (&Work::Tow(station), Some(_)) => _ = self.to_tow.insert(station),
            (Work::Tow(_), None) | (Work::Patrol(_) | Work::Wander(_), _) => {}
        }
    }

    /// Posts jobs for the applicants. This runs at each strategic tick.
    pub fn hand_out(&mut self, context: &mut GovernmentContext) {
        self.renew_open_jobs(context);
        self.post_hauls(context);
        self.post_mining(context);
        self.post_surveys(context);
        self.post_tows(context);
        self.post_patrols(context);
    }

    /// Posts surveys, first of the unowned systems on the faction's borders and then of its own.
    fn post_surveys(&mut self, context: &mut GovernmentContext) {
        let Borders { wilds, holdings, .. } = context.borders;
        let chart = context.turn.chart();
        for (zones, priority) in [(wilds, URGENT), (holdings, URGENT / 2)] {
            for &zone in zones {
                if !self.has_applicant(Trade::Survey) {
                    return;
                }
                if !self.surveys.contains_key(&zone)
                    && !chart.is_closed(zone, context.treasury.faction, false)
                {
                    self.surveys.insert(zone, false);
                    self.post(Work::Survey(zone), priority, context);
                }
            }
        }
    }

    fn post_tows(&mut self, context: &mut GovernmentContext) {
        while self.has_applicant(Trade::Tow)
            && let Some(station) = self.to_tow.pop_first()
        {
            if context.turn.chart().station(station).owner == context.treasury.faction {
                self.post(Work::Tow(station), URGENT, context);
            }
        }
    }

    /// Posts patrols of the systems that border an enemy, or in peace of any of the faction's
    /// systems.
    fn post_patrols(&mut self, context: &mut GovernmentContext) {
        let Borders { fronts, holdings, .. } = context.borders;
        let chart = context.turn.chart();
        let (zones, priority) =
            if fronts.is_empty() { (holdings, URGENT / 2) } else { (fronts, URGENT) };
        while self.has_applicant(Trade::Patrol) && !zones.is_empty() {
            let zone = *context.turn.rng("patrol").pick(zones);
            if chart.is_closed(zone, context.treasury.faction, false) {
                return;
            }
            self.post(Work::Patrol(zone), priority, context);
        }
    }
}
