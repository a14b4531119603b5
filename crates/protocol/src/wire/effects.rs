//! What a view of a zone tells of things that have happened.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::macros::wire_structs;

wire_structs! {
    /// Something to draw or to play a sound for.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Effect as PlainEffect {
        #[serde(rename = "type")]
        pub kind: EffectKind,
        /// The tick during which it happened.
        pub tick: u64,
        pub position: [f64; 2],
        /// The ship that did it, or that it happened to. It is left out unless that ship is in view.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub ship: Option<String>,
        /// For a hit or a death, the shooter. It is left out unless that ship is in view.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub by: Option<String>,
        /// For a shot or a beam, the angle from the x axis.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub direction: Option<f64>,
        /// For a shot, its speed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub speed: Option<f64>,
        /// How far a shot can fly, how long a beam is, or how far a ping spreads.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub range: Option<f64>,
        /// For a hit, the deepest part of the ship that it harmed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub on: Option<Layer>,
        /// For a hit, the hit points that it dealt.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub damage: Option<f64>,
    }

    /// Why an entity has left a view.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Removal as PlainRemoval {
        pub id: String,
        pub reason: RemovalReason,
    }
}

/// What has happened. The binary format numbers these in the order given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EffectKind {
    /// A shot has left `position`, and flies straight on.
    Shot,
    /// A beam or an instant shot has crossed a line from `position`, for one step.
    Beam,
    Hit,
    Death,
    Ping,
    Dock,
    Undock,
    /// A ship has left for another system.
    Jump,
    /// A ship has come from another system.
    Arrival,
    /// A kind that this release does not know.
    #[serde(other)]
    Other,
}

/// A part of a ship, from the outside in. The binary format numbers these in the order given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    Shield,
    Armour,
    /// The hull, or a fitting.
    Hull,
    /// A layer that this release does not know.
    #[serde(other)]
    Other,
}

/// The binary format numbers these in the order given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RemovalReason {
    Destroyed,
    Docked,
    Jumped,
    /// The pilot's sensors no longer have it.
    Lost,
    /// It is beyond the subscription's radius, or is a missile or cargo that is no longer near.
    OutOfRange,
    /// It no longer exists, for another reason. A missile that has struck is one such thing.
    Gone,
    /// It has lost a component, and so the same view lists it afresh.
    Replaced,
    /// A reason that this release does not know.
    #[serde(other)]
    Other,
}
