//! The controls that a pilot sends, and what it is told so that it can predict its own ship.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::macros::{wire_enums, wire_structs};

/// A setting of a ship's controls. What is left out stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Controls {
    pub ship: String,
    /// The thrust along the nose, from -1 to 1 in hundredths. `left` and `turn` have the same range.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forward: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left: Option<f64>,
    /// The turn to the left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<f64>,
    /// The offset from the ship to the point that its weapons aim at, along the zone's axes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aim: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fire: Option<Triggers>,
    /// The tick that the controls are for. The zone holds them for up to a second until that tick.
    /// If the tick has passed, it applies them at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tick: Option<u64>,
    /// The tick of the picture that the pilot aimed by. Shots are judged against that picture. The
    /// default is `tick`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<u64>,
}

impl Controls {
    /// Controls that change nothing, until their fields are set.
    pub fn new(ship: impl Into<String>) -> Controls {
        Controls { ship: ship.into(), ..Controls::default() }
    }
}

wire_enums! {
    /// Which triggers are held.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(untagged, expecting = "`fire` must be true, false or a list of weapon groups")]
    pub enum Triggers as PlainTriggers {
        /// All of them, or none.
        All(are_held: bool),
        /// Those of these weapon groups, and no others.
        Groups(groups: Vec<u8>),
    }
}

wire_structs! {
    /// How a ship's controls stand.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct AppliedControls as PlainAppliedControls {
        pub forward: f64,
        pub left: f64,
        pub turn: f64,
        /// The weapon groups whose triggers are held.
        pub fire: Vec<u8>,
        /// The `tick` of the last controls that had one, and have been applied.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub tick: Option<u64>,
        /// The first tick at which the zone could have applied those controls. If it is after
        /// `tick`, they came late.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub arrived: Option<u64>,
        /// The number of steps by which the ship's shots are judged against the past.
        pub rewind: u8,
    }

    /// How a ship answers its controls. It is sent again when a figure has changed by a hundredth.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Handling as PlainHandling {
        pub thrusters: Vec<Thruster>,
        /// The velocity shrinks by a factor of e^(−drag) a second.
        pub drag: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub top_speed: Option<f64>,
        /// The rate, per second, at which the velocity turns towards the nose.
        pub keel: f64,
        /// Whether the ship is in tow, so that its own thrust does nothing.
        pub towed: bool,
    }

    /// One source of thrust.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Thruster as PlainThruster {
        /// How much the controls forward, left and turn each add to the throttle.
        pub response: [f64; 3],
        /// At full throttle: the acceleration forward and to the left, and the rate of turn.
        pub output: [f64; 3],
    }

    /// A weapon's figures. They are sent again when one has changed by a hundredth.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Weapon as PlainWeapon {
        /// The weapon's `number` in the ship view.
        pub fitting: u16,
        pub group: u8,
        /// Where its shots begin: ahead of the ship's centre, and to the left.
        pub offset: [f64; 2],
        /// The angle from the nose to the middle of its arc.
        pub direction: f64,
        /// How far it can turn to either side of `direction`.
        pub arc: f64,
        pub min_range: f64,
        pub range: f64,
        /// The speed of its shots. It is 0 if they arrive at once.
        pub speed: f64,
        /// The time between two bursts.
        pub cooldown: f64,
        /// The rounds in a full magazine. It is 0 if the weapon has no magazine.
        pub magazine: u32,
    }

    /// How near a weapon is to firing.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct WeaponState as PlainWeaponState {
        pub rounds: u32,
        /// The zone's `seconds` at which it has cooled down and reloaded, or 0 if it has.
        pub ready_at: f64,
        /// From 0 to 1, as `lock` is.
        pub charge: f64,
        pub lock: f64,
    }
}
