//! Approaching a host: flown in a live zone, and timed off screen.

use orrery_kernel::Id;
use orrery_model::{Event, Handling, Rejection, Ticket, Timer};
use serde::{Deserialize, Serialize};

use crate::Zone;
use crate::berths::{DOCKING_GAP_M, Host, Parked, Whereabouts};
use crate::moment::Moment;

/// A ship that is cleared to dock, and on its way.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Approach {
    pub host: Host,
    ticket: Ticket,
    serial: u64,
    /// Whether the timer marks its arrival, as off screen, or the end of our patience.
    arrives: bool,
}

impl Zone {
    /// `Some` if the ship is docked there already.
    pub(crate) fn approach(
        &mut self,
        ship: Id,
        host: Host,
        ticket: Ticket,
        moment: &mut Moment,
    ) -> Result<Option<u64>, Rejection> {
        if self.host_of(ship) == Some(host) {
            return Ok(Some(0));
        }
        let found = self.find_in_space(host, moment).filter(|_| host != Host::Ship(ship));
        let (position, _) = found.ok_or(Rejection::NoSuchStation)?;
        // The coordinator cleared it by the chart, which does not know where a ship is.
        if let (Host::Ship(host), Some(visitor)) = (host, self.faction_of(ship)) {
            let owner = self.faction_of(host).expect("it has just been found");
            if !self.security_at(position, moment).lets_dock(moment.chart.standing(owner, visitor))
            {
                return Err(Rejection::NoClearance);
            }
        }
        self.abandon_approach(ship, Rejection::Superseded, moment);
        self.undock(ship, moment);
        self.time_approach(ship, host, ticket, moment);
        Ok(None)
    }

    /// For when the zone has changed between live and off screen.
    pub(crate) fn retime_approaches(&mut self, moment: &mut Moment) {
        for (ship, Approach { host, ticket, .. }) in std::mem::take(&mut self.approaches) {
            self.time_approach(ship, host, ticket, moment);
        }
    }

    fn time_approach(&mut self, ship: Id, host: Host, ticket: Ticket, moment: &mut Moment) {
        let flight_s = match (self.find_in_space(host, moment), self.parked.get(&ship)) {
            (Some((goal, _)), Some(Parked { ship, place: Whereabouts::Adrift(at) })) => {
                flight_time(&moment.designs().get(&ship.design).handling, (goal - *at).length())
            }
            _ => f64::INFINITY,
        };
        let patience_s = moment.rules.stations.longest_approach.0;
        self.approaches_begun += 1;
        let (serial, arrives) = (self.approaches_begun, flight_s <= patience_s);
        self.approaches.insert(ship, Approach { host, ticket, serial, arrives });
        let due = moment.in_seconds(flight_s.min(patience_s));
        moment.record.timers.push((due, Timer::Approach { ship, serial }));
    }

    pub(crate) fn approach_ran_its_time(&mut self, ship: Id, serial: u64, moment: &mut Moment) {
        let current = self.approaches.get(&ship).filter(|approach| approach.serial == serial);
        let Some(&Approach { arrives, .. }) = current else { return };
        match moment.chart.downtime.live_zones_wait(moment.now) {
            _ if arrives => self.dock(ship, moment),
            None => self.abandon_approach(ship, Rejection::TooSlow, moment),
            // It could not fly in the outage, so it gets its time again.
            Some(until) => {
                let patience = moment.tempo.ticks(moment.rules.stations.longest_approach.0);
                moment
                    .record
                    .timers
                    .push((until.after(patience), Timer::Approach { ship, serial }));
            }
        }
    }

    /// In a live zone, ends the approaches that are close enough, or whose host has gone.
    pub(crate) fn finish_approaches(&mut self, moment: &mut Moment) {
        let live = self.live.as_ref().expect("only a live zone steps");
        let is_over = |&(&ship, approach): &(&Id, &Approach)| {
            let ship = live.place_of(ship).expect("an approach ends when its ship leaves");
            let host = self.id_of(approach.host).and_then(|host| live.place_of(host));
            // The dead never dock, and are removed later in this step.
            live.ships[ship].death().is_none()
                && host.is_none_or(|host| live.gap(ship, host) <= DOCKING_GAP_M)
        };
        for ship in Vec::from_iter(self.approaches.iter().filter(is_over).map(|it| *it.0)) {
            self.dock(ship, moment);
        }
    }

    /// Ends an approach at its host.
    fn dock(&mut self, id: Id, moment: &mut Moment) {
        let Approach { host, ticket, .. } = self.approaches.remove(&id).expect("it approached");
        let Some((outside, host_frame)) = self.find_in_space(host, moment) else {
            return moment.answer(ticket, Err(Rejection::NoSuchStation), 0);
        };
        let (_, frame) = self.find_in_space(Host::Ship(id), moment).expect("it approached");
        let Some(bay) = host_frame.free_berth(&frame, |bay| self.guests_in(host, bay)) else {
            self.parked.entry(id).and_modify(|parked| parked.place = Whereabouts::Adrift(outside));
            return moment.answer(ticket, Err(Rejection::NoBerth), 0);
        };
        let parked = self.parked.remove(&id).map(|parked| parked.ship);
        let ship = parked
            .or_else(|| self.withdraw(|ship| ship == id, moment).pop())
            .expect("it approached");
        self.parked.insert(id, Parked { ship, place: Whereabouts::Docked { host, bay } });
        moment.record.totals.activity.docks += 1;
        moment.emit(|zone| Event::Docked { ship: id, zone });
        moment.answer(ticket, Ok(0), 0);
    }

    pub(crate) fn abandon_approach(&mut self, ship: Id, why: Rejection, moment: &mut Moment) {
        if let Some(approach) = self.approaches.remove(&ship) {
            moment.answer(approach.ticket, Err(why), 0);
        }
    }
}

/// Speeding up, cruising, turning round and braking. Infinite for a ship that cannot.
fn flight_time(handling: &Handling, distance: f64) -> f64 {
    if handling.forward <= 0.0 || handling.turn_rate <= 0.0 {
        return f64::INFINITY;
    }
    let peak = handling.top_speed.min((distance * handling.forward).sqrt()).max(1e-3);
    distance / peak + peak / handling.forward + std::f64::consts::PI / handling.turn_rate
}
