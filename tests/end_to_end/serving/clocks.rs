//! Wall clocks that step, and outages that are real.

use std::path::PathBuf;

use orrery_testing::{Postgres, skip};

use super::*;

const DAY_TICKS: u64 = 86_400 * 30;

/// A wall clock for the programs that are started with its variables.
struct FakeClock {
    folder: Sandbox,
    library: PathBuf,
}

impl FakeClock {
    fn new() -> Option<FakeClock> {
        let folders = std::fs::read_dir("/usr/lib").into_iter().flatten().flatten();
        let mut libraries = folders.map(|it| it.path().join("faketime/libfaketimeMT.so.1"));
        let Some(library) = libraries.find(|it| it.exists()) else {
            skip("libfaketime is not installed");
            return None;
        };
        let clock = FakeClock { folder: Sandbox::new(), library };
        clock.set("+0");
        Some(clock)
    }

    fn variables(&self) -> Vec<String> {
        vec![
            format!("LD_PRELOAD={}", self.library.display()),
            format!("FAKETIME_TIMESTAMP_FILE={}", self.folder.path("offset").display()),
            "FAKETIME_NO_CACHE=1".into(),
            "FAKETIME_DONT_FAKE_MONOTONIC=1".into(),
        ]
    }

    fn set(&self, offset: &str) {
        self.folder.write("next", offset);
        std::fs::rename(self.folder.path("next"), self.folder.path("offset")).unwrap();
    }
}

#[test]
fn a_step_of_the_databases_clock_neither_moves_the_galaxy_nor_holds_up_a_failover() {
    let Some(clock) = FakeClock::new() else { return };
    let variables = clock.variables();
    let variables = Vec::from_iter(variables.iter().map(String::as_str));
    let Some(postgres) = Postgres::start_on("127.0.0.1", &variables) else { return };
    let sandbox = town();
    let store = sandbox.store(&postgres.database("clock"));
    let options = format!("town.toml --threads 1 --store {}", store.name);
    let mut shards = Vec::from_iter((0..3).map(|_| Served::start(&sandbox, &options)));
    for offset in ["+2d", "-2d"] {
        let before = store.wait_for_team(shards.len());
        let holder =
            before["shards"].as_array().unwrap().iter().find(|it| it["holds_lease"] == true);
        let place = shards.iter().position(|it| holder.unwrap()["pid"] == it.process.pid());
        shards.remove(place.unwrap()).process.stop("KILL");
        clock.set(offset);
        assert!(store.wait_for_epoch_after(&before)["tick"].as_u64() < Some(DAY_TICKS), "{offset}");
    }
}

#[test]
fn a_step_of_the_machines_clock_is_no_outage() {
    let Some(clock) = FakeClock::new() else { return };
    let sandbox = town().through(&clock.variables());
    let store = sandbox.store("orrery.db");
    let served = Served::start(&sandbox, "town.toml --shards 2 --threads 1");
    for offset in ["+2d", "-2d"] {
        let before = store.wait_for_team(2);
        clock.set(offset);
        crate::support::signal(served.process.children()[0], "KILL");
        assert!(store.wait_for_epoch_after(&before)["tick"].as_u64() < Some(DAY_TICKS), "{offset}");
    }
}

#[test]
fn a_long_outage_can_be_drained_and_is_then_caught_up_further() {
    const WORLD: &str = "frontier --set zones=40 --set ships=2000 --set live=0 --outage world";
    let sandbox = Sandbox::new();
    let store = sandbox.store("orrery.db");
    let served = Served::start(&sandbox, WORLD);
    store.wait_for_team(1);
    served.process.stop("KILL");
    store.make_down_for(Duration::from_secs(3650 * 86_400));

    let mut reached = 0;
    for _ in 0..2 {
        let served = Served::start(&sandbox, WORLD);
        // An hour of the galaxy, which the test would not wait for in real time.
        let goal = Some(reached + DAY_TICKS / 24);
        store.wait_for("it catches up", |it| {
            it["reason"] == "catching up" && it["tick"].as_u64() > goal
        });
        assert_eq!(served.process.stop("TERM").status, Some(0));
        let status = store.status();
        assert_eq!(status["state"], "sealed");
        reached = status["tick"].as_u64().unwrap();
    }
}
