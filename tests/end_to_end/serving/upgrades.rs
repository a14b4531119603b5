//! New content and new secrets, while clients play.

use orrery_testing::Postgres;

use super::flight::{Flight, flight_town};
use super::*;
use crate::support::{StoreUnderTest, wait_until};

fn stand_by(store: &StoreUnderTest<'_>, options: &str) -> Served {
    let served =
        Served::start(store.sandbox, &format!("town.toml {options} --store {}", store.name));
    wait_until("it is ready", || served.raw("GET /readyz", "", "").0 == 200);
    served
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_pilot_flies_on_through_new_prices_a_new_peer_secret_and_the_way_back() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = flight_town();
    let store = sandbox.store(&postgres.database("upgrades"));
    let free = || orrery_gateway::reserve(([127, 0, 0, 1], 0).into()).unwrap().address;
    let addresses = [(); 4].map(|()| free());
    let start = |at: usize, more: &str| {
        let usual = "--threads 1 --retain 1h --outage off --upgrade";
        stand_by(&store, &format!("{usual} --listen {} {more}", addresses[at]))
    };
    let mut shards = [0, 1].map(|at| start(at, ""));
    store.wait_for_team(2);
    let flight = Flight::begin(&addresses, &shards[0].certificate).await;
    let mut prices = Vec::new();
    let rounds = [
        ([2, 3], "--set catalog.goods.ore.price=300".to_owned()),
        ([0, 1], format!("--set catalog.goods.ore.price=300 --peer-secret {}", "p".repeat(32))),
        ([2, 3], String::new()),
    ];
    for (places, options) in rounds {
        flight.wait();
        let before = store.status();
        let new = places.map(|at| start(at, &options));
        assert_eq!(store.status()["shards"][3]["role"], "waiting for a seal");
        for old in std::mem::replace(&mut shards, new) {
            assert_eq!(old.process.stop("TERM").status, Some(0));
        }
        store.wait_for_epoch_after(&before);
        store.wait_for_team(2);
        let market = shards[0].http(&token(Role::Operator, "o"), "systems/A/market", None).1;
        let wares = market["stations"][0]["wares"].as_array().unwrap();
        let ore = wares.iter().find(|it| it["good"] == "ore").unwrap();
        prices.push(ore["ask"].as_f64().unwrap() > 100.0);
    }
    assert_eq!(prices, [true, true, false]);
    let landed = flight.land().await;
    for it in shards {
        assert_eq!(it.process.stop("TERM").status, Some(0));
    }
    assert_ne!(sandbox.json(&format!("replay {}", store.name))["from_tick"], 0);
    landed.assert_never_contradicted(&store);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn what_comes_into_use_while_new_content_waits_is_not_lost() {
    let Some(postgres) = Postgres::start() else { return };
    let sandbox = town();
    let store = sandbox.store(&postgres.database("late"));
    let old = stand_by(&store, "");
    let refit = "--upgrade --set catalog.designs.interceptor.fittings.0.item=flak_cannon";
    let new = stand_by(&store, refit);
    old.backend().await.enrol("ada", "Azure", "interceptor", "D").await;
    old.process.stop("TERM");
    new.process.wait().assert_failed(2, &["`interceptor` is in use"]);
    let back = stand_by(&store, "");
    assert_eq!(back.backend().await.account("ada").await["ships"][0]["design"], "interceptor");
}

#[test]
fn a_second_secret_lets_tokens_outlive_a_change_of_secret() {
    let sandbox = town();
    let second = "another-secret-that-is-long-enough-too";
    let served = Served::start(&sandbox, &format!("town.toml --second-secret {second}"));
    let status = |secret| {
        served.http(&TokenKeys::new(secret).sign(Role::Observer, "o", PATIENCE), "status", None).0
    };
    assert_eq!([SECRET, second, "neither"].map(status), [200, 200, 401]);
    sandbox.run("serve town.toml --peer-secret short").assert_failed(2, &["--peer-secret", "32"]);
}
