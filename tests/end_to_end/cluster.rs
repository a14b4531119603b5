//! Shards that were started separately, and find each other through PostgreSQL.

use std::net::UdpSocket;

use orrery_testing::Postgres;
use serde_json::Value;

use crate::support::{Running, SMALL, Sandbox, signal};

fn scenario() -> String {
    format!("{SMALL} --for 30m")
}

fn serve(options: &str) -> String {
    format!("serve {} --threads 1 --outage off --no-dilation {options}", scenario())
}

fn shard_of<'s>(status: &'s Value, running: &Running) -> &'s Value {
    status["shards"].as_array().unwrap().iter().find(|it| it["pid"] == running.pid()).unwrap()
}

#[test]
fn shards_join_and_drain_without_a_replay() {
    let (Some(postgres), sandbox) = (Postgres::start(), Sandbox::new()) else { return };
    let store = sandbox.store(&postgres.database("world"));
    // A long lease, so that a busy test machine is not taken for a crash.
    let first = store.start(&serve("--lease 20s --speed 5"));
    store.wait_for_team(1);
    let second = store.start(&serve("--lease 20s"));
    let third = store.start(&serve("--lease 20s --events events.jsonl --json"));
    assert_eq!(shard_of(&store.wait_for_team(3), &first)["holds_lease"], true);

    let drained = first.stop("TERM");
    assert_eq!(drained.status, Some(0), "{}", drained.stderr);
    let status = store.wait_for_team(2);
    let fourth = store.start(&serve("--lease 20s"));
    store.order(&format!("drain {}", shard_of(&status, &second)["id"]));
    assert_eq!(second.wait().status, Some(0));
    assert_eq!(store.wait_for_team(2)["epoch"], 1);

    store.order("speed 1000000");
    sandbox.assert_undisturbed(&third.wait(), &scenario());
    assert_eq!(fourth.wait().status, Some(0));
    assert_eq!(store.status()["epoch"], 1);
}

#[test]
fn kills_a_freeze_and_a_database_crash_lose_nothing() {
    let (Some(postgres), sandbox) = (Postgres::start(), Sandbox::new()) else { return };
    let store = sandbox.store(&postgres.database("world"));
    let mut shards = Vec::from_iter((0..3).map(|_| store.start(&serve("--speed 5"))));

    // Each comes back on the port that it had.
    for _ in 0..3 {
        let before = store.wait_for_team(3);
        let victim = shards.remove(0);
        let address = shard_of(&before, &victim)["address"].as_str().unwrap().to_owned();
        victim.stop("KILL");
        shards.push(store.start(&serve(&format!("--peer-listen {address}"))));
        store.wait_for_epoch_after(&before);
        // At 150 ticks a second, less than the 30 s after which QUIC would give up on the old one.
        let ticks = [store.wait_for_team(3), before].map(|it| it["tick"].as_u64().unwrap());
        assert!(ticks[0] - ticks[1] < 25 * 150, "{ticks:?}");
    }

    let before = store.wait_for_team(3);
    let holder = shards.iter().find(|it| shard_of(&before, it)["holds_lease"] == true).unwrap();
    signal(holder.pid(), "STOP");
    store.wait_for_epoch_after(&before);
    signal(holder.pid(), "CONT");

    store.wait_for_team(3);
    postgres.crash();
    shards[0].wait_to_hear("the galaxy pauses until the store works again");
    postgres.launch();
    shards[0].wait_to_hear("\nthe store works again");
    store.wait_for_team(3);

    // All at once, and one that has never seen the galaxy finishes it.
    drop(shards);
    let last = store.run(&format!("run {} --events events.jsonl --json", scenario()));
    sandbox.assert_undisturbed(&last, &scenario());
    assert_eq!(sandbox.json(&format!("replay {}", store.name))["digest"], last.json()["digest"]);
}

#[test]
fn noise_and_another_clusters_shard_on_the_port_disturb_nothing() {
    let (Some(postgres), sandbox) = (Postgres::start(), Sandbox::new()) else { return };
    let [ours, theirs] = ["ours", "theirs"].map(|name| sandbox.store(&postgres.database(name)));
    let shards = [(); 2].map(|()| ours.start(&serve("--lease 20s")));
    let address =
        shard_of(&ours.wait_for_team(2), &shards[1])["address"].as_str().unwrap().to_owned();

    // Their first shard is told that their second is at our second's port.
    let first = theirs.start(&serve(""));
    theirs.wait_for_team(1);
    let _second = theirs.start(&serve(&format!("--peer-advertise {address}")));
    theirs.wait_for("both are there", |status| status["shards"][1].is_object());
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    for n in 0..500usize {
        let noise: Vec<u8> = (0..n * 13 % 1500).map(|byte| (n + byte * byte) as u8).collect();
        socket.send_to(&noise, &address).unwrap();
    }
    first.wait_to_hear(&format!("shard 1 cannot reach shard 2 at UDP {address}"));
    for _ in 0..3 {
        assert_eq!(theirs.wait_for_team(1)["shards"][1]["role"], "idle");
        assert_eq!(ours.wait_for_team(2)["epoch"], 1);
    }
}

#[test]
fn a_database_that_goes_backwards_halts_the_galaxy() {
    let (Some(postgres), sandbox) = (Postgres::start(), Sandbox::new()) else { return };
    let store = sandbox.store(&postgres.database("world"));
    let shard = store.start(&serve("--speed 5 --replay-budget 1h"));
    store.wait_for_team(1);
    // As a failover to a lagging replica would.
    postgres.sql("world", "CREATE TABLE lagging AS SELECT * FROM orrery_state");
    let lagging = store.status()["events"]["until_tick"].as_u64().unwrap();
    store
        .wait_for("it has gone on", |it| it["events"]["until_tick"].as_u64() > Some(lagging + 300));
    postgres.sql(
        "world",
        "LOCK orrery_state; DELETE FROM orrery_state; INSERT INTO orrery_state TABLE lagging",
    );
    shard.wait_to_hear("the galaxy is halted: the store has gone backwards");
    assert_eq!(store.status()["state"], "halted");
    assert_eq!(shard.stop("TERM").status, Some(0));
    store
        .run(&format!("run {}", scenario()))
        .assert_failed(3, &["has gone backwards", "ctl resume"]);
}

#[test]
fn another_build_waits_and_takes_over_at_the_seal() {
    let (Some(postgres), plain, extended) = (Postgres::start(), Sandbox::new(), Sandbox::faulty())
    else {
        return;
    };
    let url = postgres.database("world");
    let store = extended.store(&url);
    let old = plain.store(&url).start(&serve("--speed 5"));
    store.wait_for_team(1);
    let new = store.start(&serve("--events events.jsonl --json"));
    store.wait_for("it waits", |status| status["shards"][1]["role"] == "waiting for a seal");
    assert!(old.stop("TERM").stderr.contains("the store is sealed at tick"));
    store.order("speed 1000000");
    extended.assert_undisturbed(&new.wait(), &scenario());
}
