//! Fights in a zone that is not pinned: settled by the predictor, or by going live for a while.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Tick};
use orrery_model::{Death, Event, FactionId, Mail, Rejection, Timer};
use serde::{Deserialize, Serialize};

use super::Forces;
use crate::context::ZoneContext;
use crate::{Combatant, Forecast, Settle, Zone};

/// A fight between two factions that is under way.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct OngoingFight {
    pub sides: [FactionId; 2],
    pub is_live: bool,
    pub ends: Tick,
}

impl Zone {
    pub(super) fn review_fight(&mut self, forces: &Forces, context: &mut ZoneContext) {
        // Where the zone is live whatever happens, ships fight for themselves.
        let is_flown = self.is_pinned()
            || self.present_players.keep_zone_live()
            || self.conflict.awaits_players_fight;
        let are_opposed = |&[a, b]: &[FactionId; 2]| {
            let armed = forces.get(&a).zip(forces.get(&b)).map_or(0, |(a, b)| a + b);
            armed > 0 && context.chart.are_hostile(a, b) && !is_flown
        };
        if self.conflict.fight.is_some_and(|fight| are_opposed(&fight.sides)) {
            return;
        }
        let mut pairs =
            self.conflict.pickets.iter().flat_map(|&a| forces.keys().map(move |&b| [a, b]));
        let sides = pairs.find(are_opposed);
        let settings = &context.rules.fights;
        let is_live = settings.settle == Settle::Live;
        self.conflict.flown =
            sides.filter(|_| is_live).and_then(|it| self.begin_fight_record(it, context));
        self.conflict.fight = sides.map(|sides| {
            let forecast = self.forecast(sides, context).filter(|_| !is_live);
            let seconds = forecast.map_or(f64::INFINITY, |(_, it)| it.seconds);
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

    /// Predicts a fight, and lists each side's ships. Returns `None` if a side has no ship adrift,
    /// or if no ship is armed.
    pub(super) fn forecast(
        &self,
        sides: [FactionId; 2],
        context: &ZoneContext,
    ) -> Option<([Vec<Id>; 2], Forecast)> {
        let [(first_ids, first), (second_ids, second)] = sides.map(|side| {
            let ships = self.adrift().filter(|it| it.faction == side && self.takes_part(it.id));
            let enlist = |ship: &orrery_model::PackedShip| {
                let (damage_hp_s, endurance_hp) = context.designs().might_of(ship);
                (ship.id, Combatant { design: ship.design.clone(), damage_hp_s, endurance_hp })
            };
            ships.map(enlist).unzip::<_, _, Vec<_>, Vec<_>>()
        });
        let is_armed = first.iter().chain(&second).any(|it| it.damage_hp_s > 0.0);
        (is_armed && !first.is_empty() && !second.is_empty())
            .then(|| ([first_ids, second_ids], context.rules.predictor.predict([&first, &second])))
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
        let Some((ships, forecast)) = self.forecast(sides, context) else { return };
        let mut rng = context.rng(self.id.actor(), "fight");
        let winner = usize::from(rng.unit() >= forecast.first_wins);
        let regroups = context.in_seconds(context.rules.fights.regroup.0);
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
                    self.conflict.routed.insert(ship, regroups);
                    if let Some(owner) = self.parked[&ship].ship.owner {
                        context.output.mail.push((owner, Mail::ShipRouted(ship)));
                    }
                    self.end_active_order(ship, Err(Rejection::Routed), context);
                }
            }
        }
        context.output.timers.push((regroups, Timer::Conflict));
        let [winner, loser] =
            [winner, 1 - winner].map(|side| context.chart.faction_name(sides[side]));
        let ships = (ships[0].len() + ships[1].len()) as u32;
        context.emit(|zone| Event::Battle { zone, winner, loser, ships, lost });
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
