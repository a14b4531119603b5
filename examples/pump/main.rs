//! The `orrery` command line, with one more device model.
//!
//! cargo run --release --example pump -- test examples/pump/tank.toml

use orrery::{Device, DeviceModel, DuplicateId, Registry, Selector};

/// Raises a level while it is on, and stops itself at the top.
struct Pump;

impl DeviceModel for Pump {
    const ID: &'static str = "example.pump";
    const SELECTOR: Selector = Selector::Prefix("StructurePump");
    const FIELDS: &'static [(&'static str, f64)] = &[("On", 0.0), ("Rate", 1.0), ("Level", 0.0)];
    const COUNTERS: &'static [&'static str] = &["strokes"];

    fn on_tick_end(pump: &mut Device) -> Result<(), String> {
        if pump.get("On")? == 0.0 {
            return Ok(());
        }
        if pump.get("Rate")? < 0.0 {
            return Err("it cannot run backwards".into());
        }
        let level = (pump.get("Level")? + pump.get("Rate")? * pump.dt()).min(100.0);
        pump.set("Level", level)?;
        pump.count("strokes", 1)?;
        if level == 100.0 {
            pump.set("On", 0.0)?;
            pump.emit("full");
        }
        Ok(())
    }
}

fn main() -> Result<std::process::ExitCode, DuplicateId> {
    Ok(orrery::main(Registry::default().with_device_model::<Pump>()?))
}
