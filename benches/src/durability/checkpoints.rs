//! The bytes that checkpoints write, beside those of the whole galaxy.

use std::time::Duration;

use orrery_benches::{load, seconds_of};
use orrery_kernel::{Lockstep, Tick};
use orrery_scenario::Scenario;
use orrery_store::{
    Block, Build, Candidacy, Location, Manifest, Packed, SHARED_PART, StoreReply, StoreRequest,
};

/// So many checkpoints span the life of a base.
const CHECKPOINTS: u64 = 18;
const EPOCH: u64 = 1;

/// Each interval is about the one at which a served world uses up the default replay budget.
pub fn bytes() {
    measure("5,000 fighting ships", load("battle", &[("zones", "10")]), 0.0, 3.0);
    let off_screen = load("frontier", &[("live", "0"), ("zones", "2000"), ("ships", "20000")]);
    measure("20,000 ships off screen", off_screen, 7200.0, 200.0);
}

fn measure(name: &str, scenario: Scenario, from_s: f64, interval_s: f64) {
    let mut store = Location::in_memory().connect(Duration::from_secs(60)).expect("it is memory");
    orrery_engine::create_world(&mut store, &scenario.start, Packed::of(&()), &Build::default())
        .expect("it is empty");
    let mut execute = |request| store.execute(&request).expect("it is memory");
    execute(StoreRequest::BeginEpoch(Candidacy::default()));

    let tick_rate = scenario.start.shared.tick_rate;
    let mut stage = Lockstep::new(&scenario.galaxy, scenario.start, 1);
    let mut last_tick = Tick(0);
    let mut whole_bytes = 0;
    let mut written_bytes = 0;
    let mut writing_s = 0.0;
    for count in 1..=CHECKPOINTS {
        let tick = Tick(tick_rate.ticks(from_s + interval_s * count as f64));
        stage.run_until(tick).expect("nothing panics");
        let (manifest, parts) = orrery_engine::pack_checkpoint(&stage.save());
        let checkpoint = EPOCH << 32 | count;
        whole_bytes += parts.iter().map(|(_, Packed(bytes))| bytes.len()).sum::<usize>();
        let save = StoreRequest::SaveParts { epoch: EPOCH, checkpoint, parts };
        let (seconds, StoreReply::Bytes(bytes)) = seconds_of(|| execute(save)) else {
            unreachable!("saving gives bytes");
        };
        written_bytes += bytes;
        writing_s += seconds;

        let block = Block { from: last_tick, until: tick, runs: Vec::new() };
        execute(StoreRequest::StoreEvents { epoch: EPOCH, block });
        let manifest = Manifest { id: checkpoint, ..manifest };
        execute(StoreRequest::Commit { epoch: EPOCH, manifest, damaged: Vec::new() });
        last_tick = tick;
    }
    let checkpoint = EPOCH << 32 | CHECKPOINTS;
    let load = StoreRequest::Load { checkpoint, parts: Vec::from_iter(0..=SHARED_PART) };
    let (loading_s, _) = seconds_of(|| execute(load));

    let [whole_mb, written_mb] =
        [whole_bytes as f64, written_bytes as f64].map(|it| it / 1e6 / CHECKPOINTS as f64);
    println!("{name}, a checkpoint every {interval_s} s");
    println!("  whole {whole_mb:.2} MB, written {written_mb:.2} MB: {:.2}", written_mb / whole_mb);
    println!(
        "  {:.0} ms to compress one, {:.0} ms to expand the last",
        writing_s * 1e3 / CHECKPOINTS as f64,
        loading_s * 1e3
    );
}
