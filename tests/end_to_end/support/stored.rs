//! A stored world, as an operator sees it.

use std::time::Duration;

use orrery_store::{Access, Head, Key, Location, Packed, Select, Table, Write};
use serde_json::Value;

use super::{Ended, Running, Sandbox, wait_until};

/// A galaxy with journeys, hauls and fights, that is quick to run.
pub const SMALL: &str = "frontier --set zones=16 --set ships=160 --set live=3 --set hop=30s";

pub struct StoreUnderTest<'a> {
    pub sandbox: &'a Sandbox,
    /// A file in the sandbox, or a URL.
    pub name: String,
}

impl Sandbox {
    pub fn store(&self, name: &str) -> StoreUnderTest<'_> {
        StoreUnderTest { sandbox: self, name: name.to_owned() }
    }

    /// Asserts that a run that has ended, and wrote `events.jsonl`, came to
    /// what `scenario` comes to with no store and no faults.
    #[track_caller]
    pub fn assert_undisturbed(&self, ended: &Ended, scenario: &str) {
        let result = ended.json();
        let reference = self.json(&format!("run {scenario} --events reference.jsonl"));
        assert_eq!(result["digest"], reference["digest"]);
        assert_eq!(result["audit"]["ok"], true);
        let events = self.read("events.jsonl");
        assert!(!events.is_empty() && events == self.read("reference.jsonl"), "the events differ");
    }
}

impl StoreUnderTest<'_> {
    /// `command` is `run` or `serve`, with its options. Waits until the store can be read.
    #[track_caller]
    pub fn start(&self, command: &str) -> Running {
        let running = self.sandbox.start(&format!("{command} --store {}", self.name));
        wait_until("the store is there", || self.ctl("status").status == Some(0));
        running
    }

    pub fn run(&self, command: &str) -> Ended {
        self.sandbox.run(&format!("{command} --store {}", self.name))
    }

    pub fn ctl(&self, verb: &str) -> Ended {
        self.run(&format!("ctl {verb}"))
    }

    #[track_caller]
    pub fn order(&self, verb: &str) -> String {
        let ended = self.ctl(verb);
        assert_eq!(ended.status, Some(0), "{}", ended.stderr);
        ended.stdout
    }

    /// Null while the store cannot be read.
    pub fn status(&self) -> Value {
        serde_json::from_str(&self.ctl("status --json").stdout).unwrap_or_default()
    }

    #[track_caller]
    pub fn wait_for(&self, what: &str, is_so: impl Fn(&Value) -> bool) -> Value {
        let mut status = Value::Null;
        wait_until(what, || {
            std::thread::sleep(Duration::from_millis(40));
            status = self.status();
            !status.is_null() && is_so(&status)
        });
        status
    }

    /// Until exactly this many shards hold partitions, and new ticks are run.
    #[track_caller]
    pub fn wait_for_team(&self, shards: usize) -> Value {
        let is_whole = |status: &Value| {
            let holders =
                status["shards"].as_array().unwrap().iter().filter(|it| it["partitions"] != 0);
            status["state"] == "running" && holders.count() == shards
        };
        let tick = self.wait_for(&format!("{shards} shards work"), is_whole)["tick"].as_u64();
        self.wait_for("new ticks are run", |status| {
            is_whole(status) && status["tick"].as_u64() > tick
        })
    }

    #[track_caller]
    pub fn wait_for_epoch_after(&self, before: &Value) -> Value {
        self.wait_for("a new epoch runs", |it| {
            it["epoch"].as_u64() > before["epoch"].as_u64() && it["state"] == "running"
        })
    }

    pub fn location(&self) -> Location {
        let file = self.sandbox.path(&self.name);
        Location::parse(if self.name.contains("://") { &self.name } else { file.to_str().unwrap() })
            .unwrap()
    }

    /// Changes one row behind Orrery's back. `None` deletes it.
    pub fn tamper(&self, table: Table, key: Key, change: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>) {
        let mut rows = self.location().backend(Duration::from_secs(60)).unwrap();
        rows.begin(Access::Exclusive).unwrap();
        let (key, value) =
            rows.read(table, Select::From { first: key, limit: 1 }).unwrap().remove(0);
        let write = change(value)
            .map_or(Write::Delete(table, key..=key), |it| Write::Put(table, key, it.into()));
        rows.commit(&[write]).unwrap();
    }

    /// As if the world, which has crashed, had last been served so much earlier.
    pub fn make_down_for(&self, time: Duration) {
        self.tamper(Table::State, (1, 0), |row| {
            let mut head: Head = Packed(row).open().unwrap();
            for at_ms in [&mut head.served_at_ms, &mut head.served_at_host_ms] {
                *at_ms.as_mut().unwrap() -= time.as_millis() as u64;
            }
            Some(Packed::of(&head).0)
        });
    }

    pub fn newest_checkpoint(&self) -> u64 {
        let mut store = self.location().connect(Duration::from_secs(60)).unwrap();
        store.history().unwrap().newest_checkpoint().unwrap().id
    }
}
