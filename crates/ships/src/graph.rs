//! The behaviour graph: all that a hull, its fittings and its active consumables
//! fix, laid out for a step to run through. Ships of one design share it.

mod build;

use std::ops::Range;
use std::sync::Arc;

use orrery_model::Vec2;

use crate::catalog::behaviours::{Rule, Weapon};
use crate::catalog::item_kind::ItemKind;
use crate::frame::Frame;
use crate::stat::{Band, Figure, Stat};
use crate::thermal_grid::ThermalGrid;

pub(crate) const MAX_GROUPS: usize = 6;

/// The behaviours of a ship's items, and where each keeps its state in the ship's arrays.
pub(crate) struct Graph {
    pub frame: Arc<Frame>,
    pub thermal: Arc<ThermalGrid>,
    /// The fittings, and then the active consumables.
    pub items: Vec<ItemPlan>,
    /// The behaviours that execute in a step, sorted by item and then by group.
    pub nodes: Vec<BehaviourNode>,
    /// The groups of nodes, in the order that they execute. The consumables' groups come first.
    pub node_groups: Vec<NodeGroup>,
    /// The thrusters that are a group by themselves. While a reactor runs no request for energy
    /// fails, so these can all run before `other_groups` with the same result.
    pub thruster_plans: Vec<ThrusterPlan>,
    /// The groups that are not in `thruster_plans`.
    pub other_groups: Vec<NodeGroup>,
    /// The temperatures between which every item works fully.
    pub plateau_k: [f64; 2],
    /// The items that can wear, and so need to know how fast they are warming.
    pub wearing: Vec<usize>,
    /// The cells under each item, item by item.
    pub taps: Vec<HeatTap>,
    /// Each stat's value, where it never changes.
    pub fixed_stats: Vec<f64>,
    /// Every stat's value in a new ship of the design.
    pub usual_stats: Arc<[f64]>,
    /// The behaviours' memory when a ship is activated.
    pub fresh_memory: Vec<f64>,
    /// The lengths of a ship's arrays.
    pub sizes: Offsets,
    /// The indices of the memory that is cleared before each step.
    pub marks: Vec<u32>,
    /// The indices of the memory that counts down to zero.
    pub timers: Vec<u32>,
    pub capacitors: Vec<Slots>,
    pub reactors: Vec<Slots>,
    pub radiators: Vec<Slots>,
    pub shields: Vec<Slots>,
    /// The sensors, as indices into `nodes`.
    pub sensors: Vec<usize>,
    /// The modifiers, as indices into `nodes`.
    pub modifiers: Vec<usize>,
    /// The behaviours that a pilot can set, as indices into `nodes`.
    pub controls: Vec<usize>,
    pub guns: Vec<GunPlan>,
    /// The number of weapon groups.
    pub weapon_groups: usize,
    pub needs_target: bool,
    /// Whether any weapon's ranges or speeds can change.
    pub reach_varies: bool,
}

/// What the graph knows of one fitting or active consumable.
pub(crate) struct ItemPlan {
    pub band: Band,
    pub nodes: Range<usize>,
    pub taps: Range<usize>,
    /// One over the item's number of cells.
    pub share: f64,
    /// Whether a change in the item can change how the ship handles.
    pub propels: bool,
    /// Whether the item has a weapon.
    pub is_armed: bool,
    pub varying: Vec<Varying>,
    /// Where the item's own parts of a ship's arrays start.
    pub first: Offsets,
    pub kind: Arc<ItemKind>,
}

/// A position in each of a ship's arrays of behaviour state.
#[derive(Clone, Copy, Default)]
pub(crate) struct Offsets {
    pub memory: usize,
    pub glows: usize,
    pub customs: usize,
}

/// A stat that can change.
pub(crate) struct Varying {
    pub slot: usize,
    pub stat: Stat,
    pub figure: Figure,
    pub is_of_weapon: bool,
    /// The modifiers that multiply the stat, as indices into the graph's `modifiers`.
    pub multipliers: Vec<usize>,
    /// The modifiers that add to the stat, as indices into the graph's `modifiers`.
    pub additions: Vec<usize>,
}

/// One group of an item's behaviours, which execute in order until one fails.
#[derive(Clone)]
pub(crate) struct NodeGroup {
    pub item: usize,
    pub nodes: Range<usize>,
}

/// How a thruster answers the controls, in the ship's frame.
#[derive(Clone, Copy)]
pub(crate) struct ThrusterPlan {
    pub slots: Slots,
    pub glow: usize,
    pub direction: Vec2,
    /// The cross product of the thruster's unit offset and its direction.
    pub lever: f64,
    /// How the thruster answers the turn control: 1, -1, or 0 if it has little leverage.
    pub steer: f64,
}

/// One cell under an item, through which the item's heat enters the thermal grid.
pub(crate) struct HeatTap {
    pub item: u32,
    pub slot: u32,
    /// How much the cell warms for each joule that the whole item makes.
    pub kelvin_per_joule: f64,
}

/// Where a behaviour's item, stats and memory are in a ship's arrays.
#[derive(Clone, Copy)]
pub(crate) struct Slots {
    pub item: usize,
    pub stats: u32,
    pub memory: usize,
}

/// One behaviour that executes in a step.
pub(crate) struct BehaviourNode {
    pub rule: Rule,
    pub slots: Slots,
    /// The index of the behaviour's own source of visibility, if it has one.
    pub glow: usize,
    /// The behaviour's index among the guns, or among the custom behaviours.
    pub index: usize,
    /// The memory of each switch that comes before this behaviour in its group.
    pub switches: Vec<usize>,
    /// Whether this is a consumable's lump cost, which is paid once and whose first result stands.
    pub is_once: bool,
    /// The item's offset from the hull's centroid.
    pub offset: Vec2,
    /// The way that the item faces.
    pub direction: Vec2,
}

impl BehaviourNode {
    /// Works out how this node, which must be a thruster, answers the controls.
    pub fn thruster_plan(&self) -> ThrusterPlan {
        let BehaviourNode { slots, glow, offset, direction, .. } = *self;
        let lever = if offset.length() < 1e-9 { 0.0 } else { offset.direction().cross(direction) };
        let steer = if lever.abs() > 0.5 { lever.signum() } else { 0.0 };
        ThrusterPlan { slots, glow, direction, lever, steer }
    }
}

/// What never changes about one fitted weapon.
pub(crate) struct GunPlan {
    pub weapon: Arc<Weapon>,
    pub slots: Slots,
    pub node: usize,
    pub group: usize,
    pub offset: Vec2,
    pub direction: Vec2,
    /// The direction of the edge of the weapon's arc, as a unit vector from its axis.
    pub arc_edge: Vec2,
    pub is_turret: bool,
}
