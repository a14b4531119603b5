//! The PostgreSQL backend, which shards on many machines can share.
//!
//! Statements are pipelined, so a transaction takes two round trips and one
//! more for each read. No statement is named, and no setting outlives its transaction.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use futures_util::future::{try_join, try_join_all, try_join3};
use tokio::runtime::Runtime;
use tokio_postgres::Client;
use tokio_postgres::error::{DbError, Severity, SqlState};
use tokio_postgres::types::{ToSql, Type};

use super::{Access, Backend, PostgresAddress, Row, Select, Table, Write, signed};
use crate::Error;

/// How long a call waits for a server that has hung. TCP notices a dead network sooner.
const PATIENCE: Duration = Duration::from_secs(60);
/// The first key of our advisory locks, so that worlds in other schemas do not share them.
const LOCK_SPACE: &str = "'orrery_state'::regclass::oid::int";
/// The second key of a lock that only marks a transaction as one that must end within a lease.
const BRIEF_LOCK: i64 = 1000;
/// The second key of the lock that holds off a new epoch.
const EPOCH_LOCK: i64 = -1;

pub(crate) struct PostgresBackend {
    address: PostgresAddress,
    lease: Duration,
    runtime: Runtime,
    /// The connection, which is made when it is needed and dropped at any error.
    client: Option<Client>,
    /// The transaction that is open, if one is.
    access: Option<Access>,
    /// The server's warnings, which come apart from its answers.
    warnings: Receiver<String>,
    warning_sender: Sender<String>,
    /// Whether the last transaction failed, perhaps on a lock that a lost shard still holds.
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

impl PostgresBackend {
    pub fn new(address: PostgresAddress, lease: Duration) -> Result<PostgresBackend, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Unreachable(error.to_string()))?;
        let (warning_sender, warnings) = channel();
        Ok(PostgresBackend {
            address,
            lease,
            runtime,
            client: None,
            access: None,
            warnings,
            warning_sender,
            has_failed: false,
        })
    }

    /// Runs `work` on the connection, connecting first if need be.
    fn call<T>(
        &mut self,
        work: impl AsyncFnOnce(&Client) -> Result<T, tokio_postgres::Error>,
    ) -> Result<T, Error> {
        let warning_sender = self.warning_sender.clone();
        let on_notice = move |notice: DbError| {
            if notice.parsed_severity() == Some(Severity::Warning) {
                let _ = warning_sender.send(notice.message().to_owned());
            }
        };
        let call = async {
            let client = match &self.client {
                Some(client) => client,
                None => self.client.insert(self.address.connect(on_notice).await?),
            };
            Ok(work(client).await?)
        };
        let result = self.runtime.block_on(async { tokio::time::timeout(PATIENCE, call).await });
        let result =
            result.unwrap_or_else(|_| Err(Error::Unreachable("it does not answer".into())));
        if result.is_err() {
            self.client = None;
            self.access = None;
            self.has_failed = true;
            // Lets the connection's task close its socket, which frees its locks.
            self.runtime.block_on(tokio::task::yield_now());
        }
        result
    }

    /// Ends the sessions whose transactions have stalled for a lease. The server's idle timeout
    /// does not run while it waits for the rest of a statement, so a shard that was cut off just
    /// then would keep its locks for hours.
    fn end_stalled_transactions(&mut self) -> Result<(), Error> {
        let sql = format!(
            "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) \
             WHERE locktype = 'advisory' AND classid = 'orrery_state'::regclass AND objid = {BRIEF_LOCK} \
             AND datname = current_database() AND usename = current_user AND wait_event_type = 'Client' \
             AND xact_start < now() - interval '{} ms'",
            self.lease.as_millis()
        );
        self.call(async |client| client.batch_execute(&sql).await)
    }

    /// A pooler may drop `options` in silence, and the default schema may be another world's.
    fn check_search_path_has_arrived(&mut self) -> Result<(), Error> {
        let sql =
            "SELECT source IN ('client', 'session') FROM pg_settings WHERE name = 'search_path'";
        if self.call(async |client| client.query_typed(sql, &[]).await?[0].try_get(0))? {
            return Ok(());
        }
        Err(Error::refused(
            "the search path in `options` has not reached the server; a pooler may have dropped it",
            "give the world a database of its own, or a role with that search path",
        ))
    }

    /// The statements that begin a transaction, and take its locks.
    fn opening(&self, access: Access) -> String {
        let isolation = if access == Access::Read { "REPEATABLE READ" } else { "READ COMMITTED" };
        // A frozen shard must not keep its locks past its lease.
        let limit_ms = match access {
            Access::Read | Access::Maintenance => 0,
            _ => self.lease.as_millis(),
        };
        // The role's own settings must not decide whose tables are used, nor what is durable.
        let synchronous_commit = if access == Access::Casual { "off" } else { "on" };
        let mut statements = vec![
            format!("BEGIN ISOLATION LEVEL {isolation}"),
            format!(
                "SELECT set_config('search_path', quote_ident(current_schema()), true), \
                 set_config('synchronous_commit', '{synchronous_commit}', true), \
                 set_config('client_min_messages', 'warning', true), \
                 set_config('idle_in_transaction_session_timeout', '{limit_ms}', true), \
                 set_config('lock_timeout', '{limit_ms}', true)"
            ),
        ];
        let shared = |key: i64| format!("SELECT pg_advisory_xact_lock_shared({LOCK_SPACE}, {key})");
        let exclusive = |key: i64| format!("SELECT pg_advisory_xact_lock({LOCK_SPACE}, {key})");
        if limit_ms > 0 {
            statements.push(shared(BRIEF_LOCK));
        }
        statements.extend(match access {
            Access::Read | Access::Casual => vec![],
            Access::Fenced => vec![shared(EPOCH_LOCK)],
            Access::Ordered(table) => vec![shared(EPOCH_LOCK), exclusive(table as i64)],
            Access::Exclusive | Access::Maintenance => vec![exclusive(EPOCH_LOCK)],
        });
        statements.join("; ")
    }
}

impl Backend for PostgresBackend {
    fn has_tables(&mut self) -> Result<bool, Error> {
        if self.address.sets_search_path() {
            self.check_search_path_has_arrived()?;
        }
        // PostgreSQL passes over a schema that is missing, and the next may be another world's.
        let sql = "SELECT wanted, \
                coalesce(wanted IN ('\"$user\"', '$user') \
                    OR to_regnamespace(wanted) = to_regnamespace(quote_ident(current_schema())), false), \
                to_regclass(quote_ident(current_schema()) || '.orrery_world') IS NOT NULL \
            FROM substring(current_setting('search_path') FROM '\"(?:[^\"]|\"\")+\"|[^, \"]+') AS wanted";
        let (schema, is_usable, has_tables) = self.call(async |client| {
            let row = &client.query_typed(sql, &[]).await?[0];
            Ok((row.try_get::<_, Option<String>>(0)?, row.try_get::<_, bool>(1)?, row.try_get(2)?))
        })?;
        if !is_usable {
            return Err(Error::refused(
                format!(
                    "the first schema of the search path, `{}`, does not exist or may not be used",
                    schema.unwrap_or_default()
                ),
                "create it, and grant the role USAGE and CREATE on it; or put the world's own schema first",
            ));
        }
        Ok(has_tables)
    }

    fn create_tables(&mut self) -> Result<(), Error> {
        let columns =
            "major BIGINT, minor BIGINT, value BYTEA NOT NULL, PRIMARY KEY (major, minor)";
        // Values are compressed already.
        let tables = Table::ALL.map(Table::name).map(|name| {
            format!("CREATE TABLE {name} ({columns}); ALTER TABLE {name} ALTER value SET STORAGE EXTERNAL;")
        });
        // Shards that start together all try to create the tables, and those that come second
        // change nothing.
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
        self.access = Some(access);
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
        // This many statements are few enough that all are sent, in order, when they are first
        // polled.
        const PIPELINED: usize = 16;
        let together = |a: &Write<'_>, b: &Write<'_>| matches!((a, b), (Write::Put(a, ..), Write::Put(b, ..)) if a == b);
        let statements: Vec<_> =
            writes.chunk_by(together).flat_map(|run| run.chunks(2048)).collect();
        let is_durable = self.access.take().is_some_and(Access::is_durable);
        self.warnings.try_iter().for_each(drop);
        self.call(async |client| {
            let (first, last) = statements.split_at(statements.len().saturating_sub(PIPELINED));
            for statement in first {
                write(client, statement).await?;
            }
            // After a failed statement, COMMIT rolls back.
            let last = try_join_all(last.iter().map(|statement| write(client, statement)));
            try_join(last, client.batch_execute("COMMIT")).await.map(drop)
        })?;
        // A commit whose wait for the standby is cancelled succeeds, with only a warning.
        match self.warnings.try_recv() {
            Ok(warning) if is_durable => {
                Err(Error::Unreachable(format!("a commit may not be durable: {warning}")))
            }
            _ => Ok(()),
        }
    }

    fn size_bytes(&mut self, table: Table) -> Result<u64, Error> {
        let sql = format!("SELECT pg_total_relation_size('{}')", table.name());
        let bytes: i64 =
            self.call(async |client| client.query_typed(&sql, &[]).await?[0].try_get(0))?;
        Ok(bytes as u64)
    }

    fn rollback(&mut self) {
        if self.access.take().is_some() {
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

/// Runs one delete, or a run of puts into one table, as a single statement. Writing row by row
/// would be 25 times as slow.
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
    let mut majors = Vec::new();
    let mut minors = Vec::new();
    let mut values = Vec::new();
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
