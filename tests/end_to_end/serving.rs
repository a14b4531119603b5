//! A served galaxy, as its clients see it.

mod access;
mod backend;
mod client_pages;
mod clients;
mod clocks;
mod containers;
mod costs;
mod failures;
mod flight;
mod fuzz;
mod game;
mod going_back;
mod health;
mod kubernetes;
mod limits;
mod long_life;
mod metrics;
mod netcode;
mod old_stores;
mod outsiders;
mod play;
mod recording;
mod revocation;
mod secrecy;
mod services;
mod services_in_trouble;
mod settings;
mod sign_in;
mod standby;
mod time;
mod traces;
mod upgrades;

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use orrery::client::wire::{Code, Role, View};
use orrery::client::{Client, Error, Options, Scene, Subscription, Update};
use orrery_gateway::TokenKeys;
use orrery_testing::Socket;
use serde_json::{Value, json};

use crate::support::{Running, Sandbox};

const SECRET: &str = "a-secret-for-tests-and-for-nothing-else";
const PATIENCE: Duration = Duration::from_secs(120);

/// A - B - C - D. Azure has a mine in A and a city in C, and Crimson takes a toll in B.
const TOWN: &str = "seed = 1\nlength = '1h'\nmap.folder = 'map'\ngalaxy.hop = '20s'\nplayers.grace = '2s'
    factions = [{ name = 'Azure' }, { name = 'Crimson' }, { name = 'Gilt' }]
    claims = [{ system = 'A', owner = 'Azure' }, { system = 'B', owner = 'Crimson', toll = 10 }, { system = 'C', owner = 'Azure' }]
    sites = [{ system = 'A', owner = 'Azure', kind = 'mine' }, { system = 'C', owner = 'Azure', kind = 'city' }]";

fn town() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_map("A-B B-C C-D");
    sandbox.write("town.toml", TOWN);
    sandbox
}

fn token(role: Role, subject: &str) -> String {
    TokenKeys::new(SECRET).sign(role, subject, Duration::from_secs(3600))
}

/// As a game's backend might sign it, with `iat` in seconds since 1970.
fn token_issued_at(role: Role, subject: &str, iat: u64) -> String {
    // This gives `jsonwebtoken` its HS256.
    TokenKeys::new(SECRET);
    let claims = json!({"role": role, "sub": subject, "iat": iat, "exp": 1e10});
    let key = jsonwebtoken::EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
    jsonwebtoken::encode(&Default::default(), &claims, &key).unwrap()
}

/// One `orrery serve`.
struct Served {
    process: Running,
    address: SocketAddr,
    certificate: String,
}

impl Served {
    /// `options` begin with the scenario. Without a store, it has `orrery.db`.
    fn start(sandbox: &Sandbox, options: &str) -> Served {
        let process = sandbox.start(&format!("serve {options} --secret {SECRET}"));
        process.wait_to_hear("listening on");
        let address = process
            .log()
            .split_once("listening on ")
            .and_then(|it| it.1.split('/').nth(2)?.parse().ok())
            .unwrap();
        let store = options
            .split_once("--store ")
            .map_or("orrery.db", |it| it.1.split(' ').next().unwrap());
        Served { process, address, certificate: sandbox.store(store).order("certificate") }
    }

    fn options(&self, addresses: &[SocketAddr], role: Role, subject: &str) -> Options {
        Options::new(addresses.to_vec(), token(role, subject), "test").trust(&self.certificate)
    }

    async fn connect(&self, role: Role, subject: &str) -> Party {
        Party(Client::connect(self.options(&[self.address], role, subject)).await.unwrap())
    }

    async fn backend(&self) -> Party {
        self.connect(Role::Operator, "backend").await
    }

    async fn socket(&self, role: Role, subject: &str) -> Socket {
        let (socket, welcome) = Socket::greet(self.address, &token(role, subject), "socket").await;
        assert_eq!(welcome["type"], "welcome", "{welcome}");
        socket
    }

    /// Its status, its head and its body. `headers` end in a line break each.
    fn raw(&self, request: &str, headers: &str, body: &str) -> (u16, String, String) {
        let mut stream = TcpStream::connect(self.address).unwrap();
        let mut response = Vec::new();
        let host = if headers.contains("Host:") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.address)
        };
        let close = if headers.contains("Connection:") { "" } else { "Connection: close\r\n" };
        let _ = write!(
            stream,
            "{request} HTTP/1.1\r\n{host}{close}Content-Length: {}\r\n{headers}\r\n{body}",
            body.len()
        );
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let _ = stream.read_to_end(&mut response);
        let (head, body) = str::from_utf8(&response).unwrap().split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.to_owned(), body.to_owned())
    }

    /// A POST if there is a body.
    fn http(&self, token: &str, route: &str, body: impl Into<Option<Value>>) -> (u16, Value) {
        let body = body.into().map(|it| it.to_string());
        let request = format!("{} /v1/{route}", if body.is_some() { "POST" } else { "GET" });
        let (status, _, answer) = self.raw(
            &request,
            &format!("Authorization: Bearer {token}\r\n"),
            &body.unwrap_or_default(),
        );
        (status, serde_json::from_str(&answer).unwrap())
    }

    /// The value of the series that has this name, and this text among its labels.
    fn metric(&self, name: &str, label: &str) -> Option<f64> {
        let is_wanted =
            |line: &&str| line.starts_with(&format!("orrery_{name}{{")) && line.contains(label);
        let text = self.raw("GET /metrics", "", "").2;
        text.lines().find(is_wanted)?.rsplit(' ').next()?.parse().ok()
    }

    /// Drains it, and checks that the books balance, that nothing has panicked, and that the journal replays.
    fn close(self, sandbox: &Sandbox, scenario: &str) {
        let ended = self.process.stop("TERM");
        assert!(ended.status == Some(0) && !ended.stderr.contains("panicked"), "{}", ended.stderr);
        let sealed: u64 =
            ended.stderr.split_once("sealed at tick ").unwrap().1.trim().parse().unwrap();
        let run =
            sandbox.json(&format!("run {scenario} --store orrery.db --for {}s", sealed / 30 + 2));
        assert_eq!((&run["audit"]["ok"], &run["quarantined"]), (&json!(true), &json!([])));
        sandbox.json("replay orrery.db");
    }
}

/// A client that speaks JSON, as the manual does.
#[derive(Clone)]
struct Party(Client);

impl Party {
    async fn outcome(&self, command: Value) -> Value {
        let outcome =
            tokio::time::timeout(PATIENCE, self.0.send(serde_json::from_value(command).unwrap()))
                .await;
        serde_json::to_value(outcome.expect("a result comes").unwrap()).unwrap()
    }

    async fn must(&self, command: Value) -> Value {
        let outcome = self.outcome(command.clone()).await;
        assert_eq!(outcome["accepted"], true, "{command}: {outcome}");
        outcome
    }

    /// Null if it is accepted.
    async fn reason(&self, command: Value) -> Value {
        self.outcome(command).await["reason"].take()
    }

    async fn try_ask(&self, query: Value) -> Result<Value, Code> {
        self.0.query(serde_json::from_value(query).unwrap()).await.map_err(code)
    }

    async fn ask(&self, query: Value) -> Value {
        self.try_ask(query).await.unwrap()
    }

    /// Asks until the answer is as wanted.
    async fn wait_for(&self, query: Value, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let began = Instant::now();
        loop {
            let answer = self.ask(query.clone()).await;
            if is_wanted(&answer) {
                return answer;
            }
            assert!(began.elapsed() < PATIENCE, "{query} still gives {answer}");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn account(&self, player: &str) -> Value {
        self.ask(json!({"type": "player", "player": player})).await
    }

    fn watch(&self, topic: Value) -> Watcher {
        Watcher {
            feed: self.0.subscribe(serde_json::from_value(topic).unwrap()),
            scene: Scene::new(),
            view: None,
            events: Vec::new(),
        }
    }

    /// As a backend. Returns the ship.
    async fn enrol(&self, player: &str, faction: &str, design: &str, zone: &str) -> Value {
        self.must(json!({"type": "create_player", "player": player, "faction": faction})).await;
        self.spawn(player, design, zone).await
    }

    async fn spawn(&self, player: &str, design: &str, zone: &str) -> Value {
        self.must(json!({"type": "spawn_ship", "player": player, "zone": zone, "design": design}))
            .await["id"]
            .take()
    }

    /// Until the zone has heard that the pilot is there.
    async fn take_the_helm(&self, ship: &Value) {
        let began = Instant::now();
        while !self.reason(act(ship, json!({"type": "turn", "rate": 0}))).await.is_null() {
            assert!(began.elapsed() < PATIENCE);
        }
    }
}

fn act(ship: &Value, action: Value) -> Value {
    json!({"type": "act", "ship": ship, "action": action})
}

fn give(to: &str, credits: u64) -> Value {
    json!({"type": "give_credits", "to": to, "credits": credits})
}

fn new_player(name: &str) -> Value {
    json!({"type": "create_player", "player": name, "faction": "Azure"})
}

/// As a socket sends it.
fn command(sequence: u64, command: &Value) -> Value {
    json!({"type": "command", "sequence": sequence, "command": command})
}

fn code(error: Error) -> Code {
    if let Error::Refused(problem) = error { problem.code } else { panic!("{error}") }
}

struct Watcher {
    feed: Subscription,
    scene: Scene,
    view: Option<View>,
    events: Vec<Value>,
}

impl Watcher {
    async fn try_next(&mut self) -> Result<(), Code> {
        match tokio::time::timeout(PATIENCE, self.feed.next())
            .await
            .expect("an update comes")
            .map_err(code)?
        {
            Update::View(view) => drop(self.scene.apply(self.view.insert(view))),
            Update::Events(page) => self.events.extend(page.events),
            _ => unreachable!(),
        }
        Ok(())
    }

    async fn until(&mut self, is_so: impl Fn(&Watcher) -> bool) -> &mut Watcher {
        let began = Instant::now();
        while (self.view.is_none() && self.events.is_empty()) || !is_so(self) {
            assert!(began.elapsed() < PATIENCE, "still {:?} after {:?}", self.all(), self.events);
            self.try_next().await.unwrap();
        }
        self
    }

    /// The next of this kind. Earlier events are dropped.
    async fn event(&mut self, kind: &str) -> Value {
        let place = |it: &Watcher| it.events.iter().position(|it| it["kind"] == kind);
        let place = place(self.until(|it| place(it).is_some()).await).unwrap();
        self.events.drain(..=place).next_back().unwrap()
    }

    /// Null if it is not in view.
    fn entity(&self, id: &Value) -> Value {
        json!(self.scene.object_of(id.as_str().unwrap()).and_then(|it| self.scene.entity(it)))
    }

    fn all(&self) -> Vec<Value> {
        self.scene.objects().map(|it| json!(it.1)).collect()
    }

    fn tick(&self) -> u64 {
        self.view.as_ref().map_or(0, |it| it.tick)
    }
}
