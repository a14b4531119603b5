//! Translates commands from the wire's types into the simulation's, by the chart.
//!
//! A gateway does this to refuse what is malformed. Actors do it for the commands that come as
//! text: those of backends, of services and of the timeline, and those that services review.

mod actions;
mod kinds;
mod operator;
mod pilot;

pub(crate) use kinds::{kind_of, pilot_kinds};
use orrery_kernel::Id;
use orrery_model::service::MAX_DATA_BYTES;
use orrery_model::{
    AdminCommand, Chart, CommandError, FactionId, Json, Name, PilotCommand, PlayerCommand,
    Rejection, ServiceAddress, StationId, ZoneId,
};
use orrery_protocol::wire::{Command, CommandOfBoth, PlainCommand};
use serde::Deserialize;
use serde_json::Value;

use crate::Galaxy;
use crate::settings::KeyedBy;

const MAX_UNITS: u64 = 1_000_000_000;

#[derive(Clone, Debug)]
pub enum TranslationError {
    /// The command is wrong in itself.
    Malformed(String),
    TooLarge(String),
    /// The command is wrong in this galaxy. That is its result, and is journalled like any other.
    Denied(CommandError),
}

type Result<T> = std::result::Result<T, TranslationError>;

impl From<Rejection> for TranslationError {
    fn from(rejection: Rejection) -> TranslationError {
        TranslationError::Denied(rejection.into())
    }
}

impl From<TranslationError> for CommandError {
    fn from(error: TranslationError) -> CommandError {
        match error {
            TranslationError::Malformed(_) => Rejection::Malformed.into(),
            TranslationError::TooLarge(_) => Rejection::OverLimit.into(),
            TranslationError::Denied(error) => error,
        }
    }
}

impl TranslationError {
    /// Says what is wrong with a command that no galaxy would take.
    pub(crate) fn flaw(self) -> Option<String> {
        match self {
            TranslationError::Malformed(why) | TranslationError::TooLarge(why) => Some(why),
            TranslationError::Denied(_) => None,
        }
    }
}

/// A pilot's command once it is translated: an action for a zone, or a command for the player.
pub enum Intent {
    Act(PilotCommand),
    PlayerCommand(PlayerCommand),
}

/// Looks up the names in a command.
pub struct Translator<'a> {
    pub chart: &'a Chart,
    pub galaxy: &'a Galaxy,
}

fn malformed<T>(why: impl ToString) -> Result<T> {
    Err(TranslationError::Malformed(why.to_string()))
}

/// Checks a name that a client has chosen, such as a player's, a fleet's or a key.
pub fn check_name(what: &str, name: &str) -> std::result::Result<(), String> {
    if !(1..=64).contains(&name.chars().count()) || name.chars().any(char::is_control) {
        return Err(format!("`{what}` must have 1 to 64 characters, and no control characters"));
    }
    Ok(())
}

fn name(what: &str, text: &str) -> Result<Name> {
    check_name(what, text).map(|()| text.into()).or_else(malformed)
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

fn units(units: u64) -> Result<u64> {
    if (1..=MAX_UNITS).contains(&units) {
        Ok(units)
    } else {
        malformed(format!("`units` must be from 1 to {MAX_UNITS}"))
    }
}

/// Reads a command that a service or the timeline gives. It takes effect once in any case, so it
/// needs no idempotency key.
pub(crate) fn read_command(given: &Value) -> Result<Command> {
    Command::deserialize(given).or_else(|error| {
        let mut keyed = given.as_object().cloned().unwrap_or_default();
        keyed.entry("key").or_insert("unused".into());
        Command::deserialize(Value::Object(keyed)).or_else(|_| malformed(error))
    })
}

impl Translator<'_> {
    /// A system that is about to be removed is not found, so that nothing is sent there.
    fn zone(&self, name: &str) -> Result<ZoneId> {
        let zone = self.chart.atlas.named(name).filter(|&zone| self.chart.is_enterable(zone));
        Ok(zone.ok_or(Rejection::NoSuchSystem)?)
    }

    fn faction(&self, name: &str) -> Result<FactionId> {
        Ok(self.chart.faction_named(name).ok_or(Rejection::NoSuchFaction)?)
    }

    fn good(&self, name: &str) -> Result<Name> {
        Ok(self.galaxy.designs().goods.get_key_value(name).ok_or(Rejection::NoSuchGood)?.0.clone())
    }

    fn design(&self, name: &str) -> Result<Name> {
        let design = self.galaxy.designs().names().find(|it| ***it == *name);
        Ok(design.ok_or(Rejection::NoSuchDesign)?.clone())
    }

    /// Reads a service's address. If the service has a key for each player, a pilot's key is left
    /// empty, and any other is left as it was given: a player's name or id.
    pub fn address(&self, text: &str, is_from_pilot: bool) -> Result<ServiceAddress> {
        let address = ServiceAddress::parse(text);
        let service =
            self.galaxy.services().get(&address.service).ok_or(Rejection::NoSuchService)?;
        let service_name = &address.service;
        let key = &*address.key;
        match service.settings.keyed_by {
            None if key.is_empty() => {}
            None => return malformed(format!("the service `{service_name}` has no keys")),
            Some(KeyedBy::Player) if is_from_pilot && key.is_empty() => {}
            Some(KeyedBy::Player) if is_from_pilot => return Err(Rejection::Forbidden.into()),
            Some(_) if key.is_empty() => {
                return malformed(format!("the service needs a key, as in `{service_name}/KEY`"));
            }
            Some(KeyedBy::System) if is_from_pilot => _ = self.zone(key)?,
            Some(_) => _ = name("a service's key", key)?,
        }
        Ok(address)
    }

    /// Checks a call against the types of its service.
    pub(crate) fn call(
        &self,
        service: &str,
        call: &Value,
        is_from_pilot: bool,
    ) -> Result<(ServiceAddress, Json)> {
        let address = self.address(service, is_from_pilot)?;
        let data = data("a call", call)?;
        let code = &self.galaxy.services().get(&address.service).expect("it was found").code;
        code.check_call(call, is_from_pilot)
            .or_else(|why| malformed(format!("`call` is wrong: {why}")))?;
        Ok((address, data))
    }

    /// Checks a reader's query against the types of its service.
    pub fn service_query(
        &self,
        service: &str,
        query: &Value,
        is_from_pilot: bool,
    ) -> Result<(ServiceAddress, Json)> {
        let address = self.address(service, is_from_pilot)?;
        let data = data("a query", query)?;
        let code = &self.galaxy.services().get(&address.service).expect("it was found").code;
        code.check_query(query).or_else(|why| malformed(format!("`query` is wrong: {why}")))?;
        Ok((address, data))
    }

    /// Translates a command that a pilot has sent.
    pub fn for_pilot(&self, command: Command) -> Result<Intent> {
        let has_key = command.idempotency_key().is_some();
        match command.into_plain() {
            PlainCommand::Both(CommandOfBoth::Noop {}) => {
                Ok(Intent::PlayerCommand(PlayerCommand::Nothing))
            }
            PlainCommand::Both(_) if has_key => malformed("only a backend's call has a `key`"),
            PlainCommand::Both(CommandOfBoth::Call { service, call, ship, give, .. }) => {
                self.pilot_call(&service, &call, ship.as_deref(), give).map(Intent::PlayerCommand)
            }
            PlainCommand::Pilot(command) => self.pilot_command(&command),
            PlainCommand::Operator(_) => Err(Rejection::Forbidden.into()),
        }
    }

    /// Translates a command that an operator, such as a game's backend, has sent.
    pub fn for_operator(&self, command: Command) -> Result<AdminCommand> {
        match command.into_plain() {
            PlainCommand::Both(CommandOfBoth::Noop {}) => Ok(AdminCommand::Nothing),
            PlainCommand::Both(CommandOfBoth::Call {
                service,
                call,
                ship: None,
                give: None,
                ..
            }) => Ok(AdminCommand::Call(Box::new(self.call(&service, &call, false)?))),
            PlainCommand::Both(CommandOfBoth::Call { .. }) => {
                malformed("only a pilot's call has a `ship` or a `give`")
            }
            PlainCommand::Operator(command) => self.operator_command(&command),
            PlainCommand::Pilot(_) => Err(Rejection::Forbidden.into()),
        }
    }
}

fn data(what: &str, value: &Value) -> Result<Json> {
    let json = Json::of(value);
    if json.text().len() > MAX_DATA_BYTES {
        return Err(TranslationError::TooLarge(format!("{what} may have {MAX_DATA_BYTES} bytes")));
    }
    Ok(json)
}
