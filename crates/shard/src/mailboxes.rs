//! Every simulated actor as an actix actor with its own mailbox.
//!
//! A worker polls its actors' contexts itself, right after posting to them.
//! It knows whose turn it is, so a trip through the runtime's queue would only
//! add cost. No mailbox ever holds more than one message.

use std::any::Any;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{self, Waker};

use actix::dev::ContextFut;
use actix::{Actor, Addr, Context, Handler, Message};
use orrery_kernel::{Cell, Desk, Id, Residence, Tick, World};
use rustc_hash::FxHashMap;

use crate::gauge::Gauge;

const MOST_FURNISHED: usize = 64;

/// Where an actor leaves what it was handed. Cheaper than a reply channel for each message.
struct Tray<W: World> {
    desk: std::cell::Cell<Option<Box<Desk<W>>>>,
    reading: std::cell::Cell<Option<Box<dyn Any>>>,
}

struct Resident<W: World> {
    cell: Cell<W::Actor>,
    tray: Rc<Tray<W>>,
}

// The state is never pinned in place; actix only asks for the marker.
impl<W: World> Unpin for Resident<W> {}

impl<W: World> Actor for Resident<W> {
    type Context = Context<Self>;
}

/// One tick's sorted inbox, on the desk where the turn is taken.
struct Wake<W: World>(Box<Desk<W>>);

impl<W: World> Message for Wake<W> {
    type Result = ();
}

impl<W: World> Handler<Wake<W>> for Resident<W> {
    type Result = ();

    fn handle(&mut self, Wake(mut desk): Wake<W>, _: &mut Context<Self>) {
        desk.seat(&mut self.cell);
        self.tray.desk.set(Some(desk));
    }
}

/// Gives the mailbox of an actor that has ended to a new one.
struct MoveIn<W: World>(Cell<W::Actor>);

impl<W: World> Message for MoveIn<W> {
    type Result = ();
}

impl<W: World> Handler<MoveIn<W>> for Resident<W> {
    type Result = ();

    fn handle(&mut self, MoveIn(cell): MoveIn<W>, _: &mut Context<Self>) {
        self.cell = cell;
    }
}

/// Reads an actor's state into a value.
struct Read<W: World, T>(Box<T>, fn(&mut T, &Cell<W::Actor>));

impl<W: World, T> Message for Read<W, T> {
    type Result = ();
}

impl<W: World, T: 'static> Handler<Read<W, T>> for Resident<W> {
    type Result = ();

    fn handle(&mut self, Read(mut value, read): Read<W, T>, _: &mut Context<Self>) {
        read(&mut value, &self.cell);
        self.tray.reading.set(Some(value));
    }
}

struct Room<W: World> {
    /// `None` once its actor has gone.
    id: Option<Id>,
    /// After a slow turn, how many more are timed.
    to_time: u8,
    last_turn: Tick,
    mailbox: Addr<Resident<W>>,
    context: ContextFut<Resident<W>, Context<Resident<W>>>,
}

impl<W: World> Room<W> {
    #[inline]
    fn handle_mail(&mut self) {
        let state = Pin::new(&mut self.context).poll(&mut task::Context::from_waker(Waker::noop()));
        assert!(state.is_pending(), "an actor runs until it is evicted");
    }

    fn read<T: Send + 'static>(&mut self, read: Read<W, T>, tray: &Tray<W>) -> Box<T> {
        self.mailbox.do_send(read);
        self.handle_mail();
        let value = tray.reading.take().and_then(|value| value.downcast().ok());
        value.expect("the actor has handed the value back")
    }
}

/// One worker's actors.
pub(crate) struct Mailboxes<W: World> {
    rooms: Vec<Option<Room<W>>>,
    vacant: Vec<u32>,
    /// Vacant too, but with their mailboxes kept, which saves making one for each journey.
    furnished: Vec<u32>,
    directory: FxHashMap<Id, u32>,
    tray: Rc<Tray<W>>,
    gauge: Rc<Gauge>,
}

impl<W: World> Mailboxes<W> {
    pub fn new(gauge: Rc<Gauge>) -> Self {
        let (directory, desk, reading) = Default::default();
        let tray = Rc::new(Tray { desk, reading });
        Mailboxes {
            rooms: Vec::new(),
            vacant: Vec::new(),
            furnished: Vec::new(),
            directory,
            tray,
            gauge,
        }
    }
}

impl<W: World> Residence<W> for Mailboxes<W> {
    type Address = u32;

    fn admit(&mut self, cell: Cell<W::Actor>) -> u32 {
        if let Some(address) = self.furnished.pop() {
            let room = self.rooms[address as usize].as_mut().expect("it was kept");
            (room.id, room.to_time) = (Some(cell.id()), 0);
            self.directory.insert(cell.id(), address);
            room.mailbox.do_send(MoveIn(cell));
            room.handle_mail();
            return address;
        }
        let address = self.vacant.pop().unwrap_or_else(|| {
            self.rooms.push(None);
            self.rooms.len() as u32 - 1
        });
        let id = cell.id();
        self.directory.insert(id, address);
        let context = Context::new().into_future(Resident { cell, tray: self.tray.clone() });
        self.rooms[address as usize] = Some(Room {
            id: Some(id),
            to_time: 0,
            last_turn: Tick(0),
            mailbox: context.address(),
            context,
        });
        address
    }

    #[inline]
    fn find(&self, id: Id) -> Option<u32> {
        self.directory.get(&id).copied()
    }

    fn expect(&self, actors: impl Iterator<Item = Id>) {
        /// More would push the first out of the cache before their turn.
        const MOST: usize = 256;
        // No read waits for another, so the processor has several under way at once.
        let (mut addresses, mut count) = ([0; MOST], 0);
        for address in actors.take(MOST).filter_map(|id| self.find(id)) {
            addresses[count] = address;
            count += 1;
        }
        let rooms = addresses[..count].iter().filter_map(|&it| self.rooms[it as usize].as_ref());
        std::hint::black_box(
            rooms.filter(|room| (room.to_time > 0) ^ room.mailbox.connected()).count(),
        );
    }

    #[inline]
    fn wake(&mut self, address: u32, desk: Box<Desk<W>>) -> Box<Desk<W>> {
        let room = self.rooms[address as usize].as_mut().expect("the address is a resident's");
        let id = room.id.expect("the address is a resident's");
        let timing = self.gauge.begin_turn(id, desk.now(), room.to_time > 0);
        room.last_turn = desk.now();
        room.mailbox.do_send(Wake(desk));
        room.handle_mail();
        room.to_time = self.gauge.end_turn(id, timing).max(room.to_time.saturating_sub(1));
        self.tray.desk.take().expect("the actor has taken its turn")
    }

    fn evict(&mut self, id: Id) {
        let address = self.directory.remove(&id).expect("only a resident can end");
        let room = &mut self.rooms[address as usize];
        if self.furnished.len() < MOST_FURNISHED {
            room.iter_mut().for_each(|room| room.id = None);
            self.furnished.push(address);
        } else {
            *room = None;
            self.vacant.push(address);
        }
    }

    fn may_have_woken_since(&self, address: u32, tick: Tick) -> bool {
        self.rooms[address as usize].as_ref().is_none_or(|room| room.last_turn >= tick)
    }

    fn read<T: Send + 'static>(
        &mut self,
        address: u32,
        first: T,
        read: fn(&mut T, &Cell<W::Actor>),
    ) -> T {
        let room = self.rooms[address as usize].as_mut().expect("the address is a resident's");
        *room.read(Read(Box::new(first), read), &self.tray)
    }

    fn fold<T: Send + 'static>(
        &mut self,
        wanted: impl Fn(Id) -> bool,
        first: T,
        read: fn(&mut T, &Cell<W::Actor>),
    ) -> T {
        *self
            .rooms
            .iter_mut()
            .flatten()
            .filter(|room| room.id.is_some_and(&wanted))
            .fold(Box::new(first), |value, room| room.read(Read(value, read), &self.tray))
    }
}
