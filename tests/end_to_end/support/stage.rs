//! A scenario on a small map, run in this process.

use orrery::Registry;
use orrery_galaxy::{Actor, Galaxy, audit};
use orrery_kernel::{Id, Lockstep, Snapshot, Summary, Tick, codec};
use orrery_model::{Input, ZoneId};
use orrery_scenario::Scenario;
use serde_json::Value;

use super::{Sandbox, load_file};

pub struct Stage {
    pub galaxy: Galaxy,
    pub workers: Lockstep<Galaxy>,
    pub now: u64,
    /// As the events file has them.
    pub events: Vec<Value>,
}

pub fn of_kind<'e>(events: &'e [Value], kind: &'e str) -> impl Iterator<Item = &'e Value> + Clone {
    events.iter().filter(move |event| event["kind"] == kind)
}

impl Sandbox {
    /// `gates` are such as `A-B B-C`. The systems are the letters up to the last that is named.
    pub fn write_map(&self, gates: &str) {
        let last = gates.chars().filter(char::is_ascii_uppercase).max().unwrap();
        let systems = String::from_iter(('A'..=last).map(|name| format!("{name}\n")));
        self.write("map/systems.csv", format!("name\n{systems}"));
        self.write(
            "map/gates.csv",
            format!("from,to\n{}\n", gates.replace('-', ",").replace(' ', "\n")),
        );
    }
}

impl Stage {
    pub fn new(gates: &str, scenario: &str, settings: &[&str]) -> Stage {
        let sandbox = Sandbox::new();
        sandbox.write_map(gates);
        sandbox.write("test.toml", format!("seed = 1\nlength = 0\nmap.folder = 'map'\n{scenario}"));
        Stage::of(load_file(&sandbox.path("test.toml"), settings, Registry::default()))
    }

    pub fn of(Scenario { galaxy, start, .. }: Scenario) -> Stage {
        Stage { workers: Lockstep::new(&galaxy, start, 2), galaxy, now: 0, events: Vec::new() }
    }

    pub fn zone(name: char) -> ZoneId {
        ZoneId(name as u32 - 'A' as u32)
    }

    pub fn run_until(&mut self, tick: u64) -> &mut Stage {
        let events = self.workers.run_until(Tick(tick)).unwrap();
        self.events.extend(events.iter().map(|it| serde_json::to_value(it).unwrap()));
        self.now = tick;
        self
    }

    /// In steps of `stride` ticks.
    #[track_caller]
    pub fn run_until_event(&mut self, kind: &str, stride: u64) -> Value {
        let seen = self.events.len();
        for _ in 0..5000 {
            if let Some(event) =
                of_kind(&self.run_until(self.now + stride).events[seen..], kind).next()
            {
                return event.clone();
            }
        }
        panic!("no `{kind}` by tick {}", self.now)
    }

    pub fn submit(&mut self, at: u64, to: Id, input: Input) -> &mut Stage {
        self.workers.submit(Tick(at), to, input);
        self
    }

    /// Saves it, changes the save, and goes on from that on three workers.
    pub fn restore(&mut self, change: impl FnOnce(&mut Snapshot<Galaxy>)) -> &mut Stage {
        let mut saved = codec::from_saved(&codec::to_saved(&self.workers.save())).unwrap();
        change(&mut saved);
        self.workers = Lockstep::new(&self.galaxy, saved, 3);
        self
    }

    pub fn actors(&mut self) -> impl Iterator<Item = (Id, Actor)> + use<> {
        self.workers
            .save()
            .partitions
            .into_iter()
            .flat_map(|it| it.slots)
            .map(|cell| (cell.id(), cell.actor))
    }

    #[track_caller]
    pub fn audited(&mut self) -> Summary<Galaxy> {
        let summary = self.workers.summarise();
        assert_eq!(audit(&summary.census, &summary.totals.ledger), [""; 0], "at tick {}", self.now);
        summary
    }

    /// Each event of these kinds, as its kind and those of `fields` that it has.
    pub fn story(&self, kinds: &[&str], fields: &[&str]) -> Vec<String> {
        let tell = |event: &Value| {
            let said = ["kind"].iter().chain(fields).filter_map(|field| event.get(field));
            Vec::from_iter(said.map(|it| it.as_str().map_or(it.to_string(), str::to_owned)))
                .join(" ")
        };
        self.events
            .iter()
            .filter(|it| kinds.iter().any(|kind| it["kind"] == *kind))
            .map(tell)
            .collect()
    }
}
