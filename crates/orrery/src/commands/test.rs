//! `test`: each scenario on each of its seeds, one run to a thread.

mod files;

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use orrery_galaxy::Registry;
use orrery_lab::scenario_test::{self, ScenarioTest};
use orrery_scenario::{BadInput, Scenario};
use serde_json::json;

use crate::arguments::{self, seed_override};
use crate::built_in;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

pub(crate) fn test(options: &arguments::TestArgs, registry: Registry) -> Result<(), CliError> {
    let load = |path: &Path, seed: Option<u64>| {
        let overrides = Vec::from_iter(options.set.iter().cloned().chain(seed.map(seed_override)));
        built_in::load_from(path, None, &overrides, registry.clone())
    };
    let paths = files::find(&options.paths)?;
    let mut runs = Vec::<(&PathBuf, u64)>::new();
    let mut refused = Vec::new();
    let mut inputs = paths.clone();
    for path in &paths {
        let asked = options.seeds.as_ref().map(|it| &it.0);
        let scenario = load(path, asked.map(|it| it[0]));
        inputs.extend(scenario.iter().flat_map(|it| it.files.iter().cloned()));
        match scenario.and_then(|it| own_seeds(path, &it)) {
            Ok(own) => runs.extend(asked.unwrap_or(&own).iter().map(|&seed| (path, seed))),
            Err(why) => refused.push((path.display().to_string(), why.to_string())),
        }
    }
    let taken = Vec::from_iter(inputs.iter().map(|it| ("scenario", &**it)));
    let junit =
        options.junit.as_ref().map(|it| OutputFile::reserve("results", it, &taken)).transpose()?;
    let bar = output::counting_bar(runs.len());
    let threads = options.threads.unwrap_or_else(super::cores);
    let Ok::<_, Infallible>(results) = orrery_lab::in_parallel(runs.len(), threads, |job| {
        let file = runs[job].0.display().to_string();
        let seed = runs[job].1;
        let test_run = load(runs[job].0, Some(seed)).and_then(|it| ScenarioTest::run(&file, &it));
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
    junit.map(|file| file.write(&scenario_test::junit(&test_runs, &refused))).transpose()?;
    for (_, why) in refused.iter() {
        output::remark(format_args!("error: {why}"));
    }
    match (refused.len(), test_runs.iter().filter(|it| !it.has_passed()).count()) {
        (0, 0) => Ok(()),
        (0, failed) => Err(CliError::Negative(format!(
            "{failed} of {} failed",
            counted(test_runs.len(), "run")
        ))),
        (refused, _) => {
            Err(CliError::Refused(format!("{} could not be run", counted(refused, "test"))))
        }
    }
}

/// Also checks all that can be checked without running it.
fn own_seeds(path: &Path, scenario: &Scenario) -> Result<Vec<u64>, BadInput> {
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
    for it in scenario.warnings.iter() {
        output::remark(format_args!("warning: {}: {it}", path.display()));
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
            for (answer, failure) in
                test_run.answers.iter().filter_map(|it| Some((it, it.failure.as_ref()?)))
            {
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
