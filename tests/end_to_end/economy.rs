//! Trade for gain, why stations starve, and what keeps a world going.

use orrery_testing::{galaxy_figures, signs_of_death};
use serde_json::Value;

use crate::support::{Sandbox, of_kind, project_root};

/// A farm feeds a town through another faction's strait. The options change that.
fn run_strait(options: &str) -> (Sandbox, Vec<Value>) {
    let sandbox = Sandbox::new();
    let base = project_root().join("scenarios/tests/choke_point.toml");
    sandbox.write(
        "my.toml",
        format!("extends = '{}'\nlength = '5d'\nexpect = []\nblockades = []", base.display()),
    );
    sandbox.json(&format!("run my.toml --events e.jsonl --report report.html {options}"));
    let events = sandbox.json_lines("e.jsonl");
    (sandbox, events)
}

fn report_data(sandbox: &Sandbox) -> Value {
    let page = sandbox.read("report.html");
    let (_, rest) = page.split_once("application/json").unwrap();
    let (_, rest) = rest.split_once('>').unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn sum(events: &[Value], kind: &str, field: &str) -> i64 {
    of_kind(events, kind).map(|it| it[field].as_i64().unwrap()).sum()
}

#[test]
fn the_report_names_each_planted_cause_of_starvation() {
    let penniless = "--set economy.credits_per_ship=0 --set economy.second_chances=false";
    for (options, why) in [
        ("", None),
        ("--set station_kinds.farm.recipes=['guarding']", Some("no maker")),
        ("--set blockades=[{system='Strait',by='Wardens'}]", Some("no route")),
        (
            "--set recipes.growing.inputs={ice=1} --set recipes.growing.time=99d",
            Some("no stock at the makers"),
        ),
        ("--set claims.0.toll=5000", Some("no margin")),
        (penniless, Some("no money")),
        ("--set trades.haul.share=0 --set trades.wander.share=1", Some("no ship")),
    ] {
        let (sandbox, _) = run_strait(options);
        let data = report_data(&sandbox);
        let table =
            data["tables"].as_array().unwrap().iter().find(|it| it["title"] == "Starved stations");
        let mut rows = table.unwrap()["rows"].as_array().unwrap().iter();
        let longest = rows.find(|row| row[0] == "Town" && row[2] == "food");
        assert_eq!(longest.and_then(|row| row[3].as_str()), why, "{options}");
    }
}

#[test]
fn a_loads_profit_is_what_the_stations_and_the_gates_say() {
    let (_, events) = run_strait("--for 1d --set claims.0.toll=15 --set market.tax=0");
    let last = events.iter().rposition(|it| it["kind"] == "hauled").unwrap();
    let hauled = &events[last];
    let of_ship = |kind| {
        of_kind(&events[..last], kind).filter(|it| it["ship"] == hauled["ship"]).last().unwrap()
    };
    assert_eq!(hauled["cost"], of_ship("loaded")["credits"]);
    assert_eq!(hauled["takings"], of_ship("delivered")["credits"]);
    let [profit, takings, cost, tolls] =
        ["profit", "takings", "cost", "tolls"].map(|it| sum(&events, "hauled", it));
    assert!(profit > 0 && profit == takings - cost - tolls);
    // Some ships have paid for a load that they have yet to sell.
    assert!((0..=9 * 30).contains(&(sum(&events, "toll_paid", "credits") - tolls)));
    assert_eq!(sum(&events, "hauled", "subsidy"), 0);
}

#[test]
fn a_government_pays_openly_for_a_loss_that_it_needs() {
    let (_, events) = run_strait("--set claims.0.toll=250");
    let needed = Vec::from_iter(of_kind(&events, "hauled").filter(|it| it["is_loss"] == true));
    assert!(!needed.is_empty());
    assert!(needed.iter().all(|it| it["subsidy"].as_i64() >= it["profit"].as_i64().map(i64::abs)));
    assert!(of_kind(&events, "task_failed").all(|it| it["reason"] != "no_credits"));
}

#[test]
fn a_blockade_leaves_the_galaxy_poorer() {
    let wealth = |options| {
        let (_, events) = run_strait(options);
        sum(&events, "accounts", "credits")
    };
    assert!(
        wealth("--set blockades=[{system='Strait',by='Wardens',from='1d',until='4d'}]")
            < wealth("")
    );
}

#[test]
fn a_new_mine_lowers_the_price_of_ore_nearby() {
    let mean_price = |mines: &[&str]| {
        let sandbox = Sandbox::new();
        let sites = String::from_iter(
            mines.iter().map(|it| format!("{{ system = '{it}', owner = 'F', kind = 'mine' }},")),
        );
        let scenario = format!(
            "seed = 1\nlength = '3d'\nmap.chains = [['Pit', 'Works', 'Seam']]\nfactions = [{{ name = 'F' }}]
            sites = [{sites} {{ system = 'Works', owner = 'F', kind = 'works' }}]
            economy = {{ ships = 40, systems = 0 }}\nnavy.share = 0\ntrades.mine.share = 30
            strategies.balanced.stations_per_week = 0\nstation_kinds.works.recipes = ['burning']
            recipes.burning = {{ time = '10m', inputs = {{ ore = 250 }}, pays = 3000 }}
            measures.price = {{ events = 'delivered', sum = 'credits', where.zone = 'Works', from = '1d', \
            per = {{ events = 'delivered', sum = 'units', where.zone = 'Works' }} }}"
        );
        sandbox.write("my.toml", scenario);
        let sweep = sandbox.json("sweep my.toml --seeds 1..2");
        let prices = galaxy_figures(&sweep, 0, "price");
        prices.iter().sum::<f64>() / prices.len() as f64
    };
    let [one, two] = [mean_price(&["Pit"]), mean_price(&["Pit", "Seam"])];
    assert!(two < 0.95 * one, "{one} with one mine, and {two} with two");
}

#[test]
fn a_fleet_shrinks_where_it_idles_and_grows_where_it_earns() {
    let review = "--set economy.fleet_review=6h";
    let haulers = |options: &str| {
        let (_, events) = run_strait(options);
        let accounts = of_kind(&events, "accounts")
            .filter(|it| it["faction"] == "Realm" && it["is_government"] == false);
        let counts = Vec::from_iter(accounts.map(|it| it["workers"].as_u64().unwrap()));
        (counts[0], counts[counts.len() - 1])
    };
    assert_eq!(haulers("--set economy.ships=60"), (40, 40));
    assert!(haulers(&format!("{review} --set economy.ships=60")).1 < 10);
    let (first, last) = haulers(&format!(
        "{review} --set economy.ships=2 --set galaxy.hop=30m --set economy.credits_per_ship=99000 --set station_kinds.farm.shipyard=true"
    ));
    assert!(last > first, "{first} and then {last}");
}

#[test]
fn settings_that_are_made_from_nothing_trade_for_gain() {
    for name in ["spice", "reactors"] {
        let scenario = project_root().join(format!("scenarios/{name}.toml"));
        let sweep =
            Sandbox::new().json(&format!("sweep {} --for 8d --seeds 1", scenario.display()));
        let figure = |name| galaxy_figures(&sweep, 0, name)[0];
        assert!(
            figure("hauls_at_a_loss") <= 0.15 && figure("at_work") >= 0.7,
            "{name}: {:?}",
            signs_of_death(&sweep, 0)
        );
    }
}

#[test]
fn a_fallen_faction_rises_again_unless_that_is_switched_off() {
    let rises = |options: &str| {
        let sandbox = Sandbox::new();
        let small =
            "frontier --set zones=16 --set ships=120 --set live=0 --set damping.unrest.on=false";
        sandbox.json(&format!(
            "run {small} --set war.siege_time=1h --for 8d --events e.jsonl {options}"
        ));
        let text = sandbox.read("e.jsonl");
        assert!(text.contains("faction_fell"));
        text.contains(r#""cause":"revolt""#)
    };
    assert!(rises("") && !rises("--set economy.second_chances=false"));
}

/// A yard has the alloys for only one gunship or hauler, and no government has a reserve. Returns the
/// ships of a design that are imported on the first day, imported later, and built.
fn launches_without_means(design: &str, options: &str) -> [f64; 3] {
    let sandbox = Sandbox::new();
    let launches = format!("events = 'ship_launched', where.design = '{design}'");
    let scenario = format!(
        "extends = 'frontier'\nlength = '3d'\ngalaxy = {{ zones = 16, live = 0 }}
        economy = {{ ships = 120, import_after = '1d', credits_per_system = 0, corporations_per_faction = 1 }}
        recipes.smelting.time = '99d'
        recipes.gunship.inputs.alloys = 5000\nrecipes.hauler.inputs.alloys = 5000
        navy.designs = ['gunship']
        measures.early = {{ {launches}, where.is_imported = true, until = '1d' }}
        measures.late = {{ {launches}, where.is_imported = true, from = '1d' }}
        measures.built = {{ {launches}, where.is_imported = false }}"
    );
    sandbox.write("my.toml", scenario);
    let sweep = sandbox.json(&format!("sweep my.toml --seeds 1 {options}"));
    ["early", "late", "built"].map(|it| galaxy_figures(&sweep, 0, it)[0])
}

#[test]
fn ships_that_no_yard_can_build_are_imported_in_time_unless_that_is_switched_off() {
    for design in ["gunship", "hauler"] {
        let [early, late, built] = launches_without_means(design, "");
        assert!(early == 0.0 && built > 0.0 && late > built, "{design}: {early} {late} {built}");
        for option in ["economy.import_after=99d", "economy.second_chances=false"] {
            let [early, late, _] = launches_without_means(design, &format!("--set {option}"));
            assert_eq!(early + late, 0.0, "{design} with {option}");
        }
    }
}

#[test]
fn tables_are_the_same_on_any_number_of_shards() {
    let sandbox = Sandbox::new();
    let run = "run frontier --set zones=30 --set ships=300 --set live=0 --for 6h";
    sandbox.json(&format!("{run} --tables one --events e.jsonl"));
    sandbox.json(&format!("{run} --tables two --shards 2"));
    for name in ["stations", "starvation", "hauls", "ships", "factions", "accounts", "battles"] {
        assert_eq!(
            sandbox.read(&format!("one/{name}.csv")),
            sandbox.read(&format!("two/{name}.csv"))
        );
    }
    let hauls = sandbox.read("one/hauls.csv");
    let mut rows = hauls.lines().map(|line| Vec::from_iter(line.split(',')));
    let column = rows.next().unwrap().iter().position(|it| *it == "profit").unwrap();
    let profit: i64 = rows.map(|row| row[column].parse::<i64>().unwrap()).sum();
    assert!(profit > 0 && profit == sum(&sandbox.json_lines("e.jsonl"), "hauled", "profit"));
    let clash = sandbox.run(&format!("{run} --tables one --events one/hauls.csv"));
    clash.assert_failed(2, &["would overwrite"]);
    assert_eq!(sandbox.read("one/hauls.csv"), hauls);
}

#[test]
fn a_hauler_carries_a_load_back_where_one_pays() {
    let brewing = "--set recipes.eating.outputs={fuel=80} --set recipes.growing.inputs={fuel=60}";
    let (_, events) = run_strait(&format!("--for 3d {brewing}"));
    let mut goods_of_task = std::collections::BTreeMap::<_, Vec<_>>::new();
    for hauled in of_kind(&events, "hauled") {
        goods_of_task
            .entry(hauled["actor"].to_string())
            .or_default()
            .push(hauled["good"].to_string());
    }
    assert!(
        goods_of_task
            .values()
            .any(|goods| goods.len() > 2 && goods[0] != goods[1] && goods[0] == goods[2])
    );
    assert_eq!(of_kind(&events, "jettisoned").count(), 0);
}

#[test]
fn a_corporations_books_add_up_to_its_treasury() {
    let (_, events) = run_strait("--for 2d --set economy.fleet_review=6h --set economy.ships=30");
    let is_wanted = |it: &&Value| it["faction"] == "Realm" && it["is_government"] == false;
    let balances = Vec::from_iter(of_kind(&events, "accounts").filter(is_wanted));
    let later =
        of_kind(&events, "booked").filter(is_wanted).filter(|it| it["tick"] != balances[0]["tick"]);
    let gain = |it: &Value| it["credits"].as_i64().unwrap();
    assert_eq!(
        later.clone().map(gain).sum::<i64>(),
        gain(balances[balances.len() - 1]) - gain(balances[0])
    );
    let scrap = of_kind(&events, "ship_retired")
        .filter(|it| it["faction"] == "Realm")
        .map(gain)
        .sum::<i64>();
    assert!(
        scrap > 0 && later.filter(|it| it["account"] == "ships").map(gain).sum::<i64>() == scrap
    );
}

#[test]
fn inspect_gives_a_factions_accounts() {
    let (sandbox, events) = run_strait("--for 1d");
    let inspection = sandbox.json("inspect my.toml Realm --at 23h59m");
    let field = |name: &str| {
        let mut fields = inspection["fields"].as_array().unwrap().iter();
        fields.find(|it| it["name"] == name).unwrap()["value"].as_i64().unwrap()
    };
    for (holder, account) in [("government", "takings"), ("corporations", "trade_and_travel")] {
        let is_wanted = |it: &&Value| {
            it["faction"] == "Realm"
                && it["is_government"] == (holder == "government")
                && it["account"] == account
                && it["tick"].as_u64() <= inspection["tick"].as_u64()
        };
        let booked: i64 = of_kind(&events, "booked")
            .filter(is_wanted)
            .map(|it| it["credits"].as_i64().unwrap())
            .sum();
        assert!(booked > 0);
        assert_eq!(field(&format!("{holder}.{account}")), booked);
    }
}

#[test]
fn a_wreck_leaves_its_purse_to_the_victor_live_or_off_screen() {
    for settle in ["strength_ratio", "live"] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "my.toml",
            "seed = 1\nlength = '1h'\nmap.chains = [['Port', 'Ambush', 'Market']]\nsystems.radius_m = 600
            factions = [{ name = 'Traders' }, { name = 'Pirates' }]\nwars = [{ between = ['Traders', 'Pirates'] }]
            journeys.interception_chance = 1.0\nfights.strength_ratio.loser_losses = 1.0
            fleets = [
              { faction = 'Traders', ships = ['hauler'], from = 'Port', to = 'Market', purse = 5000 },
              { faction = 'Pirates', ships = ['fighter', 'fighter', 'fighter'], from = 'Ambush' },
            ]",
        );
        let printed = sandbox.run(&format!("run my.toml --set fights.settle={settle}")).stdout;
        let pirates = printed.lines().find(|line| line.starts_with("Pirates")).unwrap();
        assert!(
            pirates.ends_with(" 5,000") && printed.contains("all add up"),
            "{settle}: {printed}"
        );
    }
}

#[test]
fn only_a_yard_is_founded_without_the_credits_for_it() {
    let founded = |options: &str| {
        let sandbox = Sandbox::new();
        let poor =
            "--set economy.station_cost=100000000 --set strategies.balanced.stations_per_week=500";
        let small =
            "frontier --set zones=30 --set ships=100 --set live=0 --set economy.home_station=city";
        sandbox.json(&format!("run {small} {poor} --set station_kinds.shipyard.share=0 --for 1d --events e.jsonl {options}"));
        let events = sandbox.json_lines("e.jsonl");
        Vec::from_iter(of_kind(&events, "station_founded").map(|it| it["station"].clone()))
    };
    let with_yards = founded("");
    assert!(with_yards.len() >= 4 && with_yards.iter().all(|kind| kind == "shipyard"));
    assert_eq!(founded("--set station_kinds.shipyard.shipyard=false"), [""; 0]);
}
