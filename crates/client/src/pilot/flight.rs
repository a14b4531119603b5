//! One step of a ship in free flight, as the zone takes it. `docs/netcode.md` gives the rule.

use crate::scene::{Placement, orbit_position};
use crate::wire::{Handling, Well};

/// A thruster whose throttle is no more than this stays off.
const IDLE_THROTTLE: f64 = 0.01;

/// The controls forward, left and turn.
pub(super) type Axes = [f64; 3];

/// What a ship's flight depends on, besides its controls.
#[derive(Default)]
pub(super) struct FlightModel {
    pub handling: Handling,
    /// Each well, with the orbit of its body.
    pub wells: Vec<([f64; 3], Well)>,
    /// The zone's time in one tick.
    pub step_s: f64,
}

#[derive(Clone, Copy)]
pub(super) struct ShipState {
    pub position: [f64; 2],
    velocity: [f64; 2],
    heading: f64,
    /// The time on the zone's clock.
    seconds: f64,
}

impl ShipState {
    pub fn of([x, y, velocity_x, velocity_y, heading]: [f64; 5], seconds: f64) -> ShipState {
        ShipState { position: [x, y], velocity: [velocity_x, velocity_y], heading, seconds }
    }

    pub fn placement(&self) -> Placement {
        [self.position[0], self.position[1], self.heading]
    }
}

fn length([x, y]: [f64; 2]) -> f64 {
    x.hypot(y)
}

impl FlightModel {
    pub fn step(&self, state: ShipState, axes: Axes) -> ShipState {
        let Handling { drag, top_speed, keel, .. } = self.handling;
        let dt = self.step_s;
        let (sine, cosine) = state.heading.sin_cos();
        let nose = [cosine, sine];
        let [ahead, leftward, spin] = self.thrust(axes);
        let thrust = [ahead * cosine - leftward * sine, ahead * sine + leftward * cosine];
        let gravity = self.gravity(state);
        let speed = length(state.velocity);
        let velocity = [0, 1].map(|axis| {
            let before = state.velocity[axis];
            let turned = before + (nose[axis] * speed - before) * (1.0 - (-keel * dt).exp());
            (turned + (thrust[axis] + gravity[axis]) * dt) * (-drag * dt).exp()
        });
        let excess = top_speed.map_or(1.0, |top_speed| (length(velocity) / top_speed).max(1.0));
        let velocity = velocity.map(|it| it / excess);
        ShipState {
            position: [0, 1].map(|axis| state.position[axis] + velocity[axis] * dt),
            velocity,
            heading: state.heading + spin * dt,
            seconds: state.seconds + dt,
        }
    }

    /// The acceleration forward and to the left, and the rate of turn.
    fn thrust(&self, axes: Axes) -> [f64; 3] {
        let mut total = [0.0; 3];
        for thruster in &self.handling.thrusters {
            let demand: f64 =
                thruster.response.iter().zip(axes).map(|(share, axis)| share * axis).sum();
            if demand > IDLE_THROTTLE {
                for (total, output) in total.iter_mut().zip(thruster.output) {
                    *total += output * demand.min(1.0);
                }
            }
        }
        total
    }

    fn gravity(&self, state: ShipState) -> [f64; 2] {
        let mut slope = [0.0; 2];
        let mut strength = 0.0;
        for &(orbit, Well { radius, depth, exponent, gravity, .. }) in &self.wells {
            let centre = orbit_position(orbit, state.seconds);
            let offset = [0, 1].map(|axis| state.position[axis] - centre[axis]);
            let inside = 1.0 - (length(offset) / radius).powi(2);
            if inside > 0.0 {
                let exponent = f64::from(exponent);
                let steepness =
                    2.0 * depth * exponent * inside.powf(exponent - 1.0) / (radius * radius);
                slope = [0, 1].map(|axis| slope[axis] + offset[axis] * steepness);
                strength = gravity;
            }
        }
        slope.map(|it| -strength * length(slope) * it)
    }
}
