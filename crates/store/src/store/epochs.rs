//! Beginning, handing over and ending an epoch.

use super::Store;
use super::checkpoints::manifests;
use super::transaction::{HEAD, LEASE};
use super::world::swap_content;
use crate::{Access, Build, CheckpointId, Ending, Error, Manifest, Opening, ShardId, Table, View};

impl View {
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

    /// The same for shards, which may bring other content.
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
    pub(super) fn begin_epoch(
        &mut self,
        shard: ShardId,
        after: u64,
        build: &Build,
        damaged: &[CheckpointId],
        open_unsealed: bool,
    ) -> Result<Opening, Error> {
        // The lock waits out every write of the old epoch, so what is read below is final.
        let mut transaction = self.begin(Access::Exclusive)?;
        let mut view = transaction.view()?;
        let is_ours = view.lease.holder == Some(shard);
        let is_free = view.lease_holder().is_none() || view.lease.ending.is_some();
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
            (lease.epoch, lease.holder, lease.ending) = (after + 1, Some(shard), None);
            lease.build = build.clone();
            transaction.put(Table::State, LEASE, lease);
        }
        transaction.commit()?;
        // Outside the lock, since these can be large. Only this epoch can now change them,
        // and if a later one does, nothing that this one writes will count.
        let mut history = self.history()?;
        let (journal, marks) = (history.journal(checkpoint.tick)?, history.marks()?);
        Ok(Opening { view, checkpoint, journal, marks })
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

    pub(super) fn conclude(&mut self, epoch: u64, ending: &Ending) -> Result<(), Error> {
        let (mut transaction, mut view) = self.fenced(Access::Exclusive, epoch)?;
        view.head.horizon = ending.tick;
        view.lease.ending = Some(ending.clone());
        transaction.put(Table::State, HEAD, &view.head);
        transaction.put(Table::State, LEASE, &view.lease);
        transaction.commit()
    }

    /// Halting also ends the epoch, so that no shard can write any more.
    pub fn set_halted(&mut self, reason: Option<String>) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Exclusive)?;
        let mut lease = transaction.view()?.lease;
        if reason.is_some() != lease.halted.is_some() {
            (lease.epoch, lease.holder, lease.halted) = (lease.epoch + 1, None, reason);
            transaction.put(Table::State, LEASE, &lease);
        }
        transaction.commit()
    }
}
