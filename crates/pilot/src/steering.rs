//! Turns where a ship should be going into settings of its controls.

use std::f64::consts::PI;

use orrery_model::{Action, Handling, OwnShip, PilotCommand, Vec2, Waypoint};

/// A ship coasts if its velocity is within this much of what is wanted.
const COAST_M_S: f64 = 1.0;
/// A ship may make a change of velocity up to this size without turning.
const STRAFE_M_S: f64 = 20.0;
/// The share of forward acceleration that plans may count on.
const MARGIN: f64 = 0.8;
/// Controls aim to close an error in this long.
const RESPONSE_S: f64 = 0.25;

/// A ship's throttle and turn, each within ±1. The default coasts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Helm {
    /// The throttle, in the ship's frame.
    pub movement: Vec2,
    /// The turn. A positive value is counter-clockwise.
    pub turn: f64,
}

impl Helm {
    /// Sets the ship's controls, to a thousandth. A ship that is carried gets no command.
    #[inline]
    pub fn send(self, ship: &OwnShip, commands: &mut Vec<PilotCommand>) {
        if !ship.is_carried {
            let movement = coarse(self.movement, 1000.0);
            let turn = truncated(self.turn, 1000.0);
            let actions = [Action::Move(movement), Action::Turn(turn)];
            commands.extend(actions.map(|action| PilotCommand { ship: ship.id, action }));
        }
    }
}

/// Truncates a vector to steps of `1 / parts`. Few digits fly as well as many, and halve the size
/// of a replay.
#[inline]
pub(crate) fn coarse(it: Vec2, parts: f64) -> Vec2 {
    Vec2::new(truncated(it.x, parts), truncated(it.y, parts))
}

#[inline]
fn truncated(value: f64, parts: f64) -> f64 {
    (value * parts) as i64 as f64 / parts
}

/// The turn that brings the nose round to `direction`.
fn face(ship: &OwnShip, direction: Vec2) -> f64 {
    ease(direction.in_frame(ship.facing).angle(), ship.handling.turn_rate)
}

/// The throttle that gains `change` of velocity without turning.
fn strafe(ship: &OwnShip, change: Vec2) -> Vec2 {
    let change = change.in_frame(ship.facing);
    let handling = &ship.handling;
    Vec2::new(ease(change.x, lengthwise(handling, change)), ease(change.y, handling.sideways))
}

/// Brings the nose round to `direction`, and gains `change` of velocity by whichever thrusters
/// serve.
///
/// Turning comes first. The same thrusters do both, and once some are lost a strafe also turns the
/// ship.
pub fn face_and_strafe(ship: &OwnShip, direction: Vec2, change: Vec2) -> Helm {
    let turn = face(ship, direction);
    let push = strafe(ship, change);
    Helm { movement: Vec2::new(push.x, push.y * (1.0 - turn.abs())), turn }
}

fn lengthwise(handling: &Handling, push: Vec2) -> f64 {
    if push.x >= 0.0 { handling.forward } else { handling.backward }
}

/// Returns the control setting that closes `error`, given the `rate` at full control. A rate of
/// zero gets full control, since a ship that has lost one side's thrusters may still have the
/// other's.
fn ease(error: f64, rate: f64) -> f64 {
    (error / (RESPONSE_S * rate).max(1e-9)).clamp(-1.0, 1.0)
}

/// Turns and burns until the ship moves at `desired`.
pub fn match_velocity(ship: &OwnShip, desired: Vec2) -> Helm {
    let change = desired - ship.velocity;
    let handling = &ship.handling;
    let size = change.length();
    if size <= COAST_M_S {
        return Helm::default();
    }
    let local = change.in_frame(ship.facing) * (1.0 / size);
    let needed = local * (MARGIN * handling.forward);
    let can_strafe =
        needed.x.abs() <= lengthwise(handling, local) && needed.y.abs() <= handling.sideways;
    if size <= STRAFE_M_S && can_strafe {
        return Helm { movement: strafe(ship, change), turn: 0.0 };
    }
    let throttle = if local.x > 0.9 { ease(size, handling.forward) } else { 0.0 };
    Helm { movement: Vec2::new(throttle, 0.0), turn: face(ship, change) }
}

/// The speed from which a ship can still turn round and stop within `distance`.
fn closing_speed(handling: &Handling, distance: f64) -> f64 {
    let braking = MARGIN * handling.forward;
    let lost_turning = braking * PI / handling.turn_rate.max(1e-3);
    let speed = (lost_turning * lost_turning + 2.0 * braking * distance).sqrt() - lost_turning;
    speed.min(handling.top_speed)
}

/// How long [`move_to`] takes from rest until `short_m` is left of `distance`. The time is infinite
/// for a ship that cannot fly.
pub fn flight_time(handling: &Handling, distance: f64, short_m: f64) -> f64 {
    /// The time that ships take to turn before they thrust, less what they gain by braking late, as
    /// a share of a half turn. It was measured on flown ships.
    const FIRST_TURN: f64 = 0.17;
    if distance <= short_m {
        return 0.0;
    }
    if handling.forward <= 0.0 || handling.turn_rate <= 0.0 {
        return f64::INFINITY;
    }
    let thrust = handling.forward;
    let braking = MARGIN * handling.forward;
    let half_turn = PI / handling.turn_rate;
    let spread = 0.5 / thrust + 0.5 / braking;
    let meets_curve =
        ((half_turn * half_turn + 4.0 * spread * distance).sqrt() - half_turn) / (2.0 * spread);
    let peak = meets_curve.min(handling.top_speed);
    let cruise = distance - peak * (spread * peak + half_turn);
    let last = closing_speed(handling, short_m).clamp(COAST_M_S.min(peak), peak);
    let slowing = (peak - last) / braking + half_turn * libm::log(peak / last);
    FIRST_TURN * half_turn + peak / thrust + cruise / peak + slowing
}

/// Flies to `goal`, and brakes in time to stay with it.
pub fn move_to(ship: &OwnShip, goal: Waypoint) -> Helm {
    let way = goal.position - ship.position;
    let closing = way.direction() * closing_speed(&ship.handling, way.length());
    match_velocity(ship, goal.velocity + closing)
}

/// Whether the ship is within 10 m of the goal, and under 2 m/s relative to it.
pub fn has_arrived(ship: &OwnShip, goal: Waypoint) -> bool {
    (goal.position - ship.position).length() <= 10.0
        && (goal.velocity - ship.velocity).length() < 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn example_13_closing_speed_leaves_room_to_turn_and_brake() {
        let mut handling = Handling::default();
        handling.forward = 10.0;
        handling.turn_rate = PI / 2.0;
        handling.top_speed = 100.0;
        assert!((closing_speed(&handling, 200.0) - 42.787_754).abs() < 1e-6);
        assert_eq!([0.0, 1e6].map(|distance| closing_speed(&handling, distance)), [0.0, 100.0]);
    }

    #[test]
    fn a_shot_leads_its_target() {
        let target = Waypoint { position: Vec2::new(400.0, 0.0), velocity: Vec2::new(0.0, 300.0) };
        assert_eq!(target.intercept_from(Vec2::ZERO, 500.0), Vec2::new(400.0, 300.0));
        assert_eq!(target.intercept_from(Vec2::ZERO, 300.0), target.position);
    }
}
