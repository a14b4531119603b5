//! Each client flies the same scripted flight, through a drain, a `kill -9` and garbled messages.
//!
//! clients/conformance/README.md says what a client does in it.

use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use orrery::client::wire::{Query, Topic};
use orrery::client::{Pilot, PilotInput};
use orrery_testing::{DAMAGES, Garbler, Postgres};

use super::services::call;
use super::*;
use crate::support::{project_root, wait_until};

/// The service that a client reports to. Its answer counts the calls.
const LOG: &str = r#"
const STATE = #{ calls: 0, latest: #{}, must_land: false };
const PILOT_CALLS = #{ report: #{ steered: "unsigned", shots: "unsigned", connections: "unsigned", unreadable: "unsigned" } };
const BACKEND_CALLS = #{ land: #{} };
fn pilot_report(pilot, fields) {
    if this.must_land { refuse("land") }
    this.latest = fields;
    this.calls += 1;
    this.calls
}
fn backend_land(caller, fields) { this.must_land = true; }
fn view(reader) { this }
"#;
const TOKEN_LASTS: Duration = Duration::from_secs(12);

/// Three shards, and a backend that follows the flight from the last.
struct Airfield {
    sandbox: Sandbox,
    shards: Vec<Served>,
    backend: Party,
    _postgres: Postgres,
}

impl Airfield {
    async fn open() -> Option<Airfield> {
        let postgres = Postgres::start()?;
        let sandbox = town();
        sandbox.write("log.rhai", LOG);
        sandbox.write(
            "town.toml",
            format!(
                "{TOWN}\nservices.log.script = 'log.rhai'
            players.enrolment = {{ faction = 'Azure', design = 'fighter', system = 'D' }}
            players.gate_radius_m = 0\nsystems.most_planets = 0\nsystems.asteroids = 0"
            ),
        );
        let store = sandbox.store(&postgres.database("flight"));
        let options = format!("town.toml --threads 1 --store {}", store.name);
        let shards = Vec::from([(); 3].map(|()| Served::start(&sandbox, &options)));
        store.wait_for_team(3);
        let backend = shards[2].backend().await;
        let airfield = Airfield { sandbox, shards, backend, _postgres: postgres };
        airfield.renew_token();
        Some(airfield)
    }

    fn renew_token(&self) {
        self.sandbox.write("next", TokenKeys::new(SECRET).sign(Role::Pilot, "ada", TOKEN_LASTS));
        std::fs::rename(self.sandbox.path("next"), self.sandbox.path("token")).unwrap();
    }

    /// The service's state, once it is as wanted.
    async fn wait_for_log(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let is_wanted = |answer: &Value| {
            self.renew_token();
            is_wanted(&answer["data"])
        };
        let query = json!({"type": "service", "service": "log"});
        self.backend.wait_for(query, is_wanted).await["data"].take()
    }

    /// Waits until the client has steered its ship for another second, and fired again.
    async fn see_it_fly(&self) -> Value {
        let figure = |log: &Value, name: &str| log["latest"][name].as_u64().unwrap_or(0);
        let before = self.wait_for_log(|_| true).await;
        self.wait_for_log(|log| {
            log["calls"].as_u64() > before["calls"].as_u64().map(|calls| calls + 40)
                && figure(log, "steered") > figure(&before, "steered") + 30
                && figure(log, "shots") > figure(&before, "shots")
        })
        .await
    }

    /// Lets the first token expire, and then takes away the client's first shard and its second.
    async fn upset_flight(&mut self) {
        self.see_it_fly().await;
        let began = Instant::now();
        let log = self.wait_for_log(|_| began.elapsed() > TOKEN_LASTS).await;
        assert_eq!(log["latest"]["connections"], 1, "a token is refreshed without reconnecting");
        for signal in ["TERM", "KILL"] {
            let shard = self.shards.remove(0);
            crate::support::signal(shard.process.pid(), signal);
            let is_gone = |_: &Value| !crate::support::is_alive(shard.process.pid());
            self.wait_for_log(is_gone).await;
            self.see_it_fly().await;
        }
    }

    /// Returns how many calls have taken effect.
    async fn land(&self) -> Value {
        self.backend.must(call("log", json!({"type": "land"}))).await;
        self.wait_for_log(|log| log["must_land"] == true).await["calls"].take()
    }
}

/// `program` is given the token's file and the shards' addresses.
async fn fly(mut program: Command) {
    let Some(mut airfield) = Airfield::open().await else { return };
    let garbler = Garbler::start(airfield.shards[2].address).await;
    let addresses = [airfield.shards[0].address, airfield.shards[1].address, garbler.address];
    program.arg(airfield.sandbox.path("token")).args(addresses.map(|it| format!("http://{it}")));
    program.current_dir(project_root()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let client = Running::of(program);
    airfield.upset_flight().await;
    for (count, damage) in (1..).zip(DAMAGES) {
        garbler.damage(damage);
        airfield.wait_for_log(|log| log["latest"]["unreadable"] == count).await;
    }
    let log = airfield.see_it_fly().await;
    assert_eq!(log["latest"]["connections"], 3 + DAMAGES.len());
    let calls = airfield.land().await;
    let ended = client.wait();
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(0), ""));
    assert_eq!(ended.stdout.lines().last(), Some(format!("answered {calls}").as_str()));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_typescript_client_keeps_flying() {
    let Some(mut node) = orrery_testing::node() else { return };
    node.arg("clients/typescript/test/flight.ts");
    fly(node).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs .NET: .ci/full clients"]
async fn the_csharp_client_keeps_flying() {
    let mut dotnet = Command::new("dotnet");
    dotnet.args(["clients/csharp/Tests~/bin/Release/net8.0/Tests.dll", "flight"]);
    fly(dotnet).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs Godot: .ci/full clients"]
async fn the_godot_client_keeps_flying() {
    let mut godot = Command::new("godot");
    godot.args(["--headless", "--path", "clients/godot", "-s", "tests/flight.gd", "--"]);
    fly(godot).await;
}

/// QUIC lets no proxy garble a message, so `orrery-client` has its own tests of that.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_rust_client_keeps_flying() {
    let Some(mut airfield) = Airfield::open().await else { return };
    let token_file = airfield.sandbox.path("token");
    let read_token = move || std::fs::read_to_string(&token_file).unwrap();
    let addresses = airfield.shards.iter().map(|shard| shard.address);
    let options = Options::new(addresses, read_token(), "flight").binary();
    let client = Client::connect(options.trust(&airfield.shards[0].certificate)).await.unwrap();
    let flight = tokio::spawn(fly_in_rust(client, read_token));
    airfield.upset_flight().await;
    let calls = airfield.land().await;
    wait_until("the client lands", || flight.is_finished());
    assert_eq!(flight.await.unwrap(), calls);
}

/// Returns how many of its calls were answered.
async fn fly_in_rust(client: Client, read_token: impl Fn() -> String) -> usize {
    let query = Query::Player { player: "ada".into(), from: None };
    let player: Value = client.query(query).await.unwrap();
    let ship = player["ships"][0]["ship"].as_str().unwrap();
    let mut feed = client.subscribe(Topic::Surroundings { ship: ship.into() });
    let mut scene = Scene::new();
    let mut pilot = Pilot::new(ship, client.welcome());
    let mut input = PilotInput::default();
    input.forward = 0.3;
    input.turn = 0.5;
    input.fire = true;
    let mut steered_ticks = std::collections::BTreeSet::new();
    let mut shots = 0;
    let mut snapshots = 0;
    let mut outcomes = Vec::new();
    let mut last_frame = Instant::now();
    while outcomes.iter().all(|it: &Arc<OnceLock<Value>>| it.get() != Some(&Value::Null)) {
        tokio::time::sleep(Duration::from_millis(50)).await;
        let seconds = std::mem::replace(&mut last_frame, Instant::now()).elapsed().as_secs_f64();
        while let Some(Update::View(view)) = feed.try_next().unwrap() {
            snapshots += usize::from(view.snapshot && view.zone.is_some());
            steered_ticks.extend(view.changed.iter().filter_map(|it| it.controls.as_ref()?.tick));
            scene.apply(&view);
        }
        scene.advance(seconds);
        shots += scene.effects().len();
        pilot.fly(&mut scene, &input, seconds).into_iter().for_each(|it| client.controls(it));
        if outcomes.len() % 20 == 0 {
            client.refresh(read_token());
        }
        let report = json!({
            "type": "report",
            "steered": steered_ticks.len(),
            "shots": shots,
            "connections": snapshots,
            "unreadable": 0,
        });
        let outcome = client.send(orrery::client::wire::Command::call("log", report));
        let answer = Arc::new(OnceLock::new());
        outcomes.push(answer.clone());
        tokio::spawn(async move { answer.set(outcome.await.unwrap().data) });
    }
    let answers = outcomes.iter().map_while(|it| it.get()?.as_u64());
    answers.zip(1..).inspect(|(answer, number)| assert_eq!(answer, number)).count()
}
