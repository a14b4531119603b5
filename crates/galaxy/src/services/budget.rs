//! Bounds the work that a service causes by itself, so that a flood cannot slow the galaxy.
//!
//! Each service has a budget in each partition. It is kept with the partition's totals, so it is
//! the same on any placement. The calls of clients are not charged, since gateways limit those.

use orrery_kernel::{PARTITIONS, Tick};
use orrery_model::{Name, ServiceTotals, Turn};

use super::NamedService;

const MICROSECONDS: u64 = 1_000_000;
/// A service may spend this much of its future budget at once.
const BURST_US: u64 = 10 * MICROSECONDS;
const OPERATIONS_A_UNIT: u64 = 1000;
const STATE_BYTES_A_UNIT: u64 = 16_384;

/// What one run of a handler has used.
#[derive(Default)]
pub(super) struct Work {
    pub outputs: usize,
    pub operations: u64,
    pub state_bytes: usize,
}

pub(super) fn totals_of<'t>(service: &Name, turn: &'t mut Turn) -> &'t mut ServiceTotals {
    turn.totals().services.0.entry(service.clone()).or_default()
}

fn now_us(turn: &Turn) -> u64 {
    (turn.tick_rate().seconds(turn.now()) * MICROSECONDS as f64) as u64
}

/// If the service has spent its budget here, the tick at which it will have some again.
pub(super) fn spent_until(service: &Name, turn: &mut Turn) -> Option<Tick> {
    let now_us = now_us(turn);
    let debt_us = totals_of(service, turn).paid_until_us.checked_sub(now_us + BURST_US)?;
    // Waiting for a second more lets many timers run at each wake.
    Some(turn.in_seconds(1.0 + debt_us as f64 / MICROSECONDS as f64))
}

pub(super) fn charge(name: &Name, service: &NamedService, work: &Work, turn: &mut Turn) {
    let units = work.outputs as u64
        + work.operations / OPERATIONS_A_UNIT
        + work.state_bytes as u64 / STATE_BYTES_A_UNIT;
    let now_us = now_us(turn);
    let totals = totals_of(name, turn);
    let cost_us = units * MICROSECONDS / service.settings.work_per_second();
    totals.paid_until_us = totals.paid_until_us.max(now_us) + cost_us;
}

/// Whether an overrun should be reported now. One is, in each burst's time.
pub(super) fn may_report(service: &Name, turn: &mut Turn) -> bool {
    let now_us = now_us(turn);
    let totals = totals_of(service, turn);
    let is_due = totals.quiet_until_us <= now_us;
    if is_due {
        totals.quiet_until_us = now_us + BURST_US;
    }
    is_due
}

/// Whether this partition has its share of a service's keys. Keys are spread by a hash, so the
/// share is generous.
pub(super) fn has_all_keys(name: &Name, service: &NamedService, turn: &mut Turn) -> bool {
    let mean = service.settings.budget.keys / PARTITIONS as u64;
    let share = mean + 6 * mean.isqrt() + 10;
    let totals = totals_of(name, turn);
    totals.keys_made - totals.keys_ended >= share
}
