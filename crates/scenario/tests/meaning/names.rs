//! Names that are nearly others, and names that nothing uses.

use crate::{load_file, load_text, repository};

#[track_caller]
fn check(text: &str, warnings: &[&str]) {
    load_text(text, "", &[]).unwrap().assert_warns(warnings);
}

#[test]
fn a_name_that_differs_only_in_case_or_spacing_is_named() {
    let included = load_text("include = ['x.csv']", "Name,Price\nice,1\nOre,9", &[]).unwrap();
    included.assert_warns(&["x.csv:3: `Ore` is another good than `ore`; write `ore`"]);
    for (text, warning) in [
        ("catalog.goods.'ore ' = { price = 1 }", "`ore ` is another good than `ore`"),
        ("catalog.items.'Flak Cannon'.extends = 'railgun'", "`Flak Cannon` is another item"),
        ("catalog.designs.Fighter.extends = 'tug'", "`Fighter` is another design"),
        ("recipes.Crew.time = '1m'", "`Crew` is another recipe"),
        ("station_kinds.Farm.share = 3", "`Farm` is another kind of station"),
        ("strategies.Balanced.toll = 3", "`Balanced` is another strategy"),
        ("factions = [{ name = 'Red' }, { name = 'red' }]", "`red` is another faction"),
        ("map.chains = [['Al Na', 'B'], ['b', 'AlNa']]", "`AlNa` is another system than `Al Na`"),
    ] {
        check(text, &[&format!("my.toml:3: {warning}")]);
    }
}

#[test]
fn a_twin_that_is_refused_for_what_it_lacks_is_called_a_twin() {
    let error = load_text("catalog.hulls.Dart.armour_hp = 9", "", &[]).err().unwrap();
    assert!(error.contains("note: `Dart` is another hull than `dart`"), "{error}");
}

#[test]
fn a_setting_that_nothing_uses_is_named() {
    for (text, warning) in [
        (
            "catalog.goods.fule.price = 1",
            "nothing makes, uses or carries the good `fule`; did you mean `fuel`?",
        ),
        ("recipes.brew.time = '1m'", "no kind of station runs the recipe `brew`"),
        ("station_kinds.inn.recipes = ['crew']", "neither `sites` nor the economy places"),
        ("strategies.raider.toll = 1", "no faction has the strategy `raider`"),
        ("strategies.merchant.toll = 1", "no faction has the strategy `merchant`"),
        (
            "strategies.balanced.toll = 1\nfactions = [{ name = 'A', strategy = 'merchant' }]",
            "`strategies.balanced.toll` has no effect",
        ),
        ("trades.haul.reward = 1", "`trades.haul.reward` has no effect, since `economy.ships`"),
        (
            "trades.patrol = { share = 0, design = 'gunship' }\neconomy.ships = 300",
            "`trades.patrol.design` has no effect, since its `share` is 0",
        ),
        ("trades.wander.reward = 1\neconomy.ships = 300", "`trades.wander.reward` has no effect"),
        ("traffic.purse = 1", "`traffic.purse` has no effect, since `traffic.fleets` is 0"),
        (
            "battle = { zones = 1, ships = 8, lines = [['fighter'], ['fighter']] }",
            "`battle.ships` has no effect, since `battle.lines` is set",
        ),
    ] {
        check(text, &[&format!("my.toml:3: {warning}")]);
    }
    let set = load_text("", "", &["strategies.settler.toll=1"]).unwrap();
    set.assert_warns(&["--set strategies.settler.toll: no faction has the strategy"]);
}

#[test]
fn a_setting_that_is_used_or_is_the_default_is_not_named() {
    check("strategies.merchant.toll = 30", &[]);
    check("strategies.raider.toll = 1\nfactions = [{ name = 'A', strategy = 'raider' }]", &[]);
    check("catalog.goods.slugs.price = 1\ncatalog.goods.ore.price = 1", &[]);
    check("station_kinds.city.share = 0\neconomy.ships = 300", &[]);
}

#[test]
fn a_measure_that_names_nothing_is_named() {
    let measure = |text: &str| format!("measures.m = {text}\nmap.chains = [['Sol', 'Vega']]");
    check(&measure("{ events = 'entered', where.zone = 'Vega' }"), &[]);
    for text in [
        "{ events = 'entered', where.zone = 'vega' }",
        "{ events = 'entered', where.fleet = 'convoy' }",
        "{ events = 'station_founded', where.station = 'Farm' }",
        "{ events = 'choice_made', where.choice = 'pay' }",
    ] {
        check(&measure(text), &["my.toml:3: the measure `m` counts nothing: unknown value"]);
    }
}

#[test]
fn a_measure_may_ask_for_events_that_leave_a_field_out() {
    for (events, field) in [
        ("destroyed", "by_faction"),
        ("destroyed", "design"),
        ("destroyed", "by_player"),
        ("owner_changed", "from"),
        ("order_ended", "failure"),
        ("ship_launched", "is_imported"),
    ] {
        check(&format!("measures.m = {{ events = '{events}', where.{field} = 'none' }}"), &[]);
    }
}

#[test]
fn a_toll_that_a_second_claim_replaces_is_named() {
    let claims = "map.chains = [['Sol']]
        claims = [{ system = 'Sol', owner = 'Azure', toll = 5 }, { system = 'sol', owner = 'Azure' }]";
    check(claims, &["`claims` lists `sol` twice, so its toll of 5 is lost"]);
}

#[test]
fn the_built_in_scenarios_have_no_warnings() {
    for entry in std::fs::read_dir(repository().join("scenarios")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            load_file(&path, &[]).unwrap().assert_warns(&[]);
        }
    }
}
