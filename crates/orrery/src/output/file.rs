//! Files that a command will write.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use orrery_scenario::BadInput;

use super::remark;
use crate::error::CliError;

/// What it holds is untouched until then.
pub(crate) struct OutputFile {
    what: &'static str,
    path: PathBuf,
}

impl OutputFile {
    /// Refuses, before any work is done, one that cannot be written or is one of the `taken`.
    pub fn reserve(
        what: &'static str,
        path: &Path,
        taken: &[(&str, &Path)],
    ) -> Result<OutputFile, BadInput> {
        let refuse = |problem: String, fix| BadInput::new(path.display(), problem, fix);
        let is_same = |other: &Path| {
            other == path
                || path
                    .canonicalize()
                    .is_ok_and(|it| other.canonicalize().is_ok_and(|other| other == it))
        };
        if let Some((other, _)) = taken.iter().find(|it| is_same(it.1)) {
            return Err(refuse(
                format!("the {what} would overwrite the {other}"),
                "name another file",
            ));
        }
        // Opening a pipe would wait for its reader, and closing it would end that.
        let tried = match path.metadata() {
            Ok(it) if !it.is_file() && !it.is_dir() => Ok(()),
            Ok(_) => File::options().append(true).open(path).map(drop),
            Err(_) => File::create(path).and_then(|_| std::fs::remove_file(path.canonicalize()?)),
        };
        tried.map_err(|error| {
            refuse(
                format!("cannot create the {what} file: {error}"),
                "name a file in a writable folder",
            )
        })?;
        Ok(OutputFile { what, path: path.to_owned() })
    }

    pub fn create(self) -> Result<File, CliError> {
        File::create(&self.path).map_err(|error| self.failed(error))
    }

    pub fn write(self, text: &str) -> Result<(), CliError> {
        std::fs::write(&self.path, text).map_err(|error| self.failed(error))?;
        remark(format_args!("wrote {}", self.path.display()));
        Ok(())
    }

    fn failed(&self, error: io::Error) -> CliError {
        CliError::Environment(format!(
            "cannot write the {} to {}: {error}",
            self.what,
            self.path.display()
        ))
    }
}
