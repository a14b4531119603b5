//! The actions that involve more than one ship, or a docked one.

use orrery_kernel::Id;
use orrery_model::{Action, Advert, Hold, Lot, PackedShip};
use orrery_ships::Ship;

use super::details::DetailReader;
use crate::space::DockHost;
use crate::stations::security_among;

impl DetailReader<'_> {
    pub(super) fn adverts(&self, id: Id) -> Vec<Advert> {
        match (self.own_flying(id), self.own_docked(id)) {
            (Some(ship), _) => self.adverts_in_flight(ship),
            (_, Some(ship)) => self.adverts_in_dock(ship),
            _ => Vec::new(),
        }
    }

    fn adverts_in_flight(&self, ship: &Ship) -> Vec<Advert> {
        let live = self.live;
        let roster = &self.live.scratch.roster;
        let place = live.place_of(ship.id).expect("it is flying");
        let mut adverts = ship.adverts(
            ship.track_table.target.map(|it| roster[it as usize].id),
            self.context.designs(),
        );
        let is_station = self.zone.station_with_hull(ship.id).is_some();
        for (other, member) in roster.iter().enumerate().filter(|it| it.0 != place) {
            let is_own = member.faction == self.side;
            let is_known = is_own || ship.track_table.has_contact(other as u32);
            if is_known
                && !is_station
                && live.ships[other].frame().free_berth(ship.frame(), |_| 0).is_some()
            {
                let position = live.scene.bodies.position(live.body(other));
                let around =
                    security_among(live.scratch.guarded.iter().copied(), position, self.context);
                let host = self.zone.as_host(member.id);
                let is_welcome = self.zone.welcomes(host, ship.id, around, self.context.chart);
                adverts.push(Advert::new(
                    format!("dock.{}", member.id),
                    Action::Dock(member.id),
                    is_welcome,
                ));
            }
            if is_own
                && self.zone.may_handle(self.controller, member.id)
                && live.check_tow(place, other).is_ok()
            {
                adverts.push(Advert::new(
                    format!("tow.{}", member.id),
                    Action::Tow(Some(member.id)),
                    true,
                ));
            }
        }
        if live.is_towing(place) {
            adverts.push(Advert::new("tow.release", Action::Tow(None), true));
        }
        if !is_station && !roster[place].is_players {
            adverts.push(Advert::new(
                "withdraw",
                Action::Withdraw(self.zone.conflict.is_withdrawing(ship.id)),
                true,
            ));
        }
        self.add_transfers(ship.id, ship.belongings().hold, &mut adverts);
        adverts
    }

    fn adverts_in_dock(&self, ship: &PackedShip) -> Vec<Advert> {
        let mut adverts = vec![Advert::new("undock", Action::Undock, true)];
        let designs = self.context.designs();
        adverts.extend(
            designs.refits(ship, |bay| self.zone.guests_in(DockHost::Ship(ship.id), bay) > 0),
        );
        self.add_transfers(ship.id, &ship.hold, &mut adverts);
        adverts
    }

    fn add_transfers(&self, from: Id, hold: &Hold, adverts: &mut Vec<Advert>) {
        let flying = self.live.scratch.roster.iter().map(|member| member.id);
        let others = flying.chain(self.zone.parked.keys().copied()).filter(|_| !hold.0.is_empty());
        for to in others.filter(|&to| self.zone.check_transfer(from, to).is_ok()) {
            let (frame, theirs) = match (self.own_flying(to), self.own_docked(to)) {
                (Some(ship), _) => (ship.frame().clone(), ship.belongings().hold),
                (_, Some(ship)) => (self.context.designs().frame_of(ship), &ship.hold),
                _ => continue,
            };
            for stowed in hold.0.iter().filter(|_| frame.has_cargo_bay()) {
                let lot = stowed.number;
                let contents = &stowed.lot;
                let units = if let Lot::Stack { units, .. } = contents { *units as u32 } else { 1 };
                let fits = self.context.designs().stow(&frame, &mut theirs.clone(), contents);
                let mut advert = Advert::new(
                    format!("transfer.{lot}.{to}"),
                    Action::Transfer { lot, units, to },
                    fits,
                );
                advert.range = Some(1.0..=units.into());
                adverts.push(advert);
            }
        }
    }
}
