//! Warships that move between a corporation's clients and its fronts.

use orrery_kernel::{Id, Tick};
use orrery_model::{Order, Reply, Task, Ticket, Turn, ZoneId};
use serde::{Deserialize, Serialize};

use super::Corporation;
use crate::settings::Economy;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Patrol {
    ships: Vec<Id>,
    zone: ZoneId,
    bound_for: Option<ZoneId>,
    rested_at: Tick,
}

impl Patrol {
    pub fn new(ships: Vec<Id>, zone: ZoneId) -> Patrol {
        Patrol { ships, zone, bound_for: None, rested_at: Tick(0) }
    }

    pub fn strike_off(&mut self, ship: Id) {
        self.ships.retain(|&member| member != ship);
    }

    pub fn hear(&mut self, reply: &Reply, economy: &Economy, turn: &Turn) {
        let reached = self.bound_for.take().filter(|_| reply.result.is_ok());
        self.zone = reached.unwrap_or(self.zone);
        self.rested_at = turn.in_seconds(economy.patrol_rest.0);
    }
}

impl Corporation {
    pub(super) fn dispatch_patrols(&mut self, economy: &Economy, turn: &mut Turn) {
        for (number, patrol) in (0..).zip(&mut self.patrols) {
            if patrol.ships.is_empty()
                || patrol.bound_for.is_some()
                || patrol.rested_at > turn.now()
            {
                continue;
            }
            let chart = turn.chart();
            let dice = turn.dice("patrol");
            let to = if !self.fronts.is_empty() && dice.unit() < economy.front_share {
                *dice.pick(&self.fronts)
            } else {
                let client = self.clients.keys().nth(dice.below(self.clients.len()));
                client.map_or(patrol.zone, |&station| chart.station(station).zone)
            };
            if to != patrol.zone {
                patrol.bound_for = Some(to);
                let ticket = Ticket { issuer: turn.id(), number };
                let task = Task::Warp { ships: patrol.ships.clone(), to };
                Order { ticket, zone: patrol.zone, faction: self.faction, task, credits: 0 }
                    .give(turn);
            }
        }
    }
}
