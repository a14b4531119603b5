//! The options of `tune`, and the parsers for its ranges and targets.

use clap::Args;
use orrery_model::Seconds;
use orrery_scenario::Override;

use super::hosting::count;
use super::sweep::{Seeds, seeds};
use super::{ScenarioArgs, setting};

#[derive(Args)]
#[command(mut_arg("seed", |it| it.hide(true).conflicts_with("range")))]
pub(crate) struct TuneArgs {
    #[command(flatten)]
    pub scenario: ScenarioArgs,
    /// A key to search, with whole numbers, decimals or durations, such as market.tax=0.0..0.3
    #[arg(long, value_name = "KEY=LOW..HIGH", required = true, value_parser = range)]
    pub range: Vec<SettingRange>,
    /// A figure of a sweep, a measure or a faction's figure, such as tolls=50000 or Gilt.systems=40
    #[arg(long, value_name = "FIGURE=VALUE", required = true, value_parser = target)]
    pub target: Vec<Target>,
    /// The seeds that each candidate is run on. As many later ones confirm the answer
    #[arg(long, value_name = "SEEDS", default_value = "1..4", value_parser = seeds)]
    pub seeds: Seeds,
    /// How many steps each range is cut into
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = count(1_000_000))]
    pub steps: usize,
    /// The most candidates to try
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = count(100_000))]
    pub candidates: usize,
    /// The share of its target by which a figure may miss
    #[arg(long, value_name = "SHARE", default_value_t = 0.05, value_parser = share)]
    pub tolerance: f64,
    /// Runs at a time [default: the cores]
    #[arg(long, value_name = "N", value_parser = count(256))]
    pub threads: Option<usize>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone)]
pub(crate) struct SettingRange {
    pub key: String,
    low: f64,
    high: f64,
    kind: NumberKind,
}

#[derive(Clone, Copy, PartialEq)]
enum NumberKind {
    Whole,
    Decimal,
    Duration,
}

#[derive(Clone)]
pub(crate) struct Target {
    pub figure: String,
    pub value: f64,
}

impl SettingRange {
    /// The same range with fractions, if it was written in whole numbers.
    pub fn with_fractions(&self) -> Option<SettingRange> {
        (self.kind == NumberKind::Whole)
            .then(|| SettingRange { kind: NumberKind::Decimal, ..self.clone() })
    }

    /// A setting that only a key which takes fractions accepts.
    pub fn fractional_setting(&self) -> Override {
        SettingRange { high: self.low + 1.0, kind: NumberKind::Decimal, ..self.clone() }
            .setting_at(1, 2)
    }

    /// A range of whole numbers has no more steps than numbers.
    pub fn steps(&self, wanted: usize) -> u32 {
        match self.kind {
            NumberKind::Whole => (self.high - self.low).min(wanted as f64) as u32,
            NumberKind::Decimal | NumberKind::Duration => wanted as u32,
        }
    }

    pub fn setting_at(&self, step: u32, steps: u32) -> Override {
        let exact = self.low + (self.high - self.low) * f64::from(step) / f64::from(steps);
        // Nine digits are finer than any step, and spare people such as 0.30000000000000004.
        let tidy: f64 = format!("{exact:.8e}").parse().expect("it is a number");
        let value = match self.kind {
            NumberKind::Whole => format!("{}", exact.round()),
            NumberKind::Decimal => format!("{tidy:?}"),
            NumberKind::Duration => format!("{tidy}s"),
        };
        Override {
            option: format!("--range {}, at {value}", self.key),
            key: self.key.clone(),
            value,
        }
    }
}

fn range(text: &str) -> Result<SettingRange, &'static str> {
    const FIX: &str = "write KEY=LOW..HIGH, such as factions.0.toll=0..200 or galaxy.hop=1m..10m";
    let Override { key, value, .. } = setting(text).map_err(|_| FIX)?;
    let ends: [&str; 2] = value.split_once("..").ok_or(FIX)?.into();
    let read = |end: &str| match (end.parse::<i64>(), end.parse::<f64>()) {
        (Ok(whole), _) => Some((whole as f64, NumberKind::Whole)),
        (_, Ok(decimal)) => decimal.is_finite().then_some((decimal, NumberKind::Decimal)),
        _ => end.parse().ok().map(|Seconds(seconds)| (seconds, NumberKind::Duration)),
    };
    let [Some((low, low_kind)), Some((high, high_kind))] = ends.map(|end| read(end.trim())) else {
        return Err(FIX);
    };
    if key == "seed" {
        return Err("give seeds with --seeds");
    }
    if low >= high {
        return Err("write the lower end first");
    }
    let kind = if low_kind == NumberKind::Whole { high_kind } else { low_kind };
    Ok(SettingRange { key, low, high, kind })
}

fn target(text: &str) -> Result<Target, &'static str> {
    const FIX: &str = "write FIGURE=VALUE, such as leader_share=0.35";
    let (figure, value) = text.rsplit_once('=').ok_or(FIX)?;
    let value = value.trim().parse().ok().filter(|it: &f64| it.is_finite()).ok_or(FIX)?;
    Ok(Target { figure: figure.trim().into(), value })
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("use a number from 0 to 1")
}
