//! One network, in a station that has a hold and a store.

use std::sync::Arc;

use orrery_devices::{
    Cause, Device, DeviceModel, DeviceModels, Dormant, Network, NetworkPlan, Outside, Reading,
    Selector,
};
use orrery_kernel::{Digest, Id, Rng, Tick, codec};
use orrery_model::{ConfigError, Name};

/// A model that emits a signal for each write that it hears, and fails on request.
pub struct Crier;

impl DeviceModel for Crier {
    const ID: &'static str = "test.crier";
    const VERSION: u32 = 3;
    const SELECTOR: Selector = Selector::Prefix("Crier");
    const FIELDS: &'static [(&'static str, f64)] = &[("Say", 0.0), ("Loud", 0.0), ("Fail", 0.0)];
    const COUNTERS: &'static [&'static str] = &["heard"];
    const SLOTS: usize = 1;

    fn on_write(device: &mut Device, field: &str, value: f64) -> Result<(), String> {
        let heard = device.count("heard", 1)?;
        device.emit(&format!("{field}={value}"));
        match (field, value as u8) {
            ("Fail", 1) => Err("it was asked to".into()),
            ("Fail", 2) => panic!("it broke"),
            ("Fail", 3) => device.set("Say", f64::NAN),
            ("Say", 8) => {
                device.emit(&format!("{:?}", [0, 1].map(|slot| device.slot(slot))));
                Ok(())
            }
            ("Say", 7) => device.schedule(2, 0, heard as u32),
            _ => Ok(()),
        }
    }

    fn on_tick_end(device: &mut Device) -> Result<(), String> {
        device.pass(0, 0);
        announce(device, "end")
    }

    fn on_scheduled(device: &mut Device, token: u32) -> Result<(), String> {
        device.emit(&format!("token {token}"));
        Ok(())
    }

    fn on_tick_start(device: &mut Device) -> Result<(), String> {
        announce(device, "start")
    }
}

fn announce(device: &mut Device, what: &str) -> Result<(), String> {
    if device.get("Loud")? > 0.0 {
        device.emit(what);
    }
    Ok(())
}

#[derive(Default, PartialEq, Debug)]
pub struct Station {
    pub docked: usize,
    pub room: u64,
    pub stock: u64,
    pub signals: Vec<String>,
}

impl Outside for Station {
    fn docked(&self) -> usize {
        self.docked
    }

    fn stock(&mut self, _: &Name) -> u64 {
        self.stock
    }

    fn take_stock(&mut self, _: &Name, units: u64) -> u64 {
        let units = units.min(self.stock);
        self.stock -= units;
        units
    }

    fn add_stock(&mut self, _: &Name, units: u64) -> u64 {
        self.stock += units;
        units
    }

    fn load_hold(&mut self, _: &Name, units: u64) -> u64 {
        let units = units.min(self.room);
        self.room -= units;
        units
    }

    fn emit(&mut self, by: &Name, signal: &Name) {
        self.signals.push(format!("{by}:{signal}"));
    }

    fn dice(&self, housing: &Name, tick: u64) -> Rng {
        Rng::new(1, Id::root(0), housing, Tick(tick))
    }

    fn report_chip_fault(&mut self, housing: &Name, line: u32, why: &str) {
        self.signals.push(format!("{housing}:{line}: {why}"));
    }
}

pub fn compile(text: &str) -> Result<NetworkPlan, ConfigError> {
    let mut models = DeviceModels::default();
    models.add::<Crier>().unwrap();
    let entry = toml::from_str(&format!("system = 'Sol'\n{text}")).unwrap();
    NetworkPlan::compile("net", &entry, &models, &["ice".into(), "ore".into()].into(), 2)
}

pub fn chip_network(source: &str) -> String {
    format!(
        "devices = [
            {{ name = 'chip', prefab = 'StructureCircuitHousing', pins = ['hot', 'bin', 'crier'], source = {source:?} }},
            {{ name = 'hot', label = 'Sensor #1', prefab = 'StructureGasSensor', fields = {{ Temperature = 300, On = 0 }} }},
            {{ name = 'cold', prefab = 'StructureGasSensor', fields = {{ Temperature = 100, On = 0 }} }},
            {{ name = 'bin', prefab = 'Bin', slots = [{{ good = 'ore', units = 7, count = 2 }}, {{}}], memory = [4, 5], fields = {{ Slot1Open = 0 }} }},
            {{ name = 'crier', prefab = 'Crier' }},
        ]"
    )
}

pub struct Rig {
    pub plan: Arc<NetworkPlan>,
    pub network: Network,
    pub station: Station,
    pub tick: u64,
}

impl Rig {
    pub fn new(text: &str) -> Rig {
        let plan = Arc::new(compile(text).unwrap());
        Rig { network: Network::new(plan.clone()), plan, station: Station::default(), tick: 0 }
    }

    /// A chip with this program, which has devices on d0 to d2, and none on d3.
    pub fn with_chip(source: &str) -> Rig {
        Rig::new(&chip_network(source))
    }

    pub fn write(&mut self, write: &str) -> &mut Rig {
        let (path, value) = NetworkPlan::parse_write("", write).unwrap();
        self.network.stimulate(self.plan.find_cell("", path).unwrap(), value, Cause::Timeline);
        self
    }

    /// Makes these writes, and then runs one tick.
    pub fn step(&mut self, writes: &[&str]) -> &mut Rig {
        for write in writes {
            self.write(write);
        }
        self.network.run(self.tick, &mut self.station);
        self.tick += 1;
        self
    }

    /// The values at some paths, as one line.
    pub fn read(&self, paths: &str) -> String {
        let read = |path: &str| {
            let (device, name) = path.split_once('.').unwrap();
            match self.network.read(device).into_iter().find(|it| it.0 == name).unwrap().1 {
                Reading::Number(number) => number.to_string(),
                Reading::Good(good) => good.map_or("none".into(), Name::to_string),
            }
        };
        Vec::from_iter(paths.split(' ').map(read)).join(" ")
    }

    pub fn signals(&mut self) -> String {
        std::mem::take(&mut self.station.signals).join(" ")
    }

    pub fn save(&self) -> Vec<u8> {
        codec::to_saved(&Dormant::new(self.network.clone()))
    }

    pub fn restore(&mut self, saved: &[u8]) -> &mut Rig {
        let mut dormant: Dormant = codec::from_saved(saved).unwrap();
        let asleep = Digest::of(&dormant);
        self.network = dormant.wake(|| self.plan.clone()).clone();
        assert_eq!(Digest::of(&dormant), asleep, "waking changes nothing");
        self
    }
}
