//! How a fight that nobody flies would go.

use orrery_model::{ConfigError, FightStart, Name, Seconds, within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One ship, as a predictor sees it.
pub struct Combatant {
    pub design: Name,
    pub damage_hp_s: f64,
    pub endurance_hp: f64,
}

/// How a predictor expects a fight to go.
#[derive(Debug, PartialEq)]
pub struct Forecast {
    /// The chance that the first side wins.
    pub first_wins: f64,
    /// By side, the share of its ships that it can expect to lose if it wins.
    pub losses_winning: [f64; 2],
    pub losses_losing: [f64; 2],
    pub seconds: f64,
}

impl Forecast {
    /// The share of its ships that a side can expect to lose, whoever wins.
    pub fn expected_losses(&self, side: usize) -> f64 {
        let wins = if side == 0 { self.first_wins } else { 1.0 - self.first_wins };
        wins * self.losses_winning[side] + (1.0 - wins) * self.losses_losing[side]
    }
}

/// A pure function of the two sides and their start. The zone's own random numbers then settle the fight.
pub trait Predictor: Send + Sync {
    /// Predicts a fight. Neither side is empty, and at least one side is armed.
    fn predict(&self, sides: [&[Combatant]; 2], start: FightStart) -> Forecast;
}

/// Lanchester's square law: a side's strength is its damage times its endurance.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StrengthRatio {
    pub decisiveness: f64,
    pub winner_losses: f64,
    pub loser_losses: f64,
    pub hit_share: f64,
    pub closing_time: Seconds,
}

impl StrengthRatio {
    pub(crate) fn check(&self, key: &str) -> Result<(), ConfigError> {
        within(format!("{key}.decisiveness"), self.decisiveness, 0.01..=100.0)?;
        within(format!("{key}.winner_losses"), self.winner_losses, 0.0..=1.0)?;
        within(format!("{key}.loser_losses"), self.loser_losses, 0.0..=1.0)?;
        within(format!("{key}.hit_share"), self.hit_share, 0.001..=1.0)
    }
}

impl Predictor for StrengthRatio {
    fn predict(&self, sides: [&[Combatant]; 2], _: FightStart) -> Forecast {
        // A sum can be -0, and dividing by that would make the time to kill infinitely negative.
        let damage = sides.map(|side| side.iter().map(|it| it.damage_hp_s).sum::<f64>().abs());
        let endurance = sides.map(|side| side.iter().map(|it| it.endurance_hp).sum::<f64>());
        // The odds are infinite, or zero, when one side is unarmed.
        let odds = (damage[0] * endurance[0]) / (damage[1] * endurance[1]);
        let killing_s = (endurance[0] / damage[1]).min(endurance[1] / damage[0]);
        Forecast {
            first_wins: 1.0 / (1.0 + libm::pow(odds, -self.decisiveness)),
            losses_winning: [1.0 / odds, odds].map(|threat| self.winner_losses * threat.min(1.0)),
            losses_losing: [self.loser_losses; 2],
            seconds: self.closing_time.0 + killing_s / self.hit_share,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twice_the_ships_are_four_times_as_strong_and_the_unarmed_never_win() {
        let model = StrengthRatio {
            decisiveness: 1.0,
            winner_losses: 0.4,
            loser_losses: 0.7,
            hit_share: 0.5,
            closing_time: Seconds(10.0),
        };
        let ship = |damage_hp_s| Combatant { design: "a".into(), damage_hp_s, endurance_hp: 100.0 };
        let expected = Forecast {
            first_wins: 0.8,
            losses_winning: [0.1, 0.4],
            losses_losing: [0.7; 2],
            seconds: 20.0,
        };
        assert_eq!(
            model.predict([&[ship(10.0), ship(10.0)], &[ship(10.0)]], FightStart::OneGate),
            expected
        );
        for nothing in [0.0, -0.0] {
            let massacre = model.predict([&[ship(nothing)], &[ship(10.0)]], FightStart::OneGate);
            assert_eq!(
                (massacre.first_wins, massacre.losses_winning[1], massacre.seconds),
                (0.0, 0.0, 30.0)
            );
        }
    }
}
