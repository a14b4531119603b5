//! A player's orders to zones. One that takes time is accepted as it begins, and its end is an event.

use orrery_kernel::Id;
use orrery_model::{
    Duty, Event, Gain, Order, Rejection, Reply, Routing, Stamp, Task, Ticket, Turn, Voyage, ZoneId,
};
use serde::{Deserialize, Serialize};

use super::Player;
use crate::Galaxy;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Open {
    /// Until the command that gave it has its result.
    stamp: Option<Stamp>,
    ship: Id,
    purpose: Purpose,
    /// What it was sent with.
    credits: u64,
}

#[derive(Clone, Serialize, Deserialize)]
enum Purpose {
    Duty(Duty),
    Journey(Id),
}

impl Purpose {
    /// As clients call it.
    fn name(&self) -> &'static str {
        match self {
            Purpose::Journey(_) => "travel",
            Purpose::Duty(Duty::Dock(_)) => "dock",
            Purpose::Duty(Duty::Undock) => "undock",
            Purpose::Duty(Duty::Buy(_)) => "buy",
            Purpose::Duty(Duty::Sell(_)) => "sell",
            Purpose::Duty(Duty::Repair) => "repair",
            Purpose::Duty(Duty::Mine) => "mine",
            Purpose::Duty(Duty::Survey) => "survey",
            Purpose::Duty(Duty::Patrol) => "patrol",
            Purpose::Duty(Duty::Tow(_)) => "tow",
        }
    }
}

impl Player {
    pub(super) fn order(
        &mut self,
        stamp: Stamp,
        ship: Id,
        duty: Duty,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let (zone, settings) = (self.zone_of(ship)?, galaxy.settings());
        // It holds back the most that the order could cost, so that two orders cannot spend the same credits.
        let (task, dearest) = match duty.clone() {
            Duty::Dock(station) => (Task::Dock { ship, station }, 0.0),
            Duty::Undock => (Task::Undock { ship }, 0.0),
            Duty::Buy(bid) => {
                let highest =
                    galaxy.designs().goods[&bid.good].price as f64 * settings.market.ask(0.0);
                let dearest = bid.limit.map_or(highest, |it| it.min(highest)) * bid.units as f64;
                (Task::Load { ship, bid }, dearest)
            }
            Duty::Sell(bid) => (Task::Unload { ship, bid }, 0.0),
            Duty::Repair => (Task::Repair { ship }, f64::INFINITY),
            Duty::Mine => (Task::Mine { ship }, 0.0),
            Duty::Survey => (Task::Survey { ship }, 0.0),
            Duty::Patrol => (Task::Patrol { ship, shift_s: settings.jobs.patrol_shift.0 }, 0.0),
            Duty::Tow(station) => {
                // Or else a player could drag its faction's stations about.
                self.has_job_to_tow(station).then_some(()).ok_or(Rejection::NoSuchJob)?;
                (
                    Task::Tow {
                        ship,
                        station,
                        orbit_m: settings.jobs.tow_orbit * settings.systems.radius_m,
                    },
                    0.0,
                )
            }
        };
        let credits = self.pay(self.portfolio.credits.min(dearest.ceil() as u64))?;
        self.give(
            Open { stamp: Some(stamp), ship, purpose: Purpose::Duty(duty), credits },
            zone,
            task,
            turn,
        );
        Ok(())
    }

    /// Without a stamp, the ship is at the gate. Without a purse, it takes the tolls of the route.
    pub(super) fn travel(
        &mut self,
        stamp: Option<Stamp>,
        ships: Vec<Id>,
        (to, routing): (ZoneId, Routing),
        purse: Option<u64>,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let (ship, chart, faction) = (ships[0], turn.chart(), self.portfolio.faction);
        let zone = self.zone_of(ship)?;
        if ships.iter().any(|&other| self.zone_of(other) != Ok(zone)) {
            return Err(Rejection::Scattered);
        }
        let route = chart
            .route((zone, to), faction, &routing)
            .filter(|it| !it.is_empty())
            .ok_or(Rejection::NoRoute)?;
        if turn.ids_left() == 0 {
            return Err(Rejection::OverLimit);
        }
        let (credits, journey) =
            (self.pay(purse.unwrap_or(chart.tolls(zone, &route, faction)))?, turn.new_id());
        let task = Task::Voyage(Box::new(Voyage {
            ships,
            to,
            routing,
            journey,
            is_at_gate: stamp.is_none(),
        }));
        self.give(
            Open { stamp, ship, purpose: Purpose::Journey(journey), credits },
            zone,
            task,
            turn,
        );
        Ok(())
    }

    pub(super) fn jump(&mut self, ship: Id, to: ZoneId, turn: &mut Turn) {
        let result = match turn.chart().is_closed(to, self.portfolio.faction, false) {
            true => Err(Rejection::Blockaded),
            false => self.travel(None, vec![ship], (to, Routing::default()), None, turn),
        };
        if result.is_err() {
            turn.emit(Event::OrderEnded {
                player: turn.id(),
                ship,
                order: "travel".into(),
                failure: result.err(),
            });
        }
    }

    fn give(&mut self, open: Open, zone: ZoneId, task: Task, turn: &mut Turn) {
        self.orders_given = self.orders_given.wrapping_add(1);
        let ticket = Ticket { issuer: turn.id(), number: self.orders_given };
        Order { ticket, zone, faction: self.portfolio.faction, task, credits: open.credits }
            .give(turn);
        self.orders.insert(ticket.number, open);
    }

    /// An order that ended as it began has been answered already.
    pub(super) fn note_begun(&mut self, number: u32) {
        if let Some(open) = self.orders.get_mut(&number)
            && let Some(stamp) = open.stamp.take()
        {
            let gain = if let Purpose::Journey(journey) = open.purpose {
                Gain::Made(journey)
            } else {
                Gain::Done
            };
            self.receipts.issue(stamp, Ok(gain));
        }
    }

    pub(super) fn hear(&mut self, reply: Reply, galaxy: &Galaxy, turn: &mut Turn) {
        let Open { stamp, ship, purpose, credits } =
            self.orders.remove(&reply.number).expect("each order is answered once");
        self.portfolio.credits += reply.credits;
        let is_trade =
            matches!(purpose, Purpose::Duty(Duty::Buy(_) | Duty::Sell(_) | Duty::Repair));
        let gain = |units| {
            if is_trade {
                Gain::Traded { units, credits: credits.abs_diff(reply.credits) }
            } else {
                Gain::Done
            }
        };
        stamp.into_iter().for_each(|stamp| {
            self.receipts.issue(stamp, reply.result.map(gain).map_err(Into::into))
        });
        let takes_time = !is_trade && !matches!(purpose, Purpose::Duty(Duty::Undock));
        if takes_time && (stamp.is_none() || reply.result.is_ok()) {
            turn.emit(Event::OrderEnded {
                player: turn.id(),
                ship,
                order: purpose.name().into(),
                failure: reply.result.err(),
            });
        }
        if let (Purpose::Duty(duty), Ok(units)) = (purpose, reply.result) {
            self.count_towards_jobs((duty, reply.zone), units, galaxy, turn);
        }
    }
}
