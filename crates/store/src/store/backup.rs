//! Copies of a store: whole, or cut short at a tick. No copy has the store's members or
//! credentials.
//!
//! A copy is a new timeline, and does not know when it was last served. So it goes on from the
//! tick at which it was made, however much later it is used.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use orrery_kernel::Tick;

use super::checkpoint_bases::with_bases;
use super::checkpoint_parts::put_parts;
use super::journal::cursor_key;
use super::transaction::{EVENT_RANGE, HEAD, LEASE, RETENTION, REVOCATION_COUNT, Transaction};
use super::world::{CONTENT, FORMAT, FORMAT_KEY, REVOCATIONS, UNFINISHED, put_format};
use super::{Store, StoreHistory};
use crate::event_run::repack;
use crate::{
    Access, Block, Build, ClientCursor, ClusterState, Error, Head, JournalOp, Lease, Manifest,
    Packed, Table, Write,
};

const COPY_BYTES: usize = 4 << 20;

/// The world at the tick that a restore goes back to.
pub struct RestorePoint<'a> {
    /// The build that replayed the world to that tick.
    pub build: &'a Build,
    pub manifest: &'a Manifest,
    pub parts: &'a [(usize, Packed)],
    /// The end of the outage, if the tick lies in one.
    pub outage_until: Option<Tick>,
    /// Tells which command an input of the journal is, if it is one.
    pub command_of: fn(&Packed) -> Result<Option<CommandNumber>, Error>,
}

/// Identifies one command of one client.
pub struct CommandNumber {
    pub client: u64,
    pub sequence: u64,
}

impl StoreHistory<'_> {
    /// Copies the store into `target`, which must be empty.
    pub fn back_up(&mut self, target: &mut Store) -> Result<(), Error> {
        start_copy(target)?;
        for table in [Table::Journal, Table::Cursors, Table::Checkpoints, Table::EventLog] {
            self.copy(table, 0..=u64::MAX, target)?;
        }
        for id in with_bases(&self.checkpoints()?) {
            self.copy(Table::Parts, id..=id, target)?;
        }
        self.copy(Table::World, REVOCATIONS..=REVOCATIONS, target)?;
        let format = self.0.get(Table::World, FORMAT_KEY)?.unwrap_or_default();
        let mut transaction = target.begin(Access::Maintenance)?;
        transaction.writes.push(Write::Put(Table::World, FORMAT_KEY, format.into()));
        self.finish_copy(transaction, self.view()?)
    }

    /// Makes `target` a sealed store whose only checkpoint is the one given.
    pub fn restore(&mut self, target: &mut Store, point: &RestorePoint<'_>) -> Result<(), Error> {
        let tick = point.manifest.tick;
        let mut view = self.view()?;
        start_copy(target)?;
        self.copy(Table::Cursors, 0..=u64::MAX, target)?;
        self.copy(Table::EventLog, 0..=tick.0, target)?;
        // A token that was revoked stays revoked, however far the world goes back.
        self.copy(Table::World, REVOCATIONS..=REVOCATIONS, target)?;

        let mut transaction = target.begin(Access::Maintenance)?;
        for cursor in self.rewound_cursors(point, view.head.uptime_ms)? {
            let key = cursor_key(cursor.client);
            match cursor.sequence {
                0 => transaction.delete(Table::Cursors, key..=key),
                _ => transaction.put(Table::Cursors, key, &cursor),
            }
        }
        for block in self.last_events_before(tick)? {
            transaction.put(Table::EventLog, (block.until.0, 0), &block);
        }
        put_parts(&mut transaction, point.manifest.id, point.parts);
        transaction.put(Table::Checkpoints, (point.manifest.id, 0), point.manifest);
        transaction.writes.push(put_format(FORMAT));

        view.lease.build = Build { content: view.lease.build.content, ..point.build.clone() };
        view.lease.rules_since = Tick(0);
        view.lease.halted = None;
        view.head.horizon = tick;
        view.head.outage_until = point.outage_until.unwrap_or_default();
        view.event_range.from = view.event_range.from.min(tick);
        view.event_range.compacted_until = view.event_range.compacted_until.min(tick);
        view.event_range.until = tick;
        self.finish_copy(transaction, view)
    }

    /// The cursors of the clients whose later commands are undone. Each goes back to the client's
    /// last command that stays, so that one which is sent again is taken again.
    fn rewound_cursors(
        &mut self,
        point: &RestorePoint<'_>,
        uptime_ms: u64,
    ) -> Result<Vec<ClientCursor>, Error> {
        let tick = point.manifest.tick;
        let mut cursors = BTreeMap::new();
        for entry in self.journal(tick)? {
            if let JournalOp::Input { input, .. } = &entry.op
                && let Some(CommandNumber { client, sequence }) = (point.command_of)(input)?
            {
                let sequence = sequence - 1;
                let cursor = ClientCursor { client, sequence, tick, fingerprint: None, uptime_ms };
                cursors.entry(client).or_insert(cursor);
            }
        }
        Ok(cursors.into_values().collect())
    }

    /// What is left of the block that `tick` falls in, if it falls in one.
    fn last_events_before(&mut self, tick: Tick) -> Result<Vec<Block>, Error> {
        let mut blocks: Vec<Block> = self.0.records(Table::EventLog, tick.0 + 1, 1)?;
        blocks.retain(|block| block.from < tick);
        for block in &mut blocks {
            block.until = tick;
        }
        repack(&blocks, usize::MAX)
    }

    fn copy(
        &mut self,
        table: Table,
        majors: RangeInclusive<u64>,
        target: &mut Store,
    ) -> Result<(), Error> {
        let mut first = (*majors.start(), 0);
        loop {
            let mut rows = self.0.read_page(table, first, COPY_BYTES)?;
            rows.retain(|((major, _), _)| majors.contains(major));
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
        view: ClusterState,
    ) -> Result<(), Error> {
        let mut lease = Lease { holder: None, ending: None, ..view.lease };
        lease.timeline.fork(view.event_range.until, view.now_ms);
        let head = Head { served_at_ms: None, served_at_host_ms: None, ..view.head };
        transaction.put(Table::State, LEASE, &lease);
        transaction.put(Table::State, HEAD, &head);
        transaction.put(Table::State, RETENTION, &view.retention);
        transaction.put(Table::State, EVENT_RANGE, &view.event_range);
        transaction.put(Table::State, REVOCATION_COUNT, &view.revocations);
        let content = self.0.get(Table::World, CONTENT)?.unwrap_or_default();
        transaction.writes.push(Write::Put(Table::World, CONTENT, content.into()));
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
