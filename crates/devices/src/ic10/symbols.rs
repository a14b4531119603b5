//! The names that a program gives: labels, definitions and aliases.

use std::collections::BTreeMap;

use super::names::literal;
use super::program::Mistake;
use super::{DeviceOperand, PINS, REGISTERS, RETURN_ADDRESS, Register, STACK_POINTER, SyntaxError};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symbol {
    /// The index of its line.
    Label(usize),
    Number(f64),
    Register(Register),
    Device(DeviceOperand),
    /// An alias that must be looked up as the program runs, by its index among such aliases.
    Changing(u16),
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    by_name: BTreeMap<&'a str, Symbol>,
    pub changing_aliases: usize,
}

impl<'a> Symbols<'a> {
    /// A name holds in the whole program, even above the line that gives it.
    pub fn of(lines: &[Vec<&'a str>]) -> Result<Symbols<'a>, SyntaxError> {
        let mut symbols = Symbols::default();
        for (index, words) in lines.iter().enumerate() {
            let added = match words[..] {
                ["define", name, value] => symbols.define(name, value),
                ["alias", name, target] => symbols.alias(name, target),
                [first, ref rest @ ..] => match (first.strip_suffix(':'), rest) {
                    (Some(label), []) => symbols.add(label, Symbol::Label(index)),
                    (Some(label), _) => Err(Mistake::new(
                        format!("the label `{label}` is not alone in its line"),
                        "move the rest to the next line",
                    )),
                    (None, _) => Ok(()),
                },
                [] => Ok(()),
            };
            added.map_err(|it| it.in_line(index))?;
        }
        Ok(symbols)
    }

    /// Looks up a name of the program's own, a register or a pin.
    pub fn find(&self, word: &str) -> Option<Symbol> {
        let built_in =
            || register(word).map(Symbol::Register).or_else(|| device(word).map(Symbol::Device));
        self.by_name.get(word).copied().or_else(built_in)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().copied()
    }

    fn add(&mut self, name: &'a str, symbol: Symbol) -> Result<(), Mistake> {
        if name.is_empty() || name.parse::<f64>().is_ok_and(f64::is_finite) {
            return Err(Mistake::new(
                format!("`{name}` cannot be a name"),
                "begin it with a letter",
            ));
        }
        match self.by_name.insert(name, symbol) {
            Some(_) => Err(Mistake::new(
                format!("`{name}` has been given a meaning already"),
                "rename one",
            )),
            None => Ok(()),
        }
    }

    fn define(&mut self, name: &'a str, word: &str) -> Result<(), Mistake> {
        let value = match self.find(word) {
            Some(Symbol::Number(value)) => Some(value),
            _ => literal(word),
        };
        let mistake = || {
            Mistake::new(
                format!("`{word}` is not a number"),
                "name a register with `alias` instead",
            )
        };
        self.add(name, Symbol::Number(value.ok_or_else(mistake)?))
    }

    /// An alias that only ever has one meaning is replaced by it, and costs nothing as the program runs.
    fn alias(&mut self, name: &'a str, word: &str) -> Result<(), Mistake> {
        let fixed = match self.find(word) {
            Some(
                symbol @ (Symbol::Register(Register::Direct(_))
                | Symbol::Device(DeviceOperand::Pin(_) | DeviceOperand::Housing)),
            ) => Some(symbol),
            Some(Symbol::Register(_) | Symbol::Device(_)) => None,
            _ => {
                let problem = format!("`{word}` is neither a register nor a pin");
                return Err(Mistake::new(problem, "use r0 to r15, sp, ra, d0 to d5 or db"));
            }
        };
        let changing = Symbol::Changing(self.changing_aliases as u16);
        let symbol = match (self.by_name.get(name), fixed) {
            (Some(Symbol::Changing(_)), _) => return Ok(()),
            (Some(earlier), Some(fixed)) if *earlier == fixed => return Ok(()),
            (Some(Symbol::Register(_) | Symbol::Device(_)), _) => {
                self.by_name.remove(name);
                changing
            }
            _ => fixed.unwrap_or(changing),
        };
        self.changing_aliases += usize::from(symbol == changing);
        self.add(name, symbol)
    }
}

fn index_below(bound: usize, digits: &str) -> Option<u8> {
    let is_plain = digits.bytes().all(|it| it.is_ascii_digit());
    digits.parse().ok().filter(|&it| is_plain && usize::from(it) < bound)
}

fn register(word: &str) -> Option<Register> {
    match word {
        "sp" => return Some(Register::Direct(STACK_POINTER as u8)),
        "ra" => return Some(Register::Direct(RETURN_ADDRESS as u8)),
        _ => {}
    }
    let digits = word.trim_start_matches('r');
    let first = index_below(REGISTERS, digits)?;
    match u8::try_from(word.len() - digits.len()).ok()?.checked_sub(1)? {
        0 => Some(Register::Direct(first)),
        depth => Some(Register::Indirect { first, depth }),
    }
}

fn device(word: &str) -> Option<DeviceOperand> {
    match word.strip_prefix('d')? {
        "b" => Some(DeviceOperand::Housing),
        rest if rest.starts_with('r') => register(rest).map(DeviceOperand::PinIn),
        digits => index_below(PINS, digits).map(DeviceOperand::Pin),
    }
}
