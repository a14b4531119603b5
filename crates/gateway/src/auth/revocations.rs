//! Makes revocations, and checks tokens against them.

use orrery_store::Revocation;
use serde::Serialize;

use crate::auth::tokens::{Claims, token_id, unauthorized};
use crate::problem::Result;
use crate::state::revoked::RevokedTokens;
use crate::util::unix_ms;

/// Makes a revocation of one token. Returns `None` if the text is not a token.
pub fn revocation_of_token(token: &str) -> Option<Revocation> {
    token_id(token).map(Revocation::Token)
}

/// Makes a revocation of all the tokens that a subject has been issued so far.
pub fn revocation_of_subject(role: impl Serialize, subject: &str) -> Revocation {
    Revocation::Subject { role: name_of(role), subject: subject.into(), until_ms: unix_ms() }
}

/// Makes a revocation of all the tokens that have been issued so far.
pub fn revocation_of_all() -> Revocation {
    Revocation::All { until_ms: unix_ms() }
}

fn name_of(role: impl Serialize) -> String {
    serde_json::json!(role).as_str().expect("a role is a string").into()
}

impl Claims {
    pub fn check_not_revoked(&self, revoked: &RevokedTokens) -> Result<()> {
        if revoked.has_token(self.token_id) {
            return Err(unauthorized("the token has been revoked"));
        }
        let until_ms = revoked.until_ms(name_of(self.role), self.sub.clone());
        if until_ms.is_some_and(|until_ms| !self.is_issued_after(until_ms)) {
            return Err(unauthorized("the token has been revoked; a new one needs a later `iat`"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::auth::tokens::tests::{check, now_s};
    use orrery_protocol::wire::Role;

    #[test]
    fn a_revocation_takes_the_earlier_tokens_of_its_subject_and_no_others() {
        let mut revoked = RevokedTokens::default();
        revoked.add(revocation_of_subject(Role::Pilot, "ada"));
        let passes = |claims| check(claims).unwrap().check_not_revoked(&revoked).is_ok();
        assert!(!passes(json!({})));
        assert!(!passes(json!({"iat": now_s() - 1.0})));
        assert!(passes(json!({"iat": now_s() + 1.0})));
        assert!(passes(json!({"sub": "bob"})));
        assert!(passes(json!({"role": "observer"})));
    }
}
