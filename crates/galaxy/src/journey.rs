//! A fleet on its way. The fleet is in exactly one system at every tick, and its journey has one
//! timer.

mod halts;
mod route;
mod spool_up;
mod steering;
mod tolls;

use orrery_kernel::{Id, Tick};
use orrery_model::recipients::{
    JourneyInput, JourneyMail, JourneyMessage, JourneyTimer, Message, PlayerMailToJourney,
};
use orrery_model::{
    Arrival, AtBlockade, Atlas, Departure, Event, FactionId, Halt, Itinerary, Mail, OrderId,
    PackedShip, Received, Rejection, Routing, Timer, Turn, ZoneId,
};
use serde::{Deserialize, Serialize};

use self::route::RemainingRoute;
use self::spool_up::SpoolUp;
use crate::Galaxy;

/// One trip of a fleet, and the actor that holds the fleet's ships, route and purse during that
/// trip.
#[derive(Clone, Serialize, Deserialize)]
pub struct Journey {
    /// The fleet's ships. The list is empty while they spool up, and once the journey has ended.
    pub ships: Vec<PackedShip>,
    pub(crate) faction: FactionId,
    pub(crate) purse: u64,
    /// Where the fleet is from the tick `entered` on. Until then its jump is committed, and it is
    /// in `came_from`.
    here: ZoneId,
    came_from: ZoneId,
    entered: Tick,
    route: RemainingRoute,
    /// A number that rises with each reroute and disruption, and so makes earlier timers stale.
    version: u32,
    hops: u32,
    /// When the journey next acts, which is one mail delay before a hop. This lies in the past
    /// while a late journey catches up.
    due: Tick,
    itinerary: Option<Box<Itinerary>>,
    halt: Option<Box<Halt>>,
    #[serde(default)]
    spool_up: Option<Box<SpoolUp>>,
}

/// How far a journey has got. This is worked out when it is read.
#[derive(Debug, PartialEq)]
pub struct JourneyProgress<'a> {
    pub zone: ZoneId,
    /// The systems still to enter.
    pub route: Vec<ZoneId>,
    pub purse: u64,
    pub version: u32,
    pub halt: Option<&'a Halt>,
    /// When the fleet will enter the route's last system, if nothing befalls it. This is `None`
    /// while the fleet is halted.
    pub eta: Option<Tick>,
}

impl Journey {
    pub(crate) fn new(departure: Departure) -> Journey {
        let Departure { ships, faction, from, purse, itinerary, spooling } = departure;
        let spool_up = (!spooling.is_empty())
            .then(|| Box::new(SpoolUp { ships: spooling, toll: None, deferred: Vec::new() }));
        let here = from;
        let came_from = from;
        let itinerary = itinerary.map(Box::new);
        Journey {
            ships,
            faction,
            purse,
            here,
            came_from,
            entered: Tick(0),
            route: RemainingRoute::default(),
            version: 0,
            hops: 0,
            due: Tick(0),
            itinerary,
            halt: None,
            spool_up,
        }
    }

    /// The fleet's ships, whether they are under way or still spooling up.
    pub fn ship_ids(&self) -> Vec<Id> {
        match &self.spool_up {
            Some(spool_up) => spool_up.ships.clone(),
            None => self.ships.iter().map(|ship| ship.id).collect(),
        }
    }

    fn has_ended(&self) -> bool {
        self.ships.is_empty() && self.spool_up.is_none()
    }

    pub fn progress(&self, now: Tick, atlas: &Atlas, galaxy: &Galaxy) -> JourneyProgress<'_> {
        let mail_delay_ticks = galaxy.settings().tick_rate().mail_delay_ticks;
        let mut ahead = self.route.systems(atlas);
        let eta = match (ahead.len() as u64).checked_sub(1) {
            None => self.entered,
            // A journey that is late makes its hops a mail delay apart, until it has caught up.
            Some(later) => {
                let soonest = now.max(self.entered).after(later * mail_delay_ticks);
                self.due.after(later * galaxy.hop_ticks()).max(soonest).after(mail_delay_ticks)
            }
        };
        let is_jumping = now < self.entered;
        if is_jumping {
            ahead.insert(0, self.here);
        }
        JourneyProgress {
            zone: if is_jumping { self.came_from } else { self.here },
            route: ahead,
            purse: self.purse,
            version: self.version,
            halt: self.halt.as_deref(),
            eta: self.halt.is_none().then_some(eta),
        }
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        // A journey that has ended earlier in this inbox sends back any steering, as the kernel
        // will from the next tick on. It ignores its other messages.
        let has_ended = self.has_ended();
        if has_ended
            && let Received::Mail { from, mail: mail @ (Mail::Steer(_) | Mail::PlayerMail(_)) } =
                received
        {
            return turn.send_back(from, mail);
        }
        let Some(message) = JourneyMessage::accept(received, turn) else { return };
        match message {
            Message::Returned { to, mail } => turn.put_in_lost_property(to, mail),
            _ if has_ended => {}
            Message::Start => self.set_out(galaxy, turn),
            Message::Timer(JourneyTimer::Hop { version, hops }) => {
                if (version, hops) == (self.version, self.hops) {
                    self.wake(galaxy, turn);
                }
            }
            Message::Mail { mail: JourneyMail::Sweep, .. } => {
                if self.due.max(self.entered) < turn.now() && !self.awaits_ships() {
                    turn.emit(Event::WokenLate {
                        fleet: turn.id(),
                        zone: turn.chart().zone_name(self.here),
                    });
                    self.wake(galaxy, turn);
                }
            }
            Message::Mail { from, mail: JourneyMail::Intercept(by) } => {
                self.intercept(from, by, galaxy, turn)
            }
            Message::Mail { mail: JourneyMail::FledToGate, .. } => {
                self.cut_spool_up_short(galaxy, turn)
            }
            Message::Mail { mail: JourneyMail::Embark(ships), .. } => {
                self.embark(*ships, galaxy, turn)
            }
            Message::Mail { mail: JourneyMail::Steer(steering), .. } => {
                self.take_steering(*steering, None, galaxy, turn)
            }
            Message::PlayerMail {
                mail: PlayerMailToJourney::Steer(command_id, steering), ..
            } => self.take_steering(steering, Some(command_id), galaxy, turn),
            Message::Input(JourneyInput::Steer(steering)) => {
                turn.totals().ledger.minted.grants += steering.credits();
                self.take_steering(*steering, None, galaxy, turn)
            }
        }
    }

    fn set_out(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let hop = galaxy.hop_ticks();
        let now = turn.now();
        // Fleets that all start with the world must not all hop together.
        let staggers = self.itinerary.is_none() || galaxy.settings().journeys.stagger_start;
        let dwell = match now.0 < hop && staggers && !self.is_at_gate() {
            true => 1 + turn.rng("first hop").below(hop as usize) as u64,
            false => self.spool_up_ticks(galaxy, turn),
        };
        self.due = now.after(dwell);
        match self.itinerary.as_ref().map(|it| it.to) {
            Some(to) if to == self.here => self.arrive(Ok(0), turn),
            Some(to) if !self.plot(to, turn) && !self.plot_to_wait(to, turn) => {
                self.arrive(Err(Rejection::NoRoute), turn)
            }
            _ => self.go_on(turn),
        }
    }

    fn routing(&self) -> Routing {
        self.itinerary.as_ref().map_or(Routing::default(), |it| it.routing.clone())
    }

    /// Plots a route to a system. Returns false, and leaves the route as it was, if there is none.
    fn plot(&mut self, to: ZoneId, turn: &Turn) -> bool {
        self.plot_by(&self.routing(), to, turn)
    }

    /// Plots a route that leads to a closed gate, for a fleet that has no issuer to tell that the
    /// way is closed.
    fn plot_to_wait(&mut self, to: ZoneId, turn: &Turn) -> bool {
        let routing = Routing { at_blockade: AtBlockade::Halt, ..self.routing() };
        self.order_id().is_none() && self.plot_by(&routing, to, turn)
    }

    fn plot_by(&mut self, routing: &Routing, to: ZoneId, turn: &Turn) -> bool {
        let chart = turn.chart();
        let Some(systems) = chart.route(self.here, to, self.faction, routing) else {
            return false;
        };
        self.route = RemainingRoute::through(systems, &chart.atlas);
        true
    }

    fn order_id(&self) -> Option<OrderId> {
        self.itinerary.as_ref()?.order_id
    }

    /// Sets the journey's timer. All earlier timers are stale if the version or the hops have
    /// risen.
    fn go_on(&mut self, turn: &mut Turn) {
        if self.route.is_empty() && self.itinerary.is_none() {
            let core = turn.chart().atlas.core();
            let pick = core[turn.rng("destination").below(core.len() - 1)];
            let to = if pick == self.here { core[core.len() - 1] } else { pick };
            self.route =
                RemainingRoute::shortest(self.here, to, &turn.chart().atlas).unwrap_or_default();
        }
        let lead = if self.spool_up.is_some() { 2 * turn.tick_rate().mail_delay_ticks } else { 0 };
        let at = Tick(self.due.0.saturating_sub(lead)).max(self.entered).max(turn.now().after(1));
        let version = self.version;
        let hops = self.hops;
        turn.set_timer(at, Timer::Hop { version, hops });
    }

    /// Does what is due. Both the journey's timer and a zone's sweep lead here.
    fn wake(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        if self.is_interacting() {
            self.apply_default(galaxy, turn);
            self.resume(turn);
        } else if self.route.is_empty() {
            let is_cancelled = self.itinerary.as_ref().is_some_and(|it| it.is_cancelled);
            self.arrive(if is_cancelled { Err(Rejection::Cancelled) } else { Ok(0) }, turn);
        } else if let Some(toll) = self.pass_gate(galaxy, turn) {
            self.hop_or_call_ships(toll, galaxy, turn);
        }
    }

    /// Moves the fleet to the next system. This runs one mail delay before the hop, so that prompt
    /// mail tells both zones of the hop as it happens.
    fn hop(&mut self, toll: u64, galaxy: &Galaxy, turn: &mut Turn) {
        let chart = turn.chart();
        let next = self.route.advance(&chart.atlas).expect("it is at a gate");
        let from = std::mem::replace(&mut self.here, next);
        let fleet = turn.id();
        let at = turn.prompt_delivery();
        self.came_from = from;
        self.entered = at;
        self.hops = self.hops.wrapping_add(1);
        self.due = self.due.after(galaxy.hop_ticks());
        self.pay_toll(toll, from, turn);
        turn.send(next.actor(), Mail::FleetEntered(self.itinerary.as_ref().map(|_| self.faction)));
        turn.emit_at(at, Event::Left { fleet, zone: chart.zone_name(from) });
        turn.emit_at(at, Event::Entered { fleet, zone: chart.zone_name(next) });
        turn.totals().activity.hops += 1;
        self.roll_for_event(galaxy, turn);
        if self.route.is_empty() && self.itinerary.is_some() && self.halt.is_none() {
            self.arrive(Ok(0), turn);
        } else {
            self.go_on(turn);
        }
    }

    /// Hands the ships and the purse to the zone, and ends.
    fn arrive(&mut self, result: Result<u64, Rejection>, turn: &mut Turn) {
        let ships = std::mem::take(&mut self.ships);
        self.spool_up = None;
        let purse = std::mem::take(&mut self.purse);
        let order_id = self.order_id();
        let arrival = Arrival {
            ships,
            faction: self.faction,
            from: self.came_from,
            purse,
            order_id,
            result,
            entered: self.entered,
        };
        // The journey emits this event, because the zone's events would sort before those of the
        // last hop.
        turn.emit_at(
            turn.delivery(),
            Event::Arrived { fleet: turn.id(), zone: turn.chart().zone_name(self.here) },
        );
        turn.send(self.here.actor(), Mail::Arrival(Box::new(arrival)));
        turn.end();
    }
}
