//! The SQLite backend, which keeps a world in one file. SQLite lets one writer in at a time, which
//! is all the locking needed.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, params};

use super::{Access, Backend, Row, Select, Table, Write, signed};
use crate::Error;

/// What the write-ahead log shrinks back to after a long reader has made it grow. The log reaches
/// just under this size between SQLite's own checkpoints, so a smaller limit would truncate it at
/// every one.
const MAX_IDLE_LOG_BYTES: i64 = 16 << 20;

pub(crate) struct SqliteBackend {
    connection: Connection,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Error::Full(error.to_string()),
            Some(ErrorCode::NotADatabase) => not_a_store(),
            Some(ErrorCode::DatabaseCorrupt) | None => Error::Damaged(error.to_string()),
            Some(_) => Error::Unreachable(error.to_string()),
        }
    }
}

fn not_a_store() -> Error {
    Error::refused("the file is not an Orrery store", "name a store, or a file that does not exist")
}

/// The busy handler. It polls far more often than SQLite's own, so that a heartbeat slips in
/// between writes.
fn wait_for_the_writer(tries: i32) -> bool {
    std::thread::sleep(Duration::from_micros(500));
    tries < 20_000
}

impl SqliteBackend {
    /// Opens a file, which must exist. An empty file is an empty store.
    pub fn open(path: &Path) -> Result<SqliteBackend, Error> {
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let had_log = Path::new(&log).exists();
        // The path is made relative to `.`, so that no name is taken for a URI or for `:memory:`.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
        connection.busy_handler(Some(wait_for_the_writer))?;
        connection.set_prepared_statement_cache_capacity(32);
        // Until we write, a crashed store's files stay as they are.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_log)?;
        connection.pragma_update(None, "journal_size_limit", MAX_IDLE_LOG_BYTES)?;
        Ok(SqliteBackend { connection })
    }

    /// Switches the file to write-ahead logging, which turns a read lock into a write lock. When
    /// two connections do so at once, SQLite fails one without calling the busy handler, since
    /// waiting would deadlock.
    fn start_the_log(&self) -> rusqlite::Result<()> {
        let mut tries = 0;
        loop {
            let sql = "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL";
            match self.connection.execute_batch(sql) {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && wait_for_the_writer(tries) =>
                {
                    tries += 1
                }
                result => return result,
            }
        }
    }
}

impl Backend for SqliteBackend {
    fn has_tables(&mut self) -> Result<bool, Error> {
        let sql =
            "SELECT count(*), count(*) FILTER (WHERE name = 'orrery_world') FROM sqlite_schema";
        match self.connection.query_row(sql, [], |row| <(i64, i64)>::try_from(row))? {
            (1.., 0) => Err(not_a_store()),
            (_, ours) => Ok(ours > 0),
        }
    }

    fn create_tables(&mut self) -> Result<(), Error> {
        let columns = "major INTEGER NOT NULL, minor INTEGER NOT NULL, value BLOB NOT NULL";
        let tables = Table::ALL.map(|table| {
            format!(
                "CREATE TABLE IF NOT EXISTS {} ({columns}, PRIMARY KEY (major, minor));",
                table.name()
            )
        });
        self.start_the_log()?;
        let sql = format!("BEGIN IMMEDIATE;{}COMMIT", tables.concat());
        let created = self.connection.execute_batch(&sql);
        Ok(created.inspect_err(|_| self.rollback())?)
    }

    fn begin(&mut self, access: Access) -> Result<(u64, Vec<Row>), Error> {
        self.connection.execute_batch(match access {
            Access::Read => "BEGIN",
            Access::Casual | Access::Fenced => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
            _ => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
        })?;
        let state = self.read(Table::State, Select::From { first: (0, 0), limit: u32::MAX })?;
        Ok((super::system_clock_ms(), state))
    }

    fn read(&mut self, table: Table, select: Select<'_>) -> Result<Vec<Row>, Error> {
        let query = |condition: &str| {
            // The cast turns a value that was overwritten with text into plain damage.
            let columns = "major, minor, CAST(value AS BLOB)";
            self.connection.prepare_cached(&format!(
                "SELECT {columns} FROM {} WHERE {condition}",
                table.name()
            ))
        };
        let row = |row: &rusqlite::Row<'_>| {
            let (major, minor, value): (i64, i64, Option<Vec<u8>>) = row.try_into()?;
            Ok(((major as u64, minor as u64), value.unwrap_or_default()))
        };
        let mut rows = Vec::new();
        match select {
            Select::From { first: (major, minor), limit } => {
                let mut query = query("(major, minor) >= (?, ?) ORDER BY major, minor LIMIT ?")?;
                for found in query.query_map((signed(major), signed(minor), limit), row)? {
                    rows.push(found?);
                }
            }
            Select::Listed { major, minors } => {
                let mut query = query("major = ? AND minor = ?")?;
                for &minor in minors {
                    rows.extend(
                        query.query_map((signed(major), signed(minor)), row)?.next().transpose()?,
                    );
                }
                rows.sort_by_key(|row| row.0);
            }
        }
        Ok(rows)
    }

    fn commit(&mut self, writes: &[Write<'_>]) -> Result<(), Error> {
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        for write in writes {
            match write {
                Write::Put(table, (major, minor), value) => {
                    let sql = format!(
                        "INSERT INTO {} VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
                        table.name()
                    );
                    let values = params![signed(*major), signed(*minor), &value[..]];
                    self.connection.prepare_cached(&sql)?.execute(values)?
                }
                Write::Delete(table, keys) => {
                    let range = "(major, minor) >= (?, ?) AND (major, minor) <= (?, ?)";
                    let sql = format!("DELETE FROM {} WHERE {range}", table.name());
                    let bounds = [keys.start().0, keys.start().1, keys.end().0, keys.end().1];
                    self.connection.prepare_cached(&sql)?.execute(bounds.map(signed))?
                }
            };
        }
        Ok(self.connection.execute_batch("COMMIT")?)
    }

    fn size_bytes(&mut self, table: Table) -> Result<u64, Error> {
        let sql = format!("SELECT coalesce(sum(length(value)), 0) FROM {}", table.name());
        Ok(self.connection.query_row(&sql, [], |row| row.get::<_, i64>(0))? as u64)
    }

    fn rollback(&mut self) {
        if !self.connection.is_autocommit() {
            // If this fails, so does the next `begin`, which is reported.
            let _ = self.connection.execute_batch("ROLLBACK");
        }
    }
}
