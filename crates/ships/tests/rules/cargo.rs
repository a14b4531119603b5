//! Stowing, transfers and refits.

use orrery_model::{Facing, Hold, Ledger, Lot, PackedShip, Refusal};
use orrery_ships::{Designs, Ship};

use crate::rig::*;

const ROD: &str = "items.rod = { mass_kg = 7, durability_hp = 9, shape = ['#', '#', '#'] }\n";

fn furnished(items: &[&str], rest: &str) -> (Designs, PackedShip) {
    let designs = compile(&catalog(items, &format!("{ROD}{rest}")), 30).unwrap();
    let mut ship = packed();
    designs.furnish(&mut ship, &mut Ledger::default());
    (designs, ship)
}

fn ore(units: u64) -> Lot {
    Lot::Stack { good: "ore".into(), units }
}

fn layout(hold: &Hold) -> Vec<([u8; 2], Facing, u64)> {
    let units = |lot: &Lot| if let Lot::Stack { units, .. } = lot { *units } else { 0 };
    hold.0.iter().map(|it| (it.at, it.facing, units(&it.lot))).collect()
}

#[test]
fn goods_top_up_stacks_and_then_take_the_first_fit_by_row_column_and_turn() {
    let (designs, mut ship) = furnished(&[BAY], "designs.d.stores = { ore = 2, rod = 1 }");
    let frame = designs.frame_of(&ship);
    assert!(designs.stow(&frame, &mut ship.hold, &ore(9)));
    let expected = [
        ([0, 0], Facing::Forward, 5),
        ([0, 1], Facing::Left, 0),
        ([1, 0], Facing::Forward, 5),
        ([2, 0], Facing::Forward, 1),
    ];
    assert!(!designs.stow(&frame, &mut ship.hold, &ore(5)), "there is room for only 4");
    assert_eq!(layout(&ship.hold), expected);
    assert_eq!(designs.mass_of(&ship), 2500.0 + 110.0 + 7.0);
}

#[test]
fn a_transfer_succeeds_whole_or_changes_nothing() {
    let (designs, ship) = furnished(&[BAY], "designs.d.stores = { ore = 12, rod = 1 }");
    let frame = designs.frame_of(&ship);
    let mut from = ship.hold.clone();
    let mut to = ship.hold.clone();
    for ((lot, units), why) in [
        ((0, 4), Refusal::NoRoom),
        ((3, 1), Refusal::NoRoom),
        ((2, 3), Refusal::NotInHold),
        ((0, 0), Refusal::NotInHold),
        ((4, 1), Refusal::NotInHold),
    ] {
        assert_eq!(designs.transfer(&mut from, lot, units, &frame, &mut to), Err(why));
    }
    assert!(from == ship.hold && to == ship.hold);
    designs.transfer(&mut from, 0, 3, &frame, &mut to).unwrap();
    assert_eq!([&from, &to].map(|hold| hold.units_of(&"ore".into())), [9, 15]);
}

#[test]
fn an_item_stays_itself_through_a_refit_and_only_empty_bays_come_off() {
    let (designs, mut ship) =
        furnished(&[BAY, "{ visibility = { visibility = 1 } }"], "designs.d.stores.rod = 1");
    let ledger = &mut Ledger::default();
    let Lot::Item(rod) = ship.hold.0[0].lot.clone() else { panic!("it is the rod") };
    let before = ship.clone();
    assert_eq!(designs.unfit_item(&mut ship, 0, |_| false, ledger), Err(Refusal::BayNotEmpty));
    for at in [([0, 1], Facing::Forward), ([1, 2], Facing::Left), ([200, 200], Facing::Left)] {
        assert_eq!(designs.fit_item(&mut ship, rod.id, at, ledger), Err(Refusal::DoesNotFit));
    }
    assert_eq!(ship, before);
    designs.fit_item(&mut ship, rod.id, ([1, 3], Facing::Left), ledger).unwrap();
    assert_eq!(designs.unfit_item(&mut ship, 0, |_| false, ledger), Err(Refusal::NoRoom));
    designs.unfit_item(&mut ship, 1, |_| false, ledger).unwrap();

    let flying = Ship::activate(ship, &designs, ledger);
    assert_eq!((flying.own_mass_kg(), &flying.equipment()[1].fitting.item), (2507.0, &rod));
    assert_eq!(
        flying.deactivate().hold.0[0].lot,
        Lot::Item(before.condition.unwrap().fittings[1].item.clone())
    );
}
