//! Checks and applies what pilots have asked for.

use orrery_kernel::Id;
use orrery_model::{Action, Lot, Notice, PilotCommand, Refusal, ShipTask, TransferCause};
use orrery_ships::{Needs, fetch_ahead};

use crate::Zone;
use crate::context::ZoneContext;
use crate::live::Live;
use crate::players::Controller;
use crate::space::{DOCKING_GAP_M, DockHost};

impl Zone {
    pub(crate) fn apply_commands(&mut self, context: &mut ZoneContext) {
        for side in 0..self.live().sides.len() {
            let faction = self.live().sides[side].faction;
            let mut commands = std::mem::take(&mut self.live().sides[side].commands);
            let mut last = 0;
            for command in &commands {
                if let Err(reason) =
                    self.apply(Controller::Brain(faction), command, &mut last, context)
                {
                    let PilotCommand { ship, action } = *command;
                    self.live().sides[side].notices.push(Notice::Refused { ship, action, reason });
                    context.output.totals.activity.commands_rejected += 1;
                }
            }
            commands.clear();
            self.live().sides[side].commands = commands;
        }
    }

    /// Applies one command. `last` is the place of the previous command's ship, which saves a
    /// search because commands tend to come in order.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        controller: Controller,
        command: &PilotCommand,
        last: &mut usize,
        context: &mut ZoneContext,
    ) -> Result<(), Refusal> {
        let live = self.live.as_ref().expect("only a live zone has pilots");
        let &PilotCommand { ship, action } = command;
        let nearby =
            live.scratch.roster.iter().skip(*last).take(2).position(|member| member.id == ship);
        let place = nearby.map(|ahead| *last + ahead).or_else(|| live.place_of(ship));
        let Some(place) = place.filter(|&place| self.flies(controller, live, place, context))
        else {
            return self.apply_to_docked(controller, ship, action, context);
        };
        if std::mem::replace(last, place) != place {
            fetch_ahead(&live.ships, place, Needs::Obeying);
        }
        match action {
            Action::Move(_) | Action::Turn(_) | Action::Aim(_) => {
                self.live().ships[place].obey(action, context.dt())
            }
            // A brain may hook for a player's ship the station that its order names.
            Action::Tow(Some(other))
                if matches!(controller, Controller::Brain(_))
                    && self.task_of(place, live) == Some(ShipTask::Hook(other)) =>
            {
                self.apply_to_flying(place, action, context)
            }
            Action::Tow(Some(other)) | Action::Transfer { to: other, .. }
                if !self.may_handle(controller, other) || !self.may_handle(controller, ship) =>
            {
                Err(Refusal::NotYourShip)
            }
            _ => self.apply_to_flying(place, action, context),
        }
    }

    /// Whether this controller may fly the ship at `place`.
    #[inline]
    pub(super) fn flies(
        &self,
        controller: Controller,
        live: &Live,
        place: usize,
        context: &ZoneContext,
    ) -> bool {
        let member = &live.scratch.roster[place];
        let player = member.is_players.then(|| live.ships[place].owner).flatten();
        self.obeys(controller, member.id, member.faction, player, context)
    }

    /// Whether a controller may tow or load the ship `other`. A player may handle only its own
    /// ships, and a brain only those of no player.
    pub(super) fn may_handle(&self, controller: Controller, other: Id) -> bool {
        match controller {
            Controller::Player(player) => self.player_of(other) == Some(player),
            Controller::Brain(_) => self.player_of(other).is_none(),
        }
    }

    fn apply_to_flying(
        &mut self,
        place: usize,
        action: Action,
        context: &mut ZoneContext,
    ) -> Result<(), Refusal> {
        let live = self.live();
        let id = live.scratch.roster[place].id;
        let side = live.scratch.roster[place].faction;
        let own =
            |other: Id| live.place_of(other).filter(|&it| live.scratch.roster[it].faction == side);
        let contact = |other: Id| {
            live.place_of(other).filter(|&it| live.ships[place].track_table.has_contact(it as u32))
        };
        match action {
            Action::Target(other) => {
                let target =
                    other.map(|other| contact(other).ok_or(Refusal::NotAContact)).transpose()?;
                live.ships[place].track_table.target = target.map(|it| it as u32);
            }
            // The first body of a ship comes after the last that is charted.
            Action::TargetBody(Some(body)) if usize::from(body) >= live.body(0) => {
                return Err(Refusal::NotAdvertised);
            }
            Action::Consume(item) => {
                let used = live.ships[place].consume(item, context.designs())?;
                context.ledger().write_off(&used);
            }
            Action::Dock(host) => {
                let other = &live.ships[own(host).or(contact(host)).ok_or(Refusal::NotAContact)?];
                other
                    .frame()
                    .free_berth(live.ships[place].frame(), |_| 0)
                    .ok_or(Refusal::NotAdvertised)?;
                let owner = other.faction;
                return self.ask_to_dock(id, side, host, owner, context);
            }
            Action::Tow(Some(other)) => {
                return match own(other) {
                    Some(towed) => self.take_in_tow(place, towed),
                    // The ship is of this side, but it is docked.
                    None if self.faction_of(other) == Some(side) => Err(Refusal::TooFar),
                    None => Err(Refusal::NotYourShip),
                };
            }
            Action::Withdraw(is_withdrawing) if !live.scratch.roster[place].is_players => {
                self.conflict.set_withdrawing(id, is_withdrawing, context)
            }
            Action::Tow(None) if live.is_towing(place) => self.cast_off(|tug| tug == id, context),
            Action::Transfer { lot, units, to } => {
                return self.transfer(id, lot, units.into(), to, context);
            }
            _ => return live.ships[place].obey(action, context.dt()),
        }
        Ok(())
    }

    fn apply_to_docked(
        &mut self,
        controller: Controller,
        id: Id,
        action: Action,
        context: &mut ZoneContext,
    ) -> Result<(), Refusal> {
        let designs = context.designs();
        let is_own = self.parked.get(&id).is_some_and(|it| {
            self.obeys(controller, id, it.ship.faction, it.ship.player(), context)
        });
        let is_barred =
            matches!(action, Action::Transfer { to, .. } if !self.may_handle(controller, to));
        let parked = self
            .parked
            .get_mut(&id)
            .filter(|_| is_own && !is_barred)
            .ok_or(Refusal::NotYourShip)?;
        match action {
            Action::Undock => self.undock(id, context),
            Action::Transfer { lot, units, to } => {
                self.transfer(id, lot, units.into(), to, context)?
            }
            Action::Fit { item, at, facing } => {
                designs.fit_item(&mut parked.ship, item, (at, facing), context.ledger())?
            }
            Action::Unfit { fitting } => {
                let mut ship = parked.ship.clone();
                let has_guests = |bay| self.guests_in(DockHost::Ship(id), bay) > 0;
                designs.unfit_item(&mut ship, fitting, has_guests, context.ledger())?;
                self.parked.entry(id).and_modify(|parked| parked.ship = ship);
            }
            _ => return Err(Refusal::NotAdvertised),
        }
        Ok(())
    }

    /// Checks that two ships can pass cargo. Both must be of one side. One must be docked in the
    /// other, or both in the same host, or both must be flying within docking distance.
    pub(super) fn check_transfer(&self, from: Id, to: Id) -> Result<(), Refusal> {
        if from == to {
            return Err(Refusal::NotAdvertised);
        }
        if self.faction_of(to) != self.faction_of(from) {
            return Err(Refusal::NotYourShip);
        }
        let live = self.live.as_ref().expect("only a live zone has pilots");
        let are_together = match (self.host_of(from), self.host_of(to)) {
            (None, None) => live
                .place_of(from)
                .zip(live.place_of(to))
                .is_some_and(|(a, b)| live.gap(a, b) <= DOCKING_GAP_M),
            (a, b) => a == b || a == Some(self.as_host(to)) || b == Some(self.as_host(from)),
        };
        if are_together { Ok(()) } else { Err(Refusal::TooFar) }
    }

    fn transfer(
        &mut self,
        from: Id,
        number: u16,
        units: u64,
        to: Id,
        context: &mut ZoneContext,
    ) -> Result<(), Refusal> {
        self.check_transfer(from, to)?;
        let mut source = self.with_hold(from, context, |_, hold| hold.clone());
        let lot = source.index_of(number).ok_or(Refusal::NotInHold)?;
        let moved = match source.0[lot].lot.clone() {
            Lot::Stack { good, .. } => Lot::Stack { good, units },
            item => item,
        };
        self.with_hold(to, context, |frame, hold| {
            context.designs().transfer(&mut source, lot, units, frame, hold)
        })?;
        self.with_hold(from, context, |_, hold| *hold = source);
        let [from, to] = [from, to].map(|ship| self.cargo_end(ship, context));
        context.log_cargo(TransferCause::Gift, from, to, &moved);
        Ok(())
    }
}
