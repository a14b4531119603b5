//! `test`: runs each scenario on each of its seeds, with one run to a thread.

mod files;

use std::convert::Infallible;
use std::path::Path;

use orrery_galaxy::Registry;
use orrery_lab::scenario_test::{self, ScenarioTest};
use orrery_scenario::{BadInput, Scenario};
use serde_json::json;

use crate::arguments::{TestArgs, seed_override};
use crate::built_in;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

/// One run that is to be made: a scenario on one seed.
struct TestJob<'a> {
    path: &'a Path,
    seed: u64,
}

pub(crate) fn test(options: &TestArgs, registry: Registry) -> Result<(), CliError> {
    let load = |path: &Path, seed: Option<u64>| {
        let overrides = Vec::from_iter(options.set.iter().cloned().chain(seed.map(seed_override)));
        built_in::load_from(path, None, &overrides, registry.clone())
    };
    let paths = files::find(&options.paths)?;
    let mut jobs = Vec::new();
    // Each test that could not be run is listed here with the reason.
    let mut refused = Vec::new();
    let mut inputs = paths.clone();
    let asked_seeds = options.seeds.as_ref().map(|seeds| &seeds.0);
    for path in &paths {
        let scenario = load(path, asked_seeds.map(|seeds| seeds[0]));
        if let Ok(scenario) = &scenario {
            inputs.extend(scenario.files.iter().cloned());
        }
        match scenario.and_then(|scenario| check_and_list_seeds(path, &scenario)) {
            Ok(own_seeds) => {
                for &seed in asked_seeds.unwrap_or(&own_seeds) {
                    jobs.push(TestJob { path, seed });
                }
            }
            Err(why) => refused.push((path.display().to_string(), why.to_string())),
        }
    }
    let taken = Vec::from_iter(inputs.iter().map(|it| ("scenario", &**it)));
    let junit =
        options.junit.as_ref().map(|it| OutputFile::reserve("results", it, &taken)).transpose()?;
    let bar = output::counting_bar(jobs.len());
    let threads = options.threads.unwrap_or_else(super::cores);
    let Ok::<_, Infallible>(results) = orrery_lab::in_parallel(jobs.len(), threads, |index| {
        let TestJob { path, seed } = jobs[index];
        let file = path.display().to_string();
        let test_run = load(path, Some(seed)).and_then(|it| ScenarioTest::run(&file, &it));
        bar.inc(1);
        Ok(test_run.map_err(|why| {
            (format!("{file}, seed {seed}"), format!("{why}\nnote: this is on seed {seed}"))
        }))
    });
    drop(bar);
    let mut test_runs = Vec::new();
    for result in results {
        match result {
            Ok(test_run) => test_runs.push(test_run),
            Err(refusal) => refused.push(refusal),
        }
    }

    let is_ok = refused.is_empty() && test_runs.iter().all(ScenarioTest::has_passed);
    if options.json {
        let refused =
            Vec::from_iter(refused.iter().map(|(file, why)| json!({"file": file, "why": why})));
        output::result(json!({"ok": is_ok, "runs": test_runs, "refused": refused}))?;
    } else if !test_runs.is_empty() {
        output::result(describe(&test_runs))?;
    }
    if let Some(file) = junit {
        file.write(&scenario_test::junit(&test_runs, &refused))?;
    }
    for (_, why) in &refused {
        output::remark(format_args!("error: {why}"));
    }
    if !refused.is_empty() {
        let tests = counted(refused.len(), "test");
        return Err(CliError::Refused(format!("{tests} could not be run")));
    }
    let failed = test_runs.iter().filter(|it| !it.has_passed()).count();
    if failed > 0 {
        let runs = counted(test_runs.len(), "run");
        return Err(CliError::Negative(format!("{failed} of {runs} failed")));
    }
    Ok(())
}

/// Checks a test as far as is possible without running it, and returns the seeds that it asks for.
fn check_and_list_seeds(path: &Path, scenario: &Scenario) -> Result<Vec<u64>, BadInput> {
    if scenario.expectations.is_empty() {
        let place = format!("{}:1", path.display());
        let fix = "end the file with such as:\n  [[expect]]\n  eventually = \"events.docked > 0\"";
        return Err(BadInput::new(place, "this test asserts nothing", fix));
    }
    scenario_test::check(scenario)?;
    let settings = scenario.galaxy.settings();
    if let Some(late) = settings.timeline.iter().find(|it| it.at > settings.length) {
        let problem = format!("the timeline's `{}` at {} would never happen", late.kind(), late.at);
        return Err(BadInput::new(
            path.display(),
            problem,
            format!("make `length` longer than {}", settings.length),
        ));
    }
    for warning in &scenario.warnings {
        output::remark(format_args!("warning: {}: {warning}", path.display()));
    }
    let listed = Vec::from_iter(scenario.test.seeds.iter().map(|&it| u64::from(it)));
    Ok(if listed.is_empty() { vec![scenario.galaxy.settings().seed] } else { listed })
}

fn describe(test_runs: &[ScenarioTest]) -> String {
    let mut lines = Vec::new();
    for runs in test_runs.chunk_by(|a, b| a.file == b.file) {
        if runs.iter().all(ScenarioTest::has_passed) {
            let each = counted(runs[0].answers.len(), "expectation");
            let seeds = counted(runs.len(), "seed");
            lines.push(format!("ok    {}: {each} on {seeds}", runs[0].file));
        }
        for test_run in runs.iter().filter(|it| !it.has_passed()) {
            lines.push(format!("FAIL  {}, seed {}", test_run.file, test_run.seed));
            for answer in &test_run.answers {
                let Some(failure) = &answer.failure else { continue };
                let name = if answer.name == failure.expected { "" } else { &answer.name };
                lines.push(format!("  {}: {name}", answer.place).trim_end().into());
                lines.extend(failure.describe().lines().map(|it| format!("    {it}")));
            }
            lines.extend(test_run.trouble.iter().map(|it| format!("  {it}")));
            lines.extend(test_run.refusals.iter().map(|it| format!("  note: {it}")));
        }
    }
    let passed = test_runs.iter().filter(|it| it.has_passed()).count();
    format!("{}\n\n{passed} of {} passed", lines.join("\n"), counted(test_runs.len(), "run"))
}
