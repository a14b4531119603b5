//! Worlds of 600 devices for 100 ticks: passive, active, and half of each. And a chip that calculates.

use std::fmt::Write;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use orrery_benches::median;
use orrery_devices::{Cause, DeviceModels, Dormant, Network, NetworkPlan, Outside, Reading};
use orrery_kernel::{Digest, Id, Rng, Tick};
use orrery_model::Name;

const LINES: usize = 200;
const TICKS: u64 = 100;

/// Takes all that it is given.
#[derive(Default)]
struct Store(u64);

impl Outside for Store {
    fn docked(&self) -> usize {
        0
    }

    fn stock(&mut self, _: &Name) -> u64 {
        self.0
    }

    fn take_stock(&mut self, _: &Name, _: u64) -> u64 {
        0
    }

    fn add_stock(&mut self, _: &Name, units: u64) -> u64 {
        self.0 += units;
        units
    }

    fn load_hold(&mut self, _: &Name, _: u64) -> u64 {
        0
    }

    fn emit(&mut self, _: &Name, _: &Name) {}

    fn dice(&self, housing: &Name, tick: u64) -> Rng {
        Rng::new(0, Id::root(0), housing, Tick(tick))
    }

    fn report_chip_fault(&mut self, _: &Name, line: u32, why: &str) {
        panic!("the chip failed in line {line}: {why}");
    }
}

/// Each active line is a vending machine, an open valve and an outlet. If it is stocked, a
/// driver empties the outlet, so that a stack makes three moves on every tick.
fn world(lines: usize, active: usize, is_stocked: bool) -> Arc<NetworkPlan> {
    let mut devices = String::new();
    let mut drivers = String::new();
    let slots = if is_stocked {
        format!("{{ good = 'ore', units = 1, count = {TICKS} }}")
    } else {
        String::new()
    };
    for n in 0..lines {
        let prefix = if n < active { "Structure" } else { "Passive" };
        let _ = write!(
            devices,
            "{{ name = 'm{n}', prefab = '{prefix}VendingMachine', slots = [{slots}], connections = ['v{n}'] }},
            {{ name = 'v{n}', prefab = '{prefix}ChuteDigitalValve', fields = {{ Open = 1 }}, connections = ['o{n}'] }},
            {{ name = 'o{n}', prefab = '{prefix}ChuteOutlet' }},"
        );
        if n < active && is_stocked {
            let _ = write!(
                drivers,
                "{{ name = 'd{n}', while = 'o{n}.slots > 0', do = [{{ move = 'o{n}', to = 'stock' }}] }},"
            );
        }
    }
    let entry =
        toml::from_str(&format!("system = 'Sol'\ndevices = [{devices}]\ndrivers = [{drivers}]"));
    let plan = NetworkPlan::compile(
        "",
        &entry.expect("it is TOML"),
        &DeviceModels::default(),
        &["ore".into()].into(),
        2,
    );
    Arc::new(plan.expect("it is valid"))
}

/// Nanoseconds for a tick, and the state's hash. Every tick is run, even where a zone would let it sleep.
fn run(
    plan: &Arc<NetworkPlan>,
    (active, is_stocked): (usize, bool),
    is_traced: bool,
) -> (f64, Digest) {
    let buttons = Vec::from_iter(
        (0..active).map(|n| plan.find_cell("", &format!("m{n}.Activate")).expect("it is there")),
    );
    let mut network = Network::new(plan.clone());
    let mut store = Store::default();
    if is_traced {
        network.trace();
    }
    let started = Instant::now();
    for tick in 0..TICKS {
        for &it in buttons.iter() {
            network.stimulate(it, 1.0, Cause::Timeline);
        }
        network.run(tick, &mut store);
    }
    let nanoseconds = started.elapsed().as_nanos() as f64 / TICKS as f64;

    let lines = active as u64;
    assert_eq!(store.0, if is_stocked { lines * (TICKS - 1) } else { 0 }, "items really move");
    let pressed = |(name, it): &(String, Reading)| {
        name == "counters.activations" && matches!(it, Reading::Number(100.0))
    };
    assert!((0..active).all(|n| network.read(&format!("m{n}")).iter().any(pressed)));
    let entries = if is_stocked { lines * (6 * TICKS - 1) } else { lines * 3 * TICKS };
    assert_eq!(network.take_trace().count() as u64, if is_traced { entries } else { 0 });
    (nanoseconds, Digest::of(&Dormant::new(network)))
}

pub fn worlds() {
    println!("ns for a tick                  tracing off   tracing on");
    let worlds = [
        ("passive", LINES, (0, false)),
        ("half and half, empty", LINES, (LINES / 2, false)),
        ("half and half, moving", LINES, (LINES / 2, true)),
        ("active, empty", LINES, (LINES, false)),
        ("active, moving", LINES, (LINES, true)),
        ("the same, ten times as large", 10 * LINES, (10 * LINES, true)),
    ];
    for (name, lines, shape) in worlds {
        let plan = world(lines, shape.0, shape.1);
        let runs = [false, true].map(|is_traced| [(); 3].map(|()| run(&plan, shape, is_traced)));
        let hash = runs[0][0].1;
        assert!(
            runs.as_flattened().iter().all(|it| it.1 == hash),
            "{name}: the state hashes differ"
        );
        let [off, on] = runs.map(|three| median(three.map(|it| it.0).into()));
        println!("{name:30} {off:11.0} {on:12.0}   {hash}");
    }
}

/// The logistic map, with a sum and a counter. Each round is eight lines.
const LOOP: &str = "sub r2 1 r0\nmul r0 r0 r2\nmul r0 r0 3.9\nadd r0 r0 0.001\nadd r3 r3 r0\nmul r3 r3 0.999\nadd r1 r1 1\nblt r1 1e15 0";
const ROUNDS_PER_TICK: u64 = 128 / 8;

/// Returns `r3` of [`LOOP`].
fn loop_in_rust(rounds: u64) -> f64 {
    let mut x = black_box(0.0);
    let mut sum = 0.0;
    let mut count = 0.0;
    while count < black_box(rounds) as f64 {
        x = x * (1.0 - x) * 3.9 + 0.001;
        sum = (sum + x) * 0.999;
        count += 1.0;
    }
    sum
}

/// The same arithmetic on a chip, with all that its ticks cost, and in Rust.
pub fn chip() {
    const CHIP_TICKS: u64 = 200_000;
    const ROUNDS: u64 = CHIP_TICKS * ROUNDS_PER_TICK;

    let text = format!(
        "system = 'Sol'\ndevices = [{{ name = 'chip', prefab = 'StructureCircuitHousing', source = {LOOP:?} }}]"
    );
    let entry = toml::from_str(&text).expect("it is TOML");
    let plan = NetworkPlan::compile("", &entry, &DeviceModels::default(), &[].into(), 2);
    let plan = Arc::new(plan.expect("it is valid"));
    let pair = |()| {
        let mut network = Network::new(plan.clone());
        let started = Instant::now();
        for tick in 0..CHIP_TICKS {
            network.run(tick, &mut Store::default());
        }
        let on_chip = started.elapsed();
        let started = Instant::now();
        let sum = black_box(loop_in_rust(ROUNDS));
        let in_rust = started.elapsed();
        let is_sum = |(name, it): &(String, Reading)| {
            name == "registers.r3" && matches!(it, Reading::Number(it) if *it == sum)
        };
        assert!(network.read("chip").iter().any(is_sum), "both reach the same bits");
        [on_chip, in_rust].map(|time| time.as_nanos() as f64 / ROUNDS as f64)
    };
    let pairs = [(); 5].map(pair);
    let [on_chip, in_rust] = [0, 1].map(|side| median(pairs.map(|pair| pair[side]).into()));
    println!(
        "ns for a round of 8 lines: {on_chip:.1} on a chip, {in_rust:.1} in Rust, a ratio of {:.1}",
        on_chip / in_rust
    );
}
