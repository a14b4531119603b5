//! What tracing costs at its default sampling, and what a collector that hangs does.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use orrery_benches::{median, orrery};
use orrery_testing::{Collector, output_of};

const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
const ROUNDS: usize = 15;
const RUNS: [&str; 5] = [
    "frontier --set live=0 --for 12h --threads 1",
    "frontier --set live=0 --set zones=2000 --set ships=20000 --for 1h --threads 1",
    "frontier --set live=0 --for 6h --threads 2",
    "battle --set zones=4 --set ships=300 --for 30s --shards 2 --threads 1",
    "traffic --events /dev/null --threads 1",
];

pub fn cost() {
    let collector = Collector::start().expect("rotel is installed");
    for run in RUNS {
        let before = collector.spans().len();
        let [traced, control] = ratios(run, [&collector.endpoint, ""]);
        let spans = (collector.spans().len() - before) / ROUNDS;
        println!("run {run}");
        println!("  traced {traced:+.1}%, with {spans} spans; untraced again {control:+.1}%");
        let [without, with] = ["", &collector.endpoint].map(|it| profiled_share(run, it));
        println!("  telemetry and clocks are {with:.2}% of a profile, and {without:.2}% untraced");
    }
}

pub fn collectors() {
    let collector = Collector::start().expect("rotel is installed");
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port is free");
    let hung = format!("http://{}", listener.local_addr().expect("it is bound"));
    for (name, endpoint) in [("no", ""), ("a working", &collector.endpoint), ("a hung", &hung)] {
        let (gaps, ends): (Vec<_>, Vec<_>) = (0..5).map(|_| serve(endpoint)).unzip();
        let [gap, end] = [gaps, ends].map(median);
        println!("{name} collector: longest gap between ticks {gap:.0} ms, exit in {end:.0} ms");
    }
}

/// How much longer each takes than the untraced run of the same round, in percent.
fn ratios<const N: usize>(run: &str, endpoints: [&str; N]) -> [f64; N] {
    let seconds = |endpoint: &str| {
        let began = Instant::now();
        output_of(orrery(&format!("run {run}")).env(ENDPOINT, endpoint));
        began.elapsed().as_secs_f64()
    };
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        let plain = seconds("");
        for (all, endpoint) in samples.iter_mut().zip(endpoints) {
            all.push(100.0 * (seconds(endpoint) / plain - 1.0));
        }
    }
    samples.map(median)
}

/// In percent. A shared machine's speed varies by more than tracing costs, and a profile does not.
fn profiled_share(run: &str, endpoint: &str) -> f64 {
    const MARKS: [&str; 11] = [
        "opentel",
        "stopwatch",
        "timekeeper",
        "telemetry::",
        "prometheus",
        "ureq",
        "rustls",
        "vdso",
        "clock_gettime",
        "timespec",
        "instant",
    ];
    let profile = tempfile::NamedTempFile::new().expect("there is room");
    let orrery = orrery(&format!("run {run}"));
    let mut perf = Command::new("perf");
    perf.args(["record", "-q", "-F", "5000", "-o"]).arg(profile.path());
    perf.arg(orrery.get_program()).args(orrery.get_args()).env(ENDPOINT, endpoint);
    output_of(perf.envs(orrery.get_envs().filter_map(|(name, value)| Some((name, value?)))));
    let mut report = Command::new("perf");
    let report = output_of(
        report
            .args(["report", "-q", "--stdio", "--sort", "comm,dso,sym", "-i"])
            .arg(profile.path()),
    );
    let report = report.to_lowercase();
    let marked = report.lines().filter(|line| MARKS.iter().any(|it| line.contains(it)));
    marked.filter_map(|line| line.split_once('%')?.0.trim().parse::<f64>().ok()).sum()
}

/// With every trace sent. In milliseconds.
fn serve(endpoint: &str) -> (f64, f64) {
    let folder = tempfile::tempdir().expect("there is room");
    let mut serve = orrery("serve frontier --listen 127.0.0.1:0 --trace-ticks");
    serve.env(ENDPOINT, endpoint).env("OTEL_TRACES_SAMPLER", "always_on").current_dir(&folder);
    let mut process = serve.stderr(Stdio::piped()).spawn().expect("it starts");
    let log = BufReader::new(process.stderr.take().expect("it is piped"));
    let mut ticks = log.lines().map_while(Result::ok).filter(|it| it.starts_with("tick "));
    let times = Vec::from_iter(ticks.by_ref().map(|_| Instant::now()).skip(30).take(210));
    let gap = times.windows(2).map(|it| it[1] - it[0]).max().unwrap_or(Duration::MAX);
    output_of(Command::new("kill").arg(process.id().to_string()));
    let signalled = Instant::now();
    ticks.for_each(drop);
    process.wait().expect("it ends");
    (gap.as_secs_f64() * 1e3, signalled.elapsed().as_secs_f64() * 1e3)
}
