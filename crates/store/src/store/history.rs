//! Reading a world's past, at one moment, even while it runs.

use orrery_kernel::Tick;

use super::Store;
use super::checkpoints::manifests;
use super::transaction::Transaction;
use crate::{
    Access, Block, ClientCursor, ClusterState, Error, JournalEntry, Manifest, Packed, Table,
};

/// About how much of the event log is read at once.
const PAGE_BYTES: usize = 32 << 10;

/// One snapshot of the store.
pub struct StoreHistory<'s>(pub(super) Transaction<'s, 'static>);

impl Store {
    pub fn history(&mut self) -> Result<StoreHistory<'_>, Error> {
        self.begin(Access::Read).map(StoreHistory)
    }
}

impl StoreHistory<'_> {
    pub fn view(&self) -> Result<ClusterState, Error> {
        self.0.view()
    }

    /// Returns the manifests of the checkpoints, oldest first.
    pub fn checkpoints(&mut self) -> Result<Vec<Manifest>, Error> {
        manifests(&mut self.0)
    }

    pub fn newest_checkpoint(&mut self) -> Result<Manifest, Error> {
        self.checkpoints()?.pop().ok_or_else(|| Error::Damaged("it has no checkpoint".into()))
    }

    /// Returns the journal's entries from the tick `from` on, sorted by tick and position.
    pub fn journal(&mut self, from: Tick) -> Result<Vec<JournalEntry>, Error> {
        self.0.records(Table::Journal, from.0, u32::MAX)
    }

    pub fn cursors(&mut self) -> Result<Vec<ClientCursor>, Error> {
        self.0.records(Table::Cursors, 0, u32::MAX)
    }

    /// Returns the next few blocks that have events at or after `from`, cut to begin no earlier.
    /// The list is empty at the end of the event log.
    pub fn blocks(&mut self, from: Tick) -> Result<Vec<Block>, Error> {
        let first = (from.after(1).0.min(i64::MAX as u64), 0);
        let rows = self.0.read_page(Table::EventLog, first, PAGE_BYTES)?;
        let open = |(_, value)| Packed(value).open().map(|block: Block| block.starting_at(from));
        rows.into_iter().map(open).collect()
    }

    pub fn event_log_bytes(&mut self) -> Result<u64, Error> {
        self.0.size_bytes(Table::EventLog)
    }
}
