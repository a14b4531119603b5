//! Takes ships back from a journey that has ended.

use orrery_kernel::Id;
use orrery_model::sight::EffectKind;
use orrery_model::{Arrival, Mail, Rejection, ShipHolder};

use crate::Zone;
use crate::context::ZoneContext;
use crate::players::report_move;
use crate::space::gate_position;
use crate::space::{DockHost, Parked, ParkedAt};

impl Zone {
    /// Takes in a journey's ships at the gate that they came by. A journey that ends before its
    /// first hop may have none, since ships that were spooling up have never left.
    pub(crate) fn take_in(&mut self, fleet: Id, arrival: Arrival, context: &mut ZoneContext) {
        let Arrival { mut ships, faction, from, purse, order_id, result, .. } = arrival;
        self.gates.unlist(fleet);
        self.departures.end_spool_up(fleet);
        let is_home = !self.stations.is_empty() && context.owner() == Some(faction);
        if result == Err(Rejection::Intercepted) {
            self.note_interception(&ships, purse, context);
        }
        for ship in &mut ships {
            self.conflict.note_movement(ship, context);
            report_move(ship, ShipHolder::Zone(self.id), context);
            if result == Err(Rejection::Intercepted) {
                self.conflict.hold(ship.id, context.rules.journeys.interception_hold.0, context);
            } else if is_home && ship.player().is_none() {
                context.designs().service(ship, context.ledger());
            }
        }
        let guests = Vec::from_iter(ships.extract_if(.., |it| it.aboard.is_some()));
        let gate = gate_position(self.id, from, context.chart, &context.rules.systems);
        let arrivals = Vec::from_iter(self.live.iter().flat_map(|_| &ships).map(|ship| ship.id));
        self.set_adrift(ships, gate, context);
        for ship in arrivals {
            self.log_effect(ship, EffectKind::Arrival, context);
        }
        for mut ship in guests {
            let berth = ship.aboard.take().expect("it was chosen for having one");
            if let Some(live) = &mut self.live {
                live.welcome(&mut ship, context);
            }
            let place = ParkedAt::Docked { host: DockHost::Ship(berth.host), bay: berth.bay };
            // A guest that has come this far goes along until it undocks.
            self.departures.set_riding(ship.id, true);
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
