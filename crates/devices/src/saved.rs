//! A network as it is saved and hashed: by names, so that it does not depend on a plan's order.

use std::sync::Arc;

use orrery_model::{Goods, Name};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::chips::{Channels, SavedChip};
use crate::network::{ScheduleKey, Scheduled, Stimulus, WriteNotice};
use crate::plan::Stack;
use crate::{Cause, Network, NetworkPlan};

/// A network in its zone. After a restore it stays in its saved form until it is next needed.
#[derive(Clone)]
pub struct Dormant(Form);

#[derive(Clone)]
enum Form {
    Saved(Box<Saved>),
    Awake(Box<Network>),
}

/// A network's state, with names in place of indices.
#[derive(Clone, Serialize, Deserialize)]
struct Saved {
    tick: u64,
    /// Each cell's path and value. Most of a chip's stack is never written, and is left out.
    values: Vec<(String, f64)>,
    /// The path, good and units of each occupied slot.
    slots: Vec<(String, Name, u32)>,
    /// The cell's path, the value and the cause of each queued write from outside.
    stimuli: Vec<(String, f64, Cause)>,
    /// The cell's path and the value of each write that is yet to be heard, and whether the cell's
    /// model is to hear it.
    notices: Vec<(String, f64, bool)>,
    /// The drivers whose `when` holds.
    latched: Vec<Name>,
    /// The tick, the phase and the order of insertion of each scheduled action, and the action.
    schedule: Vec<(u64, i32, u64, SavedAction)>,
    scheduled: u64,
    is_restless: bool,
    watches_berths: bool,
    fault: Option<String>,
    #[serde(default)]
    chips: Vec<SavedChip>,
    /// Only a network with chips has them.
    #[serde(default)]
    channels: Option<Channels>,
}

#[derive(Clone, Serialize, Deserialize)]
enum SavedAction {
    Step { driver: Name, step: u32 },
    Wake { device: Name, token: u32 },
}

impl Dormant {
    pub fn new(network: Network) -> Dormant {
        Dormant(Form::Awake(Box::new(network)))
    }

    /// Returns the running network. `plan` is called only the first time after a restore.
    #[inline]
    pub fn wake(&mut self, plan: impl FnOnce() -> Arc<NetworkPlan>) -> &mut Network {
        if let Form::Saved(saved) = &self.0 {
            self.0 = Form::Awake(Box::new(saved.restore(plan())));
        }
        match &mut self.0 {
            Form::Awake(network) => network,
            Form::Saved(_) => unreachable!("it has just been woken"),
        }
    }

    pub fn fault(&self) -> Option<&str> {
        match &self.0 {
            Form::Saved(saved) => saved.fault.as_deref(),
            Form::Awake(network) => network.fault(),
        }
    }

    /// One line for each chip that has failed.
    pub fn chip_faults(&self) -> Vec<String> {
        match &self.0 {
            Form::Saved(saved) => saved
                .chips
                .iter()
                .filter_map(|chip| chip.processor.describe_fault(&chip.device))
                .collect(),
            Form::Awake(network) => {
                let Network { plan, state } = &**network;
                let names =
                    plan.chips.iter().map(|wired| &plan.devices[wired.device as usize].name);
                state
                    .chips
                    .iter()
                    .zip(names)
                    .filter_map(|(chip, name)| chip.processor.describe_fault(name))
                    .collect()
            }
        }
    }

    pub fn count_goods(&self, goods: &mut Goods) {
        match &self.0 {
            Form::Saved(saved) => {
                for (_, good, units) in &saved.slots {
                    goods.put(good, u64::from(*units));
                }
            }
            Form::Awake(network) => network.count_goods(goods),
        }
    }
}

impl Serialize for Dormant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Form::Saved(saved) => saved.serialize(serializer),
            Form::Awake(network) => Saved::of(network).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Dormant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Dormant, D::Error> {
        Deserialize::deserialize(deserializer).map(|saved| Dormant(Form::Saved(saved)))
    }
}

impl Saved {
    fn of(Network { plan, state }: &Network) -> Saved {
        let stacks = (0..).zip(&state.slots).filter(|(_, stack)| stack.units > 0);
        let is_untouched_stack = |cell: u32, value: f64| {
            let device = plan.hearers[cell as usize].device;
            cell >= plan.devices[device as usize].first_memory
                && plan.chip_in(device).is_some()
                && value.to_bits() == plan.cells[cell as usize].first.to_bits()
        };
        let action = |action: &Scheduled| match *action {
            Scheduled::Step(it, step) => {
                SavedAction::Step { driver: plan.drivers[it as usize].name.clone(), step }
            }
            Scheduled::Wake(it, token) => {
                SavedAction::Wake { device: plan.devices[it as usize].name.clone(), token }
            }
        };
        Saved {
            tick: state.tick,
            values: (0..)
                .zip(&state.values)
                .filter(|&(cell, &value)| !is_untouched_stack(cell, value))
                .map(|(cell, &it)| (plan.path_of_cell(cell), it))
                .collect(),
            slots: stacks
                .map(|(slot, it)| {
                    (plan.path_of_slot(slot), plan.goods[it.good as usize].clone(), it.units)
                })
                .collect(),
            stimuli: state
                .stimuli
                .iter()
                .map(|&Stimulus { cell, value, cause }| (plan.path_of_cell(cell), value, cause))
                .collect(),
            notices: state
                .notices
                .iter()
                .map(|it| (plan.path_of_cell(it.cell), it.value, it.tells_model))
                .collect(),
            latched: plan
                .drivers
                .iter()
                .zip(&state.latches)
                .filter(|&(_, &is_latched)| is_latched)
                .map(|(driver, _)| driver.name.clone())
                .collect(),
            schedule: state
                .schedule
                .iter()
                .map(|(key, it)| (key.tick, key.phase, key.insertion, action(it)))
                .collect(),
            scheduled: state.scheduled,
            is_restless: state.is_restless,
            watches_berths: state.watches_berths,
            fault: state.fault.clone(),
            chips: state
                .chips
                .iter()
                .zip(&plan.chips)
                .map(|(chip, wired)| SavedChip::of(chip, wired, plan))
                .collect(),
            channels: Some(state.channels).filter(|_| !plan.chips.is_empty()),
        }
    }

    /// Rebuilds the network. A later version of a model may have other fields and counters, so
    /// saved values that the plan has no cell for are dropped.
    fn restore(&self, plan: Arc<NetworkPlan>) -> Network {
        let mut network = Network::new(plan.clone());
        let state = &mut network.state;
        let find_cell = |path: &str| {
            let (device, name) = path.split_once('.')?;
            plan.cell_of(plan.find_device("", device).ok()?, name)
        };
        let find_driver = |name: &Name| plan.drivers.iter().position(|it| it.name == *name);
        for (path, value) in &self.values {
            if let Some(cell) = find_cell(path) {
                state.values[cell as usize] = *value;
            }
        }
        state.slots.fill(Stack::default());
        for (path, good, units) in &self.slots {
            let found =
                plan.find_slot("", path).and_then(|slot| Ok((slot, plan.find_good("", good)?)));
            let (slot, good) =
                found.unwrap_or_else(|it| panic!("cargo would be lost: {}", it.problem));
            state.slots[slot as usize] = Stack { good, units: *units };
        }
        for &(ref path, value, cause) in &self.stimuli {
            if let Some(cell) = find_cell(path) {
                state.stimuli.push(Stimulus { cell, value, cause });
            }
        }
        for &(ref path, value, tells_model) in &self.notices {
            if let Some(cell) = find_cell(path) {
                state.notices.push(WriteNotice { cell, value, tells_model });
            }
        }
        for driver in self.latched.iter().filter_map(find_driver) {
            state.latches[driver] = true;
        }
        for &(tick, phase, insertion, ref saved) in &self.schedule {
            let (device, action) = match *saved {
                SavedAction::Step { ref driver, step } => {
                    let Some(driver) = find_driver(driver) else { continue };
                    let Some(found) = plan.drivers[driver].steps.get(step as usize) else {
                        continue;
                    };
                    (plan.ordinal_of(&found.act), Scheduled::Step(driver as u32, step))
                }
                SavedAction::Wake { ref device, token } => {
                    let Ok(device) = plan.find_device("", device) else { continue };
                    (device, Scheduled::Wake(device, token))
                }
            };
            state.schedule.insert(ScheduleKey { tick, phase, device, insertion }, action);
        }
        for saved in &self.chips {
            if let Ok(chip) = plan.find_chip(&saved.device) {
                saved.restore(&mut state.chips[chip]);
            }
        }
        state.channels = self.channels.unwrap_or(state.channels);
        state.tick = self.tick;
        state.scheduled = self.scheduled;
        state.fault = self.fault.clone();
        state.is_restless = self.is_restless;
        state.watches_berths = self.watches_berths;
        network
    }
}
