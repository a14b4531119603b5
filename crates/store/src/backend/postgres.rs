//! A database that shards on many machines share.
//!
//! Statements are pipelined, so a transaction takes two round trips and one
//! more for each read. None is named, and no setting outlives its transaction.

use std::time::Duration;

use futures_util::future::{try_join, try_join_all, try_join3};
use tokio::runtime::Runtime;
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};

use super::{Access, Backend, PostgresAddress, Row, Select, Table, Write, signed};
use crate::Error;

/// A dead network is noticed sooner, by TCP. This is for a server that has hung.
const PATIENCE: Duration = Duration::from_secs(60);
/// The first key of our advisory locks, so that worlds in other schemas do not share them.
const OURS: &str = "'orrery_state'::regclass::oid::int";
/// The second key of a lock that only marks a transaction as one that must end within a lease.
const BRIEF: u32 = 1000;

pub(crate) struct Postgres {
    address: PostgresAddress,
    lease: Duration,
    runtime: Runtime,
    /// Made when needed, and dropped at any error.
    client: Option<Client>,
    in_transaction: bool,
    /// The last transaction failed, perhaps on a lock that a lost shard still holds.
    has_failed: bool,
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Error {
        let source = std::error::Error::source(&error);
        let text = source.map_or(error.to_string(), |source| format!("{error}: {source}"));
        match error.code() {
            Some(&SqlState::DISK_FULL) => Error::Full(text),
            Some(&SqlState::DATA_CORRUPTED | &SqlState::INDEX_CORRUPTED) => Error::Damaged(text),
            _ => Error::Unreachable(text),
        }
    }
}

impl Postgres {
    pub fn new(address: PostgresAddress, lease: Duration) -> Result<Postgres, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Unreachable(error.to_string()))?;
        Ok(Postgres {
            address,
            lease,
            runtime,
            client: None,
            in_transaction: false,
            has_failed: false,
        })
    }

    fn call<T>(
        &mut self,
        work: impl AsyncFnOnce(&Client) -> Result<T, tokio_postgres::Error>,
    ) -> Result<T, Error> {
        let call = async {
            let client = match &self.client {
                Some(client) => client,
                None => self.client.insert(self.address.connect(|_| {}).await?),
            };
            Ok(work(client).await?)
        };
        let result = self.runtime.block_on(async { tokio::time::timeout(PATIENCE, call).await });
        let result =
            result.unwrap_or_else(|_| Err(Error::Unreachable("it does not answer".into())));
        if result.is_err() {
            (self.client, self.in_transaction, self.has_failed) = (None, false, true);
            // Lets the connection's task close its socket, which frees its locks.
            self.runtime.block_on(tokio::task::yield_now());
        }
        result
    }

    /// The server's idle timeout does not run while it waits for the rest of a statement,
    /// so a shard that was cut off just then would keep its locks for hours.
    fn end_stalled_transactions(&mut self) -> Result<(), Error> {
        let sql = format!(
            "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) \
             WHERE locktype = 'advisory' AND classid = 'orrery_state'::regclass AND objid = {BRIEF} \
             AND datname = current_database() AND usename = current_user AND wait_event_type = 'Client' \
             AND xact_start < now() - interval '{} ms'",
            self.lease.as_millis()
        );
        self.call(async |client| client.batch_execute(&sql).await)
    }

    fn opening(&self, access: Access) -> String {
        let shared = format!("SELECT pg_advisory_xact_lock_shared({OURS}, -1)");
        let exclusive = format!("SELECT pg_advisory_xact_lock({OURS}, -1)");
        let lazily = "SET LOCAL synchronous_commit = off";
        // A frozen shard must not keep its locks past its lease.
        let (idle_ms, then) = match (access, self.lease.as_millis()) {
            (Access::Read, _) => (0, String::new()),
            (Access::Casual, lease) => (lease, lazily.to_owned()),
            (Access::Fenced, lease) => (lease, shared),
            (Access::Ordered(table), lease) => {
                (lease, format!("{shared}; SELECT pg_advisory_xact_lock({OURS}, {})", table as u8))
            }
            (Access::Exclusive, lease) => (lease, exclusive),
            (Access::Maintenance, _) => (0, exclusive),
        };
        let then = match idle_ms {
            0 => then,
            _ => format!(
                "SET LOCAL lock_timeout = {idle_ms}; SELECT pg_advisory_xact_lock_shared({OURS}, {BRIEF}); {then}"
            ),
        };
        let level = if access == Access::Read { "REPEATABLE READ" } else { "READ COMMITTED" };
        format!(
            "BEGIN ISOLATION LEVEL {level}; SET LOCAL idle_in_transaction_session_timeout = {idle_ms}; {then}"
        )
    }
}

impl Backend for Postgres {
    fn has_tables(&mut self) -> Result<bool, Error> {
        let sql = "SELECT to_regclass('orrery_world') IS NOT NULL";
        self.call(async |client| client.query_typed(sql, &[]).await?[0].try_get(0))
    }

    fn create_tables(&mut self) -> Result<(), Error> {
        let columns =
            "major BIGINT, minor BIGINT, value BYTEA NOT NULL, PRIMARY KEY (major, minor)";
        // Values are compressed already.
        let tables = Table::ALL.map(Table::name).map(|name| {
            format!("CREATE TABLE {name} ({columns}); ALTER TABLE {name} ALTER value SET STORAGE EXTERNAL;")
        });
        // Shards that start together all try this.
        let sql = format!(
            "DO $$ BEGIN PERFORM pg_advisory_xact_lock(hashtext('orrery')); {} \
             EXCEPTION WHEN duplicate_table OR unique_violation THEN NULL; END $$",
            tables.concat()
        );
        self.call(async |client| client.batch_execute(&sql).await)
    }

    fn begin(&mut self, access: Access) -> Result<(u64, Vec<Row>), Error> {
        if std::mem::take(&mut self.has_failed) {
            self.end_stalled_transactions()?;
        }
        let opening = self.opening(access);
        let clock = "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint";
        self.in_transaction = true;
        self.call(async |client| {
            let state =
                select(client, Table::State, Select::From { first: (0, 0), limit: u32::MAX });
            let ((), state, clock) =
                try_join3(client.batch_execute(&opening), state, client.query_typed(clock, &[]))
                    .await?;
            Ok((clock[0].try_get::<_, i64>(0)? as u64, state))
        })
    }

    fn read(&mut self, table: Table, which: Select<'_>) -> Result<Vec<Row>, Error> {
        self.call(async |client| select(client, table, which).await)
    }

    fn commit(&mut self, writes: &[Write<'_>]) -> Result<(), Error> {
        // Few enough that all are sent, in order, when first polled.
        const PIPELINED: usize = 16;
        let together = |a: &Write<'_>, b: &Write<'_>| matches!((a, b), (Write::Put(a, ..), Write::Put(b, ..)) if a == b);
        let statements: Vec<_> =
            writes.chunk_by(together).flat_map(|run| run.chunks(2048)).collect();
        self.in_transaction = false;
        self.call(async |client| {
            let (first, last) = statements.split_at(statements.len().saturating_sub(PIPELINED));
            for statement in first {
                write(client, statement).await?;
            }
            // After a failed statement, COMMIT rolls back.
            let last = try_join_all(last.iter().map(|statement| write(client, statement)));
            try_join(last, client.batch_execute("COMMIT")).await.map(drop)
        })
    }

    fn rollback(&mut self) {
        if std::mem::take(&mut self.in_transaction) {
            // A failure drops the connection, which rolls back too.
            let _ = self.call(async |client| client.batch_execute("ROLLBACK").await);
        }
    }
}

fn bigint(number: &i64) -> (&(dyn ToSql + Sync), Type) {
    (number, Type::INT8)
}

async fn select(
    client: &Client,
    table: Table,
    select: Select<'_>,
) -> Result<Vec<Row>, tokio_postgres::Error> {
    let from = format!("SELECT major, minor, value FROM {} WHERE", table.name());
    let rows = match select {
        Select::From { first: (major, minor), limit } => {
            let sql = format!("{from} (major, minor) >= ($1, $2) ORDER BY major, minor LIMIT $3");
            let values = [major, minor, limit.into()].map(signed);
            client.query_typed(&sql, &values.each_ref().map(bigint)).await?
        }
        Select::Listed { major, minors } => {
            let sql = format!("{from} major = $1 AND minor = ANY($2) ORDER BY minor");
            let minors: Vec<_> = minors.iter().copied().map(signed).collect();
            client.query_typed(&sql, &[bigint(&signed(major)), (&minors, Type::INT8_ARRAY)]).await?
        }
    };
    let read = |row: &tokio_postgres::Row| {
        Ok(((row.try_get::<_, i64>(0)? as u64, row.try_get::<_, i64>(1)? as u64), row.try_get(2)?))
    };
    rows.iter().map(read).collect()
}

/// One delete, or puts into one table. Row by row would be 25 times as slow.
async fn write(client: &Client, writes: &[Write<'_>]) -> Result<(), tokio_postgres::Error> {
    let table = match &writes[0] {
        Write::Put(table, ..) => table.name(),
        Write::Delete(table, keys) => {
            let range = "(major, minor) >= ($1, $2) AND (major, minor) <= ($3, $4)";
            let sql = format!("DELETE FROM {} WHERE {range}", table.name());
            let bounds = [keys.start().0, keys.start().1, keys.end().0, keys.end().1].map(signed);
            return client.query_typed(&sql, &bounds.each_ref().map(bigint)).await.map(drop);
        }
    };
    let (mut majors, mut minors, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for write in writes {
        if let Write::Put(_, (major, minor), value) = write {
            majors.push(signed(*major));
            minors.push(signed(*minor));
            values.push(&value[..]);
        }
    }
    let sql = format!(
        "INSERT INTO {table} SELECT * FROM unnest($1, $2, $3) \
         ON CONFLICT (major, minor) DO UPDATE SET value = excluded.value"
    );
    let columns: [(&(dyn ToSql + Sync), Type); 3] =
        [(&majors, Type::INT8_ARRAY), (&minors, Type::INT8_ARRAY), (&values, Type::BYTEA_ARRAY)];
    client.query_typed(&sql, &columns).await.map(drop)
}
