//! The orders and the arrivals that a zone takes, at either level.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Sum};
use orrery_model::{
    Arrival, Berth, Charter, Departure, Event, FactionId, Goods, Hold, Holder, Itinerary, Mail,
    Note, Order, PackedShip, Rejection, StationId, Tally, Task, Voyage, player_behind,
};
use orrery_ships::{Design, Frame};

use crate::berths::{Host, Parked, Whereabouts};
use crate::edicts::report_move;
use crate::errand::Goal;
use crate::moment::Moment;
use crate::{Zone, layout};

/// Creates an actor, under the id given or a new one.
type Spawn<'a> = &'a mut dyn FnMut(Option<Id>, Charter) -> Id;

impl Zone {
    pub(crate) fn obey(&mut self, order: Order, moment: &mut Moment, spawn: Spawn) {
        let Order { ticket, faction, task, mut credits, .. } = order;
        let errand_s = moment.rules.stations.longest_errand.0;
        let begin = |zone: &mut Zone, ship, errand, moment: &mut Moment| {
            zone.begin_errand(ship, errand, ticket, moment);
            Ok(None)
        };
        let player = player_behind(ticket.issuer);
        let is_theirs = |zone: &Zone, ship| {
            zone.holds(ship, faction) && (player.is_none() || zone.player_of(ship) == player)
        };
        // `None` is an order under way, to be answered when it ends.
        let result = match task {
            Task::Warp { mut ships, to, routing } => {
                ships.retain(|&ship| is_theirs(self, ship));
                let itinerary = Itinerary { to, routing, ticket: Some(ticket), is_at_gate: false };
                self.depart((ships, faction), (None, itinerary), &mut credits, moment, spawn)
                    .map(|()| None)
            }
            Task::Voyage(voyage) => {
                let Voyage { mut ships, to, routing, journey, is_at_gate } = *voyage;
                ships.retain(|&ship| is_theirs(self, ship));
                let itinerary = Itinerary { to, routing, ticket: Some(ticket), is_at_gate };
                self.depart(
                    (ships, faction),
                    (Some(journey), itinerary),
                    &mut credits,
                    moment,
                    spawn,
                )
                .map(|()| None)
            }
            Task::Build { yard, design } => self
                .commission((yard, design), (ticket, faction), &mut credits, moment)
                .map(|()| None),
            Task::Dock { ship, .. }
            | Task::Board { ship, .. }
            | Task::Load { ship, .. }
            | Task::Unload { ship, .. }
            | Task::Undock { ship }
            | Task::Repair { ship }
            | Task::Release { ship }
            | Task::Mine { ship }
            | Task::Survey { ship }
            | Task::Tow { ship, .. }
            | Task::Patrol { ship, .. }
            | Task::Visit { ship }
                if !is_theirs(self, ship) =>
            {
                Err(Rejection::Moved)
            }
            Task::Dock { ship, station } => match self.find_station(station) {
                Some(station) => {
                    self.approach((ship, faction), Host::Station(station), ticket, moment)
                }
                None => Err(Rejection::NoSuchStation),
            },
            Task::Board { host, owner, .. } if !self.holds(host, owner) => {
                Err(Rejection::NoSuchStation)
            }
            Task::Board { ship, host, .. } => {
                self.approach((ship, faction), Host::Ship(host), ticket, moment)
            }
            Task::Load { ship, bid } => self.load(ship, bid, &mut credits, moment).map(Some),
            Task::Unload { ship, bid } => self.unload(ship, bid, &mut credits, moment).map(Some),
            Task::Release { ship } => Ok(Some(self.release(ship, moment))),
            Task::Undock { ship } => self.host_of(ship).ok_or(Rejection::NotDocked).map(|_| {
                self.undock(ship, moment);
                Some(0)
            }),
            Task::Repair { ship } => self.repair(ship, &mut credits, moment).map(|()| Some(0)),
            Task::Mine { ship } => {
                self.furnish_if_parked(ship, moment);
                begin(self, ship, (Goal::Mine, errand_s), moment)
            }
            Task::Survey { ship } => begin(self, ship, (Goal::Survey, errand_s), moment),
            Task::Tow { ship, station, orbit_m } => {
                self.check_tow_order((ship, faction), station, moment).and_then(|station| {
                    begin(self, ship, (Goal::Tow { station, orbit_m }, errand_s), moment)
                })
            }
            Task::Patrol { ship, shift_s } => begin(self, ship, (Goal::Patrol, shift_s), moment),
            Task::Visit { ship } => begin(self, ship, (Goal::Visit, errand_s), moment),
        };
        match result.transpose() {
            Some(result) => moment.answer(ticket, result, credits),
            None => {
                assert_eq!(credits, 0, "an errand carries no credits");
                player.into_iter().for_each(|it| moment.note(it, Note::Begun(ticket.number)));
            }
        }
    }

    fn holds(&self, ship: Id, faction: FactionId) -> bool {
        self.faction_of(ship) == Some(faction) && self.station_with_hull(ship).is_none()
    }

    /// Of a ship that is here, at either level.
    fn design_of<'a>(&self, ship: Id, moment: &Moment<'a>) -> &'a Design {
        let parked = self.parked.get(&ship).map(|parked| &parked.ship.design);
        let design = parked.or_else(|| Some(self.live.as_ref()?.ship(ship)?.design()));
        moment.designs().get(design.expect("the zone holds the ship"))
    }

    fn check_tow_order(
        &self,
        (tug, faction): (Id, FactionId),
        station: StationId,
        moment: &Moment,
    ) -> Result<usize, Rejection> {
        let place = self.find_station(station).ok_or(Rejection::NoSuchStation)?;
        let station_kg = moment.designs().get(&moment.rules.stations.design).rating.mass_kg;
        match self.design_of(tug, moment).frame().tows_kg {
            _ if moment.chart.station(station).owner != faction => Err(Rejection::NoClearance),
            Some(most_kg) if most_kg >= station_kg => Ok(place),
            _ => Err(Rejection::Unequipped),
        }
    }

    /// Takes the order's credits for the purse, if the fleet leaves.
    fn depart(
        &mut self,
        (ids, faction): (Vec<Id>, FactionId),
        (journey, itinerary): (Option<Id>, Itinerary),
        credits: &mut u64,
        moment: &mut Moment,
        spawn: Spawn,
    ) -> Result<(), Rejection> {
        if ids.is_empty() {
            return Err(Rejection::Moved);
        }
        if ids.iter().any(|&ship| self.conflict.holds(ship, faction, moment.now)) {
            return Err(Rejection::Intercepted);
        }
        let mut ids = BTreeSet::from_iter(ids);
        let is_aboard = |ids: &BTreeSet<Id>, it: &Parked| matches!(it.host(), Some(Host::Ship(host)) if ids.contains(&host));
        while let Some((&guest, _)) =
            self.parked.iter().find(|(id, it)| is_aboard(&ids, it) && !ids.contains(id))
        {
            ids.insert(guest);
        }
        let mut ships = Vec::new();
        for &id in &ids {
            self.end_errand(id, Err(Rejection::Superseded), moment);
            ships.extend(match self.parked.get(&id).map(|parked| parked.place) {
                Some(Whereabouts::Docked { host: Host::Ship(host), bay })
                    if ids.contains(&host) =>
                {
                    self.parked
                        .remove(&id)
                        .map(|it| PackedShip { aboard: Some(Berth { host, bay }), ..it.ship })
                }
                _ => self.unpark(id, moment),
            });
        }
        if ships.len() < ids.len() {
            ships.extend(self.withdraw(|ship| ids.contains(&ship), moment));
        }
        ships.iter().for_each(|ship| self.conflict.note_movement(ship, moment));
        let (count, to) = (ships.len() as u32, moment.chart.zone_name(itinerary.to));
        let (from, purse, itinerary) = (self.id, std::mem::take(credits), Some(itinerary));
        let players_ships =
            Vec::from_iter(ships.iter().filter(|it| it.player().is_some()).cloned());
        let fleet =
            spawn(journey, Charter::Journey(Departure { ships, faction, from, purse, itinerary }));
        players_ships.iter().for_each(|ship| report_move(ship, Holder::Journey(fleet), moment));
        self.list_fleet(fleet, moment.now);
        moment.emit(|zone| Event::Departed { fleet, zone, to, ships: count });
        Ok(())
    }

    pub(crate) fn take_in(&mut self, fleet: Id, arrival: Arrival, moment: &mut Moment) {
        let Arrival { mut ships, faction, from, purse, ticket, result } = arrival;
        self.gates.unlist(fleet);
        let is_home = !self.stations.is_empty() && moment.owner() == Some(faction);
        for ship in &mut ships {
            self.conflict.note_movement(ship, moment);
            report_move(ship, Holder::Zone(self.id), moment);
            if result == Err(Rejection::Intercepted) {
                self.conflict.hold(ship.id, moment);
            } else if is_home && ship.player().is_none() {
                moment.designs().service(ship, moment.ledger());
            }
        }
        let guests = Vec::from_iter(ships.extract_if(.., |it| it.aboard.is_some()));
        let gate = layout::gate(self.id, from, moment.chart, &moment.rules.systems);
        self.set_adrift(ships, gate, moment);
        for mut ship in guests {
            let berth = ship.aboard.take().expect("it was chosen for having one");
            self.live.iter_mut().for_each(|live| live.welcome(&mut ship, moment));
            let place = Whereabouts::Docked { host: Host::Ship(berth.host), bay: berth.bay };
            self.parked.insert(ship.id, Parked { ship, place });
        }
        match ticket {
            Some(ticket) => moment.answer(ticket, result, purse),
            None => {
                moment.record.mail.push((moment.chart.government(faction), Mail::Payment(purse)))
            }
        }
    }

    /// Returns the units jettisoned.
    fn release(&mut self, ship: Id, moment: &mut Moment) -> u64 {
        self.end_errand(ship, Err(Rejection::Superseded), moment);
        self.undock(ship, moment);
        let (stores, mut lost) = (self.design_of(ship, moment).stores(), Goods::default());
        self.with_hold(ship, moment, |_, hold| {
            let mut aboard = Goods::default();
            hold.lots().for_each(|lot| lot.count(&mut aboard, &mut Tally::default()));
            for good in aboard.kinds() {
                lost.put(good, aboard.of(good).saturating_sub(stores.units_of(good)));
                hold.take(good, lost.of(good));
            }
        });
        let units = lost.total();
        if units > 0 {
            moment.ledger().goods_destroyed.add(&lost);
            moment.emit(|zone| Event::Jettisoned { ship, zone, units });
        }
        units
    }

    /// Of a ship that is here, at either level.
    pub(crate) fn with_hold<T>(
        &mut self,
        ship: Id,
        moment: &Moment,
        change: impl FnOnce(&Frame, &mut Hold) -> T,
    ) -> T {
        if let Some(Parked { ship, .. }) = self.parked.get_mut(&ship) {
            return change(&moment.designs().frame_of(ship), &mut ship.hold);
        }
        let live = self.live();
        let place = live.place_of(ship).expect("the zone holds the ship");
        live.ships[place].with_hold(moment.designs(), change)
    }
}
