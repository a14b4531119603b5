//! Flies fights in the arena, and keeps their outcomes so that a fit can resume.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use orrery_lab::in_parallel;
use orrery_ships::fingerprint;

use super::fights::{Fight, FightSetup};
use crate::{ArenaScenario, Error, MatchRun};

/// A file of the fights that one program has flown with one scenario and one brain.
pub(super) struct FightLog {
    scenario: ArenaScenario,
    path: PathBuf,
    file: Mutex<File>,
    /// The fights that the file held when it was opened.
    kept: BTreeMap<FightSetup, Fight>,
}

impl FightLog {
    pub fn open(scenario: &ArenaScenario, brain: &str, folder: &Path) -> Result<FightLog, Error> {
        let inputs = (
            orrery_lab::program_hash(),
            &scenario.origin.catalog,
            &scenario.origin.settings,
            brain,
        );
        let path = folder.join(format!("fights-{}.jsonl", fingerprint(&inputs, &[])));
        // If a kill cut a line short, the line is skipped and its fight is flown again.
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let kept = text.lines().filter_map(|it| serde_json::from_str::<Fight>(it).ok());
        let kept =
            kept.map(|it| (FightSetup { lines: it.lines.clone(), seed: it.seed }, it)).collect();
        let mut file =
            File::options().create(true).append(true).open(&path).map_err(Error::writing(&path))?;
        if !text.is_empty() && !text.ends_with('\n') {
            file.write_all(b"\n").map_err(Error::writing(&path))?;
        }
        Ok(FightLog {
            scenario: scenario.with_brains([brain; 2])?,
            path,
            file: Mutex::new(file),
            kept,
        })
    }

    /// Returns the results of `due` in order. Only fights that the file lacks are flown.
    pub fn fly(
        &self,
        due: Vec<FightSetup>,
        threads: usize,
        progress: &(dyn Fn() + Sync),
    ) -> Result<Vec<Fight>, Error> {
        in_parallel(due.len(), threads, |job| {
            progress();
            if let Some(fight) = self.kept.get(&due[job]) {
                return Ok(fight.clone());
            }
            let fight = fly_one(&self.scenario, due[job].clone())?;
            let line = serde_json::to_string(&fight).expect("a fight is JSON") + "\n";
            let mut file = self.file.lock().expect("writing does not panic");
            file.write_all(line.as_bytes()).map_err(Error::writing(&self.path))?;
            Ok(fight)
        })
    }
}

fn fly_one(scenario: &ArenaScenario, setup: FightSetup) -> Result<Fight, Error> {
    let FightSetup { lines, seed } = setup;
    let outcome = MatchRun::new(scenario, seed, Some(&lines))
        .and_then(|it| it.finish().map_err(|it| it.message));
    let outcome =
        outcome.map_err(|why| Error::Failed(format!("{lines:?} on seed {seed}: {why}")))?;
    let losses = [0, 1].map(|it| 1.0 - outcome.ships_left[it] as f64 / lines[it].len() as f64);
    Ok(Fight { lines, seed, score: outcome.score(), losses, seconds: outcome.seconds })
}
