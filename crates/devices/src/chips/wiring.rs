//! Compiles each housing's program, and finds the devices that it can reach.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_model::ConfigError;

use crate::entries::DeviceEntry;
use crate::ic10::{PINS, hash};
use crate::models::{HOUSING, Logic};
use crate::{NetworkPlan, Program};

/// All about a chip that never changes.
pub(crate) struct ChipPlan {
    pub device: u32,
    pub first_cell: u32,
    pub pins: [Option<u32>; PINS],
    /// The scenario's program.
    pub program: Arc<Program>,
}

/// The hashes by which programs find devices and goods. It is empty in a network without chips.
#[derive(Default)]
pub(crate) struct Directory {
    pub by_prefab: BTreeMap<i32, Vec<u32>>,
    /// The hash of each device's label.
    pub labels: Vec<i32>,
}

impl Directory {
    pub fn of_prefab(&self, hash: f64) -> &[u32] {
        self.by_prefab.get(&(hash as i32)).map_or(&[], Vec::as_slice)
    }
}

impl NetworkPlan {
    pub(crate) fn add_chips(
        &mut self,
        key: &str,
        entries: &[DeviceEntry],
    ) -> Result<(), ConfigError> {
        for (device, entry) in (0..).zip(entries) {
            let key = format!("{key}.devices.{device}");
            if matches!(self.devices[device as usize].model.logic, Logic::Housing) {
                self.add_chip(&key, device, entry)?;
            } else if entry.program.is_some() || entry.source.is_some() || !entry.pins.is_empty() {
                let problem =
                    format!("device `{}` has a program or pins, but it holds no chip", entry.name);
                return Err(ConfigError::new(
                    format!("{key}.prefab"),
                    problem,
                    format!("make its prefab `{HOUSING}`"),
                ));
            }
        }
        for (device, entry) in (0..).zip(entries).filter(|_| !self.chips.is_empty()) {
            self.directory.by_prefab.entry(hash(&entry.prefab)).or_default().push(device);
            self.directory.labels.push(hash(entry.label.as_deref().unwrap_or(&entry.name)));
        }
        let lints = Vec::from_iter(self.chips.iter().filter_map(|chip| self.lint_program(chip)));
        self.lints.extend(lints);
        Ok(())
    }

    /// The key of an error in the program ends in `source.LINE`.
    fn add_chip(&mut self, key: &str, device: u32, entry: &DeviceEntry) -> Result<(), ConfigError> {
        if entry.pins.len() > PINS {
            let problem = format!("a housing has {PINS} pins, and this lists {}", entry.pins.len());
            let fix = "reach the other devices by batches, such as `sb`";
            return Err(ConfigError::new(format!("{key}.pins"), problem, fix));
        }
        let mut pins = [None; PINS];
        for (index, name) in entry.pins.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            pins[index] = Some(self.find_device(&format!("{key}.pins.{index}"), name)?);
        }
        let program =
            Program::compile(entry.source.as_deref().unwrap_or_default()).map_err(|error| {
                ConfigError::new(format!("{key}.source.{}", error.line), error.problem, error.fix)
            })?;
        let first_cell = self.devices[device as usize].layout.cells.start;
        let chip = ChipPlan { device, first_cell, pins, program: Arc::new(program) };
        self.chips.push(chip);
        Ok(())
    }

    pub(crate) fn chip_in(&self, device: u32) -> Option<usize> {
        self.chips.binary_search_by_key(&device, |chip| chip.device).ok()
    }

    /// Returns a chip's index among the network's chips, by the name of its housing.
    pub fn find_chip(&self, device: &str) -> Result<usize, ConfigError> {
        let housings = self.chips.iter().map(|chip| &*self.devices[chip.device as usize].name);
        let found = self.find_device("", device).ok().and_then(|device| self.chip_in(device));
        found.ok_or_else(|| ConfigError::unknown("", "chip", device, housings))
    }
}
