//! Reads and writes typed rows in one transaction. Dropping the transaction rolls it back.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::world::FLUSH;
use crate::{Access, Backend, ClusterState, Error, Key, Member, Packed, Row, Select, Table, Write};

/// This key and those below are in [`Table::State`].
pub(super) const LEASE: Key = (0, 0);
pub(super) const HEAD: Key = (1, 0);
pub(super) const EVENT_RANGE: Key = (2, 0);
pub(super) const RETENTION: Key = (5, 0);
/// This row is missing until the first revocation.
pub(super) const REVOCATION_COUNT: Key = (6, 0);
/// This major and the next are in [`Table::State`], whose rows have an id as their minor.
pub(super) const MEMBERS: u64 = 3;
pub(super) const ADMIN_REQUESTS: u64 = 4;

/// All keys whose major is in a range.
pub(super) fn majors(range: RangeInclusive<u64>) -> RangeInclusive<Key> {
    (*range.start(), 0)..=(*range.end(), u64::MAX)
}

pub(super) struct Transaction<'s, 'w> {
    backend: &'s mut dyn Backend,
    access: Access,
    now_ms: u64,
    state: Vec<Row>,
    /// The writes to make at the commit. This transaction's own reads do not see them.
    pub writes: Vec<Write<'w>>,
}

impl<'s, 'w> Transaction<'s, 'w> {
    pub fn begin(backend: &'s mut dyn Backend, access: Access) -> Result<Self, Error> {
        let mut transaction =
            Transaction { backend, access, now_ms: 0, state: vec![], writes: vec![] };
        (transaction.now_ms, transaction.state) = transaction.backend.begin(access)?;
        Ok(transaction)
    }

    pub fn view(&self) -> Result<ClusterState, Error> {
        let members: Vec<Member> = self.readable_rows(MEMBERS);
        let has_lapsed = |it: &&Member| self.now_ms.abs_diff(it.seen_at_ms) >= it.lease_ms;
        Ok(ClusterState {
            now_ms: self.now_ms,
            host_now_ms: self.backend.host_clock_ms(),
            lease: self.single(LEASE)?,
            head: self.single(HEAD)?,
            event_range: self.single(EVENT_RANGE)?,
            retention: self.single(RETENTION)?,
            lapsed: members.iter().filter(has_lapsed).map(|member| member.id).collect(),
            members,
            admin_requests: self.readable_rows(ADMIN_REQUESTS),
            revocations: self.readable_rows(REVOCATION_COUNT.0).pop().unwrap_or(0),
        })
    }

    fn single<T: DeserializeOwned>(&self, key: Key) -> Result<T, Error> {
        let row = self.state.iter().find(|row| row.0 == key);
        let row =
            row.ok_or_else(|| Error::Damaged(format!("its state row {} is missing", key.0)))?;
        Packed(row.1.clone()).open()
    }

    /// Returns the state rows with this major that can be read. A later release may have written
    /// rows that mean nothing to this one.
    fn readable_rows<T: DeserializeOwned>(&self, major: u64) -> Vec<T> {
        let rows = self.state.iter().filter(|((row_major, _), _)| *row_major == major);
        rows.filter_map(|(_, value)| Packed(value.clone()).open().ok()).collect()
    }

    pub fn read(&mut self, table: Table, select: Select<'_>) -> Result<Vec<Row>, Error> {
        self.backend.read(table, select)
    }

    /// Reads rows from the key `first` on, until they hold `min_bytes` or the table ends.
    pub fn read_page(
        &mut self,
        table: Table,
        mut first: Key,
        min_bytes: usize,
    ) -> Result<Vec<Row>, Error> {
        // A row may have a hundred bytes or millions, so few are asked for until that is known.
        const MAX_ROWS_AT_ONCE: u32 = 64;
        let mut page = Vec::new();
        let mut page_bytes = 0;
        let mut limit = 2;
        loop {
            let rows = self.read(table, Select::From { first, limit })?;
            let has_ended = rows.len() < limit as usize;
            for ((major, minor), value) in rows {
                first = (major, minor + 1);
                page_bytes += value.len();
                page.push(((major, minor), value));
                if page_bytes >= min_bytes {
                    return Ok(page);
                }
            }
            if has_ended {
                return Ok(page);
            }
            limit = MAX_ROWS_AT_ONCE.min(2 * limit);
        }
    }

    pub fn size_bytes(&mut self, table: Table) -> Result<u64, Error> {
        self.backend.size_bytes(table)
    }

    pub fn get(&mut self, table: Table, (major, minor): Key) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.read(table, Select::Listed { major, minors: &[minor] })?.pop().map(|row| row.1))
    }

    /// Reads at most `limit` records, from a major on.
    pub fn records<T: DeserializeOwned>(
        &mut self,
        table: Table,
        major: u64,
        limit: u32,
    ) -> Result<Vec<T>, Error> {
        let rows = self.read(table, Select::From { first: (major, 0), limit })?;
        rows.into_iter().map(|row| Packed(row.1).open()).collect()
    }

    pub fn put<T: Serialize>(&mut self, table: Table, key: Key, record: &T) {
        self.writes.push(Write::Put(table, key, Packed::plain(record).0.into()));
    }

    pub fn delete(&mut self, table: Table, keys: RangeInclusive<Key>) {
        self.writes.push(Write::Delete(table, keys));
    }

    /// Commits the writes. A durable transaction must call this even if it finds its work done
    /// already.
    pub fn commit(mut self) -> Result<(), Error> {
        // What it found may be visible, and yet not have reached the standby. Only a commit that
        // writes waits for the standby, and that wait covers all earlier commits too.
        if self.access.is_durable() && self.writes.is_empty() {
            let now_ms = self.now_ms;
            self.put(Table::World, FLUSH, &now_ms);
        }
        self.backend.commit(&self.writes)
    }
}

impl Drop for Transaction<'_, '_> {
    fn drop(&mut self) {
        self.backend.rollback();
    }
}
