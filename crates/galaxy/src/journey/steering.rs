//! What an owner can tell a fleet on its way. An event answers each steering.

use orrery_model::{Event, Halt, Rejection, Steering, Turn, ZoneId};

use super::Journey;
use crate::Galaxy;

impl Journey {
    pub(super) fn steer(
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
                self.arrive(Err(Rejection::Cancelled), turn);
                return Ok(());
            }
            Steering::TopUp(credits) => {
                self.purse += credits;
                turn.emit(Event::ToppedUp { fleet, credits });
                if !matches!(self.halt.as_deref(), Some(Halt::Stranded { .. })) {
                    return Ok(());
                }
                self.due = turn.now().after(1);
                Ok(())
            }
            Steering::Reroute(to) => match self.reroute(to, turn) {
                // The fleet arrives at once, or else a second reroute could use the early wake to
                // skip the wait before a hop.
                Ok(())
                    if self.route.is_empty()
                        && self.itinerary.is_some()
                        && !self.is_interacting() =>
                {
                    self.arrive(Ok(0), turn);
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

    /// Gives the fleet a new destination. The time that it has already spent in this system still
    /// counts.
    fn reroute(&mut self, to: ZoneId, turn: &mut Turn) -> Result<(), Rejection> {
        let chart = turn.chart();
        if to.index() >= chart.atlas.systems().len() || !self.plot(to, turn) {
            return Err(Rejection::NoRoute);
        }
        if let Some(itinerary) = &mut self.itinerary {
            itinerary.to = to;
        }
        turn.emit(Event::Rerouted {
            fleet: turn.id(),
            zone: chart.zone_name(self.here),
            to: chart.zone_name(to),
        });
        if !self.is_interacting() && self.halt.take().is_some() {
            self.due = turn.now().after(1);
        }
        Ok(())
    }
}
