//! Who is under arms in a zone, and what follows: pickets, fights and sieges.

mod alarms;
mod bounties;
mod fight;
mod fight_record;
mod holds;
mod line_up;
mod matchup;
mod plunder;
mod predictor;
mod siege;
mod withdrawal;

use std::collections::BTreeMap;

use bounties::Bounty;
pub(crate) use bounties::Hunter;
use fight::OngoingFight;
use fight_record::FightRecord;
pub(crate) use matchup::Modelled;
pub use matchup::{Correction, Fitted, Force, HiddenUnit, Matchup, NetworkInputs, StartTerms};
use orrery_kernel::{Id, Tick};
use orrery_model::{Alarm, COORDINATOR, Chart, FactionId, Mail, PackedShip};
use plunder::PurseAtStake;
pub use predictor::{Combatant, Forecast, Predictor, StrengthRatio};
use serde::{Deserialize, Serialize};
use siege::Siege;

use crate::Zone;
use crate::context::ZoneContext;

/// The state of a zone's pickets, its fight and its siege.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Conflict {
    /// The factions that had armed ships in space at the last review.
    pickets: Vec<FactionId>,
    fight: Option<OngoingFight>,
    #[serde(default)]
    record: Option<Box<FightRecord>>,
    siege: Option<Siege>,
    /// The tick for which the siege's timer is set.
    siege_alarm: Tick,
    /// The ships that were intercepted or hit, each with the tick until which it cannot leave.
    held: BTreeMap<Id, Tick>,
    /// The ships that have lost a fight, each with the tick until which it counts for nothing.
    routed: BTreeMap<Id, Tick>,
    /// The factions that have ships in space beside an armed enemy, each with the tick until which
    /// that holds their ships.
    #[serde(default)]
    engaged: BTreeMap<FactionId, Tick>,
    /// Whether the zone stays live for the fight of a player who has left.
    #[serde(default)]
    awaits_players_fight: bool,
    #[serde(default)]
    purses: BTreeMap<Id, PurseAtStake>,
    #[serde(default)]
    bounties: BTreeMap<Id, Bounty>,
    #[serde(default)]
    alarms: BTreeMap<FactionId, Alarm>,
    /// The ships that are leaving a live fight, each with the second at which an enemy last detected it.
    #[serde(default)]
    withdrawing: BTreeMap<Id, f64>,
    #[serde(default)]
    next_escape_check: Tick,
}

/// The number of armed ships of each faction in space, up to as many as a siege takes. A faction
/// with only unarmed ships is listed with 0.
type Forces = BTreeMap<FactionId, usize>;

/// Whether two factions are at war, both have ships in space, and one is armed.
fn are_opposed([a, b]: [FactionId; 2], forces: &Forces, context: &ZoneContext) -> bool {
    let armed = forces.get(&a).zip(forces.get(&b)).map_or(0, |(a, b)| a + b);
    armed > 0 && context.chart.are_hostile(a, b)
}

impl Conflict {
    #[inline]
    pub fn picket_against(&self, faction: FactionId, chart: &Chart) -> Option<FactionId> {
        self.pickets.iter().copied().find(|&picket| chart.are_hostile(picket, faction))
    }

    /// Asks for a review if a ship that has come into space here, or left it, could change the
    /// conflict. Most ships cannot.
    pub fn note_movement(&mut self, ship: &PackedShip, context: &mut ZoneContext) {
        if let Some(record) = &mut self.record {
            record.note_movement(ship.faction);
        }
        context.output.needs_review |= self.picket_against(ship.faction, context.chart).is_some()
            || context.designs().is_armed(ship);
    }

    pub fn note_loss(&mut self, faction: FactionId) {
        if let Some(record) = &mut self.record {
            record.note_loss(faction);
        }
    }

    /// The first two factions that have reason to fight.
    fn opposed_sides(&self, forces: &Forces, context: &ZoneContext) -> Option<[FactionId; 2]> {
        let mut pairs = self.pickets.iter().flat_map(|&a| forces.keys().map(move |&b| [a, b]));
        pairs.find(|&sides| are_opposed(sides, forces, context))
    }

    pub fn is_fought_live(&self) -> bool {
        self.fight.is_some_and(|fight| fight.is_live)
    }
}

impl Zone {
    pub(crate) fn review_conflict(&mut self, context: &mut ZoneContext) {
        self.conflict.held.retain(|_, until| context.now < *until);
        self.conflict.routed.retain(|_, until| context.now < *until);
        self.end_fight_if_due(context);
        self.conflict.purses.retain(|_, purse| context.now < purse.until);
        self.conflict.bounties.retain(|_, bounty| context.now < bounty.until);
        if self.live.is_none() {
            self.conflict.withdrawing.clear();
        }
        let forces = self.forces(context);
        let was_armed = !self.conflict.pickets.is_empty();
        self.conflict.pickets =
            forces.iter().filter(|(_, armed)| **armed > 0).map(|(&faction, _)| faction).collect();
        if was_armed == self.conflict.pickets.is_empty() {
            context.output.mail.push((COORDINATOR, Mail::Armed(!was_armed)));
        }
        self.conflict.review_engagements(&forces, context);
        self.review_fight(&forces, context);
        self.review_players_fight(context);
        self.review_fight_record(&forces, context);
        self.review_alarms(&forces, context);
        self.review_siege(&forces, context);
    }

    fn takes_part(&self, ship: Id) -> bool {
        !self.conflict.routed.contains_key(&ship) && self.station_with_hull(ship).is_none()
    }

    fn adrift(&self) -> impl Iterator<Item = &PackedShip> {
        self.parked.values().filter(|it| it.host().is_none()).map(|it| &it.ship)
    }

    /// The armed ships in space that are at war with a faction.
    fn armed_enemies_of(&self, faction: FactionId, context: &ZoneContext) -> Vec<Id> {
        let designs = context.designs();
        let is_enemy =
            |ship, other| context.chart.are_hostile(other, faction) && self.takes_part(ship);
        let adrift = self.adrift().filter(|it| is_enemy(it.id, it.faction) && designs.is_armed(it));
        let flying = self.live.iter().flat_map(|live| &live.ships);
        let flying = flying.filter(|it| is_enemy(it.id, it.faction) && it.is_armed(designs));
        adrift.map(|it| it.id).chain(flying.map(|it| it.id)).collect()
    }

    fn forces(&self, context: &ZoneContext) -> Forces {
        let designs = context.designs();
        let enough = context.rules.war.siege_ships.max(1);
        let mut forces = Forces::new();
        for ship in self.adrift().filter(|ship| self.takes_part(ship.id)) {
            let armed = forces.entry(ship.faction).or_default();
            *armed += usize::from(*armed < enough && designs.is_armed(ship));
        }
        let flying = self.live.iter().flat_map(|live| &live.ships);
        for ship in flying.filter(|ship| self.takes_part(ship.id)) {
            let armed = forces.entry(ship.faction).or_default();
            *armed += usize::from(*armed < enough && ship.is_armed(designs));
        }
        forces
    }
}
