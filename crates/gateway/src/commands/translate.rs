//! A command, from the wire's words into the sim's.

use orrery_galaxy::Galaxy;
use orrery_kernel::Id;
use orrery_model::{
    AtBlockade, Bid, Denial, Duty, Edict, FactionId, Measure, Name, Owner, Party, PilotCommand,
    Preference, Rejection, Routing, ShipChange, StationId, Steering, Wish, ZoneId,
};

use super::actions;
use crate::map::Map;
use crate::problem::problem;
use crate::reading::check_name;
use crate::wire::{self, Code, Command, Problem};

const MOST_UNITS: u64 = 1_000_000_000;
const MOST_AVOIDED: usize = 64;
const MOST_METADATA_BYTES: usize = 4096;

pub(super) enum Fault {
    /// It is wrong in itself, and is not journalled.
    Refused(Problem),
    /// It is wrong in this galaxy. That is its result, and is journalled like any other.
    Denied(Denial),
}

type Result<T> = std::result::Result<T, Fault>;

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Fault {
        Fault::Refused(problem)
    }
}

impl From<Rejection> for Fault {
    fn from(rejection: Rejection) -> Fault {
        Fault::Denied(rejection.into())
    }
}

pub(super) enum Intent {
    Act(PilotCommand),
    Wish(Wish),
}

pub(super) struct Translator<'a> {
    pub map: &'a Map,
    pub galaxy: &'a Galaxy,
}

fn malformed<T>(why: impl ToString) -> Result<T> {
    Err(problem(Code::Malformed, why).into())
}

fn name(what: &str, text: &str) -> Result<Name> {
    Ok(check_name(what, text).map(|()| text.into())?)
}

fn ship(text: &str) -> Result<Id> {
    Ok(Id::parse(text).ok_or(Rejection::NoSuchShip)?)
}

fn ships(texts: &[String]) -> Result<Vec<Id>> {
    texts.iter().map(|it| ship(it)).collect()
}

fn station(text: &str) -> Result<StationId> {
    Ok(text.parse().map(StationId).or(Err(Rejection::NoSuchStation))?)
}

fn job(text: &str) -> Result<u64> {
    Ok(text.parse().or(Err(Rejection::NoSuchJob))?)
}

fn units(units: u64) -> Result<u64> {
    if (1..=MOST_UNITS).contains(&units) {
        Ok(units)
    } else {
        malformed(format!("`units` must be from 1 to {MOST_UNITS}"))
    }
}

/// Of the commands that may have one.
pub(super) fn key_of(command: &Command) -> Option<&String> {
    use Command::*;
    match command {
        CreatePlayer { key, .. } | SpawnShip { key, .. } => key.as_ref(),
        GrantCredits { key, .. }
        | TakeCredits { key, .. }
        | GrantCargo { key, .. }
        | TakeCargo { key, .. } => Some(key),
        _ => None,
    }
}

impl Translator<'_> {
    fn zone(&self, name: &str) -> Result<ZoneId> {
        Ok(self.map.zone(name).ok_or(Rejection::NoSuchSystem)?)
    }

    fn faction(&self, name: &str) -> Result<FactionId> {
        Ok(self.map.faction(name).ok_or(Rejection::NoSuchFaction)?)
    }

    fn good(&self, name: &str) -> Result<Name> {
        Ok(self.galaxy.designs().goods.get_key_value(name).ok_or(Rejection::NoSuchGood)?.0.clone())
    }

    fn bid(&self, good: &str, count: u64, limit: Option<f64>) -> Result<Bid> {
        Ok(Bid { units: units(count)?, good: self.good(good)?, limit })
    }

    fn routing(&self, route: &wire::Route) -> Result<Routing> {
        if route.avoid.len() > MOST_AVOIDED {
            return malformed(format!("a route may avoid {MOST_AVOIDED} systems"));
        }
        Ok(Routing {
            prefer: [Preference::Shortest, Preference::Cheapest, Preference::Safest]
                [route.prefer as usize],
            at_blockade: [AtBlockade::Reroute, AtBlockade::Halt, AtBlockade::Force]
                [route.at_blockade as usize],
            avoid: route.avoid.iter().map(|it| self.zone(it)).collect::<Result<_>>()?,
        })
    }

    pub fn pilots(&self, command: &Command) -> Result<Intent> {
        use Command::*;
        let order = |id: &str, duty| ship(id).map(|it| Wish::Order(it, duty));
        let steer = |id: &str, steering| {
            Id::parse(id).map(|it| Wish::Steer(it, steering)).ok_or(Rejection::NoSuchJourney)
        };
        Ok(Intent::Wish(match command {
            Noop {} => Wish::Nothing,
            Act { ship: id, action } => {
                let action =
                    actions::from_wire(action).map_err(|it| Fault::Denied(Denial::Action(it)))?;
                return Ok(Intent::Act(PilotCommand { ship: ship(id)?, action }));
            }
            Dock { ship, station: it } => order(ship, Duty::Dock(station(it)?))?,
            Undock { ship } => order(ship, Duty::Undock)?,
            Buy { ship, good, units, limit } => {
                order(ship, Duty::Buy(self.bid(good, *units, *limit)?))?
            }
            Sell { ship, good, units, limit } => {
                order(ship, Duty::Sell(self.bid(good, *units, *limit)?))?
            }
            Repair { ship } => order(ship, Duty::Repair)?,
            Mine { ship } => order(ship, Duty::Mine)?,
            Survey { ship } => order(ship, Duty::Survey)?,
            Patrol { ship } => order(ship, Duty::Patrol)?,
            Tow { ship, station: it } => order(ship, Duty::Tow(station(it)?))?,
            FormFleet { fleet, ships: ids } => {
                Wish::Form { fleet: name("fleet", fleet)?, ships: ships(ids)?, from: None }
            }
            SplitFleet { fleet, ships: ids, into } => Wish::Form {
                fleet: name("into", into)?,
                from: Some(name("fleet", fleet)?),
                ships: ships(ids)?,
            },
            DisbandFleet { fleet } => Wish::Disband(name("fleet", fleet)?),
            Travel { ship: id, fleet, to, route, purse } => {
                let routing =
                    route.as_ref().map_or(Ok(Routing::default()), |it| self.routing(it))?;
                let party = match (id, fleet) {
                    (Some(id), None) => Party::Ship(ship(id)?),
                    (None, Some(fleet)) => Party::Fleet(name("fleet", fleet)?),
                    _ => return malformed("name either a `ship` or a `fleet`"),
                };
                Wish::Travel { party, to: self.zone(to)?, routing, purse: *purse }
            }
            Cancel { journey } => steer(journey, Steering::Cancel)?,
            Reroute { journey, to } => steer(journey, Steering::Reroute(self.zone(to)?))?,
            TopUp { journey, credits } => steer(journey, Steering::TopUp(*credits))?,
            Choose { journey, choice } => {
                steer(journey, Steering::Choose(name("choice", choice)?))?
            }
            TakeJob { job: it } => Wish::TakeJob(job(it)?),
            AbandonJob { job: it } => Wish::AbandonJob(job(it)?),
            JoinCorporation { corporation } => Wish::Join(
                corporation
                    .as_ref()
                    .map(|it| Id::parse(it).ok_or(Rejection::NoSuchCorporation))
                    .transpose()?,
            ),
            GiveCredits { to, credits } => Wish::GiveCredits(name("to", to)?, *credits),
            GiveShip { to, ship: id } => Wish::GiveShip(name("to", to)?, ship(id)?),
            SetToll { zone, credits } => Wish::SetToll(self.zone(zone)?, *credits),
            _ => return Err(Rejection::Forbidden.into()),
        }))
    }

    pub fn backends(&self, command: &Command) -> Result<Edict> {
        use Command::*;
        let player = |it: &String| name("player", it);
        let measure = |it, measure| player(it).map(|it| Edict::Player(it, measure));
        let change = |zone, id, change| {
            Ok::<_, Fault>(Edict::Ship { zone: self.zone(zone)?, ship: ship(id)?, change })
        };
        Ok(match command {
            Noop {} => Edict::Nothing,
            CreatePlayer { player: it, faction, .. } => {
                Edict::Enrol(player(it)?, self.faction(faction)?)
            }
            CreateGuest { player: it, faction } => {
                Edict::EnrolGuest(player(it)?, self.faction(faction)?)
            }
            Kick { player } => measure(player, Measure::Kick)?,
            Ban { player } => measure(player, Measure::Ban(true))?,
            Unban { player } => measure(player, Measure::Ban(false))?,
            DeletePlayer { player } => measure(player, Measure::Delete)?,
            GrantCredits { player, credits, .. } => measure(player, Measure::Grant(*credits))?,
            TakeCredits { player, credits, .. } => measure(player, Measure::Take(*credits))?,
            SpawnShip { zone, design, player: owner, faction, .. } => {
                let owner = match (owner, faction) {
                    (Some(it), None) => Owner::Player(player(it)?),
                    (None, Some(it)) => Owner::Faction(self.faction(it)?),
                    _ => return malformed("name either a `player` or a `faction`"),
                };
                let design = self
                    .galaxy
                    .designs()
                    .names()
                    .find(|it| ***it == **design)
                    .ok_or(Rejection::NoSuchDesign)?;
                Edict::Spawn { zone: self.zone(zone)?, design: design.clone(), owner }
            }
            RemoveShip { zone, ship } => change(zone, ship, ShipChange::Remove)?,
            GrantCargo { zone, ship, good, units: count, .. } => {
                change(zone, ship, ShipChange::Grant(self.good(good)?, units(*count)?))?
            }
            TakeCargo { zone, ship, good, units: count, .. } => {
                change(zone, ship, ShipChange::Take(self.good(good)?, units(*count)?))?
            }
            GrantGates { zone, player: keeper } => {
                Edict::Gates(self.zone(zone)?, keeper.as_ref().map(player).transpose()?)
            }
            SetMetadata { entity, value } => {
                let text = (!value.is_null()).then(|| value.to_string());
                if text.as_ref().is_some_and(|it| it.len() > MOST_METADATA_BYTES) {
                    return Err(problem(
                        Code::TooLarge,
                        format!("metadata may have {MOST_METADATA_BYTES} bytes"),
                    )
                    .into());
                }
                Edict::Annotate(name("entity", entity)?, text)
            }
            SetField { value, .. } if !value.is_finite() => {
                return malformed("`value` must be finite");
            }
            SetField { field, value } => {
                self.galaxy.check_device_field("", field).map_err(|_| Rejection::NoSuchDevice)?;
                let zone = self
                    .galaxy
                    .zone_of_device(field, &self.map.atlas)
                    .ok_or(Rejection::NoSuchDevice)?;
                Edict::Write(
                    zone,
                    orrery_model::FieldWrite { path: field.as_str().into(), value: *value },
                )
            }
            _ => return Err(Rejection::Forbidden.into()),
        })
    }
}
