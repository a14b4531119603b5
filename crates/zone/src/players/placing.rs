//! A game creates ships, moves them between zones, and empties a zone that is to be removed.

use orrery_kernel::Id;
use orrery_model::sight::EffectKind;
use orrery_model::{
    COORDINATOR, ChartRequest, CommandId, CommandOutput, Death, Deployment, DeploymentPlace, Event,
    FactionId, FirstOrder, Itinerary, Mail, Order, OrderId, OrderKind, PackedShip, PlayerMail,
    Rejection, Routing, ShipHolder, TransferCause, Turn, Vec2, WorldChange, ZoneId,
};

use super::report_move;
use crate::Zone;
use crate::context::ZoneContext;
use crate::orders::UNANSWERED_ORDER;
use crate::space::{DockHost, Parked, ParkedAt};
use crate::travel::{DepartingFleet, spawn_actor};

impl Zone {
    pub(super) fn deploy(
        &mut self,
        command_id: CommandId,
        faction: FactionId,
        owner: Option<Id>,
        Deployment { design, place, order }: Deployment,
        context: &mut ZoneContext,
        turn: &mut Turn,
    ) {
        let id = turn.new_id();
        let ship = PackedShip::new(id, design, faction, owner);
        context.ledger().ships_built.include(id);
        context.log_ship(TransferCause::Grant, None, &ship);
        match place {
            DeploymentPlace::Usual => self.put_in_space(ship, None, context),
            DeploymentPlace::At(position) => self.put_in_space(ship, Some(position), context),
            DeploymentPlace::Docked(station) => {
                let station = self.find_station(station).expect("the chart says where it is");
                self.put_in_station(ship, station, context);
            }
        }
        match (order, owner) {
            (None, _) => {}
            (Some(order), Some(player)) => {
                context.send_player_mail(player, PlayerMail::FirstOrder(id, order))
            }
            (Some(order), None) => self.give_first_order(id, faction, order, context, turn),
        }
        context.settle(command_id, Ok(CommandOutput::Made(id)));
    }

    /// Gives an order to a ship that has no owner to hear the answer.
    fn give_first_order(
        &mut self,
        ship: Id,
        faction: FactionId,
        order: FirstOrder,
        context: &mut ZoneContext,
        turn: &mut Turn,
    ) {
        let spawn = &mut |id, spec| spawn_actor(id, spec, turn);
        let task = match order {
            FirstOrder::Dock(station) => OrderKind::Dock { ship, station },
            FirstOrder::Mine => OrderKind::Mine { ship, ore: None },
            FirstOrder::Survey => OrderKind::Survey { ship },
            FirstOrder::Patrol { shift_s } => OrderKind::Patrol { ship, shift_s },
            FirstOrder::Travel(to) => {
                let routing = Routing::default();
                let route = context.chart.route(self.id, to, faction, &routing).unwrap_or_default();
                // The fleet is granted its tolls. What it does not spend goes to its faction.
                let tolls = context.chart.tolls(self.id, &route, faction);
                let itinerary = Itinerary::new(to, routing, None);
                let fleet = DepartingFleet { ships: vec![ship], faction, journey: None, itinerary };
                if self.depart(fleet, &mut { tolls }, context, spawn).is_ok() {
                    context.ledger().minted.grants += tolls;
                }
                return;
            }
        };
        let order_id = OrderId { issuer: self.id.actor(), number: UNANSWERED_ORDER };
        self.obey(Order { order_id, zone: self.id, faction, task, credits: 0 }, context, spawn);
    }

    /// Takes in a ship from outside. By default it appears outside the first station, or else at
    /// the zone's rally point.
    fn put_in_space(
        &mut self,
        ship: PackedShip,
        position: Option<Vec2>,
        context: &mut ZoneContext,
    ) {
        let usual = || match self.stations.is_empty() {
            true => self.pinned.unwrap_or(context.rules.systems.rally()),
            false => self.outside_station(0, context),
        };
        let position = position.unwrap_or_else(usual);
        report_move(&ship, ShipHolder::Zone(self.id), context);
        self.conflict.note_movement(&ship, context);
        self.set_adrift(vec![ship], position, context);
    }

    fn outside_station(&self, station: usize, context: &ZoneContext) -> Vec2 {
        const FROM_STATION_M: f64 = 120.0;
        let position = self.orbit_of(station, context).at(context.seconds()).position;
        position + position.direction() * FROM_STATION_M
    }

    /// Takes in a ship from outside, docked. It appears outside the station instead if that lies
    /// destroyed, or has no berth for it. A player's ship is laid up, and needs no free berth.
    pub(crate) fn put_in_station(
        &mut self,
        mut ship: PackedShip,
        station: usize,
        context: &mut ZoneContext,
    ) {
        let host = DockHost::Station(station);
        let frame = context.designs().frame_of(&ship);
        let taken = |bay| if ship.player().is_some() { 0 } else { self.berths_taken(host, bay) };
        let bay = self.frame_in_space(host, context).and_then(|it| it.free_berth(&frame, taken));
        let Some(bay) = bay else {
            return self.put_in_space(ship, Some(self.outside_station(station, context)), context);
        };
        report_move(&ship, ShipHolder::Zone(self.id), context);
        if let Some(live) = &mut self.live {
            live.welcome(&mut ship, context);
        }
        self.parked.insert(ship.id, Parked { ship, place: ParkedAt::Docked { host, bay } });
    }

    /// Hands a ship to another zone, which settles the command.
    pub(super) fn send_away(
        &mut self,
        command_id: CommandId,
        id: Id,
        to: ZoneId,
        position: Option<Vec2>,
        context: &mut ZoneContext,
    ) -> Result<(), Rejection> {
        if to == self.id {
            return Err(Rejection::AlreadyThere);
        }
        if !context.chart.is_enterable(to) {
            return Err(Rejection::NoSuchSystem);
        }
        if self.journey_of(id).is_some() {
            return Err(Rejection::Travelling);
        }
        self.check_no_guests(id)?;
        self.end_active_order(id, Err(Rejection::Superseded), context);
        self.log_effect(id, EffectKind::Jump, context);
        let parked = self.unpark(id, context);
        let mut ship =
            parked.or_else(|| self.withdraw(|it| it == id, context).pop()).expect("it is here");
        context.output.needs_review = true;
        // A corporation or a navy would not know where to look for its ship, so it loses the ship.
        if ship.player().is_none()
            && let Some(owner) = ship.owner.take()
        {
            context.output.mail.push((owner, Mail::ShipLost(id)));
        }
        let player = ship.player();
        let to_name = context.chart.zone_name(to);
        context.emit(|zone| Event::ShipMoved { ship: id, player, zone, to: to_name });
        context.send_player_mail(
            to.actor(),
            PlayerMail::Relocate { command_id, ship: Box::new(ship), position },
        );
        Ok(())
    }

    pub(super) fn take_in_moved(
        &mut self,
        ship: PackedShip,
        position: Option<Vec2>,
        context: &mut ZoneContext,
    ) {
        let id = ship.id;
        self.put_in_space(ship, position, context);
        self.log_effect(id, EffectKind::Arrival, context);
    }

    /// Tells the coordinator whether the zone can be removed. If the coordinator itself has asked,
    /// nothing can enter any more, and an empty zone forgets its system.
    pub(super) fn vacate(
        &mut self,
        asker: Id,
        command_id: CommandId,
        discards_ships: bool,
        context: &mut ZoneContext,
    ) {
        let zone = self.id;
        let ships = Vec::from_iter(self.ships().map(|(id, _)| id));
        let is_disposable = |&ship: &Id| discards_ships && self.owner_of(ship).is_none();
        let is_empty = self.stations.is_empty()
            && self.fleets().len() == 0
            && self.requests.is_empty()
            && ships.iter().all(is_disposable);
        let change = match (asker, is_empty) {
            (COORDINATOR, _) => WorldChange::EndRemoval { zone, is_empty },
            (_, true) => WorldChange::BeginRemoval { zone, discards_ships },
            (_, false) => return context.settle(command_id, Err(Rejection::NotEmpty.into())),
        };
        if asker == COORDINATOR && is_empty {
            for ship in ships {
                self.remove_ship(ship, Death::Removed, context);
            }
            if self.live.is_some() {
                self.go_off_screen(context);
            }
            self.clear();
        }
        context.output.mail.push(ChartRequest::Game(command_id, change).post());
    }
}
