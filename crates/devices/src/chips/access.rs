//! The instructions that reach beyond a chip's registers: to its stack, to devices, and to the dice.

use std::ops::Range;

use super::execution::{ChipRun, Fault, index_below};
use super::{are_same, canonical};
use crate::ic10::{
    Batch, Binding, DeviceOperand, FIELDS, FieldOperand, Operand, PINS, RareInstruction,
    SLOT_FIELDS, STACK_POINTER, Variable, extract_bits, hash, insert_bits, name_of,
};
use crate::plan::{DevicePlan, DeviceRole, MAX_UNITS, Stack};
use crate::{Cause, MAX_PENDING, NetworkPlan};

/// The fields that a program can read of any device, and not write.
pub(super) const BUILT_IN_FIELDS: [&str; 6] =
    ["PrefabHash", "NameHash", "ReferenceId", "StackSize", "LineNumber", "Docked"];

impl<'t> ChipRun<'_, 't> {
    #[inline(never)]
    pub fn execute_rare(&mut self, instruction: &RareInstruction) -> Result<(), Fault> {
        use RareInstruction::*;

        let housing = self.wired.device;
        let top = self.processor.registers[STACK_POINTER];
        match instruction {
            CatchFire => Err("it ran `hcf`".into()),
            Random(to) => {
                let name = &self.plan_of(housing).name;
                let roll = self
                    .rng
                    .get_or_insert_with(|| self.tick.outside.dice(name, self.tick.tick))
                    .unit();
                self.set(*to, roll)
            }
            AliasRegister(alias, register) => {
                let binding = Binding::Register(self.index_of(*register)? as u8);
                self.processor.aliases[usize::from(*alias)] = Some(binding);
                Ok(())
            }
            AliasDevice(alias, device) => {
                let binding = self.pin(*device)?.map_or(Binding::Housing, Binding::Pin);
                self.processor.aliases[usize::from(*alias)] = Some(binding);
                Ok(())
            }
            ExtractBits(to, [source, start, length]) => self.set(
                *to,
                extract_bits(self.value(source)?, self.value(start)?, self.value(length)?)?,
            ),
            InsertBits(to, [field, start, length]) => {
                let target = self.value(&Operand::Register(*to))?;
                self.set(
                    *to,
                    insert_bits(
                        target,
                        self.value(field)?,
                        self.value(start)?,
                        self.value(length)?,
                    )?,
                )
            }
            Push(value) => {
                self.write(self.memory_cell(housing, top)?, self.value(value)?)?;
                self.processor.registers[STACK_POINTER] += 1.0;
                Ok(())
            }
            Pop(to) => {
                let value = self.read_memory(housing, top - 1.0)?;
                self.processor.registers[STACK_POINTER] -= 1.0;
                self.set(*to, value)
            }
            Peek(to) => self.set(*to, self.read_memory(housing, top - 1.0)?),
            Get(to, device, address) => {
                self.set(*to, self.read_memory(self.device(*device)?, self.value(address)?)?)
            }
            Put(device, address, value) => self.write(
                self.memory_cell(self.device(*device)?, self.value(address)?)?,
                self.value(value)?,
            ),
            Clear(device) => {
                let mut memory = self.memory_of(self.device(*device)?);
                self.reached += memory.len();
                memory.try_for_each(|cell| self.write(cell, 0.0))
            }
            Load(to, device, variable) => {
                let value = self.load(self.device(*device)?, variable)?;
                self.set(*to, value)
            }
            Store(device, variable, value) => {
                self.store(self.device(*device)?, variable, self.value(value)?)
            }
            LoadBatch(to, batch, variable, mode) => {
                let values = self.members(batch)?.map(|device| self.load(device, variable));
                let values: Vec<f64> = values.collect::<Result<_, _>>()?;
                self.set(*to, combine(&values, self.value(mode)?)?)
            }
            StoreBatch(batch, variable, value) => {
                let value = self.value(value)?;
                self.members(batch)?.try_for_each(|device| self.store(device, variable, value))
            }
            LoadReagent(to, device, mode, good) => {
                let device = self.device(*device)?;
                self.reached += self.stacks_of(device).len();
                self.set(*to, self.reagent(device, self.value(mode)?, self.value(good)?)?)
            }
            // A good is its own reagent.
            MapReagent(to, device, good) => {
                self.device(*device).and_then(|_| self.set(*to, self.value(good)?))
            }
            LoadChannel(to, device, field) => {
                self.set(*to, self.tick.state.channels[self.channel(*device, field)?])
            }
            StoreChannel(device, field, value) => {
                let value = canonical(self.value(value)?);
                let channel = self.channel(*device, field)?;
                let old = std::mem::replace(&mut self.tick.state.channels[channel], value);
                self.tick.state.is_restless |= !are_same(&[old], &[value]);
                Ok(())
            }
        }
    }

    fn plan_of(&self, device: u32) -> &'t DevicePlan {
        &self.tick.plan.devices[device as usize]
    }

    /// The number of the pin that an operand names. It is `None` for the housing or an id.
    fn pin(&self, operand: DeviceOperand) -> Result<Option<u8>, Fault> {
        let DeviceOperand::PinIn(register) = operand else {
            return Ok(if let DeviceOperand::Pin(pin) = operand { Some(pin) } else { None });
        };
        let number = self.value(&Operand::Register(register))?;
        index_below(PINS, number)
            .map(|pin| Some(pin as u8))
            .ok_or_else(|| format!("there is no pin {number}"))
    }

    /// Replaces an alias by what it stands for now.
    fn resolve(&self, operand: DeviceOperand) -> Result<DeviceOperand, Fault> {
        let DeviceOperand::Alias(alias) = operand else { return Ok(operand) };
        Ok(match self.binding(alias)? {
            Binding::Register(index) => {
                DeviceOperand::Id(Operand::Number(self.processor.registers[usize::from(index)]))
            }
            Binding::Pin(pin) => DeviceOperand::Pin(pin),
            Binding::Housing => DeviceOperand::Housing,
        })
    }

    /// Returns `None` for a pin that is not set, or an id that no device has.
    pub fn find_device(&self, operand: DeviceOperand) -> Result<Option<u32>, Fault> {
        let operand = self.resolve(operand)?;
        Ok(match (operand, self.pin(operand)?) {
            (_, Some(pin)) => self.wired.pins[usize::from(pin)],
            (DeviceOperand::Id(id), _) => {
                index_below(self.tick.plan.devices.len(), self.value(&id)? - 1.0)
                    .map(|it| it as u32)
            }
            _ => Some(self.wired.device),
        })
    }

    fn device(&self, operand: DeviceOperand) -> Result<u32, Fault> {
        if let Some(device) = self.find_device(operand)? {
            return Ok(device);
        }
        Err(match self.pin(self.resolve(operand)?)? {
            Some(pin) => format!("no device is on pin d{pin}"),
            None => "no device has that id".into(),
        })
    }

    fn members(&mut self, batch: &Batch) -> Result<impl Iterator<Item = u32> + use<'t>, Fault> {
        let plan: &'t NetworkPlan = self.tick.plan;
        let directory = &plan.directory;
        let prefab = self.value(&batch.prefab)?;
        let label = batch.label.as_ref().map(|it| self.value(it)).transpose()?;
        let of_prefab = directory.of_prefab(prefab);
        self.reached += of_prefab.len();
        Ok(of_prefab.iter().copied().filter(move |&device| {
            label.is_none_or(|it| it == f64::from(directory.labels[device as usize]))
        }))
    }

    fn memory_of(&self, device: u32) -> Range<u32> {
        let device = self.plan_of(device);
        device.first_memory..device.layout.cells.end
    }

    fn memory_cell(&self, device: u32, address: f64) -> Result<u32, Fault> {
        let memory = self.memory_of(device);
        let missing = || {
            format!(
                "device `{}` has no address {address} among its {} memory cells",
                self.plan_of(device).name,
                memory.len()
            )
        };
        index_below(memory.len(), address).map(|it| memory.start + it as u32).ok_or_else(missing)
    }

    fn read_memory(&self, device: u32, address: f64) -> Result<f64, Fault> {
        Ok(self.tick.state.values[self.memory_cell(device, address)? as usize])
    }

    /// Refuses what would halt the whole network, so that only the chip fails.
    fn write(&mut self, cell: u32, value: f64) -> Result<(), Fault> {
        let plan = self.tick.plan;
        let hearers = plan.hearers[cell as usize];
        if !value.is_finite() && self.plan_of(hearers.device).layout.role == DeviceRole::Custom {
            return Err(format!("`{}` cannot be set to {value}", plan.path_of_cell(cell)));
        }
        if (hearers.has_model || hearers.has_drivers)
            && self.tick.state.notices.len() >= MAX_PENDING / 10
        {
            return Err(format!(
                "it passed the limit of {} writes that wait to be heard",
                MAX_PENDING / 10
            ));
        }
        self.tick.write(
            cell,
            canonical(value),
            Cause::Chip(self.wired.device, (self.processor.line - 1) as u16),
        );
        Ok(())
    }

    fn field_name<'f>(&self, group: &str, field: &'f FieldOperand) -> Result<&'f str, Fault> {
        match field {
            FieldOperand::Named(name) => Ok(name),
            FieldOperand::Numbered(operand) => {
                let number = self.value(operand)?;
                name_of(group, number).ok_or_else(|| format!("no {group} has the number {number}"))
            }
        }
    }

    fn cell(&self, device: u32, field: &str) -> Result<u32, Fault> {
        self.tick.plan.cell_of(device, field).ok_or_else(|| self.lacks(device, field))
    }

    fn lacks(&self, device: u32, field: &str) -> Fault {
        if BUILT_IN_FIELDS.contains(&field) {
            return format!("`{field}` cannot be written");
        }
        format!("device `{}` has no field `{field}`", self.plan_of(device).name)
    }

    pub fn has_field(
        &self,
        device: DeviceOperand,
        field: &FieldOperand,
        is_read: bool,
    ) -> Result<bool, Fault> {
        let (Some(device), Ok(field)) = (self.find_device(device)?, self.field_name(FIELDS, field))
        else {
            return Ok(false);
        };
        Ok(self.tick.plan.cell_of(device, field).is_some()
            || (is_read && BUILT_IN_FIELDS.contains(&field)))
    }

    fn load(&mut self, device: u32, Variable { slot, field }: &Variable) -> Result<f64, Fault> {
        if let Some(slot) = slot {
            return self.load_slot(device, self.value(slot)?, self.field_name(SLOT_FIELDS, field)?);
        }
        let plan = self.tick.plan;
        let field = self.field_name(FIELDS, field)?;
        if let Some(cell) = plan.cell_of(device, field) {
            return Ok(self.tick.state.values[cell as usize]);
        }
        Ok(match field {
            "PrefabHash" => hash(&self.plan_of(device).prefab).into(),
            "NameHash" => plan.directory.labels[device as usize].into(),
            "ReferenceId" => (device + 1).into(),
            "StackSize" => self.memory_of(device).len() as f64,
            "LineNumber" if device == self.wired.device => (self.processor.line - 1).into(),
            "LineNumber" => {
                // The other chip can go to sleep in a new line without waking the network.
                self.tick.state.is_restless = true;
                plan.chip_in(device)
                    .map_or(0, |chip| self.tick.state.chips[chip].processor.line)
                    .into()
            }
            "Docked" => {
                self.tick.state.watches_berths = true;
                self.tick.outside.docked() as f64
            }
            _ => return Err(self.lacks(device, field)),
        })
    }

    fn store(
        &mut self,
        device: u32,
        Variable { slot, field }: &Variable,
        value: f64,
    ) -> Result<(), Fault> {
        let cell = match slot {
            Some(slot) => self.cell(
                device,
                &slot_field(self.value(slot)?, self.field_name(SLOT_FIELDS, field)?),
            )?,
            None => self.cell(device, self.field_name(FIELDS, field)?)?,
        };
        self.write(cell, value)
    }

    fn stacks_of(&self, device: u32) -> &[Stack] {
        let slots = &self.plan_of(device).layout.slots;
        &self.tick.state.slots[slots.start as usize..slots.end as usize]
    }

    fn hash_of(&self, stack: Stack) -> f64 {
        if stack.units > 0 { hash(&self.tick.plan.goods[stack.good as usize]).into() } else { 0.0 }
    }

    fn load_slot(&self, device: u32, slot: f64, field: &str) -> Result<f64, Fault> {
        let stacks = self.stacks_of(device);
        let missing = || format!("device `{}` has no slot {slot}", self.plan_of(device).name);
        let stack = stacks[index_below(stacks.len(), slot).ok_or_else(missing)?];
        Ok(match field {
            "Occupied" => (stack.units > 0).into(),
            "OccupantHash" | "PrefabHash" => self.hash_of(stack),
            "Quantity" => stack.units.into(),
            "MaxQuantity" => MAX_UNITS.into(),
            _ => {
                let cell = self.tick.plan.cell_of(device, &slot_field(slot, field));
                cell.map_or(0.0, |cell| self.tick.state.values[cell as usize])
            }
        })
    }

    /// No device has a recipe, so only its contents count.
    fn reagent(&self, device: u32, mode: f64, good: f64) -> Result<f64, Fault> {
        let stacks = self.stacks_of(device).iter().filter(|&&stack| self.hash_of(stack) == good);
        match index_below(4, mode) {
            Some(0 | 3) => Ok(stacks.map(|stack| u64::from(stack.units)).sum::<u64>() as f64),
            Some(_) => Ok(0.0),
            None => Err(format!("there is no reagent mode {mode}")),
        }
    }

    /// All of a network's devices are on one cable.
    fn channel(&self, device: DeviceOperand, field: &FieldOperand) -> Result<usize, Fault> {
        self.device(device)?;
        let field = self.field_name(FIELDS, field)?;
        let channel = field.strip_prefix("Channel").and_then(|digit| digit.parse().ok());
        channel
            .filter(|&it| it < self.tick.state.channels.len())
            .ok_or_else(|| format!("a cable has no `{field}`"))
    }
}

/// The name of the device's field that holds a slot's variable, such as `Slot0Open`.
fn slot_field(slot: f64, field: &str) -> String {
    format!("Slot{}{field}", slot as i64)
}

fn combine(values: &[f64], mode: f64) -> Result<f64, Fault> {
    let sum = values.iter().fold(0.0, |sum, value| sum + value);
    match index_below(4, mode) {
        Some(0) => Ok(sum / values.len() as f64),
        Some(1) => Ok(sum),
        Some(2) => {
            Ok(values.iter().fold(f64::INFINITY, |least, &it| if it < least { it } else { least }))
        }
        Some(_) => {
            Ok(values.iter().fold(f64::NEG_INFINITY, |most, &it| if it > most { it } else { most }))
        }
        None => Err(format!("there is no batch mode {mode}")),
    }
}
