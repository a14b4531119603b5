//! Sets of cells in a grid: hulls, items, stacks and cargo bays.

use orrery_model::{ConfigError, Facing, Place};

pub(crate) const MAX_ACROSS: usize = 64;

/// A bit for each column of each row.
pub(crate) type Rows = [u64; MAX_ACROSS];

/// A set of cells, kept both as a list and as bits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    /// The cells in reading order.
    pub cells: Vec<Place>,
    /// For each row, a bit for each column that has a cell.
    pub rows: Vec<u64>,
    pub width: usize,
}

impl Shape {
    pub fn parse(key: &str, drawing: &[String]) -> Result<Shape, ConfigError> {
        let error = |problem: String| {
            let fix = format!("draw up to {MAX_ACROSS} rows of `#` for a cell and `.` for none");
            Err(ConfigError::new(key, format!("`{key}` {problem}"), fix))
        };
        let mut cells = Vec::new();
        for (row, text) in drawing.iter().enumerate() {
            for (column, mark) in text.chars().enumerate() {
                match mark {
                    _ if row.max(column) >= MAX_ACROSS => {
                        return error(format!("is more than {MAX_ACROSS} cells across"));
                    }
                    '#' => cells.push([column as u8, row as u8]),
                    '.' | ' ' => {}
                    _ => return error(format!("has a `{mark}` in row {row}")),
                }
            }
        }
        if cells.is_empty() { error("has no cells".into()) } else { Ok(Shape::of(cells)) }
    }

    fn of(mut cells: Vec<Place>) -> Shape {
        cells.sort_unstable_by_key(|&[column, row]| (row, column));
        let extent =
            |axis: usize| cells.iter().map(|it| usize::from(it[axis]) + 1).max().unwrap_or(0);
        let mut rows = vec![0; extent(1)];
        for &[column, row] in &cells {
            rows[usize::from(row)] |= 1 << column;
        }
        Shape { width: extent(0), cells, rows }
    }

    /// Returns the shape at each of [`Facing::ALL`], moved up against the top left.
    pub fn turned(&self) -> [Shape; 4] {
        Facing::ALL.map(|facing| {
            let turn = |[column, row]: Place, _| [row, MAX_ACROSS as u8 - 1 - column];
            let cells = self.cells.iter().map(|&cell| (0..facing as usize).fold(cell, turn));
            let least = |axis: usize| cells.clone().map(|it| it[axis]).min().unwrap_or(0);
            let [left, top] = [least(0), least(1)];
            Shape::of(cells.map(|[column, row]| [column - left, row - top]).collect())
        })
    }

    pub fn has(&self, column: i32, row: i32) -> bool {
        let bits = usize::try_from(row).ok().and_then(|row| self.rows.get(row));
        (0..MAX_ACROSS as i32).contains(&column) && bits.is_some_and(|bits| bits >> column & 1 == 1)
    }

    /// Whether the shape, with its top left at this place, covers only cells that are `free`.
    pub fn fits(&self, [column, row]: Place, free: &[u64]) -> bool {
        let below = free.get(row.into()..).unwrap_or_default();
        usize::from(column) + self.width <= MAX_ACROSS
            && self.rows.len() <= below.len()
            && self.rows.iter().zip(below).all(|(bits, free)| bits << column & !free == 0)
    }

    /// Clears from `free` the cells that the shape covers at this place, where it must fit.
    pub fn occupy(&self, [column, row]: Place, free: &mut [u64]) {
        for (bits, free) in self.rows.iter().zip(&mut free[row.into()..]) {
            *free &= !(bits << column);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Shape;

    #[test]
    fn a_shape_turns_counter_clockwise() {
        let draw = |rows: &[&str]| {
            Shape::parse("", &Vec::from_iter(rows.iter().map(|it| it.to_string()))).unwrap()
        };
        let expected =
            [&["#.", "#.", "##"][..], &["..#", "###"], &["##", ".#", ".#"], &["###", "#.."]];
        assert_eq!(draw(&["...", ".#.", ".#.", ".##"]).turned(), expected.map(draw));
    }
}
