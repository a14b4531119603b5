//! `/metrics`: what the shard has counted, and how it and the galaxy stand now.

use orrery_store::View;

use crate::gateway::Gateway;

type Gauge = (&'static str, &'static str, f64);

pub(crate) fn render(gateway: &Gateway) -> String {
    let open = gateway.settings.most_connections - gateway.connections.available_permits();
    let view = gateway.chronicle.latest().ok();
    let own = [
        ("connections", "Open connections of clients to this shard.", open as f64),
        ("players", "Players connected to this shard.", gateway.roll.players().len() as f64),
        ("store_up", "1 if the store answers this shard.", f64::from(view.is_some())),
    ];
    let stored = view.iter().flat_map(|view| from_store(gateway, view));
    gateway.telemetry.metrics.render(own.into_iter().chain(stored))
}

fn from_store(gateway: &Gateway, view: &View) -> [Gauge; 11] {
    let overview = view.lease_holder().and_then(|it| it.overview.clone()).unwrap_or_default();
    let holding = overview.holdings.get(&gateway.shard).copied().unwrap_or_default();
    let me = view.live_member(gateway.shard);
    let (threads, hung) = me.map_or((1, 0), |it| (it.threads, it.hung.len()));
    let due = f64::from(gateway.galaxy.settings().tick_rate) * view.head.pace.speed;
    [
        ("tick", "The first tick whose events are not yet stored.", view.chronicled.until.0 as f64),
        ("target_tick_rate", "Ticks that are due in a real second.", due),
        ("epoch", "Rises at each recovery and each upgrade.", view.lease.epoch as f64),
        ("shards", "Shards that run the galaxy.", overview.holdings.len() as f64),
        ("paused", "1 if an operator has paused the galaxy.", f64::from(view.head.pace.paused)),
        (
            "halted",
            "1 if the galaxy waits for an operator.",
            f64::from(view.lease.halted.is_some()),
        ),
        ("quarantined", "Actors in quarantine.", overview.quarantined.len() as f64),
        ("partitions", "Partitions that this shard holds.", holding.partitions as f64),
        (
            "tick_load",
            "The share of this shard's workers' time spent in turns.",
            holding.load / threads as f64,
        ),
        ("hung", "This shard's actors that are stuck in a turn.", hung as f64),
        (
            "standing_by",
            "1 if this shard waits to take over from another build.",
            f64::from(gateway.is_standing_by(view)),
        ),
    ]
}
