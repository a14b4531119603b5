//! What a player can do.

use super::*;

const FAST: &str = "town.toml --speed 15";

/// Gives an order that takes time, and waits for its end.
async fn carry_out(pilot: &Party, events: &mut Watcher, order: Value) -> Value {
    pilot.must(order).await;
    events.event("order_ended").await["failure"].take()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_player_docks_trades_refits_repairs_and_gives() {
    let sandbox = town();
    let served = Served::start(&sandbox, FAST);
    let backend = served.backend().await;
    let ship = backend.enrol("ada", "Azure", "miner", "A").await;
    backend.must(json!({"type": "create_player", "player": "bob", "faction": "Gilt"})).await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let mut events = ada.watch(json!({"type": "events", "cursor": "0"}));
    let trade = |kind, units| json!({"type": kind, "ship": ship, "good": "ore", "units": units});
    assert_eq!(ada.reason(trade("sell", 5)).await, "not_docked");
    assert_eq!(
        ada.reason(json!({"type": "dock", "ship": ship, "station": "1"})).await,
        "no_such_station"
    );
    assert!(
        carry_out(&ada, &mut events, json!({"type": "dock", "ship": ship, "station": "0"}))
            .await
            .is_null()
    );

    let market = ada.ask(json!({"type": "market", "zone": "A"})).await;
    let ore = market["stations"][0]["wares"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["good"] == "ore")
        .unwrap()
        .clone();
    let bought = ada.must(trade("buy", 1)).await;
    assert_eq!(
        (&bought["units"], bought["credits"].as_f64()),
        (&json!(1), ore["ask"].as_f64().map(f64::ceil))
    );
    assert_eq!(
        ada.reason(json!({"type": "buy", "ship": ship, "good": "ore", "units": 1, "limit": 0.01}))
            .await,
        "past_limit"
    );
    let sold = ada.must(trade("sell", 5)).await;
    let left = 1000 - bought["credits"].as_u64().unwrap() + sold["credits"].as_u64().unwrap();
    assert_eq!((&sold["units"], &ada.account("ada").await["credits"]), (&json!(1), &json!(left)));

    // Every advertised way to take a fitting off can be undone by another.
    let mut inside = ada.watch(json!({"type": "ship", "ship": ship}));
    let offered = |it: &Watcher, kind: &str| {
        let adverts = it.entity(&ship)["actions"].as_array().cloned().unwrap_or_default();
        adverts
            .into_iter()
            .rfind(|it| it["action"]["type"] == kind && it["available"] == true)
            .map(|it| it["action"].clone())
    };
    let unfit = offered(inside.until(|it| offered(it, "unfit").is_some()).await, "unfit").unwrap();
    let fittings = inside.all().len();
    ada.must(act(&ship, unfit)).await;
    let fit = offered(inside.until(|it| it.all().len() == fittings - 1).await, "fit").unwrap();
    ada.must(act(&ship, fit)).await;
    inside.until(|it| it.all().len() == fittings).await;

    ada.must(json!({"type": "give_credits", "to": "bob", "credits": 7})).await;
    assert_eq!(
        ada.reason(json!({"type": "give_credits", "to": "nobody", "credits": 7})).await,
        "no_such_player"
    );
    assert_eq!(
        ada.reason(json!({"type": "give_credits", "to": "bob", "credits": 5000})).await,
        "no_credits"
    );
    ada.must(json!({"type": "give_ship", "to": "bob", "ship": ship})).await;
    let bob = backend
        .wait_for(json!({"type": "player", "player": "bob"}), |it| it["ships"][0]["ship"] == ship)
        .await;
    assert_eq!(
        (&bob["credits"], &ada.account("ada").await["credits"]),
        (&json!(1007), &json!(left - 7))
    );
    assert_eq!(ada.reason(json!({"type": "undock", "ship": ship})).await, "no_such_ship");

    // Stores are made up only by a repair, and at their price.
    let fighter = backend.spawn("ada", "fighter", "A").await;
    backend.must(json!({"type": "take_cargo", "zone": "A", "ship": fighter, "good": "slugs", "units": 10, "key": "k"})).await;
    carry_out(&ada, &mut events, json!({"type": "dock", "ship": fighter, "station": "0"})).await;
    let repair = json!({"type": "repair", "ship": fighter});
    assert!(ada.must(repair.clone()).await["credits"].as_u64() >= Some(10));
    assert_eq!(ada.must(repair).await["credits"], 0);
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_same_credits_cannot_be_spent_in_two_zones_in_one_tick() {
    let sandbox = town();
    sandbox.write("town.toml", TOWN.replace("'city'", "'mine'"));
    let served = Served::start(&sandbox, FAST);
    let backend = served.backend().await;
    let ships = [
        backend.enrol("ada", "Azure", "hauler", "A").await,
        backend.spawn("ada", "hauler", "C").await,
    ];
    let ada = served.connect(Role::Pilot, "ada").await;
    let mut events = ada.watch(json!({"type": "events", "cursor": "0"}));
    for (ship, station) in ships.iter().zip(["0", "1"]) {
        carry_out(&ada, &mut events, json!({"type": "dock", "ship": ship, "station": station}))
            .await;
    }
    backend
        .must(json!({"type": "take_credits", "player": "ada", "credits": 900, "key": "k"}))
        .await;
    sandbox.store("orrery.db").order("pause");
    let buy = |ship| ada.outcome(json!({"type": "buy", "ship": ship, "good": "ore", "units": 100}));
    let resume = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        sandbox.store("orrery.db").order("resume");
    };
    let (first, second, ()) = tokio::join!(buy(&ships[0]), buy(&ships[1]), resume);
    let spent = first["credits"].as_u64().unwrap();
    assert!(spent > 80 && second["reason"] == "no_credits", "{first} {second}");
    assert_eq!(ada.account("ada").await["credits"], 100 - spent);
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn fleets_travel_pay_tolls_and_can_be_steered() {
    let sandbox = town();
    let served = Served::start(&sandbox, FAST);
    let backend = served.backend().await;
    let ships = [
        backend.enrol("ada", "Azure", "hauler", "B").await,
        backend.spawn("ada", "fighter", "B").await,
    ];
    backend.must(json!({"type": "create_player", "player": "cy", "faction": "Crimson"})).await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let cy = served.connect(Role::Pilot, "cy").await;
    let toll = json!({"type": "set_toll", "zone": "B", "credits": 25});
    assert_eq!(cy.reason(toll.clone()).await, "not_your_gate");
    assert_eq!(
        backend.reason(json!({"type": "grant_gates", "zone": "B", "player": "ada"})).await,
        "not_your_gate"
    );
    backend.must(json!({"type": "grant_gates", "zone": "B", "player": "cy"})).await;
    cy.must(toll).await;

    let mut events = ada.watch(json!({"type": "events", "cursor": "0"}));
    ada.must(json!({"type": "form_fleet", "fleet": "<one>", "ships": ships})).await;
    let journey =
        ada.must(json!({"type": "travel", "fleet": "<one>", "to": "D", "purse": 0})).await["id"]
            .take();
    assert_eq!(events.event("stranded").await["toll"], 25);
    let progress = json!({"type": "journey", "journey": journey});
    let stranded = ada.ask(progress.clone()).await;
    assert_eq!(
        (&stranded["halt"], &stranded["eta"], &stranded["ships"]),
        (&json!("stranded"), &json!(null), &json!(ships))
    );
    assert_eq!(cy.try_ask(progress.clone()).await, Err(Code::NotFound));
    assert_eq!(cy.reason(json!({"type": "cancel", "journey": journey})).await, "no_such_journey");
    assert_eq!(ada.reason(json!({"type": "mine", "ship": ships[0]})).await, "travelling");
    ada.must(json!({"type": "reroute", "journey": journey, "to": "C"})).await;
    ada.must(json!({"type": "top_up", "journey": journey, "credits": 100})).await;
    assert_eq!(events.event("arrived").await["zone"], "C");
    assert!(events.event("order_ended").await["failure"].is_null());
    assert_eq!(
        [ada.account("ada").await["credits"].take(), cy.account("cy").await["credits"].take()],
        [975, 1025]
    );

    ada.must(json!({"type": "split_fleet", "fleet": "<one>", "ships": [ships[1]], "into": "two"}))
        .await;
    sandbox.store("orrery.db").order("speed 2");
    let journey = ada.must(json!({"type": "travel", "fleet": "two", "to": "A"})).await["id"].take();
    let under_way = ada.ask(json!({"type": "journey", "journey": journey})).await;
    assert_eq!((&under_way["route"], &under_way["purse"]), (&json!(["B", "A"]), &json!(25)));
    assert!(
        (900..=1200)
            .contains(&(under_way["eta"].as_u64().unwrap() - under_way["tick"].as_u64().unwrap()))
    );
    ada.must(json!({"type": "cancel", "journey": journey})).await;
    assert_eq!(events.event("order_ended").await["failure"], "cancelled");
    ada.must(json!({"type": "disband_fleet", "fleet": "two"})).await;
    let own = ada.account("ada").await;
    assert_eq!(
        (&own["credits"], &own["ships"][0]["fleet"], &own["ships"][1]["fleet"]),
        (&json!(975), &json!("<one>"), &json!(null))
    );
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_player_answers_a_transit_event() {
    let sandbox = town();
    let event = "transit_events.wreck = { chance = 1, wait = '1h', default = 'pass', choices = { pass = {}, loot = { finds = 400 } } }";
    sandbox.write("town.toml", format!("{TOWN}\n{event}"));
    let served = Served::start(&sandbox, FAST);
    let ship = served.backend().await.enrol("ada", "Azure", "hauler", "C").await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let mut events = ada.watch(json!({"type": "events", "cursor": "0"}));
    let journey = ada.must(json!({"type": "travel", "ship": ship, "to": "D"})).await["id"].take();
    events.event("transit_event").await;
    assert_eq!(
        ada.ask(json!({"type": "journey", "journey": journey})).await["choices"],
        json!(["loot", "pass"])
    );
    assert_eq!(
        ada.reason(json!({"type": "choose", "journey": journey, "choice": "run"})).await,
        "no_such_choice"
    );
    ada.must(json!({"type": "choose", "journey": journey, "choice": "loot"})).await;
    events.event("order_ended").await;
    assert_eq!(ada.account("ada").await["credits"], 1400);
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_player_takes_a_job_from_the_board_and_is_paid_for_what_is_done() {
    const WORLD: &str = "frontier --set zones=16 --set ships=160 --set live=0 --set wars=[] \
        --set hop=10s --set transit_events.pirates.chance=0";
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, &format!("{WORLD} --speed 40"));
    let backend = served.backend().await;
    backend.must(json!({"type": "create_player", "player": "ada", "faction": "Gilt"})).await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let of_trade = |board: &Value, trade| {
        board["jobs"].as_array().unwrap().iter().find(|it| it["trade"] == trade).cloned()
    };
    let board = ada
        .wait_for(json!({"type": "jobs"}), |it| {
            of_trade(it, "haul").and(of_trade(it, "patrol")).is_some()
        })
        .await;
    let [haul, patrol] = ["haul", "patrol"].map(|it| of_trade(&board, it).unwrap());
    let beyond = ada.ask(json!({"type": "jobs", "from": u64::MAX.to_string()})).await;
    assert_eq!(beyond, json!({"jobs": [], "next": null}));
    assert_eq!(
        ada.try_ask(json!({"type": "jobs", "faction": "Azure"})).await,
        Err(Code::Forbidden)
    );

    let market = json!({"type": "market", "zone": haul["zone"]});
    let factions = ada.ask(json!({"type": "catalog"})).await["factions"].take();
    assert_eq!(ada.try_ask(market.clone()).await, Err(Code::Forbidden));
    let join = |faction: usize| json!({"type": "join_corporation", "corporation": factions[faction]["corporations"][0]});
    assert_eq!(ada.reason(join(0)).await, "no_such_corporation");
    ada.must(join(1)).await;
    ada.ask(market).await;

    let mut events = ada.watch(json!({"type": "events", "cursor": "0"}));
    for job in [&haul, &patrol] {
        ada.must(json!({"type": "take_job", "job": job["id"]})).await;
    }
    assert_eq!(ada.reason(json!({"type": "take_job", "job": haul["id"]})).await, "no_such_job");
    ada.must(json!({"type": "abandon_job", "job": patrol["id"]})).await;
    assert_eq!(events.event("job_ended").await["failure"], "cancelled");
    let ship = backend.spawn("ada", "hauler", haul["origin"].as_str().unwrap()).await;
    let origin = ada.ask(json!({"type": "market", "zone": haul["origin"]})).await;
    let dock = json!({"type": "dock", "ship": ship, "station": origin["stations"][0]["station"]});
    assert!(carry_out(&ada, &mut events, dock).await.is_null());
    let purchase =
        ada.must(json!({"type": "buy", "ship": ship, "good": haul["good"], "units": 20})).await;
    let travel = json!({"type": "travel", "ship": ship, "to": haul["zone"], "purse": 300});
    assert!(carry_out(&ada, &mut events, travel).await.is_null());
    let before_sale = ada.account("ada").await["credits"].as_u64().unwrap();
    assert!(before_sale > 0 && purchase["units"] == 20);
    assert!(
        carry_out(
            &ada,
            &mut events,
            json!({"type": "dock", "ship": ship, "station": haul["station"]})
        )
        .await
        .is_null()
    );
    let sale =
        ada.must(json!({"type": "sell", "ship": ship, "good": haul["good"], "units": 20})).await;
    ada.must(json!({"type": "abandon_job", "job": haul["id"]})).await;
    assert_eq!(events.event("job_ended").await["done"], 20);
    let reward = haul["reward"].as_u64().unwrap() * 20 / haul["amount"].as_u64().unwrap();
    assert!(reward > 0, "{haul}");
    ada.wait_for(json!({"type": "player", "player": "ada"}), |it| {
        it["credits"] == before_sale + sale["credits"].as_u64().unwrap() + reward
    })
    .await;
    served.close(&sandbox, WORLD);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_zone_is_live_only_while_a_player_is_there() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    let ship = backend.enrol("ada", "Azure", "fighter", "D").await;
    let mut map = backend.watch(json!({"type": "galaxy"}));
    let mut zone = backend.watch(json!({"type": "zone", "zone": "D"}));
    let is_live = |it: &Watcher| it.entity(&json!("system:D"))["traffic"]["live"] == true;
    zone.until(|it| !it.entity(&ship).is_null()).await;
    assert!(
        !is_live(map.until(|it| it.entity(&json!("system:D"))["traffic"]["ships"] == 1).await),
        "watching does not make it live"
    );
    let command =
        json!({"client": "http", "sequence": 1, "command": act(&ship, json!({"type": "ping"}))});
    assert_eq!(
        served.http(&token(Role::Pilot, "ada"), "commands", command).1["reason"],
        "not_present"
    );

    let ada = served.connect(Role::Pilot, "ada").await;
    ada.take_the_helm(&ship).await;
    ada.must(act(&ship, json!({"type": "fire", "group": 0, "held": true}))).await;
    zone.until(|it| it.entity(&ship)["firing"] == true).await;
    map.until(is_live).await;
    drop(ada);
    zone.until(|it| it.entity(&ship)["firing"] == false).await;
    drop(zone);
    map.until(|it| !is_live(it)).await;
    assert_eq!(backend.account("ada").await["presence"], "absent");

    // Nor does one whose shard has died with its connection open.
    let _socket = served.socket(Role::Pilot, "ada").await;
    map.until(is_live).await;
    served.process.stop("KILL");
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    backend.watch(json!({"type": "galaxy"})).until(|it| !is_live(it)).await;
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_enemy_out_of_sight_does_not_hold_a_present_player_and_rerouting_skips_no_dwell() {
    let sandbox = town();
    sandbox.write("town.toml", format!("{TOWN}\nwars = [{{ between = ['Azure', 'Gilt'] }}]"));
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    let ship = backend.enrol("ada", "Azure", "fighter", "D").await;
    let ada = served.connect(Role::Pilot, "ada").await;
    ada.take_the_helm(&ship).await;
    backend
        .must(json!({"type": "spawn_ship", "zone": "D", "design": "hauler", "faction": "Gilt"}))
        .await;
    let journey = ada.must(json!({"type": "travel", "ship": ship, "to": "A"})).await["id"].take();
    let reroute = |to| ada.reason(json!({"type": "reroute", "journey": journey, "to": to}));
    assert_eq!(tokio::join!(reroute("D"), reroute("C")), (json!(null), json!("no_such_journey")));
    served.close(&sandbox, "town.toml");
}
