//! What a designer sees of the catalog: `fit`, `check`, and a behaviour of their own.

use crate::support::{Sandbox, project_root};

const HEAD: &str = "seed = 1\nlength = '1m'\n";

#[test]
fn fit_prints_a_designs_grid_and_figures() {
    let sandbox = Sandbox::new();
    let sheet = sandbox.run("fit fighter").stdout;
    for phrase in [
        "fighter, on hull dart",
        " 5 E # C B D # F",
        "Mass      5540 kg",
        "1.5 MW from reactors",
        "of heat",
        "100 at 600 m",
        "2 × autocannon: 70.0 hp/s at 0 m, 35.0 at 450 m",
    ] {
        assert!(sheet.contains(phrase), "no `{phrase}` in: {sheet}");
    }
    let finest = sandbox.json("fit fighter --set catalog.designs.fighter.quality=1");
    assert!(
        finest["weapons"][0]["near_hp_s"] == 90.0
            && finest["fittings"][0]["rarity"]["tier"] == "legendary"
    );
    sandbox
        .run("fit figter")
        .assert_failed(2, &["unknown design `figter`", "did you mean `fighter`?"]);
}

#[test]
fn fit_reads_a_file_with_only_a_catalog_and_tells_of_a_design_that_would_freeze() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mine.toml",
        "[catalog.designs.cold]\nhull = 'dart'\nfittings = [{ item = 'cockpit', at = [3, 3] }]",
    );
    assert!(
        sandbox.json("fit cold --scenario mine.toml")["idle"]["cockpit_k"].as_f64() < Some(273.0)
    );
    let hot =
        "fit interceptor --set catalog.items.beam_laser.behaviours.0.constant_weapon.heat_w=9e6";
    assert!(sandbox.run(hot).stdout.contains("stopped: "));
}

#[test]
fn a_bad_catalog_or_an_illegal_fit_is_refused_with_its_line_its_item_and_its_field() {
    for (rest, phrases) in [
        ("[catalog.items.jet]\nmass_kg = -1", ["my.toml:4:", "`catalog.items.jet.mass_kg` is -1"]),
        (
            "[catalog.hulls.dart]\narmour_hp = nan",
            ["my.toml:4:", "`catalog.hulls.dart.armour_hp` is NaN"],
        ),
        (
            "[catalog.items.jet]\nbehaviours = [\n{ warp = {} }]",
            ["my.toml:5:", "unknown behaviour `warp` in `catalog.items.jet.behaviours.0.warp`"],
        ),
        (
            "[catalog.items.jet]\nextends = 'main_drive'",
            [
                "`catalog.items.",
                ".extends` makes a cycle: heavy_jet extends jet extends main_drive extends jet",
            ],
        ),
        (
            "[catalog.items.jet]\nbehaviours = [{ switch = { on = [[1]] } }]",
            ["my.toml:4:", "nested too deeply"],
        ),
        (
            "[catalog.designs.mine]\nextends = 'fighter'\nfittings = [\n{ item = 'shield', at = [3, 5] }]",
            [
                "my.toml:6: in design `mine`, `shield` at [3, 5] covers [3, 5], which is taken by `reactor`",
                "fix: there is room for it at [3, 1]",
            ],
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("my.toml", format!("{HEAD}{rest}"));
        sandbox.run("check my.toml").assert_failed(2, &phrases);
    }
}

#[test]
fn the_default_catalog_and_the_manual_have_every_behaviour() {
    let refusal = Sandbox::new().run("fit tug --set catalog.items.jet.behaviours=[{x={}}]").stderr;
    let behaviours =
        Vec::from_iter(refusal.split_once("use one of: ").unwrap().1.trim().split(", "));
    let read = |path| std::fs::read_to_string(project_root().join(path)).unwrap();
    let catalog = read("config/catalog.toml");
    let manual = read("docs/catalog.md");
    assert!(behaviours.len() > 30);
    for it in behaviours {
        assert!(
            catalog.contains(&format!("{{ {it} = {{"))
                || catalog.contains(&format!("behaviours.{it}]")),
            "{it}"
        );
        assert!(manual.contains(&format!("| `{it}`")), "{it}");
    }
}

#[test]
fn the_example_behaviour_acts_and_is_the_same_on_two_shards_and_through_a_store() {
    let sandbox = Sandbox::example("hull_mender");
    let plain = Sandbox::new();
    let scenario = std::fs::read(project_root().join("examples/hull_mender/duel.toml")).unwrap();
    for it in [&sandbox, &plain].iter() {
        it.write("duel.toml", &scenario);
    }
    plain.run("check duel.toml").assert_failed(2, &["unknown behaviour `hull_mender`"]);

    // Its cockpit takes nothing, so that only its hull decides.
    let run = "run duel.toml --set catalog.items.cockpit.durability_hp=1e9";
    let first_death = |options: &str| {
        let digest = sandbox.json(&format!("{run} {options} --events e.jsonl"))["digest"].clone();
        let event: serde_json::Value =
            serde_json::from_str(sandbox.read("e.jsonl").lines().next().unwrap()).unwrap();
        (event["tick"].as_u64().unwrap(), digest)
    };
    let mending = first_death("");
    assert!(
        mending.0
            > first_death("--set catalog.items.mender.behaviours.0.hull_mender.stock_hp=0").0 + 100
    );
    sandbox.json(&format!("{run} --store w.db --for {}s", mending.0 / 30 - 8));
    assert_eq!(first_death("--store w.db --shards 2"), mending);
}

#[test]
fn the_manuals_example_pits_its_design_against_another() {
    let manual = std::fs::read_to_string(project_root().join("docs/catalog.md")).unwrap();
    let sandbox = Sandbox::new();
    sandbox
        .write("mine.toml", manual.split("```toml").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(sandbox.json("fit brawler --scenario mine.toml")["weapons"][0]["range_m"], 500.0);
    sandbox.json("run mine.toml --set battle.against=['hauler'] --events e.jsonl");
    let events: Vec<serde_json::Value> = sandbox.json_lines("e.jsonl");
    let losers =
        Vec::from_iter(crate::support::of_kind(&events, "destroyed").map(|it| &it["faction"]));
    assert_eq!(losers, ["Crimson"]);
}

#[test]
fn fit_counts_modifiers_and_a_broken_default_is_explained() {
    let sandbox = Sandbox::new();
    let doubler = "{modifier={behaviour='automatic_weapon',stat='damage_hp',multiply=2}}";
    let sheet =
        sandbox.json(&format!("fit fighter --set catalog.items.heatsink.behaviours=[{doubler}]"));
    assert_eq!(sheet["weapons"][0]["near_hp_s"], 140.0);
    let ended = sandbox.run("fit fighter --set catalog.items.autocannon.hardpoint=wepon");
    ended.assert_failed(
        2,
        &["config/catalog.toml:", "needs a `wepon` hardpoint", "that you changed"],
    );
}
