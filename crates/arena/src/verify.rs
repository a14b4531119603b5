//! Feeds a replay's commands to a fresh zone, and compares what happens with what was recorded.

use orrery_galaxy::RULES;
use orrery_scenario::BadInput;

use crate::{ArenaScenario, Film, Header, MatchOutcome, MatchRun, Replay};

/// Why a replay could not be verified.
#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    /// The replay could not be compared at all.
    #[error(transparent)]
    Refused(#[from] BadInput),
    #[error("the replay differs at tick {tick}: {what}")]
    Differs { tick: u64, what: String },
}

impl Header {
    /// Refuses a replay that these rules cannot play.
    pub fn check_rules(&self, place: impl std::fmt::Display) -> Result<(), BadInput> {
        if self.rules == RULES {
            return Ok(());
        }
        let problem =
            format!("it was played under rules version {}, and this build has {RULES}", self.rules);
        let fix = format!("use release {} (revision {})", self.host.release, self.host.revision);
        Err(BadInput::new(place, problem, fix))
    }
}

/// Plays a replay back, checks every tick against it, and fills `film` if one is given.
/// The match's brains are not needed, since the recorded commands stand in for them.
pub fn verify(
    mut replay: Replay,
    scenario: &ArenaScenario,
    film: Option<&mut Film>,
) -> Result<MatchOutcome, Mismatch> {
    let record = replay.record.clone();
    let place = record.path.display();
    let then = &record.header.scenario;
    let now = &scenario.origin;
    let refuse = |problem: String| {
        let fix = "name the scenario as it was then, with --scenario";
        Mismatch::Refused(BadInput::new(&place, problem, fix))
    };
    record.header.check_rules(&place)?;
    let recorded = record.result.as_ref().map_err(|why| {
        BadInput::new(&place, format!("the match has no result: {why}"), "play it again")
    })?;
    if !record.header.has_ticks {
        let fix = "play the match again, without `--replays none`";
        return Err(BadInput::new(&place, "it holds only the match's result", fix).into());
    }
    if then.catalog != now.catalog {
        return Err(refuse(format!(
            "it was played with another catalog: {}, where `{}` now has {}",
            then.catalog, now.id, now.catalog
        )));
    }
    match play_back(&mut replay, recorded, scenario, film) {
        // Most settings have no part in a match, so a change is blamed only if it shows.
        Err(Mismatch::Differs { tick, .. }) if then.settings != now.settings => {
            Err(refuse(format!(
                "the settings of `{}` have changed since it was played, which shows at tick {tick}",
                now.id
            )))
        }
        other => other,
    }
}

fn play_back(
    replay: &mut Replay,
    recorded: &MatchOutcome,
    scenario: &ArenaScenario,
    mut film: Option<&mut Film>,
) -> Result<MatchOutcome, Mismatch> {
    let match_run = MatchRun::new(scenario, replay.record.header.seed);
    let mut match_run = match_run.map_err(|what| Mismatch::Differs { tick: 0, what })?;
    let mut last_agreed = 0;
    loop {
        let line = replay.next_tick(match_run.now.0)?;
        let tick = match_run.now.0;
        let differs = |what: &str| Mismatch::Differs { tick, what: what.to_owned() };
        line.impose_commands(&mut match_run);
        let outcome = match_run.step().map_err(|panic| differs(&panic.to_string()))?;
        if let Some(film) = &mut film {
            film.capture(&mut match_run, recorded.ticks);
        }
        if line.compute_checksum(&mut match_run) != line.checksum {
            return Err(differs(
                "its commands, or what they did to the ships, are not as recorded",
            ));
        }
        if let Some(digest) = &line.digest {
            if *digest != match_run.digest().to_string() {
                return Err(differs(&format!(
                    "the zone's digest, which agreed at tick {last_agreed}"
                )));
            }
            last_agreed = tick;
        }
        match outcome {
            Some(outcome) if outcome == *recorded => return Ok(outcome),
            None if match_run.now.0 < recorded.ticks => {}
            _ => return Err(differs("the result is not as recorded")),
        }
    }
}
