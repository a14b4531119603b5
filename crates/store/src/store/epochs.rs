//! Beginning, handing over and ending an epoch.

use super::Store;
use super::checkpoints::manifests;
use super::transaction::{HEAD, LEASE};
use super::world::{FORMAT, put_format, swap_content};
use crate::{
    Access, Build, Candidacy, ClusterState, Error, Manifest, Opening, RunEnding, ShardId, Table,
};

impl ClusterState {
    /// Refuses to go on from `checkpoint` if that would replay what other rules played.
    pub fn check_rules(&self, build: &Build, checkpoint: &Manifest) -> Result<(), Error> {
        let last = &self.lease.build;
        let since = if build.plays_like(last) { self.lease.rules_since } else { self.settled() };
        if checkpoint.tick >= since {
            return Ok(());
        }
        Err(Error::refused(
            format!(
                "the store is not sealed: ticks {} to {since} were played under other rules, \
                 last by orrery {} (rules {}, with {})",
                checkpoint.tick,
                last.release,
                last.rules,
                last.registry.join(", ")
            ),
            "serve it with that build and stop it with SIGTERM, which seals it; or pass \
             --open-unsealed, which keeps every command but may play those ticks differently",
        ))
    }

    /// This is like [`check_rules`](Self::check_rules), but for shards, which may also bring other
    /// content.
    pub fn check_takeover(&self, build: &Build, checkpoint: &Manifest) -> Result<(), Error> {
        self.check_rules(build, checkpoint)?;
        if build.content == self.lease.build.content || checkpoint.tick >= self.settled() {
            return Ok(());
        }
        Err(Error::refused(
            format!(
                "the store is not sealed: ticks {} to {} were played with other content",
                checkpoint.tick,
                self.settled()
            ),
            "serve it with that content and stop it with SIGTERM, which seals it; or pass \
             --open-unsealed, which keeps every command but may play those ticks differently",
        ))
    }
}

impl Store {
    pub(super) fn begin_epoch(&mut self, candidacy: &Candidacy) -> Result<Opening, Error> {
        let &Candidacy { shard, after, silent_since_ms, ref build, ref damaged, open_unsealed } =
            candidacy;
        // The lock waits out every write of the old epoch, so what is read below is final.
        let mut transaction = self.begin(Access::Exclusive)?;
        let mut view = transaction.view()?;
        let is_ours = view.lease.holder == Some(shard);
        let holder = view.members.iter().find(|member| Some(member.id) == view.lease.holder);
        let is_holder_gone = holder.is_none_or(|it| Some(it.seen_at_ms) == silent_since_ms);
        let is_free = is_holder_gone || view.lease.ending.is_some();
        let is_repeat = is_ours && view.lease.epoch == after + 1;
        let may_begin =
            view.lease.epoch == after && (is_ours || is_free) && view.lease.halted.is_none();
        if !is_repeat && !may_begin {
            return Err(Error::Fenced);
        }
        let sound = manifests(&mut transaction)?.into_iter().rfind(|it| !damaged.contains(&it.id));
        let checkpoint = sound.ok_or_else(|| Error::Damaged("no checkpoint can be read".into()))?;
        if !is_repeat {
            if !open_unsealed {
                view.check_takeover(build, &checkpoint)?;
            }
            let brings_content = build.content != view.lease.build.content;
            if brings_content {
                swap_content(&mut transaction, view.lease.build.content, build.content)?;
            }
            if brings_content || !build.plays_like(&view.lease.build) {
                view.lease.rules_since = view.settled();
            }
            let lease = &mut view.lease;
            lease.epoch = after + 1;
            lease.holder = Some(shard);
            lease.ending = None;
            lease.build = build.clone();
            transaction.put(Table::State, LEASE, lease);
            // From here on the store may hold what an older release cannot read.
            transaction.writes.push(put_format(FORMAT));
        }
        transaction.commit()?;
        // The journal and the cursors are read outside the lock, since they can be large. Only this
        // epoch can now change them, and if a later one does, nothing that this epoch writes will
        // count.
        let mut history = self.history()?;
        let journal = history.journal(checkpoint.tick)?;
        let cursors = history.cursors()?;
        Ok(Opening { view, checkpoint, journal, cursors })
    }

    pub(super) fn pass_lease(
        &mut self,
        epoch: u64,
        from: ShardId,
        to: ShardId,
    ) -> Result<(), Error> {
        let (mut transaction, mut view) = self.fenced(Access::Exclusive, epoch)?;
        if view.lease.holder == Some(from) {
            view.lease.holder = Some(to);
            transaction.put(Table::State, LEASE, &view.lease);
        }
        transaction.commit()
    }

    pub(super) fn conclude(&mut self, epoch: u64, ending: &RunEnding) -> Result<(), Error> {
        let (mut transaction, mut view) = self.fenced(Access::Exclusive, epoch)?;
        view.head.horizon = ending.tick;
        view.lease.ending = Some(ending.clone());
        transaction.put(Table::State, HEAD, &view.head);
        transaction.put(Table::State, LEASE, &view.lease);
        transaction.commit()
    }

    /// Halts the world. That also ends the epoch, so that no shard can write any more.
    pub(super) fn halt(&mut self, reason: &str, lost_epoch: Option<u64>) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Exclusive)?;
        let ClusterState { mut lease, event_range, now_ms, .. } = transaction.view()?;
        if lease.halted.is_none() {
            lease.epoch += 1;
            lease.holder = None;
            lease.halted = Some(reason.to_owned());
            if lost_epoch.is_some() {
                lease.timeline.fork(event_range.until, now_ms);
            }
        }
        // No epoch's number is used twice, or a write from the lost one could pass its fence.
        lease.epoch = lease.epoch.max(lost_epoch.map_or(0, |lost| lost + 1));
        transaction.put(Table::State, LEASE, &lease);
        transaction.commit()
    }

    pub fn lift_halt(&mut self) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Exclusive)?;
        let mut lease = transaction.view()?.lease;
        if lease.halted.take().is_some() {
            lease.epoch += 1;
            transaction.put(Table::State, LEASE, &lease);
        }
        transaction.commit()
    }
}
