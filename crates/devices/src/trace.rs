//! Records each write and move that was attempted, and its cause, while tracing is on.

use serde::{Deserialize, Serialize};

use crate::plan::{NOWHERE, Stack};
use crate::{Network, NetworkPlan};

/// Who wrote or moved. The numbers are indices into the network's drivers or devices.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    Timeline,
    Client,
    Driver(u32),
    /// A delayed step of this driver.
    Scheduled(u32),
    Model(u32),
    /// The chip in this device, and the index of its line.
    Chip(u32, u16),
}

#[derive(Clone, Copy)]
pub(crate) struct TraceEntry {
    pub cause: Cause,
    pub op: DeviceOp,
}

/// A write or a move that was attempted.
#[derive(Clone, Copy)]
pub(crate) enum DeviceOp {
    Write { cell: u32, old: f64, new: f64 },
    Move { from: MoveEnd, to: MoveEnd, stack: Stack, moved: u32 },
}

/// One end of a move: the index of a slot, or a constant that stands for somewhere outside.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct MoveEnd(pub u32);

impl MoveEnd {
    pub const STOCK: MoveEnd = MoveEnd(NOWHERE - 1);
    pub const HOLD: MoveEnd = MoveEnd(NOWHERE - 2);
}

/// One entry of the trace, in words.
#[derive(Clone, Debug, Serialize)]
pub struct Traced {
    /// The path of the field that was written, or the paths of the two ends of a move.
    pub touches: Vec<String>,
    pub what: String,
    pub cause: String,
    pub is_change: bool,
}

impl Network {
    /// Turns tracing on, if it is off.
    pub fn trace(&mut self) {
        self.state.trace.get_or_insert_default();
    }

    /// Takes the entries traced since the last call. Entries have no tick, so to date them, call
    /// this after each tick.
    pub fn take_trace(&mut self) -> impl Iterator<Item = Traced> {
        let plan = &*self.plan;
        self.state
            .trace
            .iter_mut()
            .flat_map(|it| it.drain(..))
            .map(|entry| plan.describe_entry(entry))
    }
}

impl NetworkPlan {
    pub(crate) fn describe_entry(&self, TraceEntry { cause, op }: TraceEntry) -> Traced {
        let (touches, what, is_change) = match op {
            DeviceOp::Write { cell, old, new } => {
                let path = self.path_of_cell(cell);
                let what = format!("{path}: {old} -> {new}");
                (vec![path], what, old.to_bits() != new.to_bits())
            }
            DeviceOp::Move { from, to, stack, moved } => {
                let ends = [from, to].map(|it| self.path_of_end(it));
                let result = match (to.0, stack.units, moved) {
                    (NOWHERE, ..) => "unconnected".into(),
                    (_, 0, _) => "empty".into(),
                    (.., 0) => "blocked".into(),
                    _ => format!("{moved} {}", self.goods[stack.good as usize]),
                };
                (ends.to_vec(), format!("{} -> {}: {result}", ends[0], ends[1]), moved > 0)
            }
        };
        Traced { touches, what, cause: self.describe_cause(cause), is_change }
    }

    fn path_of_end(&self, end: MoveEnd) -> String {
        match end {
            MoveEnd(NOWHERE) => "nowhere".into(),
            MoveEnd::STOCK => "stock".into(),
            MoveEnd::HOLD => "hold".into(),
            MoveEnd(slot) => self.path_of_slot(slot),
        }
    }

    pub(crate) fn describe_cause(&self, cause: Cause) -> String {
        match cause {
            Cause::Timeline => "the timeline".into(),
            Cause::Client => "a client".into(),
            Cause::Driver(it) => format!("driver `{}`", self.drivers[it as usize].name),
            Cause::Scheduled(it) => {
                format!("driver `{}`, after a delay", self.drivers[it as usize].name)
            }
            Cause::Chip(it, line) => {
                format!("line {} of the chip in `{}`", line + 1, self.devices[it as usize].name)
            }
            Cause::Model(it) => {
                let device = &self.devices[it as usize];
                format!("device `{}` ({})", device.name, device.model.label())
            }
        }
    }
}
