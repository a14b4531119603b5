//! A job's id, as events give it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// A job's number on its board. In JSON it is a string, as every id is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "TextOrNumber")]
#[schemars(with = "String", inline)]
pub struct JobNumber(pub u64);

impl Serialize for JobNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&self.0)
        } else {
            serializer.serialize_u64(self.0)
        }
    }
}

/// The forms in which a job's number is read. The store and older events files have a number.
#[derive(Deserialize)]
#[serde(untagged)]
enum TextOrNumber {
    Text(String),
    Number(u64),
}

impl TryFrom<TextOrNumber> for JobNumber {
    type Error = std::num::ParseIntError;

    fn try_from(either: TextOrNumber) -> Result<JobNumber, Self::Error> {
        match either {
            TextOrNumber::Text(text) => text.parse().map(JobNumber),
            TextOrNumber::Number(number) => Ok(JobNumber(number)),
        }
    }
}
