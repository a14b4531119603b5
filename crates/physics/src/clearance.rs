//! Finds room for a new disc among the solid bodies.
//!
//! All of this is a cache, which lasts until a body moves. It changes how soon a spot is found,
//! and never which one.

use std::collections::BTreeMap;
use std::ops::Range;

use orrery_model::Vec2;

use crate::{Bodies, Grid, Spot};

/// The least gap between a new disc and any body.
const MARGIN_M: f64 = 1.0;
/// Each size of body has a grid of its own, since a grid's cells must suit its widest.
const MAX_RADII_M: [f64; 3] = [16.0, 128.0, f64::INFINITY];
/// Putting a body into a grid costs about as much as this many tests for overlap.
const TESTS_PER_INDEXING: usize = 16;

/// A cache of where the solid bodies are, which speeds up the search for a clear spot.
#[derive(Clone, Default)]
pub(crate) struct Clearance {
    /// The [`Bodies::revision`] that the other fields describe.
    revision: Option<u64>,
    layers: [Layer; MAX_RADII_M.len()],
    /// The bodies that are in no grid yet. A few searches are cheaper than building one.
    unindexed: Vec<Spot>,
    /// How many tests have been made against `unindexed` since the grids were last built.
    unindexed_tests: usize,
    /// The points of each spiral that were found to be taken. The key is the bits of the spiral's
    /// centre and of its disc's radius.
    taken: BTreeMap<[u64; 3], Range<usize>>,
    /// Counts every test for overlap, so that a unit test can hold the work to a bound.
    #[cfg(test)]
    tests: usize,
}

/// The bodies of one class of size, and their grid.
#[derive(Clone, Default)]
struct Layer {
    spots: Vec<Spot>,
    widest_m: f64,
    grid: Grid,
}

impl Clearance {
    /// Takes note of a body that has just been added.
    pub fn add(&mut self, bodies: &Bodies, body: usize) {
        if self.revision == Some(bodies.revision()) {
            self.unindexed.push(spot_of(bodies, body));
        }
    }

    /// Returns the first clear point of the spiral around `near`, from the index `tried` on, and
    /// moves `tried` past that point.
    pub fn find(&mut self, bodies: &Bodies, near: Vec2, radius: f64, tried: &mut usize) -> Vec2 {
        if self.revision != Some(bodies.revision()) {
            self.reset(bodies);
        }
        // Bodies have only been added since the last search, so what was taken then still is.
        let spiral = [near.x, near.y, radius].map(f64::to_bits);
        let known = self.taken.get(&spiral).filter(|taken| taken.contains(tried));
        let mut taken = known.cloned().unwrap_or(*tried..*tried);
        while !self.is_clear(spiral_point(near, radius, taken.end), radius) {
            taken.end += 1;
        }
        let found = taken.end;
        if !taken.is_empty() {
            self.taken.insert(spiral, taken);
        }
        *tried = found + 1;
        spiral_point(near, radius, found)
    }

    fn reset(&mut self, bodies: &Bodies) {
        self.revision = Some(bodies.revision());
        for layer in &mut self.layers {
            layer.spots.clear();
        }
        let solid = (0..bodies.len()).filter(|&body| bodies.is_solid(body));
        self.unindexed.clear();
        self.unindexed.extend(solid.map(|body| spot_of(bodies, body)));
        self.unindexed_tests = 0;
        self.taken.clear();
    }

    fn is_clear(&mut self, point: Vec2, radius: f64) -> bool {
        let indexed: usize = self.layers.iter().map(|layer| layer.spots.len()).sum();
        if self.unindexed_tests > TESTS_PER_INDEXING * (indexed + self.unindexed.len()) {
            self.index();
        }
        let touches = |spot: &Spot| {
            let room = spot.radius + radius + MARGIN_M;
            (spot.centre - point).length_squared() <= room * room
        };
        let mut is_taken = false;
        for layer in self.layers.iter().filter(|layer| !layer.spots.is_empty()) {
            // The second margin covers rounding.
            let reach = layer.widest_m + radius + 2.0 * MARGIN_M;
            let corner = Vec2::new(reach, reach);
            layer.grid.within(point - corner, point + corner, |spots| {
                #[cfg(test)]
                {
                    self.tests += spots.len();
                }
                is_taken = is_taken || spots.iter().any(touches);
            });
        }
        if is_taken {
            return false;
        }
        self.unindexed_tests += self.unindexed.len();
        #[cfg(test)]
        {
            self.tests += self.unindexed.len();
        }
        !self.unindexed.iter().rev().any(touches)
    }

    fn index(&mut self) {
        for spot in self.unindexed.drain(..) {
            let size = MAX_RADII_M.partition_point(|&max| max < spot.radius);
            self.layers[size].spots.push(spot);
        }
        for layer in &mut self.layers {
            layer.widest_m = layer.spots.iter().map(|spot| spot.radius).fold(0.0, f64::max);
            layer.grid.rebuild(2.0 * (layer.widest_m + MARGIN_M), &layer.spots);
        }
        self.unindexed_tests = 0;
    }
}

fn spot_of(bodies: &Bodies, body: usize) -> Spot {
    Spot { centre: bodies.position(body), radius: bodies.radius(body), index: body as u32 }
}

/// The spiral widens as it goes, to get out of a huge body. Far from the origin it is wider
/// throughout, or its steps would be lost to rounding.
fn spiral_point(near: Vec2, radius: f64, index: usize) -> Vec2 {
    let pitch = (2.0 * (radius + MARGIN_M)).max(near.length() * 1e-12);
    near + Vec2::on_spiral(index) * (pitch * (1.0 + index as f64 / 20_000.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Body;

    /// Adds discs at one point, each by a search of its own. Returns how many overlap tests that
    /// took.
    fn spawn(count: usize, bodies: &mut Bodies, clearance: &mut Clearance) -> usize {
        let before = clearance.tests;
        for _ in 0..count {
            let position = clearance.find(bodies, Vec2::ZERO, 5.0, &mut 0);
            bodies.push(Body::fixed(position, 5.0), 0.1);
            clearance.add(bodies, bodies.len() - 1);
        }
        clearance.tests - before
    }

    #[test]
    fn joining_a_crowd_does_not_test_every_body_at_every_point() {
        const CROWD: usize = 20_000;
        let mut bodies = Bodies::default();
        let mut clearance = Clearance::default();
        let tests = spawn(CROWD, &mut bodies, &mut clearance);
        assert!(tests < 1000 * CROWD, "{tests}");

        // After a step the search begins again, and costs a few tests for each body.
        bodies.advance(0.1);
        let tests = spawn(1, &mut bodies, &mut clearance);
        assert!(tests < 50 * CROWD, "{tests}");
    }
}
