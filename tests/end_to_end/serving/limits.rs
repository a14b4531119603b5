//! Messages that are wrong, and clients that ask too much.

use super::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_bad_message_gets_a_clear_refusal_and_the_connection_goes_on() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let mut socket = served.socket(Role::Operator, "backend").await;
    let command =
        |command: Value| json!({"type": "command", "sequence": 1, "command": command}).to_string();
    let metadata = |value: &str| {
        command(json!({"type": "set_metadata", "entity": "e", "value": 0}))
            .replace(":0}", &format!(":{value}}}"))
    };
    let cases = [
        ("{".to_owned(), "malformed", "not JSON"),
        ("[1]".into(), "malformed", "JSON object"),
        (r#"{"type": "dance"}"#.into(), "malformed", "unknown variant `dance`"),
        (command(json!({"type": "kick"})), "malformed", "missing field `player`"),
        (
            command(json!({"type": "kick", "player": "a", "playr": 1})),
            "malformed",
            "unknown field `playr`",
        ),
        (
            command(json!({"type": "grant_credits", "player": "a", "credits": 1.5, "key": "k"})),
            "malformed",
            "1.5",
        ),
        (
            command(json!({"type": "grant_credits", "player": "a", "credits": -1, "key": "k"})),
            "malformed",
            "-1",
        ),
        (
            command(json!({"type": "create_player", "player": "a\nb", "faction": "Azure"})),
            "malformed",
            "control characters",
        ),
        (metadata("1e999"), "malformed", "out of range"),
        (metadata(&("[".repeat(20) + "]".repeat(20).as_str())), "malformed", "nest 16 deep"),
        (
            metadata(&("[".repeat(30_000) + "]".repeat(30_000).as_str())),
            "malformed",
            "nest 16 deep",
        ),
        (metadata(&format!("{:?}", "x".repeat(5000))), "too_large", "4096 bytes"),
        (metadata(&format!("{:?}", "x".repeat(70_000))), "too_large", "65535 bytes"),
    ];
    for (text, code, phrase) in cases {
        socket.send(&text).await;
        let body = text.replacen(r#""type":"command""#, r#""client":"http""#, 1);
        let (_, _, over_http) = served.raw(
            "POST /v1/commands",
            &format!("Authorization: Bearer {}\r\n", token(Role::Operator, "backend")),
            &body,
        );
        let problem = socket.next().await;
        assert!(
            problem["code"] == code && problem["message"].as_str().unwrap().contains(phrase),
            "{problem}"
        );
        assert_eq!(over_http.parse::<Value>().unwrap()["code"], code);
    }
    socket.send(r#"{"type": "command", "sequence": 1.0, "command": {"type": "noop"}}"#).await;
    assert_eq!(socket.next_of("result").await["accepted"], true);
    socket.send("x".repeat(300_000)).await;
    assert_eq!(
        (socket.next().await["code"].take(), socket.next().await),
        (json!("too_large"), json!(null))
    );

    // The client library fills the gap that a refused command leaves.
    let backend = served.backend().await;
    let kick = |player: String| backend.0.send(orrery::client::wire::Command::Kick { player });
    let [empty, huge, fine] = [String::new(), "x".repeat(70_000), "nobody".into()].map(kick);
    assert_eq!(
        [empty.await.err().map(code), huge.await.err().map(code)],
        [Some(Code::Malformed), Some(Code::TooLarge)]
    );
    assert_eq!(fine.await.unwrap().reason.as_deref(), Some("no_such_player"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn too_many_messages_or_connections_are_refused_and_others_go_on() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --rate-limit 5 --max-connections 12");
    let backend = served.backend().await;
    backend.enrol("ada", "Azure", "fighter", "A").await;
    let mut flood = served.socket(Role::Pilot, "ada").await;
    for id in 0..200 {
        flood.send(json!({"type": "query", "id": id, "query": {"type": "catalog"}})).await;
    }
    let mut refusals = Vec::new();
    for _ in 0..200 {
        refusals.extend(
            Some(flood.next().await).filter(|it| it["code"] == "too_many" && it["id"].is_u64()),
        );
    }
    assert!(
        refusals.len() > 100 && refusals[0]["message"] == "this token may send 5 messages a second"
    );
    // The client library waits, and loses and repeats nothing.
    backend.must(json!({"type": "create_player", "player": "bob", "faction": "Azure"})).await;
    let bob = served.connect(Role::Pilot, "bob").await;
    futures_util::future::join_all(
        (0..20).map(|_| bob.must(json!({"type": "give_credits", "to": "ada", "credits": 1}))),
    )
    .await;
    assert_eq!(backend.account("bob").await["credits"], 980);

    let mut others = Vec::new();
    for number in 0..9 {
        others.push(served.socket(Role::Observer, &number.to_string()).await);
    }
    let (status, problem) = served.http(&token(Role::Observer, "late"), "status", None);
    assert_eq!((status, &problem["message"]), (429, &json!("this shard takes 12 connections")));
    assert_eq!(served.raw("GET /healthz", "", "").0, 200);
    others.clear();
    crate::support::wait_until("there is room", || {
        served.http(&token(Role::Operator, "late"), "status", None).0 == 200
    });
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn two_thousand_ships_come_in_parts_and_a_client_that_stalls_skips_to_a_snapshot() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "battle --set ships=2000");
    let backend = served.backend().await;
    let topic = json!({"type": "zone", "zone": backend.ask(json!({"type": "systems"})).await["systems"][0]["name"]});
    let mut stalling = served.socket(Role::Observer, "eye").await;
    stalling.send(json!({"type": "subscribe", "id": 1, "topic": topic})).await;
    let mut parts = vec![stalling.next().await];
    while parts.last().unwrap()["more"] == true {
        parts.push(stalling.next().await);
    }
    let ships = parts
        .iter()
        .flat_map(|it| it["changed"].as_array().unwrap())
        .filter(|it| it["look"]["kind"] == "ship");
    assert!(parts.len() > 5 && ships.count() > 1950);

    let mut reading = backend.watch(topic);
    let first = parts[0]["tick"].as_u64().unwrap();
    let last = reading.until(|it| it.tick() > first + 400).await.tick();
    drop(reading);
    let mut missed = Vec::new();
    while missed.last().is_none_or(|it: &Value| it["tick"].as_u64() < Some(last)) {
        missed.push(stalling.next().await);
    }
    let bytes: usize = missed.iter().map(|it| it.to_string().len()).sum();
    assert!(
        missed.last().unwrap()["snapshot"] == true && bytes < 8 << 20,
        "{bytes} bytes were kept for it"
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn past_its_budget_a_shard_skips_views_but_not_one_that_shows_a_command_or_the_last() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --view-budget 1");
    let backend = served.backend().await;
    let ship = backend.enrol("ada", "Azure", "fighter", "A").await;
    let ada = served.connect(Role::Pilot, "ada").await;
    ada.take_the_helm(&ship).await;
    let mut watcher = ada.watch(json!({"type": "surroundings", "ship": ship}));
    let mut views = 0;
    let first = watcher.until(|_| true).await.tick();
    while watcher.tick() < first + 150 {
        watcher.try_next().await.unwrap();
        views += 1;
    }
    assert!(views < 50, "{views} views in 150 ticks");
    let mut late = Vec::new();
    for _ in 0..5 {
        let outcome = ada.must(act(&ship, json!({"type": "turn", "rate": 1}))).await;
        let shown = watcher
            .until(|it| outcome["sequence"] == it.view.as_ref().unwrap().applied)
            .await
            .tick();
        late.push(shown - outcome["tick"].as_u64().unwrap());
    }
    assert!(late.iter().filter(|&&ticks| ticks <= 3).count() >= 3, "{late:?}");
    sandbox.store("orrery.db").order("pause");
    backend.wait_for(json!({"type": "status"}), |it| it["waiting"].is_string()).await;
    let last = backend.ask(json!({"type": "system", "zone": "A"})).await["tick"].as_u64().unwrap();
    watcher.until(|it| it.tick() >= last).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_flood_of_commands_for_a_slow_zone_is_turned_away_and_not_hoarded() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --rate-limit 1000000 --threads 1");
    let ship = served.backend().await.enrol("ada", "Azure", "fighter", "A").await;
    let mut socket = served.socket(Role::Pilot, "ada").await;
    sandbox.store("orrery.db").order("dilate A 4 --for 1h");
    let resident_kb = || {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", served.process.pid())).unwrap();
        status
            .split_once("VmRSS:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let command = act(&ship, json!({"type": "turn", "rate": 1}));
    let mut taken = 0;
    let mut sizes = Vec::new();
    for _ in 0..100 {
        for sequence in taken + 1..=taken + 500 {
            socket.send(json!({"type": "command", "sequence": sequence, "command": command})).await;
        }
        let mut settled = 0;
        while settled < 500 {
            let kind = socket.next().await["type"].take();
            taken += u64::from(kind == "result");
            settled += u64::from(kind != "ack");
        }
        sizes.push(resident_kb());
    }
    assert!((100..25_000).contains(&taken), "{taken} of 50,000 were taken");
    assert!(sizes[99] < sizes[20] + 30_000, "{sizes:?}");
}
