//! Clients of a served galaxy: many pilots, an overloaded zone, and a client that stops reading.

mod pilots;
pub mod server;

use std::time::Duration;

use orrery_benches::recording::{STURDY_FIGHTER, sturdy_fighter};
use orrery_testing::{Postgres, Socket};
use pilots::{Fleet, Report, Temper};
use serde_json::json;
pub use server::{SECRET, Seat, Server};

const WORLD: &str = "frontier --set live=0";
const MEASURED: Duration = Duration::from_secs(20);

/// Gives it the path of a new store.
pub fn run(measure: impl AsyncFnOnce(&str)) {
    rlimit::increase_nofile_limit(8192).expect("there are enough descriptors");
    let folder = tempfile::tempdir().expect("there is room");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let store = folder.path().join("world.db").display().to_string();
    runtime.expect("it starts").block_on(measure(&store));
}

pub fn pilots() {
    for zones in [5, 50, 50] {
        run(async |store| fly(zones, Server::start(WORLD, store).await).await);
    }
}

pub fn cluster() {
    let postgres = Postgres::start().expect("the benchmark needs PostgreSQL");
    let world = format!("{WORLD} --shards 3");
    for zones in [50, 25] {
        let store = postgres.database(&format!("cluster_{zones}"));
        run(async |_| fly(zones, Server::start(&world, &store).await).await);
    }
}

/// `PILOTS` may list other numbers of pilots to try.
pub fn battle() {
    let counts = std::env::var("PILOTS").unwrap_or("200,300,400,1000".into());
    for pilots in counts.split(',').map(|it| it.parse().expect("PILOTS lists numbers")) {
        run(async |store| {
            let server = Server::start_with(
                "battle --set ships=5000 --no-dilation",
                &sturdy_fighter(),
                store,
            )
            .await;
            let seat = |number: usize| Seat {
                zone: 0,
                faction: ["Azure", "Crimson"][number % 2],
                design: STURDY_FIGHTER,
            };
            let fleet =
                Fleet::launch(&server, (0..pilots).map(seat).collect(), Temper::Fighting).await;
            println!(
                "{pilots} pilots in a battle of 5,000: {}",
                fleet.measure(&server, MEASURED).await
            );
        });
    }
}

pub fn dilation() {
    for option in ["", "--no-dilation"] {
        run(async |store| beside_a_battle(option, store).await);
    }
}

pub fn stalled() {
    run(beside_stalled_watchers);
}

async fn fly(zones: usize, server: Server) {
    let fleet = Fleet::at_peace(&server, 0..zones, 20).await;
    println!("20 pilots in each of {zones} zones: {}", fleet.measure(&server, MEASURED).await);
    println!("  the server holds {:.0} MB", server.resident_mb());
}

async fn beside_a_battle(option: &str, store: &str) {
    let factions =
        "--set factions=[{name='Azure'},{name='Crimson'},{name='Gilt'},{name='Verdant'}]";
    let server = Server::start(
        &format!("battle --set ships=20000 --set galaxy.zones=20 {factions} --threads 2 {option}"),
        store,
    )
    .await;
    let battle = server.busiest_zone().await;
    let mut socket = Socket::greet(server.address, &server.token, "watcher").await.0;
    let first = if battle < 10 { 10 } else { 0 };
    let fleet = Fleet::at_peace(&server, first..first + 10, 2).await;
    // For the balancer to give the battle a worker of its own.
    tokio::time::sleep(Duration::from_secs(8)).await;
    let report = fleet.measure(&server, MEASURED).await;
    socket.send(json!({"type": "subscribe", "id": 1, "topic": {"type": "zone", "zone": server.zones[battle]}})).await;
    let dilation = &socket.next_of("view").await["dilation"];
    println!(
        "20 pilots in 10 zones, beside a battle of 20,000 {option}: {report}\n  the battle steps on one tick in {dilation}"
    );
}

async fn beside_stalled_watchers(store: &str) {
    const STALLED: usize = 100;
    let server =
        Server::start("frontier --set battle.zones=1 --set battle.ships=500 --set live=0", store)
            .await;
    let battle = server.busiest_zone().await;
    let first = if battle < 10 { 10 } else { 0 };
    let fleet = Fleet::at_peace(&server, first..first + 10, 10).await;
    let before: Report = fleet.measure(&server, MEASURED / 2).await;
    let before_mb = server.resident_mb();
    let mut sockets = Vec::new();
    for _ in 0..STALLED {
        let (mut socket, _) = Socket::greet(server.address, &server.token, "stalled").await;
        socket.send(json!({"type": "subscribe", "id": 1, "topic": {"type": "zone", "zone": server.zones[battle]}})).await;
        sockets.push(socket);
    }
    tokio::time::sleep(Duration::from_secs(3)).await;
    let early_mb = server.resident_mb();
    let after = fleet.measure(&server, MEASURED).await;
    println!(
        "100 pilots: {before}\nwith {STALLED} watchers of a battle that have stopped reading: {after}"
    );
    println!(
        "  the server holds {before_mb:.0} MB before, {early_mb:.0} MB 3 s after they stop, and {:.0} MB 20 s later",
        server.resident_mb()
    );
}
