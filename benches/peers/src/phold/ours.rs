//! On the real host: an actix actor for each, with sorted inboxes. Start-up is timed too.

use std::time::{Duration, Instant};

use orrery_benches::Random;
use orrery_cluster::ClusterSettings;
use orrery_kernel::{Genesis, Id, Protocol, Received, Tick, TickRate, Turn, World};
use orrery_shard::{RunHooks, RunPlan};
use orrery_store::{Location, Packed};

use super::{first_rng, neighbour, roll};

#[derive(Clone)]
struct Phold {
    actors: u32,
}

impl Protocol for Phold {
    type Mail = Random;
    type Timer = ();
    type Input = ();
    type Event = ();
    type SpawnSpec = ();
    type Chart = ();
    type GlobalUpdate = ();
    type Totals = ();

    fn publish(_: &mut (), _: ()) {}
}

impl World for Phold {
    type Protocol = Phold;
    /// Events handled.
    type Actor = u64;
    type Census = u64;

    fn spawn(&self, _: ()) -> u64 {
        0
    }

    fn take_turn(
        &self,
        handled: &mut u64,
        inbox: impl Iterator<Item = Received<Phold>>,
        turn: &mut Turn<'_, Phold>,
    ) {
        let me = turn.id().root_index();
        for received in inbox {
            let mut rng =
                if let Received::Mail { mail, .. } = received { mail } else { first_rng(me) };
            *handled += 1;
            let (side, delay) = roll(&mut rng);
            turn.send_at(turn.now().after(delay), Id::root(neighbour(me, side, self.actors)), rng);
        }
    }

    fn count_actor(handled: &u64, census: &mut u64) {
        *census += handled;
    }
}

pub fn run(actors: u32, ticks: u64, threads: usize) -> (u64, f64) {
    let mut genesis =
        Genesis::<Phold>::new(1, TickRate { ticks_per_second: 1, mail_delay_ticks: 1 });
    for _ in 0..actors {
        let id = genesis.reserve();
        genesis.add(id, 0);
        genesis.start(id, Tick(0));
    }
    let start = genesis.finish(());
    let started = Instant::now();
    let settings = ClusterSettings {
        tick_rate: start.shared.tick_rate,
        until: Tick(ticks),
        paced: false,
        replay_budget: None,
        stores_events: false,
        expected_shards: 1,
        open_unsealed: false,
        outage: None,
        max_held: 0,
    };
    let location = Location::in_memory();
    let lease = Duration::from_secs(20);
    let (build, launch, advertise) = Default::default();
    let mut store = location.connect(lease).expect("memory is there");
    orrery_shard::create_world(&mut store, &start, Packed::of(&()), &build).expect("it is empty");
    let listen = ([127, 0, 0, 1], 0).into();
    let plan = RunPlan {
        location,
        settings,
        build,
        shards: 1,
        threads,
        launch,
        lease,
        watchdog: lease,
        listen,
        advertise,
        peer_secret: None,
    };
    let outcome =
        orrery_shard::run(&Phold { actors }, &(), &plan, RunHooks::default()).expect("PHOLD runs");
    let summary = orrery_cluster::sum_up::<Phold>(&outcome.ending.expect("nothing stops it"));
    (summary.expect("it was just written").census, started.elapsed().as_secs_f64())
}
