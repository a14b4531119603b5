//! Formats the summary of a finished run, as text or as JSON.

use std::fmt;

use indicatif::HumanCount;
use orrery_galaxy::Galaxy;
use orrery_kernel::{Panicked, Summary, Tick, TickRate};
use orrery_model::Seconds;
use serde_json::{Value, json};

use crate::output::counted;

/// All that `run` and `serve` print when the world reaches its end.
pub(crate) struct RunSummary {
    pub scenario: String,
    pub seed: u64,

    pub tick_rate: TickRate,
    pub tick: Tick,
    pub wall_seconds: f64,
    pub shards: usize,
    /// The number of threads in each shard.
    pub threads: usize,
    pub summary: Summary<Galaxy>,
    pub recoveries: usize,
    /// The tick at which this command's first epoch began.
    pub resumed_from: Tick,
    pub quarantined: Vec<Panicked>,
}

impl RunSummary {
    pub fn audit_faults(&self) -> Vec<String> {
        orrery_galaxy::audit(&self.summary.census, &self.summary.totals.ledger)
    }

    pub fn to_json(&self) -> Value {
        let Summary { digest, turns, events, totals, census, .. } = &self.summary;
        let activity = &totals.activity;
        let faults = self.audit_faults();
        json!({
            "digest": digest.to_string(),
            "tick": self.tick,
            "sim_seconds": self.tick_rate.seconds(self.tick),
            "wall_seconds": self.wall_seconds,
            "shards": self.shards,
            "recoveries": self.recoveries,
            "resumed_from_tick": self.resumed_from,
            "quarantined": Vec::from_iter(self.quarantined.iter().map(|case| case.actor)),
            "audit": if faults.is_empty() {
                json!({"ok": true})
            } else {
                json!({"ok": false, "faults": faults})
            },
            "counts": {
                "zones": census.map.systems,
                "gates": census.map.gates,
                "ships": census.ships.count,
                "turns": turns,
                "zone_steps": activity.zone_steps,
                "hops": activity.hops,
                "docks": activity.docks,
                "delivered": activity.delivered,
                "shots": activity.shots,
                "kills": totals.ships_lost(),
                "events": events,
                "launched": activity.ships_launched,
                "retired": activity.ships_retired,
                "conquests": activity.conquests,
                "tasks_completed": activity.tasks_completed,
                "tasks_failed": activity.tasks_failed,
                "tolls": totals.ledger.moved.tolls,
                "service_handlers": totals.services.0.values().map(|it| it.handlers).sum::<u64>(),
                "service_failures": totals.services.0.values().map(|it| it.failures).sum::<u64>(),
            },
        })
    }

    /// Returns each line of the text as a label and its figures. A line is left out if nothing of
    /// its kind happened.
    fn lines(&self) -> Vec<(&'static str, Vec<String>)> {
        let Summary { digest, turns, events, totals, census, .. } = &self.summary;
        let activity = &totals.activity;
        let zones = counted(census.map.systems, "zone");
        let mut lines = vec![(
            "Galaxy",
            vec![
                format!("{zones} ({} live)", HumanCount(census.live_zones)),
                counted(census.map.gates, "gate"),
                counted(census.ships.count, "ship"),
            ],
        )];
        if activity.hops + census.fleets > 0 {
            let under_way = format!("{} under way", counted(census.fleets, "fleet"));
            let tolls = format!("{} in tolls", counted(totals.ledger.moved.tolls, "credit"));
            lines.push(("Travel", vec![counted(activity.hops, "hop"), under_way, tolls]));
        }
        if activity.docks + census.tasks > 0 {
            let mut trade = vec![
                format!("{} delivered", counted(activity.delivered, "unit")),
                counted(activity.docks, "docking"),
                format!("{} done", counted(activity.tasks_completed, "task")),
                format!("{} failed", HumanCount(activity.tasks_failed)),
                format!("{} under way", HumanCount(census.tasks)),
            ];
            let retired = format!("{} retired", counted(activity.ships_retired, "idle ship"));
            trade.extend((activity.ships_retired > 0).then_some(retired));
            lines.push(("Trade", trade));
        }
        if activity.zone_steps + totals.ships_lost() + activity.ships_launched > 0 {
            let combat = vec![
                counted(activity.shots, "shot"),
                counted(activity.hits, "hit"),
                format!("{} destroyed", counted(totals.ships_lost(), "ship")),
                format!("{} launched", HumanCount(activity.ships_launched)),
                counted(activity.conquests, "conquest"),
            ];
            lines.push(("Combat", combat));
        }
        for (service, totals) in &totals.services.0 {
            let handlers = format!("{service} ran {}", counted(totals.handlers, "handler"));
            lines.push(("Service", vec![handlers, counted(totals.failures, "failure")]));
        }
        let work = vec![
            counted(*turns, "turn"),
            counted(activity.zone_steps, "zone step"),
            counted(*events, "event"),
        ];
        lines.push(("Work", work));
        if self.recoveries > 0 || self.resumed_from > Tick(0) {
            let began = format!("began at tick {}", self.resumed_from);
            lines.push((
                "Store",
                vec![began, format!("recovered {}", counted(self.recoveries, "time"))],
            ));
        }
        for case in &self.quarantined {
            lines.push(("Held", vec![case.to_string()]));
        }
        let has_passed = self.audit_faults().is_empty();
        let audit =
            if has_passed { "ships, items, cargo and credits all add up" } else { "FAILED" };
        lines.push(("Audit", vec![audit.to_owned()]));
        lines.push(("Digest", vec![digest.to_string()]));
        lines
    }

    fn write_factions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let factions = &self.summary.census.map.factions;
        let width = factions.iter().map(|it| it.chars().count()).fold(7, usize::max);
        write!(f, "\n\n{:width$} {:>10} {:>10} {:>15}", "Faction", "Systems", "Ships", "Credits")?;
        for (id, faction) in (0..).map(orrery_model::FactionId).zip(factions) {
            let held = self.summary.census.factions.get(&id).copied().unwrap_or_default();
            let systems = HumanCount(held.systems).to_string();
            let ships = HumanCount(held.ships).to_string();
            let credits = HumanCount(held.credits).to_string();
            write!(f, "\n{:width$} {systems:>10} {ships:>10} {credits:>15}", &**faction)?;
        }
        Ok(())
    }
}

impl fmt::Display for RunSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let simulated = self.tick_rate.seconds(self.tick);
        writeln!(
            f,
            "{}, seed {}: {} in {:.2}s on {} of {}",
            self.scenario,
            self.seed,
            Seconds(simulated),
            self.wall_seconds,
            counted(self.shards, "shard"),
            counted(self.threads, "thread"),
        )?;
        for (label, figures) in self.lines() {
            write!(f, "\n{label:7} {}", figures.join(", "))?;
        }
        self.write_factions(f)
    }
}
