//! Declares the commands and their options.
//!
//! On a type that derives from clap, the doc comments are the help text and the field names are the
//! options' names, so users see any change to either.

mod arena;
mod clients;
mod ctl;
mod file;
mod hosting;
mod probing;
mod sweep;
mod tune;

use std::path::PathBuf;

pub(crate) use arena::{
    ArenaCommand, DesignsArgs, FieldArgs, MatchArgs, MatchupFitArgs, RatingsArgs, StrategiesArgs,
    TournamentArgs,
};
use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand};
pub(crate) use clients::ClientArgs;
pub(crate) use ctl::{CtlArgs, CtlCommand, TokenRole};
pub(crate) use file::{ArgumentError, parse};
pub(crate) use hosting::{HostingArgs, LogFormat, OutageScope, RunArgs, ServeArgs};
use orrery_scenario::Override;
pub(crate) use probing::{InspectArgs, TestArgs};
pub(crate) use sweep::{SweepArgs, Variation};
pub(crate) use tune::{SettingRange, Target, TuneArgs};

/// The store that `serve` and `ctl` use when none is named.
const DEFAULT_STORE: &str = "orrery.db";

const EXAMPLES: &str = "\
Examples:
  orrery run frontier --shards 3     an hour of galaxy, on three processes
  orrery serve frontier              in real time, with a link to the viewer
  orrery new my-galaxy               a commented scenario to edit
  orrery help run                    each command has examples of its own";

/// Simulates a galaxy of zones, with the same result on any number of processes.
#[derive(Parser)]
#[command(name = "orrery", version, after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: CliCommand,
}

#[derive(Subcommand)]
pub(crate) enum CliCommand {
    /// Run a scenario as fast as possible, and sum it up
    #[command(after_help = "Try: orrery run frontier --for 6h --set live=0 --report report.html")]
    Run(RunArgs),
    /// Serve a scenario to clients in real time, resuming or joining the world in its store
    #[command(after_help = "Try: orrery serve frontier --store world.db")]
    Serve(Box<ServeArgs>),
    /// Inspect and steer a stored world
    #[command(after_help = "Try: orrery ctl status --store world.db")]
    Ctl(CtlArgs),
    /// Play brains against each other, and fit the model of fights off screen
    #[command(subcommand, after_help = "Try: orrery arena brains")]
    Arena(ArenaCommand),
    /// Play a match, a folder of them or a stored world again, and name the first difference
    #[command(after_help = "Try: orrery replay world.db")]
    Replay(ReplayArgs),
    /// Validate a scenario, and say what it holds
    #[command(after_help = "Try: orrery check frontier --set zones=500")]
    Check(CheckArgs),
    /// Run scenarios' timelines, and check what they expect
    #[command(after_help = "Try: orrery test depot")]
    Test(TestArgs),
    /// Show a device, ship, fleet or system of a scenario or a stored world, at any time
    #[command(after_help = "Try: orrery inspect depot vendor --at 2m")]
    Inspect(InspectArgs),
    /// Run a scenario over seeds and settings, and compare the results
    #[command(
        after_help = "Try: orrery sweep frontier --set live=0 --seeds 1..8 --vary factions.0.toll=20,60"
    )]
    Sweep(SweepArgs),
    /// Search ranges of settings for the values that bring figures to their targets
    #[command(
        after_help = "Try: orrery tune frontier --set live=0 --range factions.0.toll=0..200 --target Azure.toll_income=2000"
    )]
    Tune(TuneArgs),
    /// Write a commented scenario and catalog to edit
    #[command(after_help = "Try: orrery new my-galaxy")]
    New(NewArgs),
    /// Print a design's grid, mass, power, heat, reach and damage
    #[command(after_help = "Try: orrery fit gunship")]
    Fit(FitArgs),
    /// Print a route with the fewest jumps between two systems
    #[command(after_help = "Try: orrery route Jita Amarr --map path/to/new-eden")]
    Route(RouteArgs),
    /// Print the JSON Schema of scenarios and catalogs, for an editor
    #[command(after_help = "Try: orrery schema > scenario.schema.json")]
    Schema,
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "Try: source <(orrery completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// A child process of `--shards`
    #[command(hide = true)]
    Shard {
        #[arg(long, default_value = "text")]
        log_format: LogFormat,
    },
}

impl CliCommand {
    /// Returns the format of the log. Only the commands that run shards take `--log-format`.
    pub fn log_format(&self) -> LogFormat {
        match self {
            CliCommand::Run(run) => run.hosting.log_format,
            CliCommand::Serve(serve) => serve.hosting.log_format,
            CliCommand::Shard { log_format } => *log_format,
            _ => LogFormat::Text,
        }
    }
}

#[derive(Args)]
pub(crate) struct ScenarioArgs {
    /// A TOML file, a folder with a scenario.toml, or a built-in such as frontier, traffic, battle or duel
    pub scenario: PathBuf,
    /// How long to simulate, from the world's start, such as 90s, 10m, 6h or 30d
    #[arg(long = "for", value_name = "DURATION", allow_hyphen_values = true)]
    length: Option<String>,
    /// Use this seed instead of the scenario's
    #[arg(long, value_name = "N", value_parser = seed())]
    seed: Option<u64>,
    /// A folder with a table of systems and a table of gates, instead of a generated galaxy
    #[arg(long, value_name = "DIR")]
    pub map: Option<PathBuf>,
    /// Set any key of the scenario or its catalog, such as ships=500 or galaxy.hop=1m
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<Override>,
}

impl ScenarioArgs {
    pub fn has_length(&self) -> bool {
        self.length.is_some()
    }

    /// Returns the overrides from `--set`, followed by those from `--seed` and `--for`.
    pub fn overrides(&self) -> Vec<Override> {
        let seed = self.seed.map(seed_override);
        let length = self.length.as_deref().map(length_override);
        self.set.iter().cloned().chain(seed).chain(length).collect()
    }
}

/// Makes the parser for a seed. A seed must fit in a TOML integer, which is an `i64`.
fn seed() -> RangedU64ValueParser {
    RangedU64ValueParser::new().range(..=i64::MAX as u64)
}

pub(crate) fn seed_override(seed: u64) -> Override {
    Override { option: format!("--seed {seed}"), key: "seed".into(), value: seed.to_string() }
}

fn length_override(length: &str) -> Override {
    // The value is quoted, so that a bare number is refused instead of taken for seconds.
    Override {
        option: format!("--for {length}"),
        key: "length".into(),
        value: format!("{length:?}"),
    }
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    pub scenario: ScenarioArgs,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(crate) struct NewArgs {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
}

#[derive(Args)]
pub(crate) struct FitArgs {
    /// A design of the catalog, such as fighter
    pub design: String,
    /// Take the catalog from this TOML file or built-in scenario
    #[arg(long, value_name = "SCENARIO")]
    pub scenario: Option<PathBuf>,
    /// Set any key of the catalog, such as catalog.designs.fighter.quality=0.9
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<Override>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(crate) struct RouteArgs {
    /// A system's name or id
    pub from: String,
    /// A system's name or id
    pub to: String,
    /// A folder with a table of systems and a table of gates
    #[arg(long, value_name = "DIR")]
    pub map: PathBuf,
    /// Name a file or a column of the map, such as map.from=origin
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<Override>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(crate) struct ReplayArgs {
    /// A .replay file, a folder of them, an SQLite file or a postgres:// URL
    #[arg(value_name = "PATH", required_unless_present = "store")]
    pub path: Option<String>,
    /// A store, as the other commands take it
    #[arg(long, value_name = "FILE|URL", conflicts_with = "path")]
    pub store: Option<String>,
    /// Where a match's scenario is, if it has moved
    #[arg(long, value_name = "FILE", conflicts_with = "store")]
    pub scenario: Option<PathBuf>,
    /// Write a page on which to watch the match
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

/// Parses the `KEY=VALUE` of a `--set`.
fn setting(text: &str) -> Result<Override, &'static str> {
    let parts = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
    let (key, value) = parts.ok_or("write KEY=VALUE, such as ships=500")?;
    Ok(Override {
        option: format!("--set {text}"),
        key: key.trim().into(),
        value: value.trim().into(),
    })
}
