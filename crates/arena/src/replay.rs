//! The replay file: JSON Lines, with a header, a line for each tick, and the result. It may be compressed.

mod file;

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

pub use file::ReplayForm;
pub(crate) use file::write_file;
use file::{last_line, open_text};
use orrery_kernel::{Digest, Id};
use orrery_model::{Action, PilotCommand, Vec2};
use orrery_scenario::BadInput;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::match_run::SIDES;
use crate::{MatchOutcome, MatchRun, Origin};

const FORMAT: u32 = 1;
/// The limit on a line's length, within which a tick of a million ships would fit.
const MAX_LINE_BYTES: u64 = 256 << 20;

/// The first line of a replay, which says what was played and by what program.
#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    /// The version of the replay format.
    orrery_replay: u32,
    /// The version of the rules that the match was played under.
    pub rules: u32,
    pub scenario: Origin,
    pub seed: u64,
    pub sides: [Entrant; 2],
    pub host: ReplayHost,
    /// This is false if the file holds only the match's result.
    #[serde(default = "always")]
    pub has_ticks: bool,
}

fn always() -> bool {
    true
}

/// A brain as it is entered in a match or a tournament.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entrant {
    /// The name that the entrant is rated under. It is the brain's id, unless the user gave another.
    pub name: String,
    pub brain: String,
}

/// The program and the machine that played the match. A replay plays back on any host.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ReplayHost {
    pub release: String,
    pub revision: String,
    pub os: String,
    pub arch: String,
    /// The [`orrery_lab::program_hash`]. It is empty in replays from before it was recorded.
    #[serde(default)]
    pub program: String,
}

impl Header {
    pub fn new(scenario: &Origin, seed: u64, sides: [Entrant; 2], host: &ReplayHost) -> Header {
        let scenario = scenario.clone();
        let rules = orrery_galaxy::RULES;
        let host = host.clone();
        Header { orrery_replay: FORMAT, rules, scenario, seed, sides, host, has_ticks: true }
    }

    /// Says what keeps two matches from being rated together, if anything does.
    pub(super) fn clash_with(&self, other: &Header) -> Option<&'static str> {
        let own = &self.scenario;
        let theirs = &other.scenario;
        let renamed = |a: &Entrant| other.sides.iter().any(|b| a.name == b.name && a != b);
        let is_same_scenario = own.name == theirs.name;
        if self.rules != other.rules {
            Some("another rules version")
        } else if is_same_scenario && own.catalog != theirs.catalog {
            Some("another catalog")
        } else if is_same_scenario && own.settings != theirs.settings {
            Some("other settings or another length")
        } else if self.sides.iter().any(renamed) {
            Some("another brain under the same name")
        } else {
            None
        }
    }
}

/// A match, and its outcome or why it has none.
#[derive(Clone)]
pub struct MatchRecord {
    pub header: Header,
    pub result: Result<MatchOutcome, String>,
    pub path: PathBuf,
}

/// The last line of a replay: the match's outcome, or why the match failed.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LastLine {
    Outcome(MatchOutcome),
    Failed(String),
}

/// The line that a replay has for each tick.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TickLine {
    pub tick: u64,
    /// For each side, the commands that this tick applied.
    pub commands: [Vec<(Id, ReplayAction)>; 2],
    /// A short hash of the commands, and of each ship's motion and vitals after the tick.
    #[serde(rename = "pulse")]
    pub checksum: u32,
    /// The digest of the whole zone, which is recorded once a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

/// An action in the short form that a replay stores. JSON has no NaN or infinity, and the zone
/// refuses all such numbers alike, so each is written as `null`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ReplayAction {
    Move(Option<f64>, Option<f64>),
    Turn(Option<f64>),
    Aim(Option<f64>, Option<f64>),
    Analog(u16, Option<f64>),
    Do(Action),
}

impl From<Action> for ReplayAction {
    fn from(action: Action) -> ReplayAction {
        let finite = |number: f64| number.is_finite().then_some(number);
        match action {
            Action::Move(to) => ReplayAction::Move(finite(to.x), finite(to.y)),
            Action::Turn(turn) => ReplayAction::Turn(finite(turn)),
            Action::Aim(at) => ReplayAction::Aim(finite(at.x), finite(at.y)),
            Action::Analog { control, value } => ReplayAction::Analog(control, finite(value)),
            other => ReplayAction::Do(other),
        }
    }
}

impl From<ReplayAction> for Action {
    fn from(recorded: ReplayAction) -> Action {
        let number = |finite: Option<f64>| finite.unwrap_or(f64::NAN);
        match recorded {
            ReplayAction::Move(x, y) => Action::Move(Vec2::new(number(x), number(y))),
            ReplayAction::Turn(turn) => Action::Turn(number(turn)),
            ReplayAction::Aim(x, y) => Action::Aim(Vec2::new(number(x), number(y))),
            ReplayAction::Analog(control, value) => {
                Action::Analog { control, value: number(value) }
            }
            ReplayAction::Do(action) => action,
        }
    }
}

impl TickLine {
    /// Records the commands that the next tick will apply.
    fn record_commands(&mut self, match_run: &mut MatchRun) {
        self.tick = match_run.now.0;
        for (recorded, side) in self.commands.iter_mut().zip(SIDES) {
            recorded.clear();
            let commands = match_run.zone().commands_of(side).into_iter().flatten();
            recorded.extend(commands.map(|it| (it.ship, it.action.into())));
        }
    }

    /// Replaces the commands that the brains gave for the next tick with the recorded ones.
    pub fn impose_commands(&self, match_run: &mut MatchRun) {
        for (recorded, side) in self.commands.iter().zip(SIDES) {
            if let Some(commands) = match_run.zone().commands_of(side) {
                commands.clear();
                commands.extend(
                    recorded
                        .iter()
                        .map(|&(ship, action)| PilotCommand { ship, action: action.into() }),
                );
            }
        }
    }

    /// Works out the checksum. Call this after the line's tick has run.
    pub fn compute_checksum(&self, match_run: &mut MatchRun) -> u32 {
        let zone = &*match_run.zone();
        let ships = Vec::from_iter(zone.flying_ships().map(|it| (it.id, it.motion, it.vitals)));
        Digest::of(&(&self.commands, ships, zone.shots_in_flight())).short()
    }
}

/// Plays a match, and writes its replay to `out`. The inner error is why the match failed.
pub(super) fn record(
    header: &Header,
    match_run: Result<MatchRun, String>,
    on_tick: &dyn Fn(),
    mut out: &mut dyn Write,
) -> io::Result<Result<MatchOutcome, String>> {
    write_line(header, &mut out)?;
    let result = match match_run {
        Ok(match_run) => record_ticks(match_run, header.has_ticks, on_tick, &mut out)?,
        Err(why) => Err(why),
    };
    let last = match result {
        Ok(outcome) => LastLine::Outcome(outcome),
        Err(why) => LastLine::Failed(why.chars().take(1000).collect()),
    };
    write_line(&last, &mut out)?;
    Ok(last.into_result())
}

fn record_ticks(
    mut match_run: MatchRun,
    writes_ticks: bool,
    on_tick: &dyn Fn(),
    out: &mut impl Write,
) -> io::Result<Result<MatchOutcome, String>> {
    let mut line = TickLine::default();
    let ticks_per_second = u64::from(match_run.galaxy.settings().tick_rate);
    loop {
        on_tick();
        line.record_commands(&mut match_run);
        let outcome = match match_run.step() {
            Ok(outcome) => outcome,
            Err(panic) => {
                return Ok(Err(format!("a panic at tick {}: {}", panic.tick, panic.message)));
            }
        };
        if writes_ticks {
            line.checksum = line.compute_checksum(&mut match_run);
            line.digest =
                line.tick.is_multiple_of(ticks_per_second).then(|| match_run.digest().to_string());
            write_line(&line, out)?;
        }
        if let Some(outcome) = outcome {
            return Ok(Ok(outcome));
        }
    }
}

fn write_line(line: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    out.write_all(b"\n")
}

impl LastLine {
    fn into_result(self) -> Result<MatchOutcome, String> {
        match self {
            LastLine::Outcome(outcome) => Ok(outcome),
            LastLine::Failed(why) => Err(why),
        }
    }
}

/// A whole replay, ready to be read tick by tick.
pub struct Replay {
    pub record: MatchRecord,
    lines: LineReader,
}

/// Reads a file of JSON lines, and counts the lines so that an error can name its place.
struct LineReader {
    path: PathBuf,
    file: Box<dyn BufRead>,
    /// The number of the line that is in `text`, counted from 1.
    number: usize,
    text: Vec<u8>,
}

impl Replay {
    pub fn open(path: &Path) -> Result<Replay, BadInput> {
        let refuse = |problem: String, fix| BadInput::new(path.display(), problem, fix);
        let unreadable = |error| refuse(format!("cannot read it: {error}"), "check the path");
        let file = open_text(path).map_err(unreadable)?;
        let last = result_of(path);
        let mut lines = LineReader { path: path.to_owned(), file, number: 0, text: Vec::new() };

        #[derive(Deserialize)]
        struct Version {
            orrery_replay: u32,
        }
        let version = lines.next::<Version>().map(|it| it.orrery_replay);
        let begins_well = br#"{"orrery_replay""#.iter().zip(&lines.text).all(|(a, b)| a == b);
        match (version, last) {
            (Ok(later), _) if later > FORMAT => Err(refuse(
                format!("it is in replay format {later}, and this build reads up to {FORMAT}"),
                "use a later release",
            )),
            (Ok(_), Some(last)) => {
                let header = lines.parse()?;
                let result = last.into_result();
                Ok(Replay { record: MatchRecord { header, result, path: path.to_owned() }, lines })
            }
            (Err(_), _) if !begins_well => {
                Err(refuse("it is not a replay".into(), "name a file that `orrery arena` wrote"))
            }
            (Err(damage), Some(_)) => Err(damage),
            (_, None) => Err(refuse(
                "the replay is truncated: its last line is not the match's result".into(),
                "copy it again, or play the match again",
            )),
        }
    }

    /// Whether the file is there, and is not truncated.
    pub(super) fn is_complete(path: &Path) -> bool {
        result_of(path).is_some()
    }

    pub(super) fn next_tick(&mut self, tick: u64) -> Result<TickLine, BadInput> {
        let line: TickLine = self.lines.next()?;
        if line.tick != tick {
            return Err(self.lines.damaged(format!("tick {tick} is missing")));
        }
        Ok(line)
    }
}

impl LineReader {
    fn next<T: DeserializeOwned>(&mut self) -> Result<T, BadInput> {
        self.text.clear();
        self.number += 1;
        let read = (&mut self.file).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.text);
        read.map_err(|error| self.damaged(error))?;
        self.parse()
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, BadInput> {
        let text = self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text);
        serde_json::from_slice(text).map_err(|error| match text.starts_with(br#"{"outcome""#) {
            true => self.damaged("it is truncated, with ticks missing before its result"),
            false => self.damaged(error),
        })
    }

    fn damaged(&self, why: impl std::fmt::Display) -> BadInput {
        let place = format!("{}:{}", self.path.display(), self.number);
        BadInput::new(
            place,
            format!("the replay is damaged: {why}"),
            "delete it, and play the match again",
        )
    }
}

/// Returns the file's last line, if the file is whole and that line is a result.
fn result_of(path: &Path) -> Option<LastLine> {
    serde_json::from_slice(&last_line(path).ok()?).ok()
}
