//! The results of an account's latest commands, so that one which is sent again gets its first result.

use std::collections::VecDeque;

use orrery_model::sight::{Portfolio, Receipt, Statement};
use orrery_model::{Stamp, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Receipts<const KEPT: usize> {
    issued: u64,
    latest: VecDeque<Receipt>,
}

impl<const KEPT: usize> Receipts<KEPT> {
    pub fn issue(
        &mut self,
        Stamp { client, sequence, fingerprint, tick, .. }: Stamp,
        verdict: Verdict,
    ) {
        if self.latest.len() == KEPT {
            self.latest.pop_front();
        }
        self.latest.push_back(Receipt(client, sequence, fingerprint, tick, verdict));
        self.issued += 1;
    }

    /// What is new since `told`, in which it keeps the low halves of both counts. A player's
    /// portfolio comes with the count of its revisions.
    pub fn statement(
        &self,
        player: Option<(&Portfolio, u32)>,
        told: &mut u64,
    ) -> Option<Statement> {
        let revision = player.map_or(0, |it| it.1).wrapping_add(1);
        let now = u64::from(revision) << 32 | u64::from(self.issued as u32);
        let before = std::mem::replace(told, now);
        let fresh =
            if before == 0 { KEPT } else { (now as u32).wrapping_sub(before as u32) as usize };
        (before != now).then(|| Statement {
            player: player.filter(|_| before >> 32 != now >> 32).map(|it| Box::new(it.0.clone())),
            receipts: self
                .latest
                .range(self.latest.len().saturating_sub(fresh)..)
                .copied()
                .collect(),
            issued: self.issued,
            kept: KEPT,
        })
    }
}
