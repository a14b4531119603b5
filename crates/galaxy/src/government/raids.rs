//! Where a raiding squadron lurks.

use orrery_model::ZoneId;

use crate::board::{Dangers, GovernmentContext};

/// How many routes are drawn before the squadron gives up.
const TRIES: usize = 8;

/// Draws a system on the way between two stations of one enemy. The more routes pass through a
/// system, the likelier it is. A system in which a squadron was lately beaten is left alone.
pub(super) fn find_ambush(dangers: &Dangers, context: &mut GovernmentContext) -> Option<ZoneId> {
    let chart = context.turn.chart();
    let us = context.faction();
    let prey = Vec::from_iter(chart.stations.iter().filter(|it| chart.are_hostile(it.owner, us)));
    let rng = context.turn.rng("raid");
    (0..TRIES).find_map(|_| {
        let first = prey.get(rng.below(prey.len().max(1)))?;
        let others = Vec::from_iter(prey.iter().filter(|it| it.owner == first.owner));
        let mut route = chart.atlas.route(first.zone, rng.pick(&others).zone)?;
        // Ships are intercepted on their way, and not where they arrive.
        route.pop();
        route.retain(|&zone| !dangers.has(zone) && !chart.is_closed(zone, us, true));
        route.get(rng.below(route.len().max(1))).copied()
    })
}
