//! A light galaxy on more and more shards, so that nearly all that is spent is the cluster's own cost.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use orrery_benches::{cpu_seconds, orrery, orrery_json};
use orrery_testing::{Postgres, free_port};

const MEASURED: Duration = Duration::from_secs(15);
const SETTLING: Duration = Duration::from_secs(4);
const METRICS: [&str; 5] = [
    "orrery_tick{",
    "orrery_peer_frames_total",
    "orrery_peer_sent_bytes_total",
    "orrery_store_seconds_count",
    "orrery_stored_bytes_total",
];

struct Shard {
    process: Child,
    port: u16,
}

impl Shard {
    fn start(url: &str) -> Shard {
        let port = free_port();
        let options = format!("--threads 1 --lease 10s --listen 127.0.0.1:{port} --store {url}");
        let mut serve = orrery(&format!("serve frontier --set live=0 {options}"));
        Shard { process: serve.stderr(Stdio::null()).spawn().expect("it starts"), port }
    }

    /// Its processor time, and then [`METRICS`].
    fn read(&self) -> Vec<f64> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).expect("it listens");
        let mut text = String::new();
        write!(stream, "GET /metrics HTTP/1.0\r\nHost: localhost\r\n\r\n").expect("it reads");
        stream.read_to_string(&mut text).expect("it answers");
        let sum = |name: &&str| {
            let lines = text.lines().filter(|it| it.starts_with(name));
            lines.filter_map(|it| it.rsplit(' ').next()?.parse::<f64>().ok()).sum()
        };
        let cpu = cpu_seconds(&self.process.id().to_string());
        cpu.into_iter().chain(METRICS.iter().map(sum)).collect()
    }
}

impl Drop for Shard {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn measure() {
    let postgres = Postgres::start().expect("PostgreSQL is installed");
    postgres.sql("postgres", "ALTER SYSTEM SET max_connections = 400");
    postgres.crash();
    postgres.launch();
    let url = postgres.database("sizing");
    let mut shards = Vec::new();
    for count in [1, 2, 4, 8, 16, 24] {
        while shards.len() < count {
            shards.push(Shard::start(&url));
            std::thread::sleep(Duration::from_millis(500));
        }
        let is_whole = || {
            let status = orrery_json(&format!("ctl status --store {url}"));
            let listed = status["shards"].as_array().into_iter().flatten();
            listed.filter(|it| it["partitions"] != 0).count() == count
        };
        std::thread::sleep(SETTLING);
        while !is_whole() {
            std::thread::sleep(SETTLING);
        }
        let before = Vec::from_iter(shards.iter().map(Shard::read));
        let began = Instant::now();
        std::thread::sleep(MEASURED);
        let after = Vec::from_iter(shards.iter().map(Shard::read));
        let took = began.elapsed();
        let rate =
            |shard: usize, at: usize| (after[shard][at] - before[shard][at]) / took.as_secs_f64();
        let [cores, _, frames, bytes, requests, stored] =
            [0, 1, 2, 3, 4, 5].map(|at| (0..count).map(|shard| rate(shard, at)).sum::<f64>());
        let connections = postgres
            .sql("postgres", "SELECT count(*) FROM pg_stat_activity WHERE datname = 'sizing'");
        println!(
            "{count} shards: {:.1} ticks/s; {:.3} cores each, {:.3} for the leader; {frames:.0} frames/s of \
             {:.0} bytes; {requests:.0} store requests/s, {stored:.0} bytes/s, {connections} connections",
            rate(0, 1),
            cores / count as f64,
            rate(0, 0),
            bytes / frames.max(1.0),
        );
    }
}
