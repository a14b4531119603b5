//! How a task's ship travels: round danger if it can, and with the escort that has joined it.

use orrery_kernel::Id;
use orrery_model::{OrderKind, Routing, Turn, ZoneId};

use super::{Task, TaskPhase};
use crate::board::wary_routing;

impl Task {
    /// The phase in which the escort's ships in the next zone after `done` join the task's ship. They
    /// come from one zone at a time, in ascending order, so that those who fail are not called again.
    pub(super) fn muster_after(&self, done: Option<ZoneId>) -> TaskPhase {
        let zones = self.terms.escort.iter().map(|it| it.zone);
        let apart = zones.filter(|&zone| zone != self.terms.zone && Some(zone) > done);
        apart.min().map_or(TaskPhase::Travel, TaskPhase::Muster)
    }

    pub(super) fn muster_order(&self, from: ZoneId, turn: &Turn) -> OrderKind {
        let to = self.terms.zone;
        OrderKind::Warp {
            ships: self.escort_in(from).collect(),
            to,
            routing: self.routing(from, to, turn),
        }
    }

    pub(super) fn travel_order(&self, turn: &Turn) -> OrderKind {
        let from = self.terms.zone;
        let to = self.next_zone(turn);
        let ships = [self.terms.ship].into_iter().chain(self.escort_in(from)).collect();
        OrderKind::Warp { ships, to, routing: self.routing(from, to, turn) }
    }

    fn escort_in(&self, zone: ZoneId) -> impl Iterator<Item = Id> {
        self.terms.escort.iter().filter(move |it| it.zone == zone).map(|it| it.ship)
    }

    /// Notes where a journey has taken the escort's ships that were in `from`.
    pub(super) fn move_escort(&mut self, from: ZoneId, to: ZoneId) {
        for escort in self.terms.escort.iter_mut().filter(|it| it.zone == from) {
            escort.zone = to;
        }
    }

    /// Goes round the dangerous systems, unless there is no other way.
    fn routing(&self, from: ZoneId, to: ZoneId, turn: &Turn) -> Routing {
        let chart = turn.chart();
        let faction = self.terms.faction;
        let wary = wary_routing(self.terms.job.orders.avoid.iter().copied(), to);
        if wary.avoid.is_empty() || !chart.atlas.has(from) || !chart.atlas.has(to) {
            return Routing::CIVILIAN;
        }
        // The usual route is the cheaper one to find, and seldom leads through danger.
        let usual = chart.route(from, to, faction, &Routing::CIVILIAN);
        let is_dangerous =
            usual.is_some_and(|route| route.iter().any(|it| wary.avoid.contains(it)));
        if is_dangerous && chart.route(from, to, faction, &wary).is_some() {
            wary
        } else {
            Routing::CIVILIAN
        }
    }
}
