//! Records each fight in a live zone beside its forecast, for the report and for the next fit of the model.

use orrery_model::{Event, FactionId, FightDetails, FightSide, FightStart, Name};
use serde::{Deserialize, Serialize};

use super::Forces;
use super::line_up::LineUp;
use crate::context::ZoneContext;
use crate::{Combatant, Zone};

/// The event that tells of a fight names each ship's design, and must fit in one message.
const MAX_DESIGN_LIST_BYTES: usize = 10_000;

/// A fight that is being flown.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FightRecord {
    factions: [FactionId; 2],
    sides: [FightSide; 2],
    /// The lists are empty if they would be too long for an event.
    designs: [Vec<Name>; 2],
    start: FightStart,
    began_s: f64,
    first_wins: f64,
    lost: [u32; 2],
    is_disturbed: bool,
}

impl FightRecord {
    fn begin(line_up: &LineUp, context: &ZoneContext) -> FightRecord {
        let forecast = line_up.forecast(context);
        let describe = |side: usize| {
            let ships = &line_up.combatants[side];
            let [damage, endurance] = condition_of(ships, context);
            FightSide {
                faction: context.chart.faction_name(line_up.sides[side]),
                has_won: false,
                ships: ships.len() as u32,
                expected_lost: to_thousandths(forecast.expected_losses(side) * ships.len() as f64),
                damage,
                endurance,
            }
        };
        // Each name has two quotes and a comma.
        let list_bytes: usize =
            line_up.combatants.iter().flatten().map(|it| it.design.len() + 3).sum();
        let list = |ships: &Vec<Combatant>| match list_bytes <= MAX_DESIGN_LIST_BYTES {
            true => ships.iter().map(|it| it.design.clone()).collect(),
            false => Vec::new(),
        };
        FightRecord {
            factions: line_up.sides,
            sides: [0, 1].map(describe),
            designs: line_up.combatants.each_ref().map(list),
            start: line_up.start,
            began_s: context.seconds(),
            first_wins: forecast.first_wins,
            lost: [0; 2],
            is_disturbed: false,
        }
    }

    pub fn note_loss(&mut self, faction: FactionId) {
        if let Some(side) = self.factions.iter().position(|&it| it == faction) {
            self.lost[side] += 1;
        }
    }

    /// Notes that a ship has come into space, or has left it alive.
    pub fn note_movement(&mut self, faction: FactionId) {
        self.is_disturbed |= self.factions.contains(&faction);
    }

    /// `survivors` are the ships of both sides that are still in the fight.
    fn emit(mut self, winner: Option<usize>, survivors: u32, context: &mut ZoneContext) {
        let lost = self.lost[0] + self.lost[1];
        if let Some(side) = winner {
            self.sides[side].has_won = true;
            // A side that has docked or left without a loss has not given battle.
            if lost > 0 || !self.is_disturbed {
                let [winner, loser] = [side, 1 - side].map(|side| self.sides[side].faction.clone());
                // Ships may have joined since the fight began.
                let ships = (self.sides[0].ships + self.sides[1].ships).max(lost + survivors);
                context.emit(|zone| Event::Battle {
                    zone,
                    winner,
                    loser,
                    ships,
                    lost,
                    is_flown: Some(true),
                });
            }
        }
        let [first, second] = self.sides;
        let details = Some(Box::new(FightDetails {
            start: self.start,
            is_disturbed: self.is_disturbed,
            first,
            second,
        }));
        let [first, second] = self.designs;
        let [first_lost, second_lost] = self.lost;
        let expected_percent = (self.first_wins * 100.0).round() as u32;
        let seconds = (context.seconds() - self.began_s).ceil() as u32;
        context.emit(|zone| Event::FightFlown {
            zone,
            first,
            second,
            expected_percent,
            first_lost,
            second_lost,
            seconds,
            details,
        });
    }
}

fn to_thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// The damage and the endurance of a side's armed ships, each against that of new ships of their designs.
fn condition_of(ships: &[Combatant], context: &ZoneContext) -> [f64; 2] {
    let mut actual = [0.0; 2];
    let mut new = [0.0; 2];
    for ship in ships.iter().filter(|it| it.damage_hp_s > 0.0) {
        let rating = &context.designs().get(&ship.design).rating;
        actual[0] += ship.damage_hp_s;
        actual[1] += ship.endurance_hp;
        new[0] += rating.damage_hp_s;
        new[1] += rating.endurance_hp;
    }
    [0, 1].map(|it| if new[it] > 0.0 { to_thousandths(actual[it] / new[it]) } else { 1.0 })
}

impl Zone {
    /// Ends the record of a fight that is over or is no longer flown, and begins that of the next.
    pub(super) fn review_fight_record(&mut self, forces: &Forces, context: &mut ZoneContext) {
        let is_flown = self.live.is_some() && (self.is_watched() || self.conflict.is_fought_live());
        let is_over = |record: &mut Box<FightRecord>| {
            !is_flown || !super::are_opposed(record.factions, forces, context)
        };
        if let Some(record) = self.conflict.record.take_if(is_over) {
            let winner = match record.factions.map(|side| forces.contains_key(&side)) {
                [true, false] => Some(0),
                [false, true] => Some(1),
                _ => None,
            };
            let survivors = self.in_space().filter(|it| record.factions.contains(&it.faction));
            let survivors = survivors.count() as u32;
            record.emit(winner, survivors, context);
        }
        if is_flown && self.conflict.record.is_none() {
            let line_up = self
                .conflict
                .opposed_sides(forces, context)
                .and_then(|sides| self.line_up(sides, context));
            self.conflict.record = line_up.map(|it| Box::new(FightRecord::begin(&it, context)));
        }
    }
}
