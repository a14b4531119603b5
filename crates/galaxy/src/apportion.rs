//! Deals things out in proportion to their weights, in an order that keeps the proportions at every
//! point.

/// Deals by Sainte-Laguë's method. It deals nothing if no weight is above zero.
pub(crate) struct Apportioner<T>(Vec<Share<T>>);

struct Share<T> {
    thing: T,
    weight: f64,
    dealt: u32,
}

impl<T> Share<T> {
    /// The share with the lowest quotient is dealt next.
    fn quotient(&self) -> f64 {
        (f64::from(self.dealt) + 0.5) / self.weight
    }
}

impl<T: Copy + PartialEq> Apportioner<T> {
    pub fn new(weights: impl IntoIterator<Item = (T, f64)>) -> Apportioner<T> {
        let mut shares = Vec::new();
        for (thing, weight) in weights {
            if weight > 0.0 {
                shares.push(Share { thing, weight, dealt: 0 });
            }
        }
        Apportioner(shares)
    }

    /// Counts a thing that was dealt in some other way.
    pub fn count(&mut self, thing: &T) {
        for share in &mut self.0 {
            if share.thing == *thing {
                share.dealt += 1;
            }
        }
    }

    pub fn deal(&mut self) -> Option<T> {
        let next = self.0.iter_mut().min_by(|a, b| a.quotient().total_cmp(&b.quotient()))?;
        next.dealt += 1;
        Some(next.thing)
    }
}
