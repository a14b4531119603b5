//! What one ship can do as it is: refitted, damaged, or short of ammunition.
//!
//! Most ships are as good as new, and have their design's rating. Any other is rated by unpacking a
//! copy of it, so that it works off screen by the same stats as it would in a live zone.

use orrery_model::{Condition, Fitting, Handling, Hold, Item, Ledger, PackedShip};

use crate::catalog::behaviours::{Rule, Weapon};
use crate::catalog::item_kind::ItemKind;
use crate::thermal_grid::STARTING_KELVIN;
use crate::{BROKEN_HP, Design, DesignRating, Designs, Ship};

impl Designs {
    /// What a ship can do with the fittings that it has, at their usual temperature. The price and
    /// the endurance are its design's.
    pub fn rating_of(&self, ship: &PackedShip) -> DesignRating {
        let design = self.get(&ship.design);
        match &ship.condition {
            Some(condition) if !design.is_as_new(condition) => self.rate_copy(ship.clone()),
            _ => design.rating,
        }
    }

    /// A ship's handling, slowed by its cargo and by `burden_kg`.
    pub fn handling_of(&self, ship: &PackedShip, burden_kg: f64) -> Handling {
        self.rating_of(ship).handling_at(self.mass_of(ship) + burden_kg)
    }

    /// Whether a ship can move itself.
    pub fn has_drive(&self, ship: &PackedShip) -> bool {
        self.rating_of(ship).handling.forward > 0.0
    }

    /// Whether a ship has a weapon that can fire. This is much quicker than rating the ship.
    pub fn is_armed(&self, ship: &PackedShip) -> bool {
        let design = self.get(&ship.design);
        let Some(condition) = &ship.condition else { return design.rating.is_armed() };
        if condition.is_as_designed && !design.rating.is_armed() {
            return false;
        }
        let can_fire = |Fitting { item, .. }: &Fitting| {
            item.durability_hp > BROKEN_HP
                && self.ammunition(item, &ship.hold).is_some_and(|share| share > 0.0)
        };
        condition.fittings.iter().any(can_fire) && !self.has_lost_power(design, &condition.fittings)
    }

    /// Returns a ship's damage rate and endurance. A weapon that is on its last magazine counts by
    /// the share that is left of it. The endurance is that of the whole hull and the armour that
    /// remains, times the share of the hull that remains.
    pub fn might_of(&self, ship: &PackedShip) -> (f64, f64) {
        let design = self.get(&ship.design);
        let Some(condition) = &ship.condition else {
            return (design.rating.damage_hp_s, design.rating.endurance_hp);
        };
        let hull_hp = design.frame().hull.durability_hp;
        let armour_hp: f64 = condition.armour_hp.iter().sum();
        let endurance_hp = (hull_hp + armour_hp) * (condition.hull_hp / hull_hp);
        if !self.is_armed(ship) {
            return (0.0, endurance_hp);
        }
        let shares = condition.fittings.iter().map(|it| self.ammunition(&it.item, &ship.hold));
        let shares = Vec::from_iter(shares.map(|share| share.unwrap_or(1.0)));
        if shares.iter().all(|&share| share == 1.0) {
            return (self.rating_of(ship).damage_hp_s, endurance_hp);
        }
        // An empty weapon is taken as broken, so that it has no say in the range to fight at.
        let mut copy = ship.clone();
        let fittings = copy.condition.iter_mut().flat_map(|it| &mut it.fittings);
        for (fitting, _) in fittings.zip(&shares).filter(|(_, share)| **share == 0.0) {
            fitting.item.durability_hp = 0.0;
        }
        (self.unpack_at_rest(copy).weighted_damage_rate(&shares), endurance_hp)
    }

    /// Whether a ship has none left of the reactors or fuel cells that its design relies on.
    pub(crate) fn has_lost_power(&self, design: &Design, fittings: &[Fitting]) -> bool {
        let makes_power = |kind: &ItemKind| {
            kind.specs.iter().any(|it| matches!(it.rule, Rule::Reactor | Rule::FuelConversion(_)))
        };
        let works = |Fitting { item, .. }: &Fitting| {
            item.durability_hp > BROKEN_HP && makes_power(&self.items[&item.kind])
        };
        !fittings.iter().any(works) && design.frame().mounts.iter().any(|it| makes_power(&it.kind))
    }

    /// How much of a magazine an item's best supplied weapon has to fire, up to 1. Returns `None`
    /// if the item is not a weapon.
    fn ammunition(&self, item: &Item, hold: &Hold) -> Option<f64> {
        let weapons = self.items[&item.kind].specs.iter().filter_map(|spec| {
            if let Rule::Weapon(weapon) = &spec.rule { Some(weapon) } else { None }
        });
        let fired = item.fired.iter().copied().chain(std::iter::repeat(0));
        let shares = weapons.zip(fired).map(|(weapon, fired)| match weapon.can_reload(hold) {
            true => 1.0,
            false => f64::from(weapon.magazine.saturating_sub(fired)) / f64::from(weapon.magazine),
        });
        shares.reduce(f64::max)
    }

    fn rate_copy(&self, copy: PackedShip) -> DesignRating {
        let design = self.get(&copy.design);
        let specimen = self.unpack_at_rest(copy);
        if self.has_lost_power(design, specimen.belongings().fittings) {
            let DesignRating { price, endurance_hp, .. } = design.rating;
            let mass_kg = specimen.own_mass_kg();
            return DesignRating { mass_kg, price, endurance_hp, ..DesignRating::default() };
        }
        design.rate(&specimen)
    }

    /// Unpacks a copy of a ship. Nothing cools or warms off screen, so the copy has the usual
    /// temperature, or a ship that was left too hot would never work again.
    fn unpack_at_rest(&self, mut copy: PackedShip) -> Ship {
        if let Some(condition) = &mut copy.condition {
            condition.kelvin.fill(STARTING_KELVIN);
        }
        Ship::activate(copy, self, &mut Ledger::default())
    }
}

impl Design {
    /// Whether the fittings are the design's own, in its places and of its quality, and undamaged.
    fn is_as_new(&self, condition: &Condition) -> bool {
        let mounts = &self.frame().mounts;
        let mut pairs = condition.fittings.iter().zip(mounts.iter().zip(&self.qualities));
        condition.fittings.len() == mounts.len()
            && pairs.all(|(Fitting { item, at, facing, .. }, (mount, &quality))| {
                (&item.kind, *at, *facing) == (&mount.kind.name, mount.at, mount.facing)
                    && item.quality == quality
                    && item.durability_hp == mount.kind.durability_hp
            })
    }
}

impl Weapon {
    /// Whether the weapon can go on firing once its magazine is empty.
    pub(crate) fn can_reload(&self, hold: &Hold) -> bool {
        self.magazine == 0
            || self.ammo.as_ref().is_none_or(|ammo| hold.lots().any(|lot| lot.kind() == ammo))
    }
}
