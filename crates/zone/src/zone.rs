use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use orrery_kernel::{Id, Sum};
use orrery_model::{
    Arrival, Event, FactionId, Goods, Input, Mail, PackedShip, Received, Tally, Timer, Turn, Vec2,
    ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::belt::Belt;
use crate::berths::{Host, Parked, Whereabouts};
use crate::docking::Approach;
use crate::layout::{self, Layout};
use crate::live::Live;
use crate::moment::Moment;
use crate::station::Structure;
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
    /// The ships and hosts of pilots' own requests to dock, by their orders' numbers.
    pub(crate) requests: BTreeMap<u32, (Id, Id)>,
    pub(crate) belt: Belt,
    /// Where warships gather, in a zone that is to be live.
    pinned: Option<Vec2>,
    pub(crate) live: Option<Box<Live>>,
    #[serde(skip)]
    layout: Option<Arc<Layout>>,
}

impl Zone {
    pub fn new(id: ZoneId) -> Zone {
        let (stations, fleets, parked, approaches, approaches_begun) = Default::default();
        let (requests, belt, pinned, live, layout) = Default::default();
        Zone {
            id,
            stations,
            fleets,
            parked,
            approaches,
            approaches_begun,
            requests,
            belt,
            pinned,
            live,
            layout,
        }
    }

    pub fn add_station(&mut self, station: Station) {
        self.stations.push(station);
    }

    /// Before the zone is live.
    pub fn add_ship(&mut self, ship: PackedShip, at: Vec2) {
        self.parked.insert(ship.id, Parked { ship, place: Whereabouts::Adrift(at) });
    }

    pub fn list_fleet(&mut self, fleet: Id) {
        self.fleets.insert(self.fleets.partition_point(|&other| other < fleet), fleet);
    }

    fn unlist_fleet(&mut self, fleet: Id) {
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

    pub fn shots_in_flight(&self) -> usize {
        self.live.as_ref().map_or(0, |live| live.scene.projectiles_in_flight())
    }

    /// Every ship that the zone holds. Stations are not ships.
    pub fn ships(&self) -> impl Iterator<Item = (Id, FactionId)> {
        let parked = self.parked.values().map(|Parked { ship, .. }| (ship.id, ship.faction));
        let flying =
            self.live.iter().flat_map(|live| &live.ships).map(|ship| (ship.id, ship.faction));
        parked.chain(flying.filter(|ship| self.station_with_hull(ship.0).is_none()))
    }

    /// Adds every good and item in the zone, whoever has it.
    pub fn count_belongings(&self, goods: &mut Goods, items: &mut Tally) {
        self.parked.values().for_each(|parked| parked.ship.belongings().count(goods, items));
        for station in &self.stations {
            goods.add(station.stock());
            if let Structure::Packed(hull) = &station.structure {
                hull.belongings().count(goods, items);
            }
        }
        if let Some(live) = &self.live {
            live.ships.iter().for_each(|ship| ship.belongings().count(goods, items));
            live.flotsam.iter().for_each(|(_, lot)| lot.count(goods, items));
        }
    }

    pub(crate) fn station_with_hull(&self, id: Id) -> Option<usize> {
        self.stations.iter().position(|it| it.flying_hull() == Some(id))
    }

    pub fn receive(&mut self, received: Received, rules: &ZoneRules, turn: &mut Turn) {
        match received {
            // Most mail is of these two, and needs nothing else.
            Received::Mail { from, mail: Mail::FleetEntered } => self.list_fleet(from),
            Received::Mail { from, mail: Mail::FleetLeft } => self.unlist_fleet(from),
            received => {
                let mut moment = Moment::of(self.id, rules, turn);
                self.live.iter_mut().for_each(|live| live.rig(&rules.designs));
                self.deal_with(received, &mut moment, turn);
                moment.commit(turn);
            }
        }
    }

    /// `turn` is only for making ids and actors.
    fn deal_with(&mut self, received: Received, moment: &mut Moment, turn: &mut Turn) {
        match received {
            Received::Start => self.repin(true, moment, &mut || turn.new_id()),
            Received::Input(Input::Pin(is_pinned)) => {
                self.repin(is_pinned, moment, &mut || turn.new_id())
            }
            Received::Timer(Timer::Step) => self.step_if_due(moment),
            Received::Timer(Timer::Approach { ship, serial }) => {
                self.approach_ran_its_time(ship, serial, moment)
            }
            Received::Timer(Timer::Rebuild(station)) => {
                self.rebuild(station as usize, turn.new_id(), moment)
            }
            Received::Mail { mail: Mail::Order(order), .. } => {
                self.obey(*order, moment, &mut |charter| turn.spawn(charter, 0));
            }
            Received::Mail { mail: Mail::Reply(reply), .. } => self.hear_of_request(&reply),
            Received::Mail { mail: Mail::Arrival(arrival), from } => {
                self.take_in(from, *arrival, moment)
            }
            Received::Mail { from, mail: Mail::AskShortages(id) } => {
                let station = self.stations.iter_mut().find(|station| station.id == id);
                let shortages = station.expect("the chart says where it is").shortages(moment);
                moment.record.mail.push((from, Mail::Shortages(id, shortages)));
            }
            _ => unreachable!("an issuer outlives its order, and nothing else is sent to a zone"),
        }
    }

    pub(crate) fn layout(&mut self, moment: &Moment) -> Arc<Layout> {
        let derive =
            || Layout::of(self.id, self.stations.len(), moment.seed, &moment.rules.systems).into();
        self.layout.get_or_insert_with(derive).clone()
    }

    pub(crate) fn repin(
        &mut self,
        is_pinned: bool,
        moment: &mut Moment,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        self.pinned = is_pinned.then(|| self.pinned.unwrap_or(moment.rules.systems.rally()));
        if let (None, Some(rally)) = (&self.live, self.pinned) {
            self.go_live(rally, moment, new_id);
        }
        // Without waiting for the timer, which an operator may have dropped.
        self.step_if_due(moment);
    }

    fn step_if_due(&mut self, moment: &mut Moment) {
        let Some(live) = &mut self.live else { return };
        if self.pinned.is_none() {
            return self.go_off_screen(moment);
        }
        if live.next_step <= moment.now {
            let outage_end = moment.chart.downtime.live_zones_wait(moment.now);
            live.next_step = outage_end.unwrap_or(moment.now.after(1));
            moment.record.next_step = Some(live.next_step);
            if outage_end.is_none() {
                self.step(moment);
            }
        }
    }

    pub(crate) fn go_live(
        &mut self,
        rally: Vec2,
        moment: &mut Moment,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        let mut live = Live::new(&self.layout(moment), &self.belt, rally, moment);
        let adrift = self.parked.extract_if(.., |_, parked| parked.host().is_none());
        // Off screen, all that arrive by one gate are at one point.
        let mut crowds = BTreeMap::<_, Vec<_>>::new();
        for (_, Parked { ship, place }) in adrift {
            let Whereabouts::Adrift(position) = place else { continue };
            match crowds.entry([position.x, position.y].map(f64::to_bits)) {
                Entry::Occupied(crowd) => crowd.into_mut().push(ship),
                Entry::Vacant(point) => {
                    point.insert(Vec::new());
                    live.add(ship, position, moment);
                }
            }
        }
        for ([x, y], crowd) in crowds.into_iter().filter(|crowd| !crowd.1.is_empty()) {
            live.launch(crowd, Vec2::new(f64::from_bits(x), f64::from_bits(y)), moment);
        }
        for Parked { ship, .. } in self.parked.values_mut() {
            live.welcome(ship, moment);
        }
        live.sort();
        orrery_ships::pack_closely(&mut live.ships);
        self.live = Some(Box::new(live));
        (0..self.stations.len()).for_each(|station| self.raise_station(station, new_id, moment));
        self.retime_approaches(moment);
    }

    fn go_off_screen(&mut self, moment: &mut Moment) {
        self.cast_off(|_| true, moment);
        let live = self.live.take().expect("only a live zone goes off screen");
        live.flotsam.iter().for_each(|(_, lot)| moment.ledger().write_off(lot));
        for (ship, position) in live.land() {
            match self.station_with_hull(ship.id) {
                Some(station) => {
                    self.stations[station].structure = Structure::Packed(Box::new(ship))
                }
                None => self.add_ship(ship, position),
            }
        }
        self.retime_approaches(moment);
    }

    pub(crate) fn take_in(&mut self, fleet: Id, arrival: Arrival, moment: &mut Moment) {
        self.unlist_fleet(fleet);
        moment.emit(|zone| Event::Arrived { fleet, zone });
        let gate = layout::gate(self.id, arrival.from, moment.chart, &moment.rules.systems);
        let (guests, others): (Vec<_>, _) =
            arrival.ships.into_iter().partition(|it| it.aboard.is_some());
        self.set_adrift(others, gate, moment);
        for mut ship in guests {
            let berth = ship.aboard.take().expect("it was chosen for having one");
            self.live.iter_mut().for_each(|live| live.welcome(&mut ship, moment));
            let place = Whereabouts::Docked { host: Host::Ship(berth.host), bay: berth.bay };
            self.parked.insert(ship.id, Parked { ship, place });
        }
        moment.answer(arrival.ticket, arrival.result, 0);
    }

    /// Puts ships into space at either level.
    pub(crate) fn set_adrift(&mut self, ships: Vec<PackedShip>, near: Vec2, moment: &mut Moment) {
        match &mut self.live {
            Some(live) => live.launch(ships, near, moment),
            None => ships.into_iter().for_each(|ship| self.add_ship(ship, near)),
        }
    }

    /// Only while the zone is live.
    pub(crate) fn live(&mut self) -> &mut Live {
        self.live.as_mut().expect("the zone is live")
    }
}
