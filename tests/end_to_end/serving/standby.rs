//! A primary with a synchronous standby, and a failover at the worst moment.

use orrery_testing::Postgres;

use super::*;
use crate::support::wait_until;

/// Sends a grant while the standby is away, restarts the primary, and fails over.
/// Returns whether the grant was acknowledged, and whether the standby has it.
async fn grant_and_fail_over(standby_returns: bool) -> Option<(bool, bool)> {
    let primary = Postgres::start()?;
    let sandbox = town();
    let store = sandbox.store(&primary.database("galaxy"));
    let standby = primary.start_standby();
    primary.set("synchronous_standby_names", "*");
    let served = Served::start(&sandbox, &format!("town.toml --lease 30s --store {}", store.name));
    let mut socket = served.socket(Role::Operator, "shop").await;
    socket.send(command(1, &new_player("ada"))).await;
    socket.next_of("result").await;
    // So that the write which gets stuck is surely the grant's.
    store.order("pause");
    let mut last = Value::Null;
    wait_until("all its events are stored", || {
        std::thread::sleep(Duration::from_secs(1));
        let now = store.status()["events"]["until_tick"].take();
        std::mem::replace(&mut last, now.clone()) == now
    });

    standby.crash();
    let grant = json!({"type": "grant_credits", "player": "ada", "credits": 500, "key": "order"});
    socket.send(command(2, &grant)).await;
    wait_until("its commit waits", || primary.commits_waiting() > 0);
    // The commit is now visible, and still not replicated.
    primary.crash();
    primary.launch();
    if standby_returns {
        standby.launch();
    }
    let patience = if standby_returns { PATIENCE } else { Duration::from_secs(10) };
    let is_acknowledged = tokio::time::timeout(patience, socket.next_of("ack")).await.is_ok();
    served.process.stop("KILL");
    primary.crash();

    if !standby_returns {
        standby.launch();
    }
    standby.promote();
    let url = standby.url("galaxy");
    let served = Served::start(&sandbox, &format!("town.toml --store {url}"));
    sandbox.store(&url).order("resume");
    let backend = served.backend().await;
    // Its result comes after that of any earlier command.
    backend
        .must(json!({"type": "grant_credits", "player": "ada", "credits": 1, "key": "last"}))
        .await;
    let query = json!({"type": "player", "player": "ada"});
    let account = backend.wait_for(query, |it| it["credits"].as_u64().unwrap() % 10 == 1).await;
    Some((is_acknowledged, account["credits"] == 1501))
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "slow; .ci/full runs it"]
async fn a_grant_that_the_standby_lacks_is_never_acknowledged() {
    let Some(outcome) = grant_and_fail_over(false).await else { return };
    assert_eq!(outcome, (false, false));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "slow; .ci/full runs it"]
async fn a_grant_that_is_acknowledged_is_there_after_the_failover() {
    let Some(outcome) = grant_and_fail_over(true).await else { return };
    assert_eq!(outcome, (true, true));
}
