//! While this shard holds the lease: feeds the conductor, and acts on how its work ends.

use orrery_store::{Member, Request, StaleRows, View};

use super::Node;
use crate::conductor::{Conductor, Fate};
use crate::effects::Errand;
use crate::message::Said;
use crate::{End, Notice};

impl Node {
    pub(super) fn oversee(&mut self, view: &View, stale: StaleRows) {
        let members = stale.members.into_iter().map(Request::Leave);
        for request in members.chain(stale.petitions.into_iter().map(Request::Withdraw)) {
            self.effects.store(self.epoch, Errand::Sweep, request);
        }
        let conductor = self.conductor.as_ref().expect("it holds the lease");
        for shard in conductor.needed_shards() {
            if view.live_member(shard).is_none() {
                return self.give_up(format!("shard {shard} is gone"));
            }
            if view
                .members
                .iter()
                .any(|member| member.id == shard && member.broken_epoch == self.epoch)
            {
                return self.give_up(format!("shard {shard} has stopped"));
            }
        }
        let me = self.me.clone();
        let others =
            view.live_members().filter(|member| member.id != me.id && member.build == me.build);
        let members: Vec<&Member> = others.chain([&me]).collect();
        self.with_conductor(self.epoch, |conductor, podium| {
            conductor.see_members(&members, me.id);
            conductor.see_petitions(&view.petitions, podium);
        });
    }

    pub(super) fn take_baton(&mut self, conductor: Box<Conductor>) {
        if conductor.epoch() == self.epoch && self.crew.is_some() {
            self.effects.info(format!("shard {} takes over the lease", self.me.id));
            self.conductor = Some(conductor);
            self.check_links();
            self.pulse.hurry();
        }
    }

    pub(super) fn conduct(&mut self) {
        let epoch = self.epoch;
        self.with_conductor(epoch, |conductor, podium| conductor.conduct(podium));
        let Some(conductor) = &mut self.conductor else { return };
        self.pulse.note_durable(conductor.durable());
        let Some(fate) = conductor.fate.take() else { return };
        match fate {
            Fate::Quarantined => self.abandon_epoch(),
            Fate::Damaged { checkpoint, cause } => {
                self.effects.warn(format!(
                    "a checkpoint cannot be used, so the one before it will be: {cause}"
                ));
                self.effects.notice(Notice::FalseStart { epoch });
                self.damaged.push(checkpoint);
                self.abandon_epoch();
            }
            Fate::Fatal(case, _) if self.settings.replay_budget.is_none() => {
                self.end(End::Failed(case.into()))
            }
            Fate::Fatal(case, why) => self.halt(format!("{case}, and {why}"), None),
            Fate::Concluded(ending) => {
                for &peer in &self.me.linked {
                    self.effects.send(peer, Said::Concluded { epoch, ending: ending.clone() });
                }
                self.concluded(ending);
            }
            Fate::PassedTo(heir) => {
                conductor.forget_waiting_petitions();
                self.effects
                    .send(heir, Said::Baton(self.conductor.take().expect("it is conducting")));
            }
        }
    }
}
