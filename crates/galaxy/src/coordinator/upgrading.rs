//! Adds to a stored world what its new content has, and it has never had.
//!
//! Each step names what the one before has added, so it waits until the chart shows that.

use orrery_kernel::Tick;
use orrery_model::{
    AddedFaction, ChartRequest, ChartUpdate, FactionId, Mail, Name, Takeover, Timer, Turn, ZoneId,
};
use serde::{Deserialize, Serialize};

use super::Coordinator;
use super::growth::set_jumps;
use crate::{Galaxy, Placed, Settings, Upgrade};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct UpgradeProgress {
    /// The edition of the latest upgrade, if there has been one.
    edition: Option<u64>,
    /// The next step, with the tick at which it is due.
    next: Option<(Step, Tick)>,
    /// How much of the scenario's lists the world has, if that is more than it was founded with.
    placed: Option<Placed>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Step {
    SystemsAndFactions,
    GatesAndStations,
    Services,
}

impl Coordinator {
    pub(crate) fn is_older_than(&self, galaxy: &Galaxy) -> bool {
        galaxy.upgrade.as_ref().is_some_and(|upgrade| self.upgrade.edition != Some(upgrade.edition))
    }

    pub(super) fn follow_upgrade(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let Some(upgrade) = galaxy.upgrade.as_deref() else { return };
        if self.is_older_than(galaxy) {
            self.upgrade.edition = Some(upgrade.edition);
            self.upgrade.next = Some((Step::SystemsAndFactions, turn.now()));
        }
        let Some((step, _)) = self.upgrade.next.take_if(|(_, due)| *due <= turn.now()) else {
            return;
        };
        self.forget_what_is_charted(turn.chart());
        let next = match step {
            Step::SystemsAndFactions => {
                self.add_systems_and_factions(upgrade, galaxy.settings(), turn);
                Step::GatesAndStations
            }
            Step::GatesAndStations => {
                let chart = turn.chart();
                let mut jumps =
                    upgrade.map.as_ref().map_or(Vec::new(), |map| chart.atlas.new_jumps_in(map));
                jumps.retain(|&(from, to)| {
                    self.growth.is_open(from, chart) && self.growth.is_open(to, chart)
                });
                set_jumps(jumps, true, true, turn);
                self.place_new_things(
                    self.upgrade.placed.unwrap_or(upgrade.founded),
                    galaxy.settings(),
                    turn,
                );
                self.upgrade.placed = Some(Placed::of(galaxy.settings()));
                Step::Services
            }
            Step::Services => return galaxy.services().start_all(turn),
        };
        self.upgrade.next = Some((next, turn.delivery()));
        turn.set_timer(turn.delivery(), Timer::Upgrade);
    }

    /// A system or a faction that a game has created under the same name stands for the new one.
    fn add_systems_and_factions(
        &mut self,
        upgrade: &Upgrade,
        settings: &Settings,
        turn: &mut Turn,
    ) {
        let chart = turn.chart();
        for system in upgrade.map.iter().flat_map(|map| chart.atlas.new_systems_in(map)) {
            _ = self.create_system(system.name.clone(), system.position, true, turn);
        }
        for faction in settings.factions.iter().filter(|it| chart.faction_named(&it.name).is_none())
        {
            let added =
                AddedFaction { brain: faction.brain.clone(), strategy: faction.strategy.clone() };
            _ = self.create_faction(faction.name.clone(), added, turn);
        }
    }

    /// Places what the scenario's lists have after `placed`. The world has gone on since it was
    /// founded, so a system that has an owner keeps it, and gets that owner's station.
    fn place_new_things(&mut self, placed: Placed, settings: &Settings, turn: &mut Turn) {
        let chart = turn.chart();
        for faction in settings.factions.iter().skip(placed.factions) {
            let Some(id) = chart.faction_named(&faction.name) else { continue };
            let home = faction.home.as_ref().and_then(|home| self.claim(home, &faction.name, turn));
            if let Some((zone, _)) =
                home.filter(|&(_, owner)| owner == id && settings.economy.ships > 0)
            {
                self.place_station(zone, id, settings.economy.home_station.clone(), settings, turn);
                turn.totals().ledger.minted.founding += settings.economy.credits_per_system;
                turn.send(chart.government(id), Mail::Payment(settings.economy.credits_per_system));
            }
        }
        for claim in settings.claims.iter().skip(placed.claims) {
            if let Some((zone, _)) = self.claim(&claim.system, &claim.owner, turn) {
                turn.publish(ChartUpdate::GateToll { zone, credits: claim.toll });
            }
        }
        for site in settings.sites.iter().skip(placed.sites) {
            if let Some((zone, owner)) = self.claim(&site.system, &site.owner, turn) {
                self.place_station(zone, owner, site.kind.clone(), settings, turn);
            }
        }
        for war in settings.wars.iter().skip(placed.wars) {
            let [by, on] = war.between.each_ref().map(|name| chart.faction_named(name));
            if let Some((by, on)) = by.zip(on) {
                let from = Tick(turn.tick_rate().ticks(war.from.0));
                let place = self.script.partition_point(|(at, _)| *at > from);
                self.script
                    .insert(place, (from, ChartRequest::War { by, on, is_coalition: false }));
            }
        }
        if settings.wars.len() > placed.wars {
            self.follow_script(turn);
        }
    }

    /// Gives a system to a faction unless it has an owner. Returns the system with its owner, or
    /// `None` if a game has removed it.
    fn claim(
        &mut self,
        system: &Name,
        faction: &Name,
        turn: &mut Turn,
    ) -> Option<(ZoneId, FactionId)> {
        let chart = turn.chart();
        let zone =
            chart.atlas.named_in_any_case(system).filter(|&it| self.growth.is_open(it, chart))?;
        if self.owner_of(zone, chart).is_none() {
            self.hand_over(zone, chart.faction_named(faction)?, Takeover::Settlement, turn);
        }
        Some((zone, self.owner_of(zone, chart)?))
    }
}
