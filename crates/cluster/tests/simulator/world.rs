//! A small world in which any lost, doubled or reordered input shows for ever after.

use std::sync::{Arc, Mutex};

use orrery_kernel::{
    Digest, Genesis, Id, Protocol, Received, Snapshot, Tick, TickRate, Turn, World,
};
use serde::{Deserialize, Serialize};

pub const TICK_RATE: TickRate = TickRate { ticks_per_second: 10, mail_delay_ticks: 3 };
pub const ACTORS: u32 = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Command { client: u64, sequence: u64 },
    Poison,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Applied { client: u64, sequence: u64 },
    Woke(Digest),
}

/// A turn as a watching client would have seen it.
pub struct Sighting {
    pub tick: Tick,
    pub actor: Id,
    pub state: Digest,
}

#[derive(Clone, Default)]
pub struct Gossip {
    pub sightings: Arc<Mutex<Vec<Sighting>>>,
}

impl Protocol for Gossip {
    type Mail = Digest;
    type Timer = ();
    type Input = Input;
    type Event = Event;
    type SpawnSpec = Digest;
    type Chart = u64;
    type GlobalUpdate = u64;
    type Totals = ();

    fn publish(chart: &mut u64, news: u64) {
        *chart = chart.wrapping_mul(31).wrapping_add(news);
    }

    fn note_outage(chart: &mut u64, outage: orrery_kernel::Outage) {
        Gossip::publish(chart, outage.until.0);
    }
}

impl World for Gossip {
    type Protocol = Gossip;
    /// An actor's state is a hash of all that it has heard.
    type Actor = Digest;
    type Census = ();

    fn spawn(&self, rumour: Digest) -> Digest {
        rumour
    }

    fn take_turn(
        &self,
        heard: &mut Digest,
        inbox: impl Iterator<Item = Received<Gossip>>,
        turn: &mut Turn<'_, Gossip>,
    ) {
        for received in inbox {
            *heard = Digest::of(&(*heard, turn.now(), turn.chart(), &received));
            let roll = turn.rng("act").below(10);
            let whom = turn.rng("whom").below(ACTORS as usize);
            match received {
                Received::Start if turn.id().counter() > 0 => {
                    turn.send(Id::root(whom as u32), *heard);
                    turn.end();
                }
                Received::Start | Received::Timer(()) => {
                    turn.emit(Event::Woke(*heard));
                    turn.set_timer(turn.now().after(1 + 2 * whom as u64), ());
                    match roll {
                        0 => drop(turn.spawn(*heard, 0)),
                        1 => turn.publish(whom as u64),
                        _ => turn.send(Id::root(whom as u32), *heard),
                    }
                }
                Received::Input(Input::Command { client, sequence }) => {
                    turn.emit(Event::Applied { client, sequence });
                }
                // Unlike `panic!`, this prints nothing.
                Received::Input(Input::Poison) => std::panic::resume_unwind(Box::new("poisoned")),
                Received::Mail { .. } | Received::Returned { .. } => {}
            }
        }
        let sighting = Sighting { tick: turn.now(), actor: turn.id(), state: *heard };
        self.sightings.lock().unwrap().push(sighting);
    }
}

pub fn genesis(seed: u64) -> Snapshot<Gossip> {
    let mut genesis = Genesis::new(seed, TICK_RATE);
    // With a beat, the first command interrupts it, in whatever state the cluster is then.
    genesis.set_beat([0, 11][seed as usize % 2]);
    for _ in 0..ACTORS {
        let id = genesis.reserve();
        genesis.add(id, Digest::default());
        genesis.start(id, Tick(0));
    }
    genesis.finish(0)
}
