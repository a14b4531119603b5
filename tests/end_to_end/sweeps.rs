//! Many runs, compared; and the world that stays alive through them.

use orrery_testing::signs_of_death;
use serde_json::Value;

use crate::support::{Sandbox, of_kind};

const SMALL: &str = "frontier --set zones=30 --set ships=300 --set live=0";

fn row<'s>(sweep: &'s Value, name: Option<&str>, figure: &str) -> &'s Value {
    let is_wanted = |row: &&Value| row["figure"] == figure && row["name"].as_str() == name;
    &sweep["rows"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_wanted)
        .unwrap_or_else(|| panic!("no {figure}"))["variants"]
}

#[test]
fn a_sweep_runs_the_same_galaxies_as_run() {
    let sandbox = Sandbox::new();
    let measure = "--set measures.dues={events='toll_paid',sum='credits',where={to='Gilt'}}";
    let command = format!(
        "sweep {SMALL} --for 2h --seeds 4..6 --vary factions.1.toll=1,9 --vary navy.designs=['fighter','tug'],['gunship'] {measure}"
    );
    let sweep = sandbox.json(&command);
    assert_eq!(sweep, sandbox.json(&format!("{command} --threads 1")));
    assert_eq!(sweep["variants"][2], "factions.1.toll=9 navy.designs=['fighter','tug']");

    let run = sandbox.json(&format!("run {SMALL} --for 2h --seed 5 --set factions.1.toll=9 --set navy.designs=['gunship'] --shards 2 --events e.jsonl"));
    let events = sandbox.json_lines("e.jsonl");
    let dues = 9.0 * of_kind(&events, "toll_paid").filter(|it| it["to"] == "Gilt").count() as f64;
    assert!(sweep["digests"][3][1] == run["digest"] && dues > 0.0);
    assert_eq!(
        row(&sweep, None, "delivered")[3]["values"][1].as_f64(),
        run["counts"]["delivered"].as_f64()
    );
    assert!(
        row(&sweep, None, "dues")[3]["values"][1] == dues
            && row(&sweep, Some("Gilt"), "toll_income")[3]["values"][1] == dues
    );
}

#[test]
fn the_tutorials_toll_shows_in_its_sweep() {
    let sandbox = Sandbox::new();
    sandbox.run("new galaxy");
    let ended = sandbox
        .run("sweep galaxy/scenario.toml --for 6h --seeds 1..10 --vary factions.0.toll=20,180");
    let line =
        |figure: &str| ended.stdout.lines().find(|line| line.trim().starts_with(figure)).unwrap();
    assert!(
        line("league_crossings").ends_with('▼') && line("toll_income").ends_with('▲'),
        "{}",
        ended.stdout
    );
}

#[test]
fn a_run_that_fails_is_counted_apart() {
    let ended = Sandbox::faulty()
        .run("sweep duel --for 5s --seeds 1..2 --vary factions.0.brain=doctrine.v1,panicky --json");
    ended.assert_failed(
        1,
        &["2 runs failed, and count in no figure", "Seed 1 of factions.0.brain=panicky"],
    );
    let sweep: Value = serde_json::from_str(&ended.stdout).unwrap();
    let survival = row(&sweep, Some("Azure"), "survival");
    assert!(
        survival[0]["mean"] == 1.0
            && survival[1]["mean"].is_null()
            && sweep["failed"][1]["seed"] == 2
    );
}

#[test]
fn a_bad_sweep_is_refused_before_any_run() {
    for (options, phrase) in [
        ("--seeds 9..1", "the lower first"),
        ("--seeds 0..99999999999", "at most 100000 seeds"),
        ("--seeds 1..60000 --vary hop=1m,2m", "more than 100000 runs"),
        ("--set seed=5", "give seeds with --seeds"),
        ("--vary catalog.goods.fod.price=1,2", "did you mean `food`?"),
        ("--vary hop=1m,", "write KEY=A,B"),
        ("--vary hop=1m,soon", "--vary hop=soon: "),
        ("--vary hopp=1m", "did you mean `hop`?"),
        ("--vary hop=1m --vary hop=2m", "varied twice"),
        ("--report nowhere/report.html", "cannot create the report file"),
    ] {
        Sandbox::new()
            .run(&format!("sweep frontier --for 999d {options}"))
            .assert_failed(2, &[phrase]);
    }
}

#[test]
fn a_small_frontier_stays_alive_and_one_without_miners_does_not() {
    let brisk = "--set war.siege_time=2h --set strategies.balanced.war_length=12h";
    let sweep = Sandbox::new().json(&format!(
        "sweep {SMALL} {brisk} --for 4d --seeds 1..2 --vary trades.mine.share=13,0"
    ));
    assert_eq!(signs_of_death(&sweep, 0), [""; 0]);
    assert!(signs_of_death(&sweep, 1).iter().any(|sign| sign.contains("late_pace")));
}

#[test]
fn parts_of_a_sweep_add_up_to_the_whole_and_are_not_run_twice() {
    let sandbox = Sandbox::new();
    let command = format!("sweep {SMALL} --for 1h --seeds 1..3 --vary factions.1.toll=1,9");
    let parts = [0, 1].map(|it| sandbox.json(&format!("{command} --out runs --index {it} --of 2")));
    assert_eq!(parts.map(|it| it["seeds"].to_string()), ["[1,3]", "[2]"]);
    assert_eq!(sandbox.json(&format!("{command} --out runs")), sandbox.json(&command));

    let kept =
        Vec::from_iter(sandbox.path("runs").read_dir().unwrap().map(|it| it.unwrap().path()));
    assert_eq!(kept.len(), 6);
    std::fs::write(&kept[0], r#"{"digest": "kept", "figures": []}"#).unwrap();
    let is_reused =
        |more| sandbox.json(&format!("{command} --out runs {more}")).to_string().contains("kept");
    assert_eq!([is_reused(""), is_reused("--set hop=1m")], [true, false]);
    sandbox.run(&format!("{command} --out runs --index 2 --of 2")).assert_failed(2, &["--index 2"]);

    let rebuilt = sandbox.rebuilt().run(&format!("{command} --out runs --json"));
    rebuilt.assert_failed(0, &["another program made the runs"]);
    assert!(!rebuilt.stdout.contains("kept"));
}

#[test]
fn a_measure_may_name_a_fleet() {
    let scenario = crate::support::project_root().join("scenarios/tests/blockade.toml");
    let measure = "measures.dues={events='toll_paid',sum='credits',where={fleet='convoy'}}";
    let command = format!("sweep {} --seeds 1..2 --set {measure}", scenario.display());
    assert_eq!(row(&Sandbox::new().json(&command), None, "dues")[0]["values"][0], 40.0);
}

#[test]
fn tune_finds_a_planted_optimum_in_a_fifth_of_a_grids_runs() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "my.toml",
        "seed = 1\nlength = '1h'\nmap.chains = [['A', 'B', 'C']]
        claims = [{ system = 'A', owner = 'Crimson', toll = 1 }, { system = 'B', owner = 'Crimson', toll = 1 }]
        fleets = [{ faction = 'Azure', ships = ['hauler'], from = 'A', to = 'C', purse = 500 }]
        measures.second = { events = 'toll_paid', sum = 'credits', where.zone = 'B' }",
    );
    let tune =
        "tune my.toml --seeds 1..2 --range claims.0.toll=0..100 --range claims.1.toll=0..100";
    let answer = sandbox.json(&format!("{tune} --target tolls=96 --target second=13"));
    assert_eq!(answer["settings"], serde_json::json!(["claims.0.toll=83", "claims.1.toll=13"]));
    assert!(answer["runs"].as_u64().unwrap() <= 2 * 101 * 101 / 5);
    assert!(
        answer["confirming_seeds"] == serde_json::json!([3, 4])
            && answer["targets"][0]["verdict"] == "met"
    );

    let taxes = sandbox.json("tune my.toml --seeds 1 --range market.tax=0..1 --target tolls=2");
    assert_eq!(taxes["settings"][0], "market.tax=0.5", "a share is searched in fractions");

    sandbox.run(&format!("{tune} --target tolls=400")).assert_failed(1, &["miss `tolls`"]);
    for (options, phrase) in [
        ("--target tols=1", "did you mean `tolls`?"),
        ("--target tolls=1 --range galaxy.hop=9m..1m", "the lower end first"),
        ("--target tolls=1 --range market.tax=0.0..2.0", "--range market.tax, at 2.0"),
        ("--target tolls=1 --range claims.0.toll=1..2", "two ranges"),
    ] {
        sandbox.run(&format!("{tune} {options}")).assert_failed(2, &[phrase]);
    }
}
