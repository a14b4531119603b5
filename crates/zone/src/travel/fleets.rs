//! Hands ships to a journey, and takes them back from one.

use std::collections::BTreeSet;

use orrery_kernel::Id;
use orrery_model::{
    Arrival, Berth, Departure, Event, FactionId, Itinerary, Mail, PackedShip, Rejection,
    ShipHolder, SpawnSpec,
};

use crate::Zone;
use crate::context::ZoneContext;
use crate::players::report_move;
use crate::space::gate_position;
use crate::space::{DockHost, Parked, ParkedAt};

/// A function that creates an actor, under the id given or under a new one.
pub(crate) type SpawnActor<'a> = &'a mut dyn FnMut(Option<Id>, SpawnSpec) -> Id;

/// The ships that an order sends on a journey.
pub(crate) struct DepartingFleet {
    pub ships: Vec<Id>,
    pub faction: FactionId,
    /// The journey's id, if the order's issuer has chosen one.
    pub journey: Option<Id>,
    pub itinerary: Itinerary,
}

impl Zone {
    /// Hands ships to a new journey. If the fleet leaves, the order's credits become its purse.
    pub(crate) fn depart(
        &mut self,
        fleet: DepartingFleet,
        credits: &mut u64,
        context: &mut ZoneContext,
        spawn: SpawnActor,
    ) -> Result<(), Rejection> {
        let DepartingFleet { ships: ids, faction, journey, itinerary } = fleet;
        if ids.is_empty() {
            return Err(Rejection::Moved);
        }
        if ids.iter().any(|&ship| self.conflict.holds(ship, faction, context.now)) {
            return Err(Rejection::Intercepted);
        }
        let ids = self.with_guests(ids);
        let mut ships = Vec::new();
        for &id in &ids {
            self.end_active_order(id, Err(Rejection::Superseded), context);
            ships.extend(match self.parked.get(&id).map(|parked| parked.place) {
                Some(ParkedAt::Docked { host: DockHost::Ship(host), bay })
                    if ids.contains(&host) =>
                {
                    self.parked
                        .remove(&id)
                        .map(|it| PackedShip { aboard: Some(Berth { host, bay }), ..it.ship })
                }
                _ => self.unpark(id, context),
            });
        }
        if ships.len() < ids.len() {
            ships.extend(self.withdraw(|ship| ids.contains(&ship), context));
        }
        for ship in &ships {
            self.conflict.note_movement(ship, context);
        }
        let count = ships.len() as u32;
        let to = context.chart.zone_name(itinerary.to);
        let from = self.id;
        let purse = std::mem::take(credits);
        let itinerary = Some(itinerary);
        let players_ships =
            Vec::from_iter(ships.iter().filter(|it| it.player().is_some()).cloned());
        let fleet = spawn(
            journey,
            SpawnSpec::Journey(Departure { ships, faction, from, purse, itinerary }),
        );
        for ship in &players_ships {
            report_move(ship, ShipHolder::Journey(fleet), context);
        }
        self.list_fleet(fleet, context.now);
        context.emit(|zone| Event::Departed { fleet, zone, to, ships: count });
        Ok(())
    }

    /// The ships, those docked in them, those docked in those, and so on.
    fn with_guests(&self, ships: Vec<Id>) -> BTreeSet<Id> {
        let mut all = BTreeSet::from_iter(ships);
        loop {
            let count = all.len();
            for (&id, parked) in &self.parked {
                if matches!(parked.host(), Some(DockHost::Ship(host)) if all.contains(&host)) {
                    all.insert(id);
                }
            }
            if all.len() == count {
                return all;
            }
        }
    }

    pub(crate) fn take_in(&mut self, fleet: Id, arrival: Arrival, context: &mut ZoneContext) {
        let Arrival { mut ships, faction, from, purse, order_id, result } = arrival;
        self.gates.unlist(fleet);
        let is_home = !self.stations.is_empty() && context.owner() == Some(faction);
        for ship in &mut ships {
            self.conflict.note_movement(ship, context);
            report_move(ship, ShipHolder::Zone(self.id), context);
            if result == Err(Rejection::Intercepted) {
                self.conflict.hold(ship.id, context);
            } else if is_home && ship.player().is_none() {
                context.designs().service(ship, context.ledger());
            }
        }
        let guests = Vec::from_iter(ships.extract_if(.., |it| it.aboard.is_some()));
        let gate = gate_position(self.id, from, context.chart, &context.rules.systems);
        self.set_adrift(ships, gate, context);
        for mut ship in guests {
            let berth = ship.aboard.take().expect("it was chosen for having one");
            if let Some(live) = &mut self.live {
                live.welcome(&mut ship, context);
            }
            let place = ParkedAt::Docked { host: DockHost::Ship(berth.host), bay: berth.bay };
            self.parked.insert(ship.id, Parked { ship, place });
        }
        match order_id {
            Some(order_id) => context.answer(order_id, result, purse),
            None => {
                context.output.mail.push((context.chart.government(faction), Mail::Payment(purse)))
            }
        }
    }
}
