//! Describes all that is in a zone, for the gateways to share out among their clients.

use std::collections::BTreeMap;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{
    BodyView, CockpitView, LooseView, MissileView, Orbit, VesselStatus, VesselView, ZoneView,
};
use orrery_model::{Name, StationId, Vec2, player_behind};
use orrery_physics::Rail;
use orrery_ships::Ship;

use super::ZoneReader;
use crate::live::Live;
use crate::space::{Charted, DockHost, Parked, gate_position};
use crate::stations::Structure;

fn orbit(Rail { radius_m, period_s, phase }: Rail) -> Orbit {
    [radius_m, period_s, phase]
}

/// A hull that is not quite gone still shows a hundredth.
fn hundredths(hull: f64) -> u8 {
    (hull * 100.0).ceil().min(100.0) as u8
}

/// Describes a zone's ships and stations.
struct VesselLister<'a> {
    reader: &'a ZoneReader<'a>,
    /// The players that were asked for, ascending.
    players: &'a [Id],
    has_every_status: bool,
    designs: Vec<(Name, f64)>,
    design_indices: BTreeMap<&'a Name, u32>,
}

impl ZoneReader<'_> {
    /// `players` must ascend.
    pub fn zone_view(
        &self,
        players: &[Id],
        has_every_status: bool,
        effects_from: Tick,
    ) -> ZoneView {
        let zone = &*self.zone;
        let context = &self.context;
        let live = zone.live.as_deref();
        let mut lister = VesselLister {
            reader: self,
            players,
            has_every_status,
            designs: Vec::new(),
            design_indices: BTreeMap::new(),
        };
        let craft = lister.all();
        let body = |(body, it): (u16, &Charted)| BodyView {
            kind: it.kind,
            radius_m: it.radius_m,
            orbit: it.rail.map(orbit),
            well: it.well(&context.rules.systems),
            is_depleted: zone.belt.is_depleted(body),
        };
        let gate = |&to| {
            let position = gate_position(zone.id, to, context.chart, &context.rules.systems);
            (to, position, context.rules.players.gate_radius_m)
        };
        ZoneView {
            dilation: live.map_or(1, Live::dilation),
            clock: context.now.0 - context.lag,
            bodies: (0..).zip(&zone.layout(context).bodies).map(body).collect(),
            gates: context.chart.atlas.system(zone.id).exits.iter().map(gate).collect(),
            designs: lister.designs,
            missiles: live.map_or(Vec::new(), missiles),
            loose: live.map_or(Vec::new(), loose_lots),
            effects: live.iter().flat_map(|it| it.effects_from(effects_from)).copied().collect(),
            has_every_status,
            players: self.knowledge_of(players, &craft),
            craft,
        }
    }
}

fn missiles(live: &Live) -> Vec<MissileView> {
    let all = live.scene().missiles();
    all.map(|(shot, position, velocity)| MissileView {
        tag: shot.tag,
        shooter: shot.shooter,
        position,
        velocity,
    })
    .collect()
}

fn loose_lots(live: &Live) -> Vec<LooseView> {
    let all = live.loose_objects.iter().zip(live.loose_objects.tags());
    all.map(|((at, lot), tag)| LooseView {
        tag,
        kind: lot.kind().clone(),
        position: at.position,
        velocity: at.velocity,
    })
    .collect()
}

impl<'a> VesselLister<'a> {
    fn all(&mut self) -> Vec<VesselView> {
        let zone = &*self.reader.zone;
        let mut all = Vec::from_iter(zone.parked.values().map(|it| self.parked(it)));
        match &zone.live {
            Some(live) => all.extend((0..live.ships.len()).map(|place| self.flying(live, place))),
            None => {
                all.extend((0..zone.stations.len()).filter_map(|it| self.station_off_screen(it)))
            }
        }
        all.sort_by_key(|vessel| vessel.id);
        all
    }

    fn design_index(&mut self, design: &'a Name) -> u32 {
        *self.design_indices.entry(design).or_insert_with(|| {
            let radius_m = self.reader.context.designs().get(design).frame().radius_m();
            self.designs.push((design.clone(), radius_m));
            self.designs.len() as u32 - 1
        })
    }

    fn is_asked_for(&self, player: Option<Id>) -> bool {
        player.is_some_and(|it| self.players.binary_search(&it).is_ok())
    }

    fn status(
        &self,
        ship: Id,
        [hull, temperature_k, charge_j]: [f64; 3],
        target: Option<Id>,
    ) -> Box<VesselStatus> {
        let zone = &*self.reader.zone;
        let (docked_at, docked_in) = match zone.host_of(ship) {
            Some(DockHost::Station(station)) => (Some(zone.stations[station].id), None),
            Some(DockHost::Ship(host)) => (None, Some(host)),
            None => (None, None),
        };
        let is_under_orders = zone.active_orders.contains_key(&ship);
        Box::new(VesselStatus {
            hull,
            temperature_k,
            charge_j,
            target,
            docked_at,
            docked_in,
            is_under_orders,
        })
    }

    fn station(&self, station: usize) -> Box<(StationId, Orbit)> {
        let ZoneReader { zone, context } = self.reader;
        Box::new((zone.stations[station].id, orbit(zone.orbit_of(station, context))))
    }

    fn parked(&mut self, parked: &'a Parked) -> VesselView {
        let ship = &parked.ship;
        let hull = self.reader.context.designs().hull_of(ship);
        let has_status = self.has_every_status || self.is_asked_for(ship.player());
        VesselView {
            id: Some(ship.id),
            station: None,
            faction: ship.faction,
            player: ship.player(),
            design: self.design_index(&ship.design),
            motion: parked.position().map(|at| [at, Vec2::ZERO, (-at).direction()]),
            is_firing: false,
            hull: hundredths(hull),
            is_shielded: false,
            status: has_status.then(|| self.status(ship.id, [hull, 0.0, 0.0], None)),
            cockpit: None,
        }
    }

    fn flying(&mut self, live: &'a Live, place: usize) -> VesselView {
        let ship = &live.ships[place];
        let bodies = &live.scene().bodies;
        let body = live.body(place);
        let player = ship.owner.and_then(player_behind);
        let is_asked_for = self.is_asked_for(player);
        let target = || ship.track_table.target.map(|it| live.roster()[it as usize].id);
        let station = self.reader.zone.station_with_hull(ship.id);
        let is_on_rail = station.is_some() && live.bearer_of(place) == place;
        VesselView {
            id: Some(ship.id),
            station: station.map(|it| self.station(it)),
            faction: ship.faction,
            player,
            design: self.design_index(ship.design()),
            motion: (!is_on_rail)
                .then(|| [bodies.position(body), bodies.velocity(body), bodies.facing(body)]),
            is_firing: ship.is_firing(),
            hull: hundredths(ship.hull()),
            is_shielded: ship.is_shielded(),
            status: (self.has_every_status || is_asked_for)
                .then(|| self.status(ship.id, ship.vitals(), target())),
            cockpit: is_asked_for.then(|| self.cockpit(ship, live.roster()[place].is_carried)),
        }
    }

    fn cockpit(&self, ship: &Ship, is_carried: bool) -> Box<CockpitView> {
        let mut cockpit = Box::new(ship.cockpit_view());
        cockpit.flight.is_carried = is_carried;
        self.reader.zone.present_players.describe_helm(ship.id, &mut cockpit.controls);
        cockpit
    }

    fn station_off_screen(&mut self, place: usize) -> Option<VesselView> {
        let ZoneReader { zone, context } = self.reader;
        let station = &zone.stations[place];
        let (id, hull) = match &station.structure {
            Structure::Wrecked => return None,
            Structure::Packed(hull) => (Some(hull.id), context.designs().hull_of(hull)),
            Structure::New | Structure::Flying(_) => (None, 1.0),
        };
        Some(VesselView {
            id,
            station: Some(self.station(place)),
            faction: context.chart.station(station.id).owner,
            player: None,
            design: self.design_index(&context.rules.stations.design),
            motion: None,
            is_firing: false,
            hull: hundredths(hull),
            is_shielded: false,
            status: None,
            cockpit: None,
        })
    }
}
