use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::broad_phase::BroadPhase;
use crate::projectiles::Projectiles;
use crate::{Bodies, Body, Contact, Hit, Projectile, Well, wells};

/// Everything that moves in one zone. `T` is what a projectile carries.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scene<T> {
    dt: f64,
    pub bodies: Bodies,
    projectiles: Projectiles<T>,
    pub wells: Vec<Well>,
    /// Scales the pull of the wells.
    pub gravity: f64,
    #[serde(skip)]
    broad: BroadPhase,
    #[serde(skip)]
    contacts: Vec<Contact>,
}

impl<T: Copy> Scene<T> {
    /// An empty scene that steps by `dt` seconds.
    pub fn new(dt: f64) -> Self {
        let (bodies, wells, broad, contacts) = Default::default();
        Scene { dt, bodies, projectiles: Projectiles::new(), wells, gravity: 1.0, broad, contacts }
    }

    /// Returns its index.
    pub fn add(&mut self, body: Body) -> usize {
        self.bodies.push(body, self.dt);
        self.bodies.len() - 1
    }

    pub fn launch(&mut self, projectile: Projectile<T>) {
        self.projectiles.push(projectile);
    }

    pub fn projectiles_in_flight(&self) -> usize {
        self.projectiles.len()
    }

    /// Keeps the bodies that `order` lists, in that order. Returns each old body's new index.
    pub fn select(&mut self, order: &[u32]) -> Vec<Option<u32>> {
        let mut new_index = vec![None; self.bodies.len()];
        (0..).zip(order).for_each(|(new, &old)| new_index[old as usize] = Some(new));
        self.bodies.select(order);
        self.projectiles.renumber_shooters(&new_index);
        new_index
    }

    /// Advances everything, and replaces `hits` with this step's, in the order launched.
    pub fn step(&mut self, hits: &mut Vec<Hit<T>>) {
        wells::pull(&self.wells, self.gravity, &mut self.bodies);
        self.bodies.integrate_velocities(self.dt);
        self.broad.rebuild(&self.bodies, self.dt);
        // Before the bounces, which would take bodies out of their swept circles.
        hits.clear();
        self.projectiles.fly(&self.bodies, &self.broad, self.dt, hits);
        self.find_contacts();
        self.contacts.iter().for_each(|contact| contact.resolve(&mut self.bodies, self.dt));
        self.bodies.advance(self.dt);
    }

    /// The last step's, earliest first.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    fn find_contacts(&mut self) {
        self.contacts.clear();
        self.broad
            .pairs(|a, b| self.contacts.extend(Contact::between(a, b, &self.bodies, self.dt)));
        self.contacts
            .sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.bodies.cmp(&b.bodies)));
    }

    /// The first point on a spiral out from `near` where a disc would touch no body.
    pub fn clear_spot(&self, near: Vec2, radius: f64) -> Vec2 {
        const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
        let is_clear = |&spot: &Vec2| {
            (0..self.bodies.len()).rev().all(|body| {
                let room = self.bodies.radius(body) + radius + 1.0;
                (self.bodies.position(body) - spot).length_squared() > room * room
            })
        };
        let spiral = |turn: u32| {
            let turn = f64::from(turn);
            near + Vec2::from_angle(turn * GOLDEN_ANGLE) * (2.0 * (radius + 1.0) * turn.sqrt())
        };
        (0..).map(spiral).find(is_clear).expect("the plane has room")
    }
}
