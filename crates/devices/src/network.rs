//! A network's state, and what its host can do with it between ticks.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_model::{Goods, Name};

use crate::chips::{Channels, Chip};
use crate::journal::Journal;
use crate::plan::Stack;
use crate::trace::TraceEntry;
use crate::{Cause, Cell, NetworkPlan};

/// A running network of devices: its compiled plan, and its state.
#[derive(Clone)]
pub struct Network {
    pub(crate) plan: Arc<NetworkPlan>,
    pub(crate) state: NetworkState,
}

/// All that changes as a network runs.
#[derive(Clone, Default)]
pub(crate) struct NetworkState {
    /// The first tick that has not run.
    pub tick: u64,
    /// The value of each cell.
    pub values: Vec<f64>,
    pub slots: Vec<Stack>,
    pub chips: Vec<Chip>,
    pub channels: Channels,
    /// For each driver, whether its `when` condition held at the last tick.
    pub latches: Vec<bool>,
    /// The writes from outside that the next tick will apply.
    pub stimuli: Vec<Stimulus>,
    /// Writes that have yet to be heard.
    pub notices: Vec<WriteNotice>,
    /// The delayed actions, in the order that they will run.
    pub schedule: BTreeMap<ScheduleKey, Scheduled>,
    /// How many actions have ever been scheduled.
    pub scheduled: u64,
    /// Whether the last tick changed anything, or depended on something that changes by itself.
    pub is_restless: bool,
    /// Whether the last tick depended on which ships are docked, or on their holds.
    pub watches_berths: bool,
    /// Why the network has halted for good, if it has.
    pub fault: Option<String>,

    /// For each device, a slot before which all of its slots are empty. This is a cache, and is not
    /// saved.
    pub first_filled: Vec<u32>,
    /// The trace so far, while tracing is on. It is not saved or hashed.
    pub trace: Option<Vec<TraceEntry>>,
    /// The journal, while a stepper is attached.
    pub journal: Option<Box<Journal>>,
}

/// A write from outside the network.
#[derive(Clone, Copy)]
pub(crate) struct Stimulus {
    pub cell: u32,
    pub value: f64,
    pub cause: Cause,
}

/// When a scheduled action runs. Actions run in the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScheduleKey {
    pub tick: u64,
    pub phase: i32,
    pub device: u32,
    /// How many actions had been scheduled, counting this one.
    pub insertion: u64,
}

/// A write that the cell's model and drivers have yet to hear of.
#[derive(Clone, Copy)]
pub(crate) struct WriteNotice {
    pub cell: u32,
    /// A model does not hear its own writes.
    pub tells_model: bool,
    pub value: f64,
}

/// An action that waits in the schedule.
#[derive(Clone, Copy)]
pub(crate) enum Scheduled {
    /// Runs a delayed step. The numbers are the indices of the driver and of its step.
    Step(u32, u32),
    /// Wakes a custom model. The numbers are the device's index and the model's token.
    Wake(u32, u32),
}

/// One value that [`Network::read`] reports.
pub enum Reading<'a> {
    Number(f64),
    /// The good in a slot, or `None` if the slot is empty.
    Good(Option<&'a Name>),
}

impl Network {
    /// Creates a network in its state at tick 0.
    pub fn new(plan: Arc<NetworkPlan>) -> Network {
        let state = NetworkState {
            values: plan.cells.iter().map(|it| it.first).collect(),
            slots: plan.slots.clone(),
            chips: plan.chips.iter().map(|it| Chip::new(it.program.clone())).collect(),
            channels: [f64::NAN; _],
            latches: vec![false; plan.drivers.len()],
            first_filled: plan.devices.iter().map(|it| it.layout.slots.start).collect(),
            is_restless: true,
            ..NetworkState::default()
        };
        Network { plan, state }
    }

    /// Queues a write from outside for the next tick that runs.
    #[inline]
    pub fn stimulate(&mut self, cell: Cell, value: f64, cause: Cause) {
        if self.state.fault.is_none() {
            self.state.stimuli.push(Stimulus { cell: cell.0, value, cause });
        }
    }

    /// Returns the first tick, from `soonest` on, in which anything can happen.
    /// `have_berths_changed` is called only if the answer depends on it.
    pub fn next_tick(
        &self,
        soonest: u64,
        have_berths_changed: impl FnOnce() -> bool,
    ) -> Option<u64> {
        let state = &self.state;
        let is_stirred = state.is_restless
            || !state.stimuli.is_empty()
            || state.watches_berths && have_berths_changed();
        let next = if is_stirred {
            Some(0)
        } else {
            let scheduled = state.schedule.first_key_value().map(|(key, _)| key.tick);
            scheduled.into_iter().chain(self.next_waking()).min()
        };
        next.filter(|_| state.fault.is_none()).map(|it| it.max(soonest).max(state.tick))
    }

    pub fn fault(&self) -> Option<&str> {
        self.state.fault.as_deref()
    }

    pub fn count_goods(&self, goods: &mut Goods) {
        let stacks = self.state.slots.iter().filter(|it| it.units > 0);
        for stack in stacks {
            goods.put(&self.plan.goods[stack.good as usize], stack.units.into());
        }
    }

    /// Reads every value of a device, under such names as `Open`, `memory.0`, `counters.passed`,
    /// `registers.r0`, `slots`, `slots.0` and `slots.0.good`. The list is empty if there is no such device.
    pub fn read(&self, device: &str) -> Vec<(String, Reading<'_>)> {
        let plan = &*self.plan;
        let state = &self.state;
        let Ok(place) = plan.find_device("", device) else { return Vec::new() };
        let layout = &plan.devices[place as usize].layout;
        let cells = layout.cells.clone().map(|it| it as usize);
        let mut all = Vec::from_iter(
            cells.map(|it| (plan.cells[it].name.to_string(), Reading::Number(state.values[it]))),
        );
        all.extend(plan.chip_in(place).into_iter().flat_map(|chip| state.chips[chip].read()));
        let slots = &state.slots[layout.slots.start as usize..layout.slots.end as usize];
        all.push((
            "slots".into(),
            Reading::Number(slots.iter().map(|it| u64::from(it.units)).sum::<u64>() as f64),
        ));
        for (index, stack) in slots.iter().enumerate() {
            let good = (stack.units > 0).then(|| &plan.goods[stack.good as usize]);
            all.push((format!("slots.{index}"), Reading::Number(stack.units.into())));
            all.push((format!("slots.{index}.good"), Reading::Good(good)));
        }
        all
    }
}
