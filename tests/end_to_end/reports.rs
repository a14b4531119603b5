//! Reports, in a real browser. They need Chromium, and Python's playwright.

use std::process::Command;

use serde_json::Value;

use crate::support::{Sandbox, project_root};

pub const MARKUP: &str = "</script><img src=x onerror=alert(1)>{data}";
const FORMULA: &str = "=1+1,\"x\"";

/// What `tests/browser/look.py` sees of a page.
pub fn look(sandbox: &Sandbox, page: &str) -> Option<Value> {
    let has_playwright = Command::new("python3").args(["-c", "import playwright"]).output();
    if !has_playwright.is_ok_and(|it| it.status.success()) {
        orrery_testing::skip("python3 has no playwright");
        return None;
    }
    let mut python = Command::new("python3");
    let script = project_root().join("tests/browser/look.py");
    let seen = orrery_testing::output_of(python.arg(script).arg(sandbox.path(page)));
    let seen: Value = serde_json::from_str(&seen).unwrap();
    assert_eq!(seen["trouble"], serde_json::json!([]), "no error, dialog or request");
    assert!(seen["overflows"] == false && seen["images"] == 0);
    Some(seen)
}

fn hostile_names(sandbox: &Sandbox) {
    let scenario = format!(
        "seed = 1\nlength = '8h'\ngalaxy.zones = 24\neconomy.ships = 300\nwar.siege_time = '1h'
        factions = [{{ name = '{MARKUP}' }}, {{ name = '{FORMULA}' }}]
        wars = [{{ between = ['{MARKUP}', '{FORMULA}'], from = '1m' }}]
        station_kinds.farm.share = 1"
    );
    sandbox.write("my.toml", scenario);
}

fn column<'s>(seen: &'s Value, file: &str, from_end: usize) -> impl Iterator<Item = f64> + use<'s> {
    let lines = seen["exports"][file].as_str().unwrap().lines().skip(1);
    lines.map(move |line| line.rsplit(',').nth(from_end).unwrap().parse().unwrap_or(0.0))
}

#[test]
fn a_runs_report_shows_what_happened_and_its_names_stay_text() {
    let sandbox = Sandbox::new();
    hostile_names(&sandbox);
    let run = sandbox.json("run my.toml --report report.html");
    assert_eq!(run["digest"], sandbox.json("run my.toml")["digest"]);
    let Some(seen) = look(&sandbox, "report.html") else { return };
    let text = seen["text"].as_str().unwrap();
    for phrase in [
        &format!("{MARKUP} declares war on {FORMULA}"),
        "ship upkeep",
        run["digest"].as_str().unwrap(),
    ] {
        assert!(text.contains(phrase), "no `{phrase}` in {text}");
    }
    assert!(
        seen["maps"][0] != seen["maps"][1] && seen["maps"][1] == seen["maps"][2],
        "the slider moves the map, and back"
    );

    let counts = |name: &str| run["counts"][name].as_f64().unwrap();
    let last = |file| (0..2).map(|it| column(&seen, file, it).last().unwrap()).sum::<f64>();
    assert!(
        counts("kills") > 0.0 && column(&seen, "battles.csv", 0).sum::<f64>() == counts("kills")
    );
    assert_eq!((last("ships.csv"), last("systems.csv")), (counts("ships"), 24.0));
    assert!(
        (0.3..1.0)
            .contains(&(column(&seen, "trade-flows.csv", 0).sum::<f64>() / counts("delivered")))
    );
    assert!(column(&seen, "stock-outs.csv", 0).sum::<f64>() > 0.0);
    let heading = seen["exports"]["ships.csv"].as_str().unwrap().lines().next().unwrap();
    assert_eq!(heading, format!("\u{feff}\"seconds\",\"{MARKUP}\",\"'=1+1,\"\"x\"\"\""));
}

#[test]
fn a_report_is_the_same_on_any_placement_and_after_a_resume() {
    let sandbox = Sandbox::new();
    hostile_names(&sandbox);
    sandbox.json("run my.toml --for 1h --report one.html");
    sandbox.json("run my.toml --for 20m --store world.db");
    sandbox.json("run my.toml --for 1h --store world.db --shards 2 --report two.html");
    assert!(sandbox.read("one.html") == sandbox.read("two.html"));
}

#[test]
fn every_built_in_has_a_report_even_if_nothing_happens() {
    let sandbox = Sandbox::new();
    for scenario in ["duel", "traffic --set fleets=50 --for 20m", "frontier --for 0s"] {
        sandbox.json(&format!("run {scenario} --report report.html"));
        let Some(seen) = look(&sandbox, "report.html") else { return };
        assert!(!seen["text"].as_str().unwrap().contains("NaN"), "{scenario}");
    }
}

#[test]
fn a_sweeps_report_has_a_dot_for_each_run_and_exports_them() {
    let sandbox = Sandbox::new();
    hostile_names(&sandbox);
    let sweep = sandbox
        .json("sweep my.toml --for 1h --seeds 1..3 --vary market.tax=0,0.5 --report sweep.html");
    let Some(seen) = look(&sandbox, "sweep.html") else { return };
    let text = seen["text"].as_str().unwrap();
    let runs = seen["exports"]["runs.csv"].as_str().unwrap();
    assert!(
        text.contains(MARKUP) && text.contains("market.tax=0.5") && text.contains("What changed")
    );
    assert!(seen["dots"].as_u64().unwrap() as usize >= 5 * sweep["rows"].as_array().unwrap().len());
    assert!(runs.lines().count() == 7 && runs.contains(",\"'=1+1,"));
}
