//! What a user's behaviour can see and do.

use orrery_model::Vec2;

use super::ShipState;
use super::execute::Pass;
use crate::HUGE;
use crate::custom::Registered;
use crate::graph::BehaviourNode;

/// The item that a [`Behaviour`](crate::Behaviour) is part of, and its ship, during one step.
///
/// Amounts are kept within ±1e12, and one that is NaN counts as zero.
pub struct Equipment<'a, 'w> {
    state: &'a mut ShipState,
    pass: &'a mut Pass<'w>,
    node: &'a BehaviourNode,
    custom: Registered,
}

fn sanitised(amount: f64) -> f64 {
    if amount.is_nan() { 0.0 } else { amount.clamp(-HUGE, HUGE) }
}

impl Equipment<'_, '_> {
    /// The length of the step in seconds. Multiply a flow by this to get the step's amount.
    pub fn dt(&self) -> f64 {
        self.pass.dt
    }

    /// The present value of one of the behaviour's `STATS`. Panics if it has no such key.
    pub fn stat(&self, key: &str) -> f64 {
        let index = self.custom.figures.iter().position(|figure| figure.key == key);
        let index = index.unwrap_or_else(|| panic!("the behaviour has no stat `{key}`"));
        self.state.derived.stats[self.node.slots.stats as usize + index]
    }

    /// The product of the analogs before this behaviour in its group, or 1 if there are none.
    pub fn level(&self) -> f64 {
        self.pass.level
    }

    /// The item's temperature.
    pub fn temperature_k(&self) -> f64 {
        self.state.temperature_of(self.pass.graph, self.node.slots.item)
    }

    /// What the hull has lost of its durability.
    pub fn hull_damage_hp(&self) -> f64 {
        self.pass.graph.frame.hull.durability_hp - self.state.hull_hp
    }

    /// Asks the energy network for energy. Returns false, and takes nothing, if there is not
    /// enough.
    pub fn request_energy(&mut self, joules: f64) -> bool {
        self.state.request(self.pass.graph, sanitised(joules))
    }

    /// Uses up one unit of a good or one item from the hold, if there is one.
    pub fn use_cargo(&mut self, kind: &str) -> bool {
        self.state.use_cargo(kind, self.pass)
    }

    /// Adds heat to the item's cells. A negative amount cools them.
    pub fn add_heat(&mut self, joules: f64) {
        self.state.derived.heat_j[self.node.slots.item] += sanitised(joules);
    }

    /// Raises the behaviour's own source of visibility, which then fades.
    pub fn emit(&mut self, visibility: f64) {
        self.state.emit(self.node.glow, sanitised(visibility));
    }

    /// Pushes the ship for this step. The force is in newtons, in the ship's frame: x is forward
    /// and y is left.
    pub fn push(&mut self, force: Vec2) {
        self.pass.force += Vec2::new(sanitised(force.x), sanitised(force.y));
    }

    /// Repairs the hull, but never past its full durability.
    pub fn mend_hull(&mut self, hp: f64) {
        let full = self.pass.graph.frame.hull.durability_hp;
        self.state.hull_hp = full.min(self.state.hull_hp + sanitised(hp).max(0.0));
    }
}

impl ShipState {
    pub(super) fn run_custom(
        &mut self,
        node: &BehaviourNode,
        custom: Registered,
        pass: &mut Pass<'_>,
    ) -> bool {
        // The behaviours are taken out, so that this one and the rest of the ship can both be
        // borrowed mutably.
        let mut customs = std::mem::take(&mut self.customs);
        let passes = customs[node.index].load(|_| custom.factory).execute(&mut Equipment {
            state: self,
            pass,
            node,
            custom,
        });
        self.customs = customs;
        passes
    }
}
