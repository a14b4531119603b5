//! Chips in their housings: what each is wired to, its state, and when it runs.

mod access;
mod execution;
mod lints;
mod saved;
mod wiring;

use std::sync::Arc;

use orrery_model::{ConfigError, Name};
pub(crate) use saved::SavedChip;
use serde::{Deserialize, Serialize};
pub(crate) use wiring::{ChipPlan, Directory};

use crate::ic10::{Binding, REGISTERS, RETURN_ADDRESS, STACK_POINTER};
use crate::{Network, Program, Reading};

/// The most chips in all of a scenario's networks.
pub const MAX_CHIPS: usize = 2_000;
/// A chip that does not yield pauses after this many lines, of which blank ones count too.
const LINES_PER_TICK: usize = 128;
/// A chip also pauses once its lines have gone through this many devices, cells and slots in a tick.
const REACH_PER_TICK: usize = 10_000;
/// A housing has at least this many memory cells, which are its chip's stack.
pub(crate) const STACK_SIZE: usize = 512;
/// The offsets of a housing's cells from its first cell.
const ON: u32 = 0;
const ERROR: u32 = 2;

/// The values that any chip of a network can read and write through a cable.
pub(crate) type Channels = [f64; 8];

#[derive(Clone)]
pub(crate) struct Chip {
    pub program: Arc<Program>,
    pub processor: Processor,
}

/// All of a chip's state but its stack.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Processor {
    registers: [f64; REGISTERS],
    /// The index of the line that runs next.
    line: u32,
    /// What each alias that can change stands for.
    aliases: Vec<Option<Binding>>,
    status: Status,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Status {
    Running,
    /// It runs again in this device tick.
    Sleeping(u64),
    /// It has run past its last line.
    Finished,
    Faulted(Name),
}

/// Where a chip is in its program.
pub struct ChipPosition<'a> {
    /// The name of its housing.
    pub device: &'a Name,
    /// The line that runs next, or that the chip failed in. It is counted from 1.
    pub line: u32,
    pub text: &'a str,
    /// Such as "running", or "failed: ..." with the cause.
    pub status: String,
}

/// Processors give NaNs of different bits, so only one of them is ever stored.
pub(crate) fn canonical(number: f64) -> f64 {
    if number.is_nan() { f64::NAN } else { number }
}

pub(crate) fn are_same(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()))
}

impl Processor {
    fn is_same(&self, other: &Processor) -> bool {
        self.line == other.line
            && self.status == other.status
            && self.aliases == other.aliases
            && are_same(&self.registers, &other.registers)
    }

    /// Says in which line, and why, the chip in this housing has failed, if it has.
    pub fn describe_fault(&self, device: &str) -> Option<String> {
        let Status::Faulted(why) = &self.status else { return None };
        Some(format!("the chip in `{device}` has failed in line {}: {why}", self.line + 1))
    }
}

impl Chip {
    pub fn new(program: Arc<Program>) -> Chip {
        let processor = Processor {
            registers: [0.0; REGISTERS],
            line: 0,
            aliases: vec![None; program.aliases],
            status: Status::Running,
        };
        Chip { program, processor }
    }

    pub fn is_same(&self, other: &Chip) -> bool {
        Arc::ptr_eq(&self.program, &other.program) && self.processor.is_same(&other.processor)
    }

    /// Reads its registers and its line, under such names as `registers.r0`.
    pub fn read<'a>(&self) -> impl Iterator<Item = (String, Reading<'a>)> {
        let register = |(index, &value): (usize, &f64)| {
            let name = match index {
                STACK_POINTER => "registers.sp".into(),
                RETURN_ADDRESS => "registers.ra".into(),
                _ => format!("registers.r{index}"),
            };
            (name, Reading::Number(value))
        };
        let line = ("line".into(), Reading::Number(f64::from(self.processor.line + 1)));
        [line].into_iter().chain(self.processor.registers.iter().enumerate().map(register))
    }
}

impl Network {
    /// Gives a housing a new program, which starts with clear registers in the next tick that runs.
    /// The stack is kept.
    pub fn load_program(&mut self, device: &str, program: Program) -> Result<(), ConfigError> {
        let index = self.plan.find_chip(device)?;
        self.state.chips[index] = Chip::new(Arc::new(program));
        let error = self.plan.chips[index].first_cell + ERROR;
        if self.state.values[error as usize] != 0.0 {
            self.stimulate(crate::Cell(error), 0.0, crate::Cause::Client);
        }
        self.state.is_restless = true;
        Ok(())
    }

    /// The first tick in which a sleeping chip wakes. One that is switched off does not.
    pub(crate) fn next_waking(&self) -> Option<u64> {
        let waking = |(plan, chip): (&ChipPlan, &Chip)| match chip.processor.status {
            Status::Sleeping(until)
                if self.state.values[(plan.first_cell + ON) as usize] >= 1.0 =>
            {
                Some(until)
            }
            _ => None,
        };
        self.plan.chips.iter().zip(&self.state.chips).filter_map(waking).min()
    }

    /// The line that a chip runs next, counted from 1.
    pub fn next_line(&self, chip: usize) -> u32 {
        self.state.chips[chip].processor.line + 1
    }

    /// The lines of the program that a chip has now.
    pub fn program_lines(&self, chip: usize) -> std::str::Lines<'_> {
        self.state.chips[chip].program.source.lines()
    }

    pub fn chip_positions(&self) -> impl Iterator<Item = ChipPosition<'_>> {
        self.plan.chips.iter().zip(&self.state.chips).map(|(plan, Chip { program, processor })| {
            ChipPosition {
                device: &self.plan.devices[plan.device as usize].name,
                line: processor.line + 1,
                text: program.line(processor.line),
                status: match &processor.status {
                    Status::Running => "running".into(),
                    Status::Sleeping(until) => format!("asleep until device tick {until}"),
                    Status::Finished => "finished".into(),
                    Status::Faulted(why) => format!("failed: {why}"),
                },
            }
        })
    }
}
