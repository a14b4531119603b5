//! Sheets of goods and recipes.

use crate::{Loaded, load_text};

fn sheet(text: &str) -> Loaded {
    load_text("include = ['x.csv']", text, &[]).unwrap()
}

#[test]
fn a_number_that_the_sheet_makes_clear_is_read_without_a_word() {
    for (text, price, mass_kg) in [
        ("name;price;mass_kg\nore;2.000;0,5", 2000, 0.5),
        ("name;price;mass_kg\nore;2.000;1.234,5", 2000, 1234.5),
        ("name;price;mass_kg\nore;1.000.000;1.250", 1_000_000, 1250.0),
        ("name;price;mass_kg\nore;2 000;2,25", 2000, 2.25),
        ("name;price;mass_kg\nore;2.000;0.125", 2, 0.125),
        ("name;price;mass_kg\nore;2,000;3", 2000, 3.0),
        ("name,price,mass_kg\nore,\"2,000\",1.250", 2000, 1.25),
        ("name,price,mass_kg\nore,2.000,\"0,5\"", 2000, 0.5),
    ] {
        let loaded = sheet(text);
        assert_eq!(loaded.setting("catalog/goods/ore/price"), price, "{text}");
        assert_eq!(loaded.setting("catalog/goods/ore/mass_kg"), mass_kg, "{text}");
        loaded.assert_warns(&[]);
    }
}

#[test]
fn a_number_that_reads_both_ways_is_named_with_its_reading() {
    for (text, path, value) in [
        ("name;pays\ncrew;2.000", "recipes/crew/pays", 2000.0),
        ("name;pays\ncrew;2.500", "recipes/crew/pays", 2500.0),
        ("name;inputs\ncrew;1.000 food", "recipes/crew/inputs/food", 1000.0),
        ("name,pays\ncrew,2.000", "recipes/crew/pays", 2.0),
        ("name\tpays\ncrew\t2.000", "recipes/crew/pays", 2.0),
        ("name;mass_kg\nore;1.250", "catalog/goods/ore/mass_kg", 1.25),
        ("name;mass_kg\nore;1,250", "catalog/goods/ore/mass_kg", 1250.0),
        ("name,mass_kg\nore,\"1,250\"\nice,\"0,5\"", "catalog/goods/ore/mass_kg", 1250.0),
    ] {
        let loaded = sheet(text);
        assert_eq!(loaded.setting(path).as_f64(), Some(value), "{text}");
        loaded.assert_warns(&["x.csv:2: in the "]);
        assert!(loaded.warnings[0].contains(&format!("is read as {value}, and not")), "{text}");
    }
}

#[test]
fn a_blank_cell_that_keeps_removes_or_defaults_something_is_named() {
    sheet("name,price,mass_kg\nore,,7")
        .assert_warns(&["x.csv:2: `price` is blank for `ore`, so it stays 3;"]);
    sheet("name,inputs,pays\ncrew,,5\nmeals,1 food").assert_warns(&[
        "x.csv:2: `inputs` is blank for `crew`, which removes { food = 12 };",
        "x.csv:3: `pays` is blank for `meals`, so it stays 1000;",
    ]);
    sheet("name,price,mass_kg\ntea,5,").assert_warns(&[
        "x.csv:2: `mass_kg` is blank for `tea`, so it takes the default",
        "x.csv:2: nothing makes, uses or carries the good `tea`",
    ]);
    sheet("name,time,inputs,outputs,pays\nfeast,1m,1 food,,").assert_warns(&[
        "x.csv:2: `pays` is blank for `feast`, so the recipe yields nothing",
        "x.csv:2: no kind of station runs the recipe `feast`",
    ]);
}

#[test]
fn a_blank_cell_that_can_only_mean_none_is_not_named() {
    sheet("name,inputs,outputs,pays,builds\nfarming,-,9 food,,\ncrew,1 food,,5,").assert_warns(&[]);
}

#[test]
fn a_column_that_is_not_read_is_named() {
    sheet("name,price,,name,\nore,1,2,ice,").assert_warns(&[
        "x.csv:1: column 3 has no heading",
        "x.csv:1: the column \"name\" is not read",
    ]);
}

#[test]
fn a_long_sheet_gives_few_warnings() {
    let rows = String::from_iter((0..500).map(|index| format!("good{index},1,\n")));
    let loaded = sheet(&format!("name,price,mass_kg\n{rows}"));
    assert_eq!(loaded.warnings.len(), 42);
    assert_eq!(loaded.warnings[20], "x.csv: 480 more such warnings are left out");
}
