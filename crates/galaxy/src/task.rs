//! One ship's job. A task waits on one numbered order at a time, and advances only when an order
//! succeeds.

mod books;
mod travel;

use books::LoadBooks;
use orrery_kernel::Tick;
use orrery_model::recipients::{Message, TaskMail, TaskMessage, TaskTimer};
use orrery_model::{
    BackHaul, Bid, Event, Halt, JobReport, Mail, Order, OrderId, OrderKind, OrderReply, Received,
    Rejection, StationId, Steering, TaskSpec, Timer, Turn, Work, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::{Galaxy, Settings};

/// The actor that guides one of a corporation's ships through one job.
#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    /// The terms that the task began with, whose zone and purse are kept current.
    pub(crate) terms: TaskSpec,
    pub(crate) ordered_at: Option<Tick>,
    /// When the task fails for being too slow, by the economy's clock.
    deadline: Tick,
    phase: TaskPhase,
    /// How much of the work's amount is done, or how many stops a wanderer has made.
    done: u64,
    aboard: u64,
    order_number: u32,
    /// The retries since the last order that succeeded.
    retries: u32,
    #[serde(default)]
    books: LoadBooks,
    /// The units of the back-haul that are aboard, and those that have been bought in all.
    #[serde(default)]
    back_aboard: u64,
    #[serde(default)]
    back_bought: u64,
}

/// Which order a task gives next, or is waiting on.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum TaskPhase {
    Travel,
    Dock(StationId),
    Load,
    Unload,
    /// A miner sells each of the system's ores in turn. `taken` is whether the mine has bought any.
    SellOre {
        ore: usize,
        taken: bool,
    },
    /// A miner drops what its mine had no room for.
    Jettison,
    /// The ship does what the job is about, such as mining or surveying.
    Work,
    /// The task frees the ship, and then ends with this failure or with none.
    Release(Option<Rejection>),
    LoadBack,
    UnloadBack,
    /// The ships of the escort that are in this zone come to the hauler.
    Muster(ZoneId),
}

impl Task {
    pub(crate) fn new(terms: TaskSpec) -> Task {
        Task {
            terms,
            ordered_at: None,
            deadline: Tick(0),
            phase: TaskPhase::Travel,
            done: 0,
            aboard: 0,
            order_number: 0,
            retries: 0,
            books: LoadBooks::default(),
            back_aboard: 0,
            back_bought: 0,
        }
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let settings = galaxy.settings();
        let Some(message) = TaskMessage::accept(received, turn) else { return };
        match message {
            Message::Start => {
                let now = turn.chart().downtime.working_ticks(turn.now());
                self.deadline = turn.tick_rate().later(now, settings.jobs.deadline.0);
                self.phase = self.muster_after(None);
                self.give_order(settings, turn)
            }
            Message::Timer(TaskTimer::Resume) => self.give_order(settings, turn),
            Message::Mail { mail: TaskMail::Reply(reply), .. } => self.hear(*reply, settings, turn),
            Message::Mail { mail: TaskMail::Halted(news), .. } => match &news.1 {
                // A wanderer is in no hurry.
                Halt::Interaction { .. } if matches!(self.terms.job.work, Work::Wander(_)) => {}
                Halt::Interaction { event, .. } => {
                    let rate = settings.jobs.jump_cost as f64 / settings.galaxy.hop.0;
                    let choice = settings.transit_events[event].cheapest_choice(rate).clone();
                    turn.send(news.0, Mail::Steer(Box::new(Steering::Choose(choice))));
                }
                Halt::Stranded { .. } | Halt::Blockaded { .. } => {
                    turn.send(self.terms.corporation, Mail::Halted(news))
                }
            },
            // The task made a choice for a journey that had ended.
            Message::Returned { mail: Mail::Steer(_), .. } => {}
            Message::Returned { to, mail } => turn.put_in_lost_property(to, mail),
        }
    }

    /// The station that the ship goes to next. For a haul, that is the origin if the ship is empty,
    /// and otherwise the destination.
    fn next_stop(&self) -> Option<StationId> {
        match self.terms.job.work {
            Work::Haul { origin, destination, .. } => {
                Some(if self.aboard == 0 { origin } else { destination })
            }
            Work::Mine { home: station, .. } | Work::Tow(station) => Some(station),
            Work::Survey(_) | Work::Patrol(_) | Work::Wander(_) => None,
        }
    }

    fn next_zone(&self, turn: &Turn) -> ZoneId {
        let chart = turn.chart();
        self.next_stop()
            .map_or_else(|| self.terms.job.work.zone(chart), |it| chart.station(it).zone)
    }

    fn back_haul(&self) -> &BackHaul {
        self.terms.job.orders.back.as_ref().expect("only a job with a back-haul has its phases")
    }

    fn give_order(&mut self, settings: &Settings, turn: &mut Turn) {
        let chart = turn.chart();
        let zone = self.terms.zone;
        let faction = self.terms.faction;
        if let Some(until) = chart.downtime.economy_waits(turn.now()) {
            return turn.set_timer(until, Timer::Resume);
        }
        let is_barred = self.next_stop().is_some_and(|station| !chart.may_dock(faction, station));
        let is_overdue = chart.downtime.working_ticks(turn.now()) >= self.deadline;
        self.phase = match self.phase {
            TaskPhase::Release(_) => self.phase,
            _ if is_barred => TaskPhase::Release(Some(Rejection::NoClearance)),
            _ if is_overdue => TaskPhase::Release(Some(Rejection::TooSlow)),
            TaskPhase::Travel if self.next_zone(turn) == zone => self.on_arrival(turn),
            phase => phase,
        };
        let task = self.task(settings, turn);

        let credits = if needs_purse(&task) { std::mem::take(&mut self.terms.purse) } else { 0 };
        self.books.handed_over = credits;
        self.order_number += 1;
        self.ordered_at = Some(turn.now());
        let order_id = OrderId { issuer: turn.id(), number: self.order_number };
        let zone = if let TaskPhase::Muster(from) = self.phase { from } else { zone };
        Order { order_id, zone, faction, task, credits }.give(turn);
    }

    fn on_arrival(&self, turn: &mut Turn) -> TaskPhase {
        match (&self.terms.job.work, self.next_stop()) {
            (Work::Haul { .. }, Some(station)) => TaskPhase::Dock(station),
            (&Work::Wander(zone), _) => {
                let chart = turn.chart();
                let rng = turn.rng("wander");
                let stations = &chart.claim(zone).stations;
                let station = stations.get(rng.below(stations.len() + 1)).copied();
                station
                    .filter(|&it| chart.may_dock(self.terms.faction, it))
                    .map_or(TaskPhase::Work, TaskPhase::Dock)
            }
            _ => TaskPhase::Work,
        }
    }

    fn task(&self, settings: &Settings, turn: &Turn) -> OrderKind {
        let ship = self.terms.ship;
        let work = &self.terms.job.work;
        let bid = |good: &orrery_model::Name, units| Bid { good: good.clone(), units, limit: None };
        match (self.phase, work) {
            (TaskPhase::Muster(from), _) => self.muster_order(from, turn),
            (TaskPhase::Travel, _) => self.travel_order(turn),
            (TaskPhase::Dock(station), _) => OrderKind::Dock { ship, station },
            (TaskPhase::Load, Work::Haul { good, units, .. }) => {
                let limit = self.terms.job.orders.highest_price;
                OrderKind::Load { ship, bid: Bid { limit, ..bid(good, units - self.done) } }
            }
            (TaskPhase::Unload, Work::Haul { good, .. }) => {
                OrderKind::Unload { ship, bid: bid(good, self.aboard) }
            }
            (TaskPhase::LoadBack, _) => {
                let BackHaul { good, load, units, highest_price } = self.back_haul();
                let units = (units - self.back_bought).min(*load);
                OrderKind::Load {
                    ship,
                    bid: Bid { limit: Some(*highest_price), ..bid(good, units) },
                }
            }
            (TaskPhase::UnloadBack, _) => {
                OrderKind::Unload { ship, bid: bid(&self.back_haul().good, self.back_aboard) }
            }
            (TaskPhase::SellOre { ore, .. }, _) => {
                OrderKind::Unload { ship, bid: bid(&settings.systems.ores[ore], self.aboard) }
            }
            (TaskPhase::Jettison | TaskPhase::Release(_), _) => OrderKind::Release { ship },
            (_, Work::Mine { .. }) => OrderKind::Mine { ship, ore: self.terms.job.orders.ore },
            (_, Work::Survey(_)) => OrderKind::Survey { ship },
            (_, &Work::Tow(station)) => OrderKind::Tow {
                ship,
                station,
                orbit_m: settings.jobs.tow_orbit * settings.systems.radius_m,
            },
            (_, Work::Patrol(_)) => {
                OrderKind::Patrol { ship, shift_s: settings.jobs.patrol_shift.0 }
            }
            (_, Work::Wander(_) | Work::Haul { .. }) => OrderKind::Visit { ship },
        }
    }

    fn hear(&mut self, reply: OrderReply, settings: &Settings, turn: &mut Turn) {
        use Rejection::*;
        assert_eq!(reply.number, self.order_number, "each order is answered once, in turn");
        self.terms.purse += reply.credits;
        if let TaskPhase::Muster(from) = self.phase {
            self.keep_books(&reply, turn);
            self.move_escort(from, reply.zone);
            self.phase = self.muster_after(Some(from));
            return self.give_order(settings, turn);
        }
        self.move_escort(self.terms.zone, reply.zone);
        self.terms.zone = reply.zone;
        self.keep_books(&reply, turn);
        match (self.phase, reply.result) {
            (TaskPhase::Release(failure), _) => self.end(failure, turn),
            (_, Err(Moved)) => self.end(Some(Moved), turn),
            (_, Ok(units)) => self.advance(units, settings, turn),
            // The hauler goes back empty.
            (TaskPhase::LoadBack, Err(_)) => self.advance(0, settings, turn),
            (TaskPhase::SellOre { .. }, Err(OutOfStock | NoRoom | NotTraded)) => {
                self.advance(0, settings, turn)
            }
            (_, Err(NoBerth | OutOfStock | PastLimit | NoRoom | NoRoute | Intercepted))
                if self.retries < settings.jobs.retries =>
            {
                self.retries += 1;
                turn.set_timer(turn.in_seconds(settings.jobs.retry_after.0), Timer::Resume);
            }
            (_, Err(why)) => {
                self.phase = TaskPhase::Release(Some(why));
                self.give_order(settings, turn);
            }
        }
    }

    fn advance(&mut self, units: u64, settings: &Settings, turn: &mut Turn) {
        let jobs = &settings.jobs;
        let mut wait_s = 0.0;
        self.retries = 0;
        self.phase = match (self.phase, &self.terms.job.work) {
            (TaskPhase::Travel | TaskPhase::Muster(_), _) => TaskPhase::Travel,
            (phase, Work::Wander(_)) => {
                self.done += 1;
                if phase != TaskPhase::Work {
                    wait_s = turn.rng("stay").between(0.0, jobs.longest_stay.0);
                }
                if self.done < jobs.wander_stops {
                    TaskPhase::Travel
                } else {
                    TaskPhase::Release(None)
                }
            }
            (TaskPhase::Work, &Work::Mine { home, .. }) => {
                self.aboard = units;
                TaskPhase::Dock(home)
            }
            (TaskPhase::Work, _) => return self.end(None, turn),
            (TaskPhase::Dock(_), Work::Mine { .. }) => TaskPhase::SellOre { ore: 0, taken: false },
            (TaskPhase::Dock(_), _) if self.back_aboard > 0 => TaskPhase::UnloadBack,
            (TaskPhase::LoadBack, _) => {
                self.back_aboard = units;
                self.back_bought += units;
                TaskPhase::Travel
            }
            (TaskPhase::UnloadBack, _) => {
                self.back_aboard -= units;
                if self.back_aboard > 0 { TaskPhase::UnloadBack } else { TaskPhase::Load }
            }
            (TaskPhase::Dock(_), _) if self.aboard == 0 => TaskPhase::Load,
            (TaskPhase::Dock(_), _) => TaskPhase::Unload,
            (TaskPhase::Jettison | TaskPhase::Release(_), _) => {
                self.aboard = 0;
                TaskPhase::Work
            }
            (TaskPhase::Load, _) => {
                self.aboard = units;
                wait_s = jobs.handling_time.0;
                TaskPhase::Travel
            }
            (phase @ (TaskPhase::Unload | TaskPhase::SellOre { .. }), _) => {
                self.aboard -= units;
                self.done += units;
                let next = self.after_sale(phase, units, settings);
                wait_s = if matches!(next, TaskPhase::SellOre { .. }) {
                    0.0
                } else {
                    jobs.handling_time.0
                };
                next
            }
        };
        if wait_s > 0.0 {
            return turn.set_timer(turn.in_seconds(wait_s), Timer::Resume);
        }
        self.give_order(settings, turn);
    }

    fn after_sale(&self, phase: TaskPhase, units: u64, settings: &Settings) -> TaskPhase {
        let is_done = self.done >= self.terms.job.work.amount();
        match phase {
            TaskPhase::SellOre { ore, taken }
                if self.aboard > 0 && ore + 1 < settings.systems.ores.len() =>
            {
                TaskPhase::SellOre { ore: ore + 1, taken: taken || units > 0 }
            }
            // A mine that takes nothing is full, and that is all that was asked.
            TaskPhase::SellOre { taken, .. } if is_done || (!taken && units == 0) => {
                TaskPhase::Release(None)
            }
            TaskPhase::SellOre { .. } if self.aboard > 0 => TaskPhase::Jettison,
            TaskPhase::SellOre { .. } => TaskPhase::Work,
            _ if self.aboard > 0 => TaskPhase::Unload,
            _ if is_done => TaskPhase::Release(None),
            _ if self
                .terms
                .job
                .orders
                .back
                .as_ref()
                .is_some_and(|it| self.back_bought < it.units) =>
            {
                TaskPhase::LoadBack
            }
            _ => TaskPhase::Travel,
        }
    }

    fn end(&mut self, failure: Option<Rejection>, turn: &mut Turn) {
        let task = turn.id();
        let job = &self.terms.job;
        let trade = job.work.trade();
        let activity = &mut turn.totals().activity;
        activity.tasks_completed += u64::from(failure.is_none());
        activity.tasks_failed += u64::from(failure.is_some());
        turn.emit(failure.map_or(Event::TaskCompleted { task, trade }, |reason| {
            Event::TaskFailed { task, trade, reason }
        }));
        let done = if failure.is_none() { job.work.amount() } else { self.done };
        let credits = std::mem::take(&mut self.terms.purse);
        let escort = std::mem::take(&mut self.terms.escort);
        let report =
            JobReport { number: job.number, done, failure, zone: self.terms.zone, credits, escort };
        turn.send(self.terms.corporation, Mail::JobEnded(Box::new(report)));
        turn.end();
    }
}

/// Whether an order may have to pay for something, and so takes the task's purse along.
fn needs_purse(order: &OrderKind) -> bool {
    match order {
        OrderKind::Warp { .. } | OrderKind::Load { .. } => true,
        OrderKind::Dock { .. }
        | OrderKind::Undock { .. }
        | OrderKind::Board { .. }
        | OrderKind::Unload { .. }
        | OrderKind::Release { .. }
        | OrderKind::Mine { .. }
        | OrderKind::Survey { .. }
        | OrderKind::Tow { .. }
        | OrderKind::Patrol { .. }
        | OrderKind::Visit { .. }
        | OrderKind::Retire { .. }
        | OrderKind::RideAlong { .. } => false,
        // These cost credits, but no task gives them.
        OrderKind::PlayerWarp(_) | OrderKind::Repair { .. } | OrderKind::Build { .. } => false,
    }
}
