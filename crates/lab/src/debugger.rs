//! `orrery inspect --interactive`: steps a network of devices forward and back.

mod commands;

use std::collections::BTreeSet;

use commands::{Command, Direction, HELP, Stride};
use orrery_devices::{Network, NetworkPlan, Reading, Stage, Stepped, Stepper};
use orrery_engine::{GalaxyReplay, RunError};
use orrery_galaxy::Galaxy;
use orrery_kernel::Tick;
use orrery_model::{ConfigError, Name, Seconds};

use crate::probe::Probe;

/// The most writes and moves that one answer lists.
const MAX_SHOWN: usize = 12;

/// A galaxy that runs only as far as it has to, and a place in the journal of one of its networks.
pub struct Debugger<'a> {
    galaxy: &'a Galaxy,
    replay: GalaxyReplay,
    /// The first tick that is never run.
    end: Tick,
    /// A device of the network.
    device: &'a str,
    stepper: Stepper,
    /// Each is a chip's index, and a line before which to stop.
    breakpoints: BTreeSet<(usize, u32)>,
    /// The paths whose change is a reason to stop.
    watched: BTreeSet<String>,
}

/// Why a command could not be carried out.
pub enum DebugError {
    /// The session can go on after this.
    Command(ConfigError),
    Run(RunError),
}

impl From<ConfigError> for DebugError {
    fn from(error: ConfigError) -> DebugError {
        DebugError::Command(error)
    }
}

impl From<RunError> for DebugError {
    fn from(error: RunError) -> DebugError {
        DebugError::Run(error)
    }
}

impl<'a> Debugger<'a> {
    /// `path` is a device's name, or begins with it.
    pub fn new(
        galaxy: &'a Galaxy,
        mut replay: GalaxyReplay,
        end: Tick,
        path: &'a str,
    ) -> Result<Debugger<'a>, ConfigError> {
        let device = device_of(path);
        if galaxy.rules().networks.holding(device).is_none() {
            return Err(ConfigError::unknown("", "device", device, galaxy.device_names()));
        }
        let stepper = Stepper::attach(Probe::new(galaxy).network_of(replay.worker(), device));
        Ok(Debugger {
            galaxy,
            replay,
            end,
            device,
            stepper,
            breakpoints: BTreeSet::new(),
            watched: BTreeSet::new(),
        })
    }

    /// Goes forward through all the ticks before `end`.
    pub fn skip_to(&mut self, end: Tick) -> Result<(), RunError> {
        while self.run_galaxy(end.min(self.end))? {
            while self.stepper.forward().is_some() {}
        }
        Ok(())
    }

    /// Carries out one line of input, and returns what to show. Returns `None` if it ends the session.
    pub fn obey(&mut self, line: &str) -> Result<Option<String>, DebugError> {
        Ok(Some(match Command::parse(line)? {
            Command::Move(direction, stride) => self.travel(direction, stride)?,
            Command::Break { device, line } => self.add_breakpoint(device, line)?,
            Command::Watch(path) => {
                let now = self.print(path)?;
                self.watched.insert(path.into());
                format!("Watching:\n{now}")
            }
            Command::Clear => {
                self.breakpoints.clear();
                self.watched.clear();
                "There are no breakpoints or watches.".into()
            }
            Command::Print(path) => self.print(path.unwrap_or(self.device))?,
            Command::List(device) => self.list(device.unwrap_or(self.device))?,
            Command::Where => self.position(),
            Command::Help => HELP.into(),
            Command::Quit => return Ok(None),
        }))
    }

    fn plan(&self) -> &NetworkPlan {
        self.galaxy.rules().networks.holding(self.device).expect("it was checked").1
    }

    fn network(&self) -> &Network {
        self.stepper.network()
    }

    /// Runs the galaxy through the next tick in which anything changes. Returns false at `end`.
    fn run_galaxy(&mut self, end: Tick) -> Result<bool, RunError> {
        let reached = self.replay.worker().reached();
        if reached >= end {
            return Ok(false);
        }
        let change = self.replay.worker().next_change().min(self.replay.next_entry());
        self.replay.run_until(change.max(reached).min(Tick(end.0 - 1)).after(1), false)?;
        self.stepper.collect(Probe::new(self.galaxy).network_of(self.replay.worker(), self.device));
        Ok(true)
    }

    /// Does or undoes one entry. Returns `None` at an end of the journal.
    fn step(&mut self, direction: Direction) -> Result<Option<Stepped>, RunError> {
        if direction == Direction::Back {
            return Ok(self.stepper.back());
        }
        loop {
            let stepped = self.stepper.forward();
            if stepped.is_some() || !self.run_galaxy(self.end)? {
                return Ok(stepped);
            }
        }
    }

    fn travel(&mut self, direction: Direction, stride: Stride) -> Result<String, RunError> {
        let mut report = std::collections::VecDeque::new();
        let mut watched = self.read_watched();
        let mut strides = 0;
        let mut left_out = 0;
        let reason = loop {
            if self.step(direction)?.is_none() {
                break Some(direction.at_limit().into());
            }
            if direction == Direction::Forward {
                let changes = self.stepper.latest_trace().filter(|it| it.is_change);
                report.extend(changes.map(|it| format!("  {}, by {}", it.what, it.cause)));
                left_out += report.drain(..report.len().saturating_sub(MAX_SHOWN)).count();
            }
            let before = std::mem::replace(&mut watched, self.read_watched());
            if let Some((old, new)) = before.iter().zip(&watched).find(|(old, new)| old != new) {
                break Some(format!("{} has changed from {} to {}.", old.0, old.1, new.1));
            }
            if self.is_at_breakpoint() {
                break Some("At a breakpoint.".into());
            }
            let is_between_ticks = self.stepper.latest().is_none_or(|it| it.stage == Stage::End);
            strides += u64::from(is_between_ticks || matches!(stride, Stride::Lines(_)));
            if matches!(stride, Stride::Ticks(count) | Stride::Lines(count) if strides == count) {
                break None;
            }
        };
        if left_out > 0 {
            report.push_front(format!("  (earlier changes that are left out: {left_out})"));
        }
        report.extend(reason.into_iter().chain([self.position()]));
        Ok(Vec::from(report).join("\n"))
    }

    /// Whether the last entry has brought a chip to the line of a breakpoint.
    fn is_at_breakpoint(&self) -> bool {
        let Some(Stepped { stage: Stage::Line { chip, .. }, .. }) = self.stepper.latest() else {
            return false;
        };
        self.breakpoints.contains(&(chip, self.network().next_line(chip)))
    }

    fn add_breakpoint(&mut self, device: Option<&str>, line: u32) -> Result<String, ConfigError> {
        let device = device.unwrap_or(self.device);
        let chip = self.plan().find_chip(device)?;
        let lines = self.network().program_lines(chip).count();
        if line as usize > lines {
            let problem = format!("the program in `{device}` ends at line {lines}");
            return Err(ConfigError::new("", problem, "type `list` to see its lines"));
        }
        self.breakpoints.insert((chip, line));
        Ok(format!("The chip in `{device}` will stop before line {line}."))
    }

    /// Shows a chip's program, and marks the line that runs next.
    fn list(&self, device: &str) -> Result<String, ConfigError> {
        let chip = self.plan().find_chip(device)?;
        let next = self.network().next_line(chip);
        let lines = (1..).zip(self.network().program_lines(chip)).map(|(number, text)| {
            let mark = if number == next { '>' } else { ' ' };
            format!("{mark}{number:4}  {text}")
        });
        Ok(Vec::from_iter(lines).join("\n"))
    }

    /// The values at a path, and below it, each with its own path.
    fn read(&self, path: &str) -> Vec<(String, String)> {
        let device = device_of(path);
        let values = self.network().read(device).into_iter().map(|(name, reading)| {
            let value = match reading {
                Reading::Number(number) => number.to_string(),
                Reading::Good(good) => good.map_or("none".into(), Name::to_string),
            };
            (format!("{device}.{name}"), value)
        });
        let is_wanted = |name: &str| {
            name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        values.filter(|(name, _)| is_wanted(name)).collect()
    }

    fn read_watched(&self) -> Vec<(String, String)> {
        self.watched.iter().flat_map(|path| self.read(path)).collect()
    }

    fn print(&self, path: &str) -> Result<String, ConfigError> {
        let values = self.read(path);
        if values.is_empty() {
            let fields = self.read(device_of(path)).into_iter().map(|(name, _)| name);
            let known =
                Vec::from_iter(fields.chain(self.plan().device_names().map(Name::to_string)));
            return Err(ConfigError::unknown(
                "",
                "device or field",
                path,
                known.iter().map(String::as_str),
            ));
        }
        // Most of a chip's stack and registers are zero.
        let is_shown = |(name, value): &&(String, String)| {
            name == path
                || value != "0"
                || !(name.contains(".memory.") || name.contains(".registers."))
        };
        let lines = Vec::from_iter(
            values.iter().filter(is_shown).map(|(name, value)| format!("  {name} = {value}")),
        );
        Ok(if lines.is_empty() { format!("  all of {path} is 0") } else { lines.join("\n") })
    }

    /// Says where in time the network is, and where in its program each chip is.
    pub fn position(&self) -> String {
        let rate = f64::from(self.galaxy.rules().networks.rate);
        let mut text = match self.stepper.latest() {
            None => "At the start".into(),
            Some(Stepped { tick, stage }) => {
                let part = if stage == Stage::End { "After" } else { "In" };
                format!("{part} device tick {tick} ({})", Seconds(tick as f64 / rate))
            }
        };
        for chip in self.network().chip_positions().take(MAX_SHOWN) {
            text += &format!(
                "\n  {}, line {}: {}  [{}]",
                chip.device, chip.line, chip.text, chip.status
            );
        }
        text
    }
}

fn device_of(path: &str) -> &str {
    path.split_once('.').map_or(path, |(device, _)| device)
}
