//! Running totals: what has happened, and every source and sink that the audit needs.

use std::collections::BTreeMap;

use orrery_kernel::{Digest, Sum};
use serde::{Deserialize, Serialize};

use crate::Name;

/// Units by kind of good. None is listed at zero, so equal holdings are equal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goods(BTreeMap<Name, u64>);

impl Goods {
    pub fn put(&mut self, good: &Name, units: u64) {
        if let Some(held) = self.0.get_mut(good) {
            *held += units;
        } else if units > 0 {
            self.0.insert(good.clone(), units);
        }
    }

    /// Panics if there are fewer.
    pub fn take(&mut self, good: &Name, units: u64) {
        let left = self.of(good).checked_sub(units).expect("only what is held can be taken");
        self.0.remove(good);
        self.put(good, left);
    }

    pub fn of(&self, good: &str) -> u64 {
        self.0.get(good).copied().unwrap_or(0)
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }
}

impl Sum for Goods {
    fn add(&mut self, other: &Goods) {
        other.0.iter().for_each(|(good, &units)| self.put(good, units));
    }
}

/// A set of ships or of items. The fingerprint notices one lost and another doubled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub count: u64,
    fingerprint: Digest,
}

impl Tally {
    pub fn include(&mut self, id: impl Serialize) {
        self.add(&Tally { count: 1, fingerprint: Digest::of(&id) });
    }
}

impl Sum for Tally {
    fn add(&mut self, other: &Tally) {
        self.count += other.count;
        self.fingerprint.add(&other.fingerprint);
    }
}

/// Declares a struct whose fields add up one by one.
macro_rules! summed {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl Sum for $name {
            fn add(&mut self, other: &$name) {
                $(Sum::add(&mut self.$field, &other.$field);)*
            }
        }
    };
}

summed! {
    Totals {
        activity: Activity,
        ledger: Ledger,
    }
}

summed! {
    Activity {
        zone_steps: u64,
        hops: u64,
        docks: u64,
        /// Units of cargo.
        delivered: u64,
        hauls_completed: u64,
        hauls_failed: u64,
        /// Beams count neither as shots nor as hits.
        shots: u64,
        hits: u64,
        /// Pilots' commands that changed nothing.
        commands_rejected: u64,
    }
}

summed! {
    /// Nothing enters or leaves the galaxy without an entry here.
    Ledger {
        ships_built: Tally,
        ships_destroyed: Tally,
        items_made: Tally,
        /// Used up, or lost with their ship.
        items_destroyed: Tally,
        /// Starting stock, ships' stores and mined ore included.
        goods_produced: Goods,
        goods_consumed: Goods,
        /// With their ship, or jettisoned.
        goods_destroyed: Goods,
        /// Source: the treasuries that corporations start with.
        credits_founding: u64,
        /// Source: what populations pay for deliveries.
        credits_from_sales: u64,
        /// Sink: what haulers pay producers.
        credits_to_production: u64,
    }
}

impl Ledger {
    pub fn enter(&mut self, new: crate::Belongings<'_>) {
        new.count(&mut self.goods_produced, &mut self.items_made);
    }

    pub fn write_off(&mut self, lost: &crate::Lot) {
        lost.count(&mut self.goods_destroyed, &mut self.items_destroyed);
    }
}
