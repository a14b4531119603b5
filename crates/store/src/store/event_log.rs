//! The event log. It grows only at its end, and takes nothing twice.
//!
//! A served world stores a small block four times a second, so that clients get events promptly.
//! Each costs a row, and compresses badly. So about once a minute they are merged into large ones.

use super::Store;
use super::transaction::{EVENT_RANGE, majors};
use crate::event_run::repack;
use crate::{Access, Block, Error, EventRange, Packed, Table};

const EVENTS_PER_BLOCK: usize = 16_384;
/// What a block is taken to cost besides its events, so that a few hundred small ones are enough.
const BLOCK_OVERHEAD_BYTES: u64 = 1024;
const COMPACT_AT_BYTES: u64 = 256 << 10;
/// About the most that one compaction reads. A longer backlog takes several.
const BATCH_BYTES: usize = 1 << 20;

impl Store {
    pub(super) fn store_events(&mut self, epoch: u64, block: &Block) -> Result<(), Error> {
        let (mut transaction, view) = self.fenced(Access::Ordered(Table::EventLog), epoch)?;
        let mut event_range = view.event_range;
        if block.until <= event_range.until {
            return transaction.commit();
        }
        if block.from != event_range.until {
            let cause = format!("its events end at tick {}, not {}", event_range.until, block.from);
            return Err(Error::WentBackwards(cause));
        }
        if !block.runs.is_empty() {
            transaction.put(Table::EventLog, (block.until.0, 0), block);
            let bytes: u64 = block.runs.iter().map(|run| run.0.len() as u64).sum();
            event_range.loose_bytes += bytes + BLOCK_OVERHEAD_BYTES;
        }
        event_range.until = block.until;
        transaction.put(Table::State, EVENT_RANGE, &event_range);
        transaction.commit()?;

        // A world that runs at full speed makes large blocks, and has no time to spare.
        let is_served = view.head.served_at_ms.is_some();
        if is_served && event_range.loose_bytes >= COMPACT_AT_BYTES {
            match self.compact(epoch) {
                // Whoever reads the damaged events is told. The world need not stop for them.
                Err(Error::Damaged(_)) => {}
                result => result?,
            }
        }
        Ok(())
    }

    /// Merges the small blocks that were added since the last compaction into large ones.
    fn compact(&mut self, epoch: u64) -> Result<(), Error> {
        // The work is done before the lock is taken, since on SQLite the lock holds up the journal.
        let mut history = self.history()?;
        let before = history.view()?.event_range;
        let from = before.compacted_until.max(before.from);
        let rows = history.0.read_page(Table::EventLog, (from.0 + 1, 0), BATCH_BYTES)?;
        drop(history);
        let (Some(&((first_key, _), _)), Some(&((last_key, _), _))) = (rows.first(), rows.last())
        else {
            return Ok(());
        };
        let has_backlog = rows.iter().map(|row| row.1.len()).sum::<usize>() >= BATCH_BYTES;
        let open = |(_, value)| Packed(value).open().map(|block: Block| block.starting_at(from));
        let blocks: Result<Vec<Block>, Error> = rows.into_iter().map(open).collect();
        let repacked = blocks.and_then(|blocks| repack(&blocks, EVENTS_PER_BLOCK));

        let (mut transaction, view) = self.fenced(Access::Ordered(Table::EventLog), epoch)?;
        if view.event_range != before {
            return Ok(());
        }
        let mut compacted_until = orrery_kernel::Tick(last_key);
        // Blocks that are damaged stay as they are, and are passed over.
        if let Ok(repacked) = &repacked {
            transaction.delete(Table::EventLog, majors(first_key..=last_key));
            for block in repacked {
                transaction.put(Table::EventLog, (block.until.0, 0), block);
            }
            // The last block is seldom full, so it is merged again, unless that would gain no ground.
            if let Some(last) = repacked.last().filter(|_| repacked.len() > 1 || !has_backlog) {
                compacted_until = last.from;
            }
        }
        let loose_bytes = if has_backlog { COMPACT_AT_BYTES } else { 0 };
        let event_range = EventRange { compacted_until, loose_bytes, ..before };
        transaction.put(Table::State, EVENT_RANGE, &event_range);
        transaction.commit()
    }
}
