//! A primary with a synchronous standby, and the wall clocks that the store reads.

use std::sync::{Arc, Mutex, MutexGuard};

use orrery_store::{Access, Backend, Error, MemoryBackend, Row, Select, Table, Write};

/// Far enough from 1970 for any step back.
const START_MS: i64 = 1 << 40;

/// One connection to the simulated database.
#[derive(Clone)]
pub struct Database {
    rows: MemoryBackend,
    access: Access,
    shared: Arc<Mutex<DatabaseState>>,
    /// Leaves out the write by which a repeated request waits for the standby.
    skips_flush: bool,
}

#[derive(Default)]
pub struct DatabaseState {
    pub true_ms: i64,
    /// How far the database's clock, and that of the shards' machines, have been stepped.
    pub store_offset_ms: i64,
    pub host_offset_ms: i64,
    /// All the rows that the standby has, while it is away.
    standby: Option<Vec<(Table, Row)>>,
}

impl Database {
    pub fn new(skips_flush: bool) -> Database {
        let rows = MemoryBackend::default();
        Database { rows, access: Access::Read, shared: Arc::default(), skips_flush }
    }

    pub fn state(&self) -> MutexGuard<'_, DatabaseState> {
        self.shared.lock().unwrap()
    }

    pub fn has_standby(&self) -> bool {
        self.state().standby.is_none()
    }

    pub fn stop_standby(&mut self) {
        let rows = self.all_rows();
        self.state().standby = Some(rows);
    }

    /// The standby returns, and catches up.
    pub fn start_standby(&mut self) {
        self.state().standby = None;
    }

    /// The standby takes over with what it had, and gets a standby of its own.
    pub fn fail_over(&mut self) {
        let rows = self.state().standby.take().expect("the standby was away");
        self.replace_rows(rows);
    }

    pub fn all_rows(&mut self) -> Vec<(Table, Row)> {
        self.rows.begin(Access::Read).unwrap();
        let mut all = Vec::new();
        for table in Table::ALL {
            let rows = self.rows.read(table, Select::From { first: (0, 0), limit: u32::MAX });
            all.extend(rows.unwrap().into_iter().map(|row| (table, row)));
        }
        self.rows.rollback();
        all
    }

    pub fn replace_rows(&mut self, rows: Vec<(Table, Row)>) {
        let deletes = Table::ALL.map(|table| Write::Delete(table, (0, 0)..=(u64::MAX, u64::MAX)));
        let puts =
            rows.into_iter().map(|(table, (key, value))| Write::Put(table, key, value.into()));
        self.rows.begin(Access::Casual).unwrap();
        self.rows.commit(&Vec::from_iter(deletes.into_iter().chain(puts))).unwrap();
    }
}

impl Backend for Database {
    fn has_tables(&mut self) -> Result<bool, Error> {
        Ok(true)
    }

    fn create_tables(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn begin(&mut self, access: Access) -> Result<(u64, Vec<Row>), Error> {
        self.access = access;
        let (_, rows) = self.rows.begin(access)?;
        let state = self.state();
        Ok(((START_MS + state.true_ms + state.store_offset_ms) as u64, rows))
    }

    fn read(&mut self, table: Table, select: Select<'_>) -> Result<Vec<Row>, Error> {
        self.rows.read(table, select)
    }

    /// As in PostgreSQL, a commit whose wait for the standby is cut short is visible all the same,
    /// and one that writes nothing does not wait.
    fn commit(&mut self, writes: &[Write<'_>]) -> Result<(), Error> {
        let is_flush = matches!(writes, [Write::Put(Table::World, ..)]);
        let writes = if is_flush && self.skips_flush { &[] } else { writes };
        self.rows.commit(writes)?;
        if self.access.is_durable() && !writes.is_empty() && !self.has_standby() {
            return Err(Error::Unreachable("the standby is away".into()));
        }
        Ok(())
    }

    fn rollback(&mut self) {
        self.rows.rollback();
    }

    fn size_bytes(&mut self, table: Table) -> Result<u64, Error> {
        self.rows.size_bytes(table)
    }

    fn host_clock_ms(&self) -> u64 {
        let state = self.state();
        (START_MS + state.true_ms + state.host_offset_ms) as u64
    }
}
