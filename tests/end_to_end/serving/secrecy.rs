//! What a pilot cannot do, and cannot learn.

use super::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_pilot_cannot_command_anothers_ship_or_act_as_a_backend() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --speed 10");
    let backend = served.backend().await;
    let own = backend.enrol("ada", "Azure", "tug", "A").await;
    let other = backend.enrol("bob", "Azure", "hauler", "A").await;
    backend.must(json!({"type": "grant_cargo", "zone": "A", "ship": other, "good": "ore", "units": 5, "key": "k"})).await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let _bob = served.connect(Role::Pilot, "bob").await;
    ada.take_the_helm(&own).await;
    let attempts = [
        (act(&other, json!({"type": "move", "forward": 1, "left": 0})), "no_such_ship"),
        (act(&own, json!({"type": "tow", "ship": other})), "not_your_ship"),
        (
            act(&own, json!({"type": "transfer", "lot": 0, "units": 1, "to": other})),
            "not_your_ship",
        ),
        (json!({"type": "dock", "ship": other, "station": "0"}), "no_such_ship"),
        (json!({"type": "travel", "ship": other, "to": "B"}), "no_such_ship"),
        (json!({"type": "form_fleet", "fleet": "f", "ships": [own, other]}), "no_such_ship"),
        (json!({"type": "give_ship", "to": "ada", "ship": other}), "no_such_ship"),
        (json!({"type": "tow", "ship": own, "station": "0"}), "no_such_job"),
        (json!({"type": "grant_credits", "player": "ada", "credits": 1, "key": "k2"}), "forbidden"),
        (json!({"type": "remove_ship", "zone": "A", "ship": other}), "forbidden"),
    ];
    for (command, reason) in attempts {
        assert_eq!(ada.reason(command.clone()).await, reason, "{command}");
    }
    for query in [
        json!({"type": "player", "player": "bob"}),
        json!({"type": "players"}),
        json!({"type": "metadata", "entity": own}),
    ] {
        assert_eq!(ada.try_ask(query).await, Err(Code::Forbidden));
    }
    assert_eq!(
        ada.watch(json!({"type": "account", "player": "bob"})).try_next().await,
        Err(Code::Forbidden)
    );
    assert_eq!(
        ada.watch(json!({"type": "ship", "ship": other, "zone": "A"})).until(|_| true).await.all(),
        Vec::<Value>::new()
    );
    let ally = ada.watch(json!({"type": "zone", "zone": "A"})).until(|_| true).await.entity(&other);
    assert_eq!((&ally["stance"], &ally["status"]), (&json!("ally"), &json!(null)));
    for (role, subject) in [(Role::Pilot, "ada"), (Role::Observer, "eye")] {
        let token = token(role, subject);
        assert_eq!(served.http(&token, "clock", json!({"type": "pause"})).0, 403);
        assert_eq!(
            served.http(&token, "tokens", json!({"role": "pilot", "subject": "bob"})).0,
            403
        );
    }
    let noop = json!({"client": "c", "sequence": 1, "command": {"type": "noop"}});
    assert_eq!(served.http(&token(Role::Observer, "eye"), "commands", noop).0, 403);
}

/// All that a pilot is sent while it follows and asks everything that it can, until `tick`.
async fn overhear(
    served: &Served,
    subject: &str,
    own: &Value,
    hidden: &Value,
    tick: u64,
) -> String {
    let mut socket = served.socket(Role::Pilot, subject).await;
    let zones = ["A", "B", "C", "D"];
    let mut topics = vec![
        json!({"type": "events", "cursor": "0"}),
        json!({"type": "galaxy"}),
        json!({"type": "account"}),
        json!({"type": "ship", "ship": own}),
    ];
    topics.extend(zones.iter().flat_map(|zone| {
        [
            json!({"type": "zone", "zone": zone}),
            json!({"type": "ship", "ship": hidden, "zone": zone}),
        ]
    }));
    for (id, topic) in topics.into_iter().enumerate() {
        socket.send(json!({"type": "subscribe", "id": id, "topic": topic})).await;
    }
    let queries = zones
        .iter()
        .flat_map(|zone| ["system", "market"].map(|kind| json!({"type": kind, "zone": zone})));
    for query in
        queries.chain(["systems", "events", "jobs", "status"].map(|kind| json!({"type": kind})))
    {
        socket.send(json!({"type": "query", "id": 100, "query": query})).await;
    }
    let mut heard = String::new();
    loop {
        let message = socket.next().await;
        heard += &format!("{message}\n");
        if message["tick"].as_u64() > Some(tick) {
            return heard;
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_pilot_learns_nothing_of_an_undetected_ship_or_of_hidden_occupancy() {
    for is_public in [false, true] {
        let sandbox = town();
        let fleet = "fleets = [{ faction = 'Crimson', ships = ['hauler'], from = 'B', to = 'D' }]\ngalaxy.hop = '4s'";
        let world = format!(
            "{}\n{fleet}\nplayers.public_occupancy = {is_public}\nsystems.radius_m = 9e5",
            TOWN.replace("galaxy.hop = '20s'\n", "")
        );
        sandbox.write("town.toml", world);
        let served = Served::start(&sandbox, "town.toml --speed 2");
        let backend = served.backend().await;
        // It comes by the gate, and so is far from where new ships appear.
        let own = backend.enrol("ada", "Azure", "fighter", "A").await;
        let hidden = backend.enrol("cy", "Crimson", "fighter", "B").await;
        let near = backend.spawn("cy", "hauler", "A").await;
        served
            .connect(Role::Pilot, "cy")
            .await
            .must(json!({"type": "travel", "ship": hidden, "to": "A"}))
            .await;
        let is_there =
            |it: &Value| it["ships"].as_array().unwrap().iter().any(|it| it["id"] == hidden);
        let arrived =
            backend.wait_for(json!({"type": "system", "zone": "A"}), is_there).await["tick"]
                .as_u64()
                .unwrap();

        let heard = overhear(&served, "ada", &own, &hidden, arrived + 240).await;
        assert!(
            heard.contains(&near.to_string()) && heard.contains(r#""stance":"contact""#),
            "the check can see a ship"
        );
        assert!(!heard.contains(&hidden.to_string()), "{heard}");
        assert_eq!(heard.contains(r#""kind":"entered""#), is_public);
        assert_eq!(
            heard.matches("only while it has a ship there").count(),
            if is_public { 0 } else { 3 }
        );
        let ada = served.connect(Role::Pilot, "ada").await;
        let mut idle = [(); 2].map(|()| ada.watch(json!({"type": "zone", "zone": "D"})));
        let first = idle[0].until(|_| true).await.tick();
        backend
            .wait_for(json!({"type": "status"}), |it| it["tick"].as_u64() > Some(first + 90))
            .await;
        idle[1] = ada.watch(json!({"type": "zone", "zone": "D"}));
        assert!(
            idle[1].until(|_| true).await.tick() > first,
            "a blank view does not tell when its zone last stirred"
        );
        let map = ada.watch(json!({"type": "galaxy"})).until(|_| true).await.all();
        let traffic = Vec::from_iter(map.iter().filter_map(|it| it.get("traffic")));
        assert!(
            traffic.len() == if is_public { 4 } else { 1 }
                && traffic.iter().all(|it| it.as_object().unwrap().len() == 1),
            "{traffic:?}"
        );
        // One that is there and undetected is refused just as one that does not exist.
        ada.take_the_helm(&own).await;
        for id in [&hidden, &json!("77.77")] {
            assert_eq!(
                ada.reason(act(&own, json!({"type": "target", "contact": id}))).await,
                "not_a_contact"
            );
            assert_eq!(
                ada.reason(act(&own, json!({"type": "dock", "host": id}))).await,
                "not_a_contact"
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn each_clients_changes_add_up_to_a_fresh_snapshot() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "battle --set ships=60 --speed 4");
    let backend = served.backend().await;
    let zone = backend.ask(json!({"type": "systems"})).await["systems"][0]["name"].take();
    let topic = json!({"type": "zone", "zone": zone});
    let mut parties = vec![served.connect(Role::Observer, "eye").await];
    for (player, faction) in [("ada", "Azure"), ("cy", "Crimson")] {
        backend.enrol(player, faction, "gunship", zone.as_str().unwrap()).await;
        parties.push(served.connect(Role::Pilot, player).await);
    }
    let follow = async |party: &Party, until| {
        let mut watcher = party.watch(topic.clone());
        watcher.until(|it| it.tick() >= until).await;
        watcher
    };
    sandbox.store("orrery.db").order("pause");
    let last =
        backend.wait_for(json!({"type": "status"}), |it| it["waiting"].is_string()).await["tick"]
            .as_u64()
            .unwrap()
            + 200;
    let step = async {
        while backend.ask(json!({"type": "system", "zone": zone})).await["tick"].as_u64()
            < Some(last)
        {
            let now = backend.ask(json!({"type": "system", "zone": zone})).await["tick"]
                .as_u64()
                .unwrap();
            served.http(
                &token(Role::Operator, "backend"),
                "clock",
                json!({"type": "step", "ticks": (last - now).min(20)}),
            );
            backend
                .wait_for(json!({"type": "system", "zone": zone}), |it| {
                    it["tick"].as_u64() >= Some(last.min(now + 20))
                })
                .await;
        }
    };
    let (a, b, c, ()) = tokio::join!(
        follow(&parties[0], last),
        follow(&parties[1], last),
        follow(&parties[2], last),
        step
    );
    let sorted = |it: &Watcher| {
        std::collections::BTreeMap::from_iter(
            it.all().into_iter().map(|it| (it["id"].to_string(), it)),
        )
    };
    for (party, followed) in parties.iter().zip([&a, &b, &c]) {
        assert_eq!(sorted(followed), sorted(&follow(party, last).await));
    }
    assert!(sorted(&a) != sorted(&b) && sorted(&b) != sorted(&c));
}
