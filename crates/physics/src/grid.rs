//! A uniform grid over an unbounded plane.
//!
//! The rows are wound end to end around a table whose size follows the number
//! of spots, so a far-off straggler costs nothing. Distant cells may share an
//! entry, which only adds candidates.

use orrery_model::Vec2;

/// A circle in the grid, filed under its centre.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub centre: Vec2,
    pub radius: f64,
    pub index: u32,
}

impl Spot {
    #[inline]
    pub(crate) fn overlaps(&self, centre: Vec2, radius: f64) -> bool {
        let reach = self.radius + radius;
        (self.centre - centre).length_squared() <= reach * reach
    }
}

/// A spatial index of circles, which is rebuilt whole whenever they move.
#[derive(Clone, Default)]
pub struct Grid {
    cells_per_metre: f64,
    /// The number of cells in a row, which is a power of two.
    width: usize,
    /// The number of cells in the table, which is a power of two.
    cells: usize,
    /// Cell `c` holds `spots[starts[c]..starts[c + 1]]`.
    starts: Vec<u32>,
    spots: Vec<Spot>,
    /// The cell of each spot. It is used only during a rebuild, and is kept for its allocation.
    homes: Vec<u32>,
}

/// A cell's place on the unbounded plane.
#[derive(Clone, Copy)]
struct Coordinates {
    column: i64,
    row: i64,
}

impl Grid {
    pub fn rebuild(&mut self, cell_size: f64, spots: &[Spot]) {
        self.cells_per_metre = 1.0 / cell_size;
        self.cells = (spots.len() * 4).next_power_of_two().max(16);
        self.width = 1 << (self.cells.trailing_zeros() / 2);
        let mut homes = std::mem::take(&mut self.homes);
        homes.clear();
        homes.extend(spots.iter().map(|spot| self.cell(self.coordinates(spot.centre)) as u32));

        // This is a counting sort. Each start begins at its cell's end, and walks back.
        self.starts.clear();
        self.starts.resize(self.cells + 1, 0);
        for &home in &homes {
            self.starts[home as usize] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.spots.resize(spots.len(), Spot::default());
        for (spot, &home) in spots.iter().zip(&homes) {
            self.starts[home as usize] -= 1;
            self.spots[self.starts[home as usize] as usize] = *spot;
        }
        self.homes = homes;
    }

    /// Returns a point's column and row. Truncation makes the cells on the axes twice as wide,
    /// which is harmless.
    #[inline]
    fn coordinates(&self, point: Vec2) -> Coordinates {
        let cell = |metres: f64| i64::from((metres * self.cells_per_metre) as i32);
        Coordinates { column: cell(point.x), row: cell(point.y) }
    }

    #[inline]
    fn cell(&self, Coordinates { column, row }: Coordinates) -> usize {
        (row * self.width as i64 + column) as usize & (self.cells - 1)
    }

    /// Visits the spots of `count` cells from `first` on, as one slice or two.
    #[inline]
    fn run(&self, first: usize, count: usize, mut visit: impl FnMut(&[Spot])) {
        let between =
            |a: usize, b: usize| &self.spots[self.starts[a] as usize..self.starts[b] as usize];
        if first + count <= self.cells {
            visit(between(first, first + count));
        } else {
            visit(between(first, self.cells));
            visit(between(0, first + count - self.cells));
        }
    }

    /// Visits, once each, at least the spots whose centres lie between two corners.
    #[inline]
    pub fn within(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(&[Spot])) {
        let low = self.coordinates(low);
        let high = self.coordinates(high);
        let columns = (high.column - low.column + 1) as usize;
        let rows = (high.row - low.row + 1) as usize;
        // A box larger than the table would wrap round and visit some spots twice.
        if columns > self.width || rows > self.cells / self.width {
            return visit(&self.spots);
        }
        for row in low.row..=high.row {
            self.run(self.cell(Coordinates { column: low.column, row }), columns, &mut visit);
        }
    }

    /// Visits each pair of overlapping spots once. No spot may be wider than a cell.
    #[inline]
    pub(crate) fn overlaps(&self, mut visit: impl FnMut(u32, u32)) {
        let mask = self.cells - 1;
        for (place, spot) in self.spots.iter().enumerate() {
            let mut test = |others: &[Spot]| {
                for other in others.iter().filter(|other| other.overlaps(spot.centre, spot.radius))
                {
                    visit(spot.index, other.index);
                }
            };
            // To meet each pair once, test half the neighbourhood: the rest of this cell, the next
            // cell, and three cells of the next row.
            let cell = self.cell(self.coordinates(spot.centre));
            test(&self.spots[place + 1..self.starts[(cell + 2).min(self.cells)] as usize]);
            if cell == mask {
                self.run(0, 1, &mut test);
            }
            self.run((cell + self.width - 1) & mask, 3, &mut test);
        }
    }
}
