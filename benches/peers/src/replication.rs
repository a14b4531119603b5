//! Binary views beside bevy_replicon, on the recorded motion of one side of a battle.
//!
//! Each client is sent every ship at every step: its motion, its hull, its shield and its trigger,
//! at the same precision in both. Neither has a budget, effects or a transport.

mod replicon;

use std::time::Duration;

use orrery_benches::recording::{PlainNames, Recording, TICK_RATE, ZONE};
use orrery_benches::{median, seconds_of};
use orrery_kernel::Tick;
use orrery_model::sight::ZoneView;
use orrery_protocol::wire::Encoding;
use orrery_replication::{Frame, Reader, Replica, Scope};

const STEPS: u64 = 300;
const CLIENTS: usize = 50;

/// What one step has cost the server, for all of its clients.
pub struct Cost {
    pub bytes: usize,
    pub seconds: f64,
}

pub fn views() {
    let recording = Recording::of_battle(2000, STEPS);
    let steps = Vec::from_iter(recording.views().map(|(tick, view)| (tick, one_side(view))));
    let ships = steps[1..].iter().map(|(_, view)| view.craft.len()).sum::<usize>();
    println!("{} ships, to each of {CLIENTS} clients:", ships / (steps.len() - 1));
    let mut results = [Vec::new(), Vec::new()];
    for _ in 0..3 {
        results[0].push(total(ours(&recording, &steps)));
        results[1].push(total(replicon::replicate(&steps, CLIENTS)));
    }
    let [ours, theirs] = results.map(|costs| {
        let bytes = costs[0].bytes as f64 / (ships * CLIENTS) as f64;
        let seconds = median(costs.iter().map(|it| it.seconds).collect());
        [bytes, seconds * 1e6 / ((steps.len() - 1) * CLIENTS) as f64]
    });
    for (name, [bytes, micros]) in [("Orrery", ours), ("bevy_replicon", theirs)] {
        println!("  {name}: {bytes:.2} bytes a ship, {micros:.1} µs a client and step");
    }
    println!(
        "  the peer takes {:.2}x the bytes and {:.2}x the time",
        theirs[0] / ours[0],
        theirs[1] / ours[1]
    );
}

/// Leaves out the first step, which is a snapshot.
fn total(costs: Vec<Cost>) -> Cost {
    let later = &costs[1..];
    Cost {
        bytes: later.iter().map(|it| it.bytes).sum(),
        seconds: later.iter().map(|it| it.seconds).sum(),
    }
}

fn one_side(mut view: ZoneView) -> ZoneView {
    let side = view.players[0].side;
    view.craft.retain(|it| Some(it.faction) == side && it.motion.is_some());
    for vessel in &mut view.craft {
        vessel.status = None;
        vessel.cockpit = None;
    }
    view.players[0].contacts.clear();
    ZoneView { effects: Vec::new(), missiles: Vec::new(), loose: Vec::new(), ..view }
}

fn ours(recording: &Recording, steps: &[(Tick, ZoneView)]) -> Vec<Cost> {
    let mut frame = Frame::new(ZONE, TICK_RATE);
    let reader = Reader { player: Some(recording.player), client: 1 };
    let replica = |_| Replica::new(1, reader, Scope::default(), Encoding::Binary, &frame);
    let mut replicas = Vec::from_iter((0..CLIENTS).map(replica));
    let step = |(tick, view): (Tick, ZoneView)| {
        let (seconds, bytes) = seconds_of(|| {
            frame.update(view, tick, &PlainNames);
            let messages =
                replicas.iter_mut().flat_map(|it| it.draw(&frame, Duration::ZERO).messages);
            messages.map(|it| it.bytes().len()).sum()
        });
        Cost { bytes, seconds }
    };
    steps.iter().cloned().map(step).collect()
}
