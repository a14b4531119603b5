//! Which ships may not leave a zone. The rule is the same whether the zone is live or off screen.

use orrery_kernel::{Id, Tick};
use orrery_model::{FactionId, Timer};

use super::{Conflict, Forces};
use crate::Zone;
use crate::context::ZoneContext;

/// A ship that has been hit cannot leave for this long.
const UNDER_FIRE_S: f64 = 15.0;

impl Conflict {
    /// Whether a picket, a fight or a recent hit keeps a ship from leaving.
    pub fn holds(&self, ship: Id, faction: FactionId, context: &ZoneContext) -> bool {
        context.now < self.held_until(ship, faction, context)
    }

    fn held_until(&self, ship: Id, faction: FactionId, context: &ZoneContext) -> Tick {
        let own = self.held.get(&ship).copied().unwrap_or(Tick(0));
        // Enemies that have no weapon hold nobody.
        if self.picket_against(faction, context.chart).is_none() {
            return own;
        }
        let fight = self.fight.filter(|fight| fight.sides.contains(&faction)).map(|it| it.ends);
        self.engaged.get(&faction).copied().into_iter().chain(fight).fold(own, Tick::max)
    }

    /// Holds a ship for at least this long.
    pub fn hold(&mut self, ship: Id, seconds: f64, context: &ZoneContext) {
        let until = self.held.entry(ship).or_insert(Tick(0));
        *until = context.in_seconds(seconds).max(*until);
    }

    /// Holds a ship that has been hit. The hold on its side would not do, because that ends as soon
    /// as the enemy has gone.
    pub fn note_hit(&mut self, ship: Id, context: &ZoneContext) {
        self.hold(ship, UNDER_FIRE_S, context);
    }

    /// Starts the hold on each side that has just met an armed enemy, and ends it for the sides that
    /// face none. The hold lapses after the longest fight, because in a live zone the two sides may
    /// never find each other.
    pub(super) fn review_engagements(&mut self, forces: &Forces, context: &ZoneContext) {
        let before = std::mem::take(&mut self.engaged);
        for &faction in forces.keys() {
            if self.picket_against(faction, context.chart).is_some() {
                let lapses = || context.in_seconds(context.rules.fights.longest.0);
                self.engaged.insert(faction, before.get(&faction).copied().unwrap_or_else(lapses));
            }
        }
    }

    /// Notes that a player has left a live zone. The zone stays live until a review finds that no
    /// player's ship is held, so that logging out does not swap a fight for a prediction.
    pub fn note_player_left(&mut self) {
        self.awaits_players_fight = true;
    }

    pub fn awaits_players_fight(&self) -> bool {
        self.awaits_players_fight
    }
}

impl Zone {
    /// Lets the zone go off screen once no player's ship in space is held.
    pub(super) fn review_players_fight(&mut self, context: &mut ZoneContext) {
        if !self.conflict.awaits_players_fight {
            return;
        }
        let ships = self.live.iter().flat_map(|live| live.roster()).filter(|it| it.is_players);
        let holds = ships.map(|it| self.conflict.held_until(it.id, it.faction, context));
        match holds.max().filter(|&until| context.now < until) {
            Some(until) => context.output.timers.push((until, Timer::Conflict)),
            None => self.conflict.awaits_players_fight = false,
        }
    }
}
