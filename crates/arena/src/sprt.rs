//! A sequential probability ratio test, by the normal approximation, of how much better one brain is.

use serde::Serialize;

use crate::ratings::expected_score;

/// The chance of accepting either hypothesis when the other is true.
const ERROR_RATE: f64 = 0.05;

/// The two hypotheses: that the first brain is ahead by the lower number of Elo points, or by the higher.
#[derive(Clone, Copy, Serialize)]
pub struct Sprt(pub [f64; 2]);

/// Where a sequential test stands after some seeds.
#[derive(Clone, Serialize)]
pub struct SprtResult {
    pub hypotheses: Sprt,
    pub seeds: usize,
    pub log_likelihood_ratio: f64,
    /// The lead in Elo points of the accepted hypothesis, once the test is settled.
    pub accepted: Option<f64>,
}

impl Sprt {
    /// Weighs the hypotheses against `scores`, which hold the first brain's mean on each seed.
    pub(super) fn judge(self, scores: &[f64]) -> SprtResult {
        let count = scores.len() as f64;
        let [low, high] = self.0.map(expected_score);
        let mean = scores.iter().sum::<f64>() / count.max(1.0);
        // The variance is taken as if two more seeds had been decided by a coin. Otherwise a run
        // of equal scores would have no variance, and would settle any test.
        let squares = scores.iter().map(|it| (it - mean).powi(2)).sum::<f64>() + 2.0 * 0.125;
        let ratio = count * (high - low) * (mean - (low + high) / 2.0) / (squares / (count + 2.0));
        let is_settled = ratio.abs() >= ((1.0 - ERROR_RATE) / ERROR_RATE).ln();
        SprtResult {
            hypotheses: self,
            seeds: scores.len(),
            log_likelihood_ratio: ratio,
            accepted: is_settled.then_some(self.0[usize::from(ratio > 0.0)]),
        }
    }
}

#[cfg(test)]
mod tests {
    use orrery_kernel::{Id, Rng, Tick};

    use super::*;

    #[test]
    fn it_errs_at_most_once_in_twenty() {
        for truth in [0.0, 60.0] {
            let is_wrong = |&trial: &u64| {
                let mut rng = Rng::new(trial, Id::root(0), "", Tick(0));
                let mut scores = Vec::new();
                let mut game = || f64::from(rng.unit() < expected_score(truth)) / 2.0;
                loop {
                    scores.extend((0..16).map(|_| game() + game()));
                    if let Some(accepted) = Sprt([0.0, 60.0]).judge(&scores).accepted {
                        return accepted != truth;
                    }
                }
            };
            let wrong = (0..2000).filter(is_wrong).count();
            assert!((20..=100).contains(&wrong), "{wrong} of 2,000 at {truth}");
        }
    }
}
