//! Approaching a station: flown in a live zone, and timed off screen.

use orrery_kernel::Id;
use orrery_model::{Event, Handling, PackedShip, Rejection, StationId, Ticket, Timer, Turn, Vec2};
use serde::{Deserialize, Serialize};

use crate::live::Live;
use crate::zone::{Parked, Place};
use crate::{Zone, ZoneRules};

/// The widest gap between a ship and a station across which it can dock.
pub(crate) const DOCKING_GAP_M: f64 = 25.0;

/// A ship that is cleared to dock, and on its way.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Approach {
    /// By its position in the zone's list.
    pub station: usize,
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
        station: StationId,
        ticket: Ticket,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) -> Result<Option<u64>, Rejection> {
        let station = self.stations.iter().position(|here| here.id == station);
        let station = station.ok_or(Rejection::NoSuchStation)?;
        if self.parked.get(&ship).is_some_and(|parked| parked.place == Place::Docked(station)) {
            return Ok(Some(0));
        }
        self.abandon_approach(ship, Rejection::Superseded, turn);
        self.undock(ship, rules, turn);
        self.time_approach(ship, station, ticket, rules, turn);
        Ok(None)
    }

    /// For when the zone has changed between live and off screen.
    pub(crate) fn retime_approaches(&mut self, rules: &ZoneRules, turn: &mut Turn) {
        for (ship, Approach { station, ticket, .. }) in std::mem::take(&mut self.approaches) {
            self.time_approach(ship, station, ticket, rules, turn);
        }
    }

    fn time_approach(
        &mut self,
        ship: Id,
        station: usize,
        ticket: Ticket,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) {
        let goal = self.station_position(station, rules, turn);
        let flight_s = match self.parked.get(&ship) {
            Some(Parked { ship, place: Place::Adrift(at) }) => {
                flight_time(&rules.designs.get(&ship.design).handling, (goal - *at).length())
            }
            _ => f64::INFINITY,
        };
        let patience_s = rules.stations.longest_approach.0;
        self.approaches_begun += 1;
        let (serial, arrives) = (self.approaches_begun, flight_s <= patience_s);
        self.approaches.insert(ship, Approach { station, ticket, serial, arrives });
        turn.set_timer(turn.in_seconds(flight_s.min(patience_s)), Timer::Approach { ship, serial });
    }

    pub(crate) fn approach_ran_its_time(
        &mut self,
        ship: Id,
        serial: u64,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) {
        let current = self.approaches.get(&ship).filter(|approach| approach.serial == serial);
        let Some(&Approach { station, arrives, .. }) = current else { return };
        if let Some(until) = turn.chart().downtime.live_zones_wait(turn.now()).filter(|_| !arrives)
        {
            // It could not fly in the outage, so it gets its time again.
            let patience = turn.tempo().ticks(rules.stations.longest_approach.0);
            return turn.set_timer(until.after(patience), Timer::Approach { ship, serial });
        }
        if !arrives {
            return self.abandon_approach(ship, Rejection::TooSlow, turn);
        }
        let outside = Place::Adrift(self.station_position(station, rules, turn));
        self.parked.get_mut(&ship).expect("an approach ends when its ship leaves").place = outside;
        self.dock(ship, |zone| zone.parked.remove(&ship).map(|parked| parked.ship), rules, turn);
    }

    pub(crate) fn finish_approaches(
        &mut self,
        live: &mut Live,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) {
        let near =
            self.approaches.iter().filter(|(id, to)| live.gap(**id, to.station) <= DOCKING_GAP_M);
        for id in near.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.dock(id, |_| live.remove(|ship| ship.id == id).pop(), rules, turn);
        }
    }

    /// Ends an approach at the station. `take` fetches the ship, if there is a berth for it.
    fn dock(
        &mut self,
        id: Id,
        take: impl FnOnce(&mut Zone) -> Option<PackedShip>,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) {
        let Approach { station, ticket, .. } = self.approaches.remove(&id).expect("it approached");
        let place = Place::Docked(station);
        if self.parked.values().filter(|parked| parked.place == place).count()
            >= rules.stations.berths
        {
            return ticket.answer(Err(Rejection::NoBerth), 0, turn);
        }
        let ship = take(self).expect("an approach ends when its ship leaves");
        self.parked.insert(id, Parked { ship, place });
        turn.totals().activity.docks += 1;
        turn.emit(Event::Docked { ship: id, zone: turn.chart().zone_name(self.id) });
        ticket.answer(Ok(0), 0, turn);
    }

    /// Does nothing to a ship that is not docked.
    pub(crate) fn undock(&mut self, ship: Id, rules: &ZoneRules, turn: &mut Turn) {
        if let Some(&Parked { place: Place::Docked(station), .. }) = self.parked.get(&ship) {
            // Abeam of the station, since ahead it would be run into.
            let at = self.station_position(station, rules, turn);
            let outside = at + at.direction() * (3.0 * rules.systems.station_radius_m);
            let ships = self.unpark(ship, turn).into_iter().collect();
            self.set_adrift(ships, outside, rules);
        }
    }

    pub(crate) fn abandon_approach(&mut self, ship: Id, why: Rejection, turn: &mut Turn) {
        if let Some(approach) = self.approaches.remove(&ship) {
            approach.ticket.answer(Err(why), 0, turn);
        }
    }

    fn station_position(&mut self, station: usize, rules: &ZoneRules, turn: &Turn) -> Vec2 {
        self.layout(rules, turn).stations[station].at(turn.tempo().seconds(turn.now())).position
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
