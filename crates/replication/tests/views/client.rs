//! A subscription together with its client, which keeps the entities that it is told of.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};
use std::time::Duration;

use orrery_protocol::binary::Decoder;
use orrery_protocol::wire::{Encoding, Entity, MOST_BYTES, ServerMessage, View};
use orrery_replication::{Frame, Message, Reader, Replica, Scope};
use serde::Serialize;
use serde_json::{Value, json};

use crate::world::{PLAYER, TICK_RATE};

pub const PILOT: Reader = Reader { player: Some(PLAYER), client: 1 };
pub const OBSERVER: Reader = Reader { player: None, client: 2 };
pub const STEP: Duration = Duration::from_micros(33_333);

pub struct Subscriber {
    pub replica: Replica,
    decoder: Decoder,
    pub entities: BTreeMap<String, Entity>,
    /// The messages of the last view.
    pub messages: Vec<Message>,
}

impl Subscriber {
    pub fn new(reader: Reader, scope: Scope, encoding: Encoding, frame: &Frame) -> Subscriber {
        Subscriber {
            replica: Replica::new(1, reader, scope, encoding, frame),
            decoder: Decoder::new(TICK_RATE),
            entities: BTreeMap::new(),
            messages: Vec::new(),
        }
    }

    /// Draws a view, and applies it. Returns `None` if nothing was sent.
    pub fn follow(&mut self, frame: &Frame, elapsed: Duration) -> Option<View> {
        self.messages = self.replica.draw(frame, elapsed).messages;
        let parts = self.messages.iter().filter_map(|message| read(message, &mut self.decoder));
        let view = parts.reduce(|mut whole, mut part| {
            whole.more = part.more;
            whole.removed.append(&mut part.removed);
            whole.removals.append(&mut part.removals);
            whole.changed.append(&mut part.changed);
            whole.effects.append(&mut part.effects);
            whole
        })?;
        assert!(!view.more);
        if view.snapshot {
            self.entities.clear();
        }
        for id in &view.removed {
            assert!(self.entities.remove(id).is_some(), "{id} was never sent");
        }
        for change in &view.changed {
            self.entities.entry(change.id.clone()).or_insert_with(|| change.clone()).update(change);
        }
        Some(view)
    }

    pub fn bytes(&self) -> usize {
        self.messages.iter().map(|it| it.bytes().len()).sum()
    }
}

fn read(message: &Message, decoder: &mut Decoder) -> Option<View> {
    assert!(message.bytes().len() <= MOST_BYTES);
    match message {
        Message::Binary(bytes) => decoder.read(bytes).unwrap(),
        Message::Text(text) => match serde_json::from_str(text) {
            Ok(ServerMessage::View(view)) => Some(view),
            other => panic!("{other:?}"),
        },
    }
}

/// Says where two things differ by more than the binary format's precision, if they do.
pub fn difference(first: &impl Serialize, second: &impl Serialize) -> Option<String> {
    compare(&json!(first), &json!(second), "")
}

/// Half of each quantum that the specification states, and half a thousandth for JSON.
fn tolerance(path: &str) -> f64 {
    const HALF_QUANTA: [(&str, f64); 11] = [
        ("/motion/0", 0.005),
        ("/motion/1", 0.005),
        ("/motion/2", 0.025),
        ("/motion/3", 0.025),
        ("/motion/4", PI / 4096.0),
        ("/position/0", 0.05),
        ("/position/1", 0.05),
        ("/direction", PI / 4096.0),
        ("/speed", 0.5),
        ("/range", 0.5),
        ("/damage", 0.05),
    ];
    let half_quantum = HALF_QUANTA.iter().find(|it| path.ends_with(it.0)).map_or(0.0, |it| it.1);
    half_quantum + 0.000_501
}

fn compare(first: &Value, second: &Value, path: &str) -> Option<String> {
    match (first, second) {
        (Value::Object(first), Value::Object(second)) if first.keys().eq(second.keys()) => first
            .iter()
            .find_map(|(key, value)| compare(value, &second[key], &format!("{path}/{key}"))),
        (Value::Array(first), Value::Array(second)) if first.len() == second.len() => (0..first
            .len())
            .find_map(|index| compare(&first[index], &second[index], &format!("{path}/{index}"))),
        (Value::Number(one), Value::Number(other)) => {
            let gap = one.as_f64().unwrap() - other.as_f64().unwrap();
            let is_angle = path.ends_with("/motion/4") || path.ends_with("/direction");
            let gap = if is_angle { (gap + PI).rem_euclid(TAU) - PI } else { gap };
            (gap.abs() > tolerance(path)).then(|| format!("{path}: {one} and {other}"))
        }
        _ => (first != second).then(|| format!("{path}: {first} and {second}")),
    }
}
