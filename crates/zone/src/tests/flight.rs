//! The default designs, flown.

use super::*;

#[test]
fn top_speed_and_turning_are_the_same_at_any_tick_rate() {
    let dragged = "catalog.hulls.dart.drag_per_s = 0.5";
    for (design, changes) in
        [("fighter", ""), ("fighter", dragged), ("surveyor", ""), ("hauler", "")]
    {
        let measured = [15, 30, 60].map(|hz| {
            let mut arena =
                Arena::new(&format!("tick_rate = {hz}\n{changes}")).with(&[(design, US, FAR)]);
            let speed = arena
                .command(US, 1, Action::Move(Vec2::new(1.0, 0.0)))
                .run(40 * hz)
                .motion(1)
                .velocity
                .length();
            arena
                .command(US, 1, Action::Move(Vec2::ZERO))
                .command(US, 1, Action::Turn(1.0))
                .run(hz);
            [speed, arena.view(US, |view| view.ships()[0].facing.angle())]
        });
        for (slow, fast) in measured[0].into_iter().zip(measured[2]) {
            assert!(
                (slow / fast - 1.0).abs() < 0.02 && fast > 0.5,
                "{design} {changes}: {measured:?}"
            );
        }
    }
}

#[test]
fn every_ship_of_the_catalog_lives_through_a_long_rest_and_a_long_burn() {
    let mut arena = Arena::new("tick_rate = 5");
    let names = Vec::from_iter(arena.rules.designs.names().map(|name| name.to_string()));
    let ships = Vec::from_iter(
        (0..).zip(&names).map(|(n, name)| (&**name, US, far(0.0, 99.0 * f64::from(n)))),
    );
    arena = arena.with(&ships);
    arena.run(5 * 900);
    for ship in 1..=ships.len() as u32 {
        arena.command(US, ship, Action::Move(Vec2::new(1.0, 0.0)));
    }
    assert_eq!(arena.run(5 * 900).events, []);
    assert!(arena.zone.live().ships.iter().flat_map(Ship::equipment).all(|it| it.is_running));
}

#[test]
fn the_doctrine_kills_with_every_kind_of_weapon() {
    for (design, weapon) in [
        ("jet_dart", "autocannon"),
        ("jet_dart", "beam_laser"),
        ("jet_dart", "flak_cannon"),
        ("jet_dart", "marksman_laser"),
        ("armless", "railgun"),
        ("armless", "missile_rack"),
        ("armless", "torpedo_tube"),
    ] {
        let changes = format!(
            "brain = 'doctrine.v1'
             catalog.designs.armless = {{ extends = 'tug', fittings = [{{ item = 'locker', at = [2, 4] }}] }}
             catalog.designs.test = {{ extends = '{design}', fittings = [{{ item = '{weapon}', at = [1, 2] }}], stores = {{ slugs = 5, missiles = 6 }} }}
             catalog.hulls.barge.durability_hp = 300"
        );
        println!("{weapon}");
        let mut arena =
            Arena::new(&changes).with(&[("test", US, FAR), ("hauler", THEM, far(500.0, 100.0))]);
        arena.zone.live().rally = far(400.0, 0.0);
        arena.run_until(|it| {
            it.events
                .iter()
                .any(|event| matches!(event, Event::Destroyed { by, .. } if *by == Some(id(1))))
        });
        assert_eq!(arena.totals.activity.commands_rejected, 0);
    }
}

#[test]
fn a_guided_missile_follows_the_aim_as_it_moves() {
    let hits = |turns_away: bool| {
        let mut arena =
            Arena::new("").with(&[("lancer", US, FAR), ("outpost", THEM, far(500.0, 300.0))]);
        arena
            .command(US, 1, Action::Aim(Vec2::new(500.0, 300.0)))
            .command(US, 1, Action::Fire { group: 1, held: true })
            .run(30);
        if turns_away {
            arena.command(US, 1, Action::Aim(Vec2::new(500.0, -300.0)));
        }
        (arena.run(300).totals.activity.hits, arena.zone.shots_in_flight())
    };
    assert_eq!([hits(false), hits(true)], [(1, 0), (0, 0)]);
}

#[test]
fn an_afterburner_lifts_the_cap_a_keel_turns_the_course_and_a_consumable_is_used_up() {
    let mut arena = Arena::new("").with(&[("interceptor", US, FAR)]);
    arena.command(US, 1, Action::Move(Vec2::new(1.0, 0.0))).run(300);
    assert_eq!(arena.motion(1).velocity.length().round(), 120.0);
    assert_eq!(
        arena.take(1, "switch.afterburner").run(150).motion(1).velocity.length().round(),
        180.0
    );
    arena
        .command(US, 1, Action::Move(Vec2::ZERO))
        .put(1, FAR, Vec2::new(0.0, 50.0))
        .take(1, "switch.keel")
        .run(150);
    assert!(arena.motion(1).velocity.direction().x > 0.99);
    let heat = |arena: &mut Arena| arena.ship(1).cell_temperatures().iter().sum::<f64>() / 40.0;
    let before = heat(arena.take(1, "switch.afterburner"));
    assert!(heat(arena.take(1, "consume.coolant").run(300)) < before - 10.0);
    assert_eq!(arena.totals.ledger.items_destroyed.count, 1);
}

#[test]
fn a_switch_that_slows_a_ship_is_no_afterburner() {
    for (change, is_afterburner) in [
        ("multiply = 1.5", true),
        ("add = 9", true),
        ("multiply = 0.5", false),
        ("add = -9", false),
    ] {
        let modifier = format!("{{ behaviour = 'thruster', stat = 'thrust_n', {change} }}");
        let item = format!(
            "catalog.items.afterburner.behaviours = [{{ switch = {{}} }}, {{ modifier = {modifier} }}]"
        );
        let mut arena = Arena::new(&item).with(&[("interceptor", US, FAR)]);
        let gear = arena.view(US, |view| view.gear_of(&view.ships()[0]));
        let has_one = gear.iter().any(|it| it.purpose == Purpose::Afterburner);
        assert_eq!(has_one, is_afterburner, "{change}");
    }
}
