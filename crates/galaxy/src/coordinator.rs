//! Routes warp orders and docking requests, issues strategic ticks, and publishes the chart.

use orrery_kernel::{Id, Tick};
use orrery_model::{
    Amendment, Chart, Event, FactionId, Mail, Order, Received, Rejection, Security, Standing, Task,
    Timer, Turn,
};
use serde::{Deserialize, Serialize};

use crate::Settings;

#[derive(Clone, Serialize, Deserialize)]
pub struct Coordinator {
    pub(crate) corporations: Vec<Id>,
    /// Each is declared at the first strategic tick that is not before its own.
    pub(crate) coming_wars: Vec<(Tick, [FactionId; 2])>,
}

impl Coordinator {
    pub(crate) fn receive(&mut self, received: Received, settings: &Settings, turn: &mut Turn) {
        match received {
            Received::Start | Received::Timer(Timer::StrategicTick) => {
                self.strategic_tick(settings, turn);
            }
            Received::Mail { mail: Mail::Order(order), .. } => match clear(&order, turn.chart()) {
                Ok(()) => turn.send(order.zone.actor(), Mail::Order(order)),
                Err(rejection) => {
                    let (issuer, reply) = order.ticket.reply(Err(rejection), order.credits);
                    turn.send(issuer, reply);
                }
            },
            _ => unreachable!("an issuer outlives its order, and only orders come here"),
        }
    }

    fn strategic_tick(&mut self, settings: &Settings, turn: &mut Turn) {
        let now = turn.now();
        if let Some(until) = turn.chart().downtime.economy_waits(now) {
            return turn.set_timer(until, Timer::StrategicTick);
        }
        for (_, between) in self.coming_wars.extract_if(.., |war| war.0 <= now) {
            turn.publish(Amendment::Relations { between, standing: Standing::Hated });
            let between = between.map(|faction| turn.chart().faction_name(faction));
            turn.emit_at(turn.delivery(), Event::WarDeclared { between });
        }
        self.corporations.iter().for_each(|&it| turn.send(it, Mail::StrategicTick));
        if !(self.corporations.is_empty() && self.coming_wars.is_empty()) {
            turn.set_timer(turn.in_seconds(settings.galaxy.strategic_tick.0), Timer::StrategicTick);
        }
    }
}

/// Constant work for each order. The journey searches for the route.
fn clear(order: &Order, chart: &Chart) -> Result<(), Rejection> {
    let cluster =
        |zone: orrery_model::ZoneId| Some(chart.atlas.systems().get(zone.index())?.cluster);
    let here = cluster(order.zone).ok_or(Rejection::Moved)?;
    match order.task {
        Task::Warp { to, .. } if cluster(to) != Some(here) => Err(Rejection::NoRoute),
        Task::Dock { station, .. } => match chart.stations.get(station.0 as usize) {
            Some(site) if site.zone != order.zone => Err(Rejection::NoSuchStation),
            Some(_) if chart.may_dock(order.faction, station) => Ok(()),
            Some(_) => Err(Rejection::NoClearance),
            None => Err(Rejection::NoSuchStation),
        },
        Task::Board { owner, .. }
            if !Security::Open.lets_dock(chart.standing(owner, order.faction)) =>
        {
            Err(Rejection::NoClearance)
        }
        _ => Ok(()),
    }
}
