//! Lets in a pilot whose token names no player yet, if the scenario allows that.

use orrery_protocol::wire::{Code, Command, Role};
use tokio::time::timeout;

use crate::auth::Authenticator;
use crate::auth::principal::Principal;
use crate::auth::tokens::Claims;
use crate::problem::{Result, forbidden};
use crate::settings::random_key;
use crate::state::shard_client::{ANSWER_TIMEOUT, unanswered};

/// The name under which the event log records enrolments.
const ENROLLER: &str = "enrolment";

/// Finds who a checked token stands for, and enrols a new pilot first.
pub(crate) async fn admit_or_enrol(auth: &Authenticator, claims: &Claims) -> Result<Principal> {
    let refusal = match Principal::admit(auth, claims).await {
        Err(refusal) if refusal.code == Code::Forbidden => refusal,
        admitted => return admitted,
    };
    let is_open = auth.gateway.galaxy.settings().players.enrolment.is_some();
    // A token that was made for one particular player must not bring a deleted one back.
    if !is_open || claims.role != Role::Pilot || claims.is_for_one_player() {
        return Err(refusal);
    }
    // Each attempt is kept in the journal and the event log, so a subject may make only a few.
    let client =
        u64::from_le_bytes(*random_key().first_chunk().expect("a key has 32 bytes")).max(1);
    auth.limits.of_token(claims).take_new_client(client)?;
    let enrolment = enrol(Principal::of_gateway(auth, ENROLLER), client, &claims.sub);
    let reason = timeout(ANSWER_TIMEOUT, enrolment).await.map_err(|_| unanswered())??;
    // Another connection of the same subject may have enrolled it first.
    match (Principal::admit(auth, claims).await, reason) {
        (Err(refusal), Some(reason)) if refusal.code == Code::Forbidden => {
            forbidden(&format!("`{}` cannot enrol: {reason}", claims.sub))
        }
        (admitted, _) => admitted,
    }
}

/// Returns the reason why the galaxy has rejected the player, if it has.
async fn enrol(enroller: Principal, client: u64, player: &str) -> Result<Option<String>> {
    let command = Command::EnrolPlayer { player: player.into() };
    let (mut submitted, _) = enroller.submit(client, 1, command)?;
    let ack = submitted.acknowledged(None).await?;
    Ok(submitted.outcome(ack).await?.reason)
}
