//! A figure that a scenario wants from its events, for sweeps to compare.

mod tally;

use std::collections::BTreeMap;

use orrery_galaxy::Galaxy;
use orrery_kernel::Id;
use orrery_model::{
    Atlas, ConfigError, Death, Event, Exposure, LedgerAccount, Name, OfferEnd, OrderName,
    Rejection, Seconds, Starvation, Takeover, Trade, TransferCause, snake_case,
};
use schemars::JsonSchema;
use serde::Deserialize;
pub use tally::MeasureTally;
use toml::Value;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    /// Their kind, as the events file has it.
    pub events: String,
    /// A field to add up. Without one, the events are counted.
    pub sum: Option<String>,
    /// What fields must be.
    #[serde(default, rename = "where")]
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub conditions: BTreeMap<String, Value>,
    /// Only the events from this time on count.
    pub from: Option<Seconds>,
    /// Only the events before this time count.
    pub until: Option<Seconds>,
    /// What to divide by. It has this measure's times, unless it gives its own.
    pub per: Option<Box<Measure>>,
}

/// Says why `value` cannot be read as a `T`, if it cannot.
fn why_not<T: serde::de::DeserializeOwned>(value: &Value) -> Option<String> {
    value.clone().try_into::<T>().err().map(|it| it.message().to_owned())
}

impl Measure {
    /// Returns the kind of the measured events, as [`Event::variant`] gives it.
    /// The measure must have been checked.
    fn variant(&self) -> &'static str {
        let mut variants = Event::KINDS.iter().map(|&(variant, _)| variant);
        variants.find(|variant| snake_case(variant) == self.events).expect("it was checked")
    }

    /// Returns what one event of the measured kind adds to the measure.
    /// `is_alias` says whether a name stands for an id.
    fn value_of(&self, event: &Event, is_alias: impl Fn(&str, &str) -> bool) -> f64 {
        if self.sum.is_none() && self.conditions.is_empty() {
            return 1.0;
        }
        let fields = serde_json::to_value(event).expect("an event is a JSON object");
        let holds = |(field, wanted): (&String, &Value)| match (&fields[field], wanted.as_str()) {
            // A field that is left out is none, or false.
            (serde_json::Value::Null, name) => {
                name == Some("none") || wanted.as_bool() == Some(false)
            }
            (serde_json::Value::String(text), Some(name)) => text == name || is_alias(name, text),
            (serde_json::Value::Array(ids), Some(name)) => {
                ids.iter().filter_map(|id| id.as_str()).any(|id| id == name || is_alias(name, id))
            }
            (value, _) => serde_json::to_value(wanted).is_ok_and(|it| it == *value),
        };
        let value = self.sum.as_ref().map_or(1.0, |field| fields[field].as_f64().unwrap_or(0.0));
        if self.conditions.iter().all(holds) { value } else { 0.0 }
    }

    /// Checks that the kind of event, its fields and their values exist. Errors are under `key`.
    pub fn check(&self, key: &str, galaxy: &Galaxy) -> Result<(), ConfigError> {
        if let Some((from, until)) =
            self.from.zip(self.until).filter(|(from, until)| from.0 >= until.0)
        {
            let problem = format!("no time lies from {from} until {until}");
            return Err(ConfigError::new(format!("{key}.until"), problem, "give a later time"));
        }
        if let Some(divisor) = &self.per {
            if divisor.per.is_some() {
                let problem = "a divisor has a divisor of its own";
                return Err(ConfigError::new(format!("{key}.per.per"), problem, "leave it out"));
            }
            divisor.check(&format!("{key}.per"), galaxy)?;
        }
        let kinds = Event::kind_names();
        let unknown = || {
            ConfigError::unknown(
                format!("{key}.events"),
                "kind of event",
                &self.events,
                kinds.iter().map(String::as_str),
            )
        };
        let index = kinds.iter().position(|it| *it == self.events).ok_or_else(unknown)?;
        let (_, fields) = Event::KINDS[index];
        for (field, value) in &self.conditions {
            let key = format!("{key}.where.{field}");
            let unknown =
                || ConfigError::unknown(&key, "field", field, fields.iter().map(|&(name, _)| name));
            let &(_, field_type) =
                fields.iter().find(|(name, _)| name == field).ok_or_else(unknown)?;
            self.check_value(&key, field, field_type, value, galaxy)?;
        }
        let numbers = fields
            .iter()
            .filter(|(_, field_type)| {
                let field_type = optional_type(field_type).unwrap_or(field_type);
                ["u16", "u32", "u64", "i64", "f64"].contains(&field_type)
            })
            .map(|&(name, _)| name);
        match &self.sum {
            Some(field) if numbers.clone().next().is_none() => {
                let problem =
                    format!("`{}` events have no `{field}`, nor any other number", self.events);
                Err(ConfigError::new(
                    format!("{key}.sum"),
                    problem,
                    "leave out `sum`, to count them",
                ))
            }
            Some(field) if !numbers.clone().any(|it| it == field) => {
                Err(ConfigError::unknown(format!("{key}.sum"), "number", field, numbers))
            }
            _ => Ok(()),
        }
    }

    /// Checks the names in the conditions that [`Measure::check`] leaves alone, such as those of
    /// systems, which may differ from seed to seed. A misspelt name would count nothing. An error's
    /// key is its field.
    pub fn check_names(&self, galaxy: &Galaxy, atlas: &Atlas) -> Result<(), ConfigError> {
        for (field, value) in &self.conditions {
            let Some(text) = value.as_str().filter(|&it| it != "none") else { continue };
            let Some(known) = self.names_for(field, text, galaxy, atlas) else { continue };
            if !known.contains(&text) {
                return Err(ConfigError::unknown(field, "value", text, known));
            }
        }
        self.per.as_ref().map_or(Ok(()), |divisor| divisor.check_names(galaxy, atlas))
    }

    /// Lists the names that a field can hold, unless `text` needs no check or cannot have one.
    fn names_for<'a>(
        &self,
        field: &str,
        text: &str,
        galaxy: &'a Galaxy,
        atlas: &'a Atlas,
    ) -> Option<Vec<&'a str>> {
        let settings = galaxy.settings();
        let plans = &galaxy.rules().networks.plans;
        let names: Vec<&Name> = match (field, self.events.as_str()) {
            ("fleet" | "ship", _) | ("by", "destroyed") if Id::parse(text).is_some() => {
                return None;
            }
            ("fleet" | "ship", _) | ("by", "destroyed") | ("name", "cue_ended") => {
                settings.fleets.iter().filter_map(|fleet| fleet.name.as_ref()).collect()
            }
            ("to", "toll_paid" | "owner_changed") => return None,
            ("zone" | "to" | "origin", _) if settings.may_grow() => return None,
            ("zone" | "to" | "origin", _) => return Some(atlas.names().collect()),
            ("service", _) => {
                let (service, _key) = text.split_once('/').unwrap_or((text, ""));
                Vec::from_iter(
                    (!settings.services.contains_key(service)).then(|| settings.services.keys())?,
                )
            }
            ("station", "station_founded") | ("station_kind", _) => {
                settings.station_kinds.keys().collect()
            }
            ("choice", _) => {
                settings.transit_events.values().flat_map(|event| event.choices.keys()).collect()
            }
            ("network", _) => plans.keys().collect(),
            ("order", "cue_ended") => {
                return Some(settings.timeline.iter().map(|cue| cue.kind()).collect());
            }
            ("source" | "name", "signal") => {
                // A user's own model may emit any signal.
                let signals: Option<Vec<_>> = plans.values().map(|it| it.signals()).collect();
                let signals = signals?.into_iter().flatten();
                signals.map(|(source, name)| if field == "name" { name } else { source }).collect()
            }
            _ => return None,
        };
        Some(names.into_iter().map(|name| &**name).collect())
    }

    /// Refuses a value that no event can have, since it would silently count nothing. Other
    /// names are left to [`Measure::check_names`].
    fn check_value(
        &self,
        key: &str,
        field: &str,
        field_type: &str,
        value: &Value,
        galaxy: &Galaxy,
    ) -> Result<(), ConfigError> {
        let if_given = optional_type(field_type);
        if if_given.is_some() && value.as_str() == Some("none") {
            return Ok(());
        }
        let misfit = match if_given.unwrap_or(field_type) {
            "bool" => (!value.is_bool()).then(|| "give true or false".to_owned()),
            "u16" | "u32" | "u64" | "i64" => {
                (!value.is_integer()).then(|| "give a whole number".to_owned())
            }
            "Death" => why_not::<Death>(value),
            "Takeover" => why_not::<Takeover>(value),
            "Exposure" => why_not::<Exposure>(value),
            "OrderName" => why_not::<OrderName>(value),
            "TransferCause" => why_not::<TransferCause>(value),
            "Trade" => why_not::<Trade>(value),
            "LedgerAccount" => why_not::<LedgerAccount>(value),
            "Starvation" => why_not::<Starvation>(value),
            "OfferEnd" => why_not::<OfferEnd>(value),
            "f64" => (!value.is_float()).then(|| "give a number with a decimal point".to_owned()),
            "Json" => None,
            "Rejection" => why_not::<Rejection>(value),
            _ => (!value.is_str()).then(|| "give text in quotes".to_owned()),
        };
        if let Some(fix) = misfit {
            return Err(ConfigError::new(key, format!("`{field}` cannot be {value}"), fix));
        }
        let settings = galaxy.settings();
        let designs = galaxy.designs();
        let known: Vec<&Name> = match (field, self.events.as_str()) {
            ("good", "item_made") => designs.item_kinds().collect(),
            ("good", "cargo_transferred") => {
                designs.goods.keys().chain(designs.item_kinds()).collect()
            }
            ("good", _) => designs.goods.keys().collect(),
            ("design", _) => designs.names().collect(),
            ("event", _) => settings.transit_events.keys().collect(),
            ("by", "destroyed" | "backend_command") => return Ok(()),
            _ if settings.may_grow() => return Ok(()),
            ("faction" | "by_faction" | "by" | "from" | "on" | "with" | "winner" | "loser", _)
            | ("to", "toll_paid" | "owner_changed") => {
                settings.factions.iter().map(|it| &it.name).collect()
            }
            _ => return Ok(()),
        };
        let name = value.as_str().unwrap_or_default();
        let known = known.into_iter().map(|it| &**it);
        if known.clone().any(|it| it == name) {
            Ok(())
        } else {
            Err(ConfigError::unknown(key, "name", name, known))
        }
    }
}

/// The type that a field has when it is given, if an event may leave the field out.
fn optional_type(field_type: &str) -> Option<&str> {
    field_type.strip_prefix("Option<")?.strip_suffix('>')
}
