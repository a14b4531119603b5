//! Reads the files of a scenario's services and chips, and finds the lines of their errors.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use orrery_devices::{MAX_CHIPS, Program};
use orrery_galaxy::Settings;
use orrery_model::ConfigError;

use crate::document::Document;
use crate::{BadInput, Source};

const MAX_SCRIPT_MIB: u64 = 1;

/// The file of each service and chip that has one, by the key of its owner.
#[derive(Default)]
pub(crate) struct Scripts(BTreeMap<String, Source>);

impl Scripts {
    /// Puts each file's text into the settings, so that a stored world needs no files.
    pub fn read_into(
        settings: &mut Settings,
        folder: &Path,
        document: &Document<'_>,
    ) -> Result<Scripts, BadInput> {
        let mut scripts = BTreeMap::new();
        let refuse_both = |key: &str, problem: String| {
            document.blame(ConfigError::new(format!("{key}.source"), problem, "remove one of them"))
        };
        for (name, service) in &mut settings.services {
            let Some(path) = &service.script else { continue };
            let key = format!("services.{name}");
            if service.source.is_some() {
                return Err(refuse_both(
                    &key,
                    format!("the service `{name}` has both a `script` and a `source`"),
                ));
            }
            let file = Source::read(&folder.join(path), MAX_SCRIPT_MIB)?;
            service.source = Some(file.text.clone());
            scripts.insert(key, file);
        }
        let devices = settings.networks.iter_mut().flat_map(|(name, network)| {
            let keyed = move |(index, (path, source)): (usize, (&mut Option<String>, _))| {
                Some((format!("networks.{name}.devices.{index}"), path.take()?, source))
            };
            network.programs_mut().enumerate().filter_map(keyed)
        });
        // More chips than the limit are refused when the networks are compiled.
        for (key, path, source) in devices.take(MAX_CHIPS) {
            if source.is_some() {
                return Err(refuse_both(
                    &key,
                    "the device has both a `program` and a `source`".into(),
                ));
            }
            let file = Source::read(&folder.join(path), MAX_SCRIPT_MIB)?;
            Program::check_size(&file.text).map_err(|error| {
                BadInput::new(format!("{}:{}", file.name, error.line), error.problem, error.fix)
            })?;
            *source = Some(file.text.clone());
            scripts.insert(key, file);
        }
        Ok(Scripts(scripts))
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0.values().map(|file| PathBuf::from(&file.name))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(Source::identity)
    }

    /// Finds the file and the line that an error came from. The key of an error in a script or a
    /// program is its owner's key, and then `.source.LINE`.
    pub fn blame(&self, mut error: ConfigError, document: &Document<'_>) -> BadInput {
        if let Some((owner, line)) =
            error.key.rsplit_once(".source.").filter(|(_, line)| line.parse::<u32>().is_ok())
        {
            if let Some(file) = self.0.get(owner) {
                return BadInput::new(format!("{}:{line}", file.name), error.problem, error.fix);
            }
            error.problem = format!("in line {line} of the script: {}", error.problem);
        }
        document.blame(error)
    }
}
