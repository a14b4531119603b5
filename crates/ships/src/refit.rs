//! Fitting and removing items. Only a packed ship can be refitted.

use orrery_model::{
    Action, Advert, Equipped, Facing, Fitting, ItemId, Ledger, Lot, PackedShip, Place, Refusal,
};

use crate::Designs;

impl Designs {
    /// Lists a packed ship's fittings, none of which is running. The list is empty if the ship has
    /// not been furnished.
    pub fn equipment_of(&self, ship: &PackedShip) -> Vec<Equipped> {
        let Some(condition) = &ship.condition else { return Vec::new() };
        let frame = self.frame_of(ship);
        let kelvin = |cells: &[usize]| {
            cells.iter().map(|&it| condition.kelvin[it]).sum::<f64>() / cells.len() as f64
        };
        let mounted = condition.fittings.iter().zip(&frame.mounts);
        mounted
            .zip(condition.numbering.fittings())
            .map(|((fitting, mount), number)| {
                Equipped::new(fitting.clone(), kelvin(&mount.cells), false, number)
            })
            .collect()
    }

    /// Advertises the removal of each fitting, and the fitting of each item in the hold at the
    /// first place where it fits.
    pub fn refits(&self, ship: &PackedShip, has_guests: impl Fn(Place) -> bool) -> Vec<Advert> {
        let numbers =
            ship.condition.iter().flat_map(|it| it.numbering.fittings().take(it.fittings.len()));
        let ledger = &mut Ledger::default();
        let mut adverts = Vec::new();
        for fitting in numbers {
            let can = self.unfit_item(&mut ship.clone(), fitting, &has_guests, ledger).is_ok();
            adverts.push(Advert::new(format!("unfit.{fitting}"), Action::Unfit { fitting }, can));
        }
        let frame = self.frame_of(ship);
        for lot in ship.hold.lots() {
            let Lot::Item(item) = lot else { continue };
            let kind = &self.items[&item.kind];
            if kind.consumable.is_none() {
                let found = frame.first_fit(kind);
                let (at, facing) = found.unwrap_or_default();
                let action = Action::Fit { item: item.id, at, facing };
                adverts.push(Advert::new(
                    format!("fit.{}.{}", item.kind, item.id),
                    action,
                    found.is_some(),
                ));
            }
        }
        adverts
    }

    /// Moves an item from the hold onto the hull.
    pub fn fit_item(
        &self,
        ship: &mut PackedShip,
        id: ItemId,
        (at, facing): (Place, Facing),
        ledger: &mut Ledger,
    ) -> Result<(), Refusal> {
        let design = self.get(&ship.design);
        let mut frame = self.assemble(design, &self.furnish(ship, ledger).fittings);
        let (lot, item) = ship.hold.find(id).ok_or(Refusal::NotInHold)?;
        let mount = frame
            .fit(&self.items[&item.kind], at.map(usize::from), facing)
            .map_err(|_| Refusal::DoesNotFit)?;
        let fitting = Fitting::new(item.clone(), at, mount.facing);
        ship.hold.0.remove(lot);
        let condition = self.furnish(ship, ledger);
        condition.fittings.push(fitting);
        condition.is_as_designed = false;
        Ok(())
    }

    /// Moves the fitting with this number into the hold. `has_guests` says whether ships are docked
    /// in the bay at a place.
    pub fn unfit_item(
        &self,
        ship: &mut PackedShip,
        number: u16,
        has_guests: impl Fn(Place) -> bool,
        ledger: &mut Ledger,
    ) -> Result<(), Refusal> {
        let condition = self.furnish(ship, ledger);
        let mut fittings = condition.fittings.clone();
        let index = condition
            .numbering
            .find_fitting(number, fittings.len())
            .ok_or(Refusal::NotAdvertised)?;
        let bay = self.frame_of(ship).home_of(index);
        if has_guests(bay) || ship.hold.0.iter().any(|stowed| stowed.bay == bay) {
            return Err(Refusal::BayNotEmpty);
        }
        let removed = Lot::Item(fittings.remove(index).item);
        if !self.stow(&self.assemble(self.get(&ship.design), &fittings), &mut ship.hold, &removed) {
            return Err(Refusal::NoRoom);
        }
        let condition = self.furnish(ship, ledger);
        let controls = Vec::from_iter(condition.fittings.iter().map(|it| self.count_controls(it)));
        condition.numbering.remove_fitting(index, &controls);
        condition.fittings = fittings;
        condition.is_as_designed = false;
        Ok(())
    }

    fn count_controls(&self, fitting: &Fitting) -> usize {
        self.items[&fitting.item.kind].specs.iter().filter(|spec| spec.rule.is_control()).count()
    }
}
