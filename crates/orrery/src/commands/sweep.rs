//! `sweep`: each variant on each seed, one run to a thread.

mod result_cache;

use orrery_galaxy::Registry;
use orrery_lab::{FigureSubject, Interval, Sweep, SweepCell, Trial};
use orrery_scenario::{BadInput, Override};
use result_cache::ResultCache;

use crate::error::CliError;
use crate::output::{self, OutputFile, counted};
use crate::{arguments, built_in};

/// Of the progress bar, for each run.
const STEPS: f64 = 300.0;

pub(crate) fn sweep(options: &arguments::SweepArgs, registry: Registry) -> Result<(), CliError> {
    if let Some(set) = options
        .scenario
        .overrides()
        .iter()
        .find(|it| it.key == "seed" && it.option.starts_with("--set"))
    {
        return Err(BadInput::new(
            &set.option,
            "a sweep sets the seed itself",
            "give seeds with --seeds",
        )
        .into());
    }
    let seeds = own_seeds(options)?;
    let variants = combinations(options)?;
    if seeds.is_empty() {
        output::remark("this part has no seeds");
        return Ok(());
    }
    let load = |variant: &[Override], seed: u64| {
        let seed = arguments::seed_override(seed);
        built_in::load_with(&options.scenario, &[variant, &[seed]].concat(), registry.clone())
    };
    // A slip in the last variant must not wait for the first one's runs.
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
    let bar = output::counting_bar(seeds.len() * variants.len() * STEPS as usize);
    let plan = (
        options.scenario.scenario.display().to_string(),
        seeds,
        variants.iter().map(|it| label(it)).collect(),
    );
    let sweep = Sweep::run(plan, options.threads.unwrap_or_else(super::cores), |variant, seed| {
        let scenario = load(&variants[variant], seed).map_err(|error| error.to_string())?;
        let progress = |share: f64| bar.inc((share * STEPS).round() as u64);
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
    report.map(|file| file.write(&sweep.to_page())).transpose()?;
    cache.map(ResultCache::close).transpose()?;
    let Some(first) = sweep.failed.first() else { return Ok(()) };
    let runs = counted(sweep.failed.len(), "run");
    Err(CliError::Negative(format!(
        "{runs} failed, and count in no figure. Seed {} of {}: {}",
        first.seed, first.variant, first.why
    )))
}

/// Each has all its variants, so that a part can compare them by itself.
fn own_seeds(options: &arguments::SweepArgs) -> Result<Vec<u64>, BadInput> {
    let (index, of) = options.index.zip(options.of).unwrap_or((0, 1));
    if index >= of {
        let problem = format!("there are only {of} parts");
        let fix = "count them from 0";
        return Err(BadInput::new(format!("--index {index}"), problem, fix));
    }
    Ok(options.seeds().into_iter().skip(index).step_by(of).collect())
}

/// The first key changes slowest.
fn combinations(options: &arguments::SweepArgs) -> Result<Vec<Vec<Override>>, BadInput> {
    let mut variants = vec![Vec::<Override>::new()];
    let most = arguments::SweepArgs::MAX_RUNS;
    for values in options.vary.iter().map(|it| &it.0) {
        if variants[0].iter().any(|earlier| earlier.key == values[0].key) {
            return Err(BadInput::new(
                &values[0].option,
                "the key is varied twice",
                "give all its values at once",
            ));
        }
        if options.seeds().len() * variants.len() * values.len() > most {
            return Err(BadInput::new(
                &values[0].option,
                format!("that is more than {most} runs"),
                "use fewer seeds or values",
            ));
        }
        let with_each = |variant: &Vec<Override>| {
            Vec::from_iter(
                values.iter().map(|it| [&variant[..], std::slice::from_ref(it)].concat()),
            )
        };
        variants = variants.iter().flat_map(with_each).collect();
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
        let row = |row: &orrery_lab::SweepRow| {
            [format!("  {}", row.figure)]
                .into_iter()
                .chain(row.variants.iter().map(spell))
                .collect()
        };
        rows.extend(group.iter().map(row));
    }
    let key = if sweep.variants.len() > 1 {
        " ▲ and ▼ differ from the first column, seed by seed."
    } else {
        ""
    };
    let lines = output::columns(&rows);
    format!(
        "{}, {}: means, with 95% intervals.{key}\n\n{lines}",
        sweep.scenario,
        counted(sweep.seeds.len(), "seed")
    )
}

fn spell(cell: &SweepCell) -> String {
    let Some(Interval { mean, margin }) = cell.interval else { return "-".into() };
    let number = |value: f64| match mean.abs() {
        100.0.. => indicatif::HumanCount(value.round() as u64).to_string(),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.3}"),
    };
    let arrow = cell
        .change
        .filter(Interval::excludes_zero)
        .map_or("", |it| if it.mean > 0.0 { " ▲" } else { " ▼" });
    format!(
        "{}{}{arrow}",
        number(mean),
        margin.map_or(String::new(), |it| format!(" ±{}", number(it)))
    )
}
