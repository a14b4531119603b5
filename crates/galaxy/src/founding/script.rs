//! What the scenario places or schedules by hand.

use orrery_kernel::Tick;
use orrery_model::{
    AtBlockade, ChartRequest, ChartUpdate, ConfigError, Departure, FactionId, Itinerary, Name,
    PackedShip, Routing, Seconds, ZoneId,
};

use super::Founding;
use crate::NamedFleet;
use crate::settings::Fleet;

impl Founding<'_> {
    pub(super) fn tick_of(&self, time: Seconds) -> Tick {
        Tick(self.genesis.tick_rate().ticks(time.0))
    }

    /// Begins or schedules the scenario's wars. A battle also puts the first two factions at war.
    pub(super) fn schedule_wars(&mut self) -> Result<(), ConfigError> {
        let settings = self.settings;
        let mut wars = Vec::from_iter((settings.battle.zones > 0).then_some((
            FactionId(0),
            FactionId(1),
            Tick(0),
        )));
        for war in &settings.wars {
            wars.push((
                settings.faction("wars", &war.between[0])?,
                settings.faction("wars", &war.between[1])?,
                self.tick_of(war.from),
            ));
        }
        for (by, on, from) in wars {
            match from {
                Tick(0) => {
                    if let Some(war) = self.coordinator.begin_war(by, on) {
                        self.chart.amend(war);
                    }
                }
                _ => self
                    .coordinator
                    .script
                    .push((from, ChartRequest::War { by, on, is_coalition: false })),
            }
        }
        Ok(())
    }

    pub(super) fn schedule_blockades(&mut self) -> Result<(), ConfigError> {
        for (key, blockade) in self.settings.all_blockades() {
            let zone = self.chart.atlas.find(format!("{key}.system"), &blockade.system)?;
            let by = self.settings.faction(&format!("{key}.by"), &blockade.by)?;
            for (time, by) in
                [(blockade.from, Some(by))].into_iter().chain(blockade.until.map(|it| (it, None)))
            {
                match (self.tick_of(time), ChartUpdate::Blockade { zone, by }) {
                    (Tick(0), update) => self.chart.amend(update),
                    (at, update) => {
                        self.coordinator.script.push((at, ChartRequest::Announce(update)))
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives the factions the homes, claims and sites that the scenario lists.
    pub(super) fn stake_claims(&mut self) -> Result<(), ConfigError> {
        let settings = self.settings;
        for (index, faction) in settings.factions.iter().enumerate() {
            let Some(home) = &faction.home else { continue };
            let key = format!("factions.{index}.home");
            let no_home = |error: ConfigError| ConfigError {
                problem: format!("`{}` has no home: {}", faction.name, error.problem),
                ..error
            };
            let zone = self.claim(&key, home, FactionId(index as u16)).map_err(no_home)?;
            if !self.chart.atlas.is_in_core(zone) {
                let problem = format!("`{home}` is cut off from the largest cluster");
                return Err(no_home(ConfigError::new(
                    key,
                    problem,
                    "name another system, or add gates both ways",
                )));
            }
            self.governments[index].home = Some(zone);
        }
        for (index, claim) in settings.claims.iter().enumerate() {
            let owner = settings.faction(&format!("claims.{index}.owner"), &claim.owner)?;
            let zone = self.claim(&format!("claims.{index}.system"), &claim.system, owner)?;
            self.chart.amend(ChartUpdate::GateToll { zone, credits: claim.toll });
        }
        let mut rng = self.genesis.rng("sites");
        for (index, site) in settings.sites.iter().enumerate() {
            let key = format!("sites.{index}.system");
            let owner = settings.faction(&format!("sites.{index}.owner"), &site.owner)?;
            let zone = self.claim(&key, &site.system, owner)?;
            if !self.chart.atlas.is_in_core(zone) {
                let problem = format!(
                    "the {} in `{}` is unreachable: no ship can get there and back",
                    site.kind, site.system
                );
                return Err(ConfigError::new(
                    key,
                    problem,
                    "name a system of the largest cluster, or add gates both ways",
                ));
            }
            self.build_station(zone, &site.kind, &mut rng);
        }
        Ok(())
    }

    fn claim(&mut self, key: &str, system: &Name, owner: FactionId) -> Result<ZoneId, ConfigError> {
        let zone = self.chart.atlas.find(key, system)?;
        if let Some(other) = self.chart.owner(zone).filter(|&it| it != owner) {
            let problem =
                format!("`{system}` belongs to `{}` already", self.chart.faction_name(other));
            return Err(ConfigError::new(key, problem, "give each system one owner"));
        }
        self.chart.amend(ChartUpdate::Owner { zone, owner, conquered: None });
        Ok(zone)
    }

    /// Gives a new ship the damage and the quality that its fleet's settings ask for.
    fn set_condition(&mut self, ship: &mut PackedShip, fleet: &Fleet) {
        if fleet.hull.is_none() && fleet.quality.is_none() {
            return;
        }
        let condition = self.galaxy.designs().furnish(ship, &mut self.genesis.totals().ledger);
        for hp in condition.armour_hp.iter_mut().chain([&mut condition.hull_hp]) {
            *hp *= fleet.hull.unwrap_or(1.0);
        }
        for fitting in &mut condition.fittings {
            fitting.item.quality = fleet.quality.unwrap_or(fitting.item.quality);
        }
    }

    pub(super) fn launch_fleets(&mut self) -> Result<(), ConfigError> {
        let settings = self.settings;
        let atlas = self.chart.atlas.clone();
        let mut rng = self.genesis.rng("fleets");
        for (index, fleet) in settings.fleets.iter().enumerate() {
            let find =
                |field: &str, name: &Name| atlas.find(format!("fleets.{index}.{field}"), name);
            let faction = settings.faction(&format!("fleets.{index}.faction"), &fleet.faction)?;
            let id = self.genesis.reserve();
            let from = find("from", &fleet.from)?;
            let mut ships =
                Vec::from_iter(fleet.ships.iter().map(|design| self.build(id, design, faction)));
            for ship in &mut ships {
                self.set_condition(ship, fleet);
            }
            if let Some(name) = &fleet.name {
                let to = fleet.to.as_ref().map(|to| find("to", to)).transpose()?;
                let named_fleet = NamedFleet::new(
                    ships.iter().map(|it| it.id).collect(),
                    faction,
                    to.map(|_| id),
                    to.unwrap_or(from),
                );
                if self.director.fleets.insert(name.clone(), named_fleet).is_some() {
                    let problem = format!("two fleets are called `{name}`");
                    return Err(ConfigError::new(
                        format!("fleets.{index}.name"),
                        problem,
                        "rename one",
                    ));
                }
            }
            let Some(name) = &fleet.to else {
                if fleet.at_station && self.chart.claim(from).stations.is_empty() {
                    let problem = format!("`{}` has no station", fleet.from);
                    return Err(ConfigError::new(
                        format!("fleets.{index}.at_station"),
                        problem,
                        "give it one in `sites`",
                    ));
                }
                for ship in ships {
                    if fleet.at_station {
                        self.zones[from.index()].add_ship_at_station(
                            ship,
                            settings.seed,
                            &settings.systems,
                        );
                    } else {
                        self.leave_at_rim(ship, from, &mut rng);
                    }
                }
                continue;
            };
            let to = find("to", name)?;
            let avoid = fleet.avoid.iter().map(|it| find("avoid", it)).collect::<Result<_, _>>()?;
            let routing = Routing { prefer: fleet.prefer, at_blockade: AtBlockade::Halt, avoid };
            // The systems of the core all reach each other, which spares most fleets a search.
            let is_surely_joined =
                routing.avoid.is_empty() && atlas.is_in_core(from) && atlas.is_in_core(to);
            if !is_surely_joined && self.chart.route(from, to, faction, &routing).is_none() {
                let problem = format!("no route leads from `{}` to `{name}`", fleet.from);
                return Err(ConfigError::new(
                    format!("fleets.{index}.to"),
                    problem,
                    "name another system, avoid fewer, or add gates",
                ));
            }
            let routing = Routing { at_blockade: fleet.at_blockade, ..routing };
            let itinerary = Some(Itinerary::new(to, routing, None));
            self.launch(
                id,
                Departure {
                    ships,
                    faction,
                    from,
                    purse: fleet.purse,
                    itinerary,
                    spooling: Vec::new(),
                },
            );
        }
        Ok(())
    }
}
