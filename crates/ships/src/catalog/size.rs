//! How much a catalog asks for, counted before any of it is built.

use std::collections::BTreeMap;

use orrery_model::{ConfigError, Name};

use super::inherit::Lineage;
use super::item_kind::MAX_BEHAVIOURS;
use super::{Catalog, Scalar, Written};
use crate::shape::MAX_ACROSS;

/// A hull's cells are limited because a ship's view lists them all, with their heat and armour, and
/// must fit in one message.
const MAX_HULL_CELLS: usize = 2048;
/// A design's cargo cells are limited because stowing a lot reads the whole hold.
const MAX_CARGO_CELLS: usize = 16_384;
/// The parts of all designs together are limited because one line with `extends` copies a whole
/// design, so the size of the file bounds nothing.
const MAX_PARTS: usize = 2_000_000;

/// What fitting one item adds to a design.
#[derive(Clone, Copy, Default)]
struct ItemSize {
    behaviours: usize,
    cargo_cells: usize,
}

impl Catalog {
    /// Refuses a catalog that is too large. Its other faults are left for compiling to report.
    /// This is apart from compiling, because a stored world's catalog must compile whatever its size.
    pub fn check_size(&self) -> Result<(), ConfigError> {
        let mut hull_cells = BTreeMap::new();
        for (name, hull) in &self.hulls {
            let cells = count_cells(hull.grid.iter().map(String::as_str));
            if cells > MAX_HULL_CELLS {
                let problem = format!("hull `{name}` has {cells} cells");
                let fix = format!("draw at most {MAX_HULL_CELLS}");
                return Err(ConfigError::new(format!("catalog.hulls.{name}.grid"), problem, fix));
            }
            hull_cells.insert(name, cells);
        }
        let items = BTreeMap::from_iter(self.items.keys().map(|name| (name, self.item_size(name))));
        let mut parts = 0;
        for name in self.designs.keys() {
            let lineage = Lineage::of(&self.designs, "design", name, |it| it.extends.as_ref())?;
            let hull = lineage.get("hull", |entry| hull_cells.get(entry.hull.as_ref()?));
            parts += hull.map_or(0, |(_, &cells)| cells);
            let mut cargo_cells = 0;
            for fitting in lineage.0.iter().flat_map(|(_, entry)| &entry.fittings) {
                let size = items.get(&fitting.item).copied().unwrap_or_default();
                parts += 1 + size.behaviours + size.cargo_cells;
                cargo_cells += size.cargo_cells;
            }
            let key = format!("catalog.designs.{name}");
            if cargo_cells > MAX_CARGO_CELLS {
                let problem = format!("the cargo bays of design `{name}` have {cargo_cells} cells");
                let fix =
                    format!("give it at most {MAX_CARGO_CELLS}, and raise the goods' `max_stack`");
                return Err(ConfigError::new(key, problem, fix));
            }
            if parts > MAX_PARTS {
                let problem = format!(
                    "the designs up to `{name}` have over {MAX_PARTS} cells, fittings and behaviours"
                );
                return Err(ConfigError::new(key, problem, "use fewer designs, or smaller ones"));
            }
        }
        Ok(())
    }

    fn item_size(&self, name: &Name) -> ItemSize {
        let lineage = Lineage::of(&self.items, "item", name, |entry| entry.extends.as_ref()).ok();
        let written =
            lineage.and_then(|it| it.get("behaviours", |entry| entry.behaviours.as_ref()));
        let Some((_, behaviours)) = written else { return ItemSize::default() };
        let mut counted = behaviours.iter().take(MAX_BEHAVIOURS);
        let cargo_cells = match counted.find_map(|entry| entry.get("cargo_bay")?.get("grid")) {
            Some(Written::List(rows)) => count_cells(rows.iter().map(|row| match row {
                Scalar::Text(text) => text,
                Scalar::Flag(_) | Scalar::Number(_) => "",
            })),
            _ => 0,
        };
        ItemSize { behaviours: behaviours.len().min(MAX_BEHAVIOURS), cargo_cells }
    }
}

/// Counts a drawing's cells, but only as far as a shape can reach, since a larger drawing is
/// refused when it is compiled.
fn count_cells<'a>(rows: impl Iterator<Item = &'a str>) -> usize {
    let marks = rows.take(MAX_ACROSS).flat_map(|row| row.bytes().take(MAX_ACROSS));
    marks.filter(|&mark| mark == b'#').count()
}
