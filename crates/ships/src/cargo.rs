//! What fits in a hold, and where.

use orrery_model::{
    Facing, Hold, Item, Ledger, Lot, Name, Origins, PackedShip, Place, Refusal, Stowed,
};

use crate::shape::Shape;
use crate::{Designs, Frame, Good};

impl Designs {
    fn shapes_of(&self, lot: &Lot) -> &[Shape; 4] {
        match lot {
            Lot::Item(item) => &self.items[&item.kind].shapes,
            stack => &self.goods[stack.kind()].shapes,
        }
    }

    pub(crate) fn weigh(&self, hold: &Hold) -> f64 {
        let mass = |lot: &Lot| match lot {
            Lot::Stack { good, units } => self.goods[good].mass_kg * *units as f64,
            item => self.items[item.kind()].mass_kg,
        };
        hold.lots().map(mass).fold(0.0, |sum, mass| sum + mass)
    }

    /// Places lots of one shape, each at the first fit by bay, row, column and
    /// turn, for as long as there is room and `next` gives one.
    fn place(
        &self,
        frame: &Frame,
        hold: &mut Hold,
        shapes: &[Shape; 4],
        mut next: impl FnMut() -> Option<Lot>,
    ) {
        for (bay, grid) in &frame.cargo_bays {
            // Each lot takes at least one cell, so a bay with a lot for each cell is full.
            if hold.0.iter().filter(|stowed| stowed.bay == *bay).count() == grid.cells.len() {
                continue;
            }
            let mut rows = [0; crate::shape::MAX_ACROSS];
            let free = &mut rows[..grid.rows.len()];
            free.copy_from_slice(&grid.rows);
            for stowed in hold.0.iter().filter(|stowed| stowed.bay == *bay) {
                self.shapes_of(&stowed.lot)[stowed.facing as usize].occupy(stowed.at, free);
            }
            for row in 0..free.len() {
                for column in 0..grid.width {
                    // Every shape has a cell in its top row.
                    if free[row] >> column == 0 {
                        break;
                    }
                    let at: Place = [column as u8, row as u8];
                    for (facing, shape) in Facing::ALL.into_iter().zip(shapes) {
                        if shape.fits(at, free) {
                            let Some(lot) = next() else { return };
                            shape.occupy(at, free);
                            hold.push(Stowed::new(lot, *bay, at, facing));
                        }
                    }
                }
            }
        }
    }

    /// Tops up stacks, then starts new ones. Returns how many units found room.
    pub(crate) fn stow_up_to(
        &self,
        frame: &Frame,
        hold: &mut Hold,
        name: &Name,
        count: u64,
    ) -> u64 {
        let good = &self.goods[name];
        let mut left = count;
        for stowed in &mut hold.0 {
            if let Lot::Stack { good: held, units } = &mut stowed.lot
                && held == name
            {
                let added = left.min(good.max_stack - *units);
                *units += added;
                left -= added;
            }
        }
        if left > 0 {
            self.place(frame, hold, &good.shapes, || {
                let units = left.min(good.max_stack);
                left -= units;
                (units > 0).then(|| Lot::Stack { good: name.clone(), units })
            });
        }
        count - left
    }

    pub(crate) fn stow_copies(
        &self,
        frame: &Frame,
        hold: &mut Hold,
        item: &Item,
        count: u64,
    ) -> u64 {
        let before = hold.0.len();
        let mut copies = (0..count).map(|_| Lot::Item(item.clone()));
        self.place(frame, hold, &self.items[&item.kind].shapes, || copies.next());
        (hold.0.len() - before) as u64
    }

    /// Stows all of a lot, or else nothing. Returns whether it was stowed.
    pub fn stow(&self, frame: &Frame, hold: &mut Hold, lot: &Lot) -> bool {
        match lot {
            Lot::Item(item) => self.stow_copies(frame, hold, item, 1) == 1,
            Lot::Stack { good, units } => {
                let has_room = self.room_for(frame, hold, good, *units) == *units;
                has_room && self.stow_up_to(frame, hold, good, *units) == *units
            }
            _ => false,
        }
    }

    /// Whether there is room for one more unit of a good. Stacks are seldom full, so this seldom
    /// has to search.
    pub(crate) fn has_room(&self, frame: &Frame, hold: &Hold, name: &Name) -> bool {
        let max_stack = self.goods[name].max_stack;
        let is_open = |lot: &Lot| matches!(lot, Lot::Stack { good, units } if good == name && *units < max_stack);
        hold.lots().any(is_open) || self.room_for(frame, hold, name, 1) == 1
    }

    /// Returns how many units of a good there is room for, up to `wanted`.
    pub fn room_for(&self, frame: &Frame, hold: &Hold, good: &Name, wanted: u64) -> u64 {
        let Good { max_stack, shapes, .. } = &self.goods[good];
        let stacks = hold.lots().filter(|it| it.kind() == good);
        if shapes[0].cells.len() > 1 {
            return self.stow_up_to(frame, &mut hold.clone(), good, wanted);
        }
        // A stack of one cell fits in any that is free, so there is nothing to search for.
        let cells: usize = frame.cargo_bays.iter().map(|bay| bay.1.cells.len()).sum();
        let taken: usize = hold.lots().map(|lot| self.shapes_of(lot)[0].cells.len()).sum();
        wanted.min((cells - taken + stacks.count()) as u64 * max_stack - hold.units_of(good))
    }

    /// Furnishes a ship whose design has stores, which must be aboard before its cargo changes.
    pub fn issue_stores(&self, ship: &mut PackedShip, ledger: &mut Ledger) {
        if ship.condition.is_none() && !self.get(&ship.design).stores().0.is_empty() {
            self.furnish(ship, ledger);
        }
    }

    /// Loads as much of `wanted` as there is room for and `supply` agrees to. Returns the units
    /// loaded.
    pub fn load<E>(
        &self,
        ship: &mut PackedShip,
        good: &Name,
        wanted: u64,
        ledger: &mut Ledger,
        supply: impl FnOnce(u64) -> Result<u64, E>,
    ) -> Result<u64, E> {
        self.issue_stores(ship, ledger);
        let frame = self.frame_of(ship);
        let units = supply(self.room_for(&frame, &ship.hold, good, wanted))?;
        Ok(self.stow_up_to(&frame, &mut ship.hold, good, units))
    }

    /// Moves an item, or `units` of a stack, to another hold. It moves all of them or none.
    pub fn transfer(
        &self,
        from: &mut Hold,
        lot: usize,
        units: u64,
        frame: &Frame,
        to: &mut Hold,
    ) -> Result<(), Refusal> {
        let (moved, left) = match from.0.get(lot).map(|stowed| &stowed.lot) {
            Some(Lot::Stack { good, units: held }) if (1..=*held).contains(&units) => {
                (Lot::Stack { good: good.clone(), units }, held - units)
            }
            Some(item @ Lot::Item(_)) => (item.clone(), 0),
            _ => return Err(Refusal::NotInHold),
        };
        if !self.stow(frame, to, &moved) {
            return Err(Refusal::NoRoom);
        }
        let mut origins = Origins::default();
        from.0[lot].origins.move_newest(units, &mut origins);
        to.note_origins(moved.kind(), &origins);
        match &mut from.0[lot].lot {
            Lot::Stack { units, .. } if left > 0 => *units = left,
            _ => drop(from.0.remove(lot)),
        }
        Ok(())
    }
}
