//! What an owner can tell a fleet on its way. An event answers each steering.

use orrery_kernel::Tick;
use orrery_model::{CommandId, CommandOutput, Event, Halt, Rejection, Steering, Turn, ZoneId};

use super::Journey;
use super::route::RemainingRoute;
use crate::Galaxy;

impl Journey {
    /// Carries out a steering, and settles the player's command that it came with.
    pub(super) fn take_steering(
        &mut self,
        steering: Steering,
        command_id: Option<CommandId>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        // A top-up never waits, so no credits are held anywhere but in the purse.
        let must_wait = self.awaits_ships() && !matches!(steering, Steering::TopUp(_));
        if let Some(spool_up) = self.spool_up.as_mut().filter(|_| must_wait) {
            return spool_up.deferred.push((steering, command_id));
        }
        let result = match self.has_ended() {
            true => Err(Rejection::NoSuchJourney),
            false => self.steer(steering, galaxy, turn),
        };
        if let Some(command_id) = command_id {
            command_id.answer(result.map(|()| CommandOutput::Done).map_err(Into::into), turn);
        }
    }

    fn steer(
        &mut self,
        steering: Steering,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let fleet = turn.id();
        let zone = turn.chart().zone_name(self.here);
        let after_jump = turn.now() < self.entered;
        let result = match steering {
            Steering::Cancel => {
                self.apply_default(galaxy, turn);
                turn.emit(Event::Cancelled { fleet, zone, after_jump });
                self.stop_here(true, turn);
                return Ok(());
            }
            Steering::TopUp(credits) => {
                self.purse += credits;
                turn.emit(Event::ToppedUp { fleet, credits });
                if !matches!(self.halt.as_deref(), Some(Halt::Stranded { .. })) {
                    return Ok(());
                }
                self.end_halt(galaxy, turn);
                Ok(())
            }
            Steering::Reroute(to) => match self.reroute(to, galaxy, turn) {
                // The fleet arrives at once, or else a second reroute could use the early wake to
                // skip the wait before a hop.
                Ok(())
                    if self.route.is_empty()
                        && self.itinerary.is_some()
                        && !self.is_interacting() =>
                {
                    self.stop_here(false, turn);
                    return Ok(());
                }
                result => result,
            },
            Steering::Choose(_) if after_jump => Err(Rejection::NoSuchChoice),
            Steering::Choose(choice) => self.choose(Some(&choice), galaxy, turn),
        };
        match result {
            Ok(()) => self.resume(turn),
            Err(reason) => turn.emit(Event::SteeringRefused { fleet, reason }),
        }
        result
    }

    /// Ends the journey where the fleet is, as soon as the delay of any transit event is over.
    fn stop_here(&mut self, is_cancelled: bool, turn: &mut Turn) {
        let delayed_until = self.itinerary.as_ref().map_or(Tick(0), |it| it.delayed_until);
        let Some(itinerary) = self.itinerary.as_mut().filter(|_| turn.now() < delayed_until) else {
            return self.arrive(if is_cancelled { Err(Rejection::Cancelled) } else { Ok(0) }, turn);
        };
        itinerary.is_cancelled = is_cancelled;
        self.route = RemainingRoute::default();
        self.resume(turn);
    }

    /// Gives the fleet a new destination. The time that it has already spent in this system still
    /// counts.
    fn reroute(&mut self, to: ZoneId, galaxy: &Galaxy, turn: &mut Turn) -> Result<(), Rejection> {
        let chart = turn.chart();
        let gate = self.route.next();
        if !chart.atlas.has(to) {
            return Err(Rejection::NoRoute);
        }
        if !self.plot(to, turn) {
            return Err(chart.why_no_route(self.here, to, self.faction, &self.routing()));
        }
        if let Some(itinerary) = &mut self.itinerary {
            itinerary.to = to;
            itinerary.is_cancelled = false;
        }
        turn.emit(Event::Rerouted {
            fleet: turn.id(),
            zone: chart.zone_name(self.here),
            to: chart.zone_name(to),
        });
        if !self.is_interacting() && self.halt.take().is_some() {
            self.end_halt(galaxy, turn);
        }
        // A ship that was flown into one gate must cross the system to leave by another.
        let changes_gate = self.spool_up.is_some() && self.route.next() != gate;
        if let Some(itinerary) = self.itinerary.as_mut().filter(|it| it.is_at_gate && changes_gate)
        {
            itinerary.is_at_gate = false;
            self.due = turn.now().after(galaxy.hop_ticks());
        }
        Ok(())
    }
}
