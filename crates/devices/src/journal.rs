//! With tracing on: each write and move that was attempted, and why.

use serde::{Deserialize, Serialize};

use crate::plan::{NOWHERE, Stack};
use crate::{Network, Plan};

/// Who wrote or moved. The numbers are places in the network's own lists.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    Timeline,
    Client,
    Driver(u32),
    /// A step that this driver put off.
    Scheduled(u32),
    Model(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub cause: Cause,
    pub deed: Deed,
}

#[derive(Clone, Copy)]
pub(crate) enum Deed {
    Write { cell: u32, old: f64, new: f64 },
    Move { from: End, to: End, stack: Stack, moved: u32 },
}

/// A slot, or somewhere outside.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct End(pub u32);

impl End {
    pub const STOCK: End = End(NOWHERE - 1);
    pub const HOLD: End = End(NOWHERE - 2);
}

/// An entry of the journal, in words.
#[derive(Clone, Debug, Serialize)]
pub struct Traced {
    /// The paths of the field, or of the two ends.
    pub touches: Vec<String>,
    pub what: String,
    pub cause: String,
    pub is_change: bool,
}

impl Network {
    /// Starts the journal, if it is not on.
    pub fn trace(&mut self) {
        self.state.journal.get_or_insert_default();
    }

    /// What has been traced since the last call. To date it, call after each tick.
    pub fn take_journal(&mut self) -> impl Iterator<Item = Traced> {
        let plan = &*self.plan;
        self.state.journal.iter_mut().flat_map(|it| it.drain(..)).map(
            move |Entry { cause, deed }| {
                let (touches, what, is_change) = match deed {
                    Deed::Write { cell, old, new } => {
                        let path = plan.path_of_cell(cell);
                        let what = format!("{path}: {old} -> {new}");
                        (vec![path], what, old != new)
                    }
                    Deed::Move { from, to, stack, moved } => {
                        let ends = [from, to].map(|it| plan.path_of_end(it));
                        let result = match (to.0, stack.units, moved) {
                            (NOWHERE, ..) => "unconnected".into(),
                            (_, 0, _) => "empty".into(),
                            (.., 0) => "blocked".into(),
                            _ => format!("{moved} {}", plan.goods[stack.good as usize]),
                        };
                        (ends.to_vec(), format!("{} -> {}: {result}", ends[0], ends[1]), moved > 0)
                    }
                };
                Traced { touches, what, cause: plan.tell(cause), is_change }
            },
        )
    }
}

impl Plan {
    fn path_of_end(&self, end: End) -> String {
        match end {
            End(NOWHERE) => "nowhere".into(),
            End::STOCK => "stock".into(),
            End::HOLD => "hold".into(),
            End(slot) => self.path_of_slot(slot),
        }
    }

    pub(crate) fn tell(&self, cause: Cause) -> String {
        match cause {
            Cause::Timeline => "the timeline".into(),
            Cause::Client => "a client".into(),
            Cause::Driver(it) => format!("driver `{}`", self.drivers[it as usize].name),
            Cause::Scheduled(it) => {
                format!("driver `{}`, after a delay", self.drivers[it as usize].name)
            }
            Cause::Model(it) => {
                let device = &self.devices[it as usize];
                format!("device `{}` ({})", device.name, device.model.label())
            }
        }
    }
}
