//! A chip as it is saved and hashed.

use std::sync::Arc;

use orrery_model::Name;
use serde::{Deserialize, Serialize};

use super::{Chip, ChipPlan, Processor, Status, canonical};
use crate::{NetworkPlan, Program};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedChip {
    pub device: Name,
    /// The program, if it has replaced the scenario's.
    source: Option<String>,
    pub processor: Processor,
}

impl SavedChip {
    pub fn of(chip: &Chip, wired: &ChipPlan, plan: &NetworkPlan) -> SavedChip {
        let is_replaced = !Arc::ptr_eq(&chip.program, &wired.program);
        SavedChip {
            device: plan.devices[wired.device as usize].name.clone(),
            source: is_replaced.then(|| chip.program.source.clone()),
            processor: Processor {
                registers: chip.processor.registers.map(canonical),
                ..chip.processor.clone()
            },
        }
    }

    /// `chip` has the scenario's program.
    pub fn restore(&self, chip: &mut Chip) {
        chip.processor = self.processor.clone();
        match self.source.as_deref().map(Program::compile) {
            Some(Ok(program)) => chip.program = Arc::new(program),
            Some(Err(error)) => chip.processor.status = Status::Faulted(error.problem.into()),
            None => {}
        }
    }
}
