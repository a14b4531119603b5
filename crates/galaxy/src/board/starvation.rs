//! Tells the event log why nothing comes to a station that has run out of a good.

use orrery_kernel::Tick;
use orrery_model::{Event, Name, Starvation, StationId, Trade, Turn};

use super::supply::Haulier;
use super::{Board, GovernmentContext};

impl Board {
    /// Looks into each empty store to which nothing is on its way.
    pub fn explain_starvation(&mut self, context: &mut GovernmentContext) {
        for demand in &context.borders.demands {
            let Some(line) = self.line_mut(demand.station, &demand.good) else { continue };
            if !demand.is_starving(line) {
                line.starvation.take_if(|_| line.stock >= demand.batch);
                continue;
            }
            line.next_look = Tick(0);
            let why = match self.best_offer(demand, Haulier::Corporation, context) {
                Ok(_) => (!self.has_applicant(Trade::Haul)).then_some(Starvation::NoShip),
                Err(why) => why,
            };
            if let Some(why) = why {
                self.tell_of_starvation(demand.station, &demand.good, why, context.turn);
            }
        }
    }

    pub(super) fn tell_of_starvation(
        &mut self,
        id: StationId,
        good: &Name,
        why: Starvation,
        turn: &mut Turn,
    ) {
        let line = self.line_mut(id, good).expect("it has reported");
        if line.starvation.replace(why) != Some(why) {
            let site = turn.chart().station(id);
            turn.emit(Event::Starved {
                zone: turn.chart().zone_name(site.zone),
                station: id.0.to_string().into(),
                station_kind: site.kind.clone(),
                good: good.clone(),
                why,
            });
        }
    }
}
