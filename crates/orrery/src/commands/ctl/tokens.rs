//! What clients need to be let in.

use std::time::Duration;

use orrery_client::wire::Role;
use orrery_gateway::{Secrets, Signet, check_name};
use orrery_scenario::BadInput;

use crate::arguments::TokenRole;
use crate::error::Error;
use crate::stored::Stored;
use crate::{door, output};

pub(super) fn secrets(stored: &mut Stored) -> Result<Secrets, Error> {
    door::stored_secrets(&mut stored.store, &stored.location)
}

pub(super) fn print(
    store: &str,
    (role, subject, lasts): (TokenRole, Option<&str>, Duration),
    secret: Option<&str>,
) -> Result<(), Error> {
    let secret = match secret {
        Some(given) => door::checked_secret("--secret", given)?,
        None => secrets(&mut Stored::open(store)?)?.secret,
    };
    let (role, name) = match role {
        TokenRole::Pilot => (Role::Pilot, "pilot"),
        TokenRole::Observer => (Role::Observer, "observer"),
        TokenRole::Operator => (Role::Operator, "operator"),
    };
    let subject = subject.unwrap_or(name);
    check_name("subject", subject)
        .map_err(|it| BadInput::new("--subject", it.message, "give another"))?;
    output::result(Signet::new(&secret).sign(role, subject, lasts))
}
