//! Bodies that no force moves: those on rails, and the children of others.

use serde::{Deserialize, Serialize};

use crate::{Bodies, Rail};

/// What moves a body in place of forces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kinematic {
    Rail(Rail),
    /// The body takes this parent's position, heading and velocity, and touches nothing.
    Parent(u32),
}

/// The kinematic bodies and what moves each, sorted by the body's index.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct KinematicBodies(Vec<(u32, Kinematic)>);

impl KinematicBodies {
    pub fn of(&self, body: u32) -> Option<Kinematic> {
        self.0.binary_search_by_key(&body, |entry| entry.0).ok().map(|place| self.0[place].1)
    }

    /// Lists the body itself, its parent, and so on up.
    pub fn lineage(&self, body: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(body), |&child| match self.of(child) {
            Some(Kinematic::Parent(parent)) => Some(parent),
            _ => None,
        })
    }

    pub fn set(&mut self, body: u32, kinematic: Option<Kinematic>) {
        self.0.retain(|entry| entry.0 != body);
        if let Some(kinematic) = kinematic {
            self.0.insert(self.0.partition_point(|entry| entry.0 < body), (body, kinematic));
        }
    }

    /// Applies the bodies' new indices. A child must be set free before its parent is removed.
    pub fn renumber(&mut self, new_index: &[Option<u32>]) {
        self.0.retain_mut(|(body, kinematic)| {
            let Some(new) = new_index[*body as usize] else { return false };
            if let Kinematic::Parent(parent) = kinematic {
                *parent = new_index[*parent as usize].expect("a child's parent stays");
            }
            *body = new;
            true
        });
        self.0.sort_unstable_by_key(|entry| entry.0);
    }

    pub fn ride_rails(&self, seconds: f64, bodies: &mut Bodies) {
        for &(body, kinematic) in &self.0 {
            if let Kinematic::Rail(rail) = kinematic {
                let now = rail.at(seconds);
                bodies.set_motion(body as usize, now.position, now.velocity);
            }
        }
    }

    pub fn follow_parents(&self, bodies: &mut Bodies) {
        for &(child, _) in self.0.iter().filter(|entry| matches!(entry.1, Kinematic::Parent(_))) {
            let root = self.lineage(child).last().unwrap_or(child) as usize;
            bodies.set_motion(child as usize, bodies.position(root), bodies.velocity(root));
            bodies.set_facing(child as usize, bodies.facing(root));
        }
    }
}
