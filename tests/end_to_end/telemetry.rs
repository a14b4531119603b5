//! Tracing changes no result, and no collector can hold a run up.

use std::net::TcpListener;

use orrery_testing::{Collector, free_port};

use crate::support::{SMALL, Sandbox};

const ALL: &str = "OTEL_TRACES_SAMPLER=always_on";

#[test]
fn a_run_is_the_same_with_a_collector_that_works_is_dead_or_hangs() {
    let Some(collector) = Collector::start() else { return };
    // It takes connections and never answers. Waiting for it would outlast the test's patience.
    let hung = TcpListener::bind("127.0.0.1:0").unwrap();
    let ports = [free_port(), hung.local_addr().unwrap().port()];
    let [dead, hung] = ports.map(|port| format!("http://127.0.0.1:{port}"));
    let scenario = format!("{SMALL} --for 3m");
    for (endpoint, shards) in [(&collector.endpoint, 2), (&dead, 1), (&hung, 1), (&hung, 2)] {
        let variables = [ALL, "OTEL_EXPORTER_OTLP_TIMEOUT=600000", "OTEL_BSP_SCHEDULE_DELAY=1"];
        let sandbox = Sandbox::new().traced(endpoint, &variables);
        let options = format!("--shards {shards} --store world.db --events events.jsonl --json");
        let ended = sandbox.run(&format!("run {scenario} {options}"));
        let warnings = ended.stderr.matches("traces do not reach the collector").count();
        assert_eq!(warnings, usize::from(*endpoint == dead), "{}", ended.stderr);
        sandbox.through(&[]).assert_undisturbed(&ended, &scenario);
    }
    assert!(collector.spans().iter().any(|it| it.get("Name") == "tick"));
}

#[test]
fn sigterm_drains_a_shard_whose_collector_hangs() {
    let hung = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", hung.local_addr().unwrap());
    // Waiting for it would outlast the test's patience.
    let sandbox = Sandbox::new().traced(&endpoint, &[ALL, "OTEL_EXPORTER_OTLP_TIMEOUT=600000"]);
    let store = sandbox.store("world.db");
    let served = store.start(&format!("serve {SMALL}"));
    let _held = hung.accept().unwrap();
    store.wait_for_team(1);
    served.stop("TERM").assert_failed(0, &["the store is sealed"]);
}

#[test]
fn a_bad_setting_is_named_and_stops_only_the_traces() {
    let cases = [
        ("OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "use http/protobuf"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT=localhost:4318", "must begin with http://"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE=none.pem", "none.pem cannot be read"),
    ];
    let endpoint = format!("http://127.0.0.1:{}", free_port());
    for (variable, why) in cases {
        let ended = Sandbox::new().traced(&endpoint, &[variable]).run("run duel --for 1s");
        ended.assert_failed(0, &["no traces are sent", why]);
    }
    let off = Sandbox::new().traced(&endpoint, &[ALL, "OTEL_SDK_DISABLED=true"]);
    assert_eq!(off.run("run duel --for 1s").stderr, "");
}

#[test]
fn traces_arrive_despite_an_unknown_sampler_and_without_a_timeout() {
    let Some(collector) = Collector::start() else { return };
    let variables = [
        "OTEL_TRACES_SAMPLER=xray",
        "OTEL_TRACES_SAMPLER_ARG=1",
        "OTEL_EXPORTER_OTLP_TIMEOUT=0",
        "OTEL_BSP_SCHEDULE_DELAY=1",
    ];
    let sandbox = Sandbox::new().traced(&collector.endpoint, &variables);
    let ended = sandbox.run(&format!("run {SMALL} --for 3m --shards 2 --store world.db"));
    ended.assert_failed(0, &["OTEL_TRACES_SAMPLER is `xray`, and is ignored"]);
    assert!(collector.spans().iter().any(|it| it.get("Name") == "tick"));
}

#[test]
fn json_logs_hold_errors_too() {
    let ended = Sandbox::new().run("run nowhere --log-format json");
    let line: serde_json::Value = serde_json::from_str(&ended.stderr).unwrap();
    assert_eq!((ended.status, line["level"].as_str()), (Some(2), Some("ERROR")));
    assert!(line["message"].as_str().unwrap().starts_with("nowhere: there is no such file"));
}
