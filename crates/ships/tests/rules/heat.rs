//! Exposure, items' temperature bands, and radiators.

use orrery_model::{Action, Death, Exposure};

use crate::rig::*;

fn at(kelvin: f64, items: &[&str]) -> Rig {
    Rig::of(&catalog(items, ""), 30, |condition| condition.kelvin[CENTRE] = kelvin)
}

/// Checks the step in which a cockpit at this temperature becomes a severe risk, and the step in
/// which the crew dies.
#[track_caller]
fn check_exposure(kelvin: f64, expected: (u32, Exposure), fatal: (u32, Death)) {
    let mut rig = at(kelvin, &["{ cockpit = {} }"]);
    assert_eq!(rig.run(fatal.0 - 1).ship.death(), None);
    assert_eq!(rig.run(1).ship.death(), Some((fatal.1, None)));
    assert_eq!(rig.risks, [expected]);
}

#[test]
fn example_3_heatstroke() {
    check_exposure(400.0, (154, Exposure::Heatstroke), (607, Death::Heatstroke));
}

#[test]
fn example_4_hypothermia() {
    check_exposure(200.0, (141, Exposure::Hypothermia), (558, Death::Hypothermia));
}

#[test]
fn exposure_needs_a_cockpit_wears_off_and_is_reported_at_each_crossing() {
    assert_eq!(at(400.0, &["{ heatsink = {} }"]).run(1000).ship.death(), None);
    let pump = |joules: f64, group| {
        format!(
            "{{ trigger = {{ group = {group} }} }}, {{ heat = {{ group = {group}, heat_j = {joules} }} }}"
        )
    };
    let mut rig =
        at(400.0, &[&format!("{{ cockpit = {{}} }}, {}, {}", pump(-1e7, 1), pump(1e7, 2))]);
    // The exposure is 0.294 after six seconds, and 0.094 after one more at 300 K.
    rig.run(180)
        .order(Action::Pull { control: 0 })
        .run(30)
        .order(Action::Pull { control: 1 })
        .run(200);
    assert_eq!(rig.risks, [(154, Exposure::Heatstroke), (306, Exposure::Heatstroke)]);
}

#[test]
fn example_2_an_item_is_online_above_a_quarter_unless_overridden() {
    let item = "{ heatsink = {} } | temperature_k = [0, 0, 320, 400]";
    let runs = |rig: &mut Rig| rig.run(1).ship.equipment()[0].is_running;
    assert!(runs(&mut at(360.0, &[item])) && !runs(&mut at(380.0, &[item])));
    assert!(runs(at(380.0, &[item]).order(Action::Override { fitting: 0, on: true })));
    assert!(!runs(at(300.0, &[item]).order(Action::Enable { fitting: 0, on: false })));
}

const RADIATOR: &str = "{ radiator = { power_w = 3000, pump_w_k = 6000, waste_w = 3000, floor_k = 300, thermal_mass_j_k = 100, emissivity = 0 } }";

#[test]
fn a_radiator_pumps_until_its_panel_is_too_hot() {
    let mut rig = at(400.0, &[RADIATOR, REACTOR]);
    // 20 kJ go to the panel, which rises to 600 K, and 100 J of waste stay.
    assert_near(rig.run(1).ship.cell_temperatures()[CENTRE], 399.801);
    assert_near(rig.drawn_j, 100.0);
    assert_near(rig.run(1).drawn_j, 100.0 + 100.0 * 600.0 / 399.801);
    // The panel is now at 799.6 K, just over twice the item's temperature.
    let before = rig.ship.cell_temperatures()[CENTRE];
    assert_eq!(rig.run(30).ship.cell_temperatures()[CENTRE], before);
    assert_eq!(at(400.0, &[RADIATOR]).run(9).ship.cell_temperatures()[CENTRE], 400.0, "unpaid");
}

#[test]
fn a_radiator_stops_at_its_floor_and_its_panel_always_shows() {
    let strong = "{ radiator = { pump_w_k = 1e12, floor_k = 300, thermal_mass_j_k = 1e12 } }";
    assert_near(at(400.0, &[strong]).run(3).ship.cell_temperatures()[CENTRE], 300.0);
    let mut rig = at(400.0, &[strong]);
    rig.order(Action::Enable { fitting: 0, on: false }).run(1800);
    assert_near(rig.glow(), 1e-8 * 366.371_653 * 366.371_653 * 366.371_653);
}

#[test]
fn a_packed_ship_keeps_its_heat_and_exposure_and_its_behaviours_start_afresh() {
    let items = ["{ cockpit = {} }", "{ capacitor = { capacity_j = 50 } }", REACTOR];
    let mut rig = at(400.0, &items);
    assert_eq!(rig.run(300).ship.charge_j(), 50.0);
    let condition = *rig.ship.deactivate().condition.unwrap();
    let mut rig = Rig::of(&catalog(&items, ""), 30, |new| *new = condition);
    assert_eq!((rig.ship.charge_j(), rig.run(306).ship.death()), (0.0, None));
    assert_eq!(rig.run(1).ship.death(), Some((Death::Heatstroke, None)));
}
