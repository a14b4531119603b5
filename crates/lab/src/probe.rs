//! Reads the things of a galaxy by the paths that designers write, for tests and for `inspect`.

mod factions;
mod game;
mod ships;

use std::collections::BTreeMap;
use std::fmt;

pub(crate) use game::player_named;
use orrery_devices::{Network, Reading};
pub(crate) use orrery_engine::GalaxyWorker;
use orrery_galaxy::{Actor, Galaxy, NamedFleet};
use orrery_kernel::Id;
use orrery_model::sight::Traffic;
use orrery_model::{Chart, ConfigError, DIRECTOR, FactionId, Name, ServiceAddress, ZoneId};
use orrery_zone::{Zone, ZoneReader};

/// A thing whose fields the probe can read.
#[derive(Clone, PartialEq)]
pub(crate) enum Subject {
    Device(Name),
    Faction(FactionId),
    Fleet(Name),
    /// A fleet that the scenario does not name, and that is known by its journey.
    Journey(Id),
    Player(Name),
    /// One key of a service. A key for a player has the player's name.
    Service(ServiceAddress),
    Ship(Id),
    System(ZoneId),
}

/// The value of a field. It holds `None` if the field does not apply just now, as with the purse
/// of a fleet that has arrived.
#[derive(Clone, PartialEq)]
pub(crate) enum Value {
    Number(Option<f64>),
    Word(Option<Name>, Vocabulary),
}

/// The set of words that a field's value is drawn from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Vocabulary {
    Designs,
    Factions,
    Goods,
    Systems,
    OneOf(&'static [&'static str]),
    /// Whatever a service has in its state.
    Any,
}

/// A subject's fields by name. A subject has the same names, in the same order, at every tick, except
/// for those of a service's state.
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

/// Reads subjects from a running galaxy, and remembers where it last found each ship.
pub(crate) struct Probe<'a> {
    pub galaxy: &'a Galaxy,
    /// The actor that last held each ship that has been asked for, or `None` for a lost ship.
    holders: BTreeMap<Id, Option<Id>>,
}

impl<'a> Probe<'a> {
    pub fn new(galaxy: &'a Galaxy) -> Probe<'a> {
        Probe { galaxy, holders: BTreeMap::new() }
    }

    /// Splits a path into its subject and the rest, which may be empty.
    pub fn locate<'p>(
        &self,
        worker: &GalaxyWorker,
        path: &'p str,
    ) -> Result<(Subject, &'p str), ConfigError> {
        let (head, rest) = path.split_once('.').unwrap_or((path, ""));
        let fleets = || named_fleets(worker).map(|(name, _)| &**name);
        Ok(match head {
            "system" => {
                let systems = Vec::from_iter(worker.chart().atlas.names());
                let (name, field) = longest_name("system", rest, systems.iter().copied())?;
                (Subject::System(worker.chart().atlas.find("", name)?), field)
            }
            "fleet" => {
                let (name, field) = longest_name("fleet", rest, fleets())?;
                (Subject::Fleet(name.into()), field)
            }
            "ship" => {
                let (name, rest) = longest_name("fleet", rest, fleets())?;
                let ships = &named_fleet(worker, name).ships;
                let (first, field) = rest.split_once('.').unwrap_or((rest, ""));
                let (ship, field) = match first.parse::<usize>() {
                    Ok(index) => (ships.get(index), field),
                    // The only ship of a fleet needs no number.
                    Err(_) => (ships.first().filter(|_| ships.len() == 1), rest),
                };
                let fix =
                    format!("name one from `ship.{name}.0` to `ship.{name}.{}`", ships.len() - 1);
                let Some(&ship) = ship else {
                    return Err(ConfigError::new("", format!("`{path}` is not one ship"), fix));
                };
                (Subject::Ship(ship), field)
            }
            "faction" if self.galaxy.rules().networks.holding(head).is_none() => {
                let chart = worker.chart();
                let (name, field) =
                    longest_name("faction", rest, chart.factions.iter().map(|it| &*it.name))?;
                let id = chart.faction_ids().find(|&it| *chart.faction_name(it) == *name);
                (Subject::Faction(id.expect("it has that name")), field)
            }
            "player" if self.galaxy.rules().networks.holding(head).is_none() => {
                let (name, field) = rest.split_once('.').unwrap_or((rest, ""));
                (Subject::Player(name.into()), field)
            }
            "service" if self.galaxy.rules().networks.holding(head).is_none() => {
                let (address, field) = rest.split_once('.').unwrap_or((rest, ""));
                (Subject::Service(self.service_address(address)?), field)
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
                let known = self.galaxy.device_names().chain([
                    "events", "faction", "fleet", "measures", "player", "service", "ship", "system",
                ]);
                return Err(ConfigError::unknown("", "device", head, known));
            }
        })
    }

    pub fn read(&mut self, worker: &mut GalaxyWorker, subject: &Subject) -> ProbeFields {
        match subject {
            Subject::Device(name) => {
                let value = |reading| match reading {
                    Reading::Number(number) => Value::Number(Some(number)),
                    Reading::Good(good) => Value::Word(good.cloned(), Vocabulary::Goods),
                };
                self.network_of(worker, name)
                    .read(name)
                    .into_iter()
                    .map(|(name, it)| (name, value(it)))
                    .collect()
            }
            Subject::Faction(id) => factions::read_faction(worker, *id),
            Subject::Fleet(name) => self.read_fleet(worker, &named_fleet(worker, name).ships),
            Subject::Journey(id) => {
                let Some(Actor::Journey(journey)) = worker.peek(*id) else { return Vec::new() };
                self.read_fleet(worker, &journey.ship_ids())
            }
            Subject::Ship(id) => self.read_ship(worker, *id),
            Subject::Player(name) => self.read_player(worker, name),
            Subject::Service(address) => self.read_service(worker, address),
            Subject::System(zone) => self.read_system(worker, *zone),
        }
    }

    /// Returns the network that holds a device. The device must exist.
    pub fn network_of<'s>(&self, worker: &'s mut GalaxyWorker, device: &str) -> &'s mut Network {
        let rules = self.galaxy.rules();
        let zone = self.galaxy.zone_of_device(device, &worker.chart().atlas);
        let Some(Actor::Zone(zone)) = zone.and_then(|it| worker.actor(it.actor())) else {
            unreachable!("it was founded")
        };
        let (network, _) = rules.networks.holding(device).expect("it exists");
        zone.network(network, rules).expect("it was installed")
    }

    fn zone_reader<'s>(&'s self, worker: &'s GalaxyWorker, zone: &'s Zone) -> ZoneReader<'s> {
        let settings = self.galaxy.settings();
        zone.zone_reader(
            self.galaxy.rules(),
            worker.chart(),
            (settings.seed, settings.tick_rate(), worker.reached()),
        )
    }

    fn read_system(&self, worker: &GalaxyWorker, id: ZoneId) -> ProbeFields {
        let chart = worker.chart();
        // A system that has been removed reads as an empty one.
        let zone = match worker.peek(id.actor()) {
            Some(Actor::Zone(zone)) if chart.atlas.has(id) => Some(zone),
            _ => None,
        };
        let claim = zone.map(|_| chart.claim(id).clone()).unwrap_or_default();
        let traffic =
            zone.map_or(Traffic { ships: 0, fleets: 0, is_live: false }, |it| it.traffic());
        let stalls = zone.map_or(Vec::new(), |it| self.zone_reader(worker, it).markets());
        let mut fields = named([
            ("owner", faction(chart, claim.owner)),
            ("blockade", faction(chart, claim.blockade)),
            ("siege", faction(chart, claim.siege)),
            (
                "live",
                Value::Word(
                    Some(traffic.is_live.to_string().into()),
                    Vocabulary::OneOf(&["false", "true"]),
                ),
            ),
            ("stations", Value::number(claim.stations.len())),
            ("ships", Value::number(traffic.ships)),
            ("fleets", Value::number(traffic.fleets)),
        ]);
        for good in self.galaxy.designs().goods.keys() {
            let wares = stalls.iter().flat_map(|it| &it.wares).filter(|it| it.good == *good);
            fields.push((
                format!("stock.{good}"),
                Value::number(wares.clone().map(|it| it.stock).sum::<u64>()),
            ));
            let to_cents = |price: f64| (price * 100.0).round() / 100.0;
            let ask = wares.clone().filter_map(|it| it.ask).reduce(f64::min);
            fields.push((format!("ask.{good}"), Value::Number(ask.map(to_cents))));
            let offer = wares.filter_map(|it| it.offer).reduce(f64::max);
            fields.push((format!("offer.{good}"), Value::Number(offer.map(to_cents))));
        }
        fields
    }

    /// Lists all that a word of this kind can be, besides `none`.
    pub fn vocabulary<'s>(&'s self, worker: &'s GalaxyWorker, words: Vocabulary) -> Vec<&'s str> {
        let designs = self.galaxy.designs();
        let chart = worker.chart();
        match words {
            Vocabulary::Designs => designs.names().map(|it| &**it).collect(),
            Vocabulary::Factions => chart.factions.iter().map(|it| &*it.name).collect(),
            Vocabulary::Goods => designs.goods.keys().map(|it| &**it).collect(),
            Vocabulary::Systems => chart.atlas.names().collect(),
            Vocabulary::Any => Vec::new(),
            Vocabulary::OneOf(all) => all.to_vec(),
        }
    }
}

fn named<const N: usize>(values: [(&str, Value); N]) -> ProbeFields {
    values.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn faction(chart: &Chart, id: Option<FactionId>) -> Value {
    Value::Word(id.map(|it| chart.faction_name(it)), Vocabulary::Factions)
}

/// Lists the fleets that the scenario names, which the director keeps.
pub(crate) fn named_fleets(
    worker: &GalaxyWorker,
) -> impl Iterator<Item = (&Name, &NamedFleet)> + Clone {
    let fleets = match worker.peek(DIRECTOR) {
        Some(Actor::Director(director)) => Some(&director.fleets),
        _ => None,
    };
    fleets.into_iter().flatten()
}

/// Lists the ships and the journeys that a named fleet has had.
pub(crate) fn fleet_members<'s>(
    worker: &'s GalaxyWorker,
    fleet: &'s str,
) -> impl Iterator<Item = Id> {
    let named = named_fleets(worker).filter(move |(name, _)| ***name == *fleet);
    named.flat_map(|(_, fleet)| fleet.ships.iter().chain(&fleet.journeys).copied())
}

/// Whether a measure's `name` stands for the `id` in an event.
pub(crate) fn is_alias(worker: &GalaxyWorker, name: &str, id: &str) -> bool {
    let named = || fleet_members(worker, name).chain(player_named(worker, name));
    Id::parse(id).is_some_and(|id| named().any(|it| it == id))
}

fn named_fleet<'s>(worker: &'s GalaxyWorker, name: &str) -> &'s NamedFleet {
    let (_, fleet) =
        named_fleets(worker).find(|(other, _)| ***other == *name).expect("it was located");
    fleet
}

/// Splits `path` into one of `names` and the rest. Names may hold dots, so the longest name that
/// begins the path is taken.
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
    names.clone().filter_map(split).min_by_key(|(_, rest)| rest.len()).ok_or_else(unknown)
}
