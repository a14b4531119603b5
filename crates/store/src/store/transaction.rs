//! Typed rows in one transaction. Dropping it rolls it back.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Access, Backend, Error, Key, Packed, Row, Select, Table, View, Write};

/// Keys in [`Table::State`].
pub(super) const LEASE: Key = (0, 0);
pub(super) const HEAD: Key = (1, 0);
pub(super) const CHRONICLED: Key = (2, 0);
pub(super) const RETENTION: Key = (5, 0);
/// Majors there, with an id for the minor.
pub(super) const MEMBERS: u64 = 3;
pub(super) const PETITIONS: u64 = 4;

/// All keys whose major is in a range.
pub(super) fn majors(range: RangeInclusive<u64>) -> RangeInclusive<Key> {
    (*range.start(), 0)..=(*range.end(), u64::MAX)
}

pub(super) struct Transaction<'s, 'w> {
    backend: &'s mut dyn Backend,
    pub now_ms: u64,
    state: Vec<Row>,
    /// Not seen by this transaction's reads.
    pub writes: Vec<Write<'w>>,
}

impl<'s, 'w> Transaction<'s, 'w> {
    pub fn begin(backend: &'s mut dyn Backend, access: Access) -> Result<Self, Error> {
        let mut transaction = Transaction { backend, now_ms: 0, state: vec![], writes: vec![] };
        (transaction.now_ms, transaction.state) = transaction.backend.begin(access)?;
        Ok(transaction)
    }

    pub fn view(&self) -> Result<View, Error> {
        Ok(View {
            now_ms: self.now_ms,
            lease: self.single(LEASE)?,
            head: self.single(HEAD)?,
            chronicled: self.single(CHRONICLED)?,
            retention: self.single(RETENTION)?,
            members: self.passing(MEMBERS),
            petitions: self.passing(PETITIONS),
        })
    }

    fn single<T: DeserializeOwned>(&self, key: Key) -> Result<T, Error> {
        let row = self.state.iter().find(|row| row.0 == key);
        let row =
            row.ok_or_else(|| Error::Damaged(format!("its state row {} is missing", key.0)))?;
        Packed(row.1.clone()).open()
    }

    /// A later release may have written ones that mean nothing to us.
    fn passing<T: DeserializeOwned>(&self, major: u64) -> Vec<T> {
        let rows = self.state.iter().filter(|row| row.0.0 == major);
        rows.filter_map(|row| Packed(row.1.clone()).open().ok()).collect()
    }

    pub fn read(&mut self, table: Table, select: Select<'_>) -> Result<Vec<Row>, Error> {
        self.backend.read(table, select)
    }

    pub fn get(&mut self, table: Table, (major, minor): Key) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.read(table, Select::Listed { major, minors: &[minor] })?.pop().map(|row| row.1))
    }

    /// At most `limit` records, from a major on.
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

    pub fn commit(self) -> Result<(), Error> {
        self.backend.commit(&self.writes)
    }
}

impl Drop for Transaction<'_, '_> {
    fn drop(&mut self) {
        self.backend.rollback();
    }
}
