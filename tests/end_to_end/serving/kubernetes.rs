//! The chart, with real pods on the cluster of `tests/kubernetes`. `.ci/full` runs this.

use std::io::PipeWriter;
use std::process::{Command, Stdio};

use orrery_testing::{Postgres, output_of};

use super::containers::{IMAGE, NEXT_IMAGE};
use super::flight::{Flight, flight_town};
use super::*;
use crate::support::{StoreUnderTest, project_root, wait_until};

/// This machine, as the pods see it.
const HOST: &str = "10.231.0.1";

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
        let pods = "kubectl get pods -o name -l app.kubernetes.io/component=shard";
        wait_until("the other pods are gone", || self.run(pods).lines().count() == shards);
        store.wait_for_team(shards)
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

fn install(cluster: &Cluster<'_>, store: &StoreUnderTest<'_>) {
    let (url, authority) = store.name.split_once("sslrootcert=").unwrap();
    // The strictest of the standards that Kubernetes sets for pods.
    cluster.run("kubectl label namespace default pod-security.kubernetes.io/enforce=restricted");
    cluster.run("kubectl apply -f project/tests/kubernetes/monitoring.yaml");
    cluster.run(&format!(
        "kubectl create secret generic orrery-store --from-file=ca.pem={authority} \
         --from-literal=url={url}sslrootcert=/authority/ca.pem --from-literal=token={SECRET} \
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
        "extraVolumes": [{"name": "authority", "secret": {"secretName": "orrery-store"}}],
        "extraVolumeMounts": [{"name": "authority", "mountPath": "/authority"}],
    });
    cluster.sandbox.write("values.json", values.to_string());
    cluster.run("kubectl create configmap map --from-file=map");
    cluster.run(
        r"helm install orrery project/charts/orrery -f project/charts/orrery/ci/default-values.yaml
          -f values.json --set-file world.files.town\.toml=town.toml",
    );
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
    let flight = Flight::begin(&[service.parse().unwrap()], &store.order("certificate")).await;
    let step = |options: &str, shards: usize, epoch: u64| {
        cluster.upgrade(options);
        assert_eq!(cluster.settle(&store, shards)["epoch"], epoch, "after {options}");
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
    cluster.upgrade("--set world.set.seed=2");
    let refusals = "kubectl get pods -o jsonpath={..lastState.terminated.message}";
    wait_until("a pod refuses", || cluster.run(refusals).contains("seed goes from 1 to 2"));
    flight.wait();
    cluster.run("helm rollback orrery");
    assert_eq!(cluster.settle(&store, 2)["epoch"], 2);

    step("--set peerSecret.name=orrery-store,peerSecret.key=peers", 2, 3);
    // To before the new build. This one lacks nothing that the world has used.
    cluster.run("helm rollback orrery 4");
    assert_eq!(cluster.settle(&store, 2)["epoch"], 4);
    assert!(cluster.run(rehearse).contains("Nothing would change"));
    let landed = flight.land().await;

    check_the_other_parts(&cluster);
    cluster.run("helm uninstall orrery");
    store.wait_for("it is sealed", |it| it["state"] == "sealed");
    sandbox.json(&format!("replay {}", store.name));
    landed.assert_never_contradicted(&store);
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
        "autoscaling": {"enabled": true},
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
