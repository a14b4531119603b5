//! The chart, with real pods on the cluster of `tests/kubernetes`. `.ci/full` runs this.

use std::io::PipeWriter;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};

use orrery_testing::{Postgres, output_of};

use super::containers::{IMAGE, NEXT_IMAGE};
use super::flight::{Flight, flight_town};
use super::*;
use crate::support::{StoreUnderTest, project_root, wait_until};

/// This machine, as the pods see it.
const HOST: &str = "10.231.0.1";
const GET_SHARD_PODS: &str = "kubectl get pods -l app.kubernetes.io/component=shard";

struct Cluster<'s> {
    sandbox: &'s Sandbox,
    /// It ends once its standard input is closed.
    running: Option<(PipeWriter, Running)>,
}

impl Cluster<'_> {
    fn start(sandbox: &Sandbox) -> Cluster<'_> {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut script = Command::new(project_root().join("tests/kubernetes/cluster"));
        script.arg(sandbox.path("")).args([IMAGE, NEXT_IMAGE]);
        script.stdin(reader).stdout(Stdio::piped()).stderr(Stdio::piped());
        let running = Running::of(script);
        running.wait_to_hear("the cluster is ready");
        std::os::unix::fs::symlink(project_root(), sandbox.path("project")).unwrap();
        Cluster { sandbox, running: Some((writer, running)) }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new("env");
        command.args(line.split_whitespace()).env("KUBECONFIG", self.sandbox.path("kubeconfig"));
        command.current_dir(self.sandbox.path(""));
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        output_of(&mut self.command(line))
    }

    /// It keeps the values that it had.
    #[track_caller]
    fn upgrade(&self, options: &str) {
        self.run(&format!("helm upgrade orrery project/charts/orrery --reuse-values {options}"));
    }

    /// Until these are all the pods that there are, and they run the galaxy.
    #[track_caller]
    fn settle(&self, store: &StoreUnderTest<'_>, shards: usize) -> Value {
        self.run("kubectl rollout status deployment/orrery --timeout 120s");
        wait_until("the other pods are gone", || self.shard_pods().lines().count() == shards);
        store.wait_for_team(shards)
    }

    /// One name to a line.
    #[track_caller]
    fn shard_pods(&self) -> String {
        self.run(&format!("{GET_SHARD_PODS} -o name"))
    }
}

impl Drop for Cluster<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let logs = "kubectl logs --prefix --tail 30 -l app.kubernetes.io/name=orrery";
            for line in ["kubectl get pods,events", logs] {
                let _ = self.command(line).status();
            }
        }
        let (writer, running) = self.running.take().unwrap();
        drop(writer);
        running.wait();
    }
}

/// Returns the whole response. Each request has a new connection, so that the Service routes it anew.
fn get(address: SocketAddr, path: &str) -> std::io::Result<String> {
    let token = token(Role::Operator, "backend");
    let request = format!(
        "GET {path} HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\nConnection: close\r\n\r\n"
    );
    let mut stream = TcpStream::connect_timeout(&address, PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(request.as_bytes())?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    Ok(response)
}

/// Calls the API throughout `change`, as a backend that never retries would.
#[track_caller]
fn assert_no_request_is_refused(service: SocketAddr, change: impl FnOnce()) {
    let (keep_calling, until_dropped) = mpsc::channel::<()>();
    let caller = std::thread::spawn(move || {
        let pause = Duration::from_millis(50);
        let mut responses = Vec::new();
        while until_dropped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            responses.push(get(service, "/v1/status"));
        }
        responses
    });
    change();
    drop(keep_calling);
    let mut responses = caller.join().unwrap();
    assert!(!responses.is_empty());
    responses.retain(|response| !response.as_ref().is_ok_and(|it| it.starts_with("HTTP/1.1 200")));
    assert!(responses.is_empty(), "these were refused: {responses:#?}");
}

fn install(cluster: &Cluster<'_>, store: &StoreUnderTest<'_>) {
    // The chart must supply what is cut from the URL here.
    let (url, authority) = store.name.split_once("?sslmode=verify-full&sslrootcert=").unwrap();
    // The strictest of the standards that Kubernetes sets for pods.
    cluster.run("kubectl label namespace default pod-security.kubernetes.io/enforce=restricted");
    cluster.run("kubectl apply -f project/tests/kubernetes/monitoring.yaml");
    cluster.run(&format!(
        "kubectl create secret generic orrery-store --from-file=ca.pem={authority} \
         --from-literal=url={url} --from-literal=token={SECRET} \
         --from-literal=peers={SECRET}-too"
    ));
    let values = json!({
        "image": {"tag": "test"},
        "shards": 1,
        "resources": {"requests": {"cpu": "10m"}},
        "world": {"scenario": "town.toml", "map": "/data", "set": {"wars": [{"between": ["Crimson", "Gilt"]}]}, "volume": {"configMap": {"name": "map"}}},
        "tokenSecret": {"name": "orrery-store", "key": "token"},
        "monitoring": {"serviceMonitor": true, "alerts": true, "dashboard": true},
        "extraArgs": ["--retain=1h", "--outage=off"],
        "storeAuthority": {"name": "orrery-store", "key": "ca.pem"},
    });
    cluster.sandbox.write("values.json", values.to_string());
    cluster.run("kubectl create configmap map --from-file=map");
    cluster.run(
        r"helm install orrery project/charts/orrery -f project/charts/orrery/ci/default-values.yaml
          -f values.json --set-file world.files.town\.toml=town.toml",
    );
}

#[test]
#[ignore = "needs Helm; .ci/full runs it"]
fn the_chart_renders_what_its_values_ask_for() {
    output_of(&mut Command::new(project_root().join("tests/kubernetes/check-templates")));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs root, Kubernetes' programs and the images; .ci/full runs it"]
async fn the_chart_installs_scales_upgrades_and_rolls_back_while_a_client_plays() {
    let sandbox = flight_town();
    let cluster = Cluster::start(&sandbox);
    let postgres = Postgres::start_on(HOST, &[]).unwrap();
    let store = sandbox.store(&postgres.database("chart"));
    install(&cluster, &store);
    cluster.settle(&store, 1);
    let service = cluster.run("kubectl get service orrery -o jsonpath={.spec.clusterIP}:7700");
    let service: SocketAddr = service.parse().unwrap();
    let flight = Flight::begin(&[service], &store.order("certificate")).await;
    let step = |options: &str, shards: usize, epoch: u64| {
        assert_no_request_is_refused(service, || {
            cluster.upgrade(options);
            assert_eq!(cluster.settle(&store, shards)["epoch"], epoch, "after {options}");
        });
        flight.wait();
    };
    step("--set shards=3", 3, 1);
    step("--set shards=2", 2, 1);
    step("--set podAnnotations.same=build", 2, 1);
    step("--set image.tag=test-next --set world.set.catalog.goods.ore.price=9", 2, 2);
    let rehearse = "kubectl exec deployment/orrery -- orrery serve town.toml --map /data --dry-run \
                    --set wars=[{between=['Crimson','Gilt']}]";
    assert!(cluster.run(rehearse).contains("ore.price goes from 9 to 3"));

    // The new pods refuse it, so the old ones stay.
    let content = "kubectl get configmaps -o name -l app.kubernetes.io/component=content";
    let old_content = cluster.run(content);
    cluster.upgrade("--set world.set.seed=2 --set world.files.notes=changed");
    let refusals = "kubectl get pods -o jsonpath={..lastState.terminated.message}";
    wait_until("a pod refuses", || cluster.run(refusals).contains("seed goes from 1 to 2"));
    let all_content = cluster.run(content);
    assert_eq!(all_content.lines().count(), 2, "{all_content}");
    assert!(all_content.contains(&old_content), "an old pod could still be rescheduled");
    flight.wait();
    cluster.run("helm rollback orrery");
    assert_eq!(cluster.settle(&store, 2)["epoch"], 2);

    step("--set peerSecret.name=orrery-store,peerSecret.key=peers", 2, 3);
    // To before the new build. This one lacks nothing that the world has used.
    cluster.run("helm rollback orrery 4");
    assert_eq!(cluster.settle(&store, 2)["epoch"], 4);
    assert!(cluster.run(rehearse).contains("Nothing would change"));

    check_pods_stay_ready_without_the_store(&cluster, &postgres);
    cluster.settle(&store, 2);
    let landed = flight.land().await;

    check_metrics_have_their_own_port(&cluster, service);
    check_autoscaling_keeps_the_pods(&cluster);
    check_the_other_parts(&cluster);
    cluster.run("helm uninstall orrery");
    store.wait_for("it is sealed", |it| it["state"] == "sealed");
    sandbox.json(&format!("replay {}", store.name));
    landed.assert_never_contradicted(&store);
}

fn check_pods_stay_ready_without_the_store(cluster: &Cluster<'_>, postgres: &Postgres) {
    let readiness = format!("{GET_SHARD_PODS} -o jsonpath={{..containerStatuses[*].ready}}");
    postgres.crash();
    // That is three times as long as the readiness probe takes to give up.
    for _ in 0..15 {
        std::thread::sleep(Duration::from_secs(1));
        assert_eq!(cluster.run(&readiness), "true true");
    }
    postgres.launch();
}

fn check_metrics_have_their_own_port(cluster: &Cluster<'_>, service: SocketAddr) {
    assert!(!get(service, "/metrics").unwrap().contains("orrery_store_up"));
    let endpoint = cluster.run(
        "kubectl get endpointslices -l kubernetes.io/service-name=orrery-metrics \
         -o jsonpath={.items[0].endpoints[0].addresses[0]}:{.items[0].ports[0].port}",
    );
    assert!(get(endpoint.parse().unwrap(), "/metrics").unwrap().contains("orrery_store_up"));
}

fn check_autoscaling_keeps_the_pods(cluster: &Cluster<'_>) {
    let pods = cluster.shard_pods();
    // The second upgrade finds an autoscaler that has not yet scaled anything.
    for options in ["--set autoscaling.enabled=true,autoscaling.minShards=1", ""] {
        cluster.upgrade(options);
        assert_eq!(cluster.run("kubectl get deployment orrery -o jsonpath={.spec.replicas}"), "2");
        assert_eq!(cluster.shard_pods(), pods);
    }
    // This uses the same subresource as the autoscaler, which has no metrics here.
    cluster.run("kubectl scale deployment orrery --replicas 3");
    cluster.upgrade("");
    assert_eq!(cluster.run("kubectl get deployment orrery -o jsonpath={.spec.replicas}"), "3");
    cluster.run("kubectl rollout status deployment/orrery --timeout 120s");
}

fn check_the_other_parts(cluster: &Cluster<'_>) {
    let rules = cluster.run("kubectl get prometheusrule orrery -o jsonpath={.spec}");
    assert!(rules.contains(r#"namespace=\"default\""#));
    cluster.sandbox.write("rules.json", rules);
    cluster.run("promtool check rules rules.json");
    // As a GitOps tool does, which sees no cluster: nothing may come out different.
    let render = || {
        cluster.run("helm template orrery project/charts/orrery -f project/charts/orrery/ci/default-values.yaml")
    };
    assert_eq!(render(), render());
    let misspelt = "helm upgrade orrery project/charts/orrery --reuse-values --set shard=3";
    assert!(
        str::from_utf8(&cluster.command(misspelt).output().unwrap().stderr)
            .unwrap()
            .contains("'shard'")
    );

    let job = |args: &str| json!({"args": Vec::from_iter(args.split(' ')), "parts": 2, "volume": {"emptyDir": {}}});
    let values = json!({
        "jobs": {
            "tolls": job("sweep town.toml --map /data --seeds 1..3 --json"),
            "duels": job("arena tournament --brains kiter.v1,brawler.v1 --seeds 1..2"),
        },
        "networkPolicy": {"egress": [{"ports": [{"port": 5432}]}], "clients": [{"podSelector": {}}]},
    });
    cluster.sandbox.write("more.json", values.to_string());
    cluster.upgrade("-f more.json");
    cluster.run("kubectl wait job --all --for condition=Complete --timeout 120s");
    let printed = cluster.run("kubectl logs --tail 100 -l app.kubernetes.io/component=job");
    assert!(
        printed.contains(r#""seeds":[1,3]"#) && printed.contains(r#""seeds":[2]"#),
        "{printed}"
    );
    cluster.run("kubectl get hpa,networkpolicy,pdb,servicemonitor orrery");
}
