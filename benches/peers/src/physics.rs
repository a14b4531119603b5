//! One step of thrusting discs and twice as many shots, on our physics and on rapier2d.

mod ours;

use crate::discs::measure;
use crate::rapier;
use orrery_benches::medians;

const SPACING_M: f64 = 50.0;

pub fn steps() {
    for ships in [1000, 10_000] {
        let mut our_hits = 0.0;
        let mut their_hits = 0.0;
        let keep = |(time, hits), kept: &mut f64| {
            *kept = hits;
            time
        };
        let [ours, theirs] = medians(
            7,
            [
                &mut || keep(measure::<ours::Ours>(ships, 2 * ships, SPACING_M), &mut our_hits),
                &mut || {
                    keep(measure::<rapier::Rapier>(ships, 2 * ships, SPACING_M), &mut their_hits)
                },
            ],
        );
        assert!((our_hits / their_hits - 1.0).abs() < 0.1, "both did the same work");
        println!(
            "{ships:>6} ships: orrery {ours:.0} µs ({our_hits:.0} hits), \
             rapier2d {theirs:.0} µs ({their_hits:.0} hits), {:.1}x",
            theirs / ours
        );
    }
}
