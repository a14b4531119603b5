//! Fights in a zone that is not pinned: settled by the predictor, or by going live for a while.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Tick};
use orrery_model::{Death, Event, FactionId, Mail, Rejection, Timer};
use serde::{Deserialize, Serialize};

use super::Forces;
use crate::moment::Moment;
use crate::{Combatant, Forecast, Settle, Zone};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Fight {
    pub sides: [FactionId; 2],
    pub is_live: bool,
    ends: Tick,
}

impl Zone {
    pub(super) fn review_fight(&mut self, forces: &Forces, moment: &mut Moment) {
        // Where the zone is live whatever happens, ships fight for themselves.
        let is_flown = self.is_pinned() || self.patrons.keep_it_live();
        let are_opposed = |&[a, b]: &[FactionId; 2]| {
            let armed = forces.get(&a).zip(forces.get(&b)).map_or(0, |(a, b)| a + b);
            armed > 0 && moment.chart.are_hostile(a, b) && !is_flown
        };
        if self.conflict.fight.is_some_and(|fight| are_opposed(&fight.sides)) {
            return;
        }
        let mut pairs =
            self.conflict.pickets.iter().flat_map(|&a| forces.keys().map(move |&b| [a, b]));
        let (sides, settings) = (pairs.find(are_opposed), &moment.rules.fights);
        let is_live = settings.settle == Settle::Live;
        self.conflict.flown = sides.filter(|_| is_live).and_then(|it| self.watch_fight(it, moment));
        self.conflict.fight = sides.map(|sides| {
            let forecast = self.forecast(sides, moment).filter(|_| !is_live);
            let seconds = forecast.map_or(f64::INFINITY, |(_, it)| it.seconds);
            let ends = moment.in_seconds(seconds.min(settings.longest.0));
            moment.record.timers.push((ends, Timer::Conflict));
            Fight { sides, is_live, ends }
        });
    }

    /// With each side's ships. `None` if either has none adrift.
    pub(super) fn forecast(
        &self,
        sides: [FactionId; 2],
        moment: &Moment,
    ) -> Option<([Vec<Id>; 2], Forecast)> {
        let [(first_ids, first), (second_ids, second)] = sides.map(|side| {
            let ships = self.adrift().filter(|it| it.faction == side && self.takes_part(it.id));
            let enlist = |ship: &orrery_model::PackedShip| {
                let (damage_hp_s, endurance_hp) = moment.designs().might_of(ship);
                (ship.id, Combatant { design: ship.design.clone(), damage_hp_s, endurance_hp })
            };
            ships.map(enlist).unzip::<_, _, Vec<_>, Vec<_>>()
        });
        let is_armed = first.iter().chain(&second).any(|it| it.damage_hp_s > 0.0);
        (is_armed && !first.is_empty() && !second.is_empty())
            .then(|| ([first_ids, second_ids], moment.rules.predictor.predict([&first, &second])))
    }

    pub(super) fn end_fight_if_due(&mut self, moment: &mut Moment) {
        let Some(fight) = self.conflict.fight.take_if(|fight| fight.ends <= moment.now) else {
            return;
        };
        if fight.is_live {
            // It has dragged on. The predictor ends it, once the zone is off screen again.
            let ends = moment.now.after(1);
            moment.record.timers.push((ends, Timer::Conflict));
            self.conflict.fight = Some(Fight { is_live: false, ends, ..fight });
        } else if moment.chart.are_hostile(fight.sides[0], fight.sides[1]) {
            self.settle_fight(fight.sides, moment);
        }
    }

    fn settle_fight(&mut self, sides: [FactionId; 2], moment: &mut Moment) {
        let Some((ships, forecast)) = self.forecast(sides, moment) else { return };
        let mut dice = moment.dice(self.id.actor(), "fight");
        let winner = usize::from(dice.unit() >= forecast.first_wins);
        let (regroups, mut lost) = (moment.in_seconds(moment.rules.fights.regroup.0), 0);
        let carriers = self.carriers();
        for (side, ships) in ships.iter().enumerate() {
            let losses =
                if side == winner { forecast.losses_winning } else { forecast.losses_losing };
            let lost_before = lost;
            for &ship in ships {
                let is_last_victor =
                    side == winner && (lost - lost_before) as usize + 1 == ships.len();
                if dice.unit() < losses[side] && !is_last_victor {
                    self.destroy(ship, &carriers, moment);
                    lost += 1;
                } else if side != winner {
                    self.conflict.routed.insert(ship, regroups);
                    let owner = self.parked[&ship].ship.corporation;
                    moment.record.mail.extend(owner.map(|it| (it, Mail::ShipRouted(ship))));
                    self.end_errand(ship, Err(Rejection::Routed), moment);
                }
            }
        }
        moment.record.timers.push((regroups, Timer::Conflict));
        let [winner, loser] =
            [winner, 1 - winner].map(|side| moment.chart.faction_name(sides[side]));
        let ships = (ships[0].len() + ships[1].len()) as u32;
        moment.emit(|zone| Event::Battle { zone, winner, loser, ships, lost });
    }

    fn destroy(&mut self, id: Id, carriers: &BTreeSet<Id>, moment: &mut Moment) {
        let parked = self.parked.remove(&id).expect("it took part");
        let position = parked.position().expect("only those adrift take part");
        self.write_off(parked.ship, (Death::Hull, position), carriers, moment);
    }
}
