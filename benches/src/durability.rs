//! What the store costs, and how long failures pause the galaxy.

pub mod checkpoints;
pub mod pauses;
pub mod throughput;

use orrery_testing::Postgres;

/// At 10, it has 1,000 zones, 100,000 fleets and 1,000 live ships. Shots do no damage, so that all keep fighting.
fn galaxy(size: usize) -> String {
    let zones = 100 * size;
    let fleets = 10_000 * size;
    let ships = 25 * size;
    format!(
        "traffic --set zones={zones} --set fleets={fleets} --set battle.zones=4 --set battle.ships={ships} \
        --set catalog.items.autocannon.behaviours.0.automatic_weapon.damage_hp=0 \
        --set catalog.items.railgun.behaviours.0.charged_weapon.damage_hp=0 \
        --set catalog.items.flak_cannon.behaviours.0.instant_weapon.damage_hp=0"
    )
}

/// Makes an empty store each time it is asked.
struct Stores {
    postgres: Postgres,
    folder: tempfile::TempDir,
    count: std::cell::Cell<usize>,
}

impl Stores {
    fn new() -> Stores {
        let postgres = Postgres::start().expect("the benchmark needs PostgreSQL");
        let folder = tempfile::tempdir().expect("there is a scratch folder");
        Stores { postgres, folder, count: 0.into() }
    }

    fn name(&self) -> String {
        format!("world{}", self.count.replace(self.count.get() + 1))
    }

    fn sqlite(&self) -> String {
        self.folder.path().join(self.name()).display().to_string()
    }

    fn postgres(&self) -> String {
        self.postgres.database(&self.name())
    }
}
