//! Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use orrery_kernel::{Tempo, Tick};
use orrery_model::Seconds;
use orrery_scenario::BadInput;

use crate::error::Error;

pub(crate) fn result(text: impl Display) -> Result<(), Error> {
    match writeln!(io::stdout(), "{text}") {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Environment(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn remark(text: impl Display) {
    crate::log::write(&text.to_string(), None);
}

pub(crate) fn warn_of(warnings: &[String]) {
    warnings.iter().for_each(|warning| remark(format_args!("warning: {warning}")));
}

/// A file that a command will write. What it holds is untouched until then.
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

    pub fn create(self) -> Result<File, Error> {
        File::create(&self.path).map_err(|error| self.failed(error))
    }

    pub fn write(self, text: &str) -> Result<(), Error> {
        std::fs::write(&self.path, text).map_err(|error| self.failed(error))?;
        remark(format_args!("wrote {}", self.path.display()));
        Ok(())
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::Environment(format!(
            "cannot write the {} to {}: {error}",
            self.what,
            self.path.display()
        ))
    }
}

/// Counts ticks. Hidden unless standard error is a terminal.
pub(crate) fn progress_bar(until: Tick, tempo: Tempo) -> ProgressBar {
    let simulated = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let [now, end] = [Tick(state.pos()), until].map(|t| Seconds(tempo.seconds(t).floor()));
        let _ = write!(out, "{now} of {end}");
    };
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {simulated}, {eta} left");
    let style = style.expect("the template is valid").with_key("simulated", simulated);
    ProgressBar::new(until.0).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Counts jobs. Hidden unless standard error is a terminal.
pub(crate) fn counting_bar(jobs: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left");
    let bar = ProgressBar::new(jobs as u64).with_style(style.expect("the template is valid"));
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}

/// Lines the cells up. A row may be short.
pub(crate) fn columns(rows: &[Vec<String>]) -> String {
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|it: &String| it.chars().count()).max()
    };
    let widths = Vec::from_iter((0..).map_while(width));
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}   "));
        String::from_iter(cells).trim_end().to_owned()
    };
    Vec::from_iter(rows.iter().map(line)).join("\n")
}

/// `1,234 ships`, or `1 ship`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}
