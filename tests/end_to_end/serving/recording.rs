//! Records the streams of clients/conformance from served galaxies. The tests of `orrery-client` then
//! add what each step must give.

use futures_util::FutureExt;
use orrery::client::wire::{ClientMessage, ServerMessage};
use orrery::client::{Pilot, PilotInput};
use orrery_protocol::binary::{Decoder, is_binary_view};
use orrery_testing::tcp_proxy;

use super::*;
use crate::support::project_root;

/// Frames last whole multiples of this, which every JSON parser reads exactly.
const FRAME_UNIT_S: f64 = 1.0 / 256.0;

struct Recorder {
    socket: Socket,
    decoder: Decoder,
    scene: Scene,
    pilot: Pilot,
    steps: Vec<Value>,
    began: Instant,
    recorded_s: f64,
}

impl Recorder {
    /// Connects with a round trip of 150 ms. Each subscription is the rest of a `subscribe` message.
    async fn start(served: &Served, role: Role, ship: &Value, subscriptions: &[Value]) -> Recorder {
        let proxy = tcp_proxy(served.address, Duration::from_millis(150)).await;
        let mut socket = Socket::open(proxy).await;
        let token = token(role, "ada");
        socket
            .send(json!({"type": "hello", "token": token, "client": "a", "encoding": "binary"}))
            .await;
        let welcome = socket.next().await;
        for (id, subscription) in (1..).zip(subscriptions) {
            let mut message = subscription.clone();
            message["type"] = "subscribe".into();
            message["id"] = id.into();
            socket.send(message).await;
        }
        let steps = vec![json!({"welcome": welcome, "ship": ship})];
        let pilot = Pilot::new(ship.as_str().unwrap(), &serde_json::from_value(welcome).unwrap());
        let decoder = Decoder::new(30);
        Recorder {
            socket,
            decoder,
            scene: Scene::new(),
            pilot,
            steps,
            began: Instant::now(),
            recorded_s: 0.0,
        }
    }

    async fn fly_for(&mut self, seconds: f64, input: Value) {
        let mut pilot_input = PilotInput::default();
        pilot_input.forward = input["forward"].as_f64().unwrap_or(0.0);
        pilot_input.left = input["left"].as_f64().unwrap_or(0.0);
        pilot_input.turn = input["turn"].as_f64().unwrap_or(0.0);
        pilot_input.fire = input["fire"] == true;
        let end_s = self.recorded_s + seconds;
        while self.recorded_s < end_s {
            tokio::time::sleep(Duration::from_millis(20)).await;
            while let Some(Some(bytes)) = self.socket.next_bytes().now_or_never() {
                self.take(&bytes);
            }
            let unrecorded_s = self.began.elapsed().as_secs_f64() - self.recorded_s;
            let frame_s = (unrecorded_s / FRAME_UNIT_S).floor() * FRAME_UNIT_S;
            self.recorded_s += frame_s;
            self.steps.push(json!({"frame": frame_s, "input": input}));
            self.scene.advance(frame_s);
            for controls in self.pilot.fly(&mut self.scene, &pilot_input, frame_s) {
                self.socket.send(json!(ClientMessage::Controls(controls))).await;
            }
        }
    }

    fn take(&mut self, bytes: &[u8]) {
        if is_binary_view(bytes) {
            self.scene.apply(&self.decoder.read(bytes).unwrap().unwrap());
            // Only a very large view comes in pieces, so some are cut up here.
            let (first, second) = bytes[1..].split_at(bytes.len() / 2);
            let pieces = match self.steps.len() % 7 {
                0 => vec![[&[2], first].concat(), [&[1], second].concat()],
                _ => vec![bytes.to_vec()],
            };
            let hex =
                |piece: Vec<u8>| String::from_iter(piece.iter().map(|it| format!("{it:02x}")));
            self.steps.push(json!({"binary": Vec::from_iter(pieces.into_iter().map(hex))}));
        } else if let ServerMessage::View(view) = serde_json::from_slice(bytes).unwrap() {
            self.scene.apply(&view);
            self.steps.push(json!({"json": serde_json::from_slice::<Value>(bytes).unwrap()}));
        }
    }

    fn save(self, name: &str) {
        let lines = String::from_iter(self.steps.iter().map(|step| format!("{step}\n")));
        let path = project_root().join(format!("clients/conformance/{name}.jsonl"));
        std::fs::write(path, lines).unwrap();
    }
}

async fn deploy(backend: &Party, owner: (&str, &str), design: &str, position: [f64; 2]) -> Value {
    let mut command =
        json!({"type": "deploy_ship", "zone": "A", "design": design, "position": position});
    command[owner.0] = owner.1.into();
    backend.must(command).await["id"].take()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "rewrites the recordings"]
async fn record_a_duel_in_a_gravity_well() {
    let sandbox = town();
    sandbox.write("town.toml", format!("{TOWN}\nwars = [{{ between = ['Azure', 'Gilt'] }}]"));
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    let store = sandbox.store("orrery.db");
    backend.must(new_player("ada")).await;
    let ship = deploy(&backend, ("player", "ada"), "interceptor", [400.0, 0.0]).await;
    deploy(&backend, ("faction", "Gilt"), "fighter", [750.0, 60.0]).await;
    let topics =
        ["surroundings", "ship"].map(|kind| json!({"topic": {"type": kind, "ship": ship}}));
    let mut recorder = Recorder::start(&served, Role::Pilot, &ship, &topics).await;
    recorder.fly_for(2.0, json!({"forward": 1})).await;
    let keel = json!({"type": "switch", "control": 4, "on": true});
    recorder.socket.send(command(1, &act(&ship, keel))).await;
    recorder
        .fly_for(2.0, json!({"forward": 0.555, "turn": -0.5, "fire": true, "aim": [800, 40]}))
        .await;
    recorder.fly_for(0.01, json!({"fire": true, "groups": [0]})).await;
    recorder.fly_for(1.0, json!({"left": -2, "turn": 1})).await;
    store.order("dilate A 2");
    recorder.fly_for(2.0, json!({"forward": 1, "turn": 0.25})).await;
    store.order("pause");
    recorder.fly_for(2.5, json!({"forward": 1})).await;
    store.order("resume");
    recorder.fly_for(1.5, json!({"forward": -1})).await;
    recorder.socket.send(command(2, &json!({"type": "dock", "ship": ship, "station": "0"}))).await;
    recorder.fly_for(1.0, json!({})).await;
    backend.must(json!({"type": "remove_ship", "zone": "A", "ship": ship})).await;
    recorder.fly_for(0.5, json!({})).await;
    recorder.save("duel");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "rewrites the recordings"]
async fn record_a_battle_within_a_budget() {
    let sandbox = town();
    sandbox.write(
        "town.toml",
        format!(
            "{TOWN}\nwars = [{{ between = ['Azure', 'Gilt'] }}]
        catalog.hulls.dart = {{ durability_hp = 20, armour_hp = 1 }}"
        ),
    );
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    for (place, design) in
        ["fighter", "lancer", "gunship", "interceptor"].repeat(2).iter().enumerate()
    {
        let y = 60.0 * place as f64;
        deploy(&backend, ("faction", "Azure"), design, [-3000.0, y]).await;
        deploy(&backend, ("faction", "Gilt"), design, [-3300.0, y]).await;
    }
    backend.must(json!({"type": "pin_system", "zone": "A", "live": true})).await;
    let topic =
        json!({"topic": {"type": "zone", "zone": "A"}, "budget": 1500, "centre": [-2500, 0]});
    let mut recorder = Recorder::start(&served, Role::Observer, &json!("none"), &[topic]).await;
    recorder.fly_for(8.0, json!({})).await;
    recorder.save("battle");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "rewrites the recordings"]
async fn record_a_flight_far_from_the_star() {
    let sandbox = town();
    sandbox.write("town.toml", format!("{TOWN}\nsystems.radius_m = 1e7"));
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    backend.must(new_player("ada")).await;
    let ship = deploy(&backend, ("player", "ada"), "fighter", [-1.99e7, 1e6]).await;
    let topics =
        [json!({"type": "surroundings", "ship": ship}), json!({"type": "zone", "zone": "A"})];
    let topics = topics.map(|topic| json!({"topic": topic}));
    let mut recorder = Recorder::start(&served, Role::Pilot, &ship, &topics).await;
    recorder
        .fly_for(3.0, json!({"forward": 1, "turn": 0.3, "fire": true, "aim": [100, -50]}))
        .await;
    recorder.save("far");
}
