use serde_json::Value;

use crate::support::Sandbox;

fn row<'a>(table: &'a Value, name: &str) -> &'a Value {
    table["designs"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[test]
fn a_design_draws_with_its_twin_and_beats_a_frail_one() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "my.toml",
        "extends = 'duel'
        catalog.designs.twin.extends = 'fighter'
        catalog.items.dummy = { extends = 'autocannon', behaviours = [] }
        catalog.designs.frail = { extends = 'jet_dart', stores = { slugs = 50 }, fittings = [
            { item = 'autocannon', at = [1, 2] }, { item = 'dummy', at = [5, 2] }, { item = 'heatsink', at = [2, 6] },
        ] }",
    );
    let command = "arena designs --scenario my.toml --designs fighter,twin,frail --ships 2 --fights 36 --out out";
    let table = sandbox.json(command);
    let against_twin = &row(&table, "fighter")["against"][0];
    let [low, high] = [0, 1].map(|end| against_twin["interval"][end].as_f64().unwrap());
    assert!(against_twin["enemy"] == "twin" && low < 0.5 && 0.5 < high, "{against_twin}");
    assert!(row(&table, "frail")["wins"].as_f64().unwrap() < 0.15, "{table}");
    assert!(sandbox.run(command).stdout.lines().last().unwrap().ends_with("fighter, twin"));

    for (arguments, phrase) in [
        ("--designs fighter", "two designs or more"),
        ("--designs fighter,hauler", "`hauler` is unarmed"),
        ("--designs fighter,gunship --ships 2", "pass `--ships 3`"),
    ] {
        sandbox.run(&format!("arena designs {arguments}")).assert_failed(2, &[phrase]);
    }
}

#[test]
#[ignore = "slow; `.ci/full fights` runs it"]
fn each_default_warship_has_a_use_and_a_counter() {
    let table = Sandbox::new().start("arena designs --fights 240 --json").wait_long().json();
    for design in table["designs"].as_array().unwrap() {
        let is_countered = design["against"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["interval"][1].as_f64().unwrap() < 0.5);
        assert!(
            (0.3..=0.7).contains(&design["wins"].as_f64().unwrap()) && is_countered,
            "{design}"
        );
    }
}
