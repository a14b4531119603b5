//! Runs the chips' lines in one device tick.

use std::sync::Arc;

use orrery_kernel::Rng;

use super::{Chip, ChipPlan, ERROR, LINES_PER_TICK, ON, Processor, REACH_PER_TICK, Status};
use crate::Cause;
use crate::ic10::{
    Binding, Condition, Instruction, Jump, Operand, REGISTERS, RETURN_ADDRESS, Register,
};
use crate::tick::DeviceTick;

/// Why a chip fails.
pub(super) type Fault = String;

/// One chip's turn in a tick.
pub(super) struct ChipRun<'r, 't> {
    pub tick: &'r mut DeviceTick<'t>,
    pub wired: &'t ChipPlan,
    /// The network's own copy is out of date until the turn ends.
    pub processor: Processor,
    /// The dice of this turn, once they have been asked for.
    pub rng: Option<Rng>,
    /// The devices, cells and slots that this turn's batches, `clr` and `lr` have gone through.
    pub reached: usize,
}

impl DeviceTick<'_> {
    #[inline(never)]
    pub fn run_chips(&mut self) {
        self.journal_inputs();
        for (index, wired) in self.plan.chips.iter().enumerate() {
            let is_due = match self.state.chips[index].processor.status {
                Status::Running => true,
                Status::Sleeping(until) => until <= self.tick,
                Status::Finished | Status::Faulted(_) => false,
            };
            if is_due && self.state.values[(wired.first_cell + ON) as usize] >= 1.0 {
                self.run_chip(index);
            }
        }
    }

    fn run_chip(&mut self, index: usize) {
        let before = self.state.chips[index].clone();
        let program = Arc::clone(&before.program);
        let is_journalled = self.state.journal.is_some();
        let processor = Processor { status: Status::Running, ..before.processor.clone() };
        let mut run = ChipRun {
            wired: &self.plan.chips[index],
            tick: self,
            processor,
            rng: None,
            reached: 0,
        };
        for _ in 0..LINES_PER_TICK {
            let line = run.processor.line;
            let Some(instruction) = program.instructions.get(line as usize) else {
                run.processor.status = Status::Finished;
                break;
            };
            let goes_on = run.execute(instruction).unwrap_or_else(|why| run.fail(line, why));
            if is_journalled {
                run.tick.state.chips[index].processor = run.processor.clone();
                run.tick.journal_line(index, line);
            }
            if !goes_on {
                break;
            }
        }
        let has_rolled = run.rng.is_some();
        let after = Chip { program, processor: run.processor };
        // A chip that ends a tick as it began it is only waiting, and lets its network sleep.
        let is_busy = has_rolled || !after.is_same(&before);
        self.state.is_restless |= is_busy && after.processor.status == Status::Running;
        self.state.chips[index] = after;
    }
}

impl ChipRun<'_, '_> {
    /// Returns whether the chip goes on to another line in this tick.
    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction) -> Result<bool, Fault> {
        self.processor.line += 1;
        match instruction {
            Instruction::Nothing => {}
            Instruction::Unary(function, to, a) => self.set(*to, function(self.value(a)?))?,
            Instruction::Binary(function, to, [a, b]) => {
                self.set(*to, function(self.value(a)?, self.value(b)?))?
            }
            Instruction::Ternary(function, to, [a, b, c]) => {
                self.set(*to, function(self.value(a)?, self.value(b)?, self.value(c)?))?
            }
            Instruction::Set(to, condition) => self.set(*to, self.holds(condition)?.into())?,
            Instruction::Branch(condition, target, jump) => {
                if self.holds(condition)? {
                    self.jump(self.value(target)?, *jump)?;
                }
            }
            Instruction::Yield => return Ok(false),
            Instruction::Sleep(seconds) => {
                let ticks =
                    libm::ceil(self.value(seconds)? * f64::from(self.tick.plan.rate)) as u64;
                self.processor.status =
                    Status::Sleeping(self.tick.tick + ticks.clamp(1, u32::MAX.into()));
                return Ok(false);
            }
            Instruction::Rare(rare) => {
                self.execute_rare(rare)?;
                return Ok(self.reached < REACH_PER_TICK);
            }
        }
        Ok(true)
    }

    /// Stops the chip for good in this line. Returns false, since it does not go on.
    #[cold]
    fn fail(&mut self, line: u32, mut why: Fault) -> bool {
        /// The cause may quote the program, and goes into an event, which must fit in one message.
        const MAX_CAUSE_BYTES: usize = 300;

        why.truncate(why.floor_char_boundary(MAX_CAUSE_BYTES));
        let ChipPlan { device, first_cell, .. } = *self.wired;
        self.tick.outside.report_chip_fault(
            &self.tick.plan.devices[device as usize].name,
            line + 1,
            &why,
        );
        self.tick.write(first_cell + ERROR, 1.0, Cause::Chip(device, line as u16));
        self.processor.line = line;
        self.processor.status = Status::Faulted(why.into());
        false
    }

    #[inline(always)]
    fn jump(&mut self, number: f64, jump: Jump) -> Result<(), Fault> {
        /// A jump beyond any program's end only finishes it.
        const FARTHEST: u32 = 1 << 20;

        let next = self.processor.line;
        let target = if jump == Jump::Relative { f64::from(next - 1) + number } else { number };
        if target.is_nan() || target < 0.0 {
            return Err(format!("there is no line {target} to jump to"));
        }
        if jump == Jump::Call {
            self.processor.registers[RETURN_ADDRESS] = next.into();
        }
        self.processor.line = (target as u32).min(FARTHEST);
        Ok(())
    }

    #[inline(always)]
    fn holds(&self, condition: &Condition) -> Result<bool, Fault> {
        match condition {
            Condition::Always => Ok(true),
            Condition::Compare(compare, [a, b, c]) => {
                Ok(compare(self.value(a)?, self.value(b)?, self.value(c)?))
            }
            Condition::IsSet(device, wanted) => Ok(self.find_device(*device)?.is_some() == *wanted),
            Condition::CannotLoad(device, field) => {
                self.has_field(*device, field, true).map(|has| !has)
            }
            Condition::CannotStore(device, field) => {
                self.has_field(*device, field, false).map(|has| !has)
            }
        }
    }

    #[inline(always)]
    pub fn value(&self, operand: &Operand) -> Result<f64, Fault> {
        match *operand {
            Operand::Number(number) => Ok(number),
            Operand::Register(register) => Ok(self.processor.registers[self.index_of(register)?]),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, value: f64) -> Result<(), Fault> {
        self.processor.registers[self.index_of(register)?] = value;
        Ok(())
    }

    #[inline(always)]
    pub fn index_of(&self, register: Register) -> Result<usize, Fault> {
        match register {
            Register::Direct(index) => Ok(index.into()),
            _ => self.look_up(register),
        }
    }

    #[cold]
    fn look_up(&self, register: Register) -> Result<usize, Fault> {
        match register {
            Register::Direct(index) => Ok(index.into()),
            Register::Indirect { first, depth } => {
                (0..depth).try_fold(first.into(), |index: usize, _| {
                    let number = self.processor.registers[index];
                    index_below(REGISTERS, number)
                        .ok_or_else(|| format!("there is no register {number}"))
                })
            }
            Register::Alias(alias) => match self.binding(alias)? {
                Binding::Register(index) => Ok(index.into()),
                Binding::Pin(_) | Binding::Housing => {
                    Err("an alias stands for a device, and not for a register".into())
                }
            },
        }
    }

    pub fn binding(&self, alias: u16) -> Result<Binding, Fault> {
        self.processor.aliases[usize::from(alias)]
            .ok_or_else(|| "an alias is used before its `alias` line has run".into())
    }
}

/// Takes a number for an index, without its fraction.
pub(super) fn index_below(bound: usize, number: f64) -> Option<usize> {
    (number >= 0.0 && number < bound as f64).then_some(number as usize)
}
