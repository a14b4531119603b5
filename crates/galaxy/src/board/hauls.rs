//! Posts hauls, and books their goods at both ends.

use std::collections::BinaryHeap;

use orrery_model::{
    BackHaul, Job, JobOrders, JobReport, Name, Rejection, Starvation, StationId, Trade, Turn, Work,
};

use super::supply::{Demand, Haulier, Offer};
use super::{Board, GovernmentContext};

impl Board {
    /// Posts hauls, for the emptiest stores first.
    pub(super) fn post_hauls(&mut self, context: &mut GovernmentContext) {
        let demands = &context.borders.demands;
        let galaxy = context.galaxy;
        let now = context.turn.now();
        let next_look = context.turn.in_seconds(galaxy.settings().economy.accounts.0);
        let Some(first) = self.next_haulier(context) else { return };
        let need = |board: &Board, index: usize| {
            let demand: &Demand = &demands[index];
            let line = board.line(demand.station, &demand.good)?;
            if line.next_look > now && first == Haulier::Corporation {
                return None;
            }
            let short = demand.shortage(line);
            (short >= demand.lot).then(|| (demand.priority(short, line), index))
        };
        let mut needs =
            BinaryHeap::from_iter((0..demands.len()).filter_map(|index| need(self, index)));
        while let Some(haulier) = self.next_haulier(context)
            && let Some((priority, index)) = needs.pop()
        {
            let demand = &demands[index];
            match self.best_offer(demand, haulier, context) {
                Ok(offer) => {
                    let back = match haulier {
                        Haulier::Corporation => self.back_haul(demand, &offer, context),
                        Haulier::Player => None,
                    };
                    self.post_haul(demand, offer, back, priority, context);
                    needs.extend(need(self, index));
                }
                Err(Some(_)) => {
                    self.line_mut(demand.station, &demand.good)
                        .expect("it has reported")
                        .next_look = next_look
                }
                Err(None) => {}
            }
        }
    }

    fn next_haulier(&self, context: &GovernmentContext) -> Option<Haulier> {
        let &taker = self.applicants.get(&Trade::Haul)?.front()?;
        Some(if taker == context.turn.id() { Haulier::Player } else { Haulier::Corporation })
    }

    fn post_haul(
        &mut self,
        demand: &Demand,
        offer: Offer,
        back: Option<BackHaul>,
        priority: u64,
        context: &mut GovernmentContext,
    ) {
        let Offer { origin, units, reward, highest_price, is_dangerous, .. } = offer;
        let destination = demand.station;
        let good = demand.good.clone();
        for station in [origin, destination] {
            self.line_mut(station, &good).expect("it has reported").booked += units;
            if let Some(back) = &back {
                self.line_mut(station, &back.good).expect("it has reported").booked += back.units;
            }
        }
        let work = Work::Haul { origin, destination, good, units };
        let mut orders =
            JobOrders { highest_price: Some(highest_price), back, ..JobOrders::default() };
        if is_dangerous {
            let chart = context.turn.chart();
            let [from, to] = [origin, destination].map(|station| chart.station(station).zone);
            orders.raiders =
                self.dangers.raiders_between(from, to, context.treasury.faction, chart);
        }
        self.post_job(Job { number: None, priority, reward, work, orders }, context);
    }

    /// Releases the bookings of a haul that has ended, and asks its stations for new reports. Until
    /// they answer, their last reports are adjusted by the units that were carried.
    pub(super) fn release_haul(
        &mut self,
        [origin, destination]: [StationId; 2],
        good: &Name,
        units: u64,
        back: Option<&BackHaul>,
        report: &JobReport,
        turn: &mut Turn,
    ) {
        let carried = report.done as i64;
        for (station, moved) in [(origin, -carried), (destination, carried)] {
            let listing = self.listings.get_mut(&station).expect("a job is posted from a listing");
            let line = listing.line_mut(good).expect("it was booked");
            line.booked -= units;
            line.stock = line.stock.saturating_add_signed(moved);
            if let Some(back) = back {
                listing.line_mut(&back.good).expect("it was booked").booked -= back.units;
            }
            listing.ask(station, turn);
        }
        let is_empty = self.line(destination, good).is_some_and(|line| line.stock < units);
        if is_empty && report.done == 0 && report.failure == Some(Rejection::NoCredits) {
            self.tell_of_starvation(destination, good, Starvation::NoMoney, turn);
        }
    }
}
