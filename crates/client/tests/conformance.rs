//! The recordings that every client must play alike. clients/conformance/README.md has their format.

use std::collections::BTreeMap;

use orrery_client::wire::{ServerMessage, View, Welcome};
use orrery_client::{Change, Pilot, PilotInput, Scene};
use orrery_protocol::binary::Decoder;
use serde::Deserialize;
use serde_json::{Value, json};

const RECORDINGS: [&str; 3] = ["duel", "battle", "far"];
const TOLERANCE: f64 = 0.002;
const POSES_EVERY: usize = 8;
const ENTITIES_EVERY: usize = 64;

fn path(name: &str) -> String {
    format!("{}/../../clients/conformance/{name}.jsonl", env!("CARGO_MANIFEST_DIR"))
}

fn read(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(path(name)).unwrap();
    text.lines().map(|line| line.parse().unwrap()).collect()
}

fn pieces(step: &Value) -> Vec<Vec<u8>> {
    let bytes = |hex: &str| {
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        (0..hex.len()).step_by(2).map(byte).collect()
    };
    step["binary"].as_array().into_iter().flatten().map(|it| bytes(it.as_str().unwrap())).collect()
}

struct Player {
    decoder: Decoder,
    scene: Scene,
    pilot: Pilot,
    ship: String,
    frames: usize,
}

impl Player {
    fn new(first_line: &Value) -> Player {
        let welcome = Welcome::deserialize(&first_line["welcome"]).unwrap();
        let ship = first_line["ship"].as_str().unwrap().to_owned();
        let decoder = Decoder::new(welcome.tick_rate);
        Player { decoder, scene: Scene::new(), pilot: Pilot::new(&ship, &welcome), ship, frames: 0 }
    }

    /// Returns what the step gives.
    fn play(&mut self, step: &Value) -> Value {
        if let Some(seconds) = step["frame"].as_f64() {
            return self.run_frame(seconds, &step["input"]);
        }
        if let Ok(ServerMessage::View(view)) = ServerMessage::deserialize(&step["json"]) {
            return self.apply(&view);
        }
        let views = pieces(step).into_iter().filter_map(|it| self.decoder.read(&it).unwrap());
        let [view] = &Vec::from_iter(views)[..] else { panic!("a step has one view") };
        self.apply(view)
    }

    fn apply(&mut self, view: &View) -> Value {
        let mut ids =
            BTreeMap::from_iter(self.scene.objects().map(|(it, entity)| (it, entity.id.clone())));
        let changes = self.scene.apply(view);
        ids.extend(self.scene.objects().map(|(object, entity)| (object, entity.id.clone())));
        let mut given = json!({"created": [], "changed": [], "removed": []});
        for change in changes {
            let (list, object) = match change {
                Change::Created(object) => ("created", object),
                Change::Changed(object) => ("changed", object),
                Change::Removed(object) => ("removed", object),
                _ => unreachable!(),
            };
            given[list].as_array_mut().unwrap().push(ids[&object].clone().into());
        }
        given
    }

    fn run_frame(&mut self, seconds: f64, given: &Value) -> Value {
        let mut input = PilotInput::default();
        input.forward = given["forward"].as_f64().unwrap_or(0.0);
        input.left = given["left"].as_f64().unwrap_or(0.0);
        input.turn = given["turn"].as_f64().unwrap_or(0.0);
        input.fire = given["fire"] == true;
        input.aim = Deserialize::deserialize(&given["aim"]).unwrap();
        input.groups = Deserialize::deserialize(&given["groups"]).unwrap();
        let scene = &mut self.scene;
        scene.follow(scene.object_of(&self.ship));
        scene.advance(seconds);
        let controls = self.pilot.fly(scene, &input, seconds);
        let mut result = json!({"controls": controls, "effects": scene.effects(), "shown_tick": scene.shown_tick()});
        self.frames += 1;
        if self.frames.is_multiple_of(POSES_EVERY) {
            let pose = |(object, entity): (_, &orrery_client::wire::Entity)| {
                let pose = scene.pose(object)?;
                let [x, y] = pose.position.map(f64::from);
                // An `f32` is too coarse to compare, so far from the origin.
                (x.hypot(y) < 8000.0).then(|| (entity.id.clone(), [x, y, pose.heading.into()]))
            };
            result["poses"] = json!(BTreeMap::from_iter(scene.objects().filter_map(pose)));
        }
        if self.frames.is_multiple_of(ENTITIES_EVERY) {
            result["entities"] = json!(Vec::from_iter(scene.objects().map(|(_, entity)| entity)));
        }
        result
    }
}

fn is_close(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Number(actual), Value::Number(expected)) => {
            (actual.as_f64().unwrap() - expected.as_f64().unwrap()).abs() <= TOLERANCE
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(a, b)| is_close(a, b))
        }
        (Value::Object(members), Value::Object(wanted)) => {
            members.keys().chain(wanted.keys()).all(|name| is_close(&actual[name], &expected[name]))
        }
        _ => actual == expected,
    }
}

/// Keeps a recording short.
fn round(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            *value = ((number.as_f64().unwrap() * 1e4).round() / 1e4).into()
        }
        Value::Array(items) => items.iter_mut().for_each(round),
        Value::Object(members) => members.values_mut().for_each(round),
        _ => {}
    }
}

/// Returns the first line that does not give what it says.
fn first_mismatch(steps: &[Value]) -> Option<usize> {
    let mut player = Player::new(&steps[0]);
    (1..steps.len()).find(|&line| !is_close(&player.play(&steps[line]), &steps[line]["gives"]))
}

/// `UPDATE_RECORDINGS=1` makes this write what each step gives.
#[test]
fn each_recording_gives_what_it_says() {
    for name in RECORDINGS {
        let mut steps = read(name);
        if std::env::var_os("UPDATE_RECORDINGS").is_some() {
            let mut player = Player::new(&steps[0]);
            for step in &mut steps[1..] {
                step["gives"] = player.play(step);
                round(&mut step["gives"]);
            }
            let lines = String::from_iter(steps.iter().map(|step| format!("{step}\n")));
            std::fs::write(path(name), lines).unwrap();
        }
        assert_eq!(first_mismatch(&steps), None, "in {name}");
        let line = steps.iter().rposition(|step| step["frame"].is_f64()).unwrap();
        steps[line]["gives"]["shown_tick"] = (-1).into();
        assert_eq!(first_mismatch(&steps), Some(line), "the check can fail");
    }
}

/// So what the recordings ask of a client is also what the server did.
#[test]
fn the_recorded_predictions_agree_with_the_server() {
    for name in ["duel", "far"] {
        let steps = read(name);
        let mut player = Player::new(&steps[0]);
        let correction = |step: &Value| {
            player.play(step);
            player.pilot.correction().filter(|_| step["frame"].is_f64())
        };
        let mut corrections = Vec::from_iter(steps[1..].iter().filter_map(correction));
        corrections.sort_by(f64::total_cmp);
        assert!(corrections[corrections.len() * 3 / 4] < 0.05, "in {name}: {corrections:?}");
    }
}

#[test]
fn a_view_that_is_cut_short_is_an_error_and_one_that_is_garbled_does_no_harm() {
    let steps = read("duel");
    let mut errors = 0;
    for (line, step) in steps.iter().enumerate().take(150) {
        let [message] = &pieces(step)[..] else { continue };
        let played = || {
            let mut player = Player::new(&steps[0]);
            steps[1..line].iter().for_each(|step| drop(player.play(step)));
            player
        };
        for length in [1, message.len() / 2, message.len() - 1] {
            assert!(played().decoder.read(&message[..length]).is_err());
        }
        let mut garbled = message.clone();
        garbled[1 + line * 7 % (message.len() - 1)] ^= 1 << (line % 8);
        let mut player = played();
        match player.decoder.read(&garbled) {
            Ok(view) => view.iter().for_each(|view| drop(player.apply(view))),
            Err(_) => errors += 1,
        }
        player.run_frame(0.1, &json!({"forward": 1}));
    }
    assert!(errors > 0);
}
