//! The interface that a database has to provide: rows, read and written in transactions.

mod memory;
mod postgres;
mod postgres_address;
mod sqlite;

use std::borrow::Cow;
use std::ops::RangeInclusive;

pub use memory::MemoryBackend;
pub(crate) use postgres::PostgresBackend;
pub(crate) use postgres_address::PostgresAddress;
pub(crate) use sqlite::SqliteBackend;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    /// Holds the format version, the content, the credentials and the revoked tokens.
    World,
    /// Holds the small rows that every transaction reads, such as the lease and the members.
    State,
    Journal,
    Cursors,
    Checkpoints,
    Parts,
    EventLog,
}

impl Table {
    pub const ALL: [Table; 7] = {
        use Table::*;
        [World, State, Journal, Cursors, Checkpoints, Parts, EventLog]
    };

    fn name(self) -> &'static str {
        match self {
            Table::World => "orrery_world",
            Table::State => "orrery_state",
            Table::Journal => "orrery_journal",
            Table::Cursors => "orrery_marks",
            Table::Checkpoints => "orrery_checkpoints",
            Table::Parts => "orrery_parts",
            Table::EventLog => "orrery_chronology",
        }
    }
}

/// A row's key: the columns `major` and `minor`. Stored keys are below 2⁶³.
pub type Key = (u64, u64);
pub type Row = (Key, Vec<u8>);

/// Which rows to read. They are returned in the order of their keys.
pub enum Select<'a> {
    /// Selects at most `limit` rows, from the key `first` on.
    From { first: Key, limit: u32 },
    /// Selects the rows that have this major and one of these minors.
    Listed { major: u64, minors: &'a [u64] },
}

pub enum Write<'a> {
    Put(Table, Key, Cow<'a, [u8]>),
    Delete(Table, RangeInclusive<Key>),
}

/// What a transaction must exclude, and whether its commit must wait for the disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// Reads one snapshot, and writes nothing.
    Read,
    /// Takes no lock, and may be lost in a crash.
    Casual,
    /// Holds off a new epoch. The commit is durable, since an epoch can outlast a failover. With
    /// SQLite a crash ends the epoch, so there it is enough that no later commit outlives this one.
    Fenced,
    /// Holds off a new epoch, and other writers of this table. The commit is durable.
    Ordered(Table),
    /// Holds off every transaction but `Read` and `Casual` ones. The commit is durable.
    Exclusive,
    /// This is like `Exclusive`, but with no limit on how long the transaction takes.
    Maintenance,
}

impl Access {
    /// Whether a commit waits for the disk, and for the standby if there is one.
    pub fn is_durable(self) -> bool {
        match self {
            Access::Read | Access::Casual => false,
            Access::Fenced | Access::Ordered(_) | Access::Exclusive | Access::Maintenance => true,
        }
    }
}

/// One connection to a database, with at most one open transaction.
pub trait Backend: Send {
    fn has_tables(&mut self) -> Result<bool, Error>;

    fn create_tables(&mut self) -> Result<(), Error>;

    /// Begins a transaction. Once that has its locks, returns the store's clock in ms and all rows
    /// of [`Table::State`].
    fn begin(&mut self, access: Access) -> Result<(u64, Vec<Row>), Error>;

    fn read(&mut self, table: Table, select: Select<'_>) -> Result<Vec<Row>, Error>;

    /// Applies the writes in order, all or none.
    fn commit(&mut self, writes: &[Write<'_>]) -> Result<(), Error>;

    /// Does nothing if no transaction is open.
    fn rollback(&mut self);

    /// Returns the room that a table takes. A transaction must be open.
    fn size_bytes(&mut self, table: Table) -> Result<u64, Error>;

    /// This machine's clock, which is not the store's if the database runs on another.
    fn host_clock_ms(&self) -> u64 {
        system_clock_ms()
    }
}

/// Converts a number for SQL, which has no unsigned integers. Only a range's bound can be too
/// large, and it is clamped.
fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

fn system_clock_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
