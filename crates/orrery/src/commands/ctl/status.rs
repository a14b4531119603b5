//! `ctl status`: prints the state of a stored world and of the shards that run it.

use std::fmt::Write;
use std::sync::mpsc;
use std::time::Duration;

use indicatif::DecimalBytes;
use orrery_kernel::Tick;
use orrery_model::Seconds;
use orrery_store::{ClusterState, Location, Member, Overview, Stall, StallKind};
use orrery_worlds::{MAX_STALL, StoredWorld};
use serde_json::{Value, json};

use crate::error::CliError;
use crate::output::{self, counted};

struct WorldStatus {
    view: ClusterState,
    /// What the leader last reported. If there is no such report, only the tick is filled in.
    overview: Overview,
    checkpoints: Vec<Tick>,
    events_bytes: u64,
    /// One word for the world's state, such as `running` or `sealed`.
    state: &'static str,
    /// Why the world is stalled, if that says more than `state` does.
    reason: Option<String>,
}

/// A store that has not taken a write in this time is holding up the galaxy.
const WRITE_TIMEOUT: Duration = Duration::from_secs(3);

/// Tries a write, and says what is wrong if the store does not take it. The shards cannot report
/// this trouble themselves, because they report through the store.
fn write_trouble(location: &Location) -> Option<String> {
    let (sender, outcome) = mpsc::channel();
    let location = location.clone();
    std::thread::spawn(move || {
        sender.send(location.connect(MAX_STALL).and_then(|mut store| store.check_writable()))
    });
    match outcome.recv_timeout(WRITE_TIMEOUT) {
        Ok(Ok(())) => None,
        Ok(Err(error)) => error.may_pass().then(|| error.to_string()),
        Err(_) => Some("the store takes no writes; it may be waiting for a standby".into()),
    }
}

pub(super) fn show(stored: &mut StoredWorld, as_json: bool) -> Result<(), CliError> {
    let view = stored.with(|store| Ok(orrery_worlds::steady_view(store)?))?;
    let (checkpoints, events_bytes) = stored.with(|store| {
        let mut history = store.history()?;
        let checkpoints = Vec::from_iter(history.checkpoints()?.iter().map(|it| it.tick));
        Ok((checkpoints, history.event_log_bytes()?))
    })?;
    let overview = view.leader().and_then(|holder| holder.overview.clone());
    let has_running_shards = view.live_members().next().is_some();
    let mut stall =
        view.stall().filter(|stall| has_running_shards || stall.kind == StallKind::Halted);
    // Shards look dead if the store will not let them renew their leases, so the store is tested.
    if overview.is_none() && !view.members.is_empty() && view.lease.halted.is_none() {
        let trouble = write_trouble(&stored.location);
        stall = trouble.map(|reason| Stall { kind: StallKind::Store, reason }).or(stall);
    }
    let state = match stall.as_ref().map(|stall| stall.kind) {
        Some(StallKind::Halted) => "halted",
        Some(StallKind::Store) => "waiting",
        Some(_) if overview.is_none() => "recovering",
        _ if overview.is_some() && view.head.pace.paused => "paused",
        Some(_) => "waiting",
        None if has_running_shards => "running",
        None if checkpoints.last() >= Some(&view.settled()) => "sealed",
        None => "interrupted",
    };
    let overview =
        overview.unwrap_or(Overview { tick: view.event_range.until, ..Overview::default() });
    let reason = stall.map(|stall| stall.reason).filter(|reason| reason != state);
    let status = WorldStatus { view, overview, checkpoints, events_bytes, state, reason };
    if as_json {
        return output::result(status.to_json());
    }
    let settings = &stored.content.settings;
    let tick = status.overview.tick;
    let scenario = &stored.content.scenario;
    let time = Seconds(settings.tick_rate().seconds(tick).floor());
    output::result(format_args!(
        "{scenario}, seed {}: {} at tick {tick} ({time})\n{}",
        settings.seed,
        status.state,
        status.details()
    ))
}

impl WorldStatus {
    fn role(&self, member: &Member) -> &'static str {
        if member.draining {
            "draining"
        } else if member.build != self.view.lease.build {
            "waiting for a seal"
        } else if self.overview.holdings.contains_key(&member.id) {
            "working"
        } else {
            "idle"
        }
    }

    fn to_json(&self) -> Value {
        let WorldStatus { view, overview, .. } = self;
        let shard = |member: &Member| {
            let holding = overview.holdings.get(&member.id).copied().unwrap_or_default();
            json!({
                "id": member.id,
                "address": member.address,
                "pid": member.pid,
                "threads": member.threads,
                "role": self.role(member),
                "holds_lease": view.lease.holder == Some(member.id),
                "partitions": holding.partitions,
                "load": holding.load,
                "hung": member.hung,
            })
        };
        let quarantined = overview.quarantined.iter().map(|(case, held)| {
            json!({"actor": case.actor, "tick": case.tick, "message": case.message, "held": held})
        });
        json!({
            "state": self.state,
            "reason": self.reason,
            "tick": overview.tick,
            "epoch": view.lease.epoch,
            "paused": view.head.pace.paused,
            "speed": view.head.pace.speed,
            "checkpoints": self.checkpoints,
            "events": {"from_tick": view.event_range.from, "until_tick": view.event_range.until, "bytes": self.events_bytes},
            "shards": Vec::from_iter(view.live_members().map(shard)),
            "quarantined": Vec::from_iter(quarantined),
        })
    }

    fn details(&self) -> String {
        let WorldStatus { view, overview, .. } = self;
        let mut text = String::new();
        if let Some(reason) = &self.reason {
            let _ = writeln!(text, "{reason}");
        }
        let checkpoints = Vec::from_iter(self.checkpoints.iter().map(Tick::to_string)).join(", ");
        let paused = if view.head.pace.paused { ", paused" } else { "" };
        let events = view.event_range;
        let speed = view.head.pace.speed;
        let _ = write!(
            text,
            "\nEpoch        {}, at speed {speed}{paused}\nCheckpoints  at ticks {checkpoints}",
            view.lease.epoch
        );
        let _ = write!(
            text,
            "\nEvents       from tick {} to {}, in {}",
            events.from,
            events.until,
            DecimalBytes(self.events_bytes)
        );
        for member in view.live_members() {
            let holding = overview.holdings.get(&member.id).copied().unwrap_or_default();
            let lease = if view.lease.holder == Some(member.id) { ", holds the lease" } else { "" };
            let address = if member.address.is_empty() {
                String::new()
            } else {
                format!(" at {}", member.address)
            };
            let _ = write!(
                text,
                "\nShard {:<6} {}{lease}: {} on {}, {:.2} cores; process {}{address}",
                member.id,
                self.role(member),
                counted(holding.partitions, "partition"),
                counted(member.threads, "thread"),
                holding.load,
                member.pid,
            );
            text.extend(member.hung.iter().map(|hung| format!("\n             {hung}")));
        }
        for (case, held) in &overview.quarantined {
            let _ = write!(text, "\nQuarantine   {case}; {} held", counted(*held, "message"));
        }
        text
    }
}
