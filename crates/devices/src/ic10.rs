//! IC10, the assembly language of Stationeers: from a program's text to its instructions.
//!
//! This module knows nothing of networks. [`crate::chips`] runs what it compiles.

mod arithmetic;
mod instruction;
mod mnemonics;
mod names;
mod operands;
mod program;
mod symbols;

pub(crate) use arithmetic::{extract_bits, insert_bits};
pub(crate) use instruction::*;
pub(crate) use names::{FIELDS, SLOT_FIELDS, hash, name_of};
pub use program::{Program, SyntaxError};
