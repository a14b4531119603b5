//! What a zone shows to observers. This module only reads, so watching changes nothing.

mod visibility;

use visibility::Tag;

use std::borrow::Cow;

use orrery_kernel::{Helpers, Id, Tick, TickRate};
use orrery_model::sight::{
    BodyView, Occupants, Orbit, ShipView, StationMarket, Traffic, VesselStatus, VesselView,
    ZoneView,
};
use orrery_model::{Chart, Details, FactionId, Goods, Name, PackedShip, Vec2, player_behind};
use orrery_physics::Rail;
use orrery_ships::Designs;

use crate::context::ZoneContext;
use crate::live::DetailReader;
use crate::live::Live;
use crate::players::Controller;
use crate::space::{Charted, gate_position};
use crate::space::{DockHost, Parked};
use crate::stations::Structure;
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

fn orbit(Rail { radius_m, period_s, phase }: Rail) -> Orbit {
    [radius_m, period_s, phase]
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

    pub fn zone_view(&self, players: &[Id], has_every_status: bool) -> ZoneView {
        let zone = &*self.zone;
        let context = &self.context;
        let has_status =
            |player: Option<Id>| has_every_status || player.is_some_and(|it| players.contains(&it));
        let mut all = Vec::with_capacity(zone.ships().count() + zone.stations.len());
        all.extend(zone.parked.values().map(|it| self.parked(it, has_status(it.ship.player()))));
        match &zone.live {
            Some(live) => {
                all.extend((0..live.ships.len()).map(|place| self.flying(live, place, has_status)))
            }
            None => {
                all.extend((0..zone.stations.len()).filter_map(|it| self.station_off_screen(it)))
            }
        }
        all.sort_by_key(|(vessel, _)| vessel.id);
        let flying = Vec::from_iter((0..all.len()).filter(|&it| all[it].1.place.is_some()));
        let body = |(body, it): (u16, &Charted)| BodyView {
            kind: it.kind,
            radius_m: it.radius_m,
            orbit: it.rail.map(orbit),
            is_depleted: zone.belt.is_depleted(body),
        };
        let exits = context.chart.atlas.system(zone.id).exits.iter();
        ZoneView {
            dilation: zone.live.as_ref().map_or(1, |live| live.dilation()),
            seconds: context.seconds(),
            bodies: (0..).zip(&zone.layout(context).bodies).map(body).collect(),
            gates: exits
                .map(|&to| {
                    (
                        to,
                        gate_position(zone.id, to, context.chart, &context.rules.systems),
                        context.rules.players.gate_radius_m,
                    )
                })
                .collect(),
            has_every_status,
            visibilities: players
                .iter()
                .map(|&player| self.visibility(player, &all, &flying))
                .collect(),
            craft: all.into_iter().map(|it| it.0).collect(),
        }
    }

    fn status(&self, ship: Id, [hull, temperature_k, charge_j]: [f64; 3]) -> VesselStatus {
        let host = self.zone.host_of(ship);
        VesselStatus {
            hull,
            temperature_k,
            charge_j,
            target: None,
            docked_at: if let Some(DockHost::Station(it)) = host {
                Some(self.zone.stations[it].id)
            } else {
                None
            },
            docked_in: if let Some(DockHost::Ship(it)) = host { Some(it) } else { None },
            is_under_orders: self.zone.active_orders.contains_key(&ship),
        }
    }

    fn station(&self, station: usize) -> (orrery_model::StationId, Orbit) {
        (self.zone.stations[station].id, orbit(self.zone.orbit_of(station, &self.context)))
    }

    fn parked(&self, parked: &Parked, has_status: bool) -> (VesselView, Tag) {
        let ship = &parked.ship;
        let designs = self.context.designs();
        let vessel = VesselView {
            id: Some(ship.id),
            station: None,
            faction: ship.faction,
            design: ship.design.clone(),
            radius_m: designs.get(&ship.design).frame().radius_m(),
            motion: parked.position().map(|at| [at, Vec2::ZERO, (-at).direction()]),
            is_firing: false,
            status: has_status.then(|| self.status(ship.id, [designs.hull_of(ship), 0.0, 0.0])),
        };
        (vessel, Tag { player: ship.player(), place: None })
    }

    fn flying(
        &self,
        live: &Live,
        place: usize,
        has_status: impl Fn(Option<Id>) -> bool,
    ) -> (VesselView, Tag) {
        let ship = &live.ships[place];
        let bodies = &live.scene().bodies;
        let body = live.body(place);
        let player = ship.owner.and_then(player_behind);
        let target = ship.track_table.target.map(|it| live.ships[it as usize].id);
        let station = self.zone.station_with_hull(ship.id);
        let is_on_rail = station.is_some() && live.bearer_of(place) == place;
        let vessel = VesselView {
            id: Some(ship.id),
            station: station.map(|it| self.station(it)),
            faction: ship.faction,
            design: ship.design().clone(),
            radius_m: bodies.radius(body),
            motion: (!is_on_rail)
                .then(|| [bodies.position(body), bodies.velocity(body), bodies.facing(body)]),
            is_firing: ship.is_firing(),
            status: has_status(player)
                .then(|| VesselStatus { target, ..self.status(ship.id, ship.vitals()) }),
        };
        (vessel, Tag { player, place: Some(place) })
    }

    fn station_off_screen(&self, place: usize) -> Option<(VesselView, Tag)> {
        let station = &self.zone.stations[place];
        let design = &self.context.rules.stations.design;
        let id = match &station.structure {
            Structure::Wrecked => return None,
            Structure::Packed(hull) => Some(hull.id),
            Structure::New | Structure::Flying(_) => None,
        };
        let vessel = VesselView {
            id,
            station: Some(self.station(place)),
            faction: self.context.chart.station(station.id).owner,
            design: design.clone(),
            radius_m: self.context.designs().get(design).frame().radius_m(),
            motion: None,
            is_firing: false,
            status: None,
        };
        Some((vessel, Tag { player: None, place: None }))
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
