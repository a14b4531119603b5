//! Deals things out in proportion to their weights, in an order that keeps the proportions at every
//! point.

/// Deals by Sainte-Laguë's method. It deals nothing if no weight is above zero.
pub(crate) struct Apportioner<T>(Vec<(T, f64, u32)>);

impl<T: Copy + PartialEq> Apportioner<T> {
    pub fn new(weights: impl IntoIterator<Item = (T, f64)>) -> Apportioner<T> {
        Apportioner(
            weights
                .into_iter()
                .filter(|it| it.1 > 0.0)
                .map(|(it, weight)| (it, weight, 0))
                .collect(),
        )
    }

    /// Counts a thing that was dealt in some other way.
    pub fn count(&mut self, dealt: &T) {
        for it in self.0.iter_mut().filter(|it| it.0 == *dealt) {
            it.2 += 1;
        }
    }

    pub fn deal(&mut self) -> Option<T> {
        let debt = |it: &(T, f64, u32)| (f64::from(it.2) + 0.5) / it.1;
        let (next, _, dealt) = self.0.iter_mut().min_by(|a, b| debt(a).total_cmp(&debt(b)))?;
        *dealt += 1;
        Some(*next)
    }
}
