//! A ship or station in a live zone.
//!
//! A step calls, in order: [`Ship::obey`], [`Ship::prepare`], [`Ship::execute`],
//! [`Ship::suffer`], [`Ship::settle`], [`Ship::listen`], [`Ship::expire`] and [`Ship::death`].

mod cockpit;
mod consumables;
mod controls;
mod damage;
mod energy;
mod equipment;
mod execute;
mod gear;
mod heat;
mod prefetch;
mod prepare;
mod propulsion;
mod shot;
mod summary;
mod utility;
mod weapons;

use std::sync::Arc;

use orrery_kernel::Id;
use orrery_model::extension::Extension;
use orrery_model::{
    Belongings, Condition, Equipped, FactionId, Fitting, Handling, Hold, Item, Ledger, Name,
    Numbering, PackedShip,
};
use serde::{Deserialize, Serialize};

use crate::catalog::behaviours::Rule;
use crate::custom::AnyBehaviour;
use crate::graph::Graph;
use crate::{BROKEN_HP, Designs, Fading, Frame, TrackTable};
use consumables::Effect;
use controls::Controls;
pub use damage::Blow;
pub use energy::Meter;
pub use equipment::Equipment;
pub use execute::{BodySite, Drive, Situation, StepContext, StepOutput, TargetInfo};
pub use prefetch::{Needs, fetch_ahead, fetch_victims_ahead, pack_closely};
pub use shot::{FlightKind, Launch, Shot};
pub(crate) use utility::ore_weight;
pub use utility::{Dig, ToolEffect};
use weapons::Gun;

/// A ship or station in a live zone. Its fields lie in memory in the order written: first what
/// every phase reads, and last what few steps do.
#[derive(Clone, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Ship {
    #[serde(rename = "watch")]
    pub track_table: TrackTable,
    /// The graph is not saved, so after a restore it is `None` until [`Ship::rig`] is called.
    #[serde(skip)]
    graph: Option<Arc<Graph>>,
    #[serde(rename = "works")]
    state: ShipState,
    pub id: Id,
    pub faction: FactionId,
    #[serde(rename = "corporation")]
    pub owner: Option<Id>,
    design: Name,
}

/// All that differs between two ships with one graph.
#[derive(Clone, Serialize, Deserialize)]
#[repr(C)]
struct ShipState {
    /// The behaviours' memory, as the graph lays it out.
    memory: Vec<f64>,
    controls: Controls,
    guns: Vec<Gun>,
    /// The best range to fight at. It is worked out again only when weapons start or stop running.
    optimum_range: f64,
    effects: Vec<Effect>,
    hull_hp: f64,
    heatstroke: f64,
    hypothermia: f64,
    #[serde(skip)]
    derived: Derived,
    /// The sources of visibility that fade.
    glows: Vec<f64>,
    /// The visibility that is left from consumables that have expired.
    afterglow: f64,
    /// The temperature of each slot of the thermal grid.
    kelvin: Vec<f64>,
    /// The fittings, and then the active consumables.
    items: Vec<ItemState>,
    /// The ship that the weapons are locking on to.
    locked_on: Option<Id>,
    armour_hp: Vec<f64>,
    fittings: Vec<Fitting>,
    hold: Hold,
    customs: Vec<Extension<dyn AnyBehaviour>>,
    last_hit_by: Option<Id>,
    #[serde(default)]
    numbering: Numbering,
}

/// The state that is not saved. Each field is worked out from the saved state in every step, or
/// whenever its inputs change.
#[derive(Clone, Default)]
#[repr(C)]
struct Derived {
    is_cockpit_lost: bool,
    is_handling_stale: bool,
    /// Whether every cell was on every item's plateau as the last step ended.
    is_temperate: bool,
    /// Whether every cell was on every item's plateau as the last step began.
    was_temperate: bool,
    reactors_running: u32,
    /// The stats, which are shared with the other ships of the design until one of them changes.
    stats: Arc<[f64]>,
    visibility: f64,
    temperature_k: f64,
    charge_j: f64,
    handling: Handling,
    /// A bit for each of the first 64 items that runs, so that a step need not read their states.
    running: u64,
    /// A bit for each of the first 64 items that has changed other than by its temperature.
    touched: u64,
    /// The weapons' stats. They are laid out as `stats` are, but never shared, since every shot
    /// wears a weapon.
    weapon_stats: Vec<f64>,
    /// The heat that each item has made in this step, and that is not yet in its cells.
    heat_j: Vec<f64>,
    /// The value of each modifier that counts in this step.
    modifiers: Vec<Option<f64>>,
    /// The energy that was granted in this step, and is not yet drawn from the capacitors.
    demand_j: f64,
    /// The energy that the capacitors could not give in this step, which falls to the reactors.
    load_j: f64,
    meter: Meter,
    /// The ship's mass with its cargo.
    own_mass_kg: f64,
    /// The mass of the ships that it carries or tows.
    burden_kg: f64,
}

/// The state of one fitting or active consumable.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "SavedItem", into = "SavedItem")]
struct ItemState {
    /// The item's temperature as the step began. It is kept up to date only if the item can wear.
    kelvin: f64,
    /// How fast that temperature had been changing.
    warming_k_s: f64,
    performance: f64,
    is_enabled: bool,
    is_overridden: bool,
    is_running: bool,
    is_broken: bool,
    /// Whether an input of the item's stats has changed.
    is_stale: bool,
}

/// A row, since there are too many for each to name its fields.
type SavedItem = (f64, bool, bool, bool);

impl From<SavedItem> for ItemState {
    fn from((kelvin, is_enabled, is_overridden, is_running): SavedItem) -> ItemState {
        ItemState {
            kelvin,
            warming_k_s: 0.0,
            performance: 1.0,
            is_enabled,
            is_overridden,
            is_running,
            is_broken: false,
            is_stale: true,
        }
    }
}

impl From<ItemState> for SavedItem {
    fn from(item: ItemState) -> SavedItem {
        (item.kelvin, item.is_enabled, item.is_overridden, item.is_running)
    }
}

impl Ship {
    /// Unpacks a ship for a live zone. Its behaviours start afresh, but its temperatures, exposure
    /// and magazines are as they were left.
    pub fn activate(mut packed: PackedShip, designs: &Designs, ledger: &mut Ledger) -> Ship {
        designs.furnish(&mut packed, ledger);
        let PackedShip { id, design, faction, owner, condition, hold, .. } = packed;
        let Condition {
            hull_hp,
            armour_hp,
            kelvin,
            heatstroke,
            hypothermia,
            fittings,
            numbering,
            ..
        } = *condition.expect("it has just been furnished");
        let graph = designs.graph_of(&design, &fittings);
        let mut state = ShipState {
            controls: Controls::default(),
            items: Vec::with_capacity(graph.items.len()),
            memory: Vec::with_capacity(graph.sizes.memory),
            glows: Vec::with_capacity(graph.sizes.glows),
            afterglow: 0.0,
            guns: graph.guns.iter().map(Gun::new).collect(),
            locked_on: None,
            kelvin: graph.thermal.lay_out(&kelvin),
            heatstroke,
            hypothermia,
            hull_hp,
            optimum_range: 0.0,
            effects: Vec::new(),
            derived: Derived::default(),
            armour_hp,
            fittings,
            hold,
            customs: Vec::new(),
            last_hit_by: None,
            numbering,
        };
        state.unpack_magazines(&graph);
        state.start_new_items(&graph);
        state.rig(&graph, designs);
        state.prepare(&graph, designs.dt, Fading::over(0.0));
        state.sum_up(&graph, 0.0);
        Ship {
            id,
            faction,
            owner,
            design,
            track_table: TrackTable::default(),
            state,
            graph: Some(graph),
        }
    }

    /// Packs the ship. Its tracks, controls and active consumables are forgotten, and the rest is
    /// frozen.
    pub fn deactivate(mut self) -> PackedShip {
        let (state, graph) = self.parts();
        state.pack_magazines(graph);
        let kelvin = self.cell_temperatures();
        let Ship { id, design, faction, owner, state, .. } = self;
        let ShipState { hull_hp, armour_hp, heatstroke, hypothermia, fittings, hold, .. } = state;
        let condition = Condition {
            hull_hp,
            armour_hp,
            kelvin,
            heatstroke,
            hypothermia,
            fittings,
            is_as_designed: false,
            numbering: state.numbering,
        };
        PackedShip {
            id,
            design,
            faction,
            owner,
            condition: Some(Box::new(condition)),
            hold,
            aboard: None,
        }
    }

    /// Works out again what a save leaves out.
    pub fn rig(&mut self, designs: &Designs) {
        let mut graph = designs.graph_of(&self.design, &self.state.fittings);
        if !self.state.effects.is_empty() {
            let kinds =
                self.state.effects.iter().map(|effect| designs.items[&effect.item.kind].clone());
            graph = Arc::new(graph.with(&Vec::from_iter(kinds)));
        }
        self.state.start_new_items(&graph);
        self.state.rig(&graph, designs);
        self.graph = Some(graph);
    }

    #[inline]
    fn graph(&self) -> &Graph {
        self.graph.as_deref().expect("a restored ship is rigged before it flies")
    }

    #[inline]
    fn parts(&mut self) -> (&mut ShipState, &Graph) {
        (&mut self.state, self.graph.as_deref().expect("a restored ship is rigged before it flies"))
    }

    /// Takes a new ship's stats, for all the other ships of its design to share.
    pub(crate) fn into_stats(self) -> Arc<[f64]> {
        self.state.derived.stats
    }

    pub fn design(&self) -> &Name {
        &self.design
    }

    pub fn frame(&self) -> &Arc<Frame> {
        &self.graph().frame
    }

    pub fn belongings(&self) -> Belongings<'_> {
        Belongings { fittings: &self.state.fittings, hold: &self.state.hold }
    }

    /// Lets `change` alter the cargo, and then weighs the ship again.
    pub fn with_hold<T>(
        &mut self,
        designs: &Designs,
        change: impl FnOnce(&Frame, &mut Hold) -> T,
    ) -> T {
        let (state, graph) = self.parts();
        let result = change(&graph.frame, &mut state.hold);
        state.reweigh(graph, designs);
        result
    }

    /// The ship's mass with its cargo, but without the ships that it carries or tows.
    pub fn own_mass_kg(&self) -> f64 {
        self.state.derived.own_mass_kg
    }

    /// Each cell's armour, in reading order.
    pub fn armour_hp(&self) -> &[f64] {
        &self.state.armour_hp
    }

    /// Each cell's temperature, in reading order.
    pub fn cell_temperatures(&self) -> Vec<f64> {
        self.graph().thermal.by_cell(&self.state.kelvin)
    }

    pub fn equipment(&self) -> Vec<Equipped> {
        let state = &self.state;
        let graph = self.graph();
        let equipped = |((item, fitting), number): ((usize, &Fitting), u16)| {
            let temperature_k = state.temperature_of(graph, item);
            Equipped::new(fitting.clone(), temperature_k, state.runs(item), number)
        };
        state.fittings.iter().enumerate().zip(state.numbering.fittings()).map(equipped).collect()
    }
}

impl ShipState {
    /// Gives state to the graph's items that have none yet, which are always its last.
    fn start_new_items(&mut self, graph: &Graph) {
        self.memory.extend_from_slice(&graph.fresh_memory[self.memory.len()..]);
        self.glows.resize(graph.sizes.glows, 0.0);
        for plan in &graph.items[self.items.len()..] {
            let kelvin = self.temperature_of(graph, self.items.len());
            self.items.push((kelvin, true, false, false).into());
            for node in &graph.nodes[plan.nodes.clone()] {
                match node.rule {
                    Rule::Radiator => self.memory[node.slots.memory + 1] = kelvin,
                    Rule::Custom(custom) => {
                        self.customs.push(Extension::new((custom.factory)(None)))
                    }
                    _ => {}
                }
            }
        }
    }

    fn rig(&mut self, graph: &Graph, designs: &Designs) {
        self.derived.stats = graph.usual_stats.clone();
        self.derived.weapon_stats.clone_from(&graph.fixed_stats);
        self.derived.heat_j = vec![0.0; self.items.len()];
        let first = self.items.iter().take(64).enumerate();
        self.derived.running =
            first.fold(0, |bits, (index, it)| bits | u64::from(it.is_running) << index);
        self.derived.was_temperate = false;
        // The fittings' modifiers come first, and outlast a change of consumables.
        let is_fitted = |&&node: &&usize| graph.nodes[node].slots.item < self.fittings.len();
        self.derived.modifiers.truncate(graph.modifiers.iter().take_while(is_fitted).count());
        self.derived.modifiers.resize(graph.modifiers.len(), None);
        for (index, fitting) in self.fittings.iter().enumerate() {
            self.items[index].is_broken = fitting.item.durability_hp <= BROKEN_HP;
        }
        self.derived.is_cockpit_lost =
            graph.frame.cockpit.is_some_and(|it| self.items[it].is_broken);
        for index in 0..self.items.len() {
            self.refresh_stats(graph, index);
        }
        self.reweigh(graph, designs);
    }

    fn reweigh(&mut self, graph: &Graph, designs: &Designs) {
        self.derived.own_mass_kg = graph.frame.mass_kg + designs.weigh(&self.hold);
        self.derived.is_handling_stale = true;
    }

    #[inline]
    fn mass_kg(&self) -> f64 {
        self.derived.own_mass_kg + self.derived.burden_kg
    }

    fn item(&self, index: usize) -> &Item {
        match self.fittings.get(index) {
            Some(fitting) => &fitting.item,
            None => &self.effects[index - self.fittings.len()].item,
        }
    }

    #[inline]
    fn runs(&self, item: usize) -> bool {
        if item < 64 { self.derived.running >> item & 1 == 1 } else { self.items[item].is_running }
    }

    /// Marks an item for the next step to look at again.
    #[inline]
    fn touch(&mut self, item: usize) {
        self.items[item].is_stale = true;
        if item < 64 {
            self.derived.touched |= 1 << item;
        } else {
            self.derived.was_temperate = false;
        }
    }

    #[inline]
    fn emit(&mut self, glow: usize, visibility: f64) {
        self.glows[glow] = crate::max(self.glows[glow], visibility);
    }

    /// Whether a mark or a switch is set.
    #[inline]
    fn is_set(&self, memory: usize) -> bool {
        self.memory[memory] > 0.0
    }
}
