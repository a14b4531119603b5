//! Each phase alone, and with its neighbour.

use super::*;

fn facing_fighters(changes: &str) -> Arena {
    let mut arena = Arena::new(changes)
        .with(&[("fighter", US, far(0.0, 0.0)), ("fighter", THEM, far(100.0, 0.0))]);
    arena.command(US, 1, Action::Fire { group: 0, held: true });
    arena
}

fn is_held(arena: &mut Arena) -> bool {
    arena.view(US, |view| view.weapons_of(&view.ships()[0])[0].is_held)
}

#[test]
fn commands_set_controls_and_a_side_commands_only_its_own() {
    let mut arena = facing_fighters("");
    assert!(!is_held(&mut arena));
    arena.command(THEM, 1, Action::Fire { group: 0, held: false });
    arena.at_once(|zone, context| zone.apply_commands(context));
    assert!(is_held(&mut arena) && arena.totals.activity.commands_rejected == 1);
    arena.at_once(|zone, context| zone.run_brains(context));
    assert_eq!(arena.refusal(), Some(Refusal::NotYourShip));
}

#[test]
fn a_disabled_item_stops_only_when_equipment_runs() {
    let mut arena = facing_fighters("");
    let runs = |arena: &mut Arena| arena.ship(1).equipment()[1].is_running;
    arena
        .command(US, 1, Action::Enable { fitting: 1, on: false })
        .at_once(|zone, context| zone.apply_commands(context));
    assert!(runs(&mut arena));
    arena.at_once(|zone, context| zone.run_equipment(context));
    assert!(!runs(&mut arena));
}

#[test]
fn equipment_launches_and_pushes_physics_moves_and_only_then_do_hits_count() {
    let mut arena = facing_fighters("");
    arena.command(US, 1, Action::Move(Vec2::new(1.0, 0.0))).at_once(|zone, context| {
        zone.apply_commands(context);
        zone.run_equipment(context);
    });
    assert_eq!((arena.zone.shots_in_flight(), arena.motion(1).velocity), (2, Vec2::ZERO));
    for _ in 0..5 {
        arena.at_once(|zone, context| zone.live().step_physics(context));
    }
    let armour = arena.ship(2).armour_hp().to_vec();
    assert!(
        arena.motion(1).velocity.x > 0.0
            && arena.zone.shots_in_flight() == 0
            && arena.totals.activity.hits == 0
    );
    arena.at_once(|zone, context| zone.interpret_physics(context));
    assert!(arena.ship(2).armour_hp() != armour && arena.totals.activity.hits == 2);
}

#[test]
fn what_equipment_emits_shows_once_it_is_settled_and_is_sensed_after_that() {
    let mut arena = facing_fighters("");
    let sense = |arena: &mut Arena| {
        for _ in 0..30 {
            arena.at_once(|zone, context| zone.update_sensors(context));
        }
    };
    arena.at_once(|zone, context| zone.run_equipment(context));
    sense(&mut arena);
    assert_eq!((arena.ship(1).visibility(), arena.contacts(THEM)), (0.0, vec![]));
    arena.at_once(|zone, context| zone.live().settle_energy_and_heat(context));
    assert!(arena.ship(1).visibility() > 55.0 && arena.ship(1).charge_j() > 0.0);
    sense(&mut arena);
    assert_eq!(arena.contacts(THEM), [1]);
}

#[test]
fn a_death_is_resolved_once_before_the_views_and_ends_the_contact() {
    let mut arena = facing_fighters("");
    assert_eq!(arena.run(30).attempt(1, Action::Target(Some(id(2)))), None);
    arena.destroy(2);
    for _ in 0..2 {
        arena.at_once(|zone, context| zone.resolve_deaths(context));
    }
    assert!(
        matches!(arena.events[..], [Event::Destroyed { cause: Death::Hull, by, .. }] if by == Some(id(77)))
    );
    arena.at_once(|zone, context| zone.run_brains(context));
    assert_eq!(NOTICES.take(), [Notice::ContactLost { ship: id(1), contact: id(2) }]);
    assert_eq!(arena.view(US, |view| view.ships()[0].target), None);
}

#[test]
fn a_brains_commands_wait_for_the_next_step() {
    let mut arena = Arena::new("brain = 'doctrine.v1'").with(&[("fighter", US, FAR)]);
    assert_eq!(arena.run(1).motion(1).velocity, Vec2::ZERO);
    assert!(arena.run(1).motion(1).velocity.x > 0.0);
}

#[test]
fn two_ships_can_kill_each_other() {
    let changes = "catalog.hulls.dart = { durability_hp = 1, armour_hp = 0 }
        catalog.items.beam_laser.behaviours = [{ constant_weapon = { damage_hp_s = 1e9, range_m = 200 } }]
        catalog.designs.turret = { hull = 'ring', fittings = [{ item = 'beam_laser', at = [5, 0] }] }";
    let mut arena = Arena::new(changes)
        .with(&[("turret", US, far(0.0, 0.0)), ("turret", THEM, far(100.0, 0.0))]);
    for (side, ship, x) in [(US, 1, 1.0), (THEM, 2, -1.0)] {
        arena.command(side, ship, Action::Aim(Vec2::new(x, 0.0))).command(
            side,
            ship,
            Action::Fire { group: 0, held: true },
        );
    }
    let killers = arena
        .run(1)
        .events
        .iter()
        .map(|it| if let Event::Destroyed { by, .. } = it { *by } else { None });
    assert_eq!(Vec::from_iter(killers), [Some(id(2)), Some(id(1))]);
}
