//! All that is in a zone, and what some players may know of it.

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use super::Effect;
use crate::{BodyKind, FactionId, Name, StationId, Vec2, ZoneId};

/// A pilot sees loose cargo that is this near to one of its ships.
pub const LOOSE_SIGHT_M: f64 = 500.0;
/// A pilot sees a shot or a missile that is this near to one of its ships, whoever has fired it.
pub const SHOT_SIGHT_M: f64 = 100.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct ZoneView {
    pub dilation: u32,
    /// The zone's own clock, in ticks. Orbits follow it.
    pub clock: u64,
    pub bodies: Vec<BodyView>,
    /// Each gate's destination, position and radius, by ascending destination.
    pub gates: Vec<(ZoneId, Vec2, f64)>,
    /// The name and the radius of each design that `craft` refers to.
    pub designs: Vec<(Name, f64)>,
    /// The ships and stations, by ascending id.
    pub craft: Vec<VesselView>,
    pub missiles: Vec<MissileView>,
    pub loose: Vec<LooseView>,
    /// The effects, oldest first.
    pub effects: Vec<Effect>,
    pub has_every_status: bool,
    /// What each of the players that were asked for knows, by ascending player.
    pub players: Vec<PlayerKnowledge>,
}

/// The radius, the period and the phase of a circle around the origin.
pub type Orbit = [f64; 3];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct BodyView {
    pub kind: BodyKind,
    pub radius_m: f64,
    pub orbit: Option<Orbit>,
    pub well: Option<WellView>,
    pub is_depleted: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct WellView {
    pub radius_m: f64,
    pub depth_m: f64,
    pub exponent: u32,
    pub gravity_m_s2: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct VesselView {
    /// The id is `None` for a station that has no hull while the zone is off screen.
    pub id: Option<Id>,
    pub station: Option<Box<(StationId, Orbit)>>,
    pub faction: FactionId,
    pub player: Option<Id>,
    /// An index into the view's `designs`.
    pub design: u32,
    /// The position, velocity and facing. They are `None` for a docked ship, and for a station in
    /// its orbit.
    pub motion: Option<[Vec2; 3]>,
    pub is_firing: bool,
    /// The hull that is left, in hundredths that are rounded up.
    pub hull: u8,
    pub is_shielded: bool,
    pub status: Option<Box<VesselStatus>>,
    /// Only a flying ship of one of the players that were asked for has this.
    pub cockpit: Option<Box<CockpitView>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct VesselStatus {
    pub hull: f64,
    pub temperature_k: f64,
    pub charge_j: f64,
    pub target: Option<Id>,
    pub docked_at: Option<StationId>,
    pub docked_in: Option<Id>,
    pub is_under_orders: bool,
}

/// What a pilot needs in order to predict its own ship.
#[derive(Clone, Serialize, Deserialize)]
pub struct CockpitView {
    pub flight: FlightModel,
    pub armament: Vec<GunFigures>,
    /// The state of each gun in `armament`.
    pub guns: Vec<GunState>,
    pub controls: ControlsView,
}

/// How a ship answers its controls, as it is now.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FlightModel {
    pub thrusters: Vec<ThrusterView>,
    pub drag_per_s: f32,
    pub top_speed_m_s: Option<f32>,
    /// The rate at which the velocity turns towards the nose.
    pub keel_per_s: f32,
    /// Whether the ship is in tow, so that its own thrust does nothing.
    pub is_carried: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ThrusterView {
    /// How much the controls forward, left and turn each add to the throttle.
    pub response: [f32; 3],
    /// At full throttle: the acceleration forward and to the left, and the rate of turn.
    pub output: [f32; 3],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct GunFigures {
    pub fitting: u16,
    pub group: u8,
    pub offset: [f32; 2],
    pub direction: [f32; 2],
    /// The cosine of the largest angle from `direction` at which the gun can fire.
    pub arc_cosine: f32,
    pub min_range_m: f32,
    pub range_m: f32,
    pub speed_m_s: f32,
    pub cooldown_s: f32,
    pub magazine: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct GunState {
    pub rounds: u32,
    pub ready_in_s: f32,
    pub charge: f32,
    pub lock: f32,
}

/// How a ship's controls stand.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ControlsView {
    /// Forward, left and turn.
    pub axes: [f32; 3],
    pub triggers: u8,
    /// Of the last controls that were applied and named a tick: that tick, and the first tick at
    /// which the zone could have applied them.
    pub timing: Option<(Tick, Tick)>,
    /// The number of steps by which the ship's shots are rewound.
    pub rewind: u8,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MissileView {
    pub tag: u32,
    pub shooter: Id,
    pub position: Vec2,
    pub velocity: Vec2,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LooseView {
    pub tag: u32,
    pub kind: Name,
    pub position: Vec2,
    pub velocity: Vec2,
}

/// What one player knows, beyond the chart and the ships of its side that are in space.
#[derive(Clone, Serialize, Deserialize)]
pub struct PlayerKnowledge {
    pub player: Id,
    /// The player's side, or `None` if the player has no ship in the zone.
    pub side: Option<FactionId>,
    /// The player's ships, by ascending id.
    pub ships: Vec<Viewpoint>,
    /// The contacts of those ships by ascending id, each with whether it is hostile.
    pub contacts: Vec<(Id, bool)>,
    /// For each of the player's latest clients: the client, and the sequence number of its last
    /// action that was applied.
    pub applied: Vec<(u64, u64)>,
}

/// One of a player's ships, as a place to see from.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Viewpoint {
    pub ship: Id,
    /// A docked ship is where its host is.
    pub position: Vec2,
    pub is_in_space: bool,
    /// The longest range of the ship's weapons.
    pub range_m: f32,
}
