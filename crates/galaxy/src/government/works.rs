//! New stations: in a wild system that has been surveyed, or a yard at home if it has none.

use orrery_kernel::Tick;
use orrery_model::{Decree, Name, StationId, StationSite, ZoneId};
use serde::{Deserialize, Serialize};

use crate::board::{Board, Session};
use crate::dealer::Dealer;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Works {
    /// How many stations the chart had at the last review. `None` before the first.
    stations_seen: Option<u32>,
    /// When the chart will show what it last founded.
    busy_until: Tick,
}

impl Works {
    pub fn review(&mut self, home: Option<ZoneId>, board: &mut Board, session: &mut Session) {
        let (chart, settings, owner) =
            (session.turn.chart(), session.galaxy.settings(), session.faction());
        let count = chart.stations.len() as u32;
        let new = (self.stations_seen.replace(count).unwrap_or(count)..count).map(StationId);
        board.to_tow.extend(new.filter(|&it| chart.station(it).owner == owner));

        let cost = settings.economy.station_cost;
        if session.turn.now() < self.busy_until || session.treasury.credits < cost {
            return;
        }
        let Some((zone, kind)) = plan(home, board, session) else { return };
        self.busy_until = session.turn.delivery().after(session.turn.tempo().mail_delay_ticks);
        session.turn.totals().ledger.spent.construction += session.treasury.draw(cost);
        Decree::Found(StationSite { zone, owner, kind, security: settings.stations.security })
            .issue(session.turn);
    }
}

fn plan(home: Option<ZoneId>, board: &Board, session: &mut Session) -> Option<(ZoneId, Name)> {
    let (outlook, galaxy, per_week) =
        (session.outlook, session.galaxy, session.strategy.stations_per_week);
    let dealt = galaxy.industry().plants.iter().filter(|(_, plant)| plant.share > 0.0);
    if !outlook.has_yard
        && per_week > 0.0
        && let Some((kind, _)) = galaxy.industry().plants.iter().find(|(_, plant)| plant.is_yard)
    {
        return Some((home?, kind.clone()));
    }
    if outlook.wilds.is_empty()
        || !session.comes("strategy", per_week, session.temperament().expansion)
    {
        return None;
    }
    let sites =
        Vec::from_iter(outlook.wilds.iter().copied().filter(|&zone| board.has_surveyed(zone)));
    let zone = *sites.get(session.turn.dice("strategy").below(sites.len()))?;
    // What makes the good that it lacks, or else the kind that it has too few of.
    let scarce = board.scarcest(&outlook.demands, galaxy);
    let maker =
        scarce.and_then(|good| dealt.clone().find(|(_, plant)| plant.sells(good))).map(|it| it.0);
    let mut dealer = Dealer::new(dealt.map(|(kind, plant)| (kind, plant.share)));
    outlook.stations.iter().for_each(|&it| dealer.count(&&session.turn.chart().station(it).kind));
    Some((zone, maker.or(dealer.deal())?.clone()))
}
