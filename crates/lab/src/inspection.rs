//! `orrery inspect`: one thing of a galaxy at one tick, and how it came to be so.

use std::collections::{BTreeMap, VecDeque};

use orrery_devices::Traced;
use orrery_galaxy::{Actor, Galaxy};
use orrery_kernel::{Id, Logged, Tick};
use orrery_model::{ConfigError, Event, Seconds};
use serde::Serialize;
use serde_json::json;

use crate::probe::{
    GalaxyWorker, Probe, Subject, Value, fleet_members, named_fleets, player_named,
};

/// The events are read, and then dropped, at least this often.
const SLICE_S: f64 = 60.0;

/// Follows one thing through a run, and gathers its history for an [`Inspection`].
pub struct Inspector<'a> {
    probe: Probe<'a>,
    /// The path, name or id that the user gave.
    asked: &'a str,
    target: InspectionTarget,
    /// How many of the latest entries to keep.
    max_history: usize,
    latest: VecDeque<HistoryEntry>,
    /// The last change to each field of a device, by the field's path.
    changes: BTreeMap<String, HistoryEntry>,
    /// The tick at which the inspector began to watch.
    since: Tick,
}

/// What the user asked to see.
enum InspectionTarget {
    Overview,
    /// A subject, and the one field of it that is wanted. An empty field stands for all of them.
    Subject(Subject, String),
    /// An id, whose actor or ship may not exist until later in the run.
    Id(Id),
    /// A name that nothing has yet. A command may still create a system or a faction with it.
    Awaited,
}

impl InspectionTarget {
    fn find(probe: &Probe, worker: &GalaxyWorker, asked: &str) -> Result<Self, ConfigError> {
        if asked.is_empty() {
            return Ok(InspectionTarget::Overview);
        }
        let locate = |path: &str| {
            let (subject, field) = probe.locate(worker, path)?;
            Ok(InspectionTarget::Subject(subject, field.into()))
        };
        locate(asked).or_else(|error| {
            let bare = ["fleet", "system", "faction"]
                .iter()
                .find_map(|kind| locate(&format!("{kind}.{asked}")).ok());
            bare.or(Id::parse(asked).map(InspectionTarget::Id)).ok_or(error)
        })
    }
}

/// What `orrery inspect` reports.
#[derive(Serialize)]
pub struct Inspection {
    pub tick: u64,
    pub time: String,
    pub name: String,
    pub kind: &'static str,
    /// Facts that depend on the kind of thing, such as a device's `model`.
    pub about: serde_json::Map<String, serde_json::Value>,
    pub fields: Vec<Field>,
    /// A device's journal, or the events of anything else.
    pub history: Vec<HistoryEntry>,
    /// The history knows nothing from before this tick.
    pub history_from_tick: u64,
}

/// One value of the inspected thing.
#[derive(Serialize)]
pub struct Field {
    pub name: String,
    pub value: serde_json::Value,
    pub last_change: Option<HistoryEntry>,
}

/// An event, or an entry of a device's journal.
#[derive(Clone, Serialize)]
pub struct HistoryEntry {
    pub tick: u64,
    pub time: String,
    pub what: String,
    pub cause: Option<String>,
}

impl<'a> Inspector<'a> {
    /// `asked` is a path, a name, an id, or nothing for an overview. `has_journal` says whether a
    /// stored world's commands are still to come.
    pub fn new(
        galaxy: &'a Galaxy,
        worker: &mut GalaxyWorker,
        asked: &'a str,
        max_history: usize,
        has_journal: bool,
    ) -> Result<Self, ConfigError> {
        let probe = Probe::new(galaxy);
        let settings = galaxy.settings();
        let can_grow =
            has_journal || !settings.timeline.is_empty() || !settings.services.is_empty();
        let target = match InspectionTarget::find(&probe, worker, asked) {
            Err(_) if can_grow => InspectionTarget::Awaited,
            found => found?,
        };
        if let InspectionTarget::Subject(Subject::Device(name), _) = &target {
            probe.network_of(worker, name).trace();
        }
        let latest = VecDeque::new();
        let changes = BTreeMap::new();
        let since = worker.reached();
        Ok(Inspector { probe, asked, target, max_history, latest, changes, since })
    }

    /// Returns the tick to run to next, on the way to `end`. The entries of a device's journal
    /// have no ticks, so for a device the run stops after each tick in which anything changes.
    pub fn next_stop(&self, worker: &GalaxyWorker, end: Tick) -> Tick {
        let stop = match self.target {
            InspectionTarget::Subject(Subject::Device(_), _) => worker.next_change().after(1),
            _ => self.probe.galaxy.settings().tick_rate().later(worker.reached(), SLICE_S),
        };
        stop.max(worker.reached().after(1)).min(end)
    }

    /// Adds to the history. Call this after each stretch of the run, with that stretch's events.
    pub fn watch(&mut self, worker: &mut GalaxyWorker, events: &[Logged<Event>]) {
        if matches!(self.target, InspectionTarget::Awaited)
            && let Ok(target) = InspectionTarget::find(&self.probe, worker, self.asked)
        {
            self.target = target;
        }
        let tick_rate = self.probe.galaxy.settings().tick_rate();
        let entry = |tick: Tick, what: String, cause: Option<String>| HistoryEntry {
            tick: tick.0,
            time: Seconds(tick_rate.seconds(tick)).to_string(),
            what,
            cause,
        };
        // An event belongs in the history if it mentions one of these names.
        let names = match &self.target {
            InspectionTarget::Overview | InspectionTarget::Awaited => return,
            InspectionTarget::Subject(Subject::Device(name), _) => {
                let now = Tick(worker.reached().0 - 1);
                let start = format!("{name}.");
                for Traced { touches, what, cause, is_change } in
                    self.probe.network_of(worker, name).take_trace()
                {
                    let own =
                        Vec::from_iter(touches.iter().filter_map(|it| it.strip_prefix(&start)));
                    let entry = entry(now, what, Some(cause));
                    if is_change {
                        for &field in &own {
                            // A change to a slot is also one to all the slots, and to the slot's good.
                            if field.starts_with("slots.") {
                                self.changes.insert("slots".into(), entry.clone());
                                self.changes.insert(format!("{field}.good"), entry.clone());
                            }
                            self.changes.insert(field.to_owned(), entry.clone());
                        }
                    }
                    if !own.is_empty() {
                        self.latest.push_back(entry);
                    }
                }
                Vec::new()
            }
            InspectionTarget::Subject(Subject::Fleet(name), _) => fleet_members(worker, name)
                .map(|it| it.to_string())
                .chain([name.to_string()])
                .collect(),
            InspectionTarget::Subject(Subject::Player(name), _) => {
                Vec::from_iter(player_named(worker, name).map(|id| id.to_string()))
            }
            InspectionTarget::Subject(Subject::Service(address), _) => {
                vec![self.probe.stored_address(worker, address).to_string()]
            }
            InspectionTarget::Subject(Subject::Faction(id), _) => {
                vec![worker.chart().faction_name(*id).to_string()]
            }
            InspectionTarget::Subject(Subject::System(zone), _) => {
                vec![worker.chart().zone_name(*zone).to_string()]
            }
            InspectionTarget::Subject(Subject::Ship(id) | Subject::Journey(id), _)
            | InspectionTarget::Id(id) => {
                vec![id.to_string()]
            }
        };
        for logged in events.iter().filter(|_| !names.is_empty()) {
            let fields = json!(logged.event);
            let mut values = fields.as_object().into_iter().flat_map(|it| it.values());
            if values.any(|it| names.iter().any(|name| it == name))
                || names.contains(&logged.actor.to_string())
            {
                self.latest.push_back(entry(logged.tick, fields.to_string(), None));
            }
        }
        self.latest.drain(..self.latest.len().saturating_sub(self.max_history));
    }

    /// Reads the target as it is after the last tick that has run.
    pub fn finish(mut self, worker: &mut GalaxyWorker) -> Result<Inspection, ConfigError> {
        let now = Tick(worker.reached().0.saturating_sub(1));
        // The name of a system that was removed may have gone to a new one.
        match InspectionTarget::find(&self.probe, worker, self.asked) {
            Ok(target) => self.target = target,
            Err(error) if matches!(self.target, InspectionTarget::Awaited) => return Err(error),
            Err(_) => {}
        }
        let (subject, wanted) = match &self.target {
            InspectionTarget::Overview | InspectionTarget::Awaited => (None, ""),
            InspectionTarget::Subject(subject, field) => (Some(subject.clone()), &**field),
            InspectionTarget::Id(id) => (self.identify(worker, *id, now)?, ""),
        };
        let wanted = wanted.to_owned();
        let (kind, about) = self.describe(worker, subject.as_ref());
        let fields = subject.map_or(Vec::new(), |it| self.probe.read(worker, &it));
        let is_wanted =
            |name: &str| wanted.is_empty() || format!("{name}.").starts_with(&format!("{wanted}."));
        if !wanted.is_empty() && !fields.iter().any(|(name, _)| is_wanted(name)) {
            let known = fields.iter().map(|(name, _)| name.as_str());
            return Err(ConfigError::unknown("", "field", &wanted, known));
        }
        let field = |(name, value): (String, Value)| Field {
            last_change: self.changes.get(&name).cloned(),
            name,
            value: match value {
                Value::Number(Some(it)) if it.fract() == 0.0 && it.abs() < 1e15 => json!(it as i64),
                // JSON has no number for an infinity or for NaN.
                Value::Number(Some(it)) if !it.is_finite() => json!(it.to_string()),
                Value::Number(it) => json!(it),
                Value::Word(it, _) => json!(it),
            },
        };
        Ok(Inspection {
            tick: now.0,
            time: Seconds(self.probe.galaxy.settings().tick_rate().seconds(now)).to_string(),
            name: self.asked.into(),
            kind,
            about: about.as_object().cloned().unwrap_or_default(),
            fields: fields.into_iter().filter(|(name, _)| is_wanted(name)).map(field).collect(),
            history: self.latest.into(),
            history_from_tick: self.since.0,
        })
    }

    /// Finds what an id stands for. Returns `None` for an actor that the probe has no fields for.
    fn identify(
        &self,
        worker: &GalaxyWorker,
        id: Id,
        now: Tick,
    ) -> Result<Option<Subject>, ConfigError> {
        Ok(match worker.peek(id) {
            Some(Actor::Zone(zone)) => Some(Subject::System(zone.id())),
            Some(Actor::Journey(_)) => Some(Subject::Journey(id)),
            Some(_) => None,
            None if Probe::new(self.probe.galaxy).find_ship(worker, id).is_some() => {
                Some(Subject::Ship(id))
            }
            // A ship that has been destroyed still has its events.
            None if self.latest.iter().any(|it| it.what.contains(&format!(r#""ship":"{id}""#))) => {
                Some(Subject::Ship(id))
            }
            None => {
                return Err(ConfigError::new(
                    "",
                    format!("nothing has the id {id} at tick {now}"),
                    "try an earlier or a later time",
                ));
            }
        })
    }

    /// Returns the target's kind, and the facts for [`Inspection::about`].
    fn describe(
        &self,
        worker: &mut GalaxyWorker,
        subject: Option<&Subject>,
    ) -> (&'static str, serde_json::Value) {
        let galaxy = self.probe.galaxy;
        match (subject, &self.target) {
            (Some(Subject::Device(name)), _) => {
                let (network, plan) =
                    galaxy.rules().networks.holding(name).expect("it was located");
                let (prefab, model, connections) = plan.describe(name).expect("it holds it");
                let system = &galaxy.settings().networks[network].system;

                let network_state = self.probe.network_of(worker, name);
                let chip = network_state.chip_positions().find(|chip| chip.device == name);
                let about = json!({
                    "chip": chip.map(|chip| chip.status),
                    "model": model,
                    "prefab": prefab,
                    "network": network,
                    "system": system,
                    "connections": connections,
                    "halted": network_state.fault(),
                });
                ("device", about)
            }
            (Some(Subject::Fleet(name)), _) => {
                let fleet = named_fleets(worker).find(|(other, _)| *other == name);
                ("fleet", json!({"ships": fleet.map(|(_, fleet)| &fleet.ships)}))
            }
            (Some(Subject::Faction(_)), _) => ("faction", json!({})),
            (Some(Subject::Journey(_)), _) => ("fleet", json!({})),
            (Some(Subject::Player(name)), _) => {
                ("player", json!({"id": player_named(worker, name)}))
            }
            (Some(Subject::Service(_)), _) => ("service", json!({})),
            (Some(Subject::Ship(id)), _) => ("ship", json!({"id": id})),
            (Some(Subject::System(id)), _) => {
                let Some(Actor::Zone(zone)) = worker.peek(id.actor()) else {
                    return ("system", json!({"removed": true}));
                };
                let ships = Vec::from_iter(zone.ships().map(|(ship, _)| ship));
                let fleets = Vec::from_iter(zone.fleets());
                ("system", json!({"id": id.actor(), "ships": ships, "fleets": fleets}))
            }
            (None, InspectionTarget::Id(id)) => ("actor", json!({"state": worker.peek(*id)})),
            (None, _) => {
                let mut devices = Vec::new();
                for plan in galaxy.rules().networks.plans.values() {
                    for device in plan.device_names() {
                        if let Some((_, model, _)) = plan.describe(device) {
                            devices.push(format!("{device} ({model})"));
                        }
                    }
                }
                let fleets = Vec::from_iter(named_fleets(worker).map(|(name, _)| name));
                let systems = Vec::from_iter(worker.chart().atlas.names());
                let factions = Vec::from_iter(worker.chart().factions.iter().map(|it| &it.name));
                (
                    "galaxy",
                    json!({"devices": devices, "factions": factions, "fleets": fleets, "systems": systems}),
                )
            }
        }
    }
}
