//! Runs one match tick by tick. A match is an ordinary galaxy of one zone, watched and scored.

use orrery_engine::Simulation;
use orrery_galaxy::{Actor, Galaxy, generate};
use orrery_kernel::{Digest, Panicked, Tick};
use orrery_model::{FactionId, ZoneId};
use orrery_scenario::AtTime;
use orrery_zone::Zone;
use serde::{Deserialize, Serialize};

use crate::ArenaScenario;

pub(crate) const SIDES: [FactionId; 2] = [FactionId(0), FactionId(1)];
/// A smaller lead on points is a draw.
const MIN_LEAD: f64 = 0.02;

/// How a match ended.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MatchOutcome {
    /// The winner is 0 for the first side or 1 for the second. `None` is a draw.
    pub winner: Option<usize>,
    pub ending: MatchEnding,
    /// How many ticks were run.
    pub ticks: u64,
    pub seconds: f64,
    pub ships_left: [usize; 2],
    /// For each side, the share of its hulls that is left, weighted by the ships' prices.
    pub points: [f64; 2],
    /// The digest of the zone at the end, without the brains' memories.
    pub digest: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchEnding {
    /// A side has no ship left.
    Destruction,
    /// The time ran out with ships left on both sides.
    Time,
}

impl MatchOutcome {
    /// Returns the first side's score: 1 for a win, a half for a draw and 0 for a loss.
    pub fn score(&self) -> f64 {
        self.winner.map_or(0.5, |winner| 1.0 - winner as f64)
    }
}

/// A match in progress.
pub(crate) struct MatchRun {
    pub galaxy: Galaxy,
    simulation: Simulation,
    at_time: AtTime,
    /// The first tick that has not run.
    pub now: Tick,
    pub end: Tick,
    /// What each side's ships were worth after the first tick.
    starting_worth: [f64; 2],
}

impl MatchRun {
    pub fn new(scenario: &ArenaScenario, seed: u64) -> Result<MatchRun, String> {
        let galaxy = scenario.galaxy.restaged(seed, |_| {});
        let settings = galaxy.settings();
        let atlas = scenario
            .map
            .clone()
            .unwrap_or_else(|| generate(seed, 1, settings.galaxy.gates_per_zone).into());
        let simulation = Simulation::new(&galaxy, galaxy.found(atlas).map_err(|it| it.problem)?);
        let end = Tick(settings.tick_rate().ticks(settings.length.0));
        Ok(MatchRun {
            galaxy,
            simulation,
            at_time: scenario.at_time,
            now: Tick(0),
            end,
            starting_worth: [0.0; 2],
        })
    }

    pub fn zone(&mut self) -> &mut Zone {
        match self.simulation.worker().actor(ZoneId(0).actor()) {
            Some(Actor::Zone(zone)) => zone,
            _ => unreachable!("a zone never ends"),
        }
    }

    /// Runs one tick, and returns the outcome if that tick ended the match.
    pub fn step(&mut self) -> Result<Option<MatchOutcome>, Panicked> {
        self.now = self.now.after(1);
        self.simulation.run_until(self.now)?;
        if self.now == Tick(1) {
            self.starting_worth = self.worth_now();
        }
        let mut ships_left = [0; 2];
        for (_, faction) in self.zone().ships() {
            if faction.index() < 2 {
                ships_left[faction.index()] += 1;
            }
        }
        let is_over = ships_left.contains(&0) || self.now == self.end;
        Ok(is_over.then(|| self.judge(ships_left)))
    }

    pub fn digest(&mut self) -> Digest {
        self.zone().digest_without_brains()
    }

    /// Sums, for each side, the price of each flying ship times the share of its hull that is left.
    fn worth_now(&mut self) -> [f64; 2] {
        let galaxy = self.galaxy.clone();
        let mut worth = [0.0; 2];
        for ship in self.zone().flying_ships().filter(|it| it.faction.index() < 2) {
            let price = galaxy.designs().get(ship.design).rating.price.max(1);
            let [hull, ..] = ship.vitals;
            worth[ship.faction.index()] += price as f64 * hull;
        }
        worth
    }

    fn judge(&mut self, ships_left: [usize; 2]) -> MatchOutcome {
        let left = self.worth_now();
        let start = self.starting_worth;
        let points =
            [0, 1].map(|side| if start[side] > 0.0 { left[side] / start[side] } else { 0.0 });
        let lead = points[0] - points[1];
        let (winner, ending) = match (ships_left, self.at_time) {
            ([0, _] | [_, 0], _) => {
                (ships_left.iter().position(|&it| it > 0), MatchEnding::Destruction)
            }
            (_, AtTime::Points) => {
                ((lead.abs() >= MIN_LEAD).then_some(usize::from(lead < 0.0)), MatchEnding::Time)
            }
            (_, AtTime::Draw) => (None, MatchEnding::Time),
            (_, AtTime::First) => (Some(0), MatchEnding::Time),
            (_, AtTime::Second) => (Some(1), MatchEnding::Time),
        };
        let seconds = self.galaxy.settings().tick_rate().seconds(self.now);
        let digest = self.digest().to_string();
        let ticks = self.now.0;
        MatchOutcome { winner, ending, ticks, seconds, ships_left, points, digest }
    }
}
