//! Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use orrery_kernel::{Tempo, Tick};
use orrery_model::Seconds;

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
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn warn_of(warnings: &[String]) {
    warnings.iter().for_each(|warning| remark(format_args!("warning: {warning}")));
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

/// `1,234 ships`, or `1 ship`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}
