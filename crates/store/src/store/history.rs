//! Reading a world's past, at one moment, even while it runs.

use orrery_kernel::Tick;

use super::Store;
use super::checkpoints::manifests;
use super::transaction::Transaction;
use crate::{
    Access, Block, CheckpointId, Entry, Error, Manifest, Mark, Packed, Select, Table, View,
};

/// One snapshot of the store.
pub struct History<'s>(pub(super) Transaction<'s, 'static>);

impl Store {
    pub fn history(&mut self) -> Result<History<'_>, Error> {
        self.begin(Access::Read).map(History)
    }
}

impl History<'_> {
    pub fn view(&self) -> Result<View, Error> {
        self.0.view()
    }

    /// Oldest first.
    pub fn checkpoints(&mut self) -> Result<Vec<Manifest>, Error> {
        manifests(&mut self.0)
    }

    pub fn newest_checkpoint(&mut self) -> Result<Manifest, Error> {
        self.checkpoints()?.pop().ok_or_else(|| Error::Damaged("it has no checkpoint".into()))
    }

    /// In the order asked for. Their checksums are checked when they are opened.
    pub fn parts(
        &mut self,
        checkpoint: CheckpointId,
        indices: &[usize],
    ) -> Result<Vec<Packed>, Error> {
        let minors: Vec<_> = indices.iter().map(|&index| index as u64).collect();
        let mut rows =
            self.0.read(Table::Parts, Select::Listed { major: checkpoint, minors: &minors })?;
        let take = |minor: &u64| match rows.binary_search_by_key(minor, |row| row.0.1) {
            Ok(place) => Ok(Packed(std::mem::take(&mut rows[place].1))),
            Err(_) => Err(Error::Damaged(format!("part {minor} is missing"))),
        };
        minors.iter().map(take).collect()
    }

    /// By tick and position.
    pub fn journal(&mut self, from: Tick) -> Result<Vec<Entry>, Error> {
        self.0.records(Table::Journal, from.0, u32::MAX)
    }

    pub fn marks(&mut self) -> Result<Vec<Mark>, Error> {
        self.0.records(Table::Marks, 0, u32::MAX)
    }

    /// The next few blocks that have events at or after `from`. None at the end.
    pub fn blocks(&mut self, from: Tick) -> Result<Vec<Block>, Error> {
        self.0.records(Table::Chronology, from.after(1).0.min(i64::MAX as u64), 16)
    }
}
