//! One device tick.

use std::panic::{AssertUnwindSafe, catch_unwind};

use orrery_kernel::{Rng, panic_message};
use orrery_model::Name;

use crate::custom::{Device, ModelHooks};
use crate::models::Logic;
use crate::network::{NetworkState, ScheduleKey, Scheduled, Stimulus, WriteNotice};
use crate::plan::{Act, DeviceRole, DriverCondition, Observable};
use crate::trace::{DeviceOp, TraceEntry};
use crate::{Cause, DEEPEST_CASCADE, MAX_PENDING, Network, NetworkPlan, Stage};

/// The station that a network is in.
pub trait Outside {
    fn docked(&self) -> usize;
    fn stock(&mut self, good: &Name) -> u64;
    /// Takes goods from the station's stock. Returns the units taken, which may be fewer than
    /// asked.
    fn take_stock(&mut self, good: &Name, units: u64) -> u64;
    /// Adds goods to the station's stock. Returns the units that fitted.
    fn add_stock(&mut self, good: &Name, units: u64) -> u64;
    /// Loads goods into a docked ship's hold. Returns the units that fitted.
    fn load_hold(&mut self, good: &Name, units: u64) -> u64;
    /// Logs a signal. `by` is the name of the driver or device that emitted it.
    fn emit(&mut self, by: &Name, signal: &Name);
    /// The random numbers of the chip in this housing, for one device tick.
    fn dice(&self, housing: &Name, tick: u64) -> Rng;
    /// Logs that a chip has failed. The line is counted from 1.
    fn report_chip_fault(&mut self, housing: &Name, line: u32, why: &str);
}

/// A network and its station, borrowed for the length of one tick.
pub(crate) struct DeviceTick<'a> {
    pub plan: &'a NetworkPlan,
    pub state: &'a mut NetworkState,
    pub outside: &'a mut dyn Outside,
    pub tick: u64,
}

/// Why a network halts.
pub(crate) type HaltReason = Box<str>;

impl Network {
    /// Runs one tick. The host may skip ticks, but `tick` must not be one that has run, nor later
    /// than [`Self::next_tick`] asks for.
    pub fn run(&mut self, tick: u64, outside: &mut dyn Outside) {
        if self.state.fault.is_some() {
            return;
        }
        let state = &mut self.state;
        state.tick = tick + 1;
        state.is_restless = false;
        state.watches_berths = false;
        let mut run = DeviceTick { plan: &self.plan, state, outside, tick };
        self.state.fault = run.phases().err().map(String::from);
        if self.state.journal.is_some() {
            self.state.add_to_journal(tick, Stage::End);
        }
    }
}

impl DeviceTick<'_> {
    /// The last three of a tick's seven steps belong to the moment that the next tick begins,
    /// so they come first here. A delay is then as long as it says.
    fn phases(&mut self) -> Result<(), HaltReason> {
        if self.tick > 0 {
            self.run_schedule()?;
            self.start_tick()?;
        }
        self.take_stimuli();
        if !self.plan.chips.is_empty() {
            self.run_chips();
        }
        self.run_controllers()?;
        self.notify()?;
        self.end_tick()?;
        let has_hooks_to_come = self.tick == 0 && !self.plan.tick_starters.is_empty();
        self.state.is_restless |= has_hooks_to_come || !self.state.notices.is_empty();
        Ok(())
    }

    fn run_schedule(&mut self) -> Result<(), HaltReason> {
        while let Some(due) =
            self.state.schedule.first_entry().filter(|it| it.key().tick <= self.tick)
        {
            match due.remove() {
                Scheduled::Step(driver, step) => self.act(
                    &self.plan.drivers[driver as usize].steps[step as usize].act,
                    driver,
                    Cause::Scheduled(driver),
                ),
                Scheduled::Wake(device, token) => {
                    self.call(device, |hooks, it| (hooks.on_scheduled)(it, token))?
                }
            }
        }
        Ok(())
    }

    fn start_tick(&mut self) -> Result<(), HaltReason> {
        for &device in &self.plan.tick_starters {
            self.call(device, |hooks, it| (hooks.on_tick_start)(it))?;
        }
        Ok(())
    }

    fn take_stimuli(&mut self) {
        let mut stimuli = std::mem::take(&mut self.state.stimuli);
        for Stimulus { cell, value, cause } in stimuli.drain(..) {
            self.write(cell, value, cause);
        }
        self.state.stimuli = stimuli;
    }

    fn run_controllers(&mut self) -> Result<(), HaltReason> {
        for &index in &self.plan.controllers {
            let driver = &self.plan.drivers[index as usize];
            let holds = driver.conditions.iter().all(|condition| self.holds(condition));
            let held =
                driver.is_edge && std::mem::replace(&mut self.state.latches[index as usize], holds);
            if holds && !held {
                self.fire(index)?;
                // The driver may have cleared its own condition, which can then come true again by
                // the next tick.
                if driver.is_edge {
                    self.state.latches[index as usize] =
                        driver.conditions.iter().all(|condition| self.holds(condition));
                }
            }
        }
        Ok(())
    }

    /// Tells models and drivers of this tick's writes, in waves: first the writes so far, and then
    /// the writes that answer them.
    fn notify(&mut self) -> Result<(), HaltReason> {
        let mut heard = 0;
        let mut wave = 0;
        let mut wave_end = 0;
        while let Some(&WriteNotice { cell, tells_model, value }) = self.state.notices.get(heard) {
            if heard == wave_end {
                wave += 1;
                wave_end = self.state.notices.len();
            }
            heard += 1;
            let hearers = self.plan.hearers[cell as usize];
            if wave > DEEPEST_CASCADE || self.state.notices.len() > MAX_PENDING {
                return Err(self.runaway(cell, wave));
            }
            match self.plan.devices[hearers.device as usize].layout.role {
                _ if !tells_model => {}
                DeviceRole::Vendor => self.vend(hearers.device, value),
                _ => {
                    let field = &self.plan.cells[cell as usize].name;
                    self.call(hearers.device, |hooks, it| (hooks.on_write)(it, field, value))?
                }
            }
            if hearers.has_drivers {
                for &driver in &self.plan.cells[cell as usize].drivers {
                    if self.plan.drivers[driver as usize]
                        .conditions
                        .iter()
                        .all(|condition| self.holds(condition))
                    {
                        self.fire(driver)?;
                    }
                    if self.state.notices.len() > MAX_PENDING {
                        return Err(self.runaway(cell, wave));
                    }
                }
            }
        }
        self.state.notices.clear();
        Ok(())
    }

    fn end_tick(&mut self) -> Result<(), HaltReason> {
        for &device in &self.plan.tick_enders {
            match self.plan.devices[device as usize].layout.role {
                DeviceRole::Valve => self.pass_on(device),
                _ => self.call(device, |hooks, it| (hooks.on_tick_end)(it))?,
            }
        }
        Ok(())
    }

    #[cold]
    fn runaway(&mut self, cell: u32, wave: usize) -> HaltReason {
        self.state.notices = Vec::new();
        let plan = self.plan;
        let path = self.plan.path_of_cell(cell);
        let drivers = plan.cells[cell as usize].drivers.iter().map(|&it| Cause::Driver(it));
        let hearers = plan.hearers[cell as usize];
        let model = hearers.has_model.then_some(Cause::Model(hearers.device));
        let who = Vec::from_iter(drivers.chain(model).take(10).map(|it| plan.describe_cause(it)))
            .join(" or ");
        let limit = match wave > DEEPEST_CASCADE {
            true => format!("{DEEPEST_CASCADE} writes that answer each other"),
            false => format!("{MAX_PENDING} writes that are heard"),
        };
        format!("{who}, on a write to `{path}`, passed the limit of {limit} in one tick").into()
    }

    #[inline(always)]
    fn holds(&mut self, condition: &DriverCondition) -> bool {
        let actual = match condition.observable {
            Observable::Cell(cell) => self.state.values[cell as usize],
            Observable::Slots(from, until) => self.state.slots[from as usize..until as usize]
                .iter()
                .map(|it| it.units)
                .sum::<u32>()
                .into(),
            Observable::Docked => {
                self.state.watches_berths = true;
                self.outside.docked() as f64
            }
            Observable::Stock(good) => {
                self.state.is_restless = true;
                self.outside.stock(&self.plan.goods[good as usize]) as f64
            }
        };
        condition.relation.holds(actual, condition.value)
    }

    #[inline(always)]
    fn fire(&mut self, driver: u32) -> Result<(), HaltReason> {
        for (index, step) in (0..).zip(&self.plan.drivers[driver as usize].steps) {
            if step.delay == 0 {
                self.act(&step.act, driver, Cause::Driver(driver));
            } else {
                let scheduled = self.schedule(
                    step.delay,
                    step.phase,
                    self.plan.ordinal_of(&step.act),
                    Scheduled::Step(driver, index),
                );
                scheduled.map_err(|why| {
                    format!("{} {why}", self.plan.describe_cause(Cause::Driver(driver)))
                })?;
            }
        }
        Ok(())
    }

    pub fn schedule(
        &mut self,
        delay: u64,
        phase: i32,
        device: u32,
        action: Scheduled,
    ) -> Result<(), String> {
        if self.state.schedule.len() >= MAX_PENDING {
            return Err(format!("passed the limit of {MAX_PENDING} scheduled actions"));
        }
        self.state.scheduled += 1;
        let key = ScheduleKey {
            tick: self.tick.saturating_add(delay),
            phase,
            device,
            insertion: self.state.scheduled,
        };
        self.state.schedule.insert(key, action);
        self.state.is_restless = true;
        Ok(())
    }

    #[inline(always)]
    fn act(&mut self, act: &Act, driver: u32, cause: Cause) {
        match *act {
            Act::Set(cell, value) => self.write(cell, value, cause),
            Act::Move(from, to) => _ = self.move_stack(from, to, cause),
            Act::Emit(ref signal) => self.emit(&self.plan.drivers[driver as usize].name, signal),
        }
    }

    pub fn emit(&mut self, by: &Name, signal: &Name) {
        self.state.is_restless = true;
        self.outside.emit(by, signal);
    }

    /// Calls a hook of a custom model, and names the device in any failure.
    fn call(
        &mut self,
        device: u32,
        hook: impl FnOnce(&ModelHooks, &mut Device) -> Result<(), String>,
    ) -> Result<(), HaltReason> {
        let plan = self.plan;
        let Logic::Custom(hooks) = &plan.devices[device as usize].model.logic else {
            return Ok(());
        };
        let run = DeviceTick { plan, state: self.state, outside: self.outside, tick: self.tick };
        let result = catch_unwind(AssertUnwindSafe(|| hook(hooks, &mut Device::new(run, device))));
        let result =
            result.unwrap_or_else(|payload| Err(format!("a panic: {}", panic_message(&*payload))));
        result.map_err(|why| {
            format!("{} failed: {why}", plan.describe_cause(Cause::Model(device))).into()
        })
    }

    #[inline(always)]
    pub fn write(&mut self, cell: u32, new: f64, cause: Cause) {
        let old = std::mem::replace(&mut self.state.values[cell as usize], new);
        self.state.is_restless |= old.to_bits() != new.to_bits();
        self.record(cause, DeviceOp::Write { cell, old, new });
        let hearers = self.plan.hearers[cell as usize];
        let tells_model = hearers.has_model && cause != Cause::Model(hearers.device);
        if tells_model || hearers.has_drivers {
            self.state.notices.push(WriteNotice { cell, tells_model, value: new });
        }
    }

    #[inline(always)]
    pub fn record(&mut self, cause: Cause, op: DeviceOp) {
        if let Some(trace) = &mut self.state.trace {
            trace.push(TraceEntry { cause, op });
        }
    }
}
