//! Loose objects. They drift, touch nothing, and feel only beams.

use orrery_kernel::Id;
use orrery_model::{Vec2, Waypoint};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Loose<T> {
    position: Vec2,
    velocity: Vec2,
    seconds_left: f64,
    payload: T,
    /// Whose the object was when it was dropped.
    #[serde(default)]
    owner: Option<Id>,
    /// The number by which views tell the object from others.
    #[serde(default)]
    tag: u32,
}

/// The loose objects of a zone, in the order that they were dropped.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LooseObjects<T>(Vec<Loose<T>>);

/// A tractor beam, which holds whatever is within `width` of its line.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    pub origin: Vec2,
    /// The beam's direction, as a unit vector.
    pub direction: Vec2,
    pub length: f64,
    pub width: f64,
}

impl Beam {
    fn holds(&self, point: Vec2) -> bool {
        let along = (point - self.origin).dot(self.direction).clamp(0.0, self.length);
        (point - self.origin - self.direction * along).length() <= self.width
    }
}

impl<T> Default for LooseObjects<T> {
    fn default() -> Self {
        LooseObjects(Vec::new())
    }
}

impl<T> LooseObjects<T> {
    pub fn add(
        &mut self,
        Waypoint { position, velocity }: Waypoint,
        lasts_s: f64,
        payload: T,
        owner: Option<Id>,
        tag: u32,
    ) {
        self.0.push(Loose { position, velocity, seconds_left: lasts_s, payload, owner, tag });
    }

    pub fn iter(&self) -> impl Iterator<Item = (Waypoint, &T)> {
        self.0
            .iter()
            .map(|it| (Waypoint { position: it.position, velocity: it.velocity }, &it.payload))
    }

    /// Each object's tag, in the order of [`Self::iter`].
    pub fn tags(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|it| it.tag)
    }

    /// Gives each object that the beam holds `speed` more toward the beam's origin.
    pub fn pull(&mut self, beam: &Beam, speed: f64) {
        for loose in self.0.iter_mut().filter(|loose| beam.holds(loose.position)) {
            loose.velocity += (beam.origin - loose.position).direction() * speed;
        }
    }

    /// Offers to `take` each object that the beam holds within `reach` of its origin, with its
    /// owner, and removes those for which `take` returns true.
    pub fn gather(
        &mut self,
        beam: &Beam,
        reach: f64,
        mut take: impl FnMut(&T, Option<Id>) -> bool,
    ) {
        let is_near = |at: Vec2| (at - beam.origin).length() <= reach && beam.holds(at);
        self.0.retain(|loose| !(is_near(loose.position) && take(&loose.payload, loose.owner)));
    }

    /// Moves every object for a step. Each one whose time is up is passed to `expired`, and
    /// removed.
    pub fn drift(&mut self, dt: f64, mut expired: impl FnMut(&T)) {
        self.0.retain_mut(|loose| {
            loose.position += loose.velocity * dt;
            loose.seconds_left -= dt;
            let lasts = loose.seconds_left > 1e-9;
            if !lasts {
                expired(&loose.payload);
            }
            lasts
        });
    }
}
