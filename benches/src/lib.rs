//! What the benchmarks share.

pub mod counter;
pub mod recording;

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use orrery_galaxy::Galaxy;
use orrery_kernel::{Lockstep, Tick};
use orrery_scenario::{Override, Scenario, Source};
use serde_json::Value;

/// With this set, the benchmarks' executable stands in for `orrery`.
const AS_ORRERY: &str = "BENCH_AS_ORRERY";

// This is the allocator of `orrery`. The peers get it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the benchmarks whose names begin with one of the arguments, or all of them.
pub fn main(benchmarks: &[(&str, fn())]) -> ExitCode {
    if std::env::var_os(AS_ORRERY).is_some() {
        return orrery::main(counter::registry());
    }
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let names = || benchmarks.iter().map(|it| it.0);
    if let Some(unknown) = wanted.iter().find(|it| !names().any(|name| name.starts_with(*it))) {
        eprintln!("`{unknown}` begins none of: {}", Vec::from_iter(names()).join(", "));
        return ExitCode::FAILURE;
    }
    for (name, measure) in benchmarks {
        if wanted.is_empty() || wanted.iter().any(|it| name.starts_with(it)) {
            println!("== {name}");
            measure();
        }
    }
    ExitCode::SUCCESS
}

/// Measures each contender in turn, `rounds` times over, and returns their medians.
/// Taking turns spreads a busy machine's noise over all of them.
pub fn medians<const N: usize>(
    rounds: usize,
    mut contenders: [&mut dyn FnMut() -> f64; N],
) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (all, measure) in samples.iter_mut().zip(&mut contenders) {
            all.push(measure());
        }
    }
    samples.map(median)
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn seconds_of<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed().as_secs_f64(), result)
}

pub fn orrery(arguments: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().expect("the benchmark has a path"));
    command.env(AS_ORRERY, "1").args(arguments.split_whitespace());
    command
}

pub fn orrery_json(arguments: &str) -> Value {
    let output = orrery(arguments).arg("--json").output().expect("the benchmark can be run");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("the result is JSON")
}

/// With its peak resident memory, in MB.
pub fn orrery_json_and_peak(arguments: &str) -> (Value, f64) {
    let mut command = orrery(arguments);
    command.arg("--json").stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().expect("it starts");
    let mut peak_kb = 0.0;
    while child.try_wait().expect("it is our child").is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kb = line.and_then(|it| it.split_whitespace().next()?.parse().ok()).unwrap_or(peak_kb);
        std::thread::sleep(Duration::from_millis(20));
    }
    let output = child.wait_with_output().expect("it has ended");
    (serde_json::from_slice(&output.stdout).expect("the run succeeded"), peak_kb * 1.024e-3)
}

pub fn wall_seconds(result: &Value) -> f64 {
    result["wall_seconds"].as_f64().expect("a run is timed")
}

pub fn cpu_seconds(pid: &str) -> Option<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(
        stat.rsplit_once(')')?
            .1
            .split(' ')
            .skip(12)
            .take(2)
            .filter_map(|it| it.parse::<f64>().ok())
            .sum::<f64>()
            / 100.0,
    )
}

/// A built-in scenario with some keys set, for running in this process.
pub fn load(name: &str, settings: &[(&str, &str)]) -> Scenario {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let defaults = ["defaults", "economy", "politics", "catalog", "matchup"]
        .map(|it| format!("config/{it}.toml"));
    let files = defaults.into_iter().chain([format!("scenarios/{name}.toml")]);
    let layers =
        Vec::from_iter(files.map(|it| Source::read_scenario(&root.join(it)).expect("it is there")));
    let set = |&(key, value): &(&str, &str)| Override {
        option: key.into(),
        key: key.into(),
        value: value.into(),
    };
    let overrides = Vec::from_iter(settings.iter().map(set));
    orrery_scenario::load(&layers, &root, None, &overrides, counter::registry())
        .expect("it is valid")
}

/// A scenario on one worker, after its first tick, which unpacks the ships.
pub fn stage(scenario: &Scenario) -> Lockstep<Galaxy> {
    let mut stage = Lockstep::new(&scenario.galaxy, scenario.start.clone(), 1);
    stage.run_until(Tick(1)).expect("nothing panics");
    stage
}

pub fn seconds_until(tick: u64, stage: &mut Lockstep<Galaxy>) -> f64 {
    seconds_of(|| stage.run_until(Tick(tick)).expect("nothing panics")).0
}

/// SplitMix64: cheap, and the same for every contender.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Random(pub u64);

impl Random {
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// In `[0, 1)`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }
}
