//! The price that a government puts on the raiders of its workers, and who may claim it.

use orrery_kernel::{Id, Tick};
use orrery_model::{Event, FactionId, PiracyNews, player_behind};
use serde::{Deserialize, Serialize};

use super::plunder::{tell, treasury_of};
use crate::Zone;
use crate::context::ZoneContext;

/// What a faction will pay for one raider's destruction in this zone.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bounty {
    payer: FactionId,
    credits: u64,
    pub until: Tick,
}

/// The owner and the faction of a ship that has destroyed another.
#[derive(Clone, Copy)]
pub(crate) struct Hunter {
    pub owner: Option<Id>,
    pub faction: FactionId,
}

impl Zone {
    /// Puts a bounty on each of the raiders. A player's ship gets none, or else two players could
    /// share out the price of one's cheap wrecks.
    pub(super) fn post_bounties(
        &mut self,
        raiders: &[Id],
        payer: FactionId,
        context: &mut ZoneContext,
    ) {
        let war = &context.rules.war;
        let until = context.in_seconds(war.bounty_lasts.0);
        let mut ships = 0;
        let mut offered = 0;
        for &raider in raiders {
            let credits = (self.design_of(raider, context).rating.price as f64 * war.bounty) as u64;
            if credits == 0 || self.player_of(raider).is_some() {
                continue;
            }
            let earlier = self.conflict.bounties.insert(raider, Bounty { payer, credits, until });
            if earlier.is_none_or(|it| it.payer != payer) {
                ships += 1;
                offered += credits;
            }
        }
        if ships > 0 {
            let faction = context.chart.faction_name(payer);
            context.emit(|zone| Event::BountyPosted { zone, faction, ships, credits: offered });
        }
    }

    /// The armed ones among a side's ships in a fight off screen. It is empty if there is nothing to claim.
    pub(super) fn hunters_among(&self, ships: &[Id], context: &ZoneContext) -> Vec<Hunter> {
        if self.conflict.bounties.is_empty() {
            return Vec::new();
        }
        let ships = ships.iter().map(|ship| &self.parked[ship].ship);
        let armed = ships.filter(|ship| context.designs().is_armed(ship));
        armed.map(|ship| Hunter { owner: ship.owner, faction: ship.faction }).collect()
    }

    /// Claims the bounty on a dying ship, if it has one and the hunter is its enemy.
    pub(crate) fn claim_bounty(
        &mut self,
        raider: Id,
        faction: FactionId,
        hunter: Hunter,
        context: &mut ZoneContext,
    ) {
        let Some(Bounty { payer, credits, until }) = self.conflict.bounties.remove(&raider) else {
            return;
        };
        let chart = context.chart;
        let government = chart.government(payer);
        let player = hunter.owner.and_then(player_behind);
        let payee = player.unwrap_or_else(|| treasury_of(hunter.owner, hunter.faction, chart));
        if context.now < until && payee != government && chart.are_hostile(hunter.faction, faction)
        {
            let claim = PiracyNews::BountyClaim { zone: self.id, raider, hunter: payee, credits };
            tell(government, claim, context);
        }
    }
}
