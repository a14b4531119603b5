//! What the leader publishes about the world at each heartbeat, and above all why the world stands
//! still.

use std::time::Duration;

use orrery_store::{Overview, Stall, StallKind};

use super::{Leader, LeaderContext};

/// The store or a shard that has not answered for this long is said to hold up the galaxy.
const MAX_QUIET_WAIT: Duration = Duration::from_secs(2);

impl Leader {
    pub fn overview(&self, context: &LeaderContext<'_>) -> Overview {
        let shards = self.topology.shards().into_iter();
        let stall = self.stall(context);
        Overview {
            tick: self.reached,
            stall: stall.as_ref().map(|stall| stall.kind),
            waiting: stall.map(|stall| stall.reason),
            holdings: shards
                .map(|shard| (shard, self.balancer.holding(&self.topology, shard)))
                .collect(),
            quarantined: self.quarantined.clone(),
            durable: self.durable(),
        }
    }

    /// Returns why the world is paused, if an operator or too much held mail has paused it.
    pub(super) fn pause_reason(&self, context: &LeaderContext<'_>) -> Option<Stall> {
        if self.journal.head().pace.paused {
            return Some(Stall { kind: StallKind::Paused, reason: "paused by an operator".into() });
        }
        let (case, held) =
            self.quarantined.iter().find(|(_, held)| *held > context.settings.max_held)?;
        let reason = format!(
            "paused: {held} messages are held for actor {}, which must be released",
            case.actor
        );
        Some(Stall { kind: StallKind::HeldMail, reason })
    }

    fn stall(&self, context: &LeaderContext<'_>) -> Option<Stall> {
        let stall = |kind, reason: &str| Some(Stall { kind, reason: reason.to_owned() });
        let is_overdue = |since| context.now > since + MAX_QUIET_WAIT;
        // Events that are late may be waiting for a worker, and not for the store.
        let is_a_shard_slow = self.oldest_directive_at().is_some_and(is_overdue);
        if self.journal.appending_since().is_some_and(is_overdue)
            || (self.is_store_behind(context) && !is_a_shard_slow)
        {
            stall(StallKind::Store, "waiting for the store")
        } else if !self.is_up_to_date() {
            stall(StallKind::CatchingUp, "catching up")
        } else if is_a_shard_slow {
            stall(StallKind::SlowShard, "waiting for a shard to finish its ticks")
        } else {
            self.pause_reason(context)
        }
    }
}
