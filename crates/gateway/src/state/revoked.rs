//! The revocations that this gateway has read from the store.

use std::collections::{HashMap, HashSet};

use orrery_store::Revocation;

#[derive(Default)]
pub(crate) struct RevokedTokens {
    token_ids: HashSet<u64>,
    /// For each role and subject, the time until which its tokens are revoked.
    subjects_until_ms: HashMap<(String, String), u64>,
    all_until_ms: Option<u64>,
}

impl RevokedTokens {
    /// Adding a revocation twice changes nothing.
    pub fn add(&mut self, revocation: Revocation) {
        match revocation {
            Revocation::Token(id) => _ = self.token_ids.insert(id),
            Revocation::Subject { role, subject, until_ms } => {
                let latest_ms = self.subjects_until_ms.entry((role, subject)).or_default();
                *latest_ms = until_ms.max(*latest_ms);
            }
            Revocation::All { until_ms } => {
                self.all_until_ms = self.all_until_ms.max(Some(until_ms));
            }
        }
    }

    pub fn has_token(&self, token_id: u64) -> bool {
        self.token_ids.contains(&token_id)
    }

    /// Returns the time up to which the tokens that were issued to this subject are revoked.
    pub fn until_ms(&self, role: String, subject: String) -> Option<u64> {
        self.subjects_until_ms.get(&(role, subject)).copied().max(self.all_until_ms)
    }
}
