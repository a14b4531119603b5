//! What each load of a haul has cost and earned.

use orrery_model::{Event, OrderReply, Turn, Work};
use serde::{Deserialize, Serialize};

use super::{Task, TaskPhase};

/// The sums of the load that is aboard.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct LoadBooks {
    /// The credits that went with the latest order.
    pub handed_over: u64,
    /// The units that were bought. A load that an earlier release bought has none.
    units: u64,
    cost: u64,
    /// What the journeys have cost since the job's own good was last sold. A back-haul bears none of it.
    tolls: u64,
    takings: u64,
}

impl Task {
    /// Enters a reply in the books, and logs the load if the reply has sold the last of it.
    pub(super) fn keep_books(&mut self, reply: &OrderReply, turn: &mut Turn) {
        let books = &mut self.books;
        let spent = books.handed_over.saturating_sub(reply.credits);
        match (self.phase, reply.result) {
            (TaskPhase::Travel | TaskPhase::Muster(_), _) => books.tolls += spent,
            (TaskPhase::Load | TaskPhase::LoadBack, Ok(units)) => {
                books.units = units;
                books.cost = spent;
            }
            (TaskPhase::Unload | TaskPhase::UnloadBack, Ok(units)) => {
                books.takings += reply.credits;
                if units == self.aboard + self.back_aboard {
                    self.log_load(turn);
                }
            }
            _ => {}
        }
    }

    fn log_load(&mut self, turn: &mut Turn) {
        let job = &self.terms.job;
        let Work::Haul { origin, destination, good, units: job_units } = &job.work else { return };
        let LoadBooks { units, cost, mut tolls, takings, .. } = std::mem::take(&mut self.books);
        let back = job.orders.back.as_ref().filter(|_| self.phase == TaskPhase::UnloadBack);
        if back.is_some() {
            self.books.tolls = std::mem::take(&mut tolls);
        }
        if units == 0 {
            return;
        }
        let chart = turn.chart();
        let profit = takings as i64 - (cost + tolls) as i64;
        let subsidy = (u128::from(job.reward) * u128::from(units) / u128::from(*job_units)) as u64;
        turn.emit(Event::Hauled {
            ship: self.terms.ship,
            faction: chart.faction_name(self.terms.faction),
            good: back.map_or(good, |it| &it.good).clone(),
            origin: chart.zone_name(chart.station(*back.map_or(origin, |_| destination)).zone),
            zone: chart.zone_name(self.terms.zone),
            units,
            cost,
            tolls,
            takings,
            profit,
            is_loss: profit < 0,
            subsidy,
        });
    }
}
