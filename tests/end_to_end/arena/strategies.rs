use super::rating;
use crate::reports::look;
use crate::support::Sandbox;

const SMALL: &str = "arena strategies --set zones=16 --set ships=100";

#[test]
fn a_strategy_against_itself_rates_level() {
    let standings = Sandbox::new()
        .json(&format!("{SMALL} --for 2d --strategies a=conqueror,b=conqueror --seeds 1..2"));
    for name in ["a", "b"] {
        let standing = rating(&standings, name);
        assert!(standing["elo"].as_f64().unwrap().abs() < 1e-6, "{standing}");
        assert!((standing["success"]["mean"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{standing}");
    }
}

#[test]
fn a_crippled_strategy_rates_clearly_lower() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "my.toml",
        "extends = 'marches'
        economy.station_cost = 20_000
        trades.survey.share = 12
        strategies.supine = { wars_per_week = 0, stations_per_week = 0 }
        strategies.bold = { wars_per_week = 0, stations_per_week = 10 }",
    );
    let command = "arena strategies --set zones=30 --set ships=100 --scenario my.toml --for 4d --strategies <img>=supine,bold --seeds 1..5 --out out --report cup.html";
    let standings = sandbox.json(command);
    let crippled = rating(&standings, "<img>");
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    assert!(number(&crippled["elo"]) + number(&crippled["margin"]) < 0.0, "{crippled}");
    assert!(
        number(&crippled["success"]["mean"]) + number(&crippled["success"]["margin"]) < 1.0,
        "{crippled}"
    );
    assert_eq!(sandbox.json(command), standings);
    if let Some(seen) = look(&sandbox, "cup.html") {
        assert!(
            seen.to_string().contains("Ratings") && seen.to_string().contains("<img>"),
            "{seen}"
        );
    }
}

#[test]
fn mistakes_are_named_before_anything_is_run() {
    for (arguments, phrase) in [
        ("--strategies balanced", "two strategies or more"),
        ("--strategies balanced,conquerer", "did you mean `conqueror`"),
        ("--strategies balanced,balanced", "duplicate strategy"),
        ("--strategies balanced,merchant --scenario duel", "need an economy"),
    ] {
        Sandbox::new()
            .run(&format!("arena strategies {arguments} --seeds 1"))
            .assert_failed(2, &[phrase]);
    }
}
