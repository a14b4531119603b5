//! Lays out each device's cells and slots, and joins the chutes.

use std::collections::BTreeSet;

use orrery_model::{ConfigError, Name, within};

use super::{CellPlan, DeviceLayout, DevicePlan, DeviceRole, Hearers, NOWHERE, NetworkPlan, Stack};
use crate::DeviceModels;
use crate::chips::STACK_SIZE;
use crate::entries::{DeviceEntry, SlotEntry};
use crate::models::{Logic, Model};

/// The most fields, memory cells, slots or connections that one device may have, each counted
/// separately.
const MAX_PARTS: usize = 1024;
const MAX_SLOTS: usize = 1_000_000;
pub(crate) const MAX_UNITS: u32 = 1_000_000;
/// No device may have one of these names, because they begin the paths of other things.
const RESERVED: [&str; 8] =
    ["docked", "events", "fleet", "hold", "measures", "ship", "stock", "system"];

fn check_name(key: &str, name: &str, reserved: &[&str]) -> Result<(), ConfigError> {
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || "_-".contains(it));
    if is_plain && (1..=64).contains(&name.len()) && !reserved.contains(&name) {
        return Ok(());
    }
    let fix =
        format!("use up to 64 letters, digits, `_` and `-`, and none of: {}", reserved.join(", "));
    Err(ConfigError::new(key, format!("`{name}` cannot be a name here"), fix))
}

impl NetworkPlan {
    pub(super) fn add_device(
        &mut self,
        key: &str,
        entry: &DeviceEntry,
        models: &DeviceModels,
    ) -> Result<(), ConfigError> {
        let name = &entry.name;
        let model = models.resolve(&entry.prefab);
        let place = self.devices.len() as u32;
        check_name(&format!("{key}.name"), name, &RESERVED)?;
        if self.device_indices.insert(name.clone(), place).is_some() {
            return Err(ConfigError::new(
                format!("{key}.name"),
                format!("two devices are called `{name}`"),
                "rename one",
            ));
        }
        let role = match model.logic {
            Logic::Passive | Logic::Outlet | Logic::Housing => DeviceRole::Inert,
            Logic::Vendor => DeviceRole::Vendor,
            Logic::Valve => DeviceRole::Valve,
            Logic::Custom(_) => DeviceRole::Custom,
        };
        if matches!(role, DeviceRole::Valve | DeviceRole::Custom) {
            self.tick_enders.push(place);
        }
        if role == DeviceRole::Custom {
            self.tick_starters.push(place);
        }
        if matches!(model.logic, Logic::Passive)
            && let Some(near) =
                ConfigError::nearest(&entry.prefab, models.listings().map(|it| it.selector.text()))
            && near.len().abs_diff(entry.prefab.len()) <= 2
        {
            self.lints
                .push(format!("device `{name}` is passive, since its prefab is not `{near}`"));
        }
        let first_cell = self.cells.len() as u32;
        let first_slot = self.slots.len() as u32;
        self.add_cells(key, entry, &model)?;
        let first_memory = self.cells.len() as u32;
        self.add_memory(key, entry, &model)?;
        for (index, slot) in entry.slots.iter().enumerate() {
            self.add_slots(&format!("{key}.slots.{index}"), slot)?;
        }
        let written = self.slots.len() - first_slot as usize;
        let max_slots =
            if matches!(model.logic, Logic::Valve | Logic::Outlet) { 1 } else { MAX_PARTS };
        within(format!("{key}.slots"), written, 0..=max_slots)?;
        self.slots.extend((written..model.slots).map(|_| Stack::default()));
        self.slot_owners.resize(self.slots.len(), place);

        let cells = first_cell..self.cells.len() as u32;
        let slots = first_slot..self.slots.len() as u32;
        self.cells_by_name.extend(cells.clone());
        let name_of = |&cell: &u32| &self.cells[cell as usize].name;
        self.cells_by_name[first_cell as usize..].sort_by_key(name_of);
        for cell in cells.clone() {
            let is_activate = role == DeviceRole::Vendor && cell == first_cell;
            self.hearers.push(Hearers {
                device: place,
                has_model: is_activate || role == DeviceRole::Custom,
                has_drivers: false,
            });
        }
        self.devices.push(DevicePlan {
            layout: DeviceLayout { cells, slots, chute: NOWHERE, role },
            first_memory,
            name: name.clone(),
            prefab: entry.prefab.clone(),
            model: Box::new(model),
            connections: Vec::new(),
        });
        Ok(())
    }

    fn add_cells(
        &mut self,
        key: &str,
        entry: &DeviceEntry,
        model: &Model,
    ) -> Result<(), ConfigError> {
        within(format!("{key}.fields"), entry.fields.len(), 0..=MAX_PARTS)?;

        let mut add =
            |name: Name, first: f64| self.cells.push(CellPlan { name, first, drivers: Vec::new() });
        for &(field, usual) in model.fields {
            add(field.into(), entry.fields.get(field).copied().unwrap_or(usual));
        }
        for counter in model.counters {
            add(format!("counters.{counter}").into(), 0.0);
        }
        for (field, &first) in &entry.fields {
            let key = format!("{key}.fields.{field}");
            let known = || model.fields.iter().map(|it| it.0);
            check_name(&key, field, &["counters", "memory", "slots"])?;
            within(&key, first, -1e15..=1e15)?;
            if !known().any(|it| it == &**field) {
                // Without this check, a misspelling would quietly add a field that does nothing.
                if known().any(|it| ConfigError::is_slip_for(field, it)) {
                    return Err(ConfigError::unknown(key, "field", field, known()));
                }
                add(field.clone(), first);
            }
        }
        if matches!(model.logic, Logic::Vendor)
            && entry.fields.get("Activate").is_some_and(|&it| it != 0.0)
        {
            let problem = "a vending machine acts on a write, and not on a first value";
            let fix = "set it from the timeline";
            return Err(ConfigError::new(format!("{key}.fields.Activate"), problem, fix));
        }
        Ok(())
    }

    fn add_memory(
        &mut self,
        key: &str,
        entry: &DeviceEntry,
        model: &Model,
    ) -> Result<(), ConfigError> {
        within(format!("{key}.memory"), entry.memory.len(), 0..=MAX_PARTS)?;
        for (address, &first) in entry.memory.iter().enumerate() {
            within(format!("{key}.memory.{address}"), first, -1e15..=1e15)?;
        }
        let least = if matches!(model.logic, Logic::Housing) { STACK_SIZE } else { 0 };
        for address in 0..entry.memory.len().max(least) {
            let first = entry.memory.get(address).copied().unwrap_or_default();
            self.cells.push(CellPlan {
                name: format!("memory.{address}").into(),
                first,
                drivers: Vec::new(),
            });
        }
        Ok(())
    }

    fn add_slots(&mut self, key: &str, entry: &SlotEntry) -> Result<(), ConfigError> {
        let first = match (&entry.good, entry.units) {
            (None, None) => Stack::default(),
            (Some(good), Some(units)) => {
                within(format!("{key}.units"), units, 1..=MAX_UNITS)?;
                Stack { good: self.find_good(&format!("{key}.good"), good)?, units }
            }
            _ => {
                return Err(ConfigError::new(
                    key,
                    "a stack needs a `good` and its `units`",
                    "give both, or neither for an empty slot",
                ));
            }
        };
        let count = entry.count.unwrap_or(1);
        within(format!("{key}.count"), count, 1..=MAX_PARTS)?;
        if self.slots.len() + count > MAX_SLOTS {
            return Err(ConfigError::new(
                key,
                format!("the network has more than {MAX_SLOTS} slots"),
                "split it",
            ));
        }
        self.slots.extend((0..count).map(|_| first));
        Ok(())
    }

    pub(super) fn connect(
        &mut self,
        key: &str,
        entries: &[DeviceEntry],
    ) -> Result<(), ConfigError> {
        let key_of = |index: usize| format!("{key}.devices.{index}.connections");
        for (index, entry) in entries.iter().enumerate() {
            within(key_of(index), entry.connections.len(), 0..=MAX_PARTS)?;
            for (place, name) in entry.connections.iter().enumerate() {
                let other = self.find_device(&format!("{}.{place}", key_of(index)), name).map_err(
                    |error| ConfigError {
                        problem: format!(
                            "the chute from `{}` leads nowhere: {}",
                            entry.name, error.problem
                        ),
                        ..error
                    },
                )?;
                self.devices[index].connections.push(other);
            }
        }
        let mut links = BTreeSet::new();
        for (index, device) in (0..).zip(&self.devices) {
            links.extend(device.connections.iter().map(|&other| (index, other)));
        }
        for (index, entry) in (0..).zip(entries) {
            for name in &entry.connections {
                let other = self.device_indices[name];
                if links.insert((other, index)) {
                    self.devices[other as usize].connections.push(index);
                }
            }
        }
        for (index, entry) in entries.iter().enumerate() {
            let device = &self.devices[index];
            let Some(&wanted) = device.model.listing.dependencies.first() else { continue };
            let mut others = device.connections.iter().map(|&it| &self.devices[it as usize]);
            let lists_only_feeders =
                device.connections[..entry.connections.len()].iter().all(|&it| {
                    device.layout.role == DeviceRole::Valve
                        && self.devices[it as usize].layout.role == DeviceRole::Vendor
                });
            let problem = format!(
                "the chute from `{}` leads nowhere: it reaches no {}",
                entry.name,
                wanted.replace('_', " ")
            );
            match others.find(|it| it.model.listing.kind == wanted) {
                Some(next) => self.devices[index].layout.chute = next.layout.slots.start,
                // A device that is simply not connected yet is a state worth testing, so it gets
                // only a warning.
                None if lists_only_feeders => self.lints.push(problem),
                None => {
                    return Err(ConfigError::new(
                        key_of(index),
                        problem,
                        "check the prefabs of its connections",
                    ));
                }
            }
        }
        Ok(())
    }
}
