//! The orders that a zone takes, whether it is live or off screen.

mod active;
mod docking;

use crate::stations::ShipRequest;
pub(crate) use active::ActiveOrder;
use active::Goal;

use orrery_kernel::{Id, Sum};
use orrery_model::{
    Event, FactionId, Goods, Hold, Itinerary, Order, OrderKind, PlayerMail, PlayerWarp, Rejection,
    StationId, Tally, player_behind,
};
use orrery_ships::{Design, Frame, Ship};

use crate::Zone;

use crate::context::ZoneContext;
use crate::space::{DockHost, Parked};
use crate::travel::{DepartingFleet, SpawnActor};

/// The number of an order that a zone gives itself, and whose answer it ignores.
pub(crate) const UNANSWERED_ORDER: u32 = u32::MAX;

/// Takes out of a hold all the goods beyond the stores that the ship needs for itself.
pub(crate) fn take_cargo(hold: &mut Hold, stores: &Hold) -> Goods {
    let mut aboard = Goods::default();
    for lot in hold.lots() {
        lot.count(&mut aboard, &mut Tally::default());
    }
    let mut cargo = Goods::default();
    for (good, units) in aboard.iter() {
        let spare = units.saturating_sub(stores.units_of(good));
        if spare > 0 {
            hold.take(good, spare);
            cargo.put(good, spare);
        }
    }
    cargo
}

impl Zone {
    pub(crate) fn obey(&mut self, order: Order, context: &mut ZoneContext, spawn: SpawnActor) {
        let Order { order_id, faction, task, mut credits, .. } = order;
        let time_limit_s = context.rules.stations.longest_errand.0;
        let begin = |zone: &mut Zone, ship, goal, seconds, context: &mut ZoneContext| {
            if !zone.has_drive(ship, context) {
                return Err(Rejection::NoDrive);
            }
            zone.begin_active_order(ship, goal, seconds, order_id, context);
            Ok(None)
        };
        let player = player_behind(order_id.issuer);
        let is_theirs = |zone: &Zone, ship| {
            zone.holds(ship, faction) && (player.is_none() || zone.player_of(ship) == player)
        };
        // `Ok(None)` means that the order is under way, and will be answered when it ends.
        let result = match task {
            _ if task.ship().is_some_and(|it| !is_theirs(self, it)) => Err(Rejection::Moved),
            _ if task.ship().is_some_and(|it| self.journey_of(it).is_some()) => {
                Err(Rejection::Travelling)
            }
            OrderKind::Warp { mut ships, to, routing } => {
                ships.retain(|&ship| is_theirs(self, ship));
                let itinerary = Itinerary::new(to, routing, Some(order_id));
                let fleet = DepartingFleet { ships, faction, journey: None, itinerary };
                self.depart(fleet, &mut credits, context, spawn).map(|()| None)
            }
            OrderKind::PlayerWarp(warp) => {
                let PlayerWarp { mut ships, to, routing, journey, is_at_gate } = *warp;
                ships.retain(|&ship| is_theirs(self, ship));
                let itinerary =
                    Itinerary { is_at_gate, ..Itinerary::new(to, routing, Some(order_id)) };
                let fleet = DepartingFleet { ships, faction, journey: Some(journey), itinerary };
                self.depart(fleet, &mut credits, context, spawn).map(|()| None)
            }
            OrderKind::Build { yard, design, is_imported } => {
                let request = ShipRequest { order_id, faction, design, is_imported };
                self.commission(yard, request, &mut credits, context).map(|()| None)
            }
            OrderKind::Retire { ship } => {
                self.retire(ship, &mut credits, context).map(|()| Some(0))
            }
            OrderKind::Dock { ship, station } => match self.find_station(station) {
                Some(station) => self.approach(ship, DockHost::Station(station), order_id, context),
                None => Err(Rejection::NoSuchStation),
            },
            OrderKind::Board { host, owner, .. } if !self.holds(host, owner) => {
                Err(Rejection::NoSuchStation)
            }
            OrderKind::Board { ship, host, .. } => {
                self.approach(ship, DockHost::Ship(host), order_id, context)
            }
            OrderKind::Load { ship, bid } => self.load(ship, bid, &mut credits, context).map(Some),
            OrderKind::Unload { ship, bid } => {
                self.unload(ship, bid, &mut credits, context).map(Some)
            }
            OrderKind::Release { ship } if self.scuttle_if_crippled(ship, context) => {
                Err(Rejection::Moved)
            }
            OrderKind::Release { ship } => Ok(Some(self.release(ship, context))),
            OrderKind::Undock { ship } => {
                if self.host_of(ship).is_some() {
                    self.undock(ship, context);
                    Ok(Some(0))
                } else {
                    Err(Rejection::NotDocked)
                }
            }
            OrderKind::RideAlong { ship, is_allowed } => match self.host_of(ship) {
                Some(DockHost::Ship(_)) => {
                    self.departures.set_riding(ship, is_allowed);
                    Ok(Some(0))
                }
                Some(DockHost::Station(_)) | None => Err(Rejection::NotDocked),
            },
            OrderKind::Repair { ship } => {
                self.repair(ship, &mut credits, context).map(|()| Some(0))
            }
            OrderKind::Mine { ship, ore } => {
                self.furnish_if_parked(ship, context);
                begin(self, ship, ore.map_or(Goal::Mine, Goal::MineOnly), time_limit_s, context)
            }
            OrderKind::Survey { ship } => begin(self, ship, Goal::Survey, time_limit_s, context),
            OrderKind::Tow { ship, station, orbit_m } => {
                self.check_tow_order(ship, faction, station, context).and_then(|station| {
                    begin(self, ship, Goal::Tow { station, orbit_m }, time_limit_s, context)
                })
            }
            OrderKind::Patrol { ship, shift_s } => {
                begin(self, ship, Goal::Patrol, shift_s, context)
            }
            OrderKind::Visit { ship } => begin(self, ship, Goal::Visit, time_limit_s, context),
        };
        match result.transpose() {
            Some(result) => context.answer(order_id, result, credits),
            None => {
                assert_eq!(credits, 0, "an active order carries no credits");
                if let Some(player) = player {
                    context.send_player_mail(player, PlayerMail::Begun(order_id.number));
                }
            }
        }
    }

    fn holds(&self, ship: Id, faction: FactionId) -> bool {
        self.faction_of(ship) == Some(faction) && self.station_with_hull(ship).is_none()
    }

    /// The design of a ship in this zone, whether it is flying or parked.
    pub(crate) fn design_of<'a>(&self, ship: Id, context: &ZoneContext<'a>) -> &'a Design {
        let parked = self.parked.get(&ship).map(|parked| &parked.ship.design);
        context.designs().get(parked.unwrap_or_else(|| self.flying(ship).design()))
    }

    /// Whether a ship in this zone can move itself. A flying ship is judged as a packed one is, so
    /// that the answer is the same at both levels of detail.
    pub(crate) fn has_drive(&self, ship: Id, context: &ZoneContext) -> bool {
        let designs = context.designs();
        match self.parked.get(&ship) {
            Some(parked) => designs.has_drive(&parked.ship),
            None => designs.has_drive(&self.flying(ship).clone().deactivate()),
        }
    }

    /// Whether a ship in this zone has a weapon that can fire.
    fn is_armed(&self, ship: Id, context: &ZoneContext) -> bool {
        match self.parked.get(&ship) {
            Some(parked) => context.designs().is_armed(&parked.ship),
            None => self.flying(ship).is_armed(context.designs()),
        }
    }

    /// A ship of this zone that is not parked.
    pub(crate) fn flying(&self, ship: Id) -> &Ship {
        self.live.as_ref().and_then(|live| live.ship(ship)).expect("the zone holds the ship")
    }

    fn check_tow_order(
        &self,
        tug: Id,
        faction: FactionId,
        station: StationId,
        context: &ZoneContext,
    ) -> Result<usize, Rejection> {
        let place = self.find_station(station).ok_or(Rejection::NoSuchStation)?;
        let station_kg = context.designs().get(&context.rules.stations.design).rating.mass_kg;
        let tows_kg = match self.parked.get(&tug) {
            Some(parked) => context.designs().frame_of(&parked.ship).tows_kg,
            None => self.flying(tug).frame().tows_kg,
        };
        match tows_kg {
            _ if context.chart.station(station).owner != faction => Err(Rejection::NoClearance),
            Some(max_kg) if max_kg >= station_kg => Ok(place),
            _ => Err(Rejection::Unequipped),
        }
    }

    /// Frees a ship for other work, and returns the number of units that it jettisoned.
    fn release(&mut self, ship: Id, context: &mut ZoneContext) -> u64 {
        self.end_active_order(ship, Err(Rejection::Superseded), context);
        self.undock(ship, context);
        let stores = self.design_of(ship, context).stores();
        let lost = self.with_hold(ship, context, |_, hold| take_cargo(hold, stores));
        let units = lost.total();
        if units > 0 {
            context.ledger().goods_destroyed.add(&lost);
            context.emit(|zone| Event::Jettisoned { ship, zone, units });
        }
        units
    }

    /// Calls `change` on the hold of a ship in this zone, whether it is flying or parked.
    pub(crate) fn with_hold<T>(
        &mut self,
        ship: Id,
        context: &ZoneContext,
        change: impl FnOnce(&Frame, &mut Hold) -> T,
    ) -> T {
        if let Some(Parked { ship, .. }) = self.parked.get_mut(&ship) {
            return change(&context.designs().frame_of(ship), &mut ship.hold);
        }
        let live = self.live();
        let place = live.place_of(ship).expect("the zone holds the ship");
        live.ships[place].with_hold(context.designs(), change)
    }
}
