//! The ships that fly in a live zone, and the phases of a step that move them.

mod piloting;
mod sensing;

use orrery_kernel::{Id, Tick};
use orrery_model::{FactionId, Goods, PackedShip, Turn, Vec2};
use orrery_physics::{Body, Hit, Projectile, Scene, Well};
use orrery_pilot::Seat;
use orrery_ships::{Fading, Ship, Shot};
use serde::{Deserialize, Serialize};

use crate::ZoneRules;
use crate::layout::Layout;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Live {
    /// Bodies are the stations, the planets and the star, then the ships.
    scene: Scene<Shot>,
    fixtures: usize,
    /// By ascending id.
    ships: Vec<Ship>,
    /// For each side that has flown here, by ascending faction.
    seats: Vec<(FactionId, Seat)>,
    rally: Vec2,
    pub next_step: Tick,
    #[serde(skip)]
    scratch: Scratch,
}

/// Derived from the rest, or kept only for its allocation.
#[derive(Default)]
struct Scratch {
    rigged: bool,
    /// Each ship's id and side, packed closely for the loops over other ships.
    roster: Vec<(Id, FactionId)>,
    hits: Vec<Hit<Shot>>,
    sensing: sensing::Scratch,
    piloting: piloting::Scratch,
}

impl Clone for Scratch {
    fn clone(&self) -> Scratch {
        Scratch::default()
    }
}

impl Live {
    pub fn new(layout: &Layout, rally: Vec2, rules: &ZoneRules, turn: &Turn) -> Live {
        let settings = &rules.systems;
        let mut scene = Scene::new(turn.tempo().dt());
        scene.gravity = settings.gravity_m_s2;
        let stations = layout.stations.iter().map(|_| settings.station_radius_m);
        let planets = layout.planets.iter().map(|_| settings.planet_radius_m);
        for radius in stations.chain(planets).chain([settings.star_radius_m]) {
            let (position, velocity, top_speed) = (Vec2::ZERO, Vec2::ZERO, f64::MAX);
            let body =
                scene.add(Body { position, velocity, radius, mass: None, drag: 0.0, top_speed });
            if body >= layout.stations.len() {
                scene.wells.push(Well {
                    centre: position,
                    radius: radius * settings.well_radii,
                    depth: radius * settings.well_depth_radii,
                    exponent: settings.well_exponent,
                });
            }
        }
        let (ships, seats, scratch) = Default::default();
        Live {
            fixtures: scene.bodies.len(),
            scene,
            ships,
            seats,
            rally,
            next_step: turn.now(),
            scratch,
        }
    }

    pub fn ships(&self) -> &[Ship] {
        &self.ships
    }

    fn place_of(&self, id: Id) -> Option<usize> {
        self.ships.binary_search_by_key(&id, |ship| ship.id).ok()
    }

    pub fn ship(&self, id: Id) -> Option<&Ship> {
        Some(&self.ships[self.place_of(id)?])
    }

    pub fn cargo_of(&mut self, id: Id) -> Option<&mut Goods> {
        self.place_of(id).map(|place| &mut self.ships[place].cargo)
    }

    /// Between the surfaces of a flying ship and a station.
    pub fn gap(&self, ship: Id, station: usize) -> f64 {
        let bodies = &self.scene.bodies;
        let ship = self.fixtures + self.place_of(ship).expect("an approaching ship is flying");
        let distance = (bodies.position(ship) - bodies.position(station)).length();
        distance - bodies.radius(ship) - bodies.radius(station)
    }

    /// Adds a ship at rest, facing the rally point. [`Self::sort`] must follow.
    pub fn add(&mut self, packed: PackedShip, position: Vec2, rules: &ZoneRules) {
        let ship = Ship::unpack(packed, (self.rally - position).angle(), &rules.designs);
        let (outfit, velocity) = (ship.outfit(), Vec2::ZERO);
        let (radius, mass, drag) = (outfit.radius_m(), Some(outfit.mass_kg()), outfit.drag_per_s());
        self.scene.add(Body {
            position,
            velocity,
            radius,
            mass,
            drag,
            top_speed: outfit.speed_cap,
        });
        if let Err(place) = self.seats.binary_search_by_key(&ship.faction, |seat| seat.0) {
            let seat = Seat::new(&rules.brains[ship.faction.index()], &rules.registry);
            self.seats.insert(place, (ship.faction, seat));
        }
        self.ships.push(ship);
    }

    pub fn sort(&mut self) {
        self.remove(|_| false);
    }

    /// Adds ships where there is room.
    pub fn launch(&mut self, ships: Vec<PackedShip>, near: Vec2, rules: &ZoneRules) {
        for ship in ships {
            let position = self.scene.clear_spot(near, rules.designs.get(&ship.design).radius_m());
            self.add(ship, position, rules);
        }
        self.sort();
    }

    /// Packs the ships that are `leaving`, and renumbers the others by ascending id.
    pub fn remove(&mut self, leaving: impl Fn(&Ship) -> bool) -> Vec<PackedShip> {
        let fixtures = self.fixtures as u32;
        let staying = (fixtures..).zip(&self.ships).filter(|(_, ship)| !leaving(ship));
        let mut order: Vec<u32> = (0..fixtures).chain(staying.map(|(body, _)| body)).collect();
        order[self.fixtures..].sort_by_key(|&body| self.ships[(body - fixtures) as usize].id);
        let bodies = self.scene.select(&order);
        let renumber = |place: u32| Some(bodies[(fixtures + place) as usize]? - fixtures);

        let left = self.ships.extract_if(.., |ship| leaving(ship)).map(Ship::pack).collect();
        self.ships.sort_by_key(|ship| ship.id);
        for ship in &mut self.ships {
            ship.tracks
                .retain_mut(|track| renumber(track.ship).map(|new| track.ship = new).is_some());
            ship.target = ship.target.and_then(renumber);
        }
        self.list_roster();
        left
    }

    /// Packs every ship, with where it was.
    pub fn land(self) -> impl Iterator<Item = (PackedShip, Vec2)> {
        let bodies = self.scene.bodies;
        (self.fixtures..)
            .zip(self.ships)
            .map(move |(body, ship)| (ship.pack(), bodies.position(body)))
    }

    fn list_roster(&mut self) {
        self.scratch.roster = self.ships.iter().map(|ship| (ship.id, ship.faction)).collect();
    }

    /// After a restore, works out again what the save left out.
    pub fn rig(&mut self, rules: &ZoneRules) {
        if !std::mem::replace(&mut self.scratch.rigged, true) {
            self.ships.iter_mut().for_each(|ship| ship.rig(&rules.designs));
            self.list_roster();
        }
    }

    pub fn ride_rails(&mut self, layout: &Layout, turn: &Turn) {
        let seconds = turn.tempo().seconds(turn.now());
        for (body, rail) in layout.stations.iter().chain(&layout.planets).enumerate() {
            let now = rail.at(seconds);
            self.scene.bodies.set_motion(body, now.position, now.velocity);
            if let Some(planet) = body.checked_sub(layout.stations.len()) {
                self.scene.wells[planet].centre = now.position;
            }
        }
    }

    /// Turns each ship's controls into forces and shots.
    pub fn run_equipment(&mut self, turn: &mut Turn) {
        let dt = turn.tempo().dt();
        let (fading, before) = (Fading::over(dt), self.scene.projectiles_in_flight());
        for (body, ship) in (self.fixtures..).zip(&mut self.ships) {
            ship.fade(fading);
            self.scene.bodies.accelerate(body, ship.thrust(dt));
            let launch = |shot: Shot, muzzle: Vec2, velocity: Vec2| {
                let (position, range_m) = (self.scene.bodies.position(body) + muzzle, shot.range_m);
                let (shooter, payload) = (Some(body), shot);
                self.scene.launch(Projectile { position, velocity, range_m, shooter, payload });
            };
            ship.fire(dt, || turn.dice("scatter").unit(), launch);
        }
        turn.totals().activity.shots += (self.scene.projectiles_in_flight() - before) as u64;
    }

    pub fn move_and_hit(&mut self, turn: &mut Turn) {
        self.scene.step(&mut self.scratch.hits);
        for hit in self.scratch.hits.iter().filter(|hit| hit.body >= self.fixtures) {
            let ship = &mut self.ships[hit.body - self.fixtures];
            ship.suffer(&hit.payload.blow(hit.offset, hit.velocity, hit.range_left_m));
            self.scene.bodies.set_top_speed(hit.body, ship.outfit().speed_cap);
            turn.totals().activity.hits += 1;
        }
    }
}
