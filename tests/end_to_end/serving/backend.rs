//! What a game's own server can do, and how its commands are counted.

use super::*;

fn numbered(sequence: u64, command: &Value) -> Value {
    json!({"client": "shop", "sequence": sequence, "command": command})
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_command_sent_again_gets_its_first_result_even_after_a_crash() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let operator = token(Role::Operator, "backend");
    let create = json!({"type": "create_player", "player": "Zoë / <b>", "faction": "Azure"});
    let grant = |credits: f64| json!({"type": "grant_credits", "player": "Zoë / <b>", "credits": credits, "key": "order-1"});
    let first = [(1, &create), (2, &grant(5.0))]
        .map(|it| served.http(&operator, "commands", numbered(it.0, it.1)));
    assert!(first.iter().all(|it| it.0 == 200 && it.1["accepted"] == true), "{first:?}");

    served.process.stop("KILL");
    let served = Served::start(&sandbox, "town.toml");
    let send =
        |sequence, command: &Value| served.http(&operator, "commands", numbered(sequence, command));
    assert_eq!(served.http(&operator, "clients/shop", None).1["last_sequence"], 2);
    assert_eq!(
        served.http(&token(Role::Operator, "another"), "clients/shop", None).1["last_sequence"],
        0
    );
    assert_eq!([send(1, &create), send(2, &grant(5.0))], first);
    for (sequence, code) in [(1, "conflict"), (2, "conflict"), (4, "out_of_sequence")] {
        let (status, problem) = send(sequence, &grant(6.0));
        assert_eq!((status, &problem["code"]), (409, &json!(code)));
    }
    // The key holds under a new number, and only for the same command.
    assert_eq!(send(3, &grant(5.0)).1["accepted"], true);
    assert_eq!(send(4, &grant(6.0)).1["reason"], "key_reused");
    assert_eq!(send(5, &create).1["reason"], "name_taken");
    assert_eq!(served.http(&operator, "players/Zo%C3%AB%20%2F%20%3Cb%3E", None).1["credits"], 1005);
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_command_of_a_backend_is_audited_and_the_books_balance() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --speed 10");
    let backend = served.backend().await;
    let ship = backend.enrol("ada", "Azure", "hauler", "A").await;
    let mut events = backend.watch(json!({"type": "events", "cursor": "0"}));
    let cargo = |kind, units, key| json!({"type": kind, "zone": "A", "ship": ship, "good": "ore", "units": units, "key": key});
    let outcomes = [
        (cargo("grant_cargo", 30, "a"), json!(null)),
        (cargo("grant_cargo", 1_000_000, "b"), json!("no_room")),
        (cargo("take_cargo", 31, "c"), json!("out_of_stock")),
        (cargo("take_cargo", 12, "d"), json!(null)),
        (
            json!({"type": "take_credits", "player": "ada", "credits": 1001, "key": "e"}),
            json!("no_credits"),
        ),
        (
            json!({"type": "spawn_ship", "zone": "Z", "design": "fighter", "faction": "Azure"}),
            json!("no_such_system"),
        ),
        (json!({"type": "remove_ship", "zone": "B", "ship": ship}), json!("moved")),
        (json!({"type": "mine", "ship": ship}), json!("forbidden")),
        (
            json!({"type": "set_metadata", "entity": ship, "value": {"paint": "private"}}),
            json!(null),
        ),
    ];
    // These two created the player and its ship.
    events.event("backend_command").await;
    events.event("backend_command").await;
    for (command, reason) in outcomes {
        assert_eq!(backend.reason(command.clone()).await, reason);
        let audit = events.event("backend_command").await;
        let text = audit["command"].as_str().unwrap();
        assert!(
            text.contains(command["type"].as_str().unwrap()) && !text.contains("private"),
            "{audit}"
        );
        assert_eq!((&audit["by"], &audit["refusal"]), (&json!("backend"), &reason));
    }
    assert_eq!(
        backend.ask(json!({"type": "metadata", "entity": ship})).await["value"]["paint"],
        "private"
    );
    let mut inside = backend.watch(json!({"type": "ship", "ship": ship, "zone": "A"}));
    assert_eq!(
        inside.until(|_| true).await.entity(&ship)["cargo"],
        json!([{"kind": "ore", "units": 18, "number": 0}])
    );

    let stray = backend
        .must(json!({"type": "spawn_ship", "zone": "A", "design": "fighter", "faction": "Gilt"}))
        .await["id"]
        .take();
    backend.must(json!({"type": "remove_ship", "zone": "A", "ship": stray})).await;
    backend.must(json!({"type": "delete_player", "player": "ada"})).await;
    backend.wait_for(json!({"type": "system", "zone": "A"}), |it| it["ships"] == json!([])).await;
    assert_eq!(backend.ask(json!({"type": "players"})).await["players"], json!([]));
    backend.must(json!({"type": "create_player", "player": "ada", "faction": "Gilt"})).await;
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn events_resume_from_a_cursor_and_a_pruned_one_is_an_error() {
    const WORLD: &str = "traffic --set fleets=300 --set zones=20 --set hop=2s";
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, &format!("{WORLD} --retain-events 2s"));
    let operator = token(Role::Operator, "backend");
    let store = sandbox.store("orrery.db");
    store.order("step 300");
    store.wait_for("they are stored", |it| {
        it["events"]["until_tick"].as_u64() >= Some(300) && it["state"] == "paused"
    });
    let mut paged = Vec::new();
    let mut cursors = vec![json!("")];
    while cursors.last_chunk().is_none_or(|[a, b]| a != b) {
        let cursor = cursors
            .last()
            .and_then(Value::as_str)
            .filter(|it| !it.is_empty())
            .map_or(String::new(), |it| format!("?cursor={it}"));
        let (_, mut page) = served.http(&operator, &format!("events{cursor}"), None);
        paged.push(page["events"].as_array().unwrap().clone());
        cursors.push(page["cursor"].take());
    }
    assert!(
        cursors.iter().any(|it| it.as_str().unwrap().split(':').count() > 2),
        "a page ends within a tick"
    );
    let rest = paged[2..].concat();
    let mut resumed = served.backend().await.watch(json!({"type": "events", "cursor": cursors[2]}));
    assert_eq!(resumed.until(|it| it.events.len() >= rest.len()).await.events[..rest.len()], rest);
    let reference = sandbox.run(&format!("run {WORLD} --for 10s --events all.jsonl"));
    let all =
        Vec::from_iter(sandbox.read("all.jsonl").lines().map(|it| it.parse::<Value>().unwrap()));
    assert!(
        reference.status == Some(0) && paged.concat().starts_with(&all),
        "none is skipped or repeated"
    );

    for _ in 0..3 {
        store.order("step 90");
        store.order("checkpoint");
    }
    // This shard still has those pages in memory.
    served.process.stop("TERM");
    let served = Served::start(&sandbox, WORLD);
    let (status, problem) = served.http(&operator, "events?cursor=1", None);
    assert_eq!((status, &problem["code"]), (410, &json!("pruned")));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_backend_replaces_a_chips_program_and_a_pilot_may_not() {
    let sandbox = town();
    let network = "[networks.dock]\nsystem = 'C'\ndevices = [{ name = 'chip', prefab = 'StructureCircuitHousing' }, { name = 'bell', prefab = 'Bell' }]";
    sandbox.write("town.toml", format!("{TOWN}\n{network}"));
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    backend.enrol("ada", "Azure", "hauler", "A").await;
    let mut events = backend.watch(json!({"type": "events", "cursor": "0"}));
    let set = |device| json!({"type": "set_program", "device": device, "source": "yield\nhcf"});
    assert_eq!(served.connect(Role::Pilot, "ada").await.reason(set("chip")).await, "forbidden");
    assert_eq!(backend.reason(set("bell")).await, "no_such_device");
    assert_eq!(backend.reason(set("chip")).await, json!(null));
    assert_eq!(events.event("chip_failed").await["line"], 2);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_backend_writes_a_devices_field_and_a_pilot_may_not() {
    let sandbox = town();
    let network = "[networks.dock]\nsystem = 'C'\ndevices = [{ name = 'bell', prefab = 'Bell', fields = { Ring = 0 } }]
        drivers = [{ name = 'ringer', on_write = 'bell.Ring', do = [{ emit = 'rung' }] }]";
    sandbox.write("town.toml", format!("{TOWN}\n{network}"));
    let served = Served::start(&sandbox, "town.toml --retain 1h");
    let backend = served.backend().await;
    backend.enrol("ada", "Azure", "hauler", "A").await;
    let mut events = backend.watch(json!({"type": "events", "cursor": "0"}));
    let set = |field| json!({"type": "set_field", "field": field, "value": 3});
    assert_eq!(
        served.connect(Role::Pilot, "ada").await.reason(set("bell.Ring")).await,
        "forbidden"
    );
    for (field, reason) in [
        ("bel.Ring", json!("no_such_device")),
        ("bell", json!("no_such_device")),
        ("bell.Ring", json!(null)),
    ] {
        assert_eq!(backend.reason(set(field)).await, reason);
    }
    assert_eq!(events.event("signal").await["source"], "ringer");
    served.process.stop("KILL");
    Served::start(&sandbox, "town.toml --retain 1h").process.stop("TERM");
    let ring = &sandbox.json("inspect orrery.db bell.Ring")["fields"][0];
    assert!(ring["value"] == 3 && ring["last_change"]["cause"] == "a client", "{ring}");
}
