//! `orrery serve`, as a process of its own.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use orrery_benches::{cpu_seconds, orrery};
use orrery_testing::{Socket, output_of};
use serde_json::json;

pub const SECRET: &str = "a secret for benchmarks, and for nothing else";

pub struct Server {
    process: Child,
    pub address: SocketAddr,
    /// An operator's.
    pub token: String,
    pub zones: Vec<String>,
}

impl Server {
    pub async fn start(options: &str, store: &str) -> Server {
        let mut serve = orrery(&format!("serve {options} --listen 127.0.0.1:0 --store {store}"));
        let mut process =
            serve.env("ORRERY_SECRET", SECRET).stderr(Stdio::piped()).spawn().expect("it starts");
        let mut log = BufReader::new(process.stderr.take().expect("it is piped"))
            .lines()
            .map_while(Result::ok);
        let address = log
            .find_map(|line| line.split_once("http://")?.1.split_once('/')?.0.parse().ok())
            .expect("it listens");
        std::thread::spawn(move || log.for_each(|line| eprintln!("{line}")));
        let token = orrery_gateway::TokenKeys::new(SECRET).sign(
            orrery::client::wire::Role::Operator,
            "bench",
            Duration::from_secs(3600),
        );
        let (mut socket, _) = Socket::greet(address, &token, "map").await;
        socket.send(json!({"type": "query", "id": 1, "query": {"type": "systems"}})).await;
        let systems = socket.next_of("answer").await["answer"]["systems"].take();
        let zones = systems
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| Some(it["name"].as_str()?.to_owned()))
            .collect();
        Server { process, address, token, zones }
    }

    pub async fn busiest_zone(&self) -> usize {
        let (mut socket, _) = Socket::greet(self.address, &self.token, "map").await;
        socket.send(json!({"type": "subscribe", "id": 1, "topic": {"type": "galaxy"}})).await;
        let view = socket.next_of("view").await;
        let busiest = view["changed"]
            .as_array()
            .into_iter()
            .flatten()
            .max_by_key(|it| it["traffic"]["ships"].as_u64());
        self.zones
            .iter()
            .position(|it| busiest.is_some_and(|busiest| busiest["system"]["name"] == **it))
            .expect("it is listed")
    }

    /// Of its first process and its shards.
    fn sum(&self, read: impl Fn(&str) -> Option<f64>) -> f64 {
        let own = self.process.id().to_string();
        let all = output_of(Command::new("ps").args(["-o", "pid=", "-p", &own, "--ppid", &own]));
        all.split_whitespace().filter_map(read).sum()
    }

    pub fn resident_mb(&self) -> f64 {
        let pages = |pid: &str| {
            std::fs::read_to_string(format!("/proc/{pid}/statm"))
                .ok()?
                .split(' ')
                .nth(1)?
                .parse()
                .ok()
        };
        self.sum(pages) * 4096.0 / 1e6
    }

    pub fn cpu_seconds(&self) -> f64 {
        self.sum(cpu_seconds)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
