//! Pauses, steps or speeds up the galaxy, by an admin request to the leader.

use orrery_protocol::wire::{Clock, Code, PlainClock};
use orrery_store::{AdminOp, ClusterState, StoreReply, StoreRequest};
use tokio::time::timeout;

use crate::problem::{Result, problem};
use crate::state::Gateway;
use crate::state::shard_client::{ANSWER_TIMEOUT, unanswered};

impl Gateway {
    /// Asks the leader to change the pace, and returns the leader's answer.
    pub async fn set_clock(&self, clock: Clock) -> Result<String> {
        let StoreReply::AdminRequested(id) =
            self.store.ask(StoreRequest::AdminRequest(to_admin_op(clock)?)).await?
        else {
            return Err(unanswered());
        };
        let mut verdict = None;
        let has_verdict = |view: &ClusterState| {
            verdict =
                view.admin_requests.iter().find(|it| it.id == id).and_then(|it| it.verdict.clone());
            verdict.is_some()
        };
        let _ = timeout(ANSWER_TIMEOUT, self.store.wait_for(has_verdict)).await;
        let Some(verdict) = verdict else {
            // The request is withdrawn, or else a client that tries again could step twice.
            self.store.ask(StoreRequest::Withdraw(id)).await?;
            return Err(unanswered());
        };
        verdict.map_err(|why| problem(Code::Conflict, why))
    }
}

fn to_admin_op(clock: Clock) -> Result<AdminOp> {
    match clock.into_plain() {
        PlainClock::Pause {} => Ok(AdminOp::Pause),
        PlainClock::Resume {} => Ok(AdminOp::Resume),
        PlainClock::Speed { factor } if (0.01..=1e6).contains(&factor) => {
            Ok(AdminOp::Speed(factor))
        }
        PlainClock::Step { ticks: ticks @ 1..=1_000_000 } => Ok(AdminOp::Step(ticks)),
        PlainClock::Speed { .. } => {
            Err(problem(Code::Malformed, "`factor` must be from 0.01 to 1000000"))
        }
        PlainClock::Step { .. } => {
            Err(problem(Code::Malformed, "`ticks` must be from 1 to 1000000"))
        }
    }
}
