//! A station as a thing in space: its hull, its orbit, and the security around it.

use orrery_kernel::Id;
use orrery_model::{Event, Goods, PackedShip, Security, Timer, Vec2};
use orrery_physics::{Carriage, Rail};
use serde::{Deserialize, Serialize};

use crate::moment::Moment;
use crate::{Station, Zone};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) enum Structure {
    /// As its design says, and never yet seen live.
    #[default]
    New,
    Packed(Box<PackedShip>),
    /// Among the live zone's ships.
    Flying(Id),
    Wrecked,
}

impl Station {
    pub(crate) fn flying_hull(&self) -> Option<Id> {
        if let Structure::Flying(id) = self.structure { Some(id) } else { None }
    }
}

impl Zone {
    pub(crate) fn orbit_of(&self, station: usize, moment: &Moment) -> Rail {
        self.stations[station].orbit.unwrap_or_else(|| self.layout(moment).station(station))
    }

    fn new_hull(&self, station: usize, id: Id, moment: &Moment) -> PackedShip {
        let owner = moment.chart.station(self.stations[station].id).owner;
        PackedShip::new(id, moment.rules.stations.design.clone(), owner, None)
    }

    /// Puts a station that is not a wreck among the live zone's ships.
    pub(crate) fn raise_station(
        &mut self,
        station: usize,
        new_id: &mut dyn FnMut() -> Id,
        moment: &mut Moment,
    ) {
        self.add_station_hull(station, new_id, moment);
        self.live().sort();
    }

    /// As [`Self::raise_station`], but the ships must be sorted afterwards.
    pub(crate) fn add_station_hull(
        &mut self,
        station: usize,
        new_id: &mut dyn FnMut() -> Id,
        moment: &mut Moment,
    ) {
        let hull =
            match std::mem::replace(&mut self.stations[station].structure, Structure::Wrecked) {
                Structure::New => self.new_hull(station, new_id(), moment),
                Structure::Packed(hull) => *hull,
                Structure::Wrecked => return,
                Structure::Flying(_) => unreachable!("a station is raised once"),
            };
        self.stations[station].structure = Structure::Flying(hull.id);
        let (orbit, live) = (self.orbit_of(station, moment), self.live());
        let body = live.add(hull, orbit.at(moment.seconds()).position, moment);
        live.carry(body, Some(Carriage::Rail(orbit)));
    }

    pub(crate) fn wreck(&mut self, station: usize, moment: &mut Moment) {
        self.stations[station].structure = Structure::Wrecked;
        let due = moment.in_seconds(moment.rules.stations.rebuild_time.0);
        moment.record.timers.push((due, Timer::Rebuild(station as u32)));
    }

    pub(crate) fn rebuild(&mut self, station: usize, id: Id, moment: &mut Moment) {
        self.stations[station].structure =
            Structure::Packed(Box::new(self.new_hull(station, id, moment)));
        moment.emit(|zone| Event::StationRebuilt { station: id, zone });
        if self.live.is_some() {
            self.raise_station(station, &mut || id, moment);
        }
    }

    /// Brings the zone's stations into line with the chart.
    pub(crate) fn follow_chart(&mut self, moment: &mut Moment, new_id: &mut dyn FnMut() -> Id) {
        let claim = moment.chart.claim(self.id);
        if self.gates.payee != claim.owner {
            for station in 0..self.stations.len() {
                self.change_flag(station, moment);
                self.open_station(station, moment);
            }
            self.remit(moment);
            self.gates.payee = claim.owner;
        }
        for &id in &claim.stations[self.stations.len()..] {
            // It is put together at the rim, and waits there for a tug.
            let (place, systems) = (self.stations.len(), &moment.rules.systems);
            let rim = Vec2::on_spiral(place + 1).direction() * systems.radius_m;
            let mut station = Station::new(id, Goods::default(), moment.working());
            station.orbit = Some(Rail::through(rim, systems.orbit_speed_m_s, moment.seconds()));
            self.stations.push(station);
            if self.live.is_some() {
                self.raise_station(place, new_id, moment);
            }
            self.open_station(place, moment);
        }
    }

    fn change_flag(&mut self, station: usize, moment: &mut Moment) {
        let flying = self.stations[station].flying_hull();
        if let Some(hull) = flying.and_then(|id| self.withdraw(|it| it == id, moment).pop()) {
            self.stations[station].structure = Structure::Packed(Box::new(hull));
        }
        let Station { id, structure, .. } = &mut self.stations[station];
        if let Structure::Packed(hull) = structure {
            hull.faction = moment.chart.station(*id).owner;
        }
        if let Some(id) = flying {
            self.raise_station(station, &mut || id, moment);
        }
    }

    /// The centres and levels of the owner's stations that are more than open.
    pub(crate) fn guarded_places(&self, moment: &Moment) -> impl Iterator<Item = (Vec2, Security)> {
        let owner = moment.owner();
        (0..self.stations.len()).filter_map(move |station| {
            let site = moment.chart.station(self.stations[station].id);
            let guards = site.security > Security::Open && Some(site.owner) == owner;
            let found =
                guards.then(|| self.find_in_space(crate::berths::Host::Station(station), moment));
            Some((found??.0, site.security))
        })
    }

    pub(crate) fn security_at(&self, point: Vec2, moment: &Moment) -> Security {
        security_among(self.guarded_places(moment), point, moment)
    }
}

pub(crate) fn security_among(
    guarded: impl Iterator<Item = (Vec2, Security)>,
    point: Vec2,
    moment: &Moment,
) -> Security {
    let radius = moment.rules.stations.security_radius_m;
    guarded.filter(|it| (it.0 - point).length() <= radius).map(|it| it.1).max().unwrap_or_default()
}
