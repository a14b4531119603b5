use std::collections::BTreeMap;

use crate::{Cell, Desk, Id, Tick, World};

/// Where a worker's actors live. It moves the desk about, and decides nothing.
pub trait Residence<W: World> {
    /// Finds a resident again without a search, until it is evicted.
    type Address: Copy;

    fn admit(&mut self, cell: Cell<W::Actor>) -> Self::Address;

    fn find(&self, id: Id) -> Option<Self::Address>;

    /// These are about to be woken. Fetching them together is quicker than one by one.
    fn expect(&self, _actors: impl Iterator<Item = Id>) {}

    /// Has the resident call [`Desk::seat`].
    fn wake(&mut self, address: Self::Address, desk: Box<Desk<W>>) -> Box<Desk<W>>;

    fn evict(&mut self, id: Id);

    /// False only if the resident has taken no turn at or after `tick`.
    fn may_have_woken_since(&self, _address: Self::Address, _tick: Tick) -> bool {
        true
    }

    fn read<T: Send + 'static>(
        &mut self,
        address: Self::Address,
        first: T,
        read: fn(&mut T, &Cell<W::Actor>),
    ) -> T;

    /// Calls `read` on each resident that is `wanted`, in no particular order.
    fn fold<T: Send + 'static>(
        &mut self,
        wanted: impl Fn(Id) -> bool,
        first: T,
        read: fn(&mut T, &Cell<W::Actor>),
    ) -> T;
}

/// Actors in a map, for tests and simulators that need no runtime.
pub struct Plain<W: World>(pub(crate) BTreeMap<Id, Cell<W::Actor>>);

impl<W: World> Default for Plain<W> {
    fn default() -> Self {
        Plain(BTreeMap::new())
    }
}

impl<W: World> Residence<W> for Plain<W> {
    type Address = Id;

    fn admit(&mut self, cell: Cell<W::Actor>) -> Id {
        let id = cell.id;
        self.0.insert(id, cell);
        id
    }

    fn find(&self, id: Id) -> Option<Id> {
        self.0.contains_key(&id).then_some(id)
    }

    fn wake(&mut self, id: Id, mut desk: Box<Desk<W>>) -> Box<Desk<W>> {
        desk.seat(self.0.get_mut(&id).expect("the address is a resident's"));
        desk
    }

    fn evict(&mut self, id: Id) {
        self.0.remove(&id);
    }

    fn read<T: Send + 'static>(
        &mut self,
        id: Id,
        mut value: T,
        read: fn(&mut T, &Cell<W::Actor>),
    ) -> T {
        read(&mut value, &self.0[&id]);
        value
    }

    fn fold<T: Send + 'static>(
        &mut self,
        wanted: impl Fn(Id) -> bool,
        mut value: T,
        read: fn(&mut T, &Cell<W::Actor>),
    ) -> T {
        self.0.values().filter(|cell| wanted(cell.id)).for_each(|cell| read(&mut value, cell));
        value
    }
}
