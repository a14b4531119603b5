//! The names by which a scenario switches pilots' commands off, and a service reviews them.

use orrery_model::snake_case;
use orrery_protocol::wire::Command;
use serde_json::Value;

/// These actions go by their own types, and all others by `act`. An action that does what a command
/// does has the command's type, so that it is no way round a rule.
const NAMED_ACTIONS: [&str; 7] = ["consume", "dock", "fit", "tow", "transfer", "undock", "unfit"];

/// Every kind, sorted.
pub(crate) fn pilot_kinds() -> Vec<String> {
    let commands = Command::OF_PILOT.iter().map(|variant| snake_case(variant));
    let mut kinds = Vec::from_iter(commands.chain(NAMED_ACTIONS.map(String::from)));
    kinds.retain(|kind| kind != "reroute");
    kinds.sort();
    kinds.dedup();
    kinds
}

/// The kind of a command, given as JSON.
pub(crate) fn kind_of(command: &Value) -> &str {
    let action = command["action"]["type"].as_str().filter(|it| NAMED_ACTIONS.contains(it));
    match command["type"].as_str().unwrap_or_default() {
        "act" => action.unwrap_or("act"),
        // A reroute chooses a destination, just as a `travel` does.
        "reroute" => "travel",
        kind => kind,
    }
}
