//! Consumables. While one is active it is one more item of the ship's graph.

use orrery_model::{Item, ItemId, Lot, Refusal};
use serde::{Deserialize, Serialize};

use super::Ship;
use crate::{Designs, TOLERANCE_S};

const MAX_ACTIVE: usize = 16;

/// A consumable that is active.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Effect {
    pub item: Item,
    pub elapsed_s: f64,
}

impl Ship {
    /// Checks that a consumable can be used now, and returns its index in the hold.
    pub(super) fn find_consumable(&self, id: ItemId, designs: &Designs) -> Result<usize, Refusal> {
        let (lot, item) = self.state.hold.find(id).ok_or(Refusal::NotInHold)?;
        let consumable =
            designs.items[&item.kind].consumable.as_ref().ok_or(Refusal::NotAdvertised)?;
        let effects = &self.state.effects;
        let has_twin =
            !consumable.is_stackable && effects.iter().any(|it| it.item.kind == item.kind);
        if has_twin || effects.len() == MAX_ACTIVE { Err(Refusal::AlreadyActive) } else { Ok(lot) }
    }

    /// Activates a consumable from the hold. Returns the item, which is no longer anybody's.
    pub fn consume(&mut self, id: ItemId, designs: &Designs) -> Result<Lot, Refusal> {
        let place = self.find_consumable(id, designs)?;
        let lot = self.state.hold.0.remove(place).lot;
        if let Lot::Item(item) = &lot {
            self.state.effects.push(Effect { item: item.clone(), elapsed_s: 0.0 });
            self.rig(designs);
        }
        Ok(lot)
    }

    /// Ages the consumables by a step, and ends those that have run their time.
    #[inline]
    pub fn expire(&mut self, designs: &Designs) {
        if !self.state.effects.is_empty() {
            self.age_effects(designs);
        }
    }

    fn age_effects(&mut self, designs: &Designs) {
        let (state, graph) = self.parts();
        let active = state.effects.len();
        // Go backwards, so that a removal leaves the effects still to be visited where the graph
        // has them.
        for effect in (0..active).rev() {
            let index = state.fittings.len() + effect;
            let plan = &graph.items[index];
            let elapsed_s = &mut state.effects[effect].elapsed_s;
            *elapsed_s += designs.dt;
            if plan
                .kind
                .consumable
                .as_ref()
                .is_some_and(|it| *elapsed_s >= it.duration_s - TOLERANCE_S)
            {
                let first = plan.first;
                let end = graph.items.get(index + 1).map_or(graph.sizes, |it| it.first);
                state.memory.drain(first.memory..end.memory);
                state.customs.drain(first.customs..end.customs);
                state.afterglow += state.glows.drain(first.glows..end.glows).sum::<f64>();
                state.items.remove(index);
                state.effects.remove(effect);
            }
        }
        if state.effects.len() < active {
            self.rig(designs);
        }
        for item in self.state.fittings.len()..self.state.items.len() {
            self.state.touch(item);
        }
    }
}
