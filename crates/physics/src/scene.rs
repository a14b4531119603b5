//! One zone's bodies and projectiles, and the order of a physics step.

use orrery_kernel::Helpers;
use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::broad_phase::BroadPhase;
use crate::clearance::Clearance;
use crate::history::History;
use crate::kinematic::KinematicBodies;
use crate::missiles::Missile;
use crate::projectiles::{FirstHit, NOBODY, Projectiles, Ray, RayEnd, Targets};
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
    #[serde(default)]
    history: History,
    /// The most steps by which a projectile can be rewound. Set it before each step.
    #[serde(skip)]
    pub max_rewind: u8,
    /// The rays to cast in the coming step.
    #[serde(skip, default = "Vec::new")]
    rays: Vec<Ray<T>>,
    #[serde(skip)]
    ray_ends: Vec<RayEnd>,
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
            history: History::default(),
            max_rewind: 0,
            rays: Vec::new(),
            ray_ends: Vec::new(),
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
        self.history.add(body.position);
        self.clearance.add(&self.bodies, index);
        index
    }

    pub fn launch(&mut self, projectile: Projectile<T>) {
        self.launch_rewound(projectile, 0);
    }

    /// Launches a projectile that, for all of its flight, meets the bodies as they were `rewind`
    /// steps before.
    pub fn launch_rewound(&mut self, projectile: Projectile<T>, rewind: u8) {
        self.projectiles.push(projectile, rewind);
    }

    pub fn launch_missile(&mut self, projectile: Projectile<T>, guidance: Guidance) {
        self.missiles.push(Missile::new(projectile, guidance));
    }

    /// Queues a ray, which crosses its whole range as the coming step begins.
    pub fn cast(&mut self, ray: Projectile<T>) {
        self.cast_rewound(ray, 0);
    }

    /// Queues a ray that meets the bodies as they were `rewind` steps before the coming step.
    pub fn cast_rewound(&mut self, projectile: Projectile<T>, rewind: u8) {
        self.rays.push(Ray { projectile, rewind });
    }

    /// Where each of the last step's rays ended, in the order in which they were cast.
    pub fn ray_ends(&self) -> &[RayEnd] {
        &self.ray_ends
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
        self.straight_shots().chain(self.missiles())
    }

    pub fn straight_shots(&self) -> impl Iterator<Item = (&T, Vec2, Vec2)> {
        self.projectiles.iter()
    }

    /// How long each of [`Self::straight_shots`] can still fly.
    pub fn seconds_left(&self) -> &[f64] {
        self.projectiles.seconds_left()
    }

    pub fn missiles(&self) -> impl Iterator<Item = (&T, Vec2, Vec2)> {
        self.missiles.iter().map(Missile::state)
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
        self.history.select(order);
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
        if self.projectiles.any_is_rewound() || self.rays.iter().any(|ray| ray.rewind > 0) {
            self.history.measure_drift(&self.bodies);
        }
        self.search(helpers);
        // Shots fly before bodies bounce, because a bounce would take a body out of its swept
        // circle.
        let targets =
            Targets { bodies: &self.bodies, broad: &self.broad, history: &self.history, dt };
        let (of_rays, of_shots) = self.first_hits.split_at(self.rays.len());
        hits.clear();
        self.ray_ends.clear();
        for (ray, &first_hit) in self.rays.drain(..).zip(of_rays) {
            hits.extend(ray.hit(first_hit, targets));
            self.ray_ends.push(ray.end(first_hit));
        }
        self.projectiles.fly(of_shots, targets, hits);
        self.missiles.retain_mut(|missile| missile.fly(targets, hits));
        self.history.record(&self.bodies, self.max_rewind.into());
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
        let Scene { dt, bodies, broad, rays, projectiles, contacts, first_hits, history, .. } =
            self;
        let targets = Targets { bodies, broad, history, dt: *dt };
        first_hits.resize(rays.len() + projectiles.len(), (0.0, NOBODY));
        let runs = (0..).step_by(FLIGHTS_PER_JOB).zip(first_hits.chunks_mut(FLIGHTS_PER_JOB));
        let flights = runs.map(|(first, run)| Search::Flights(first, run));
        let searches = std::iter::once(Search::Contacts(contacts)).chain(flights);
        helpers.for_each(searches, |search| match search {
            Search::Contacts(contacts) => {
                contacts.clear();
                targets
                    .broad
                    .pairs(|a, b| contacts.extend(Collision::between(a, b, targets.bodies, *dt)));
                contacts.sort_unstable_by(|a, b| {
                    a.time.total_cmp(&b.time).then(a.bodies.cmp(&b.bodies))
                });
            }
            Search::Flights(first, run) => {
                for (index, first_hit) in (first..).zip(run) {
                    let flight = match rays.get(index) {
                        Some(ray) => ray.flight(),
                        None => projectiles.flight(index - rays.len(), *dt),
                    };
                    *first_hit = flight.first_hit(targets);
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
