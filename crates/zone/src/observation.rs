//! What a zone shows to observers. This module only reads, so watching changes nothing.

mod visibility;
mod zone_view;

use std::borrow::Cow;

use orrery_kernel::{Helpers, Id, Tick, TickRate};
use orrery_model::sight::{ContactScan, Occupants, ShipView, StationMarket, Traffic};
use orrery_model::{Chart, Details, FactionId, Goods, Name, PackedShip, Vec2};
use orrery_ships::Designs;

use crate::context::ZoneContext;
use crate::live::DetailReader;
use crate::players::Controller;
use crate::{Zone, ZoneRules};

/// Reads a zone between two ticks.
pub struct ZoneReader<'a> {
    zone: Cow<'a, Zone>,
    context: ZoneContext<'a>,
}

/// A description of a ship that holds whether the ship is flying, parked or on a journey.
pub struct Vessel {
    pub faction: FactionId,
    pub design: Name,
    /// The share of the hull that is left.
    pub hull: f64,
    /// The goods in the hold, including the ship's own stores.
    pub cargo: Goods,
    pub is_docked: bool,
    pub position: Option<Vec2>,
}

impl Vessel {
    pub fn of(ship: &PackedShip, designs: &Designs) -> Vessel {
        let mut cargo = Goods::default();
        let items = &mut Default::default();
        let unissued =
            designs.get(&ship.design).stores().lots().filter(|_| ship.condition.is_none());
        for lot in ship.hold.lots().chain(unissued) {
            lot.count(&mut cargo, items);
        }
        let faction = ship.faction;
        let design = ship.design.clone();
        let hull = designs.hull_of(ship);
        Vessel { faction, design, hull, cargo, is_docked: false, position: None }
    }
}

impl Zone {
    pub fn traffic(&self) -> Traffic {
        let ships = self.ships().count() as u32;
        let fleets = self.fleets().len() as u32;
        Traffic { ships, fleets, is_live: self.live.is_some() }
    }

    /// Makes a reader of the zone. `reached` is the first tick that has not run.
    pub fn zone_reader<'a>(
        &'a self,
        rules: &'a ZoneRules,
        chart: &'a Chart,
        (seed, tick_rate, reached): (u64, TickRate, Tick),
    ) -> ZoneReader<'a> {
        let now = Tick(reached.0.saturating_sub(1));
        let output = Default::default();
        // Orbits stand still between a dilated zone's steps.
        let lag = self.live.as_ref().map_or(0, |live| live.lag_at(now));
        let context = ZoneContext {
            rules,
            chart,
            helpers: Helpers::NONE,
            zone: self.id,
            seed,
            tick_rate,
            now,
            lag,
            output,
        };
        let mut zone = Cow::Borrowed(self);
        if self.live.as_ref().is_some_and(|live| !live.is_rigged()) {
            zone.to_mut().live().rig(&rules.designs);
            zone.to_mut().mark_trespassers(&context);
        }
        ZoneReader { zone, context }
    }
}

impl ZoneReader<'_> {
    pub fn occupants(&self) -> Occupants {
        let ships = self.zone.ships().map(|(id, faction)| (id, faction, self.zone.player_of(id)));
        Occupants { fleets: self.zone.fleets().collect(), ships: ships.collect() }
    }

    /// Describes a ship in this zone, whether it is flying or parked.
    pub fn vessel(&self, id: Id) -> Option<Vessel> {
        let zone = &*self.zone;
        let designs = self.context.designs();
        if let Some(parked) = zone.parked.get(&id) {
            let is_docked = parked.host().is_some();
            let position = parked.position();
            return Some(Vessel { is_docked, position, ..Vessel::of(&parked.ship, designs) });
        }
        let (live, place) = zone.live.as_ref().and_then(|it| Some((it, it.place_of(id)?)))?;
        let ship = &live.ships[place];
        let bodies = &live.scene().bodies;
        let mut cargo = Goods::default();
        ship.belongings().count(&mut cargo, &mut Default::default());
        Some(Vessel {
            faction: ship.faction,
            design: ship.design().clone(),
            hull: ship.vitals()[0],
            cargo,
            is_docked: false,
            position: Some(bodies.position(live.body(place))),
        })
    }

    pub fn markets(&self) -> Vec<StationMarket> {
        self.zone.stations.iter().map(|it| it.market(&self.context)).collect()
    }

    /// What a ship's sensors know of its contacts. With a player, the ship must be that player's.
    pub fn scans(&self, ship: Id, player: Option<Id>) -> Vec<ContactScan> {
        let may_read = player.is_none() || player == self.zone.player_of(ship);
        let Some(live) = self.zone.live.as_ref().filter(|_| may_read) else { return Vec::new() };
        let tracks = live.ship(ship).into_iter().flat_map(|it| it.track_table.tracks());
        let contacts = tracks.filter(|track| track.is_contact);
        contacts.map(|track| live.ships[track.ship as usize].scan_by(track)).collect()
    }

    /// Shows one ship from the inside. With a player, the ship must be that player's.
    pub fn ship_view(&self, ship: Id, player: Option<Id>) -> Option<ShipView> {
        let zone = &*self.zone;
        let context = &self.context;
        let owner = self.zone.player_of(ship);
        let side = zone.faction_of(ship).filter(|_| player.is_none() || player == owner)?;
        let flying = zone.live.as_ref().and_then(|live| live.ship(ship));
        let mut ship_view = flying.map_or_else(
            || context.designs().ship_view_of(&zone.parked[&ship].ship),
            |it| it.ship_view(context.designs()),
        );
        if let Some(live) = &zone.live {
            let layout = &zone.layout(context);
            let controller = owner.map_or(Controller::Brain(side), Controller::Player);
            let reader =
                DetailReader { zone, live, layout, context, side, controller, notices: &[] };
            ship_view.adverts = reader.actions_of(ship);
            if let Some(place) = live.place_of(ship) {
                ship_view.contacts = live.ships[place]
                    .track_table
                    .contacts()
                    .iter()
                    .map(|&it| live.ships[it as usize].id)
                    .collect();
                ship_view.loose = reader
                    .loose_near(place as u32)
                    .into_iter()
                    .map(|it| (it.lot.kind().clone(), it.position))
                    .collect();
            }
        }
        Some(ship_view)
    }
}
