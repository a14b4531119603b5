//! Flies single fights as a galaxy starts them: two fleets meet in a zone, which goes live until one has won.

use std::f64::consts::TAU;

use orrery_engine::Simulation;
use orrery_galaxy::{Fleet, Galaxy, Site, War};
use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{Atlas, Event, FightStart, Name, Seconds, Vec2, ZoneId};
use orrery_scenario::BadInput;
use orrery_ships::fingerprint;
use orrery_zone::Settle;
use serde::{Deserialize, Serialize};

use crate::matchup::{Fight, Lines};

/// The zone of the fight, and those from which the two sides come.
const SYSTEMS: [&str; 3] = ["Field", "First", "Second"];
/// Two gates are at least this far apart, in radians round the rim.
const NEAREST_GATES: f64 = 0.3;

/// A scenario's rules with nothing in its galaxy, and two factions at war.
pub struct Field {
    pub(crate) galaxy: Galaxy,
}

/// A fight that is still to be flown.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FightSetup {
    pub lines: Lines,
    pub start: FightStart,
    pub wear: [Wear; 2],
    pub seed: u64,
}

/// How a side's ships differ from new ones of their designs.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Wear {
    pub hull_percent: Option<u8>,
    pub quality_percent: Option<u8>,
}

impl Field {
    /// `brain` flies both sides. Without one, that of the scenario's first faction does.
    pub fn new(rules: &Galaxy, brain: Option<&str>) -> Result<Field, BadInput> {
        let mut settings = rules.settings().clone();
        let mut faction = settings.factions[0].clone();
        faction.brain = brain.map_or(faction.brain, Name::from);
        faction.home = None;
        faction.infrastructure.clear();
        let names = ["First", "Second"].map(Name::from);
        settings.factions = vec![faction; 2];
        for (faction, name) in settings.factions.iter_mut().zip(&names) {
            faction.name = name.clone();
        }
        settings.wars = vec![War { between: names, from: Seconds(0.0) }];
        settings.claims.clear();
        settings.sites.clear();
        settings.blockades.clear();
        settings.fleets.clear();
        settings.timeline.clear();
        settings.networks.clear();
        settings.services.clear();
        settings.transit_events.clear();
        settings.players.enrolment = None;
        settings.galaxy.live = 0;
        settings.traffic.fleets = 0;
        settings.battle.zones = 0;
        settings.economy.ships = 0;
        settings.economy.systems = None;
        settings.journeys.stagger_start = false;
        settings.fights.settle = Settle::Live;
        settings.fights.matchup = None;
        let galaxy = rules
            .with_settings(settings)
            .map_err(|it| BadInput::new("--scenario", it.problem, it.fix))?;
        Ok(Field { galaxy })
    }

    pub(crate) fn brain(&self) -> &Name {
        &self.galaxy.settings().factions[0].brain
    }

    /// Stands for all that the fights' results depend on, besides the program.
    pub(crate) fn fingerprint(&self) -> String {
        fingerprint(self.galaxy.settings(), &["seed", "length"])
    }

    /// Lists the designs that are armed and can fly.
    pub fn warships(&self) -> Vec<Name> {
        let designs = self.galaxy.designs();
        let is_warship = |name: &&Name| {
            let rating = &designs.get(name).rating;
            rating.is_armed() && rating.handling.forward > 0.0
        };
        designs.names().filter(is_warship).cloned().collect()
    }

    pub(crate) fn price_of(&self, design: &Name) -> f64 {
        self.galaxy.designs().get(design).rating.price.max(1) as f64
    }

    /// Refuses a list of designs with one that is unknown, is unarmed, or comes twice.
    pub(crate) fn check_warships(&self, designs: &[Name]) -> Result<(), BadInput> {
        for (index, name) in designs.iter().enumerate() {
            let design = self
                .galaxy
                .designs()
                .find("", name)
                .map_err(|it| BadInput::new("--designs", it.problem, it.fix))?;
            let flaw = if !design.rating.is_armed() {
                "is unarmed"
            } else if designs[..index].contains(name) {
                "is named twice"
            } else {
                continue;
            };
            return Err(BadInput::new("--designs", format!("`{name}` {flaw}"), "leave it out"));
        }
        Ok(())
    }

    /// Flies a fight, and calls `on_second` as each of its seconds begins.
    pub(crate) fn fly(&self, setup: &FightSetup, on_second: &dyn Fn()) -> Result<Fight, String> {
        let galaxy = self.galaxy.restaged(setup.seed, |settings| {
            settings.fleets = (0..2)
                .map(|side| setup.fleet(side, settings.factions[side].name.clone()))
                .collect();
            if setup.start == FightStart::Station {
                let owner = settings.factions[0].name.clone();
                settings.sites.push(Site {
                    system: SYSTEMS[0].into(),
                    owner,
                    kind: settings.economy.home_station.clone(),
                });
            }
        });
        let settings = galaxy.settings();
        let tick_rate = settings.tick_rate();
        let mut simulation =
            Simulation::new(&galaxy, galaxy.found(setup.atlas()).map_err(|it| it.problem)?);
        let end = Tick(tick_rate.ticks(2.0 * (settings.galaxy.hop.0 + settings.fights.longest.0)));
        let mut now = Tick(0);
        while now < end {
            on_second();
            now = tick_rate.later(now, 1.0);
            let events = simulation.run_until(now).map_err(|panic| panic.message)?;
            if let Some(event) = events
                .into_iter()
                .map(|it| it.event)
                .find(|it| matches!(it, Event::FightFlown { .. }))
            {
                let is_reversed = matches!(&event, Event::FightFlown { details: Some(it), .. } if it.first.faction != settings.factions[0].name);
                let fight = Fight::of_event(event).expect("it tells of a fight");
                let fight = if is_reversed { fight.reversed() } else { fight };
                return Ok(Fight { lines: setup.lines.clone(), start: setup.start, ..fight });
            }
        }
        Err("the two sides never met".into())
    }
}

impl FightSetup {
    fn fleet(&self, side: usize, faction: Name) -> Fleet {
        let at_station = self.start == FightStart::Station && side == 0;
        let from = match self.start {
            _ if at_station => SYSTEMS[0],
            FightStart::OneGate => SYSTEMS[1],
            FightStart::TwoGates | FightStart::Station => SYSTEMS[1 + side],
        };
        let share = |percent: u8| f64::from(percent) / 100.0;
        Fleet {
            name: None,
            faction,
            ships: self.lines[side].clone(),
            from: from.into(),
            to: (!at_station).then(|| SYSTEMS[0].into()),
            purse: 0,
            prefer: Default::default(),
            at_blockade: Default::default(),
            avoid: Vec::new(),
            at_station,
            hull: self.wear[side].hull_percent.map(share),
            quality: self.wear[side].quality_percent.map(share),
        }
    }

    /// The field and its two neighbours, whose directions the seed draws.
    fn atlas(&self) -> Atlas {
        let mut rng = Rng::new(self.seed, Id::root(0), "gates", Tick(0));
        let first = rng.between(0.0, TAU);
        let second = first + rng.between(NEAREST_GATES, TAU - NEAREST_GATES);
        let positions = [Vec2::ZERO, Vec2::from_angle(first), Vec2::from_angle(second)];
        let jumps = [(0, 1), (1, 0), (0, 2), (2, 0)].map(|(from, to)| (ZoneId(from), ZoneId(to)));
        Atlas::new(SYSTEMS.map(Name::from).into_iter().zip(positions).collect(), jumps.into())
    }
}
