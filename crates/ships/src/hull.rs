//! A hull's grid of cells. In a ship's frame x is forward and y is left.

use orrery_model::{Flaw, Vec2};

pub(crate) const CELL_M: f64 = 2.0;
const MAX_SIDE: usize = 64;

pub(crate) struct HullGrid {
    /// Column and row of each cell, in reading order.
    cells: Vec<[usize; 2]>,
    /// The column and row of the centre of mass.
    centroid: [f64; 2],
}

impl HullGrid {
    pub fn parse(key: &str, rows: &[String]) -> Result<HullGrid, Flaw> {
        let flaw = |problem: String| {
            let fix = format!("draw up to {MAX_SIDE} rows of `#` for a cell and `.` for none");
            Err(Flaw::new(key, problem, fix))
        };
        let mut cells = Vec::new();
        for (row, text) in rows.iter().enumerate() {
            for (column, mark) in text.chars().enumerate() {
                match mark {
                    _ if row.max(column) >= MAX_SIDE => {
                        return flaw(format!("the grid is more than {MAX_SIDE} cells across"));
                    }
                    '#' => cells.push([column, row]),
                    '.' | ' ' => {}
                    _ => return flaw(format!("row {row} of the grid has a `{mark}`")),
                }
            }
        }
        if cells.is_empty() {
            return flaw("the grid has no cells".into());
        }
        let mean =
            |axis: usize| cells.iter().map(|c| c[axis] as f64).sum::<f64>() / cells.len() as f64;
        Ok(HullGrid { centroid: [mean(0), mean(1)], cells })
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn find(&self, [column, row]: [usize; 2]) -> Option<usize> {
        self.cells.binary_search_by_key(&(row, column), |cell| (cell[1], cell[0])).ok()
    }

    /// From the centroid to a cell's centre, in metres.
    pub fn offset(&self, cell: usize) -> Vec2 {
        let [column, row] = self.cells[cell];
        Vec2::new(self.centroid[1] - row as f64, self.centroid[0] - column as f64) * CELL_M
    }

    /// Of the disc that physics sees.
    pub fn radius(&self) -> f64 {
        (0..self.len()).map(|cell| self.offset(cell).length()).fold(0.0, f64::max) + CELL_M / 2.0
    }

    pub fn nearest(&self, point: Vec2) -> usize {
        let distances = (0..self.len()).map(|cell| (self.offset(cell) - point).length_squared());
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("a hull has a cell").0
    }

    pub fn containing(&self, point: Vec2) -> Option<usize> {
        let place = [self.centroid[0] - point.y / CELL_M, self.centroid[1] - point.x / CELL_M];
        place.iter().all(|&p| p >= -0.5).then(|| self.find(place.map(|p| (p + 0.5) as usize)))?
    }

    /// The up to eight cells around one.
    pub fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        let around = |centre: usize| centre.saturating_sub(1)..=centre + 1;
        let [column, row] = self.cells[cell];
        let block = around(row).flat_map(move |r| around(column).map(move |c| [c, r]));
        block.filter_map(|place| self.find(place)).filter(move |&other| other != cell)
    }
}
