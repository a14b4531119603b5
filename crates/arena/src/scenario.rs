//! A scenario that matches can be played in.

use std::sync::Arc;

use orrery_galaxy::{Galaxy, Settings, generate};
use orrery_model::Atlas;
use orrery_scenario::{ArenaSettings, AtTime, BadInput, Scenario};
use orrery_ships::fingerprint;
use serde::{Deserialize, Serialize};

/// A scenario that has been checked to be one battle in one zone.
#[derive(Clone)]
pub struct ArenaScenario {
    pub origin: Origin,
    /// The files that the scenario was read from.
    pub files: Vec<std::path::PathBuf>,
    pub(crate) galaxy: Galaxy,
    /// The scenario's own map, or `None` if a map is generated from each seed.
    pub(crate) map: Option<Arc<Atlas>>,
    pub(crate) at_time: AtTime,
}

/// How to find a scenario again, and how to tell that it is still the same.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The scenario's name in results, which also names the folder of its replays.
    pub name: String,
    /// The name of a built-in scenario, or the full path of a file.
    pub id: String,
    /// The keys that were set from the command line, and their values.
    pub set: Vec<(String, String)>,
    /// A fingerprint of the catalog.
    pub catalog: String,
    /// A fingerprint of the other settings, except the seed, the brains and `[fights]`.
    pub settings: String,
}

impl ArenaScenario {
    /// Refuses a scenario that is not a match. `name`, `id` and `set` go into its [`Origin`].
    pub fn of(
        scenario: Scenario,
        name: String,
        id: String,
        set: Vec<(String, String)>,
    ) -> Result<ArenaScenario, BadInput> {
        let Scenario { galaxy, start, arena, files, .. } = scenario;
        let settings: &Settings = galaxy.settings();
        if settings.battle.zones != 1 || start.shared.chart.atlas.systems().len() != 1 {
            let fix = "set `galaxy.zones = 1` and `battle.zones = 1`, as the built-in `duel` does";
            return Err(BadInput::new(id, "a match is one battle in a galaxy of one zone", fix));
        }
        if settings.tick_rate().ticks(settings.length.0) == 0 {
            return Err(BadInput::new(id, "the match would have no ticks", "make it longer"));
        }
        let generated = generate(settings.seed, 1, settings.galaxy.gates_per_zone).fingerprint();
        let map = Some(start.shared.chart.atlas).filter(|it| it.fingerprint() != generated);
        let base = ArenaScenario::in_galaxy(galaxy, arena);
        let origin = Origin { name, id, set, ..base.origin };
        Ok(ArenaScenario { origin, map, files, ..base })
    }

    /// Makes a scenario that has no name, no files and no map of its own.
    fn in_galaxy(galaxy: Galaxy, arena: ArenaSettings) -> ArenaScenario {
        let catalog = fingerprint(&galaxy.settings().catalog, &[]);
        let settings =
            fingerprint(&(galaxy.settings(), arena), &["catalog", "seed", "brain", "fights"]);
        ArenaScenario {
            origin: Origin {
                name: String::new(),
                id: String::new(),
                set: Vec::new(),
                catalog,
                settings,
            },
            files: Vec::new(),
            galaxy,
            map: None,
            at_time: arena.at_time,
        }
    }

    /// Returns the seed that the scenario itself sets.
    pub fn seed(&self) -> u64 {
        self.galaxy.settings().seed
    }

    /// Returns a copy in which these brains fly the first side and the second.
    pub fn with_brains(&self, brains: [&str; 2]) -> Result<ArenaScenario, BadInput> {
        let mut settings = self.galaxy.settings().clone();
        for (faction, brain) in settings.factions.iter_mut().zip(brains) {
            faction.brain = brain.into();
        }
        let galaxy = self.galaxy.with_settings(settings);
        let galaxy = galaxy.map_err(|error| BadInput::new("--brains", error.problem, error.fix))?;
        Ok(ArenaScenario { galaxy, ..self.clone() })
    }
}
