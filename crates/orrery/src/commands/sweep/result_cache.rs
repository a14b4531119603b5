//! `sweep --out`: keeps the results of finished runs, so that a sweep can be split up or resumed.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use orrery_galaxy::Registry;
use orrery_kernel::Digest;
use orrery_lab::{Trial, program_hash};
use orrery_scenario::{BadInput, Scenario};
use orrery_store::Build;

use crate::error::CliError;
use crate::output;

/// A folder with one JSON file for each finished run.
pub(crate) struct ResultCache<'p> {
    folder: &'p Path,
    build: Build,
    /// The first failure to write a result, which [`Self::close`] reports.
    write_error: OnceLock<String>,
}

impl<'p> ResultCache<'p> {
    pub fn open(folder: &'p Path, registry: &Registry) -> Result<ResultCache<'p>, BadInput> {
        output::create_folder(folder)?;
        if holds_only_other_programs_runs(folder) {
            output::remark(format_args!(
                "note: another program made the runs in {}, so they are not reused",
                folder.display()
            ));
        }
        Ok(ResultCache {
            folder,
            build: orrery_worlds::build_of(registry),
            write_error: OnceLock::new(),
        })
    }

    pub fn find_or_run(&self, scenario: Scenario, progress: &dyn Fn(f64)) -> Result<Trial, String> {
        // The file's name covers all that the figures depend on, so no other run can match it.
        let settings = scenario.galaxy.settings();
        let atlas = scenario.start.shared.chart.atlas.fingerprint();
        let key = Digest::of(&(&self.build, scenario.origin, settings, atlas));
        let path =
            self.folder.join(format!("seed-{}-{key}-{}.json", settings.seed, program_hash()));
        if let Some(trial) = fs::read(&path).ok().and_then(|it| serde_json::from_slice(&it).ok()) {
            progress(1.0);
            return Ok(trial);
        }
        let trial = Trial::run(scenario, progress)?;
        // The write need not be atomic: a file that is cut short does not parse, so its run is
        // redone.
        if let Err(error) = fs::write(&path, serde_json::to_vec(&trial).expect("a trial is JSON")) {
            self.write_error.get_or_init(|| format!("cannot write {}: {error}", path.display()));
        }
        Ok(trial)
    }

    pub fn close(self) -> Result<(), CliError> {
        match self.write_error.into_inner() {
            Some(why) => Err(CliError::Environment(why)),
            None => Ok(()),
        }
    }
}

fn holds_only_other_programs_runs(folder: &Path) -> bool {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let runs = Vec::from_iter(names.filter(|name| name.starts_with("seed-")));
    !runs.is_empty() && !runs.iter().any(|name| name.contains(program_hash()))
}
