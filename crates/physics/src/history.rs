//! Where the bodies were in the last few steps, so that a shot can be judged against the past.

use std::collections::VecDeque;

use orrery_model::{Vec2, Waypoint};
use serde::{Deserialize, Serialize};

use crate::Bodies;

/// The bodies' positions as each of the last steps began, the latest step first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct History {
    steps: VecDeque<Vec<Vec2>>,
    /// For each of those steps, a distance that no body is farther than from where it was during
    /// that step. It is worked out only in a step that has a rewound flight.
    #[serde(skip)]
    drift_m: Vec<f64>,
}

impl History {
    /// The number of steps that a flight can be rewound.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Notes where the bodies are as a step begins, and keeps only the last `depth` steps.
    pub fn record(&mut self, bodies: &Bodies, depth: usize) {
        self.steps.truncate(depth);
        if depth > 0 {
            let oldest = if self.steps.len() == depth { self.steps.pop_back() } else { None };
            let mut positions = oldest.unwrap_or_default();
            positions.clear();
            positions.extend((0..bodies.len()).map(|body| bodies.position(body)));
            self.steps.push_front(positions);
        }
    }

    /// A new body counts as having always been where it appears.
    pub fn add(&mut self, position: Vec2) {
        for positions in &mut self.steps {
            positions.push(position);
        }
    }

    /// Keeps only the bodies that `order` lists, in that order.
    pub fn select(&mut self, order: &[u32]) {
        for positions in &mut self.steps {
            *positions = order.iter().map(|&old| positions[old as usize]).collect();
        }
    }

    /// Must be called in a step before [`Self::drift_m`] is.
    pub fn measure_drift(&mut self, bodies: &Bodies) {
        self.drift_m.clear();
        let mut farthest_squared = 0.0;
        for positions in &self.steps {
            for (body, &position) in positions.iter().enumerate() {
                let squared = (bodies.position(body) - position).length_squared();
                farthest_squared = f64::max(farthest_squared, squared);
            }
            self.drift_m.push(farthest_squared.sqrt());
        }
    }

    pub fn drift_m(&self, steps_ago: usize) -> f64 {
        self.drift_m[steps_ago - 1]
    }

    /// A body's motion during an earlier step. `steps_ago` is from 1 to [`Self::len`].
    pub fn motion(&self, body: usize, steps_ago: usize, bodies: &Bodies, dt: f64) -> Waypoint {
        let position = self.steps[steps_ago - 1][body];
        let next =
            if steps_ago == 1 { bodies.position(body) } else { self.steps[steps_ago - 2][body] };
        Waypoint { position, velocity: (next - position) * (1.0 / dt) }
    }
}
