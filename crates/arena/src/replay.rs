//! The replay file: JSON Lines, with a header, a line for each tick, and the result.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use orrery_kernel::{Digest, Id};
use orrery_model::{Action, PilotCommand, Vec2};
use orrery_scenario::BadInput;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::match_run::SIDES;
use crate::{MatchOutcome, MatchRun, Origin};

const FORMAT: u32 = 1;
/// A tick of a million ships would fit.
const LONGEST_LINE: u64 = 256 << 20;
/// The last line lies within this much of the end.
const TAIL_BYTES: u64 = 16 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    /// The format's version.
    orrery_replay: u32,
    pub rules: u32,
    pub scenario: Origin,
    pub seed: u64,
    pub sides: [Entrant; 2],
    pub host: ReplayHost,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entrant {
    /// What it is rated under. It is the brain's id, unless it was given another.
    pub name: String,
    pub brain: String,
}

/// What played the match. A replay plays back on any host.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ReplayHost {
    pub release: String,
    pub revision: String,
    pub os: String,
    pub arch: String,
    /// From [`orrery_lab::program_hash`]. It is empty in replays from before it was recorded.
    #[serde(default)]
    pub program: String,
}

impl Header {
    pub fn new(scenario: &Origin, seed: u64, sides: [Entrant; 2], host: &ReplayHost) -> Header {
        let scenario = scenario.clone();
        let rules = orrery_galaxy::RULES;
        let host = host.clone();
        Header { orrery_replay: FORMAT, rules, scenario, seed, sides, host }
    }

    /// What keeps two matches from being rated together, if anything does.
    pub(super) fn clash_with(&self, other: &Header) -> Option<&'static str> {
        let own = &self.scenario;
        let theirs = &other.scenario;
        let renamed = |a: &Entrant| other.sides.iter().any(|b| a.name == b.name && a != b);
        let is_namesake = own.name == theirs.name;
        let clashes = [
            (self.rules != other.rules, "another rules version"),
            (is_namesake && own.catalog != theirs.catalog, "another catalog"),
            (is_namesake && own.settings != theirs.settings, "other settings or another length"),
            (self.sides.iter().any(renamed), "another brain under the same name"),
        ];
        clashes.into_iter().find(|it| it.0).map(|it| it.1)
    }
}

/// A match, and its outcome or why it has none.
#[derive(Clone)]
pub struct MatchRecord {
    pub header: Header,
    pub result: Result<MatchOutcome, String>,
    pub path: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LastLine {
    Outcome(MatchOutcome),
    Failed(String),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TickLine {
    pub tick: u64,
    /// By side, those that this tick applied.
    pub commands: [Vec<(Id, ReplayAction)>; 2],
    /// A short hash of those, and of each ship's motion and vitals afterwards.
    pub pulse: u32,
    /// Of the whole zone, once a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

/// An action, briefly. JSON has no NaN or infinity, and the zone refuses them all alike, so each is `null`.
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
    fn from(order: ReplayAction) -> Action {
        let number = |finite: Option<f64>| finite.unwrap_or(f64::NAN);
        match order {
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
    /// Takes down the commands that the next tick will apply.
    fn take_down(&mut self, match_run: &mut MatchRun) {
        self.tick = match_run.now.0;
        for (orders, side) in self.commands.iter_mut().zip(SIDES) {
            orders.clear();
            let commands = match_run.zone().commands_of(side).into_iter().flatten();
            orders.extend(commands.map(|it| (it.ship, it.action.into())));
        }
    }

    /// Puts its commands in the place of the brains'.
    pub fn dictate(&self, match_run: &mut MatchRun) {
        for (orders, side) in self.commands.iter().zip(SIDES) {
            if let Some(commands) = match_run.zone().commands_of(side) {
                commands.clear();
                commands.extend(
                    orders.iter().map(|&(ship, order)| PilotCommand { ship, action: order.into() }),
                );
            }
        }
    }

    /// After its tick has run.
    pub fn feel_pulse(&self, match_run: &mut MatchRun) -> u32 {
        let zone = &*match_run.zone();
        let ships = Vec::from_iter(zone.flying_ships().map(|it| (it.id, it.motion, it.vitals)));
        Digest::of(&(&self.commands, ships, zone.shots_in_flight())).short()
    }
}

/// Plays a match into `out`.
pub(super) fn record(
    header: &Header,
    match_run: Result<MatchRun, String>,
    out: &mut impl Write,
) -> io::Result<Result<MatchOutcome, String>> {
    write_line(header, out)?;
    let result = match match_run {
        Ok(match_run) => record_ticks(match_run, out)?,
        Err(why) => Err(why),
    };
    let cut = |why: String| LastLine::Failed(why.chars().take(1000).collect());
    let last = result.map_or_else(cut, LastLine::Outcome);
    write_line(&last, out)?;
    Ok(last.into_result())
}

fn record_ticks(
    mut match_run: MatchRun,
    out: &mut impl Write,
) -> io::Result<Result<MatchOutcome, String>> {
    let mut line = TickLine::default();
    let second = u64::from(match_run.galaxy.settings().tick_rate);
    loop {
        line.take_down(&mut match_run);
        let outcome = match match_run.step() {
            Ok(outcome) => outcome,
            Err(case) => {
                return Ok(Err(format!("a panic at tick {}: {}", case.tick, case.message)));
            }
        };
        line.pulse = line.feel_pulse(&mut match_run);
        line.digest = line.tick.is_multiple_of(second).then(|| match_run.digest().to_string());
        write_line(&line, out)?;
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
    lines: Lines,
}

struct Lines {
    path: PathBuf,
    file: BufReader<File>,
    number: usize,
    text: Vec<u8>,
}

impl Replay {
    pub fn open(path: &Path) -> Result<Replay, BadInput> {
        let refuse = |problem: String, fix| BadInput::new(path.display(), problem, fix);
        let unreadable = |error| refuse(format!("cannot read it: {error}"), "check the path");
        let mut file = File::open(path).map_err(unreadable)?;
        let last = last_line(&mut file).map_err(unreadable)?;
        let file = BufReader::new(file);
        let mut lines = Lines { path: path.to_owned(), file, number: 0, text: Vec::new() };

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
    pub(super) fn has_an_end(path: &Path) -> bool {
        File::open(path).and_then(|mut it| last_line(&mut it)).is_ok_and(|it| it.is_some())
    }

    pub(super) fn next_tick(&mut self, tick: u64) -> Result<TickLine, BadInput> {
        let line: TickLine = self.lines.next()?;
        if line.tick != tick {
            return Err(self.lines.damaged(format!("tick {tick} is missing")));
        }
        Ok(line)
    }
}

impl Lines {
    fn next<T: DeserializeOwned>(&mut self) -> Result<T, BadInput> {
        self.text.clear();
        self.number += 1;
        let read = (&mut self.file).take(LONGEST_LINE).read_until(b'\n', &mut self.text);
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

/// Leaves the file at its start.
fn last_line(file: &mut File) -> io::Result<Option<LastLine>> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut tail)?;
    file.rewind()?;
    let last = tail.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    Ok(serde_json::from_slice(last).ok())
}
