//! The test vectors in the specification are what the server sends, and what the client reads.

use orrery_kernel::{Id, Tick};
use orrery_model::Vec2;
use orrery_model::sight::{
    CockpitView, ControlsView, EffectKind, FlightModel, Layer, VesselStatus, ZoneView,
};
use orrery_protocol::wire::{Encoding, View};
use orrery_replication::Scope;

use crate::client::{PILOT, STEP, Subscriber};
use crate::world::*;

const SPECIFICATION: &str = include_str!("../../../../docs/binary-views.md");
const ENEMY: Id = Id::root(20);

/// The pilot speeds up and turns, shoots a contact, and sees it die after a gap.
fn duel(tick: u64) -> ZoneView {
    let steps = (tick - 900) as f64;
    let mut own = ship(OWN, US, Vec2::ZERO);
    let position = Vec2::new(100.0 + steps, -50.0 - steps / 2.0);
    own.motion = Some([position, Vec2::new(30.0 + steps, -15.0), Vec2::from_angle(steps / 10.0)]);
    own.status = Some(Box::new(VesselStatus {
        hull: 1.0,
        temperature_k: 300.0 + (steps / 3.0).floor(),
        charge_j: 5000.0,
        target: None,
        docked_at: None,
        docked_in: None,
        is_under_orders: false,
    }));
    let timing = (tick > 902).then_some((Tick(903), Tick(902)));
    let controls = ControlsView { axes: [1.0, 0.0, -0.5], triggers: 1, timing, rewind: 0 };
    own.cockpit = Some(Box::new(CockpitView {
        flight: FlightModel::default(),
        armament: Vec::new(),
        guns: Vec::new(),
        controls,
    }));
    let mut enemy = ship(ENEMY, THEM, Vec2::new(300.0, 0.0));
    enemy.hull = if tick < 902 { 100 } else { 60 };
    let by = (OWN, Some(US));
    let effects = vec![
        effect(900, &own, EffectKind::Shot { velocity: [600.0, 0.0], range_m: 450.0 }),
        effect(901, &enemy, EffectKind::Hit { by, layer: Layer::Hull, damage_hp: 12.5 }),
        effect(904, &enemy, EffectKind::Death { by: Some(by) }),
    ];
    let view = if tick < 905 {
        zone(tick - 600, vec![own, enemy], &[ENEMY])
    } else {
        zone(tick - 600, vec![own], &[])
    };
    ZoneView { effects: effects.into_iter().filter(|it| it.tick.0 < tick).collect(), ..view }
}

/// The contents of the specification's code blocks in one language.
fn blocks(language: &str) -> Vec<&'static str> {
    SPECIFICATION.split("```").filter_map(|block| block.strip_prefix(language)).collect()
}

#[test]
fn the_specifications_vectors_are_right() {
    let mut frame = new_frame();
    let mut subscriber = Subscriber::new(PILOT, Scope::default(), Encoding::Binary, &frame);
    let mut messages = Vec::new();
    let mut views = Vec::new();
    for tick in [900, 901, 902, 906] {
        frame.update(duel(tick), Tick(tick), &PlainNames);
        views.push(subscriber.follow(&frame, STEP).unwrap());
        messages.push(String::from_iter(
            subscriber.messages[0].bytes().iter().map(|it| format!("{it:02x}")),
        ));
    }
    for (message, view) in messages.iter().zip(&views) {
        println!("{message}\n{}", serde_json::json!(view));
    }
    let stated_messages =
        blocks("hex").into_iter().map(|it| String::from_iter(it.split_whitespace()));
    assert_eq!(Vec::from_iter(stated_messages), messages);
    let stated_views =
        blocks("json").into_iter().map(|it| serde_json::from_str::<View>(it).unwrap());
    assert_eq!(crate::client::difference(&Vec::from_iter(stated_views), &views), None);
}
