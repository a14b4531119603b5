//! Prints for the commands. Results go to standard output, and everything else to standard error.

mod file;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

pub(crate) use file::OutputFile;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use orrery_kernel::{Tick, TickRate};
use orrery_model::Seconds;
use orrery_scenario::BadInput;

use crate::error::CliError;

/// Prints a command's result to standard output.
pub(crate) fn result(text: impl Display) -> Result<(), CliError> {
    match writeln!(io::stdout(), "{text}") {
        // A broken pipe is no error: it means that a reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(CliError::Environment(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// Tells a command's user something other than the result. A running server logs instead.
pub(crate) fn remark(text: impl Display) {
    crate::log::write_remark(&text.to_string());
}

pub(crate) fn warn_of(warnings: &[String]) {
    for warning in warnings {
        tracing::warn!("{warning}");
    }
}

/// Shows a bar that counts ticks up to `until`. It is hidden unless standard error is a terminal.
pub(crate) fn progress_bar(until: Tick, tick_rate: TickRate) -> ProgressBar {
    let simulated = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let now = Seconds(tick_rate.seconds(Tick(state.pos())).floor());
        let end = Seconds(tick_rate.seconds(until).floor());
        let _ = write!(out, "{now} of {end}");
    };
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {simulated}, {eta} left");
    let style = style.expect("the template is valid").with_key("simulated", simulated);
    show_bar(until.0, style)
}

/// Shows a bar that counts finished jobs. It is hidden unless standard error is a terminal.
pub(crate) fn counting_bar(jobs: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left");
    show_bar(jobs as u64, style.expect("the template is valid"))
}

fn show_bar(length: u64, style: ProgressStyle) -> ProgressBar {
    let bar =
        ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    crate::log::write_around(&bar);
    bar
}

/// Lays rows of cells out in aligned columns. A row may have fewer cells than the others.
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

/// Formats a count with its noun, such as `1,234 ships` or `1 ship`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// Creates a folder that the user has named, with any parents that it lacks.
pub(crate) fn create_folder(folder: &Path) -> Result<(), BadInput> {
    std::fs::create_dir_all(folder).map_err(|error| {
        let problem = format!("cannot create the folder: {error}");
        BadInput::new(folder.display(), problem, "name a writable folder")
    })
}
