//! The chart's alerts and dashboard, on a real Prometheus.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use orrery_testing::{Postgres, free_port, has_program, output_of};

use super::*;
use crate::support::{project_root, signal, wait_until};

fn chart_file(name: &str) -> String {
    std::fs::read_to_string(project_root().join("charts/orrery/files").join(name)).unwrap()
}

fn promtool(arguments: &[&str]) -> Command {
    let mut command = Command::new("promtool");
    command.args(arguments).current_dir(project_root());
    command
}

#[test]
fn each_alert_fires_when_it_should_and_is_explained() {
    if !has_program("promtool") {
        return;
    }
    output_of(&mut promtool(&["check", "rules", "charts/orrery/files/alerts.yaml"]));
    output_of(&mut promtool(&["test", "rules", "tests/alerts.yaml"]));
    let read = |path| std::fs::read_to_string(project_root().join(path)).unwrap();
    let cases = read("tests/alerts.yaml");
    let manual = read("docs/deploying.md");
    for alert in chart_file("alerts.yaml").lines().filter_map(|it| it.split_once("alert: ")) {
        assert!(cases.contains(alert.1) && manual.contains(alert.1), "{}", alert.1);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn prometheus_scrapes_every_metric_that_the_alerts_and_the_dashboard_name() {
    let Some(postgres) = Postgres::start().filter(|_| has_program("prometheus")) else { return };
    let sandbox = town();
    let store = sandbox.store(&postgres.database("metrics"));
    let options = format!("town.toml --threads 1 --lease 10s --store {}", store.name);
    let shards = [(); 2].map(|()| Served::start(&sandbox, &options));
    store.wait_for_team(2);
    let targets = shards.each_ref().map(|it| it.address);
    let config = json!({
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [project_root().join("charts/orrery/files/alerts.yaml")],
        "scrape_configs": [{"job_name": "orrery", "static_configs": [{"targets": targets}]}],
    });
    sandbox.write("prometheus.yaml", config.to_string());
    let mut server = Command::new("prometheus");
    let address = format!("127.0.0.1:{}", free_port());
    server.args([
        "--config.file=prometheus.yaml",
        "--storage.tsdb.path=data",
        "--web.listen-address",
        &address,
    ]);
    server.current_dir(sandbox.path("")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let _server = Running::of(server);
    let ask = |query: &str| {
        let url = format!("http://{address}");
        let answer = promtool(&["query", "instant", "-o", "json", &url, query]).output().unwrap();
        serde_json::from_slice::<Vec<Value>>(&answer.stdout).unwrap_or_default()
    };
    wait_until("both are scraped", || ask("up == 1").len() == 2);
    shards[0].backend().await.enrol("ada", "Azure", "fighter", "A").await;
    signal(shards[1].process.pid(), "STOP");
    std::thread::sleep(Duration::from_millis(600));
    signal(shards[1].process.pid(), "CONT");

    let alerts = chart_file("alerts.yaml");
    let dashboard = chart_file("dashboard.json");
    let words =
        [&alerts, &dashboard].map(|it| it.split(|c: char| c != '_' && !c.is_alphanumeric()));
    let names =
        BTreeSet::from_iter(words.into_iter().flatten().filter(|it| it.starts_with("orrery_")));
    assert!(names.len() > 20 && ask("orrery_no_such_metric").is_empty());
    for name in names {
        wait_until(&format!("{name} is scraped"), || !ask(name).is_empty());
    }
    let dashboard: Value = serde_json::from_str(&dashboard).unwrap();
    for panel in dashboard["panels"].as_array().unwrap() {
        for target in panel["targets"].as_array().unwrap() {
            let query = target["expr"].as_str().unwrap().replace("$job", "orrery");
            let query = query.replace("$namespace", ".*").replace("$__rate_interval", "1m");
            wait_until(&format!("{query} has data"), || !ask(&query).is_empty());
        }
    }
    sandbox.write("metrics", shards[0].raw("GET /metrics", "", "").2);
    let scraped = std::fs::File::open(sandbox.path("metrics")).unwrap();
    output_of(promtool(&["check", "metrics"]).stdin(scraped));

    postgres.crash();
    wait_until("an alert is raised", || {
        !ask("ALERTS{alertname='OrreryStoreUnreachable'}").is_empty()
    });
    let probes = ["GET /healthz", "GET /readyz"].map(|it| shards[0].raw(it, "", "").0);
    assert_eq!(probes, [200, 200], "no probe depends on the store");
}
