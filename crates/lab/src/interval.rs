//! A mean, and how far it can be trusted.

use std::f64::consts::{FRAC_PI_2, PI};

use serde::Serialize;

/// The mean of a sample, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub mean: f64,
    /// Half the width of the 95% interval, by Student's t. A sample of one value has no margin.
    pub margin: Option<f64>,
}

impl Interval {
    /// Returns `None` if there are no values.
    pub fn of(values: &[f64]) -> Option<Interval> {
        let count = values.len() as f64;
        let freedom = values.len().checked_sub(1)?;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / freedom as f64;
        Some(Interval {
            mean,
            margin: (freedom > 0).then(|| critical_t(freedom) * (variance / count).sqrt()),
        })
    }

    pub fn excludes_zero(&self) -> bool {
        self.margin.is_some_and(|margin| self.mean.abs() > margin)
    }
}

/// Finds, by bisection, the t that holds 95% of the distribution between it and its negative.
fn critical_t(freedom: usize) -> f64 {
    // With t = √ν·tan θ, the share is a finite series in cos θ.
    let share = |angle: f64| {
        let (sin, cos) = angle.sin_cos();
        let mut term = if freedom.is_multiple_of(2) { 1.0 } else { cos };
        let mut sum = 0.0;
        for power in (freedom % 2..freedom - 1).step_by(2) {
            sum += term;
            term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
        }
        if freedom.is_multiple_of(2) { sin * sum } else { 2.0 / PI * (angle + sin * sum) }
    };
    let mut low = 0.0;
    let mut high = FRAC_PI_2;
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        if share(middle) < 0.95 {
            low = middle;
        } else {
            high = middle;
        }
    }
    (freedom as f64).sqrt() * low.tan()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_agree_with_the_tables_of_t() {
        for (freedom, t) in
            [(1, 12.706), (2, 4.303), (3, 3.182), (9, 2.262), (19, 2.093), (1000, 1.962)]
        {
            assert!((critical_t(freedom) - t).abs() < 5e-4, "{freedom}");
        }
        let three = Interval::of(&[1.0, 2.0, 3.0]).unwrap();
        assert!(
            three.mean == 2.0
                && (three.margin.unwrap() - 2.484).abs() < 1e-3
                && !three.excludes_zero()
        );
        assert!(Interval::of(&[-9.0, -10.0, -11.0]).unwrap().excludes_zero());
        assert_eq!(
            [Interval::of(&[]), Interval::of(&[7.0])],
            [None, Some(Interval { mean: 7.0, margin: None })]
        );
    }
}
