use std::fmt::Write;

use orrery_kernel::Tick;
use orrery_model::Seconds;
use orrery_store::{Member, Overview, View};
use serde_json::{Value, json};

use crate::error::Error;
use crate::output::{self, counted};
use crate::stored::Stored;

struct Status {
    view: View,
    overview: Overview,
    checkpoints: Vec<Tick>,
    state: &'static str,
    reason: Option<String>,
}

pub(super) fn show(stored: &mut Stored, as_json: bool) -> Result<(), Error> {
    let (view, checkpoints) = stored.with(|store| {
        let mut history = store.history()?;
        Ok((history.view()?, Vec::from_iter(history.checkpoints()?.iter().map(|it| it.tick))))
    })?;
    let overview = view.lease_holder().and_then(|holder| holder.overview.clone());
    let state = match &overview {
        _ if view.lease.halted.is_some() => "halted",
        Some(_) if view.head.pace.paused => "paused",
        Some(Overview { waiting: Some(_), .. }) => "waiting",
        Some(_) => "running",
        None if view.live_members().next().is_some() => "recovering",
        None if checkpoints.last() >= Some(&view.settled()) => "sealed",
        None => "interrupted",
    };
    let overview =
        overview.unwrap_or(Overview { tick: view.chronicled.until, ..Overview::default() });
    let reason = view.lease.halted.clone().or(overview.waiting.clone());
    let status = Status { view, overview, checkpoints, state, reason };
    if as_json {
        return output::result(status.to_json());
    }
    let settings = &stored.content.settings;
    let (tick, scenario) = (status.overview.tick, &stored.content.scenario);
    let time = Seconds(settings.tempo().seconds(tick).floor());
    output::result(format_args!(
        "{scenario}, seed {}: {} at tick {tick} ({time})\n{}",
        settings.seed,
        status.state,
        status.details()
    ))
}

impl Status {
    fn role(&self, member: &Member) -> &'static str {
        match self.overview.holdings.contains_key(&member.id) {
            _ if member.draining => "draining",
            _ if member.build != self.view.lease.build => "waiting for a seal",
            true => "working",
            false => "idle",
        }
    }

    fn to_json(&self) -> Value {
        let Status { view, overview, .. } = self;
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
            "events": {"from_tick": view.chronicled.from, "until_tick": view.chronicled.until},
            "shards": Vec::from_iter(view.live_members().map(shard)),
            "quarantined": Vec::from_iter(quarantined),
        })
    }

    fn details(&self) -> String {
        let Status { view, overview, .. } = self;
        let mut text = self.reason.iter().map(|reason| format!("{reason}\n")).collect::<String>();
        let checkpoints = Vec::from_iter(self.checkpoints.iter().map(Tick::to_string)).join(", ");
        let paused = if view.head.pace.paused { ", paused" } else { "" };
        let (events, speed) = (view.chronicled, view.head.pace.speed);
        let _ = write!(
            text,
            "\nEpoch        {}, at speed {speed}{paused}\nCheckpoints  at ticks {checkpoints}",
            view.lease.epoch
        );
        let _ = write!(text, "\nEvents       from tick {} to {}", events.from, events.until);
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
