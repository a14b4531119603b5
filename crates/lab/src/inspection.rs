//! `orrery inspect`: one thing of a galaxy at one tick, and how it came to be so.

use std::collections::{BTreeMap, VecDeque};

use orrery_devices::Traced;
use orrery_galaxy::{Actor, Galaxy};
use orrery_kernel::{Id, Logged, Tick};
use orrery_model::{ConfigError, Event, Seconds};
use serde::Serialize;
use serde_json::json;

use crate::probe::{GalaxyWorker, Probe, Subject, Value, members, troupes};

/// The journal and the events are read, and let go of, this often.
const SLICE_S: f64 = 60.0;

pub struct Inspector<'a> {
    probe: Probe<'a>,
    asked: &'a str,
    target: Target,
    /// How many of the latest entries to keep.
    history: usize,
    latest: VecDeque<HistoryEntry>,
    /// By path.
    changes: BTreeMap<String, HistoryEntry>,
    since: Tick,
}

enum Target {
    Overview,
    /// With the one field that is wanted, or else nothing.
    Subject(Subject, String),
    /// It may not exist until later.
    Id(Id),
}

#[derive(Serialize)]
pub struct Inspection {
    pub tick: u64,
    pub time: String,
    pub name: String,
    pub kind: &'static str,
    /// Such as a device's `model`.
    pub about: serde_json::Map<String, serde_json::Value>,
    pub fields: Vec<Field>,
    /// A device's journal, or the events of anything else.
    pub history: Vec<HistoryEntry>,
    /// Nothing before it is known.
    pub history_from_tick: u64,
}

#[derive(Serialize)]
pub struct Field {
    pub name: String,
    pub value: serde_json::Value,
    pub last_change: Option<HistoryEntry>,
}

#[derive(Clone, Serialize)]
pub struct HistoryEntry {
    pub tick: u64,
    pub time: String,
    pub what: String,
    pub cause: Option<String>,
}

impl<'a> Inspector<'a> {
    /// `asked` is a path, a name, an id, or nothing for an overview.
    pub fn new(
        galaxy: &'a Galaxy,
        stage: &mut GalaxyWorker,
        asked: &'a str,
        history: usize,
    ) -> Result<Self, ConfigError> {
        let probe = Probe::new(galaxy);
        let locate = |path: &str| {
            probe.locate(stage, path).map(|(it, field)| Target::Subject(it, field.into()))
        };
        let target = match locate(asked) {
            _ if asked.is_empty() => Target::Overview,
            Ok(target) => target,
            Err(error) => {
                let bare = ["fleet", "system"]
                    .iter()
                    .find_map(|kind| locate(&format!("{kind}.{asked}")).ok());
                bare.or(Id::parse(asked).map(Target::Id)).ok_or(error)?
            }
        };
        if let Target::Subject(Subject::Device(name), _) = &target {
            probe.network_of(stage, name).trace();
        }
        let latest = VecDeque::new();
        let changes = BTreeMap::new();
        let since = stage.reached();
        Ok(Inspector { probe, asked, target, history, latest, changes, since })
    }

    /// Where to run to next, on the way to `end`. The journal has no dates, so for a device that is the next busy tick.
    pub fn next_stop(&self, stage: &GalaxyWorker, end: Tick) -> Tick {
        let stop = match self.target {
            Target::Subject(Subject::Device(_), _) => stage.next_change().after(1),
            _ => self.probe.galaxy.settings().tick_rate().later(stage.reached(), SLICE_S),
        };
        stop.max(stage.reached().after(1)).min(end)
    }

    /// After each stretch, with its events.
    pub fn watch(&mut self, stage: &mut GalaxyWorker, events: &[Logged<Event>]) {
        let tick_rate = self.probe.galaxy.settings().tick_rate();
        let entry = |tick: Tick, what, cause| HistoryEntry {
            tick: tick.0,
            time: Seconds(tick_rate.seconds(tick)).to_string(),
            what,
            cause,
        };
        let names = match &self.target {
            Target::Overview => return,
            Target::Subject(Subject::Device(name), _) => {
                let now = Tick(stage.reached().0 - 1);
                let start = format!("{name}.");
                for Traced { touches, what, cause, is_change } in
                    self.probe.network_of(stage, name).take_journal()
                {
                    let own =
                        Vec::from_iter(touches.iter().filter_map(|it| it.strip_prefix(&start)));
                    let entry = entry(now, what, Some(cause));
                    for &part in own.iter().filter(|_| is_change) {
                        let others = part
                            .starts_with("slots.")
                            .then(|| ["slots".into(), format!("{part}.good")]);
                        let parts = others.into_iter().flatten().chain([part.to_owned()]);
                        self.changes.extend(parts.map(|it| (it, entry.clone())));
                    }
                    self.latest.extend((!own.is_empty()).then_some(entry));
                }
                Vec::new()
            }
            Target::Subject(Subject::Fleet(name), _) => {
                members(stage, name).map(|it| it.to_string()).chain([name.to_string()]).collect()
            }
            Target::Subject(Subject::System(zone), _) => {
                vec![stage.chart().zone_name(*zone).to_string()]
            }
            Target::Subject(Subject::Ship(id) | Subject::Journey(id), _) | Target::Id(id) => {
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
        self.latest.drain(..self.latest.len().saturating_sub(self.history));
    }

    pub fn finish(mut self, stage: &mut GalaxyWorker) -> Result<Inspection, ConfigError> {
        let now = Tick(stage.reached().0.saturating_sub(1));
        let (subject, wanted) = match &self.target {
            Target::Overview => (None, ""),
            Target::Subject(subject, field) => (Some(subject.clone()), &**field),
            Target::Id(id) => (self.identify(stage, *id, now)?, ""),
        };
        let wanted = wanted.to_owned();
        let (kind, about) = self.introduce(stage, subject.as_ref());
        let sheet = subject.map_or(Vec::new(), |it| self.probe.read(stage, &it));
        let is_wanted =
            |name: &str| wanted.is_empty() || format!("{name}.").starts_with(&format!("{wanted}."));
        if !wanted.is_empty() && !sheet.iter().any(|it| is_wanted(&it.0)) {
            return Err(ConfigError::unknown("", "field", &wanted, sheet.iter().map(|it| &*it.0)));
        }
        let field = |(name, value): (String, Value)| Field {
            last_change: self.changes.get(&name).cloned(),
            name,
            value: match value {
                Value::Number(Some(it)) if it.fract() == 0.0 && it.abs() < 1e15 => json!(it as i64),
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
            fields: sheet.into_iter().filter(|it| is_wanted(&it.0)).map(field).collect(),
            history: self.latest.into(),
            history_from_tick: self.since.0,
        })
    }

    /// `None` for an actor that has no sheet.
    fn identify(
        &self,
        stage: &GalaxyWorker,
        id: Id,
        now: Tick,
    ) -> Result<Option<Subject>, ConfigError> {
        Ok(match stage.peek(id) {
            Some(Actor::Zone(_)) => Some(Subject::System(orrery_model::ZoneId::of_actor(id))),
            Some(Actor::Journey(_)) => Some(Subject::Journey(id)),
            Some(_) => None,
            // One that has been destroyed still has its events.
            None if Probe::new(self.probe.galaxy).find_ship(stage, id).is_some() => {
                Some(Subject::Ship(id))
            }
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

    fn introduce(
        &self,
        stage: &mut GalaxyWorker,
        subject: Option<&Subject>,
    ) -> (&'static str, serde_json::Value) {
        let galaxy = self.probe.galaxy;
        match (subject, &self.target) {
            (Some(Subject::Device(name)), _) => {
                let (network, plan) =
                    galaxy.rules().networks.holding(name).expect("it was located");
                let (prefab, model, connections) = plan.describe(name).expect("it holds it");
                let system = &galaxy.settings().networks[network].system;
                let halted = self.probe.network_of(stage, name).fault();
                (
                    "device",
                    json!({"model": model, "prefab": prefab, "network": network, "system": system, "connections": connections, "halted": halted}),
                )
            }
            (Some(Subject::Fleet(name)), _) => (
                "fleet",
                json!({"ships": troupes(stage).find(|it| it.0 == name).map(|it| &it.1.ships)}),
            ),
            (Some(Subject::Journey(_)), _) => ("fleet", json!({})),
            (Some(Subject::Ship(id)), _) => ("ship", json!({"id": id})),
            (Some(Subject::System(zone)), _) => {
                let Some(Actor::Zone(it)) = stage.peek(zone.actor()) else {
                    unreachable!("a zone never ends")
                };
                let ships = Vec::from_iter(it.ships().map(|it| it.0));
                (
                    "system",
                    json!({"id": zone.actor(), "ships": ships, "fleets": Vec::from_iter(it.fleets())}),
                )
            }
            (None, Target::Id(id)) => ("actor", json!({"state": stage.peek(*id)})),
            (None, _) => {
                let plans = galaxy.rules().networks.plans.values();
                let devices = plans.flat_map(|plan| {
                    plan.device_names()
                        .filter_map(|it| Some(format!("{it} ({})", plan.describe(it)?.1)))
                });
                let fleets = troupes(stage).map(|it| it.0);
                let systems = stage.chart().atlas.systems().iter().map(|it| &it.name);
                (
                    "galaxy",
                    json!({"devices": Vec::from_iter(devices), "fleets": Vec::from_iter(fleets), "systems": Vec::from_iter(systems)}),
                )
            }
        }
    }
}
