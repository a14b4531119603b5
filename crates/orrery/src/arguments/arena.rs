//! The subcommands of `arena`, and their options.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use orrery_arena::{Entrant, ReplayForm, Sprt};
use orrery_scenario::Override;

use super::hosting::{count, duration};
use super::sweep::{Seeds, seeds};
use super::{length_override, seed, setting};

#[derive(Subcommand)]
pub(crate) enum ArenaCommand {
    /// List the brains, one id to a line
    Brains,
    /// Play one match between two brains, and write its replay
    #[command(
        after_help = "Try: orrery arena match --brains kiter.v1,brawler.v1 --out matches --report match.html"
    )]
    Match(MatchArgs),
    /// Play each brain against each other, from both sides, and rate them
    #[command(
        after_help = "Try: orrery arena tournament --scenario duel,skirmish --brains doctrine.v1,kiter.v1 --seeds 1..100 --out cup"
    )]
    Tournament(TournamentArgs),
    /// Rate the matches in some folders together, such as the parts of a tournament
    Ratings(RatingsArgs),
    /// Fit the matchup model, which settles fights off screen, to fights in the arena
    #[command(after_help = "Try: orrery arena fit --scenario my-galaxy --out fit")]
    Fit(MatchupFitArgs),
    /// Play warships against each other at equal cost, and say who beats whom
    #[command(after_help = "Try: orrery arena designs --scenario my-galaxy")]
    Designs(DesignsArgs),
    /// Rate strategies, by giving each every faction of a galaxy in turn
    #[command(
        after_help = "Try: orrery arena strategies --strategies balanced,conqueror,merchant --seeds 1..20"
    )]
    Strategies(StrategiesArgs),
}

/// What is kept of each match.
#[derive(Clone, Copy, ValueEnum)]
enum ReplayChoice {
    /// The replay, compressed with Zstandard
    Compressed,
    /// The replay, as text
    Plain,
    /// Only the result
    None,
}

#[derive(Args)]
pub(crate) struct PlayingArgs {
    /// What to keep of each match
    #[arg(long, value_name = "FORM", default_value = "compressed")]
    replays: ReplayChoice,
    /// Fail a match in which one tick takes this long
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = timeout)]
    pub timeout: Duration,
}

impl PlayingArgs {
    pub fn form(&self) -> ReplayForm {
        match self.replays {
            ReplayChoice::Compressed => ReplayForm::Compressed,
            ReplayChoice::Plain => ReplayForm::Plain,
            ReplayChoice::None => ReplayForm::ResultOnly,
        }
    }
}

#[derive(Args)]
pub(crate) struct OverrideArgs {
    /// The longest that a match or a run lasts, such as 90s or 5m
    #[arg(long = "for", value_name = "DURATION", allow_hyphen_values = true)]
    length: Option<String>,
    /// Set any key of the scenario or its catalog, such as battle.gap_m=500
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<Override>,
}

impl OverrideArgs {
    pub fn overrides(&self) -> Vec<Override> {
        self.set.iter().cloned().chain(self.length.as_deref().map(length_override)).collect()
    }
}

#[derive(Args)]
pub(crate) struct MatchArgs {
    /// A TOML file, or a built-in: duel, pursuit, skirmish or fleets
    #[arg(long, default_value = "duel")]
    pub scenario: PathBuf,
    /// The first side's brain and the second's
    #[arg(long, value_name = "A,B", required = true, value_delimiter = ',', value_parser = entrant)]
    pub brains: Vec<Entrant>,
    /// Use this seed instead of the scenario's
    #[arg(long, value_name = "N", value_parser = seed())]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub changes: OverrideArgs,
    /// The folder for the replay
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub playing: PlayingArgs,
    /// Write a page on which to watch the match
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(crate) struct TournamentArgs {
    /// TOML files, or built-ins: duel, pursuit, skirmish or fleets
    #[arg(long, value_name = "A,B", default_value = "duel", value_delimiter = ',')]
    pub scenario: Vec<PathBuf>,
    /// Two or more ids. NAME=ID enters a brain under another name, as against itself
    #[arg(long, value_name = "A,B", required = true, value_delimiter = ',', value_parser = entrant)]
    pub brains: Vec<Entrant>,
    /// Such as 1..100, with both ends, or 3,5,8
    #[arg(long, value_name = "SEEDS", value_parser = seeds)]
    pub seeds: Seeds,
    #[command(flatten)]
    pub changes: OverrideArgs,
    /// The folder for the replays. Matches that it has already are not played again
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// With two brains, stop once it is clear whether the first leads by LOW Elo points or by HIGH
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = sprt, conflicts_with = "of")]
    pub sprt: Option<Sprt>,
    /// Play only this part of the matches, counting from 0
    #[arg(long, value_name = "I", requires = "of")]
    pub index: Option<usize>,
    /// How many parts there are
    #[arg(long, value_name = "N", requires = "index", value_parser = count(1_000_000))]
    pub of: Option<usize>,
    /// Matches at a time [default: the cores]
    #[arg(long, value_name = "N", value_parser = count(256))]
    pub threads: Option<usize>,
    #[command(flatten)]
    pub playing: PlayingArgs,
    #[command(flatten)]
    pub shown: StandingsOutputArgs,
    /// Play the matches that standard input asks for
    #[arg(long, hide = true)]
    pub worker: bool,
}

#[derive(Args)]
pub(crate) struct RatingsArgs {
    /// Folders that `tournament` or `match` wrote to
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
    #[command(flatten)]
    pub shown: StandingsOutputArgs,
}

#[derive(Args)]
pub(crate) struct StandingsOutputArgs {
    /// Write a page with the ratings
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Print the ratings and every result as JSON
    #[arg(long)]
    pub json: bool,
}

/// The options of the commands that fly single fights.
#[derive(Args)]
pub(crate) struct FieldArgs {
    /// Take the catalog and the other rules from this scenario
    #[arg(long, default_value = "duel")]
    pub scenario: PathBuf,
    /// Set any key of the scenario, such as catalog.designs.fighter.quality=0.9
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<Override>,
    /// [default: all that are armed and can fly]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub designs: Vec<String>,
    /// The brain that flies both sides [default: that of the scenario's first faction]
    #[arg(long, value_name = "ID")]
    pub brain: Option<String>,
    /// The most ships on a side
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = count(200))]
    pub ships: usize,
    /// Draws the fights
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = seed())]
    pub seed: u64,
    /// Fights at a time [default: the cores]
    #[arg(long, value_name = "N", value_parser = count(256))]
    pub threads: Option<usize>,
    /// Give up if no fight gets any further for this long
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = timeout)]
    pub timeout: Duration,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(crate) struct MatchupFitArgs {
    #[command(flatten)]
    pub field: FieldArgs,
    /// How many fights to fit on
    #[arg(long, value_name = "N", default_value_t = 16_000, value_parser = count(200_000))]
    pub fights: usize,
    /// How many other compositions to try the model on
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = count(2000))]
    pub held_out: usize,
    /// How many times each of those is flown from each start
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u16).range(2..=1000))]
    pub repeats: u16,
    /// Also fit on the live fights in a run's events
    #[arg(long, value_name = "FILE")]
    pub events: Vec<PathBuf>,
    /// The folder for matchup.toml and the fights. Those that it has already are not flown again
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}

#[derive(Args)]
pub(crate) struct DesignsArgs {
    #[command(flatten)]
    pub field: FieldArgs,
    /// How many fights each two designs have
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u32).range(6..=100_000))]
    pub fights: u32,
    /// A folder for the fights. Those that it has already are not flown again
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct StrategiesArgs {
    /// A scenario with an economy, whose factions are the seats
    #[arg(long, default_value = "marches")]
    pub scenario: PathBuf,
    /// Two or more of the scenario's strategies. NAME=STRATEGY enters one under another name
    #[arg(long, value_name = "A,B", required = true, value_delimiter = ',', value_parser = entrant)]
    pub strategies: Vec<Entrant>,
    /// Such as 1..20, with both ends, or 3,5,8
    #[arg(long, value_name = "SEEDS", value_parser = seeds)]
    pub seeds: Seeds,
    #[command(flatten)]
    pub changes: OverrideArgs,
    /// A folder for the results. Runs that it has already are not run again
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Runs at a time [default: the cores]
    #[arg(long, value_name = "N", value_parser = count(256))]
    pub threads: Option<usize>,
    #[command(flatten)]
    pub shown: StandingsOutputArgs,
}

fn timeout(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|it| *it >= Duration::from_millis(100))
        .ok_or("use 100ms or more".into())
}

/// Parses a brain's id, or `NAME=ID` to enter the brain under another name.
fn entrant(text: &str) -> Result<Entrant, &'static str> {
    let (name, brain) = text.split_once('=').unwrap_or((text, text));
    let name = name.trim();
    let brain = brain.trim();
    // A replay's file name holds two escaped names, which limits the length of each.
    let is_valid_name = (1..=36).contains(&name.len()) && !name.contains(char::is_control);
    if !is_valid_name || brain.is_empty() {
        return Err("write an id, or NAME=ID with a name of at most 36 bytes");
    }
    Ok(Entrant { name: name.to_owned(), brain: brain.to_owned() })
}

/// Parses `LOW,HIGH`: the two leads in Elo points between which a sequential test decides.
fn sprt(text: &str) -> Result<Sprt, &'static str> {
    const FIX: &str = "write two leads in Elo points, the lower first, such as 0,30";
    let elo = |lead: &str| lead.trim().parse::<f64>().ok().filter(|lead| lead.abs() <= 1000.0);
    let (low, high) = text.split_once(',').ok_or(FIX)?;
    match (elo(low), elo(high)) {
        (Some(low), Some(high)) if low < high => Ok(Sprt([low, high])),
        _ => Err(FIX),
    }
}
