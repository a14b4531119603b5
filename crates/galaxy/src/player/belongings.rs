//! A player's hangars, what it hands over, what it is delivered, and its deals with stations.

use orrery_kernel::Id;
use orrery_model::service::Caller;
use orrery_model::{
    Assets, Cargo, CargoList, CargoSource, Collection, CollectionPurpose, CommandId, CommandOutput,
    Deal, Delivery, Handover, Parcel, PlayerMail, Rejection, ServiceCall, ServiceMail,
    ServiceMessage, ShipHolder, StationId, Turn,
};

use super::Player;
use crate::Galaxy;
use crate::transfers::write_off;

/// A player whose hangars have this many lots in all can store no more. Deliveries are never
/// turned away.
const MAX_STORED_LOTS: usize = 1000;

impl Player {
    /// Sets aside all that a handover names, or else nothing, and then goes on with the purpose.
    pub(super) fn gather(
        &mut self,
        command_id: CommandId,
        Handover { credits, cargo, ships }: Handover,
        purpose: CollectionPurpose,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let stored: usize = self.player_state.hangars.values().map(Cargo::lot_count).sum();
        if matches!(purpose, CollectionPurpose::Store) && stored >= MAX_STORED_LOTS {
            return Err(Rejection::NoRoom);
        }
        let (from_hold, from_hangar) = match cargo {
            Some((CargoSource::Ship(ship), list)) => (Some((ship, list)), None),
            Some((CargoSource::Hangar(station), list)) => (None, Some((station, list))),
            None => (None, None),
        };
        let mut zone = None;
        for &ship in from_hold.iter().map(|(ship, _)| ship).chain(&ships) {
            let here = self.zone_of(ship)?;
            if *zone.get_or_insert(here) != here {
                return Err(Rejection::Scattered);
            }
        }
        if credits > self.player_state.credits {
            return Err(Rejection::NoCredits);
        }
        let parcel =
            from_hangar.map(|(station, list)| self.take_stored(station, &list)).transpose()?;
        let assets = Assets { credits: self.pay(credits)?, parcel: parcel.map(Box::new) };
        let collection = Collection { command_id, purpose, assets, from_hold, ships };
        match zone {
            Some(zone) => PlayerMail::Collect(Box::new(collection)).send(zone.actor(), turn),
            None => self.finish_collection(collection, Ok(()), galaxy, turn),
        }
        Ok(())
    }

    pub(super) fn finish_collection(
        &mut self,
        collection: Collection,
        result: Result<(), Rejection>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let Collection { command_id, purpose, assets, from_hold, .. } = collection;
        let source_ship = from_hold.map(|(ship, _)| ship);
        let has_room = match purpose {
            CollectionPurpose::Offer { .. } => self.check_room_for_offer(turn),
            CollectionPurpose::Store | CollectionPurpose::Call(_) => Ok(()),
        };
        if let Err(rejection) = result.and(self.check_active()).and(has_room) {
            self.take_delivery(Delivery { assets, ship: source_ship }, turn);
            return self.settle(command_id, Err(rejection.into()), turn);
        }
        match purpose {
            CollectionPurpose::Store => {
                self.take_delivery(Delivery { assets, ship: None }, turn);
                self.settle(command_id, Ok(CommandOutput::Done), turn);
            }
            CollectionPurpose::Call(ServiceCall { to, data, ship, trace }) => {
                let caller = Caller::Pilot(self.as_pilot(ship, turn));
                let message =
                    ServiceMessage::Call { command_id, caller, data, assets, source_ship };
                let to = galaxy.services().address_for(turn.id(), to);
                ServiceMail { to, message, trace }.send(turn);
            }
            CollectionPurpose::Offer { to, price } => {
                self.make_offer(command_id, to, assets, price, turn)
            }
        }
    }

    fn take_stored(&mut self, station: StationId, list: &CargoList) -> Result<Parcel, Rejection> {
        let hangars = &mut self.player_state.hangars;
        let missing =
            if list.goods.is_empty() { Rejection::NoSuchItem } else { Rejection::OutOfStock };
        let cargo =
            hangars.get_mut(&station).and_then(|hangar| hangar.take(list)).ok_or(missing)?;
        if hangars[&station].is_empty() {
            hangars.remove(&station);
        }
        Ok(Parcel::of_cargo(station, cargo))
    }

    pub(super) fn retrieve(
        &mut self,
        command_id: CommandId,
        ship: Id,
        station: StationId,
        list: &CargoList,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let zone = self.zone_of(ship)?;
        let parcel = Box::new(self.take_stored(station, list)?);
        PlayerMail::Stow { command_id: Some(command_id), ship, parcel }.send(zone.actor(), turn);
        Ok(())
    }

    /// Takes credits and things. What goes to a deleted player leaves the galaxy.
    pub(super) fn take_delivery(&mut self, Delivery { assets, ship }: Delivery, turn: &mut Turn) {
        let own = &mut self.player_state;
        own.credits += assets.credits;
        let Some(parcel) = assets.parcel else { return };
        if own.is_deleted {
            return write_off(Assets::of_parcel(*parcel), turn);
        }
        let Parcel { station, cargo, mut ships } = *parcel;
        if !ships.is_empty() {
            for ship in &mut ships {
                ship.owner = Some(turn.id());
                ship.faction = own.faction;
            }
            let parcel = Box::new(Parcel { station, cargo: Cargo::default(), ships });
            PlayerMail::Berth(parcel).send(turn.chart().station(station).zone.actor(), turn);
        }
        match ship.and_then(|ship| Some((ship, own.ships.get(&ship)?.holder))) {
            _ if cargo.is_empty() => {}
            Some((ship, ShipHolder::Zone(zone))) => {
                let parcel = Box::new(Parcel::of_cargo(station, cargo));
                PlayerMail::Stow { command_id: None, ship, parcel }.send(zone.actor(), turn);
            }
            Some((_, ShipHolder::Journey(_))) | None => {
                own.hangars.entry(station).or_default().add(cargo)
            }
        }
    }

    pub(super) fn empty_hangars(&mut self, turn: &mut Turn) {
        for (station, cargo) in std::mem::take(&mut self.player_state.hangars) {
            write_off(Assets::of_parcel(Parcel::of_cargo(station, cargo)), turn);
        }
    }

    /// Sends a deal to its zone, with the most that it could cost.
    pub(super) fn deal(
        &mut self,
        command_id: CommandId,
        deal: Deal,
        limit: Option<u64>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let chart = turn.chart();
        let (zone, dearest) = match &deal {
            Deal::BuyItem { ship, .. } => (self.zone_of(*ship)?, limit.unwrap_or(u64::MAX)),
            Deal::SellItem { ship, .. } | Deal::SellShip { ship } => (self.zone_of(*ship)?, 0),
            Deal::Jettison { ship, .. } => {
                match self.player_state.ships.get(ship).map(|it| it.holder) {
                    Some(ShipHolder::Zone(zone)) => (zone, 0),
                    _ => (self.zone_of(*ship)?, 0),
                }
            }
            Deal::BuyShip { station, .. } if !chart.has_station(*station) => {
                return Err(Rejection::NoSuchStation);
            }
            Deal::BuyShip { station, .. } if !chart.may_dock(self.as_visitor(turn), *station) => {
                return Err(Rejection::NoClearance);
            }
            Deal::BuyShip { station, design } => (
                chart.station(*station).zone,
                galaxy.rules().price_of_ship(design).ok_or(Rejection::NotTraded)?,
            ),
        };
        let payment = Assets::of_credits(self.pay(dearest.min(self.player_state.credits))?);
        let faction = self.player_state.faction;
        PlayerMail::Deal { command_id, faction, deal, payment }.send(zone.actor(), turn);
        Ok(())
    }
}
