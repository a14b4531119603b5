//! A network as it is saved and hashed: by names, so that it does not depend on a plan's order.

use std::sync::Arc;

use orrery_model::{Goods, Name};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::network::{Scheduled, WriteNotice};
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
    /// Each cell's path and value.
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
    schedule: Vec<(u64, i32, u64, SavedTask)>,
    scheduled: u64,
    is_restless: bool,
    watches_berths: bool,
    fault: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
enum SavedTask {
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

    pub fn count_goods(&self, goods: &mut Goods) {
        match &self.0 {
            Form::Saved(saved) => {
                for it in saved.slots.iter() {
                    goods.put(&it.1, it.2.into());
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
        let stacks = (0..).zip(&state.slots).filter(|it| it.1.units > 0);
        let task = |task: &Scheduled| match *task {
            Scheduled::Step(it, step) => {
                SavedTask::Step { driver: plan.drivers[it as usize].name.clone(), step }
            }
            Scheduled::Wake(it, token) => {
                SavedTask::Wake { device: plan.devices[it as usize].name.clone(), token }
            }
        };
        Saved {
            tick: state.tick,
            values: (0..)
                .zip(&state.values)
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
                .map(|&(cell, value, cause)| (plan.path_of_cell(cell), value, cause))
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
                .filter(|it| *it.1)
                .map(|it| it.0.name.clone())
                .collect(),
            schedule: state
                .schedule
                .iter()
                .map(|(key, it)| (key.0, key.1, key.3, task(it)))
                .collect(),
            scheduled: state.scheduled,
            is_restless: state.is_restless,
            watches_berths: state.watches_berths,
            fault: state.fault.clone(),
        }
    }

    /// Rebuilds the network. A later version of a model may have other fields and counters, so
    /// saved values that the plan has no cell for are dropped.
    fn restore(&self, plan: Arc<NetworkPlan>) -> Network {
        let mut network = Network::new(plan.clone());
        let state = &mut network.state;
        let cell = |path: &str| {
            let (device, name) = path.split_once('.')?;
            plan.cell_of(plan.find_device("", device).ok()?, name)
        };
        let driver = |name: &Name| plan.drivers.iter().position(|it| it.name == *name);
        for (cell, value) in self.values.iter().filter_map(|it| Some((cell(&it.0)?, it.1))) {
            state.values[cell as usize] = value;
        }
        state.slots.fill(Stack::default());
        for (path, good, units) in &self.slots {
            let found =
                plan.find_slot("", path).and_then(|slot| Ok((slot, plan.find_good("", good)?)));
            let (slot, good) =
                found.unwrap_or_else(|it| panic!("cargo would be lost: {}", it.problem));
            state.slots[slot as usize] = Stack { good, units: *units };
        }
        state.stimuli.extend(self.stimuli.iter().filter_map(|it| Some((cell(&it.0)?, it.1, it.2))));
        let notice = |it: &(String, f64, bool)| {
            Some(WriteNotice { cell: cell(&it.0)?, value: it.1, tells_model: it.2 })
        };
        state.notices.extend(self.notices.iter().filter_map(notice));
        for it in self.latched.iter().filter_map(driver) {
            state.latches[it] = true;
        }
        state.schedule.extend(self.schedule.iter().filter_map(
            |&(tick, phase, order, ref task)| {
                let (ordinal, task) = match *task {
                    SavedTask::Step { driver: ref name, step } => {
                        let driver = driver(name)?;
                        (
                            plan.ordinal_of(&plan.drivers[driver].steps.get(step as usize)?.act),
                            Scheduled::Step(driver as u32, step),
                        )
                    }
                    SavedTask::Wake { ref device, token } => {
                        let device = plan.find_device("", device).ok()?;
                        (device, Scheduled::Wake(device, token))
                    }
                };
                Some(((tick, phase, ordinal, order), task))
            },
        ));
        state.tick = self.tick;
        state.scheduled = self.scheduled;
        state.fault = self.fault.clone();
        state.is_restless = self.is_restless;
        state.watches_berths = self.watches_berths;
        network
    }
}
