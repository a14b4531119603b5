//! What probes, metrics and statuses say when something is wrong, and sockets that have died.

use orrery_testing::{Postgres, free_port};

use super::*;
use crate::support::wait_until;

#[test]
fn a_store_that_answers_reads_but_takes_no_writes_is_named_everywhere() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = town();
    let store = sandbox.store(&postgres.database("stuck"));
    let served = Served::start(&sandbox, &format!("town.toml --store {}", store.name));
    let waiting = || served.http(&token(Role::Operator, "eye"), "status", None).1["waiting"].take();
    // The trigger fails every write as a full disk does, heartbeats included.
    let fill_disk = || {
        let trigger = "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS \
            $$ BEGIN RAISE disk_full; END $$; \
            CREATE TRIGGER refuse BEFORE INSERT ON orrery_state EXECUTE FUNCTION refuse(); \
            CREATE TRIGGER refuse BEFORE INSERT ON orrery_world EXECUTE FUNCTION refuse()";
        postgres.sql("stuck", trigger);
    };
    let free_disk = || drop(postgres.sql("stuck", "DROP FUNCTION refuse CASCADE"));
    let lose_standby = || postgres.set("synchronous_standby_names", "absent");
    let need_no_standby = || postgres.set("synchronous_standby_names", "");
    type Step<'a> = &'a dyn Fn();
    let faults: [(Step<'_>, Step<'_>, &str); 2] =
        [(&fill_disk, &free_disk, "disk is full"), (&lose_standby, &need_no_standby, "store")];
    for (begin, end, reason) in faults {
        store.wait_for_team(1);
        wait_until("all is well", || {
            waiting().is_null() && served.metric("store_up", "") == Some(1.0)
        });
        begin();
        let names_it = |text: &Value| text.as_str().is_some_and(|it| it.contains(reason));
        store.wait_for("ctl says why", |it| it["state"] == "waiting" && names_it(&it["reason"]));
        wait_until("the API says why", || names_it(&waiting()));
        assert_eq!(served.metric("stalled", "\"store\""), Some(1.0));
        assert_eq!(served.metric("store_up", ""), Some(0.0));
        assert_eq!(served.raw("GET /readyz", "", "").0, 200);
        end();
    }
    store.order("pause");
    wait_until("the pause is the reason", || served.metric("stalled", "\"paused\"") == Some(1.0));
    assert_eq!(served.metric("stalled", "\"store\""), Some(0.0));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn silent_sockets_shut_out_neither_a_probe_nor_a_player() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --max-connections 4");
    let mut open = served.socket(Role::Operator, "backend").await;
    let mut silent = Vec::from_iter((0..400).map(|_| TcpStream::connect(served.address).unwrap()));
    let mut nameless = Vec::new();
    for _ in 0..10 {
        nameless.push(Socket::open(served.address).await);
    }
    for path in ["/healthz", "/readyz", "/metrics"] {
        assert_eq!(served.raw(&format!("GET {path}"), "", "").0, 200);
    }
    served.socket(Role::Observer, "late").await;
    open.send(command(1, &new_player("ada"))).await;
    open.next_of("result").await;
    assert_eq!(silent[0].read(&mut [0]).unwrap(), 0, "the oldest has made way");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_players_newest_socket_replaces_its_oldest() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    served.backend().await.must(new_player("ada")).await;
    let mut sockets = Vec::new();
    for _ in 0..9 {
        sockets.push(served.socket(Role::Pilot, "ada").await);
    }
    assert_eq!(sockets[0].next().await["code"], "replaced");
    sockets[1].send(json!({"type": "query", "id": 1, "query": {"type": "status"}})).await;
    assert_eq!(sockets[1].next().await["type"], "answer");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "slow; .ci/full runs it"]
async fn an_idle_socket_is_pinged_and_dropped_only_if_it_does_not_answer() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let mut alive = served.socket(Role::Observer, "alive").await;
    let _dead = served.socket(Role::Observer, "dead").await;
    let mut keep_alive = TcpStream::connect(served.address).unwrap();
    for _ in 0..4 {
        alive.expect_ping().await;
    }
    assert_eq!(served.metric("connections", ""), Some(1.0));

    // An idle HTTP connection outlasts a load balancer's minute.
    write!(keep_alive, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert!(keep_alive.read(&mut [0]).unwrap() > 0);
}

#[test]
fn metrics_can_be_kept_off_the_clients_port() {
    let sandbox = town();
    let apart = SocketAddr::from(([127, 0, 0, 1], free_port()));
    let served = Served::start(&sandbox, &format!("town.toml --metrics-listen {apart}"));
    assert_eq!(served.raw("GET /metrics", "", "").0, 404);
    let scraped = Served { address: apart, ..served };
    assert_eq!(scraped.metric("players", ""), Some(0.0));
    assert_eq!(scraped.raw("GET /openapi.json", "", "").0, 404);
}

#[test]
fn shards_that_stand_by_become_ready_for_a_rollout_together() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = town();
    let store = sandbox.store(&postgres.database("rollout"));
    let start = |more: &str| {
        Served::start(&sandbox, &format!("town.toml --threads 1 {more} --store {}", store.name))
    };
    let probe = |served: &Served, path: &str| served.raw(&format!("GET {path}"), "", "").0;
    let _old = [start(""), start("")];
    store.wait_for_team(2);
    let new_content = "--upgrade --set catalog.goods.ore.price=4";
    let first = start(new_content);
    wait_until("it stands by", || probe(&first, "/readyz") == 200);
    assert_eq!(probe(&first, "/readyz/rollout"), 503);
    let second = start(new_content);
    wait_until("both are ready", || {
        [&first, &second].map(|it| probe(it, "/readyz/rollout")) == [200; 2]
    });
}
