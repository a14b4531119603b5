//! `sweep`: runs each variant of a scenario on each seed, with one run to a thread.

mod result_cache;

use orrery_galaxy::Registry;
use orrery_lab::{FigureSubject, Interval, Sweep, SweepCell, Trial};
use orrery_scenario::{BadInput, Override};
pub(super) use result_cache::ResultCache;

use crate::arguments::{SweepArgs, Variation, seed_override};
use crate::built_in;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

/// How many steps of the progress bar one run takes up.
const STEPS_PER_RUN: f64 = 300.0;

pub(crate) fn sweep(options: &SweepArgs, registry: Registry) -> Result<(), CliError> {
    for set in options.scenario.overrides() {
        if set.key == "seed" && set.option.starts_with("--set") {
            let problem = "a sweep sets the seed itself";
            return Err(BadInput::new(&set.option, problem, "give seeds with --seeds").into());
        }
    }
    let seeds = seeds_of_this_part(options)?;
    let variants = combinations(options)?;
    if seeds.is_empty() {
        output::remark("this part has no seeds");
        return Ok(());
    }
    let load = |variant: &[Override], seed: u64| {
        let seed = seed_override(seed);
        built_in::load_with(&options.scenario, &[variant, &[seed]].concat(), registry.clone())
    };
    // Every variant is loaded first, so that a mistake in the last is found before any run starts.
    let mut files = Vec::new();
    let mut warnings = std::collections::BTreeSet::new();
    for variant in &variants {
        let scenario = load(variant, seeds[0])?;
        files.extend(scenario.files);
        warnings.extend(scenario.warnings);
    }
    output::warn_of(&Vec::from_iter(warnings));
    let taken = Vec::from_iter(files.iter().map(|file| ("scenario", &**file)));
    let report = options
        .report
        .as_deref()
        .map(|path| OutputFile::reserve("report", path, &taken))
        .transpose()?;

    let cache = options.out.as_deref().map(|it| ResultCache::open(it, &registry)).transpose()?;
    let bar = output::counting_bar(seeds.len() * variants.len() * STEPS_PER_RUN as usize);
    let plan = (
        options.scenario.scenario.display().to_string(),
        seeds,
        variants.iter().map(|it| label(it)).collect(),
    );
    let sweep = Sweep::run(plan, options.threads.unwrap_or_else(super::cores), |variant, seed| {
        let scenario = load(&variants[variant], seed).map_err(|error| error.to_string())?;
        let progress = |share: f64| bar.inc((share * STEPS_PER_RUN).round() as u64);
        match &cache {
            Some(cache) => cache.find_or_run(scenario, &progress),
            None => Trial::run(scenario, &progress),
        }
    });
    drop(bar);

    output::result(if options.json {
        serde_json::to_string(&sweep).expect("a sweep is JSON")
    } else {
        table(&sweep)
    })?;
    if let Some(file) = report {
        file.write(&sweep.to_page())?;
    }
    if let Some(cache) = cache {
        cache.close()?;
    }
    let Some(first) = sweep.failed.first() else { return Ok(()) };
    let runs = counted(sweep.failed.len(), "run");
    Err(CliError::Negative(format!(
        "{runs} failed, and count in no figure. Seed {} of {}: {}",
        first.seed, first.variant, first.why
    )))
}

/// Returns the seeds that `--index` and `--of` choose. A sweep is split by seed so that each part
/// runs all the variants, and can compare them by itself.
fn seeds_of_this_part(options: &SweepArgs) -> Result<Vec<u64>, BadInput> {
    let (index, of) = options.index.zip(options.of).unwrap_or((0, 1));
    if index >= of {
        let problem = format!("there are only {of} parts");
        let fix = "count them from 0";
        return Err(BadInput::new(format!("--index {index}"), problem, fix));
    }
    Ok(options.seeds().into_iter().skip(index).step_by(of).collect())
}

/// Returns every combination of the values of `--vary`, with the first key changing slowest.
fn combinations(options: &SweepArgs) -> Result<Vec<Vec<Override>>, BadInput> {
    let mut variants = vec![Vec::<Override>::new()];
    for Variation(values) in &options.vary {
        if variants[0].iter().any(|earlier| earlier.key == values[0].key) {
            return Err(BadInput::new(
                &values[0].option,
                "the key is varied twice",
                "give all its values at once",
            ));
        }
        if options.seeds().len() * variants.len() * values.len() > SweepArgs::MAX_RUNS {
            return Err(BadInput::new(
                &values[0].option,
                format!("that is more than {} runs", SweepArgs::MAX_RUNS),
                "use fewer seeds or values",
            ));
        }
        let mut extended = Vec::new();
        for variant in &variants {
            for value in values {
                let mut variant = variant.clone();
                variant.push(value.clone());
                extended.push(variant);
            }
        }
        variants = extended;
    }
    Ok(variants)
}

fn label(variant: &[Override]) -> String {
    let settings = Vec::from_iter(variant.iter().map(|it| format!("{}={}", it.key, it.value)));
    if settings.is_empty() { "as written".into() } else { settings.join(" ") }
}

fn table(sweep: &Sweep) -> String {
    let mut rows = vec![Vec::from_iter([String::new()].into_iter().chain(sweep.variants.clone()))];
    for group in sweep.rows.chunk_by(|a, b| a.subject == b.subject) {
        rows.push(vec![match &group[0].subject {
            FigureSubject::Galaxy => "Galaxy".into(),
            FigureSubject::Scenario => "Measures".into(),
            FigureSubject::Faction(name) => name.clone(),
            FigureSubject::Strategy(name) => format!("Strategy {name}"),
        }]);
        for row in group {
            let mut cells = vec![format!("  {}", row.figure)];
            cells.extend(row.variants.iter().map(format_cell));
            rows.push(cells);
        }
    }
    let legend = if sweep.variants.len() > 1 {
        " ▲ and ▼ differ from the first column, seed by seed."
    } else {
        ""
    };
    let lines = output::columns(&rows);
    format!(
        "{}, {}: means, with 95% intervals.{legend}\n\n{lines}",
        sweep.scenario,
        counted(sweep.seeds.len(), "seed")
    )
}

/// Formats a mean and its margin, with an arrow if the mean clearly differs from the first
/// variant's.
fn format_cell(cell: &SweepCell) -> String {
    let arrow = match cell.change.filter(Interval::excludes_zero) {
        Some(change) if change.mean > 0.0 => " ▲",
        Some(_) => " ▼",
        None => "",
    };
    format!("{}{arrow}", format_interval(cell.interval))
}

pub(super) fn format_interval(interval: Option<Interval>) -> String {
    let Some(Interval { mean, margin }) = interval else { return "-".into() };
    let number = |value: f64| {
        let sign = if value < 0.0 { "-" } else { "" };
        match mean.abs() {
            100.0.. => format!("{sign}{}", indicatif::HumanCount(value.abs().round() as u64)),
            10.0.. => format!("{value:.1}"),
            _ => format!("{value:.3}"),
        }
    };
    match margin {
        Some(margin) => format!("{} ±{}", number(mean), number(margin)),
        None => number(mean),
    }
}
