//! A hull with items fitted, and what follows from where they are.

mod placement;

use std::sync::Arc;

use orrery_model::{Facing, Place, Vec2};

use crate::catalog::behaviours::Rule;
use crate::catalog::item_kind::ItemKind;
use crate::hull::Hull;
use crate::shape::Shape;
use placement::{ItemPlacement, Misfit};

/// A hull with items fitted to it.
pub struct Frame {
    pub(crate) hull: Arc<Hull>,
    pub(crate) mounts: Vec<Mount>,
    /// For each cell, the index of the fitting on it.
    pub(crate) occupants: Vec<Option<usize>>,
    pub(crate) cockpit: Option<usize>,
    pub(crate) cargo_bays: Vec<(Place, Arc<Shape>)>,
    /// The docking bays, smallest first.
    docking_bays: Vec<DockingBay>,
    /// The mass of the hull and its fittings.
    pub(crate) mass_kg: f64,
    /// The mass that the strongest tow hook can tow.
    pub tows_kg: Option<f64>,
}

/// One fitted item, and where it is on the hull.
#[derive(Clone)]
pub(crate) struct Mount {
    pub kind: Arc<ItemKind>,
    pub at: Place,
    pub facing: Facing,
    pub cells: Vec<usize>,
    /// The offset from the hull's centroid to the item's.
    pub offset: Vec2,
    pub arc_deg: f64,
}

struct DockingBay {
    at: Place,
    berths: u32,
    largest_cells: u32,
}

impl Frame {
    pub(crate) fn bare(hull: Arc<Hull>) -> Frame {
        Frame {
            mounts: Vec::new(),
            occupants: vec![None; hull.len()],
            cockpit: None,
            cargo_bays: Vec::new(),
            docking_bays: Vec::new(),
            mass_kg: hull.mass_kg,
            tows_kg: None,
            hull,
        }
    }

    /// Fits an item. An item that needs a hardpoint takes the hardpoint's facing, whatever `facing`
    /// is.
    pub(crate) fn fit(
        &mut self,
        kind: &Arc<ItemKind>,
        at: [usize; 2],
        facing: Facing,
    ) -> Result<&Mount, Misfit> {
        let ItemPlacement { cells, facing, arc_deg } = self.place(kind, at, facing)?;
        let sum = cells.iter().fold(Vec2::ZERO, |sum, &cell| sum + self.hull.offsets[cell]);
        let at = at.map(|it| it as u8);
        let offset = sum * (1.0 / cells.len() as f64);
        for &cell in &cells {
            self.occupants[cell] = Some(self.mounts.len());
        }
        self.mass_kg += kind.mass_kg;
        // A bay is known by its item's first cell. The top left of a shape would not do: it need
        // not be one of the shape's cells, so two items could share it.
        let home = self.hull.shape.cells[cells[0]];
        for spec in &kind.specs {
            self.add_facility(&spec.rule, home);
        }
        self.mounts.push(Mount { kind: kind.clone(), at, facing, cells, offset, arc_deg });
        Ok(&self.mounts[self.mounts.len() - 1])
    }

    fn add_facility(&mut self, rule: &Rule, at: Place) {
        match *rule {
            Rule::Cockpit => self.cockpit = Some(self.mounts.len()),
            Rule::CargoBay(ref grid) => self.cargo_bays.push((at, grid.clone())),
            Rule::DockingBay { berths, largest_cells } => {
                self.docking_bays.push(DockingBay { at, berths, largest_cells });
                self.docking_bays.sort_by_key(|bay| bay.largest_cells);
            }
            Rule::TowHook { max_kg } => {
                self.tows_kg = Some(max_kg.max(self.tows_kg.unwrap_or(0.0)))
            }
            _ => {}
        }
    }

    /// The cell by which a fitting's bays are known.
    pub(crate) fn home_of(&self, fitting: usize) -> Place {
        self.hull.shape.cells[self.mounts[fitting].cells[0]]
    }

    pub fn radius_m(&self) -> f64 {
        self.hull.radius_m
    }

    pub fn drag_per_s(&self) -> f64 {
        self.hull.drag_per_s
    }

    pub fn has_cargo_bay(&self) -> bool {
        !self.cargo_bays.is_empty()
    }

    /// Finds the smallest bay that has room for `guest`. `guests_in` counts the ships already in a
    /// bay.
    pub fn free_berth(&self, guest: &Frame, guests_in: impl Fn(Place) -> usize) -> Option<Place> {
        let suits = |bay: &&DockingBay| {
            bay.largest_cells as usize >= guest.hull.len()
                && guests_in(bay.at) < bay.berths as usize
        };
        self.docking_bays.iter().find(suits).map(|bay| bay.at)
    }
}
