//! What tests and benchmarks share: real servers, each in a scratch folder, and the signs of a living world.

mod alive;
mod collector;
mod garbler;
mod postgres;
mod proxy;
mod socket;

use std::io::Write;
use std::net::TcpListener;
use std::process::Command;

pub use alive::{SIGNS_OF_LIFE, galaxy_figures, signs_of_death};
pub use collector::{Collector, Span};
pub use garbler::{DAMAGES, Garbler};
pub use postgres::Postgres;
pub use proxy::{Network, tcp_proxy, udp_proxy};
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

/// False, having said so, unless the program is on the path.
pub fn has_program(name: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_there = std::env::split_paths(&path).any(|folder| folder.join(name).exists());
    if !is_there {
        skip(&format!("`{name}` is not installed"));
    }
    is_there
}

/// The same for a package that `python3` can import.
pub fn has_python_module(name: &str) -> bool {
    let tried = Command::new("python3").args(["-c", &format!("import {name}")]).output();
    let is_there = tried.is_ok_and(|it| it.status.success());
    if !is_there {
        skip(&format!("Python's `{name}` is not installed"));
    }
    is_there
}

/// A command for Node, or `None`, having said so, unless there is one that runs TypeScript.
pub fn node() -> Option<Command> {
    let tried = Command::new("node").args(["-p", "process.features.typescript"]).output();
    let is_there = tried.is_ok_and(|it| it.stdout.starts_with(b"strip"));
    if !is_there {
        skip("Node 24 or later is not installed");
    }
    is_there.then(|| Command::new("node"))
}

/// On loopback.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr()).expect("one is free").port()
}

pub fn is_root() -> bool {
    output_of(Command::new("id").arg("-u")) == "0"
}
