//! Docking, towing, and what passes between ships.

use super::*;

fn docked(arena: &mut Arena, side: FactionId) -> Vec<(Id, Id)> {
    arena.view(side, |view| view.docked().iter().map(|it| (it.id, it.host)).collect())
}

fn carrier_and(guests: &[&str]) -> Arena {
    let beside = (0..)
        .zip(guests)
        .map(|(n, design)| (*design, US, FAR + Vec2::from_angle(f64::from(n) * 1.5) * 35.0));
    let mut arena =
        Arena::new("").with(&Vec::from_iter([("carrier", US, FAR)].into_iter().chain(beside)));
    arena.run(1);
    arena
}

#[test]
fn docking_needs_a_free_bay_that_is_large_enough_and_adds_to_the_hosts_mass() {
    let mut arena = carrier_and(&["fighter", "fighter", "fighter", "hauler"]);
    let alone = arena.ship(1).handling().forward * arena.ship(1).own_mass_kg();
    let total_kg = arena.ship(1).own_mass_kg() + 2.0 * arena.ship(2).own_mass_kg();
    for (ship, refusal) in
        [(5, Some(Refusal::NotAdvertised)), (2, None), (3, None), (4, Some(Refusal::NoBerth))]
    {
        assert_eq!(arena.command(US, ship, Action::Dock(id(1))).run(3).refusal(), refusal);
    }
    assert_eq!(docked(&mut arena, US), [(id(2), id(1)), (id(3), id(1))]);
    assert!((arena.ship(1).handling().forward * total_kg / alone - 1.0).abs() < 1e-9);
    assert_eq!(arena.attempt(2, Action::Turn(1.0)), Some(Refusal::NotAdvertised));
    assert_eq!(arena.attempt(1, Action::Dock(id(2))), Some(Refusal::NotAContact));

    arena.take(2, "undock");
    assert!(
        arena.zone.live().scene().contacts().is_empty()
            && (arena.motion(2).position - FAR).length() < 80.0
    );
}

#[test]
fn a_cleared_ship_gets_a_destination_and_docks_within_25_m() {
    let mut arena = carrier_and(&["fighter"]);
    let radii = arena.ship(1).frame().radius_m() + arena.ship(2).frame().radius_m();
    arena.put(2, far(radii + 25.1, 0.0), Vec2::ZERO).take(2, "dock.101").run(9);
    let destination = arena.view(US, |view| view.ships()[1].destination.unwrap().position);
    assert!((destination - far(radii + 5.0, 0.0)).length() < 1e-6);
    assert_eq!(docked(arena.put(2, far(radii + 24.9, 0.0), Vec2::ZERO).run(1), US).len(), 1);
}

#[test]
fn security_raises_the_standing_that_docking_needs() {
    for (security, expected) in [("open", None), ("secure", Some(Refusal::NoClearance))] {
        let changes = format!("stations = {{ security = '{security}', security_radius_m = 1e6 }}");
        let mut arena = Arena::new(&changes)
            .with_station()
            .with(&[("carrier", US, FAR), ("fighter", NEUTRAL, far(30.0, 0.0))]);
        let adverts = arena.run(30).view(NEUTRAL, |view| view.actions_of(id(2)));
        assert_eq!(
            adverts.iter().find(|it| it.id == "dock.101").unwrap().is_available,
            expected.is_none()
        );
        assert_eq!(arena.command(NEUTRAL, 2, Action::Dock(id(1))).run(3).refusal(), expected);
        assert_eq!(docked(&mut arena, NEUTRAL).len(), usize::from(expected.is_none()));
    }
}

#[test]
fn a_docked_ship_passes_cargo_and_refits_and_a_flying_one_cannot_fit() {
    let mut arena = carrier_and(&["fighter"]);
    let slugs = |arena: &mut Arena| arena.ship(1).belongings().hold.units_of(&"slugs".into());
    assert_eq!(arena.attempt(2, Action::Unfit { fitting: 0 }), Some(Refusal::NotAdvertised));
    assert_eq!(
        (arena.attempt(2, Action::Transfer { lot: 0, units: 5, to: id(1) }), slugs(&mut arena)),
        (None, 5)
    );
    assert!(arena.view(US, |view| [1, 2].iter().all(|&it| !view.cargo_of(id(it)).is_empty())));
    let transfer = Action::Transfer { lot: 0, units: 20, to: id(1) };
    assert_eq!(
        arena.put(2, far(99.0, 0.0), Vec2::ZERO).attempt(2, transfer),
        Some(Refusal::TooFar)
    );
    arena.put(2, far(30.0, 0.0), Vec2::ZERO).take(2, "dock").run(2);
    assert_eq!((arena.attempt(2, transfer), slugs(&mut arena)), (None, 25));

    let gun = arena.view(US, |view| view.equipment_of(id(2))[13].fitting.clone());
    arena
        .take(2, "unfit.13")
        .take(2, "transfer.1.101")
        .take(1, "transfer.1.102")
        .take(2, "fit.autocannon")
        .take(2, "undock");
    assert_eq!(arena.ship(2).belongings().fittings.last(), Some(&gun));
}

#[test]
fn a_ship_that_is_killed_as_it_arrives_does_not_dock() {
    let mut arena = carrier_and(&["fighter"]);
    arena.take(2, "dock").destroy(2).run(1);
    assert!(matches!(arena.events[..], [Event::Destroyed { .. }]));
}

#[test]
fn ships_at_one_point_are_parted_as_the_zone_goes_live() {
    let mut arena = Arena::new("").with(&[("fighter", US, FAR); 30]);
    assert_eq!(arena.run(1).zone.live().scene().contacts(), []);
}

#[test]
fn a_host_that_is_no_longer_a_contact_is_no_destination() {
    let mut arena =
        Arena::new("").with(&[("fighter", US, FAR), ("carrier", NEUTRAL, far(99.0, 0.0))]);
    let has_destination =
        |arena: &mut Arena| arena.view(US, |view| view.ships()[0].destination.is_some());
    assert!(has_destination(arena.run(30).take(1, "dock").run(2)));
    assert!(!has_destination(arena.put(2, far(9000.0, 0.0), Vec2::ZERO).run(200)));
}

#[test]
fn a_hosts_death_releases_its_guests() {
    let mut arena = carrier_and(&["fighter"]);
    arena.take(2, "dock").run(2).destroy(1).run(1);
    assert!(matches!(
        arena.events[..],
        [Event::Docked { .. }, Event::Destroyed { .. }, Event::Undocked { .. }]
    ));
    assert_eq!(arena.motion(2).position, FAR);
}

#[test]
fn a_towed_station_stays_active_and_is_released_onto_a_new_orbit() {
    let mut arena = Arena::new("systems.gravity_m_s2 = 0.0")
        .with_station()
        .with(&[("tug", US, FAR), ("hauler", THEM, far(0.0, 300.0))]);
    assert_eq!(arena.attempt(1, Action::Tow(Some(id(0)))), Some(Refusal::TooFar));
    let start = arena.motion(0).position;
    let alone = arena.ship(1).handling().forward;
    arena
        .put(1, start + Vec2::new(40.0, 0.0), Vec2::ZERO)
        .take(1, "tow.100")
        .put(1, FAR, Vec2::new(9.0, 0.0))
        .run(150);
    assert_eq!(arena.motion(0), arena.motion(1));
    assert!(
        arena.ship(1).handling().forward < alone / 4.0 && arena.ship(0).track_table.has_contact(2)
    );

    let released_at = arena.motion(0).position;
    let later = arena.take(1, "tow.release").run(300).motion(0).position;
    assert!(
        (later.length() - released_at.length()).abs() < 0.01
            && ((later - released_at).length() - 40.0).abs() < 1.0
    );
}

#[test]
fn a_tow_is_refused_if_it_makes_a_cycle_and_ends_with_the_tug() {
    let ships = [
        ("tug", US, FAR),
        ("tug", US, far(30.0, 0.0)),
        ("fighter", US, far(0.0, 30.0)),
        ("tug", THEM, far(-30.0, 0.0)),
    ];
    let mut arena = Arena::new("").with(&ships);
    for (tug, towed, refusal) in [
        (3, 1, Some(Refusal::NotAdvertised)),
        (1, 4, Some(Refusal::NotYourShip)),
        (1, 2, None),
        (2, 1, Some(Refusal::Entangled)),
        (2, 2, Some(Refusal::Entangled)),
        (2, 3, None),
    ] {
        assert_eq!(arena.attempt(tug, Action::Tow(Some(id(towed)))), refusal, "{tug} tows {towed}");
    }
    arena.destroy(1).run(2);
    assert_eq!(
        arena.view(US, |view| Vec::from_iter(view.ships().iter().map(|it| it.is_carried))),
        [false, true]
    );
    let weak = "catalog.items.tow_hook.behaviours = [{ tow_hook = { most_kg = 5000 } }]";
    assert_eq!(
        Arena::new(weak).with(&ships).attempt(1, Action::Tow(Some(id(3)))),
        Some(Refusal::TooHeavy)
    );
}

#[test]
fn a_docked_ship_is_too_far_to_tow() {
    let mut arena =
        Arena::new("").with_station().with(&[("fighter", US, FAR), ("tug", US, far(99.0, 0.0))]);
    let beside = arena.motion(0).position + Vec2::new(40.0, 0.0);
    arena.put(1, beside, Vec2::ZERO).take(1, "dock.100").run(2);
    assert_eq!(docked(&mut arena, US), [(id(1), id(0))]);
    assert_eq!(arena.attempt(2, Action::Tow(Some(id(1)))), Some(Refusal::TooFar));
}

#[test]
fn a_destroyed_station_takes_no_ship_until_it_is_rebuilt() {
    let mut arena =
        Arena::new("stations.rebuild_time = '2s'").with_station().with(&[("fighter", US, FAR)]);
    arena.take(1, "dock.100").run(2).destroy(0).run(3);
    assert_eq!(
        (arena.refusal(), arena.totals.ledger.ships_destroyed.count),
        (Some(Refusal::Lapsed), 0)
    );
    let beside = arena.run(60).motion(99).position + Vec2::new(40.0, 0.0);
    assert_eq!(
        docked(arena.put(1, beside, Vec2::ZERO).take(1, "dock.199").run(2), US),
        [(id(1), id(99))]
    );
}

#[test]
fn a_side_sees_the_cargo_of_its_own_ships_only() {
    let mut arena = Arena::new("").with(&[("fighter", US, FAR), ("fighter", THEM, far(99.0, 0.0))]);
    let seen = arena.run(9).view(US, |view| [1, 2].map(|it| !view.cargo_of(id(it)).is_empty()));
    assert_eq!(seen, [true, false]);
}
