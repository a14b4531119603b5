//! `--set` on what items, designs and strategies inherit.

use crate::{Loaded, load_text};

const HEIRS: &str = "
    catalog.items.son = { extends = 'railgun', price = 1 }
    catalog.items.grandson = { extends = 'son' }
    catalog.items.pill = { mass_kg = 1, durability_hp = 1, consumable = { duration = 5, stackable = true } }
    catalog.items.tablet = { extends = 'pill' }
    catalog.designs.ace = { extends = 'fighter', quality = 0.9 }";
const GUN: &str = "behaviours/0/charged_weapon";

fn set(options: &[&str]) -> Loaded {
    load_text(HEIRS, "", options).unwrap()
}

fn set_gun(item: &str, stat: &str) -> String {
    format!("catalog.items.{item}.{}.{stat}", GUN.replace('/', "."))
}

#[test]
fn an_inherited_stat_is_set_and_the_ancestors_keep_theirs() {
    let loaded = set(&[&set_gun("grandson", "damage_hp=7")]);
    let gun = |item: &str| loaded.setting(&format!("catalog/items/{item}/{GUN}"));
    let mut expected = set(&[]).setting(&format!("catalog/items/railgun/{GUN}"));
    assert_eq!(gun("railgun"), expected);
    assert!(gun("son").is_null());
    expected["damage_hp"] = 7.0.into();
    assert_eq!(gun("grandson"), expected);
}

#[test]
fn an_item_inherits_what_a_later_option_changes_in_its_ancestors() {
    let loaded = set(&[
        &set_gun("grandson", "damage_hp=7"),
        &set_gun("son", "range_m=800"),
        &set_gun("railgun", "heat_j=9"),
    ]);
    let gun = loaded.setting(&format!("catalog/items/grandson/{GUN}"));
    assert_eq!([&gun["damage_hp"], &gun["range_m"], &gun["heat_j"]], [7.0, 800.0, 9.0]);
}

#[test]
fn a_later_option_that_replaces_the_list_wins() {
    let loaded = set(&[&set_gun("son", "damage_hp=7"), "catalog.items.son.behaviours=[]"]);
    assert_eq!(loaded.setting("catalog/items/son/behaviours"), serde_json::json!([]));
}

#[test]
fn one_key_of_an_inherited_table_leaves_the_others() {
    let loaded = set(&["catalog.items.tablet.consumable.duration=9"]);
    assert_eq!(loaded.setting("catalog/items/tablet/consumable/stackable"), true);
}

#[test]
fn an_inherited_fitting_is_set_and_is_still_fitted_once() {
    let mass_kg =
        |loaded: &Loaded| loaded.scenario.galaxy.designs().find("", "ace").unwrap().rating.mass_kg;
    let loaded = set(&["catalog.designs.ace.fittings.0.quality=0.1"]);
    assert_eq!(loaded.setting("catalog/designs/ace/fittings/0/quality"), 0.1);
    assert_eq!(loaded.setting("catalog/designs/ace/quality"), 0.9);
    assert!(loaded.setting("catalog/designs/fighter/fittings/0/quality").is_null());
    assert_eq!(mass_kg(&loaded), mass_kg(&set(&[])));
}

#[test]
fn stores_that_add_to_inherited_ones_are_named() {
    let designs = "
        catalog.designs.laden = { extends = 'hauler', stores.ore = 5 }
        catalog.designs.heir = { extends = 'laden' }";
    let loaded = load_text(designs, "", &["catalog.designs.heir.stores.ore=1"]).unwrap();
    loaded.assert_warns(&[
        "--set catalog.designs.heir.stores.ore: the design has these besides the 5 that it inherits",
    ]);
}

#[test]
fn a_strategy_inherits_an_option_on_balanced_and_takes_its_own() {
    let loaded = set(&["strategies.merchant.targets=9", "strategies.balanced.readiness=0.1"]);
    assert_eq!(loaded.setting("strategies/merchant/targets"), 9);
    assert_eq!(loaded.setting("strategies/merchant/readiness"), 0.1);
}

#[test]
fn an_option_that_reaches_nothing_is_refused() {
    for (option, phrase) in [
        ("catalog.items.son.behaviours.9.x=1", "there is no entry `9`"),
        ("catalog.items.son.behaviours.0.charged_weapon.damage=1", "did you mean `damage_hp`?"),
        ("catalog.items.son.behaviours.0.thruster.force_n=1", "--set catalog.items.son"),
        ("catalog.designs.fighter.fittings.99.quality=1", "only the fittings that the design adds"),
        ("wars=[{between=['Azure','Crimson','Azure']}]", "--set wars"),
    ] {
        let error = load_text(HEIRS, "", &[option]).err().expect(option);
        assert!(error.contains(phrase), "{error}");
    }
    let cycle = "catalog.items = { a.extends = 'b', b.extends = 'a' }";
    assert!(load_text(cycle, "", &["catalog.items.a.shape.0=x"]).is_err());
}
