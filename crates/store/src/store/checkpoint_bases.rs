//! Decides which earlier checkpoint a new one is written against.
//!
//! A **base** is a checkpoint that is stored whole. Later checkpoints store only their **deltas**
//! from it. They take turns between two bases, so that the newest two have no row in common.

use std::collections::BTreeSet;

use super::transaction::Transaction;
use crate::{CheckpointId, Error, Key, Manifest, Packed, SHARED_PART, Table};

/// How far a checkpoint's id may be above that of its base. Deltas grow as their base ages, so a
/// base is replaced now and then. An epoch's ids are far above those of the one before, so a
/// recovery from damage starts on new bases.
const MAX_BASE_AGE: u64 = 16;

/// The key of the row that names a checkpoint's base, beside its parts.
pub(super) fn base_key(id: CheckpointId) -> Key {
    (id, SHARED_PART as u64 + 1)
}

/// The base for the checkpoint `id`, which follows those that are `committed`. Returns `None` if it
/// must be stored whole. Once parts have been written against a base, it stays the checkpoint's,
/// even if a manifest is damaged meanwhile.
pub(super) fn base_for(
    id: CheckpointId,
    committed: &[Manifest],
    transaction: &mut Transaction<'_, '_>,
) -> Result<Option<CheckpointId>, Error> {
    let written = transaction.get(Table::Parts, base_key(id))?;
    Ok(written.and_then(|row| Packed(row).open().ok()).or_else(|| next_base(id, committed)))
}

fn next_base(id: CheckpointId, committed: &[Manifest]) -> Option<CheckpointId> {
    let [.., second_newest, newest] = committed else { return None };
    let [base, in_use] = [second_newest, newest].map(|it| it.base.unwrap_or(it.id));
    (base != in_use && id - base <= MAX_BASE_AGE).then_some(base)
}

/// The checkpoints whose parts are needed to read these.
pub(super) fn with_bases<'m>(
    manifests: impl IntoIterator<Item = &'m Manifest>,
) -> BTreeSet<CheckpointId> {
    manifests.into_iter().flat_map(|it| it.base.into_iter().chain([it.id])).collect()
}
