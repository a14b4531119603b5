use std::f64::consts::{PI, TAU};

use orrery_model::{Handling, Vec2};

use crate::Ship;
use crate::design::Fitting;

const IDLE_THROTTLE: f64 = 0.01;

pub(crate) struct Thruster {
    fitting: usize,
    direction: Vec2,
    /// At full throttle, in m/s² and rad/s.
    acceleration: f64,
    turn_rate: f64,
    /// How it answers the turn control: 1, -1, or 0 if it has little leverage.
    steer: f64,
    visibility: f64,
}

impl Thruster {
    pub fn new(index: usize, fitting: &Fitting, acceleration: f64, visibility: f64) -> Thruster {
        let Fitting { offset, direction, .. } = *fitting;
        let lever = if offset.length() < 1e-9 { 0.0 } else { offset.direction().cross(direction) };
        let steer = if lever.abs() > 0.5 { lever.signum() } else { 0.0 };
        let turn_rate = 0.1 * acceleration * lever;
        Thruster { fitting: index, direction, acceleration, turn_rate, steer, visibility }
    }

    #[inline]
    fn throttle(&self, movement: Vec2, turn: f64) -> f64 {
        (movement.dot(self.direction) + turn * self.steer).clamp(0.0, 1.0)
    }
}

pub(crate) fn handling(thrusters: &[Thruster]) -> Handling {
    let push = |x: f64, y: f64| {
        let throttles = thrusters.iter().map(|t| t.throttle(Vec2::new(x, y), 0.0) * t.acceleration);
        throttles.sum::<f64>()
    };
    let spin = |turn: f64| {
        thrusters.iter().map(|t| t.throttle(Vec2::ZERO, turn) * t.turn_rate * turn).sum::<f64>()
    };
    let mut handling = Handling::default();
    (handling.forward, handling.backward) = (push(1.0, 0.0), push(-1.0, 0.0));
    handling.sideways = push(0.0, 1.0).min(push(0.0, -1.0));
    handling.turn_rate = spin(1.0).min(spin(-1.0));
    handling
}

impl Ship {
    /// Fires the thrusters for a step. Turns the ship, and returns its acceleration.
    pub fn thrust(&mut self, dt: f64) -> Vec2 {
        let (mut push, mut turn_rate) = (Vec2::ZERO, 0.0);
        for thruster in &self.outfit.get().thrusters {
            let throttle = thruster.throttle(self.controls.movement, self.controls.turn);
            let throttle = if throttle > IDLE_THROTTLE { throttle } else { 0.0 };
            push += thruster.direction * (throttle * thruster.acceleration);
            turn_rate += throttle * thruster.turn_rate;
            self.glow.emit(thruster.fitting, throttle * thruster.visibility);
        }
        let acceleration = push.out_of_frame(self.facing);
        if turn_rate != 0.0 {
            self.heading += turn_rate * dt;
            if self.heading.abs() > PI {
                self.heading = libm::remainder(self.heading, TAU);
            }
            self.facing = Vec2::from_angle(self.heading);
        }
        acceleration
    }
}
