//! Quarantine and release. Every worker is told of each between the same two rounds.

use super::Worker;
use crate::pending::{Payload, Pending};
use crate::{ActorHost, Id, Panicked, Quarantine, Received, World};

impl<W: World, R: ActorHost<W>> Worker<W, R> {
    /// Puts an actor in quarantine. From the tick reached, that actor takes no turn.
    pub fn quarantine(&mut self, case: Panicked) {
        if self.placement.worker_of(case.actor) == self.me {
            let held = self.quarantines.remove(&case.actor).map_or(vec![], |earlier| earlier.held);
            self.quarantines.insert(case.actor, Quarantine { case, held, released: false });
        }
    }

    /// Releases an actor from quarantine. At the tick reached, the actor gets all that was held, in
    /// order. With `drop_message`, the item that it panicked on goes to lost property instead.
    pub fn release(&mut self, actor: Id, drop_message: bool) {
        // What was held may include commands.
        self.expect_input(self.reached);
        let Some(quarantine) = self.quarantines.get_mut(&actor).filter(|it| !it.released) else {
            return;
        };
        quarantine.released = true;
        let addressed = |from, payload| Pending { to: actor, from, serial: 0, payload };
        self.calendar.insert(self.reached, addressed(actor, Payload::Resume));
        if drop_message && quarantine.case.item < quarantine.held.len() {
            self.lost.push(match quarantine.held.remove(quarantine.case.item) {
                Received::Start => addressed(actor, Payload::Start),
                Received::Input(input) => addressed(actor, Payload::Input(input)),
                Received::Timer(timer) => addressed(actor, Payload::Timer(timer)),
                Received::Mail { from, mail } => addressed(from, Payload::Mail(mail)),
                Received::Returned { to, mail } => addressed(to, Payload::Returned(mail)),
            });
        }
    }

    /// The panic of each actor in quarantine on this worker, with the number of items held for that
    /// actor.
    pub fn quarantined(&self) -> Vec<(Panicked, usize)> {
        self.quarantines.values().map(|it| (it.case.clone(), it.held.len())).collect()
    }

    /// Empties the inbox of an actor in quarantine, and fills the inbox of one that has just been
    /// released.
    #[cold]
    pub(super) fn hold_or_release_inbox(
        &mut self,
        actor: Id,
        inbox: &mut Vec<Received<W::Protocol>>,
    ) {
        let Some(quarantine) = self.quarantines.get_mut(&actor) else { return };
        quarantine.held.append(inbox);
        if quarantine.released {
            inbox.append(&mut quarantine.held);
            self.quarantines.remove(&actor);
        }
    }
}
