//! Clients through moves, drains and crashes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use orrery_cluster::Replay;
use orrery_galaxy::Galaxy;
use orrery_kernel::{Inquiry, Tick, World, codec};
use orrery_model::sight::{Panorama, Question};
use orrery_testing::Postgres;

use super::*;
use crate::support::{StoreUnderTest, load_file, signal};

/// A pilot that steers and pays without a pause, and notes all that it is shown.
#[derive(Default)]
struct Flight {
    has_landed: AtomicBool,
    payments: AtomicU64,
    views: AtomicU64,
}

impl Flight {
    async fn steer(&self, ada: &Party, ship: &Value) {
        let mut results = Vec::new();
        while !self.has_landed.load(Relaxed) {
            let rate = (results.len() % 7) as f64 / 7.0;
            let commands = [
                act(ship, json!({"type": "turn", "rate": rate})),
                act(ship, json!({"type": "move", "forward": 0.3, "left": rate})),
            ];
            commands
                .into_iter()
                .for_each(|it| drop(ada.0.send(serde_json::from_value(it).unwrap())));
            results.push(
                ada.0.send(
                    serde_json::from_value(
                        json!({"type": "give_credits", "to": "bank", "credits": 1}),
                    )
                    .unwrap(),
                ),
            );
            self.payments.fetch_add(1, Relaxed);
            tokio::time::sleep(Duration::from_millis(150)).await;
        }
        for result in results {
            assert!(result.await.unwrap().accepted);
        }
    }

    /// By tick, the ship's motion.
    async fn watch(&self, ada: &Party, ship: &Value) -> BTreeMap<u64, Value> {
        let (mut watcher, mut shown) =
            (ada.watch(json!({"type": "zone", "zone": "D"})), BTreeMap::new());
        while !self.has_landed.load(Relaxed) {
            watcher.try_next().await.unwrap();
            assert!(shown.keys().next_back() <= Some(&watcher.tick()), "time never goes back");
            let motion = watcher.entity(ship)["motion"].take();
            assert_eq!(*shown.entry(watcher.tick()).or_insert(motion.clone()), motion);
            self.views.fetch_add(1, Relaxed);
        }
        shown
    }

    /// Until the pilot is flying again.
    fn wait(&self) {
        let before = self.views.load(Relaxed);
        crate::support::wait_until("views come", || self.views.load(Relaxed) > before + 45);
    }
}

/// The ticks at which the stored history does not have the ship as it was shown.
fn contradictions(
    store: &StoreUnderTest<'_>,
    galaxy: &Galaxy,
    ship: &Value,
    shown: &BTreeMap<u64, Value>,
) -> Vec<u64> {
    let mut connection = store.location().connect(PATIENCE).unwrap();
    let mut history = connection.history().unwrap();
    let first = history.checkpoints().unwrap().remove(0);
    let mut replay = Replay::from(galaxy, &mut history, &first).unwrap();
    let mut is_contradicted = |&(&tick, motion): &(&u64, &Value)| {
        replay.run_until(Tick(tick), false).unwrap();
        let (saved, question) = (
            replay.save(),
            codec::to_frame(&Question::Panorama { players: Vec::new(), all: true }).into(),
        );
        let zone = saved
            .partitions
            .iter()
            .flat_map(|it| &it.cells)
            .find(|it| it.id().to_string() == "4")
            .unwrap();
        let answer = galaxy.answer(
            &zone.actor,
            &mut Inquiry { question, told: 0 },
            (&saved.common.chart, Tick(tick)),
        );
        let craft = codec::from_frame::<Panorama>(&answer.unwrap()).unwrap().craft;
        let [at, velocity, _] =
            craft.iter().find(|it| *ship == json!(it.id)).unwrap().motion.unwrap();
        [at.x, at.y, velocity.x, velocity.y]
            .iter()
            .enumerate()
            .any(|(n, truth)| (motion[n].as_f64().unwrap() - truth).abs() > 1e-3)
    };
    shown.iter().filter(|it| is_contradicted(it)).map(|it| *it.0).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_client_flies_on_through_a_move_drains_and_kills_and_is_never_contradicted() {
    let Some(postgres) = Postgres::start() else { return };
    let (sandbox, url) = (town(), postgres.database("flight"));
    sandbox.write("town.toml", TOWN.replace("'2s'", "'5m'"));
    let (store, options) = (
        sandbox.store(&url),
        format!("town.toml --threads 1 --retain 1h --outage off --store {url}"),
    );
    let mut shards = Vec::from_iter((0..5).map(|_| Served::start(&sandbox, &options)));
    let (status, addresses) =
        (store.wait_for_team(5), Vec::from_iter(shards.iter().map(|it| it.address)));
    let id_of = |served: &Served| {
        status["shards"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["pid"] == served.process.pid())
            .unwrap()["id"]
            .clone()
    };
    let ids = Vec::from_iter(shards.iter().map(id_of));
    let backend = shards[4].backend().await;
    let ship = backend.enrol("ada", "Azure", ("fighter", "D")).await;
    backend.must(json!({"type": "create_player", "player": "bank", "faction": "Azure"})).await;
    let ada =
        Party(Client::connect(shards[0].options(&addresses, Role::Pilot, "ada")).await.unwrap());
    ada.take_the_helm(&ship).await;

    let flight = Arc::new(Flight::default());
    let (own, pilot, flown) = (flight.clone(), ada.clone(), ship.clone());
    let flying = tokio::spawn(async move {
        tokio::join!(own.steer(&pilot, &flown), own.watch(&pilot, &flown)).1
    });
    let move_zone = |to: usize| {
        store.order(&format!("move D {}", ids[to]));
        flight.wait();
    };
    flight.wait();
    move_zone(3);
    // The shard with its connection drains, and it goes to the next address. Then that one dies.
    move_zone(0);
    assert_eq!(shards.remove(0).process.stop("TERM").status, Some(0));
    move_zone(3);
    shards.remove(0).process.stop("KILL");
    store.wait_for_team(3);
    // Then the one with its zone, and not its connection.
    move_zone(3);
    shards.remove(1).process.stop("KILL");
    store.wait_for_team(2);
    flight.wait();
    flight.has_landed.store(true, Relaxed);
    let mut shown = flying.await.unwrap();

    let payments = flight.payments.load(Relaxed);
    let credits = [
        backend.account("bank").await["credits"].take(),
        ada.account("ada").await["credits"].take(),
    ];
    assert_eq!(credits, [1000 + payments, 1000 - payments], "each took effect exactly once");
    shards.into_iter().for_each(|it| assert_eq!(it.process.stop("TERM").status, Some(0)));
    sandbox.json(&format!("replay {url}"));

    let galaxy = load_file(&sandbox.path("town.toml"), &[], Default::default()).galaxy;
    assert!(shown.values().filter(|it| it[2].as_f64() != Some(0.0)).count() > 200, "it has flown");
    let (&altered, motion) = shown.iter_mut().nth(100).unwrap();
    motion[0] = json!(motion[0].as_f64().unwrap() + 0.01);
    let found = tokio::task::block_in_place(|| contradictions(&store, &galaxy, &ship, &shown));
    assert_eq!(found, [altered], "only the view that was altered here");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_ban_holds_on_every_shard_and_a_kick_only_disconnects() {
    let Some(postgres) = Postgres::start() else { return };
    let (sandbox, url) = (town(), postgres.database("ban"));
    let [one, other] =
        [(); 2].map(|()| Served::start(&sandbox, &format!("town.toml --threads 1 --store {url}")));
    let backend = one.backend().await;
    let ship = backend.enrol("ada", "Azure", ("fighter", "A")).await;
    let mut socket = other.socket(Role::Pilot, "ada").await;
    backend.must(json!({"type": "kick", "player": "ada"})).await;
    assert_eq!(
        (socket.next().await["code"].take(), socket.next().await),
        (json!("kicked"), json!(null))
    );

    let ada = other.connect(Role::Pilot, "ada").await;
    ada.take_the_helm(&ship).await;
    backend.must(json!({"type": "ban", "player": "ada"})).await;
    let late = ada
        .0
        .send(serde_json::from_value(act(&ship, json!({"type": "turn", "rate": 1}))).unwrap())
        .await;
    assert!(late.map_or_else(|error| code(error) == Code::Banned, |it| !it.accepted));
    let command = json!({"client": "c", "sequence": 1, "command": {"type": "noop"}});
    assert_eq!(other.http(&token(Role::Pilot, "ada"), "commands", command).1["code"], "banned");
    backend.must(json!({"type": "unban", "player": "ada"})).await;
    other.connect(Role::Pilot, "ada").await.take_the_helm(&ship).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn local_shards_share_one_address_and_a_socket_resumes_after_they_are_killed() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --shards 2 --threads 1");
    let mut socket = served.socket(Role::Operator, "backend").await;
    let create = json!({"type": "command", "sequence": 1, "command": {"type": "create_player", "player": "ada", "faction": "Azure"}});
    socket.send(&create).await;
    let ack = socket.next_of("ack").await;
    served.process.children().into_iter().for_each(|pid| signal(pid, "KILL"));
    while !socket.next().await.is_null() {}
    crate::support::wait_until("they are replaced", || {
        served.process.log().matches("takes its place").count() == 2
    });
    sandbox.store("orrery.db").wait_for_team(2);
    let (mut socket, welcome) =
        Socket::greet(served.address, &token(Role::Operator, "backend"), "socket").await;
    socket.send(&create).await;
    let result = socket.next_of("result").await;
    assert_eq!(
        (&welcome["last_sequence"], &result["tick"], &result["accepted"]),
        (&json!(1), &ack["tick"], &json!(true))
    );
    let taken = sandbox
        .run(&format!("serve town.toml --store other.db --shards 2 --listen {}", served.address));
    taken.assert_failed(3, &["cannot listen on", "--listen"]);
}
