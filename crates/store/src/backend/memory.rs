//! A backend that keeps its rows in this process, for runs without a store and for the fault
//! simulator.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::{Access, Backend, Key, Row, Select, Table, Write};
use crate::Error;

type MemoryRows = BTreeMap<(Table, Key), Vec<u8>>;

/// A connection to rows in memory. Transactions take turns, because each one borrows all the rows.
pub struct MemoryBackend {
    shared: Arc<SharedRows>,
    borrowed: Option<MemoryRows>,
}

struct SharedRows {
    rows: Mutex<Option<MemoryRows>>,
    returned: Condvar,
    clock_ms: Box<dyn Fn() -> u64 + Send + Sync>,
}

impl SharedRows {
    fn lock(&self) -> MutexGuard<'_, Option<MemoryRows>> {
        self.rows.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl MemoryBackend {
    pub fn with_clock(clock_ms: impl Fn() -> u64 + Send + Sync + 'static) -> MemoryBackend {
        let rows = Mutex::new(Some(MemoryRows::new()));
        let shared = SharedRows { rows, returned: Condvar::new(), clock_ms: Box::new(clock_ms) };
        MemoryBackend { shared: Arc::new(shared), borrowed: None }
    }

    fn rows(&mut self) -> &mut MemoryRows {
        self.borrowed.as_mut().expect("a transaction is open")
    }
}

impl Default for MemoryBackend {
    fn default() -> MemoryBackend {
        MemoryBackend::with_clock(super::system_clock_ms)
    }
}

/// A clone is another connection to the same rows.
impl Clone for MemoryBackend {
    fn clone(&self) -> MemoryBackend {
        MemoryBackend { shared: self.shared.clone(), borrowed: None }
    }
}

impl Backend for MemoryBackend {
    fn has_tables(&mut self) -> Result<bool, Error> {
        Ok(true)
    }

    fn create_tables(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn begin(&mut self, _: Access) -> Result<(u64, Vec<Row>), Error> {
        let free = self.shared.returned.wait_while(self.shared.lock(), |rows| rows.is_none());
        self.borrowed = free.unwrap_or_else(PoisonError::into_inner).take();
        let state = self.read(Table::State, Select::From { first: (0, 0), limit: u32::MAX })?;
        Ok(((self.shared.clock_ms)(), state))
    }

    fn read(&mut self, table: Table, select: Select<'_>) -> Result<Vec<Row>, Error> {
        let rows = &*self.rows();
        let row = |((_, key), value): (&(Table, Key), &Vec<u8>)| (*key, value.clone());
        Ok(match select {
            Select::From { first, limit } => {
                let range = rows.range((table, first)..=(table, (u64::MAX, u64::MAX)));
                range.take(limit as usize).map(row).collect()
            }
            Select::Listed { major, minors } => {
                let found = minors.iter().filter_map(|&m| rows.get_key_value(&(table, (major, m))));
                let mut found: Vec<Row> = found.map(row).collect();
                found.sort_by_key(|row| row.0);
                found
            }
        })
    }

    fn commit(&mut self, writes: &[Write<'_>]) -> Result<(), Error> {
        for write in writes {
            match write {
                Write::Put(table, key, value) => {
                    drop(self.rows().insert((*table, *key), value.to_vec()))
                }
                Write::Delete(table, keys) => {
                    let range = (*table, *keys.start())..=(*table, *keys.end());
                    self.rows().extract_if(range, |_, _| true).for_each(drop);
                }
            }
        }
        self.rollback();
        Ok(())
    }

    fn size_bytes(&mut self, table: Table) -> Result<u64, Error> {
        let rows = self.rows().range((table, (0, 0))..=(table, (u64::MAX, u64::MAX)));
        Ok(rows.map(|(_, value)| value.len() as u64).sum())
    }

    fn rollback(&mut self) {
        if let Some(rows) = self.borrowed.take() {
            *self.shared.lock() = Some(rows);
            self.shared.returned.notify_one();
        }
    }
}
