//! What players, the registrar and the director write to a zone, other than orders.

use std::collections::BTreeSet;

use orrery_devices::Cause;
use orrery_kernel::Id;
use orrery_model::recipients::PlayerMailToZone;
use orrery_model::{
    CargoList, CommandError, CommandId, CommandOutput, Death, Deployment, DeploymentPlace, ItemId,
    Lot, Mail, Name, PackedShip, PlayerMail, Presence, Rejection, ShipChange, ShipHolder,
    TransferCause, Turn, Vec2,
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
        turn: &mut Turn,
    ) {
        match mail {
            PlayerMailToZone::Presence(presence) => {
                self.note_presence(from, presence);
                if presence == Presence::Absent && self.live.is_some() {
                    self.conflict.note_player_left();
                }
                if self.update_detail_level(context, &mut || turn.new_id()) {
                    self.step_if_due(context);
                }
                context.output.needs_review = true;
            }
            PlayerMailToZone::Spawn { command_id, design, faction, owner } => {
                let deployment = Deployment { design, place: DeploymentPlace::Usual, order: None };
                self.deploy(command_id, faction, owner, deployment, context, turn);
            }
            PlayerMailToZone::Deploy { command_id, faction, owner, deployment } => {
                self.deploy(command_id, faction, owner, deployment, context, turn)
            }
            PlayerMailToZone::Relocate { command_id, ship, position } => {
                self.take_in_moved(*ship, position, context);
                context.settle(command_id, Ok(CommandOutput::Done));
            }
            PlayerMailToZone::Vacate { command_id, discards_ships } => {
                self.vacate(from, command_id, discards_ships, context)
            }
            PlayerMailToZone::Standings(standings) if standings.is_empty() => {
                self.standings.remove(&from);
            }
            PlayerMailToZone::Standings(standings) => drop(self.standings.insert(from, standings)),
            PlayerMailToZone::Act(command_id, command) => {
                self.queue_action(command_id, command, context)
            }
            PlayerMailToZone::Collect(mut collection) => {
                let result = self.collect(from, &mut collection, context);
                context.send_player_mail(from, PlayerMail::Collected(collection, result));
            }
            PlayerMailToZone::Stow { command_id, ship, parcel } => {
                self.stow_parcel(from, command_id, ship, *parcel, context)
            }
            PlayerMailToZone::Berth(parcel) => self.berth_parcel(*parcel, context),
            PlayerMailToZone::Deal { command_id, faction, deal, payment } => {
                self.deal(command_id, faction, deal, payment, context, &mut || turn.new_id())
            }
            PlayerMailToZone::GrantToHangar { command_id, player, station, grant } => {
                let output = self.grant_to_hangar(player, station, grant, context);
                context.settle(command_id, Ok(output));
            }
            PlayerMailToZone::Pin(command_id, is_pinned) => {
                self.repin(is_pinned, context, &mut || turn.new_id());
                context.settle(command_id, Ok(CommandOutput::Done));
            }
            PlayerMailToZone::Ask(command_id, question) => {
                let answer = self.answer_service(question, context);
                context.settle(command_id, Ok(CommandOutput::Data(Box::new(answer))));
            }
            // The sender is a deleted player who has just given the ship away, so the ship must not
            // be removed.
            PlayerMailToZone::Change { command_id: None, ship, .. }
                if self.player_of(ship) != Some(from) => {}
            PlayerMailToZone::Change { command_id, ship, change } => {
                let command_result =
                    self.change_ship(command_id, ship, change, context).transpose();
                if let Some((command_id, command_result)) = command_id.zip(command_result) {
                    context.settle(command_id, command_result);
                }
            }
            PlayerMailToZone::Program(command_id, program) => {
                let loaded =
                    self.load_program(&program, context.rules).map(|()| CommandOutput::Done);
                context.settle(command_id, loaded.ok_or(Rejection::NoSuchDevice.into()));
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

    /// Returns `Ok(None)` if another zone will settle the command.
    fn change_ship(
        &mut self,
        command_id: Option<CommandId>,
        ship: Id,
        change: ShipChange,
        context: &mut ZoneContext,
    ) -> Result<Option<CommandOutput>, CommandError> {
        if self.faction_of(ship).is_none() || self.station_with_hull(ship).is_some() {
            return Err(Rejection::Moved.into());
        }
        match change {
            ShipChange::Remove => self.remove_ship(ship, Death::Removed, context),
            ShipChange::Grant(good, units) => self.grant(ship, good, units, context)?,
            ShipChange::GrantItem(kind, quality) => {
                return Ok(Some(self.grant_item(ship, &kind, quality, context)?));
            }
            ShipChange::TakeItem(item) => return Ok(Some(self.take_item(ship, &item, context)?)),
            ShipChange::Move(to, position) => {
                let command_id = command_id.expect("only a command moves a ship");
                self.send_away(command_id, ship, to, position, context)?;
                return Ok(None);
            }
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
                self.check_no_guests(ship)?;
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
        Ok(Some(CommandOutput::Done))
    }

    /// Puts all of the units into a ship's hold, or else none.
    fn grant(
        &mut self,
        ship: Id,
        good: Name,
        units: u64,
        context: &mut ZoneContext,
    ) -> Result<(), Rejection> {
        let lot = Lot::Stack { good, units };
        self.stow_all(ship, [lot.clone()], context)?;
        context.ledger().goods_produced.put(lot.kind(), units);
        let hold = self.cargo_end(ship, context);
        context.log_cargo(TransferCause::Grant, CargoEnd::BACKEND, hold, &lot);
        Ok(())
    }

    fn grant_item(
        &mut self,
        ship: Id,
        kind: &Name,
        quality: f64,
        context: &mut ZoneContext,
    ) -> Result<CommandOutput, Rejection> {
        // The item is made only once it is known to fit, so a stand-in is tried first.
        let designs = context.designs();
        let stand_in = Lot::Item(designs.new_item(ItemId::new(ship, 0), kind, quality));
        self.furnish_if_parked(ship, context);
        if !self.with_hold(ship, context, |frame, hold| {
            designs.stow(frame, &mut hold.clone(), &stand_in)
        }) {
            return Err(Rejection::NoRoom);
        }
        let item = self.make_item(kind, quality, context);
        let output = CommandOutput::named(item.id);
        let lot = Lot::Item(item);
        self.stow_all(ship, [lot.clone()], context).expect("its like has just fitted");
        let hold = self.cargo_end(ship, context);
        context.log_cargo(TransferCause::Grant, CargoEnd::BACKEND, hold, &lot);
        Ok(output)
    }

    /// Takes the item that has this id, or else the first of this kind.
    fn take_item(
        &mut self,
        ship: Id,
        wanted: &Name,
        context: &mut ZoneContext,
    ) -> Result<CommandOutput, Rejection> {
        self.furnish_if_parked(ship, context);
        let first_of_kind = |lot: &Lot| match lot {
            Lot::Item(item) if item.kind == *wanted => Some(item.id),
            _ => None,
        };
        let of_kind = self.with_hold(ship, context, |_, hold| hold.lots().find_map(first_of_kind));
        let id = of_kind.or(ItemId::parse(wanted)).ok_or(Rejection::NoSuchItem)?;
        let list = CargoList { items: vec![id], ..CargoList::default() };
        let hold = self.cargo_end(ship, context);
        for lot in self.take_cargo(ship, &list, context)?.lots() {
            context.ledger().write_off(&lot);
            context.log_cargo(TransferCause::Taking, hold, CargoEnd::BACKEND, &lot);
        }
        Ok(CommandOutput::named(id))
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
