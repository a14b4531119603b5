//! Pace, dilation and watching change no result.

use super::*;
use crate::support::SMALL;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn watching_everything_at_any_pace_changes_no_digest() {
    let sandbox = Sandbox::new();
    let served = Served::start(
        &sandbox,
        &format!("{SMALL} --for 2m --json --no-dilation --shards 2 --threads 1"),
    );
    let observer = served.connect(Role::Observer, "eye").await;
    let operator = token(Role::Operator, "backend");
    let clock = |change: Value| assert_eq!(served.http(&operator, "clock", change).0, 200);
    clock(json!({"type": "pause"}));
    let systems = observer.ask(json!({"type": "systems"})).await["systems"].take();
    let mut watching = tokio::task::JoinSet::new();
    let mut seen = 0;
    for zone in systems.as_array().unwrap().iter().map(|it| &it["name"]) {
        let ships = observer.ask(json!({"type": "system", "zone": zone})).await["ships"].take();
        observer.ask(json!({"type": "market", "zone": zone})).await;
        let inside = ships.get(0).map(|it| json!({"type": "ship", "zone": zone, "ship": it["id"]}));
        for topic in inside.into_iter().chain([json!({"type": "zone", "zone": zone})]) {
            let mut watcher = observer.watch(topic);
            seen += watcher.until(|_| true).await.all().len();
            watching.spawn(async move { while watcher.feed.next().await.is_ok() {} });
        }
    }
    let here = json!({"type": "system", "zone": systems[0]["name"]});
    let paused = observer.ask(here.clone()).await["tick"].as_u64().unwrap();
    clock(json!({"type": "step", "ticks": 7}));
    assert_eq!(
        observer.wait_for(here, |it| it["tick"].as_u64() >= Some(paused + 7)).await["tick"],
        paused + 7
    );
    clock(json!({"type": "speed", "factor": 30}));
    clock(json!({"type": "resume"}));
    assert!(seen > 300);
    assert_eq!(
        served.process.wait().json()["digest"],
        sandbox.json(&format!("run {SMALL} --for 2m"))["digest"]
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_dilated_zone_steps_on_fewer_ticks_takes_commands_and_replays() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --speed 3 --no-dilation");
    let backend = served.backend().await;
    let ships = [
        backend.enrol("ada", "Azure", "fighter", "A").await,
        backend.spawn("ada", "fighter", "C").await,
    ];
    let ada = served.connect(Role::Pilot, "ada").await;
    ada.take_the_helm(&ships[0]).await;
    sandbox.store("orrery.db").order("dilate A 4 --for 20s");
    for (ship, factor) in ships.iter().zip([4, 1]) {
        let mut watcher = ada.watch(json!({"type": "surroundings", "ship": ship}));
        let clocks =
            |it: &Watcher| (it.tick() as f64, it.view.as_ref().unwrap().seconds.unwrap() * 30.0);
        let before = clocks(watcher.until(|it| it.view.as_ref().unwrap().dilation == factor).await);
        let sequence =
            ada.must(act(ship, json!({"type": "turn", "rate": 1}))).await["sequence"].take();
        let after = clocks(
            watcher
                .until(|it| {
                    it.tick() as f64 > before.0 + 80.0
                        && sequence == it.view.as_ref().unwrap().applied
                })
                .await,
        );
        assert!(
            ((after.0 - before.0) / f64::from(factor) - (after.1 - before.1)).abs() <= 2.0,
            "{before:?} {after:?}"
        );
    }
    ada.watch(json!({"type": "zone", "zone": "A"}))
        .until(|it| it.view.as_ref().unwrap().dilation == 1)
        .await;
    served.close(&sandbox, "town.toml");
}
