//! Pauses, steps or speeds up the galaxy, by a petition to the lease holder.

use orrery_store::{Reply, Request, Verb, View};
use tokio::time::timeout;

use crate::gateway::Gateway;
use crate::hub::{PATIENCE, unanswered};
use crate::problem::{Result, problem};
use crate::wire::{Clock, Code};

impl Gateway {
    /// Returns what the lease holder says of it.
    pub async fn set_clock(&self, clock: Clock) -> Result<String> {
        let Reply::Petitioned(id) = self.store.ask(Request::Petition(verb_of(clock)?)).await?
        else {
            return Err(unanswered());
        };
        let mut verdict = None;
        let has_verdict = |view: &View| {
            verdict =
                view.petitions.iter().find(|it| it.id == id).and_then(|it| it.verdict.clone());
            verdict.is_some()
        };
        let _ = timeout(PATIENCE, self.store.wait_for(has_verdict)).await;
        let Some(verdict) = verdict else {
            // Or else a client that tries again could step twice.
            self.store.ask(Request::Withdraw(id)).await?;
            return Err(unanswered());
        };
        verdict.map_err(|why| problem(Code::Conflict, why))
    }
}

fn verb_of(clock: Clock) -> Result<Verb> {
    match clock {
        Clock::Pause {} => Ok(Verb::Pause),
        Clock::Resume {} => Ok(Verb::Resume),
        Clock::Speed { factor } if (0.01..=1e6).contains(&factor) => Ok(Verb::Speed(factor)),
        Clock::Step { ticks: ticks @ 1..=1_000_000 } => Ok(Verb::Step(ticks)),
        Clock::Speed { .. } => {
            Err(problem(Code::Malformed, "`factor` must be from 0.01 to 1000000"))
        }
        Clock::Step { .. } => Err(problem(Code::Malformed, "`ticks` must be from 1 to 1000000")),
    }
}
