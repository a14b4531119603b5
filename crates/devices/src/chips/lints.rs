//! Finds the lines of a program that would fail, or do nothing, in the network that it is wired to.

use super::ChipPlan;
use super::access::BUILT_IN_FIELDS;
use crate::NetworkPlan;
use crate::ic10::{
    Batch, Condition, DeviceOperand, FieldOperand, Instruction, Operand, RareInstruction, Variable,
};

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

impl NetworkPlan {
    /// Warns of the first such line.
    pub(super) fn lint_program(&self, chip: &ChipPlan) -> Option<String> {
        let instructions = &chip.program.instructions;
        // Such a program is written for pins that may be unset.
        let tests_pins = instructions.iter().any(|it| {
            matches!(
                it,
                Instruction::Set(_, Condition::IsSet(..))
                    | Instruction::Branch(Condition::IsSet(..), ..)
            )
        });
        let on_device = |device: DeviceOperand, variable, access| match device {
            DeviceOperand::Housing => self.lint_field(chip.device, variable, access),
            DeviceOperand::Pin(pin) => match chip.pins[usize::from(pin)] {
                Some(device) => self.lint_field(device, variable, access),
                None => (!tests_pins).then(|| format!("uses d{pin}, which `pins` leaves unset")),
            },
            _ => None,
        };
        (1..).zip(instructions).find_map(|(line, instruction): (u32, _)| {
            let Instruction::Rare(rare) = instruction else { return None };
            let mistake = match &**rare {
                RareInstruction::Load(_, device, it) => on_device(*device, it, Access::Read),
                RareInstruction::Store(device, it, _) => on_device(*device, it, Access::Write),
                RareInstruction::LoadBatch(_, batch, it, _) => {
                    self.lint_batch(batch, it, Access::Read)
                }
                RareInstruction::StoreBatch(batch, it, _) => {
                    self.lint_batch(batch, it, Access::Write)
                }
                _ => None,
            }?;
            let housing = &self.devices[chip.device as usize].name;
            Some(format!("line {line} of the chip in `{housing}` {mistake}"))
        })
    }

    /// Only the batch's first device is looked at, so that a large network is checked quickly.
    fn lint_batch(&self, batch: &Batch, variable: &Variable, access: Access) -> Option<String> {
        let Operand::Number(prefab) = batch.prefab else { return None };
        match self.directory.of_prefab(prefab).first() {
            None => Some("names a prefab that no device of its network has".into()),
            Some(&first) if batch.label.is_none() => self.lint_field(first, variable, access),
            Some(_) => None,
        }
    }

    fn lint_field(&self, device: u32, variable: &Variable, access: Access) -> Option<String> {
        let Variable { slot: None, field: FieldOperand::Named(field) } = variable else {
            return None;
        };
        if self.cell_of(device, field).is_some() {
            return None;
        }
        if BUILT_IN_FIELDS.contains(&&**field) {
            return (access == Access::Write)
                .then(|| format!("writes `{field}`, which can only be read"));
        }
        let device = &self.devices[device as usize].name;
        Some(format!("uses `{field}`, a field that device `{device}` lacks"))
    }
}
