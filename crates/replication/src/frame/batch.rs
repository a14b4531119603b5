//! What one update of a frame brought, kept for the subscriptions that have skipped it.

use orrery_kernel::{Id, Tick};
use orrery_model::Vec2;
use orrery_model::sight::{Effect, EffectKind, PlayerKnowledge};
use orrery_physics::{Grid, Spot};
use orrery_protocol::wire::RemovalReason;

use super::{GRID_CELL_M, Key, Slot, corners};

pub(crate) struct Batch {
    /// The first tick that had not run.
    pub tick: Tick,
    /// The slots of the entities that have come, gone or changed their class.
    pub turnover: Vec<Slot>,
    /// The entities that have left space, and why.
    fates: Vec<(Key, RemovalReason)>,
    /// The effects, oldest first.
    pub effects: Vec<Effect>,
    effect_grid: Grid,
    /// Each ship that an effect is of, has struck or has been killed by, with the index of that
    /// effect, by ascending ship.
    involved: Vec<(Id, u32)>,
    /// What the players knew, by ascending player.
    players: Vec<PlayerKnowledge>,
}

impl Batch {
    pub fn new(
        tick: Tick,
        turnover: Vec<Slot>,
        fates: Vec<(Key, RemovalReason)>,
        effects: Vec<Effect>,
        players: Vec<PlayerKnowledge>,
    ) -> Batch {
        let mut spots = Vec::with_capacity(effects.len());
        let mut involved = Vec::with_capacity(effects.len());
        for (index, effect) in (0..).zip(&effects) {
            spots.push(Spot { centre: effect.position, radius: 0.0, index });
            involved.push((effect.ship, index));
            if let EffectKind::Beam { victim: Some((other, _)), .. }
            | EffectKind::Death { by: Some((other, _)) } = effect.kind
            {
                involved.push((other, index));
            }
        }
        involved.sort_unstable();
        let mut effect_grid = Grid::default();
        if !effects.is_empty() {
            effect_grid.rebuild(GRID_CELL_M, &spots);
        }
        Batch { tick, turnover, fates, effects, effect_grid, involved, players }
    }

    pub fn fate_of(&self, key: Key) -> Option<RemovalReason> {
        self.fates.iter().find(|it| it.0 == key).map(|it| it.1)
    }

    pub fn knowledge_of(&self, player: Id) -> Option<&PlayerKnowledge> {
        let index = self.players.binary_search_by_key(&player, |it| it.player).ok()?;
        Some(&self.players[index])
    }

    /// Adds the index of each effect within a circle to `found`.
    pub fn find_effects_near(&self, centre: Vec2, radius_m: f64, found: &mut Vec<u32>) {
        if self.effects.is_empty() {
            return;
        }
        let [low, high] = corners(centre, radius_m);
        let is_near = |spot: &&Spot| (spot.centre - centre).length_squared() <= radius_m * radius_m;
        self.effect_grid.within(low, high, |spots| {
            found.extend(spots.iter().filter(is_near).map(|spot| spot.index));
        });
    }

    /// Adds the index of each effect that involves a ship to `found`.
    pub fn find_effects_of(&self, ship: Id, found: &mut Vec<u32>) {
        let from_ship = &self.involved[self.involved.partition_point(|it| it.0 < ship)..];
        found.extend(from_ship.iter().take_while(|it| it.0 == ship).map(|it| it.1));
    }
}
