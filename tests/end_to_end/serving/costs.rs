//! Answers that are too large for a message, and more results than an account keeps at hand.

use super::*;

/// The items of a list, from all the pages of a query.
async fn all_pages(
    party: &Party,
    query: Value,
    items_of: impl Fn(&Value) -> Vec<Value>,
) -> Vec<Value> {
    let mut page = party.ask(query.clone()).await;
    assert!(page["next"].is_string(), "{query} needs more than one page");
    let mut items = items_of(&page);
    while page["next"].is_string() {
        page = party.ask(json!({"type": "page", "query": query, "from": page["next"]})).await;
        items.extend(items_of(&page));
    }
    items
}

fn list(name: &'static str) -> impl Fn(&Value) -> Vec<Value> {
    move |page| page[name].as_array().unwrap().clone()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_hub_a_long_route_and_a_large_catalog_come_in_pages() {
    const COUNT: usize = 1500;
    let name = |number: usize| format!("{number:0>60}");
    let sandbox = Sandbox::new();
    let systems = String::from_iter((0..COUNT).map(|it| name(it) + "\n"));
    sandbox.write("map/systems.csv", format!("name\nHub\n{systems}"));
    let spokes = (0..COUNT).map(|it| format!("Hub,{}\n", name(it)));
    let rim = (1..COUNT).map(|it| format!("{},{}\n", name(it - 1), name(it)));
    sandbox.write("map/gates.csv", format!("from,to\n{}", String::from_iter(spokes.chain(rim))));
    let goods =
        (0..900).map(|it| format!("catalog.goods.g{} = {{ mass_kg = 1, price = 1 }}\n", name(it)));
    let world = "seed = 1\nlength = '1h'\nmap.folder = 'map'\nfactions = [{ name = 'Azure' }]\n";
    sandbox.write("wheel.toml", world.to_owned() + String::from_iter(goods).as_str());
    let served = Served::start(&sandbox, "wheel.toml --threads 1");
    let backend = served.backend().await;

    let systems = all_pages(&backend, json!({"type": "systems"}), list("systems")).await;
    let hub = systems.iter().find(|it| it["name"] == "Hub").unwrap();
    let gates = all_pages(&backend, json!({"type": "gates", "zone": "Hub"}), list("gates")).await;
    assert_eq!([systems.len(), gates.len()], [COUNT + 1, COUNT]);
    let route = format!("systems/Hub/gates?from={}", hub["next_gate"].as_str().unwrap());
    let second = served.http(&token(Role::Observer, "eye"), &route, None).1;
    assert!(gates.starts_with(&[list("gates")(hub), list("gates")(&second)].concat()));
    // The test's socket takes no message over the limit.
    let mut socket = served.socket(Role::Observer, "eye").await;
    socket.send(json!({"type": "subscribe", "id": 1, "topic": {"type": "galaxy"}})).await;
    while socket.next_of("view").await["more"] == true {}

    let goods = all_pages(&backend, json!({"type": "catalog"}), list("goods")).await;
    assert_eq!(goods.iter().filter(|it| it.as_str().unwrap().starts_with("g0")).count(), 900);

    let ship = backend.enrol("ada", "Azure", "hauler", &name(0)).await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let travel =
        json!({"type": "travel", "ship": ship, "to": name(COUNT - 1), "route": {"avoid": ["Hub"]}});
    let query = json!({"type": "journey", "journey": ada.must(travel).await["id"]});
    let both = |page: &Value| [list("route")(page), list("ships")(page)].concat();
    let items = all_pages(&ada, query, both).await;
    assert!(items.len() > COUNT - 10 && items.ends_with(&[json!(name(COUNT - 1)), ship]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_command_that_waited_out_a_pause_gets_its_first_result() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --rate-limit 1000");
    let backend = served.backend().await;
    backend.must(new_player("ada")).await;
    backend.must(new_player("bob")).await;
    let store = sandbox.store("orrery.db");
    store.order("pause");
    let mut sockets = Vec::new();
    for client in 0..8 {
        let greeting =
            Socket::greet(served.address, &token(Role::Pilot, "ada"), &client.to_string()).await;
        let mut socket = greeting.0;
        for sequence in 1..=32 {
            socket.send(command(sequence, &give("bob", 1))).await;
        }
        for _ in 1..=32 {
            socket.next_of("ack").await;
        }
        sockets.push(socket);
    }
    store.order("resume");
    for socket in &mut sockets {
        for _ in 1..=32 {
            let message = socket.next().await;
            assert_eq!(message["accepted"], true, "{message}");
        }
    }
    sockets[0].send(command(1, &give("bob", 1))).await;
    assert_eq!(sockets[0].next_of("result").await["accepted"], true);
    assert_eq!(backend.account("ada").await["credits"], 1000 - 8 * 32);
}
