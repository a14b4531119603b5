//! One hauling task. It waits on one numbered order at a time, and advances only on an accepted one.

use orrery_model::{
    Event, HaulCharter, HaulReport, Mail, Order, Received, Rejection, Reply, StationId, Task,
    Ticket, Timer, Turn,
};
use serde::{Deserialize, Serialize};

use crate::settings::Economy;

#[derive(Clone, Serialize, Deserialize)]
pub struct Haul {
    /// Its zone, units and purse are kept current.
    pub(crate) terms: HaulCharter,
    phase: Phase,
    aboard: u64,
    order_number: u32,
    /// Since the last accepted order.
    retries: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Phase {
    Travel,
    Dock,
    Transfer,
    /// Frees the ship, having succeeded or not.
    Release(Option<Rejection>),
}

impl Haul {
    pub(crate) fn new(terms: HaulCharter) -> Haul {
        Haul { terms, phase: Phase::Travel, aboard: 0, order_number: 0, retries: 0 }
    }

    pub(crate) fn receive(&mut self, received: Received, economy: &Economy, turn: &mut Turn) {
        match received {
            Received::Start | Received::Timer(Timer::Resume) => self.give_order(turn),
            Received::Mail { mail: Mail::Reply(reply), .. } => self.hear(*reply, economy, turn),
            _ => unreachable!("a haul hears only replies, from actors that never end"),
        }
    }

    /// An empty ship goes to the origin, and a loaded one to the destination.
    fn next_stop(&self) -> StationId {
        if self.aboard == 0 { self.terms.origin } else { self.terms.destination }
    }

    fn give_order(&mut self, turn: &mut Turn) {
        if let Some(until) = turn.chart().downtime.economy_waits(turn.now()) {
            return turn.set_timer(until, Timer::Resume);
        }
        let HaulCharter { ship, zone, faction, units, .. } = self.terms;
        let (station, good) = (self.next_stop(), self.terms.good.clone());
        let to = turn.chart().station(station).zone;
        if self.phase == Phase::Travel && to == zone {
            self.phase = Phase::Dock;
        }
        let task = match self.phase {
            Phase::Travel => Task::Warp { ships: vec![ship], to },
            Phase::Dock => Task::Dock { ship, station },
            Phase::Transfer if self.aboard == 0 => Task::Load { ship, good, units },
            Phase::Transfer => Task::Unload { ship, good, units: self.aboard },
            Phase::Release(_) => Task::Release { ship },
        };
        let pays = matches!(task, Task::Load { .. });
        let credits = if pays { std::mem::take(&mut self.terms.purse) } else { 0 };
        self.order_number += 1;
        let ticket = Ticket { issuer: turn.id(), number: self.order_number };
        Order { ticket, zone, faction, task, credits }.give(turn);
    }

    fn hear(&mut self, reply: Reply, economy: &Economy, turn: &mut Turn) {
        assert_eq!(reply.number, self.order_number, "each order is answered once, in turn");
        self.terms.purse += reply.credits;
        let passing =
            |why| matches!(why, Rejection::NoBerth | Rejection::OutOfStock | Rejection::NoRoom);
        match (self.phase, reply.result) {
            (Phase::Release(failure), _) => self.end(failure, turn),
            (_, Ok(units)) => self.advance(units, economy, turn),
            (_, Err(Rejection::Moved)) => self.end(Some(Rejection::Moved), turn),
            (_, Err(why)) if passing(why) && self.retries < economy.retries => {
                self.retries += 1;
                turn.set_timer(turn.in_seconds(economy.retry_after.0), Timer::Resume);
            }
            (_, Err(why)) => {
                self.phase = Phase::Release(Some(why));
                self.give_order(turn);
            }
        }
    }

    fn advance(&mut self, units: u64, economy: &Economy, turn: &mut Turn) {
        self.retries = 0;
        match self.phase {
            Phase::Travel => {
                self.terms.zone = turn.chart().station(self.next_stop()).zone;
                self.phase = Phase::Dock;
            }
            Phase::Dock => self.phase = Phase::Transfer,
            Phase::Transfer | Phase::Release(_) => {
                self.phase = self.after_transfer(units);
                return turn.set_timer(turn.in_seconds(economy.handling_time.0), Timer::Resume);
            }
        }
        self.give_order(turn);
    }

    fn after_transfer(&mut self, units: u64) -> Phase {
        if self.aboard == 0 {
            self.aboard = units;
            return Phase::Travel;
        }
        self.aboard -= units;
        self.terms.units -= units;
        match (self.aboard, self.terms.units) {
            (0, 0) => Phase::Release(None),
            (0, _) => Phase::Travel,
            _ => Phase::Transfer,
        }
    }

    fn end(&mut self, failure: Option<Rejection>, turn: &mut Turn) {
        let (haul, activity) = (turn.id(), &mut turn.totals().activity);
        activity.hauls_completed += u64::from(failure.is_none());
        activity.hauls_failed += u64::from(failure.is_some());
        turn.emit(
            failure
                .map_or(Event::HaulCompleted { haul }, |reason| Event::HaulFailed { haul, reason }),
        );
        let credits = std::mem::take(&mut self.terms.purse);
        let report = HaulReport { zone: self.terms.zone, credits, failure };
        turn.send(self.terms.corporation, Mail::HaulEnded(Box::new(report)));
        turn.end();
    }
}
