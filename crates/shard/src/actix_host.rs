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
use orrery_kernel::{ActorHost, ActorSlot, Id, MAX_EXPECTED, Tick, TurnContext, World};
use rustc_hash::FxHashMap;

use crate::instrument::turn_meter::TurnMeter;

/// At most this many empty mailboxes are kept for reuse.
const MAX_POOLED_MAILBOXES: usize = 64;

/// Where an actor leaves what it was handed, for the worker to take back. This is cheaper than a
/// reply channel for each message.
struct ReplySlot<W: World> {
    turn_context: std::cell::Cell<Option<Box<TurnContext<W>>>>,
    reading: std::cell::Cell<Option<Box<dyn Any>>>,
}

struct HostedActor<W: World> {
    slot: ActorSlot<W::Actor>,
    reply_slot: Rc<ReplySlot<W>>,
}

// The state is never pinned in place; actix only asks for the marker.
impl<W: World> Unpin for HostedActor<W> {}

impl<W: World> Actor for HostedActor<W> {
    type Context = Context<Self>;
}

/// Tells an actor to take its turn. The context holds the tick's sorted inbox.
struct Wake<W: World>(Box<TurnContext<W>>);

impl<W: World> Message for Wake<W> {
    type Result = ();
}

impl<W: World> Handler<Wake<W>> for HostedActor<W> {
    type Result = ();

    fn handle(&mut self, Wake(mut turn_context): Wake<W>, _: &mut Context<Self>) {
        turn_context.run_turn(&mut self.slot);
        self.reply_slot.turn_context.set(Some(turn_context));
    }
}

/// Gives the mailbox of an actor that has ended to a new one.
struct ReplaceActor<W: World>(ActorSlot<W::Actor>);

impl<W: World> Message for ReplaceActor<W> {
    type Result = ();
}

impl<W: World> Handler<ReplaceActor<W>> for HostedActor<W> {
    type Result = ();

    fn handle(&mut self, ReplaceActor(slot): ReplaceActor<W>, _: &mut Context<Self>) {
        self.slot = slot;
    }
}

/// Reads an actor's state into a value.
struct Read<W: World, T>(Box<T>, fn(&mut T, &ActorSlot<W::Actor>));

impl<W: World, T> Message for Read<W, T> {
    type Result = ();
}

impl<W: World, T: 'static> Handler<Read<W, T>> for HostedActor<W> {
    type Result = ();

    fn handle(&mut self, Read(mut value, read): Read<W, T>, _: &mut Context<Self>) {
        read(&mut value, &self.slot);
        self.reply_slot.reading.set(Some(value));
    }
}

struct Mailbox<W: World> {
    /// The id of the actor that uses the mailbox, or `None` while the mailbox is in the pool.
    id: Option<Id>,
    /// How many of the actor's next turns are timed, because one of its turns was slow.
    turns_to_time: u8,
    last_turn: Tick,
    addr: Addr<HostedActor<W>>,
    context: ContextFut<HostedActor<W>, Context<HostedActor<W>>>,
}

impl<W: World> Mailbox<W> {
    #[inline]
    fn handle_mail(&mut self) {
        let state = Pin::new(&mut self.context).poll(&mut task::Context::from_waker(Waker::noop()));
        assert!(state.is_pending(), "an actor runs until it is evicted");
    }

    fn read<T: Send + 'static>(&mut self, read: Read<W, T>, reply_slot: &ReplySlot<W>) -> Box<T> {
        self.addr.do_send(read);
        self.handle_mail();
        let value = reply_slot.reading.take().and_then(|value| value.downcast().ok());
        value.expect("the actor has handed the value back")
    }
}

/// Holds one worker's actors. An actor's address is its index in `mailboxes`.
pub(crate) struct ActixHost<W: World> {
    mailboxes: Vec<Option<Mailbox<W>>>,
    /// The addresses that have no mailbox.
    vacant: Vec<u32>,
    /// The addresses that have a mailbox but no actor. Reusing one saves making a mailbox for each
    /// journey.
    pooled: Vec<u32>,
    directory: FxHashMap<Id, u32>,
    reply_slot: Rc<ReplySlot<W>>,
    meter: Rc<TurnMeter>,
}

impl<W: World> ActixHost<W> {
    pub fn new(meter: Rc<TurnMeter>) -> Self {
        let reply_slot = Rc::new(ReplySlot { turn_context: None.into(), reading: None.into() });
        ActixHost {
            mailboxes: Vec::new(),
            vacant: Vec::new(),
            pooled: Vec::new(),
            directory: FxHashMap::default(),
            reply_slot,
            meter,
        }
    }
}

impl<W: World> ActorHost<W> for ActixHost<W> {
    type Address = u32;

    fn admit(&mut self, slot: ActorSlot<W::Actor>) -> u32 {
        if let Some(address) = self.pooled.pop() {
            let mailbox = self.mailboxes[address as usize].as_mut().expect("it was kept");
            mailbox.id = Some(slot.id());
            mailbox.turns_to_time = 0;
            self.directory.insert(slot.id(), address);
            mailbox.addr.do_send(ReplaceActor(slot));
            mailbox.handle_mail();
            return address;
        }
        let address = self.vacant.pop().unwrap_or_else(|| {
            self.mailboxes.push(None);
            self.mailboxes.len() as u32 - 1
        });
        let id = slot.id();
        self.directory.insert(id, address);
        let context =
            Context::new().into_future(HostedActor { slot, reply_slot: self.reply_slot.clone() });
        self.mailboxes[address as usize] = Some(Mailbox {
            id: Some(id),
            turns_to_time: 0,
            last_turn: Tick(0),
            addr: context.address(),
            context,
        });
        address
    }

    #[inline]
    fn find(&self, id: Id) -> Option<u32> {
        self.directory.get(&id).copied()
    }

    fn expect(&self, actors: impl Iterator<Item = Id>) {
        // No read waits for another, so the processor has several under way at once.
        let mut addresses = [0; MAX_EXPECTED];
        let mut count = 0;
        for address in actors.filter_map(|id| self.find(id)) {
            addresses[count] = address;
            count += 1;
        }
        let mailboxes =
            addresses[..count].iter().filter_map(|&it| self.mailboxes[it as usize].as_ref());
        std::hint::black_box(
            mailboxes
                .filter(|mailbox| (mailbox.turns_to_time > 0) ^ mailbox.addr.connected())
                .count(),
        );
    }

    #[inline]
    fn wake(&mut self, address: u32, turn_context: Box<TurnContext<W>>) -> Box<TurnContext<W>> {
        let mailbox =
            self.mailboxes[address as usize].as_mut().expect("an actor lives at the address");
        let id = mailbox.id.expect("an actor lives at the address");
        let timing = self.meter.begin_turn(id, turn_context.now(), mailbox.turns_to_time > 0);
        mailbox.last_turn = turn_context.now();
        mailbox.addr.do_send(Wake(turn_context));
        mailbox.handle_mail();
        mailbox.turns_to_time =
            self.meter.end_turn(id, timing).max(mailbox.turns_to_time.saturating_sub(1));
        self.reply_slot.turn_context.take().expect("the actor has taken its turn")
    }

    fn evict(&mut self, id: Id) {
        let address = self.directory.remove(&id).expect("only a hosted actor can end");
        let mailbox = &mut self.mailboxes[address as usize];
        if self.pooled.len() < MAX_POOLED_MAILBOXES {
            if let Some(mailbox) = mailbox {
                mailbox.id = None;
            }
            self.pooled.push(address);
        } else {
            *mailbox = None;
            self.vacant.push(address);
        }
    }

    fn may_have_woken_since(&self, address: u32, tick: Tick) -> bool {
        self.mailboxes[address as usize].as_ref().is_none_or(|mailbox| mailbox.last_turn >= tick)
    }

    fn read<T: Send + 'static>(
        &mut self,
        address: u32,
        first: T,
        read: fn(&mut T, &ActorSlot<W::Actor>),
    ) -> T {
        let mailbox =
            self.mailboxes[address as usize].as_mut().expect("an actor lives at the address");
        *mailbox.read(Read(Box::new(first), read), &self.reply_slot)
    }

    fn fold<T: Send + 'static>(
        &mut self,
        wanted: impl Fn(Id) -> bool,
        first: T,
        read: fn(&mut T, &ActorSlot<W::Actor>),
    ) -> T {
        *self
            .mailboxes
            .iter_mut()
            .flatten()
            .filter(|mailbox| mailbox.id.is_some_and(&wanted))
            .fold(Box::new(first), |value, mailbox| {
                mailbox.read(Read(value, read), &self.reply_slot)
            })
    }
}
