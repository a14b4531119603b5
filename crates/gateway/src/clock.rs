//! Pauses, steps or speeds up the galaxy, by an admin request to the leader.

use orrery_store::{AdminOp, ClusterState, StoreReply, StoreRequest};
use tokio::time::timeout;

use crate::gateway::Gateway;
use crate::problem::{Result, problem};
use crate::shard_client::{PATIENCE, unanswered};
use crate::wire::{Clock, Code};

impl Gateway {
    /// Returns what the leader says of it.
    pub async fn set_clock(&self, clock: Clock) -> Result<String> {
        let StoreReply::AdminRequested(id) =
            self.store.ask(StoreRequest::AdminRequest(verb_of(clock)?)).await?
        else {
            return Err(unanswered());
        };
        let mut verdict = None;
        let has_verdict = |view: &ClusterState| {
            verdict =
                view.admin_requests.iter().find(|it| it.id == id).and_then(|it| it.verdict.clone());
            verdict.is_some()
        };
        let _ = timeout(PATIENCE, self.store.wait_for(has_verdict)).await;
        let Some(verdict) = verdict else {
            // Or else a client that tries again could step twice.
            self.store.ask(StoreRequest::Withdraw(id)).await?;
            return Err(unanswered());
        };
        verdict.map_err(|why| problem(Code::Conflict, why))
    }
}

fn verb_of(clock: Clock) -> Result<AdminOp> {
    match clock {
        Clock::Pause {} => Ok(AdminOp::Pause),
        Clock::Resume {} => Ok(AdminOp::Resume),
        Clock::Speed { factor } if (0.01..=1e6).contains(&factor) => Ok(AdminOp::Speed(factor)),
        Clock::Step { ticks: ticks @ 1..=1_000_000 } => Ok(AdminOp::Step(ticks)),
        Clock::Speed { .. } => {
            Err(problem(Code::Malformed, "`factor` must be from 0.01 to 1000000"))
        }
        Clock::Step { .. } => Err(problem(Code::Malformed, "`ticks` must be from 1 to 1000000")),
    }
}
