//! Places systems that have no coordinates, by fanning out along their gates.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use orrery_model::{Vec2, ZoneId};

/// A placed system, and the wedge of directions left to its unplaced neighbours.
struct Fan {
    zone: usize,
    first_angle: f64,
    width: f64,
}

/// Keeps the positions that are known, and gives one to every other system.
pub(super) fn complete(mut places: Vec<Option<Vec2>>, jumps: &[(ZoneId, ZoneId)]) -> Vec<Vec2> {
    let mut neighbours = vec![Vec::new(); places.len()];
    for (from, to) in jumps {
        neighbours[from.index()].push(to.index());
        neighbours[to.index()].push(from.index());
    }
    for list in &mut neighbours {
        list.sort_unstable();
        list.dedup();
    }
    let step = typical_gate(&places, jumps);
    let whole = |zone| Fan { zone, first_angle: 0.0, width: TAU };
    let mut fans: VecDeque<_> =
        (0..places.len()).filter(|&z| places[z].is_some()).map(whole).collect();
    for zone in 0..places.len() {
        spread(&mut fans, &mut places, &neighbours, step);
        if places[zone].is_none() {
            // Each new cluster starts further out on a spiral, past room for those before it.
            places[zone] = Some(Vec2::on_spiral(zone) * (3.0 * step));
            fans.push_back(whole(zone));
        }
    }
    places.into_iter().flatten().collect()
}

/// Places every system that the fans reach, breadth first, each one `step` from its neighbour.
fn spread(
    fans: &mut VecDeque<Fan>,
    places: &mut [Option<Vec2>],
    neighbours: &[Vec<usize>],
    step: f64,
) {
    while let Some(fan) = fans.pop_front() {
        let new: Vec<_> = neighbours[fan.zone].iter().filter(|&&n| places[n].is_none()).collect();
        let width = fan.width / new.len().max(1) as f64;
        for (order, &zone) in new.into_iter().enumerate() {
            let first_angle = fan.first_angle + width * order as f64;
            let offset = Vec2::from_angle(first_angle + width / 2.0) * step;
            places[zone] = places[fan.zone].map(|centre| centre + offset);
            // A fan is never so narrow that the systems further out land on each other.
            let wider = width.max(TAU / 8.0);
            fans.push_back(Fan {
                zone,
                first_angle: first_angle - (wider - width) / 2.0,
                width: wider,
            });
        }
    }
}

/// Returns the median length of the gates whose ends are both placed.
fn typical_gate(places: &[Option<Vec2>], jumps: &[(ZoneId, ZoneId)]) -> f64 {
    let length =
        |(a, b): &(ZoneId, ZoneId)| Some((places[a.index()]? - places[b.index()]?).length());
    let mut lengths: Vec<f64> = jumps.iter().filter_map(length).filter(|&l| l > 0.0).collect();
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len() / 2).copied().unwrap_or(1.0)
}
