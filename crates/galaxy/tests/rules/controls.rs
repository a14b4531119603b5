//! The stream of controls: which apply when, and what a rewound shot is judged against.

use orrery_kernel::Tick;
use orrery_model::sight::{ControlsView, EffectKind};
use orrery_model::{AdminCommand, Controls, Vec2};

use crate::rig::*;

/// A beam and a cannon that turn all the way round, on ships that outlast them, with no planet in the way.
const TURRETS: &str = "systems.most_planets = 0
    catalog.hulls.dart.armour_hp = 1e9
    catalog.designs.turret = { hull = 'ball', fittings = [{ item = 'gun', at = [0, 0] }] }
    catalog.hulls.ball = { grid = ['#'], mass_kg = 1, durability_hp = 1e9, armour_hp = 0, hardpoints = [{ type = 'any', at = [0, 0], arc_deg = 360 }] }
    catalog.items.gun = { mass_kg = 0, durability_hp = 1e9, hardpoint = 'any', behaviours = [{ constant_weapon = { damage_hp_s = 1, range_m = 2000 } }] }
    catalog.designs.cannon = { hull = 'ball', fittings = [{ item = 'cannon', at = [0, 0] }] }
    catalog.items.cannon = { mass_kg = 0, durability_hp = 1e9, hardpoint = 'any', behaviours = [{ automatic_weapon = { damage_hp = 1, cooldown = '1s', speed_m_s = 1500, range_m = 3000 } }] }";

pub fn controls(Owned { player, ship }: Owned) -> Controls {
    Controls { player, ship, tick: None, view_delay: 0, axes: [None; 3], aim: None, triggers: None }
}

fn forward(owned: Owned, hundredths: i8) -> Controls {
    Controls { axes: [Some(hundredths), None, None], ..controls(owned) }
}

fn flying(design: &str) -> (Rig, Owned) {
    let mut rig = Rig::new("A-B", &[TURRETS]);
    let ada = rig.pilot("ada", design);
    rig.connect(&[ada.player]);
    (rig, ada)
}

impl Rig {
    fn helm(&mut self, owned: Owned) -> ControlsView {
        let craft = self.zone_view(owned.player, self.now()).craft;
        craft.into_iter().find(|it| it.id == Some(owned.ship)).unwrap().cockpit.unwrap().controls
    }

    fn position(&mut self, owned: Owned) -> Vec2 {
        self.vessel(owned).motion.unwrap()[0]
    }
}

#[test]
fn the_latest_controls_win_and_what_they_leave_out_stays() {
    let (mut rig, ada) = flying("fighter");
    let turn = Controls { axes: [None, None, Some(-50)], ..controls(ada) };
    rig.submit_controls(1, &[forward(ada, 100), turn, forward(ada, 25)]).step();
    assert_eq!(rig.helm(ada).axes, [0.25, 0.0, -0.5]);
}

#[test]
fn controls_wait_for_their_tick_but_never_for_longer_than_a_second_or_than_later_ones() {
    let (mut rig, ada) = flying("fighter");
    let mut steps_until_applied = |stamp: u32, aheads: &[u64]| {
        let now = rig.now();
        let setting = |&ahead: &u64| Controls {
            tick: Some(Tick(now.0.saturating_add(ahead))),
            ..forward(ada, stamp as i8)
        };
        rig.submit_controls(stamp, &Vec::from_iter(aheads.iter().map(setting)));
        (0..).find(|_| rig.step().helm(ada).axes[0] == stamp as f32 / 100.0).unwrap()
    };
    assert_eq!(steps_until_applied(25, &[4]), 4);
    assert_eq!(steps_until_applied(50, &[u64::MAX]), 30);
    assert_eq!(steps_until_applied(75, &[20, 2]), 2);
}

#[test]
fn a_tap_within_one_step_fires_once_even_if_its_batch_is_journalled_twice() {
    let (mut rig, ada) = flying("turret");
    let tap = [1, 0].map(|triggers| Controls { triggers: Some(triggers), ..controls(ada) });
    let began = rig.now();
    rig.submit_controls(1, &tap).run_for(0.2).submit_controls(1, &tap).run_for(0.2);
    assert_eq!(rig.zone_view(ada.player, began).effects.len(), 1);
    assert_eq!(rig.helm(ada).triggers, 0);
}

#[test]
fn a_flood_of_controls_keeps_a_tap_and_its_release() {
    let (mut rig, ada) = flying("turret");
    let tap = [1, 0].map(|triggers| Controls { triggers: Some(triggers), ..controls(ada) });
    let began = rig.now();
    rig.submit_controls(1, &[&tap[..], &[forward(ada, 1); 500]].concat()).run_for(0.5);
    assert_eq!(rig.zone_view(ada.player, began).effects.len(), 1);
    assert_eq!(rig.helm(ada).triggers, 0);
}

#[test]
fn controls_move_only_the_senders_own_ship_and_end_with_its_connection() {
    let (mut rig, ada) = flying("fighter");
    let bob = rig.pilot("bob", "fighter");
    rig.connect(&[ada.player, bob.player]);
    rig.submit_controls(1, &[Controls { ship: bob.ship, ..forward(ada, 100) }, forward(ada, 100)])
        .step();
    assert_eq!([rig.helm(ada).axes[0], rig.helm(bob).axes[0]], [1.0, 0.0]);
    rig.connect(&[bob.player]).submit_controls(2, &[forward(ada, 100)]).step();
    assert_eq!(rig.helm(ada).axes[0], 0.0);
}

#[test]
fn a_shot_is_reported_once_to_the_player_whom_it_comes_near() {
    let (mut rig, ada) = flying("fighter");
    let bob = made(rig.admin(AdminCommand::Enrol("bob".into(), CRIMSON)));
    let bob = rig.give_new_ship(bob, "cannon", 'A');
    rig.connect(&[ada.player, bob.player]).submit_controls(1, &[forward(ada, 100)]).run_for(4.0);
    rig.submit_controls(2, &[forward(ada, 0)]).run_for(30.0);
    let aim = rig.position(ada) - rig.position(bob);
    assert!((150.0..2500.0).contains(&aim.length()), "{aim:?}");
    let tap = [1, 0].map(|triggers| Controls {
        aim: Some(aim.to_f32()),
        triggers: Some(triggers),
        ..controls(bob)
    });
    let began = rig.now();
    let effects = rig.submit_controls(3, &tap).run_for(1.9).zone_view(ada.player, began).effects;
    let incoming = effects.iter().filter_map(|it| match it.kind {
        EffectKind::Incoming { by, fired, .. } => Some((it.ship, by, fired)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(incoming), [(ada.ship, bob.ship, began)], "{effects:?}");
}

/// A turret fires for one step at where a fast ship was `aimed_ago` ticks before, and claims that it
/// saw the zone as it was `claimed_ago` ticks before. Returns whether it hits.
fn hits(aimed_ago: usize, claimed_ago: u8, crashes: bool) -> bool {
    let (mut rig, ada) = flying("turret");
    let bob = rig.pilot("bob", "fighter");
    rig.connect(&[ada.player, bob.player]);
    // Bob flies off, and then turns to cross the line of fire.
    let swerve = Controls { axes: [None, None, Some(100)], ..controls(bob) };
    rig.submit_controls(1, &[forward(bob, 100)])
        .run_for(6.0)
        .submit_controls(2, &[swerve])
        .run_for(0.8);
    rig.submit_controls(3, &[Controls { axes: [None, None, Some(0)], ..swerve }]).run_for(4.0);
    let trail = Vec::from_iter((0..30).map(|_| rig.step().position(bob)));
    let aim = (trail[29 - aimed_ago] - rig.position(ada)).to_f32();
    let now = rig.now();
    if crashes {
        rig.reload();
    }
    let shot = Controls {
        tick: Some(now),
        view_delay: claimed_ago,
        aim: Some(aim),
        triggers: Some(1),
        ..controls(ada)
    };
    let effects = rig.submit_controls(4, &[shot]).step().zone_view(ada.player, now).effects;
    effects.iter().any(|it| it.ship == bob.ship && matches!(it.kind, EffectKind::Hit { .. }))
}

#[test]
fn a_shot_is_judged_against_what_the_pilot_saw_up_to_the_limit() {
    assert!(hits(0, 0, false));
    assert!(!hits(7, 0, false), "the target has moved on");
    assert!(hits(7, 7, false));
    assert!(!hits(0, 7, false), "the present is not judged as well");
    assert!(!hits(20, 20, false), "a liar gains no more than the limit");
    assert!(hits(7, 255, false));
    assert!(hits(7, 7, true), "the past that a shot is judged against is saved");
}
