//! Single rules of sight and of interest, on zones that are laid out by hand.

use orrery_kernel::{Id, Tick};
use orrery_model::Vec2;
use orrery_model::sight::{Effect, EffectKind, Layer, VesselView, ZoneView};
use orrery_protocol::wire::{Encoding, View};
use orrery_replication::{Frame, Scope};
use serde_json::{Value, json};

use crate::client::{OBSERVER, PILOT, STEP, Subscriber};
use crate::world::*;

const ENEMY: Id = Id::root(20);

fn own() -> VesselView {
    ship(OWN, US, Vec2::ZERO)
}

fn enemy_at(x: f64) -> VesselView {
    ship(ENEMY, THEM, Vec2::new(x, 0.0))
}

fn show(frame: &mut Frame, view: ZoneView, effects: Vec<Effect>) {
    let tick = Tick(view.clock);
    frame.update(ZoneView { effects, ..view }, tick, &PlainNames);
}

/// A pilot's JSON subscription, which has had its snapshot of `first`.
fn watch(first: ZoneView) -> (Frame, Subscriber) {
    let mut frame = new_frame();
    show(&mut frame, first, Vec::new());
    let mut subscriber = Subscriber::new(PILOT, Scope::default(), Encoding::Json, &frame);
    subscriber.follow(&frame, STEP).unwrap();
    (frame, subscriber)
}

fn removals(view: &View) -> Value {
    json!(view.removals)
}

#[test]
fn a_hidden_ships_beam_shows_only_its_last_hundred_metres_and_names_nobody() {
    for distance in [40.0, 250.0] {
        let craft = || vec![own(), enemy_at(distance)];
        let (mut frame, mut subscriber) = watch(zone(1, craft(), &[]));
        let beam = EffectKind::Beam {
            direction: [-1.0, 0.0],
            range_m: 280.0,
            length_m: distance as f32 - 8.0,
            victim: Some((OWN, US)),
        };
        let hit = EffectKind::Hit { by: (ENEMY, Some(THEM)), layer: Layer::Armour, damage_hp: 2.0 };
        show(
            &mut frame,
            zone(2, craft(), &[]),
            vec![effect(1, &enemy_at(distance), beam), effect(1, &own(), hit)],
        );
        let expected = json!([
            {"type": "beam", "tick": 1, "position": [108.0, 0.0], "direction": 3142.0 / 1000.0, "range": 100.0},
            {"type": "hit", "tick": 1, "position": [0.0, 0.0], "ship": "10", "on": "armour", "damage": 2.0},
        ]);
        assert_eq!(json!(subscriber.follow(&frame, STEP).unwrap().effects), expected);
    }
}

#[test]
fn a_shot_is_shown_once_whether_its_shooter_is_detected_before_or_after_it_fires() {
    let craft = || vec![own(), enemy_at(400.0)];
    let velocity = [-600.0, 0.0];
    let fired = effect(1, &enemy_at(400.0), EffectKind::Shot { velocity, range_m: 450.0 });
    let near = Effect {
        position: Vec2::new(105.0, 0.0),
        ..effect(9, &own(), EffectKind::Incoming { by: ENEMY, fired: Tick(1), velocity })
    };
    for (at_first, later, start) in [(&[ENEMY][..], &[][..], 400.0), (&[], &[ENEMY], 105.0)] {
        let (mut frame, mut subscriber) = watch(zone(1, craft(), at_first));
        show(&mut frame, zone(2, craft(), at_first), vec![fired]);
        show(&mut frame, zone(5, craft(), later), Vec::new());
        // The shot passes two of the pilot's ships.
        show(&mut frame, zone(10, craft(), later), vec![near, near]);
        let effects = subscriber.follow(&frame, STEP).unwrap().effects;
        assert_eq!(Vec::from_iter(effects.iter().map(|it| it.position[0])), [start]);
    }
}

#[test]
fn an_observer_with_a_budget_to_spare_gets_all_effects() {
    let mut frame = new_frame();
    show(&mut frame, zone(1, vec![enemy_at(9000.0)], &[]), Vec::new());
    let scope = Scope { budget: Some(32_000), ..Scope::default() };
    let mut subscriber = Subscriber::new(OBSERVER, scope, Encoding::Binary, &frame);
    for clock in 2..10 {
        let ping = effect(clock - 1, &enemy_at(9000.0), EffectKind::Ping { range_m: 100.0 });
        show(&mut frame, zone(clock, vec![enemy_at(9000.0)], &[]), vec![ping]);
        let view = subscriber.follow(&frame, STEP).unwrap();
        assert!(view.effects.len() == 1 || clock < 4, "{view:?}");
    }
}

#[test]
fn where_the_near_effects_overrun_the_budget_the_circle_shrinks_and_views_go_on() {
    let mut frame = new_frame();
    let scope = Scope { budget: Some(8000), ..Scope::default() };
    let mut subscriber = Subscriber::new(PILOT, scope, Encoding::Binary, &frame);
    let mut last_views = Vec::new();
    for clock in 1..400 {
        let zone = convoy(clock, 200, 2.0);
        let fire = |ship| {
            effect(clock - 1, ship, EffectKind::Shot { velocity: [0.0, 600.0], range_m: 450.0 })
        };
        let effects = zone.craft.iter().map(fire).collect();
        show(&mut frame, zone, effects);
        let view = subscriber.follow(&frame, STEP).filter(|_| clock >= 300);
        last_views.extend(view.map(|view| (view.effects.len(), subscriber.bytes())));
    }
    assert_eq!(last_views.len(), 100);
    assert!(last_views.iter().all(|it| it.0 > 5), "{last_views:?}");
    assert!(last_views.iter().map(|it| it.1).sum::<usize>() < 8000 * 4);
}

#[test]
fn a_removal_says_what_the_pilot_saw_even_if_the_view_was_skipped() {
    let death = || effect(2, &enemy_at(300.0), EffectKind::Death { by: None });
    for (contacts, reason, deaths) in [(&[ENEMY][..], "destroyed", 1), (&[], "lost", 0)] {
        let (mut frame, mut subscriber) = watch(zone(1, vec![own(), enemy_at(300.0)], &[ENEMY]));
        show(&mut frame, zone(2, vec![own(), enemy_at(300.0)], contacts), Vec::new());
        show(&mut frame, zone(3, vec![own()], &[]), vec![death()]);
        show(&mut frame, zone(4, vec![own()], &[]), Vec::new());
        let view = subscriber.follow(&frame, STEP).unwrap();
        assert_eq!(removals(&view), json!([{"id": "20", "reason": reason}]));
        assert_eq!(view.effects.len(), deaths);
    }
}

#[test]
fn a_pilot_sees_its_last_ship_die_and_then_nothing() {
    let (mut frame, mut subscriber) = watch(zone(1, vec![own(), enemy_at(300.0)], &[ENEMY]));
    let death = effect(1, &own(), EffectKind::Death { by: Some((ENEMY, Some(THEM))) });
    show(&mut frame, zone(2, vec![enemy_at(300.0)], &[]), vec![death]);
    let view = subscriber.follow(&frame, STEP).unwrap();
    assert_eq!(
        removals(&view),
        json!([{"id": "10", "reason": "destroyed"}, {"id": "20", "reason": "lost"}])
    );
    assert_eq!(view.effects[0].by.as_deref(), Some("20"));
    show(&mut frame, zone(3, vec![enemy_at(310.0)], &[]), Vec::new());
    let outcome = subscriber.replica.draw(&frame, STEP);
    assert!(outcome.is_absent && outcome.messages.is_empty());
}

/// A line of allies, one in each `spacing_m`, which all move a little at each step.
fn convoy(clock: u64, count: u32, spacing_m: f64) -> ZoneView {
    let sway = (clock * clock % 17) as f64;
    let ally =
        |number| ship(Id::root(100 + number), US, Vec2::new(f64::from(number) * spacing_m, sway));
    zone(clock, (1..=count).map(ally).chain([own()]).collect(), &[])
}

#[test]
fn near_ships_come_at_every_step_and_the_far_ones_take_turns_within_the_budget() {
    const SECONDS: u64 = 20;
    let mut frame = new_frame();
    let scope = Scope { budget: Some(12_000), ..Scope::default() };
    let mut subscriber = Subscriber::new(PILOT, scope, Encoding::Binary, &frame);
    let mut counts = [0; 1001];
    let mut bytes = 0;
    for clock in 0..=30 * SECONDS {
        show(&mut frame, convoy(2 * clock, 1000, 20.0), Vec::new());
        let view = subscriber.follow(&frame, STEP).unwrap();
        bytes += if view.snapshot { 0 } else { subscriber.bytes() as u64 };
        for number in
            view.changed.iter().filter_map(|it| it.id.parse::<usize>().unwrap().checked_sub(100))
        {
            counts[number] += 1;
        }
    }
    assert!((11_000..=12_000).contains(&(bytes / SECONDS)), "{bytes}");
    // The sway is the same in two successive views once in 17 times, and is then not sent.
    assert!(counts[1..30].iter().all(|&it| it > 30 * SECONDS * 15 / 17), "{counts:?}");
    assert!(counts[45] > 3 * counts[1000] && counts[1000] > 3, "{counts:?}");
}

#[test]
fn a_view_that_is_too_large_for_a_message_comes_in_parts() {
    let mut frame = new_frame();
    show(&mut frame, convoy(1, 8000, 1.0), Vec::new());
    for encoding in [Encoding::Json, Encoding::Binary] {
        let mut subscriber = Subscriber::new(OBSERVER, Scope::default(), encoding, &frame);
        assert_eq!(subscriber.follow(&frame, STEP).unwrap().changed.len(), 8001);
        assert!(subscriber.messages.len() > 1);
    }
}

#[test]
fn a_client_that_has_missed_more_than_is_kept_gets_a_snapshot() {
    for (missed, is_snapshot) in [(90, false), (100, true)] {
        let (mut frame, mut subscriber) = watch(convoy(0, 3, 100.0));
        for clock in 1..=missed {
            show(&mut frame, convoy(clock, 2, 100.0), Vec::new());
        }
        assert_eq!(subscriber.follow(&frame, STEP).unwrap().snapshot, is_snapshot);
        assert_eq!(Vec::from_iter(subscriber.entities.keys()), ["10", "101", "102"]);
    }
}
