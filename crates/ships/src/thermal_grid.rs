//! Conduction and radiation over a hull's cells, four at a time.
//!
//! Temperatures lie in four planes, by whether a cell's column and row are even.
//! The two ends of a pass's edges are then runs of neighbouring slots. Slots that
//! are no cell keep one temperature, and their edges move nothing.

use std::collections::BTreeMap;

use crate::cpu::{FloatLanes, LANES, each, with_simd};
use crate::frame::Frame;
use crate::{max, min};

pub(crate) const STARTING_KELVIN: f64 = 280.0;
const CONDUCTION_PER_S: f64 = 1.2;
const RADIATION: f64 = 1e-8;

/// A hull's visibility and range of temperatures after a step.
#[derive(Debug, PartialEq)]
pub(crate) struct ThermalSummary {
    pub visibility: f64,
    /// No cell is colder than this.
    pub coldest_k: f64,
    /// No cell is hotter than this.
    pub hottest_k: f64,
}

/// How heat flows in one frame, worked out for one length of step.
pub(crate) struct ThermalGrid {
    /// The slot of each cell.
    pub slots: Vec<u32>,
    /// The heat capacity of each cell.
    pub capacity_j_k: Vec<f64>,
    /// The number of slots.
    pub len: usize,
    /// The edges between cells, in the order of the passes.
    edges: Vec<Edges>,
    /// For each run of four slots, 1 in the lane of an exterior cell and 0 in the others.
    exterior: Vec<FloatLanes>,
    dt: f64,
}

/// Four edges. Each end closes its own share of the difference between them.
#[derive(Default)]
struct Edges {
    from: u16,
    to: u16,
    from_share: FloatLanes,
    to_share: FloatLanes,
}

impl ThermalGrid {
    pub fn new(frame: &Frame, dt: f64) -> ThermalGrid {
        let hull = &frame.hull;
        let shape = &frame.hull.shape;
        let width = shape.width.div_ceil(2);
        let plane = (width * shape.rows.len().div_ceil(2)).next_multiple_of(LANES);
        let slot = |[column, row]: [usize; 2]| {
            (column % 2 * 2 + row % 2) * plane + row / 2 * width + column / 2
        };
        let places = || shape.cells.iter().map(|place| place.map(usize::from));

        let mut capacity_j_k = vec![hull.heat_capacity_j_k / hull.len() as f64; hull.len()];
        let mut conductivity = vec![1.0; hull.len()];
        for (mount, &cell) in
            frame.mounts.iter().flat_map(|it| it.cells.iter().map(move |cell| (it, cell)))
        {
            capacity_j_k[cell] += mount.kind.heat_capacity_j_k / mount.cells.len() as f64;
            conductivity[cell] = mount.kind.conductivity;
        }

        let mut edges = BTreeMap::<_, Edges>::new();
        let mut exterior = vec![[0.0; LANES]; plane];
        for (i, place) in places().enumerate() {
            let first = slot(place) / LANES * LANES;
            let lane = slot(place) % LANES;
            if !hull.is_interior(i) {
                exterior[first / LANES][lane] = 1.0;
            }
            for (axis, next) in
                [[place[0] + 1, place[1]], [place[0], place[1] + 1]].into_iter().enumerate()
            {
                let Some(j) = hull.find(next) else { continue };
                let is_insulated = hull.insulated.binary_search(&[i, j]).is_ok();
                let factor = if is_insulated { 1.0 / hull.conductivity } else { hull.conductivity };
                let rate = CONDUCTION_PER_S * conductivity[i] * conductivity[j] * factor;
                let share = -libm::expm1(-rate * dt) / (capacity_j_k[i] + capacity_j_k[j]);
                let run = edges.entry((axis, place[axis] % 2, first)).or_default();
                run.from = first as u16;
                run.to = (slot(next) - lane) as u16;
                run.from_share[lane] = share * capacity_j_k[j];
                run.to_share[lane] = share * capacity_j_k[i];
            }
        }
        ThermalGrid {
            slots: places().map(|place| slot(place) as u32).collect(),
            capacity_j_k,
            // A run that starts at the last cell reads on past it.
            len: 4 * plane + LANES,
            edges: edges.into_values().collect(),
            exterior,
            dt,
        }
    }

    /// Turns a temperature for each cell into one for each slot.
    pub fn lay_out(&self, by_cell: &[f64]) -> Vec<f64> {
        let mut kelvin = vec![STARTING_KELVIN; self.len];
        for (&slot, &value) in self.slots.iter().zip(by_cell) {
            kelvin[slot as usize] = value;
        }
        kelvin
    }

    pub fn by_cell(&self, kelvin: &[f64]) -> Vec<f64> {
        self.slots.iter().map(|&slot| kelvin[slot as usize]).collect()
    }

    /// Conducts and radiates for a step.
    #[inline]
    pub fn step(&self, kelvin: &mut [f64]) -> ThermalSummary {
        with_simd(
            #[inline(always)]
            || self.step_anywhere(kelvin),
        )
    }

    #[inline(always)]
    fn step_anywhere(&self, kelvin: &mut [f64]) -> ThermalSummary {
        self.conduct(kelvin);
        self.radiate(kelvin)
    }

    #[inline(always)]
    fn conduct(&self, kelvin: &mut [f64]) {
        for edges in &self.edges {
            let from = *run(kelvin, edges.from);
            let to = *run(kelvin, edges.to);
            // `to` is written first: its idle lanes may overlap `from`, and must not undo that
            // write.
            *run(kelvin, edges.to) = each(|i| to[i] + (from[i] - to[i]) * edges.to_share[i]);
            *run(kelvin, edges.from) = each(|i| from[i] - (from[i] - to[i]) * edges.from_share[i]);
        }
    }

    #[inline(always)]
    fn radiate(&self, kelvin: &mut [f64]) -> ThermalSummary {
        let dt = self.dt;
        let mut sums = [0.0; LANES];
        let mut coldest = [f64::MAX; LANES];
        let mut hottest = [0.0; LANES];
        for (cells, emissivity) in kelvin.as_chunks_mut::<LANES>().0.iter_mut().zip(&self.exterior)
        {
            let cooled = cooled_lanes(*cells, *emissivity, dt);
            sums = each(|i| sums[i] + radiance(cooled[i], emissivity[i]));
            coldest = each(|i| min(coldest[i], cooled[i]));
            hottest = each(|i| max(hottest[i], cooled[i]));
            *cells = cooled;
        }
        // Without `black_box`, the compiler arranges the lanes for these few sums, and not for the
        // loop.
        let [sums, coldest, hottest] = std::hint::black_box([sums, coldest, hottest]);
        let across =
            |[a, b, c, d]: FloatLanes, join: fn(f64, f64) -> f64| join(join(a, c), join(b, d));
        ThermalSummary {
            visibility: across(sums, |a, b| a + b),
            coldest_k: across(coldest, min),
            hottest_k: across(hottest, max),
        }
    }
}

#[inline(always)]
fn run(kelvin: &mut [f64], first: u16) -> &mut FloatLanes {
    let first = usize::from(first);
    kelvin[first..first + LANES].as_mut_array().expect("it is that long")
}

/// The exact temperature after radiating for `dt`.
#[inline(always)]
pub(crate) fn cooled(kelvin: f64, emissivity: f64, dt: f64) -> f64 {
    kelvin / (1.0 + 2.0 * RADIATION * dt * emissivity * kelvin * kelvin).sqrt()
}

/// Like [`cooled`], but for all but the hottest cells it sums a series, which is several times as
/// fast as a root and a division. The terms that it leaves out are below 1e-12 of the result.
#[inline(always)]
fn cooled_lanes(kelvin: FloatLanes, emissivity: FloatLanes, dt: f64) -> FloatLanes {
    const MAX_FOR_SERIES: f64 = 1e-3;
    let x = each(|i| 2.0 * RADIATION * dt * emissivity[i] * (kelvin[i] * kelvin[i]));
    if x.iter().fold(false, |found, &it| found | (it > MAX_FOR_SERIES)) {
        return each(|i| cooled(kelvin[i], emissivity[i], dt));
    }
    each(|i| kelvin[i] - kelvin[i] * x[i] * (0.5 - x[i] * (0.375 - 0.3125 * x[i])))
}

/// The rate of cooling in K/s, which is also the visibility.
#[inline(always)]
pub(crate) fn radiance(kelvin: f64, emissivity: f64) -> f64 {
    RADIATION * emissivity * kelvin * kelvin * kelvin
}

#[cfg(test)]
mod tests;
