//! Whether this shard should be sent clients, and why the galaxy stands still if it does.

use std::time::{Duration, Instant};

use orrery_kernel::Tick;
use orrery_protocol::wire::{self, Code, Role};
use orrery_store::{Build, ClusterState, Stall, StallKind};

use crate::problem::{Result, problem};
use crate::state::Gateway;

/// Once all the new shards stand by, a rolling upgrade stops the old ones within this time.
const TAKEOVER_DUE: Duration = Duration::from_secs(20);

impl Gateway {
    /// Whether this shard should be sent clients. A store that is away makes no shard unready: it
    /// is away for all of them, so there would be none left to keep the clients' connections, or to
    /// tell the clients why they wait.
    pub fn is_ready(&self) -> bool {
        let can_serve = |view: &ClusterState| self.has_map() || self.is_standing_by(view);
        !self.is_draining() && self.store.latest().is_ok_and(|view| can_serve(&view))
    }

    /// Like [`Self::is_ready`], except that shards which stand by become ready together. A rolling
    /// upgrade stops an old shard for each new one that is ready, so the last old one would
    /// otherwise get all the work.
    pub fn is_ready_for_rollout(&self) -> bool {
        let is_early =
            |view: &ClusterState| self.is_standing_by(view) && !self.is_standby_complete(view);
        self.is_ready() && !self.store.latest().is_ok_and(|view| is_early(&view))
    }

    /// Whether this shard waits to take over from another build.
    pub fn is_standing_by(&self, view: &ClusterState) -> bool {
        view.live_member(self.shard).is_some_and(|me| me.build != view.lease.build)
    }

    /// Whether as many shards stand by with this one as there are to take over from.
    fn is_standby_complete(&self, view: &ClusterState) -> bool {
        let count = |build: &Build| {
            view.live_members().filter(|it| !it.draining && it.build == *build).count()
        };
        let me = view.live_member(self.shard).filter(|_| self.is_standing_by(view));
        me.is_some_and(|me| count(&me.build) >= count(&view.lease.build))
    }

    pub async fn note_complete_standby(&self) {
        self.store.wait_for(|view| self.is_standby_complete(view)).await;
        self.standby_complete_at.get_or_init(Instant::now);
    }

    /// A shard that stands by sends clients elsewhere, unless it is likely to take over while they
    /// wait.
    pub fn check_not_standing_by(&self) -> Result<()> {
        let view = self.store.latest()?;
        let is_imminent =
            self.standby_complete_at.get().is_some_and(|at| at.elapsed() < TAKEOVER_DUE);
        if self.is_standing_by(&view) && !is_imminent {
            return Err(problem(Code::Unavailable, "this shard waits to take over; connect again"));
        }
        Ok(())
    }

    /// Says why the galaxy stands still, or `None` while it runs. A store that takes no writes
    /// cannot say so itself, so this shard's own experience comes first.
    pub fn stall(&self) -> Option<Stall> {
        match self.store.trouble() {
            Some(reason) => Some(Stall { kind: StallKind::Store, reason }),
            None => self.store.latest().ok()?.stall(),
        }
    }

    pub fn status(&self, role: Role) -> Result<wire::GalaxyStatus> {
        let view = self.store.latest()?;
        let is_pilot = role == Role::Pilot;
        let overview = view.leader().and_then(|it| it.overview.as_ref());
        Ok(wire::PlainGalaxyStatus {
            scenario: self.settings.scenario.clone(),
            tick: overview.map_or(Tick(0), |it| it.tick).max(view.event_range.until).0,
            tick_rate: self.galaxy.settings().tick_rate,
            paused: view.head.pace.paused,
            speed: view.head.pace.speed,
            waiting: self.stall().map(|it| if is_pilot { "paused".into() } else { it.reason }),
            shards: view.live_members().filter(|_| !is_pilot).map(|it| it.id).collect(),
        }
        .build())
    }
}
