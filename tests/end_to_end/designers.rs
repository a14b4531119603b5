//! `new`, spreadsheets, and what `check` finds in a living world.

use crate::support::Sandbox;

const HEAD: &str = "seed = 1\nlength = '1m'\nmap.folder = 'map'\neconomy.ships = 40\n";

/// D is cut off, and what follows the head starts at line 5.
#[track_caller]
fn check(files: &[(&str, &str)], phrases: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write_map("A-B B-C D-E");
    sandbox.write("my.toml", format!("{HEAD}{}", files[0].1));
    for (name, text) in files[1..].iter() {
        sandbox.write(name, text);
    }
    for command in ["check my.toml", "run my.toml", "sweep my.toml"] {
        sandbox.run(command).assert_failed(2, &[phrases, &["\nfix: "]].concat());
    }
}

#[track_caller]
fn check_toml(text: &str, phrases: &[&str]) {
    check(&[("", text)], phrases);
}

#[test]
fn check_reports_an_unknown_good_an_unreachable_station_and_a_faction_with_no_home() {
    check_toml(
        "[recipes.brew]\ntime = '1m'\ninputs = { fod = 2 }",
        &["my.toml:7: unknown good `fod`", "did you mean `food`?"],
    );
    check_toml(
        "[[sites]]\nowner = 'Azure'\nkind = 'mine'\nsystem = 'D'",
        &["my.toml:8: the mine in `D` is unreachable"],
    );
    check_toml(
        "[[factions]]\nname = 'Azure'\nhome = 'Atlantis'",
        &["my.toml:7: `Azure` has no home: unknown system `Atlantis`"],
    );
    check_toml(
        "factions = [{ name = 'Azure', home = 'E' }]",
        &["my.toml:5: `Azure` has no home: `E` is cut off"],
    );
    check_toml(
        "factions = [{ name = 'X', home = 'A' },\n{ name = 'Y', home = 'A' }]",
        &["my.toml:6: `Y` has no home", "belongs to `X`"],
    );
    check_toml(
        "economy.systems = 1\n[[factions]]\nname = 'X'\n[[factions]]\nname = 'Y'",
        &["my.toml:8: `Y` has no home"],
    );
}

#[test]
fn other_slips_in_a_living_world_are_named_with_their_line() {
    for (text, problem) in [
        ("station_kinds.farm.recipes = ['farmin']", "did you mean `farming`?"),
        ("station_kinds.farm.store_units = 100", "does not fit a store of 100"),
        ("recipes.farming.quality = 0.5", "only ships and items have a quality"),
        ("recipes.zeppelin = { time = '1m', builds = 'tug' }", "two recipes build `tug`"),
        ("trades.mine.design = 'hauler'", "`hauler` has no drill"),
        ("market.price_curve = [1.0, 2.0]", "out of range"),
        ("factions = [{ name = 'X', strategy = 'merchent' }]", "did you mean `merchant`?"),
        ("factions = [{ name = 'X', temperament = { greed = 7 } }]", "use 0 to 1"),
        ("strategies.mine.wars_per_weak = 1", "did you mean `wars_per_week`?"),
        (
            "transit_events.fog = { chance = 0.1, wait = 1, default = 'go', choices.stay = {} }",
            "unknown choice `go`",
        ),
        (
            "fleets = [{ faction = 'Azure', ships = ['tug'], from = 'A', to = 'D' }]",
            "no route leads from `A` to `D`",
        ),
        ("economy.import_after = '10m'", "out of range"),
        ("measures.x = { events = 'toll_payed' }", "did you mean `toll_paid`?"),
        ("measures.x = { events = 'delivered', where = { good = 'fod' } }", "did you mean `food`?"),
        ("measures.x = { events = 'task_failed', where = { reason = 'noroute' } }", "`no_route`"),
        (
            "measures.x = { events = 'war_declared', where = { is_coalition = 'yes' } }",
            "true or false",
        ),
        ("measures.x = { events = 'toll_paid', sum = 'zone' }", "unknown number `zone`"),
        ("measures.x = { events = 'toll_paid', where = { to = 'Azur' } }", "did you mean `Azure`?"),
    ] {
        check_toml(text, &["my.toml:5: ", problem]);
    }
}

#[test]
fn a_slip_in_a_spreadsheet_is_named_with_its_row() {
    for (text, phrase) in [
        ("name,time,inputs\nbrew,1m,2 food\n\nbake,1m,2 flour", "x.csv:4: unknown good `flour`"),
        ("name,time,inputs\nbrew,soon,", "x.csv:2: "),
        ("name,time,inputs\nbrew,1m,2 food,3 ice", "x.csv:2: `3 ice` is past the last column"),
        ("name,time,inptus\n", "x.csv:1: unknown column `inptus`"),
        ("name,price\ntea,3\ntea,4", "x.csv:3: `tea` is listed twice"),
        ("name,price\ntea,cheap", "x.csv:2: the price of `tea` cannot be `cheap`"),
        ("name,price,mass_kg\ntea,,2", "x.csv:2: `catalog.goods.tea` has no `price`"),
        ("a,b\n1,2", "x.csv:1: this is a table neither of goods nor of recipes"),
    ] {
        check(&[("", "include = ['x.csv']"), ("x.csv", text)], &[phrase]);
    }
    check_toml("include = ['gone.csv']", &["gone.csv: cannot read the file"]);
    check(
        &[("", "include = ['x.toml']"), ("x.toml", "include = ['my.toml']")],
        &["x.toml: an included file includes others"],
    );
}

#[test]
fn a_spreadsheet_gives_the_same_galaxy_as_toml() {
    let sandbox = Sandbox::new();
    let head = "seed = 1\nlength = '2h'\ngalaxy.zones = 20\neconomy.ships = 240\n";
    let toml = "catalog.goods.'thé vert' = { price = 1200, mass_kg = 0.5 }
        recipes.farming = { time = '10m', inputs = {}, outputs = { food = 250, 'thé vert' = 3 } }";
    sandbox.write("plain.toml", format!("{head}{toml}"));
    sandbox.write("sheets.toml", format!("{head}include = ['goods.csv', 'recipes.tsv']"));
    sandbox
        .write("goods.csv", b"Good;Price;Mass (kg);Notes\r\nth\xe9 vert;1 200;0,5;new\r\n;;;\r\n");
    sandbox.write(
        "recipes.tsv",
        "\u{feff}name\ttime\tinputs\toutputs\nfarming\t00:10:00\t\t250 food + 3 thé vert",
    );
    sandbox.write("neither.toml", head);
    let [plain, sheets, neither] = ["plain", "sheets", "neither"]
        .map(|it| sandbox.json(&format!("run {it}.toml"))["digest"].take());
    assert!(plain == sheets && plain != neither);
    assert_eq!(
        sandbox.json("check sheets.toml")["warnings"][0],
        "goods.csv:1: the column \"Notes\" is not read"
    );
}

#[test]
fn check_warns_of_a_good_that_nobody_makes_and_a_ship_that_nobody_builds() {
    let checked = Sandbox::new()
        .json("check frontier --set station_kinds.factory.share=0 --set navy.designs=['jet_dart']");
    let expected = [
        "no station makes `parts`, which a city needs; place one with `sites` or `infrastructure`",
        "no recipe builds `jet_dart`, so its losses are never replaced",
    ];
    assert_eq!(checked["warnings"], serde_json::json!(expected));
    let idle =
        "--set recipes.brew={time=9} --set station_kinds.void={share=9} --set stations.design=tug";
    let expected = [
        "no kind of station runs the recipe `brew`; list it in `station_kinds`",
        "a void has no recipe, mine or yard, and so does nothing",
        "a `tug` has no berth for a `hauler`, so nothing is traded",
    ];
    assert_eq!(
        Sandbox::new().json(&format!("check frontier {idle}"))["warnings"],
        serde_json::json!(expected)
    );
}

#[test]
fn check_warns_of_a_good_that_is_too_heavy_to_haul() {
    let warnings = |kg: u32| {
        let check = format!("check frontier --set catalog.goods.parts.mass_kg={kg}");
        Sandbox::new().json(&check)["warnings"].clone()
    };
    let expected = "a `hauler` full of `parts` is too heavy to dock within `stations.longest_approach`; \
        lower the good's `mass_kg` or `max_stack`";
    assert_eq!(warnings(10_000), serde_json::json!([expected]));
    assert_eq!(warnings(1_000), serde_json::json!([]));
}

#[test]
fn new_writes_a_scenario_that_runs_and_follows_its_files_and_never_overwrites() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("new mine/galaxy").stdout.contains("orrery run mine/galaxy/scenario.toml"));
    assert_eq!(sandbox.json("check mine/galaxy")["warnings"], serde_json::json!([]));
    let run = || {
        sandbox.json("run mine/galaxy/scenario.toml --for 3h --events events.jsonl")["digest"]
            .take()
    };
    let mut digests = vec![run()];
    assert!(sandbox.read("events.jsonl").contains("\"good\":\"medicine\""));
    for (file, old, new) in [
        ("goods.csv", "20", "21"),
        ("catalog.toml", "price = 4,", "price = 5,"),
        ("economy.toml", "tax = 0.05", "tax = 0.06"),
    ] {
        let file = format!("mine/galaxy/{file}");
        sandbox.write(&file, sandbox.read(&file).replace(old, new));
        let digest = run();
        assert!(!digests.contains(&digest), "{file}");
        digests.push(digest);
    }
    sandbox.run("new mine/galaxy").assert_failed(2, &["is there already, so nothing was written"]);
    sandbox
        .run("run mine/galaxy --report mine/galaxy/goods.csv")
        .assert_failed(2, &["would overwrite the scenario"]);
    assert!(sandbox.read("mine/galaxy/goods.csv").contains("21"));
}

#[test]
fn a_recipes_goods_are_replaced_whole_by_an_option_as_by_a_file() {
    let sandbox = Sandbox::new();
    let digest = |option: &str| {
        let world = "frontier --set zones=12 --set ships=100 --set live=0 --for 1h";
        sandbox.json(&format!("run {world} {option}"))["digest"].take()
    };
    let without_fuel = digest("--set recipes.smelting.inputs={ore=100}");
    assert_eq!(without_fuel, digest("--set recipes.smelting={inputs={ore=100}}"));
    assert_ne!(without_fuel, digest("--set recipes.smelting.inputs.ore=100"));
}
