//! What tests and benchmarks share: real servers, each in a scratch folder, and the signs of a living world.

mod alive;
mod postgres;
mod socket;

use std::io::Write;
use std::process::Command;

pub use alive::{SIGNS_OF_LIFE, galaxy_figures, signs_of_death};
pub use postgres::Postgres;
pub use socket::Socket;

/// Says that a test cannot run here. Under `ORRERY_SKIP_NOTHING` that fails it.
pub fn skip(why: &str) {
    assert!(std::env::var_os("ORRERY_SKIP_NOTHING").is_none(), "{why}");
    say_skipped(why);
}

pub fn say_skipped(why: &str) {
    // Not `eprintln!`, which the test harness hides.
    let _ = writeln!(std::io::stderr(), "skipped: {why}");
}

/// Its standard output. Panics unless it succeeds.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

pub fn is_root() -> bool {
    output_of(Command::new("id").arg("-u")) == "0"
}
