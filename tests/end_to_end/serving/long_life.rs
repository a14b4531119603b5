//! What must not pile up, or run out, in a world that is served for years.

use orrery_kernel::{Logged, Tick};
use orrery_model::{Event, GalaxyProtocol};
use orrery_store::{Append, Candidacy, Head, Store, StoreRequest, events_of, pack_events};
use orrery_testing::Postgres;

use super::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn deleted_players_and_guests_who_have_left_leave_no_actor_behind() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    let guest = |name| json!({"type": "create_guest", "player": name, "faction": "Azure"});
    let deleted = backend.must(new_player("deleted")).await["id"].take();
    let absent = backend.must(guest("absent")).await["id"].take();
    let present = backend.must(guest("present")).await["id"].take();
    backend.must(new_player("regular")).await;
    for player in ["deleted", "absent"] {
        backend.spawn(player, "hauler", "A").await;
    }
    let _socket = served.socket(Role::Pilot, "present").await;
    backend.must(json!({"type": "delete_player", "player": "deleted"})).await;
    backend
        .wait_for(json!({"type": "player", "player": "present"}), |it| it["presence"] == "present")
        .await;

    let store = sandbox.store("orrery.db");
    store.order("speed 3000");
    backend
        .wait_for(json!({"type": "players"}), |it| it["players"] == json!(["present", "regular"]))
        .await;
    let emptied = backend
        .wait_for(json!({"type": "system", "zone": "A"}), |it| it["ships"] == json!([]))
        .await;
    let settled = emptied["tick"].as_u64().unwrap() + 3000;
    store.wait_for("that is stored", |it| it["events"]["until_tick"].as_u64() > Some(settled));
    store.order("pause");
    let exists =
        |id: Value| store.ctl(&format!("export {}", id.as_str().unwrap())).status == Some(0);
    assert_eq!([deleted, absent, present].map(exists), [false, false, true]);
    store.order("resume");
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn metadata_is_spread_over_the_partitions_of_a_checkpoint() {
    const COUNT: usize = 300;
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    // Random, so that it does not compress.
    let value = || {
        String::from_iter(
            (0..30).flat_map(|_| orrery_gateway::random_key()).map(|it| format!("{it:02x}")),
        )
    };
    let set = |entity: usize| {
        backend
            .must(json!({"type": "set_metadata", "entity": entity.to_string(), "value": value()}))
    };
    futures_util::future::join_all((0..COUNT).map(set)).await;
    served.process.stop("TERM");

    let store = sandbox.store("orrery.db");
    let mut connection = store.location().connect(PATIENCE).unwrap();
    let all = Vec::from_iter(0..orrery_kernel::PARTITIONS);
    let parts = connection.history().unwrap().parts(store.newest_checkpoint(), &all).unwrap();
    let sizes = Vec::from_iter(parts.iter().map(|part| part.0.len()));
    assert!(
        sizes.iter().sum::<usize>() > COUNT * 900 && sizes.iter().all(|&it| it < COUNT * 200),
        "{sizes:?}"
    );
}

fn stored_events(store: &mut Store) -> Vec<Logged<Event>> {
    let mut history = store.history().unwrap();
    let mut events = Vec::new();
    let mut from = Tick(0);
    while let Some(block) = history.blocks(from).unwrap().first() {
        events.extend(events_of::<GalaxyProtocol>(block).unwrap());
        from = block.until;
    }
    events
}

/// It writes the events in the small blocks of a world that is served, without waiting for the clock.
#[test]
fn a_served_event_log_takes_under_15_bytes_an_event_in_postgres() {
    const BLOCK_TICKS: u64 = 8;
    const TICKS: u64 = 40 * 60 * 30;
    let Some(postgres) = Postgres::start() else { return };
    postgres.set("fsync", "off");
    let sandbox = Sandbox::new();
    sandbox.json("run frontier --set live=0 --for 40m --store source.db");
    let events =
        stored_events(&mut sandbox.store("source.db").location().connect(PATIENCE).unwrap());

    let target = sandbox.store(&postgres.database("years"));
    target.run("run frontier --set live=0 --for 0s --json").json();
    let mut store = target.location().connect(PATIENCE).unwrap();
    let view = store.view().unwrap();
    let candidacy =
        Candidacy { after: view.lease.epoch, build: view.lease.build, ..Candidacy::default() };
    store.execute(&StoreRequest::BeginEpoch(candidacy)).unwrap();
    let epoch = view.lease.epoch + 1;
    let head = Head { appends: view.head.appends + 1, ..view.head };
    store
        .execute(&StoreRequest::Append(Append {
            epoch,
            head,
            is_served: true,
            ..Append::default()
        }))
        .unwrap();
    let before = |tick: Tick| events.partition_point(|logged| logged.tick < tick);
    for from in (0..TICKS).step_by(BLOCK_TICKS as usize).map(Tick) {
        let until = from.after(BLOCK_TICKS);
        let block = pack_events(from, until, &events[before(from)..before(until)]);
        store.execute(&StoreRequest::StoreEvents { epoch, block }).unwrap();
    }

    assert!(stored_events(&mut store) == events);
    // Autovacuum would let new rows take the room of those that were merged.
    postgres.sql("years", "VACUUM FULL orrery_chronology");
    let bytes = target.status()["events"]["bytes"].as_u64().unwrap() as usize;
    assert!(
        events.len() > 10_000 && bytes < 15 * events.len(),
        "{bytes} bytes for {} events",
        events.len()
    );
}
