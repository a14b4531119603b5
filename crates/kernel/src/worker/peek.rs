//! Between rounds: all of a worker that has no runtime, for tools that look at a world closely.

use super::Worker;
use crate::pending::What;
use crate::{Id, Plain, Protocol, Tick, World};

/// Anything that can hold something of value.
pub enum Holder<'a, W: World> {
    Actor(&'a W::Actor),
    Mail(&'a <W::Protocol as Protocol>::Mail),
    /// An actor that is about to be spawned.
    Charter(&'a <W::Protocol as Protocol>::Charter),
}

impl<W: World> Worker<W, Plain<W>> {
    pub fn actor(&mut self, id: Id) -> Option<&mut W::Actor> {
        self.residence.0.get_mut(&id).map(|cell| &mut cell.actor)
    }

    pub fn peek(&self, id: Id) -> Option<&W::Actor> {
        self.residence.0.get(&id).map(|cell| &cell.actor)
    }

    pub fn chart(&self) -> &<W::Protocol as Protocol>::Chart {
        &self.desk.as_ref().expect("a spoilt worker is not read").chart
    }

    /// The next tick at which an actor, the chart or the chronology changes.
    pub fn next_change(&self) -> Tick {
        let published = self.announcements.first_key_value().map_or(Tick::NEVER, |it| it.0.0);
        self.calendar.next_due().min(published)
    }

    /// Each with its id, or its addressee's.
    pub fn holders(&self) -> impl Iterator<Item = (Id, Holder<'_, W>)> {
        let actors = self.residence.0.iter().map(|(&id, cell)| (id, Holder::Actor(&cell.actor)));
        actors.chain(self.calendar.iter().filter_map(|(_, it)| match &it.what {
            What::Mail(mail) | What::Returned(mail) => Some((it.to, Holder::Mail(mail))),
            What::Spawn(spawn) => Some((it.to, Holder::Charter(&spawn.charter))),
            _ => None,
        }))
    }
}
