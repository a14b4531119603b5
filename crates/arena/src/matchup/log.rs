//! Flies fights in the arena, and keeps their outcomes so that a command can resume.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use orrery_lab::in_parallel;
use orrery_ships::fingerprint;
use serde::{Deserialize, Serialize};

use super::Fight;
use crate::field::FightSetup;
use crate::{Error, Field};

/// How fights are flown, and who hears of their progress.
#[derive(Clone, Copy)]
pub struct Flying<'a> {
    pub threads: usize,
    /// This is called for each second of each fight that is flown.
    pub on_second: &'a (dyn Fn() + Sync),
    pub on_fight: &'a (dyn Fn() + Sync),
}

/// A file of the fights that one program has flown on one field.
pub(crate) struct FightLog<'a> {
    field: &'a Field,
    flying: Flying<'a>,
    file: Option<(PathBuf, Mutex<File>)>,
    /// The fights that the file held when it was opened.
    kept: BTreeMap<FightSetup, Fight>,
}

#[derive(Serialize, Deserialize)]
struct LogLine {
    setup: FightSetup,
    fight: Fight,
}

impl<'a> FightLog<'a> {
    /// Without a folder, nothing is kept.
    pub fn open(
        field: &'a Field,
        folder: Option<&Path>,
        flying: Flying<'a>,
    ) -> Result<FightLog<'a>, Error> {
        let Some(folder) = folder else {
            return Ok(FightLog { field, flying, file: None, kept: BTreeMap::new() });
        };
        let inputs = (orrery_lab::program_hash(), field.fingerprint());
        let path = folder.join(format!("fights-{}.jsonl", fingerprint(&inputs, &[])));
        // If a kill cut a line short, the line is skipped and its fight is flown again.
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let lines = text.lines().filter_map(|it| serde_json::from_str::<LogLine>(it).ok());
        let kept = lines.map(|line| (line.setup, line.fight)).collect();
        let mut file =
            File::options().create(true).append(true).open(&path).map_err(Error::writing(&path))?;
        if !text.is_empty() && !text.ends_with('\n') {
            file.write_all(b"\n").map_err(Error::writing(&path))?;
        }
        Ok(FightLog { field, flying, file: Some((path, Mutex::new(file))), kept })
    }

    /// Returns the results of `due` in order. Only fights that the file lacks are flown.
    pub fn fly(&self, due: &[FightSetup]) -> Result<Vec<Fight>, Error> {
        in_parallel(due.len(), self.flying.threads, |job| {
            (self.flying.on_fight)();
            self.kept.get(&due[job]).cloned().map_or_else(|| self.fly_one(&due[job]), Ok)
        })
    }

    fn fly_one(&self, setup: &FightSetup) -> Result<Fight, Error> {
        let failed = |why| {
            Error::Failed(format!(
                "{:?} {} on seed {}: {why}",
                setup.lines,
                setup.start.in_words(),
                setup.seed
            ))
        };
        let line = LogLine {
            setup: setup.clone(),
            fight: self.field.fly(setup, self.flying.on_second).map_err(failed)?,
        };
        if let Some((path, file)) = &self.file {
            let text = serde_json::to_string(&line).expect("a fight is JSON") + "\n";
            let mut file = file.lock().expect("writing does not panic");
            file.write_all(text.as_bytes()).map_err(Error::writing(path))?;
        }
        Ok(line.fight)
    }
}
