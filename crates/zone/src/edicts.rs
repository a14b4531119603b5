//! What players, the registrar and the director write to a zone, other than orders.

use std::collections::BTreeSet;

use orrery_devices::Cause;
use orrery_kernel::Id;
use orrery_model::{
    Death, Gain, Holder, Lot, Mail, Name, Note, PackedShip, Rejection, ShipChange, Vec2, Verdict,
};

use crate::Zone;
use crate::berths::Host;
use crate::moment::Moment;

impl Zone {
    pub(crate) fn read_note(
        &mut self,
        from: Id,
        note: Note,
        moment: &mut Moment,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        match note {
            Note::Presence(presence) => {
                self.note_presence(from, presence);
                if self.find_level(moment, new_id) {
                    self.step_if_due(moment);
                }
                moment.record.needs_review = true;
            }
            Note::Spawn { stamp, design, faction, owner } => {
                let ship = PackedShip::new(new_id(), design, faction, owner);
                moment.ledger().ships_built.include(ship.id);
                moment.settle(stamp, Ok(Gain::Made(ship.id)));
                report_move(&ship, Holder::Zone(self.id), moment);
                self.conflict.note_movement(&ship, moment);
                self.set_adrift(vec![ship], self.slipway(moment), moment);
            }
            // From a deleted player, who has just given it away.
            Note::Change { stamp: None, ship, .. } if self.player_of(ship) != Some(from) => {}
            Note::Change { stamp, ship, change } => {
                let verdict = self.change_ship(ship, change, moment);
                stamp.into_iter().for_each(|stamp| moment.settle(stamp, verdict));
            }
            Note::Write(stamp, write) => {
                let cause = stamp.map_or(Cause::Timeline, |_| Cause::Client);
                let is_found = self.write_field(&write, cause, moment.rules);
                let verdict = is_found.then_some(Gain::Done).ok_or(Rejection::NoSuchDevice.into());
                stamp.into_iter().for_each(|stamp| moment.settle(stamp, verdict));
            }
            _ => unreachable!("no other note is sent to a zone"),
        }
    }

    /// Where a new ship appears: outside the first station, or else at the rally point.
    fn slipway(&self, moment: &Moment) -> Vec2 {
        const FROM_STATION_M: f64 = 120.0;
        let station =
            self.stations.first().map(|_| self.orbit_of(0, moment).at(moment.seconds()).position);
        station.map_or(moment.rules.systems.rally(), |it| it + it.direction() * FROM_STATION_M)
    }

    fn change_ship(&mut self, ship: Id, change: ShipChange, moment: &mut Moment) -> Verdict {
        if self.faction_of(ship).is_none() || self.station_with_hull(ship).is_some() {
            return Err(Rejection::Moved.into());
        }
        match change {
            ShipChange::Remove => self.remove_ship(ship, moment),
            ShipChange::Grant(good, units) => self.grant(ship, good, units, moment)?,
            ShipChange::Take(good, units) => {
                self.furnish_if_parked(ship, moment);
                let had = self.with_hold(ship, moment, |_, hold| hold.take(&good, units));
                had.then_some(()).ok_or(Rejection::OutOfStock)?;
                moment.ledger().goods_destroyed.put(&good, units);
            }
            ShipChange::Give { from, to: (player, faction) } => {
                if self.player_of(ship) != Some(from) {
                    return Err(Rejection::Moved.into());
                }
                if self.guests_of(Host::Ship(ship)).next().is_some() {
                    return Err(Rejection::HasGuests.into());
                }
                let docked = self
                    .parked
                    .get_mut(&ship)
                    .filter(|it| matches!(it.host(), Some(Host::Station(_))));
                let given = &mut docked.ok_or(Rejection::NotDocked)?.ship;
                (given.corporation, given.faction) = (Some(player), faction);
                self.live.iter_mut().for_each(|live| live.welcome(given, moment));
                moment.record.mail.push((from, Mail::ShipLost(ship)));
                report_move(given, Holder::Zone(self.id), moment);
            }
        }
        Ok(Gain::Done)
    }

    /// All of it, or else nothing.
    fn grant(
        &mut self,
        ship: Id,
        good: Name,
        units: u64,
        moment: &mut Moment,
    ) -> Result<(), Rejection> {
        self.furnish_if_parked(ship, moment);
        let (designs, lot) = (moment.designs(), Lot::Stack { good, units });
        let fits = self.with_hold(ship, moment, |frame, hold| designs.stow(frame, hold, &lot));
        fits.then(|| moment.ledger().goods_produced.put(lot.kind(), units)).ok_or(Rejection::NoRoom)
    }

    /// Its stores must be aboard before its cargo changes.
    pub(crate) fn furnish_if_parked(&mut self, ship: Id, moment: &mut Moment) {
        if let Some(parked) = self.parked.get_mut(&ship) {
            moment.designs().furnish(&mut parked.ship, moment.ledger());
        }
    }

    fn remove_ship(&mut self, id: Id, moment: &mut Moment) {
        let found = self.find_in_space(self.outermost(Host::Ship(id)), moment);
        let (position, _) = found.expect("guests leave with their host");
        let parked = self.parked.remove(&id).map(|parked| parked.ship);
        let ship = parked
            .or_else(|| self.withdraw(|it| it == id, moment).pop())
            .expect("the zone holds it");
        self.write_off(ship, (Death::Removed, position), &self.carriers(), moment);
    }

    /// For a ship that has been taken out of the zone, and leaves no wreck.
    pub(crate) fn write_off(
        &mut self,
        ship: PackedShip,
        (cause, position): (Death, Vec2),
        carriers: &BTreeSet<Id>,
        moment: &mut Moment,
    ) {
        self.strike_off(&ship, (cause, None), position, carriers, moment);
        let fittings = ship.condition.into_iter().flat_map(|it| it.fittings);
        let cargo = ship.hold.0.into_iter().map(|stowed| stowed.lot);
        cargo
            .chain(fittings.map(|it| Lot::Item(it.item)))
            .for_each(|lot| moment.ledger().write_off(&lot));
    }
}

/// Does nothing for a ship that is no player's.
#[inline]
pub(crate) fn report_move(ship: &PackedShip, to: Holder, moment: &mut Moment) {
    if let Some(player) = ship.player() {
        moment.note(player, Note::Moved { ship: ship.id, design: ship.design.clone(), to });
    }
}
