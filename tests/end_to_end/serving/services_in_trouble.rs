//! Services through crashes, moves, upgrades and their own hangs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use orrery_testing::Postgres;

use super::services::{DIARIES, DIARY, call, write};
use super::*;
use crate::services::copy_rule;
use crate::support::wait_until;

const BOTS: [&str; 3] = ["ada", "bob", "eve"];
const CREDITS: u64 = 100_000;
const ORE: u64 = 10_000;
const REWARD: u64 = 500;

/// What the test's own thread and its bots know of each other.
#[derive(Default)]
struct Progress {
    rounds: AtomicU64,
    should_stop: AtomicBool,
}

/// Writes, sells, bids and trades until it is told to stop. Returns its rounds and its accepted bids.
async fn play(pilot: Party, partner: &str, progress: Arc<Progress>) -> (u64, u64) {
    let giving = |mut command: Value, give: Value| {
        command["give"] = give;
        command
    };
    let one_ore = json!({"goods": {"ore": 1}, "from_hangar": "0"});
    let mut rounds = 0;
    let mut bids = 0;
    while !progress.should_stop.load(Relaxed) {
        rounds += 1;
        // A call that was lost or repeated would put the diary's count out.
        assert_eq!(pilot.must(giving(write("x"), json!({"credits": 1}))).await["data"], rounds);
        let sell = call("auction/A", json!({"type": "sell", "reserve": 3, "seconds": 2}));
        pilot.must(giving(sell, one_ore.clone())).await;
        let lots = pilot
            .try_ask(json!({"type": "service", "service": "auction/A"}))
            .await
            .unwrap_or_default();
        if let Some(lot) =
            lots["data"].as_array().into_iter().flatten().rfind(|it| it["is_yours"] == false)
        {
            let bid = giving(
                call("auction/A", json!({"type": "bid", "lot": lot["lot"]})),
                json!({"credits": lot["lowest_bid"]}),
            );
            bids += u64::from(pilot.reason(bid).await.is_null());
        }
        pilot.outcome(json!({"type": "offer", "to": partner, "give": one_ore, "price": 2})).await;
        let own = pilot.0.welcome().subject.clone();
        let account =
            pilot.try_ask(json!({"type": "player", "player": own})).await.unwrap_or_default();
        for offer in
            account["offers"].as_array().into_iter().flatten().filter(|it| it["giver_name"] != *own)
        {
            pilot.outcome(json!({"type": "accept_offer", "offer": offer["id"]})).await;
        }
        progress.rounds.fetch_add(1, Relaxed);
    }
    (rounds, bids)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn bots_bid_trade_and_quest_while_shards_are_killed_moved_and_upgraded() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = Sandbox::example("auction");
    sandbox.write_map("A-B B-C C-D");
    sandbox.write("diary.rhai", DIARY);
    copy_rule(&sandbox, "quest");
    // This brain's unarmed ships do not flee from the hunter.
    let town = TOWN.replace("name = 'Gilt'", "name = 'Gilt', brain = 'doctrine.v1'");
    sandbox.write("town.toml", format!(
        "{town}\n{DIARIES}\nplayers.credits = {CREDITS}\nplayers.absent_ships = 'brain'
        wars = [{{ between = ['Azure', 'Gilt'] }}]
        services.auction = {{ code = 'auction.v1', keyed_by = 'system' }}
        services.quest = {{ script = 'quest.rhai', keyed_by = 'player', settings = {{ raiders = 'Gilt', reward = {REWARD} }} }}"
    ));
    let store = sandbox.store(&postgres.database("bots"));
    let addresses =
        [(); 7].map(|()| orrery_gateway::reserve(([127, 0, 0, 1], 0).into()).unwrap().address);
    let start = |place: usize| {
        let options =
            format!("--threads 1 --retain 1h --outage off --upgrade --listen {}", addresses[place]);
        let served =
            Served::start(&sandbox, &format!("town.toml {options} --store {}", store.name));
        wait_until("it is ready", || served.raw("GET /readyz", "", "").0 == 200);
        served
    };
    let mut shards = Vec::from([0, 1, 2].map(start));
    store.wait_for_team(3);
    let certificate = shards[0].certificate.clone();
    let connect = async |role, subject: &str| {
        let options =
            Options::new(addresses.to_vec(), token(role, subject), "test").trust(&certificate);
        Party(Client::connect(options).await.unwrap())
    };
    let backend = connect(Role::Operator, "backend").await;
    let progress = Arc::new(Progress::default());
    for name in BOTS {
        backend.must(new_player(name)).await;
        backend.must(json!({"type": "grant_to_hangar", "player": name, "station": "0", "good": "ore", "units": ORE, "key": name})).await;
    }
    let mut bots = Vec::new();
    for (place, name) in BOTS.into_iter().enumerate() {
        let pilot = connect(Role::Pilot, name).await;
        bots.push(tokio::spawn(play(pilot, BOTS[(place + 1) % BOTS.len()], progress.clone())));
    }
    backend.must(new_player("hunter")).await;
    connect(Role::Pilot, "hunter").await.must(call("quest", json!({"type": "accept"}))).await;
    backend.must(json!({"type": "pin_system", "zone": "D", "live": true})).await;
    backend.must(json!({"type": "deploy_ship", "zone": "D", "design": "gunship", "player": "hunter", "position": [3000, 0]})).await;
    // Each upheaval comes with one raider, and is followed by a few rounds of play.
    let go_on = async || {
        backend.must(json!({"type": "deploy_ship", "zone": "D", "design": "surveyor", "faction": "Gilt", "position": [2700, 0]})).await;
        let enough = progress.rounds.load(Relaxed) + 9;
        wait_until("the bots play on", || {
            progress.rounds.load(Relaxed) >= enough || bots.iter().any(|it| it.is_finished())
        });
    };
    for shard in [1, 2, 3, 1] {
        store.order(&format!("move auction/A {shard}"));
        store.order(&format!("move D {}", shard % 3 + 1));
    }
    go_on().await;
    shards.remove(0).process.stop("KILL");
    shards.push(start(3));
    store.wait_for_team(3);
    go_on().await;
    sandbox.json(&format!("replay {}", store.name));

    sandbox.write("diary.rhai", DIARY.replace("this.last = fields.text", "this.last = `upgraded`"));
    let before = store.status();
    for old in std::mem::replace(&mut shards, [4, 5, 6].map(start).into()) {
        assert_eq!(old.process.stop("TERM").status, Some(0));
    }
    store.wait_for_epoch_after(&before);
    store.wait_for_team(3);
    go_on().await;
    shards.remove(1).process.stop("KILL");
    store.wait_for_team(2);
    go_on().await;

    progress.should_stop.store(true, Relaxed);
    let mut all_rounds = 0;
    for (bot, name) in bots.into_iter().zip(BOTS) {
        let (rounds, bids) = bot.await.unwrap();
        assert!(bids > 0);
        all_rounds += rounds;
        let diary =
            backend.ask(json!({"type": "service", "service": format!("diary/{name}")})).await;
        assert_eq!(diary["data"], json!({"entries": rounds, "last": "upgraded"}));
    }
    store.order("speed 1000");
    backend
        .wait_for(json!({"type": "service", "service": "auction/A"}), |it| it["data"] == json!([]))
        .await;
    let player = |name: &str| json!({"type": "player", "player": name});
    backend.wait_for(player("hunter"), |it| it["credits"] == CREDITS + REWARD).await;
    for name in BOTS {
        backend.wait_for(player(name), |it| it["offers"] == json!([])).await;
    }
    store.order("speed 1");
    let mut credits = 0;
    let mut ore = 0;
    for name in BOTS {
        let account = backend.account(name).await;
        credits += account["credits"].as_u64().unwrap();
        ore += account["stored"][0]["units"].as_u64().unwrap();
    }
    assert_eq!((credits + all_rounds, ore), (3 * CREDITS, 3 * ORE));

    for it in shards {
        assert_eq!(it.process.stop("TERM").status, Some(0));
    }
    // Only a world that has stopped has a status that is not behind it.
    let seconds = store.status()["tick"].as_u64().unwrap() / 30 + 60;
    let run = store.run(&format!("run town.toml --for {seconds}s --json")).json();
    assert!(run["audit"]["ok"] == true && run["counts"]["service_failures"] == 0, "{run}");
    assert_eq!(sandbox.json(&format!("replay {}", store.name))["digest"], run["digest"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_service_that_hangs_is_named_and_the_galaxy_goes_on_without_it() {
    let sandbox = Sandbox::faulty();
    sandbox.write_map("A-B B-C C-D");
    sandbox.write("town.toml", format!("{TOWN}\nservices.top.code = 'spinning'"));
    sandbox.write("spin", "");
    let served = Served::start(&sandbox, "town.toml --threads 1 --watchdog 1s");
    let backend = served.backend().await;
    backend.must(new_player("ada")).await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let mut account = ada.watch(json!({"type": "account"}));
    let stuck = tokio::spawn(async move { ada.must(call("top", json!({"type": "spin"}))).await });
    served.process.wait_to_hear("the service `top` does not end its turn");
    backend.must(json!({"type": "grant_credits", "player": "ada", "credits": 7, "key": "k"})).await;
    account.until(|it| it.all()[0]["account"]["credits"] == 1007).await;
    assert!(!stuck.is_finished());

    std::fs::remove_file(sandbox.path("spin")).unwrap();
    sandbox.store("orrery.db").order("release top");
    stuck.await.unwrap();
    assert_eq!(served.process.stop("TERM").status, Some(0));
    sandbox.json("replay orrery.db");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_view_that_hangs_is_named_and_its_service_goes_on_without_views() {
    let sandbox = Sandbox::faulty();
    sandbox.write_map("A-B B-C C-D");
    sandbox.write("town.toml", format!("{TOWN}\nservices.top.code = 'spinning'"));
    let served = Served::start(&sandbox, "town.toml --threads 1 --watchdog 1s");
    let backend = served.backend().await;
    backend.must(new_player("ada")).await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let mut account = ada.watch(json!({"type": "account"}));
    let view = json!({"type": "service", "service": "top"});
    ada.ask(view.clone()).await;

    sandbox.write("spin_in_view", "");
    assert_eq!(ada.try_ask(view).await, Err(Code::ServiceFailed));
    served.process.wait_to_hear("the view of the service `top` does not return");
    ada.must(call("top", json!({"type": "spin"}))).await;
    backend.must(json!({"type": "grant_credits", "player": "ada", "credits": 7, "key": "k"})).await;
    account.until(|it| it.all()[0]["account"]["credits"] == 1007).await;
    served.close(&sandbox, "town.toml");
}
