//! EVE Online's map, against figures that networkx worked out.
//!
//! The map is not part of the project. Set `NEW_EDEN` to its folder, with
//! `truth.json` in it. Without that these tests say so, and skip.

use std::path::PathBuf;

use orrery_model::ZoneId;
use serde_json::Value;

use crate::support::Sandbox;

/// A sandbox with the map linked in as `map`.
fn with_map() -> Option<(Sandbox, Value)> {
    let Some(folder) = std::env::var_os("NEW_EDEN").map(PathBuf::from) else {
        orrery_testing::say_skipped("NEW_EDEN does not name a folder with EVE Online's map");
        return None;
    };
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(folder.canonicalize().unwrap(), sandbox.path("map")).unwrap();
    let truth = serde_json::from_str(&sandbox.read("map/truth.json")).unwrap();
    Some((sandbox, truth))
}

#[test]
fn the_counts_are_reproduced() {
    let Some((sandbox, truth)) = with_map() else { return };
    let counts = &sandbox.json("check frontier --map map")["counts"];
    assert_eq!(counts["zones"], truth["systems"]);
    assert_eq!(counts["gates"], truth["undirected_gates"]);
    assert_eq!(counts["clusters"], truth["components"]);
    assert_eq!(counts["largest_cluster"], truth["largest_component"]);

    let atlas = orrery_scenario::load_map(&sandbox.path("map"), &[]).unwrap().atlas;
    let (sizes, gateless): (Vec<_>, Vec<_>) =
        atlas.cluster_sizes().into_iter().partition(|&n| n > 1);
    assert_eq!(truth["component_sizes_above_one"], Value::from(sizes));
    assert_eq!(truth["systems_with_no_gate"], gateless.len());
    let most_gates = atlas.systems().iter().map(|system| system.exits.len()).max();
    assert_eq!(truth["max_gates_per_system"], most_gates.unwrap());
    let farthest = |&from: &ZoneId| {
        let (to, _) = atlas.spread_from(&[from]).last().unwrap();
        atlas.route(from, to).unwrap().len()
    };
    assert_eq!(truth["diameter_of_largest"], atlas.core().iter().map(farthest).max().unwrap());
}

#[test]
fn the_routes_are_reproduced() {
    let Some((sandbox, truth)) = with_map() else { return };
    let map = orrery_scenario::load_map(&sandbox.path("map"), &[]).unwrap();
    let route = |pair: &Value, ends: [&str; 2]| {
        let ends = ends.map(|end| pair[end].as_str().unwrap());
        sandbox.command("route --map map --json").args(ends).output().unwrap()
    };
    for expected in truth["routes"].as_array().unwrap() {
        let by_name = route(expected, ["from", "to"]).stdout;
        assert_eq!(by_name, route(expected, ["from_id", "to_id"]).stdout);
        let found: Value = serde_json::from_slice(&by_name).unwrap();
        assert_eq!(found["jumps"], expected["jumps"], "{expected}");
        let path = found["path"].as_array().unwrap();
        assert!(path[0] == expected["from"] && path[path.len() - 1] == expected["to"]);
        let zones: Vec<_> =
            path.iter().map(|name| map.find(name.as_str().unwrap()).unwrap()).collect();
        assert_eq!(found["jumps"], zones.len() - 1);
        assert!(zones.windows(2).all(|hop| map.atlas.system(hop[0]).exits.contains(&hop[1])));
    }
    for pair in truth["unreachable"].as_array().unwrap() {
        assert_eq!(route(pair, ["from", "to"]).status.code(), Some(1), "{pair}");
    }
}

#[test]
fn frontier_runs_on_it_the_same_on_three_shards() {
    let Some((sandbox, _)) = with_map() else { return };
    let run = |shards| sandbox.json(&format!("run frontier --map map --for 10m --shards {shards}"));
    let one = run(1);
    let three = run(3);
    assert!(one["digest"] == three["digest"] && three["counts"]["delivered"] != 0);
}
