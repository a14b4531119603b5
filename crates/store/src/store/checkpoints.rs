//! Making checkpoints count, and pruning what they outdate.

use std::ops::RangeInclusive;

use orrery_kernel::Tick;

use super::Store;
use super::transaction::{CHRONICLED, RETENTION, Transaction, majors};
use crate::{Access, CheckpointId, Error, Manifest, Packed, Retention, Select, Table};

/// Retained history is thinned to about this many checkpoints.
const RETAINED: u64 = 8;

/// Oldest first. One that is damaged itself is left out.
pub(super) fn manifests(transaction: &mut Transaction<'_, '_>) -> Result<Vec<Manifest>, Error> {
    let rows =
        transaction.read(Table::Checkpoints, Select::From { first: (0, 0), limit: u32::MAX })?;
    Ok(rows.into_iter().filter_map(|row| Packed(row.1).open().ok()).collect())
}

impl Store {
    /// It applies from the next checkpoint on, whichever shard takes that.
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
        let before = Vec::from_iter(all.iter().map(|it| it.id));
        all.retain(|older| !damaged.contains(&older.id));
        all.push(newest.clone());
        let kept = retained(&all, retention.history, view.lease.rules_since);

        // Whatever lies between the kept ones goes, parts of unfinished checkpoints included.
        let firsts = [0].into_iter().chain(kept.iter().map(|it| it.id + 1));
        let gaps = firsts.zip(&kept).filter(|(first, next)| *first < next.id);
        let gaps = Vec::from_iter(gaps.map(|(first, next)| first..=next.id - 1));
        for gap in gaps.iter() {
            transaction.delete(Table::Checkpoints, majors(gap.clone()));
        }
        transaction.put(Table::Checkpoints, (newest.id, 0), newest);
        if let Some(last_unneeded) = kept[0].tick.0.checked_sub(1) {
            transaction.delete(Table::Journal, majors(0..=last_unneeded));
        }
        if let Some(cut) = retention.events.and_then(|ticks| newest.tick.0.checked_sub(ticks)) {
            transaction.delete(Table::EventLog, majors(0..=cut));
            view.event_range.from = view.event_range.from.max(Tick(cut));
            transaction.put(Table::State, CHRONICLED, &view.event_range);
        }
        transaction.commit()?;

        // Rows on a damaged page cannot be deleted. They must not keep the others, or stop the world.
        if !self.delete_parts(&gaps)? {
            for id in before.into_iter().filter(|id| gaps.iter().any(|gap| gap.contains(id))) {
                self.delete_parts(&[id..=id])?;
            }
        }
        Ok(())
    }

    /// False if damage prevents it.
    fn delete_parts(
        &mut self,
        checkpoints: &[RangeInclusive<CheckpointId>],
    ) -> Result<bool, Error> {
        let mut transaction = self.begin(Access::Casual)?;
        for ids in checkpoints.iter() {
            transaction.delete(Table::Parts, majors(ids.clone()));
        }
        match transaction.commit() {
            Err(Error::Damaged(_)) => Ok(false),
            result => result.map(|()| true),
        }
    }
}

/// The newest two, and enough others to reach back `history` ticks. Oldest first.
/// An upgrade's `seal` is among them, since no earlier one leads to the ticks after it.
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
