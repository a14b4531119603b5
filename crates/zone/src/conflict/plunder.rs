//! What the victor gets of a faction's wreck, live or off screen. Players loot by tractor instead.

use crate::orders::take_cargo;
use orrery_kernel::{Id, Tick};
use orrery_model::{Chart, Event, FactionId, Mail, PackedShip, PiracyNews};
use serde::{Deserialize, Serialize};

use crate::Zone;
use crate::context::ZoneContext;

/// An intercepted ship's share of its fleet's purse. The credits themselves have gone to the owner.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct PurseAtStake {
    credits: u64,
    /// The fight is over by then.
    pub until: Tick,
}

/// The corporation that owns a ship, or else its faction's government.
pub(super) fn treasury_of(owner: Option<Id>, faction: FactionId, chart: &Chart) -> Id {
    let corporations = &chart.factions[faction.index()].corporations;
    owner.filter(|it| corporations.contains(it)).unwrap_or(chart.government(faction))
}

pub(super) fn tell(to: Id, news: PiracyNews, context: &mut ZoneContext) {
    context.output.mail.push((to, Mail::Piracy(Box::new(news))));
}

impl Zone {
    /// Puts an intercepted fleet's purse at stake, and raises the alarm if it has unarmed ships.
    pub(crate) fn note_interception(
        &mut self,
        ships: &[PackedShip],
        purse: u64,
        context: &mut ZoneContext,
    ) {
        let rules = context.rules;
        let until = context.in_seconds(rules.journeys.interception_hold.0 + rules.fights.longest.0);
        let credits = purse / ships.len().max(1) as u64;
        let mut ships = ships.iter().filter(|ship| ship.player().is_none());
        self.conflict
            .purses
            .extend(ships.clone().map(|ship| (ship.id, PurseAtStake { credits, until })));
        if let Some(ship) = ships.find(|ship| !rules.designs.is_armed(ship)) {
            let raiders = self.armed_enemies_of(ship.faction, context);
            let news = PiracyNews::Danger { zone: self.id, raiders: raiders.len() as u32 };
            tell(context.chart.government(ship.faction), news, context);
            self.post_bounties(&raiders, ship.faction, context);
        }
    }

    /// Fences a dying ship's cargo, and claims its purse, for the victor's government.
    pub(crate) fn plunder(
        &mut self,
        ship: &mut PackedShip,
        by: FactionId,
        context: &mut ZoneContext,
    ) {
        let chart = context.chart;
        if ship.player().is_some() || !chart.are_hostile(by, ship.faction) {
            return;
        }
        let designs = context.designs();
        let loot = take_cargo(&mut ship.hold, designs.get(&ship.design).stores());
        let worth: f64 =
            loot.iter().map(|(good, units)| units as f64 * designs.goods[good].price).sum();
        let fenced = (worth * context.rules.market.resale) as u64;
        let purse = self.conflict.purses.remove(&ship.id).map_or(0, |it| it.credits);
        if loot.is_empty() && purse == 0 {
            return;
        }
        let zone = self.id;
        let victor = chart.government(by);
        let ledger = context.ledger();
        loot.iter().for_each(|(good, units)| ledger.goods_destroyed.put(good, units));
        ledger.minted.loot += fenced;
        tell(victor, PiracyNews::Loot { zone, credits: fenced }, context);
        let payer = treasury_of(ship.owner, ship.faction, chart);
        tell(payer, PiracyNews::Forfeit { zone, victor, credits: purse }, context);
        let [faction, by] = [ship.faction, by].map(|it| chart.faction_name(it));
        let units = loot.total();
        context.emit(|zone| Event::Plundered {
            ship: ship.id,
            zone,
            faction,
            by,
            units,
            fenced,
            purse,
        });
    }
}
