//! The trait by which a worker reaches its actors, and the simplest host that implements it.

use std::collections::BTreeMap;

use crate::{ActorSlot, Id, Tick, TurnContext, World};

/// The most actors in one hint to a host. More would push each other out of the nearest cache.
pub const MAX_EXPECTED: usize = 32;

/// Where a worker's actors live. A host only passes the turn context to an actor and back, and
/// makes no decisions.
pub trait ActorHost<W: World> {
    /// A handle that finds a hosted actor again without a search. It is valid until the actor is
    /// evicted.
    type Address: Copy;

    fn admit(&mut self, slot: ActorSlot<W::Actor>) -> Self::Address;

    fn find(&self, id: Id) -> Option<Self::Address>;

    /// A hint that these actors are about to be woken, so that the host can prefetch them together.
    fn expect(&self, _actors: impl Iterator<Item = Id>) {}

    /// Has the hosted actor call [`TurnContext::run_turn`].
    fn wake(&mut self, address: Self::Address, context: Box<TurnContext<W>>)
    -> Box<TurnContext<W>>;

    fn evict(&mut self, id: Id);

    /// Returns false only if the hosted actor has taken no turn at or after `tick`.
    fn may_have_woken_since(&self, _address: Self::Address, _tick: Tick) -> bool {
        true
    }

    fn read<T: Send + 'static>(
        &mut self,
        address: Self::Address,
        first: T,
        read: fn(&mut T, &ActorSlot<W::Actor>),
    ) -> T;

    /// Calls `read` on each hosted actor that is `wanted`, in no particular order.
    fn fold<T: Send + 'static>(
        &mut self,
        wanted: impl Fn(Id) -> bool,
        first: T,
        read: fn(&mut T, &ActorSlot<W::Actor>),
    ) -> T;
}

/// A host that keeps its actors in a map, for tests and simulators that need no runtime.
pub struct InlineHost<W: World>(pub(crate) BTreeMap<Id, ActorSlot<W::Actor>>);

impl<W: World> Default for InlineHost<W> {
    fn default() -> Self {
        InlineHost(BTreeMap::new())
    }
}

impl<W: World> ActorHost<W> for InlineHost<W> {
    type Address = Id;

    fn admit(&mut self, slot: ActorSlot<W::Actor>) -> Id {
        let id = slot.id;
        self.0.insert(id, slot);
        id
    }

    fn find(&self, id: Id) -> Option<Id> {
        self.0.contains_key(&id).then_some(id)
    }

    fn wake(&mut self, id: Id, mut context: Box<TurnContext<W>>) -> Box<TurnContext<W>> {
        context.run_turn(self.0.get_mut(&id).expect("the address is a hosted actor's"));
        context
    }

    fn evict(&mut self, id: Id) {
        self.0.remove(&id);
    }

    fn read<T: Send + 'static>(
        &mut self,
        id: Id,
        mut value: T,
        read: fn(&mut T, &ActorSlot<W::Actor>),
    ) -> T {
        read(&mut value, &self.0[&id]);
        value
    }

    fn fold<T: Send + 'static>(
        &mut self,
        wanted: impl Fn(Id) -> bool,
        mut value: T,
        read: fn(&mut T, &ActorSlot<W::Actor>),
    ) -> T {
        for slot in self.0.values().filter(|slot| wanted(slot.id)) {
            read(&mut value, slot);
        }
        value
    }
}
