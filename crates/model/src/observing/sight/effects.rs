//! What has happened in a live zone, for clients to draw. Effects are not part of the galaxy's state.

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use crate::{FactionId, Vec2};

/// One thing that a ship has done, or that has happened to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub tick: Tick,
    pub ship: Id,
    pub faction: FactionId,
    pub position: Vec2,
    pub kind: EffectKind,
}

/// The kinds of effect. Directions are unit vectors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum EffectKind {
    Shot {
        velocity: [f32; 2],
        range_m: f32,
    },
    /// A ray was cast. If it struck a ship, `victim` has that ship and its faction.
    Beam {
        direction: [f32; 2],
        range_m: f32,
        length_m: f32,
        victim: Option<(Id, FactionId)>,
    },
    /// `by` has the shooter, and its faction if the shooter is still flying.
    Hit {
        by: (Id, Option<FactionId>),
        layer: Layer,
        damage_hp: f32,
    },
    /// A shot of another side's, which was fired during the tick `fired`, has come near a player's
    /// ship.
    Incoming {
        by: Id,
        fired: Tick,
        velocity: [f32; 2],
    },
    Death {
        by: Option<(Id, Option<FactionId>)>,
    },
    Ping {
        range_m: f32,
    },
    Dock,
    Undock,
    Jump,
    Arrival,
}

/// The deepest part of a ship that a hit has harmed, from the outside in.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Layer {
    Shield,
    Armour,
    /// The hull, or a fitting.
    Hull,
}
