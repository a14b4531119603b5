//! The stream of controls by which a player flies a ship.

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

/// An axis of the controls runs from minus this number to this number.
pub const FULL_AXIS: f64 = 100.0;

/// The controls that one gateway has gathered for one zone, in the order in which they came.
#[derive(Clone, Serialize, Deserialize)]
pub struct ControlsBatch {
    /// Tells a batch that was journalled twice from the next one.
    pub stamp: u32,
    pub controls: Vec<Controls>,
}

/// One setting of a ship's controls. What is `None` stays as it was.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "SavedControls", into = "SavedControls")]
pub struct Controls {
    pub player: Id,
    pub ship: Id,
    /// The tick that the controls are meant for. Without one, they are for the next step.
    pub tick: Option<Tick>,
    /// How many ticks before `tick` lies the picture that the pilot was aiming by.
    pub view_delay: u8,
    /// Forward, left and turn, in hundredths.
    pub axes: [Option<i8>; 3],
    /// The offset from the ship to its aim point.
    pub aim: Option<[f32; 2]>,
    /// A bit for each weapon group whose trigger is held.
    pub triggers: Option<u8>,
}

impl Controls {
    /// Takes on what `earlier` had set and these controls do not, so that `earlier` can be dropped.
    ///
    /// A trigger that `earlier` held stays held, so that no tap is lost. Its release is left to
    /// `next`, the controls that follow these.
    pub fn absorb(&mut self, earlier: &Controls, next: &mut Controls) {
        for (axis, earlier) in self.axes.iter_mut().zip(earlier.axes) {
            *axis = axis.or(earlier);
        }
        self.aim = self.aim.or(earlier.aim);
        next.triggers = next.triggers.or(self.triggers);
        self.triggers = match (self.triggers, earlier.triggers) {
            (Some(later), Some(earlier)) => Some(later | earlier),
            (later, earlier) => later.or(earlier),
        };
    }
}

/// The journal holds thirty of these a second for each pilot, so each is a row without names.
#[derive(Serialize, Deserialize)]
struct SavedControls(Id, Id, Option<Tick>, u8, [Option<i8>; 3], Option<[f32; 2]>, Option<u8>);

impl From<Controls> for SavedControls {
    fn from(controls: Controls) -> SavedControls {
        let Controls { player, ship, tick, view_delay, axes, aim, triggers } = controls;
        SavedControls(player, ship, tick, view_delay, axes, aim, triggers)
    }
}

impl From<SavedControls> for Controls {
    fn from(saved: SavedControls) -> Controls {
        let SavedControls(player, ship, tick, view_delay, axes, aim, triggers) = saved;
        Controls { player, ship, tick, view_delay, axes, aim, triggers }
    }
}
