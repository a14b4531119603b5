//! What a design or a ship can do, for work and fights that are computed instead of flown.

use orrery_model::{Goods, Handling, Hold, Name};

use crate::ship::ore_weight;
use crate::{Designs, Frame};

/// What a new ship of a design can do, or one ship as it is.
#[derive(Clone, Copy, Default)]
pub struct DesignRating {
    pub handling: Handling,
    /// The mass, including what is in the hold.
    pub mass_kg: f64,
    /// The price of the hull and fittings.
    pub price: u64,
    /// The damage rate at the ship's optimum range.
    pub damage_hp_s: f64,
    /// The hull's durability and all its armour together.
    pub endurance_hp: f64,
    pub tools: Tools,
}

/// The tools with which a ship can work on a body.
#[derive(Clone, Copy, Default)]
pub struct Tools {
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
            let mut total = before;
            for ore in &mut ores {
                // Several ores may each be rounded up, but not to more than was dug in all.
                let due = (dug * ore.weight / weights).round() as u64;
                let wanted = (due - ore.stowed).min(max_units - total);
                let stowed = self.stow_up_to(frame, hold, ore.name, wanted);
                ore.stowed += stowed;
                total += stowed;
            }
            if total == before {
                break;
            }
        }
        let mut mined = Goods::default();
        for ore in ores {
            mined.put(ore.name, ore.stowed);
        }
        mined
    }
}
