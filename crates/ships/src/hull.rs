//! A hull's grid of cells, and its hardpoints. In a ship's frame x is forward and y is left.

use orrery_model::{ConfigError, Facing, Name, Place, Vec2, within};

use crate::HUGE;
use crate::catalog::item_kind::SPECIFIC_HEAT;
use crate::catalog::{HardpointEntry, HullEntry};
use crate::shape::{MAX_ACROSS, Shape};

pub(crate) const CELL_M: f64 = 2.0;
pub(crate) const USUAL_ARC_DEG: f64 = 120.0;

pub(crate) struct Hull {
    pub name: Name,
    pub shape: Shape,
    /// The offset from the centroid to each cell's centre, in metres.
    pub offsets: Vec<Vec2>,
    /// How many cells come before each row.
    row_starts: Vec<usize>,
    /// The centroid, as a column and a row.
    centroid: [f64; 2],
    pub hardpoints: Vec<Hardpoint>,
    /// For each cell, the hardpoint that it is part of.
    pub hardpoint_on: Vec<Option<usize>>,
    /// Each cell's armour, including what its hardpoint adds.
    pub armour_hp: Vec<f64>,
    /// The insulated edges, sorted. Each is a pair of cells, the lower first.
    pub insulated: Vec<[usize; 2]>,
    /// The radius of the disc that physics sees.
    pub radius_m: f64,
    pub mass_kg: f64,
    pub durability_hp: f64,
    pub price: u64,
    pub drag_per_s: f64,
    pub heat_capacity_j_k: f64,
    pub conductivity: f64,
}

pub(crate) struct Hardpoint {
    pub kind: Name,
    pub facing: Facing,
    pub arc_deg: f64,
}

impl Hull {
    pub fn compile(name: &Name, entry: &HullEntry) -> Result<Hull, ConfigError> {
        let key = format!("catalog.hulls.{name}");
        let checked = |field: &str, value: f64, min: f64, max: f64| {
            within(format!("{key}.{field}"), value, min..=max).map(|()| value)
        };
        let shape = Shape::parse(&format!("{key}.grid"), &entry.grid)?;
        let count = shape.cells.len();
        let mean = |axis: usize| {
            shape.cells.iter().map(|it| f64::from(it[axis])).sum::<f64>() / count as f64
        };
        let centroid = [mean(0), mean(1)];
        let offset = |&[column, row]: &Place| {
            Vec2::new(centroid[1] - f64::from(row), centroid[0] - f64::from(column)) * CELL_M
        };
        let offsets: Vec<Vec2> = shape.cells.iter().map(offset).collect();
        let start = |row: usize| shape.cells.partition_point(|cell| usize::from(cell[1]) < row);
        let specific_heat = entry.specific_heat_j_kg_k.unwrap_or(SPECIFIC_HEAT);
        let mut hull = Hull {
            name: name.clone(),
            radius_m: offsets.iter().map(|it| it.length()).fold(0.0, f64::max) + CELL_M / 2.0,
            row_starts: (0..shape.rows.len()).map(start).collect(),
            hardpoints: Vec::new(),
            hardpoint_on: vec![None; count],
            armour_hp: vec![checked("armour_hp", entry.armour_hp, 0.0, HUGE)?; count],
            insulated: Vec::new(),
            mass_kg: checked("mass_kg", entry.mass_kg, 1.0, HUGE)?,
            durability_hp: checked("durability_hp", entry.durability_hp, 1.0, HUGE)?,
            price: checked("price", entry.price as f64, 0.0, HUGE)? as u64,
            drag_per_s: checked("drag_per_s", entry.drag_per_s, 0.0, 100.0)?,
            heat_capacity_j_k: entry.mass_kg
                * checked("specific_heat_j_kg_k", specific_heat, 1e-3, HUGE)?,
            conductivity: checked("conductivity", entry.conductivity.unwrap_or(1.0), 1e-6, 1e6)?,
            shape,
            offsets,
            centroid,
        };
        for (index, hardpoint) in entry.hardpoints.iter().enumerate() {
            hull.add_hardpoint(&format!("{key}.hardpoints.{index}"), hardpoint)?;
        }
        for (index, &edge) in entry.insulated.iter().enumerate() {
            hull.insulate(&format!("{key}.insulated.{index}"), edge)?;
        }
        hull.insulated.sort_unstable();
        Ok(hull)
    }

    fn add_hardpoint(&mut self, key: &str, entry: &HardpointEntry) -> Result<(), ConfigError> {
        let HardpointEntry { at, facing, armour_hp, .. } = *entry;
        let size = entry.size.unwrap_or([1, 1]);
        let arc_deg = entry.arc_deg.unwrap_or(USUAL_ARC_DEG);
        for side in size {
            within(format!("{key}.size"), side, 1..=MAX_ACROSS)?;
        }
        within(format!("{key}.armour_hp"), armour_hp, 0.0..=HUGE)?;
        within(format!("{key}.arc_deg"), arc_deg, 0.0..=360.0)?;
        for step in 0..size[0] * size[1] {
            let place =
                [at[0].saturating_add(step % size[0]), at[1].saturating_add(step / size[0])];
            let misplaced = |why: &str| {
                let problem = format!("`{key}` covers {place:?}, which is {why}");
                ConfigError::new(
                    format!("{key}.at"),
                    problem,
                    "give the [column, row] of its top left cell, from 0",
                )
            };
            let cell = self.find(place).ok_or_else(|| misplaced("outside the hull"))?;
            if self.hardpoint_on[cell].replace(self.hardpoints.len()).is_some() {
                return Err(misplaced("part of another hardpoint"));
            }
            self.armour_hp[cell] += armour_hp;
        }
        self.hardpoints.push(Hardpoint { kind: entry.kind.clone(), facing, arc_deg });
        Ok(())
    }

    fn insulate(&mut self, key: &str, [a, b]: [[usize; 2]; 2]) -> Result<(), ConfigError> {
        match [self.find(a), self.find(b)] {
            [Some(i), Some(j)] if a[0].abs_diff(b[0]) + a[1].abs_diff(b[1]) == 1 => {
                self.insulated.push([i.min(j), i.max(j)]);
                Ok(())
            }
            _ => {
                let problem = format!("`{key}`: {a:?} and {b:?} share no edge of the hull");
                Err(ConfigError::new(key, problem, "give two cells that are side by side"))
            }
        }
    }

    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Returns the index, in reading order, of the cell at a column and a row.
    #[inline]
    pub fn find(&self, [column, row]: [usize; 2]) -> Option<usize> {
        let bits = *self.shape.rows.get(row)?;
        let before = || (bits & !(u64::MAX << column)).count_ones() as usize;
        (column < MAX_ACROSS && bits >> column & 1 == 1).then(|| self.row_starts[row] + before())
    }

    pub fn is_interior(&self, cell: usize) -> bool {
        let [column, row] = self.shape.cells[cell].map(i32::from);
        (0..9).all(|near| self.shape.has(column + near % 3 - 1, row + near / 3 - 1))
    }

    pub fn nearest(&self, point: Vec2) -> usize {
        let mut nearest = 0;
        let mut least_distance = f64::INFINITY;
        for (cell, &offset) in self.offsets.iter().enumerate() {
            let distance = (offset - point).length_squared();
            if distance < least_distance {
                nearest = cell;
                least_distance = distance;
            }
        }
        nearest
    }

    pub fn containing(&self, point: Vec2) -> Option<usize> {
        let place = [self.centroid[0] - point.y / CELL_M, self.centroid[1] - point.x / CELL_M];
        if place.iter().all(|&p| p >= -0.5) {
            self.find(place.map(|p| (p + 0.5) as usize))
        } else {
            None
        }
    }
}
