//! Copies of a store: whole, or cut short at a tick. Neither has its members or credentials.

use orrery_kernel::Tick;

use super::checkpoints::put_parts;
use super::transaction::{CHRONICLED, HEAD, LEASE, RETENTION, Transaction};
use super::world::{CONTENT, FORMAT_KEY, UNFINISHED};
use super::{History, Store};
use crate::{
    Access, Block, Build, Chronicled, Error, Head, Key, Lease, Manifest, Packed, Select, Table,
    Write,
};

impl History<'_> {
    /// `target` must be empty.
    pub fn back_up(&mut self, target: &mut Store) -> Result<(), Error> {
        start_copy(target)?;
        for table in [Table::Journal, Table::Marks, Table::Checkpoints, Table::Chronology] {
            self.copy(table, (0, 0), u64::MAX, target)?;
        }
        for manifest in self.checkpoints()? {
            self.copy(Table::Parts, (manifest.id, 0), manifest.id, target)?;
        }
        let view = self.view()?;
        let transaction = target.begin(Access::Maintenance)?;
        self.finish_copy(transaction, view.lease, &view.head, view.chronicled)
    }

    /// Makes `target` a sealed store whose only checkpoint is the one given, which
    /// `build` made. `last_block` is what is left of the block that its tick falls in.
    pub fn restore(
        &mut self,
        target: &mut Store,
        build: &Build,
        manifest: &Manifest,
        parts: &[(usize, Packed)],
        last_block: Option<&Block>,
    ) -> Result<(), Error> {
        start_copy(target)?;
        // Marks stay as they are, so that no client's old command is taken for a new one.
        self.copy(Table::Marks, (0, 0), u64::MAX, target)?;
        self.copy(Table::Chronology, (0, 0), manifest.tick.0, target)?;
        let (view, tick) = (self.view()?, manifest.tick);
        let mut transaction = target.begin(Access::Maintenance)?;
        last_block.inspect(|block| transaction.put(Table::Chronology, (tick.0, 0), block));
        put_parts(&mut transaction, manifest.id, parts);
        transaction.put(Table::Checkpoints, (manifest.id, 0), manifest);
        let build = Build { content: view.lease.build.content, ..build.clone() };
        let lease = Lease { build, rules_since: Tick(0), halted: None, ..view.lease };
        let head = Head { horizon: tick, served_at_ms: None, ..view.head };
        let chronicled = Chronicled { from: view.chronicled.from.min(tick), until: tick };
        self.finish_copy(transaction, lease, &head, chronicled)
    }

    fn copy(
        &mut self,
        table: Table,
        mut first: Key,
        last_major: u64,
        target: &mut Store,
    ) -> Result<(), Error> {
        let limit = if table == Table::Chronology { 16 } else { 256 };
        loop {
            let mut rows = self.0.read(table, Select::From { first, limit })?;
            rows.retain(|row| row.0.0 <= last_major);
            let Some(&((major, minor), _)) = rows.last() else { return Ok(()) };
            first = (major, minor + 1);
            let mut transaction = target.begin(Access::Casual)?;
            transaction
                .writes
                .extend(rows.into_iter().map(|(key, value)| Write::Put(table, key, value.into())));
            transaction.commit()?;
        }
    }

    fn finish_copy(
        &mut self,
        mut transaction: Transaction<'_, '_>,
        lease: Lease,
        head: &Head,
        chronicled: Chronicled,
    ) -> Result<(), Error> {
        transaction.put(Table::State, LEASE, &Lease { holder: None, ending: None, ..lease });
        transaction.put(Table::State, HEAD, head);
        transaction.put(Table::State, RETENTION, &self.view()?.retention);
        transaction.put(Table::State, CHRONICLED, &chronicled);
        for key in [CONTENT, FORMAT_KEY] {
            let value = self.0.get(Table::World, key)?.unwrap_or_default();
            transaction.writes.push(Write::Put(Table::World, key, value.into()));
        }
        transaction.commit()
    }
}

fn start_copy(target: &mut Store) -> Result<(), Error> {
    let taken =
        || Error::refused("the target holds a world already", "name a new file or database");
    let mut transaction = target.begin_filling()?.ok_or_else(taken)?;
    transaction.writes.push(Write::Put(Table::World, FORMAT_KEY, UNFINISHED.into()));
    transaction.commit()
}
