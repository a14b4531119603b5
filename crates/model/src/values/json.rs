//! Data whose shape only a game knows.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::Name;

/// A JSON value, kept as its text. So it is cheap to clone, and any codec can carry it.
#[derive(Clone, Debug, PartialEq)]
pub struct Json(Name);

impl Json {
    /// Wraps text that `serde_json` has written.
    pub fn of_text(text: &str) -> Json {
        Json(text.into())
    }
    /// Fails only for a value that JSON cannot hold, such as a map whose keys are lists.
    pub fn try_of(value: &impl Serialize) -> Result<Json, serde_json::Error> {
        serde_json::to_string(value).map(|text| Json(text.into()))
    }

    /// Encodes a value of one of Orrery's own types.
    pub fn of(value: &impl Serialize) -> Json {
        Json::try_of(value).expect("Orrery's own types are JSON")
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, serde_json::Error> {
        serde_json::from_str(&self.0)
    }

    /// A value that nests deeper than the parser allows reads as null.
    pub fn value(&self) -> Value {
        self.parse().unwrap_or_default()
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn is_null(&self) -> bool {
        self.text() == "null"
    }
}

impl Default for Json {
    fn default() -> Json {
        Json("null".into())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

// Inside other JSON this is the value itself, and not a string. It is never read back from there.
impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.value().serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Json, D::Error> {
        Name::deserialize(deserializer).map(Json)
    }
}

impl schemars::JsonSchema for Json {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"description": "Any data of the game's own."})
    }
}
