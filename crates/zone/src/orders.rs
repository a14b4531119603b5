//! The orders that a zone takes, at either level.

use orrery_kernel::Id;
use orrery_model::{
    Charter, Departure, Event, FactionId, Goods, Name, Order, PackedShip, Rejection, Task, Ticket,
    Turn, ZoneId,
};

use crate::zone::{Parked, Place};
use crate::{Station, Zone, ZoneRules};

impl Zone {
    pub(crate) fn obey(&mut self, order: Order, rules: &ZoneRules, turn: &mut Turn) {
        let Order { ticket, faction, task, mut credits, .. } = order;
        let holds = |ship: &Id| self.holds(*ship, faction);
        // `None` is an order under way, to be answered when it ends.
        let result = match task {
            Task::Warp { mut ships, to } => {
                ships.retain(holds);
                self.depart(ships, to, ticket, turn).map(|()| None)
            }
            Task::Dock { ship, .. }
            | Task::Load { ship, .. }
            | Task::Unload { ship, .. }
            | Task::Release { ship }
                if !holds(&ship) =>
            {
                Err(Rejection::Moved)
            }
            Task::Dock { ship, station } => self.approach(ship, station, ticket, rules, turn),
            Task::Load { ship, good, units } => {
                self.load(ship, good, units, &mut credits, rules, turn).map(Some)
            }
            Task::Unload { ship, good } => {
                self.unload(ship, good, &mut credits, rules, turn).map(Some)
            }
            Task::Release { ship } => Ok(Some(self.release(ship, rules, turn))),
        };
        match result.transpose() {
            Some(result) => ticket.answer(result, credits, turn),
            None => assert_eq!(credits, 0, "only a trade carries credits"),
        }
    }

    fn holds(&self, ship: Id, faction: FactionId) -> bool {
        let parked = self.parked.get(&ship).map(|parked| parked.ship.faction);
        parked.or_else(|| Some(self.live.as_ref()?.ship(ship)?.faction)) == Some(faction)
    }

    fn depart(
        &mut self,
        mut ids: Vec<Id>,
        to: ZoneId,
        ticket: Ticket,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        if ids.is_empty() {
            return Err(Rejection::Moved);
        }
        ids.sort_unstable();
        let mut ships = Vec::new();
        for &id in &ids {
            self.abandon_approach(id, Rejection::Superseded, turn);
            ships.extend(self.unpark(id, turn));
        }
        if let Some(live) = self.live.as_mut().filter(|_| ships.len() < ids.len()) {
            ships.extend(live.remove(|ship| ids.binary_search(&ship.id).is_ok()));
        }
        let (count, errand) = (ships.len() as u32, Some((to, ticket)));
        let fleet = turn.spawn(Charter::Journey(Departure { ships, from: self.id, errand }), 0);
        self.list_fleet(fleet);
        let [zone, to] = [self.id, to].map(|zone| turn.chart().zone_name(zone));
        turn.emit(Event::Departed { fleet, zone, to, ships: count });
        Ok(())
    }

    pub(crate) fn unpark(&mut self, id: Id, turn: &mut Turn) -> Option<PackedShip> {
        let Parked { ship, place } = self.parked.remove(&id)?;
        if let Place::Docked(_) = place {
            turn.emit(Event::Undocked { ship: id, zone: turn.chart().zone_name(self.id) });
        }
        Some(ship)
    }

    fn at_berth(&mut self, ship: Id) -> Result<(&mut PackedShip, &mut Station), Rejection> {
        match self.parked.get_mut(&ship) {
            Some(Parked { ship, place: Place::Docked(at) }) => Ok((ship, &mut self.stations[*at])),
            _ => Err(Rejection::NotDocked),
        }
    }

    fn load(
        &mut self,
        id: Id,
        good: Name,
        most: u64,
        credits: &mut u64,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) -> Result<u64, Rejection> {
        let (ship, station) = self.at_berth(id)?;
        let space = rules.designs.get(&ship.design).cargo_units.saturating_sub(ship.cargo.total());
        let traded =
            station.sell(&good, most.min(space), *credits, &mut ship.cargo, rules, turn)?;
        *credits -= traded.credits;
        let (zone, units) = (turn.chart().zone_name(self.id), traded.units);
        turn.emit(Event::Loaded { ship: id, zone, good, units });
        Ok(units)
    }

    fn unload(
        &mut self,
        id: Id,
        good: Name,
        credits: &mut u64,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) -> Result<u64, Rejection> {
        let (ship, station) = self.at_berth(id)?;
        let traded = station.buy(&good, &mut ship.cargo, rules, turn)?;
        *credits += traded.credits;
        let (zone, units) = (turn.chart().zone_name(self.id), traded.units);
        turn.emit(Event::Delivered { ship: id, zone, good, units });
        Ok(units)
    }

    /// Returns the units jettisoned.
    fn release(&mut self, ship: Id, rules: &ZoneRules, turn: &mut Turn) -> u64 {
        self.abandon_approach(ship, Rejection::Superseded, turn);
        self.undock(ship, rules, turn);
        let cargo = std::mem::take(self.cargo_of(ship));
        let units = cargo.total();
        if units > 0 {
            orrery_kernel::Sum::add(&mut turn.totals().ledger.goods_destroyed, &cargo);
            turn.emit(Event::Jettisoned { ship, zone: turn.chart().zone_name(self.id), units });
        }
        units
    }

    fn cargo_of(&mut self, ship: Id) -> &mut Goods {
        let parked = self.parked.get_mut(&ship).map(|parked| &mut parked.ship.cargo);
        parked.or_else(|| self.live.as_mut()?.cargo_of(ship)).expect("the zone holds the ship")
    }
}
