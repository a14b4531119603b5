//! What a packed ship can do as it is, and what mending it costs.

use orrery_kernel::Id;
use orrery_model::{FactionId, Item, Ledger, PackedShip};
use orrery_ships::{Designs, Ship};

use crate::rig::{assert_near, compile};

fn default_ship(design: &str) -> (Designs, PackedShip) {
    let file: toml::Table = include_str!("../../../../config/catalog.toml").parse().unwrap();
    let designs = compile(&toml::to_string(&file["catalog"]).unwrap(), 30).unwrap();
    let mut ship = PackedShip::new(Id::root(1), design.into(), FactionId(0), None);
    designs.furnish(&mut ship, &mut Ledger::default());
    (designs, ship)
}

fn items<'a>(ship: &'a mut PackedShip, kind: &'a str) -> impl Iterator<Item = &'a mut Item> {
    let fittings = ship.condition.iter_mut().flat_map(|it| &mut it.fittings);
    fittings.map(|it| &mut it.item).filter(move |item| &*item.kind == kind)
}

#[test]
fn a_ship_fights_with_the_guns_and_the_rounds_that_it_has() {
    let (designs, mut ship) = default_ship("fighter");
    let whole = designs.get(&ship.design).rating.damage_hp_s;
    let share = |ship: &PackedShip| {
        let flying = Ship::activate(ship.clone(), &designs, &mut Ledger::default());
        let (damage_hp_s, _) = designs.might_of(ship);
        assert_eq!([designs.is_armed(ship), flying.is_armed(&designs)], [damage_hp_s > 0.0; 2]);
        damage_hp_s / whole
    };
    assert_near(share(&ship), 1.0);
    items(&mut ship, "autocannon").next().unwrap().durability_hp = 0.0;
    assert_near(share(&ship), 0.5);

    items(&mut ship, "autocannon").last().unwrap().fired = vec![150];
    assert_near(share(&ship), 0.5);
    ship.hold.0.clear();
    assert_near(share(&ship), 0.5 * 0.25);
    items(&mut ship, "autocannon").last().unwrap().fired = vec![200];
    assert_near(share(&ship), 0.0);
}

#[test]
fn a_ship_endures_by_the_armour_and_the_hull_that_it_has() {
    let (designs, mut ship) = default_ship("fighter");
    assert_near(designs.might_of(&ship).1, designs.get(&ship.design).rating.endurance_hp);
    let condition = ship.condition.as_mut().unwrap();
    condition.armour_hp.fill(0.0);
    condition.hull_hp /= 2.0;
    let hull_hp = condition.hull_hp;
    assert_near(designs.might_of(&ship).1, hull_hp);
}

#[test]
fn a_ship_flies_and_mines_with_the_fittings_that_work() {
    let (designs, mut ship) = default_ship("miner");
    let whole = designs.handling_of(&ship, 0.0).forward;
    items(&mut ship, "main_drive").next().unwrap().durability_hp = 0.0;
    assert!(designs.handling_of(&ship, 0.0).forward < 0.9 * whole);
    assert!(designs.rating_of(&ship).tools.drill.is_some());

    items(&mut ship, "mining_laser").next().unwrap().durability_hp = 0.0;
    assert!(designs.rating_of(&ship).tools.drill.is_none());
    ship.condition.as_mut().unwrap().kelvin.fill(2000.0);
    assert!(designs.has_drive(&ship), "heat is frozen off screen, and must not cripple for good");
}

#[test]
fn the_least_damage_costs_a_credit_to_mend_and_none_costs_nothing() {
    let (designs, mut ship) = default_ship("fighter");
    assert_eq!(designs.price_of_service(&ship, 0.5, 1.0), 0);
    ship.condition.as_mut().unwrap().hull_hp -= 0.001;
    assert_eq!(designs.price_of_service(&ship, 0.5, 1.0), 1);
}
