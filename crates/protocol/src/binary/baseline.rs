//! An entity's figures as integers, and what both ends expect of its next motion.

use std::f64::consts::TAU;

use crate::wire::{AppliedControls, EffectKind, Health, Layer, PlainAppliedControls, PlainHealth};

const POSITION_UNITS_PER_M: f64 = 100.0;
const VELOCITY_UNITS_PER_M_S: f64 = 20.0;
/// One unit of velocity covers this many units of position in a second.
const POSITION_UNITS_PER_VELOCITY_UNIT: i64 = 5;
const ANGLE_UNITS_PER_TURN: i64 = 4096;
/// An effect's position is in units that are this many times as large as an entity's.
const EFFECT_POSITION_SCALE: i64 = 10;
const DAMAGE_UNITS_PER_HP: f64 = 10.0;
/// A figure is cut off at this many units, so that its differences always have a code.
const MAX_UNITS: f64 = (1u64 << 50) as f64;

#[inline]
fn units(value: f64) -> i64 {
    (value.clamp(-MAX_UNITS, MAX_UNITS) + 0.5f64.copysign(value)) as i64
}

#[inline]
fn angle_units(radians: f64) -> i64 {
    wrap_angle(units(radians / TAU * ANGLE_UNITS_PER_TURN as f64))
}

/// Brings an angle to within half a turn of zero.
#[inline]
pub(super) fn wrap_angle(angle: i64) -> i64 {
    const HALF_TURN: i64 = ANGLE_UNITS_PER_TURN / 2;
    (angle.wrapping_add(HALF_TURN) & (ANGLE_UNITS_PER_TURN - 1)) - HALF_TURN
}

pub(super) fn radians(angle: i64) -> f64 {
    angle as f64 * TAU / ANGLE_UNITS_PER_TURN as f64
}

/// The `motion` component, in centimetres, twentieths of a metre a second, and 4096ths of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub(super) position: [i64; 2],
    pub(super) velocity: [i64; 2],
    pub(super) heading: i64,
}

impl Motion {
    #[inline]
    pub fn quantise([x, y, velocity_x, velocity_y, heading]: [f64; 5]) -> Motion {
        const MAX_SPEED_M_S: f64 = 1e7;
        let velocity = [velocity_x, velocity_y].map(|it| it.clamp(-MAX_SPEED_M_S, MAX_SPEED_M_S));
        Motion {
            position: [x, y].map(|it| units(it * POSITION_UNITS_PER_M)),
            velocity: velocity.map(|it| units(it * VELOCITY_UNITS_PER_M_S)),
            heading: angle_units(heading),
        }
    }

    pub(super) fn to_wire(self) -> [f64; 5] {
        let [x, y] = self.position.map(|it| it as f64 / POSITION_UNITS_PER_M);
        let [velocity_x, velocity_y] = self.velocity.map(|it| it as f64 / VELOCITY_UNITS_PER_M_S);
        [x, y, velocity_x, velocity_y, radians(self.heading)]
    }
}

/// The `firing` and `health` components.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Condition {
    pub is_firing: bool,
    pub is_shielded: bool,
    /// The hull that is left, in hundredths.
    pub hull: u8,
}

impl Condition {
    pub fn health(self) -> Health {
        PlainHealth { hull: f64::from(self.hull) / 100.0, shield: self.is_shielded }.build()
    }
}

/// The figures of the `status` component: the hull in thousandths, the temperature and the charge.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vitals(pub(super) [i64; 3]);

impl Vitals {
    pub fn quantise(hull: f64, temperature_k: f64, charge_j: f64) -> Vitals {
        Vitals([hull * 1000.0, temperature_k, charge_j].map(units))
    }

    /// The hull, the temperature and the charge.
    pub fn to_wire(self) -> [f64; 3] {
        let [hull, temperature_k, charge_j] = self.0.map(|it| it as f64);
        [hull / 1000.0, temperature_k, charge_j]
    }
}

/// The `controls` component: three axes in hundredths, a bit for each trigger, two ticks that are
/// one too high or else 0, and the rewind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ControlFigures(pub(super) [i64; 7]);

impl ControlFigures {
    /// `timing` has the controls' `tick` and `arrived`.
    pub fn quantise(axes: [f64; 3], triggers: u8, timing: Option<[u64; 2]>, rewind: u8) -> Self {
        let [forward, left, turn] = axes.map(|axis| units(axis * 100.0));
        let [tick, arrived] = timing.map_or([0; 2], |ticks| ticks.map(|it| units(it as f64 + 1.0)));
        ControlFigures([forward, left, turn, triggers.into(), tick, arrived, rewind.into()])
    }

    pub fn to_wire(self) -> AppliedControls {
        let [forward, left, turn, triggers, tick, arrived, rewind] = self.0;
        let controls = PlainAppliedControls {
            forward: forward as f64 / 100.0,
            left: left as f64 / 100.0,
            turn: turn as f64 / 100.0,
            fire: (0..8).filter(|group| triggers >> group & 1 == 1).collect(),
            tick: (tick as u64).checked_sub(1),
            arrived: (arrived as u64).checked_sub(1),
            rewind: rewind as u8,
        };
        controls.build()
    }
}

/// An effect, without the ships that it names. A figure that its kind lacks is not sent.
#[derive(Clone, Copy, Debug)]
pub struct EffectFigures {
    pub kind: EffectKind,
    pub tick: u64,
    pub position: [f64; 2],
    pub direction: f64,
    pub speed: f64,
    pub range: f64,
    pub on: Layer,
    pub damage: f64,
}

impl EffectFigures {
    /// An effect whose other figures are zero.
    pub fn new(kind: EffectKind, tick: u64, position: [f64; 2]) -> EffectFigures {
        let on = Layer::Shield;
        EffectFigures {
            kind,
            tick,
            position,
            direction: 0.0,
            speed: 0.0,
            range: 0.0,
            on,
            damage: 0.0,
        }
    }

    pub(super) fn position_units(&self) -> [i64; 2] {
        self.position.map(|it| units(it * POSITION_UNITS_PER_M / EFFECT_POSITION_SCALE as f64))
    }

    pub(super) fn direction_units(&self) -> i64 {
        angle_units(self.direction)
    }

    pub(super) fn speed_units(&self) -> i64 {
        units(self.speed)
    }

    pub(super) fn range_units(&self) -> i64 {
        units(self.range)
    }

    pub(super) fn damage_units(&self) -> i64 {
        units(self.damage * DAMAGE_UNITS_PER_HP)
    }
}

pub(super) fn effect_metres(units: i64) -> f64 {
    units as f64 * EFFECT_POSITION_SCALE as f64 / POSITION_UNITS_PER_M
}

pub(super) fn damage_hp(units: i64) -> f64 {
    units as f64 / DAMAGE_UNITS_PER_HP
}

impl EffectKind {
    #[doc(hidden)]
    pub fn has_direction(self) -> bool {
        matches!(self, EffectKind::Shot | EffectKind::Beam)
    }

    #[doc(hidden)]
    pub fn has_range(self) -> bool {
        matches!(self, EffectKind::Shot | EffectKind::Beam | EffectKind::Ping)
    }

    #[doc(hidden)]
    pub fn has_shooter(self) -> bool {
        matches!(self, EffectKind::Hit | EffectKind::Death)
    }
}

/// The last value in a view of each figure that is sent as a difference from the last effect's.
#[derive(Default)]
pub(super) struct LastEffect {
    pub kind: i64,
    /// The view's tick, less the effect's.
    pub age: i64,
    pub ship: i64,
    pub speed: i64,
    pub range: i64,
    pub damage: i64,
}

/// The orders of the codes for an effect's figures.
pub(super) mod order {
    pub const SHIP: u32 = 3;
    pub const POSITION: u32 = 5;
    pub const DIRECTION: u32 = 4;
}

/// What was last sent of one entity. A new entity's is all zeros.
///
/// The sums here wrap round, so that no message can make a decoder panic.
#[derive(Clone, Default)]
pub struct Baseline {
    pub(super) motion: Motion,
    /// The change of the velocity's x and y and of the heading in the last step, or zeros if the
    /// last two motions were not of successive steps.
    trend: [i32; 3],
    pub(super) hull: u8,
    /// The zone's clock when the motion was sent.
    clock: i64,
    /// Few entities have these, so they are kept apart.
    pub(super) private: Option<Box<PrivateFigures>>,
}

#[derive(Clone, Default)]
pub(super) struct PrivateFigures {
    pub vitals: Vitals,
    pub controls: ControlFigures,
}

/// What both ends expect of an entity's motion at a later time.
pub(super) struct Forecast<'a> {
    baseline: &'a Baseline,
    steps: i64,
    tick_rate: i64,
}

impl Baseline {
    /// `tick_rate` must be positive.
    #[inline]
    pub(super) fn forecast(&self, clock: i64, tick_rate: i64) -> Forecast<'_> {
        const MAX_STEPS: i64 = 1000;
        Forecast {
            baseline: self,
            steps: clock.wrapping_sub(self.clock).clamp(0, MAX_STEPS),
            tick_rate,
        }
    }

    #[inline]
    pub(super) fn set_motion(&mut self, motion: Motion, clock: i64) {
        self.trend = if clock.wrapping_sub(self.clock) == 1 {
            let old = &self.motion;
            let [x, y] = [0, 1].map(|axis| motion.velocity[axis].wrapping_sub(old.velocity[axis]));
            [x, y, wrap_angle(motion.heading - old.heading)].map(|it| it as i32)
        } else {
            [0; 3]
        };
        self.motion = motion;
        self.clock = clock;
    }

    /// The position from which that of this entity's effects is counted.
    pub(super) fn effect_origin(&self) -> [i64; 2] {
        self.motion.position.map(|it| it / EFFECT_POSITION_SCALE)
    }
}

impl Forecast<'_> {
    /// The order of the code for the differences. They are larger after a gap.
    #[inline]
    pub fn order(&self) -> u32 {
        if self.steps > 1 { 6 } else { 0 }
    }

    #[inline]
    fn trend(&self, figure: usize) -> i64 {
        if self.steps == 1 { self.baseline.trend[figure].into() } else { 0 }
    }

    #[inline]
    pub fn velocity(&self, axis: usize) -> i64 {
        self.baseline.motion.velocity[axis].wrapping_add(self.trend(axis))
    }

    #[inline]
    pub fn heading(&self) -> i64 {
        self.baseline.motion.heading + self.trend(2)
    }

    /// Where steps of the zone's physics lead if the velocity changes evenly to `new_velocity`.
    #[inline]
    pub fn position(&self, axis: usize, new_velocity: i64) -> i64 {
        let Motion { position, velocity, .. } = &self.baseline.motion;
        let early = velocity[axis].wrapping_mul(self.steps - 1);
        let late = new_velocity.wrapping_mul(self.steps + 1);
        let sum = early.wrapping_add(late).wrapping_mul(POSITION_UNITS_PER_VELOCITY_UNIT);
        position[axis].wrapping_add(sum / (2 * self.tick_rate))
    }
}
