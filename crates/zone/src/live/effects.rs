//! Keeps the last moments' shots, hits and deaths for whoever watches the zone.
//!
//! The log is never saved, and no rule reads it, so it changes nothing in the galaxy.

use std::collections::VecDeque;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{Effect, EffectKind, SHOT_SIGHT_M};
use orrery_model::{FactionId, Vec2};
use orrery_physics::{Grid, Spot};

use super::Live;
use crate::Zone;
use crate::context::ZoneContext;

/// An effect is kept for this long, which is longer than a watch ever rests.
const KEPT_S: f64 = 2.0;

#[derive(Default)]
pub(super) struct EffectLog {
    /// The effects, oldest first.
    effects: VecDeque<Effect>,
    /// The beams of this step, whose ends are known only once physics has run.
    beams: Vec<Effect>,
    /// The players' ships, which are told of shots that come near them.
    players_ships: Vec<Spot>,
    players_grid: Grid,
}

impl EffectLog {
    #[inline]
    pub fn push(&mut self, effect: Effect) {
        match effect.kind {
            EffectKind::Beam { .. } => self.beams.push(effect),
            _ => self.effects.push_back(effect),
        }
    }
}

impl Live {
    /// The effects of the tick `from` and later, as far as they are still kept.
    pub fn effects_from(&self, from: Tick) -> impl Iterator<Item = &Effect> {
        let effects = &self.scratch.effect_log.effects;
        effects.range(effects.partition_point(|it| it.tick < from)..)
    }

    /// Logs an effect of the ship at `place`.
    #[inline]
    pub(super) fn log_effect(
        &mut self,
        place: usize,
        position: Vec2,
        kind: EffectKind,
        tick: Tick,
    ) {
        let member = &self.scratch.roster[place];
        let effect = Effect { tick, ship: member.id, faction: member.faction, position, kind };
        self.scratch.effect_log.push(effect);
    }

    /// A ship, with its faction if it is flying.
    #[inline]
    pub(super) fn with_faction(&self, ship: Id) -> (Id, Option<FactionId>) {
        (ship, self.place_of(ship).map(|place| self.scratch.roster[place].faction))
    }

    /// Completes the log of a step in which physics has just run, and forgets what is old.
    pub(super) fn log_flights(&mut self, context: &ZoneContext) {
        let log = &mut self.scratch.effect_log;
        let kept_ticks = context.tick_rate.ticks(KEPT_S);
        while log.effects.pop_front_if(|it| it.tick.after(kept_ticks) < context.now).is_some() {}
        for (mut beam, end) in log.beams.drain(..).zip(self.scene.ray_ends()) {
            if let EffectKind::Beam { length_m, victim, .. } = &mut beam.kind {
                let place = end.body.and_then(|body| body.checked_sub(self.charted));
                *length_m = end.length_m as f32;
                *victim = place.map(|it| &self.scratch.roster[it]).map(|it| (it.id, it.faction));
            }
            log.effects.push_back(beam);
        }
    }

    /// Logs each shot of another side's that has come within sight of a player's ship in this step.
    /// The effect begins at the edge of sight, so it does not tell how far the shot has come.
    pub(super) fn log_incoming_shots(&mut self, context: &ZoneContext) {
        let mut log = std::mem::take(&mut self.scratch.effect_log);
        let bodies = &self.scene.bodies;
        let roster = &self.scratch.roster;
        let players_ships = (0..).zip(roster).filter(|(_, member)| member.is_players);
        log.players_ships.clear();
        log.players_ships.extend(players_ships.map(|(index, _)| Spot {
            centre: bodies.position(self.body(index as usize)),
            radius: 0.0,
            index,
        }));
        log.players_grid.rebuild(2.0 * SHOT_SIGHT_M, &log.players_ships);
        let reach = Vec2::new(SHOT_SIGHT_M, SHOT_SIGHT_M);
        let is_in_sight = |offset: Vec2| offset.length_squared() <= SHOT_SIGHT_M * SHOT_SIGHT_M;
        let shots = self.scene.straight_shots().zip(self.scene.seconds_left());
        for ((shot, position, velocity), seconds_left) in shots {
            log.players_grid.within(position - reach, position + reach, |spots| {
                for spot in spots.iter().filter(|spot| is_in_sight(position - spot.centre)) {
                    let place = spot.index as usize;
                    let flown_s = shot.range_m / velocity.length() - seconds_left;
                    let earlier_steps = ((flown_s / context.dt()).round() as u64).saturating_sub(1);
                    let closing = velocity - bodies.velocity(self.body(place));
                    let offset_before = position - spot.centre - closing * context.dt();
                    if (earlier_steps > 0 && is_in_sight(offset_before))
                        || self.is_ally(place, shot.shooter)
                    {
                        continue;
                    }
                    let fired = Tick(
                        context.now.0.saturating_sub(earlier_steps * u64::from(self.dilation())),
                    );
                    log.effects.push_back(Effect {
                        tick: context.now,
                        ship: roster[place].id,
                        faction: roster[place].faction,
                        position: position - velocity * context.dt(),
                        kind: EffectKind::Incoming {
                            by: shot.shooter,
                            fired,
                            velocity: velocity.to_f32(),
                        },
                    });
                }
            });
        }
        self.scratch.effect_log = log;
    }

    fn is_ally(&self, place: usize, other: Id) -> bool {
        let roster = &self.scratch.roster;
        self.place_of(other).is_some_and(|other| roster[other].side == roster[place].side)
    }
}

impl Zone {
    /// Logs an effect of a ship, at its centre. Does nothing unless the ship is flying.
    pub(crate) fn log_effect(&mut self, ship: Id, kind: EffectKind, context: &ZoneContext) {
        if let Some(live) = &mut self.live
            && let Some(place) = live.place_of(ship)
        {
            let position = live.scene.bodies.position(live.body(place));
            live.log_effect(place, position, kind, context.now);
        }
    }
}
