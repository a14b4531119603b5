//! Logs the ships, cargo and tolls that change hands in a zone.

use orrery_kernel::Id;
use orrery_model::{Event, FactionId, Lot, PackedShip, TransferCause, Turn, ZoneId, player_behind};

use crate::Zone;
use crate::context::ZoneContext;

/// Where cargo comes from, or where it goes.
#[derive(Clone, Copy)]
pub(crate) struct CargoEnd {
    pub owner: Option<Id>,
    pub ship: Option<Id>,
}

impl CargoEnd {
    /// A backend, which makes what it grants and destroys what it takes.
    pub const BACKEND: CargoEnd = CargoEnd { owner: None, ship: None };

    /// The stores of a zone's stations.
    pub fn stations_of(zone: ZoneId) -> CargoEnd {
        CargoEnd { owner: Some(zone.actor()), ship: None }
    }

    pub fn is_players(self) -> bool {
        self.owner.and_then(player_behind).is_some()
    }
}

impl ZoneContext<'_> {
    /// Whom events name as a ship's owner. A ship without an owner is its government's.
    pub fn owner_or_government(&self, owner: Option<Id>, faction: FactionId) -> Id {
        owner.unwrap_or(self.chart.government(faction))
    }

    /// Logs that a ship has come to the owner that it now has.
    pub fn log_ship(&mut self, cause: TransferCause, giver: Option<Id>, ship: &PackedShip) {
        let receiver = self.owner_or_government(ship.owner, ship.faction);
        let design = ship.design.clone();
        let faction = Some(self.chart.faction_name(ship.faction));
        let ship = ship.id;
        self.emit(|zone| Event::ShipTransferred {
            giver,
            receiver,
            cause,
            ship,
            design,
            zone,
            faction,
        });
    }

    /// Logs that credits have changed hands here, unless there are none.
    pub fn log_credits(&mut self, cause: TransferCause, giver: Id, receiver: Id, credits: u64) {
        let giver = Some(giver);
        let receiver = Some(receiver);
        if credits > 0 {
            self.emit(|zone| Event::CreditsTransferred {
                giver,
                receiver,
                cause,
                credits,
                zone: Some(zone),
            });
        }
    }

    /// Logs that cargo has moved, unless it has kept its owner.
    pub fn log_cargo(&mut self, cause: TransferCause, from: CargoEnd, to: CargoEnd, lot: &Lot) {
        if from.owner == to.owner {
            return;
        }
        let item = if let Lot::Item(item) = lot { Some(item.id.to_string().into()) } else { None };
        self.emit(|zone| Event::CargoTransferred {
            giver: from.owner,
            receiver: to.owner,
            cause,
            good: lot.kind().clone(),
            units: lot.units(),
            item,
            from_ship: from.ship,
            to_ship: to.ship,
            zone,
        });
    }
}

impl Zone {
    /// The hold of a ship that is in this zone, as one end of a transfer.
    pub(crate) fn cargo_end(&self, id: Id, context: &ZoneContext) -> CargoEnd {
        let parked = self.parked.get(&id).map(|it| (it.ship.owner, it.ship.faction));
        let flying = || self.live.as_ref()?.ship(id).map(|ship| (ship.owner, ship.faction));
        let (owner, faction) = parked.or_else(flying).expect("the zone holds the ship");
        CargoEnd { owner: Some(context.owner_or_government(owner, faction)), ship: Some(id) }
    }

    /// Logs the toll of a fleet that has left, if a player pays it or receives it.
    #[inline]
    pub(crate) fn log_toll(&self, fleet: Id, credits: u64, turn: &mut Turn) {
        if credits == 0 {
            return;
        }
        let chart = turn.chart();
        let payer = player_behind(fleet);
        let keeper = chart.claim(self.id).keeper;
        if payer.is_none() && keeper.is_none() {
            return;
        }
        let payee = self.gates.payee().or(chart.owner(self.id));
        turn.emit(Event::CreditsTransferred {
            giver: payer.or(Some(fleet)),
            receiver: keeper.or(payee.map(|faction| chart.government(faction))),
            cause: TransferCause::Toll,
            credits,
            zone: Some(chart.zone_name(self.id)),
        });
    }
}
