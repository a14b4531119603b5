//! The built-in game, `haven`: its rules, and its first five minutes in a browser.

use orrery_testing::{output_of, tcp_proxy};

use super::outsiders::{MARKUP, python};
use super::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_ship_that_is_replaced_for_nothing_is_worth_nothing() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "haven --speed 10");
    let ada = served.connect(Role::Pilot, "ada").await;
    let player = json!({"type": "player", "player": "ada"});
    let ship =
        ada.wait_for(player.clone(), |it| it["ships"] != json!([])).await["ships"][0]["ship"]
            .take();
    let mut events = ada.watch(json!({"type": "events", "cursor": "0"}));
    // By then the ship has detected the raiders. Its autopilot must not go off and earn the quest's reward.
    ada.wait_for(json!({"type": "status"}), |it| it["tick"].as_u64() > Some(900)).await;
    ada.must(json!({"type": "dock", "ship": ship, "station": "0"})).await;
    assert_eq!(events.event("order_ended").await["failure"], Value::Null);
    assert_eq!(ada.must(json!({"type": "sell_ship", "ship": ship})).await["credits"], 0);
    let is_replaced =
        |it: &Value| it["ships"][0]["ship"].is_string() && it["ships"][0]["ship"] != ship;
    let account = ada.wait_for(player, is_replaced).await;
    assert_eq!((&account["credits"], &account["stored"]), (&json!(1000), &json!([])));
    let gift = json!({"type": "give_ship", "to": "ada", "ship": account["ships"][0]["ship"]});
    assert_eq!(ada.reason(gift).await, "disabled");
    served.close(&sandbox, "haven");
}

#[test]
fn the_raiders_wait_at_their_posts() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "my.toml",
        "extends = 'haven'
        timeline = [
            { at = '0s', command = { type = 'create_player', player = 'ada', faction = 'Concord' } },
            { at = '1s', command = { type = 'deploy_ship', zone = 'Haven', design = 'cadet', player = 'ada', position = [1200, 0] } },
        ]",
    );
    assert_eq!(sandbox.json("run my.toml --for 3m")["counts"]["shots"], 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "takes five minutes: .ci/full clients"]
async fn a_browser_plays_the_first_five_minutes_over_a_slow_network() {
    let Some(mut browser) = python("playwright", "tests/browser/play.py") else { return };
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "haven");
    let proxy = tcp_proxy(served.address, Duration::from_millis(150)).await;
    let _neighbour = served.connect(Role::Pilot, &format!("B{MARKUP}")).await;
    let link = format!("http://{proxy}/#token={}", token(Role::Pilot, MARKUP));
    let seen: Value = output_of(browser.arg(link)).parse().unwrap();
    let deeds = [
        "fight",
        "loot",
        "dock",
        "sell",
        "refit",
        "take_job",
        "travel",
        "haul",
        "buy_ship",
        "die",
        "come_back",
    ];
    assert_eq!(seen["deeds"], json!(deeds));
    assert_eq!((&seen["trouble"], &seen["images"]), (&json!([]), &json!(0)));
    assert_eq!(seen["names"], json!([MARKUP, format!("B{MARKUP}")]));
    served.close(&sandbox, "haven");
}
