//! A scenario that matches can be played in.

use orrery_galaxy::{Galaxy, Settings};
use orrery_scenario::{ArenaSettings, AtTime, BadInput, Scenario};
use orrery_ships::fingerprint;
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct Venue {
    pub origin: Origin,
    pub(crate) galaxy: Galaxy,
    pub(crate) at_time: AtTime,
}

/// How to find a scenario again, and how to tell that it is still the same.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// In results, and of the folder of its replays.
    pub name: String,
    /// A built-in's name, or a full path.
    pub id: String,
    /// The keys that were set from the command line, and their values.
    pub set: Vec<(String, String)>,
    pub catalog: String,
    /// Of all the other settings, but the seed and the brains.
    pub settings: String,
}

impl Venue {
    pub fn of(
        scenario: Scenario,
        (name, id): (String, String),
        set: Vec<(String, String)>,
    ) -> Result<Venue, BadInput> {
        let Scenario { galaxy, start, arena, .. } = scenario;
        let settings: &Settings = galaxy.settings();
        if settings.battle.zones != 1 || start.common.chart.atlas.systems().len() != 1 {
            let fix = "set `galaxy.zones = 1` and `battle.zones = 1`, as the built-in `duel` does";
            return Err(BadInput::new(id, "a match is one battle in a galaxy of one zone", fix));
        }
        if settings.tempo().ticks(settings.length.0) == 0 {
            return Err(BadInput::new(id, "the match would have no ticks", "make it longer"));
        }
        Ok(Venue::in_galaxy(galaxy, arena, (name, id), set))
    }

    /// The catalog, tick rate and longest fight of `rules`, on the bare field of `duel`.
    pub fn for_fitting(rules: &Galaxy, duel: Galaxy) -> Result<Venue, BadInput> {
        let (mut settings, field) = (rules.settings().clone(), duel.settings().clone());
        (settings.galaxy, settings.length) = (field.galaxy, settings.fights.longest);
        settings.battle.zones = 1;
        (settings.economy.ships, settings.traffic.fleets) = (0, 0);
        (settings.factions, settings.wars, settings.claims) =
            (field.factions, field.wars, field.claims);
        (settings.sites, settings.blockades, settings.fleets) =
            (field.sites, field.blockades, field.fleets);
        let galaxy = rules
            .with_settings(settings)
            .map_err(|it| BadInput::new("--scenario", it.problem, it.fix))?;
        Ok(Venue::in_galaxy(galaxy, ArenaSettings::default(), Default::default(), Vec::new()))
    }

    fn in_galaxy(
        galaxy: Galaxy,
        arena: ArenaSettings,
        (name, id): (String, String),
        set: Vec<(String, String)>,
    ) -> Venue {
        let catalog = fingerprint(&galaxy.settings().catalog, &[]);
        let settings =
            fingerprint(&(galaxy.settings(), arena), &["catalog", "seed", "brain", "fights"]);
        Venue {
            origin: Origin { name, id, set, catalog, settings },
            galaxy,
            at_time: arena.at_time,
        }
    }

    /// The scenario's own.
    pub fn seed(&self) -> u64 {
        self.galaxy.settings().seed
    }

    pub fn with_brains(&self, brains: [&str; 2]) -> Result<Venue, BadInput> {
        let mut settings = self.galaxy.settings().clone();
        settings.factions.iter_mut().zip(brains).for_each(|(it, brain)| it.brain = brain.into());
        let galaxy = self.galaxy.with_settings(settings);
        let galaxy = galaxy.map_err(|flaw| BadInput::new("--brains", flaw.problem, flaw.fix))?;
        Ok(Venue { galaxy, ..self.clone() })
    }
}
