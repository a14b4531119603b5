//! Scenarios that extend others and drop defaults, workbooks, and maps that place things.

use crate::support::{Sandbox, of_kind, project_root};

#[test]
fn a_scenario_that_only_extends_another_is_the_same_galaxy() {
    let sandbox = Sandbox::new();
    sandbox.write("my.toml", "extends = 'frontier'\ngalaxy = { zones = 20, live = 0 }");
    let digest = |scenario| {
        sandbox.json(&format!("run {scenario} --set ships=90 --for 20m"))["digest"].take()
    };
    assert_eq!(digest("my.toml"), digest("frontier --set zones=20 --set live=0"));
}

#[test]
fn an_extended_scenarios_paths_start_from_its_own_folder() {
    let sandbox = Sandbox::new();
    std::fs::create_dir_all(sandbox.path("base/map")).unwrap();
    sandbox.write("base/map/links.csv", "from,to\nSol,Vega\nvega,Rigel\n");
    sandbox.write("base/goods.csv", "name,price\nsilk,40\n");
    sandbox.write("base/idle.rhai", "fn start() {}");
    sandbox.write(
        "base/scenario.toml",
        "seed = 1\nlength = '1m'\ninclude = ['goods.csv']\nmap.folder = 'map'\nservices.idle.script = 'idle.rhai'",
    );
    sandbox.write("my.toml", "extends = 'base'\nrecipes.weave = { time = '1m', outputs.silk = 1 }");
    assert!(sandbox.run("check my.toml").stdout.contains("3 zones"));
    sandbox.write("my.toml", "extends = 'base'\ndrop = ['catalog.goods']\nrecipes.weave = { time = '1m', outputs.silk = 1 }");
    sandbox
        .run("check my.toml --set drop=['catalog.goods','recipes','station_kinds']")
        .assert_failed(2, &["my.toml:3: unknown good `silk`"]);
}

#[test]
fn a_setting_from_nothing_has_none_of_the_default_goods_and_stations() {
    let sandbox = Sandbox::new();
    sandbox.json(&format!(
        "run {} --for 1m --events e.jsonl",
        project_root().join("scenarios/spice.toml").display()
    ));
    let events = sandbox.json_lines("e.jsonl");
    let goods = std::collections::BTreeSet::from_iter(
        of_kind(&events, "stock_taken").map(|it| it["good"].as_str().unwrap()),
    );
    assert_eq!(Vec::from_iter(goods), ["black pepper", "brocade", "raw silk", "timber"]);
}

#[test]
fn slips_in_what_a_scenario_starts_from_are_named() {
    for (text, phrase) in [
        ("extends = 'my.toml'", "my.toml:1: scenarios extend each other in a circle"),
        ("extends = 'duel'\ndrop = ['recipes.mels']", "did you mean `meals`?"),
        ("extends = 'duel'\ndrop = ['market']", "my.toml:2: `market` cannot be dropped"),
        ("extends = 'duel'\ninclude = ['my.toml']", "an included file"),
        (
            "extends = 'duel'\ninclude = ['goods.csv']",
            "goods.csv:1: this table of goods has no column `name`",
        ),
        ("extends = 'duel'\ninclude = ['goods.xlsx']", "goods.xlsx: cannot read the workbook"),
        (
            "extends = 'duel'\nmeasures.m = { events = 'left', from = '2h', until = '1h' }",
            "no time lies from",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("my.toml", text);
        for name in ["goods.csv", "goods.xlsx"] {
            sandbox.write(name, "price,mass_kg\n4,3\n");
        }
        sandbox.run("check my.toml").assert_failed(2, &[phrase]);
    }
}

/// The workbook has a title, a time, a good with a digit, and in row 6 the good `fule`.
#[test]
fn a_workbook_is_read_as_its_first_sheet_shows() {
    let sandbox = Sandbox::new();
    sandbox.write("recipes.xlsx", include_bytes!("../sheets/recipes.xlsx"));
    sandbox.write(
        "my.toml",
        "seed = 1\nlength = '61m'\ninclude = ['recipes.xlsx']\nmap.chains = [['Sol']]\ncatalog.goods.'Helium 3'.price = 5
        station_kinds.plant.recipes = ['fusing']\nsites = [{ system = 'Sol', owner = 'Azure', kind = 'plant' }]",
    );
    sandbox.run("check my.toml").assert_failed(2, &["recipes.xlsx:6: unknown good `fule`"]);
    sandbox.json("run my.toml --set catalog.goods.fule={price=1} --events e.jsonl");
    let events = sandbox.json_lines("e.jsonl");
    let counts = of_kind(&events, "stock_taken").filter(|it| it["good"] == "Helium 3");
    let counts = Vec::from_iter(counts.map(|it| it["stock"].as_u64().unwrap()));
    assert_eq!(counts[0] - counts[1], 6 * 2);
}

#[test]
fn a_map_gives_owners_stations_and_tolls() {
    let sandbox = Sandbox::new();
    sandbox.write("gates.csv", "from,to\nA,B\nB,C\n");
    let systems = "name,Owner,station,toll\nA,Azure,mine,\nB,Crimson,city + farm,\"1,035\"\nC,,,\n";
    sandbox.write("systems.csv", systems);
    sandbox.write(
        "my.toml",
        "seed = 1\nlength = '1h'\nmap.folder = '.'\nwars = []
        fleets = [{ faction = 'Azure', ships = ['hauler'], from = 'A', to = 'C', purse = 2000 }]",
    );
    sandbox.json("run my.toml --for 30m --events e.jsonl");
    let events = sandbox.json_lines("e.jsonl");
    assert_eq!(Vec::from_iter(of_kind(&events, "toll_paid").map(|it| &it["credits"])), [1035]);
    assert!(sandbox.run("check my.toml").stdout.contains("3 stations"));
    assert!(sandbox.run("check my.toml --set map.ignore=['owner']").stdout.contains("0 stations"));
    sandbox.write("systems.csv", systems.replace("Crimson", "Crimsen"));
    sandbox.run("check my.toml").assert_failed(2, &["systems.csv:3: unknown faction `Crimsen`"]);
}
