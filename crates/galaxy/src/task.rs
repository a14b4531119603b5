//! One ship's job. It waits on one numbered order at a time, and advances only on an accepted one.

use orrery_kernel::Tick;
use orrery_model::{
    Bid, Event, Halt, JobReport, Mail, Order, Received, Rejection, Reply, Routing, StationId,
    Steering, Task, TaskCharter, Ticket, Timer, Turn, Work, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::{Galaxy, Settings};

#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    /// Its zone and purse are kept current.
    pub(crate) terms: TaskCharter,
    pub(crate) ordered_at: Option<Tick>,
    /// By the economy's clock.
    deadline: Tick,
    phase: Phase,
    /// Of the work's amount, or of a wanderer's stops.
    done: u64,
    aboard: u64,
    order_number: u32,
    /// Since the last accepted order.
    retries: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Phase {
    Travel,
    Dock(StationId),
    Load,
    Unload,
    /// A miner sells each of the system's ores in turn. `taken` is whether any was.
    SellOre {
        ore: usize,
        taken: bool,
    },
    /// A miner drops what its mine had no room for.
    Jettison,
    /// The errand that the job is about.
    Work,
    /// Frees the ship, having succeeded or not.
    Release(Option<Rejection>),
}

impl Assignment {
    pub(crate) fn new(terms: TaskCharter) -> Assignment {
        let (ordered_at, deadline, done, aboard, order_number, retries) = Default::default();
        Assignment {
            terms,
            ordered_at,
            deadline,
            phase: Phase::Travel,
            done,
            aboard,
            order_number,
            retries,
        }
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let settings = galaxy.settings();
        match received {
            Received::Start => {
                let now = turn.chart().downtime.working_ticks(turn.now());
                self.deadline = turn.tempo().later(now, settings.jobs.deadline.0);
                self.give_order(settings, turn)
            }
            Received::Timer(Timer::Resume) => self.give_order(settings, turn),
            Received::Mail { mail: Mail::Reply(reply), .. } => self.hear(*reply, settings, turn),
            Received::Mail { mail: Mail::Halted(news), .. } => match &news.1 {
                // A wanderer is in no hurry.
                Halt::Interaction { .. } if matches!(self.terms.job.work, Work::Wander(_)) => {}
                Halt::Interaction { event, .. } => {
                    let rate = settings.jobs.jump_cost as f64 / settings.galaxy.hop.0;
                    let choice = settings.transit_events[event].thriftiest(rate).clone();
                    turn.send(news.0, Mail::Steer(Box::new(Steering::Choose(choice))));
                }
                _ => turn.send(self.terms.corporation, Mail::Halted(news)),
            },
            // A choice for a journey that had ended, or an operator's slip.
            Received::Returned { .. } | Received::Input(_) => {}
            _ => unreachable!("a task hears only of its orders"),
        }
    }

    /// For a haul: the origin with an empty ship, and the destination with a loaded one.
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

    fn give_order(&mut self, settings: &Settings, turn: &mut Turn) {
        let (chart, zone, faction) = (turn.chart(), self.terms.zone, self.terms.faction);
        if let Some(until) = chart.downtime.economy_waits(turn.now()) {
            return turn.set_timer(until, Timer::Resume);
        }
        let is_barred = self.next_stop().is_some_and(|station| !chart.may_dock(faction, station));
        let is_overdue = chart.downtime.working_ticks(turn.now()) >= self.deadline;
        self.phase = match self.phase {
            Phase::Release(_) => self.phase,
            _ if is_barred => Phase::Release(Some(Rejection::NoClearance)),
            _ if is_overdue => Phase::Release(Some(Rejection::TooSlow)),
            Phase::Travel if self.next_zone(turn) == zone => self.on_arrival(turn),
            phase => phase,
        };
        let task = self.task(settings, turn);
        let pays = matches!(task, Task::Load { .. } | Task::Warp { .. });
        let credits = if pays { std::mem::take(&mut self.terms.purse) } else { 0 };
        (self.order_number, self.ordered_at) = (self.order_number + 1, Some(turn.now()));
        let ticket = Ticket { issuer: turn.id(), number: self.order_number };
        Order { ticket, zone, faction, task, credits }.give(turn);
    }

    fn on_arrival(&self, turn: &mut Turn) -> Phase {
        match (&self.terms.job.work, self.next_stop()) {
            (Work::Haul { .. }, Some(station)) => Phase::Dock(station),
            (&Work::Wander(zone), _) => {
                let (chart, dice) = (turn.chart(), turn.dice("wander"));
                let stations = &chart.claim(zone).stations;
                let station = stations.get(dice.below(stations.len() + 1)).copied();
                station
                    .filter(|&it| chart.may_dock(self.terms.faction, it))
                    .map_or(Phase::Work, Phase::Dock)
            }
            _ => Phase::Work,
        }
    }

    fn task(&self, settings: &Settings, turn: &Turn) -> Task {
        let (ship, work) = (self.terms.ship, &self.terms.job.work);
        let bid = |good: &orrery_model::Name, units| Bid { good: good.clone(), units, limit: None };
        match (self.phase, work) {
            (Phase::Travel, _) => Task::Warp {
                ships: vec![ship],
                to: self.next_zone(turn),
                routing: Routing::CIVILIAN,
            },
            (Phase::Dock(station), _) => Task::Dock { ship, station },
            (Phase::Load, Work::Haul { good, units, .. }) => {
                Task::Load { ship, bid: bid(good, units - self.done) }
            }
            (Phase::Unload, Work::Haul { good, .. }) => {
                Task::Unload { ship, bid: bid(good, self.aboard) }
            }
            (Phase::SellOre { ore, .. }, _) => {
                Task::Unload { ship, bid: bid(&settings.systems.ores[ore], self.aboard) }
            }
            (Phase::Jettison | Phase::Release(_), _) => Task::Release { ship },
            (_, Work::Mine { .. }) => Task::Mine { ship },
            (_, Work::Survey(_)) => Task::Survey { ship },
            (_, &Work::Tow(station)) => Task::Tow {
                ship,
                station,
                orbit_m: settings.jobs.tow_orbit * settings.systems.radius_m,
            },
            (_, Work::Patrol(_)) => Task::Patrol { ship, shift_s: settings.jobs.patrol_shift.0 },
            (_, Work::Wander(_) | Work::Haul { .. }) => Task::Visit { ship },
        }
    }

    fn hear(&mut self, reply: Reply, settings: &Settings, turn: &mut Turn) {
        use Rejection::*;
        assert_eq!(reply.number, self.order_number, "each order is answered once, in turn");
        self.terms.purse += reply.credits;
        self.terms.zone = reply.zone;
        match (self.phase, reply.result) {
            (Phase::Release(failure), _) => self.end(failure, turn),
            (_, Err(Moved)) => self.end(Some(Moved), turn),
            (_, Ok(units)) => self.advance(units, settings, turn),
            (Phase::SellOre { .. }, Err(OutOfStock | NoRoom)) => self.advance(0, settings, turn),
            (_, Err(NoBerth | OutOfStock | NoRoom | NoRoute | Intercepted))
                if self.retries < settings.jobs.retries =>
            {
                self.retries += 1;
                turn.set_timer(turn.in_seconds(settings.jobs.retry_after.0), Timer::Resume);
            }
            (_, Err(why)) => {
                self.phase = Phase::Release(Some(why));
                self.give_order(settings, turn);
            }
        }
    }

    fn advance(&mut self, units: u64, settings: &Settings, turn: &mut Turn) {
        let (jobs, mut wait_s) = (&settings.jobs, 0.0);
        self.retries = 0;
        self.phase = match (self.phase, &self.terms.job.work) {
            (Phase::Travel, _) => Phase::Travel,
            (phase, Work::Wander(_)) => {
                self.done += 1;
                if phase != Phase::Work {
                    wait_s = turn.dice("stay").between(0.0, jobs.longest_stay.0);
                }
                if self.done < jobs.wander_stops { Phase::Travel } else { Phase::Release(None) }
            }
            (Phase::Work, &Work::Mine { home, .. }) => {
                self.aboard = units;
                Phase::Dock(home)
            }
            (Phase::Work, _) => return self.end(None, turn),
            (Phase::Dock(_), Work::Mine { .. }) => Phase::SellOre { ore: 0, taken: false },
            (Phase::Dock(_), _) if self.aboard == 0 => Phase::Load,
            (Phase::Dock(_), _) => Phase::Unload,
            (Phase::Jettison | Phase::Release(_), _) => {
                self.aboard = 0;
                Phase::Work
            }
            (Phase::Load, _) => {
                (self.aboard, wait_s) = (units, jobs.handling_time.0);
                Phase::Travel
            }
            (phase @ (Phase::Unload | Phase::SellOre { .. }), _) => {
                (self.aboard, self.done) = (self.aboard - units, self.done + units);
                let next = self.after_sale(phase, units, settings);
                wait_s =
                    if matches!(next, Phase::SellOre { .. }) { 0.0 } else { jobs.handling_time.0 };
                next
            }
        };
        if wait_s > 0.0 {
            return turn.set_timer(turn.in_seconds(wait_s), Timer::Resume);
        }
        self.give_order(settings, turn);
    }

    fn after_sale(&self, phase: Phase, units: u64, settings: &Settings) -> Phase {
        let is_done = self.done >= self.terms.job.work.amount();
        match phase {
            Phase::SellOre { ore, taken }
                if self.aboard > 0 && ore + 1 < settings.systems.ores.len() =>
            {
                Phase::SellOre { ore: ore + 1, taken: taken || units > 0 }
            }
            // A mine that takes nothing is full, and that is all that was asked.
            Phase::SellOre { taken, .. } if is_done || (!taken && units == 0) => {
                Phase::Release(None)
            }
            Phase::SellOre { .. } if self.aboard > 0 => Phase::Jettison,
            Phase::SellOre { .. } => Phase::Work,
            _ if self.aboard > 0 => Phase::Unload,
            _ if is_done => Phase::Release(None),
            _ => Phase::Travel,
        }
    }

    fn end(&mut self, failure: Option<Rejection>, turn: &mut Turn) {
        let (task, job) = (turn.id(), &self.terms.job);
        let (trade, activity) = (job.work.trade(), &mut turn.totals().activity);
        activity.tasks_completed += u64::from(failure.is_none());
        activity.tasks_failed += u64::from(failure.is_some());
        turn.emit(failure.map_or(Event::TaskCompleted { task, trade }, |reason| {
            Event::TaskFailed { task, trade, reason }
        }));
        let done = if failure.is_none() { job.work.amount() } else { self.done };
        let credits = std::mem::take(&mut self.terms.purse);
        let report =
            JobReport { number: job.number, done, failure, zone: self.terms.zone, credits };
        turn.send(self.terms.corporation, Mail::JobEnded(Box::new(report)));
        turn.end();
    }
}
