//! The bytes and the time that one pilot's views of a great battle take, in each encoding.

use std::collections::HashMap;
use std::time::Duration;

use miniz_oxide::deflate::compress_to_vec_zlib;
use orrery_benches::recording::{PlainNames, Recording, TICK_RATE, ZONE};
use orrery_benches::seconds_of;
use orrery_model::sight::ZoneView;
use orrery_protocol::binary::Decoder;
use orrery_protocol::wire::{DEFAULT_BINARY_BUDGET, Encoding, ServerMessage, View};
use orrery_replication::{Frame, Message, Reader, Replica, Scope};

const STEPS: u64 = 600;
/// A WebSocket frame of a view has a header of this size.
const FRAMING_BYTES: usize = 4;

struct Setting {
    name: &'static str,
    encoding: Encoding,
    is_compressed: bool,
    budget: Option<u32>,
}

const SETTINGS: [Setting; 4] = [
    Setting { name: "JSON", encoding: Encoding::Json, is_compressed: false, budget: None },
    Setting {
        name: "JSON, compressed",
        encoding: Encoding::Json,
        is_compressed: true,
        budget: None,
    },
    Setting {
        name: "binary, no budget",
        encoding: Encoding::Binary,
        is_compressed: false,
        budget: None,
    },
    Setting {
        name: "binary",
        encoding: Encoding::Binary,
        is_compressed: false,
        budget: Some(DEFAULT_BINARY_BUDGET),
    },
];

/// What the client has got, after its snapshot.
#[derive(Default)]
struct Tally {
    bytes: usize,
    views: usize,
    effects: usize,
    /// The ships that the client has, and those within its weapons' range, summed over the steps.
    ships_held: usize,
    ships_in_range: usize,
    /// The times that a ship within range was not where the client had it.
    misplaced: usize,
    /// The most ticks for which a moving ship went unsent.
    longest_wait: u64,
    drawing_s: f64,
}

/// The position of each of the client's ships, and the tick at which a view last told it.
type Positions = HashMap<String, ([f64; 2], u64)>;

pub fn measure() {
    for ships in [2000, 10_000] {
        let recording = Recording::of_battle(ships, STEPS);
        println!("a pilot in a battle of {ships}, for {} s:", STEPS / u64::from(TICK_RATE));
        for setting in &SETTINGS {
            let tally = replay(&recording, setting);
            let steps = (STEPS - 1) as f64;
            let per_s = |count: usize| count as f64 / steps * f64::from(TICK_RATE);
            println!(
                "  {:<18}{:>7.1} kB/s, {:.1} views/s, {:.1} bytes a ship, {:.0} µs a view; {:.0} ships, \
                 {:.0} in range, {} misplaced, longest wait {} ticks; {:.0} effects/s",
                setting.name,
                per_s(tally.bytes) / 1e3,
                per_s(tally.views),
                tally.bytes as f64 / tally.ships_held as f64,
                tally.drawing_s * 1e6 / steps,
                tally.ships_held as f64 / steps,
                tally.ships_in_range as f64 / steps,
                tally.misplaced,
                tally.longest_wait,
                per_s(tally.effects),
            );
        }
    }
}

fn replay(recording: &Recording, setting: &Setting) -> Tally {
    let mut frame = Frame::new(ZONE, TICK_RATE);
    let reader = Reader { player: Some(recording.player), client: 1 };
    let scope = Scope { ship: Some(recording.ship), budget: setting.budget, ..Scope::default() };
    let mut replica = Replica::new(1, reader, scope, setting.encoding, &frame);
    let mut decoder = Decoder::new(TICK_RATE);
    let mut positions = Positions::new();
    let mut tally = Tally::default();
    for (step, (tick, truth)) in recording.views().enumerate() {
        frame.update(truth.clone(), tick, &PlainNames);
        let (seconds, (messages, bytes)) = seconds_of(|| {
            let messages = replica.draw(&frame, Duration::from_secs(1) / TICK_RATE).messages;
            let size = |message: &Message| match setting.is_compressed {
                true => 1 + compress_to_vec_zlib(message.bytes(), 1).len(),
                false => message.bytes().len(),
            };
            let bytes: usize = messages.iter().map(|it| size(it) + FRAMING_BYTES).sum();
            (messages, bytes)
        });
        tally.drawing_s += seconds;
        tally.bytes += bytes;
        tally.views += usize::from(!messages.is_empty());
        for view in messages.iter().filter_map(|message| read(message, &mut decoder)) {
            tally.take(view, &mut positions);
        }
        tally.check(&truth, &positions);
        if step == 0 {
            tally = Tally::default();
        }
    }
    tally
}

fn read(message: &Message, decoder: &mut Decoder) -> Option<View> {
    match message {
        Message::Binary(bytes) => decoder.read(bytes).expect("it is a view"),
        Message::Text(text) => match serde_json::from_str(text) {
            Ok(ServerMessage::View(view)) => Some(view),
            other => panic!("{other:?}"),
        },
    }
}

impl Tally {
    fn take(&mut self, view: View, positions: &mut Positions) {
        self.effects += view.effects.len();
        for id in &view.removed {
            positions.remove(id);
        }
        for entity in view.changed.into_iter().filter(|it| !it.id.contains(':')) {
            if let Some([x, y, ..]) = entity.motion
                && let Some((_, sent_at)) = positions.insert(entity.id, ([x, y], view.tick))
            {
                self.longest_wait = self.longest_wait.max(view.tick - sent_at);
            }
        }
    }

    /// Compares the client's ships with the truth about the allies and contacts within range.
    fn check(&mut self, truth: &ZoneView, positions: &Positions) {
        let pilot = &truth.players[0];
        let own = pilot.ships[0];
        self.ships_held += positions.len();
        for vessel in &truth.craft {
            let Some((id, [position, ..])) = vessel.id.zip(vessel.motion) else { continue };
            let is_known =
                Some(vessel.faction) == pilot.side || pilot.contacts.iter().any(|it| it.0 == id);
            if is_known && (position - own.position).length() <= own.range_m.into() {
                let is_there =
                    |&([x, y], _): &([f64; 2], u64)| (x - position.x).hypot(y - position.y) < 0.01;
                self.ships_in_range += 1;
                self.misplaced +=
                    usize::from(!positions.get(&id.to_string()).is_some_and(is_there));
            }
        }
    }
}
