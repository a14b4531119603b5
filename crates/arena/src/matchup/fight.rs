//! A fight that has been flown, in the arena or in a galaxy.

use orrery_model::{Event, FightStart, Name};
use orrery_zone::{Combatant, Force, Forecast, Matchup};
use serde::{Deserialize, Serialize};

use super::combatants;
use crate::Field;

/// The design of each ship on each side.
pub(crate) type Lines = [Vec<Name>; 2];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Fight {
    pub lines: Lines,
    pub start: FightStart,
    /// Each side's damage rate and endurance at the start, as multiples of those of new ships.
    pub condition: [[f64; 2]; 2],
    /// This is `None` if the fight was not decided.
    pub winner: Option<usize>,
    /// For each side, the share of its ships that it lost.
    pub losses: [f64; 2],
    pub seconds: f64,
}

impl Fight {
    /// Returns `None` for any event but a `fight_flown` that says how the fight began.
    pub fn of_event(event: Event) -> Option<Fight> {
        let Event::FightFlown { first, second, first_lost, second_lost, seconds, details, .. } =
            event
        else {
            return None;
        };
        let details = details?;
        let sides = [&details.first, &details.second];
        let lost = [first_lost, second_lost];
        Some(Fight {
            lines: [first, second],
            start: details.start,
            condition: sides.map(|side| [side.damage, side.endurance]),
            winner: sides.iter().position(|side| side.has_won),
            losses: [0, 1]
                .map(|side| (f64::from(lost[side]) / f64::from(sides[side].ships.max(1))).min(1.0)),
            seconds: seconds.max(1).into(),
        })
    }

    /// The same fight with its sides changed.
    pub fn reversed(mut self) -> Fight {
        self.lines.reverse();
        self.condition.reverse();
        self.losses.reverse();
        Fight { winner: self.winner.map(|side| 1 - side), ..self }
    }

    /// The first side's score: 1 for a win, 0 for a loss, and a half if the fight was not decided.
    pub fn score(&self) -> f64 {
        self.winner.map_or(0.5, |winner| 1.0 - winner as f64)
    }

    pub fn combatants(&self, field: &Field) -> [Vec<Combatant>; 2] {
        [0, 1].map(|side| {
            let [damage, endurance] = self.condition[side];
            let mut ships = combatants(&field.galaxy, &self.lines[side]);
            for ship in &mut ships {
                ship.damage_hp_s *= damage;
                ship.endurance_hp *= endurance;
            }
            ships
        })
    }

    pub fn forces(&self, model: &Matchup, field: &Field) -> [Force; 2] {
        self.combatants(field).map(|side| model.muster(&side).expect("its designs are the model's"))
    }

    pub fn forecast(&self, model: &Matchup, field: &Field) -> Forecast {
        model.forecast(&self.forces(model, field), self.start).expect("a side is armed")
    }
}
