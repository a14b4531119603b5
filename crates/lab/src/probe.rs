//! Reads the things of a galaxy by the paths that designers write, for tests and for `inspect`.

mod ships;

use std::collections::BTreeMap;
use std::fmt;

use orrery_devices::{Network, Reading};
use orrery_galaxy::{Actor, Galaxy, NamedFleet};
use orrery_kernel::Id;
use orrery_model::{Chart, ConfigError, DIRECTOR, FactionId, Name, ZoneId};
use orrery_zone::{Zone, ZoneReader};

pub(crate) use crate::GalaxyWorker;

#[derive(Clone, PartialEq)]
pub(crate) enum Subject {
    Device(Name),
    Fleet(Name),
    /// One that the scenario does not name.
    Journey(Id),
    Ship(Id),
    System(ZoneId),
}

/// `None` is what does not apply just now, such as the purse of a fleet that has arrived.
#[derive(Clone, PartialEq)]
pub(crate) enum Value {
    Number(Option<f64>),
    Word(Option<Name>, Words),
}

/// What a word can be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Words {
    Designs,
    Factions,
    Goods,
    Systems,
    OneOf(&'static [&'static str]),
}

/// A subject has the same names at every tick.
pub(crate) type ProbeFields = Vec<(String, Value)>;

impl Value {
    fn number(number: impl TryInto<u64>) -> Value {
        Value::Number(number.try_into().ok().map(|it| it as f64))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Number(Some(number)) => number.fmt(f),
            Value::Word(Some(word), _) => f.write_str(word),
            _ => f.write_str("none"),
        }
    }
}

pub(crate) struct Probe<'a> {
    pub galaxy: &'a Galaxy,
    /// The actor that last held each ship that has been asked for. `None` for one that is lost.
    holders: BTreeMap<Id, Option<Id>>,
}

impl<'a> Probe<'a> {
    pub fn new(galaxy: &'a Galaxy) -> Probe<'a> {
        Probe { galaxy, holders: BTreeMap::new() }
    }

    /// Splits a path into its subject and the rest, which may be empty.
    pub fn locate<'p>(
        &self,
        stage: &GalaxyWorker,
        path: &'p str,
    ) -> Result<(Subject, &'p str), ConfigError> {
        let (head, rest) = path.split_once('.').unwrap_or((path, ""));
        let fleets = || troupes(stage).map(|it| &**it.0);
        Ok(match head {
            "system" => {
                let systems = stage.chart().atlas.systems().iter().map(|it| &*it.name);
                let (name, field) = longest_name("system", rest, systems)?;
                (Subject::System(stage.chart().atlas.find("", name)?), field)
            }
            "fleet" => longest_name("fleet", rest, fleets())
                .map(|(name, field)| (Subject::Fleet(name.into()), field))?,
            "ship" => {
                let (name, rest) = longest_name("fleet", rest, fleets())?;
                let ships = &named_fleet(stage, name).ships;
                let (first, field) = rest.split_once('.').unwrap_or((rest, ""));
                let (ship, field) = first
                    .parse()
                    .map_or((ships.first().filter(|_| ships.len() == 1), rest), |it: usize| {
                        (ships.get(it), field)
                    });
                let fix =
                    format!("name one from `ship.{name}.0` to `ship.{name}.{}`", ships.len() - 1);
                (
                    Subject::Ship(*ship.ok_or_else(|| {
                        ConfigError::new("", format!("`{path}` is not one ship"), fix)
                    })?),
                    field,
                )
            }
            "docked" | "stock" => {
                let fix = "write such as `fleet.NAME.state == docked` or `system.NAME.stock.GOOD`";
                return Err(ConfigError::new(
                    "",
                    format!("only a driver knows `{head}`, being in a station"),
                    fix,
                ));
            }
            _ if self.galaxy.rules().networks.holding(head).is_some() => {
                (Subject::Device(head.into()), rest)
            }
            _ => {
                let known = self
                    .galaxy
                    .device_names()
                    .chain(["events", "fleet", "measures", "ship", "system"]);
                return Err(ConfigError::unknown("", "device", head, known));
            }
        })
    }

    pub fn read(&mut self, stage: &mut GalaxyWorker, subject: &Subject) -> ProbeFields {
        match subject {
            Subject::Device(name) => {
                let value = |reading| match reading {
                    Reading::Number(number) => Value::Number(Some(number)),
                    Reading::Good(good) => Value::Word(good.cloned(), Words::Goods),
                };
                self.network_of(stage, name)
                    .read(name)
                    .into_iter()
                    .map(|(name, it)| (name, value(it)))
                    .collect()
            }
            Subject::Fleet(name) => self.read_fleet(stage, &named_fleet(stage, name).ships),
            Subject::Journey(id) => {
                let Some(Actor::Journey(journey)) = stage.peek(*id) else { return Vec::new() };
                self.read_fleet(stage, &Vec::from_iter(journey.ships.iter().map(|it| it.id)))
            }
            Subject::Ship(id) => self.read_ship(stage, *id),
            Subject::System(zone) => self.read_system(stage, *zone),
        }
    }

    /// Of a device that exists.
    pub fn network_of<'s>(&self, stage: &'s mut GalaxyWorker, device: &str) -> &'s mut Network {
        let rules = self.galaxy.rules();
        let zone = self.galaxy.zone_of_device(device, &stage.chart().atlas);
        let Some(Actor::Zone(zone)) = zone.and_then(|it| stage.actor(it.actor())) else {
            unreachable!("it was founded")
        };
        zone.network(rules.networks.holding(device).expect("it exists").0, rules)
            .expect("it was installed")
    }

    fn zone_reader<'s>(&'s self, stage: &'s GalaxyWorker, zone: &'s Zone) -> ZoneReader<'s> {
        let settings = self.galaxy.settings();
        zone.zone_reader(
            self.galaxy.rules(),
            stage.chart(),
            (settings.seed, settings.tick_rate(), stage.reached()),
        )
    }

    fn read_system(&self, stage: &GalaxyWorker, id: ZoneId) -> ProbeFields {
        let (Some(Actor::Zone(zone)), chart) = (stage.peek(id.actor()), stage.chart()) else {
            unreachable!("a zone never ends")
        };
        let claim = chart.claim(id);
        let traffic = zone.traffic();
        let stalls = self.zone_reader(stage, zone).markets();
        let mut sheet = named([
            ("owner", faction(chart, claim.owner)),
            ("blockade", faction(chart, claim.blockade)),
            ("siege", faction(chart, claim.siege)),
            (
                "live",
                Value::Word(
                    Some(traffic.is_live.to_string().into()),
                    Words::OneOf(&["false", "true"]),
                ),
            ),
            ("stations", Value::number(claim.stations.len())),
            ("ships", Value::number(traffic.ships)),
            ("fleets", Value::number(traffic.fleets)),
        ]);
        for good in self.galaxy.designs().goods.keys() {
            let wares = stalls.iter().flat_map(|it| &it.wares).filter(|it| it.good == *good);
            sheet.push((
                format!("stock.{good}"),
                Value::number(wares.map(|it| it.stock).sum::<u64>()),
            ));
        }
        sheet
    }

    /// All that a word of this kind can be, besides `none`.
    pub fn vocabulary<'s>(&'s self, stage: &'s GalaxyWorker, words: Words) -> Vec<&'s str> {
        let designs = self.galaxy.designs();
        let chart = stage.chart();
        match words {
            Words::Designs => designs.names().map(|it| &**it).collect(),
            Words::Factions => chart.factions.iter().map(|it| &*it.name).collect(),
            Words::Goods => designs.goods.keys().map(|it| &**it).collect(),
            Words::Systems => chart.atlas.systems().iter().map(|it| &*it.name).collect(),
            Words::OneOf(all) => all.to_vec(),
        }
    }
}

fn named<const N: usize>(values: [(&str, Value); N]) -> ProbeFields {
    values.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn faction(chart: &Chart, id: Option<FactionId>) -> Value {
    Value::Word(id.map(|it| chart.faction_name(it)), Words::Factions)
}

pub(crate) fn troupes(stage: &GalaxyWorker) -> impl Iterator<Item = (&Name, &NamedFleet)> + Clone {
    let director = stage
        .peek(DIRECTOR)
        .and_then(|it| if let Actor::Director(it) = it { Some(it) } else { None });
    director.into_iter().flat_map(|it| &it.fleets)
}

/// The ships and journeys that a scenario's fleet has had.
pub(crate) fn members<'s>(stage: &'s GalaxyWorker, fleet: &'s str) -> impl Iterator<Item = Id> {
    let named = troupes(stage).filter(move |it| **it.0 == *fleet);
    named.flat_map(|it| it.1.ships.iter().chain(&it.1.journeys).copied())
}

/// Whether a measure's `name` stands for the `id` in an event.
pub(crate) fn is_alias(stage: &GalaxyWorker, name: &str, id: &str) -> bool {
    Id::parse(id).is_some_and(|id| members(stage, name).any(|it| it == id))
}

fn named_fleet<'s>(stage: &'s GalaxyWorker, name: &str) -> &'s NamedFleet {
    troupes(stage).find(|it| **it.0 == *name).expect("it was located").1
}

/// Names may hold dots, so the longest one that begins the path is taken.
fn longest_name<'n, 'p>(
    kind: &str,
    path: &'p str,
    names: impl Iterator<Item = &'n str> + Clone,
) -> Result<(&'n str, &'p str), ConfigError> {
    let split = |name: &'n str| {
        let rest = path.strip_prefix(name)?;
        Some((name, if rest.is_empty() { rest } else { rest.strip_prefix('.')? }))
    };
    let unknown =
        || ConfigError::unknown("", kind, path.split('.').next().unwrap_or(path), names.clone());
    names.clone().filter_map(split).min_by_key(|it| it.1.len()).ok_or_else(unknown)
}
