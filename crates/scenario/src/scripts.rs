//! Reads the scripts that a scenario's services name, and finds the lines of their errors.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use orrery_galaxy::Settings;
use orrery_model::{ConfigError, Name};

use crate::document::Document;
use crate::{BadInput, Source};

const MAX_SCRIPT_MIB: u64 = 1;

/// The file of each service that has one.
#[derive(Default)]
pub(crate) struct Scripts(BTreeMap<Name, Source>);

impl Scripts {
    /// Puts each script's text into the settings, so that a stored world needs no files.
    pub fn read_into(
        settings: &mut Settings,
        folder: &Path,
        document: &Document<'_>,
    ) -> Result<Scripts, BadInput> {
        let mut scripts = BTreeMap::new();
        for (name, service) in &mut settings.services {
            let Some(path) = &service.script else { continue };
            if service.source.is_some() {
                let problem = format!("the service `{name}` has both a `script` and a `source`");
                let error = ConfigError::new(
                    format!("services.{name}.source"),
                    problem,
                    "remove one of them",
                );
                return Err(document.blame(error));
            }
            let file = Source::read(&folder.join(path), MAX_SCRIPT_MIB)?;
            service.source = Some(file.text.clone());
            scripts.insert(name.clone(), file);
        }
        Ok(Scripts(scripts))
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0.values().map(|file| PathBuf::from(&file.name))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(Source::identity)
    }

    /// Finds the file and the line that an error came from. The key of an error in a script is
    /// `services.NAME.source.LINE`.
    pub fn blame(&self, mut error: ConfigError, document: &Document<'_>) -> BadInput {
        let in_script =
            error.key.strip_prefix("services.").and_then(|rest| rest.split_once(".source."));
        if let Some((service, line)) = in_script {
            if let Some(file) = self.0.get(service) {
                return BadInput::new(format!("{}:{line}", file.name), error.problem, error.fix);
            }
            error.problem = format!("in line {line} of the script: {}", error.problem);
        }
        document.blame(error)
    }
}
