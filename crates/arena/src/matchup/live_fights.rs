//! Reads the fights that were flown in a galaxy's live zones from a file of its events.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

use orrery_model::{Event, Name};
use orrery_scenario::BadInput;
use serde::Serialize;

use super::Fight;

const MAX_LINE_BYTES: u64 = 16 << 20;

/// How well the predictor that the galaxy used foresaw its live fights.
#[derive(Serialize)]
pub struct Residuals {
    pub fights: usize,
    /// How many fights were left out, for an empty side or a design that is not being fitted.
    pub skipped: usize,
    /// How often the predictor expected its favoured side to win.
    pub expected: f64,
    /// How often the favoured side did win.
    pub seen: f64,
}

/// Returns the live fights between `designs`, and their residuals if any file was given.
pub(super) fn read(
    files: &[PathBuf],
    designs: &[Name],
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
            let is_usable =
                |line: &Vec<Name>| !line.is_empty() && line.iter().all(|it| designs.contains(it));
            if !fight.lines.iter().all(is_usable) {
                sums.skipped += 1;
                continue;
            }
            sums.expected += chance.max(1.0 - chance);
            sums.seen += if chance >= 0.5 { fight.score } else { 1.0 - fight.score };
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

/// Returns each live fight in a file, with the chance of winning that its first side was given.
fn read_file(path: &PathBuf) -> Result<Vec<(Fight, f64)>, BadInput> {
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
        if let Event::FightFlown {
            first,
            second,
            expected_percent,
            first_lost,
            second_lost,
            seconds,
            ..
        } = event
        {
            let losses = [(first_lost, &first), (second_lost, &second)];
            let losses = losses.map(|(lost, line)| (f64::from(lost) / line.len() as f64).min(1.0));
            let score = 0.5 + (losses[1].floor() - losses[0].floor()) / 2.0;
            let fight =
                Fight { lines: [first, second], seed: 0, score, losses, seconds: seconds.into() };
            found.push((fight, f64::from(expected_percent) / 100.0));
        }
    }
    Ok(found)
}
