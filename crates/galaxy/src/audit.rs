//! Counts all that exists, and holds it against the ledger.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{Id, Snapshot, Sum, Tick};
use orrery_model::{
    Assets, Carried, FactionId, Goods, Ledger, Mail, Name, PackedShip, Parcel, Tally,
};
use serde::{Deserialize, Serialize};

use crate::{Actor, Galaxy};

/// A count of all that exists at one tick.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Census {
    pub ships: Tally,
    pub items: Tally,
    pub goods: Goods,
    pub credits: u64,
    pub fleets: u64,
    pub tasks: u64,
    /// When the task or squadron that has waited longest gave its last order.
    pub oldest_order: Option<Tick>,
    pub live_zones: u64,
    pub shots_in_flight: u64,
    pub factions: BTreeMap<FactionId, Holdings>,
    /// One line for each network of devices that has halted, which says why.
    #[serde(default)]
    pub device_faults: BTreeSet<String>,
    /// The size of the map, and the factions' names.
    #[serde(default)]
    pub map: MapCensus,
}

/// What the chart has at one tick.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MapCensus {
    pub systems: usize,
    pub gates: usize,
    pub stations: usize,
    pub factions: Vec<Name>,
}

/// What one faction has at one tick.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Holdings {
    pub ships: u64,
    pub systems: u64,
    /// The credits in the faction's treasuries, in escrow, and in the purses of its tasks and
    /// fleets.
    pub credits: u64,
}

impl Sum for Census {
    fn add(&mut self, other: &Census) {
        self.ships.add(&other.ships);
        self.items.add(&other.items);
        self.goods.add(&other.goods);
        self.credits += other.credits;
        self.fleets += other.fleets;
        self.tasks += other.tasks;
        self.note_order(other.oldest_order);
        self.live_zones += other.live_zones;
        self.shots_in_flight += other.shots_in_flight;
        self.device_faults.extend(other.device_faults.iter().cloned());
        // Only one share of the world has counted the chart.
        if !other.map.factions.is_empty() {
            self.map = other.map.clone();
        }
        for (&faction, theirs) in &other.factions {
            let ours = self.factions.entry(faction).or_default();
            ours.ships += theirs.ships;
            ours.systems += theirs.systems;
            ours.credits += theirs.credits;
        }
    }
}

impl Census {
    /// Counts a galaxy that has no mail under way, as at tick 0.
    pub fn of(start: &Snapshot<Galaxy>) -> Census {
        let mut census = Census::default();
        for slot in start.partitions.iter().flat_map(|it| &it.slots) {
            census.count_actor(&slot.actor);
        }
        census
    }

    pub(crate) fn count_actor(&mut self, actor: &Actor) {
        match actor {
            Actor::Coordinator(_)
            | Actor::Registrar(_)
            | Actor::Director(_)
            | Actor::Metadata(_) => {}
            Actor::Player(it) => {
                self.count_credits(it.player_state.faction, it.player_state.credits);
                for hangar in it.player_state.hangars.values() {
                    hangar.count(&mut self.goods, &mut self.items);
                }
                for assets in it.offered.values() {
                    self.count_assets(assets);
                }
            }
            Actor::Service(host) => {
                for key in host.keys() {
                    self.credits += key.escrow.credits;
                    for parcel in key.escrow.parcels().values() {
                        self.count_parcel(parcel);
                    }
                }
            }
            Actor::Zone(zone) => {
                self.live_zones += u64::from(zone.is_pinned());
                self.shots_in_flight += zone.shots_in_flight() as u64;
                for (id, faction) in zone.ships() {
                    self.count_ship(id, faction);
                }
                zone.count_belongings(&mut self.goods, &mut self.items);
                self.device_faults.extend(zone.device_faults());
                self.credits += zone.credits();
                if let Some(it) = zone.owner() {
                    self.factions.entry(it).or_default().systems += 1;
                }
            }
            Actor::Journey(journey) => {
                self.fleets += 1;
                self.count_packed(&journey.ships);
                self.count_credits(journey.faction, journey.purse);
            }
            Actor::Corporation(it) => self.count_credits(it.treasury.faction, it.treasury.credits),
            Actor::Government(it) => {
                self.count_credits(it.treasury.faction, it.credits());
                self.note_order(it.oldest_order());
            }
            Actor::Task(task) => {
                self.tasks += 1;
                self.count_credits(task.terms.faction, task.terms.purse);
                self.note_order(task.ordered_at);
            }
        }
    }

    // There is no wildcard, so that a new kind of mail must say what it carries.
    pub(crate) fn count_mail(&mut self, mail: &Mail) {
        let credits = match mail {
            Mail::Order(order) => order.credits,
            Mail::Reply(reply) => reply.credits,
            Mail::JobEnded(report) => report.credits,
            Mail::FleetLeft(credits) | Mail::Payment(credits) => *credits,
            Mail::Arrival(arrival) => {
                self.count_packed(&arrival.ships);
                arrival.purse
            }
            Mail::Embark(ships) => {
                self.count_packed(ships.as_deref().unwrap_or_default());
                0
            }
            Mail::Steer(steering) => steering.credits(),
            Mail::Piracy(news) => news.credits(),
            Mail::PlayerMail(mail) => match mail.carried() {
                Carried::Credits(credits) => credits,
                Carried::Assets(assets) => return self.count_assets(assets),
                Carried::Parcel(parcel) => return self.count_parcel(parcel),
                Carried::Ship(ship) => return self.count_packed(std::slice::from_ref(ship)),
            },
            Mail::Service(mail) => {
                return mail.assets().into_iter().for_each(|it| self.count_assets(it));
            }
            Mail::FleetEntered(_)
            | Mail::Sweep
            | Mail::ReadyToJump
            | Mail::FledToGate
            | Mail::Intercept(_)
            | Mail::Halted(_)
            | Mail::StrategicTick
            | Mail::ChartRequest(_)
            | Mail::Armed(_)
            | Mail::ChartChanged
            | Mail::ShipLost(_)
            | Mail::ShipRouted(_)
            | Mail::AskReport(_)
            | Mail::Report(_)
            | Mail::Apply(..)
            | Mail::Job(_) => 0,
        };
        self.credits += credits;
    }

    pub(crate) fn count_chart(&mut self, chart: &orrery_model::Chart) {
        self.map = MapCensus {
            systems: chart.atlas.zones().count(),
            gates: chart.atlas.gate_count(),
            stations: chart.stations.len(),
            factions: chart.factions.iter().map(|faction| faction.name.clone()).collect(),
        };
    }

    fn count_assets(&mut self, assets: &Assets) {
        self.credits += assets.credits;
        if let Some(parcel) = &assets.parcel {
            self.count_parcel(parcel);
        }
    }

    fn count_parcel(&mut self, parcel: &Parcel) {
        parcel.cargo.count(&mut self.goods, &mut self.items);
        self.count_packed(&parcel.ships);
    }

    fn note_order(&mut self, given: Option<Tick>) {
        self.oldest_order = self.oldest_order.into_iter().chain(given).min();
    }

    fn count_packed(&mut self, ships: &[PackedShip]) {
        for ship in ships {
            self.count_ship(ship.id, ship.faction);
            ship.belongings().count(&mut self.goods, &mut self.items);
        }
    }

    fn count_ship(&mut self, id: Id, faction: FactionId) {
        self.ships.include(id);
        self.factions.entry(faction).or_default().ships += 1;
    }

    fn count_credits(&mut self, faction: FactionId, credits: u64) {
        self.credits += credits;
        self.factions.entry(faction).or_default().credits += credits;
    }
}

/// Compares a census with the ledger, and returns one line for each thing that does not add up.
pub fn audit(census: &Census, ledger: &Ledger) -> Vec<String> {
    let mut faults = Vec::new();
    let mut balance = |what: &str, came: u64, went: u64, found: u64| {
        if came != went + found {
            let expected = i128::from(came) - i128::from(went);
            faults.push(format!("{what}: {found} found, but the ledger leaves {expected}"));
        }
    };
    let tallies = [
        ("ships", ledger.ships_built, ledger.ships_destroyed, census.ships),
        ("items", ledger.items_made, ledger.items_destroyed, census.items),
    ];
    for (what, came, went, found) in &tallies {
        balance(what, came.count, went.count, found.count);
    }
    balance("credits", ledger.minted.total(), ledger.spent.total(), census.credits);
    let mut gone = ledger.goods_consumed.clone();
    gone.add(&ledger.goods_destroyed);
    let kinds = [&ledger.goods_produced, &gone, &census.goods].into_iter().flat_map(Goods::kinds);
    for good in kinds.collect::<BTreeSet<_>>() {
        balance(good, ledger.goods_produced.of(good), gone.of(good), census.goods.of(good));
    }
    for (what, came, went, mut accounted) in tallies {
        accounted.add(&went);
        if accounted.count == came.count && accounted != came {
            faults.push(format!(
                "{what}: the number is right, but one is missing and another doubled"
            ));
        }
    }
    faults
}
