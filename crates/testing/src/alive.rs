//! What it means for a living world to be alive at the end of a run.

use std::ops::RangeInclusive;

use serde_json::Value;

/// The galaxy's figures in a sweep, and what each must be.
pub const SIGNS_OF_LIFE: [(&str, RangeInclusive<f64>); 12] = [
    ("late_pace", 0.5..=f64::INFINITY),
    ("ships_launched", 1.0..=f64::INFINITY),
    // Idle haulers are sold.
    ("ships_left", 0.4..=1.5),
    ("hauls_at_a_loss", 0.0..=0.15),
    ("at_work", 0.7..=1.0),
    ("ore_jettisoned", 0.0..=0.01),
    ("conquests", 1.0..=f64::INFINITY),
    // A task's own deadline.
    ("longest_wait_h", 0.0..=12.0),
    ("lowest_price", 0.5..=1.0),
    ("highest_price", 1.0..=2.0),
    ("most_money", 1.0..=5.0),
    ("money_left", 0.2..=5.0),
];

/// A figure of the galaxy, or a measure, in one variant of a sweep's JSON, by seed. A run
/// that failed its audit has no figures.
pub fn galaxy_figures(sweep: &Value, variant: usize, figure: &str) -> Vec<f64> {
    let rows = sweep["rows"].as_array().expect("a sweep has rows");
    let row = rows
        .iter()
        .find(|row| (row["of"] == "galaxy" || row["of"] == "scenario") && row["figure"] == figure)
        .unwrap_or(&Value::Null);
    let seeds = 0..sweep["seeds"].as_array().expect("a sweep has seeds").len();
    seeds
        .map(|seed| row["variants"][variant]["values"][seed].as_f64().unwrap_or(f64::NAN))
        .collect()
}

/// One line for each figure of each seed that is not as it must be.
pub fn signs_of_death(sweep: &Value, variant: usize) -> Vec<String> {
    let mut signs = Vec::new();
    for (figure, allowed) in SIGNS_OF_LIFE {
        let wrong = galaxy_figures(sweep, variant, figure)
            .into_iter()
            .enumerate()
            .filter(|it| !allowed.contains(&it.1));
        signs
            .extend(wrong.map(|(seed, value)| {
                format!("seed {}: {figure} is {value}", sweep["seeds"][seed])
            }));
    }
    signs
}
