//! Running totals: what has happened, and every source and sink that the audit needs.

use std::collections::BTreeMap;

use orrery_kernel::{Digest, Sum};
use serde::{Deserialize, Serialize};

use crate::Name;

/// A number of units for each kind of good. No good is listed at zero, so equal holdings compare
/// equal.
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

    /// Removes units of a good. Panics if fewer are held.
    pub fn take(&mut self, good: &Name, units: u64) {
        let Some(held) = self.0.get_mut(good) else { return assert_eq!(units, 0) };
        *held = held.checked_sub(units).expect("only what is held can be taken");
        if *held == 0 {
            self.0.remove(good);
        }
    }

    #[inline]
    pub fn of(&self, good: &Name) -> u64 {
        self.0.get(good).copied().unwrap_or(0)
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, u64)> {
        self.0.iter().map(|(good, &units)| (good, units))
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }
}

impl Sum for Goods {
    fn add(&mut self, other: &Goods) {
        for (good, &units) in &other.0 {
            self.put(good, units);
        }
    }
}

/// Stands for a set of ships or of items. The fingerprint notices if one is lost and another is
/// doubled.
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

/// Declares a struct whose fields add up one by one. The fields keep their order in memory, so put
/// the busiest first.
macro_rules! summed {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(default)]
        #[repr(C)]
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
        services: ServicesTotals,
    }
}

impl Totals {
    /// The ships that have left the galaxy, other than by retiring.
    pub fn ships_lost(&self) -> u64 {
        self.ledger.ships_destroyed.count - self.activity.ships_retired
    }
}

summed! {
    /// What one service has done.
    ServiceTotals {
        /// The handlers that have run, whatever came of them.
        handlers: u64,
        failures: u64,
        keys_made: u64,
        keys_ended: u64,
        /// The time, in microseconds, by which the service's budget will have paid for its work so
        /// far. This and `quiet_until_us` have a meaning only within one partition.
        paid_until_us: u64,
        /// Until this time, no further overrun of that budget is reported.
        quiet_until_us: u64,
    }
}

/// The totals of each service that has done anything, by its name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ServicesTotals(pub BTreeMap<Name, ServiceTotals>);

impl Sum for ServicesTotals {
    fn add(&mut self, other: &ServicesTotals) {
        for (service, totals) in &other.0 {
            self.0.entry(service.clone()).or_default().add(totals);
        }
    }
}

summed! {
    Activity {
        hops: u64,
        zone_steps: u64,
        docks: u64,
        /// The units of cargo that have been sold to stations.
        delivered: u64,
        tasks_completed: u64,
        tasks_failed: u64,
        ships_launched: u64,
        /// The changes of owner by siege or by revolt.
        conquests: u64,
        /// The shots fired. Beams count neither as shots nor as hits.
        shots: u64,
        hits: u64,
        /// The pilots' commands that changed nothing.
        commands_rejected: u64,
        /// The idle ships that have been sold for scrap.
        ships_retired: u64,
    }
}

summed! {
    /// Nothing enters or leaves the galaxy without an entry here.
    Ledger {
        ships_built: Tally,
        ships_destroyed: Tally,
        items_made: Tally,
        /// The items that were used up, or lost with their ship.
        items_destroyed: Tally,
        /// The goods that were made, including starting stock, ships' stores and mined ore.
        goods_produced: Goods,
        goods_consumed: Goods,
        /// The goods that were lost with their ship, or jettisoned.
        goods_destroyed: Goods,
        minted: Sources,
        spent: Sinks,
        moved: Transfers,
    }
}

/// Declares sums of credits that can be listed by name.
macro_rules! accounts {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        summed! { $(#[$doc])* $name { $($(#[$field_doc])* $field: u64,)* } }

        impl $name {
            pub fn by_name(&self) -> Vec<(&'static str, u64)> {
                vec![$((stringify!($field), self.$field)),*]
            }

            pub fn total(&self) -> u64 {
                0 $(+ self.$field)*
            }
        }
    };
}

accounts! {
    /// Where credits come from.
    Sources {
        /// The treasuries and purses that the world starts with.
        founding,
        /// What stations pay for goods, tax included.
        sales,
        /// What populations pay their owners.
        populations,
        /// What fleets find in transit events.
        salvage,
        /// What an operator, a backend or a service gives.
        grants,
        /// What retired ships fetch.
        scrap,
        /// What puts a ruined corporation back on its feet.
        investors,
        /// What fences pay for the cargo of wrecks.
        loot,
    }
}

accounts! {
    /// Where credits go.
    Sinks {
        /// What stations are paid for goods.
        purchases,
        shipbuilding,
        /// What new stations cost.
        construction,
        ship_upkeep,
        system_upkeep,
        /// What is paid out of treasuries that hold more than their reserve.
        dividends,
        /// The costs of transit events.
        mishaps,
        /// Takings that a restless system withholds.
        unrest,
        /// What players pay to mend their ships.
        repairs,
        /// What a backend takes, what a service burns, or what is lost with a deleted player.
        withdrawals,
    }
}

accounts! {
    /// Credits that only change hands.
    Transfers {
        tolls,
        taxes,
        rewards,
        /// The purses of destroyed ships.
        plunder,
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
