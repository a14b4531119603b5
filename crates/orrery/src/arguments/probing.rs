//! The options of `test` and `inspect`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use orrery_scenario::Override;

use super::hosting::{count, duration};
use super::sweep::{Seeds, seeds};
use super::{ScenarioArgs, setting};

#[derive(Args)]
pub(crate) struct TestArgs {
    /// Scenario files, folders of them, or built-ins
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Such as 1..20, with both ends, or 3,5,8 [default: each scenario's own]
    #[arg(long, alias = "seed", value_name = "SEEDS", value_parser = seeds)]
    pub seeds: Option<Seeds>,
    /// Set any key of each scenario or its catalog
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<Override>,
    /// Runs at a time [default: the cores]
    #[arg(long, value_name = "N", value_parser = count(256))]
    pub threads: Option<usize>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(
    mut_arg("scenario", |it| it.index(1).value_name("WORLD").help("A scenario, as `run` takes it, or a store: an SQLite file or a postgres:// URL")),
    mut_arg("length", |it| it.hide(true))
)]
pub(crate) struct InspectArgs {
    #[command(flatten)]
    pub world: ScenarioArgs,
    /// A device, fleet or system by name, anything by id, or a path such as valve.Open [default: a list of them]
    #[arg(index = 2)]
    pub thing: Option<String>,
    /// When to look, such as 90s [default: the end]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub at: Option<Duration>,
    /// The same, as a tick
    #[arg(long, value_name = "N", conflicts_with = "at", value_parser = clap::value_parser!(u64).range(..1 << 48))]
    pub tick: Option<u64>,
    /// How many of its latest journal entries or events to show
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = count(1_000_000))]
    pub history: usize,
    /// Step the network of a device forward and back, by commands from standard input
    #[arg(long, short, requires = "thing", conflicts_with_all = ["json", "history"])]
    pub interactive: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}
