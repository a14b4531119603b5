//! The options of `sweep`, and the parsers for lists of seeds and of values to try.

use std::path::PathBuf;

use clap::Args;
use orrery_scenario::Override;

use super::hosting::count;
use super::{ScenarioArgs, setting};

#[derive(Args)]
#[command(mut_arg("seed", |it| it.hide(true).conflicts_with("seeds")))]
pub(crate) struct SweepArgs {
    #[command(flatten)]
    pub scenario: ScenarioArgs,
    /// Such as 1..100, with both ends, or 3,5,8
    #[arg(long, value_name = "SEEDS", default_value = "1..10", value_parser = seeds)]
    pub seeds: Seeds,
    /// Try each of these values, such as factions.0.toll=20,80. Several keys are tried in every combination
    #[arg(long, value_name = "KEY=A,B", value_parser = variation)]
    pub vary: Vec<Variation>,
    /// A folder for each run's figures. Runs that it has already are not run again
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Run only this part of the seeds, counting from 0
    #[arg(long, value_name = "I", requires = "of", requires = "out")]
    pub index: Option<usize>,
    /// How many parts there are
    #[arg(long, value_name = "N", requires = "index", value_parser = count(1_000_000))]
    pub of: Option<usize>,
    /// Runs at a time [default: the cores]
    #[arg(long, value_name = "N", value_parser = count(256))]
    pub threads: Option<usize>,
    /// Write a page with the distributions side by side
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl SweepArgs {
    pub const MAX_RUNS: usize = 100_000;

    /// Returns the seeds to run. The hidden option `--seed` stands for a list of one.
    pub fn seeds(&self) -> Vec<u64> {
        match self.scenario.seed {
            Some(seed) => vec![seed],
            None => self.seeds.0.clone(),
        }
    }
}

/// The value of `--seeds`: at least one seed, in rising order and without repeats.
#[derive(Clone)]
pub(crate) struct Seeds(pub Vec<u64>);

/// The value of one `--vary`: an override of the same key for each value that is to be tried.
#[derive(Clone)]
pub(crate) struct Variation(pub Vec<Override>);

/// Parses seeds and inclusive ranges of seeds, which are separated by commas.
pub(super) fn seeds(text: &str) -> Result<Seeds, String> {
    let mut all = Vec::new();
    for part in text.split(',') {
        let (first, last) = ["..=", "..", "-"]
            .into_iter()
            .find_map(|dots| part.split_once(dots))
            .unwrap_or((part, part));
        let number =
            |end: &str| end.trim().parse::<i64>().ok().and_then(|it| u64::try_from(it).ok());
        let range = number(first).zip(number(last)).filter(|(first, last)| first <= last);
        let (first, last) = range.ok_or("write seeds as 1..100, the lower first, or as 3,5,8")?;
        if last - first >= (SweepArgs::MAX_RUNS - all.len()) as u64 {
            return Err(format!("use at most {} seeds", SweepArgs::MAX_RUNS));
        }
        all.extend(first..=last);
    }
    // A seed that was run twice would make the confidence intervals look narrower than they are.
    all.sort_unstable();
    all.dedup();
    Ok(Seeds(all))
}

/// Parses `KEY=A,B`. A comma inside brackets or quotes is part of a value.
fn variation(text: &str) -> Result<Variation, &'static str> {
    const FIX: &str = "write KEY=A,B, such as galaxy.hop=2m,5m";
    let Override { key, value, .. } = setting(text).map_err(|_| FIX)?;
    let mut depth = 0;
    let mut quote = None;
    let ends_value = |letter| {
        match (letter, quote) {
            (_, Some(open)) => quote = (letter != open).then_some(open),
            ('"' | '\'', None) => quote = Some(letter),
            ('[' | '{', None) => depth += 1,
            (']' | '}', None) => depth -= 1,
            (_, None) => return letter == ',' && depth == 0,
        }
        false
    };
    let to_override = |value: &str| Override {
        option: format!("--vary {key}={value}"),
        key: key.clone(),
        value: value.into(),
    };
    let values = Vec::from_iter(value.split(ends_value).map(str::trim).map(to_override));
    if key == "seed" {
        return Err("give seeds with --seeds");
    }
    if values.iter().any(|it| it.value.is_empty()) {
        return Err(FIX);
    }
    Ok(Variation(values))
}
