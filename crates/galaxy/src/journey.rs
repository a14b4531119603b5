//! A fleet on its way. It is in exactly one system at every tick, and has one timer.

use orrery_kernel::Tick;
use orrery_model::{
    Arrival, Departure, Event, Mail, PackedShip, Received, Rejection, Ticket, Timer, Turn, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::Settings;

#[derive(Clone, Serialize, Deserialize)]
pub struct Journey {
    pub ships: Vec<PackedShip>,
    /// Where the fleet is, or will be once the hop that it has committed is made.
    here: ZoneId,
    /// The systems still to enter, last first.
    route: Vec<ZoneId>,
    errand: Option<(ZoneId, Ticket)>,
}

impl Journey {
    pub(crate) fn new(Departure { ships, from, errand }: Departure) -> Journey {
        Journey { ships, here: from, route: Vec::new(), errand }
    }

    pub(crate) fn receive(&mut self, received: Received, settings: &Settings, turn: &mut Turn) {
        let hop = turn.tempo().ticks(settings.galaxy.hop.0);
        match received {
            Received::Start => self.set_out(hop, turn),
            Received::Timer(Timer::Hop) => self.hop(hop, turn),
            _ => unreachable!("a journey hears only from itself"),
        }
    }

    fn set_out(&mut self, hop: u64, turn: &mut Turn) {
        let Some((to, _)) = self.errand else {
            // Endless fleets all start at tick 0, and must not all hop together.
            let wait = 1 + turn.dice("first hop").below(hop as usize) as u64;
            return self.go_on(turn.now().after(wait), turn);
        };
        match self.plot(to, turn) {
            Err(rejection) => self.arrive(self.here, Err(rejection), turn),
            Ok(()) if self.route.is_empty() => self.arrive(self.here, Ok(0), turn),
            Ok(()) => self.go_on(turn.now().after(hop - turn.tempo().mail_delay_ticks), turn),
        }
    }

    fn plot(&mut self, to: ZoneId, turn: &Turn) -> Result<(), Rejection> {
        self.route = turn.chart().atlas.route(self.here, to).ok_or(Rejection::NoRoute)?;
        self.route.reverse();
        Ok(())
    }

    /// Sets the timer for the next hop, choosing a new destination if this one is reached.
    fn go_on(&mut self, commit_at: Tick, turn: &mut Turn) {
        if self.route.is_empty() {
            let core = turn.chart().atlas.core();
            let pick = core[turn.dice("destination").below(core.len() - 1)];
            let to = if pick == self.here { core[core.len() - 1] } else { pick };
            self.plot(to, turn).expect("every system of the core reaches every other");
        }
        turn.set_timer(commit_at, Timer::Hop);
    }

    /// Runs one mail delay before the hop, so that both zones hear of it as it happens.
    fn hop(&mut self, hop: u64, turn: &mut Turn) {
        let next = self.route.pop().expect("a timer is set only with a route");
        let (from, fleet, at) =
            (std::mem::replace(&mut self.here, next), turn.id(), turn.delivery());
        turn.send(from.actor(), Mail::FleetLeft);
        turn.send(next.actor(), Mail::FleetEntered);
        turn.emit_at(at, Event::Left { fleet, zone: turn.chart().zone_name(from) });
        turn.emit_at(at, Event::Entered { fleet, zone: turn.chart().zone_name(next) });
        turn.totals().activity.hops += 1;
        if self.route.is_empty() && self.errand.is_some() {
            self.arrive(from, Ok(0), turn);
        } else {
            self.go_on(turn.now().after(hop), turn);
        }
    }

    fn arrive(&mut self, from: ZoneId, result: Result<u64, Rejection>, turn: &mut Turn) {
        let (_, ticket) = self.errand.expect("only a fleet with an errand arrives");
        let arrival = Arrival { ships: std::mem::take(&mut self.ships), from, ticket, result };
        turn.send(self.here.actor(), Mail::Arrival(Box::new(arrival)));
        turn.end();
    }
}
