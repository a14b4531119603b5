//! The Rust client's prediction against the real zone, over a network of a fixed delay.

use std::collections::VecDeque;
use std::time::Duration;

use orrery_client::wire::{self, Encoding, ServerMessage, View};
use orrery_client::{Pilot, PilotInput, Scene};
use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{Controls, FactionId, ZoneId};
use orrery_replication::{Frame, Names, Reader, Replica, Scope};
use serde_json::json;

use crate::controls::controls;
use crate::rig::*;

/// The delay in each direction.
const DELAY_TICKS: usize = 3;
const FRAME_S: f64 = 1.0 / 60.0;

struct NoNames;

impl Names for NoNames {
    fn zone(&self, zone: ZoneId) -> String {
        zone.0.to_string()
    }

    fn faction(&self, faction: FactionId) -> String {
        faction.0.to_string()
    }

    fn player(&self, _: Id) -> Option<String> {
        None
    }
}

struct Session {
    rig: Rig,
    ada: Owned,
    frame: Frame,
    replica: Replica,
    to_client: VecDeque<View>,
    to_server: VecDeque<Vec<Controls>>,
    scene: Scene,
    pilot: Pilot,
    corrections_m: Vec<f64>,
}

impl Session {
    fn new(design: &str, changes: &str) -> Session {
        let mut rig = Rig::new("A-B", &[changes]);
        let ada = rig.pilot("ada", design);
        rig.connect(&[ada.player]);
        let frame = Frame::new(zone('A'), 30);
        let reader = Reader { player: Some(ada.player), client: 1 };
        let welcome = json!({"role": "pilot", "subject": "ada", "last_sequence": 0, "tick_rate": 30, "shard": 1, "max_rewind": 7});
        Session {
            replica: Replica::new(1, reader, Scope::default(), Encoding::Json, &frame),
            pilot: Pilot::new(ada.ship.to_string(), &serde_json::from_value(welcome).unwrap()),
            rig,
            ada,
            frame,
            to_client: VecDeque::new(),
            to_server: VecDeque::from(vec![Vec::new(); DELAY_TICKS]),
            scene: Scene::new(),
            corrections_m: Vec::new(),
        }
    }

    /// Runs one tick of the zone, and two frames of the client. `tamper` may change the view.
    fn run_tick(&mut self, input: &PilotInput, tamper: fn(&mut View)) {
        let began = self.rig.now();
        self.rig.submit_controls(began.0 as u32, &self.to_server.pop_front().unwrap()).step();
        self.frame.update(self.rig.zone_view(self.ada.player, began), self.rig.now(), &NoNames);
        let messages = self.replica.draw(&self.frame, Duration::ZERO).messages;
        let Ok(ServerMessage::View(mut view)) = serde_json::from_slice(messages[0].bytes()) else {
            panic!("{messages:?}")
        };
        tamper(&mut view);
        self.to_client.push_back(view);
        if self.to_client.len() > DELAY_TICKS {
            self.scene.apply(&self.to_client.pop_front().unwrap());
        }
        let sent = [self.run_frame(input), self.run_frame(input)].concat();
        self.to_server.push_back(sent);
    }

    fn run_frame(&mut self, input: &PilotInput) -> Vec<Controls> {
        self.scene.advance(FRAME_S);
        let sent = self.pilot.fly(&mut self.scene, input, FRAME_S);
        self.corrections_m.extend(self.pilot.correction());
        let translate = |it: wire::Controls| Controls {
            tick: it.tick.map(Tick),
            axes: [it.forward, it.left, it.turn]
                .map(|axis| axis.map(|it| (it * 100.0).round() as i8)),
            ..controls(self.ada)
        };
        sent.into_iter().map(translate).collect()
    }

    /// Flies for 20 s under changing controls. Returns the largest correction after the first 2 s.
    fn worst_correction_m(mut self, tamper: fn(&mut View)) -> f64 {
        let mut rng = Rng::new(1, Id::root(0), "stick", Tick(0));
        let mut input = PilotInput::default();
        for tick in 0..600 {
            if tick % 11 == 0 {
                input.forward = rng.between(-0.5, 1.5);
                input.left = rng.between(-1.0, 1.0);
                input.turn = rng.between(-1.0, 1.0);
            }
            self.run_tick(&input, tamper);
        }
        assert!(self.corrections_m.len() > 580);
        self.corrections_m[60..].iter().copied().fold(0.0, f64::max)
    }

    fn heading(&self) -> f32 {
        self.scene.pose(self.scene.object_of(&self.ada.ship.to_string()).unwrap()).unwrap().heading
    }
}

#[test]
fn free_flight_is_predicted_to_within_centimetres() {
    for design in ["fighter", "interceptor", "gunship", "hauler"] {
        let worst_m = Session::new(design, "").worst_correction_m(|_| {});
        assert!(worst_m < 0.02, "{design}: {worst_m}");
    }
}

#[test]
fn an_aether_drive_is_predicted_only_roughly() {
    let worst_m = Session::new("surveyor", "").worst_correction_m(|_| {});
    assert!(worst_m < 0.5, "{worst_m}");
}

#[test]
fn gravity_is_predicted_from_the_wells() {
    let heavy = "systems.well_radii = 60\nsystems.well_depth_radii = 40";
    let hide_wells = |view: &mut View| view.changed.iter_mut().for_each(|it| it.well = None);
    let with = Session::new("fighter", heavy).worst_correction_m(|_| {});
    let without = Session::new("fighter", heavy).worst_correction_m(hide_wells);
    assert!(with < 0.02 && without > 4.0 * with, "{with} and {without}");
}

#[test]
fn the_ship_answers_in_the_same_frame_and_others_are_shown_no_older_than_a_rewind() {
    let mut session = Session::new("fighter", "");
    let mut input = PilotInput::default();
    for _ in 0..90 {
        session.run_tick(&input, |_| {});
    }
    let behind = session.pilot.tick().unwrap() - session.scene.shown_tick();
    assert!((5.0..7.6).contains(&behind), "{behind}");
    let before = session.heading();
    input.turn = 1.0;
    session.run_frame(&input);
    assert!(session.heading() > before + 0.001);
}
