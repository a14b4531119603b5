//! A design's datasheet.

use std::fmt::Write;

use orrery_galaxy::Registry;
use orrery_scenario::BadInput;
use orrery_ships::{Datasheet, TestFlight};

use crate::arguments::FitArgs;
use crate::error::CliError;
use crate::{built_in, output};

const MARKS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

pub(crate) fn fit(options: &FitArgs, registry: Registry) -> Result<(), CliError> {
    let galaxy = built_in::load_rules(options.scenario.as_deref(), &options.set, registry)?;
    let designs = galaxy.designs();
    let name = options.design.as_str();
    designs.find("", name).map_err(|error| BadInput::new(name, error.problem, error.fix))?;
    let sheet = Datasheet::of(&name.into(), designs);
    if options.json {
        let mut json = serde_json::to_value(&sheet).expect("a datasheet is plain data");
        json["grid"] = grid(&sheet, "").into();
        return output::result(json);
    }
    let columns =
        String::from_iter((0..sheet.cells[0].len()).map(|column| format!(" {}", column % 10)));
    let mut text = format!("{}, on hull {}\n\n  {columns}\n", sheet.design, sheet.hull);
    for (row, cells) in grid(&sheet, " ").iter().enumerate() {
        let _ = writeln!(text, "{row:2} {}", cells.trim_end());
    }
    let width = sheet.fittings.iter().map(|it| it.item.chars().count()).max().unwrap_or(0);
    for (index, it) in sheet.fittings.iter().enumerate() {
        let facing = format!("{:?}", it.facing).to_lowercase();
        let mark = mark(index);
        let item = &*it.item;
        let at = format!("{:?}", it.at);
        let rarity = it.rarity.to_string();
        let _ = write!(
            text,
            "\n{mark}  {item:width$}  {at:8} {facing:8} {:>7.0} kg  {rarity:12} {:>7} credits",
            it.mass_kg, it.price
        );
    }
    text.push('\n');
    for (label, line) in figures(&sheet) {
        let _ = write!(text, "\n{label:9} {line}");
    }
    output::result(text)
}

fn mark(fitting: usize) -> char {
    MARKS.chars().nth(fitting).unwrap_or('*')
}

/// A letter for each fitting, `#` for a free cell, and a space outside the hull.
fn grid(sheet: &Datasheet, between: &str) -> Vec<String> {
    let cell = |cell: &Option<Option<usize>>| {
        cell.map_or(' ', |fitting| fitting.map_or('#', mark)).to_string()
    };
    sheet.cells.iter().map(|row| Vec::from_iter(row.iter().map(cell)).join(between)).collect()
}

fn figures(it: &Datasheet) -> Vec<(&'static str, String)> {
    let mut lines = vec![
        (
            "Mass",
            format!(
                "{:.0} kg, {} of cargo space, {} credits",
                it.mass_kg,
                output::counted(it.cargo_cells, "cell"),
                it.price
            ),
        ),
        ("Defence", format!("{:.0} hp of hull, {:.0} hp of armour", it.hull_hp, it.armour_hp)),
        (
            "Handling",
            format!(
                "{:.1} m/s² forward, {:.1} back, {:.1} sideways; turns {:.2} rad/s; cruises at {:.0} m/s",
                it.forward_m_s2,
                it.backward_m_s2,
                it.sideways_m_s2,
                it.turn_rad_s,
                it.top_speed_m_s
            ),
        ),
        (
            "Power",
            format!(
                "{} from reactors, {} in capacitors",
                si(it.reactor_w, "W"),
                si(it.capacitor_j, "J")
            ),
        ),
        (
            "Reach",
            format!(
                "detects a visibility of 100 at {:.0} m, and holds {}",
                it.reach_m,
                output::counted(it.track_limit, "contact")
            ),
        ),
    ];
    for (index, group) in it.weapons.iter().enumerate() {
        let count = group.items.len();
        let name = &group.items[0];
        let others = if group.items.iter().all(|item| item == name) { "" } else { " and others" };
        let damage = format!(
            "{:.1} hp/s at {:.0} m, {:.1} at {:.0} m",
            group.near_hp_s, group.min_range_m, group.far_hp_s, group.range_m
        );
        lines.push((
            if index == 0 { "Damage" } else { "" },
            format!("group {index}, {count} × {name}{others}: {damage}"),
        ));
    }
    lines.push(match it.weapons.len() {
        0 => ("Damage", "unarmed".to_owned()),
        _ => ("", format!("all before reloads; best fought at {:.0} m", it.optimum_range_m)),
    });
    if it.reactor_w == 0.0 {
        lines.push((
            "Warning",
            "with no reactor, whatever needs power works only while the capacitors have charge"
                .into(),
        ));
    }
    lines.extend([("Idle", trial(&it.idle)), ("Flat out", trial(&it.flat_out))]);
    lines
}

fn trial(it: &TestFlight) -> String {
    let mut text = format!(
        "draws {}, makes {} of heat, visibility {:.0}; ",
        si(it.power_w, "W"),
        si(it.heat_w, "W"),
        it.visibility
    );
    let _ = write!(text, "after {:.0}s ", it.seconds);
    let _ = match it.cockpit_k {
        Some(kelvin) => {
            write!(text, "the cockpit is {kelvin:.0} K and the hottest cell {:.0} K", it.hottest_k)
        }
        None => write!(text, "the hottest cell is {:.0} K", it.hottest_k),
    };
    if !it.stopped.is_empty() {
        let _ = write!(
            text,
            "\n{:9} stopped: {}",
            "",
            Vec::from_iter(it.stopped.iter().map(|name| &**name)).join(", ")
        );
    }
    if let Some(death) = it.death {
        let _ =
            write!(text, "\n{:9} the ship is lost: {}", "", format!("{death:?}").to_lowercase());
    }
    text
}

fn si(value: f64, unit: &str) -> String {
    let scales = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, prefix) =
        scales.into_iter().find(|scale| value.abs() >= scale.0).unwrap_or((1.0, ""));
    format!("{:.1} {prefix}{unit}", value / scale)
}
