//! What holds for every seed, through skipped views, budgets and reconnections.

use std::time::Duration;

use orrery_kernel::{Rng, Tick};
use orrery_model::Vec2;
use orrery_model::sight::{EffectKind, ZoneView};
use orrery_protocol::binary::Decoder;
use orrery_protocol::wire::{self, Encoding};
use orrery_replication::{Frame, Reader, Scope};

use crate::client::{OBSERVER, PILOT, STEP, Subscriber, difference};
use crate::world::*;

const SEEDS: u64 = 12;
const UPDATES: usize = 160;
const ENCODINGS: [Encoding; 2] = [Encoding::Json, Encoding::Binary];

/// What happens to a subscription after an update of its frame.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    Draw,
    Skip,
    Snapshot,
    Reconnect,
}

fn some_event(rng: &mut Rng) -> Event {
    match rng.below(100) {
        0 => Event::Snapshot,
        1 => Event::Reconnect,
        2..30 => Event::Skip,
        _ => Event::Draw,
    }
}

/// A subscriber that an [`Event`] can happen to.
struct Subject {
    subscriber: Subscriber,
    reader: Reader,
    scope: Scope,
    encoding: Encoding,
    waited: Duration,
}

impl Subject {
    fn new(reader: Reader, scope: Scope, encoding: Encoding, frame: &Frame) -> Subject {
        let subscriber = Subscriber::new(reader, scope, encoding, frame);
        Subject { subscriber, reader, scope, encoding, waited: Duration::ZERO }
    }

    fn undergo(&mut self, event: Event, frame: &Frame) -> Option<wire::View> {
        self.waited += STEP;
        match event {
            Event::Skip => return None,
            Event::Draw => {}
            Event::Snapshot => self.subscriber.replica.start_afresh(),
            Event::Reconnect => *self = Subject::new(self.reader, self.scope, self.encoding, frame),
        }
        self.subscriber.follow(frame, std::mem::take(&mut self.waited))
    }
}

/// Goes through every kind of scope as the seed counts up.
fn scope_for(seed: u64, reader: Reader) -> Scope {
    Scope {
        ship: Some(OWN),
        centre: reader.player.is_none().then_some(Vec2::new(300.0, 0.0)),
        radius_m: [None, Some(1100.0)][seed as usize % 2],
        budget: [None, Some(1500), Some(40_000)][seed as usize % 3],
    }
}

fn reader_for(seed: u64) -> Reader {
    if seed < SEEDS / 2 { PILOT } else { OBSERVER }
}

fn update(frame: &mut Frame, view: ZoneView, skirmish: &Skirmish) {
    frame.update(view, Tick(skirmish.tick), &PlainNames);
}

/// All that a reader may see now, from a fresh JSON snapshot with no budget.
fn fresh(reader: Reader, scope: Scope, frame: &Frame) -> Subscriber {
    let mut subscriber =
        Subscriber::new(reader, Scope { budget: None, ..scope }, Encoding::Json, frame);
    subscriber.follow(frame, STEP).unwrap();
    subscriber
}

#[test]
fn binary_views_equal_json_views_within_the_quanta() {
    for seed in 0..SEEDS {
        let mut skirmish = Skirmish::new(seed);
        let mut rng = seeded(seed, "events");
        let mut frame = new_frame();
        let reader = reader_for(seed);
        let scope = Scope { budget: None, ..scope_for(seed, reader) };
        let mut subjects = ENCODINGS.map(|encoding| Subject::new(reader, scope, encoding, &frame));
        for _ in 0..UPDATES {
            update(&mut frame, skirmish.advance(), &skirmish);
            let event = some_event(&mut rng);
            let [json, binary] = subjects.each_mut().map(|it| it.undergo(event, &frame));
            assert_eq!(difference(&json, &binary), None, "seed {seed}, tick {}", skirmish.tick);
        }
    }
}

#[test]
fn under_any_budget_a_client_has_only_what_is_true_and_ends_with_all_of_it() {
    for seed in 0..SEEDS {
        let mut skirmish = Skirmish::new(seed);
        let mut rng = seeded(seed, "events");
        let mut frame = new_frame();
        let reader = reader_for(seed);
        let scope = scope_for(seed, reader);
        let mut subjects = ENCODINGS.map(|encoding| Subject::new(reader, scope, encoding, &frame));
        for _ in 0..UPDATES {
            update(&mut frame, skirmish.advance(), &skirmish);
            let event = some_event(&mut rng);
            let truth = fresh(reader, Scope { radius_m: None, ..scope }, &frame).entities;
            for subject in &mut subjects {
                let Some(view) = subject.undergo(event, &frame) else { continue };
                let held = &subject.subscriber.entities;
                let urgent = truth
                    .values()
                    .filter(|it| !matches!(it.stance, None | Some(wire::Stance::Ally)));
                for id in view.changed.iter().chain(urgent).map(|it| &it.id) {
                    // Missiles and cargo come only from nearby, unless the radius is larger.
                    if !id.contains(':') || truth.contains_key(id) {
                        assert_eq!(
                            difference(&held.get(id), &truth.get(id)),
                            None,
                            "seed {seed}, {id}"
                        );
                    }
                }
                let ghost = held.keys().find(|&id| !id.contains(':') && !truth.contains_key(id));
                assert_eq!(ghost, None, "seed {seed}, tick {}", skirmish.tick);
            }
        }
        let mut truth = fresh(reader, scope, &frame).entities;
        let is_drifter = |id: &String| id.starts_with("missile") || id.starts_with("cargo");
        truth.retain(|id, _| !is_drifter(id));
        for Subject { subscriber, .. } in &mut subjects {
            for _ in 0..200 {
                subscriber.follow(&frame, Duration::from_secs(1));
            }
            subscriber.entities.retain(|id, _| !is_drifter(id));
            assert_eq!(difference(&subscriber.entities, &truth), None, "seed {seed}");
        }
    }
}

#[test]
fn a_snapshot_has_the_own_side_and_the_contacts_where_they_are_and_no_other_ship() {
    let mut skirmish = Skirmish::new(1);
    let mut frame = new_frame();
    for _ in 0..UPDATES {
        let zone = skirmish.advance();
        update(&mut frame, zone.clone(), &skirmish);
        let held = fresh(PILOT, Scope::default(), &frame).entities;
        for vessel in zone.craft.iter().filter(|it| it.station.is_none()) {
            let id = vessel.id.unwrap();
            let is_ally = vessel.faction == US && vessel.motion.is_some();
            let is_known = id == OWN || is_ally || zone.players[0].contacts.contains(&(id, true));
            let entity = held.get(&id.to_string());
            assert_eq!(entity.is_some(), is_known);
            let Some(entity) = entity else { continue };
            let motion = vessel
                .motion
                .map(|[at, velocity, nose]| [at.x, at.y, velocity.x, velocity.y, nose.angle()]);
            assert_eq!(difference(&entity.motion, &motion), None);
            assert_eq!(entity.health.unwrap().hull, f64::from(vessel.hull) / 100.0);
            assert_eq!(entity.status.is_some(), id == OWN);
        }
    }
}

/// Returns the first update at which a pilot's messages differ between a skirmish and the same with
/// secrets. `leak` may make something of the secrets known.
fn first_difference(
    seed: u64,
    encoding: Encoding,
    leak: impl Fn(usize, &mut ZoneView),
) -> Option<usize> {
    let mut skirmish = Skirmish::new(seed);
    let mut secrets = Secrets::new(seed);
    let mut rng = seeded(seed, "events");
    let mut frames = [new_frame(), new_frame()];
    let mut subjects =
        frames.each_ref().map(|it| Subject::new(PILOT, scope_for(seed, PILOT), encoding, it));
    (0..UPDATES).find(|&number| {
        let plain = skirmish.advance();
        let mut secret = secrets.add_to(plain.clone(), skirmish.tick);
        leak(number, &mut secret);
        let event = some_event(&mut rng);
        for ((frame, subject), view) in frames.iter_mut().zip(&mut subjects).zip([plain, secret]) {
            update(frame, view, &skirmish);
            subject.undergo(event, frame);
        }
        subjects[0].subscriber.messages != subjects[1].subscriber.messages
    })
}

#[test]
fn no_byte_depends_on_a_ship_that_the_pilot_has_not_detected() {
    for seed in 0..SEEDS {
        for encoding in ENCODINGS {
            assert_eq!(first_difference(seed, encoding, |_, _| {}), None, "seed {seed}");
        }
    }
}

#[test]
fn the_checks_notice_a_leak_and_an_error_of_one_quantum() {
    let come_close = |number: usize, view: &mut ZoneView| {
        if number >= 50 {
            view.missiles.last_mut().unwrap().position = view.players[0].ships[0].position;
        }
    };
    assert!(first_difference(0, Encoding::Binary, come_close).is_some_and(|it| it >= 50));
    let at = |x: f64| serde_json::json!({"motion": [x, 0.0, 0.0, 0.0, 0.0]});
    assert_eq!(difference(&at(1.0), &at(1.01)).unwrap(), "/motion/0: 1.0 and 1.01");
}

#[test]
fn no_effect_near_the_pilot_is_lost_or_doubled_and_the_budget_holds() {
    for (seed, budget) in [(0, None), (1, Some(5000)), (2, Some(32_000))] {
        let mut skirmish = Skirmish::new(seed);
        let mut rng = seeded(seed, "skips");
        let mut frame = new_frame();
        update(&mut frame, skirmish.advance(), &skirmish);
        let mut subject =
            Subject::new(PILOT, Scope { budget, ..Scope::default() }, Encoding::Binary, &frame);
        subject.undergo(Event::Draw, &frame);
        let mut fired = Vec::new();
        let mut seen = Vec::new();
        let mut bytes = 0;
        for _ in 0..600 {
            let zone = skirmish.advance();
            let own = zone.players[0].ships[0].position;
            let near = zone
                .effects
                .iter()
                .filter(|it| (it.position - own).length() < WEAPON_RANGE_M.into());
            let shots =
                near.filter(|it| it.faction == US && matches!(it.kind, EffectKind::Shot { .. }));
            fired.extend(shots.map(|it| (it.tick.0, it.position)));
            update(&mut frame, zone, &skirmish);
            let event = *rng.pick(&[Event::Draw, Event::Skip, Event::Skip, Event::Skip]);
            if let Some(view) = subject.undergo(event, &frame) {
                seen.extend(view.effects);
                bytes += subject.subscriber.bytes();
            }
        }
        seen.extend(
            subject.subscriber.follow(&frame, STEP * 30).into_iter().flat_map(|it| it.effects),
        );
        assert!(fired.len() > 50);
        for (tick, position) in fired {
            let is_it = |it: &&wire::Effect| {
                let gap = Vec2::new(it.position[0], it.position[1]) - position;
                it.kind == wire::EffectKind::Shot && it.tick == tick && gap.length() < 0.1
            };
            assert_eq!(seen.iter().filter(is_it).count(), 1, "seed {seed}, tick {tick}");
        }
        assert!(budget.is_none_or(|it| bytes <= it as usize * 21), "{bytes} bytes in 20 s");
    }
}

#[test]
fn the_decoder_survives_any_bytes() {
    let mut skirmish = Skirmish::new(0);
    let mut frame = new_frame();
    let mut subscriber = Subscriber::new(PILOT, Scope::default(), Encoding::Binary, &frame);
    let genuine = Vec::from_iter((0..6).map(|_| {
        update(&mut frame, skirmish.advance(), &skirmish);
        subscriber.follow(&frame, STEP);
        subscriber.messages[0].bytes().to_vec()
    }));
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(3000, |it| it.parse().unwrap());
    let mut rng = seeded(0, "fuzz");
    let mut refusals = 0;
    for _ in 0..rounds {
        let mut decoder = Decoder::new(*rng.pick(&[0, 1, TICK_RATE, u32::MAX]));
        let mut messages = genuine.clone();
        for _ in 0..=rng.below(4) {
            let message = &mut messages[rng.below(genuine.len())];
            let place = rng.below(message.len() + 1);
            match rng.below(4) {
                0 => message.truncate(place),
                1 => drop(message.splice(place..place, vec![0; 1 + rng.below(8)])),
                2 => message.insert(place, rng.below(256) as u8),
                _ => message.iter_mut().skip(place).take(1).for_each(|it| *it ^= 1 << rng.below(8)),
            }
        }
        refusals += messages.iter().filter(|it| decoder.read(it).is_err()).count();
    }
    assert!(refusals > rounds / 2, "{refusals} messages were refused");
}
