//! The container image, under Docker and Compose. `.ci/full` builds the images and runs these.

use std::process::Command;

use orrery_testing::{Postgres, output_of};

use super::flight::{Flight, flight_town};
use super::*;
use crate::support::{project_root, wait_until};

pub const IMAGE: &str = "orrery:test";
/// Another build: the example with one more behaviour.
pub const NEXT_IMAGE: &str = "orrery:test-next";
const NETWORK: &str = "orrery-containers";
const HOST: &str = "10.232.0.1";

#[track_caller]
fn docker(arguments: &str) -> String {
    output_of(Command::new("docker").args(arguments.split_whitespace()))
}

/// Removes its network and the containers on it when dropped.
struct Harbour;

impl Drop for Harbour {
    fn drop(&mut self) {
        for container in docker(&format!("ps -aq --filter network={NETWORK}")).lines() {
            if std::thread::panicking() {
                let _ = Command::new("docker").args(["logs", container]).status();
            }
            docker(&format!("rm -f {container}"));
        }
        docker(&format!("network rm {NETWORK}"));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs Docker and the images; .ci/full runs it"]
async fn containers_scale_and_upgrade_while_a_client_plays() {
    docker(&format!("network create --internal --subnet 10.232.0.0/24 --gateway {HOST} {NETWORK}"));
    let _harbour = Harbour;
    let postgres = Postgres::start_on(HOST, &[]).unwrap();
    let sandbox = flight_town();
    let store = sandbox.store(&postgres.database("containers"));
    output_of(Command::new("chmod").arg("a+rx").arg(sandbox.path("")));
    let url = store.name.split('?').next().unwrap();
    let content = sandbox.path("");
    let usual = format!(
        "--network {NETWORK} --read-only --cap-drop ALL -v {}:/content:ro -w /content \
         -e ORRERY_STORE={url} -e ORRERY_SECRET={SECRET} -e ORRERY_LISTEN=0.0.0.0:7700",
        content.display()
    );
    let addresses = [10, 11, 12, 13, 14].map(|it| SocketAddr::from(([10, 232, 0, it], 7700)));
    let start = |at: usize, image: &str, more: &str| {
        let serve = "serve town.toml --threads 1 --retain 1h --outage off --upgrade";
        let container =
            docker(&format!("run -d --ip {} {usual} {image} {serve} {more}", addresses[at].ip()));
        wait_until("it listens", || TcpStream::connect(addresses[at]).is_ok());
        container
    };
    let stop = |container: &str| {
        docker(&format!("stop -t 40 {container}"));
        assert_eq!(docker(&format!("wait {container}")), "0");
    };

    let first = start(0, IMAGE, "");
    store.wait_for_team(1);
    let flight = Flight::begin(&addresses, &store.order("certificate")).await;
    flight.wait();
    let old = [1, 2].map(|at| start(at, IMAGE, ""));
    store.wait_for_team(3);
    flight.wait();
    stop(&first);
    let before = store.wait_for_team(2);
    assert_eq!(before["epoch"], 1, "scaling replays nothing");
    flight.wait();

    let dearer = "--set catalog.goods.ore.price=9";
    let rehearsal =
        docker(&format!("run --rm {usual} {NEXT_IMAGE} serve town.toml {dearer} --dry-run"));
    assert!(
        rehearsal.contains("build.registry") && rehearsal.contains("ore.price goes from 3 to 9")
    );
    let new = [3, 4].map(|at| start(at, NEXT_IMAGE, dearer));
    store.wait_for("they wait", |it| it["shards"][3]["role"] == "waiting for a seal");
    for container in &old {
        stop(container);
        flight.wait();
    }
    assert_eq!(store.wait_for_team(2)["epoch"], 2);
    store.order("checkpoint");
    let landed = flight.land().await;
    for it in new.iter() {
        stop(it);
    }

    let log = Command::new("docker").args(["logs", &old[1]]).output().unwrap().stderr;
    let seal = str::from_utf8(&log).unwrap().split_once("sealed at tick ").unwrap().1.trim();
    let replay = docker(&format!("run --rm {usual} {NEXT_IMAGE} replay {url} --json"));
    let replay: Value = serde_json::from_str(&replay).unwrap();
    assert_eq!(replay["from_tick"].to_string(), seal);
    assert!(replay["checkpoints"].as_u64() >= Some(2));
    landed.assert_never_contradicted(&store);
}

/// Takes its project down when dropped.
struct Compose;

impl Compose {
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let mut compose = Command::new("docker-compose");
        compose.args("-p orrery-test -f deploy/compose.yaml -f tests/compose.yaml".split(' '));
        compose.args(arguments.split(' ')).env("ORRERY_IMAGE", IMAGE);
        compose.env("POSTGRES_UID", output_of(Command::new("id").args(["-u", "postgres"])));
        output_of(compose.current_dir(project_root()))
    }
}

impl Drop for Compose {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.run("logs"));
        }
        self.run("down --volumes");
    }
}

#[test]
#[ignore = "needs Docker and the images; .ci/full runs it"]
fn the_compose_file_brings_up_a_cluster() {
    let compose = Compose;
    for (option, shards) in [("", 3), (" --scale shard=2", 2)] {
        compose.run(&format!("up -d{option}"));
        wait_until("they listen", || {
            compose.run("logs shard").matches("listening on").count() == shards
        });
        wait_until("they work", || {
            let status = compose.run("exec -T shard orrery ctl status");
            status.contains(": running") && status.matches("working").count() == shards
        });
    }
    let token = compose.run("exec -T shard orrery ctl token");
    let address = compose.run("port shard 7700").parse().unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    assert_eq!(runtime.block_on(Socket::greet(address, &token, "test")).1["type"], "welcome");
    assert!(!compose.run("logs shard").contains("token="), "no token is logged");
}
