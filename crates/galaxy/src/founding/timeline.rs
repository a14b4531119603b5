//! Puts the networks into their stations, and the timeline into the hands of those who follow it.

use std::collections::BTreeSet;

use crate::commands::{TranslationError, Translator, read_command};
use crate::director::fill_in_names;
use orrery_devices::{Network, NetworkPlan};
use orrery_kernel::{Outage, Tick};
use orrery_model::{
    ChartRequest, ChartUpdate, CommandError, ConfigError, DIRECTOR, Name, Rejection,
};
use serde_json::Value;

use super::Founding;
use crate::Actor;
use crate::settings::{Cue, FleetOrder, TimelineAction};

impl Founding<'_> {
    pub(super) fn install_networks(&mut self) -> Result<(), ConfigError> {
        for (name, entry) in &self.settings.networks {
            let key = format!("networks.{name}");
            let plan = &self.galaxy.zone_rules.networks.plans[name];
            let zone = self.chart.atlas.find(format!("{key}.system"), &entry.system)?;
            let Some(&station) = self.chart.claim(zone).stations.get(entry.station) else {
                let problem =
                    format!("`{}` has no station {} for the network", entry.system, entry.station);
                return Err(ConfigError::new(
                    format!("{key}.system"),
                    problem,
                    "add one to `sites`",
                ));
            };
            let plant = self.galaxy.plant(station, &self.chart);
            let kind = &self.chart.station(station).kind;
            if let Some(good) = plan.stocked_goods().find(|it| plant.role_of(it).is_none()) {
                let fix = ConfigError::suggest("", plant.stores.iter().map(|it| &*it.good));
                return Err(ConfigError::new(
                    format!("{key}.drivers"),
                    format!("a {kind} has no stock of `{good}`"),
                    fix,
                ));
            }
            let network = Network::new(plan.clone());
            network.count_goods(&mut self.genesis.totals().ledger.goods_produced);
            self.zones[zone.index()].install(name.clone(), entry.station, network);
        }
        Ok(())
    }

    /// Gives the timeline to the director. This must run after the fleets are launched. The
    /// timeline's blockades are scheduled with the other blockades.
    pub(super) fn add_director(&mut self) -> Result<(), ConfigError> {
        let events = self.settings.transit_events.values();
        let choices = BTreeSet::from_iter(events.flat_map(|event| event.choices.keys()));
        for (line, cue) in self.settings.timeline.iter().enumerate() {
            let (kind, action) = cue.action();
            let at = self.tick_of(cue.at);
            let key = format!("timeline.{line}.{kind}");
            match action {
                TimelineAction::Set(text) => {
                    self.galaxy.check_device_field(&key, NetworkPlan::parse_write(&key, text)?.0)?
                }
                TimelineAction::Order(fleet, fleet_order) => {
                    self.check_fleet_order(&key, fleet, fleet_order, &choices)?
                }
                TimelineAction::Command(command) => self.check_command(&key, cue, command)?,
                TimelineAction::Blockade => continue,
                TimelineAction::Outage(lasts) => {
                    // The chart must show the outage by the time that it begins.
                    let from = self.genesis.delivery_for(at);
                    let outage = Outage {
                        from,
                        until: self.genesis.tick_rate().later(from, lasts.0),
                        whole_world: false,
                    };
                    self.coordinator
                        .script
                        .push((from, ChartRequest::Announce(ChartUpdate::Outage(outage))));
                    continue;
                }
            }
            if let Some(system) = &cue.system {
                self.chart.atlas.find(format!("timeline.{line}.in"), system)?;
            }
            self.director.cues.push((at, line, cue.clone()));
        }
        if self.director.cues.len() + self.director.fleets.len() > 0 {
            self.director.cues.sort_by_key(|it| std::cmp::Reverse((it.0, it.1)));
            self.genesis
                .add(DIRECTOR, Actor::Director(Box::new(std::mem::take(&mut self.director))));
            self.genesis.start(DIRECTOR, Tick(0));
        }
        Ok(())
    }

    /// Finds what is wrong with a command in itself. What it names may come to exist in the run.
    fn check_command(&self, key: &str, cue: &Cue, command: &Value) -> Result<(), ConfigError> {
        let timeline = &self.settings.timeline;
        let names = || timeline.iter().filter_map(|it| it.name.as_deref());
        let mut command = command.clone();
        fill_in_names(&mut command, &mut |name| match names().any(|it| it == name) {
            // Any id will do for the check.
            true => Ok("1.1".into()),
            false => Err(ConfigError::unknown(key, "name", name, names())),
        })?;
        let translator = Translator { chart: &self.chart, galaxy: self.galaxy };
        let translated = read_command(&command).and_then(|command| match cue.player {
            Some(_) => translator.for_pilot(command).map(drop),
            None => translator.for_operator(command).map(drop),
        });
        let (problem, fix) = match translated {
            Err(TranslationError::Denied(CommandError::Order(reason))) if cue.refused.is_none() => {
                match reason {
                    Rejection::Forbidden => (
                        "that kind of client may not give the command".to_owned(),
                        "give a pilot's command a `player`, and a backend's none",
                    ),
                    Rejection::NoSuchService => (
                        format!("there is no service {}", command["service"]),
                        "declare it under `[services]`",
                    ),
                    _ => return Ok(()),
                }
            }
            Err(error) => match error.flaw() {
                Some(why) => {
                    (format!("the command is wrong: {why}"), "write it as a client would send it")
                }
                None => return Ok(()),
            },
            Ok(()) => return Ok(()),
        };
        Err(ConfigError::new(key, problem, fix))
    }

    fn check_fleet_order(
        &self,
        key: &str,
        fleet: &Name,
        fleet_order: FleetOrder,
        choices: &BTreeSet<&Name>,
    ) -> Result<(), ConfigError> {
        if !self.director.fleets.contains_key(fleet) {
            return Err(ConfigError::unknown(
                key,
                "fleet",
                fleet,
                self.director.fleets.keys().map(|it| &**it),
            ));
        }
        match fleet_order {
            FleetOrder::Buy(deal) | FleetOrder::Sell(deal) => {
                self.galaxy.designs().find_good(key, &deal.good).map(drop)
            }
            FleetOrder::Travel(trip) => self.chart.atlas.find(key, &trip.to).map(drop),
            FleetOrder::Reroute(to) => self.chart.atlas.find(key, to).map(drop),
            FleetOrder::Choose(choice) if !choices.contains(choice) => {
                Err(ConfigError::unknown(key, "choice", choice, choices.iter().map(|it| &***it)))
            }
            FleetOrder::Dock
            | FleetOrder::Undock
            | FleetOrder::Mine
            | FleetOrder::Cancel
            | FleetOrder::TopUp(_)
            | FleetOrder::Choose(_) => Ok(()),
        }
    }
}
