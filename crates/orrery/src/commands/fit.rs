//! `fit`: prints a design's datasheet.

use std::fmt::Write;

use orrery_galaxy::Registry;
use orrery_scenario::BadInput;
use orrery_ships::{Datasheet, TestFlight};

use crate::arguments::FitArgs;
use crate::error::CliError;
use crate::{built_in, output};

/// The letters that stand for the fittings in the grid, in order.
const MARKS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

pub(crate) fn fit(options: &FitArgs, registry: Registry) -> Result<(), CliError> {
    let galaxy = built_in::load_rules(options.scenario.as_deref(), &options.set, registry)?;
    let designs = galaxy.designs();
    let name = options.design.as_str();
    designs.find("", name).map_err(|error| BadInput::new(name, error.problem, error.fix))?;
    let datasheet = Datasheet::of(&name.into(), designs);
    if options.json {
        let mut json = serde_json::to_value(&datasheet).expect("a datasheet is plain data");
        json["grid"] = grid(&datasheet, "").into();
        return output::result(json);
    }
    let columns =
        String::from_iter((0..datasheet.cells[0].len()).map(|column| format!(" {}", column % 10)));
    let mut text = format!("{}, on hull {}\n\n  {columns}\n", datasheet.design, datasheet.hull);
    for (row, cells) in grid(&datasheet, " ").iter().enumerate() {
        let _ = writeln!(text, "{row:2} {}", cells.trim_end());
    }
    let width = datasheet.fittings.iter().map(|it| it.item.chars().count()).max().unwrap_or(0);
    for (index, fitting) in datasheet.fittings.iter().enumerate() {
        let facing = format!("{:?}", fitting.facing).to_lowercase();
        let mark = mark(index);
        let item = &*fitting.item;
        let at = format!("{:?}", fitting.at);
        let rarity = fitting.rarity.to_string();
        let _ = write!(
            text,
            "\n{mark}  {item:width$}  {at:8} {facing:8} {:>7.0} kg  {rarity:12} {:>7} credits",
            fitting.mass_kg, fitting.price
        );
    }
    text.push('\n');
    for (label, line) in figures(&datasheet) {
        let _ = write!(text, "\n{label:9} {line}");
    }
    output::result(text)
}

fn mark(fitting: usize) -> char {
    MARKS.chars().nth(fitting).unwrap_or('*')
}

/// Draws each row of the hull, with a letter for a fitting, `#` for a free cell and a space for a
/// cell outside the hull.
fn grid(datasheet: &Datasheet, separator: &str) -> Vec<String> {
    let draw = |cell: &Option<Option<usize>>| match cell {
        Some(Some(fitting)) => mark(*fitting).to_string(),
        Some(None) => "#".to_owned(),
        None => " ".to_owned(),
    };
    datasheet.cells.iter().map(|row| Vec::from_iter(row.iter().map(draw)).join(separator)).collect()
}

/// Returns each line below the list of fittings, as a label and its text.
fn figures(datasheet: &Datasheet) -> Vec<(&'static str, String)> {
    let mut lines = vec![
        (
            "Mass",
            format!(
                "{:.0} kg, {} of cargo space, {} credits",
                datasheet.mass_kg,
                output::counted(datasheet.cargo_cells, "cell"),
                datasheet.price
            ),
        ),
        (
            "Defence",
            format!("{:.0} hp of hull, {:.0} hp of armour", datasheet.hull_hp, datasheet.armour_hp),
        ),
        (
            "Handling",
            format!(
                "{:.1} m/s² forward, {:.1} back, {:.1} sideways; turns {:.2} rad/s; cruises at {:.0} m/s",
                datasheet.forward_m_s2,
                datasheet.backward_m_s2,
                datasheet.sideways_m_s2,
                datasheet.turn_rad_s,
                datasheet.top_speed_m_s
            ),
        ),
        (
            "Power",
            format!(
                "{} from reactors, {} in capacitors",
                si(datasheet.reactor_w, "W"),
                si(datasheet.capacitor_j, "J")
            ),
        ),
        (
            "Reach",
            format!(
                "detects a visibility of 100 at {:.0} m, and holds {}",
                datasheet.reach_m,
                output::counted(datasheet.track_limit, "contact")
            ),
        ),
    ];
    for (index, group) in datasheet.weapons.iter().enumerate() {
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
    lines.push(match datasheet.weapons.len() {
        0 => ("Damage", "unarmed".to_owned()),
        _ => ("", format!("all before reloads; best fought at {:.0} m", datasheet.optimum_range_m)),
    });
    if datasheet.reactor_w == 0.0 {
        lines.push((
            "Warning",
            "with no reactor, whatever needs power works only while the capacitors have charge"
                .into(),
        ));
    }
    lines.push(("Idle", describe_flight(&datasheet.idle)));
    lines.push(("Flat out", describe_flight(&datasheet.flat_out)));
    lines
}

fn describe_flight(flight: &TestFlight) -> String {
    let mut text = format!(
        "draws {}, makes {} of heat, visibility {:.0}; ",
        si(flight.power_w, "W"),
        si(flight.heat_w, "W"),
        flight.visibility
    );
    let _ = write!(text, "after {:.0}s ", flight.seconds);
    let _ = match flight.cockpit_k {
        Some(kelvin) => {
            write!(
                text,
                "the cockpit is {kelvin:.0} K and the hottest cell {:.0} K",
                flight.hottest_k
            )
        }
        None => write!(text, "the hottest cell is {:.0} K", flight.hottest_k),
    };
    if !flight.stopped.is_empty() {
        let _ = write!(
            text,
            "\n{:9} stopped: {}",
            "",
            Vec::from_iter(flight.stopped.iter().map(|name| &**name)).join(", ")
        );
    }
    if let Some(death) = flight.death {
        let _ =
            write!(text, "\n{:9} the ship is lost: {}", "", format!("{death:?}").to_lowercase());
    }
    text
}

/// Formats a quantity with an SI prefix, such as `1.5 MW`.
fn si(value: f64, unit: &str) -> String {
    let scales = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, prefix) =
        scales.into_iter().find(|&(scale, _)| value.abs() >= scale).unwrap_or((1.0, ""));
    format!("{:.1} {prefix}{unit}", value / scale)
}
