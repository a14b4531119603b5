//! Shards are real processes, and a run never outlives or waits for ever on one.

use crate::support::{Running, Sandbox, is_alive, signal, wait_until};

/// Three shards that are busy exchanging mail.
fn start_long_run(sandbox: &Sandbox) -> (Running, Vec<u32>) {
    let run =
        sandbox.start("run frontier --set zones=20 --for 100d --shards 3 --events events.jsonl");
    wait_until("events are written", || {
        sandbox.path("events.jsonl").metadata().is_ok_and(|it| it.len() > 0)
    });
    let shards = run.children();
    assert_eq!(shards.len(), 3);
    (run, shards)
}

#[test]
fn shards_end_with_their_parent() {
    for name in ["KILL", "TERM"] {
        let sandbox = Sandbox::new();
        let (run, shards) = start_long_run(&sandbox);
        signal(run.pid(), name);
        wait_until("the shards end", || !shards.iter().any(|&pid| is_alive(pid)));
    }
}

#[test]
fn without_a_store_a_shards_death_ends_the_run() {
    let sandbox = Sandbox::new();
    let (run, shards) = start_long_run(&sandbox);
    signal(shards[1], "KILL");
    run.wait().assert_failed(3, &[&format!("(process {}) ended", shards[1]), "SIGKILL"]);
    assert!(!shards.iter().any(|&pid| is_alive(pid)));
}

#[test]
fn without_a_store_an_actors_panic_ends_the_run() {
    for shards in [1, 2] {
        let ended = Sandbox::faulty()
            .run(&format!("run duel --set factions.1.brain=panicky --shards {shards}"));
        ended.assert_failed(
            1,
            &["error: actor 1 panicked at tick 59: brain `panicky`: lost its nerve"],
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_events_file_on_a_full_disk_ends_the_run() {
    let ended = Sandbox::new().run("run traffic --shards 2 --events /dev/full");
    ended.assert_failed(3, &["cannot write the events", "No space left"]);
}
