//! The subcommands of `ctl`, and their options.

use std::time::Duration;

use clap::{ArgGroup, Args, Subcommand, ValueEnum};

use super::DEFAULT_STORE;
use super::hosting::{duration, speed};

#[derive(Args)]
pub(crate) struct CtlArgs {
    #[command(subcommand)]
    pub verb: CtlCommand,
    /// An SQLite file or a postgres:// URL
    #[arg(long, global = true, value_name = "FILE|URL", default_value = DEFAULT_STORE)]
    #[arg(env = "ORRERY_STORE", hide_env_values = true)]
    pub store: String,
}

#[derive(Subcommand)]
pub(crate) enum CtlCommand {
    /// Show the tick, the shards, the checkpoints and any trouble
    Status {
        /// Print it as JSON
        #[arg(long)]
        json: bool,
    },
    /// Have a shard hand over its work and exit
    Drain {
        /// Its number, as `status` shows it
        shard: u64,
    },
    /// Move an actor, with the rest of its partition, to a shard
    Move {
        /// A zone's name, or an actor's id
        actor: String,
        /// Its number, as `status` shows it
        shard: u64,
    },
    /// Make a zone live
    Pin {
        /// Its name, or its actor's id
        zone: String,
        /// Put it off screen instead
        #[arg(long)]
        off: bool,
    },
    /// Let an actor out of quarantine, with all the mail that was held for it
    Release {
        /// A zone's name, or an actor's id
        actor: String,
        /// Withhold the message that it panicked on
        #[arg(long)]
        drop: bool,
    },
    /// Print an actor's state as JSON, with its held mail if it is in quarantine
    Export {
        /// A zone's name, or an actor's id
        actor: String,
    },
    /// Show a fleet's progress and when it will arrive, or steer it
    #[command(group(ArgGroup::new("steering")))]
    Fleet {
        /// Its id, as events and `ctl system` give it
        fleet: String,
        /// End its journey where it is
        #[arg(long, group = "steering")]
        cancel: bool,
        /// Send it to another system
        #[arg(long, value_name = "SYSTEM", group = "steering")]
        reroute: Option<String>,
        /// Grant its purse more credits
        #[arg(long, value_name = "CREDITS", group = "steering")]
        #[arg(value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
        top_up: Option<u64>,
        /// Answer its pending transit event
        #[arg(long, value_name = "CHOICE", group = "steering")]
        choose: Option<String>,
    },
    /// Show who owns a system, and the fleets that dwell there
    System {
        /// Its name, or its actor's id
        zone: String,
    },
    /// Stop the clock
    Pause,
    /// Go on after a pause or a halt
    Resume,
    /// Set how many simulated seconds are served in a real one
    Speed {
        /// From 0.01 to 1000000
        #[arg(value_parser = speed)]
        factor: f64,
    },
    /// Run some ticks, and pause
    Step {
        #[arg(default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
        ticks: u64,
    },
    /// Have a live zone step on only one tick in so many
    Dilate {
        /// Its name, or its actor's id
        zone: String,
        /// From 1 to 30
        #[arg(value_parser = clap::value_parser!(u32).range(1..=30))]
        factor: u32,
        /// In simulated time
        #[arg(long = "for", value_name = "DURATION", default_value = "1m", value_parser = duration)]
        lasts: Duration,
    },
    /// Print a token for the API
    Token {
        #[arg(long, default_value = "operator")]
        role: TokenRole,
        /// Whose it is: for a pilot, the player's name [default: the role]
        #[arg(long, value_name = "NAME", required_if_eq("role", "pilot"))]
        subject: Option<String>,
        /// How long it lasts
        #[arg(long = "for", value_name = "DURATION", default_value = "1d", value_parser = duration)]
        lasts: Duration,
        /// The server's, if it was given one [default: kept in the store]
        #[arg(long, value_name = "TEXT", env = "ORRERY_SECRET", hide_env_values = true)]
        secret: Option<String>,
    },
    /// Refuse tokens from now on, and close the connections that use them
    #[command(group(ArgGroup::new("which").required(true)))]
    Revoke {
        /// This one token
        #[arg(long, value_name = "TOKEN", group = "which")]
        token: Option<String>,
        /// All that this subject has been given so far: for a pilot, the player's name
        #[arg(long, value_name = "NAME", group = "which", requires = "role")]
        subject: Option<String>,
        /// The subject's role
        #[arg(long, requires = "subject", conflicts_with_all = ["token", "all"])]
        role: Option<TokenRole>,
        /// All that have been issued so far
        #[arg(long, group = "which")]
        all: bool,
    },
    /// Print the certificate that the server shows, for QUIC clients to trust
    Certificate,
    /// Take a checkpoint now
    Checkpoint,
    /// Copy the store, even while it runs
    Backup {
        /// A new SQLite file, or the URL of an empty PostgreSQL database
        target: String,
    },
    /// Make a new store that holds the world as it was at a tick
    #[command(group(ArgGroup::new("when").required(true)))]
    Restore {
        /// A new SQLite file, or the URL of an empty PostgreSQL database
        target: String,
        /// The first tick that will not have run
        #[arg(long, value_name = "N", group = "when")]
        tick: Option<u64>,
        /// The same, as simulated time from the world's start
        #[arg(long, value_name = "DURATION", value_parser = duration, group = "when")]
        at: Option<Duration>,
    },
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum TokenRole {
    Pilot,
    Observer,
    Operator,
}
