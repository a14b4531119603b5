//! What clients stored under each format is there when this release serves it.

use super::*;
use crate::stored_format::{GOLDEN_WORLD, golden};

fn serve_golden(sandbox: &Sandbox, format: usize) -> Served {
    sandbox.write("orrery.db", golden(&format!("format-{format}.db")));
    Served::start(sandbox, GOLDEN_WORLD)
}

async fn metadata(backend: &Party, entity: &str) -> Value {
    backend.ask(json!({"type": "metadata", "entity": entity})).await["value"].take()
}

fn guest(name: &str) -> Value {
    json!({"type": "create_guest", "player": name, "faction": "Azure"})
}

fn grant(key: &str) -> Value {
    json!({"type": "grant_credits", "player": "ada", "credits": 7, "key": key})
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn format_1_keeps_its_players_keys_and_metadata_through_the_migration() {
    let sandbox = Sandbox::new();
    let served = serve_golden(&sandbox, 1);
    let backend = served.backend().await;
    assert_eq!(metadata(&backend, "ada").await, json!({"rank": 3}));

    assert_eq!(backend.reason(grant("order-1")).await, "key_reused");
    assert_eq!(backend.must(guest("bob")).await["id"], "16777215.1048577");
    assert_eq!(metadata(&backend, "ada").await, json!({"rank": 3}));
    backend.must(json!({"type": "set_metadata", "entity": "ada", "value": 4})).await;
    assert_eq!(metadata(&backend, "ada").await, 4);
    let ada = served.connect(Role::Pilot, "ada").await;
    assert_eq!(ada.account("ada").await["ships"][0]["fleet"], "first");
    served.close(&sandbox, GOLDEN_WORLD);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn format_2_keeps_its_keys_metadata_guests_former_names_and_revocations() {
    let sandbox = Sandbox::new();
    let served = serve_golden(&sandbox, 2);
    let backend = served.backend().await;
    assert_eq!(
        backend.ask(json!({"type": "players"})).await["players"],
        json!(["ada", "bob", "guest"])
    );
    assert_eq!(metadata(&backend, "ada").await, json!({"rank": 3}));
    assert_eq!(metadata(&backend, "bob").await, json!({"rank": 1}));
    // The keys have lapsed by the wall clock, but not by the galaxy's.
    let credits = backend.account("ada").await["credits"].take();
    assert_eq!(backend.reason(grant("order-1")).await, "key_reused");
    backend.must(grant("order-2")).await;
    assert_eq!(backend.account("ada").await["credits"], credits);

    // The observer `eye` was revoked, and there was an earlier `bob`.
    for (role, subject, why) in
        [(Role::Observer, "eye", "revoked"), (Role::Pilot, "bob", "earlier player")]
    {
        let problem = served.http(&token_issued_at(role, subject, 1), "catalog", None).1;
        assert!(problem["message"].as_str().unwrap().contains(why), "{problem}");
    }
    assert_eq!(served.http(&token_issued_at(Role::Pilot, "ada", 1), "catalog", None).0, 200);
    sandbox.store("orrery.db").order("speed 1000");
    backend.wait_for(json!({"type": "players"}), |it| it["players"] == json!(["ada", "bob"])).await;
}
