//! Maximum likelihood for a model of any shape, by Gauss-Newton steps.

use crate::matrix::{Cholesky, dot};

/// The change in a parameter by which the predictions' derivatives are estimated.
const NUDGE: f64 = 1e-5;
const MAX_STEPS: usize = 60;
/// A step that raises the log-likelihood by less than this is not worth its time.
const MIN_GAIN: f64 = 0.01;

/// A number to be fitted. It is held near zero as by a normal prior of this deviation, which also
/// settles it if the data leave it open.
pub(super) struct Parameter<'a> {
    pub value: &'a mut f64,
    pub deviation: f64,
}

/// How the seen values are taken to scatter around the predicted ones.
#[derive(Clone, Copy)]
pub(super) enum Family {
    /// Values from 0 to 1, which are fitted by the binomial likelihood.
    Binomial,
    /// Values of any size, which are fitted by least squares.
    Gaussian,
}

impl Family {
    /// Keeps a prediction where the loss is finite.
    fn bound(self, predicted: f64) -> f64 {
        match self {
            Family::Binomial => predicted.clamp(1e-12, 1.0 - 1e-12),
            Family::Gaussian => predicted,
        }
    }

    fn loss(self, [predicted, seen]: [f64; 2]) -> f64 {
        let predicted = self.bound(predicted);
        match self {
            Family::Binomial => {
                -seen * libm::log(predicted) - (1.0 - seen) * libm::log(1.0 - predicted)
            }
            Family::Gaussian => (seen - predicted).powi(2) / 2.0,
        }
    }

    fn variance(self, predicted: f64) -> f64 {
        let predicted = self.bound(predicted);
        match self {
            Family::Binomial => predicted * (1.0 - predicted),
            Family::Gaussian => 1.0,
        }
    }
}

/// Sets the model's `parameters` so that it predicts best.
/// `compare` gives each of a model's predictions, followed by the value that was seen.
pub(super) fn regress<M: Clone>(
    model: &mut M,
    parameters: fn(&mut M) -> Vec<Parameter<'_>>,
    family: Family,
    compare: impl Fn(&M) -> Vec<[f64; 2]>,
) {
    let precisions = Vec::from_iter(parameters(model).iter().map(|it| it.deviation.powi(-2)));
    let moved = |model: &M, step: &dyn Fn(usize) -> f64| {
        let mut moved = model.clone();
        for (index, parameter) in parameters(&mut moved).into_iter().enumerate() {
            *parameter.value += step(index);
        }
        moved
    };
    let loss = |model: &mut M| {
        let prior =
            parameters(model).iter().map(|it| (*it.value / it.deviation).powi(2)).sum::<f64>()
                / 2.0;
        prior + compare(model).into_iter().map(|it| family.loss(it)).sum::<f64>()
    };
    for _ in 0..MAX_STEPS {
        let pairs = compare(model);
        let values = Vec::from_iter(parameters(model).into_iter().map(|it| *it.value));
        // Each column and the residuals are scaled by their deviations.
        let scales = Vec::from_iter(pairs.iter().map(|it| family.variance(it[0]).sqrt().recip()));
        let scaled = |index: usize, value: f64| (value - pairs[index][0]) * scales[index];
        let column = |parameter: usize| {
            let nudged = compare(&moved(model, &|it| if it == parameter { NUDGE } else { 0.0 }));
            Vec::from_iter(
                nudged.iter().enumerate().map(|(index, it)| scaled(index, it[0]) / NUDGE),
            )
        };
        let columns = Vec::from_iter((0..values.len()).map(column));
        let residuals =
            Vec::from_iter(pairs.iter().enumerate().map(|(index, it)| scaled(index, it[1])));
        let row = |row: usize| {
            (0..=row)
                .map(|it| dot(&columns[row], &columns[it]) + f64::from(it == row) * precisions[row])
                .collect()
        };
        let slope =
            (0..values.len()).map(|it| dot(&columns[it], &residuals) - values[it] * precisions[it]);
        let step = Cholesky::of((0..values.len()).map(row).collect()).solve(slope.collect());

        // The step is halved until it lowers the loss. If no step does, the fit is done.
        let before = loss(model);
        let mut tries =
            (0..12).map(|halvings| moved(model, &|it| step[it] / f64::from(1 << halvings)));
        match tries.find_map(|mut it| (loss(&mut it) < before - MIN_GAIN).then_some(it)) {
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
            [(Family::Binomial, |it| 1.0 / (1.0 + (-it).exp())), (Family::Gaussian, f64::exp)];
        for (family, curve) in curves {
            let mut line = [0.0; 2];
            let places = (-5000..5000).map(|it| f64::from(it) / 2000.0);
            regress(
                &mut line,
                |it| it.iter_mut().map(|value| Parameter { value, deviation: 1.0 }).collect(),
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
