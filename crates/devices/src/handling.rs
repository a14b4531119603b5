//! `builtin.material-handling@1`: the vending machine and the valve. An outlet only holds what it is given.

use crate::Cause;
use crate::tick::DeviceTick;

/// The offsets of a vending machine's cells from its first cell.
const ACTIVATE: u32 = 0;
const DISPENSE_SLOT: u32 = 1;
const EXPORT_COUNT: u32 = 2;
const ACTIVATIONS: u32 = 3;
/// The offsets of a valve's cells from its first cell.
const OPEN: u32 = 0;
const PASSED: u32 = 1;

impl DeviceTick<'_> {
    /// Answers a write to a vending machine's `Activate` field by dispensing one stack.
    #[inline(always)]
    pub fn vend(&mut self, device: u32, activate: f64) {
        if activate == 0.0 {
            return;
        }
        let layout = &self.plan.devices[device as usize].layout;
        let cause = Cause::Model(device);
        let cell = |offset: u32| (layout.cells.start + offset) as usize;
        let chosen = self.state.values[cell(DISPENSE_SLOT)];
        let slot = layout.slots.start.saturating_add(chosen as u32);
        let is_chosen = f64::from(chosen as u32) == chosen
            && slot < layout.slots.end
            && self.state.slots[slot as usize].units > 0;
        let from = if is_chosen { slot } else { self.first_occupied(device) };
        if self.pass(from, layout.chute, cause) {
            self.write(
                layout.cells.start + EXPORT_COUNT,
                self.state.values[cell(EXPORT_COUNT)] + 1.0,
                cause,
            );
        }
        self.state.values[cell(ACTIVATIONS)] += 1.0;
        self.state.is_restless = true;
        self.write(layout.cells.start + ACTIVATE, 0.0, cause);
    }

    /// Passes an open valve's stack down its chute. This runs at the end of each tick.
    #[inline(always)]
    pub fn pass_on(&mut self, device: u32) {
        let layout = &self.plan.devices[device as usize].layout;
        let is_open = self.state.values[(layout.cells.start + OPEN) as usize] != 0.0;
        let is_loaded = self.state.slots[layout.slots.start as usize].units > 0;
        if is_open && is_loaded && self.pass(layout.slots.start, layout.chute, Cause::Model(device))
        {
            self.state.values[(layout.cells.start + PASSED) as usize] += 1.0;
        }
    }
}
