//! Digests that may change only with the rules. `.ci/full portable` runs this in a release build
//! and on aarch64 too, which is why it needs nothing of the hosts or the command line.

use std::path::Path;

use orrery_arena::{
    ArenaScenario, Entrant, Folder, Header, Replay, ReplayForm, ReplayHost, verify,
};
use orrery_galaxy::Registry;
use orrery_kernel::{Lockstep, Tick};
use orrery_scenario::{Override, Scenario, Source};

fn load(name: &str, settings: &[(&str, &str)]) -> Scenario {
    load_from("scenarios", name, settings)
}

fn load_from(folder: &str, name: &str, settings: &[(&str, &str)]) -> Scenario {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let defaults = root.join("config").read_dir().unwrap().map(|it| it.unwrap().path());
    let files = defaults
        .filter(|it| it.extension().is_some_and(|it| it == "toml"))
        .chain([root.join(format!("{folder}/{name}.toml"))]);
    let layers = Vec::from_iter(files.map(|it| Source::read_scenario(&it).unwrap()));
    let set = |&(key, value): &(&str, &str)| Override {
        option: key.into(),
        key: key.into(),
        value: value.into(),
    };
    let overrides = Vec::from_iter(settings.iter().map(set));
    orrery_scenario::load(&layers, &root.join(folder), None, &overrides, Registry::default())
        .unwrap()
}

fn load_match(name: &str) -> ArenaScenario {
    ArenaScenario::of(load(name, &[("length", "40s")]), name.into(), name.into(), Vec::new())
        .unwrap()
}

fn digest_of_match(name: &str, brains: [&str; 2]) -> String {
    let scenario = load_match(name);
    let scratch = tempfile::tempdir().unwrap();
    let sides = brains.map(|it| Entrant { name: it.into(), brain: it.into() });
    let header = Header::new(&scenario.origin, 1, sides, &ReplayHost::default());
    let record = Folder::create(scratch.path(), ReplayForm::Compressed)
        .unwrap()
        .play(&scenario.with_brains(brains).unwrap(), header, &|| {})
        .unwrap();
    verify(Replay::open(&record.path).unwrap(), &scenario, None).unwrap().digest
}

#[test]
fn matches_end_as_pinned() {
    let digests = [
        digest_of_match("duel", ["doctrine.v1", "kiter.v1"]),
        digest_of_match("fleets", ["brawler.v1", "ambusher.v1"]),
    ];
    assert_eq!(digests, ["1095e00dca89ea452ffd0690ca22e0d9", "17b81c7c85b4ff986d2539157f6b7af1"]);
}

#[test]
fn a_short_frontier_ends_as_pinned() {
    let settings =
        [("zones", "20"), ("ships", "300"), ("live", "1"), ("hop", "20s"), ("navy.rest", "1m")];
    let Scenario { galaxy, start, .. } = load("frontier", &settings);
    let mut workers = Lockstep::new(&galaxy, start, 2);
    let events = workers.run_until(Tick(30 * 60 * 10)).unwrap();
    for kind in ["Battle", "Delivered", "Entered"] {
        assert!(events.iter().any(|it| it.event.variant() == kind), "no {kind}");
    }
    assert_eq!(workers.summarise().digest.to_string(), "62f060caa1333d894daa245a88215eaa");
}

#[test]
fn the_example_scripts_end_as_pinned() {
    // The examples have little arithmetic, so this runs beside each of them.
    let sums = r#"'''
        const STATE = #{ sum: 0.5 };
        fn start() { set_timer("again", 1) }
        fn timer(name, data) {
            let x = random() + 0.1;
            this.sum = sin(this.sum) + exp(x) * ln(x) + x ** this.sum.abs() + atan(x, 2.0) / sqrt(x) + tanh(x) % 0.3;
            emit("backends", "sum", `${this.sum} ${parse_float(`${x}`).round()}`);
            set_timer("again", x);
        }'''"#;
    let digests = ["quest", "bounty", "insurance", "mission"].map(|name| {
        let Scenario { galaxy, start, .. } =
            load_from("examples/rules", name, &[("services.sums.source", sums)]);
        let mut workers = Lockstep::new(&galaxy, start, 2);
        workers.run_until(Tick(30 * 60 * 5)).unwrap();
        let summary = workers.summarise();
        let services = &summary.totals.services.0;
        assert!(services[name].handlers > 2 && services.values().all(|it| it.failures == 0));
        summary.digest.to_string()
    });
    assert_eq!(
        digests,
        [
            "354eb289bca7c122758a8acdacda1a4a",
            "2685c43af8c191f0f75ecebb8af88cfb",
            "cbf23c14057853fe5b2a0dcfb9cf63f7",
            "49e6ce4439b34f511df43a57ea3be898"
        ]
    );
}
