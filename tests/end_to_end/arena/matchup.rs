use orrery_arena::matchup::combatants;
use orrery_model::FightStart;
use orrery_zone::Predictor;
use serde_json::Value;

use crate::support::{Sandbox, load};

const SMALL_FIT: &str =
    "arena fit --designs fighter,interceptor --ships 4 --fights 150 --held-out 4 --repeats 4";
const MEETING: &str = "seed = 1\nlength = '6m'\ngalaxy.zones = 1\nwars = [{ between = ['Azure', 'Crimson'], from = 0 }]";

/// Three fighters meet two interceptors.
fn meeting(sandbox: &Sandbox, more: &str) {
    sandbox.write("map/systems.csv", "name\nSol\n");
    sandbox.write("map/gates.csv", "from,to\n");
    let fleets =
        "fleets = [{ faction = 'Azure', ships = ['fighter', 'fighter', 'fighter'], from = 'Sol' },
        { faction = 'Crimson', ships = ['interceptor', 'interceptor'], from = 'Sol' }]";
    sandbox.write("my.toml", format!("{MEETING}\nmap.folder = 'map'\n{fleets}\n{more}"));
}

fn warnings(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.json(&format!("check {arguments}"))["warnings"].to_string()
}

#[test]
fn the_model_that_ships_is_fresh_and_a_stale_one_is_named() {
    let sandbox = Sandbox::new();
    let all = "frontier --set navy.designs=['fighter','interceptor','gunship','lancer']";
    let settings = load("duel", &[]).galaxy.settings().clone();
    assert_eq!(settings.fights.model().unwrap().rules, orrery_galaxy::RULES, "fit it again");
    for (change, stale) in [
        ("seed=2", ""),
        ("catalog.items.autocannon.price=1", ""),
        ("catalog.items.scanner.mass_kg=1", ""),
        ("catalog.items.heatsink.mass_kg=201", "`fighter`, whose"),
        ("catalog.hulls.anvil.armour_hp=81", "`gunship`, `lancer`, whose"),
    ] {
        let said = warnings(&sandbox, &format!("{all} --set {change}"));
        assert_eq!(
            said.contains(&format!("stale for {stale}")),
            !stale.is_empty(),
            "{change}: {said}"
        );
    }
    assert!(
        warnings(&sandbox, "frontier --set fights.matchup.rules=1")
            .contains("stale, being of rules version 1")
    );
    sandbox
        .run("check duel --set fights.matchup.designs.1.against=[1]")
        .assert_failed(2, &["`gunship` lacks numbers"]);
    sandbox
        .run("check duel --set fights.matchup.certainty.0=nan")
        .assert_failed(2, &["out of range"]);
}

#[test]
fn the_model_settles_the_fights_that_it_knows_and_the_ratio_the_rest() {
    let forecast = |settings: &[&str], sides: [&[&str]; 2]| {
        let galaxy = load("duel", settings).galaxy;
        let [first, second] =
            sides.map(|it| combatants(&galaxy, &Vec::from_iter(it.iter().map(|&it| it.into()))));
        let fights = &galaxy.settings().fights;
        let predictor = fights.predictor(&galaxy.settings().catalog).unwrap();
        (
            predictor.predict([&first, &second], FightStart::TwoGates),
            fights.strength_ratio.predict([&first, &second], FightStart::TwoGates),
        )
    };
    let stale = ["catalog.items.heatsink.mass_kg=201"];
    for (settings, sides, is_modelled) in [
        (&[][..], [&["fighter", "hauler"][..], &["gunship"]], true),
        (&stale, [&["lancer"], &["gunship"]], true),
        (&stale, [&["fighter", "lancer"], &["gunship"]], false),
        (&[], [&["hauler"], &["gunship"]], true),
        (&stale, [&["hauler"], &["fighter"]], false),
        (&["fights.settle=strength_ratio"], [&["fighter"], &["gunship"]], false),
    ] {
        let (used, by_ratio) = forecast(settings, sides);
        assert_eq!(used != by_ratio, is_modelled, "{settings:?} {sides:?}");
    }
    // Far beyond the sizes that it was fitted on, more ships must still be better.
    for design in ["fighter", "interceptor", "gunship", "lancer"] {
        let chances = [1, 10, 30, 40, 50, 160, 1000]
            .map(|ships| forecast(&[], [&vec![design; ships], &[design; 40]]).0.first_wins);
        assert!(
            chances.is_sorted() && chances[3] == 0.5 && chances[1] < 0.01,
            "{design}: {chances:?}"
        );
    }
}

#[test]
fn a_fit_resumes_beats_the_ratio_and_freshens_a_changed_catalog() {
    let sandbox = Sandbox::new();
    let change = "catalog.hulls.dart.durability_hp = 300";
    meeting(&sandbox, change);
    assert!(warnings(&sandbox, "my.toml").contains("stale for `fighter`, `interceptor`"));
    let fit = sandbox.json(&format!("{SMALL_FIT} --scenario my.toml --out fit"));
    let starts = fit["held_out"].as_array().unwrap();
    let error = |of: &str| starts.iter().map(|it| it[of]["chance"].as_f64().unwrap()).sum::<f64>();
    assert!(error("model") < error("strength_ratio"), "{}", fit["held_out"]);

    let fights = sandbox.path("fit").read_dir().unwrap().map(|it| it.unwrap().path());
    let fights = fights.into_iter().find(|it| it.extension().unwrap() == "jsonl").unwrap();
    let file = std::fs::File::options().write(true).open(fights).unwrap();
    file.set_len(file.metadata().unwrap().len() - 2000).unwrap();
    assert_eq!(sandbox.json(&format!("{SMALL_FIT} --scenario my.toml --out fit --threads 1")), fit);

    meeting(&sandbox, &format!("{change}\ninclude = ['fit/matchup.toml']"));
    assert!(!warnings(&sandbox, "my.toml").contains("stale"));
    sandbox.json("run my.toml --set fights.settle=live --events events.jsonl --report report.html");
    assert!(sandbox.read("report.html").contains(r#""rows":[["by two gates",1,"#));
    let events = sandbox.read("events.jsonl");
    let flown: Value =
        serde_json::from_str(events.lines().find(|it| it.contains("fight_flown")).unwrap())
            .unwrap();
    assert!(
        flown["first"].as_array().unwrap().len() == 3
            && flown["details"]["first"]["has_won"] != flown["details"]["second"]["has_won"]
    );
    let refit =
        sandbox.json(&format!("{SMALL_FIT} --scenario my.toml --out fit --events events.jsonl"));
    assert!(
        refit["fights"] == 151 && refit["live"]["fights"] == 1 && refit["model"] != fit["model"]
    );

    for (arguments, phrase) in [
        ("--designs fighter,hauler", "`hauler` is unarmed"),
        ("--designs figter", "did you mean `fighter`"),
        ("--designs fighter --ships 2", "too few compositions"),
        ("--brain nobody", "unknown brain"),
        ("--events my.toml", "no `fight_flown` event"),
    ] {
        sandbox.run(&format!("arena fit {arguments} --out fit")).assert_failed(2, &[phrase]);
    }
}

#[test]
#[ignore = "slow; `.ci/full fights` runs it"]
fn a_week_goes_the_same_way_with_fights_flown_or_predicted() {
    let command = "sweep marches --set zones=24 --set ships=200 --for 7d --seeds 1..12 \
        --vary fights.settle=matchup,live --json";
    let sweep = Sandbox::new().start(command).wait_long().json();
    for figure in ["ships_lost", "conquests"] {
        let row =
            sweep["rows"].as_array().unwrap().iter().find(|it| it["figure"] == figure).unwrap();
        let change = &row["variants"][1]["change"];
        assert!(
            change["mean"].as_f64().unwrap().abs() <= change["margin"].as_f64().unwrap(),
            "{row}"
        );
    }
}
