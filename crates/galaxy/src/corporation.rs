//! A corporation: turns its clients' shortages into hauls, and keeps its patrols moving.

mod patrol;

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::Id;
use orrery_model::{
    Chart, Charter, Event, FactionId, Goods, HaulCharter, HaulReport, Mail, Name, Received,
    Rejection, StationId, Turn, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::Galaxy;
pub(crate) use patrol::Patrol;

#[derive(Clone, Serialize, Deserialize)]
pub struct Corporation {
    pub(crate) faction: FactionId,
    pub(crate) treasury: u64,
    /// The stations that it keeps supplied.
    clients: BTreeMap<StationId, Client>,
    /// Unreserved, and drawn up anew at each strategic tick.
    tasks: Vec<HaulTask>,
    /// By haul.
    reservations: BTreeMap<Id, (Id, HaulTask)>,
    /// Haulers without work, and where they are.
    idle: BTreeMap<Id, ZoneId>,
    /// Haulers that are alive, with work or without.
    roster: BTreeSet<Id>,
    patrols: Vec<Patrol>,
    /// The live zones that its patrols may be sent to.
    fronts: Vec<ZoneId>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Client {
    /// Reserved for it, and not yet reported done.
    under_way: Goods,
    suppliers: BTreeMap<Name, Option<StationId>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct HaulTask {
    /// The units that the client would still lack without this task.
    priority: u64,
    origin: StationId,
    destination: StationId,
    good: Name,
    units: u64,
}

impl Corporation {
    pub(crate) fn new(faction: FactionId, clients: &[StationId], fronts: Vec<ZoneId>) -> Self {
        let clients = clients.iter().map(|&station| (station, Client::default())).collect();
        let (treasury, tasks, reservations, idle, roster, patrols) = Default::default();
        Corporation {
            faction,
            treasury,
            clients,
            tasks,
            reservations,
            idle,
            roster,
            patrols,
            fronts,
        }
    }

    pub(crate) fn add_hauler(&mut self, ship: Id, zone: ZoneId) {
        self.roster.insert(ship);
        self.idle.insert(ship, zone);
    }

    pub(crate) fn add_patrol(&mut self, patrol: Patrol) {
        self.patrols.push(patrol);
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let Received::Mail { from, mail } = received else {
            unreachable!("a corporation hears only mail, and writes to actors that never end")
        };
        let economy = &galaxy.settings().economy;
        match mail {
            Mail::StrategicTick => {
                self.survey_clients(turn);
                self.dispatch_patrols(economy, turn);
            }
            Mail::Shortages(station, shortages) => self.draw_up(station, shortages, galaxy, turn),
            Mail::HaulEnded(report) => self.release(from, *report),
            Mail::Reply(reply) => self.patrols[reply.number as usize].hear(&reply, economy, turn),
            Mail::ShipLost(ship) => {
                self.roster.remove(&ship);
                self.idle.remove(&ship);
                self.patrols.iter_mut().for_each(|patrol| patrol.strike_off(ship));
            }
            _ => unreachable!("nothing else is sent to a corporation"),
        }
    }

    fn survey_clients(&mut self, turn: &mut Turn) {
        self.tasks.clear();
        for &station in self.clients.keys().filter(|_| !self.roster.is_empty()) {
            turn.send(turn.chart().station(station).zone.actor(), Mail::AskShortages(station));
        }
    }

    fn draw_up(
        &mut self,
        station: StationId,
        shortages: Vec<(Name, u64)>,
        galaxy: &Galaxy,
        turn: &Turn,
    ) {
        let economy = &galaxy.settings().economy;
        // A store smaller than a haul is worth filling once it is half empty.
        let most = galaxy.settings().stations.store_units.div_ceil(2);
        let client = self.clients.get_mut(&station).expect("only clients are asked");
        for (good, short) in shortages {
            let units = (galaxy.haul_units[&good] * economy.loads_per_haul).min(most);
            let mut priority = short.saturating_sub(client.under_way.of(&good));
            if priority < units {
                continue;
            }
            let Some(origin) = client.supplier(station, &good, self.faction, turn.chart()) else {
                continue;
            };
            // More tasks than haulers could never all be reserved before the next survey.
            for _ in 0..(priority / units).min(self.roster.len() as u64) {
                self.tasks.push(HaulTask {
                    priority,
                    origin,
                    destination: station,
                    good: good.clone(),
                    units,
                });
                priority -= units;
            }
        }
    }

    /// Pairs tasks, by descending priority, with idle haulers, by ascending id.
    /// Each pair takes its `cost` from the treasury.
    fn pair_up(&mut self, cost: impl Fn(&HaulTask) -> u64) -> Vec<((Id, ZoneId), HaulTask)> {
        let mut pairs = Vec::new();
        if !self.idle.is_empty() {
            self.tasks.sort_by_key(|task| (task.priority, std::cmp::Reverse(task.destination)));
        }
        while let Some(idle) = self.idle.first_entry()
            && let Some(task) = self.tasks.pop()
        {
            if let Some(left) = self.treasury.checked_sub(cost(&task)) {
                self.treasury = left;
                pairs.push((idle.remove_entry(), task));
            }
        }
        pairs
    }

    pub(crate) fn schedule(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let cost = |task: &HaulTask| task.units * galaxy.designs().goods[&task.good].price;
        for ((ship, zone), task) in self.pair_up(cost) {
            let (purse, corporation, faction) = (cost(&task), turn.id(), self.faction);
            let HaulTask { origin, destination, good, units, .. } = task.clone();
            let terms = HaulCharter {
                corporation,
                faction,
                ship,
                zone,
                origin,
                destination,
                good,
                units,
                purse,
            };
            let haul = turn.spawn(Charter::Haul(terms), 0);
            let to = turn.chart().zone_name(turn.chart().station(destination).zone);
            turn.emit(Event::HaulAssigned { haul, ship, good: task.good.clone(), to });
            self.client(destination).under_way.put(&task.good, units);
            self.reservations.insert(haul, (ship, task));
        }
    }

    fn release(&mut self, haul: Id, report: HaulReport) {
        let (ship, task) = self.reservations.remove(&haul).expect("a haul ends once");
        self.treasury += report.credits;
        self.client(task.destination).under_way.take(&task.good, task.units);
        if report.failure == Some(Rejection::NoClearance) {
            self.tasks.retain(|other| other.origin != task.origin);
        }
        if self.roster.contains(&ship) {
            self.idle.insert(ship, report.zone);
        }
    }

    fn client(&mut self, station: StationId) -> &mut Client {
        self.clients.get_mut(&station).expect("hauls go only to clients")
    }
}

impl Client {
    /// The nearest producer that will let the faction dock.
    fn supplier(
        &mut self,
        at: StationId,
        good: &Name,
        faction: FactionId,
        chart: &Chart,
    ) -> Option<StationId> {
        let serves =
            |&s: &StationId| chart.station(s).produces == *good && chart.may_dock(faction, s);
        // Finding none is final, since no faction makes peace.
        if let Some(&known) =
            self.suppliers.get(good).filter(|known| known.is_none_or(|s| serves(&s)))
        {
            return known;
        }
        let home = [chart.station(at).zone];
        let nearest = chart
            .atlas
            .spread_from(&home)
            .flat_map(|(zone, _)| chart.stations_in(zone))
            .find(serves);
        self.suppliers.insert(good.clone(), nearest);
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn example_16_the_most_urgent_tasks_go_to_the_lowest_ids() {
        let mut corporation = Corporation::new(FactionId(0), &[], Vec::new());
        let (origin, destination) = (StationId(0), StationId(1));
        let task =
            |priority| HaulTask { priority, origin, destination, good: "ore".into(), units: 1 };
        corporation.tasks = [1, 5, 3].map(task).into();
        [9, 7].into_iter().for_each(|ship| corporation.add_hauler(Id::root(ship), ZoneId(0)));
        let pairs = corporation.pair_up(|_| 0).into_iter();
        assert_eq!(
            Vec::from_iter(pairs.map(|(ship, task)| (ship.0.root_index(), task.priority))),
            [(7, 5), (9, 3)]
        );
        assert!(matches!(corporation.tasks[..], [HaulTask { priority: 1, .. }]));
    }
}
