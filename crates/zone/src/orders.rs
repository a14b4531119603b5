//! The orders that a zone takes, at either level.

use orrery_kernel::{Id, Sum};
use orrery_model::{
    Event, FactionId, Goods, Hold, Itinerary, Note, Order, Rejection, StationId, Tally, Task,
    Voyage, player_behind,
};
use orrery_ships::{Design, Frame};

use crate::Zone;
use crate::berths::{Host, Parked};
use crate::errand::Goal;
use crate::fleets::Spawn;
use crate::moment::Moment;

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
