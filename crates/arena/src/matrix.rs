//! The little linear algebra that ratings and the matchup fit need.

/// A symmetric, positive definite matrix, as its Cholesky factor.
pub(crate) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Factors `matrix`, of which only the lower triangle is read.
    pub fn of(mut matrix: Vec<Vec<f64>>) -> Cholesky {
        for row in 0..matrix.len() {
            for column in 0..=row {
                let rest = matrix[row][column] - dot(&matrix[row][..column], &matrix[column]);
                matrix[row][column] =
                    if row == column { rest.sqrt() } else { rest / matrix[column][column] };
            }
        }
        Cholesky(matrix)
    }

    /// Returns the vector that the matrix maps to `values`.
    pub fn solve(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.0.iter().enumerate() {
            values[index] = (values[index] - dot(&row[..index], &values)) / row[index];
        }
        for (index, row) in self.0.iter().enumerate().rev() {
            let (earlier, rest) = values.split_at_mut(index);
            rest[0] /= row[index];
            for (value, factor) in earlier.iter_mut().zip(row) {
                *value -= factor * rest[0];
            }
        }
        values
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_a_system() {
        let matrix = vec![vec![4.0, 2.0, 2.0], vec![2.0, 10.0, 7.0], vec![2.0, 7.0, 21.0]];
        assert_eq!(Cholesky::of(matrix).solve(vec![6.0, 3.0, 51.0]), [1.0, -2.0, 3.0]);
    }
}
