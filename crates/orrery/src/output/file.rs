//! Checks a command's output files before the work starts, and writes them when it is done.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use orrery_scenario::BadInput;

use super::remark;
use crate::error::CliError;

/// A file that a command will write later. The file's old contents are untouched until then.
pub(crate) struct OutputFile {
    /// What errors call the file, such as `report`.
    what: &'static str,
    path: PathBuf,
}

impl OutputFile {
    /// Checks, before any work is done, that `path` can be written and is not in `taken`.
    /// `taken` lists the command's other files, each with the word that errors call it by.
    pub fn reserve(
        what: &'static str,
        path: &Path,
        taken: &[(&str, &Path)],
    ) -> Result<OutputFile, BadInput> {
        let refuse = |problem: String, fix| BadInput::new(path.display(), problem, fix);
        if let Some((other, _)) = taken.iter().find(|(_, other)| is_same_file(path, other)) {
            return Err(refuse(
                format!("the {what} would overwrite the {other}"),
                "name another file",
            ));
        }
        // A pipe is not tried: opening it would wait for its reader, and closing it would end the
        // reader's input.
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

fn is_same_file(path: &Path, other: &Path) -> bool {
    if path == other {
        return true;
    }
    let Ok(path) = path.canonicalize() else { return false };
    other.canonicalize().is_ok_and(|other| other == path)
}
