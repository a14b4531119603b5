//! Runs a scenario on many seeds and in several variants, and compares the figures of the runs.

use std::convert::Infallible;

use serde::Serialize;

use crate::pool::in_parallel;
use crate::{FigureSubject, Interval, Trial, TrialFigure};

/// The results of a sweep, as a table with a row for each figure and a column for each variant.
#[derive(Serialize)]
pub struct Sweep {
    pub scenario: String,
    pub seeds: Vec<u64>,
    /// What sets each variant apart, such as `toll=20`. The first is the baseline for the others.
    pub variants: Vec<String>,
    /// The digest of each run, by variant and then by seed. A failed run has none.
    pub digests: Vec<Vec<Option<String>>>,
    pub rows: Vec<SweepRow>,
    /// The runs that failed, which count in no figure.
    pub failed: Vec<Failed>,
}

/// One figure in all the variants.
#[derive(Serialize)]
pub struct SweepRow {
    #[serde(flatten)]
    pub subject: FigureSubject,
    pub figure: String,
    pub meaning: String,
    pub variants: Vec<SweepCell>,
}

/// One figure in one variant.
#[derive(Serialize)]
pub struct SweepCell {
    /// The figure's value on each seed.
    pub values: Vec<Option<f64>>,
    #[serde(flatten)]
    pub interval: Option<Interval>,
    /// The change from the first variant. It is taken seed by seed, which removes much of the
    /// spread between galaxies.
    pub change: Option<Interval>,
}

/// A run that failed, and why.
#[derive(Serialize)]
pub struct Failed {
    pub variant: String,
    pub seed: u64,
    pub why: String,
}

impl Sweep {
    /// Calls `trial` with each variant's number and each seed.
    /// The result does not depend on `threads`.
    pub fn run(
        (scenario, seeds, variants): (String, Vec<u64>, Vec<String>),
        threads: usize,
        trial: impl Fn(usize, u64) -> Result<Trial, String> + Sync,
    ) -> Sweep {
        let run = |job| Ok::<_, Infallible>(trial(job / seeds.len(), seeds[job % seeds.len()]));
        let Ok(results) = in_parallel(seeds.len() * variants.len(), threads, run);
        let digests = vec![vec![None; seeds.len()]; variants.len()];
        let mut sweep =
            Sweep { scenario, seeds, variants, digests, rows: Vec::new(), failed: Vec::new() };
        for (job, result) in results.into_iter().enumerate() {
            sweep.add_result(job, result);
        }
        for row in &mut sweep.rows {
            row.compute_intervals();
        }
        sweep
    }

    fn add_result(&mut self, job: usize, result: Result<Trial, String>) {
        let variant = job / self.seeds.len();
        let seed = job % self.seeds.len();
        let trial = match result {
            Ok(trial) => trial,
            Err(why) => {
                self.failed.push(Failed {
                    variant: self.variants[variant].clone(),
                    seed: self.seeds[seed],
                    why,
                });
                return;
            }
        };
        self.digests[variant][seed] = Some(trial.digest);
        for figure in trial.figures {
            let row = self.find_or_add_row(&figure);
            self.rows[row].variants[variant].values[seed] = Some(figure.value);
        }
    }

    /// Returns the index of a figure's row. A new row goes after the others of its subject.
    fn find_or_add_row(&mut self, figure: &TrialFigure) -> usize {
        let has_subject = |row: &SweepRow| row.subject == figure.subject;
        if let Some(index) =
            self.rows.iter().position(|row| has_subject(row) && row.figure == figure.name)
        {
            return index;
        }
        let index = match self.rows.iter().rposition(has_subject) {
            Some(last) => last + 1,
            None => self.rows.len(),
        };
        let blank =
            |_| SweepCell { values: vec![None; self.seeds.len()], interval: None, change: None };
        let row = SweepRow {
            subject: figure.subject.clone(),
            figure: figure.name.clone(),
            meaning: figure.meaning.clone(),
            variants: self.variants.iter().map(blank).collect(),
        };
        self.rows.insert(index, row);
        index
    }

    /// Renders the sweep as one self-contained HTML file.
    pub fn to_page(&self) -> String {
        orrery_pages::render(orrery_pages::Page::Sweep, self)
    }
}

impl SweepRow {
    pub fn compute_intervals(&mut self) {
        let first = self.variants[0].values.clone();
        for (index, cell) in self.variants.iter_mut().enumerate() {
            cell.interval = Interval::of(&Vec::from_iter(cell.values.iter().flatten().copied()));
            let changes = cell
                .values
                .iter()
                .zip(&first)
                .filter_map(|(value, first)| Some((*value)? - (*first)?));
            cell.change = Interval::of(&Vec::from_iter(changes)).filter(|_| index > 0);
        }
    }
}
