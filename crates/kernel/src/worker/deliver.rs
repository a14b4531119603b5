//! One tick: sorts what is due into inboxes, wakes each actor, routes its output.

use super::Worker;
use crate::pending::{Payload, Pending};
use crate::{ActorHost, ActorSlot, Id, MAX_EXPECTED, Panicked, Received, Tick, TurnContext, World};

/// Prefetching fewer actors than this costs more than it saves.
const MIN_EXPECTED: usize = 4;

impl<W: World, R: ActorHost<W>> Worker<W, R> {
    pub(super) fn deliver_tick(
        &mut self,
        mut context: Box<TurnContext<W>>,
    ) -> Result<Box<TurnContext<W>>, Panicked> {
        let mut list = std::mem::take(&mut self.due);
        self.calendar.take_next(&mut list);
        let seed = context.seed;
        let now = context.now;
        // Actors take their turns by id, which leaves the events in event log order.
        list.sort_unstable_by_key(|pending| pending.to);
        for inbox in list.chunk_by_mut(|a, b| a.to == b.to).filter(|inbox| inbox.len() > 1) {
            inbox.sort_unstable_by_key(|pending| pending.precedence(seed, now));
        }
        let mut due = list.drain(..);
        // The host has been told of all but this many of the items.
        let mut unannounced = due.len();
        while let Some(id) = due.as_slice().first().map(|pending| pending.to) {
            if due.len() <= unannounced && due.len() >= MIN_EXPECTED {
                let next = due.as_slice().iter().take(MAX_EXPECTED);
                let wakers = next.filter(|pending| !matches!(pending.payload, Payload::Event(_)));
                self.actor_host.expect(wakers.map(|pending| pending.to));
                unannounced = due.len().saturating_sub(MAX_EXPECTED);
            }
            let count = due.as_slice().iter().take_while(|pending| pending.to == id).count();
            context.event_log.ordinal = 0;
            let mut address = self.actor_host.find(id);
            for pending in due.by_ref().take(count) {
                self.sort_into_inbox(pending, &mut address, &mut context);
            }
            if !self.quarantines.is_empty() {
                self.hold_or_release_inbox(id, &mut context.inbox);
            }
            if let Some(address) = address.filter(|_| !context.inbox.is_empty()) {
                context = self.actor_host.wake(address, context);
                self.collect_output(id, &mut context)?;
            }
        }
        drop(due);
        self.due = list;
        Ok(context)
    }

    #[inline]
    fn sort_into_inbox(
        &mut self,
        pending: Pending<W::Protocol>,
        address: &mut Option<R::Address>,
        context: &mut TurnContext<W>,
    ) {
        let Pending { to, from, serial, payload } = pending;
        if address.is_none()
            && matches!(payload, Payload::Input(_) | Payload::Mail(_) | Payload::Returned(_))
            && let Some(actor) = W::actor_on_demand(to)
        {
            *address = Some(self.actor_host.admit(ActorSlot::on_demand(to, actor, context.now)));
        }
        let received = match (payload, address.is_some()) {
            (Payload::Spawn(spawn), _) => {
                let actor = context.world.spawn(spawn.spec);
                *address = Some(self.actor_host.admit(ActorSlot::new(to, spawn.spare_ids, actor)));
                Received::Start
            }
            (Payload::Event(event), _) => return context.event_log.record(context.now, to, *event),
            (Payload::Start, true) => Received::Start,
            (Payload::Input(input), true) => Received::Input(input),
            (Payload::Timer(timer), true) => Received::Timer(timer),
            (Payload::Mail(mail), true) => Received::Mail { from, mail },
            (Payload::Returned(mail), true) => Received::Returned { to: from, mail },
            (Payload::Start | Payload::Timer(_), false) | (Payload::Resume, _) => return,
            (Payload::Mail(mail), false) => {
                let back = Pending { to: from, from: to, serial, payload: Payload::Returned(mail) };
                return self.route(context.delivery, back);
            }
            (payload @ (Payload::Returned(_) | Payload::Input(_)), false) => {
                return self.lost.push(Pending { to, from, serial, payload });
            }
        };
        context.inbox.push(received);
    }

    #[inline]
    fn collect_output(&mut self, actor: Id, context: &mut TurnContext<W>) -> Result<(), Panicked> {
        if let Some((message, item)) = context.outbox.panic.take() {
            return Err(Panicked { actor, tick: context.now, message, item });
        }
        // Serials carry the order, so popping from the back is as good, and cheaper.
        while let Some((at, pending)) = context.outbox.posted.pop() {
            self.route(at, pending);
        }
        while let Some(pending_update) = context.outbox.pending_updates.pop() {
            self.outgoing.pending_updates.push(pending_update.clone());
            self.schedule_update(pending_update);
        }
        if !context.outbox.lost.is_empty() {
            self.lost.append(&mut context.outbox.lost);
        }
        if std::mem::take(&mut context.outbox.ended) {
            self.actor_host.evict(actor);
        }
        Ok(())
    }

    #[inline]
    fn route(&mut self, at: Tick, pending: Pending<W::Protocol>) {
        let worker = self.placement.worker_of(pending.to);
        if worker == self.me {
            self.calendar.insert(at, pending);
        } else {
            self.outgoing.earliest = self.outgoing.earliest.min(at);
            self.outgoing.mail[worker].push((at, pending));
        }
    }
}
