//! `ctl token`, `ctl certificate` and `ctl revoke`: issue and revoke what clients need to connect.

use std::time::Duration;

use orrery_client::wire::Role;
use orrery_gateway::{
    Secrets, TokenKeys, check_name, revocation_of_all, revocation_of_subject, revocation_of_token,
};
use orrery_scenario::BadInput;
use orrery_worlds::StoredWorld;

use crate::arguments::TokenRole;
use crate::error::CliError;
use crate::{listen, output};

fn secrets(stored: &mut StoredWorld) -> Result<Secrets, CliError> {
    listen::stored_secrets(&mut stored.store, &stored.location)
}

fn role_and_name(role: TokenRole) -> (Role, &'static str) {
    match role {
        TokenRole::Pilot => (Role::Pilot, "pilot"),
        TokenRole::Observer => (Role::Observer, "observer"),
        TokenRole::Operator => (Role::Operator, "operator"),
    }
}

fn check_subject(subject: &str) -> Result<(), BadInput> {
    check_name("subject", subject)
        .map_err(|it| BadInput::new("--subject", it.message, "give another"))
}

/// Signs a token and prints it. The store is opened only if no secret is given.
pub(super) fn print(
    store: &str,
    role: TokenRole,
    subject: Option<&str>,
    lasts: Duration,
    secret: Option<&str>,
) -> Result<(), CliError> {
    let secret = match secret {
        Some(given) => listen::checked_secret("--secret", given)?,
        None => secrets(&mut StoredWorld::open(store)?)?.secret,
    };
    let (role, name) = role_and_name(role);
    let subject = subject.unwrap_or(name);
    check_subject(subject)?;
    output::result(TokenKeys::new(&secret).sign(role, subject, lasts))
}

/// Revokes one token, or all of a subject's. If neither is given, it revokes every token so far.
pub(super) fn revoke(
    stored: &mut StoredWorld,
    token: Option<&str>,
    subject: Option<(TokenRole, &str)>,
) -> Result<(), CliError> {
    let (revocation, what) = match (token, subject) {
        (Some(token), _) => {
            let no_token =
                || BadInput::new("--token", "this is not a token", "give the whole of it");
            (revocation_of_token(token).ok_or_else(no_token)?, "the token is".to_owned())
        }
        (None, Some((role, subject))) => {
            check_subject(subject)?;
            let (role, name) = role_and_name(role);
            let what = format!("all tokens so far of the {name} `{subject}` are");
            (revocation_of_subject(role, subject), what)
        }
        (None, None) => (revocation_of_all(), "all tokens so far are".to_owned()),
    };
    stored.with(|store| Ok(store.revoke(&revocation)?))?;
    output::result(format_args!("{what} revoked"))
}

pub(super) fn print_certificate(stored: &mut StoredWorld) -> Result<(), CliError> {
    let certificate = match stored.with(|store| Ok(store.served_certificate()?))? {
        Some(served) => served,
        None => secrets(stored)?.identity.certificates,
    };
    output::result(certificate.trim_end())
}
