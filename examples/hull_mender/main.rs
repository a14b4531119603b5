//! The `orrery` command line, with one more behaviour for catalogs to use.
//!
//! cargo run --release --example hull_mender -- run examples/hull_mender/duel.toml

use std::process::ExitCode;

use orrery::{Behaviour, DuplicateId, Equipment, Figure, Registry};
use serde::{Deserialize, Serialize};

/// Turns energy into hull, until its stock of patches is gone.
#[derive(Clone, Default, Serialize, Deserialize)]
struct HullMender {
    mended_hp: f64,
}

impl Behaviour for HullMender {
    const ID: &'static str = "hull_mender";
    const STATS: &'static [Figure] = &[
        Figure::new("rate_hp_s", 0.0, 1e6),
        Figure::new("stock_hp", 0.0, 1e9),
        Figure::new("cost_j_hp", 0.0, 1e9).or(10_000.0),
    ];

    fn execute(&mut self, equipment: &mut Equipment) -> bool {
        let most = equipment.hull_damage_hp().min(equipment.stat("stock_hp") - self.mended_hp);
        let hp = most.min(equipment.stat("rate_hp_s") * equipment.dt());
        let is_mending = hp > 0.0 && equipment.request_energy(hp * equipment.stat("cost_j_hp"));
        if is_mending {
            equipment.mend_hull(hp);
            self.mended_hp += hp;
        }
        is_mending
    }
}

fn main() -> Result<ExitCode, DuplicateId> {
    Ok(orrery::main(Registry::default().with_behaviour::<HullMender>()?))
}
