//! A pilot's request to dock, the clearance, and the berth at the end of the approach.

use super::UNANSWERED_ORDER;
use orrery_kernel::Id;
use orrery_model::sight::EffectKind;
use orrery_model::{
    Action, Chart, Event, FactionId, Notice, Order, OrderId, OrderKind, OrderName, OrderReply,
    Refusal, Rejection, Security, Visitor,
};

use super::active::Goal;
use crate::Zone;
use crate::context::ZoneContext;
use crate::space::{DOCKING_GAP_M, DockHost, Parked, ParkedAt};

impl Zone {
    /// Whoever a ship of this zone belongs to.
    pub(crate) fn visitor(&self, ship: Id) -> Visitor<'_> {
        let faction = self.faction_of(ship).expect("the zone holds the ship");
        let player = self.player_of(ship);
        Visitor { faction, player, standings: player.and_then(|it| self.standings.get(&it)) }
    }

    /// Whether a host lets a ship of this zone dock. `around` is the security where the host is.
    pub(crate) fn welcomes(
        &self,
        host: DockHost,
        ship: Id,
        around: Security,
        chart: &Chart,
    ) -> bool {
        let visitor = self.visitor(ship);
        match host {
            DockHost::Station(station) => chart.may_dock(visitor, self.stations[station].id),
            // A player's own ships take each other in, whatever the faction thinks of the player.
            DockHost::Ship(host)
                if visitor.player.is_some() && visitor.player == self.player_of(host) =>
            {
                true
            }
            DockHost::Ship(host) => self
                .faction_of(host)
                .is_some_and(|owner| around.lets_dock(chart.standing_of(owner, visitor))),
        }
    }

    /// Sends a ship to dock at a host. Returns `Some` if the ship is docked there already, and
    /// `None` if it is on its way.
    pub(super) fn approach(
        &mut self,
        ship: Id,
        host: DockHost,
        order_id: OrderId,
        context: &mut ZoneContext,
    ) -> Result<Option<u64>, Rejection> {
        if self.host_of(ship) == Some(host) {
            return Ok(Some(0));
        }
        // The coordinator cleared the order by the chart, which knows neither the security where a
        // host ship is, nor a player's own standing.
        let around = match host {
            DockHost::Ship(other) => {
                let found = self.find_in_space(host, context).filter(|_| other != ship);
                self.security_at(found.ok_or(Rejection::NoSuchStation)?.0, context)
            }
            DockHost::Station(_) => Security::Open,
        };
        if !self.welcomes(host, ship, around, context.chart) {
            return Err(Rejection::NoClearance);
        }
        if !self.has_drive(ship, context) && !self.is_alongside(ship, host, context) {
            return Err(Rejection::NoDrive);
        }
        let patience_s = context.rules.stations.longest_approach.0;
        self.begin_active_order(ship, Goal::Dock(host), patience_s, order_id, context);
        Ok(None)
    }

    /// Whether a ship is in space, and near enough to a host to dock without flying.
    fn is_alongside(&self, ship: Id, host: DockHost, context: &ZoneContext) -> bool {
        let [own, other] = [DockHost::Ship(ship), host].map(|it| self.find_in_space(it, context));
        own.zip(other).is_some_and(|((here, frame), (there, host_frame))| {
            (here - there).length() - frame.radius_m() - host_frame.radius_m() <= DOCKING_GAP_M
        })
    }

    /// Ends an approach at its host.
    pub(super) fn dock(&mut self, id: Id, context: &mut ZoneContext) {
        let result = self.berth(id, context);
        self.end_active_order(id, result, context);
    }

    fn berth(&mut self, id: Id, context: &mut ZoneContext) -> Result<u64, Rejection> {
        let Goal::Dock(host) = self.active_orders[&id].goal else {
            unreachable!("it is approaching")
        };
        let host_frame = self.frame_in_space(host, context).ok_or(Rejection::NoSuchStation)?;
        let frame = self.frame_in_space(DockHost::Ship(id), context).expect("it is approaching");
        let bay = host_frame
            .free_berth(&frame, |bay| self.berths_taken(host, bay))
            .ok_or(Rejection::NoBerth)?;
        let place = ParkedAt::Docked { host, bay };
        if self.live.is_some() {
            self.log_effect(id, EffectKind::Dock, context);
            let ship = self.withdraw(|ship| ship == id, context).pop().expect("it is approaching");
            self.parked.insert(id, Parked { ship, place });
        }
        let parked = self.parked.get_mut(&id).expect("it is approaching");
        parked.place = place;
        // A player's ship is not serviced for free: the player pays for that by a repair order.
        if matches!(host, DockHost::Station(_)) && parked.ship.player().is_none() {
            context.designs().service(&mut parked.ship, context.ledger());
        }
        self.conflict.note_movement(&parked.ship, context);
        context.output.totals.activity.docks += 1;
        context.emit(|zone| Event::Docked { ship: id, zone });
        Ok(0)
    }

    /// Turns a pilot's request to dock into an order. That goes by way of the coordinator, as any
    /// order to dock does.
    pub(crate) fn ask_to_dock(
        &mut self,
        ship: Id,
        faction: FactionId,
        host: Id,
        owner: FactionId,
        context: &mut ZoneContext,
    ) -> Result<(), Refusal> {
        if ship == host || self.station_with_hull(ship).is_some() {
            return Err(Refusal::NotAdvertised);
        }
        if self.requests.values().all(|&request| request != (ship, host)) {
            let task = match self.as_host(host) {
                DockHost::Station(station) => {
                    OrderKind::Dock { ship, station: self.stations[station].id }
                }
                DockHost::Ship(host) => OrderKind::Board { ship, host, owner },
            };
            let number =
                (0..).find(|number| !self.requests.contains_key(number)).expect("few are open");
            self.requests.insert(number, (ship, host));
            let order_id = OrderId { issuer: self.id.actor(), number };
            context
                .output
                .mail
                .push(Order { order_id, zone: self.id, faction, task, credits: 0 }.post());
        }
        Ok(())
    }

    /// Tells the pilot if its request to dock has come to nothing.
    pub(crate) fn handle_docking_reply(&mut self, reply: &OrderReply, context: &mut ZoneContext) {
        if reply.number == UNANSWERED_ORDER {
            return;
        }
        let (ship, host) =
            self.requests.remove(&reply.number).expect("each order is answered once");
        if let Some(player) = self.player_of(ship) {
            return context.emit(|_| Event::OrderEnded {
                player,
                ship,
                order: OrderName::Dock,
                failure: reply.result.err(),
            });
        }
        let reason = match reply.result {
            Ok(_) => return,
            Err(Rejection::NoClearance) => Refusal::NoClearance,
            Err(Rejection::NoBerth) => Refusal::NoBerth,
            Err(_) => Refusal::Lapsed,
        };
        if let (Some(faction), Some(live)) = (self.faction_of(ship), &mut self.live) {
            live.notify(faction, Notice::Refused { ship, action: Action::Dock(host), reason });
        }
    }
}
