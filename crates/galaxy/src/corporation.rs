//! A corporation: takes jobs from its faction's board, pairs them with its ships, and replaces its losses.

mod escorts;
mod fleet;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use escorts::EscortReserve;
use fleet::FleetReview;
use orrery_kernel::Id;
use orrery_model::recipients::{CorporationMail, CorporationMessage, CorporationTimer, Message};
use orrery_model::{
    Event, FactionId, Job, JobOrders, JobReport, LedgerAccount, Mail, Received, SpawnSpec,
    TaskSpec, Timer, Trade, Turn, Work, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::Galaxy;
use crate::treasury::{Treasury, hourly_bill};

/// A computer-run company, which owns ships and earns credits by doing its faction's jobs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Corporation {
    pub(crate) treasury: Treasury,
    /// The faction's share of the owned systems when the corporation was founded.
    first_share: f64,
    #[serde(rename = "crews")]
    pools: BTreeMap<Trade, ShipPool>,
    /// The trade of each ship that is alive, with work or without.
    roster: BTreeMap<Id, Trade>,
    /// The ship that each task is using.
    reservations: BTreeMap<Id, Id>,
    /// The ships that are being sold for scrap, by the number of the order.
    #[serde(default)]
    retiring: BTreeMap<u32, Id>,
    #[serde(default)]
    escort_reserve: EscortReserve,
}

/// The ships of one trade.
#[derive(Clone, Default, Serialize, Deserialize)]
struct ShipPool {
    /// The ships without work, and where they are.
    idle: BTreeMap<Id, ZoneId>,
    /// The jobs that no ship has been assigned to yet.
    jobs: Vec<Job>,
    /// The number of jobs that the corporation has asked the board for, and has not yet had.
    applied: u32,
    founded_with: u32,
    alive: u32,
    on_order: u32,
    #[serde(default)]
    review: FleetReview,
}

impl ShipPool {
    /// Pairs jobs, by descending priority, with idle ships, by ascending id.
    fn pair_up(&mut self) -> impl Iterator<Item = ((Id, ZoneId), Job)> {
        self.jobs.sort_by_key(|job| Reverse(job.priority));
        let pairs = self.jobs.len().min(self.idle.len());
        std::iter::from_fn(|| self.idle.pop_first()).take(pairs).zip(self.jobs.drain(..pairs))
    }
}

impl Corporation {
    pub(crate) fn new(faction: FactionId, first_share: f64) -> Corporation {
        Corporation {
            treasury: Treasury::new(faction),
            first_share,
            pools: BTreeMap::new(),
            roster: BTreeMap::new(),
            reservations: BTreeMap::new(),
            retiring: BTreeMap::new(),
            escort_reserve: EscortReserve::default(),
        }
    }

    pub(crate) fn found_with(&mut self, ship: Id, trade: Trade, zone: ZoneId) {
        self.enrol(ship, trade, zone).founded_with += 1;
    }

    fn enrol(&mut self, ship: Id, trade: Trade, zone: ZoneId) -> &mut ShipPool {
        self.roster.insert(ship, trade);
        let pool = self.pool(trade);
        pool.idle.insert(ship, zone);
        pool.alive += 1;
        pool
    }

    fn pool(&mut self, trade: Trade) -> &mut ShipPool {
        self.pools.entry(trade).or_default()
    }

    /// Does nothing for a ship that has been lost.
    fn make_idle(&mut self, ship: Id, zone: ZoneId) {
        if let Some(&trade) = self.roster.get(&ship) {
            self.pool(trade).idle.insert(ship, zone);
        }
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let Some(message) = CorporationMessage::accept(received, turn) else { return };
        match message {
            Message::Start | Message::Timer(CorporationTimer::Accounts) => {
                self.keep_accounts(galaxy, turn)
            }
            Message::Mail { from, mail } => self.handle_mail(from, mail, galaxy, turn),
            Message::Returned { to, mail } => self.treasury.take_back(to, mail, turn),
        }
    }

    fn handle_mail(&mut self, from: Id, mail: CorporationMail, galaxy: &Galaxy, turn: &mut Turn) {
        match mail {
            CorporationMail::Payment(credits) => {
                self.treasury.receive(LedgerAccount::Rewards, credits)
            }
            CorporationMail::Piracy(news) => self.treasury.settle_plunder(&news, turn),
            CorporationMail::Job(job) => {
                let pool = self.pool(job.work.trade());
                pool.applied -= 1;
                pool.jobs.push(*job);
            }
            CorporationMail::JobEnded(mut report) => {
                let ship = self.reservations.remove(&from).expect("a task ends once");
                self.treasury.credits += std::mem::take(&mut report.credits);
                self.make_idle(ship, report.zone);
                for escort in std::mem::take(&mut report.escort) {
                    self.make_idle(escort.ship, escort.zone);
                }
                if report.number.is_some() {
                    turn.send(
                        turn.chart().government(self.treasury.faction),
                        Mail::JobEnded(report),
                    );
                }
            }
            CorporationMail::Reply(reply) => {
                self.treasury.receive(LedgerAccount::Ships, reply.credits);
                let Some(&trade) = Trade::ALL.get(reply.number as usize) else {
                    return self.hear_of_retirement(&reply);
                };
                self.pool(trade).on_order -= 1;
                if let Ok(ship) = reply.result {
                    self.enrol(Id::from_bits(ship), trade, reply.zone);
                }
            }
            CorporationMail::ShipLost(ship) => {
                let trade = self.roster.remove(&ship).expect("a ship is lost once");
                let pool = self.pool(trade);
                pool.idle.remove(&ship);
                pool.alive -= 1;
            }
            CorporationMail::Halted(news) => {
                let (fleet, halt) = *news;
                self.treasury.rescue(fleet, halt, galaxy, turn);
            }
            // The ship's task hears of the rout too, and deals with it.
            CorporationMail::ShipRouted(_) => {}
        }
    }

    pub(crate) fn schedule(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let faction = self.treasury.faction;
        let chart = turn.chart();
        for trade in Trade::ALL {
            let Some(pool) = self.pools.get_mut(&trade).filter(|pool| !pool.idle.is_empty()) else {
                continue;
            };
            if trade == Trade::Wander {
                pool.jobs.extend(pool.idle.values().map(|&zone| stroll(zone, faction, turn)));
            }
            for ((ship, zone), job) in Vec::from_iter(pool.pair_up()) {
                self.start_task(ship, zone, job, galaxy, turn);
            }
            let kept =
                if trade == Trade::Patrol { self.escort_reserve.ships(turn.now()) } else { 0 };
            let pool = self.pool(trade);
            let more = (pool.idle.len() as u32).saturating_sub(pool.applied + kept);
            if more > 0 {
                pool.applied += more;
                turn.send(chart.government(faction), Mail::Apply(trade, more));
            }
        }
    }

    fn start_task(&mut self, ship: Id, zone: ZoneId, job: Job, galaxy: &Galaxy, turn: &mut Turn) {
        let chart = turn.chart();
        let faction = self.treasury.faction;
        let purse = self.treasury.draw(purse_for(&job, galaxy));
        let escort = self.form_escort(&job, galaxy.settings(), turn);
        let escorts = (!escort.is_empty()).then_some(escort.len() as u32);
        let trade = job.work.trade();
        let reward = job.reward;
        let place = chart.zone_name(job.work.zone(chart));
        let terms = TaskSpec { corporation: turn.id(), faction, ship, zone, job, purse, escort };
        let task = turn.spawn(SpawnSpec::Task(terms), 0);
        turn.emit(Event::TaskAssigned { task, ship, trade, zone: place, reward, escorts });
        self.reservations.insert(task, ship);
    }

    fn keep_accounts(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let settings = galaxy.settings();
        let chart = turn.chart();
        let faction = self.treasury.faction;
        if let Some(until) = chart.downtime.economy_waits(turn.now()) {
            return turn.set_timer(until, Timer::Accounts);
        }
        let economy = &settings.economy;
        let ships = self.roster.len() as u64;
        // The corporation keeps enough to fill its purses, or else a bad week would end all work
        // for good.
        let reserve = ships * economy.credits_per_ship;
        let working = ships * settings.jobs.purse;
        let hours = economy.accounts.0 / 3600.0;
        let upkeep = hourly_bill((ships * economy.ship_upkeep) as f64, hours, turn);
        let spent = &mut turn.totals().ledger.spent;
        spent.ship_upkeep += self
            .treasury
            .pay(LedgerAccount::Upkeep, upkeep.min(self.treasury.credits.saturating_sub(working)));

        self.review_fleet(galaxy, turn);
        self.import_workers(working, galaxy, turn);
        let is_short = self.order_ships(working, galaxy, turn);
        for pool in self.pools.values_mut() {
            // A job whose ship was lost before it came goes back to the board.
            for Job { number, work, .. } in pool.jobs.drain(..) {
                let report = JobReport::untaken(number, work.zone(chart));
                turn.send(chart.government(faction), Mail::JobEnded(Box::new(report)));
            }
        }
        if !is_short {
            turn.totals().ledger.spent.dividends += self.treasury.pay(
                LedgerAccount::Dividends,
                economy.dividend(self.treasury.credits, reserve, hours),
            );
        }
        self.treasury.close_books(0, false, turn);
        let faction = chart.faction_name(faction);
        let credits = self.treasury.credits;
        let pools = || fleet::WORKERS.iter().filter_map(|trade| self.pools.get(trade));
        let workers = Some(pools().map(|pool| pool.alive).sum());
        let idle = Some(pools().map(|pool| pool.idle.len() as u32).sum());
        turn.emit(Event::Accounts {
            faction,
            is_government: false,
            ships: ships as u32,
            credits,
            workers,
            idle,
        });
        turn.set_timer(turn.in_seconds(economy.accounts.0), Timer::Accounts);
    }
}

/// A job to wander to a neighbouring system that is open, is not an enemy's, and has a way back.
fn stroll(from: ZoneId, faction: FactionId, turn: &mut Turn) -> Job {
    let chart = turn.chart();
    let is_safe = |&zone: &ZoneId| {
        !chart.is_closed(zone, faction, false)
            && chart.owner(zone).is_none_or(|owner| !chart.are_hostile(owner, faction))
            && chart.atlas.is_in_core(zone)
    };
    let onward = Vec::from_iter(chart.atlas.system(from).exits.iter().copied().filter(is_safe));
    let home = || chart.holdings(faction).next().unwrap_or(from);
    let to = if onward.is_empty() { home() } else { *turn.rng("stroll").pick(&onward) };
    Job {
        number: None,
        priority: 0,
        reward: 0,
        work: Work::Wander(to),
        orders: JobOrders::default(),
    }
}

/// The purse for a job. It covers tolls, a haul's first load at the highest price, and the loss that
/// a subsidy will make good.
fn purse_for(job: &Job, galaxy: &Galaxy) -> u64 {
    let settings = galaxy.settings();
    let Work::Haul { good, .. } = &job.work else { return settings.jobs.purse };
    let load = galaxy.haul_units[good] as f64 * galaxy.designs().goods[good].price;
    let back = job.orders.back.as_ref().map_or(0.0, |it| it.load as f64 * it.highest_price) as u64;
    settings.jobs.purse + job.reward + back + (load * settings.market.ask(0.0)) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn example_16_the_most_urgent_tasks_go_to_the_lowest_ids() {
        let job = |priority| Job {
            number: None,
            priority,
            reward: 0,
            work: Work::Survey(ZoneId(0)),
            orders: JobOrders::default(),
        };
        let idle = [9, 7].map(|ship| (Id::root(ship), ZoneId(0))).into();
        let mut pool = ShipPool { jobs: [1, 5, 3].map(job).into(), idle, ..ShipPool::default() };
        let pairs =
            Vec::from_iter(pool.pair_up().map(|(ship, job)| (ship.0.root_index(), job.priority)));
        assert_eq!(pairs, [(7, 5), (9, 3)]);
        assert!(matches!(pool.jobs[..], [Job { priority: 1, .. }]));
    }
}
