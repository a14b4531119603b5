use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::Id;
use orrery_model::{
    Arrival, Event, FactionId, Goods, Input, Mail, PackedShip, Received, Rejection, Timer, Turn,
    Vec2, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::docking::Approach;
use crate::layout::{self, Layout};
use crate::live::Live;
use crate::{Station, ZoneRules};

#[derive(Clone, Serialize, Deserialize)]
pub struct Zone {
    pub(crate) id: ZoneId,
    pub(crate) stations: Vec<Station>,
    /// The fleets dwelling here, ascending. Their journeys hold their ships.
    fleets: Vec<Id>,
    /// Docked ships, and all the others while the zone is off screen.
    pub(crate) parked: BTreeMap<Id, Parked>,
    /// By ship.
    pub(crate) approaches: BTreeMap<Id, Approach>,
    pub(crate) approaches_begun: u64,
    /// Where warships gather, in a zone that is to be live.
    pinned: Option<Vec2>,
    pub(crate) live: Option<Box<Live>>,
    #[serde(skip)]
    layout: Option<Arc<Layout>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parked {
    pub ship: PackedShip,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Place {
    /// By the station's position in this zone's list.
    Docked(usize),
    Adrift(Vec2),
}

impl Zone {
    pub fn new(id: ZoneId) -> Zone {
        let (stations, fleets, parked, approaches, pinned, live, layout) = Default::default();
        Zone { id, stations, fleets, parked, approaches, approaches_begun: 0, pinned, live, layout }
    }

    pub fn add_station(&mut self, station: Station) {
        self.stations.push(station);
    }

    /// Before the zone is live.
    pub fn add_ship(&mut self, ship: PackedShip, at: Vec2) {
        self.parked.insert(ship.id, Parked { ship, place: Place::Adrift(at) });
    }

    pub fn list_fleet(&mut self, fleet: Id) {
        self.fleets.insert(self.fleets.partition_point(|&other| other < fleet), fleet);
    }

    pub(crate) fn unlist_fleet(&mut self, fleet: Id) {
        let place = self.fleets.binary_search(&fleet).expect("a fleet leaves where it entered");
        self.fleets.remove(place);
    }

    /// Makes the zone live from when it is started.
    pub fn pin(&mut self, rally: Vec2) {
        self.pinned = Some(rally);
    }

    pub fn is_pinned(&self) -> bool {
        self.pinned.is_some()
    }

    pub fn fleets(&self) -> &[Id] {
        &self.fleets
    }

    pub fn stations(&self) -> &[Station] {
        &self.stations
    }

    /// Every ship that the zone holds, with its cargo.
    pub fn ships(&self) -> impl Iterator<Item = (Id, FactionId, &Goods)> {
        let parked =
            self.parked.values().map(|Parked { ship, .. }| (ship.id, ship.faction, &ship.cargo));
        let flying = self.live.iter().flat_map(|live| live.ships());
        parked.chain(flying.map(|ship| (ship.id, ship.faction, &ship.cargo)))
    }

    pub fn receive(&mut self, received: Received, rules: &ZoneRules, turn: &mut Turn) {
        self.live.iter_mut().for_each(|live| live.rig(rules));
        match received {
            Received::Start => self.go_live(rules, turn),
            Received::Input(Input::Pin(is_pinned)) => self.repin(is_pinned, rules, turn),
            Received::Timer(Timer::Step) => self.step_if_due(rules, turn),
            Received::Timer(Timer::Approach { ship, serial }) => {
                self.approach_ran_its_time(ship, serial, rules, turn);
            }
            Received::Mail { mail: Mail::Order(order), .. } => {
                self.obey(*order, rules, turn);
            }
            Received::Mail { from, mail: Mail::FleetEntered } => self.list_fleet(from),
            Received::Mail { from, mail: Mail::FleetLeft } => self.unlist_fleet(from),
            Received::Mail { mail: Mail::Arrival(arrival), from } => {
                self.take_in(from, *arrival, rules, turn);
            }
            Received::Mail { from, mail: Mail::AskShortages(id) } => {
                let station = self.stations.iter_mut().find(|station| station.id == id);
                let shortages = station.expect("the chart says where it is").shortages(rules, turn);
                turn.send(from, Mail::Shortages(id, shortages));
            }
            _ => unreachable!("an issuer outlives its order, and nothing else is sent to a zone"),
        }
    }

    pub(crate) fn layout(&mut self, rules: &ZoneRules, turn: &Turn) -> Arc<Layout> {
        let derive =
            || Layout::of(self.id, self.stations.len(), turn.seed(), &rules.systems).into();
        self.layout.get_or_insert_with(derive).clone()
    }

    fn repin(&mut self, is_pinned: bool, rules: &ZoneRules, turn: &mut Turn) {
        self.pinned = is_pinned.then(|| self.pinned.unwrap_or(rules.systems.rally()));
        match self.live {
            None if is_pinned => self.go_live(rules, turn),
            // Without waiting for the timer, which an operator may have dropped.
            _ => self.step_if_due(rules, turn),
        }
    }

    fn step_if_due(&mut self, rules: &ZoneRules, turn: &mut Turn) {
        match (&self.live, self.pinned) {
            (Some(_), None) => self.go_off_screen(rules, turn),
            (Some(live), _) if live.next_step <= turn.now() => self.step(rules, turn),
            _ => {}
        }
    }

    fn go_live(&mut self, rules: &ZoneRules, turn: &mut Turn) {
        let rally = self.pinned.expect("only a pinned zone is started");
        let mut live = Live::new(&self.layout(rules, turn), rally, rules, turn);
        let adrift =
            self.parked.extract_if(.., |_, parked| matches!(parked.place, Place::Adrift(_)));
        for (_, Parked { ship, place }) in adrift {
            if let Place::Adrift(position) = place {
                live.add(ship, position, rules);
            }
        }
        live.sort();
        live.rig(rules);
        self.live = Some(Box::new(live));
        self.retime_approaches(rules, turn);
        self.step(rules, turn);
    }

    fn go_off_screen(&mut self, rules: &ZoneRules, turn: &mut Turn) {
        let live = self.live.take().expect("only a live zone steps");
        live.land().for_each(|(ship, position)| self.add_ship(ship, position));
        self.retime_approaches(rules, turn);
    }

    fn step(&mut self, rules: &ZoneRules, turn: &mut Turn) {
        let layout = self.layout(rules, turn);
        let mut live = self.live.take().expect("only a live zone steps");
        let outage_end = turn.chart().downtime.live_zones_wait(turn.now());
        live.next_step = outage_end.unwrap_or(turn.now().after(1));
        turn.set_timer(live.next_step, Timer::Step);
        if outage_end.is_some() {
            self.live = Some(live);
            return;
        }
        live.ride_rails(&layout, turn);
        live.run_equipment(turn);
        live.move_and_hit(turn);
        // After movement, so that views show where everything is now.
        live.sense(turn);
        // After all hits, so that two ships can kill each other.
        self.bury(&mut live, turn);
        // After deaths, so that the dead never dock.
        self.finish_approaches(&mut live, rules, turn);
        live.fly(&self.approaches, rules, turn);
        self.live = Some(live);
        turn.totals().activity.zone_steps += 1;
    }

    fn bury(&mut self, live: &mut Live, turn: &mut Turn) {
        let deaths: Vec<_> = live.ships().iter().filter_map(|ship| ship.death()).collect();
        if deaths.is_empty() {
            return;
        }
        let dead = live.remove(|ship| ship.death().is_some());
        for (ship, (cause, by)) in dead.into_iter().zip(deaths) {
            let (zone, faction) =
                (turn.chart().zone_name(self.id), turn.chart().faction_name(ship.faction));
            turn.emit(Event::Destroyed { ship: ship.id, zone, faction, by, cause });
            let ledger = &mut turn.totals().ledger;
            ledger.ships_destroyed.include(ship.id);
            orrery_kernel::Sum::add(&mut ledger.goods_destroyed, &ship.cargo);
            // Before the approach's reply, so that the ship is never given new work.
            if let Some(corporation) = ship.corporation {
                turn.send(corporation, Mail::ShipLost(ship.id));
            }
            self.abandon_approach(ship.id, Rejection::Moved, turn);
        }
    }

    fn take_in(&mut self, fleet: Id, arrival: Arrival, rules: &ZoneRules, turn: &mut Turn) {
        self.unlist_fleet(fleet);
        turn.emit(Event::Arrived { fleet, zone: turn.chart().zone_name(self.id) });
        let gate = layout::gate(self.id, arrival.from, turn.chart(), &rules.systems);
        self.set_adrift(arrival.ships, gate, rules);
        arrival.ticket.answer(arrival.result, 0, turn);
    }

    /// Puts ships into space at either level.
    pub(crate) fn set_adrift(&mut self, ships: Vec<PackedShip>, near: Vec2, rules: &ZoneRules) {
        match &mut self.live {
            Some(live) => live.launch(ships, near, rules),
            None => ships.into_iter().for_each(|ship| self.add_ship(ship, near)),
        }
    }
}
