//! The options of the commands that run shards.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use orrery_model::Seconds;

use super::{ClientArgs, DEFAULT_STORE, ScenarioArgs};

const DURABILITY: &str = "Durability";

#[derive(Args)]
pub(crate) struct RunArgs {
    #[command(flatten)]
    pub hosting: HostingArgs,
    /// Write a page with the map over time, trade, prices, battles and the event log
    #[arg(long, value_name = "FILE", conflicts_with = "retain_events")]
    pub report: Option<PathBuf>,
    /// Write CSV files of stations, hauls, ships, factions and battles into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "retain_events")]
    pub tables: Option<PathBuf>,
    /// Keep the world in an SQLite file or at a postgres:// URL, and resume it from there
    #[arg(long, value_name = "FILE|URL", help_heading = DURABILITY)]
    pub store: Option<String>,
}

#[derive(Args)]
#[command(mut_arg("length", |it| it.help("Stop at this simulated time, from the world's start [default: never]")))]
pub(crate) struct ServeArgs {
    #[command(flatten)]
    pub hosting: HostingArgs,
    /// An SQLite file, or a postgres:// URL that shards on many machines share
    #[arg(long, value_name = "FILE|URL", env = "ORRERY_STORE", hide_env_values = true)]
    #[arg(default_value = DEFAULT_STORE, help_heading = DURABILITY)]
    pub store: String,
    /// Simulated seconds in a real one [default: as stored, or 1]
    #[arg(long, value_name = "FACTOR", value_parser = speed)]
    pub speed: Option<f64>,
    /// What is caught up with, after the world was down
    #[arg(long, value_name = "SCOPE", default_value = "journeys", help_heading = DURABILITY)]
    pub outage: OutageScope,
    /// How long the world must have been down for that
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration)]
    #[arg(help_heading = DURABILITY)]
    pub outage_after: Duration,
    /// Let a zone that cannot keep real time slow the whole galaxy, instead of only itself
    #[arg(long, env = "ORRERY_NO_DILATION")]
    pub no_dilation: bool,
    /// A TOML file of these options. Flags and ORRERY_* variables come before it
    #[arg(long, value_name = "FILE", env = "ORRERY_CONFIG")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub clients: ClientArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum OutageScope {
    /// Fleets travel on; all else waits
    Journeys,
    /// All but the live zones goes on
    World,
    /// The world goes on from where it stopped
    Off,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    /// An object on each line
    Json,
}

#[derive(Args)]
pub(crate) struct HostingArgs {
    #[command(flatten)]
    pub scenario: ScenarioArgs,
    /// Shard processes on this machine
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(64))]
    pub shards: usize,
    /// Worker threads in each shard [default: the cores, shared among the shards; 1 or 2 to run a small galaxy that is all off screen]
    #[arg(long, value_name = "N", value_parser = count(256))]
    pub threads: Option<usize>,
    /// Write every event since tick 0 to this file, as JSON Lines
    #[arg(long, value_name = "FILE", conflicts_with = "retain_events")]
    pub events: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// How to write what goes to standard error
    #[arg(long, value_name = "FORMAT", env = "ORRERY_LOG_FORMAT", default_value = "text")]
    pub log_format: LogFormat,
    /// Name an actor whose turn takes longer than this
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration)]
    pub watchdog: Duration,
    /// Print each tick reached, for benchmarks to time
    #[arg(long, hide = true)]
    pub trace_ticks: bool,

    /// The most work that a recovery should redo [default: 30s for run, 1s for serve]
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = DURABILITY)]
    pub replay_budget: Option<Duration>,
    /// Simulated time that `ctl restore` can go back, beyond the last two checkpoints [default: as stored, or 0s]
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = DURABILITY)]
    pub retain: Option<Duration>,
    /// Simulated time for which events are stored, or `forever` [default: as stored, or forever]
    #[arg(long, value_name = "DURATION", value_parser = event_retention, help_heading = DURABILITY)]
    pub retain_events: Option<EventRetention>,
    /// How long a silent shard is waited for
    #[arg(long, value_name = "DURATION", default_value = "2s", value_parser = lease)]
    #[arg(help_heading = DURABILITY)]
    pub lease: Duration,
    /// Go on from a store that other rules left unsealed. Its last moments may play out differently
    #[arg(long, help_heading = DURABILITY)]
    pub open_unsealed: bool,
    /// Give a stored world this content, if it differs and the world can take it
    #[arg(long, env = "ORRERY_UPGRADE", help_heading = DURABILITY)]
    pub upgrade: bool,
    /// List what this build and content would change in the stored world, and change nothing
    #[arg(long, help_heading = DURABILITY)]
    pub dry_run: bool,
    /// By which shards know each other [default: certificates kept in the store]
    #[arg(long, value_name = "TEXT", env = "ORRERY_PEER_SECRET", help_heading = DURABILITY)]
    #[arg(hide_env_values = true, hide_default_value = true)]
    pub peer_secret: Option<String>,
    /// The UDP address for other shards [default: a free port, on the way to the database]
    #[arg(long, value_name = "IP:PORT", env = "ORRERY_PEER_LISTEN", help_heading = DURABILITY)]
    pub peer_listen: Option<SocketAddr>,
    /// What other shards dial, if not that address
    #[arg(long, value_name = "HOST[:PORT]", env = "ORRERY_PEER_ADVERTISE", help_heading = DURABILITY)]
    pub peer_advertise: Option<String>,
}

/// The value of `--retain-events`: how long events are stored, or `None` to keep them for ever.
#[derive(Clone, Copy)]
pub(crate) struct EventRetention(pub Option<Duration>);

fn event_retention(text: &str) -> Result<EventRetention, String> {
    if text == "forever" {
        return Ok(EventRetention(None));
    }
    Ok(EventRetention(Some(duration(text)?)))
}

/// Makes a parser for a whole number from 1 to `max`.
pub(super) fn count(max: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=max)
}

pub(super) fn duration(text: &str) -> Result<Duration, String> {
    text.parse().map(|Seconds(seconds)| Duration::from_secs_f64(seconds))
}

fn lease(text: &str) -> Result<Duration, String> {
    let allowed = Duration::from_millis(500)..=Duration::from_secs(600);
    let lease = duration(text)?;
    if !allowed.contains(&lease) {
        return Err("use 500ms to 10m".into());
    }
    Ok(lease)
}

pub(super) fn speed(text: &str) -> Result<f64, &'static str> {
    let factor = text.trim_end_matches('x').parse().ok();
    factor.filter(|it| (0.01..=1e6).contains(it)).ok_or("use a number from 0.01 to 1000000")
}
