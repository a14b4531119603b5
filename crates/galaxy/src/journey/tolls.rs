//! Charges a fleet the toll for leaving a system, or strands it if it cannot pay.
//!
//! [`Chart::toll`](orrery_model::Chart::toll) gives the amount, and the zone collects it.

use orrery_model::{Event, Halt, Mail, Rejection, Turn, ZoneId};

use super::Journey;
use crate::Galaxy;

impl Journey {
    /// Pays the toll from the purse, in the mail that tells the zone `from` that the fleet has left.
    /// That mail is sent even if the toll is zero.
    #[inline]
    pub(super) fn pay_toll(&mut self, toll: u64, from: ZoneId, turn: &mut Turn) {
        self.purse -= toll;
        if toll > 0 {
            let chart = turn.chart();
            let payee = chart.owner(from).expect("it took a toll");
            let event = Event::TollPaid {
                fleet: turn.id(),
                zone: chart.zone_name(from),
                by: chart.faction_name(self.faction),
                to: chart.faction_name(payee),
                credits: toll,
            };
            turn.emit_at(turn.prompt_delivery(), event);
            turn.totals().ledger.moved.tolls += toll;
        }
        turn.send(from.actor(), Mail::FleetLeft(toll));
    }

    /// Halts a fleet whose purse is short of the toll. `before` is the halt that it was already in.
    pub(super) fn strand(
        &mut self,
        toll: u64,
        before: Option<Halt>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let short = toll - self.purse;
        let since = match before {
            Some(Halt::Stranded { since, .. }) => since,
            _ => {
                let chart = turn.chart();
                let zone = chart.zone_name(self.here);
                let to = chart.zone_name(self.route.next().expect("it is at a gate"));
                turn.emit(Event::Stranded { fleet: turn.id(), zone, to, toll, purse: self.purse });
                self.tell_owner(Halt::Stranded { since: turn.now(), short }, turn);
                turn.now()
            }
        };
        let halt = Halt::Stranded { since, short };
        self.wait_at_gate(halt, since, Rejection::NoCredits, galaxy, turn);
    }
}
