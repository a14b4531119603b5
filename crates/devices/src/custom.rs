//! Device models that users write.

use crate::network::Scheduled;
use crate::plan::{DevicePlan, Port};
use crate::tick::DeviceTick;
use crate::{Cause, Selector};

/// What devices of some prefabs do by themselves.
///
/// A model keeps nothing: all that it remembers is in its device's fields, slots and
/// counters, which are saved by name. It must be deterministic. An error or a panic
/// halts the device's network, and names the device, the model and its version.
#[allow(unused_variables)]
pub trait DeviceModel: 'static {
    /// The model's id, such as `acme.pump`.
    const ID: &'static str;
    /// The model's version. Raise it when the model's behaviour changes.
    const VERSION: u32 = 1;
    /// Selects the prefabs whose devices get this model.
    const SELECTOR: Selector;
    /// The device's fields, each with the value that it has unless the scenario gives another.
    const FIELDS: &'static [(&'static str, f64)] = &[];
    /// The device's private counters. They start at zero, and only the model can write them.
    const COUNTERS: &'static [&'static str] = &[];
    /// The fewest slots that a device of this model has.
    const SLOTS: usize = 0;

    /// Called when something else has written one of the device's fields or memory cells, even if
    /// the value did not change.
    fn on_write(device: &mut Device, field: &str, value: f64) -> Result<(), String> {
        Ok(())
    }

    /// Called at the end of each tick. Ticks are skipped while nothing in the network changes.
    fn on_tick_end(device: &mut Device) -> Result<(), String> {
        Ok(())
    }

    /// Called when a wake-up that the model asked for with [`Device::schedule`] is due.
    fn on_scheduled(device: &mut Device, token: u32) -> Result<(), String> {
        Ok(())
    }

    /// Called at the start of each tick but the first, after the scheduled actions have run.
    fn on_tick_start(device: &mut Device) -> Result<(), String> {
        Ok(())
    }
}

type ModelHook = fn(&mut Device) -> Result<(), String>;

/// The callbacks of one [`DeviceModel`], as function pointers that do not name its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ModelHooks {
    pub on_write: fn(&mut Device, &str, f64) -> Result<(), String>,
    pub on_tick_end: ModelHook,
    pub on_scheduled: fn(&mut Device, u32) -> Result<(), String>,
    pub on_tick_start: ModelHook,
}

impl ModelHooks {
    pub fn of<M: DeviceModel>() -> ModelHooks {
        ModelHooks {
            on_write: M::on_write,
            on_tick_end: M::on_tick_end,
            on_scheduled: M::on_scheduled,
            on_tick_start: M::on_tick_start,
        }
    }
}

/// All that a [`DeviceModel`] can see and do.
pub struct Device<'a> {
    tick: DeviceTick<'a>,
    index: u32,
}

impl<'a> Device<'a> {
    pub(crate) fn new(tick: DeviceTick<'a>, index: u32) -> Device<'a> {
        Device { tick, index }
    }

    fn plan(&self) -> &'a DevicePlan {
        &self.tick.plan.devices[self.index as usize]
    }

    fn cell(&self, name: &str) -> Result<usize, String> {
        self.tick
            .plan
            .cell_of(self.index, name)
            .map(|it| it as usize)
            .ok_or_else(|| format!("it has no `{name}`"))
    }

    /// The length of a device tick, in seconds.
    pub fn dt(&self) -> f64 {
        1.0 / f64::from(self.tick.plan.rate)
    }

    /// Reads a field, or a memory cell such as `memory.0`.
    pub fn get(&self, field: &str) -> Result<f64, String> {
        Ok(self.tick.state.values[self.cell(field)?])
    }

    /// Writes a field or a memory cell. Drivers hear of the write, but the model itself does not.
    pub fn set(&mut self, field: &str, value: f64) -> Result<(), String> {
        let cell = self.cell(field)? as u32;
        if !value.is_finite() || self.tick.plan.is_counter(cell) {
            return Err(format!("`{field}` cannot be set to {value}"));
        }
        self.tick.write(cell, value, Cause::Model(self.index));
        Ok(())
    }

    /// Adds to a private counter, and returns the new count. Add 0 to read a counter.
    pub fn count(&mut self, counter: &str, more: i64) -> Result<i64, String> {
        let cell = self.cell(&format!("counters.{counter}"))?;
        self.tick.state.values[cell] += more as f64;
        self.tick.state.is_restless |= more != 0;
        Ok(self.tick.state.values[cell] as i64)
    }

    /// Returns the good in one of the device's slots, and its units. Returns `None` if the slot is
    /// empty or does not exist.
    pub fn slot(&self, slot: usize) -> Option<(&'a str, u64)> {
        let stack = self.tick.state.slots[self.plan().layout.slots.clone().nth(slot)? as usize];
        (stack.units > 0).then(|| (&*self.tick.plan.goods[stack.good as usize], stack.units.into()))
    }

    /// Moves a slot's stack to the first empty slot of a connected device. Connections are counted
    /// from 0. Returns false if nothing moved.
    pub fn pass(&mut self, slot: usize, connection: usize) -> bool {
        let ends =
            self.plan().layout.slots.clone().nth(slot).zip(self.plan().connections.get(connection));
        ends.is_some_and(|(from, &to)| {
            self.tick.move_stack(Port::Slot(from), Port::Device(to), Cause::Model(self.index))
        })
    }

    /// Asks for [`DeviceModel::on_scheduled`] to be called after `ticks` ticks, or after one if
    /// that is 0. Within a tick, lower phases come first.
    pub fn schedule(&mut self, ticks: u64, phase: i32, token: u32) -> Result<(), String> {
        self.tick.schedule(ticks.max(1), phase, self.index, Scheduled::Wake(self.index, token))
    }

    /// Puts a `signal` event into the event log.
    pub fn emit(&mut self, signal: &str) {
        self.tick.emit(&self.plan().name, &signal.into());
    }
}
