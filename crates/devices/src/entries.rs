//! A network as designers write it.

use std::collections::BTreeMap;

use orrery_model::{Name, Seconds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NetworkEntry {
    pub system: Name,
    /// Among the system's, from 0.
    #[serde(default)]
    pub station: usize,
    pub(crate) devices: Vec<DeviceEntry>,
    #[serde(default)]
    pub(crate) drivers: Vec<DriverEntry>,
}

impl NetworkEntry {
    pub fn count_chips(&self) -> usize {
        self.devices.iter().filter(|device| &*device.prefab == crate::models::HOUSING).count()
    }

    /// Gives each device's `program` and `source`, so that a file can be replaced by its text.
    pub fn programs_mut(
        &mut self,
    ) -> impl Iterator<Item = (&mut Option<String>, &mut Option<String>)> {
        self.devices.iter_mut().map(|device| (&mut device.program, &mut device.source))
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeviceEntry {
    pub name: Name,
    pub prefab: Name,
    #[serde(default)]
    pub fields: BTreeMap<Name, f64>,
    #[serde(default)]
    pub slots: Vec<SlotEntry>,
    #[serde(default)]
    pub memory: Vec<f64>,
    #[serde(default)]
    pub connections: Vec<Name>,
    /// What a program's `HASH` finds it by, if not by its name.
    #[serde(default)]
    pub label: Option<String>,
    /// A housing's IC10 file, relative to the scenario.
    #[serde(default)]
    pub program: Option<String>,
    /// The text of a housing's program, in place of a file.
    #[serde(default)]
    pub source: Option<String>,
    /// The devices that are d0 to d5 to a housing's program. An empty name leaves a pin unset.
    #[serde(default)]
    pub pins: Vec<Name>,
}

/// Without a good it is empty.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlotEntry {
    pub good: Option<Name>,
    pub units: Option<u32>,
    /// How many such slots there are in a row.
    pub count: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DriverEntry {
    pub name: Name,
    /// Once each time that this comes true.
    pub when: Option<String>,
    /// On every tick that this holds; with `on_write`, on each write while it does.
    #[serde(rename = "while")]
    pub as_long_as: Option<String>,
    pub on_write: Option<String>,
    #[serde(rename = "do")]
    pub steps: Vec<StepEntry>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepEntry {
    pub set: Option<String>,
    #[serde(rename = "move")]
    pub from: Option<String>,
    pub to: Option<String>,
    /// Of a move out of the station's stock.
    pub units: Option<u32>,
    pub emit: Option<Name>,
    pub after: Option<Seconds>,
    /// Orders what is scheduled for one tick.
    #[serde(default)]
    pub phase: i32,
}
