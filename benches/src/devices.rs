//! Worlds of 600 devices for 100 ticks: passive, active, and half of each.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Instant;

use orrery_benches::median;
use orrery_devices::{Cause, DeviceModels, Dormant, Network, NetworkPlan, Outside, Reading};
use orrery_kernel::Digest;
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
