//! The arithmetic of the matchup model.

use orrery_model::FightStart;

use super::{Fitted, Force, Matchup, Squad, StartTerms};
use crate::Forecast;

fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

/// One side of a fight, as the model sees it.
struct Side<'a> {
    designs: &'a [Fitted],
    start: FightStart,
    own: &'a Force,
    enemy: &'a Force,
}

impl Side<'_> {
    fn squads(&self) -> impl Iterator<Item = (&Fitted, &Squad)> {
        self.designs.iter().zip(&self.own.squads).filter(|(_, squad)| squad.ships > 0.0)
    }

    /// The mean of a design's number over the side's armed ships.
    fn mean(&self, number: impl Fn(&Fitted, &Squad) -> f64) -> f64 {
        self.squads().map(|(design, squad)| number(design, squad) * squad.ships).sum::<f64>()
            / self.own.armed
    }

    /// One of a design's terms for this start, or 0 if it has none.
    fn term(&self, design: &Fitted, term: impl Fn(&StartTerms) -> f64) -> f64 {
        design.starts.get(self.start as usize).map_or(0.0, term)
    }

    fn mean_term(&self, term: impl Fn(&StartTerms) -> f64) -> f64 {
        self.mean(|design, _| self.term(design, &term))
    }

    /// The mean of a row over the enemy's armed ships.
    fn against(&self, row: &[f64]) -> f64 {
        row.iter().zip(&self.enemy.squads).map(|(effect, it)| effect * it.ships).sum::<f64>()
            / self.enemy.armed
    }

    /// The mean of a table over the side's ships and the enemy's.
    fn beside(&self, table: &[Vec<f64>]) -> f64 {
        let mates = table.iter().zip(&self.own.squads).filter(|(_, mate)| mate.ships > 0.0);
        mates.map(|(row, mate)| self.against(row) * mate.ships).sum::<f64>() / self.own.armed
    }

    fn log_damage(&self) -> f64 {
        let dealt = self.squads().map(|(design, squad)| {
            let effect =
                self.against(&design.against) + self.term(design, |it| self.against(&it.against));
            squad.damage_hp_s * libm::exp(effect)
        });
        libm::log(dealt.sum())
    }

    fn log_endurance(&self) -> f64 {
        libm::log(
            self.squads().map(|(design, it)| it.endurance_hp * libm::exp(design.toughness)).sum(),
        )
    }

    /// What the side's strength has beyond its damage and its endurance.
    fn bonus(&self, is_defending: bool) -> f64 {
        let size = libm::log(self.own.armed);
        self.mean(|design, squad| {
            let of_start = |terms: &StartTerms| {
                self.beside(&terms.beside)
                    + terms.swarm * size
                    + if is_defending { terms.defence } else { 0.0 }
            };
            self.beside(&design.beside) + self.term(design, of_start) + wear(design, squad)
        })
    }
}

/// What a squad's damage and refits count for, beyond the square law.
fn wear(design: &Fitted, squad: &Squad) -> f64 {
    let of = |which: usize, actual: f64| {
        let new = design.might[which] * squad.ships;
        if new > 0.0 && actual != new { design.wear[which] * libm::log(actual / new) } else { 0.0 }
    };
    of(0, squad.damage_hp_s) + of(1, squad.endurance_hp)
}

impl Matchup {
    /// Returns `None` for a fight against unarmed ships if the model was not fitted to any.
    pub fn forecast(&self, forces: &[Force; 2], start: FightStart) -> Option<Forecast> {
        let sides = [0, 1].map(|side| Side {
            designs: &self.designs,
            start,
            own: &forces[side],
            enemy: &forces[1 - side],
        });
        match forces.map(|it| it.armed > 0.0) {
            [true, true] => {
                Some(self.battle(&sides, self.correction.log_odds(&self.designs, forces, start)))
            }
            [true, false] => hunt(&sides[0], 1.0),
            [false, true] => hunt(&sides[1], 0.0),
            [false, false] => None,
        }
    }

    fn battle(&self, sides: &[Side; 2], correction: f64) -> Forecast {
        let damage = sides.each_ref().map(Side::log_damage);
        let endurance = sides.each_ref().map(Side::log_endurance);
        let strength = [0, 1].map(|side| {
            let is_defending = side == 0 && sides[0].start == FightStart::Station;
            damage[side] + endurance[side] + sides[side].bonus(is_defending)
        });
        let edge = strength[0] - strength[1];
        let all = sides[0].own.armed + sides[1].own.armed;
        let scale = libm::log(all / 2.0);
        let mean_of_both = |number: &dyn Fn(&Side, &Fitted) -> f64| {
            sides
                .iter()
                .map(|side| side.mean(|design, _| number(side, design)) * side.own.armed)
                .sum::<f64>()
                / all
        };
        let mix =
            mean_of_both(&|side, design| design.certainty + side.term(design, |it| it.certainty));
        let certainty = libm::exp(self.certainty[0] + self.certainty[1] * scale + mix);
        let losses = |[base, by_edge, by_size]: [f64; 3], outcome: usize| {
            [(0, edge), (1, -edge)].map(|(side, edge): (usize, f64)| {
                let size = libm::log(sides[side].own.armed);
                let terms = sides[side].mean_term(|it| it.suffers[outcome])
                    + sides[1 - side].mean_term(|it| it.inflicts[outcome]);
                logistic(base + by_edge * edge + by_size * size + terms)
            })
        };
        let killing = (endurance[0] - damage[1]).min(endurance[1] - damage[0]);
        let [base, by_killing, by_edge, by_scale] = self.seconds;
        let delay = mean_of_both(&|side, design| side.term(design, |it| it.seconds));
        Forecast {
            first_wins: logistic(edge * certainty + correction),
            losses_winning: losses(self.winner_losses, 0),
            losses_losing: losses(self.loser_losses, 1),
            seconds: libm::exp(
                base + by_killing * killing + by_edge * edge.abs() + by_scale * scale + delay,
            ),
        }
    }
}

/// A fight in which only the hunters are armed.
fn hunt(hunters: &Side, first_wins: f64) -> Option<Forecast> {
    if hunters.squads().any(|(design, _)| design.starts.is_empty()) {
        return None;
    }
    let ratio = libm::log(hunters.own.armed / hunters.enemy.unarmed);
    Some(Forecast {
        first_wins,
        losses_winning: [0.0; 2],
        losses_losing: [logistic(hunters.mean_term(|it| it.hunting[0] + it.hunting[1] * ratio)); 2],
        seconds: libm::exp(hunters.mean_term(|it| it.hunting_seconds)),
    })
}
