//! Tokens that must no longer work: revoked ones, and those of deleted players.

use orrery_testing::Postgres;

use super::*;
use crate::support::wait_until;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_revocation_reaches_every_shard_and_open_socket_and_outlasts_a_backup() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = town();
    let store = sandbox.store(&postgres.database("revoked"));
    let options = format!("town.toml --threads 1 --store {}", store.name);
    let [one, other] = [(); 2].map(|()| Served::start(&sandbox, &options));
    one.backend().await.must(new_player("ada")).await;
    let operator = token(Role::Operator, "backend");
    let revoke = |body| one.http(&operator, "revocations", body).0;
    let status = |token: &str| other.http(token, "catalog", None).0;

    let stolen = token(Role::Pilot, "ada");
    let (mut socket, _) = Socket::greet(other.address, &stolen, "thief").await;
    let own = token(Role::Pilot, "ada");
    assert_eq!(revoke(json!({"token": stolen})), 200);
    assert_eq!(socket.next().await["message"], "the token has been revoked");
    assert_eq!([status(&stolen), status(&own)], [401, 200]);

    assert_eq!(revoke(json!({"role": "pilot", "subject": "ada"})), 200);
    wait_until("the other shard knows", || status(&own) == 401);
    assert_eq!(status(&token(Role::Pilot, "ada")), 200);

    assert_eq!(revoke(json!({"token": operator})), 403);
    assert_eq!(revoke(json!({"role": "operator", "subject": "backend"})), 403);
    assert_eq!(
        one.http(&token(Role::Observer, "eye"), "revocations", json!({"token": own})).0,
        403
    );
    store.order("revoke --role operator --subject backend");
    wait_until("the operator is shut out", || status(&operator) == 401);
    let observer = token(Role::Observer, "eye");
    store.order("revoke --all");
    wait_until("all are shut out", || status(&observer) == 401);
    store.ctl("revoke --token nonsense").assert_failed(2, &["not a token"]);

    store.order("backup copy.db");
    let copy = Served::start(&sandbox, "town.toml --store copy.db");
    let fresh = token(Role::Observer, "eye");
    assert_eq!([observer, fresh].map(|it| copy.http(&it, "catalog", None).0), [401, 200]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn nothing_of_a_deleted_player_passes_to_the_next_of_that_name() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    let issue = || {
        let request = json!({"role": "pilot", "subject": "ada"});
        let answer = served.http(&token(Role::Operator, "backend"), "tokens", request).1;
        answer["token"].as_str().unwrap().to_owned()
    };
    let id = backend.must(new_player("ada")).await["id"].take();
    for entity in [&id, &json!("ada")] {
        backend.must(json!({"type": "set_metadata", "entity": entity, "value": "private"})).await;
    }
    let old_tokens = [token(Role::Pilot, "ada"), issue()];
    let (mut socket, _) = Socket::greet(served.address, &old_tokens[0], "c").await;
    socket.send(command(1, &json!({"type": "noop"}))).await;
    socket.next_of("result").await;

    backend.must(json!({"type": "delete_player", "player": "ada"})).await;
    assert_eq!(socket.next_of("error").await["code"], "banned");
    backend.must(new_player("ada")).await;
    for old in old_tokens {
        let (status, problem) = served.http(&old, "players/ada", None);
        assert!(status == 401 && problem["message"].as_str().unwrap().contains("earlier player"));
    }
    for fresh in [token(Role::Pilot, "ada"), issue()] {
        assert_eq!(Socket::greet(served.address, &fresh, "c").await.1["last_sequence"], 0);
    }
    for entity in [id, json!("ada")] {
        assert_eq!(
            backend.ask(json!({"type": "metadata", "entity": entity})).await["value"],
            json!(null)
        );
    }
}
