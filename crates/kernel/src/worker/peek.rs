//! Direct access between rounds to a worker that has no runtime, for tools that look at a world
//! closely.

use super::Worker;
use crate::pending::Payload;
use crate::{Id, InlineHost, Protocol, Tick, World};

/// Anything that can hold something of value.
pub enum Holder<'a, W: World> {
    Actor(&'a W::Actor),
    Mail(&'a <W::Protocol as Protocol>::Mail),
    /// An actor that is about to be spawned.
    SpawnSpec(&'a <W::Protocol as Protocol>::SpawnSpec),
}

impl<W: World> Worker<W, InlineHost<W>> {
    pub fn actor(&mut self, id: Id) -> Option<&mut W::Actor> {
        self.actor_host.0.get_mut(&id).map(|slot| &mut slot.actor)
    }

    pub fn peek(&self, id: Id) -> Option<&W::Actor> {
        self.actor_host.0.get(&id).map(|slot| &slot.actor)
    }

    pub fn chart(&self) -> &<W::Protocol as Protocol>::Chart {
        &self.context.as_ref().expect("a spoilt worker is not read").chart
    }

    /// The next tick at which an actor, the chart or the event log changes.
    pub fn next_change(&self) -> Tick {
        let published =
            self.pending_updates.first_key_value().map_or(Tick::NEVER, |(&(at, _, _), _)| at);
        self.calendar.next_due().min(published)
    }

    /// Every actor with its id, and every piece of mail or spawn in flight with its addressee's id.
    pub fn holders(&self) -> impl Iterator<Item = (Id, Holder<'_, W>)> {
        let actors = self.actor_host.0.iter().map(|(&id, slot)| (id, Holder::Actor(&slot.actor)));
        actors.chain(self.calendar.iter().filter_map(|(_, it)| match &it.payload {
            Payload::Mail(mail) | Payload::Returned(mail) => Some((it.to, Holder::Mail(mail))),
            Payload::Spawn(spawn) => Some((it.to, Holder::SpawnSpec(&spawn.spec))),
            _ => None,
        }))
    }
}
