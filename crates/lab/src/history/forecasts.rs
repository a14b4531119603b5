//! Compares each fight that was flown with its forecast.

use std::collections::BTreeMap;

use orrery_model::{Event, FightStart};
use serde_json::{Value, json};

use super::page::{rounded, table};

#[derive(Default)]
pub(super) struct ForecastHistory {
    fights: Vec<Value>,
    /// The sums over the fights that were decided and not disturbed.
    sums: BTreeMap<FightStart, ForecastSums>,
}

#[derive(Default)]
struct ForecastSums {
    fights: u32,
    /// How many fights the favourite was expected to win, and how many it won.
    expected_wins: f64,
    wins: u32,
    expected_lost: f64,
    lost: u32,
}

impl ForecastHistory {
    pub fn note(&mut self, seconds: f64, event: &Event) {
        let Event::FightFlown {
            zone,
            expected_percent,
            first_lost,
            second_lost,
            details: Some(details),
            ..
        } = event
        else {
            return;
        };
        let (favourite, other, percent) = match *expected_percent {
            percent @ 50.. => (&details.first, &details.second, percent),
            percent => (&details.second, &details.first, 100 - percent),
        };
        let expected_lost = favourite.expected_lost + other.expected_lost;
        let lost = first_lost + second_lost;
        let is_decided = favourite.has_won || other.has_won;
        let result = match favourite.has_won {
            _ if details.is_disturbed => "disturbed",
            true => "won",
            false if is_decided => "lost",
            false => "undecided",
        };
        let hours = rounded(seconds / 3600.0);
        self.fights.push(json!([
            hours,
            zone,
            details.start.in_words(),
            favourite.faction,
            percent,
            result,
            rounded(expected_lost),
            lost
        ]));
        if is_decided && !details.is_disturbed {
            let sums = self.sums.entry(details.start).or_default();
            sums.fights += 1;
            sums.expected_wins += f64::from(percent) / 100.0;
            sums.wins += u32::from(favourite.has_won);
            sums.expected_lost += expected_lost;
            sums.lost += lost;
        }
    }

    pub fn residuals_table(&self) -> Value {
        let row = |(start, sums): (&FightStart, &ForecastSums)| {
            json!([
                start.in_words(),
                sums.fights,
                rounded(sums.expected_wins),
                sums.wins,
                rounded(sums.expected_lost),
                sums.lost
            ])
        };
        let columns =
            ["start", "fights", "favourites to win", "did win", "ships to be lost", "were lost"];
        let note = "The forecasts against the results, of the flown fights that were decided and that no other ship disturbed.";
        table("Residuals", note, &columns, self.sums.iter().map(row).collect())
    }

    pub fn fights_table(&mut self) -> Value {
        let columns =
            ["hour", "system", "start", "favourite", "chance %", "result", "to be lost", "lost"];
        table(
            "Flown fights",
            "Each beside its forecast.",
            &columns,
            std::mem::take(&mut self.fights),
        )
    }
}
