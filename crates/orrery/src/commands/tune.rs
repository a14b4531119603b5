//! `tune`: searches ranges of settings for the values that bring figures to their targets.

use orrery_galaxy::Registry;
use orrery_lab::tuning::{self, Point};
use orrery_lab::{FigureSubject, Interval, Trial, TrialFigure, in_parallel};
use orrery_model::ConfigError;
use orrery_scenario::{BadInput, Override, Scenario};
use serde::Serialize;

use crate::arguments::{SettingRange, Target, TuneArgs, seed_override};
use crate::built_in;
use crate::error::CliError;
use crate::output::{self, counted};

#[derive(Serialize)]
struct Answer {
    /// Each is `KEY=VALUE`, as `--set` takes it.
    settings: Vec<String>,
    /// The runs of the search. Confirming takes one more for each seed.
    runs: usize,
    seeds: Vec<u64>,
    confirming_seeds: Vec<u64>,
    targets: Vec<TargetResult>,
}

#[derive(Serialize)]
struct TargetResult {
    figure: String,
    target: f64,
    /// The figure on the confirming seeds.
    confirmed: Option<Interval>,
    verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Met,
    /// The interval is too wide to say whether the figure is within the tolerance.
    Unsure,
    Missed,
}

struct Tuner<'a> {
    options: &'a TuneArgs,
    registry: Registry,
    ranges: Vec<SettingRange>,
    /// The last step of each range.
    steps: Vec<u32>,
}

pub(crate) fn tune(options: &TuneArgs, registry: Registry) -> Result<(), CliError> {
    let ranges = ranges_to_search(options, &registry);
    let steps = ranges.iter().map(|range| range.steps(options.steps)).collect();
    let tuner = Tuner { options, registry, ranges, steps };
    tuner.check_ranges()?;
    let seeds = &options.seeds.0;
    let bar = output::counting_bar(options.candidates);
    let search = tuning::search(&tuner.steps, options.candidates, |points| {
        let miss = |figures: Vec<Option<Interval>>| {
            let means = figures.into_iter().map(|it| Some(it?.mean));
            tuning::miss(means.zip(options.target.iter().map(|target| target.value)))
        };
        bar.inc(points.len() as u64);
        Ok::<_, CliError>(tuner.measure(points, seeds)?.into_iter().map(miss).collect())
    })?;
    drop(bar);

    let confirming_seeds = Vec::from_iter((seeds[seeds.len() - 1] + 1..).take(seeds.len()));
    let confirmed = tuner.measure(std::slice::from_ref(&search.best), &confirming_seeds)?.remove(0);
    let judge = |(target, confirmed)| judge(target, confirmed, options.tolerance);
    let answer = Answer {
        settings: tuner
            .settings_at(&search.best)
            .iter()
            .map(|it| format!("{}={}", it.key, it.value))
            .collect(),
        runs: search.tried * seeds.len(),
        seeds: seeds.clone(),
        confirming_seeds,
        targets: options.target.iter().zip(confirmed).map(judge).collect(),
    };
    output::result(if options.json {
        serde_json::to_string(&answer).expect("it is JSON")
    } else {
        describe(&answer)
    })?;
    match answer.targets.iter().find(|it| it.verdict == Verdict::Missed) {
        Some(missed) => Err(CliError::Negative(format!(
            "the best settings that were found miss `{}`",
            missed.figure
        ))),
        None => Ok(()),
    }
}

/// A range between whole numbers is searched in fractions if its key takes them.
fn ranges_to_search(options: &TuneArgs, registry: &Registry) -> Vec<SettingRange> {
    let takes_fractions = |range: &SettingRange| {
        let overrides = [range.fractional_setting(), seed_override(options.seeds.0[0])];
        built_in::load_with(&options.scenario, &overrides, registry.clone()).is_ok()
    };
    let searched = |range: &SettingRange| {
        range.with_fractions().filter(takes_fractions).unwrap_or_else(|| range.clone())
    };
    options.range.iter().map(searched).collect()
}

impl Tuner<'_> {
    fn settings_at(&self, point: &Point) -> Vec<Override> {
        let axes = self.ranges.iter().zip(point.iter().zip(&self.steps));
        axes.map(|(range, (&step, &steps))| range.setting_at(step, steps)).collect()
    }

    fn load(&self, point: &Point, seed: u64) -> Result<Scenario, BadInput> {
        let mut overrides = self.settings_at(point);
        overrides.push(seed_override(seed));
        built_in::load_with(&self.options.scenario, &overrides, self.registry.clone())
    }

    /// Loads both ends of the ranges, so that a mistake is found before any run starts.
    fn check_ranges(&self) -> Result<(), BadInput> {
        let ranges = &self.ranges;
        for (index, range) in ranges.iter().enumerate() {
            if ranges[..index].iter().any(|earlier| earlier.key == range.key) {
                return Err(BadInput::new(
                    format!("--range {}", range.key),
                    "the key has two ranges",
                    "keep one",
                ));
            }
        }
        let seed = self.options.seeds.0[0];
        self.load(&vec![0; ranges.len()], seed)?;
        output::warn_of(&self.load(&self.steps, seed)?.warnings);
        Ok(())
    }

    /// Returns the targets' figures for each point, over the same seeds.
    fn measure(
        &self,
        points: &[Point],
        seeds: &[u64],
    ) -> Result<Vec<Vec<Option<Interval>>>, CliError> {
        let threads = self.options.threads.unwrap_or_else(super::cores);
        let runs = in_parallel(points.len() * seeds.len(), threads, |job| {
            self.run(&points[job / seeds.len()], seeds[job % seeds.len()])
        })?;
        let intervals = |runs: &[Vec<Option<f64>>]| {
            let interval = |target: usize| {
                Interval::of(&Vec::from_iter(runs.iter().filter_map(|run| run[target])))
            };
            (0..self.options.target.len()).map(interval).collect()
        };
        Ok(runs.chunks(seeds.len()).map(intervals).collect())
    }

    fn run(&self, point: &Point, seed: u64) -> Result<Vec<Option<f64>>, CliError> {
        let scenario = self.load(point, seed)?;
        let measures = Vec::from_iter(scenario.measures.keys().cloned());
        let trial = Trial::run(scenario, &|_| {}).map_err(|why| {
            let settings = Vec::from_iter(self.settings_at(point).into_iter().map(|it| it.option));
            CliError::Negative(format!("seed {seed} failed with {}: {why}", settings.join(" and ")))
        })?;
        let names = Vec::from_iter(trial.figures.iter().map(|it| it.subject.qualify(&it.name)));
        let value_of = |Target { figure, .. }: &Target| {
            // A scenario's own measure wins over a figure of the same name.
            let is_meant = |(name, it): (&String, &TrialFigure)| {
                name == figure
                    && (it.subject == FigureSubject::Scenario) == measures.contains(figure)
            };
            match names.iter().zip(&trial.figures).position(is_meant) {
                Some(index) => Ok(Some(trial.figures[index].value)),
                None if trial.inapplicable.contains(figure) => Ok(None),
                None => {
                    let known = names.iter().chain(&trial.inapplicable).map(String::as_str);
                    let error = ConfigError::unknown("", "figure", figure, known);
                    Err(BadInput::new(format!("--target {figure}"), error.problem, error.fix)
                        .into())
                }
            }
        };
        self.options.target.iter().map(value_of).collect()
    }
}

fn judge(target: &Target, confirmed: Option<Interval>, tolerance: f64) -> TargetResult {
    let verdict = confirmed.map_or(Verdict::Missed, |Interval { mean, margin }| {
        let off = (mean - target.value).abs();
        let allowed = tolerance * tuning::scale_of(target.value);
        let margin = margin.unwrap_or(0.0);
        if off <= allowed && margin <= allowed {
            Verdict::Met
        } else if off <= allowed.max(margin) {
            Verdict::Unsure
        } else {
            Verdict::Missed
        }
    });
    TargetResult { figure: target.figure.clone(), target: target.value, confirmed, verdict }
}

fn describe(answer: &Answer) -> String {
    let mut rows = vec![Vec::from(["Figure", "Target", "On new seeds", ""].map(String::from))];
    for TargetResult { figure, target, confirmed, verdict } in &answer.targets {
        let verdict = match verdict {
            Verdict::Met => "met",
            Verdict::Unsure => "unsure: use more seeds",
            Verdict::Missed => "missed",
        };
        rows.push(vec![
            figure.clone(),
            target.to_string(),
            super::sweep::format_interval(*confirmed),
            verdict.into(),
        ]);
    }
    let settings = Vec::from_iter(answer.settings.iter().map(|it| format!("--set {it}"))).join(" ");
    let runs = counted(answer.runs, "run");
    let seeds = counted(answer.seeds.len(), "other seed");
    format!(
        "{settings}\n\nFound in {runs}, and tried on {seeds}: means, with 95% intervals.\n\n{}",
        output::columns(&rows)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_met_only_by_a_mean_that_is_near_it_and_well_measured() {
        let target = Target { figure: "tolls".into(), value: 100.0 };
        let verdict = |(mean, margin)| {
            judge(&target, Some(Interval { mean, margin: Some(margin) }), 0.05).verdict
        };
        let verdicts = [(103.0, 4.0), (103.0, 40.0), (120.0, 40.0), (120.0, 4.0)].map(verdict);
        assert!(verdicts == [Verdict::Met, Verdict::Unsure, Verdict::Unsure, Verdict::Missed]);
    }
}
