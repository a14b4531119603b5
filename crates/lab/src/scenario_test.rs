//! `orrery test`: runs a scenario, and holds it to what it expects.

mod junit;
mod question;

use std::time::{Duration, Instant, SystemTime};

use crate::Simulation;
pub use junit::junit;
use orrery_galaxy::audit;
use orrery_kernel::Tick;
use orrery_model::Event;
use orrery_scenario::{BadInput, Mode, Scenario};
use question::ExpectationCheck;
use serde::Serialize;

use crate::probe::Probe;

/// Stock changes without any actor's turn, so it is also read this often.
const LONGEST_GAP_S: f64 = 1.0;
/// With nothing to watch, this bounds the events that are held at once.
const SLICE_S: f64 = 600.0;
const MAX_REFUSALS: usize = 5;

/// One scenario on one seed.
#[derive(Serialize)]
pub struct ScenarioTest {
    pub file: String,
    pub seed: u64,
    pub digest: Option<String>,
    pub answers: Vec<ExpectationResult>,
    /// A panic, a halted network or a failed audit.
    pub trouble: Option<String>,
    /// The first orders of the timeline that came to nothing, which often explain a failure.
    pub refusals: Vec<String>,
    /// This and `took` are left out of the JSON, which is the same on every run.
    #[serde(skip)]
    pub began_at: SystemTime,
    #[serde(skip)]
    pub took: Duration,
}

#[derive(Serialize)]
pub struct ExpectationResult {
    pub name: String,
    pub place: String,
    pub failure: Option<FailedExpectation>,
}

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

/// Whether all that a scenario expects can be read.
pub fn check(scenario: &Scenario) -> Result<(), BadInput> {
    if scenario.expectations.is_empty() {
        return Ok(());
    }
    let mut simulation = Simulation::new(&scenario.galaxy, scenario.start.clone());
    ExpectationCheck::pose_all(scenario, &mut Probe::new(&scenario.galaxy), simulation.worker())
        .map(drop)
}

impl ScenarioTest {
    /// On this thread, up to and with the tick at the scenario's length.
    pub fn run(file: &str, scenario: &Scenario) -> Result<ScenarioTest, BadInput> {
        let began_at = SystemTime::now();
        let stopwatch = Instant::now();
        let galaxy = &scenario.galaxy;
        let settings = scenario.galaxy.settings();
        let mut simulation = Simulation::new(galaxy, scenario.start.clone());
        let mut probe = Probe::new(galaxy);
        let mut questions = ExpectationCheck::pose_all(scenario, &mut probe, simulation.worker())?;
        let mut refusals = Vec::new();
        let mut trouble =
            run(scenario, &mut simulation, &mut probe, &mut questions, &mut refusals).err();
        let summary = trouble.is_none().then(|| simulation.summarise());
        if let Some(fault) =
            summary.as_ref().and_then(|it| audit(&it.census, &it.totals.ledger).pop())
        {
            trouble = Some(format!("the audit failed: {fault}"));
        }
        // What trouble cut short is neither passed nor failed.
        let answers = questions.into_iter().filter_map(ExpectationCheck::answer).collect();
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

fn run(
    scenario: &Scenario,
    simulation: &mut Simulation,
    probe: &mut Probe,
    questions: &mut [ExpectationCheck],
    refusals: &mut Vec<String>,
) -> Result<(), String> {
    let tick_rate = scenario.galaxy.settings().tick_rate();
    let mut now = Tick(0);
    let end = Tick(tick_rate.ticks(scenario.galaxy.settings().length.0));
    loop {
        let events = simulation.run_until(now.after(1)).map_err(|case| case.to_string())?;
        let simulation = simulation.worker();
        for logged in &events {
            let is_expected = questions
                .iter_mut()
                .fold(false, |any, it| it.count(&logged.event, simulation) | any);
            match &logged.event {
                Event::DevicesHalted { network, why, .. } if !is_expected => {
                    return Err(format!(
                        "network `{network}` halted at tick {}: {why}",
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
        for it in questions.iter_mut() {
            it.ask(now, probe, simulation);
        }
        if now == end {
            return Ok(());
        }
        let watched = simulation.next_change().min(tick_rate.later(now, LONGEST_GAP_S));
        let next = |it: &ExpectationCheck| match it.window() {
            Some((from, _)) if now < from => from,
            Some((_, until)) if it.mode != Mode::At => until.min(watched),
            _ => end,
        };
        now = questions.iter().map(next).fold(end.min(tick_rate.later(now, SLICE_S)), Tick::min);
    }
}
