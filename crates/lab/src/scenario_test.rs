//! `orrery test`: runs a scenario, and holds it to what it expects.

mod expectation_check;
mod junit;

use std::time::{Duration, Instant, SystemTime};

use expectation_check::ExpectationCheck;
pub use junit::junit;
use orrery_engine::Simulation;
use orrery_galaxy::audit;
use orrery_kernel::Tick;
use orrery_model::Event;
use orrery_scenario::{BadInput, Mode, Scenario};
use serde::Serialize;

use crate::probe::Probe;

/// Stock changes without any actor's turn, so an open expectation is checked at least this often.
const MAX_GAP_S: f64 = 1.0;
/// The longest stretch that is run at once, which bounds the events that are held in memory.
const SLICE_S: f64 = 600.0;
const MAX_REFUSALS: usize = 5;

/// The result of testing one scenario on one seed.
#[derive(Serialize)]
pub struct ScenarioTest {
    pub file: String,
    pub seed: u64,
    /// The digest at the end, if the run got that far.
    pub digest: Option<String>,
    /// The result of each expectation that was settled.
    pub answers: Vec<ExpectationResult>,
    /// What went wrong with the run itself: a panic, a halted network, a service that failed, a
    /// command with a result that was not expected, or a failed audit.
    pub trouble: Option<String>,
    /// The first orders of the timeline that came to nothing, which often explain a failure.
    pub refusals: Vec<String>,
    /// `began_at` and `took` are left out of the JSON, so that the JSON is the same on every run.
    #[serde(skip)]
    pub began_at: SystemTime,
    #[serde(skip)]
    pub took: Duration,
}

/// Whether one expectation held.
#[derive(Serialize)]
pub struct ExpectationResult {
    pub name: String,
    /// The `file:line` of the expectation.
    pub place: String,
    pub failure: Option<FailedExpectation>,
}

/// When an expectation failed, and what was found instead.
#[derive(Serialize)]
pub struct FailedExpectation {
    pub tick: u64,
    pub time: String,
    pub expected: String,
    pub actual: String,
}

impl FailedExpectation {
    pub fn describe(&self) -> String {
        let FailedExpectation { tick, time, expected, actual } = self;
        format!("expected: {expected}\nactual:   {actual}\nat tick {tick} ({time})")
    }
}

/// Checks, without running the scenario, that all that its expectations name can be read.
pub fn check(scenario: &Scenario) -> Result<(), BadInput> {
    if scenario.expectations.is_empty() {
        return Ok(());
    }
    let mut simulation = Simulation::new(&scenario.galaxy, scenario.start.clone());
    ExpectationCheck::all_of(scenario, &mut Probe::new(&scenario.galaxy), simulation.worker())
        .map(drop)
}

impl ScenarioTest {
    /// Runs the scenario on this thread, up to and including the tick at the scenario's length.
    pub fn run(file: &str, scenario: &Scenario) -> Result<ScenarioTest, BadInput> {
        let began_at = SystemTime::now();
        let stopwatch = Instant::now();
        let galaxy = &scenario.galaxy;
        let settings = scenario.galaxy.settings();
        let mut simulation = Simulation::new(galaxy, scenario.start.clone());
        let mut probe = Probe::new(galaxy);
        let mut checks = ExpectationCheck::all_of(scenario, &mut probe, simulation.worker())?;
        let mut refusals = Vec::new();
        let mut trouble =
            run_checks(scenario, &mut simulation, &mut probe, &mut checks, &mut refusals).err();
        let summary = trouble.is_none().then(|| simulation.summarise());
        if let Some(fault) =
            summary.as_ref().and_then(|it| audit(&it.census, &it.totals.ledger).pop())
        {
            trouble = Some(format!("the audit failed: {fault}"));
        }
        // An expectation that trouble cut short has neither passed nor failed.
        let answers = checks.into_iter().filter_map(ExpectationCheck::into_result).collect();
        let digest = summary.map(|it| it.digest.to_string());
        Ok(ScenarioTest {
            file: file.to_owned(),
            seed: settings.seed,
            digest,
            answers,
            trouble,
            refusals,
            began_at,
            took: stopwatch.elapsed(),
        })
    }

    pub fn has_passed(&self) -> bool {
        self.trouble.is_none() && self.answers.iter().all(|it| it.failure.is_none())
    }
}

/// Runs to the scenario's end, and stops at each tick at which an expectation could be settled.
fn run_checks(
    scenario: &Scenario,
    simulation: &mut Simulation,
    probe: &mut Probe,
    checks: &mut [ExpectationCheck],
    refusals: &mut Vec<String>,
) -> Result<(), String> {
    let tick_rate = scenario.galaxy.settings().tick_rate();
    let mut now = Tick(0);
    let end = Tick(tick_rate.ticks(scenario.galaxy.settings().length.0));
    loop {
        let events = simulation.run_until(now.after(1)).map_err(|panic| panic.to_string())?;
        let worker = simulation.worker();
        for logged in &events {
            let mut is_expected = false;
            for check in checks.iter_mut() {
                is_expected |= check.count(logged, worker);
            }
            match &logged.event {
                Event::DevicesHalted { network, why, .. } if !is_expected => {
                    return Err(format!(
                        "network `{network}` halted at tick {}: {why}",
                        logged.tick
                    ));
                }
                Event::ChipFailed { device, line, why, .. } if !is_expected => {
                    return Err(format!(
                        "the chip in `{device}` failed in line {line} at tick {}: {why}",
                        logged.tick
                    ));
                }
                Event::ServiceFailed { service, handler, cause } if !is_expected => {
                    return Err(format!(
                        "service `{service}` failed in `{handler}` at tick {}: {cause}",
                        logged.tick
                    ));
                }
                Event::CueAnswered { line, command, refusal, is_expected: false, .. } => {
                    let result = refusal
                        .as_ref()
                        .map_or("accepted".into(), |why| format!("refused with `{why}`"));
                    return Err(format!(
                        "`{command}`, entry {} of the timeline, was {result} at tick {}",
                        line + 1,
                        logged.tick
                    ));
                }
                Event::CueEnded { name, order, failure: Some(why) }
                    if refusals.len() < MAX_REFUSALS =>
                {
                    refusals.push(format!(
                        "`{order}` for `{name}` failed at tick {}: {why}",
                        logged.tick
                    ));
                }
                _ => {}
            }
        }
        for check in checks.iter_mut() {
            check.evaluate(now, probe, worker);
        }
        if now == end {
            return Ok(());
        }
        let watched = worker.next_change().min(tick_rate.later(now, MAX_GAP_S));
        let next = |check: &ExpectationCheck| match check.window() {
            Some((from, _)) if now < from => from,
            Some((_, until)) if check.mode != Mode::At => until.min(watched),
            _ => end,
        };
        now = checks.iter().map(next).fold(end.min(tick_rate.later(now, SLICE_S)), Tick::min);
    }
}
