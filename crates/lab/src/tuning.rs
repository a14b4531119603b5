//! Searches a lattice of settings for the point whose figures come nearest to their targets.
//!
//! It is a pattern search: it moves to the best of a point's neighbours, and halves its stride when
//! none is better. That needs no gradient, and bears the flat stretches that whole numbers make.

use std::collections::BTreeMap;

/// For each setting, the number of steps from the low end of its range.
pub type Point = Vec<u32>;

pub struct Search {
    pub best: Point,
    /// How many points were tried.
    pub tried: usize,
}

/// Which neighbours are tried. A valley may run between the axes, and even between those and the diagonals.
#[derive(Clone, Copy, PartialEq)]
enum Poll {
    Axes,
    Diagonals,
    KnightsMoves,
}

/// The sum of the squares of the figures' misses, each as a share of its target. A figure that a
/// run lacks is infinitely far off.
pub fn miss(figures: impl IntoIterator<Item = (Option<f64>, f64)>) -> f64 {
    let square = |(value, target): (Option<f64>, f64)| {
        value.map_or(f64::INFINITY, |value| ((value - target) / scale_of(target)).powi(2))
    };
    figures.into_iter().map(square).sum()
}

/// What a miss of this target is measured against.
pub fn scale_of(target: f64) -> f64 {
    if target == 0.0 { 1.0 } else { target.abs() }
}

/// `steps` has the last step of each setting. `misses` is given points that have not been tried,
/// and returns the miss of each.
pub fn search<E>(
    steps: &[u32],
    max_points: usize,
    mut misses: impl FnMut(&[Point]) -> Result<Vec<f64>, E>,
) -> Result<Search, E> {
    let mut best = Point::from_iter(steps.iter().map(|last| last / 2));
    let mut known = BTreeMap::from([(best.clone(), misses(std::slice::from_ref(&best))?[0])]);
    let mut strides = Vec::from_iter(steps.iter().map(|last| last.div_ceil(4)));
    let mut poll = Poll::Axes;
    while known[&best] > 0.0 && known.len() < max_points {
        let around = neighbours(&best, &strides, steps, poll);
        let mut untried =
            Vec::from_iter(around.iter().filter(|it| !known.contains_key(*it)).cloned());
        untried.truncate(max_points - known.len());
        let results = misses(&untried)?;
        known.extend(untried.into_iter().zip(results));
        let tried = around.into_iter().filter(|it| known.contains_key(it));
        match tried
            .min_by(|a, b| known[a].total_cmp(&known[b]))
            .filter(|it| known[it] < known[&best])
        {
            Some(better) => {
                best = better;
                poll = Poll::Axes;
            }
            None if poll == Poll::Axes => poll = Poll::Diagonals,
            None if poll == Poll::KnightsMoves => break,
            None if strides.iter().all(|&stride| stride <= 1) => poll = Poll::KnightsMoves,
            None => {
                strides.iter_mut().for_each(|stride| *stride = stride.div_ceil(2));
                poll = Poll::Axes;
            }
        }
    }
    Ok(Search { best, tried: known.len() })
}

fn neighbours(centre: &Point, strides: &[u32], steps: &[u32], poll: Poll) -> Vec<Point> {
    let along = |from: &Point, axis: usize, times: u32| {
        let way = times * strides[axis];
        [from[axis].saturating_sub(way), (from[axis] + way).min(steps[axis])].map(|step| {
            let mut point = from.clone();
            point[axis] = step;
            point
        })
    };
    let mut points = Vec::new();
    for axis in 0..centre.len() {
        for point in along(centre, axis, 1) {
            let others = (0..centre.len()).filter(|&other| other != axis);
            match poll {
                Poll::Axes => points.push(point),
                Poll::Diagonals => points.extend(others.flat_map(|other| along(&point, other, 1))),
                Poll::KnightsMoves => {
                    points.extend(others.flat_map(|other| along(&point, other, 2)))
                }
            }
        }
    }
    points.sort();
    points.dedup();
    points
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    fn search_for(steps: &[u32], max_points: usize, miss: impl Fn(&Point) -> f64) -> Search {
        let Ok(found) = search(steps, max_points, |points| {
            Ok::<_, Infallible>(points.iter().map(&miss).collect())
        });
        found
    }

    #[test]
    fn any_planted_optimum_is_found_in_a_fifth_of_a_grid() {
        for planted in 0..=100 {
            let found =
                search_for(&[100], usize::MAX, |it| 1.0 + f64::from(it[0].abs_diff(planted)));
            assert!(found.best == [planted] && found.tried <= 101 / 5, "{planted}");
        }
        for planted in [[0, 0], [3, 38], [40, 17], [21, 20], [9, 11]] {
            // The two figures each depend on both settings.
            let figures = |it: &[u32]| {
                [f64::from(it[0] + it[1] + 50), f64::from(2 * it[0] + 50) - f64::from(it[1])]
            };
            let found = search_for(&[40, 40], usize::MAX, |it| {
                miss(figures(it).map(Some).into_iter().zip(figures(&planted)))
            });
            assert!(
                found.best == planted && found.tried <= 41 * 41 / 5,
                "{planted:?}: {:?}",
                found.best
            );
        }
    }

    #[test]
    fn a_search_keeps_to_its_budget() {
        assert_eq!(search_for(&[100, 100, 100], 10, |it| 1.0 + f64::from(it[0])).tried, 10);
    }
}
