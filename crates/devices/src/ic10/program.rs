//! Splits a program into lines and words, and compiles it.

use super::operands::Operands;
use super::symbols::Symbols;
use super::{Instruction, mnemonics};

/// A compiled IC10 program.
pub struct Program {
    pub(crate) source: String,
    /// One for each line of the source.
    pub(crate) instructions: Vec<Instruction>,
    /// How many aliases change their meaning as it runs.
    pub(crate) aliases: usize,
}

/// Why a program does not compile.
#[derive(Debug)]
pub struct SyntaxError {
    /// Counted from 1, as an editor does.
    pub line: usize,
    pub problem: String,
    pub fix: String,
}

/// What is wrong with a line, and how to mend it.
pub(super) struct Mistake(pub String, pub String);

impl Mistake {
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Mistake {
        Mistake(problem.into(), fix.into())
    }

    pub fn in_line(self, index: usize) -> SyntaxError {
        SyntaxError { line: index + 1, problem: self.0, fix: self.1 }
    }
}

impl Program {
    pub const MAX_BYTES: usize = 16 << 10;

    pub fn compile(source: &str) -> Result<Program, SyntaxError> {
        Program::check_size(source)?;
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let split = |(index, line)| words(line).map_err(|it| it.in_line(index));
        let lines: Vec<_> = source.lines().enumerate().map(split).collect::<Result<_, _>>()?;
        let symbols = Symbols::of(&lines)?;
        let compile = |(index, words): (usize, &Vec<&str>)| match words.split_first() {
            Some((mnemonic, words)) if !mnemonic.ends_with(':') => {
                mnemonics::compile(mnemonic, Operands::new(mnemonic, words, &symbols))
                    .map_err(|it| it.in_line(index))
            }
            _ => Ok(Instruction::Nothing),
        };
        let instructions = lines.iter().enumerate().map(compile).collect::<Result<_, _>>()?;
        Ok(Program { source: source.into(), instructions, aliases: symbols.changing_aliases })
    }

    /// The error names the line in which the limit is passed.
    pub fn check_size(source: &str) -> Result<(), SyntaxError> {
        if source.len() <= Program::MAX_BYTES {
            return Ok(());
        }
        let index = source.bytes().take(Program::MAX_BYTES).filter(|&it| it == b'\n').count();
        let problem =
            format!("the program is longer than the limit of {} KiB", Program::MAX_BYTES >> 10);
        Err(Mistake::new(problem, "share the work between several chips").in_line(index))
    }

    /// The text of a line, by its index.
    pub(crate) fn line(&self, index: u32) -> &str {
        self.source.lines().nth(index as usize).unwrap_or_default().trim()
    }
}

/// Splits a line at its spaces, and drops its comment. Neither counts between quotes.
fn words(line: &str) -> Result<Vec<&str>, Mistake> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    for (place, character) in line.char_indices().chain([(line.len(), '#')]) {
        is_quoted ^= character == '"';
        if is_quoted || !(character == '#' || character.is_whitespace()) {
            continue;
        }
        words.extend(Some(&line[start..place]).filter(|word| !word.is_empty()));
        if character == '#' {
            return Ok(words);
        }
        start = place + character.len_utf8();
    }
    Err(Mistake::new("a quote is not closed", "write such as HASH(\"name\")"))
}
