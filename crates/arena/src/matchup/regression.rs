//! Maximum likelihood for a model of any shape, by Gauss-Newton steps.

use crate::matrix::{Factored, dot};

/// Each number is held near zero as by a normal prior of this deviation, which also settles
/// those that the data leave open.
const PRIOR_DEVIATION: f64 = 1.0;
const NUDGE: f64 = 1e-5;
const MAX_STEPS: usize = 60;

#[derive(Clone, Copy)]
pub(super) enum Family {
    /// From 0 to 1, by the binomial likelihood.
    Share,
    /// Of any size, by least squares.
    Plain,
}

impl Family {
    /// Keeps a prediction where the loss is finite.
    fn tame(self, predicted: f64) -> f64 {
        match self {
            Family::Share => predicted.clamp(1e-12, 1.0 - 1e-12),
            Family::Plain => predicted,
        }
    }

    fn loss(self, [predicted, seen]: [f64; 2]) -> f64 {
        let predicted = self.tame(predicted);
        match self {
            Family::Share => {
                -seen * libm::log(predicted) - (1.0 - seen) * libm::log(1.0 - predicted)
            }
            Family::Plain => (seen - predicted).powi(2) / 2.0,
        }
    }

    fn variance(self, predicted: f64) -> f64 {
        let predicted = self.tame(predicted);
        match self {
            Family::Share => predicted * (1.0 - predicted),
            Family::Plain => 1.0,
        }
    }
}

/// Sets the model's `numbers` so that it predicts best. `compare` gives each prediction beside what was seen.
pub(super) fn regress<M: Clone>(
    model: &mut M,
    numbers: fn(&mut M) -> Vec<&mut f64>,
    family: Family,
    compare: impl Fn(&M) -> Vec<[f64; 2]>,
) {
    let precision = PRIOR_DEVIATION.powi(-2);
    let moved = |model: &M, step: &dyn Fn(usize) -> f64| {
        let mut moved = model.clone();
        for (index, it) in numbers(&mut moved).into_iter().enumerate() {
            *it += step(index);
        }
        moved
    };
    let loss = |model: &mut M| {
        let prior = numbers(model).iter().map(|it| **it * **it).sum::<f64>() * precision / 2.0;
        prior + compare(model).into_iter().map(|it| family.loss(it)).sum::<f64>()
    };
    for _ in 0..MAX_STEPS {
        let pairs = compare(model);
        let values = Vec::from_iter(numbers(model).into_iter().map(|it| *it));
        // Each column and the residuals are scaled by their deviations.
        let scales = Vec::from_iter(pairs.iter().map(|it| family.variance(it[0]).sqrt().recip()));
        let scaled = |index: usize, value: f64| (value - pairs[index][0]) * scales[index];
        let column = |number: usize| {
            let nudged = compare(&moved(model, &|it| if it == number { NUDGE } else { 0.0 }));
            Vec::from_iter(
                nudged.iter().enumerate().map(|(index, it)| scaled(index, it[0]) / NUDGE),
            )
        };
        let columns = Vec::from_iter((0..values.len()).map(column));
        let residuals =
            Vec::from_iter(pairs.iter().enumerate().map(|(index, it)| scaled(index, it[1])));
        let row = |row: usize| {
            (0..=row)
                .map(|it| dot(&columns[row], &columns[it]) + f64::from(it == row) * precision)
                .collect()
        };
        let slope =
            columns.iter().zip(&values).map(|(it, value)| dot(it, &residuals) - value * precision);
        let step = Factored::of((0..values.len()).map(row).collect()).solve(slope.collect());

        let before = loss(model);
        let mut tries =
            (0..12).map(|halvings| moved(model, &|it| step[it] / f64::from(1 << halvings)));
        match tries.find_map(|mut it| (loss(&mut it) < before - 1e-4).then_some(it)) {
            Some(better) => *model = better,
            None => break,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_numbers_that_made_the_data() {
        type Curve = fn(f64) -> f64;
        let curves: [(_, Curve); 2] =
            [(Family::Share, |it| 1.0 / (1.0 + (-it).exp())), (Family::Plain, f64::exp)];
        for (family, curve) in curves {
            let mut line = [0.0; 2];
            let places = (-5000..5000).map(|it| f64::from(it) / 2000.0);
            regress(
                &mut line,
                |it| it.iter_mut().collect(),
                family,
                |&[base, slope]| {
                    places
                        .clone()
                        .map(|x| [curve(base + slope * x), curve(0.5 - 1.5 * x)])
                        .collect()
                },
            );
            assert!((line[0] - 0.5).abs() < 0.01 && (line[1] + 1.5).abs() < 0.01, "{line:?}");
        }
    }
}
