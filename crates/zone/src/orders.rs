//! The orders that a zone takes, at either level.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Sum};
use orrery_model::{
    Berth, Charter, Departure, Event, FactionId, Goods, Hold, Name, Order, PackedShip, Rejection,
    Tally, Task, Ticket, ZoneId,
};
use orrery_ships::Frame;

use crate::berths::{Host, Parked, Whereabouts};
use crate::moment::Moment;
use crate::{Station, Zone};

impl Zone {
    pub(crate) fn obey(
        &mut self,
        order: Order,
        moment: &mut Moment,
        spawn: &mut dyn FnMut(Charter) -> Id,
    ) {
        let Order { ticket, faction, task, mut credits, .. } = order;
        let holds = |ship: &Id| self.holds(*ship, faction);
        // `None` is an order under way, to be answered when it ends.
        let result = match task {
            Task::Warp { mut ships, to } => {
                ships.retain(holds);
                self.depart(ships, (to, ticket), moment, spawn).map(|()| None)
            }
            Task::Dock { ship, .. }
            | Task::Board { ship, .. }
            | Task::Load { ship, .. }
            | Task::Unload { ship, .. }
            | Task::Release { ship }
                if !holds(&ship) =>
            {
                Err(Rejection::Moved)
            }
            Task::Dock { ship, station } => {
                match self.stations.iter().position(|here| here.id == station) {
                    Some(station) => self.approach(ship, Host::Station(station), ticket, moment),
                    None => Err(Rejection::NoSuchStation),
                }
            }
            Task::Board { host, owner, .. } if !self.holds(host, owner) => {
                Err(Rejection::NoSuchStation)
            }
            Task::Board { ship, host, .. } => self.approach(ship, Host::Ship(host), ticket, moment),
            Task::Load { ship, good, units } => {
                self.load(ship, (good, units), &mut credits, moment).map(Some)
            }
            Task::Unload { ship, good, units } => {
                self.unload(ship, (good, units), &mut credits, moment).map(Some)
            }
            Task::Release { ship } => Ok(Some(self.release(ship, moment))),
        };
        match result.transpose() {
            Some(result) => moment.answer(ticket, result, credits),
            None => assert_eq!(credits, 0, "only a trade carries credits"),
        }
    }

    fn holds(&self, ship: Id, faction: FactionId) -> bool {
        self.faction_of(ship) == Some(faction) && self.station_with_hull(ship).is_none()
    }

    fn depart(
        &mut self,
        ids: Vec<Id>,
        errand: (ZoneId, Ticket),
        moment: &mut Moment,
        spawn: &mut dyn FnMut(Charter) -> Id,
    ) -> Result<(), Rejection> {
        if ids.is_empty() {
            return Err(Rejection::Moved);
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
            self.abandon_approach(id, Rejection::Superseded, moment);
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
        let (count, to) = (ships.len() as u32, moment.chart.zone_name(errand.0));
        let fleet =
            spawn(Charter::Journey(Departure { ships, from: self.id, errand: Some(errand) }));
        self.list_fleet(fleet);
        moment.emit(|zone| Event::Departed { fleet, zone, to, ships: count });
        Ok(())
    }

    fn at_station(&mut self, ship: Id) -> Result<(&mut PackedShip, &mut Station), Rejection> {
        match self.parked.get_mut(&ship) {
            Some(Parked { ship, place: Whereabouts::Docked { host: Host::Station(at), .. } }) => {
                Ok((ship, &mut self.stations[*at]))
            }
            _ => Err(Rejection::NotDocked),
        }
    }

    fn load(
        &mut self,
        id: Id,
        (good, most): (Name, u64),
        credits: &mut u64,
        moment: &mut Moment,
    ) -> Result<u64, Rejection> {
        let (ship, station) = self.at_station(id)?;
        station.settle(moment);
        let (rules, wanted) = (moment.rules, (&good, most));
        let units = rules.designs.load(ship, wanted, moment.ledger(), |room, ledger| {
            station.sell(&good, room, credits, rules, ledger)
        })?;
        moment.emit(|zone| Event::Loaded { ship: id, zone, good, units });
        Ok(units)
    }

    fn unload(
        &mut self,
        id: Id,
        (good, most): (Name, u64),
        credits: &mut u64,
        moment: &mut Moment,
    ) -> Result<u64, Rejection> {
        let (ship, station) = self.at_station(id)?;
        station.settle(moment);
        let units = station.buy(&good, most.min(ship.hold.units_of(&good)), credits, moment)?;
        ship.hold.take(&good, units);
        moment.emit(|zone| Event::Delivered { ship: id, zone, good, units });
        Ok(units)
    }

    /// Returns the units jettisoned.
    fn release(&mut self, ship: Id, moment: &mut Moment) -> u64 {
        self.abandon_approach(ship, Rejection::Superseded, moment);
        self.undock(ship, moment);
        let parked = self.parked.get(&ship).map(|parked| &parked.ship.design);
        let design =
            parked.or_else(|| Some(self.live.as_ref()?.ship(ship)?.design())).expect("it is here");
        let (stores, mut lost) = (moment.designs().get(design).stores(), Goods::default());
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
