//! `/metrics`: what the shard has counted, and how it and the galaxy stand now.

use orrery_store::{ClusterState, StallKind};
use orrery_telemetry::Reading;

use crate::transport::Server;

fn gauge(name: &'static str, help: &'static str, value: f64) -> Reading {
    Reading { name, help, label: None, value }
}

const STALL_REASONS: [(StallKind, &str); 7] = [
    (StallKind::Store, "store"),
    (StallKind::Halted, "halted"),
    (StallKind::Paused, "paused"),
    (StallKind::Recovering, "recovering"),
    (StallKind::CatchingUp, "catching_up"),
    (StallKind::HeldMail, "held_mail"),
    (StallKind::SlowShard, "slow_shard"),
];

pub(crate) fn render(server: &Server) -> String {
    let stall = server.gateway.stall().map(|stall| stall.kind);
    let is_store_up = stall != Some(StallKind::Store);
    let mut gauges = vec![
        gauge(
            "connections",
            "Clients' sockets and requests on this shard.",
            server.lobby.admitted() as f64,
        ),
        gauge(
            "players",
            "Players connected to this shard.",
            server.gateway.online_players.players().len() as f64,
        ),
        gauge(
            "store_up",
            "1 if the store answers reads, and takes writes.",
            f64::from(is_store_up),
        ),
    ];
    if let Some(bytes) = server.gateway.store.event_log_bytes() {
        gauges.push(gauge(
            "event_log_bytes",
            "The room that events take in the store.",
            bytes as f64,
        ));
    }
    if let Ok(view) = server.gateway.store.latest() {
        gauges.extend(from_store(server, &view));
    }
    let stalled = STALL_REASONS.map(|(kind, reason)| Reading {
        name: "stalled",
        help: "1 for the reason why the galaxy stands still, if it does.",
        label: Some(("reason", reason)),
        value: f64::from(stall == Some(kind)),
    });
    server.gateway.telemetry.metrics.render(gauges.into_iter().chain(stalled))
}

fn from_store(server: &Server, view: &ClusterState) -> [Reading; 11] {
    let overview = view.leader().and_then(|it| it.overview.clone()).unwrap_or_default();
    let holding = overview.holdings.get(&server.gateway.shard).copied().unwrap_or_default();
    let me = view.live_member(server.gateway.shard);
    let (threads, hung) = me.map_or((1, 0), |it| (it.threads, it.hung.len()));
    let due = f64::from(server.gateway.galaxy.settings().tick_rate) * view.head.pace.speed;
    [
        gauge(
            "tick",
            "The first tick whose events are not yet stored.",
            view.event_range.until.0 as f64,
        ),
        gauge("target_tick_rate", "Ticks that are due in a real second.", due),
        gauge("epoch", "Rises at each recovery and each upgrade.", view.lease.epoch as f64),
        gauge("shards", "Shards that run the galaxy.", overview.holdings.len() as f64),
        gauge(
            "paused",
            "1 if an operator has paused the galaxy.",
            f64::from(view.head.pace.paused),
        ),
        gauge(
            "halted",
            "1 if the galaxy waits for an operator.",
            f64::from(view.lease.halted.is_some()),
        ),
        gauge("quarantined", "Actors in quarantine.", overview.quarantined.len() as f64),
        gauge("partitions", "Partitions that this shard holds.", holding.partitions as f64),
        gauge(
            "tick_load",
            "The share of this shard's workers' time spent in turns.",
            holding.load / threads as f64,
        ),
        gauge("hung", "This shard's actors that are stuck in a turn.", hung as f64),
        gauge(
            "standing_by",
            "1 if this shard waits to take over from another build.",
            f64::from(server.gateway.is_standing_by(view)),
        ),
    ]
}
