//! The ships that are about to leave a zone, and the guests that go with them.
//!
//! A ship that could be watched or attacked **spools up** where it is: the zone keeps it until its
//! journey is ready for the first hop. Only a faction's own ships in a zone that is off screen are
//! handed to their journey at once.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::Id;
use orrery_model::sight::EffectKind;
use orrery_model::{
    Berth, Death, Departure, Event, FactionId, Itinerary, Mail, PackedShip, PlayerMail, Rejection,
    ShipHolder, SpawnSpec, Turn, Vec2,
};
use serde::{Deserialize, Serialize};

use crate::Zone;
use crate::context::ZoneContext;
use crate::players::report_move;
use crate::space::{DockHost, Parked, ParkedAt, gate_position};

/// A function that creates an actor, under the id given or under a new one.
pub(crate) type SpawnActor<'a> = &'a mut dyn FnMut(Option<Id>, SpawnSpec) -> Id;

/// What a [`SpawnActor`] does in a real turn.
pub(crate) fn spawn_actor(id: Option<Id>, spec: SpawnSpec, turn: &mut Turn) -> Id {
    match id {
        Some(id) => {
            turn.spawn_as(id, spec);
            id
        }
        None => turn.spawn(spec, 0),
    }
}

/// The ships that an order sends on a journey.
pub(crate) struct DepartingFleet {
    pub ships: Vec<Id>,
    pub faction: FactionId,
    /// The journey's id, if the order's issuer has chosen one.
    pub journey: Option<Id>,
    pub itinerary: Itinerary,
}

/// Who is spooling up in a zone, and who has agreed to be taken along.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Departures {
    /// The ships that are spooling up, by their journey.
    spooling: BTreeMap<Id, BTreeSet<Id>>,
    /// The journey of each of those ships.
    journeys: BTreeMap<Id, Id>,
    /// The ships that go along when their host travels, though it is another owner's.
    riders: BTreeSet<Id>,
    /// The gate that each journey of a faction's own ships is to leave by, for their pilots to fly to.
    #[serde(default)]
    gates: BTreeMap<Id, Vec2>,
}

impl Departures {
    /// The journey that a ship is spooling up for.
    #[inline]
    pub fn journey_of(&self, ship: Id) -> Option<Id> {
        self.journeys.get(&ship).copied()
    }

    #[inline]
    pub fn gate_of(&self, ship: Id) -> Option<Vec2> {
        self.gates.get(&self.journey_of(ship)?).copied()
    }

    /// Forgets the gate of each journey whose ships have all reached it, and returns those journeys.
    pub fn take_those_at_gates(
        &mut self,
        has_reached: impl Fn(Id, Vec2) -> bool,
    ) -> impl Iterator<Item = Id> {
        let spooling = &self.spooling;
        let are_all_there = move |journey: &Id, gate: &mut Vec2| {
            spooling[journey].iter().all(|&ship| has_reached(ship, *gate))
        };
        self.gates.extract_if(.., are_all_there).map(|(journey, _)| journey)
    }

    pub fn set_riding(&mut self, ship: Id, is_allowed: bool) {
        if is_allowed {
            self.riders.insert(ship);
        } else {
            self.riders.remove(&ship);
        }
    }

    /// Ends a journey's spool-up, and returns its ships. Returns `None` if it has none here.
    pub fn end_spool_up(&mut self, journey: Id) -> Option<BTreeSet<Id>> {
        let ships = self.spooling.remove(&journey)?;
        self.gates.remove(&journey);
        for ship in &ships {
            self.journeys.remove(ship);
        }
        Some(ships)
    }

    /// Forgets a ship that is lost. A journey that has lost all of its ships is told `why`.
    pub fn forget(&mut self, ship: Id, why: Rejection, context: &mut ZoneContext) {
        self.riders.remove(&ship);
        let Some(journey) = self.journeys.remove(&ship) else { return };
        let ships = self.spooling.get_mut(&journey).expect("both lists have it");
        ships.remove(&ship);
        if ships.is_empty() {
            self.spooling.remove(&journey);
            self.gates.remove(&journey);
            context.output.mail.push((journey, Mail::Embark(Box::new(Err(why)))));
        }
    }
}

impl Zone {
    /// The journey that a ship of this zone is spooling up for.
    pub fn journey_of(&self, ship: Id) -> Option<Id> {
        self.departures.journey_of(ship)
    }

    /// Begins a journey. If it begins, the order's credits become its purse.
    pub(crate) fn depart(
        &mut self,
        fleet: DepartingFleet,
        credits: &mut u64,
        context: &mut ZoneContext,
        spawn: SpawnActor,
    ) -> Result<(), Rejection> {
        let DepartingFleet { ships, faction, journey, itinerary } = fleet;
        if ships.iter().any(|&ship| self.journey_of(ship).is_some()) {
            return Err(Rejection::Travelling);
        }
        let mut ordered = BTreeSet::from_iter(ships);
        let leaving = self.clear_to_leave(&mut ordered, context)?;
        let count = leaving.len() as u32;
        let spools_up =
            self.live.is_some() || ordered.iter().any(|&ship| self.player_of(ship).is_some());
        let (ships, spooling) = if spools_up {
            for &ship in &ordered {
                self.end_active_order(ship, Err(Rejection::Superseded), context);
                if !self.is_carried_by(ship, &leaving) {
                    self.undock(ship, context);
                }
            }
            (Vec::new(), Vec::from_iter(ordered))
        } else {
            (self.take_out(&leaving, context), Vec::new())
        };

        let is_flown_by_brain =
            spools_up && spooling.iter().all(|&ship| self.player_of(ship).is_none());
        let gate =
            is_flown_by_brain.then(|| self.first_gate(&itinerary, faction, context)).flatten();
        let to = context.chart.zone_name(itinerary.to);
        let riders = Vec::from_iter(ships.iter().filter(|it| it.player().is_some()).cloned());
        let departure = Departure {
            ships,
            faction,
            from: self.id,
            purse: std::mem::take(credits),
            itinerary: Some(itinerary),
            spooling: spooling.clone(),
        };
        let fleet = spawn(journey, SpawnSpec::Journey(departure));
        self.departures.gates.extend(gate.map(|gate| (fleet, gate)));
        for ship in &riders {
            report_move(ship, ShipHolder::Journey(fleet), context);
        }
        for ship in spooling {
            self.departures.spooling.entry(fleet).or_default().insert(ship);
            self.departures.journeys.insert(ship, fleet);
            if let Some(player) = self.player_of(ship) {
                context.send_player_mail(player, PlayerMail::SpoolingUp { ship, journey: fleet });
            }
        }
        self.list_fleet(fleet, context.now);
        context.emit(|zone| Event::Departed { fleet, zone, to, ships: count });
        Ok(())
    }

    fn first_gate(
        &self,
        itinerary: &Itinerary,
        faction: FactionId,
        context: &ZoneContext,
    ) -> Option<Vec2> {
        let chart = context.chart;
        let to = Some(itinerary.to).filter(|&to| chart.atlas.has(to))?;
        let &next = chart.route(self.id, to, faction, &itinerary.routing)?.first()?;
        Some(gate_position(self.id, next, chart, &context.rules.systems))
    }

    /// Hands a journey the ships that have spooled up for it, if they may still leave.
    pub(crate) fn embark(&mut self, journey: Id, context: &mut ZoneContext) {
        // A journey that has lost all of its ships has been told so already.
        let Some(mut ordered) = self.departures.end_spool_up(journey) else { return };
        let ships =
            self.clear_to_leave(&mut ordered, context).map(|it| self.take_out(&it, context));
        for ship in ships.iter().flatten() {
            report_move(ship, ShipHolder::Journey(journey), context);
        }
        context.output.mail.push((journey, Mail::Embark(Box::new(ships))));
    }

    /// Checks that the ordered ships may leave together, and returns them with the guests that go
    /// along. Ships that are scuttled are struck from `ordered`.
    fn clear_to_leave(
        &mut self,
        ordered: &mut BTreeSet<Id>,
        context: &mut ZoneContext,
    ) -> Result<BTreeSet<Id>, Rejection> {
        let leaving = self.with_riders(ordered.clone(), context);
        let is_held = |&ship: &Id| {
            let faction = self.faction_of(ship).expect("the zone holds it");
            self.conflict.holds(ship, faction, context)
        };
        if leaving.iter().any(is_held) {
            return Err(Rejection::Intercepted);
        }
        let cannot_move =
            |&ship: &Id| !self.is_carried_by(ship, &leaving) && !self.has_drive(ship, context);
        let stuck = Vec::from_iter(ordered.iter().copied().filter(cannot_move));
        if stuck.is_empty() {
            return if leaving.is_empty() { Err(Rejection::Moved) } else { Ok(leaving) };
        }
        for ship in stuck {
            if !self.scuttle_if_crippled(ship, context) {
                return Err(Rejection::NoDrive);
            }
            ordered.remove(&ship);
        }
        self.clear_to_leave(ordered, context)
    }

    /// Removes a faction's ship that has lost its drive, so that its owner replaces it. Such a ship
    /// could never reach a repair. Returns whether the ship was removed.
    pub(crate) fn scuttle_if_crippled(&mut self, ship: Id, context: &mut ZoneContext) -> bool {
        let is_crippled = !self.has_drive(ship, context)
            && self.player_of(ship).is_none()
            && self.design_of(ship, context).rating.handling.forward > 0.0;
        if is_crippled {
            self.remove_ship(ship, Death::Scuttled, context);
        }
        is_crippled
    }

    fn is_carried_by(&self, ship: Id, hosts: &BTreeSet<Id>) -> bool {
        matches!(self.host_of(ship), Some(DockHost::Ship(host)) if hosts.contains(&host))
    }

    /// The ships, the guests that go along in them, the guests that go along in those, and so on.
    fn with_riders(&self, mut all: BTreeSet<Id>, context: &ZoneContext) -> BTreeSet<Id> {
        let goes_along = |guest: &Parked, host| {
            let has_same_owner = guest.ship.player() == self.player_of(host)
                && Some(guest.ship.faction) == self.faction_of(host);
            let PackedShip { id, faction, .. } = guest.ship;
            // Another owner's ship that is held stays behind, so that it cannot hold its host too.
            let rides =
                self.departures.riders.contains(&id) && !self.conflict.holds(id, faction, context);
            // A ship that is spooling up belongs to its own journey.
            (has_same_owner || rides) && self.journey_of(id).is_none()
        };
        loop {
            let count = all.len();
            for (&id, parked) in &self.parked {
                if let Some(DockHost::Ship(host)) = parked.host()
                    && all.contains(&host)
                    && goes_along(parked, host)
                {
                    all.insert(id);
                }
            }
            if all.len() == count {
                return all;
            }
        }
    }

    /// Takes ships out of the zone. Any of their guests that is not among them is undocked.
    fn take_out(&mut self, ids: &BTreeSet<Id>, context: &mut ZoneContext) -> Vec<PackedShip> {
        let is_left_behind = |&guest: &Id| self.is_carried_by(guest, ids) && !ids.contains(&guest);
        let guests =
            self.parked.iter().filter(|(_, it)| matches!(it.host(), Some(DockHost::Ship(_))));
        for guest in Vec::from_iter(guests.map(|(&id, _)| id).filter(is_left_behind)) {
            self.undock(guest, context);
        }
        let mut ships = Vec::new();
        for &id in ids {
            self.end_active_order(id, Err(Rejection::Superseded), context);
            self.departures.riders.remove(&id);
            self.log_effect(id, EffectKind::Jump, context);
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
        ships
    }
}
