//! Reads the words that follow a mnemonic, each as what its place calls for.

use orrery_model::ConfigError;

use super::names::{literal, number_in};
use super::program::Mistake;
use super::symbols::{Symbol, Symbols};
use super::{DeviceOperand, FieldOperand, Operand, Register};

pub(super) struct Operands<'a> {
    mnemonic: &'a str,
    words: &'a [&'a str],
    pub symbols: &'a Symbols<'a>,
}

impl<'a> Operands<'a> {
    pub fn new(mnemonic: &'a str, words: &'a [&'a str], symbols: &'a Symbols<'a>) -> Operands<'a> {
        Operands { mnemonic, words, symbols }
    }

    /// `wanted` says what the word should be, such as "a register".
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, Mistake> {
        let missing = || {
            Mistake::new(
                format!("`{}` has too few operands", self.mnemonic),
                format!("add {wanted}"),
            )
        };
        let (word, rest) = self.words.split_first().ok_or_else(missing)?;
        self.words = rest;
        Ok(word)
    }

    pub fn finish(self) -> Result<(), Mistake> {
        let Some(word) = self.words.first() else { return Ok(()) };
        let problem = format!("`{}` has too many operands", self.mnemonic);
        Err(Mistake::new(problem, format!("remove `{word}`, or put a # before a comment")))
    }

    fn refuse(&self, word: &str, wanted: &str) -> Mistake {
        let fix = match ConfigError::nearest(word, self.symbols.names()) {
            Some(near) if self.symbols.find(word).is_none() => format!("did you mean `{near}`?"),
            _ => format!("`{}` needs {wanted} here", self.mnemonic),
        };
        Mistake::new(format!("`{word}` is not {wanted}"), fix)
    }

    pub fn register(&mut self) -> Result<Register, Mistake> {
        let word = self.word("a register")?;
        match self.as_value(word) {
            Some(Operand::Register(register)) => Ok(register),
            _ => Err(self.refuse(word, "a register")),
        }
    }

    fn as_value(&self, word: &str) -> Option<Operand> {
        match self.symbols.find(word) {
            Some(Symbol::Label(line)) => Some(Operand::Number(line as f64)),
            Some(Symbol::Number(number)) => Some(Operand::Number(number)),
            Some(Symbol::Register(register)) => Some(Operand::Register(register)),
            Some(Symbol::Changing(alias)) => Some(Operand::Register(Register::Alias(alias))),
            Some(Symbol::Device(_)) => None,
            None => literal(word).map(Operand::Number),
        }
    }

    pub fn value(&mut self) -> Result<Operand, Mistake> {
        self.value_of("")
    }

    pub fn values<const N: usize>(&mut self) -> Result<[Operand; N], Mistake> {
        let mut values = [Operand::Number(0.0); N];
        for value in &mut values {
            *value = self.value()?;
        }
        Ok(values)
    }

    /// Reads a value, for which the names of one group come first. `Maximum`, for one, is in several.
    pub fn value_of(&mut self, group: &str) -> Result<Operand, Mistake> {
        const WANTED: &str = "a number, a register or a label";
        let word = self.word(WANTED)?;
        let named = number_in(group, word).map(Operand::Number);
        named.or_else(|| self.as_value(word)).ok_or_else(|| self.refuse(word, WANTED))
    }

    pub fn device(&mut self) -> Result<DeviceOperand, Mistake> {
        let word = self.word("a device")?;
        self.as_device(word)
    }

    /// Reads a device, and says whether it was followed by a connection, as in `db:0`.
    pub fn device_or_cable(&mut self) -> Result<(DeviceOperand, bool), Mistake> {
        let word = self.word("a device")?;
        let cabled =
            word.split_once(':').filter(|(_, connection)| connection.parse::<u8>().is_ok());
        Ok((self.as_device(cabled.map_or(word, |it| it.0))?, cabled.is_some()))
    }

    fn as_device(&self, word: &str) -> Result<DeviceOperand, Mistake> {
        match self.symbols.find(word) {
            Some(Symbol::Device(device)) => Ok(device),
            Some(Symbol::Changing(alias)) => Ok(DeviceOperand::Alias(alias)),
            _ => self
                .as_value(word)
                .map(DeviceOperand::Id)
                .ok_or_else(|| self.refuse(word, "a device")),
        }
    }

    /// A scenario names its devices' fields freely, so any plain word can be one.
    pub fn field(&mut self) -> Result<FieldOperand, Mistake> {
        let word = self.word("a field")?;
        let is_plain = word.starts_with(char::is_alphabetic) && !word.contains(['.', '(']);
        match self.symbols.find(word) {
            None | Some(Symbol::Label(_) | Symbol::Device(_)) if is_plain => {
                Ok(FieldOperand::Named(word.into()))
            }
            _ => self
                .as_value(word)
                .map(FieldOperand::Numbered)
                .ok_or_else(|| self.refuse(word, "a field")),
        }
    }
}
