//! Clients through moves, drains and crashes.

use orrery_testing::Postgres;

use super::flight::{Flight, flight_town};
use super::*;
use crate::support::signal;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_client_flies_on_through_a_move_drains_and_kills_and_is_never_contradicted() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = flight_town();
    let url = postgres.database("flight");
    let store = sandbox.store(&url);
    let options = format!("town.toml --threads 1 --retain 1h --outage off --store {url}");
    let mut shards = Vec::from_iter((0..5).map(|_| Served::start(&sandbox, &options)));
    let status = store.wait_for_team(5);
    let addresses = Vec::from_iter(shards.iter().map(|it| it.address));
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
    let flight = Flight::begin(&addresses, &shards[0].certificate).await;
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
    let landed = flight.land().await;
    for it in shards {
        assert_eq!(it.process.stop("TERM").status, Some(0));
    }
    sandbox.json(&format!("replay {url}"));
    landed.assert_never_contradicted(&store);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_ban_holds_on_every_shard_and_a_kick_only_disconnects() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = town();
    let url = postgres.database("ban");
    let [one, other] =
        [(); 2].map(|()| Served::start(&sandbox, &format!("town.toml --threads 1 --store {url}")));
    let backend = one.backend().await;
    let ship = backend.enrol("ada", "Azure", "fighter", "A").await;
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
    for pid in served.process.children() {
        signal(pid, "KILL");
    }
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
