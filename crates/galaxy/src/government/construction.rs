//! Founds new stations: in an unowned system that has been surveyed, or a yard at home if the
//! faction has none.

use orrery_kernel::Tick;
use orrery_model::{ChartRequest, LedgerAccount, Name, StationId, StationSite, ZoneId};
use serde::{Deserialize, Serialize};

use crate::apportion::Apportioner;
use crate::board::{Board, GovernmentContext};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Construction {
    /// How many stations the chart had at the last review. This is `None` before the first review.
    stations_seen: Option<u32>,
    /// When the chart will show the station that was founded last.
    busy_until: Tick,
}

impl Construction {
    pub fn review(
        &mut self,
        home: Option<ZoneId>,
        board: &mut Board,
        context: &mut GovernmentContext,
    ) {
        let chart = context.turn.chart();
        let settings = context.galaxy.settings();
        let owner = context.faction();
        let count = chart.stations.len() as u32;
        let new = (self.stations_seen.replace(count).unwrap_or(count)..count).map(StationId);
        let needs_tug = |site: &StationSite| site.owner == owner && !site.is_placed;
        board.to_tow.extend(new.filter(|&it| needs_tug(chart.station(it))));

        let cost = settings.economy.station_cost;
        // A faction that has lost its last yard builds another with whatever it has.
        let is_desperate = settings.economy.second_chances && !context.borders.has_yard;
        if context.turn.now() < self.busy_until
            || (context.treasury.credits < cost && !is_desperate)
        {
            return;
        }
        let Some((zone, kind)) = plan(home, board, context) else { return };
        if context.treasury.credits < cost && !context.galaxy.industry().plants[&kind].is_yard {
            return;
        }
        self.busy_until = context.turn.second_delivery();
        context.turn.totals().ledger.spent.construction +=
            context.treasury.pay(LedgerAccount::Construction, cost);
        ChartRequest::Found(StationSite::new(zone, owner, kind, settings.stations.security))
            .issue(context.turn);
    }
}

fn plan(
    home: Option<ZoneId>,
    board: &Board,
    context: &mut GovernmentContext,
) -> Option<(ZoneId, Name)> {
    let borders = context.borders;
    let galaxy = context.galaxy;
    let per_week = context.strategy.stations_per_week;
    let dealt = galaxy.industry().plants.iter().filter(|(_, plant)| plant.share > 0.0);
    if !borders.has_yard
        && per_week > 0.0
        && let Some((kind, _)) = galaxy.industry().plants.iter().find(|(_, plant)| plant.is_yard)
    {
        return Some((home?, kind.clone()));
    }
    if borders.wilds.is_empty()
        || !context.comes("strategy", per_week, context.temperament().expansion)
    {
        return None;
    }
    let sites =
        Vec::from_iter(borders.wilds.iter().copied().filter(|&zone| board.has_surveyed(zone)));
    let zone = *sites.get(context.turn.rng("strategy").below(sites.len()))?;
    // The faction builds the kind that makes the good that it lacks, or else the kind that it has
    // too few of.
    let scarce = board.scarcest(&borders.demands, galaxy);
    let maker =
        scarce.and_then(|good| dealt.clone().find(|(_, plant)| plant.sells(good))).map(|it| it.0);
    let mut apportioner = Apportioner::new(dealt.map(|(kind, plant)| (kind, plant.share)));
    for &it in &borders.stations {
        apportioner.count(&&context.turn.chart().station(it).kind);
    }
    Some((zone, maker.or(apportioner.deal())?.clone()))
}
