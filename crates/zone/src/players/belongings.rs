//! Moves players' cargo and ships out of the zone's keeping, and back into it.

use std::f64::consts::TAU;

use orrery_kernel::Id;
use orrery_model::{
    Assets, Cargo, CargoList, Collection, CommandId, CommandOutput, Delivery, Event, HangarGrant,
    Lot, Mail, PackedShip, Parcel, PlayerMail, Rejection, StationId, TransferCause, Vec2, Waypoint,
};

use super::CargoEnd;
use crate::Zone;
use crate::context::ZoneContext;
use crate::space::DockHost;

const JETTISON_SPEED_M_S: f64 = 5.0;
const JETSAM_LASTS_S: f64 = 120.0;
/// A zone with this many loose lots lets no more drift, so that no pilot can fill it with them.
const MAX_LOOSE_LOTS: usize = 256;

impl Zone {
    /// The answer is the same whether the ship is another's or is not here, so that nothing hidden
    /// is given away.
    pub(crate) fn check_owner(&self, ship: Id, player: Id) -> Result<(), Rejection> {
        if self.player_of(ship) == Some(player) { Ok(()) } else { Err(Rejection::Moved) }
    }

    pub(crate) fn check_no_guests(&self, ship: Id) -> Result<(), Rejection> {
        self.guests_of(DockHost::Ship(ship)).next().map_or(Ok(()), |_| Err(Rejection::HasGuests))
    }

    /// The station at which a player's ship is docked.
    fn station_of(&self, ship: Id, player: Id) -> Result<StationId, Rejection> {
        self.check_owner(ship, player)?;
        match self.host_of(ship) {
            Some(DockHost::Station(station)) => Ok(self.stations[station].id),
            Some(DockHost::Ship(_)) | None => Err(Rejection::NotDocked),
        }
    }

    /// Takes all that is listed out of a ship's hold, or else nothing.
    pub(crate) fn take_cargo(
        &mut self,
        ship: Id,
        list: &CargoList,
        context: &mut ZoneContext,
    ) -> Result<Cargo, Rejection> {
        self.furnish_if_parked(ship, context);
        self.with_hold(ship, context, |_, hold| {
            let has_items = list.items.iter().all(|&id| hold.find(id).is_some());
            hold.take_listed(list).ok_or(if has_items {
                Rejection::OutOfStock
            } else {
                Rejection::NoSuchItem
            })
        })
    }

    /// Puts all of the lots into a ship's hold, or else none.
    pub(crate) fn stow_all(
        &mut self,
        ship: Id,
        lots: impl IntoIterator<Item = Lot>,
        context: &mut ZoneContext,
    ) -> Result<(), Rejection> {
        self.furnish_if_parked(ship, context);
        let designs = context.designs();
        self.with_hold(ship, context, |frame, hold| {
            let mut filled = hold.clone();
            if !lots.into_iter().all(|lot| designs.stow(frame, &mut filled, &lot)) {
                return Err(Rejection::NoRoom);
            }
            *hold = filled;
            Ok(())
        })
    }

    /// Takes a docked ship out of the zone, and tells its owner.
    pub(crate) fn take_docked_ship(&mut self, id: Id, context: &mut ZoneContext) -> PackedShip {
        let ship = self.parked.remove(&id).expect("it is docked").ship;
        self.departures.forget(id, Rejection::Moved, context);
        context.output.mail.extend(ship.owner.map(|owner| (owner, Mail::ShipLost(id))));
        ship
    }

    /// Adds all that a player asks for to the collection, or else nothing.
    pub(super) fn collect(
        &mut self,
        player: Id,
        collection: &mut Collection,
        context: &mut ZoneContext,
    ) -> Result<(), Rejection> {
        let Collection { assets, from_hold, ships, .. } = collection;
        let mut station = assets.parcel.as_ref().map(|parcel| parcel.station);
        for &ship in from_hold.iter().map(|(ship, _)| ship).chain(&*ships) {
            let docked_at = self.station_of(ship, player)?;
            if *station.get_or_insert(docked_at) != docked_at {
                return Err(Rejection::Scattered);
            }
        }
        ships.iter().try_for_each(|&ship| self.check_no_guests(ship))?;
        let cargo = match from_hold {
            Some((ship, list)) => self.take_cargo(*ship, list, context)?,
            None => Cargo::default(),
        };
        let station = station.expect("a collection names a ship");
        let parcel =
            assets.parcel.get_or_insert_with(|| Parcel::of_cargo(station, Cargo::default()).into());
        parcel.cargo.add(cargo);
        parcel.ships.extend(ships.iter().map(|&ship| self.take_docked_ship(ship, context)));
        Ok(())
    }

    /// Stows a parcel's cargo in a player's ship, or else sends it to the player's hangar.
    pub(super) fn stow_parcel(
        &mut self,
        player: Id,
        command_id: Option<CommandId>,
        ship: Id,
        parcel: Parcel,
        context: &mut ZoneContext,
    ) {
        let is_in_reach = match command_id {
            Some(_) => self.station_of(ship, player).and_then(|station| {
                if station == parcel.station { Ok(()) } else { Err(Rejection::NotDocked) }
            }),
            None => self.check_owner(ship, player),
        };
        let result = is_in_reach.and_then(|()| self.stow_all(ship, parcel.cargo.lots(), context));
        if result.is_err() {
            let delivery = Delivery { assets: Assets::of_parcel(parcel), ship: None };
            context.send_player_mail(player, PlayerMail::Deliver(delivery));
        }
        if let Some(command_id) = command_id {
            context.settle(command_id, result.map(|()| CommandOutput::Done).map_err(Into::into));
        }
    }

    /// Docks the ships of a parcel that has nothing else in it.
    pub(super) fn berth_parcel(&mut self, parcel: Parcel, context: &mut ZoneContext) {
        let station = self.find_station(parcel.station).expect("the chart says where it is");
        for ship in parcel.ships {
            self.put_in_station(ship, station, context);
        }
    }

    pub(super) fn grant_to_hangar(
        &mut self,
        player: Id,
        station: StationId,
        grant: HangarGrant,
        context: &mut ZoneContext,
    ) -> CommandOutput {
        let (lot, output) = match grant {
            HangarGrant::Goods(good, units) => {
                context.ledger().goods_produced.put(&good, units);
                (Lot::Stack { good, units }, CommandOutput::Done)
            }
            HangarGrant::Item(kind, quality) => {
                let item = self.make_item(&kind, quality, context);
                let output = CommandOutput::named(item.id);
                (Lot::Item(item), output)
            }
        };
        let hangar = CargoEnd { owner: Some(player), ship: None };
        context.log_cargo(TransferCause::Grant, CargoEnd::BACKEND, hangar, &lot);
        let mut cargo = Cargo::default();
        cargo.put(lot);
        let assets = Assets::of_parcel(Parcel::of_cargo(station, cargo));
        context.send_player_mail(player, PlayerMail::Deliver(Delivery { assets, ship: None }));
        output
    }

    /// Throws cargo out of a player's ship. It drifts if the ship is flying, and is gone otherwise.
    pub(crate) fn jettison(
        &mut self,
        player: Id,
        ship: Id,
        list: &CargoList,
        context: &mut ZoneContext,
    ) -> Result<CommandOutput, Rejection> {
        self.check_owner(ship, player)?;
        let cargo = self.take_cargo(ship, list, context)?;
        let units = cargo.lots().map(|lot| lot.units()).sum();
        let mut rng = context.rng(ship, "jettison");
        for lot in cargo.lots() {
            let flying = self.live.as_mut().and_then(|live| Some((live.place_of(ship)?, live)));
            match flying.filter(|(_, live)| live.loose_objects.tags().count() < MAX_LOOSE_LOTS) {
                Some((place, live)) => {
                    let position = live.scene().bodies.position(live.body(place));
                    let velocity = Vec2::from_angle(rng.between(0.0, TAU)) * JETTISON_SPEED_M_S;
                    let tag = context.tag(ship, "jetsam", live.loose_objects.tags().count() as u32);
                    let start = Waypoint { position, velocity };
                    live.loose_objects.add(start, JETSAM_LASTS_S, lot, Some(player), tag);
                }
                None => context.ledger().write_off(&lot),
            }
        }
        context.emit(|zone| Event::Jettisoned { ship, zone, units });
        Ok(CommandOutput::Done)
    }
}
