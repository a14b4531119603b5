//! A run's events, boiled down for its report. Only changes of owner and battles are kept one by one.

mod commerce;
mod forecasts;
mod growth;
mod highlights;
mod page;
mod stations;
mod work;

use std::collections::BTreeMap;

use commerce::Commerce;
use forecasts::ForecastHistory;
use growth::Growth;
use highlights::Highlights;
use orrery_galaxy::{Census, Galaxy};
use orrery_kernel::{Id, Logged, Snapshot, Tick, TickRate};
use orrery_model::{Chart, Event, Name, TransferCause, player_behind};
use rustc_hash::FxHashMap;
use stations::StationHistory;
use work::WorkHistory;

/// A run is cut into this many frames, and a chart has a point for each.
const FRAMES: usize = 120;
/// A run is also cut into this many periods, and the map shows the flows of one at a time.
const PERIODS: usize = 20;

/// What a run's report needs from its events. A system is known by its zone's number, and a
/// faction by its index in the chart.
pub struct RunHistory {
    galaxy: Galaxy,
    /// The chart as it was at tick 0.
    chart: Chart,
    growth: Growth,
    /// The name of each faction.
    factions: Vec<Name>,
    clock: RunClock,
    /// The number of each system, by its name.
    zones: FxHashMap<String, u32>,
    /// The present owner of each system.
    owners: Vec<Option<usize>>,
    /// Each change of owner as the page reads it: the time in seconds, the system, and its new owner.
    changes: Vec<(f64, u32, usize)>,
    /// How many systems each faction holds.
    systems: Vec<Level>,
    /// How many ships each faction has.
    ships: Vec<Level>,
    /// The credits of each faction's government and corporations.
    credits: Vec<Level>,
    /// The ships lost, by faction and then by frame.
    lost: Vec<Vec<u64>>,
    /// The credits that each government or corporation last reported.
    treasuries: FxHashMap<Id, u64>,
    /// How many fleets are under way.
    fleets: Level,
    /// For each period, the hops through each gate. A gate is its two systems, the lower first.
    traffic: Vec<FxHashMap<(u32, u32), u32>>,
    /// The system of the latest `left` event. The next `entered` event is of the same fleet.
    last_left: u32,
    /// The kinds of the stations in each system.
    stations: BTreeMap<u32, Vec<Name>>,
    /// How many of each faction's haulers and miners have no task.
    idle: Vec<Level>,
    /// The idle ships that each corporation last reported.
    idle_reports: FxHashMap<Id, u32>,
    commerce: Commerce,
    stores: StationHistory,
    work: WorkHistory,
    forecasts: ForecastHistory,
    highlights: Highlights,
}

/// Places a tick within the run.
#[derive(Clone, Copy)]
struct RunClock {
    tick_rate: TickRate,
    end: Tick,
}

impl RunClock {
    /// Says which part a tick is in, if the run is cut into `parts` equal parts.
    fn part(self, tick: Tick, parts: usize) -> usize {
        ((tick.0 * parts as u64 / self.end.0.max(1)) as usize).min(parts - 1)
    }

    fn seconds(self, tick: Tick) -> f64 {
        self.tick_rate.seconds(tick).floor()
    }
}

/// Something that rises and falls: what it starts at, and its change in each frame.
#[derive(Clone)]
struct Level {
    start: i64,
    changes: Vec<i64>,
}

impl Level {
    fn starting_at(start: u64) -> Level {
        Level { start: start as i64, changes: vec![0; FRAMES] }
    }

    /// Returns the value at the start, and then at the end of each frame.
    fn values(&self) -> Vec<Option<f64>> {
        let mut level = self.start;
        let mut values = vec![Some(level as f64)];
        for change in &self.changes {
            level += change;
            values.push(Some(level as f64));
        }
        values
    }
}

impl RunHistory {
    /// Begins the history of a run from `start` to `end`.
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
            clock: RunClock { tick_rate: start.shared.tick_rate, end },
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
            growth: Growth::default(),
            factions: chart.factions.iter().map(|it| it.name.clone()).collect(),
            changes: Vec::new(),
            systems: chart
                .factions
                .iter()
                .map(|it| Level::starting_at(it.systems.into()))
                .collect(),
            ships: chart.faction_ids().map(|it| Level::starting_at(held(it).ships)).collect(),
            credits: chart.faction_ids().map(|_| Level::starting_at(0)).collect(),
            lost: vec![vec![0; FRAMES]; chart.factions.len()],
            treasuries: FxHashMap::default(),
            fleets: Level::starting_at(census.fleets),
            traffic: vec![FxHashMap::default(); PERIODS],
            last_left: 0,
            stations,
            idle: chart.faction_ids().map(|_| Level::starting_at(0)).collect(),
            idle_reports: FxHashMap::default(),
            commerce: Commerce::default(),
            stores: StationHistory::default(),
            work: WorkHistory::default(),
            forecasts: ForecastHistory::default(),
            highlights: Highlights::default(),
            chart,
        }
    }

    fn faction(&self, name: &Name) -> usize {
        self.factions.iter().position(|it| it == name).unwrap_or(0)
    }

    /// Adds an event to the history. Events must come in the order of the event log.
    pub fn note(&mut self, &Logged { tick, actor, ref event, .. }: &Logged<Event>) {
        let clock = self.clock;
        let frame = self.clock.part(tick, FRAMES);
        match event {
            Event::Left { zone, .. } => self.last_left = self.zone(zone),
            Event::Entered { zone, .. } => {
                let from = self.last_left;
                let to = self.zone(zone);
                *self.traffic[clock.part(tick, PERIODS)]
                    .entry((from.min(to), from.max(to)))
                    .or_default() += 1;
            }
            Event::Departed { .. } => self.fleets.changes[frame] += 1,
            Event::Arrived { .. } => self.fleets.changes[frame] -= 1,
            Event::Loaded { zone, .. }
            | Event::Delivered { zone, .. }
            | Event::StockedOut { zone, .. }
            | Event::Restocked { zone, .. } => {
                let zone = self.zone(zone);
                self.commerce.note(event, zone, tick, clock)
            }
            Event::Accounts { faction, credits, idle, .. } => {
                let faction = self.faction(faction);
                let idle = idle.unwrap_or(0);
                let idle_before = self.idle_reports.insert(actor, idle).unwrap_or(0);
                self.idle[faction].changes[frame] += i64::from(idle) - i64::from(idle_before);
                let before = self.treasuries.insert(actor, *credits);
                match before {
                    Some(before) => {
                        self.credits[faction].changes[frame] += *credits as i64 - before as i64
                    }
                    None => self.credits[faction].start += *credits as i64,
                }
            }
            Event::ShipLaunched { faction, .. } => {
                let faction = self.faction(faction);
                self.ships[faction].changes[frame] += 1;
            }
            Event::ShipRetired { faction, .. } => {
                let faction = self.faction(faction);
                self.ships[faction].changes[frame] -= 1;
            }
            Event::ShipTransferred { giver, cause, faction: Some(faction), .. } => {
                let faction = self.faction(faction);
                self.ships[faction].changes[frame] += match (cause, giver.and_then(player_behind)) {
                    // The ship has been spawned or bought.
                    (TransferCause::Grant | TransferCause::Trade, None) => 1,
                    // The ship has been sold, or destroyed by a service.
                    (TransferCause::Trade | TransferCause::Taking, _) => -1,
                    _ => 0,
                };
            }
            Event::Destroyed { ship, zone, faction, is_station, .. } => {
                let zone = self.zone(zone);
                let faction = self.faction(faction);
                self.ships[faction].changes[frame] -= i64::from(!is_station);
                self.lost[faction][frame] += u64::from(!is_station);
                self.commerce.forget(*ship);
                self.highlights.note_loss(clock.seconds(tick), zone, faction);
            }
            Event::OwnerChanged { zone, to, .. } => {
                let zone = self.zone(zone);
                let owner = self.faction(to);
                if let Some(previous) = self.owners[zone as usize].replace(owner) {
                    self.systems[previous].changes[frame] -= 1;
                }
                self.systems[owner].changes[frame] += 1;
                self.changes.push((clock.seconds(tick), zone, owner));
            }
            Event::StationFounded { zone, station, .. } => {
                let zone = self.zone(zone);
                self.stations.entry(zone).or_default().push(station.clone())
            }
            _ => self.note_growth(event, frame),
        }
        self.stores.note(clock.seconds(tick), event);
        self.work.note(event);
        self.forecasts.note(clock.seconds(tick), event);
        self.highlights.note(clock.seconds(tick), event);
    }
}
