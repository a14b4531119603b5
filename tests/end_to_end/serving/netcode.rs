//! A fight over real sockets: controls, effects, binary and compressed views, and pings.

use miniz_oxide::inflate::decompress_to_vec_zlib;
use orrery::client::wire::{Controls, EffectKind, Interest, RemovalReason, Topic};
use orrery_protocol::binary::{DEFLATED, Decoder};

use super::*;

/// Ships that a beam kills within seconds.
const FRAIL: &str = "players.grace = '5m'
    catalog.hulls.dart.durability_hp = 20\ncatalog.hulls.dart.armour_hp = 5";

fn range() -> Sandbox {
    let sandbox = town();
    sandbox.write("town.toml", TOWN.replace("players.grace = '2s'", FRAIL));
    sandbox
}

impl Served {
    async fn connect_in_binary(&self, subject: &str) -> Party {
        let options = self.options(&[self.address], Role::Pilot, subject).binary();
        Party(Client::connect(options).await.unwrap())
    }

    async fn socket_with(&self, subject: &str, option: &str, value: &str) -> Socket {
        let mut socket = Socket::open(self.address).await;
        let token = token(Role::Pilot, subject);
        socket
            .send(json!({"type": "hello", "token": token, "client": "socket", option: value}))
            .await;
        assert_eq!(socket.next().await["type"], "welcome");
        socket
    }
}

fn surroundings(ship: &Value) -> Value {
    json!({"type": "surroundings", "ship": ship})
}

fn controls(fields: Value) -> Controls {
    serde_json::from_value(fields).unwrap()
}

/// Turns a ship towards another, and fires at where it sees that one, until it is gone. Returns
/// the views.
async fn shoot_down(pilot: &Party, watcher: &mut Watcher, [own, target]: [&Value; 2]) -> Vec<View> {
    let mut views = Vec::new();
    let began = Instant::now();
    while !watcher.entity(target).is_null() {
        assert!(began.elapsed() < PATIENCE, "{:?}", watcher.all());
        let [from, to] = [own, target].map(|it| {
            serde_json::from_value::<[f64; 5]>(watcher.entity(it)["motion"].take()).unwrap()
        });
        let aim = [to[0] - from[0], to[1] - from[1]];
        let turn = (aim[1].atan2(aim[0]) - from[4]).sin();
        pilot.0.controls(controls(
            json!({"ship": own, "turn": turn, "aim": aim, "fire": true, "seen": watcher.tick()}),
        ));
        watcher.try_next().await.unwrap();
        views.extend(watcher.view.clone());
    }
    views
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn both_sides_see_a_kill_and_the_world_replays_to_it_after_a_crash() {
    let sandbox = range();
    let served = Served::start(&sandbox, "town.toml --retain 1h");
    let backend = served.backend().await;
    let hunter = backend.enrol("ada", "Azure", "interceptor", "D").await;
    let prey = backend.enrol("bob", "Crimson", "fighter", "D").await;
    let ada = served.connect_in_binary("ada").await;
    let bob = served.connect(Role::Pilot, "bob").await;
    ada.take_the_helm(&hunter).await;
    let mut hunters_view = ada.watch(surroundings(&hunter));
    let mut preys_view = bob.watch(surroundings(&prey));
    let mut hunters_events = ada.watch(json!({"type": "events"}));
    hunters_events.try_next().await.unwrap();

    let mut scans = ada.watch(json!({"type": "contacts", "ship": hunter}));
    let scan = &scans
        .until(|it| it.entity(&prey)["scan"]["fittings"].is_array())
        .await
        .entity(&prey)["scan"];
    assert!(scan["fittings"].as_array().unwrap().contains(&json!("autocannon")), "{scan}");
    assert_eq!(scan["armour"].as_array().unwrap().len(), scan["cells"].as_array().unwrap().len());
    drop(scans);
    let contact = hunters_view.until(|it| it.entity(&prey)["label"] == "bob").await.entity(&prey);
    assert_eq!(contact["health"], json!({"hull": 1.0, "shield": false}));
    assert!(contact["weapons"].is_null() && contact["status"].is_null(), "{contact}");
    assert_eq!(hunters_view.entity(&hunter)["armament"][0]["range"], 250.0);

    let fate = async {
        let is_death = |view: &View| view.effects.iter().any(|it| it.kind == EffectKind::Death);
        preys_view.until(|it| is_death(it.view.as_ref().unwrap())).await.view.clone().unwrap()
    };
    let (views, last_view) =
        tokio::join!(shoot_down(&ada, &mut hunters_view, [&hunter, &prey]), fate);
    let effects = Vec::from_iter(
        views.iter().flat_map(|it| &it.effects).map(|it| json!([it.kind, it.ship, it.by])),
    );
    for expected in [
        json!(["beam", hunter, null]),
        json!(["hit", prey, hunter]),
        json!(["death", prey, hunter]),
    ] {
        assert!(effects.contains(&expected), "{expected} is not among {effects:?}");
    }
    for view in [views.last().unwrap(), &last_view] {
        assert!(
            view.removals.iter().any(|it| it.id == prey && it.reason == RemovalReason::Destroyed),
            "{view:?}"
        );
    }
    assert!(
        hunters_view.entity(&hunter)["controls"]["fire"]
            .as_array()
            .is_some_and(|it| !it.is_empty())
    );
    let kill = hunters_events.event("destroyed").await;
    assert_eq!([&kill["ship"], &kill["by"]], [&prey, &hunter]);

    served.process.stop("KILL");
    let served = Served::start(&sandbox, "town.toml --retain 1h");
    let mut history = served.backend().await.watch(json!({"type": "events", "cursor": "0"}));
    assert_eq!(history.event("destroyed").await["tick"], kill["tick"]);
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_websocket_gets_binary_or_compressed_views_and_may_send_sixty_controls_a_second() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --rate-limit 5");
    let ship = served.backend().await.enrol("ada", "Azure", "fighter", "A").await;
    let subscribe = json!({"type": "subscribe", "id": 7, "topic": surroundings(&ship)});

    let mut compressed = served.socket_with("ada", "compression", "deflate").await;
    compressed.send(&subscribe).await;
    let message = compressed.next_bytes().await.unwrap();
    assert_eq!(message[0], DEFLATED);
    let text = decompress_to_vec_zlib(&message[1..]).unwrap();
    assert!(message.len() < text.len() / 2);
    assert_eq!(serde_json::from_slice::<Value>(&text).unwrap()["snapshot"], true);
    drop(compressed);

    let mut socket = served.socket_with("ada", "encoding", "binary").await;
    socket.send(json!({"type": "subscribe", "id": u64::MAX, "topic": surroundings(&ship)})).await;
    assert_eq!(socket.next().await["code"], "malformed");
    socket.send(&subscribe).await;
    let mut decoder = Decoder::new(30);
    let mut pace = tokio::time::interval(Duration::from_secs(1) / 60);
    pace.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
    let mut sent = 0;
    let mut applied = None;
    // The rate limit would refuse the eleventh of any other message.
    while applied < Some(300) {
        assert!(sent < 60 * PATIENCE.as_secs());
        tokio::select! {
            _ = pace.tick() => {
                sent += 1;
                socket.send(json!({"type": "controls", "ship": ship, "turn": 0.5, "tick": sent})).await;
            }
            message = socket.next_bytes() => {
                let message = message.unwrap();
                assert!(message[0] != b'{', "{message:?}");
                let view = decoder.read(&message).unwrap().unwrap();
                applied = view.changed.iter().find_map(|it| it.controls.as_ref()?.tick).or(applied);
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn bad_controls_and_interests_are_refused_with_their_cause() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let ship = served.backend().await.enrol("ada", "Azure", "fighter", "A").await;
    let zone = json!({"type": "zone", "zone": "A"});
    let subscribe = |topic: &Value, option: &str, value: i32| json!({"type": "subscribe", "id": 1, "topic": topic, option: value});
    let cases = [
        (
            Role::Pilot,
            json!({"type": "controls", "ship": ship, "foward": 1}),
            "unknown field `foward`",
        ),
        (
            Role::Pilot,
            json!({"type": "controls", "ship": ship, "fire": 1}),
            "`fire` must be true, false or a list",
        ),
        (Role::Pilot, json!({"type": "controls", "ship": "mine"}), "`mine`"),
        (Role::Pilot, json!({"type": "controls"}), "missing field `ship`"),
        (Role::Observer, json!({"type": "controls", "ship": ship}), "only a pilot"),
        (Role::Pilot, subscribe(&zone, "radius", -1), "more than 0"),
        (Role::Pilot, subscribe(&zone, "budget", 32), "at least 1000 bytes"),
        (Role::Observer, subscribe(&zone, "radius", 100), "needs a `centre`"),
        (
            Role::Pilot,
            subscribe(&json!({"type": "galaxy"}), "budget", 5000),
            "only `zone` and `surroundings`",
        ),
    ];
    for (role, message, phrase) in cases {
        let mut socket = served.socket(role, "ada").await;
        socket.send(&message).await;
        let problem = socket.next().await;
        assert!(problem["message"].as_str().unwrap().contains(phrase), "{message}: {problem}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_ping_tells_the_tick_and_a_budgeted_view_of_a_paused_battle_fills_up() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "battle --set ships=200");
    let backend = served.backend().await;
    let zone = backend.ask(json!({"type": "systems"})).await["systems"][0]["name"].take();
    sandbox.store("orrery.db").order("pause");
    backend
        .wait_for(json!({"type": "status"}), |it| it["paused"] == true && it["waiting"].is_string())
        .await;
    let occupancy = backend.ask(json!({"type": "system", "zone": zone})).await;
    assert_eq!(backend.0.ping().await.unwrap().tick(), occupancy["tick"].as_f64().unwrap());

    let topic = Topic::Zone { zone: zone.as_str().unwrap().into() };
    let feed = backend.0.subscribe_with(topic, Interest::default().budget(30_000));
    let mut watcher = Watcher { feed, scene: Scene::new(), view: None, events: Vec::new() };
    let ships = |it: &Watcher| it.all().iter().filter(|it| it["look"]["kind"] == "ship").count();
    assert!(ships(watcher.until(|_| true).await) < 100);
    watcher.until(|it| ships(it) == occupancy["ships"].as_array().unwrap().len()).await;
}
