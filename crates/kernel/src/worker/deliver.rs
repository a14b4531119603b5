//! One tick: sorts what is due into inboxes, wakes each actor, routes its output.

use super::Worker;
use crate::pending::{Pending, What};
use crate::{Cell, Desk, Id, Panicked, Received, Residence, Tick, World};

impl<W: World, R: Residence<W>> Worker<W, R> {
    pub(super) fn deliver_tick(
        &mut self,
        mut desk: Box<Desk<W>>,
    ) -> Result<Box<Desk<W>>, Panicked> {
        let mut list = std::mem::take(&mut self.due);
        self.calendar.take_next(&mut list);
        let (seed, now) = (desk.seed, desk.now);
        // Actors take their turns by id, which leaves the events in chronology order.
        list.sort_unstable_by_key(|pending| pending.to);
        for inbox in list.chunk_by_mut(|a, b| a.to == b.to).filter(|inbox| inbox.len() > 1) {
            inbox.sort_unstable_by_key(|pending| pending.precedence(seed, now));
        }
        if list.len() > 3 {
            let wakers = list.iter().filter(|pending| !matches!(pending.what, What::Event(_)));
            self.residence.expect(wakers.map(|pending| pending.to));
        }
        let mut due = list.drain(..);
        while let Some(id) = due.as_slice().first().map(|pending| pending.to) {
            let count = due.as_slice().iter().take_while(|pending| pending.to == id).count();
            desk.chronicle.ordinal = 0;
            let mut address = self.residence.find(id);
            for pending in due.by_ref().take(count) {
                self.sort_into_inbox(pending, &mut address, &mut desk);
            }
            if !self.quarantines.is_empty() {
                self.screen(id, &mut desk.inbox);
            }
            if let Some(address) = address.filter(|_| !desk.inbox.is_empty()) {
                desk = self.residence.wake(address, desk);
                self.collect_output(id, &mut desk)?;
            }
        }
        drop(due);
        self.due = list;
        Ok(desk)
    }

    #[inline]
    fn sort_into_inbox(
        &mut self,
        pending: Pending<W::Protocol>,
        address: &mut Option<R::Address>,
        desk: &mut Desk<W>,
    ) {
        let Pending { to, from, serial, what } = pending;
        if address.is_none()
            && matches!(what, What::Input(_) | What::Mail(_) | What::Returned(_))
            && let Some(actor) = W::actor_on_demand(to)
        {
            *address = Some(self.residence.admit(Cell::new(to, 0, actor)));
        }
        let received = match (what, address.is_some()) {
            (What::Spawn(spawn), _) => {
                let actor = desk.world.hatch(spawn.charter);
                *address = Some(self.residence.admit(Cell::new(to, spawn.spare_ids, actor)));
                Received::Start
            }
            (What::Event(event), _) => return desk.chronicle.record(desk.now, to, *event),
            (What::Start, true) => Received::Start,
            (What::Input(input), true) => Received::Input(input),
            (What::Timer(timer), true) => Received::Timer(timer),
            (What::Mail(mail), true) => Received::Mail { from, mail },
            (What::Returned(mail), true) => Received::Returned { to: from, mail },
            (What::Start | What::Timer(_), false) | (What::Resume, _) => return,
            (What::Mail(mail), false) => {
                let back = Pending { to: from, from: to, serial, what: What::Returned(mail) };
                return self.route(desk.now.after(desk.tempo.mail_delay_ticks), back);
            }
            (what @ (What::Returned(_) | What::Input(_)), false) => {
                return self.lost.push(Pending { to, from, serial, what });
            }
        };
        desk.inbox.push(received);
    }

    #[inline]
    fn collect_output(&mut self, actor: Id, desk: &mut Desk<W>) -> Result<(), Panicked> {
        if let Some((message, item)) = desk.outbox.panic.take() {
            return Err(Panicked { actor, tick: desk.now, message, item });
        }
        // Serials carry the order, so popping from the back is as good, and cheaper.
        while let Some((at, pending)) = desk.outbox.posted.pop() {
            self.route(at, pending);
        }
        while let Some(announcement) = desk.outbox.announcements.pop() {
            self.outgoing.announcements.push(announcement.clone());
            self.expect(announcement);
        }
        if std::mem::take(&mut desk.outbox.ended) {
            self.residence.evict(actor);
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
