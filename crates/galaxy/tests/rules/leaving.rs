//! Spooling up, and what keeps a ship from leaving, as in `docs/galaxy.md` and `docs/factions.md`.

use orrery_kernel::Id;
use orrery_model::sight::{ActorQuery, JourneyView};
use orrery_model::{
    Action, AdminCommand, Party, PlayerCommand, Rejection, ShipChange, ShipOrder, Steering, Vec2,
};

use crate::rig::*;

fn steer(rig: &mut Rig, owned: Owned, journey: Id, steering: Steering) {
    assert_eq!(rig.command(owned.player, PlayerCommand::Steer(journey, steering)), DONE);
}

fn position(rig: &mut Rig, owned: Owned) -> Vec2 {
    rig.vessel(owned).motion.expect("it is in space")[0]
}

fn failures(rig: &Rig) -> Vec<String> {
    let ended = rig.events("order_ended", &["order", "failure"]);
    ended.iter().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect()
}

#[test]
fn a_ship_stays_in_its_zone_until_its_first_hop_and_arrives_when_it_said_it_would() {
    for is_live in [false, true] {
        let mut rig = Rig::new("A-B B-C", &[]);
        let ada = rig.pilot("ada", "hauler");
        let journey = made(rig.pin(is_live).run_until(10.0).travel(ada, 'C'));
        let course: JourneyView = rig.ask(journey, ActorQuery::Course);
        assert_eq!(course.ships, [ada.ship]);
        assert_eq!(rig.order(ada, ShipOrder::Patrol), rejected(Rejection::Travelling));
        assert!(rig.run_until(40.0).vessel(ada).motion.is_some());

        rig.run_until(2.0 * MINUTE);
        assert_eq!(rig.events("entered", &["zone"]), ["40.6s B", "70.6s C"]);
        assert_eq!(course.eta.unwrap().0, 2118);
        assert_eq!(rig.zone_of(ada), zone('C'));
    }
}

#[test]
fn a_ship_that_is_cancelled_rerouted_or_stranded_before_its_first_hop_is_where_it_was() {
    let toll =
        "claims = [{ system = 'A', owner = 'Crimson', toll = 2000 }]\nplayers.credits = 2000";
    let mut rig = Rig::new("A-B", &[toll]);
    let ada = rig.pilot("ada", "fighter");
    let start = position(&mut rig, ada);
    for steering in [Steering::Cancel, Steering::Reroute(zone('A'))] {
        let journey = made(rig.travel(ada, 'B'));
        steer(rig.run_for(20.0), ada, journey, steering);
        assert_eq!(position(&mut rig, ada), start);
    }
    let party = Party::Ship(ada.ship);
    let penniless =
        PlayerCommand::Travel { party, to: zone('B'), routing: Default::default(), purse: Some(0) };
    made(rig.command(ada.player, penniless));
    assert_eq!(position(rig.run_for(10.0 * MINUTE), ada), start);
    assert_eq!(position(rig.run_for(30.0 * MINUTE), ada), start);
    assert_eq!(failures(&rig), ["travel cancelled", "travel none", "travel no_credits"]);
    assert_eq!(rig.player(ada.player).credits, 2000);
}

#[test]
fn a_ship_that_was_stranded_before_its_first_hop_spools_up_again() {
    let toll = "claims = [{ system = 'A', owner = 'Crimson', toll = 10 }]";
    let mut rig = Rig::new("A-B", &[toll]);
    let ada = rig.pilot("ada", "fighter");
    let party = Party::Ship(ada.ship);
    let penniless =
        PlayerCommand::Travel { party, to: zone('B'), routing: Default::default(), purse: Some(0) };
    let journey = made(rig.command(ada.player, penniless));
    steer(rig.run_for(100.0), ada, journey, Steering::TopUp(10));
    assert_eq!(rig.run_for(28.0).events("entered", &[]), NO_EVENTS);
    assert_eq!(rig.run_for(3.0).zone_of(ada), zone('B'));
}

#[test]
fn a_cancel_at_any_tick_near_the_first_hop_leaves_the_ship_in_one_zone_or_the_next() {
    let mut zones = Vec::new();
    for tick in 0..24 {
        let mut rig = Rig::new("A-B B-C", &[]);
        let ada = rig.pilot("ada", "fighter");
        let journey = made(rig.run_until(10.0).travel(ada, 'C'));
        steer(rig.run_until(39.5 + f64::from(tick) / 30.0), ada, journey, Steering::Cancel);
        zones.push(rig.run_for(MINUTE).zone_of(ada));
        assert_eq!(failures(&rig), ["travel cancelled"]);
    }
    zones.dedup();
    assert_eq!(zones, [zone('A'), zone('B')]);
}

#[test]
fn an_armed_enemy_holds_a_ship_at_either_level_and_an_unarmed_one_does_not() {
    for is_present in [false, true] {
        for (enemy, is_held) in [("fighter", true), ("hauler", false)] {
            let mut rig = Rig::new("A-B", &[WAR_WITH_CRIMSON]);
            let ada = rig.pilot("ada", "gunship");
            rig.connect(&Vec::from_iter(is_present.then_some(ada.player)));
            rig.spawn_for(CRIMSON, enemy);
            let refusal = rig.travel(ada, 'B').err();
            assert_eq!(refusal, is_held.then_some(Rejection::Intercepted.into()), "{enemy}");
        }
    }
}

#[test]
fn logging_in_does_not_end_a_hold() {
    let mut rig = Rig::new("A-B", &[WAR_WITH_CRIMSON]);
    let ada = rig.pilot("ada", "gunship");
    rig.spawn_for(CRIMSON, "fighter");
    assert_eq!(rig.connect(&[ada.player]).travel(ada, 'B'), rejected(Rejection::Intercepted));
}

#[test]
fn an_enemy_that_comes_during_the_spool_up_stops_the_ship() {
    let slow = "fights.strength_ratio.closing_time = '2m'";
    let mut rig = Rig::new("A-B", &[WAR_WITH_CRIMSON, slow]);
    let ada = rig.pilot("ada", "hauler");
    made(rig.travel(ada, 'B'));
    rig.run_for(20.0).spawn_for(CRIMSON, "fighter");
    assert_eq!(rig.run_for(20.0).zone_of(ada), zone('A'));
    assert_eq!(failures(&rig), ["travel intercepted"]);
}

#[test]
fn a_ship_that_is_being_hit_cannot_leave_even_if_nobody_is_at_war() {
    let mut rig = Rig::new("A-B", &[]);
    let [ada, bob] = ["ada", "bob"].map(|name| rig.create_player(name));
    // A new ship faces the rally point, so Bob's has Ada's before its guns.
    let ada = rig.deploy(ada, "hauler", [0, -2950]);
    let bob = rig.deploy(bob, "gunship", [0, -3000]);
    rig.connect(&[ada.player, bob.player]);
    made(rig.travel(ada, 'B'));
    rig.run_for(20.0);
    let offset = position(&mut rig, ada) - position(&mut rig, bob);
    assert_eq!(rig.act(bob, Action::Aim(offset)), DONE);
    assert_eq!(rig.act(bob, Action::Fire { group: 0, held: true }), DONE);
    assert_eq!(rig.act(bob, Action::Fire { group: 0, held: false }), DONE);
    assert!(rig.summary().totals.activity.hits > 0);

    assert_eq!(failures(rig.run_for(8.0)), ["travel intercepted"]);
    assert_eq!(rig.travel(ada, 'B'), rejected(Rejection::Intercepted));
    made(rig.run_for(10.0).travel(ada, 'B'));
}

#[test]
fn a_hit_holds_a_ship_after_its_enemy_has_gone() {
    let mut rig = Rig::new("A-B", &[WAR_WITH_CRIMSON]);
    let ada = rig.pilot("ada", "gunship");
    let enemy = rig.connect(&[ada.player]).spawn_for(CRIMSON, "fighter");
    let mut hits = (0..600).map(|_| rig.run_for(0.1).summary().totals.activity.hits);
    assert!(hits.any(|hits| hits > 0));
    let removal = AdminCommand::Ship { zone: zone('A'), ship: enemy, change: ShipChange::Remove };
    assert_eq!(rig.admin(removal), DONE);
    assert_eq!(rig.run_for(5.0).travel(ada, 'B'), rejected(Rejection::Intercepted));
    made(rig.run_for(20.0).travel(ada, 'B'));
}

#[test]
fn a_fight_is_flown_to_its_end_though_its_player_logs_out() {
    let mut rig = Rig::new("A-B", &[WAR_WITH_CRIMSON, "players.grace = '1s'"]);
    let ada = rig.pilot("ada", "hauler");
    rig.connect(&[ada.player]).spawn_for(CRIMSON, "fighter");
    assert!(rig.connect(&[]).run_for(2.0).is_live());
    assert!(!rig.run_for(5.0 * MINUTE).is_live());
    assert!(rig.player(ada.player).ships.is_empty());
    let battles = rig.events("battle", &["is_flown"]);
    assert!(matches!(&battles[..], [only] if only.ends_with(" true")), "{battles:?}");
}

#[test]
fn a_live_fight_in_which_nobody_is_hit_holds_its_ships_no_longer_than_the_longest_fight() {
    // The enemy has a gun, but no sensor to find its prey with.
    let blind = "fights.longest = '20s'\nplayers.grace = '1s'
        [catalog.designs.blind]
        extends = 'bare_dart'
        fittings = [{ item = 'autocannon', at = [1, 2] }]";
    for logs_out in [false, true] {
        let mut rig = Rig::new("A-B", &[WAR_WITH_CRIMSON, blind]);
        let ada = rig.pilot("ada", "hauler");
        rig.connect(&[ada.player]).spawn_for(CRIMSON, "blind");
        assert_eq!(rig.run_for(10.0).travel(ada, 'B'), rejected(Rejection::Intercepted));
        if logs_out {
            assert!(!rig.connect(&[]).run_for(10.0).is_live());
            assert_eq!(rig.run_for(20.0).events("battle", &[]).len(), 1);
        } else {
            made(rig.run_for(10.0).travel(ada, 'B'));
        }
    }
}

#[test]
fn a_journey_ends_when_its_ship_is_lost_before_the_first_hop() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.pilot("ada", "hauler");
    made(rig.travel(ada, 'B'));
    let removal =
        AdminCommand::Ship { zone: zone('A'), ship: ada.ship, change: ShipChange::Remove };
    assert_eq!(rig.admin(removal), DONE);
    assert_eq!(failures(rig.run_for(1.0)), ["travel destroyed"]);
}

#[test]
fn what_has_no_drive_neither_travels_nor_flies_an_order() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.pilot("ada", "outpost");
    for is_live in [false, true] {
        assert_eq!(rig.pin(is_live).travel(ada, 'B'), rejected(Rejection::NoDrive));
        assert_eq!(rig.order(ada, ShipOrder::Patrol), rejected(Rejection::NoDrive));
    }
}

#[test]
fn a_host_takes_anothers_ship_along_only_with_consent() {
    for consents in [false, true] {
        let mut rig = Rig::new("A-B", &[]);
        let ada = rig.pilot("ada", "carrier");
        let own = rig.give_new_ship(ada.player, "fighter", 'A');
        let bob = rig.pilot("bob", "fighter");
        assert_eq!(rig.order(bob, ShipOrder::RideAlong(true)), rejected(Rejection::NotDocked));
        rig.connect(&[ada.player, bob.player]);
        for guest in [own, bob] {
            assert_eq!(rig.act(guest, Action::Dock(ada.ship)), DONE);
            rig.run_until_idle(guest);
            assert_eq!(rig.vessel(guest).status.unwrap().docked_in, Some(ada.ship));
        }
        assert_eq!(rig.order(bob, ShipOrder::RideAlong(consents)), DONE);
        made(rig.travel(ada, 'B'));
        rig.run_for(35.0);
        assert_eq!(rig.zone_of(own), zone('B'));
        assert_eq!(rig.zone_of(bob), zone(if consents { 'B' } else { 'A' }));
        assert_eq!(rig.vessel(bob).status.unwrap().docked_in.is_some(), consents);
    }
}

#[test]
fn a_host_leaves_behind_a_guest_that_is_spooling_up_for_another_journey() {
    let mother = "[catalog.items.hangar]
        behaviours = [{ docking_bay = { berths = 2, largest_cells = 4096 } }]";
    let toll = "claims = [{ system = 'A', owner = 'Crimson', toll = 10 }]";
    let mut rig = Rig::new("A-B A-C", &[mother, toll]);
    let outer = rig.pilot("ada", "carrier");
    let inner = rig.give_new_ship(outer.player, "carrier", 'A');
    let guest = rig.give_new_ship(outer.player, "fighter", 'A');
    rig.connect(&[outer.player]);
    for (ship, host) in [(guest, inner), (inner, outer)] {
        assert_eq!(rig.act(ship, Action::Dock(host.ship)), DONE);
        rig.run_until_idle(ship);
    }
    let ships = vec![outer.ship, guest.ship];
    let form = PlayerCommand::Form { fleet: "ends".into(), ships, from: None };
    assert_eq!(rig.command(outer.player, form), DONE);
    let party = Party::Fleet("ends".into());
    let penniless =
        PlayerCommand::Travel { party, to: zone('B'), routing: Default::default(), purse: Some(0) };
    let stranded = made(rig.command(outer.player, penniless));
    made(rig.travel(inner, 'C'));
    steer(rig.run_for(MINUTE), outer, stranded, Steering::TopUp(10));
    rig.run_for(MINUTE);
    assert_eq!([outer, inner, guest].map(|it| rig.zone_of(it)), ['B', 'C', 'B'].map(zone));
}

#[test]
fn ending_a_journey_does_not_skip_the_delay_that_a_find_has_cost() {
    let wreck = "[transit_events.wreck]
        chance = 1
        wait = '1m'
        default = 'pass'
        choices = { pass = {}, loot = { finds = 400, delay = '10m' } }";
    for (steering, ended) in
        [(Steering::Cancel, "cancelled"), (Steering::Reroute(zone('B')), "none")]
    {
        let mut rig = Rig::new("A-B B-C", &[wreck]);
        let ada = rig.pilot("ada", "hauler");
        let journey = made(rig.travel(ada, 'C'));
        steer(rig.run_for(35.0), ada, journey, Steering::Choose("loot".into()));
        steer(&mut rig, ada, journey, steering);
        assert_eq!(rig.run_for(9.0 * MINUTE).player(ada.player).credits, 1000);
        assert_eq!(rig.run_for(2.0 * MINUTE).player(ada.player).credits, 1400);
        assert_eq!(failures(&rig), [format!("travel {ended}")]);
        assert_eq!(rig.zone_of(ada), zone('B'));
    }
}

#[test]
fn a_refused_journey_says_why() {
    let mut rig = Rig::new("A-B B-C D-E A-F", &["blockades = [{ system = 'B', by = 'Crimson' }]"]);
    let ada = rig.pilot("ada", "hauler");
    assert_eq!(rig.travel(ada, 'A'), rejected(Rejection::AlreadyThere));
    assert_eq!(rig.travel(ada, 'C'), rejected(Rejection::Blockaded));
    assert_eq!(rig.travel(ada, 'E'), rejected(Rejection::NoRoute));

    let journey = made(rig.travel(ada, 'F'));
    for (to, reason) in [('C', Rejection::Blockaded), ('E', Rejection::NoRoute)] {
        let reroute = PlayerCommand::Steer(journey, Steering::Reroute(zone(to)));
        assert_eq!(rig.command(ada.player, reroute), rejected(reason));
    }
}

#[test]
fn a_ship_that_flies_into_a_gate_spools_up_briefly_but_not_for_another_gate() {
    for (to, hop_within_s) in [('B', 0.0..4.0), ('C', 30.0..34.0)] {
        // A ship that comes from B is just outside B's gate, and has only to fly out and back.
        let mut rig = Rig::new("A-B A-C", &["players.gate_radius_m = 20.0"]);
        let player = rig.create_player("ada");
        let ada = rig.give_new_ship(player, "fighter", 'B');
        let start = made(rig.travel(ada, 'A'));
        rig.run_for(31.0).connect(&[player]);
        for (forward, seconds) in [(1.0, 2.0), (-1.0, 0.0)] {
            assert_eq!(rig.act(ada, Action::Move(Vec2::new(forward, 0.0))), DONE);
            rig.run_for(seconds);
        }
        let mut journeys =
            (0..600).map(|_| rig.run_for(0.1).player(player).ships[&ada.ship].journey());
        let journey = journeys.find_map(|it| it).expect("it reaches the gate");
        assert_ne!(journey, start);

        steer(&mut rig, ada, journey, Steering::Reroute(zone(to)));
        let seconds = (1..40).find(|_| rig.run_for(1.0).events("entered", &[]).len() == 2).unwrap();
        assert!(hop_within_s.contains(&f64::from(seconds)), "{to} after {seconds} s");
    }
}
