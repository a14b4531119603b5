//! The coordinator is one actor, so its share of all turns bounds what more shards can give.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use orrery_benches::load;
use orrery_galaxy::{Actor, Census, Galaxy};
use orrery_kernel::{Lockstep, Tick, World, codec};
use orrery_model::{GalaxyProtocol, Received, SpawnSpec, Turn};

/// In the coordinator's turns.
static NANOSECONDS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone)]
struct Timed(Galaxy);

impl World for Timed {
    type Protocol = GalaxyProtocol;
    type Actor = Actor;
    type Census = Census;

    fn spawn(&self, spec: SpawnSpec) -> Actor {
        self.0.spawn(spec)
    }

    fn take_turn(&self, actor: &mut Actor, inbox: impl Iterator<Item = Received>, turn: &mut Turn) {
        let began = matches!(actor, Actor::Coordinator(_)).then(Instant::now);
        self.0.take_turn(actor, inbox, turn);
        began.map(|it| NANOSECONDS.fetch_add(it.elapsed().as_nanos() as u64, Relaxed));
    }
}

pub fn measure() {
    const SECONDS: f64 = 6.0 * 3600.0;
    for (zones, ships) in [("200", "2000"), ("2000", "20000")] {
        let scenario = load("frontier", &[("zones", zones), ("ships", ships), ("live", "0")]);
        let start =
            codec::from_saved(&codec::to_saved(&scenario.start)).expect("the types are the same");
        let until = Tick(scenario.galaxy.settings().tick_rate().ticks(SECONDS));
        let world = Timed(scenario.galaxy);
        let mut stage = Lockstep::new(&world, start, 1);
        let began = Instant::now();
        stage.run_until(until).expect("nothing panics");
        let all = began.elapsed().as_secs_f64();
        let own = NANOSECONDS.swap(0, Relaxed) as f64 / 1e9;
        println!(
            "{ships} ships in {zones} zones, off screen: {:.6} cores in real time, {:.1}% of it the coordinator's",
            all / SECONDS,
            100.0 * own / all
        );
    }
}
