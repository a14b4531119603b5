//! The results of an account's latest commands, so that a command that is sent again gets its first
//! result.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use orrery_kernel::Tick;
use orrery_model::sight::{AccountUpdate, PlayerState, Receipt, ReceiptSearch};
use orrery_model::{CommandId, CommandResult, Turn};
use serde::{Deserialize, Serialize};

/// Each client keeps as many receipts as a connection may have commands waiting. So no client's
/// results can push out one that another client has yet to hear.
const KEPT_PER_CLIENT: usize = 32;
/// A client keeps its own receipts for this long after its last command.
const IDLE_CLIENT_S: f64 = 86_400.0;
/// The time that replaces `IDLE_CLIENT_S` in an account that has more clients than `LATEST`.
const IDLE_CLIENT_OF_MANY_S: f64 = 600.0;

/// Keeps the `LATEST` receipts of the account, and a few more of each client.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Receipts<const LATEST: usize> {
    issued: u64,
    latest: VecDeque<Receipt>,
    /// The receipts that have left `latest`, by client.
    #[serde(default)]
    earlier: BTreeMap<u64, VecDeque<Receipt>>,
    /// How many receipts had been issued when idle clients were last looked for.
    #[serde(default)]
    issued_at_sweep: u64,
}

impl<const LATEST: usize> Receipts<LATEST> {
    pub fn issue(
        &mut self,
        CommandId { client, sequence, fingerprint, tick, .. }: CommandId,
        command_result: CommandResult,
    ) {
        let is_full = self.latest.len() == LATEST;
        if let Some(oldest) = self.latest.pop_front_if(|_| is_full) {
            let earlier = self.earlier.entry(oldest.client).or_default();
            if earlier.len() == KEPT_PER_CLIENT {
                earlier.pop_front();
            }
            earlier.push_back(oldest);
        }
        self.latest.push_back(Receipt {
            client,
            sequence,
            fingerprint,
            tick,
            result: command_result,
        });
        self.issued += 1;
    }

    /// Lets go of the receipts of idle clients, now and then.
    pub fn sweep(&mut self, turn: &Turn) {
        if self.issued < self.issued_at_sweep + LATEST as u64 {
            return;
        }
        self.issued_at_sweep = self.issued;
        let idle_s =
            if self.earlier.len() > LATEST { IDLE_CLIENT_OF_MANY_S } else { IDLE_CLIENT_S };
        let cutoff = Tick(turn.now().0.saturating_sub(turn.tick_rate().ticks(idle_s)));
        // In an outage no client could ask for its results.
        if turn.chart().downtime.latest_end() <= cutoff {
            let is_recent = |receipt: &Receipt| receipt.tick >= cutoff;
            let recent = self.latest.iter().filter(|it| is_recent(it));
            let active = BTreeSet::from_iter(recent.map(|receipt| receipt.client));
            self.earlier.retain(|client, receipts| {
                active.contains(client) || receipts.back().is_some_and(is_recent)
            });
        }
    }

    pub fn find(&self, client: u64, sequence: u64) -> ReceiptSearch {
        let mut all = self.earlier.get(&client).into_iter().flatten().chain(&self.latest);
        let is_wanted =
            |receipt: &&Receipt| receipt.client == client && receipt.sequence == sequence;
        ReceiptSearch {
            found: all.rfind(is_wanted).cloned(),
            has_forgotten: self.issued > LATEST as u64,
        }
    }

    /// What is new since the cursor `told`, which holds the player's revision in its high half and
    /// the count of receipts in its low half. `player` is the player's state with its revision.
    pub fn account_update(
        &self,
        player: Option<(&PlayerState, u32)>,
        told: &mut u64,
    ) -> Option<AccountUpdate> {
        let revision = player.map_or(0, |it| it.1).wrapping_add(1);
        let now = u64::from(revision) << 32 | u64::from(self.issued as u32);
        let before = std::mem::replace(told, now);
        if before == now {
            return None;
        }
        let is_first = before == 0;
        let fresh = if is_first { 0 } else { (now as u32).wrapping_sub(before as u32) as usize };
        let first_fresh = self.latest.len().saturating_sub(fresh);
        Some(AccountUpdate {
            player: player.filter(|_| before >> 32 != now >> 32).map(|it| Box::new(it.0.clone())),
            receipts: self.latest.range(first_fresh..).cloned().collect(),
            has_gap: is_first || fresh > self.latest.len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use orrery_model::{CommandOutput, REGISTRAR};

    use super::*;

    #[test]
    fn other_clients_cannot_push_out_a_result_that_is_still_awaited() {
        let mut receipts = Receipts::<64>::default();
        let mut told = 0;
        receipts.account_update(None, &mut told);
        let mut issue = |client, sequences| {
            for sequence in sequences {
                let command_id = CommandId {
                    account: REGISTRAR,
                    client,
                    sequence,
                    fingerprint: 0,
                    tick: Tick(0),
                };
                receipts.issue(command_id, Ok(CommandOutput::Done));
            }
        };
        issue(1, 1..=32);
        issue(2, 1..=10_000);
        assert!((1..=32).all(|sequence| receipts.find(1, sequence).found.is_some()));
        assert!(receipts.find(2, 10_000 - 95).found.is_some());
        assert!(receipts.find(2, 10_000 - 96).found.is_none());
        assert!(receipts.account_update(None, &mut told).unwrap().has_gap);
    }
}
