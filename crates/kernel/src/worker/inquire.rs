//! Between rounds: reads one actor for an onlooker. Nothing here can change history.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Worker;
use crate::{Id, Inquiry, Residence, Tick, World};

impl<W: World, R: Residence<W>> Worker<W, R> {
    /// Whether the actor is this worker's, or would be if it existed.
    pub fn is_home_of(&self, actor: Id) -> bool {
        self.placement.worker_of(actor) == self.me
    }

    /// Whether the actor may have changed since the worker had reached `tick`.
    pub fn has_stirred_since(&self, actor: Id, tick: Tick) -> bool {
        self.residence
            .find(actor)
            .is_none_or(|address| self.residence.may_have_woken_since(address, tick))
    }

    /// With an empty answer if there is no such actor. `None` if it has nothing new to say.
    pub fn inquire(&mut self, actor: Id, inquiry: Inquiry) -> Option<(Inquiry, Vec<u8>)> {
        let Some(address) = self.residence.find(actor) else { return Some((inquiry, Vec::new())) };
        let mut desk = self.desk.take().expect("a spoilt worker is not read");
        desk.now = self.reached;
        let (desk, inquiry, answer) =
            self.residence.read(address, (desk, inquiry, None), |(desk, inquiry, answer), cell| {
                // It changes nothing, so a fault in it need not stop the world.
                let ask = AssertUnwindSafe(|| {
                    desk.world.answer(&cell.actor, inquiry, (&desk.chart, desk.now))
                });
                *answer = catch_unwind(ask).unwrap_or(Some(Vec::new()));
            });
        self.desk = Some(desk);
        Some((inquiry, answer?))
    }
}
