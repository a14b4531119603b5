//! Three shards and PostgreSQL, each a host of its own, on a bad network.
//!
//! It needs root, iproute2, nftables, vde-switch and vde-wirefilter. `.ci/full` runs it.

mod network;

use orrery_testing::Postgres;
use serde_json::Value;

use crate::support::{Running, SMALL, Sandbox, signal};
use network::{DATABASE, Network, address_of};

#[test]
#[ignore = "needs root and network tools; .ci/full runs it"]
fn partitions_loss_and_delay_lose_nothing() {
    let network = Network::new();
    let scenario = format!("{SMALL} --for 30m");
    let on_database = network.prefix(DATABASE);
    let postgres =
        Postgres::start_on(&address_of(DATABASE), &on_database.each_ref().map(String::as_str))
            .unwrap();
    // The operator works from the database's host.
    let sandbox = Sandbox::new().through(&on_database);
    let store = sandbox.store(&postgres.database("world"));
    let start = |host: usize| {
        let command = format!("serve {scenario} --threads 1 --outage off --store {}", store.name);
        Running::of(
            sandbox.command_through(&network.prefix(host).each_ref().map(String::as_str), &command),
        )
    };
    let holder = |status: &Value| {
        let holder = status["shards"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["holds_lease"] == true)
            .unwrap();
        (1..=3)
            .find(|&host| holder["address"].as_str().unwrap().starts_with(&address_of(host)))
            .unwrap()
    };
    let step = |what: &str, shards: usize| {
        let status = store.wait_for_team(shards);
        println!("{what}: epoch {}, tick {}, {shards} working", status["epoch"], status["tick"]);
        status
    };

    let mut shards = vec![start(1)];
    step("one shard", 1);
    shards.extend([start(2), start(3)]);
    step("joined", 3);
    network.lose_packets(2);

    for host in 1..=3 {
        let before = step("before a kill", 3);
        signal(shards[host - 1].pid(), "KILL");
        shards[host - 1] = start(host);
        store.wait_for_epoch_after(&before);
    }

    let cut_off = holder(&step("before the leader is cut off from all", 3));
    network.cut(cut_off, &[DATABASE, 1, 2, 3]);
    step("without it", 2);
    network.heal(cut_off);

    let cut_off = holder(&step("before it is cut off from the database", 3));
    network.cut(cut_off, &[DATABASE]);
    step("without it", 2);
    network.heal(cut_off);

    let one = 1 + holder(&step("before one is cut off from its peers", 3)) % 3;
    network.cut(one, &[1, 2, 3]);
    step("without it", 2);
    network.heal(one);

    let frozen = shards[holder(&step("before a freeze", 3)) - 1].pid();
    signal(frozen, "STOP");
    step("without it", 2);
    signal(frozen, "CONT");

    step("before the database crashes", 3);
    postgres.crash();
    shards[0].wait_to_hear("the galaxy pauses");
    postgres.launch();

    step("before a drain", 3);
    assert_eq!(shards.remove(0).stop("TERM").status, Some(0));
    step("drained", 2);
    drop(shards);
    let last = store.run(&format!("run {scenario} --events events.jsonl --json"));
    sandbox.assert_undisturbed(&last, &scenario);
    assert!(last.json()["resumed_from_tick"].as_u64() > Some(0));
}
