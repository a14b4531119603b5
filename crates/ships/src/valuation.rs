//! Makes items, and says what items and ships are worth.

use orrery_model::{ConfigError, Item, ItemId, Lot, Name, PackedShip};

use crate::catalog::behaviours::Rule;
use crate::catalog::find;
use crate::{Designs, price};

impl Designs {
    /// Checks a kind of item that the scenario names at `key`.
    pub fn find_item(&self, key: impl std::fmt::Display, kind: &str) -> Result<(), ConfigError> {
        find(&self.items, key, "item", kind).map(drop)
    }

    /// Lists the kinds of item, sorted.
    pub fn item_kinds(&self) -> impl Iterator<Item = &Name> {
        self.items.keys()
    }

    pub fn has_item_kind(&self, kind: &str) -> bool {
        self.items.contains_key(kind)
    }

    /// Makes an item that is as new. The caller enters it in the ledger.
    pub fn new_item(&self, id: ItemId, kind: &Name, quality: f64) -> Item {
        Item::new(id, kind.clone(), quality, self.items[kind].durability_hp)
    }

    /// What an item is worth, by its quality and by the share of it that is left.
    pub fn value_of_item(&self, item: &Item) -> u64 {
        let kind = &self.items[&item.kind];
        let left = (item.durability_hp / kind.durability_hp).clamp(0.0, 1.0);
        (price(kind.price, item.quality) as f64 * left) as u64
    }

    /// What a ship's hull and fittings are worth as they are. The cargo does not count.
    pub fn value_of_ship(&self, ship: &PackedShip) -> u64 {
        let design = self.get(&ship.design);
        let Some(condition) = &ship.condition else { return design.rating.price };
        let left_hp = condition.hull_hp + condition.armour_hp.iter().sum::<f64>();
        let left = (left_hp / design.rating.endurance_hp).clamp(0.0, 1.0);
        let hull = (price(design.frame().hull.price, design.quality) as f64 * left) as u64;
        hull + condition.fittings.iter().map(|it| self.value_of_item(&it.item)).sum::<u64>()
    }

    /// The price of a new ship with its stores. `quality` is that of its fittings, if it is not the
    /// design's own. The goods among the stores cost `markup` times their own price.
    pub fn price_of_new_ship(&self, design: &Name, quality: Option<f64>, markup: f64) -> u64 {
        let design = self.get(design);
        let fittings = design.frame().mounts.iter().zip(&design.qualities);
        let fittings =
            fittings.map(|(mount, &own)| price(mount.kind.price, quality.unwrap_or(own)));
        let stores = design.stores().lots().map(|lot| match lot {
            Lot::Item(item) => self.value_of_item(item),
            stack => (self.goods[stack.kind()].price * stack.units() as f64 * markup).ceil() as u64,
        });
        price(design.frame().hull.price, design.quality) + fittings.chain(stores).sum::<u64>()
    }

    /// Whether any weapon fires this good.
    pub fn is_ammunition(&self, good: &Name) -> bool {
        let fires_it =
            |rule: &Rule| matches!(rule, Rule::Weapon(it) if it.ammo.as_ref() == Some(good));
        self.items.values().flat_map(|kind| &kind.specs).any(|spec| fires_it(&spec.rule))
    }
}
