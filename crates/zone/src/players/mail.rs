//! What players, the registrar and the director write to a zone, other than orders.

use std::collections::BTreeSet;

use orrery_devices::Cause;
use orrery_kernel::Id;
use orrery_model::recipients::PlayerMailToZone;
use orrery_model::{
    CommandOutput, CommandResult, Death, Lot, Mail, Name, PackedShip, PlayerMail, Presence,
    Rejection, ShipChange, ShipHolder, TransferCause, Vec2,
};

use super::CargoEnd;
use crate::Zone;
use crate::context::ZoneContext;
use crate::space::DockHost;

impl Zone {
    pub(crate) fn handle_player_mail(
        &mut self,
        from: Id,
        mail: PlayerMailToZone,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        match mail {
            PlayerMailToZone::Presence(presence) => {
                self.note_presence(from, presence);
                if presence == Presence::Absent && self.live.is_some() {
                    self.conflict.note_player_left();
                }
                if self.update_detail_level(context, new_id) {
                    self.step_if_due(context);
                }
                context.output.needs_review = true;
            }
            PlayerMailToZone::Spawn { command_id, design, faction, owner } => {
                let ship = PackedShip::new(new_id(), design, faction, owner);
                context.ledger().ships_built.include(ship.id);
                context.log_ship(TransferCause::Grant, None, &ship);
                context.settle(command_id, Ok(CommandOutput::Made(ship.id)));
                report_move(&ship, ShipHolder::Zone(self.id), context);
                self.conflict.note_movement(&ship, context);
                self.set_adrift(vec![ship], self.spawn_point(context), context);
            }
            // The sender is a deleted player who has just given the ship away, so the ship must not
            // be removed.
            PlayerMailToZone::Change { command_id: None, ship, .. }
                if self.player_of(ship) != Some(from) => {}
            PlayerMailToZone::Change { command_id, ship, change } => {
                let command_result = self.change_ship(ship, change, context);
                if let Some(command_id) = command_id {
                    context.settle(command_id, command_result);
                }
            }
            PlayerMailToZone::Write(command_id, write) => {
                let cause = command_id.map_or(Cause::Timeline, |_| Cause::Client);
                let is_found = self.write_field(&write, cause, context.rules);
                let command_result =
                    is_found.then_some(CommandOutput::Done).ok_or(Rejection::NoSuchDevice.into());
                if let Some(command_id) = command_id {
                    context.settle(command_id, command_result);
                }
            }
        }
    }

    /// Where a new ship appears: outside the first station, or else at the zone's rally point.
    fn spawn_point(&self, context: &ZoneContext) -> Vec2 {
        const FROM_STATION_M: f64 = 120.0;
        let station =
            self.stations.first().map(|_| self.orbit_of(0, context).at(context.seconds()).position);
        let rally = self.pinned.unwrap_or(context.rules.systems.rally());
        station.map_or(rally, |it| it + it.direction() * FROM_STATION_M)
    }

    fn change_ship(
        &mut self,
        ship: Id,
        change: ShipChange,
        context: &mut ZoneContext,
    ) -> CommandResult {
        if self.faction_of(ship).is_none() || self.station_with_hull(ship).is_some() {
            return Err(Rejection::Moved.into());
        }
        match change {
            ShipChange::Remove => self.remove_ship(ship, Death::Removed, context),
            ShipChange::Grant(good, units) => self.grant(ship, good, units, context)?,
            ShipChange::Take(good, units) => {
                self.furnish_if_parked(ship, context);
                let had = self.with_hold(ship, context, |_, hold| hold.take(&good, units));
                if had.is_none() {
                    return Err(Rejection::OutOfStock.into());
                }
                context.ledger().goods_destroyed.put(&good, units);
                let hold = self.cargo_end(ship, context);
                let lot = Lot::Stack { good, units };
                context.log_cargo(TransferCause::Taking, hold, CargoEnd::BACKEND, &lot);
            }
            ShipChange::Give { from, to: (player, faction) } => {
                if self.player_of(ship) != Some(from) {
                    return Err(Rejection::Moved.into());
                }
                if self.guests_of(DockHost::Ship(ship)).next().is_some() {
                    return Err(Rejection::HasGuests.into());
                }
                let docked = self
                    .parked
                    .get_mut(&ship)
                    .filter(|it| matches!(it.host(), Some(DockHost::Station(_))));
                let given = &mut docked.ok_or(Rejection::NotDocked)?.ship;
                given.owner = Some(player);
                given.faction = faction;
                context.log_ship(TransferCause::Gift, Some(from), given);
                if let Some(live) = &mut self.live {
                    live.welcome(given, context);
                }
                context.output.mail.push((from, Mail::ShipLost(ship)));
                report_move(given, ShipHolder::Zone(self.id), context);
            }
        }
        Ok(CommandOutput::Done)
    }

    /// Puts all of the units into a ship's hold, or else none.
    fn grant(
        &mut self,
        ship: Id,
        good: Name,
        units: u64,
        context: &mut ZoneContext,
    ) -> Result<(), Rejection> {
        self.furnish_if_parked(ship, context);
        let designs = context.designs();
        let lot = Lot::Stack { good, units };
        let fits = self.with_hold(ship, context, |frame, hold| designs.stow(frame, hold, &lot));
        if !fits {
            return Err(Rejection::NoRoom);
        }
        context.ledger().goods_produced.put(lot.kind(), units);
        let hold = self.cargo_end(ship, context);
        context.log_cargo(TransferCause::Grant, CargoEnd::BACKEND, hold, &lot);
        Ok(())
    }

    /// Gives a parked ship its own items and stores, which must be aboard before its cargo changes.
    pub(crate) fn furnish_if_parked(&mut self, ship: Id, context: &mut ZoneContext) {
        if let Some(parked) = self.parked.get_mut(&ship) {
            context.designs().furnish(&mut parked.ship, context.ledger());
        }
    }

    /// Takes a ship out of the galaxy, and leaves no wreck.
    pub(crate) fn remove_ship(&mut self, id: Id, cause: Death, context: &mut ZoneContext) {
        let found = self.find_in_space(self.outermost(DockHost::Ship(id)), context);
        let (position, _) = found.expect("guests leave with their host");
        let parked = self.parked.remove(&id).map(|parked| parked.ship);
        let ship = parked
            .or_else(|| self.withdraw(|it| it == id, context).pop())
            .expect("the zone holds it");
        self.write_off(ship, cause, position, &self.carriers(), context);
    }

    /// Records the end of a ship that has been taken out of the zone and leaves no wreck.
    pub(crate) fn write_off(
        &mut self,
        ship: PackedShip,
        cause: Death,
        position: Vec2,
        carriers: &BTreeSet<Id>,
        context: &mut ZoneContext,
    ) {
        self.strike_off(&ship, cause, None, position, carriers, context);
        let fittings = ship.condition.into_iter().flat_map(|it| it.fittings);
        let cargo = ship.hold.0.into_iter().map(|stowed| stowed.lot);
        for lot in cargo.chain(fittings.map(|it| Lot::Item(it.item))) {
            context.ledger().write_off(&lot);
        }
    }
}

/// Tells a ship's player which actor now holds the ship. Does nothing if no player owns the ship.
#[inline]
pub(crate) fn report_move(ship: &PackedShip, to: ShipHolder, context: &mut ZoneContext) {
    if let Some(player) = ship.player() {
        context.send_player_mail(
            player,
            PlayerMail::Moved { ship: ship.id, design: ship.design.clone(), to },
        );
    }
}
