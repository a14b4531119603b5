//! The galaxy at tick 0.

mod battle;
mod economy;
mod territory;

use std::sync::Arc;

use orrery_kernel::{Genesis, Id, Snapshot, Tick};
use orrery_model::{
    Amendment, Atlas, COORDINATOR, Chart, Departure, Faction, FactionId, Flaw, Name, PackedShip,
    Standing,
};
use orrery_zone::Zone;

use crate::coordinator::Coordinator;
use crate::journey::Journey;
use crate::{Actor, Galaxy, Settings};

struct Founding<'a> {
    galaxy: &'a Galaxy,
    settings: &'a Settings,
    genesis: Genesis<Galaxy>,
    chart: Chart,
    zones: Vec<Zone>,
    coordinator: Coordinator,
}

impl Galaxy {
    /// Places the scenario's factions, fleets and battles in the atlas's core.
    pub fn found(&self, atlas: Atlas) -> Result<Snapshot<Galaxy>, Flaw> {
        let settings = self.settings();
        check_room(settings, atlas.core().len())?;
        let mut founding = Founding::new(self, atlas);
        founding.declare_wars()?;
        founding.stage_battles();
        founding.settle_factions();
        founding.launch_traffic();
        Ok(founding.finish())
    }
}

fn check_room(settings: &Settings, core: usize) -> Result<(), Flaw> {
    let (battles, economy) = (settings.battle.zones, settings.economy.ships > 0);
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
    Err(Flaw::new(key, problem, format!("use a galaxy of at least {needed}, or reduce `{key}`")))
}

impl<'a> Founding<'a> {
    fn new(galaxy: &'a Galaxy, atlas: Atlas) -> Self {
        let settings = galaxy.settings();
        let mut genesis = Genesis::new(settings.seed, settings.tempo());
        assert_eq!(genesis.reserve(), COORDINATOR);
        atlas.zones().for_each(|zone| assert_eq!(genesis.reserve(), zone.actor()));
        let faction = |(index, faction): (usize, &crate::settings::FactionSettings)| {
            let mut standings = vec![Standing::Neutral; settings.factions.len()];
            standings[index] = Standing::Beloved;
            Faction { name: faction.name.clone(), standings }
        };
        let factions = settings.factions.iter().enumerate().map(faction).collect();
        Founding {
            galaxy,
            settings,
            genesis,
            zones: atlas.zones().map(Zone::new).collect(),
            chart: Chart {
                atlas: Arc::new(atlas),
                factions,
                stations: Vec::new(),
                downtime: Default::default(),
            },
            coordinator: Coordinator { corporations: Vec::new(), coming_wars: Vec::new() },
        }
    }

    fn declare_wars(&mut self) -> Result<(), Flaw> {
        for (between, from) in self.settings.wars()? {
            match self.genesis.tempo().ticks(from.0) {
                0 => self.chart.amend(Amendment::Relations { between, standing: Standing::Hated }),
                tick => self.coordinator.coming_wars.push((Tick(tick), between)),
            }
        }
        Ok(())
    }

    fn launch_traffic(&mut self) {
        let (traffic, mut dice) = (&self.settings.traffic, self.genesis.dice("traffic"));
        for index in 0..traffic.fleets {
            let (fleet, from) = (self.genesis.reserve(), *dice.pick(self.chart.atlas.core()));
            let faction = FactionId((index % self.chart.factions.len()) as u16);
            let ships = vec![self.build(fleet, &traffic.design, faction)];
            self.zones[from.index()].list_fleet(fleet);
            self.genesis
                .add(fleet, Actor::Journey(Journey::new(Departure { ships, from, errand: None })));
            self.genesis.start(fleet, Tick(0));
        }
    }

    /// A new ship, entered in the ledger. It belongs to no corporation.
    fn build(&mut self, builder: Id, design: &Name, faction: FactionId) -> PackedShip {
        let id = self.genesis.new_id(builder);
        self.genesis.totals().ledger.ships_built.include(id);
        PackedShip::new(id, design.clone(), faction, None)
    }

    fn finish(mut self) -> Snapshot<Galaxy> {
        self.genesis.add(COORDINATOR, Actor::Coordinator(Box::new(self.coordinator)));
        self.genesis.start(COORDINATOR, Tick(0));
        for (id, zone) in self.chart.atlas.zones().zip(self.zones) {
            if zone.is_pinned() {
                self.genesis.start(id.actor(), Tick(0));
            }
            self.genesis.add(id.actor(), Actor::Zone(Box::new(zone)));
        }
        self.genesis.finish(self.chart)
    }
}
