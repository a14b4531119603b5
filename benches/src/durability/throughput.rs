use std::time::Instant;

use orrery_benches::{medians, orrery_json};

use super::{Stores, galaxy};

/// Whole commands are timed, founding and sealing the store included.
pub fn cost() {
    let stores = Stores::new();
    let large = format!("{} --for 10m", galaxy(10));
    for (name, scenario, rounds) in [
        ("large", &*large, 3),
        ("traffic", "traffic", 11),
        ("traffic, 100,000 fleets", "traffic --set fleets=100000", 3),
    ] {
        let seconds = |store: Option<String>| {
            let store = store.map_or(String::new(), |it| format!("--store {it}"));
            let started = Instant::now();
            orrery_json(&format!("run {scenario} {store}"));
            started.elapsed().as_secs_f64()
        };
        let [none, sqlite, postgres] = medians(
            rounds,
            [&mut || seconds(None), &mut || seconds(Some(stores.sqlite())), &mut || {
                seconds(Some(stores.postgres()))
            }],
        );
        let [on_sqlite, on_postgres] =
            [sqlite, postgres].map(|seconds| 100.0 * (1.0 - none / seconds));
        println!(
            "{name}: {none:.2} s without a store; SQLite {sqlite:.2} s, costing {on_sqlite:.0}% of throughput; \
             PostgreSQL {postgres:.2} s, {on_postgres:.0}%"
        );
    }
}

pub fn size() {
    let stores = Stores::new();
    let file = stores.sqlite();
    let database = stores.name();
    let url = stores.postgres.database(&database);
    // The default of a minute is longer than this whole benchmark.
    for statement in ["ALTER SYSTEM SET autovacuum_naptime = 1", "SELECT pg_reload_conf()"] {
        stores.postgres.sql(&database, statement);
    }
    for days in 1..=6 {
        for store in [&file, &url] {
            orrery_json(&format!(
                "run traffic --for {days}d --replay-budget 1s --retain-events 6h --store {store}"
            ));
        }
        let sqlite = std::fs::metadata(&file).expect("the store is there").len();
        let postgres =
            stores.postgres.sql(&database, "SELECT pg_database_size(current_database()) / 1000000");
        println!("after {days} days: SQLite {} MB, PostgreSQL {postgres} MB", sqlite / 1_000_000);
    }
}
