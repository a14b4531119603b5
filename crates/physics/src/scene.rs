//! One zone's bodies and projectiles, and the order of a physics step.

use orrery_kernel::Helpers;
use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::broad_phase::BroadPhase;
use crate::clearance::Clearance;
use crate::kinematic::KinematicBodies;
use crate::missiles::Missile;
use crate::projectiles::{FirstHit, NOBODY, Projectiles};
use crate::{Bodies, Body, Collision, Guidance, Hit, Kinematic, Projectile, Well, wells};

/// How many flights one thread traces before it looks for more work.
const FLIGHTS_PER_JOB: usize = 512;

/// A part of the search for what touches in a step. No part changes what another reads.
enum Search<'a> {
    Contacts(&'a mut Vec<Collision>),
    /// The flights from this index on. The rays are counted before the straight shots.
    Flights(usize, &'a mut [FirstHit]),
}

/// Everything that can touch in one zone. `T` is what a projectile carries.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scene<T> {
    dt: f64,
    pub bodies: Bodies,
    carried: KinematicBodies,
    projectiles: Projectiles<T>,
    missiles: Vec<Missile<T>>,
    pub wells: Vec<Well>,
    /// Scales the pull of the wells.
    pub gravity: f64,
    /// The rays to cast in the coming step.
    #[serde(skip, default = "Vec::new")]
    rays: Vec<Projectile<T>>,
    #[serde(skip)]
    broad: BroadPhase,
    #[serde(skip)]
    contacts: Vec<Collision>,
    #[serde(skip)]
    first_hits: Vec<FirstHit>,
    #[serde(skip)]
    new_index: Vec<Option<u32>>,
    #[serde(skip)]
    clearance: Clearance,
}

impl<T: Copy + Sync> Scene<T> {
    /// An empty scene that steps by `dt` seconds.
    pub fn new(dt: f64) -> Self {
        Scene {
            dt,
            bodies: Bodies::default(),
            carried: KinematicBodies::default(),
            projectiles: Projectiles::new(),
            missiles: Vec::new(),
            wells: Vec::new(),
            gravity: 1.0,
            rays: Vec::new(),
            broad: BroadPhase::default(),
            contacts: Vec::new(),
            first_hits: Vec::new(),
            new_index: Vec::new(),
            clearance: Clearance::default(),
        }
    }

    /// Adds a body, and returns its index.
    pub fn add(&mut self, body: Body) -> usize {
        let index = self.bodies.len();
        self.bodies.push(body, self.dt);
        self.clearance.add(&self.bodies, index);
        index
    }

    pub fn launch(&mut self, projectile: Projectile<T>) {
        self.projectiles.push(projectile);
    }

    pub fn launch_missile(&mut self, projectile: Projectile<T>, guidance: Guidance) {
        self.missiles.push(Missile::new(projectile, guidance));
    }

    /// Queues a ray, which crosses its whole range as the coming step begins.
    pub fn cast(&mut self, ray: Projectile<T>) {
        self.rays.push(ray);
    }

    /// Moves the points that missiles chase. If `aim_of` returns `None`, that missile flies
    /// straight from then on.
    pub fn follow_aims(&mut self, aim_of: impl Fn(&T, &Bodies) -> Option<Vec2>) {
        let aim_of = |payload: &T| aim_of(payload, &self.bodies);
        for missile in &mut self.missiles {
            missile.follow_aim(aim_of);
        }
    }

    pub fn projectiles_in_flight(&self) -> usize {
        self.projectiles.len() + self.missiles.len()
    }

    /// Each projectile's payload, position and velocity.
    pub fn in_flight(&self) -> impl Iterator<Item = (&T, Vec2, Vec2)> {
        self.projectiles.iter().chain(self.missiles.iter().map(Missile::state))
    }

    pub fn kinematic(&self, body: usize) -> Option<Kinematic> {
        self.carried.of(body as u32)
    }

    /// Lists the body itself, its parent, and so on up.
    pub fn lineage(&self, body: usize) -> impl Iterator<Item = usize> {
        self.carried.lineage(body as u32).map(|ancestor| ancestor as usize)
    }

    /// Puts a body on a rail or under a parent, or with `None` sets it free. A body that is set
    /// free is immovable until its limits are set.
    ///
    /// Returns false, and changes nothing, if the body would be its own ancestor.
    #[must_use]
    pub fn carry(&mut self, body: usize, kinematic: Option<Kinematic>) -> bool {
        let is_child = matches!(kinematic, Some(Kinematic::Parent(_)));
        if let Some(Kinematic::Parent(parent)) = kinematic
            && self.lineage(parent as usize).any(|ancestor| ancestor == body)
        {
            return false;
        }
        self.carried.set(body as u32, kinematic);
        self.bodies.set_solid(body, !is_child);
        self.bodies.set_limits(body, 0.0, f64::MAX);
        self.carried.follow_parents(&mut self.bodies);
        true
    }

    /// Keeps the bodies that `order` lists, in that order. Returns each old body's new index.
    pub fn select(&mut self, order: &[u32]) -> &[Option<u32>] {
        let new_index = &mut self.new_index;
        new_index.clear();
        new_index.resize(self.bodies.len(), None);
        for (new, &old) in (0..).zip(order) {
            new_index[old as usize] = Some(new);
        }
        self.bodies.select(order);
        self.carried.renumber(new_index);
        self.projectiles.renumber_shooters(new_index);
        for missile in &mut self.missiles {
            missile.renumber(new_index);
        }
        self.wells.retain_mut(|well| {
            let Some(new) = new_index[well.body as usize] else { return false };
            well.body = new;
            true
        });
        new_index
    }

    /// Puts the bodies on rails where they are at `seconds`.
    pub fn ride_rails(&mut self, seconds: f64) {
        self.carried.ride_rails(seconds, &mut self.bodies);
    }

    /// Advances everything, and replaces `hits` with this step's: those of rays,
    /// of straight shots, then of missiles, each in the order launched.
    pub fn step(&mut self, hits: &mut Vec<Hit<T>>, helpers: &Helpers) {
        let dt = self.dt;
        wells::pull(&self.wells, self.gravity, &mut self.bodies);
        self.bodies.integrate_velocities(dt);
        self.broad.rebuild(&self.bodies, dt);
        self.search(helpers);
        // Shots fly before bodies bounce, because a bounce would take a body out of its swept
        // circle.
        let bodies = &self.bodies;
        let (of_rays, of_shots) = self.first_hits.split_at(self.rays.len());
        let rays = self.rays.drain(..).zip(of_rays);
        hits.clear();
        hits.extend(rays.filter_map(|(ray, &first_hit)| ray.hit_as_ray(first_hit, bodies)));
        self.projectiles.fly(of_shots, bodies, dt, hits);
        self.missiles.retain_mut(|missile| missile.fly(bodies, &self.broad, dt, hits));
        for contact in &self.contacts {
            contact.resolve(&mut self.bodies, dt);
        }
        self.bodies.advance(dt);
        self.carried.follow_parents(&mut self.bodies);
    }

    /// The collisions of the last step, earliest first.
    pub fn contacts(&self) -> &[Collision] {
        &self.contacts
    }

    /// Finds the contacts, and the first hit of each ray and each straight shot.
    fn search(&mut self, helpers: &Helpers) {
        let Scene { dt, bodies, broad, rays, projectiles, contacts, first_hits, .. } = self;
        first_hits.resize(rays.len() + projectiles.len(), (0.0, NOBODY));
        let runs = (0..).step_by(FLIGHTS_PER_JOB).zip(first_hits.chunks_mut(FLIGHTS_PER_JOB));
        let flights = runs.map(|(first, run)| Search::Flights(first, run));
        let searches = std::iter::once(Search::Contacts(contacts)).chain(flights);
        helpers.for_each(searches, |search| match search {
            Search::Contacts(contacts) => {
                contacts.clear();
                broad.pairs(|a, b| contacts.extend(Collision::between(a, b, bodies, *dt)));
                contacts.sort_unstable_by(|a, b| {
                    a.time.total_cmp(&b.time).then(a.bodies.cmp(&b.bodies))
                });
            }
            Search::Flights(first, run) => {
                for (index, first_hit) in (first..).zip(run) {
                    let flight = match rays.get(index) {
                        Some(ray) => ray.as_ray(),
                        None => projectiles.flight(index - rays.len(), *dt),
                    };
                    *first_hit = flight.first_hit(bodies, broad);
                }
            }
        });
    }

    /// The first point on a spiral out from `near` where a disc would touch no solid body.
    /// The search goes on from `tried`, so that a whole fleet need not start afresh for each ship.
    pub fn clear_spot(&mut self, near: Vec2, radius: f64, tried: &mut usize) -> Vec2 {
        self.clearance.find(&self.bodies, near, radius, tried)
    }

    /// A clear spot beside `host`, off its course, for a disc that leaves it.
    pub fn spot_beside(&mut self, host: usize, radius: f64) -> Vec2 {
        let aside = -self.bodies.velocity(host).direction().left();
        let distance = self.bodies.radius(host) + 2.0 * radius;
        self.clear_spot(self.bodies.position(host) + aside * distance, radius, &mut 0)
    }

    /// The point on a body's side of `host` where their surfaces would be `gap` apart.
    pub fn spot_facing(&self, host: usize, body: usize, gap: f64) -> Vec2 {
        let bodies = &self.bodies;
        let outwards = (bodies.position(body) - bodies.position(host)).direction();
        bodies.position(host) + outwards * (bodies.radius(host) + bodies.radius(body) + gap)
    }
}
