//! The items that a station makes, and has on sale.

use orrery_kernel::Tick;
use orrery_model::{Event, Item, ItemId, Name};
use orrery_ships::USUAL_QUALITY;
use serde::{Deserialize, Serialize};

use crate::context::ZoneContext;
use crate::{Plant, Recipe, Zone};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Shelf {
    pub items: Vec<Item>,
    /// When the batches were last run, by the economy's clock.
    worked: Tick,
}

impl Shelf {
    fn has_room_for(&self, recipe: &Recipe, context: &ZoneContext) -> bool {
        let same = self.items.iter().filter(|item| Some(&item.kind) == recipe.makes.as_ref());
        same.count() < context.rules.stations.shelf_items
    }

    /// When the next batch is due. A station whose shelf is full sleeps until something is bought.
    pub fn next_batch(&self, plant: &Plant, context: &ZoneContext) -> Tick {
        let open = plant.workshops.iter().filter(|(_, recipe)| self.has_room_for(recipe, context));
        let next = |(period, _): &(u64, Recipe)| Tick((context.working().0 / period + 1) * period);
        open.map(next).fold(Tick::NEVER, Tick::min)
    }
}

impl Zone {
    /// Makes an item, and enters it in the ledger.
    pub(crate) fn make_item(
        &mut self,
        kind: &Name,
        quality: f64,
        context: &mut ZoneContext,
    ) -> Item {
        let id = ItemId::new(self.id.actor(), self.items_made);
        self.items_made = self.items_made.wrapping_add(1);
        context.ledger().items_made.include(id);
        context.designs().new_item(id, kind, quality)
    }

    /// Runs one batch of each recipe for an item that is due. The stock must be settled.
    pub(super) fn run_workshops(&mut self, place: usize, context: &mut ZoneContext) {
        let plant = self.stations[place].plant(context);
        let now = context.working();
        let worked = std::mem::replace(&mut self.stations[place].shelf.worked, now);
        for (period, recipe) in &plant.workshops {
            let station = &mut self.stations[place];
            let is_due = now.0 / period > worked.0 / period;
            if !is_due
                || !station.shelf.has_room_for(recipe, context)
                || !station.stock.has_inputs(recipe)
            {
                continue;
            }
            station.stock.run(1, recipe, context.ledger());
            let kind = recipe.makes.as_ref().expect("a workshop makes an item");
            let roll = context.rng(self.id.actor(), &format!("quality {}", self.items_made)).unit();
            let quality = match recipe.qualities {
                // Squaring the roll makes the higher qualities the rarer.
                Some([lowest, highest]) => lowest + (highest - lowest) * roll * roll,
                None => recipe.quality.unwrap_or(USUAL_QUALITY),
            };
            let item = self.make_item(kind, quality, context);
            let id = item.id.to_string().into();
            context.emit(|zone| Event::ItemMade { zone, good: kind.clone(), item: id, quality });
            self.stations[place].shelf.items.push(item);
        }
    }
}
