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

pub(crate) struct Graph {
    pub frame: Arc<Frame>,
    pub thermal: Arc<ThermalGrid>,
    /// The fittings, then the consumables.
    pub items: Vec<ItemPlan>,
    /// The behaviours that take turns: by item, then by group.
    pub nodes: Vec<BehaviourNode>,
    /// Their groups, in the order that they execute: the consumables' first.
    pub turns: Vec<NodeGroup>,
    /// The same, parted into thrusters that are a group by themselves and all others.
    /// While a reactor runs no request fails, so the order of the two cannot matter.
    pub thruster_plans: Vec<ThrusterPlan>,
    pub other_turns: Vec<NodeGroup>,
    /// The temperatures between which every item works fully.
    pub plateau_k: [f64; 2],
    /// The items that can wear, and so need to know how fast they are warming.
    pub wearing: Vec<usize>,
    /// The cells under each item, item by item.
    pub taps: Vec<HeatTap>,
    /// Each stat's value, where it never changes.
    pub fixed_stats: Vec<f64>,
    /// The same, with the others as they are in a new ship.
    pub usual_stats: Arc<[f64]>,
    pub fresh_memory: Vec<f64>,
    pub sizes: Offsets,
    /// Memory that is cleared before each step, and memory that counts down to zero.
    pub marks: Vec<u32>,
    pub timers: Vec<u32>,
    pub capacitors: Vec<Slots>,
    pub reactors: Vec<Slots>,
    pub radiators: Vec<Slots>,
    pub shields: Vec<Slots>,
    /// Of nodes.
    pub sensors: Vec<usize>,
    pub modifiers: Vec<usize>,
    pub controls: Vec<usize>,
    pub guns: Vec<GunPlan>,
    pub groups: usize,
    pub needs_target: bool,
    /// Whether any weapon's ranges or speeds can change.
    pub reach_varies: bool,
}

pub(crate) struct ItemPlan {
    pub band: Band,
    pub nodes: Range<usize>,
    pub taps: Range<usize>,
    /// One over its number of cells.
    pub share: f64,
    /// Whether a change in it can change how the ship handles, or what it can shoot.
    pub propels: bool,
    pub is_armed: bool,
    pub varying: Vec<Varying>,
    /// Where its own parts of a ship's arrays start.
    pub first: Offsets,
    pub kind: Arc<ItemKind>,
}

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
    /// Of the graph's modifiers.
    pub multipliers: Vec<usize>,
    pub additions: Vec<usize>,
}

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
    /// The cross product of its unit offset and its direction.
    pub lever: f64,
    /// How it answers the turn control: 1, -1, or 0 if it has little leverage.
    pub steer: f64,
}

pub(crate) struct HeatTap {
    pub item: u32,
    pub slot: u32,
    /// Of the heat that the whole item makes.
    pub kelvin_per_joule: f64,
}

/// Where a behaviour's item, stats and memory are in a ship's arrays.
#[derive(Clone, Copy)]
pub(crate) struct Slots {
    pub item: usize,
    pub stats: u32,
    pub memory: usize,
}

pub(crate) struct BehaviourNode {
    pub rule: Rule,
    pub slots: Slots,
    /// Its own source of visibility, if it has one.
    pub glow: usize,
    /// Among the guns, or among the custom behaviours.
    pub index: usize,
    /// The memory of the switches before it in its group.
    pub switches: Vec<usize>,
    /// A consumable's lump, whose first result stands.
    pub is_once: bool,
    /// From the hull's centroid, and the way that it faces.
    pub offset: Vec2,
    pub direction: Vec2,
}

impl BehaviourNode {
    /// For a thruster.
    pub fn thruster_plan(&self) -> ThrusterPlan {
        let BehaviourNode { slots, glow, offset, direction, .. } = *self;
        let lever = if offset.length() < 1e-9 { 0.0 } else { offset.direction().cross(direction) };
        let steer = if lever.abs() > 0.5 { lever.signum() } else { 0.0 };
        ThrusterPlan { slots, glow, direction, lever, steer }
    }
}

pub(crate) struct GunPlan {
    pub weapon: Arc<Weapon>,
    pub slots: Slots,
    pub node: usize,
    pub group: usize,
    pub offset: Vec2,
    pub direction: Vec2,
    /// The unit vector at half its arc.
    pub arc_edge: Vec2,
    pub is_turret: bool,
}
