//! Reads the fights that were flown in a galaxy's live zones from a file of its events.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

use orrery_model::{Event, Name};
use orrery_scenario::BadInput;
use orrery_zone::Matchup;
use serde::Serialize;

use super::Fight;
use crate::Field;

const MAX_LINE_BYTES: u64 = 16 << 20;

/// How well the predictor that the galaxy used foresaw its live fights.
#[derive(Serialize)]
pub struct Residuals {
    pub fights: usize,
    /// How many fights were left out, for being disturbed or undecided, or for a design that is not being fitted.
    pub skipped: usize,
    /// How often the predictor expected its favoured side to win.
    pub expected: f64,
    /// How often the favoured side did win.
    pub seen: f64,
}

/// Returns the live fights between the model's designs, and their residuals if any file was given.
pub(super) fn read(
    files: &[PathBuf],
    model: &Matchup,
    field: &Field,
) -> Result<(Vec<Fight>, Option<Residuals>), BadInput> {
    let mut fights = Vec::new();
    let mut sums = Residuals { fights: 0, skipped: 0, expected: 0.0, seen: 0.0 };
    for path in files {
        let found = read_file(path)?;
        if found.is_empty() {
            let fix = "write it with `orrery run --set fights.settle=live --events FILE`";
            return Err(BadInput::new(path.display(), "it has no `fight_flown` event", fix));
        }
        for (fight, chance) in found {
            let is_armed = |design: &Name| model.designs.iter().any(|it| it.name == *design);
            let is_known = |design: &Name| {
                is_armed(design)
                    || field.galaxy.designs().find("", design).is_ok_and(|it| !it.rating.is_armed())
            };
            let is_usable = |fight: &Fight| {
                let has_sides =
                    fight.lines.iter().all(|line| !line.is_empty() && line.iter().all(is_known));
                has_sides
                    && fight.winner.is_some()
                    && fight.lines.iter().flatten().any(is_armed)
                    && fight.condition.iter().flatten().all(|share| (0.001..1000.0).contains(share))
            };
            let Some(fight) = fight.filter(is_usable) else {
                sums.skipped += 1;
                continue;
            };
            sums.expected += chance.max(1.0 - chance);
            sums.seen += if chance >= 0.5 { fight.score() } else { 1.0 - fight.score() };
            fights.push(fight);
        }
    }
    let count = fights.len().max(1) as f64;
    let means = Residuals {
        fights: fights.len(),
        expected: sums.expected / count,
        seen: sums.seen / count,
        ..sums
    };
    Ok((fights, (!files.is_empty()).then_some(means)))
}

/// Returns each live fight in a file, with the chance of winning that its first side was given. A
/// fight is `None` if it was disturbed, or if an earlier release recorded it.
fn read_file(path: &PathBuf) -> Result<Vec<(Option<Fight>, f64)>, BadInput> {
    let refuse = |place, error: &dyn std::fmt::Display| {
        BadInput::new(
            place,
            format!("cannot read the events: {error}"),
            "name a file that --events wrote",
        )
    };
    let mut file =
        BufReader::new(File::open(path).map_err(|it| refuse(path.display().to_string(), &it))?);
    let mut found = Vec::new();
    let mut line = String::new();
    for number in 1.. {
        let refuse =
            |error: &dyn std::fmt::Display| refuse(format!("{}:{number}", path.display()), error);
        line.clear();
        if (&mut file).take(MAX_LINE_BYTES).read_line(&mut line).map_err(|it| refuse(&it))? == 0 {
            break;
        }
        if !line.contains(r#""fight_flown""#) {
            continue;
        }
        let event =
            serde_json::from_str(line.trim_start_matches('\u{feff}')).map_err(|it| refuse(&it))?;
        if let Event::FightFlown { expected_percent, details, .. } = &event {
            let chance = f64::from(*expected_percent) / 100.0;
            let is_disturbed = details.as_ref().is_some_and(|it| it.is_disturbed);
            found.push((Fight::of_event(event).filter(|_| !is_disturbed), chance));
        }
    }
    Ok(found)
}
