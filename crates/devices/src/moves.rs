//! Stacks on their way between slots, the station's stock and ships' holds.

use crate::Cause;
use crate::plan::{NOWHERE, Port, Stack};
use crate::tick::DeviceTick;
use crate::trace::{DeviceOp, MoveEnd};

impl DeviceTick<'_> {
    /// Moves a stack from one port to another. Returns whether anything moved.
    #[inline(always)]
    pub fn move_stack(&mut self, from: Port, to: Port, cause: Cause) -> bool {
        let source = match from {
            Port::Device(device) => self.first_occupied(device),
            Port::Slot(slot) => slot,
            Port::Stock(..) | Port::Hold => NOWHERE,
        };
        let sink = match to {
            Port::Device(device) => {
                let mut slots = self.plan.devices[device as usize].layout.slots.clone();
                slots
                    .clone()
                    .find(|&it| self.state.slots[it as usize].units == 0)
                    .or(slots.next())
                    .unwrap_or(NOWHERE)
            }
            Port::Slot(slot) => slot,
            Port::Stock(..) | Port::Hold => return self.send_out(source, to, cause),
        };
        match from {
            Port::Stock(good, units) => self.draw_stock(Stack { good, units }, sink, cause),
            _ => self.pass(source, sink, cause),
        }
    }

    /// Returns the device's first occupied slot, or its last slot if all are empty. The device must
    /// have at least one slot.
    #[inline(always)]
    pub fn first_occupied(&mut self, device: u32) -> u32 {
        let last = self.plan.devices[device as usize].layout.slots.end - 1;
        let first = &mut self.state.first_filled[device as usize];
        while *first < last && self.state.slots[*first as usize].units == 0 {
            *first += 1;
        }
        *first
    }

    /// Moves a whole stack into another slot, if that slot is empty. Returns whether it moved.
    #[inline(always)]
    pub fn pass(&mut self, from: u32, to: u32, cause: Cause) -> bool {
        let stack = self.state.slots[from as usize];
        let moves =
            stack.units > 0 && self.state.slots.get(to as usize).is_some_and(|it| it.units == 0);
        if moves {
            self.state.slots[from as usize] = Stack::default();
            self.fill(to, stack);
        }
        let moved = if moves { stack.units } else { 0 };
        self.record(cause, DeviceOp::Move { from: MoveEnd(from), to: MoveEnd(to), stack, moved });
        moves
    }

    #[inline(always)]
    fn fill(&mut self, slot: u32, stack: Stack) {
        self.state.slots[slot as usize] = stack;
        let first = &mut self.state.first_filled[self.plan.slot_owners[slot as usize] as usize];
        *first = slot.min(*first);
        self.state.is_restless = true;
    }

    /// Moves as much of a stack as fits into the station's stock or a ship's hold.
    #[inline(always)]
    fn send_out(&mut self, from: u32, to: Port, cause: Cause) -> bool {
        let stack = self.state.slots[from as usize];
        let is_hold = matches!(to, Port::Hold);
        let mut moved = 0;
        if stack.units > 0 {
            let good = &self.plan.goods[stack.good as usize];
            let units = stack.units.into();
            moved = if is_hold {
                self.outside.load_hold(good, units)
            } else {
                self.outside.add_stock(good, units)
            } as u32;
            self.state.slots[from as usize].units -= moved;
            self.state.watches_berths |= is_hold;
            // A full store can empty by itself, so the network must keep trying. A full hold
            // cannot.
            self.state.is_restless |= moved > 0 || !is_hold;
        }
        self.record(
            cause,
            DeviceOp::Move {
                from: MoveEnd(from),
                to: if is_hold { MoveEnd::HOLD } else { MoveEnd::STOCK },
                stack,
                moved,
            },
        );
        moved > 0
    }

    fn draw_stock(&mut self, wanted: Stack, to: u32, cause: Cause) -> bool {
        let mut stack = wanted;
        let mut moved = 0;
        if self.state.slots[to as usize].units == 0 {
            moved = self
                .outside
                .take_stock(&self.plan.goods[wanted.good as usize], wanted.units.into())
                as u32;
            stack.units = moved;
            self.fill(to, stack);
        }
        self.record(cause, DeviceOp::Move { from: MoveEnd::STOCK, to: MoveEnd(to), stack, moved });
        moved > 0
    }
}
