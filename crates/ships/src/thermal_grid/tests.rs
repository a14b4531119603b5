//! Checks the thermal grid against worked examples, and against a plain version of its rule.

use orrery_kernel::{Id, Rng, Tick};

use super::*;
use crate::{Behaviours, Designs};

const DT: f64 = 1.0 / 30.0;

fn frame(hull: &str, item: &str, fittings: &str) -> std::sync::Arc<Frame> {
    let catalog = format!(
        "[hulls.h]\ndurability_hp = 1\narmour_hp = 0\nspecific_heat_j_kg_k = 1\n{hull}
         [items.i]\ndurability_hp = 1\nspecific_heat_j_kg_k = 1\nhardpoint = 'any'\n{item}
         [designs.d]\nhull = 'h'\nfittings = [{fittings}]"
    );
    let designs = Designs::compile(&toml::from_str(&catalog).unwrap(), &Behaviours::default(), DT);
    designs.unwrap().get(&"d".into()).frame().clone()
}

#[test]
fn example_5_two_cells_conduct() {
    let hull = "grid = ['##']\nmass_kg = 200\nhardpoints = [{ type = 'any', at = [1, 0] }]";
    let grid = ThermalGrid::new(&frame(hull, "mass_kg = 200", "{ item = 'i', at = [1, 0] }"), DT);
    let mut kelvin = grid.lay_out(&[400.0, 300.0]);
    for _ in 0..30 {
        grid.conduct(&mut kelvin);
    }
    assert_eq!(format!("{:.6?}", grid.by_cell(&kelvin)), "[347.589566, 317.470145]");
}

#[test]
fn example_6_a_cell_radiates() {
    let grid = ThermalGrid::new(&frame("grid = ['#']\nmass_kg = 1", "mass_kg = 0", ""), DT);
    let mut kelvin = grid.lay_out(&[400.0]);
    let visibility = (0..1800).fold(0.0, |_, _| grid.step(&mut kelvin).visibility);
    assert_eq!(format!("{:.6} {visibility:.4}", kelvin[0]), "366.371653 0.4918");
}

#[test]
fn the_series_for_cooling_agrees_with_the_exact_rule_at_any_temperature() {
    for kelvin in (0..500).map(|step| f64::from(step) * 10.0) {
        let [cell, ..] = cooled_lanes([kelvin; LANES], [1.0; LANES], DT);
        assert!((cell - cooled(kelvin, 1.0, DT)).abs() <= 1e-12 * kelvin, "{kelvin} K");
    }
}

/// A ragged hull with a heavy, conductive item on some cells and some edges insulated.
fn random_frame(rng: &mut Rng) -> std::sync::Arc<Frame> {
    let width = 1 + rng.below(11);
    let height = 1 + rng.below(11);
    let places = (0..width * height).map(|n| [n % width, n / width]);
    let cells = Vec::from_iter(places.filter(|&place| place == [0, 0] || rng.below(6) > 0));
    let mark = |place| if cells.contains(&place) { '#' } else { '.' };
    let rows = Vec::from_iter(
        (0..height).map(|row| String::from_iter((0..width).map(|it| mark([it, row])))),
    );
    let laden = Vec::from_iter(cells.iter().filter(|_| rng.below(3) == 0));
    let list = |entry: &str| {
        String::from_iter(laden.iter().map(|at| format!("{{ {entry}, at = {at:?} }},")))
    };
    let edges = cells.iter().map(|&[column, row]| [[column, row], [column + 1, row]]);
    let insulated =
        Vec::from_iter(edges.filter(|edge| cells.contains(&edge[1]) && rng.below(4) == 0));
    let hardpoints = list("type = 'any'");
    let hull = format!(
        "grid = {rows:?}\nmass_kg = 90\nconductivity = 3\ninsulated = {insulated:?}\nhardpoints = [{hardpoints}]"
    );
    frame(&hull, "mass_kg = 40\nconductivity = 7", &list("item = 'i'"))
}

/// Applies the rule of conduction as it is written, one edge at a time.
fn conduct_plainly(frame: &Frame, capacity: &[f64], kelvin: &mut [f64]) {
    let hull = &frame.hull;
    let k =
        |cell: usize| frame.occupants[cell].map_or(1.0, |it| frame.mounts[it].kind.conductivity);
    for (axis, parity) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        for (i, place) in hull.shape.cells.iter().enumerate() {
            let mut next = place.map(usize::from);
            next[axis] += 1;
            let Some(j) = hull.find(next).filter(|_| place[axis] % 2 == parity) else { continue };
            let f = if hull.insulated.contains(&[i, j]) { 1.0 / 3.0 } else { 3.0 };
            let reduced = capacity[i] * capacity[j] / (capacity[i] + capacity[j]);
            let heat =
                (kelvin[i] - kelvin[j]) * reduced * (1.0 - libm::exp(-1.2 * k(i) * k(j) * f * DT));
            kelvin[i] -= heat / capacity[i];
            kelvin[j] += heat / capacity[j];
        }
    }
}

#[test]
fn conduction_follows_the_rule_conserves_heat_and_has_the_same_bits_with_avx2() {
    for seed in 0..200 {
        let mut rng = Rng::new(seed, Id::root(0), "hull", Tick(0));
        let frame = random_frame(&mut rng);
        let grid = ThermalGrid::new(&frame, DT);
        let mut expected = Vec::from_iter(grid.slots.iter().map(|_| rng.between(1.0, 2000.0)));
        let heat =
            |cells: &[f64]| cells.iter().zip(&grid.capacity_j_k).map(|(t, c)| t * c).sum::<f64>();
        let mut kelvin = grid.lay_out(&expected);
        let before = heat(&expected);
        for _ in 0..20 {
            grid.conduct(&mut kelvin);
            conduct_plainly(&frame, &grid.capacity_j_k, &mut expected);
        }
        let cells = grid.by_cell(&kelvin);
        assert!(cells.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9), "seed {seed}");
        assert!((heat(&cells) / before - 1.0).abs() < 1e-13, "seed {seed}");

        let mut portable = kelvin.clone();
        assert_eq!((grid.step(&mut kelvin), kelvin), (grid.step_anywhere(&mut portable), portable));
    }
}
