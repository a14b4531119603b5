//! The seven kinds of weapon, and weapon groups.

use orrery_kernel::Id;
use orrery_model::{Action, Vec2};
use orrery_ships::{FlightKind, TargetInfo};

use crate::rig::*;

pub fn weapon(kind: &str, keys: &str) -> String {
    format!("{{ {kind}_weapon = {{ damage_hp = 12, speed_m_s = 500, range_m = 640, {keys} }} }}")
}

fn armed(kind: &str, keys: &str) -> Rig {
    Rig::with(&[&weapon(kind, keys), REACTOR, BAY], "designs.d.stores.ice = 2")
}

#[test]
fn example_12_an_automatic_fires_as_often_at_any_rate() {
    for hz in [3, 10, 30, 60] {
        let mut rig = Rig::of(&catalog(&[&weapon("automatic", "cooldown = 0.25")], ""), hz, |_| {});
        assert_eq!(rig.fire(true).run(10 * hz).launches.len(), 40, "at {hz} Hz");
    }
}

#[test]
fn an_idle_gun_banks_nothing_and_a_tap_within_one_step_fires() {
    let mut rig = armed("automatic", "cooldown = 0.25");
    rig.run(100).fire(true).run(16).fire(false).run(100).fire(true).fire(false).run(50);
    assert_eq!(rig.shot_steps(), [101, 108, 116, 217]);
}

#[test]
fn an_instant_fires_one_burst_for_each_pull_and_shares_out_its_costs() {
    let mut rig = armed(
        "instant",
        "cooldown = 1, count = 3.9, burst_time = 0.3, energy_j = 90, heat_j = 3e5, visibility = 40",
    );
    rig.fire(true).run(1);
    assert_near(rig.glow(), 40.0);
    rig.run(28).fire(false).fire(true).run(1).fire(false).fire(true).run(60);
    assert_eq!(rig.shot_steps(), [1, 4, 7, 31, 34, 37]);
    assert_eq!((rig.damages(), rig.drawn_j, rig.heat_j()), (vec![4.0; 6], 180.0, 6e5));
    assert_eq!(rig.launches[0].1.flight, FlightKind::Straight { speed: 500.0 });
}

#[test]
fn an_unpaid_shot_ends_the_burst_and_a_shot_wears_a_gun_that_is_warming() {
    let gun = weapon(
        "instant",
        "cooldown = 1, count = 4, burst_time = 0.1333, energy_j = 40, heat_j = 4e5",
    );
    let mut rig = Rig::new(&[&gun, "{ capacitor = { capacity_j = 25 } }", REACTOR]);
    rig.run(1).order(Action::Enable { fitting: 2, on: false }).fire(true).run(30);
    assert_eq!((rig.shot_steps(), rig.ship.charge_j()), (vec![2, 2], 5.0));
    let mut rig = armed("automatic", "cooldown = 0.03333333334, heat_j = 2e5");
    // The second shot follows a step at 60 K/s.
    assert_near(rig.fire(true).run(2).durability(0), 99.0);
}

#[test]
fn a_magazine_takes_ammunition_and_time_and_stays_empty_without() {
    let mut rig = armed(
        "automatic",
        "cooldown = 0.1, magazine = 2, ammo = 'ice', reload_time = 1, energy_j = 1",
    );
    assert_eq!(rig.fire(true).run(300).shot_steps(), [1, 4, 34, 37, 67, 70]);
    assert_eq!((rig.units_of("ice"), rig.yielded.used_up.len(), rig.drawn_j), (0, 2, 6.0));
    let bursts = "cooldown = 0.1, count = 2, magazine = 2, reload_time = 1";
    assert_eq!(armed("automatic", bursts).fire(true).run(32).shot_steps(), [1, 1, 31, 31]);
    let by_burst = format!("{bursts}, round_per_burst = true");
    assert_eq!(armed("automatic", &by_burst).fire(true).run(32).shot_steps(), [1, 1, 4, 4]);
}

#[test]
fn a_shot_follows_the_aim_within_its_arc_and_scatter_and_falls_off() {
    let mut rig = armed(
        "automatic",
        "cooldown = 0.01, scatter_deg = 10, min_range_m = 40, falloff = [1, 0.5]",
    );
    rig.situation.facing = Vec2::new(0.0, 1.0);
    rig.order(Action::Aim(Vec2::new(-1.0, -1.0))).fire(true).run(90);
    let angles = Vec::from_iter(rig.launches.iter().map(|it| it.1.direction.angle().to_degrees()));
    assert!(angles.iter().all(|it| (145.0..=155.0).contains(it)));
    assert!(angles.iter().any(|&it| it < 145.5) && angles.iter().any(|&it| it > 154.5));
    let damage = |left| rig.launches[0].1.shot.blow(Vec2::ZERO, Vec2::ZERO, left).damage_hp;
    assert_eq!([640.0, 600.0, 300.0, 0.0].map(damage), [12.0, 12.0, 9.0, 6.0]);
}

#[test]
fn a_beam_deals_and_costs_by_the_second_and_a_round_lasts_its_interval() {
    let beam = "{ constant_weapon = { damage_hp_s = 30, range_m = 99, power_w = 10, heat_w = 1e5, ammo_interval = 0.25, magazine = 3, ammo = 'ice', reload_time = 1 } }";
    let mut rig = Rig::with(&[beam, REACTOR, BAY], "designs.d.stores.ice = 1");
    rig.fire(true).run(200);
    assert_eq!(rig.shot_steps(), Vec::from_iter((1..=23).chain(53..=75)));
    assert_eq!(rig.launches[0].1.flight, FlightKind::Ray);
    for (a, b) in [(rig.damages().iter().sum(), 45.0), (rig.drawn_j, 15.0), (rig.heat_j(), 1.5e5)] {
        assert_near(a, b);
    }
}

const CHARGED: &str = "cooldown = 1, charge_time = 1, charge_energy_j = 60, damage_multiplier = 3, speed_multiplier = 2";

#[test]
fn a_charged_weapon_fires_on_release_when_full_or_if_it_may_fire_early() {
    let mut rig = armed("charged", CHARGED);
    rig.fire(true).run(15).fire(false).run(1).fire(true).run(100).fire(false).run(1);
    assert_eq!((rig.shot_steps(), rig.damages()), (vec![117], vec![36.0]));
    assert_eq!(rig.launches[0].1.flight, FlightKind::Straight { speed: 1000.0 });
    assert_near(rig.drawn_j, 90.0);
    let mut rig = armed("charged", &format!("{CHARGED}, early_fire = true"));
    assert_near(rig.fire(true).run(15).fire(false).run(1).damages()[0], 24.0);
}

#[test]
fn a_charge_held_too_long_damages_the_weapon_and_starts_its_cooldown() {
    let mut rig =
        armed("charged", &format!("{CHARGED}, failure_charge = 2, failure_damage_hp = 30"));
    assert_eq!((rig.fire(true).run(60).durability(0), rig.run(1).durability(0)), (100.0, 70.0));
    assert_near(rig.run(29).drawn_j, 60.0);
    assert_near(rig.run(1).drawn_j, 62.0);
    assert_eq!(rig.fire(false).run(1).shot_steps(), [0; 0]);
}

/// The first step in which a pull fires, with a pull in every step.
fn steps_to_lock(target: impl Fn(u32) -> TargetInfo) -> Option<u32> {
    let mut rig = armed(
        "lock",
        "cooldown = 9, min_range_m = 50, lock_angle_deg = 60, lock_speed_per_s = 2, direction_impact = 2, decay_per_s = 3",
    );
    for step in 1..300 {
        rig.situation.target = Some(target(step));
        rig.fire(false).fire(true).run(1);
    }
    rig.shot_steps().first().copied()
}

#[test]
fn a_lock_grows_by_bearing_and_information_and_is_lost_with_its_target() {
    let ahead = TargetInfo {
        id: Id::root(5),
        offset: Vec2::new(100.0, 0.0),
        is_hostile: true,
        information: 1.0,
    };
    let at = |x, y| TargetInfo { offset: Vec2::new(x, y), ..ahead };
    assert_eq!(steps_to_lock(|_| ahead), Some(15));
    // The lock grows by 2 · 0.5² · 0.5 a second.
    assert_eq!(steps_to_lock(|_| TargetInfo { information: 0.5, ..at(90.0, 90.0) }), Some(119));
    assert_eq!(
        steps_to_lock(|step| TargetInfo { id: Id::root(5 + u32::from(step > 10)), ..ahead }),
        Some(25)
    );
    assert_eq!(
        steps_to_lock(|step| if step == 11 || step == 12 { at(0.0, 99.0) } else { ahead }),
        Some(20)
    );
    for never in
        [TargetInfo { is_hostile: false, ..ahead }, at(50.0, 99.0), at(49.0, 0.0), at(641.0, 0.0)]
    {
        assert_eq!(steps_to_lock(|_| never), None);
    }
}

#[test]
fn a_launchers_missiles_chase_the_target_and_a_guided_weapons_the_aim() {
    let missile = "cooldown = 9, thrust_m_s2 = 70, top_speed_m_s = 800";
    let mut launcher =
        armed("launcher", &format!("{missile}, lock_angle_deg = 9, lock_speed_per_s = 30"));
    launcher.fire(true).run(1).fire(false);
    launcher.situation.target = Some(TargetInfo {
        id: Id::root(5),
        offset: Vec2::new(9.0, 0.0),
        is_hostile: true,
        information: 1.0,
    });
    for (rig, chases_target) in [(&mut launcher, true), (&mut armed("guided", missile), false)] {
        let [(_, launch)] = rig.fire(true).run(9).launches[..] else { panic!("one is fired") };
        assert_eq!(
            launch.flight,
            FlightKind::Missile { speed: 500.0, thrust: 70.0, top_speed: 800.0, chases_target }
        );
    }
}

#[test]
fn example_14_the_optimum_range_follows_the_weapons_that_run() {
    let mut rig = armed("automatic", "cooldown = 1, falloff = [1, 0]");
    assert_eq!(rig.ship.handling().optimum_range, 130.0);
    assert_eq!(
        rig.order(Action::Enable { fitting: 0, on: false }).run(1).ship.handling().optimum_range,
        0.0
    );
}

#[test]
fn groups_go_by_kind_and_range_and_extras_join_the_sixth() {
    let gun = |range| {
        format!(
            "{{ instant_weapon = {{ damage_hp = 1, speed_m_s = 0, cooldown = 1, range_m = {range} }} }}"
        )
    };
    let guns = [80, 10, 70, 20, 60, 30, 50, 40].map(gun);
    let mut rig = Rig::new(&guns.each_ref().map(|it| &**it));
    let ranges = Vec::from_iter(
        rig.ship.weapon_groups(rig.dt, &mut Default::default()).iter().map(|it| it.range),
    );
    assert_eq!(ranges, [10.0, 20.0, 30.0, 40.0, 50.0, 80.0]);
    assert_eq!(rig.order(Action::Fire { group: 5, held: true }).run(1).launches.len(), 3);
}
