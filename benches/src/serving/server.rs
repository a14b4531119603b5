//! `orrery serve`, as a process of its own.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use orrery_benches::{cpu_seconds, orrery};
use orrery_protocol::wire::MOST_UNSETTLED;
use orrery_testing::{Socket, output_of};
use serde_json::{Value, json};

pub const SECRET: &str = "a secret for benchmarks, and for nothing else";

pub struct Server {
    process: Child,
    pub address: SocketAddr,
    /// An operator's.
    pub token: String,
    pub zones: Vec<String>,
}

/// A player to make, with one ship.
pub struct Seat {
    pub zone: usize,
    pub faction: &'static str,
    pub design: &'static str,
}

pub struct Player {
    pub name: String,
    pub ship: String,
}

impl Server {
    pub async fn start(options: &str, store: &str) -> Server {
        Server::start_with(options, &[], store).await
    }

    /// `settings` are scenario keys with their values, which may have spaces.
    pub async fn start_with(options: &str, settings: &[(String, String)], store: &str) -> Server {
        let mut serve = orrery(&format!("serve {options} --listen 127.0.0.1:0 --store {store}"));
        for (key, value) in settings {
            serve.args(["--set", &format!("{key}={value}")]);
        }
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

    pub fn certificate(&self, store: &str) -> String {
        output_of(&mut orrery(&format!("ctl --store {store} certificate")))
    }

    pub async fn enrol(&self, seats: Vec<Seat>) -> Vec<Player> {
        let names = Vec::from_iter((0..seats.len()).map(|number| format!("p{number}")));
        let named = || names.iter().zip(&seats);
        let players = named().map(|(name, seat)| json!({"type": "create_player", "player": name, "faction": seat.faction}));
        let ships = named().map(|(name, seat)| {
            json!({"type": "spawn_ship", "player": name, "zone": self.zones[seat.zone], "design": seat.design})
        });
        let made = self.give_all(players.chain(ships).collect()).await;
        let ships = made.into_iter().skip(seats.len());
        names.into_iter().zip(ships).map(|(name, ship)| Player { name, ship }).collect()
    }

    /// Returns the id that each command made.
    pub async fn give_all(&self, commands: Vec<Value>) -> Vec<String> {
        let (mut backend, _) = Socket::greet(self.address, &self.token, "backend").await;
        let mut made = vec![String::new(); commands.len()];
        let mut sent = 0;
        for settled in 0..commands.len() {
            while sent < commands.len().min(settled + MOST_UNSETTLED) {
                backend
                    .send(
                        json!({"type": "command", "sequence": sent + 1, "command": commands[sent]}),
                    )
                    .await;
                sent += 1;
            }
            let result = backend.next_of("result").await;
            let id = result["id"].as_str().unwrap_or_else(|| panic!("{result}"));
            made[result["sequence"].as_u64().unwrap() as usize - 1] = id.into();
        }
        made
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
