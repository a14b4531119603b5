//! Reads one actor for an observer, between rounds. Nothing here can change history.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Worker;
use crate::{ActorHost, Id, Query, Tick, TurnContext, World};

impl<W: World, R: ActorHost<W>> Worker<W, R> {
    /// Whether the actor is this worker's, or would be if it existed.
    pub fn is_home_of(&self, actor: Id) -> bool {
        self.placement.worker_of(actor) == self.me
    }

    /// Whether the actor may have changed since the worker had reached `tick`.
    pub fn has_stirred_since(&self, actor: Id, tick: Tick) -> bool {
        self.actor_host
            .find(actor)
            .is_none_or(|address| self.actor_host.may_have_woken_since(address, tick))
    }

    /// Puts a query to an actor, which need not exist. Returns `None` if there is nothing new to say.
    pub fn inquire(&mut self, actor: Id, mut query: Query) -> Option<(Query, Vec<u8>)> {
        let Some(address) = self.actor_host.find(actor) else {
            let reached = self.reached;
            let TurnContext { world, chart, .. } = self.context_mut();
            let ask = AssertUnwindSafe(|| world.answer_without_actor(&mut query, (chart, reached)));
            let answer = catch_unwind(ask).unwrap_or(Some(Vec::new()))?;
            return Some((query, answer));
        };
        let mut context = self.context.take().expect("a spoilt worker is not read");
        context.now = self.reached;
        let (context, query, answer) = self.actor_host.read(
            address,
            (context, query, None),
            |(context, query, answer), slot| {
                // Answering changes nothing, so a panic in it need not stop the world.
                let ask = AssertUnwindSafe(|| {
                    context.world.answer(&slot.actor, query, (&context.chart, context.now))
                });
                *answer = catch_unwind(ask).unwrap_or(Some(Vec::new()));
            },
        );
        self.context = Some(context);
        Some((query, answer?))
    }
}
