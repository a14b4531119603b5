//! What a game's own rules cost.

use std::time::{Duration, Instant};

use orrery::client::wire::Role;
use orrery_benches::{counter, load, medians, seconds_of, stage};
use orrery_galaxy::Galaxy;
use orrery_gateway::TokenKeys;
use orrery_kernel::{Lockstep, Tick, codec};
use orrery_model::{AdminCommand, AdminEnvelope, CommandId, Input, Json, REGISTRAR};
use orrery_protocol::wire::MOST_UNSETTLED;
use orrery_testing::{Postgres, Socket};
use serde_json::{Value, json};

use crate::serving::server::{SECRET, Server};

const LANGUAGES: [&str; 2] = ["Rust", "Rhai"];

/// A galaxy on one worker, which takes a backend's commands.
struct Backend {
    stage: Lockstep<Galaxy>,
    now: Tick,
    sequence: u64,
}

impl Backend {
    fn of(settings: &[(String, String)]) -> Backend {
        let settings = Vec::from_iter(settings.iter().map(|(key, value)| (&key[..], &value[..])));
        Backend { stage: stage(&load("traffic", &settings)), now: Tick(1), sequence: 0 }
    }

    /// Gives the commands at once, and then runs for two seconds.
    fn give(&mut self, commands: impl Iterator<Item = Value>) {
        for command in commands {
            self.sequence += 1;
            let envelope = AdminEnvelope {
                command_id: CommandId {
                    account: REGISTRAR,
                    client: 1,
                    sequence: self.sequence,
                    fingerprint: 0,
                    tick: Tick(0),
                },
                by: "bench".into(),
                text: "{}".into(),
                key: None,
                command: AdminCommand::Text(Json::of(&command)),
                unix_ms: 0,
                timeline: 0,
                trace: None,
            };
            self.stage.submit(self.now, REGISTRAR, Input::AdminEnvelope(Box::new(envelope)));
        }
        self.run(60);
    }

    fn run(&mut self, ticks: u64) -> f64 {
        self.now = self.now.after(ticks);
        seconds_of(|| self.stage.run_until(self.now).expect("nothing panics")).0
    }

    fn saved_bytes(&mut self) -> f64 {
        codec::to_saved(&self.stage.save()).len() as f64
    }
}

fn resident_bytes() -> f64 {
    let statm = std::fs::read_to_string("/proc/self/statm").expect("this is Linux");
    statm.split(' ').nth(1).and_then(|pages| pages.parse::<f64>().ok()).expect("it is a number")
        * 4096.0
}

pub fn idle() {
    const KEYS: u32 = 100_000;
    const HOUR: u64 = 30 * 3600;
    // All memory is measured before anything large is freed, which the next galaxy could use.
    let galaxies = LANGUAGES.map(|language| {
        let mut without = Backend::of(&[]);
        let mut with = Backend::of(&counter::settings(language, "name"));
        let batches = || (0..KEYS).step_by(500).map(|first| first..first + 500);
        for keys in batches() {
            without.give(keys.map(|_| json!({"type": "noop"})));
        }
        let before = resident_bytes();
        for keys in batches() {
            let call = json!({"type": "add", "amount": 1});
            with.give(keys.map(|key| json!({"type": "call", "service": format!("counter/guild {key}"), "call": call})));
        }
        (language, (resident_bytes() - before) / f64::from(KEYS), with, without)
    });
    for (language, memory, mut with, mut without) in galaxies {
        assert_eq!(with.stage.summarise().totals.services.0["counter"].keys_made, u64::from(KEYS));
        let turns = |it: &mut Backend| it.stage.summarise().turns;
        let extra_turns = turns(&mut with) - turns(&mut without);
        let [busy, bare] = medians(9, [&mut || with.run(HOUR), &mut || without.run(HOUR)]);
        let idle_turns = turns(&mut with) as i64 - turns(&mut without) as i64 - extra_turns as i64;
        let saved = (with.saved_bytes() - without.saved_bytes()) / f64::from(KEYS);
        println!(
            "{language}: {KEYS} keys take {memory:.0} bytes of memory and {saved:.0} saved bytes each; \
             idle, they take {idle_turns} turns, and `traffic` takes {:.2} times as long",
            busy / bare
        );
    }
}

pub fn instances() {
    const AT_ONCE: u32 = 100;
    let mut backend = Backend::of(&[("fleets".into(), "0".into())]);
    let began = Instant::now();
    for made in (AT_ONCE..=100_000).step_by(AT_ONCE as usize) {
        for kind in ["create_system", "remove_system"] {
            backend.give(
                (made - AT_ONCE..made)
                    .map(|number| json!({"type": kind, "zone": format!("Lair {number}")})),
            );
            let systems = backend.stage.sole_worker().chart().atlas.zones().count();
            let founded = backend.stage.sole_worker().chart().atlas.founded_count();
            assert_eq!(
                systems - founded,
                if kind == "create_system" { AT_ONCE as usize } else { 0 }
            );
        }
        if [10_000, 50_000, 100_000].contains(&made) {
            let memory = resident_bytes() / 1e6;
            let saved = backend.saved_bytes() / 1e3;
            println!(
                "after {made} instances: {memory:.1} MB of memory, {saved:.0} kB saved, {:.1?}",
                began.elapsed()
            );
        }
    }
}

/// Each pilot keeps as many calls under way as it may, and a call counts once its result has come.
pub fn calls() {
    const PILOTS: usize = 1200;
    rlimit::increase_nofile_limit(u64::MAX).expect("the limit can be raised");
    let postgres = Postgres::start().expect("the benchmark needs PostgreSQL");
    let folder = tempfile::tempdir().expect("there is a scratch folder");
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().expect("it starts");
    for language in LANGUAGES {
        let stores = [
            ("SQLite", folder.path().join(language).display().to_string()),
            ("PostgreSQL", postgres.database(&language.to_lowercase())),
        ];
        for (kind, store) in stores {
            runtime.block_on(async {
                let settings = counter::settings(language, "player");
                let server = Server::start_with("traffic --set fleets=0 --rate-limit 10000", &settings, &store).await;
                let names = Vec::from_iter((0..PILOTS).map(|number| format!("p{number}")));
                let create = |name| json!({"type": "create_player", "player": name, "faction": "Azure"});
                server.give_all(names.iter().map(create).collect()).await;
                let mut sockets = Vec::new();
                for name in &names {
                    let token = TokenKeys::new(SECRET).sign(Role::Pilot, name, Duration::from_secs(3600));
                    sockets.push(Socket::greet(server.address, &token, "bench").await.0);
                }
                let began = Instant::now();
let cpu_before =  server.cpu_seconds();
                let pilots = sockets.into_iter().map(|socket| tokio::spawn(keep_calling(socket, began + Duration::from_secs(10))));
                let counts = futures_util::future::join_all(pilots).await;
                let calls = counts.into_iter().map(|it| it.expect("no pilot fails")).sum::<u64>() as f64;
                let cpu_us = (server.cpu_seconds() - cpu_before) / calls * 1e6;
                let rate = calls / began.elapsed().as_secs_f64();
                println!("{language} on {kind}: {rate:.0} durable calls a second, with {cpu_us:.0} µs of the server's processor time each");
            });
        }
    }
}

async fn keep_calling(mut socket: Socket, end: Instant) -> u64 {
    let mut sent = 0;
    let mut settled = 0;
    loop {
        while sent < settled + MOST_UNSETTLED as u64 && Instant::now() < end {
            sent += 1;
            let call = r#"{"type":"call","service":"counter","call":{"type":"add","amount":1}}"#;
            socket
                .send(format!(r#"{{"type":"command","sequence":{sent},"command":{call}}}"#))
                .await;
        }
        if settled == sent {
            return settled;
        }
        let text = socket.next_text().await.expect("the socket stays open");
        if !text.starts_with(r#"{"type":"ack""#) {
            assert!(text.contains(r#""accepted":true"#), "{text}");
            settled += 1;
        }
    }
}
