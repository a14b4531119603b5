//! Holds a subscription to its bytes a second.

use std::time::Duration;

/// A subscription may save up, and may run into debt, for this long.
const SLACK_S: f64 = 0.5;
/// Those who take turns get at least this share of the budget, so that none of them starves.
const TURNS_SHARE: f64 = 0.125;
/// Those who take turns leave this much of the savings to what must be sent at every step.
const RESERVE_S: f64 = 0.05;
/// While there is no debt, the circle of what is near grows by this factor in each view.
const GROWTH: f64 = 1.03;
const MIN_NEAR_SHARE: f64 = 0.01;

pub(super) struct Budget {
    bytes_per_s: f64,
    /// The bytes that may be spent now. It is negative for a debt.
    credit: f64,
    /// The bytes that have been earned since the last view.
    income: f64,
    /// The share of the usual radius within which ships come at every step.
    near_share: f64,
    /// Below 1, this is the most of the budget that far ships may take.
    pub far_share: f64,
}

impl Budget {
    pub fn new(bytes_per_s: u32) -> Budget {
        Budget {
            bytes_per_s: bytes_per_s.into(),
            credit: 0.0,
            income: 0.0,
            near_share: 1.0,
            far_share: 1.0,
        }
    }

    pub fn earn(&mut self, elapsed: Duration) {
        let most = SLACK_S * self.bytes_per_s;
        let earned = elapsed.as_secs_f64() * self.bytes_per_s;
        self.credit = most.min(self.credit + earned);
        self.income = most.min(self.income + earned);
    }

    /// Whether views must be skipped until more has been earned.
    pub fn is_overdrawn(&self) -> bool {
        self.credit < -SLACK_S * self.bytes_per_s
    }

    pub fn near_share(&self) -> f64 {
        self.near_share
    }

    /// The bytes for those who take turns, in a view that has `spent` bytes already.
    pub fn room_for_turns(&self, spent: usize) -> f64 {
        let left = self.credit - RESERVE_S * self.bytes_per_s - spent as f64;
        // What is saved by a smaller share must not be spent in later views instead.
        let most = if self.far_share < 1.0 { self.far_share * self.income } else { left };
        left.min(most).max(TURNS_SHARE * self.income)
    }

    /// Pays for a view. While the debt is deep and growing, less counts as near, so that the
    /// nearest still comes at every step.
    pub fn spend(&mut self, bytes: usize) {
        let paid_share = std::mem::take(&mut self.income) / bytes as f64;
        self.credit -= bytes as f64;
        if self.credit > 0.0 {
            self.near_share = (self.near_share * GROWTH).min(1.0);
        } else if paid_share < 1.0 && self.credit < -SLACK_S / 2.0 * self.bytes_per_s {
            // The bytes follow the circle's area.
            self.near_share = (self.near_share * paid_share.sqrt()).max(MIN_NEAR_SHARE);
        }
    }
}
