//! A run's events, boiled down for its report. Only changes of owner and battles are kept one by one.

mod commerce;
mod highlights;
mod layout;

use std::collections::BTreeMap;

use commerce::Commerce;
use highlights::Highlights;
use orrery_galaxy::{Census, Galaxy};
use orrery_kernel::{Id, Logged, Snapshot, Tick, TickRate};
use orrery_model::{Chart, Event, Name};
use rustc_hash::FxHashMap;

/// Charts have a point for each frame. The map's flows have one for each period.
const FRAMES: usize = 120;
const PERIODS: usize = 20;

pub struct RunHistory {
    galaxy: Galaxy,
    /// At tick 0.
    chart: Chart,
    clock: Clock,
    zones: FxHashMap<String, u32>,
    owners: Vec<Option<usize>>,
    /// Seconds, the system, and its new owner.
    changes: Vec<(f64, u32, usize)>,
    /// By faction.
    systems: Vec<Level>,
    ships: Vec<Level>,
    credits: Vec<Level>,
    lost: Vec<Vec<u64>>,
    treasuries: FxHashMap<Id, u64>,
    fleets: Level,
    /// By period, the hops through each gate.
    traffic: Vec<FxHashMap<(u32, u32), u32>>,
    /// Where the fleet whose `entered` comes next has left.
    left: u32,
    stations: BTreeMap<u32, Vec<Name>>,
    commerce: Commerce,
    highlights: Highlights,
}

#[derive(Clone, Copy)]
struct Clock {
    tick_rate: TickRate,
    end: Tick,
}

impl Clock {
    /// Which of the run's `parts` a tick is in.
    fn part(self, tick: Tick, parts: usize) -> usize {
        ((tick.0 * parts as u64 / self.end.0.max(1)) as usize).min(parts - 1)
    }

    fn seconds(self, tick: Tick) -> f64 {
        self.tick_rate.seconds(tick).floor()
    }
}

/// Something that rises and falls: what it starts at, and its change in each frame.
#[derive(Clone)]
struct Level(i64, Vec<i64>);

impl Level {
    fn from(start: u64) -> Level {
        Level(start as i64, vec![0; FRAMES])
    }

    /// At the start, and at the end of each frame.
    fn values(&self) -> Vec<Option<f64>> {
        let ends = self
            .1
            .iter()
            .scan(self.0, |level, change| Some(*level + change).inspect(|&next| *level = next));
        std::iter::once(self.0).chain(ends).map(|it| Some(it as f64)).collect()
    }
}

impl RunHistory {
    /// For a run from `start` to `end`.
    pub fn new(galaxy: &Galaxy, start: &Snapshot<Galaxy>, end: Tick) -> RunHistory {
        let chart = start.shared.chart.clone();
        let census = Census::of(start);
        let held = |faction| census.factions.get(&faction).copied().unwrap_or_default();
        let mut stations = BTreeMap::<_, Vec<_>>::new();
        for site in chart.stations.iter() {
            stations.entry(site.zone.0).or_default().push(site.kind.clone());
        }
        RunHistory {
            galaxy: galaxy.clone(),
            clock: Clock { tick_rate: start.shared.tick_rate, end },
            zones: chart
                .atlas
                .zones()
                .map(|zone| (chart.zone_name(zone).to_string(), zone.0))
                .collect(),
            owners: chart
                .atlas
                .zones()
                .map(|zone| chart.owner(zone).map(|it| it.index()))
                .collect(),
            changes: Vec::new(),
            systems: chart.factions.iter().map(|it| Level::from(it.systems.into())).collect(),
            ships: chart.faction_ids().map(|it| Level::from(held(it).ships)).collect(),
            credits: chart.faction_ids().map(|_| Level::from(0)).collect(),
            lost: vec![vec![0; FRAMES]; chart.factions.len()],
            treasuries: FxHashMap::default(),
            fleets: Level::from(census.fleets),
            traffic: vec![FxHashMap::default(); PERIODS],
            left: 0,
            stations,
            commerce: Commerce::default(),
            highlights: Highlights::default(),
            chart,
        }
    }

    fn zone(&self, name: &Name) -> u32 {
        self.zones.get(&**name).copied().unwrap_or(0)
    }

    fn faction(&self, name: &Name) -> usize {
        self.chart.factions.iter().position(|it| it.name == *name).unwrap_or(0)
    }

    /// Events come in event log order.
    pub fn note(&mut self, &Logged { tick, actor, ref event, .. }: &Logged<Event>) {
        let clock = self.clock;
        let frame = self.clock.part(tick, FRAMES);
        match event {
            Event::Left { zone, .. } => self.left = self.zone(zone),
            Event::Entered { zone, .. } => {
                let from = self.left;
                let to = self.zone(zone);
                *self.traffic[clock.part(tick, PERIODS)]
                    .entry((from.min(to), from.max(to)))
                    .or_default() += 1;
            }
            Event::Departed { .. } => self.fleets.1[frame] += 1,
            Event::Arrived { .. } => self.fleets.1[frame] -= 1,
            Event::Loaded { zone, .. }
            | Event::Delivered { zone, .. }
            | Event::StockedOut { zone, .. }
            | Event::Restocked { zone, .. } => {
                self.commerce.note(event, self.zone(zone), tick, clock)
            }
            Event::Accounts { faction, credits, .. } => {
                let faction = self.faction(faction);
                let before = self.treasuries.insert(actor, *credits);
                match before {
                    Some(before) => {
                        self.credits[faction].1[frame] += *credits as i64 - before as i64
                    }
                    None => self.credits[faction].0 += *credits as i64,
                }
            }
            Event::ShipLaunched { faction, .. } => {
                let faction = self.faction(faction);
                self.ships[faction].1[frame] += 1;
            }
            Event::Destroyed { ship, zone, faction, is_station, .. } => {
                let zone = self.zone(zone);
                let faction = self.faction(faction);
                self.ships[faction].1[frame] -= i64::from(!is_station);
                self.lost[faction][frame] += u64::from(!is_station);
                self.commerce.forget(*ship);
                self.highlights.note_loss(clock.seconds(tick), zone, faction);
            }
            Event::OwnerChanged { zone, to, .. } => {
                let zone = self.zone(zone);
                let owner = self.faction(to);
                if let Some(it) = self.owners[zone as usize].replace(owner) {
                    self.systems[it].1[frame] -= 1;
                }
                self.systems[owner].1[frame] += 1;
                self.changes.push((clock.seconds(tick), zone, owner));
            }
            Event::StationFounded { zone, station, .. } => {
                self.stations.entry(self.zone(zone)).or_default().push(station.clone())
            }
            _ => {}
        }
        self.highlights.note(clock.seconds(tick), event);
    }
}
