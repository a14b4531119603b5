//! The start of a journey whose ships stay in their zone until the first hop.
//!
//! The journey passes its first gate as any fleet does, but two mail delays early. It then calls for
//! its ships, and commits the hop when they come.

use orrery_kernel::Id;
use orrery_model::{CommandId, Mail, PackedShip, Rejection, Steering, Turn};
use serde::{Deserialize, Serialize};

use super::Journey;
use crate::Galaxy;

/// What a journey keeps while its zone still holds its ships.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SpoolUp {
    pub ships: Vec<Id>,
    /// The toll of the first gate, from when the journey has called for its ships.
    pub toll: Option<u64>,
    /// The steerings that have come since that call, which are too late to stop the hop.
    pub deferred: Vec<(Steering, Option<CommandId>)>,
}

impl Journey {
    pub(super) fn awaits_ships(&self) -> bool {
        self.spool_up.as_ref().is_some_and(|it| it.toll.is_some())
    }

    pub(super) fn is_at_gate(&self) -> bool {
        self.itinerary.as_ref().is_some_and(|it| it.is_at_gate)
    }

    /// The ticks that the fleet takes to spool up.
    pub(super) fn spool_up_ticks(&self, galaxy: &Galaxy, turn: &Turn) -> u64 {
        match self.is_at_gate() {
            true => turn.tick_rate().ticks(galaxy.settings().players.spool_up.0),
            false => galaxy.hop_ticks() - turn.tick_rate().mail_delay_ticks,
        }
    }

    /// Gives a fleet that has flown into its gate the short spool-up that a player's ship gets there.
    pub(super) fn cut_spool_up_short(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let due = turn.in_seconds(galaxy.settings().players.spool_up.0);
        if self.spool_up.is_some() && !self.awaits_ships() && self.halt.is_none() && due < self.due
        {
            self.due = due;
            self.version += 1;
            self.go_on(turn);
        }
    }

    /// Lets a fleet go on whose owner has ended its halt. Before its first hop it spools up again,
    /// or else a fleet could wait in a halt to leave at a moment's notice.
    pub(super) fn end_halt(&mut self, galaxy: &Galaxy, turn: &Turn) {
        let wait = if self.spool_up.is_some() { self.spool_up_ticks(galaxy, turn) } else { 1 };
        self.due = turn.now().after(wait);
    }

    /// Hops through a gate that the fleet may pass, or first calls for the ships.
    pub(super) fn hop_or_call_ships(&mut self, toll: u64, galaxy: &Galaxy, turn: &mut Turn) {
        let Some(spool_up) = &mut self.spool_up else { return self.hop(toll, galaxy, turn) };
        spool_up.toll = Some(toll);
        turn.send(self.here.actor(), Mail::ReadyToJump);
    }

    fn has_open_gate(&self, turn: &Turn) -> bool {
        let chart = turn.chart();
        self.route
            .next()
            .is_some_and(|to| chart.atlas.has_jump(self.here, to) && chart.is_enterable(to))
    }

    /// Makes the first hop with the ships that the zone has handed over, or else ends the journey.
    pub(super) fn embark(
        &mut self,
        ships: Result<Vec<PackedShip>, Rejection>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let SpoolUp { toll, deferred, .. } = *self.spool_up.take().expect("it was spooling up");
        match ships {
            // The gate has closed since the journey called for its ships.
            Ok(ships) if !self.has_open_gate(turn) => {
                self.ships = ships;
                self.arrive(Err(Rejection::NoRoute), turn);
            }
            Ok(ships) => {
                self.ships = ships;
                self.due = self.due.max(turn.now());
                self.hop(toll.expect("it has called for them"), galaxy, turn);
            }
            Err(why) => self.arrive(Err(why), turn),
        }
        for (steering, command_id) in deferred {
            self.take_steering(steering, command_id, galaxy, turn);
        }
    }
}
