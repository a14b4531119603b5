//! Mining, surveying and salvage.

use super::*;

/// Puts a ship beside the first asteroid, keeping pace with it, and with that asteroid as the
/// ship's target.
fn at_asteroid(design: &str, changes: &str) -> (Arena, usize) {
    let changes = format!("systems.gravity_m_s2 = 0.0\nsystems.orbit_speed_m_s = 0.001\n{changes}");
    let mut arena =
        Arena::new(&changes).with(&[(design, US, FAR), (design, NEUTRAL, far(99.0, 0.0))]);
    let bodies = arena.view(US, |view| view.bodies());
    let body = bodies.iter().position(|it| it.kind == BodyKind::Asteroid).unwrap();
    arena.put(1, bodies[body].position + Vec2::new(60.0, 0.0), Vec2::ZERO);
    assert_eq!(
        arena.attempt(1, Action::TargetBody(Some(bodies.len() as u16))),
        Some(Refusal::NotAdvertised)
    );
    assert_eq!(arena.attempt(1, Action::TargetBody(Some(body as u16))), None);
    (arena, body)
}

#[test]
fn an_asteroid_yields_ore_until_it_is_depleted_and_returns() {
    let (mut arena, body) =
        at_asteroid("miner", "systems.asteroid_hp = 1000.0\nsystems.asteroid_respawn = '5s'");
    let is_depleted = |arena: &mut Arena| arena.view(US, |view| view.bodies()[body].is_depleted);
    // The laser mines 40 hp a second, and a little less as it wears.
    assert!((25.0..25.2).contains(&arena.take(1, "switch.mining_laser").run_until(is_depleted)));
    let density: f64 = arena.at_once(|zone, context| {
        zone.layout(context).bodies[body].deposits.iter().map(|it| it.1).sum()
    });
    let mined = ["ore", "ice"].map(|ore| arena.ship(1).belongings().hold.units_of(&ore.into()));
    assert!(mined[0] + mined[1] == (2.0 * density) as u64 && density > 1.0);
    assert!(matches!(arena.events[..], [Event::AsteroidDepleted { .. }]));
    assert_eq!(arena.run_until(|it| !is_depleted(it)), 5.0);
}

#[test]
fn a_survey_reveals_to_its_owner_what_is_dense_enough() {
    let scanner = "catalog.items.scanner.behaviours = [{ scanner = { range_m = 99, duration = 2, minimum_density = 5 } }]";
    let (mut arena, body) = at_asteroid(
        "surveyor",
        &format!("{scanner}\nsystems.ores = ['ore', 'ice', 'food', 'fuel', 'parts']"),
    );
    let survey =
        |arena: &mut Arena, side| arena.view(side, |view| view.survey_of(&view.ships()[0], body));
    assert_eq!(survey(arena.run(58), US), None);
    let found = survey(arena.run(1), US).unwrap();
    assert!((1..5).contains(&found.len()) && found.iter().all(|it| it.1 >= 5.0));
    assert_eq!((survey(arena.run(99), NEUTRAL), arena.events.len()), (None, 1));
}

#[test]
fn a_wreck_drops_its_cargo_and_a_quarter_of_its_fittings_for_thirty_seconds() {
    let ships = Vec::from_iter((0..100).map(|n| ("fighter", THEM, far(0.0, 99.0 * f64::from(n)))));
    let mut arena = Arena::new("").with(&ships);
    for ship in 1..=100 {
        arena.destroy(ship);
    }
    let drops = |arena: &mut Arena| {
        Vec::from_iter(
            arena
                .zone
                .live()
                .loose_objects
                .iter()
                .map(|(at, lot)| (at.velocity.length(), matches!(lot, Lot::Item(_)))),
        )
    };
    let dropped = drops(arena.run(1));
    let items = dropped.iter().filter(|it| it.1).count();
    assert!(
        (350..450).contains(&items)
            && dropped.len() - items == 200
            && dropped.iter().all(|it| (it.0 - 25.0).abs() < 1e-9)
    );
    assert_eq!([899, 1].map(|steps| drops(arena.run(steps)).len()), [dropped.len(), 0]);
}

#[test]
fn a_tractor_stows_what_it_draws_in_if_it_fits() {
    let mut arena = Arena::new("").with(&[("miner", US, FAR)]);
    for (good, units, x) in [("parts", 20, 70.0), ("ore", 200, 70.0), ("food", 1, -70.0)] {
        arena.totals.ledger.goods_produced.put(&good.into(), units);
        let at = Waypoint { position: far(x, 10.0), velocity: Vec2::ZERO };
        arena.zone.live().loose_objects.add(
            at,
            30.0,
            Lot::Stack { good: good.into(), units },
            None,
            0,
        );
    }
    let loose = |arena: &mut Arena| arena.view(US, |view| view.loose_near(&view.ships()[0]).len());
    assert_eq!(loose(arena.run(90)), 3);
    assert_eq!(loose(arena.take(1, "switch.tractor").run(90)), 2);
    assert_eq!(arena.ship(1).belongings().hold.units_of(&"parts".into()), 20);
}

#[test]
fn the_end_of_an_order_drops_the_command_for_the_drill_and_no_other_switch() {
    let (mut arena, _) = at_asteroid("miner", "");
    let gear = arena.view(US, |view| view.gear_of(&view.ships()[0]));
    let [drill, tractor] = [Purpose::Drill, Purpose::Tractor].map(|purpose| {
        match gear.iter().find(|it| it.purpose == purpose).unwrap().action {
            Action::Switch { control, .. } => Action::Switch { control, on: true },
            other => panic!("{other:?} is no switch"),
        }
    });
    arena.command(US, 1, drill).command(US, 1, tractor).at_once(|zone, context| {
        let place = zone.live().place_of(id(1)).unwrap();
        zone.live().drop_tool_commands(place, context.designs());
    });
    let left = arena.zone.commands_of(US).unwrap();
    assert_eq!(*left, [PilotCommand { ship: id(1), action: tractor }]);
}
