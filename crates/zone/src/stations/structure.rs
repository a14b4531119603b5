//! A station as a thing in space: its hull, its orbit, and the security around it.

use orrery_kernel::{Id, Sum};
use orrery_model::{Event, Goods, PackedShip, Security, StationId, Timer, Vec2};
use orrery_physics::{Kinematic, Rail};
use serde::{Deserialize, Serialize};

use crate::context::ZoneContext;
use crate::{Station, Zone};

/// The state of a station's hull.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) enum Structure {
    /// The hull is as its design says, and has never been in a live zone.
    #[default]
    New,
    Packed(Box<PackedShip>),
    /// The hull is among the live zone's ships, under this id.
    Flying(Id),
    Wrecked,
}

impl Station {
    pub(crate) fn flying_hull(&self) -> Option<Id> {
        if let Structure::Flying(id) = self.structure { Some(id) } else { None }
    }
}

impl Zone {
    pub(crate) fn orbit_of(&self, station: usize, context: &ZoneContext) -> Rail {
        self.stations[station].orbit.unwrap_or_else(|| self.layout(context).station(station))
    }

    fn new_hull(&self, station: usize, id: Id, context: &ZoneContext) -> PackedShip {
        let owner = context.chart.station(self.stations[station].id).owner;
        PackedShip::new(id, context.rules.stations.design.clone(), owner, None)
    }

    /// Puts a station that is not a wreck among the live zone's ships.
    fn raise_station(
        &mut self,
        station: usize,
        new_id: &mut dyn FnMut() -> Id,
        context: &mut ZoneContext,
    ) {
        self.add_station_hull(station, new_id, context);
        self.live().sort();
    }

    /// Works as [`Self::raise_station`] does, but the ships must be sorted afterwards.
    pub(crate) fn add_station_hull(
        &mut self,
        station: usize,
        new_id: &mut dyn FnMut() -> Id,
        context: &mut ZoneContext,
    ) {
        let hull =
            match std::mem::replace(&mut self.stations[station].structure, Structure::Wrecked) {
                Structure::New => self.new_hull(station, new_id(), context),
                Structure::Packed(hull) => *hull,
                Structure::Wrecked => return,
                Structure::Flying(_) => unreachable!("a station is raised once"),
            };
        self.stations[station].structure = Structure::Flying(hull.id);
        let orbit = self.orbit_of(station, context);
        let live = self.live();
        let body = live.add(hull, orbit.at(context.seconds()).position, context);
        live.carry(body, Some(Kinematic::Rail(orbit)));
    }

    pub(crate) fn wreck(&mut self, station: usize, context: &mut ZoneContext) {
        self.stations[station].structure = Structure::Wrecked;
        let due = context.in_seconds(context.rules.stations.rebuild_time.0);
        context.output.timers.push((due, Timer::Rebuild(station as u32)));
    }

    pub(crate) fn rebuild(&mut self, station: usize, id: Id, context: &mut ZoneContext) {
        self.stations[station].structure =
            Structure::Packed(Box::new(self.new_hull(station, id, context)));
        context.emit(|zone| Event::StationRebuilt { station: id, zone });
        if self.live.is_some() {
            self.raise_station(station, &mut || id, context);
        }
    }

    /// Brings the zone's stations into line with the chart.
    pub(crate) fn follow_chart(
        &mut self,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        let claim = context.chart.claim(self.id);
        if self.gates.payee() != claim.owner {
            for station in 0..self.stations.len() {
                self.change_hull_faction(station, context);
                self.open_station(station, context);
            }
            self.change_payee(claim.owner, context);
        }
        for &id in &claim.stations[self.stations.len()..] {
            let place = self.stations.len();
            self.stations.push(new_station(id, place, context));
            if self.live.is_some() {
                self.raise_station(place, new_id, context);
            }
            self.open_station(place, context);
        }
    }

    fn change_hull_faction(&mut self, station: usize, context: &mut ZoneContext) {
        let flying = self.stations[station].flying_hull();
        if let Some(hull) = flying.and_then(|id| self.withdraw(|it| it == id, context).pop()) {
            self.stations[station].structure = Structure::Packed(Box::new(hull));
        }
        let Station { id, structure, .. } = &mut self.stations[station];
        if let Structure::Packed(hull) = structure {
            hull.faction = context.chart.station(*id).owner;
        }
        if let Some(id) = flying {
            self.raise_station(station, &mut || id, context);
        }
    }

    /// The position and the security level of each of the owner's stations whose security is more
    /// than open.
    pub(crate) fn guarded_places(
        &self,
        context: &ZoneContext,
    ) -> impl Iterator<Item = (Vec2, Security)> {
        let owner = context.owner();
        (0..self.stations.len()).filter_map(move |station| {
            let site = context.chart.station(self.stations[station].id);
            let guards = site.security > Security::Open && Some(site.owner) == owner;
            let found = guards
                .then(|| self.find_in_space(crate::space::DockHost::Station(station), context));
            Some((found??.0, site.security))
        })
    }

    pub(crate) fn security_at(&self, point: Vec2, context: &ZoneContext) -> Security {
        security_among(self.guarded_places(context), point, context)
    }
}

pub(crate) fn security_among(
    guarded: impl Iterator<Item = (Vec2, Security)>,
    point: Vec2,
    context: &ZoneContext,
) -> Security {
    let radius = context.rules.stations.security_radius_m;
    guarded.filter(|it| (it.0 - point).length() <= radius).map(|it| it.1).max().unwrap_or_default()
}

/// A station that a game has placed is ready for business. Any other is put together at the rim,
/// and waits there for a tug.
fn new_station(id: StationId, place: usize, context: &mut ZoneContext) -> Station {
    let site = context.chart.station(id);
    let mut stock = Goods::default();
    if site.is_placed {
        let plant = &context.rules.industry.plants[&site.kind];
        for store in &plant.stores {
            stock.put(&store.good, plant.capacity / 2);
        }
        context.ledger().goods_produced.add(&stock);
    }
    let mut station = Station::new(id, stock, context.working());
    if !site.is_placed {
        let systems = &context.rules.systems;
        let rim = Vec2::on_spiral(place + 1).direction() * systems.radius_m;
        station.orbit = Some(Rail::through(rim, systems.orbit_speed_m_s, context.seconds()));
    }
    station
}
