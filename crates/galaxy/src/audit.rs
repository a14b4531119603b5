//! Counts all that exists, and holds it against the ledger.

use std::collections::BTreeMap;

use orrery_kernel::{Id, Sum};
use orrery_model::{FactionId, Goods, Ledger, Mail, PackedShip, ShipTally};
use serde::{Deserialize, Serialize};

use crate::Actor;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Census {
    pub ships: ShipTally,
    pub goods: Goods,
    pub credits: u64,
    pub fleets: u64,
    pub hauls: u64,
    pub live_zones: u64,
    pub factions: BTreeMap<FactionId, Holdings>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Holdings {
    pub ships: u64,
    /// In its corporations' treasuries and its hauls' purses.
    pub credits: u64,
}

impl Sum for Census {
    fn add(&mut self, other: &Census) {
        self.ships.add(&other.ships);
        self.goods.add(&other.goods);
        self.credits += other.credits;
        self.fleets += other.fleets;
        self.hauls += other.hauls;
        self.live_zones += other.live_zones;
        for (&faction, theirs) in &other.factions {
            let ours = self.factions.entry(faction).or_default();
            ours.ships += theirs.ships;
            ours.credits += theirs.credits;
        }
    }
}

impl Census {
    pub(crate) fn count_actor(&mut self, actor: &Actor) {
        match actor {
            Actor::Coordinator(_) => {}
            Actor::Zone(zone) => {
                self.live_zones += u64::from(zone.is_pinned());
                zone.ships().for_each(|(id, faction, cargo)| self.count_ship(id, faction, cargo));
                zone.stations().iter().for_each(|station| self.goods.add(station.stock()));
            }
            Actor::Journey(journey) => {
                self.fleets += 1;
                self.count_packed(&journey.ships);
            }
            Actor::Corporation(it) => self.count_credits(it.faction, it.treasury),
            Actor::Haul(haul) => {
                self.hauls += 1;
                self.count_credits(haul.terms.faction, haul.terms.purse);
            }
        }
    }

    // No wildcard: a new kind of mail must say what it carries.
    pub(crate) fn count_mail(&mut self, mail: &Mail) {
        match mail {
            Mail::Order(order) => self.credits += order.credits,
            Mail::Reply(reply) => self.credits += reply.credits,
            Mail::HaulEnded(report) => self.credits += report.credits,
            Mail::Arrival(arrival) => self.count_packed(&arrival.ships),
            Mail::FleetEntered
            | Mail::FleetLeft
            | Mail::StrategicTick
            | Mail::AskShortages(_)
            | Mail::Shortages(..)
            | Mail::ShipLost(_) => {}
        }
    }

    fn count_packed(&mut self, ships: &[PackedShip]) {
        ships.iter().for_each(|ship| self.count_ship(ship.id, ship.faction, &ship.cargo));
    }

    fn count_ship(&mut self, id: Id, faction: FactionId, cargo: &Goods) {
        self.ships.include(id);
        self.goods.add(cargo);
        self.factions.entry(faction).or_default().ships += 1;
    }

    fn count_credits(&mut self, faction: FactionId, credits: u64) {
        self.credits += credits;
        self.factions.entry(faction).or_default().credits += credits;
    }
}

/// One line for each thing that does not add up.
pub fn audit(census: &Census, ledger: &Ledger) -> Vec<String> {
    let mut faults = Vec::new();
    let mut balance = |what: &str, came: u64, went: u64, found: u64| {
        if came != went + found {
            let expected = i128::from(came) - i128::from(went);
            faults.push(format!("{what}: {found} found, but the ledger leaves {expected}"));
        }
    };
    let (built, destroyed) = (ledger.ships_built, ledger.ships_destroyed);
    balance("ships", built.count, destroyed.count, census.ships.count);
    let minted = ledger.credits_founding + ledger.credits_from_sales;
    balance("credits", minted, ledger.credits_to_production, census.credits);
    let mut gone = ledger.goods_consumed.clone();
    gone.add(&ledger.goods_destroyed);
    let kinds = [&ledger.goods_produced, &gone, &census.goods].into_iter().flat_map(Goods::kinds);
    for good in kinds.collect::<std::collections::BTreeSet<_>>() {
        balance(good, ledger.goods_produced.of(good), gone.of(good), census.goods.of(good));
    }
    let mut accounted = census.ships;
    accounted.add(&destroyed);
    if accounted.count == built.count && accounted != built {
        faults.push("ships: the number is right, but one is missing and another doubled".into());
    }
    faults
}
