//! Judges time by what one reader sees change in the store, on its own monotonic clock.
//!
//! Wall clocks can step. So their timestamps count only for what happened before the reader's first
//! view, and otherwise only tell one heartbeat from the next.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use crate::{ClusterState, Member, ShardId};

/// How long the row of a dead member, or of a forgotten admin request, stays.
const LINGER: Duration = Duration::from_secs(60);
/// A member that looks long dead at first sight still gets this long to show that it is not.
const MAX_FIRST_LOOK: Duration = Duration::from_secs(1);

/// Follows the store's state from view to view, to judge leases and downtime. All its times are by
/// the reader's monotonic clock.
#[derive(Default)]
pub struct Monitor {
    /// The time from when the last view was asked for until it came.
    last_read: Option<Range<Duration>>,
    members: BTreeMap<ShardId, Heartbeat>,
    /// When each admin request is to be forgotten.
    admin_requests: BTreeMap<u64, Duration>,
    last_append: LastAppend,
}

/// The latest heartbeat of a member.
#[derive(Clone, Copy)]
struct Heartbeat {
    stamp_ms: u64,
    lapses_at: Duration,
    forgotten_at: Duration,
}

/// The journal's latest append, and the times between which it must have landed.
#[derive(Default)]
struct LastAppend {
    id: AppendId,
    /// This is `None` if the append was there at the first view.
    not_before: Option<Duration>,
    not_after: Duration,
}

/// Tells one append from another. Its number alone does not, since a failover can take an append
/// back, and the next one then has the same number.
#[derive(Clone, Copy, Default, PartialEq)]
struct AppendId {
    number: u64,
    served_at_ms: Option<u64>,
}

impl AppendId {
    fn latest(view: &ClusterState) -> AppendId {
        AppendId { number: view.head.appends, served_at_ms: view.head.served_at_ms }
    }
}

/// Rows that nobody needs any more.
#[derive(Debug, Default, PartialEq)]
pub struct StaleRows {
    pub members: Vec<ShardId>,
    pub admin_requests: Vec<u64>,
}

impl Monitor {
    /// Takes the next view, which was read at some time in `read`. Corrects its `lapsed`, and
    /// takes out the admin requests that have been forgotten.
    pub fn observe(&mut self, view: &mut ClusterState, read: Range<Duration>) -> StaleRows {
        let heartbeat = |member: &Member| (member.id, self.heartbeat_of(member, view, &read));
        self.members = view.members.iter().map(heartbeat).collect();
        self.admin_requests =
            BTreeMap::from_iter(view.admin_requests.iter().map(|admin_request| {
                let age = self.age_at_first_view(view, admin_request.asked_at_ms);
                let known = self.admin_requests.get(&admin_request.id).copied();
                (admin_request.id, known.unwrap_or(read.end + LINGER.saturating_sub(age)))
            }));
        if self.last_read.is_none() || self.last_append.id != AppendId::latest(view) {
            self.last_append = LastAppend {
                id: AppendId::latest(view),
                not_before: self.last_read.as_ref().map(|last| last.start),
                not_after: read.end,
            };
        }
        self.last_read = Some(read.clone());

        self.mark_lapsed(view);
        let is_forgotten = |id: &ShardId| self.members[id].forgotten_at <= read.end;
        let forgotten =
            view.admin_requests.extract_if(.., |it| self.admin_requests[&it.id] <= read.end);
        StaleRows {
            admin_requests: forgotten.map(|admin_request| admin_request.id).collect(),
            members: view.lapsed.iter().copied().filter(is_forgotten).collect(),
        }
    }

    /// Corrects `lapsed` in a view that was not passed to [`observe`](Self::observe).
    pub fn mark_lapsed(&self, view: &mut ClusterState) {
        let asked_at = self.last_read.as_ref().map_or(Duration::ZERO, |read| read.start);
        let has_lapsed = |member: &&Member| {
            let last = self.members.get(&member.id);
            last.is_some_and(|it| it.stamp_ms == member.seen_at_ms && it.lapses_at <= asked_at)
        };
        view.lapsed = view.members.iter().filter(has_lapsed).map(|member| member.id).collect();
    }

    /// How long ago the world was last served, or `None` if it was not.
    ///
    /// What this reader has seen sets the bounds. Within them it takes the lesser of what the
    /// store's clock and the shards' own say, so that a step of one of them adds nothing.
    pub fn downtime(&self, view: &ClusterState, now: Duration) -> Option<Duration> {
        let by_store_ms = view.now_ms.checked_sub(view.head.served_at_ms?);
        let by_host_ms =
            view.head.served_at_host_ms.and_then(|at| view.host_now_ms.checked_sub(at));
        let by_clocks_ms = by_store_ms.into_iter().chain(by_host_ms).min().unwrap_or(0);

        let LastAppend { id, mut not_before, mut not_after } = self.last_append;
        if id != AppendId::latest(view) {
            not_before = self.last_read.as_ref().map(|last| last.start);
            not_after = now;
        }
        let longest = not_before.map_or(Duration::MAX, |at| now - at);
        Some(Duration::from_millis(by_clocks_ms).clamp(now - not_after, longest))
    }

    fn age_at_first_view(&self, view: &ClusterState, stamp_ms: u64) -> Duration {
        match self.last_read {
            None => Duration::from_millis(view.now_ms.abs_diff(stamp_ms)),
            Some(_) => Duration::ZERO,
        }
    }

    fn heartbeat_of(
        &self,
        member: &Member,
        view: &ClusterState,
        read: &Range<Duration>,
    ) -> Heartbeat {
        let lease = Duration::from_millis(member.lease_ms);
        let stamp_ms = member.seen_at_ms;
        let known = self.members.get(&member.id).filter(|known| known.stamp_ms == stamp_ms);
        if let Some((&known, last_read)) = known.zip(self.last_read.as_ref()) {
            // While the store was away, no member could renew its lease.
            let was_away = read.end - last_read.end > lease * 3 / 4;
            let is_excused = was_away && known.lapses_at > last_read.start;
            let lapses_at = if is_excused { read.end + lease } else { known.lapses_at };
            return Heartbeat { lapses_at, ..known };
        }
        // The timestamp says how much of the lease had gone when it was read. It is believed only
        // so far that a member which is alive still has time to renew its lease.
        let max_believed = match self.last_read {
            None => lease - MAX_FIRST_LOOK.min(lease / 2),
            Some(_) => lease / 10,
        };
        let age = Duration::from_millis(view.now_ms.abs_diff(stamp_ms));
        Heartbeat {
            stamp_ms,
            lapses_at: read.end + lease - age.min(max_believed),
            forgotten_at: read.end
                + (lease + LINGER).saturating_sub(self.age_at_first_view(view, stamp_ms)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY_MS: i64 = 86_400_000;
    const START_MS: u64 = 1_000 * DAY_MS as u64;

    /// One member serves until `dies_at_ms`, and the store's clock steps 100 ms before that.
    /// Returns when its lease was found to have lapsed, and the downtime 30 s after its death.
    fn watch(step_ms: i64, dies_at_ms: u64) -> (u64, Duration) {
        let store_clock = |ms: u64| {
            (START_MS + ms).saturating_add_signed(if ms + 100 > dies_at_ms { step_ms } else { 0 })
        };
        let mut monitor = Monitor::default();
        let mut view = ClusterState::default();
        let mut lapsed_at_ms = None;
        for ms in (0..=dies_at_ms + 30_000).step_by(200) {
            let last_beat_ms = ms.min(dies_at_ms - 200);
            let seen_at_ms = store_clock(last_beat_ms);
            view.now_ms = store_clock(ms);
            view.members = vec![Member { seen_at_ms, lease_ms: 2000, ..Member::default() }];
            view.head.appends = last_beat_ms;
            view.head.served_at_ms = Some(seen_at_ms);
            let now = Duration::from_millis(ms);
            assert_eq!(monitor.observe(&mut view, now..now), StaleRows::default());
            lapsed_at_ms = lapsed_at_ms.or(view.live_member(0).is_none().then_some(ms));
        }
        let now = Duration::from_millis(dies_at_ms + 30_000);
        (lapsed_at_ms.unwrap(), monitor.downtime(&view, now).unwrap())
    }

    #[test]
    fn a_step_of_the_stores_clock_changes_neither_the_failover_nor_the_downtime() {
        for step_ms in [0, DAY_MS, -DAY_MS, -1500] {
            let (lapsed_at_ms, downtime) = watch(step_ms, 5000);
            assert_eq!(lapsed_at_ms, 6800, "{step_ms}");
            assert!((30_200..=30_400).contains(&downtime.as_millis()), "{step_ms}: {downtime:?}");
        }
    }

    #[test]
    fn with_no_witness_the_downtime_is_the_least_that_a_clock_says() {
        let downtime_s = |store_ms: i64, host_ms: i64| {
            let mut view = ClusterState {
                now_ms: START_MS.saturating_add_signed(store_ms),
                host_now_ms: START_MS.saturating_add_signed(host_ms),
                ..ClusterState::default()
            };
            view.head.served_at_ms = Some(START_MS);
            view.head.served_at_host_ms = Some(START_MS);
            let mut monitor = Monitor::default();
            monitor.observe(&mut view, Duration::ZERO..Duration::ZERO);
            monitor.downtime(&view, Duration::ZERO).unwrap().as_secs()
        };
        assert_eq!(downtime_s(DAY_MS, DAY_MS), 86_400);
        assert_eq!(downtime_s(DAY_MS, 60_000), 60);
        assert_eq!(downtime_s(60_000, DAY_MS), 60);
        assert_eq!(downtime_s(-DAY_MS, 60_000), 60);
        assert_eq!(downtime_s(-DAY_MS, -DAY_MS), 0);
    }
}
