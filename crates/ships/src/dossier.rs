//! A ship from the inside, for whoever may look.

use orrery_model::sight::{Dossier, Power};
use orrery_model::{Condition, Hold, PackedShip};

use crate::{Designs, Frame, Ship};

/// Without what only its zone knows: contacts, adverts and loose lots.
fn dossier(
    frame: &Frame,
    condition: Condition,
    hold: &Hold,
    runs: impl Fn(usize) -> bool,
) -> Dossier {
    let (hull, Condition { hull_hp, armour_hp, kelvin, fittings, .. }) = (&frame.hull, condition);
    let cells =
        hull.shape.cells.iter().enumerate().map(|(cell, &at)| (at, kelvin[cell], armour_hp[cell]));
    let mounted = fittings.into_iter().zip(&frame.mounts).enumerate();
    Dossier {
        cells: cells.collect(),
        hull_hp: [hull_hp, hull.durability_hp],
        power: None,
        fittings: mounted
            .map(|(item, (fitting, mount))| (fitting, mount.cells.clone(), runs(item)))
            .collect(),
        cargo: hold.lots().cloned().collect(),
        contacts: Vec::new(),
        adverts: Vec::new(),
        loose: Vec::new(),
    }
}

impl Designs {
    pub fn dossier_of(&self, ship: &PackedShip) -> Dossier {
        let mut ship = ship.clone();
        let condition = self.furnish(&mut ship, &mut Default::default()).clone();
        dossier(&self.frame_of(&ship), condition, &ship.hold, |_| false)
    }

    /// The share of its hull's durability that is left.
    pub fn hull_of(&self, ship: &PackedShip) -> f64 {
        let whole = self.get(&ship.design).frame().hull.durability_hp;
        ship.condition.as_ref().map_or(1.0, |it| it.hull_hp / whole)
    }
}

impl Ship {
    pub fn dossier(&self, designs: &Designs) -> Dossier {
        let (equipment, packed) = (self.equipment(), self.clone().deactivate());
        let condition = *packed.condition.expect("it has been flown");
        let ((output_w, capacity_j), [_, _, charge_j]) = (self.power_ratings(), self.vitals());
        let power =
            Power { charge_j, capacity_j, output_w, drawn_w: self.meter().drawn_j / designs.dt };
        Dossier {
            power: Some(power),
            ..dossier(self.frame(), condition, &packed.hold, |item| equipment[item].is_running)
        }
    }
}
