//! A ship from the inside, for whoever may look.

use orrery_model::sight::{ContactScan, PowerView, ShipView};
use orrery_model::{Condition, Hold, PackedShip};

use crate::{Designs, Frame, Ship, Track};

/// Builds a ship's view, without what only its zone knows: contacts, adverts and loose lots.
fn ship_view(
    frame: &Frame,
    condition: Condition,
    hold: &Hold,
    runs: impl Fn(usize) -> bool,
) -> ShipView {
    let hull = &frame.hull;
    let Condition { hull_hp, armour_hp, kelvin, fittings, numbering, .. } = condition;
    let cells =
        hull.shape.cells.iter().enumerate().map(|(cell, &at)| (at, kelvin[cell], armour_hp[cell]));
    let mounted = fittings.into_iter().zip(&frame.mounts).enumerate();
    ShipView {
        cells: cells.collect(),
        hull_hp: [hull_hp, hull.durability_hp],
        power: None,
        fittings: mounted
            .map(|(item, (fitting, mount))| (fitting, mount.cells.clone(), runs(item)))
            .collect(),
        numbering,
        cargo: hold.0.iter().map(|stowed| (stowed.number, stowed.lot.clone())).collect(),
        contacts: Vec::new(),
        adverts: Vec::new(),
        loose: Vec::new(),
    }
}

impl Designs {
    pub fn ship_view_of(&self, ship: &PackedShip) -> ShipView {
        let mut ship = ship.clone();
        let condition = self.furnish(&mut ship, &mut Default::default()).clone();
        ship_view(&self.frame_of(&ship), condition, &ship.hold, |_| false)
    }

    /// The share of a ship's hull durability that is left.
    pub fn hull_of(&self, ship: &PackedShip) -> f64 {
        let whole = self.get(&ship.design).frame().hull.durability_hp;
        ship.condition.as_ref().map_or(1.0, |it| it.hull_hp / whole)
    }
}

impl Ship {
    /// What an observer with this track of the ship knows of it.
    pub fn scan_by(&self, track: Track) -> ContactScan {
        let cells = self.frame().hull.shape.cells.iter().copied();
        let armour = cells.zip(self.armour_hp().iter().copied());
        let kinds = self.belongings().fittings.iter().map(|it| it.item.kind.clone());
        ContactScan {
            contact: self.id,
            information: track.information,
            armour: track.shows_armour().then(|| armour.collect()),
            fittings: track.shows_fittings().then(|| kinds.collect()),
        }
    }

    pub fn ship_view(&self, designs: &Designs) -> ShipView {
        let equipment = self.equipment();
        let packed = self.clone().deactivate();
        let condition = *packed.condition.expect("it has been flown");
        let (output_w, capacity_j) = self.power_ratings();
        let [_, _, charge_j] = self.vitals();
        let power = PowerView {
            charge_j,
            capacity_j,
            output_w,
            drawn_w: self.meter().drawn_j / designs.dt,
        };
        ShipView {
            power: Some(power),
            ..ship_view(self.frame(), condition, &packed.hold, |item| equipment[item].is_running)
        }
    }
}
