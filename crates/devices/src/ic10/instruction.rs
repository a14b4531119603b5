//! A line of a program, once its names have been looked up.

use orrery_model::Name;
use serde::{Deserialize, Serialize};

/// These are `r0` to `r15`, and then `sp` and `ra`.
pub(crate) const REGISTERS: usize = 18;
pub(crate) const STACK_POINTER: usize = 16;
pub(crate) const RETURN_ADDRESS: usize = 17;
pub(crate) const PINS: usize = 6;

/// A register, as a program names it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Register {
    Direct(u8),
    /// `rr0` is the register whose number is in `r0`, at a depth of 1.
    Indirect {
        first: u8,
        depth: u8,
    },
    /// An alias whose meaning changes as the program runs, by its index among such aliases.
    Alias(u16),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operand {
    Register(Register),
    Number(f64),
}

/// A device, as a program names it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DeviceOperand {
    /// `db`, which is the chip's own housing.
    Housing,
    Pin(u8),
    /// `dr0` is the pin whose number is in `r0`.
    PinIn(Register),
    /// The device that has this `ReferenceId`.
    Id(Operand),
    Alias(u16),
}

/// What an alias stands for at one moment.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Binding {
    Register(u8),
    Pin(u8),
    Housing,
}

/// A field of a device or of a slot: by its name, or by the number that the language has for it.
pub(crate) enum FieldOperand {
    Named(Name),
    Numbered(Operand),
}

#[derive(Clone, Copy)]
pub(crate) enum Function {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    Ternary(fn(f64, f64, f64) -> f64),
}

pub(crate) type Comparison = fn(f64, f64, f64) -> bool;

pub(crate) enum Condition {
    Always,
    Compare(Comparison, [Operand; 3]),
    /// Holds if whether the device exists is as given.
    IsSet(DeviceOperand, bool),
    CannotLoad(DeviceOperand, FieldOperand),
    CannotStore(DeviceOperand, FieldOperand),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Jump {
    Absolute,
    Relative,
    /// An absolute jump that leaves the next line's number in `ra`.
    Call,
}

/// A field of a device, or of one of its slots.
pub(crate) struct Variable {
    pub slot: Option<Operand>,
    pub field: FieldOperand,
}

/// The devices of one prefab, and perhaps of one label.
pub(crate) struct Batch {
    pub prefab: Operand,
    pub label: Option<Operand>,
}

pub(crate) enum Instruction {
    /// A blank line, a comment, a label or a definition.
    Nothing,
    Unary(fn(f64) -> f64, Register, Operand),
    Binary(fn(f64, f64) -> f64, Register, [Operand; 2]),
    Ternary(fn(f64, f64, f64) -> f64, Register, [Operand; 3]),
    Set(Register, Condition),
    Branch(Condition, Operand, Jump),
    Yield,
    Sleep(Operand),
    Rare(Box<RareInstruction>),
}

/// The instructions that are kept out of the interpreter's inner loop.
pub(crate) enum RareInstruction {
    CatchFire,
    Random(Register),
    AliasRegister(u16, Register),
    AliasDevice(u16, DeviceOperand),
    ExtractBits(Register, [Operand; 3]),
    InsertBits(Register, [Operand; 3]),
    Push(Operand),
    Pop(Register),
    Peek(Register),
    /// Reads the memory cell at an address.
    Get(Register, DeviceOperand, Operand),
    /// Writes the second operand at the address of the first.
    Put(DeviceOperand, Operand, Operand),
    Clear(DeviceOperand),
    Load(Register, DeviceOperand, Variable),
    Store(DeviceOperand, Variable, Operand),
    /// The operand says how to combine the devices' values.
    LoadBatch(Register, Batch, Variable, Operand),
    StoreBatch(Batch, Variable, Operand),
    /// The operands are the reagent mode and the good's hash.
    LoadReagent(Register, DeviceOperand, Operand, Operand),
    MapReagent(Register, DeviceOperand, Operand),
    LoadChannel(Register, DeviceOperand, FieldOperand),
    StoreChannel(DeviceOperand, FieldOperand, Operand),
}
