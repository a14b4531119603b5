//! Many runs, compared.

use std::convert::Infallible;

use serde::Serialize;

use crate::pool::in_parallel;
use crate::{FigureSubject, Interval, Trial};

#[derive(Serialize)]
pub struct Sweep {
    pub scenario: String,
    pub seeds: Vec<u64>,
    /// What sets each apart, such as `toll=20`. The others are compared with the first.
    pub variants: Vec<String>,
    /// By variant and seed.
    pub digests: Vec<Vec<Option<String>>>,
    pub rows: Vec<SweepRow>,
    /// They count in no figure.
    pub failed: Vec<Failed>,
}

#[derive(Serialize)]
pub struct SweepRow {
    #[serde(flatten)]
    pub subject: FigureSubject,
    pub figure: String,
    pub meaning: String,
    pub variants: Vec<SweepCell>,
}

#[derive(Serialize)]
pub struct SweepCell {
    /// By seed.
    pub values: Vec<Option<f64>>,
    #[serde(flatten)]
    pub interval: Option<Interval>,
    /// From the first variant, seed by seed, which takes out much of the galaxies' own spread.
    pub change: Option<Interval>,
}

#[derive(Serialize)]
pub struct Failed {
    pub variant: String,
    pub seed: u64,
    pub why: String,
}

impl Sweep {
    /// `trial` is given a variant's number and a seed. The result does not depend on `threads`.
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
            sweep.enter(job, result);
        }
        sweep.rows.iter_mut().for_each(SweepRow::sum_up);
        sweep
    }

    fn enter(&mut self, job: usize, result: Result<Trial, String>) {
        let variant = job / self.seeds.len();
        let seed = job % self.seeds.len();
        let trial = match result {
            Ok(trial) => trial,
            Err(why) => {
                return self.failed.push(Failed {
                    variant: self.variants[variant].clone(),
                    seed: self.seeds[seed],
                    why,
                });
            }
        };
        self.digests[variant][seed] = Some(trial.digest);
        for figure in trial.figures {
            let same = self
                .rows
                .iter()
                .position(|row| row.subject == figure.subject && row.figure == figure.name);
            let place = same.unwrap_or_else(|| {
                let place = self
                    .rows
                    .iter()
                    .rposition(|row| row.subject == figure.subject)
                    .map_or(self.rows.len(), |it| it + 1);
                let blank = |_| SweepCell {
                    values: vec![None; self.seeds.len()],
                    interval: None,
                    change: None,
                };
                let variants = self.variants.iter().map(blank).collect();
                self.rows.insert(
                    place,
                    SweepRow {
                        subject: figure.subject,
                        figure: figure.name,
                        meaning: figure.meaning,
                        variants,
                    },
                );
                place
            });
            self.rows[place].variants[variant].values[seed] = Some(figure.value);
        }
    }

    /// One self-contained HTML file.
    pub fn to_page(&self) -> String {
        orrery_pages::render(orrery_pages::Page::Sweep, self)
    }
}

impl SweepRow {
    fn sum_up(&mut self) {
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
