//! Which instruction each mnemonic stands for, and which operands it takes.

use super::arithmetic::{comparison, function};
use super::names::{BATCH_MODES, REAGENT_MODES};
use super::operands::Operands;
use super::program::Mistake;
use super::symbols::Symbol;
use super::{
    Batch, Condition, DeviceOperand, Function, Instruction, Jump, Operand, RareInstruction,
    Variable,
};

pub(super) fn compile(mnemonic: &str, mut operands: Operands) -> Result<Instruction, Mistake> {
    let instruction = match mnemonic {
        "yield" => Instruction::Yield,
        "sleep" => Instruction::Sleep(operands.value()?),
        "define" | "alias" => naming(mnemonic, &mut operands)?,
        "j" => Instruction::Branch(Condition::Always, operands.value()?, Jump::Absolute),
        "jr" => Instruction::Branch(Condition::Always, operands.value()?, Jump::Relative),
        "jal" => Instruction::Branch(Condition::Always, operands.value()?, Jump::Call),
        _ => match function(mnemonic) {
            Some(Function::Unary(it)) => {
                Instruction::Unary(it, operands.register()?, operands.value()?)
            }
            Some(Function::Binary(it)) => {
                Instruction::Binary(it, operands.register()?, operands.values()?)
            }
            Some(Function::Ternary(it)) => {
                Instruction::Ternary(it, operands.register()?, operands.values()?)
            }
            None => match rare(mnemonic, &mut operands)? {
                Some(rare) => Instruction::Rare(Box::new(rare)),
                None => conditional(mnemonic, &mut operands)?,
            },
        },
    };
    operands.finish()?;
    Ok(instruction)
}

/// The symbols have these names already. Only an alias that changes is left for the chip to set.
fn naming(mnemonic: &str, operands: &mut Operands) -> Result<Instruction, Mistake> {
    let name = operands.word("a name")?;
    let meaning = operands.word("what the name stands for")?;
    let rare = match (mnemonic, operands.symbols.find(name), operands.symbols.find(meaning)) {
        ("alias", Some(Symbol::Changing(alias)), Some(Symbol::Register(it))) => {
            RareInstruction::AliasRegister(alias, it)
        }
        ("alias", Some(Symbol::Changing(alias)), Some(Symbol::Device(it))) => {
            RareInstruction::AliasDevice(alias, it)
        }
        ("alias", _, Some(Symbol::Changing(_))) => {
            return Err(Mistake::new(
                format!("`{meaning}` has more than one meaning"),
                "name the register or the pin itself",
            ));
        }
        _ => return Ok(Instruction::Nothing),
    };
    Ok(Instruction::Rare(Box::new(rare)))
}

fn rare(mnemonic: &str, operands: &mut Operands) -> Result<Option<RareInstruction>, Mistake> {
    use RareInstruction::*;

    Ok(Some(match mnemonic {
        "hcf" => CatchFire,
        "rand" => Random(operands.register()?),
        "ext" => ExtractBits(operands.register()?, operands.values()?),
        "ins" => InsertBits(operands.register()?, operands.values()?),
        "push" => Push(operands.value()?),
        "pop" => Pop(operands.register()?),
        "peek" => Peek(operands.register()?),
        "poke" => Put(DeviceOperand::Housing, operands.value()?, operands.value()?),
        "get" | "getd" => Get(operands.register()?, operands.device()?, operands.value()?),
        "put" | "putd" => Put(operands.device()?, operands.value()?, operands.value()?),
        "clr" | "clrd" => Clear(operands.device()?),
        "l" | "ld" => match (operands.register()?, operands.device_or_cable()?) {
            (register, (device, true)) => LoadChannel(register, device, operands.field()?),
            (register, (device, false)) => Load(register, device, variable(false, operands)?),
        },
        "s" | "sd" => match operands.device_or_cable()? {
            (device, true) => StoreChannel(device, operands.field()?, operands.value()?),
            (device, false) => Store(device, variable(false, operands)?, operands.value()?),
        },
        "ls" => Load(operands.register()?, operands.device()?, variable(true, operands)?),
        "ss" => Store(operands.device()?, variable(true, operands)?, operands.value()?),
        "lr" => LoadReagent(
            operands.register()?,
            operands.device()?,
            operands.value_of(REAGENT_MODES)?,
            operands.value()?,
        ),
        "rmap" => MapReagent(operands.register()?, operands.device()?, operands.value()?),
        // In these, `n` adds a name's hash, and a last `s` a slot.
        "lb" | "lbn" | "lbs" | "lbns" => LoadBatch(
            operands.register()?,
            batch(mnemonic.contains('n'), operands)?,
            variable(mnemonic.ends_with('s'), operands)?,
            operands.value_of(BATCH_MODES)?,
        ),
        "sb" | "sbn" | "sbs" => StoreBatch(
            batch(mnemonic.contains('n'), operands)?,
            variable(mnemonic.ends_with('s'), operands)?,
            operands.value()?,
        ),
        _ => return Ok(None),
    }))
}

fn variable(has_slot: bool, operands: &mut Operands) -> Result<Variable, Mistake> {
    Ok(Variable { slot: has_slot.then(|| operands.value()).transpose()?, field: operands.field()? })
}

fn batch(has_label: bool, operands: &mut Operands) -> Result<Batch, Mistake> {
    Ok(Batch { prefab: operands.value()?, label: has_label.then(|| operands.value()).transpose()? })
}

/// Compiles a mnemonic that is built round a condition's name, as `slt`, `blt`, `brlt` and `bltal` are.
fn conditional(mnemonic: &str, operands: &mut Operands) -> Result<Instruction, Mistake> {
    let named = |before: &str, after: &str| {
        mnemonic.strip_prefix(before)?.strip_suffix(after).filter(|name| is_condition(name))
    };
    if let Some(name) = named("s", "") {
        return Ok(Instruction::Set(operands.register()?, condition(name, operands)?));
    }
    let forms = [("b", "", Jump::Absolute), ("br", "", Jump::Relative), ("b", "al", Jump::Call)];
    let found =
        forms.into_iter().find_map(|(before, after, jump)| Some((named(before, after)?, jump)));
    let Some((name, jump)) = found else {
        let fix = "check its spelling; instructions are in lower case, and a label ends in a colon";
        return Err(Mistake::new(format!("`{mnemonic}` is not an instruction"), fix));
    };
    Ok(Instruction::Branch(condition(name, operands)?, operands.value()?, jump))
}

fn is_condition(name: &str) -> bool {
    ["dse", "dns", "dnvl", "dnvs"].contains(&name)
        || comparison(name.strip_suffix('z').unwrap_or(name)).is_some()
}

fn condition(name: &str, operands: &mut Operands) -> Result<Condition, Mistake> {
    match name {
        "dse" | "dns" => return Ok(Condition::IsSet(operands.device()?, name == "dse")),
        "dnvl" => return Ok(Condition::CannotLoad(operands.device()?, operands.field()?)),
        "dnvs" => return Ok(Condition::CannotStore(operands.device()?, operands.field()?)),
        _ => {}
    }
    // A last `z` puts a zero in the place of the second number.
    let has_zero = comparison(name).is_none();
    let (compare, count) =
        comparison(&name[..name.len() - usize::from(has_zero)]).expect("it is a condition");
    let mut numbers = [Operand::Number(0.0); 3];
    for place in (0..count).filter(|&place| !has_zero || place != 1) {
        numbers[place] = operands.value()?;
    }
    Ok(Condition::Compare(compare, numbers))
}
