//! Numbers that depend on an item's quality, durability and temperature.

use crate::{HUGE, max, min};

/// One number of a behaviour: its key in the catalog, its range, and its default.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub(crate) key: &'static str,
    pub(crate) min: f64,
    pub(crate) max: f64,
    pub(crate) default: Option<f64>,
    pub(crate) is_duration: bool,
}

impl Figure {
    /// Makes a figure that the catalog must give. Modifiers cannot take it out of its range.
    pub const fn new(key: &'static str, min: f64, max: f64) -> Figure {
        assert!(-HUGE <= min && min <= max && max <= HUGE, "a range lies within ±1e12");
        Figure { key, min, max, default: None, is_duration: false }
    }

    /// Gives the figure a default, so that the catalog may leave it out.
    pub const fn or(self, default: f64) -> Figure {
        assert!(self.min <= default && default <= self.max, "a default lies within the range");
        Figure { default: Some(default), ..self }
    }

    /// Makes the figure a number of seconds, which the catalog may also write as text such as
    /// `"400ms"`.
    pub const fn duration(self) -> Figure {
        Figure { is_duration: true, ..self }
    }

    pub(crate) const fn named(self, key: &'static str) -> Figure {
        Figure { key, ..self }
    }

    #[inline]
    pub(crate) fn limit(&self, value: f64) -> f64 {
        min(max(value, self.min), self.max)
    }
}

/// A number that is `lo` when its item is at its worst and `hi` at its best. The exponents say how
/// much quality (`a`), durability (`b`) and temperature (`c`) matter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stat {
    pub lo: f64,
    pub hi: f64,
    pub a: f64,
    pub b: f64,
    pub c: f64,
}

/// What an item's stats depend on, with the logarithms that they all share.
#[derive(Clone, Copy)]
pub(crate) struct Fitness {
    quality: f64,
    ln_durability: f64,
    ln_performance: f64,
    effectiveness: f64,
}

impl Fitness {
    /// Each argument is from 0 to 1.
    #[inline]
    pub fn new(quality: f64, durability: f64, performance: f64) -> Fitness {
        let sensitivity = 2.0 - 1.75 * quality * quality;
        let ln = |share: f64| if share < 1.0 { sensitivity * libm::log(share) } else { 0.0 };
        let ln_durability = ln(durability);
        let ln_performance = ln(performance);
        Fitness { quality, ln_durability, ln_performance, effectiveness: 1.0 }
    }

    pub fn of_consumable(quality: f64, effectiveness: f64) -> Fitness {
        Fitness { effectiveness, ..Fitness::new(quality, 1.0, 1.0) }
    }
}

impl Stat {
    pub fn fixed(value: f64) -> Stat {
        Stat { lo: value, hi: value, a: 0.0, b: 0.0, c: 0.0 }
    }

    /// The stat's value before modifiers.
    #[inline]
    pub fn value(&self, of: &Fitness) -> f64 {
        // Skipping a zero exponent is what makes 0^0 = 1.
        let term = |exponent: f64, ln: f64| if exponent > 0.0 { exponent * ln } else { 0.0 };
        let ln = term(self.b, of.ln_durability) + term(self.c, of.ln_performance);
        let condition = if ln < 0.0 { libm::exp(ln) } else { 1.0 };
        let quality = match self.a {
            0.0 => 1.0,
            1.0 => of.quality,
            a => libm::pow(of.quality, a),
        };
        self.lo + (self.hi - self.lo) * quality * condition * of.effectiveness
    }
}

/// The temperatures at which an item starts to work, works fully, starts to fail, and stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Band(pub [f64; 4]);

impl Band {
    pub const ANY: Band = Band([-2.0, -1.0, f64::MAX, f64::INFINITY]);

    #[inline]
    pub fn performance(&self, kelvin: f64) -> f64 {
        let [min, low, high, max] = self.0;
        if kelvin > low && kelvin < high {
            1.0
        } else if kelvin <= min || kelvin >= max {
            0.0
        } else if kelvin <= low {
            (kelvin - min) / (low - min)
        } else {
            (max - kelvin) / (max - high)
        }
    }
}

/// The share of an item's durability, times its resilience, that one use costs.
pub(crate) fn wear_potential(quality: f64, performance: f64, warming_k_s: f64) -> f64 {
    let exponent = 0.01 * (1.0 - quality * quality);
    let strain = if performance < 1.0 { 1.0 - libm::pow(performance, exponent) } else { 0.0 };
    strain + warming_k_s.abs() / 6000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_to_the_power_of_zero_is_one() {
        let stat = Stat { lo: 1.0, hi: 3.0, ..Stat::fixed(0.0) };
        let ruined = Fitness::new(0.0, 0.0, 0.0);
        assert_eq!(stat.value(&ruined), 3.0);
        for stat in [Stat { a: 0.5, ..stat }, Stat { b: 1.0, ..stat }, Stat { c: 1.0, ..stat }] {
            assert_eq!(stat.value(&ruined), 1.0);
        }
    }

    #[test]
    fn example_2_performance_is_a_trapezoid() {
        let band = Band([200.0, 250.0, 320.0, 400.0]);
        let kelvin = [150.0, 200.0, 225.0, 250.0, 320.0, 360.0, 380.0, 400.0];
        assert_eq!(
            kelvin.map(|it| band.performance(it)),
            [0.0, 0.0, 0.5, 1.0, 1.0, 0.5, 0.25, 0.0]
        );
    }
}
