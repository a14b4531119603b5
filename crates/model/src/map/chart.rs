//! The read-only picture that every actor may consult.

use std::sync::Arc;

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use super::routing::Detours;
use crate::{ADDED_GOVERNMENT_ROOTS, Atlas, DockingRule, Downtime, Name, Security, Vec2, ZoneId};

/// A faction's position in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FactionId(pub u16);

impl FactionId {
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A station's position in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StationId(pub u32);

/// How a faction regards another faction or a player, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    Hated,
    Hostile,
    Neutral,
    Friendly,
    Beloved,
}

impl Standing {
    /// The word by which users know this standing.
    pub fn name(self) -> &'static str {
        match self {
            Standing::Hated => "hated",
            Standing::Hostile => "hostile",
            Standing::Neutral => "neutral",
            Standing::Friendly => "friendly",
            Standing::Beloved => "beloved",
        }
    }
}

/// What every actor may know of a faction.
#[derive(Clone, Serialize, Deserialize)]
pub struct Faction {
    pub name: Name,
    /// How this faction regards each faction, itself included.
    pub standings: Vec<Standing>,
    /// The toll at each of the faction's gates that has no toll of its own.
    pub toll: u64,
    pub systems: u32,
    /// The number of warships that the faction last announced.
    pub warships: u32,
    pub corporations: Vec<Id>,
    /// This is `None` for a faction that the world was founded with.
    #[serde(default)]
    pub added: Option<AddedFaction>,
}

/// The settings of a faction that was created in a running world. They hold unless the scenario
/// comes to list a faction of the same name.
#[derive(Clone, Serialize, Deserialize)]
pub struct AddedFaction {
    pub brain: Name,
    pub strategy: Name,
}

/// What every actor may know of a station.
#[derive(Clone, Serialize, Deserialize)]
pub struct StationSite {
    pub zone: ZoneId,
    pub owner: FactionId,
    pub kind: Name,
    pub security: Security,
    /// The player, if any, who takes the station's tax and says who may dock.
    #[serde(default)]
    pub keeper: Option<Id>,
    /// Whom the keeper lets dock. Without a rule, standings alone decide.
    #[serde(default)]
    pub docking: Option<Arc<DockingRule>>,
    /// Whether the station begins stocked and in its orbit, and not empty at the rim.
    #[serde(default)]
    pub is_placed: bool,
}

impl StationSite {
    pub fn new(zone: ZoneId, owner: FactionId, kind: Name, security: Security) -> StationSite {
        StationSite { zone, owner, kind, security, keeper: None, docking: None, is_placed: false }
    }
}

/// Who has a say in a system. The gates that lead out of a system belong to its owner.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Claim {
    pub owner: Option<FactionId>,
    pub toll: Option<u64>,
    /// The player, if any, who sets the system's toll and receives it.
    pub keeper: Option<Id>,
    pub blockade: Option<FactionId>,
    pub siege: Option<FactionId>,
    /// The faction from which the system was last taken by siege, and when.
    pub conquest: Option<(FactionId, Tick)>,
    pub stations: Vec<StationId>,
    /// Whether the system is about to be removed, so that nothing may enter it.
    #[serde(default)]
    pub is_closing: bool,
}

static UNCLAIMED: Claim = Claim {
    owner: None,
    toll: None,
    keeper: None,
    blockade: None,
    siege: None,
    conquest: None,
    stations: Vec::new(),
    is_closing: false,
};

/// The facts that every actor may read: gates, owners, tolls, blockades, stations and standings.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chart {
    pub atlas: Arc<Atlas>,
    pub factions: Vec<Faction>,
    pub stations: Vec<StationSite>,
    /// The claims by slot of the atlas. The list ends at the last slot that has a claim.
    claims: Vec<Option<Claim>>,
    /// A number that rises with each change, except a change in a count of warships.
    version: u64,
    /// The version of the last change that was not to a toll, a blockade or a siege.
    #[serde(default)]
    territory_version: u64,

    pub downtime: Downtime,
    #[serde(skip)]
    pub(super) detours: Detours,
}

/// A change to the chart, which the coordinator publishes.
#[derive(Clone, Serialize, Deserialize)]
pub enum ChartUpdate {
    /// Sets two factions' standing with each other.
    Relations {
        between: [FactionId; 2],
        standing: Standing,
    },
    Toll {
        faction: FactionId,
        credits: u64,
    },
    GateToll {
        zone: ZoneId,
        credits: Option<u64>,
    },
    /// Gives a system's gates to a player, or takes them back. Either way the toll reverts to the
    /// faction's.
    Keeper {
        zone: ZoneId,
        player: Option<Id>,
    },
    /// A player sets the toll of its gates. This does nothing if the player has lost the gates
    /// meanwhile.
    KeepersToll {
        zone: ZoneId,
        player: Id,
        credits: Option<u64>,
    },
    Blockade {
        zone: ZoneId,
        by: Option<FactionId>,
    },
    Siege {
        zone: ZoneId,
        by: Option<FactionId>,
    },
    /// Gives a system and its stations to a new owner. `conquered` is the tick of the takeover, if
    /// that was by siege.
    Owner {
        zone: ZoneId,
        owner: FactionId,
        conquered: Option<Tick>,
    },
    Station(StationSite),
    Warships {
        faction: FactionId,
        count: u32,
    },
    /// An outage that the scenario stages.
    Outage(orrery_kernel::Outage),
    /// Adds a system without gates.
    System {
        zone: ZoneId,
        name: Name,
        position: Vec2,
        is_from_scenario: bool,
    },
    /// Opens or closes one-way jumps.
    Jumps {
        jumps: Vec<(ZoneId, ZoneId)>,
        is_open: bool,
        is_from_scenario: bool,
    },
    Closing {
        zone: ZoneId,
        is_closing: bool,
    },
    /// Removes a system that has no stations, with its gates and its claim.
    Removal(ZoneId),
    /// Adds a faction, which is neutral to all others.
    Faction(Name, AddedFaction),
    /// Gives a station to a player, or takes it back. Either way its docking rule lapses.
    StationKeeper {
        station: StationId,
        player: Option<Id>,
    },
    /// A player says who may dock. This does nothing if the player has lost the station meanwhile.
    Docking {
        station: StationId,
        player: Id,
        rule: Option<DockingRule>,
    },
}

impl ChartUpdate {
    /// Whether this changes only which ways are open, and what they cost.
    fn is_only_for_routes(&self) -> bool {
        use ChartUpdate::*;
        matches!(
            self,
            Toll { .. } | GateToll { .. } | KeepersToll { .. } | Blockade { .. } | Siege { .. }
        )
    }

    /// The system whose claim this changes. The update is void if that system has been removed.
    pub fn claimed_zone(&self) -> Option<ZoneId> {
        use ChartUpdate::*;
        match *self {
            GateToll { zone, .. }
            | Keeper { zone, .. }
            | KeepersToll { zone, .. }
            | Blockade { zone, .. }
            | Siege { zone, .. }
            | Owner { zone, .. }
            | Closing { zone, .. } => Some(zone),
            Relations { .. }
            | Toll { .. }
            | Station(_)
            | Warships { .. }
            | Outage(_)
            | System { .. }
            | Jumps { .. }
            | Removal(_)
            | ChartUpdate::Faction(..)
            | StationKeeper { .. }
            | Docking { .. } => None,
        }
    }
}

impl Chart {
    /// A chart in which nothing is owned, and every faction is neutral to every other.
    pub fn new(atlas: Arc<Atlas>, factions: &[Name]) -> Chart {
        let mut chart = Chart {
            atlas,
            factions: Vec::new(),
            stations: Vec::new(),
            claims: Vec::new(),
            version: 0,
            territory_version: 0,
            downtime: Downtime::default(),
            detours: Detours::default(),
        };
        for name in factions {
            chart.add_faction(name.clone(), None);
        }
        chart
    }

    fn add_faction(&mut self, name: Name, added: Option<AddedFaction>) {
        for other in &mut self.factions {
            other.standings.push(Standing::Neutral);
        }
        let mut standings = vec![Standing::Neutral; self.factions.len()];
        standings.push(Standing::Beloved);
        let corporations = Vec::new();
        let faction =
            Faction { name, standings, toll: 0, systems: 0, warships: 0, corporations, added };
        self.factions.push(faction);
    }

    pub fn amend(&mut self, update: ChartUpdate) {
        use ChartUpdate::*;
        if update.claimed_zone().is_some_and(|zone| !self.atlas.has(zone)) {
            return;
        }
        if !matches!(update, Warships { .. }) {
            self.version += 1;
            self.detours = Detours::default();
            if !update.is_only_for_routes() {
                self.territory_version = self.version;
            }
        }
        match update {
            Relations { between: [a, b], standing } => {
                self.factions[a.index()].standings[b.index()] = standing;
                self.factions[b.index()].standings[a.index()] = standing;
            }
            Toll { faction, credits } => self.factions[faction.index()].toll = credits,
            GateToll { zone, credits } => self.claim_mut(zone).toll = credits,
            Keeper { zone, player } => {
                let claim = self.claim_mut(zone);
                claim.keeper = player;
                claim.toll = None;
            }
            KeepersToll { zone, player, credits } => {
                if self.claim(zone).keeper == Some(player) {
                    self.claim_mut(zone).toll = credits;
                }
            }
            Blockade { zone, by } => self.claim_mut(zone).blockade = by,
            Siege { zone, by } => self.claim_mut(zone).siege = by,
            Owner { zone, owner, conquered } => self.transfer(zone, owner, conquered),
            Station(site) => {
                let id = StationId(self.stations.len() as u32);
                self.claim_mut(site.zone).stations.push(id);
                self.stations.push(site);
            }
            Warships { faction, count } => self.factions[faction.index()].warships = count,
            Outage(outage) => self.downtime.note(outage),
            System { zone, name, position, is_from_scenario } => {
                Arc::make_mut(&mut self.atlas).add_system(zone, name, position, is_from_scenario)
            }
            Jumps { jumps, is_open, is_from_scenario } => {
                Arc::make_mut(&mut self.atlas).set_jumps(&jumps, is_open, is_from_scenario)
            }
            Closing { zone, is_closing } => self.claim_mut(zone).is_closing = is_closing,
            Removal(zone) => {
                let claim = self.claims.get_mut(self.atlas.slot(zone)).and_then(Option::take);
                if let Some(owner) = claim.and_then(|claim| claim.owner) {
                    self.factions[owner.index()].systems -= 1;
                }
                Arc::make_mut(&mut self.atlas).remove_system(zone);
            }
            ChartUpdate::Faction(name, added) => self.add_faction(name, Some(added)),
            StationKeeper { station, player } => {
                let site = &mut self.stations[station.0 as usize];
                site.keeper = player;
                site.docking = None;
            }
            Docking { station, player, rule } => {
                let site = &mut self.stations[station.0 as usize];
                if site.keeper == Some(player) {
                    site.docking = rule.map(Arc::new);
                }
            }
        }
    }

    fn transfer(&mut self, zone: ZoneId, owner: FactionId, conquered: Option<Tick>) {
        let claim = self.claim_mut(zone);
        let former = claim.owner.replace(owner);
        if claim.keeper.take().is_some() {
            claim.toll = None;
        }
        claim.siege = None;
        claim.conquest = former.zip(conquered);
        for id in &claim.stations.clone() {
            let site = &mut self.stations[id.0 as usize];
            site.owner = owner;
            site.keeper = None;
            site.docking = None;
        }
        if let Some(former) = former {
            self.factions[former.index()].systems -= 1;
        }
        self.factions[owner.index()].systems += 1;
    }

    fn claim_mut(&mut self, zone: ZoneId) -> &mut Claim {
        let slot = self.atlas.slot(zone);
        self.claims.resize(self.claims.len().max(slot + 1), None);
        self.claims[slot].get_or_insert_default()
    }

    /// A number that changes with the chart. What is worked out from the chart holds while this
    /// stays the same.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Like [`Self::version`], but it stays the same when a toll, a blockade or a siege changes.
    pub fn territory_version(&self) -> u64 {
        self.territory_version
    }

    #[inline]
    pub fn zone_name(&self, zone: ZoneId) -> Name {
        self.atlas.system(zone).name.clone()
    }

    pub fn faction_name(&self, faction: FactionId) -> Name {
        self.factions[faction.index()].name.clone()
    }

    pub fn faction_ids(&self) -> impl Iterator<Item = FactionId> + use<> {
        (0..self.factions.len() as u16).map(FactionId)
    }

    pub fn faction_named(&self, name: &str) -> Option<FactionId> {
        self.faction_ids().find(|faction| *self.factions[faction.index()].name == *name)
    }

    /// The actor that governs a faction. The ids of the first governments follow those of the first
    /// zones.
    pub fn government(&self, faction: FactionId) -> Id {
        let is_founded = self.factions.get(faction.index()).is_some_and(|it| it.added.is_none());
        let first = match is_founded {
            true => 1 + self.atlas.founded_count() as u32,
            false => ADDED_GOVERNMENT_ROOTS.start,
        };
        Id::root(first + u32::from(faction.0))
    }

    pub fn has_station(&self, station: StationId) -> bool {
        (station.0 as usize) < self.stations.len()
    }

    /// Whether there is such a system, and it is not about to be removed.
    #[inline]
    pub fn is_enterable(&self, zone: ZoneId) -> bool {
        self.atlas.has(zone) && !self.claim(zone).is_closing
    }

    pub fn station(&self, station: StationId) -> &StationSite {
        &self.stations[station.0 as usize]
    }

    #[inline]
    pub fn claim(&self, zone: ZoneId) -> &Claim {
        self.claims.get(self.atlas.slot(zone)).and_then(Option::as_ref).unwrap_or(&UNCLAIMED)
    }

    #[inline]
    pub fn owner(&self, zone: ZoneId) -> Option<FactionId> {
        self.claim(zone).owner
    }

    /// The systems that a faction owns, in the order of their slots. Only those in the core are
    /// listed, since ships sent anywhere else might never return.
    pub fn holdings(&self, faction: FactionId) -> impl Iterator<Item = ZoneId> {
        let zones = (0..self.claims.len()).map(|slot| self.atlas.zone_in(slot));
        let owned = zones.filter(move |&zone| self.owner(zone) == Some(faction));
        // The count spares a search of the rest of a large map.
        let count = self.factions[faction.index()].systems as usize;
        owned.take(count).filter(|&zone| self.atlas.is_in_core(zone))
    }

    /// A faction's share of all the systems that have an owner.
    pub fn share_of(&self, faction: FactionId) -> f64 {
        let owned: u32 = self.factions.iter().map(|it| it.systems).sum();
        f64::from(self.factions[faction.index()].systems) / f64::from(owned.max(1))
    }

    /// How `judge` regards `other`.
    #[inline]
    pub fn standing(&self, judge: FactionId, other: FactionId) -> Standing {
        self.factions[judge.index()].standings[other.index()]
    }

    #[inline]
    pub fn are_hostile(&self, a: FactionId, b: FactionId) -> bool {
        self.standing(a, b).min(self.standing(b, a)) == Standing::Hated
    }

    /// Whether a blockade or a siege keeps a faction's fleet out of a system. A fleet that `forces`
    /// its way is not stopped by an enemy's. A system that is about to be removed is closed to all.
    #[inline]
    pub fn is_closed(&self, zone: ZoneId, faction: FactionId, forces: bool) -> bool {
        let Claim { blockade, siege, is_closing, .. } = *self.claim(zone);
        let bars = |by: FactionId| by != faction && !(forces && self.are_hostile(by, faction));
        blockade.is_some_and(bars) || siege.is_some_and(bars) || is_closing
    }
}
