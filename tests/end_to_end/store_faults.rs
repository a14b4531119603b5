//! Stores that are damaged, full, or not ours to open.

use std::process::{Command, Stdio};

use orrery_store::{Lease, Packed, SHARED_PART, Table};
use orrery_testing::{Postgres, free_port, has_program, is_root, output_of, skip};

use crate::support::{Running, SMALL, Sandbox, StoreUnderTest, signal};

type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;

/// With checkpoints at ticks 1800 and 3600.
fn two_minutes_in<'s>(sandbox: &'s Sandbox, name: &str) -> StoreUnderTest<'s> {
    let store = sandbox.store(name);
    for length in ["1m", "2m"] {
        store.run(&format!("run {SMALL} --for {length} --json")).json();
    }
    store
}

#[test]
fn a_damaged_checkpoint_is_noticed_and_the_one_before_it_is_used() {
    let sandbox = Sandbox::new();
    let scenario = format!("{SMALL} --for 4m");
    let truncate: Damage = |bytes| Some(bytes[..bytes.len() / 2].to_vec());
    let flip: Damage = |mut bytes| {
        *bytes.last_mut()? ^= 1;
        Some(bytes)
    };
    for (part, damage) in [(3, truncate), (SHARED_PART as u64, flip), (700, |_| None)] {
        let store = two_minutes_in(&sandbox, &format!("{part}.db"));
        store.tamper(Table::Parts, (store.newest_checkpoint(), part), damage);
        sandbox
            .run(&format!("replay {part}.db"))
            .assert_failed(1, &["damaged", "checkpoint at tick 3600"]);
        let ended = store.run(&format!("run {scenario} --shards 2 --events events.jsonl --json"));
        sandbox.assert_undisturbed(&ended, &scenario);
        assert!(
            ended.stderr.contains("a checkpoint cannot be used")
                && ended.json()["resumed_from_tick"] == 1800
        );
        assert_eq!(sandbox.json(&format!("replay {part}.db"))["digest"], ended.json()["digest"]);
    }
}

#[test]
fn a_destroyed_page_of_the_file_costs_only_its_checkpoint() {
    const PAGE: usize = 16_384;
    let sandbox = Sandbox::new();
    let scenario = format!("{SMALL} --for 5m");
    let store = two_minutes_in(&sandbox, "world.db");
    let read_part = |number| {
        let mut part = Vec::new();
        store.tamper(Table::Parts, (store.newest_checkpoint(), number), |row| {
            Some(row).inspect(|row| part = row.clone())
        });
        part
    };
    // The older checkpoint has some parts that are the same, and its pages must be spared.
    let parts = Vec::from_iter((500..510).map(read_part));
    let mut file = std::fs::read(sandbox.path("world.db")).unwrap();
    let places =
        |part: &Vec<u8>| Vec::from_iter((0..file.len()).filter(|&at| file[at..].starts_with(part)));
    let place = parts.iter().map(places).find(|places| places.len() == 1).unwrap()[0];
    file[place / PAGE * PAGE..][..PAGE].fill(0xaa);
    sandbox.write("world.db", file);
    assert_eq!(
        store.run(&format!("run {SMALL} --for 3m --json")).json()["resumed_from_tick"],
        1800
    );
    sandbox.assert_undisturbed(
        &store.run(&format!("run {scenario} --events events.jsonl --json")),
        &scenario,
    );
    store.order("backup sound.db");
}

#[test]
fn with_both_checkpoints_damaged_the_run_says_so() {
    let sandbox = Sandbox::new();
    let store = two_minutes_in(&sandbox, "world.db");
    for checkpoint in [0, store.newest_checkpoint()] {
        store.tamper(Table::Parts, (checkpoint, 0), |_| Some(vec![]));
    }
    store
        .run(&format!("run {SMALL}"))
        .assert_failed(3, &["world.db: the store is damaged: no checkpoint can be read"]);
}

#[track_caller]
fn check_refused(store: &StoreUnderTest<'_>, commands: &[&str], phrases: &[&str]) {
    let folder = || {
        let entries =
            std::fs::read_dir(store.sandbox.path("")).unwrap().map(|it| it.unwrap().path());
        // SQLite's index of its log is rebuilt by every reader, and holds nothing of its own.
        let files = entries.filter(|path| !path.to_str().unwrap().ends_with("-shm"));
        std::collections::BTreeMap::from_iter(
            files.map(|path| (path.clone(), std::fs::read(path).unwrap())),
        )
    };
    let before = folder();
    for command in commands {
        store.run(command).assert_failed(2, &[phrases, &["\nfix: "]].concat());
        assert!(folder() == before, "`{command}` changed a file");
    }
}

#[test]
fn a_newer_format_is_refused_and_left_untouched() {
    let sandbox = Sandbox::new();
    let store = two_minutes_in(&sandbox, "world.db");
    store.tamper(Table::World, (0, 0), |_| Some(b"99".to_vec()));
    let commands =
        [&format!("run {SMALL}"), &format!("serve {SMALL}"), "ctl status", "ctl backup copy.db"];
    check_refused(&store, &commands, &["world.db: the store is in format 99", "newer release"]);
}

#[test]
fn another_worlds_store_is_refused_and_left_untouched() {
    let sandbox = Sandbox::new();
    let store = sandbox.store("world.db");
    // Killed, so that SQLite's log is there to be left alone too.
    let serve = store.start(&format!("serve {SMALL}"));
    store.wait_for_team(1);
    serve.stop("KILL");
    sandbox.write("events.jsonl", "kept");
    check_refused(
        &store,
        &[&format!("run {SMALL} --seed 2 --events events.jsonl")],
        &["another world", "`seed` is 1, not 2"],
    );
    check_refused(
        &store,
        &["run traffic", "serve duel"],
        &["belongs to another world, of `frontier`"],
    );
    let same_world = format!("run {SMALL} --set galaxy.hop=30s --for 1m --json");
    assert_eq!(store.run(&same_world).json()["tick"], 1800);
}

#[test]
fn what_is_not_a_store_is_refused_and_left_untouched() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "Things to do before the launch\n".repeat(100));
    check_refused(
        &sandbox.store("notes.txt"),
        &["run duel", "ctl status"],
        &["notes.txt: the file is not an Orrery store"],
    );
    check_refused(&sandbox.store("nowhere/world.db"), &["run duel"], &["cannot open the store"]);
    check_refused(&sandbox.store("absent.db"), &["ctl status"], &["there is no such store"]);
    check_refused(
        &sandbox.store("mysql://localhost/world"),
        &["run duel"],
        &["`mysql://` is not a kind of store"],
    );

    let closed_port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let ended =
        sandbox.store(&format!("postgres://me:hunter2@{closed_port}/world")).run("run duel");
    ended.assert_failed(
        3,
        &[&format!("postgres://{closed_port}/world: the store cannot be reached")],
    );
    assert!(!ended.stderr.contains("hunter2"));
}

#[test]
fn other_rules_open_a_sealed_store_but_an_unsealed_one_only_when_told_to() {
    let sandbox = Sandbox::new();
    let as_if_written_by_older_rules = |store: &StoreUnderTest<'_>| {
        store.tamper(Table::State, (0, 0), |row| {
            let mut lease: Lease = Packed(row).open().unwrap();
            lease.build.rules = 0;
            lease.build.release = "0.0.7".into();
            Some(Packed::of(&lease).0)
        });
    };
    let sealed = two_minutes_in(&sandbox, "sealed.db");
    let command = format!("run {SMALL} --for 3m --json");
    as_if_written_by_older_rules(&sealed);
    assert_eq!(sealed.run(&command).json()["resumed_from_tick"], 3600);

    let unsealed = sandbox.store("unsealed.db");
    let serve = unsealed.start(&format!("serve {SMALL}"));
    unsealed.wait_for_team(1);
    serve.stop("KILL");
    as_if_written_by_older_rules(&unsealed);
    check_refused(&unsealed, &[&command], &["not sealed", "orrery 0.0.7", "--open-unsealed"]);
    assert_eq!(unsealed.run(&format!("{command} --open-unsealed")).json()["tick"], 5400);
}

#[test]
fn a_full_disk_pauses_the_galaxy_and_says_so() {
    let can_mount =
        Command::new("unshare").args(["-m", "true"]).status().is_ok_and(|it| it.success());
    if !is_root() || !can_mount {
        return skip("a small disk takes root, to mount");
    }
    let sandbox = Sandbox::new();
    let scenario = "traffic --set zones=50 --set fleets=2000 --for 24h";
    std::fs::create_dir(sandbox.path("disk")).unwrap();
    // In a mount namespace of its own, so that the disk goes when the process does.
    let on_a_small_disk =
        ["unshare", "-m", "sh", "-c", "mount -t tmpfs -o size=4m tmpfs disk && exec \"$@\"", "sh"];
    let command = format!("run {scenario} --store disk/world.db --events events.jsonl --json");
    let run = crate::support::Running::of(sandbox.command_through(&on_a_small_disk, &command));
    run.wait_to_hear("the store's disk is full");
    std::thread::sleep(std::time::Duration::from_secs(3));
    assert!(
        run.log().contains("the galaxy pauses") && !run.log().contains("\nthe store works again")
    );
    let grow = ["mount", "-o", "remount,size=256m", sandbox.path("disk").to_str().unwrap()]
        .map(String::from);
    output_of(Command::new("nsenter").args(["-m", "-t", &run.pid().to_string()]).args(grow));
    let ended = run.wait();
    sandbox.assert_undisturbed(&ended, scenario);
    assert!(ended.stderr.contains("\nthe store works again") && ended.json()["recoveries"] == 0);
}

#[test]
fn a_pooler_may_give_each_transaction_another_connection() {
    let Some(postgres) = Postgres::start().filter(|_| has_program("pgbouncer")) else { return };
    let sandbox = Sandbox::new();
    let port = free_port();
    let direct = postgres.database("pooled");
    let server_port = direct.split([':', '/']).nth(4).unwrap();
    let config = format!(
        "[databases]\npooled = host=127.0.0.1 port={server_port} user=orrery\n[pgbouncer]\n\
         listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
         pool_mode = transaction\ndefault_pool_size = 6\nserver_round_robin = 1\nserver_tls_sslmode = require\n\
         ignore_startup_parameters = options\n"
    );
    sandbox.write("pooler.ini", config);
    let mut pooler = Command::new("pgbouncer");
    pooler.args(is_root().then_some("--user=postgres")).arg(sandbox.path("pooler.ini"));
    pooler.stdout(Stdio::piped()).stderr(Stdio::piped());
    let pooler = Running::of(pooler);
    pooler.wait_to_hear("process up");

    let store = sandbox.store(&format!("postgres://orrery@127.0.0.1:{port}/pooled"));
    sandbox
        .run(&format!("run duel --store {}?options=-csearch_path%3Dstaging", store.name))
        .assert_failed(2, &["a pooler may have dropped it"]);
    let scenario = format!("{SMALL} --for 5m");
    let serve = format!("serve {scenario} --threads 1 --outage off");
    let survivor = store.start(&format!("{serve} --events events.jsonl --json"));
    let frozen = store.start(&serve);
    let before = store.wait_for_team(2);
    signal(frozen.pid(), "STOP");
    store.wait_for_epoch_after(&before);
    signal(frozen.pid(), "CONT");
    store.wait_for_team(2);
    store.order("speed 1000000");
    sandbox.assert_undisturbed(&survivor.wait(), &scenario);
}
