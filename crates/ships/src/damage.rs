use std::sync::Arc;

use orrery_kernel::Id;
use orrery_model::{Death, Vec2};

use crate::hull::{CELL_M, HullGrid};
use crate::{Outfit, Ship};

/// At or below this, a hull or an item is destroyed.
pub(crate) const BROKEN_HP: f64 = 0.01;

/// A hit, in the zone's frame.
#[derive(Clone, Copy, Debug)]
pub struct Blow {
    pub by: Id,
    /// From the victim's centre.
    pub offset: Vec2,
    pub direction: Vec2,
    pub damage_hp: f64,
    pub spread_cells: f64,
    pub penetration_cells: f64,
}

impl Ship {
    /// Splits the damage equally over the cells struck. Each share depletes the
    /// cell's armour, then its item, then the hull.
    pub fn suffer(&mut self, blow: &Blow) {
        // The credit for a kill goes to the blow that made it.
        if self.death().is_none() {
            self.last_hit_by = Some(blow.by);
        }
        let design = &self.outfit.get().design;
        let cells = cells_struck(&design.grid, blow, self.facing);
        let mut broke_an_item = false;
        for &cell in &cells {
            let mut left = blow.damage_hp / cells.len() as f64;
            absorb(&mut self.condition.armour[cell], &mut left);
            if let Some(fitting) = design.occupants[cell] {
                let item = &mut self.condition.fittings[fitting];
                let ran = *item > BROKEN_HP;
                absorb(item, &mut left);
                broke_an_item |= ran && *item <= BROKEN_HP;
            }
            absorb(&mut self.condition.hull, &mut left);
        }
        if broke_an_item {
            self.outfit = Arc::new(Outfit::of(design, &self.condition)).into();
        }
    }

    /// The first cause that applies, and who dealt it.
    #[inline]
    pub fn death(&self) -> Option<(Death, Id)> {
        let by = self.last_hit_by?;
        if self.condition.hull <= BROKEN_HP {
            return Some((Death::Hull, by));
        }
        self.outfit.get().cockpit_lost.then_some((Death::Cockpit, by))
    }
}

fn absorb(hp: &mut f64, damage: &mut f64) {
    let taken = hp.min(*damage);
    *hp -= taken;
    *damage -= taken;
}

fn cells_struck(grid: &HullGrid, blow: &Blow, facing: Vec2) -> Vec<usize> {
    let first = grid.nearest(blow.offset.in_frame(facing));
    let mut cells = vec![first];
    let include = |cells: &mut Vec<usize>, cell| {
        if !cells.contains(&cell) {
            cells.push(cell);
        }
    };
    let mut grown = 0;
    for _ in 0..(blow.spread_cells + 0.5) as usize {
        for index in std::mem::replace(&mut grown, cells.len())..cells.len() {
            grid.neighbours(cells[index]).for_each(|cell| include(&mut cells, cell));
        }
    }
    let direction = blow.direction.in_frame(facing);
    let depths =
        (1..).map(|half| f64::from(half) / 2.0).take_while(|&d| d < blow.penetration_cells);
    let samples = depths.map(|depth| grid.offset(first) + direction * (depth * CELL_M));
    samples.map_while(|point| grid.containing(point)).for_each(|cell| include(&mut cells, cell));
    cells
}
