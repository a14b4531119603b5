//! Timed from outside, by when each tick is announced.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};

use orrery_benches::{orrery, orrery_json};
use orrery_testing::output_of;
use serde_json::Value;

use super::{Stores, galaxy};

/// Spread over the time between two checkpoints, since a recovery replays from the last.
const SECONDS_BEFORE_KILLS: [u64; 4] = [3, 8, 13, 18];

struct Cluster {
    size: usize,
    store: String,
    processes: Vec<Child>,
    ticks: Arc<Mutex<Vec<(Instant, u64)>>>,
}

impl Cluster {
    fn on(store: String, size: usize) -> Cluster {
        Cluster { size, store, processes: Vec::new(), ticks: Arc::default() }
    }

    fn start(&mut self, shards: usize) {
        let mut serve = orrery(&format!(
            "serve {} --shards {shards} --threads 1 --trace-ticks --store {}",
            galaxy(self.size),
            self.store
        ));
        let mut process = serve.stderr(Stdio::piped()).spawn().expect("the benchmark can be run");
        let log = BufReader::new(process.stderr.take().expect("it is piped"));
        let ticks = self.ticks.clone();
        std::thread::spawn(move || {
            let lines = log.lines().map_while(Result::ok);
            for tick in lines.filter_map(|line| line.strip_prefix("tick ")?.parse().ok()) {
                ticks.lock().unwrap().push((Instant::now(), tick));
            }
        });
        self.processes.push(process);
    }

    fn furthest(&self) -> u64 {
        self.ticks.lock().unwrap().iter().map(|it| it.1).max().unwrap_or(0)
    }

    fn wait_until(&self, is_so: impl Fn() -> bool, poll: Duration) {
        let started = Instant::now();
        while !is_so() {
            assert!(started.elapsed() < Duration::from_secs(60), "the cluster is stuck");
            sleep(poll);
        }
    }

    fn status(&self) -> Value {
        orrery_json(&format!("ctl status --store {}", self.store))
    }

    fn wait_for_team(&self, shards: usize) {
        let working = || {
            self.status()["shards"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["partitions"] != 0)
                .count()
        };
        self.wait_until(|| self.furthest() > 0 && working() == shards, Duration::from_millis(500));
    }

    fn signal_leader(&self, name: &str) -> (u32, Instant) {
        let status = self.status();
        let holder =
            status["shards"].as_array().unwrap().iter().find(|it| it["holds_lease"] == true);
        let pid = holder.expect("the cluster runs")["pid"].to_string();
        let now = Instant::now();
        output_of(Command::new("kill").args(["-s", name, &pid]));
        (pid.parse().unwrap(), now)
    }

    fn longest_gap_ms(&self, since: Instant) -> u128 {
        let ticks = self.ticks.lock().unwrap();
        let gaps =
            ticks.windows(2).filter(|pair| pair[1].0 > since).map(|pair| pair[1].0 - pair[0].0);
        gaps.max().unwrap_or_default().as_millis()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for process in &mut self.processes {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

pub fn kill() {
    at_both_sizes(kill_at);
}

pub fn drain() {
    at_both_sizes(drain_at);
}

fn at_both_sizes(measure: fn(&Stores, usize)) {
    let stores = Stores::new();
    for (name, size) in [("a tenth of the large galaxy", 1), ("the large galaxy", 10)] {
        println!("{name}");
        measure(&stores, size);
    }
}

fn kill_at(stores: &Stores, size: usize) {
    for (name, store, are_separate) in
        [("PostgreSQL", stores.postgres(), true), ("SQLite", stores.sqlite(), false)]
    {
        let mut cluster = Cluster::on(store, size);
        if are_separate {
            for _ in 0..3 {
                cluster.start(1);
            }
        } else {
            cluster.start(3)
        }
        let seconds = SECONDS_BEFORE_KILLS.map(|wait| {
            cluster.wait_for_team(3);
            sleep(Duration::from_secs(wait));
            let (_, killed) = cluster.signal_leader("KILL");
            sleep(Duration::from_millis(50));
            // One more may have been under way.
            let seen = cluster.furthest() + 1;
            cluster.wait_until(|| cluster.furthest() > seen, Duration::from_millis(5));
            let took = killed.elapsed().as_secs_f64();
            if are_separate {
                cluster.start(1);
            }
            took
        });
        println!("{name}: from kill -9 of the leader to new ticks: {seconds:.2?} s");
    }
}

fn drain_at(stores: &Stores, size: usize) {
    let mut cluster = Cluster::on(stores.postgres(), size);
    cluster.start(1);
    cluster.wait_for_team(1);
    for _ in 0..3 {
        for shards in [2, 3] {
            let began = Instant::now();
            cluster.start(1);
            cluster.wait_for_team(shards);
            sleep(Duration::from_secs(4));
            println!(
                "join, to {shards}: longest gap between ticks {} ms",
                cluster.longest_gap_ms(began)
            );
        }
        for shards in [2, 1] {
            let (pid, began) = cluster.signal_leader("TERM");
            let process =
                cluster.processes.iter_mut().find(|it| it.id() == pid).expect("it is ours");
            assert!(process.wait().is_ok_and(|status| status.success()));
            let took = began.elapsed().as_secs_f64();
            sleep(Duration::from_secs(2));
            println!(
                "drain, to {shards}: {took:.1} s; longest gap between ticks {} ms",
                cluster.longest_gap_ms(began)
            );
        }
    }
    assert_eq!(cluster.status()["epoch"], 1, "nothing was replayed");
}
