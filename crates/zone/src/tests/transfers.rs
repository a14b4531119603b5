//! What events say of the owners of ships and cargo.

use super::*;

fn player(number: u64) -> Id {
    player_id(number).unwrap()
}

/// Gives the flying ship with this number to the player with the same number.
fn give_to_player(arena: &mut Arena, ship: u32) {
    let live = arena.zone.live();
    let place = live.place_of(id(ship)).unwrap();
    live.ships[place].owner = Some(player(ship.into()));
}

/// Deals a ship a deadly blow from another.
fn shoot(arena: &mut Arena, attacker: u32, victim: u32) {
    let live = arena.zone.live();
    let place = live.place_of(id(victim)).unwrap();
    live.ships[place].suffer(&orrery_ships::Blow {
        by: id(attacker),
        offset: Vec2::new(-99.0, 0.0),
        direction: Vec2::new(1.0, 0.0),
        damage_hp: 1e9,
        spread_cells: 0.0,
        penetration_cells: 0.0,
    });
}

#[test]
fn a_death_names_the_design_and_both_players_even_if_the_attacker_has_gone() {
    let ships = [0.0, 200.0, 400.0, 600.0, 800.0].map(|x| ("fighter", US, far(x, 0.0)));
    let mut arena = Arena::new("").with(&ships);
    for ship in 1..=4 {
        give_to_player(&mut arena, ship);
    }
    // The attackers are flying, dying in the same step, dead, and nobody's.
    for shots in [&[(4, 5)][..], &[(1, 2), (2, 1)], &[(1, 3)], &[(5, 4)]] {
        for &(attacker, victim) in shots {
            shoot(&mut arena, attacker, victim);
        }
        arena.run(1);
    }
    let deaths = arena.events.iter().map(|event| {
        let Event::Destroyed { design, player, by_player, .. } = event else { panic!("{event:?}") };
        assert_eq!(design.as_deref(), Some("fighter"));
        [*player, *by_player]
    });
    let [one, two, three, four] = [1, 2, 3, 4].map(|number| Some(player(number)));
    assert_eq!(
        Vec::from_iter(deaths),
        [[None, four], [one, two], [two, one], [three, one], [four, None]]
    );
}

#[test]
fn cargo_that_passes_between_ships_is_logged_if_their_owners_differ() {
    let mut arena = Arena::new("").with(&[("fighter", US, FAR), ("hauler", US, far(25.0, 0.0))]);
    let transfer = Action::Transfer { lot: 0, units: 5, to: id(2) };
    assert_eq!(arena.attempt(1, transfer), None);
    assert_eq!(arena.events, []);

    arena.zone.live().ships[1].owner = Some(id(50));
    assert_eq!(arena.attempt(1, transfer), None);
    let logged = Event::CargoTransferred {
        giver: Some(arena.chart.government(US)),
        receiver: Some(id(50)),
        cause: TransferCause::Gift,
        good: "slugs".into(),
        units: 5,
        item: None,
        from_ship: Some(id(1)),
        to_ship: Some(id(2)),
        zone: "Sol".into(),
    };
    assert_eq!(arena.events, [logged]);
}

#[test]
fn a_ship_cannot_pass_cargo_to_itself() {
    let mut arena = Arena::new("").with(&[("fighter", US, FAR)]);
    let transfer = Action::Transfer { lot: 0, units: 5, to: id(1) };
    assert_eq!(arena.attempt(1, transfer), Some(Refusal::NotAdvertised));
}

#[test]
fn salvage_is_logged_with_the_wrecks_owner_if_that_is_a_player() {
    for is_players in [true, false] {
        let ships = [("miner", US, FAR), ("fighter", THEM, far(99.0, 0.0))];
        let mut arena = Arena::new("").with(&ships);
        if is_players {
            give_to_player(&mut arena, 2);
        }
        arena.take(1, "switch.tractor").destroy(2).run(1);
        let drop = arena.zone.live().loose_objects.iter().next().unwrap().0.position;
        let lots = arena.ship(1).belongings().hold.lots().count();
        arena.put(1, drop, Vec2::ZERO).run(1);
        assert!(arena.ship(1).belongings().hold.lots().count() > lots);

        let salvage = arena.events.iter().find_map(|event| match *event {
            Event::CargoTransferred { giver, receiver, cause, .. } => {
                Some((giver, receiver, cause))
            }
            _ => None,
        });
        let government = arena.chart.government(US);
        let expected = (Some(player(2)), Some(government), TransferCause::Salvage);
        assert_eq!(salvage, is_players.then_some(expected));
    }
}
