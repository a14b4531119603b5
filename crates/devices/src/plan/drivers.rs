//! Drivers: when to act, and what to do.

use orrery_model::{Clause, ConfigError, Name, Relation, within};

use super::NetworkPlan;
use super::devices::MAX_UNITS;
use crate::entries::{DriverEntry, StepEntry};

const MAX_STEPS: usize = 100;

/// A compiled rule, which runs its steps when all of its conditions hold.
pub(crate) struct Driver {
    pub conditions: Vec<DriverCondition>,
    /// Whether the driver acts only at the moment that its conditions come true.
    pub is_edge: bool,
    pub steps: Vec<Step>,
    pub name: Name,
}

/// One comparison in a driver's `when` or `while`.
pub(crate) struct DriverCondition {
    pub observable: Observable,
    pub relation: Relation,
    pub value: f64,
}

/// A number that a driver's condition can read.
#[derive(Clone, Copy)]
pub(crate) enum Observable {
    Cell(u32),
    /// The total units in the slots from the first index up to, but not including, the second.
    Slots(u32, u32),
    Docked,
    Stock(u32),
}

/// One thing that a driver does, at once or after a delay.
pub(crate) struct Step {
    pub act: Act,
    /// The delay in device ticks. A step with no delay runs at once, and is not scheduled.
    pub delay: u64,
    pub phase: i32,
}

pub(crate) enum Act {
    Set(u32, f64),
    Move(Port, Port),
    Emit(Name),
}

/// One end of a move.
#[derive(Clone, Copy)]
pub(crate) enum Port {
    /// A device's first occupied slot as a source, or its first empty slot as a destination.
    Device(u32),
    Slot(u32),
    /// The station's stock. As a source, it has the good and the number of units to take out.
    Stock(u32, u32),
    Hold,
}

impl Driver {
    pub fn stocked_goods(&self) -> impl Iterator<Item = u32> {
        let read = self.conditions.iter().filter_map(|it| {
            if let Observable::Stock(good) = it.observable { Some(good) } else { None }
        });
        read.chain(self.steps.iter().filter_map(|it| {
            if let Act::Move(Port::Stock(good, _), _) = it.act { Some(good) } else { None }
        }))
    }
}

impl NetworkPlan {
    pub(super) fn add_driver(&mut self, key: &str, entry: &DriverEntry) -> Result<(), ConfigError> {
        let DriverEntry { name, when, as_long_as, on_write, steps } = entry;
        let driver_index = self.drivers.len() as u32;
        if when.is_some() == (as_long_as.is_some() || on_write.is_some()) {
            let fix = "give it `when`, or `while`, or `on_write`, which may have a `while` too";
            return Err(ConfigError::new(key, format!("driver `{name}` needs one trigger"), fix));
        }
        match on_write {
            Some(path) => {
                let cell = self.find_cell(&format!("{key}.on_write"), path.trim())?.0 as usize;
                self.cells[cell].drivers.push(driver_index);
                self.hearers[cell].has_drivers = true;
            }
            None => self.controllers.push(driver_index),
        }
        let conditions = match (when, as_long_as) {
            (Some(text), _) => self.conditions(&format!("{key}.when"), text)?,
            (_, Some(text)) => self.conditions(&format!("{key}.while"), text)?,
            _ => Vec::new(),
        };
        within(format!("{key}.do"), steps.len(), 1..=MAX_STEPS)?;
        let steps =
            steps.iter().enumerate().map(|(index, it)| self.step(&format!("{key}.do.{index}"), it));
        let steps = steps.collect::<Result<_, _>>()?;
        self.drivers.push(Driver {
            conditions,
            is_edge: when.is_some(),
            steps,
            name: name.clone(),
        });
        Ok(())
    }

    fn conditions(&self, key: &str, text: &str) -> Result<Vec<DriverCondition>, ConfigError> {
        let condition = |it: &Clause| {
            Ok(DriverCondition {
                observable: self.observable(key, it.subject)?,
                relation: it.relation,
                value: it.number(key)?,
            })
        };
        Clause::parse_all(key, text)?.iter().map(condition).collect()
    }

    fn observable(&self, key: &str, path: &str) -> Result<Observable, ConfigError> {
        Ok(match path.split_once('.').unwrap_or((path, "")) {
            ("docked", "") => Observable::Docked,
            ("stock", good) => Observable::Stock(self.find_good(key, good)?),
            (device, "slots") => {
                let slots = &self.devices[self.find_device(key, device)? as usize].layout.slots;
                Observable::Slots(slots.start, slots.end)
            }
            (_, part) if part.starts_with("slots.") => {
                self.find_slot(key, path).map(|it| Observable::Slots(it, it + 1))?
            }
            _ => Observable::Cell(self.find_cell(key, path)?.0),
        })
    }

    /// Finds a slot by a path such as `vendor.slots.2`.
    pub(crate) fn find_slot(&self, key: &str, path: &str) -> Result<u32, ConfigError> {
        let (device, part) = path.split_once('.').unwrap_or((path, "slots.0"));
        let slots = self.devices[self.find_device(key, device)? as usize].layout.slots.clone();
        let fix = format!("it has {} slots, from `{device}.slots.0`", slots.len());
        let slot = part.strip_prefix("slots.").and_then(|it| slots.clone().nth(it.parse().ok()?));
        slot.ok_or_else(|| ConfigError::new(key, format!("device `{device}` has no `{part}`"), fix))
    }

    fn port(&self, key: &str, path: &str) -> Result<Port, ConfigError> {
        let slot = self.find_slot(key, path)?;
        let device = self.slot_owners[slot as usize];
        let is_whole = !path.contains('.') && self.devices[device as usize].layout.slots.len() > 1;
        Ok(if is_whole { Port::Device(device) } else { Port::Slot(slot) })
    }

    fn step(&self, key: &str, entry: &StepEntry) -> Result<Step, ConfigError> {
        let act = match entry {
            StepEntry {
                set: Some(text), from: None, to: None, units: None, emit: None, ..
            } => {
                let key = format!("{key}.set");
                let (path, value) = NetworkPlan::parse_write(&key, text)?;
                Act::Set(self.find_cell(&key, path)?.0, value)
            }
            StepEntry { set: None, from: Some(from), to: Some(to), units, emit: None, .. } => {
                self.compile_move(key, from.trim(), to.trim(), *units)?
            }
            StepEntry {
                set: None, from: None, to: None, units: None, emit: Some(name), ..
            } => Act::Emit(name.clone()),
            _ => {
                let fix = r#"write { set = "valve.Open = 1" }, { move = "outlet", to = "hold" } or { emit = "done" }"#;
                return Err(ConfigError::new(
                    key,
                    "a step must set, move or emit, and only one of them",
                    fix,
                ));
            }
        };
        // The nudge keeps a time that is a whole number of ticks from rounding up.
        let delay =
            entry.after.map_or(0, |it| (it.0 * f64::from(self.rate) - 1e-9).ceil().max(1.0) as u64);
        Ok(Step { act, delay, phase: entry.phase })
    }

    fn compile_move(
        &self,
        key: &str,
        from: &str,
        to: &str,
        units: Option<u32>,
    ) -> Result<Act, ConfigError> {
        let from_key = format!("{key}.move");
        let to_key = format!("{key}.to");
        let source = match (from.strip_prefix("stock."), units) {
            (Some(good), Some(units)) => {
                within(format!("{key}.units"), units, 1..=MAX_UNITS)?;
                Port::Stock(self.find_good(&from_key, good)?, units)
            }
            (None, None) => self.port(&from_key, from)?,
            _ => {
                let fix = r#"a slot's stack moves whole; from stock, write { move = "stock.parts", units = 25, to = "vendor" }"#;
                return Err(ConfigError::new(key, "`units` goes with a move out of stock", fix));
            }
        };
        let sink = match (to, source) {
            ("hold" | "stock", Port::Stock(..)) => {
                return Err(ConfigError::new(to_key, "stock moves only into a device", "name one"));
            }
            ("hold", _) => Port::Hold,
            ("stock", _) => Port::Stock(0, 0),
            _ => self.port(&to_key, to)?,
        };
        Ok(Act::Move(source, sink))
    }

    /// Returns the device that a step writes to or moves from, which orders the step among the
    /// scheduled actions of its tick and phase.
    pub(crate) fn ordinal_of(&self, act: &Act) -> u32 {
        match *act {
            Act::Set(cell, _) => self.hearers[cell as usize].device,
            Act::Move(Port::Device(it), _) | Act::Move(Port::Stock(..), Port::Device(it)) => it,
            Act::Move(Port::Slot(it), _) | Act::Move(_, Port::Slot(it)) => {
                self.slot_owners[it as usize]
            }
            Act::Move(..) | Act::Emit(_) => u32::MAX,
        }
    }
}
