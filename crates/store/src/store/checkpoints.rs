//! Commits checkpoints, and prunes what they outdate.

use std::ops::RangeInclusive;

use orrery_kernel::Tick;

use super::Store;
use super::checkpoint_bases::{base_for, with_bases};
use super::transaction::{EVENT_RANGE, RETENTION, Transaction, majors};
use crate::{Access, CheckpointId, Error, Manifest, Packed, Retention, Select, Table};

/// Retained history is thinned to about this many checkpoints.
const RETAINED: u64 = 8;

/// Returns the manifests of the checkpoints, oldest first. A manifest that is damaged is left out.
pub(super) fn manifests(transaction: &mut Transaction<'_, '_>) -> Result<Vec<Manifest>, Error> {
    let rows =
        transaction.read(Table::Checkpoints, Select::From { first: (0, 0), limit: u32::MAX })?;
    Ok(rows.into_iter().filter_map(|row| Packed(row.1).open().ok()).collect())
}

impl Store {
    /// Sets the retention, which applies from the next checkpoint on, whichever shard takes that.
    pub fn set_retention(&mut self, retention: Retention) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Ordered(Table::State))?;
        transaction.put(Table::State, RETENTION, &retention);
        transaction.commit()
    }

    pub(super) fn commit_checkpoint(
        &mut self,
        epoch: u64,
        newest: &Manifest,
        damaged: &[CheckpointId],
    ) -> Result<(), Error> {
        let (mut transaction, mut view) = self.fenced(Access::Ordered(Table::EventLog), epoch)?;
        let mut all = manifests(&mut transaction)?;
        if all.last().is_some_and(|last| last.id >= newest.id) {
            return transaction.commit();
        }
        if view.event_range.until < newest.tick {
            return Err(Error::WentBackwards("events before a checkpoint are missing".into()));
        }
        let retention = view.retention;
        let base = base_for(newest.id, &all, &mut transaction)?;
        let newest = &Manifest { base, ..newest.clone() };
        let before = with_bases(&all);
        all.retain(|older| !damaged.contains(&older.id));
        all.push(newest.clone());
        let kept = retained(&all, retention.history, view.lease.rules_since);

        for gap in gaps_between(kept.iter().map(|it| it.id)) {
            transaction.delete(Table::Checkpoints, majors(gap));
        }
        transaction.put(Table::Checkpoints, (newest.id, 0), newest);
        if let Some(last_unneeded) = kept[0].tick.0.checked_sub(1) {
            transaction.delete(Table::Journal, majors(0..=last_unneeded));
        }
        if let Some(cut) = retention.events.and_then(|ticks| newest.tick.0.checked_sub(ticks)) {
            transaction.delete(Table::EventLog, majors(0..=cut));
            view.event_range.from = view.event_range.from.max(Tick(cut));
            transaction.put(Table::State, EVENT_RANGE, &view.event_range);
        }
        transaction.commit()?;

        // This also deletes the parts of checkpoints that were never finished.
        let gaps = gaps_between(with_bases(kept));
        // Rows on a damaged page cannot be deleted. They must not keep the other rows from being
        // deleted, or stop the world.
        if !self.delete_parts(&gaps)? {
            for id in before.into_iter().filter(|id| gaps.iter().any(|gap| gap.contains(id))) {
                self.delete_parts(&[id..=id])?;
            }
        }
        Ok(())
    }

    /// Deletes the parts of these checkpoints. Returns false if damage prevents that.
    fn delete_parts(
        &mut self,
        checkpoints: &[RangeInclusive<CheckpointId>],
    ) -> Result<bool, Error> {
        let mut transaction = self.begin(Access::Casual)?;
        for ids in checkpoints {
            transaction.delete(Table::Parts, majors(ids.clone()));
        }
        match transaction.commit() {
            Err(Error::Damaged(_)) => Ok(false),
            result => result.map(|()| true),
        }
    }
}

/// The ids below the last of `kept` that are not among them. `kept` must be in ascending order.
fn gaps_between(kept: impl IntoIterator<Item = CheckpointId>) -> Vec<RangeInclusive<CheckpointId>> {
    let mut gaps = Vec::new();
    let mut first = 0;
    for id in kept {
        if first < id {
            gaps.push(first..=id - 1);
        }
        first = id + 1;
    }
    gaps
}

/// Returns the checkpoints to keep, oldest first: the newest two, and enough others to reach back
/// `history` ticks. An upgrade's `seal` is among them, since no earlier checkpoint leads to the
/// ticks after it.
fn retained(all: &[Manifest], history: u64, seal: Tick) -> Vec<&Manifest> {
    let (older, last_two) = all.split_at(all.len().saturating_sub(2));
    let reach = all[all.len() - 1].tick.0.saturating_sub(history);
    let first = all.iter().rposition(|manifest| manifest.tick.0 <= reach).unwrap_or(0);
    let mut kept: Vec<&Manifest> = Vec::new();
    for manifest in older.iter().skip(first) {
        let is_due = |last: &&Manifest| {
            manifest.tick >= last.tick.after(history / RETAINED)
                || (last.tick < seal && seal <= manifest.tick)
        };
        if kept.last().is_none_or(is_due) {
            kept.push(manifest);
        }
    }
    kept.extend(last_two);
    kept
}
