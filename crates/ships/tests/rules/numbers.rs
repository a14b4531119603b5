//! The numbers by which actions name fittings, controls and lots, as in `docs/ships.md`.

use orrery_kernel::codec::{from_saved, to_saved};
use orrery_model::{Action, Facing, Hold, Ledger, Lot, Numbering, PackedShip, Refusal, Stowed};
use orrery_ships::{Designs, Ship};

use crate::rig::*;

const SWITCH: &str = "{ switch = {} }";
const TWO_SWITCHES: &str = "{ switch = {} }, { switch = {} }";

/// The ship's fittings are `i0` to `i3`. Its controls 0 and 1 are on `i1`, 2 on `i2`, and 3 on `i3`.
fn switchboard() -> (Designs, PackedShip) {
    (compile(&catalog(&[BAY, TWO_SWITCHES, SWITCH, SWITCH], ""), 30).unwrap(), packed())
}

fn unfit(designs: &Designs, ship: &mut PackedShip, number: u16) -> Result<(), Refusal> {
    designs.unfit_item(ship, number, |_| false, &mut Ledger::default())
}

fn fit_first_lot(designs: &Designs, ship: &mut PackedShip) {
    let adverts = designs.refits(ship, |_| false);
    let fit = adverts.iter().find(|advert| advert.id.starts_with("fit.")).unwrap();
    let Action::Fit { item, at, facing } = fit.action else { panic!("it fits an item") };
    designs.fit_item(ship, item, (at, facing), &mut Ledger::default()).unwrap();
}

fn fittings(designs: &Designs, ship: &PackedShip) -> Vec<String> {
    let equipment = designs.equipment_of(ship);
    equipment.iter().map(|it| format!("{} {}", it.number, it.fitting.item.kind)).collect()
}

#[test]
fn unfits_from_one_view_hit_what_they_named_and_a_repeat_is_refused() {
    let (designs, mut ship) = switchboard();
    assert_eq!(unfit(&designs, &mut ship, 1), Ok(()));
    assert_eq!(unfit(&designs, &mut ship, 1), Err(Refusal::NotAdvertised));
    assert_eq!(unfit(&designs, &mut ship, 2), Ok(()));
    assert_eq!(fittings(&designs, &ship), ["0 i0", "3 i3"]);
    let adverts = designs.refits(&ship, |_| false);
    assert_eq!(adverts[1].action, Action::Unfit { fitting: 3 });
}

#[test]
fn the_number_of_the_last_fitting_is_not_given_to_the_next() {
    let (designs, mut ship) = switchboard();
    unfit(&designs, &mut ship, 3).unwrap();
    fit_first_lot(&designs, &mut ship);
    assert_eq!(fittings(&designs, &ship), ["0 i0", "1 i1", "2 i2", "4 i3"]);
    assert_eq!(unfit(&designs, &mut ship, 3), Err(Refusal::NotAdvertised));
}

#[test]
fn fittings_and_controls_keep_their_numbers_in_flight_and_through_a_save() {
    let (designs, mut packed) = switchboard();
    unfit(&designs, &mut packed, 1).unwrap();
    fit_first_lot(&designs, &mut packed);
    let launch = |packed| Ship::activate(packed, &designs, &mut Ledger::default());
    let mut ship: Ship = from_saved(&to_saved(&launch(launch(packed).deactivate()))).unwrap();
    ship.rig(&designs);

    let stale = [
        Action::Switch { control: 0, on: true },
        Action::Enable { fitting: 1, on: false },
        Action::Override { fitting: 1, on: true },
    ];
    for action in stale {
        assert_eq!(ship.obey(action, 1.0), Err(Refusal::NotAdvertised));
    }
    ship.obey(Action::Switch { control: 2, on: true }, 1.0).unwrap();
    ship.obey(Action::Enable { fitting: 2, on: false }, 1.0).unwrap();
    let settings = ship.adverts(None, &designs).into_iter().filter_map(|it| match it.action {
        Action::Switch { on, .. } | Action::Enable { on, .. } => Some(format!("{} {on}", it.id)),
        _ => None,
    });
    let expected = [
        "switch.i2.2 true",
        "switch.i3.3 false",
        "switch.i1.4 false",
        "switch.i1.5 false",
        "enable.0 true",
        "enable.2 false",
        "enable.3 true",
        "enable.4 true",
    ];
    assert_eq!(Vec::from_iter(settings), expected);
}

#[test]
fn a_lot_keeps_its_number_and_an_emptied_hold_does_not_start_again() {
    let (designs, ship) = switchboard();
    let frame = designs.frame_of(&ship);
    let mut hold = Hold::default();
    let stow = |hold: &mut Hold, good: &str, units| {
        assert!(designs.stow(&frame, hold, &Lot::Stack { good: good.into(), units }));
        Vec::from_iter(hold.0.iter().map(|stowed| stowed.number))
    };
    assert_eq!(stow(&mut hold, "ore", 10), [0, 1]);
    assert_eq!(stow(&mut hold, "ice", 1), [0, 1, 2]);
    assert!(hold.take(&"ore".into(), 10).is_some());
    assert_eq!(stow(&mut hold, "ice", 1), [2]);
    assert!(hold.take(&"ice".into(), 2).is_some());
    assert_eq!(stow(&mut hold, "ore", 1), [3]);
}

#[test]
fn numbers_that_run_out_start_again_and_skip_those_in_use() {
    let ore =
        Stowed::new(Lot::Stack { good: "ore".into(), units: 1 }, [0, 0], [0, 0], Facing::Left);
    let mut hold = Hold::default();
    let mut numbering = Numbering::default();
    hold.push(ore.clone());
    for _ in 1..=u16::MAX {
        hold.push(ore.clone());
        hold.0.pop();
        numbering.remove_fitting(1, &[1, 1]);
    }
    hold.push(ore);
    assert!(hold.0.iter().map(|stowed| stowed.number).eq([0, 1]));
    assert!(numbering.fittings().take(2).eq([0, 1]));
    assert!(numbering.controls().take(2).eq([0, 1]));
}
