//! A user's strategy in Rust.

use serde_json::Value;

use crate::support::{Sandbox, project_root};

#[test]
fn a_strategy_declares_war_sets_its_toll_and_keeps_its_memory_through_a_restart() {
    let sandbox = Sandbox::example("vulture");
    let file = project_root().join("examples/vulture/carrion.toml");
    let scenario = file.display().to_string();
    sandbox.json(&format!("run {scenario} --for 3h --store world.db"));
    let resumed = sandbox
        .run(&format!("run {scenario} --store world.db --threads 2 --events events.jsonl --json"));
    sandbox.assert_undisturbed(&resumed, &scenario);
    let events = sandbox.json_lines::<Value>("events.jsonl");
    let deeds = events.iter().filter_map(|it| match it["kind"].as_str()? {
        "war_declared" if it["by"] == "Vultures" => Some("war".to_owned()),
        "toll_set" if it["faction"] == "Vultures" => Some(it["credits"].to_string()),
        _ => None,
    });
    assert_eq!(Vec::from_iter(deeds)[..3], ["5", "war", "77"]);
    let plain = Sandbox::new().run(&format!("check {scenario}"));
    plain.assert_failed(2, &["carrion.toml:21", "vulture.v1"]);
}
