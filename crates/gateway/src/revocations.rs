//! The tokens that operators have revoked.

use std::collections::{HashMap, HashSet};

use orrery_store::Revocation;
use serde::Serialize;

use crate::problem::Result;
use crate::tokens::{Claims, token_id, unauthorized};
use crate::unix_ms;

#[derive(Default)]
pub(crate) struct RevokedTokens {
    token_ids: HashSet<u64>,
    /// By role and subject.
    subjects_until_ms: HashMap<(String, String), u64>,
    all_until_ms: Option<u64>,
}

/// `None` if the text is not a token.
pub fn revocation_of_token(token: &str) -> Option<Revocation> {
    token_id(token).map(Revocation::Token)
}

/// Of the subject's tokens so far. The role is this crate's or the client's.
pub fn revocation_of_subject(role: impl Serialize, subject: &str) -> Revocation {
    Revocation::Subject { role: name_of(role), subject: subject.into(), until_ms: unix_ms() }
}

/// Of all tokens so far.
pub fn revocation_of_all() -> Revocation {
    Revocation::All { until_ms: unix_ms() }
}

fn name_of(role: impl Serialize) -> String {
    serde_json::json!(role).as_str().expect("a role is a string").into()
}

impl RevokedTokens {
    /// Adding one twice changes nothing.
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

    pub fn check(&self, claims: &Claims) -> Result<()> {
        if self.token_ids.contains(&claims.token_id) {
            return Err(unauthorized("the token has been revoked"));
        }
        let subject = (name_of(claims.role), claims.sub.clone());
        let until_ms = self.subjects_until_ms.get(&subject).copied().max(self.all_until_ms);
        if until_ms.is_some_and(|until_ms| !claims.is_issued_after(until_ms)) {
            return Err(unauthorized("the token has been revoked; a new one needs a later `iat`"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tokens::tests::{check, now_s};
    use crate::wire::Role;

    #[test]
    fn a_revocation_takes_the_earlier_tokens_of_its_subject_and_no_others() {
        let mut revoked = RevokedTokens::default();
        revoked.add(revocation_of_subject(Role::Pilot, "ada"));
        let passes = |claims| revoked.check(&check(claims).unwrap()).is_ok();
        assert!(!passes(json!({})));
        assert!(!passes(json!({"iat": now_s() - 1.0})));
        assert!(passes(json!({"iat": now_s() + 1.0})));
        assert!(passes(json!({"sub": "bob"})));
        assert!(passes(json!({"role": "observer"})));
    }
}
