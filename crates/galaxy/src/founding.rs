//! The galaxy at tick 0.

mod battle;
mod economy;
mod script;
mod territory;
mod timeline;

use std::sync::Arc;

use orrery_kernel::{Genesis, Id, Snapshot, Tick};
use orrery_model::{
    Atlas, COORDINATOR, Chart, ChartRequest, ChartUpdate, ConfigError, Departure, FactionId, Name,
    PackedShip, REGISTRAR,
};
use orrery_zone::Zone;

use crate::coordinator::Coordinator;
use crate::government::Government;
use crate::{Actor, Director, Galaxy, Journey, Settings};

/// A galaxy while it is being built.
struct Founding<'a> {
    galaxy: &'a Galaxy,
    settings: &'a Settings,
    genesis: Genesis<Galaxy>,
    chart: Chart,
    zones: Vec<Zone>,
    governments: Vec<Government>,
    coordinator: Coordinator,
    director: Director,
}

impl Galaxy {
    /// Places the scenario's factions, fleets and battles in the atlas's core.
    pub fn found(&self, atlas: impl Into<Arc<Atlas>>) -> Result<Snapshot<Galaxy>, ConfigError> {
        let atlas = atlas.into();
        check_room(self.settings(), atlas.core().len())?;
        if let Some(enrolment) = &self.settings().players.enrolment {
            atlas.find("players.enrolment.system", &enrolment.system)?;
        }
        let mut founding = Founding::new(self, atlas);
        founding.schedule_wars()?;
        founding.schedule_blockades()?;
        founding.stake_claims()?;
        founding.stage_battles();
        founding.settle_factions()?;
        founding.launch_fleets()?;
        founding.launch_traffic();
        founding.install_networks()?;
        founding.add_director()?;
        Ok(founding.finish())
    }
}

fn check_room(settings: &Settings, core: usize) -> Result<(), ConfigError> {
    let battles = settings.battle.zones;
    let economy = settings.economy.ships > 0;
    let needs = [
        ("battle.zones", battles, "the battles"),
        ("galaxy.live", battles.saturating_add(settings.galaxy.live), "the live zones"),
        ("traffic.fleets", if settings.traffic.fleets > 0 { 2 } else { 0 }, "travelling fleets"),
        ("factions", if economy { settings.factions.len() } else { 0 }, "the factions' homes"),
    ];
    let Some((key, needed, what)) = needs.into_iter().find(|need| need.1 > core) else {
        return Ok(());
    };
    let problem =
        format!("{what} need {needed} systems that reach each other, but the galaxy has {core}");
    Err(ConfigError::new(
        key,
        problem,
        format!("use a galaxy of at least {needed}, or reduce `{key}`"),
    ))
}

impl<'a> Founding<'a> {
    fn new(galaxy: &'a Galaxy, atlas: Arc<Atlas>) -> Self {
        let settings = galaxy.settings();
        let mut genesis = Genesis::new(settings.seed, settings.tick_rate());
        genesis.set_beat(settings.beat_ticks());
        assert_eq!(genesis.reserve(), COORDINATOR);
        for zone in atlas.zones() {
            assert_eq!(genesis.reserve(), zone.actor());
        }
        let names = Vec::from_iter(settings.factions.iter().map(|faction| faction.name.clone()));
        let zones = atlas.zones().map(Zone::new).collect();
        let mut chart = Chart::new(atlas, &names);
        for faction in chart.faction_ids() {
            assert_eq!(genesis.reserve(), chart.government(faction));
            let known = &chart.factions[faction.index()];
            let credits = settings.toll_of(known, settings.weights_of(known), false);
            chart.amend(ChartUpdate::Toll { faction, credits });
        }
        let governments = chart.faction_ids().map(Government::new).collect();
        Founding {
            galaxy,
            settings,
            genesis,
            chart,
            zones,
            governments,
            coordinator: Coordinator::default(),
            director: Director::default(),
        }
    }

    fn launch_traffic(&mut self) {
        let traffic = &self.settings.traffic;
        let mut rng = self.genesis.rng("traffic");
        for index in 0..traffic.fleets {
            let fleet = self.genesis.reserve();
            let from = *rng.pick(self.chart.atlas.core());
            let faction = FactionId((index % self.chart.factions.len()) as u16);
            let ships = vec![self.build(fleet, &traffic.design, faction)];
            self.launch(
                fleet,
                Departure {
                    ships,
                    faction,
                    from,
                    purse: traffic.purse,
                    itinerary: None,
                    spooling: Vec::new(),
                },
            );
        }
    }

    fn launch(&mut self, fleet: Id, departure: Departure) {
        self.zones[departure.from.index()].list_fleet(fleet, Tick(0));
        self.mint(departure.purse);
        self.genesis.add(fleet, Actor::Journey(Journey::new(departure)));
        self.genesis.start(fleet, Tick(0));
    }

    fn mint(&mut self, credits: u64) -> u64 {
        self.genesis.totals().ledger.minted.founding += credits;
        credits
    }

    /// Makes a new ship, and enters it in the ledger. The ship has no owner yet.
    fn build(&mut self, builder: Id, design: &Name, faction: FactionId) -> PackedShip {
        let id = self.genesis.new_id(builder);
        self.genesis.totals().ledger.ships_built.include(id);
        PackedShip::new(id, design.clone(), faction, None)
    }

    fn finish(mut self) -> Snapshot<Galaxy> {
        // Within a tick, one blockade is lifted before the next begins.
        let begins = |it: &ChartRequest| {
            !matches!(it, ChartRequest::Announce(ChartUpdate::Blockade { by: None, .. }))
        };
        self.coordinator.script.sort_by_key(|line| (line.0, begins(&line.1)));
        self.coordinator.script.reverse();
        self.genesis.add(COORDINATOR, Actor::Coordinator(Box::new(self.coordinator)));
        self.genesis.start(COORDINATOR, Tick(0));
        self.genesis.add(REGISTRAR, Actor::Registrar(Box::default()));
        for (faction, government) in self.chart.faction_ids().zip(self.governments) {
            self.genesis
                .add(self.chart.government(faction), Actor::Government(Box::new(government)));
        }
        for (id, zone) in self.chart.atlas.zones().zip(self.zones) {
            if zone.is_occupied() || self.chart.owner(id).is_some() {
                self.genesis.start(id.actor(), Tick(0));
            }
            self.genesis.add(id.actor(), Actor::Zone(Box::new(zone)));
        }
        self.genesis.finish(self.chart)
    }
}
