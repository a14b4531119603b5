//! Each error names its key, its cause and a fix.

use crate::rig::*;

#[track_caller]
fn check(items: &[&str], rest: &str, key: &str, phrase: &str) {
    let error = compile(&catalog(items, rest), 30).err().expect("it is refused");
    assert_eq!(error.key, format!("catalog.{key}"), "{error:?}");
    assert!(format!("{}. {}", error.problem, error.fix).contains(phrase), "{error:?}");
}

#[test]
fn a_bad_behaviour() {
    for (behaviour, key, phrase) in [
        (
            "{ truster = {} }",
            "0.truster",
            "unknown behaviour `truster` in `catalog.items.i0.behaviours.0.truster`. did you mean `thruster`?",
        ),
        ("{ switch = {}, trigger = {} }", "0", "names 2 behaviours"),
        ("{ thruster = {} }", "0.thruster", "has no `thrust_n`"),
        ("{ thruster = { thrust = 1 } }", "0.thruster.thrust", "did you mean `thrust_n`?"),
        ("{ thruster = { thrust_n = nan } }", "0.thruster.thrust_n", "is NaN"),
        ("{ thruster = { thrust_n = '1' } }", "0.thruster.thrust_n", "without quotes"),
        ("{ thruster = { thrust_n = { lo = -1, hi = 1 } } }", "0.thruster.thrust_n.lo", "is -1"),
        (
            "{ thruster = { thrust_n = { lo = 1, hi = 1, b = inf } } }",
            "0.thruster.thrust_n.b",
            "is inf",
        ),
        (
            "{ thruster = { thrust_n = { lo = 1, high = 2 } } }",
            "0.thruster.thrust_n.high",
            "use lo, hi",
        ),
        ("{ cooldown = { period = 'soon' } }", "0.cooldown.period", "not a duration"),
        ("{ sensor = { sensitivity = 1, curve = [1, nan] } }", "0.sensor.curve", "is NaN"),
        ("{ switch = { group = 0.5 } }", "0.switch.group", "whole number"),
        (
            "{ trigger = { group = 1 } }, { heat = { heat_j = 1 } }",
            "1.heat",
            "put a `trigger` or a `cooldown` before it",
        ),
        ("{ item_usage = { item = 'ice' } }", "0.item_usage", "would act in every step"),
        ("{ item_usage = { item = 'ise' } }", "0.item_usage.item", "did you mean `ice`?"),
        (
            "{ modifier = { behaviour = 'shield', stat = 'cost', add = 1 } }",
            "0.modifier.stat",
            "did you mean `cost_j_hp`?",
        ),
        (
            "{ modifier = { behaviour = 'modifier', stat = 'add', add = 1 } }",
            "0.modifier.behaviour",
            "a cycle",
        ),
        (
            "{ cockpit = {} } | consumable.duration = 1",
            "0.cockpit",
            "cannot be part of a consumable",
        ),
    ] {
        check(&[behaviour], "", &format!("items.i0.behaviours.{key}"), phrase);
    }
}

#[test]
fn a_bad_item_or_design() {
    for (rest, key, phrase) in [
        ("items.a = { mass_kg = -1, durability_hp = 1 }", "items.a.mass_kg", "is -1"),
        (
            "items.a.extends = 'b'\nitems.b = { mass_kg = 1, durability_hp = nan }",
            "items.b.durability_hp",
            "is NaN",
        ),
        ("items.a.mass_kg = 1", "items.a", "has no `durability_hp`"),
        (
            "items.a.extends = 'b'\nitems.b.extends = 'a'",
            "items.b.extends",
            "a cycle: a extends b extends a",
        ),
        ("designs.e.extends = 'e'", "designs.e.extends", "a cycle: e extends e"),
        ("items.ore = { mass_kg = 1, durability_hp = 1 }", "goods.ore", "both a good and an item"),
        (
            "items.a = { extends = 'i0', temperature_k = [1, 3, 2, 4] }",
            "items.a.temperature_k",
            "does not ascend",
        ),
        ("hulls.h.insulated = [[[0, 0], [1, 1]]]", "hulls.h.insulated.0", "share no edge"),
        (
            "hulls.h.hardpoints = [{ type = 'a', at = [4, 4], size = [2, 1] }]",
            "hulls.h.hardpoints.0.at",
            "[5, 4], which is outside",
        ),
        ("designs.d.quality = 2", "designs.d.quality", "use 0 to 1"),
        ("designs.d.stores.ore = 31", "designs.d.stores.ore", "have room for 30"),
    ] {
        check(&[BAY], rest, key, phrase);
    }
}

#[test]
fn an_illegal_fit() {
    let parts = "hulls.h.hardpoints = [{ type = 'gun', at = [0, 0], size = [2, 1], facing = 'left' }, { type = 'jet', at = [3, 3] }]
        items.gun = { extends = 'i0', behaviours = [], hardpoint = 'gun', shape = ['#', '#'] }
        items.box = { extends = 'i0', behaviours = [] }\n designs.e.extends = 'd'";
    for (fittings, key, phrase) in [
        (
            "{ item = 'box', at = [9, 9] }",
            "0.at",
            "in design `e`, `box` at [9, 9] covers [9, 9], which is outside the hull. there is room for it at [1, 1]",
        ),
        ("{ item = 'box', at = [0, 2] }", "0.at", "on the hull's exterior"),
        ("{ item = 'box', at = [2, 2] }", "0.at", "taken by `i0`"),
        ("{ item = 'box', at = [3, 3] }", "0.at", "a `jet` hardpoint"),
        ("{ item = 'i0', at = [1, 1] }", "0.at", "a second cockpit"),
        (
            "{ item = 'gun', at = [1, 1] }",
            "0.at",
            "there is none there. there is room for it at [0, 0]",
        ),
        ("{ item = 'gun', at = [3, 3] }", "0.at", "but that is a `jet` hardpoint"),
        ("{ item = 'gun', at = [1, 0] }", "0.at", "sticks out"),
        (
            "{ item = 'gun', at = [0, 0], facing = 'right' }",
            "0.facing",
            "the way that its hardpoint does",
        ),
        (
            "{ item = 'gun', at = [0, 0] }, { item = 'gun', at = [0, 0] }",
            "1.at",
            "`gun` has taken. hull `h` has no free `gun` hardpoint",
        ),
    ] {
        check(
            &["{ cockpit = {} }"],
            &format!("{parts}\ndesigns.e.fittings = [{fittings}]"),
            &format!("designs.e.fittings.{key}"),
            phrase,
        );
    }
}
