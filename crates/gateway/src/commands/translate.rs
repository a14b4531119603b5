//! Translates a command from the wire's types into the simulation's.

use orrery_galaxy::Galaxy;
use orrery_kernel::Id;
use orrery_model::{
    AdminCommand, AtBlockade, Bid, CommandError, FactionId, Name, Owner, Party, PilotCommand,
    PlayerAdminOp, PlayerCommand, Preference, Rejection, Routing, ShipChange, ShipOrder, StationId,
    Steering, ZoneId,
};
use orrery_protocol::wire::{
    self, Code, Command, CommandOfBoth, CommandOfOperator, CommandOfPilot, PlainAtBlockade,
    PlainCommand, PlainPreference, Problem,
};

use super::actions;
use crate::parse::check_name;
use crate::problem::problem;
use crate::state::map::GalaxyMap;

const MAX_UNITS: u64 = 1_000_000_000;
const MAX_AVOIDED: usize = 64;
const MAX_METADATA_BYTES: usize = 4096;

pub(super) enum TranslationError {
    /// The command is wrong in itself, and is not journalled.
    Refused(Problem),
    /// The command is wrong in this galaxy. That is its result, and is journalled like any other.
    Denied(CommandError),
}

type Result<T> = std::result::Result<T, TranslationError>;

impl From<Problem> for TranslationError {
    fn from(problem: Problem) -> TranslationError {
        TranslationError::Refused(problem)
    }
}

impl From<Rejection> for TranslationError {
    fn from(rejection: Rejection) -> TranslationError {
        TranslationError::Denied(rejection.into())
    }
}

/// A pilot's command once it is translated: an action for a zone, or a command for the player.
pub(super) enum Intent {
    Act(PilotCommand),
    PlayerCommand(PlayerCommand),
}

/// Looks up the names in a command.
pub(super) struct Translator<'a> {
    pub map: &'a GalaxyMap,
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
    if (1..=MAX_UNITS).contains(&units) {
        Ok(units)
    } else {
        malformed(format!("`units` must be from 1 to {MAX_UNITS}"))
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
        if route.avoid.len() > MAX_AVOIDED {
            return malformed(format!("a route may avoid {MAX_AVOIDED} systems"));
        }
        Ok(Routing {
            prefer: match route.prefer.into_plain() {
                PlainPreference::Shortest => Preference::Shortest,
                PlainPreference::Cheapest => Preference::Cheapest,
                PlainPreference::Safest => Preference::Safest,
            },
            at_blockade: match route.at_blockade.into_plain() {
                PlainAtBlockade::Reroute => AtBlockade::Reroute,
                PlainAtBlockade::Halt => AtBlockade::Halt,
                PlainAtBlockade::Force => AtBlockade::Force,
            },
            avoid: route.avoid.iter().map(|it| self.zone(it)).collect::<Result<_>>()?,
        })
    }

    /// Translates a command that a pilot has sent.
    pub fn for_pilot(&self, command: Command) -> Result<Intent> {
        match command.into_plain() {
            PlainCommand::Both(CommandOfBoth::Noop {}) => {
                Ok(Intent::PlayerCommand(PlayerCommand::Nothing))
            }
            PlainCommand::Pilot(command) => self.pilot_command(&command),
            PlainCommand::Operator(_) => Err(Rejection::Forbidden.into()),
        }
    }

    /// Translates a command that an operator, such as a game's backend, has sent.
    pub fn for_operator(&self, command: Command) -> Result<AdminCommand> {
        match command.into_plain() {
            PlainCommand::Both(CommandOfBoth::Noop {}) => Ok(AdminCommand::Nothing),
            PlainCommand::Operator(command) => self.operator_command(&command),
            PlainCommand::Pilot(_) => Err(Rejection::Forbidden.into()),
        }
    }

    // The match has no wildcard, so that a new command does not compile without a translation.
    fn pilot_command(&self, command: &CommandOfPilot) -> Result<Intent> {
        use CommandOfPilot::*;
        let order = |id: &str, ship_order| ship(id).map(|it| PlayerCommand::Order(it, ship_order));
        let steer = |id: &str, steering| {
            Id::parse(id)
                .map(|it| PlayerCommand::Steer(it, steering))
                .ok_or(Rejection::NoSuchJourney)
        };
        Ok(Intent::PlayerCommand(match command {
            Act { ship: id, action } => {
                let action = actions::from_wire(action.clone())
                    .map_err(|it| TranslationError::Denied(CommandError::Action(it)))?;
                return Ok(Intent::Act(PilotCommand { ship: ship(id)?, action }));
            }
            Dock { ship, station: it } => order(ship, ShipOrder::Dock(station(it)?))?,
            Undock { ship } => order(ship, ShipOrder::Undock)?,
            RideAlong { ship, allowed } => order(ship, ShipOrder::RideAlong(*allowed))?,
            Buy { ship, good, units, limit } => {
                order(ship, ShipOrder::Buy(self.bid(good, *units, *limit)?))?
            }
            Sell { ship, good, units, limit } => {
                order(ship, ShipOrder::Sell(self.bid(good, *units, *limit)?))?
            }
            Repair { ship } => order(ship, ShipOrder::Repair)?,
            Mine { ship } => order(ship, ShipOrder::Mine)?,
            Survey { ship } => order(ship, ShipOrder::Survey)?,
            Patrol { ship } => order(ship, ShipOrder::Patrol)?,
            Tow { ship, station: it } => order(ship, ShipOrder::Tow(station(it)?))?,
            FormFleet { fleet, ships: ids } => {
                PlayerCommand::Form { fleet: name("fleet", fleet)?, ships: ships(ids)?, from: None }
            }
            SplitFleet { fleet, ships: ids, into } => PlayerCommand::Form {
                fleet: name("into", into)?,
                from: Some(name("fleet", fleet)?),
                ships: ships(ids)?,
            },
            DisbandFleet { fleet } => PlayerCommand::Disband(name("fleet", fleet)?),
            Travel { ship: id, fleet, to, route, purse } => {
                let routing =
                    route.as_ref().map_or(Ok(Routing::default()), |it| self.routing(it))?;
                let party = match (id, fleet) {
                    (Some(id), None) => Party::Ship(ship(id)?),
                    (None, Some(fleet)) => Party::Fleet(name("fleet", fleet)?),
                    _ => return malformed("name either a `ship` or a `fleet`"),
                };
                PlayerCommand::Travel { party, to: self.zone(to)?, routing, purse: *purse }
            }
            Cancel { journey } => steer(journey, Steering::Cancel)?,
            Reroute { journey, to } => steer(journey, Steering::Reroute(self.zone(to)?))?,
            TopUp { journey, credits } => steer(journey, Steering::TopUp(*credits))?,
            Choose { journey, choice } => {
                steer(journey, Steering::Choose(name("choice", choice)?))?
            }
            TakeJob { job: it } => PlayerCommand::TakeJob(job(it)?),
            AbandonJob { job: it } => PlayerCommand::AbandonJob(job(it)?),
            JoinCorporation { corporation } => PlayerCommand::Join(
                corporation
                    .as_ref()
                    .map(|it| Id::parse(it).ok_or(Rejection::NoSuchCorporation))
                    .transpose()?,
            ),
            GiveCredits { to, credits } => PlayerCommand::GiveCredits(name("to", to)?, *credits),
            GiveShip { to, ship: id } => PlayerCommand::GiveShip(name("to", to)?, ship(id)?),
            SetToll { zone, credits } => PlayerCommand::SetToll(self.zone(zone)?, *credits),
        }))
    }

    // The match has no wildcard, so that a new command does not compile without a translation.
    fn operator_command(&self, command: &CommandOfOperator) -> Result<AdminCommand> {
        use CommandOfOperator::*;
        let player = |it: &String| name("player", it);
        let admin_op = |it, admin_op| player(it).map(|it| AdminCommand::Player(it, admin_op));
        let change = |zone, id, change| {
            Ok::<_, TranslationError>(AdminCommand::Ship {
                zone: self.zone(zone)?,
                ship: ship(id)?,
                change,
            })
        };
        Ok(match command {
            CreatePlayer { player: it, faction } => {
                AdminCommand::Enrol(player(it)?, self.faction(faction)?)
            }
            CreateGuest { player: it, faction } => {
                AdminCommand::EnrolGuest(player(it)?, self.faction(faction)?)
            }
            Kick { player } => admin_op(player, PlayerAdminOp::Kick)?,
            Ban { player } => admin_op(player, PlayerAdminOp::Ban(true))?,
            Unban { player } => admin_op(player, PlayerAdminOp::Ban(false))?,
            DeletePlayer { player } => admin_op(player, PlayerAdminOp::Delete)?,
            GrantCredits { player, credits } => admin_op(player, PlayerAdminOp::Grant(*credits))?,
            TakeCredits { player, credits } => admin_op(player, PlayerAdminOp::Take(*credits))?,
            SpawnShip { zone, design, player: owner, faction } => {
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
                AdminCommand::Spawn { zone: self.zone(zone)?, design: design.clone(), owner }
            }
            RemoveShip { zone, ship } => change(zone, ship, ShipChange::Remove)?,
            GrantCargo { zone, ship, good, units: count } => {
                change(zone, ship, ShipChange::Grant(self.good(good)?, units(*count)?))?
            }
            TakeCargo { zone, ship, good, units: count } => {
                change(zone, ship, ShipChange::Take(self.good(good)?, units(*count)?))?
            }
            GrantGates { zone, player: keeper } => {
                AdminCommand::Gates(self.zone(zone)?, keeper.as_ref().map(player).transpose()?)
            }
            SetMetadata { entity, value } => {
                let text = (!value.is_null()).then(|| value.to_string());
                if text.as_ref().is_some_and(|it| it.len() > MAX_METADATA_BYTES) {
                    return Err(problem(
                        Code::TooLarge,
                        format!("metadata may have {MAX_METADATA_BYTES} bytes"),
                    )
                    .into());
                }
                AdminCommand::Annotate(name("entity", entity)?, text)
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
                AdminCommand::Write(
                    zone,
                    orrery_model::FieldWrite { path: field.as_str().into(), value: *value },
                )
            }
        })
    }
}
