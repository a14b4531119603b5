//! The journal and the chronology. Each grows only at its end, and takes nothing twice.

use super::Store;
use super::transaction::{CHRONICLED, HEAD};
use crate::{Access, Block, Entry, Error, Head, Key, Mark, Table};

fn mark_key(client: u64) -> Key {
    (client >> 32, client & 0xffff_ffff)
}

impl Store {
    pub(super) fn append(
        &mut self,
        epoch: u64,
        head: &Head,
        entries: &[Entry],
        marks: &[Mark],
        served: bool,
    ) -> Result<(), Error> {
        let (mut transaction, view) = self.fenced(Access::Ordered(Table::Journal), epoch)?;
        let (stored, number) = (view.head.appends, head.appends);
        if number <= stored {
            return Ok(());
        }
        if number > stored + 1 {
            return Err(Error::WentBackwards(format!("it has {stored} of {} appends", number - 1)));
        }
        for entry in entries {
            transaction.put(Table::Journal, (entry.tick.0, entry.position), entry);
        }
        marks.iter().for_each(|mark| transaction.put(Table::Marks, mark_key(mark.client), mark));
        let served_at_ms = served.then_some(view.now_ms);
        transaction.put(Table::State, HEAD, &Head { served_at_ms, ..head.clone() });
        transaction.commit()
    }

    pub(super) fn chronicle(&mut self, epoch: u64, block: &Block) -> Result<(), Error> {
        let (mut transaction, mut view) = self.fenced(Access::Ordered(Table::Chronology), epoch)?;
        let stored = view.chronicled.until;
        if block.until <= stored {
            return Ok(());
        }
        if block.from != stored {
            let cause = format!("its events end at tick {stored}, not {}", block.from);
            return Err(Error::WentBackwards(cause));
        }
        if !block.runs.is_empty() {
            transaction.put(Table::Chronology, (block.until.0, 0), block);
        }
        view.chronicled.until = block.until;
        transaction.put(Table::State, CHRONICLED, &view.chronicled);
        transaction.commit()
    }
}
