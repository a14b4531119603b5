//! Posts mining jobs, each for one ore that its mine has room for.

use orrery_model::{Job, JobOrders, StationId, Trade, Turn, Work};

use super::listing::StationListing;
use super::{Board, GovernmentContext, URGENT};
use crate::Galaxy;

/// What a mine would have another miner bring.
struct Want {
    /// The ore's place in `systems.ores`.
    ore: usize,
    units: u64,
    /// The store's stock, and what is on its way to it.
    level: u64,
}

impl StationListing {
    /// Finds the ore of which the mine has least, if that is half-way down to the reorder level. A mine
    /// that is kept so full sells cheaply, which leaves haulers a margin.
    fn want(&self, capacity: u64, galaxy: &Galaxy) -> Option<Want> {
        let settings = galaxy.settings();
        let ores = settings.systems.ores.iter().enumerate();
        let levels = ores.filter_map(|(ore, good)| {
            Some((self.line(good)?.stock + self.being_mined.get(&ore).unwrap_or(&0), ore))
        });
        let (level, ore) = levels.min()?;
        // A miner ends its job with a whole hold, so some room is kept for that.
        let units = (capacity.saturating_sub(level) * 2 / 3).clamp(1, settings.jobs.mining_units);
        let low = (1.0 + settings.market.reorder_level) / 2.0 * capacity as f64;
        (level as f64 <= low).then_some(Want { ore, units, level })
    }
}

impl Board {
    pub(super) fn post_mining(&mut self, context: &mut GovernmentContext) {
        let galaxy = context.galaxy;
        let chart = context.turn.chart();
        let settings = galaxy.settings();
        // Every mine gets one miner before any gets two.
        for miners in 1..=settings.jobs.miners_per_mine {
            for &(home, capacity) in &context.borders.mines {
                if !self.has_applicant(Trade::Mine) {
                    return;
                }
                let Some(listing) = self.listings.get_mut(&home).filter(|it| it.miners < miners)
                else {
                    continue;
                };
                if let Some(Want { ore, units, level }) = listing.want(capacity, galaxy)
                    && !chart.is_closed(chart.station(home).zone, context.treasury.faction, false)
                {
                    listing.miners += 1;
                    *listing.being_mined.entry(ore).or_default() += units;
                    let job = Job {
                        number: None,
                        priority: URGENT * (capacity - level) / capacity,
                        reward: (settings.trades[Trade::Mine].reward * units)
                            .div_ceil(settings.jobs.mining_units),
                        work: Work::Mine { home, units },
                        orders: JobOrders { ore: Some(ore), ..JobOrders::default() },
                    };
                    self.post_job(job, context);
                }
            }
        }
    }

    /// Releases the booking of a mining job that has ended, and asks its mine for a new report.
    pub(super) fn release_mining(
        &mut self,
        home: StationId,
        units: u64,
        ore: Option<usize>,
        turn: &mut Turn,
    ) {
        let listing = self.listings.get_mut(&home).expect("a job is posted from a listing");
        listing.miners -= 1;
        if let Some(booked) = ore.and_then(|ore| listing.being_mined.get_mut(&ore)) {
            *booked -= units;
        }
        listing.ask(home, turn);
    }
}
