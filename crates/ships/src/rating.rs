//! What a design can do, for work and fights that are computed instead of flown.

use orrery_model::{Goods, Handling, Hold, Ledger, Lot, Name, PackedShip};

use crate::ship::ore_weight;
use crate::{Designs, Frame};

/// What a new ship of a design can do.
#[derive(Clone, Copy, Default)]
pub struct DesignRating {
    pub handling: Handling,
    /// The mass, including the design's stores.
    pub mass_kg: f64,
    /// The price of the hull and fittings.
    pub price: u64,
    /// The damage rate at the ship's optimum range.
    pub damage_hp_s: f64,
    /// The hull's durability and all its armour together.
    pub endurance_hp: f64,
    pub drill: Option<Drill>,
    pub scanner: Option<Scanner>,
}

impl DesignRating {
    pub fn is_armed(&self) -> bool {
        self.damage_hp_s > 0.0
    }

    /// The handling when the ship and all that it moves weigh `total_kg`.
    pub fn handling_at(&self, total_kg: f64) -> Handling {
        let mut handling = self.handling;
        let share = self.mass_kg / total_kg;
        handling.forward *= share;
        handling.backward *= share;
        handling.sideways *= share;
        handling.turn_rate *= share;
        handling
    }
}

/// All of a ship's drills, as one.
#[derive(Clone, Copy)]
pub struct Drill {
    pub range_m: f64,
    pub rate_hp_s: f64,
    /// The units of ore for each hp taken from a body, and for each unit of the body's density.
    pub units_per_hp: f64,
    pub(crate) penetration: f64,
}

/// A ship's survey scanner.
#[derive(Clone, Copy)]
pub struct Scanner {
    pub range_m: f64,
    pub seconds: f64,
    /// The least density of ore that a scan reveals.
    pub floor: f64,
}

/// One ore's part in [`Designs::dig`].
struct DugOre<'a> {
    name: &'a Name,
    /// How often the drill draws this ore, against the others.
    weight: f64,
    stowed: u64,
}

impl Designs {
    /// The handling of a ship's design, slowed by the ship's cargo and by `burden_kg`.
    pub fn handling_of(&self, ship: &PackedShip, burden_kg: f64) -> Handling {
        self.get(&ship.design).rating.handling_at(self.mass_of(ship) + burden_kg)
    }

    /// Returns a ship's damage rate and endurance. They are its design's, scaled by its fittings'
    /// quality and by what is left of its hull.
    pub fn might_of(&self, ship: &PackedShip) -> (f64, f64) {
        let design = self.get(&ship.design);
        let (quality, hull) = ship.condition.as_ref().map_or((design.quality, 1.0), |it| {
            let sum: f64 = it.fittings.iter().map(|fitting| fitting.item.quality).sum();
            (sum / it.fittings.len().max(1) as f64, it.hull_hp / design.frame().hull.durability_hp)
        });
        let grade = (1.0 + quality) / (1.0 + design.quality);
        (design.rating.damage_hp_s * grade, design.rating.endurance_hp * hull)
    }

    /// Whether any of the ores would no longer fit.
    pub fn is_full_of(&self, frame: &Frame, hold: &Hold, deposits: &[(Name, f64)]) -> bool {
        deposits.iter().any(|ore| !self.has_room(frame, hold, &ore.0))
    }

    /// Stows ores in the proportions that a drill draws them, until `max_units` are stowed or the
    /// hold is full. Returns what was stowed.
    pub fn dig(
        &self,
        frame: &Frame,
        hold: &mut Hold,
        drill: &Drill,
        deposits: &[(Name, f64)],
        max_units: u64,
    ) -> Goods {
        let mut ores = Vec::from_iter(deposits.iter().map(|(name, density)| DugOre {
            name,
            weight: ore_weight(*density, deposits, drill.penetration),
            stowed: 0,
        }));
        let weights = ores.iter().map(|ore| ore.weight).sum::<f64>();
        let mut dug = 0.0;
        while dug < max_units as f64 && !self.is_full_of(frame, hold, deposits) {
            // Each round digs on to where the next stack is full.
            let fills_at = |ore: &DugOre| {
                let stack = self.goods[ore.name].max_stack;
                (ore.stowed + stack - hold.units_of(ore.name) % stack) as f64 * weights / ore.weight
            };
            dug = ores.iter().map(fills_at).fold(max_units as f64, f64::min);
            let before: u64 = ores.iter().map(|ore| ore.stowed).sum();
            for ore in &mut ores {
                let due = (dug * ore.weight / weights).round() as u64;
                ore.stowed += self.stow_up_to(frame, hold, ore.name, due - ore.stowed);
            }
            if ores.iter().map(|ore| ore.stowed).sum::<u64>() == before {
                break;
            }
        }
        let mut mined = Goods::default();
        for ore in ores {
            mined.put(ore.name, ore.stowed);
        }
        mined
    }

    /// The price of [`Self::service`]. Mending a wreck costs `rate` of the design's price, and
    /// lesser damage costs in proportion. Stores cost `markup` times their own price.
    pub fn price_of_service(&self, ship: &PackedShip, rate: f64, markup: f64) -> u64 {
        let Some(condition) = &ship.condition else { return 0 };
        let design = self.get(&ship.design);
        let fittings = condition.fittings.iter().map(|it| &it.item);
        let whole = design.rating.endurance_hp
            + fittings.clone().map(|it| self.items[&it.kind].durability_hp).sum::<f64>();
        let left = condition.hull_hp
            + condition.armour_hp.iter().sum::<f64>()
            + fittings.map(|it| it.durability_hp).sum::<f64>();
        let short =
            |good: &Name| design.stores().units_of(good).saturating_sub(ship.hold.units_of(good));
        let stores: u64 = self.goods.iter().map(|(name, good)| short(name) * good.price).sum();
        (design.rating.price as f64 * rate * (1.0 - left / whole)).round() as u64
            + (stores as f64 * markup).ceil() as u64
    }

    /// Mends a ship, and refills the goods among its design's stores.
    pub fn service(&self, ship: &mut PackedShip, ledger: &mut Ledger) {
        let Some(condition) = &mut ship.condition else { return };
        let design = self.get(&ship.design);
        let hull = &design.frame().hull;
        condition.hull_hp = hull.durability_hp;
        condition.armour_hp.copy_from_slice(&hull.armour_hp);
        for fitting in &mut condition.fittings {
            fitting.item.durability_hp = self.items[&fitting.item.kind].durability_hp;
        }
        for lot in design.stores().lots().filter(|lot| matches!(lot, Lot::Stack { .. })) {
            let good = lot.kind();
            let short = design.stores().units_of(good).saturating_sub(ship.hold.units_of(good));
            if short > 0 {
                let stowed = self.stow_up_to(&self.frame_of(ship), &mut ship.hold, good, short);
                ledger.goods_produced.put(good, stowed);
            }
        }
    }
}
