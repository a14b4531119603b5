//! Fights in a zone that is not pinned: settled by the predictor, or by going live for a while.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Tick};
use orrery_model::{Death, Event, FactionId, Timer};
use serde::{Deserialize, Serialize};

use super::line_up::LineUp;
use super::{Forces, are_opposed};
use crate::context::ZoneContext;
use crate::{Settle, Zone};

/// A fight between two factions that is under way.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct OngoingFight {
    pub sides: [FactionId; 2],
    pub is_live: bool,
    pub ends: Tick,
}

impl Zone {
    /// Whether the zone is live whatever happens in it, so that its ships fight for themselves.
    pub(super) fn is_watched(&self) -> bool {
        self.is_pinned()
            || self.present_players.keep_zone_live()
            || self.conflict.awaits_players_fight
    }

    pub(super) fn review_fight(&mut self, forces: &Forces, context: &mut ZoneContext) {
        let is_watched = self.is_watched();
        if !is_watched
            && self.conflict.fight.is_some_and(|fight| are_opposed(fight.sides, forces, context))
        {
            return;
        }
        let sides = self.conflict.opposed_sides(forces, context).filter(|_| !is_watched);
        let settings = &context.rules.fights;
        let is_live = settings.settle == Settle::Live;
        self.conflict.fight = sides.map(|sides| {
            let line_up = if is_live { None } else { self.line_up(sides, context) };
            let seconds = line_up.map_or(f64::INFINITY, |it| it.forecast(context).seconds);
            let ends = context.in_seconds(seconds.min(settings.longest.0));
            context.output.timers.push((ends, Timer::Conflict));
            OngoingFight { sides, is_live, ends }
        });
        // The hold outlasts the fight's record if a player comes, and the rest of the fight is flown.
        if let Some(OngoingFight { sides, ends, .. }) = self.conflict.fight {
            for side in sides {
                self.conflict.engaged.entry(side).and_modify(|until| *until = ends.max(*until));
            }
        }
    }

    pub(super) fn end_fight_if_due(&mut self, context: &mut ZoneContext) {
        let Some(fight) = self.conflict.fight.take_if(|fight| fight.ends <= context.now) else {
            return;
        };
        if fight.is_live {
            // The fight has dragged on. The predictor ends it, once the zone is off screen again.
            let ends = context.now.after(1);
            context.output.timers.push((ends, Timer::Conflict));
            self.conflict.fight = Some(OngoingFight { is_live: false, ends, ..fight });
        } else if context.chart.are_hostile(fight.sides[0], fight.sides[1]) {
            self.settle_fight(fight.sides, context);
        }
    }

    fn settle_fight(&mut self, sides: [FactionId; 2], context: &mut ZoneContext) {
        let Some(line_up) = self.line_up(sides, context).filter(|_| self.live.is_none()) else {
            return;
        };
        let forecast = line_up.forecast(context);
        let LineUp { sides, ships, .. } = line_up;
        let mut rng = context.rng(self.id.actor(), "fight");
        let winner = usize::from(rng.unit() >= forecast.first_wins);
        let mut survivors = Vec::new();
        let mut lost = 0;
        let carriers = self.carriers();
        let has_factions_ship = ships[winner].iter().any(|&ship| self.player_of(ship).is_none());
        let victor = has_factions_ship.then_some(sides[winner]);
        let hunters = ships.each_ref().map(|ships| self.hunters_among(ships, context));
        for (side, ships) in ships.iter().enumerate() {
            let losses =
                if side == winner { forecast.losses_winning } else { forecast.losses_losing };
            let lost_before = lost;
            for &ship in ships {
                let is_last_victor =
                    side == winner && (lost - lost_before) as usize + 1 == ships.len();
                if rng.unit() < losses[side] && !is_last_victor {
                    // No shot is flown, so each armed enemy is as likely to have made the kill.
                    if let enemies @ [_, ..] = &hunters[1 - side][..] {
                        let hunter = *context.rng(ship, "bounty").pick(enemies);
                        self.claim_bounty(ship, sides[side], hunter, context);
                    }
                    self.destroy(ship, victor, &carriers, context);
                    lost += 1;
                } else if side != winner {
                    survivors.push(ship);
                }
            }
        }
        self.rout(&survivors, context);
        let [winner, loser] =
            [winner, 1 - winner].map(|side| context.chart.faction_name(sides[side]));
        let ships = (ships[0].len() + ships[1].len()) as u32;
        context.emit(|zone| Event::Battle { zone, winner, loser, ships, lost, is_flown: None });
    }

    fn destroy(
        &mut self,
        id: Id,
        victor: Option<FactionId>,
        carriers: &BTreeSet<Id>,
        context: &mut ZoneContext,
    ) {
        let mut parked = self.parked.remove(&id).expect("it took part");
        let position = parked.position().expect("only those adrift take part");
        if let Some(victor) = victor {
            self.plunder(&mut parked.ship, victor, context);
        }
        self.write_off(parked.ship, Death::Hull, position, carriers, context);
    }
}
