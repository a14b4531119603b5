//! Mending a ship and making up its stores, and what that costs.

use orrery_model::{Condition, Goods, Hold, Ledger, Lot, PackedShip};

use crate::{Design, Designs};

impl Designs {
    /// The price of [`Self::service`], rounded up. Mending a wreck costs `rate` of the design's
    /// price, and lesser damage costs in proportion. The stores that fit cost `markup` times their
    /// own price.
    pub fn price_of_service(&self, ship: &PackedShip, rate: f64, markup: f64) -> u64 {
        let Some(condition) = &ship.condition else { return 0 };
        let design = self.get(&ship.design);
        let fittings_hp: f64 = design.frame().mounts.iter().map(|it| it.kind.durability_hp).sum();
        let damage = self.damage_hp(design, condition) / (design.rating.endurance_hp + fittings_hp);
        let mending = design.rating.price as f64 * rate * damage;

        let added = self.make_up_stores(ship, &mut ship.hold.clone());
        let stores: f64 =
            added.kinds().map(|good| added.of(good) as f64 * self.goods[good].price).sum();
        mending.ceil() as u64 + (stores * markup).ceil() as u64
    }

    /// Mends a ship, and refills the goods among its design's stores as far as they fit. Returns
    /// the goods that it has added.
    pub fn service(&self, ship: &mut PackedShip, ledger: &mut Ledger) -> Goods {
        let Some(condition) = &mut ship.condition else { return Goods::default() };
        let hull = &self.get(&ship.design).frame().hull;
        condition.hull_hp = hull.durability_hp;
        condition.armour_hp.copy_from_slice(&hull.armour_hp);
        for fitting in &mut condition.fittings {
            fitting.item.durability_hp = self.items[&fitting.item.kind].durability_hp;
        }
        let mut hold = std::mem::take(&mut ship.hold);
        let added = self.make_up_stores(ship, &mut hold);
        ship.hold = hold;
        orrery_kernel::Sum::add(&mut ledger.goods_produced, &added);
        added
    }

    /// The hit points that a ship's hull, armour and fittings have lost.
    fn damage_hp(&self, design: &Design, condition: &Condition) -> f64 {
        let hull = &design.frame().hull;
        let armour = hull.armour_hp.iter().copied().zip(condition.armour_hp.iter().copied());
        let fittings = condition.fittings.iter().map(|fitting| {
            (self.items[&fitting.item.kind].durability_hp, fitting.item.durability_hp)
        });
        let parts = armour.chain(fittings).chain([(hull.durability_hp, condition.hull_hp)]);
        // New content may have made a part weaker than what is left of it.
        parts.map(|(whole, left)| (whole - left).max(0.0)).sum()
    }

    /// Stows in `hold` what it lacks of the ship's stores, and returns what found room.
    fn make_up_stores(&self, ship: &PackedShip, hold: &mut Hold) -> Goods {
        let stores = self.get(&ship.design).stores();
        let mut added = Goods::default();
        for lot in stores.lots().filter(|lot| matches!(lot, Lot::Stack { .. })) {
            let good = lot.kind();
            let short = stores.units_of(good).saturating_sub(hold.units_of(good));
            if short > 0 {
                added.put(good, self.stow_up_to(&self.frame_of(ship), hold, good, short));
            }
        }
        added
    }
}
