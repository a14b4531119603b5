use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use orrery_galaxy::Galaxy;
use orrery_kernel::{PARTITIONS, Tick};
use orrery_pilot::Registry;
use orrery_scenario::{BadInput, Scenario};
use orrery_shard::{Launch, Plan, Watch};

use crate::arguments::Run;
use crate::error::Error;
use crate::report::Report;
use crate::{built_in, output};

pub(crate) fn run(options: &Run, registry: Registry) -> Result<(), Error> {
    let (shards, threads) = (options.shards, threads_for_each_shard(options)?);
    let Scenario { galaxy, start, warnings } = built_in::load(&options.scenario, registry)?;
    output::warn_of(&warnings);
    let mut events = options.events.as_deref().map(|path| create(path, options)).transpose()?;

    let (settings, tempo) = (galaxy.settings(), start.common.tempo);
    let (until, chart) = (Tick(tempo.ticks(settings.length.0)), start.common.chart.clone());
    let program = std::env::current_exe()
        .map_err(|error| Error::Environment(format!("cannot find this executable: {error}")))?;
    let launch = Launch { program, arguments: vec!["shard".into()] };
    let plan = Plan { until, shards, threads, launch: &launch, wants_snapshot: false };

    let (bar, started) = (output::progress_bar(until, tempo), Instant::now());
    let events = events.as_mut().map(|file| file as &mut dyn Write);
    let watch = Watch { events, progress: Some(&|tick| bar.set_position(tick.0)) };
    let outcome = orrery_shard::run(&galaxy, settings, start, &plan, watch);
    bar.finish_and_clear();
    let report = Report {
        scenario: options.scenario.scenario.display().to_string(),
        seed: settings.seed,
        chart,
        tempo,
        tick: until,
        wall_seconds: started.elapsed().as_secs_f64(),
        shards,
        threads,
        summary: outcome?.summary,
    };
    if options.json { output::result(report.to_json()) } else { output::result(&report) }?;
    match &report.audit_faults()[..] {
        [] => Ok(()),
        faults => Err(Error::Negative(format!("the audit failed\n{}", faults.join("\n")))),
    }
}

pub(crate) fn shard(registry: Registry) -> Result<(), Error> {
    let build = |settings| Galaxy::new(settings, registry).expect("the parent checked them");
    Err(orrery_shard::serve_parent(build).into())
}

fn threads_for_each_shard(options: &Run) -> Result<usize, BadInput> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = options.threads.unwrap_or((cores / options.shards).max(1));
    if threads * options.shards > PARTITIONS {
        let place = format!("--shards {} --threads {threads}", options.shards);
        let fix = format!("use at most {PARTITIONS} in all");
        return Err(BadInput::new(place, "that is too many threads", fix));
    }
    Ok(threads)
}

fn create(path: &Path, options: &Run) -> Result<BufWriter<File>, BadInput> {
    let refuse = |problem: String, fix| BadInput::new(path.display(), problem, fix);
    if path.canonicalize().is_ok_and(|it| options.scenario.scenario.canonicalize().ok() == Some(it))
    {
        return Err(refuse("the events would overwrite the scenario".into(), "name another file"));
    }
    let file = File::create(path).map_err(|error| {
        refuse(
            format!("cannot create the events file: {error}"),
            "name a file in a writable folder",
        )
    })?;
    Ok(BufWriter::with_capacity(1 << 16, file))
}
