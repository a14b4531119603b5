//! What the store costs, and how long failures pause the galaxy.
//!
//! Name `cost`, `size`, `kill` or `drain` to run that part alone.

mod pauses;
mod throughput;

use orrery_testing::Postgres;

/// 1,000 zones, 100,000 fleets and 1,000 live ships. Shots do no damage, so that all keep fighting.
const LARGE: &str = "traffic --set zones=1000 --set fleets=100000 --set battle.zones=4 --set battle.ships=250 \
    --set catalog.items.autocannon.behaviours.0.automatic_weapon.damage_hp=0 \
    --set catalog.items.railgun.behaviours.0.charged_weapon.damage_hp=0 \
    --set catalog.items.flak_cannon.behaviours.0.instant_weapon.damage_hp=0";

/// Makes an empty store each time it is asked.
struct Stores {
    postgres: Postgres,
    folder: tempfile::TempDir,
    count: std::cell::Cell<usize>,
}

impl Stores {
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

fn main() -> std::process::ExitCode {
    orrery_benches::orrery_or(|| {
        let postgres = Postgres::start().expect("the benchmark needs PostgreSQL");
        let folder = tempfile::tempdir().expect("there is a scratch folder");
        let stores = Stores { postgres, folder, count: 0.into() };
        let asked: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
        let parts: [(_, fn(&Stores)); 4] = [
            ("cost", throughput::cost),
            ("size", throughput::size),
            ("kill", pauses::kill),
            ("drain", pauses::drain),
        ];
        for (_, measure) in
            parts.iter().filter(|part| asked.is_empty() || asked.iter().any(|it| it == part.0))
        {
            measure(&stores);
        }
    })
}
