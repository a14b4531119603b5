//! Clients of a galaxy that has lost part of its history, by a failover or by an operator's choice.

use orrery_testing::Postgres;

use super::*;

async fn credits(backend: &Party) -> [Value; 2] {
    [backend.account("ada").await["credits"].take(), backend.account("bob").await["credits"].take()]
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn after_a_loss_is_accepted_connected_clients_go_on_in_the_new_timeline() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = town();
    let store = sandbox.store(&postgres.database("loss"));
    let served = Served::start(&sandbox, &format!("town.toml --outage off --store {}", store.name));
    let backend = served.backend().await;
    backend.must(new_player("ada")).await;
    backend.must(new_player("bob")).await;
    let ada = served.connect(Role::Pilot, "ada").await;
    ada.must(give("bob", 1)).await;
    let mut account = ada.watch(json!({"type": "account"}));
    let mut events = backend.watch(json!({"type": "events", "cursor": "0"}));

    postgres.save();
    ada.must(give("bob", 100)).await;
    ada.must(give("bob", 200)).await;
    let lost = backend.must(new_player("lost")).await["tick"].clone();
    events.until(|it| it.events.iter().any(|event| event["tick"].as_u64() >= lost.as_u64())).await;
    account.until(|it| it.all()[0]["account"]["credits"] == 699).await;
    let revoked = token(Role::Observer, "eye");
    store.order(&format!("revoke --token {revoked}"));
    crate::support::wait_until("it is refused", || served.http(&revoked, "status", None).0 == 401);
    postgres.go_back();

    store.wait_for("it halts", |status| status["state"] == "halted");
    let operator = token(Role::Operator, "backend");
    crate::support::wait_until("the API says why", || {
        served.http(&operator, "status", None).1["waiting"]
            .as_str()
            .is_some_and(|it| it.contains("backwards"))
    });
    // It is sent under a number that is two too high for the galaxy that comes back.
    let pending = ada.outcome(give("bob", 7));
    let (outcome, _) = tokio::join!(pending, async { store.order("resume") });
    assert!(outcome["accepted"] == true && outcome["sequence"] == 2, "{outcome}");

    account.until(|it| it.all()[0]["account"]["credits"] == 992).await;
    assert_eq!(credits(&backend).await, [992, 1008]);
    assert_eq!(backend.ask(json!({"type": "players"})).await["players"], json!(["ada", "bob"]));
    let ending = loop {
        if let Err(code) = events.try_next().await {
            break code;
        }
    };
    assert_eq!(ending, Code::WentBack);

    // No token that should have stopped working has come back.
    backend.must(new_player("lost")).await;
    let later = Served::start(&sandbox, &format!("town.toml --store {}", store.name));
    let [ada, lost] = ["ada", "lost"].map(|name| token_issued_at(Role::Pilot, name, 1));
    let tokens = [revoked, lost, ada, token(Role::Pilot, "lost")];
    assert_eq!(tokens.map(|it| later.http(&it, "catalog", None).0), [401, 401, 200, 200]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_command_that_a_restore_has_undone_is_taken_again() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --retain 1h");
    let backend = served.backend().await;
    backend.must(new_player("ada")).await;
    backend.must(new_player("bob")).await;
    let (mut socket, first_welcome) =
        Socket::greet(served.address, &token(Role::Pilot, "ada"), "c").await;
    let mut results = Vec::new();
    for (sequence, credits) in [(1, 1), (2, 20), (3, 300)] {
        socket.send(command(sequence, &give("bob", credits))).await;
        results.push(socket.next_of("result").await);
    }
    let last_tick = results[2]["tick"].as_u64();
    let store = sandbox.store("orrery.db");
    store.wait_for("its events are stored", |it| it["events"]["until_tick"].as_u64() > last_tick);
    let late =
        backend.ask(json!({"type": "events", "cursor": last_tick.unwrap().to_string()})).await;
    served.process.stop("TERM");
    store.order(&format!("restore earlier.db --tick {}", results[1]["tick"]));

    let served = Served::start(&sandbox, "town.toml --store earlier.db");
    let (mut socket, welcome) =
        Socket::greet(served.address, &token(Role::Pilot, "ada"), "c").await;
    assert!(welcome["last_sequence"] == 1 && welcome["timeline"] != first_welcome["timeline"]);
    socket.send(command(3, &give("bob", 300))).await;
    assert_eq!(socket.next().await["code"], "out_of_sequence");
    socket.send(command(1, &give("bob", 1))).await;
    assert_eq!(socket.next_of("result").await, results[0], "what stays keeps its first result");
    socket.send(command(2, &give("bob", 20))).await;
    assert_eq!(socket.next_of("result").await["accepted"], true);
    let backend = served.backend().await;
    backend.wait_for(json!({"type": "player", "player": "bob"}), |it| it["credits"] == 1021).await;
    let resumed = backend.try_ask(json!({"type": "events", "cursor": late["cursor"]})).await;
    assert_eq!(resumed, Err(Code::WentBack));
}

#[test]
fn a_backup_goes_on_from_its_own_tick_however_old_it_is() {
    let sandbox = town();
    let store = sandbox.store("orrery.db");
    let served = Served::start(&sandbox, "town.toml");
    store.wait_for_team(1);
    served.process.stop("KILL");
    store.make_down_for(Duration::from_secs(1800));
    store.order("backup copy.db");
    let served = Served::start(&sandbox, "town.toml --store copy.db");
    assert!(sandbox.store("copy.db").wait_for_team(1)["tick"].as_u64() < Some(1800 * 30));
    assert!(!served.process.log().contains("outage"));
}
