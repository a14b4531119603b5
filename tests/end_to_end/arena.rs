//! Matches, replays, tournaments and the matchup model.

mod brains;
mod designs;
mod matchup;
mod replays;
mod strategies;
mod tournaments;

use serde_json::Value;

use crate::support::Sandbox;

/// A replay's lines, without the header.
fn ticks_of(sandbox: &Sandbox, replay: &str) -> String {
    sandbox.read(replay).split_once('\n').unwrap().1.to_owned()
}

fn rating<'a>(standings: &'a Value, name: &str) -> &'a Value {
    standings["ratings"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}
