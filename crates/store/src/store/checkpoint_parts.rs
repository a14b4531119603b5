//! Writes and reads the parts of checkpoints. A large part is cut into pieces, so that no write is
//! long.

use std::borrow::Cow;

use super::checkpoint_bases::{base_for, base_key};
use super::transaction::Transaction;
use super::{Store, StoreHistory};
use crate::{Access, CheckpointId, Error, Packed, Select, Table, Write};

/// The most bytes in one write, which is few enough that it does not hold up a heartbeat, or
/// outlast a lease on a slow network.
const CHUNK_BYTES: usize = 512 << 10;
/// The row of a part that is in pieces begins with this mark. The number of pieces follows, in two
/// bytes.
const IN_PIECES: &[u8] = b"ORRS";

/// A row's minor key, and its value.
type PartRow<'a> = (u64, Cow<'a, [u8]>);

fn piece_key(index: u64, piece: u16) -> u64 {
    (index + 1) << 32 | u64::from(piece)
}

fn rows_of(parts: &[(usize, Packed)]) -> Vec<PartRow<'_>> {
    let mut rows = Vec::new();
    for (index, Packed(bytes)) in parts {
        let index = *index as u64;
        if bytes.len() <= CHUNK_BYTES {
            rows.push((index, bytes.into()));
            continue;
        }
        let pieces = bytes.chunks(CHUNK_BYTES);
        let count = u16::try_from(pieces.len()).expect("LZ4 holds no more than 4 GB");
        rows.push((index, [IN_PIECES, &count.to_le_bytes()].concat().into()));
        rows.extend((0..count).zip(pieces).map(|(n, piece)| (piece_key(index, n), piece.into())));
    }
    rows
}

pub(super) fn put_parts<'w>(
    transaction: &mut Transaction<'_, 'w>,
    checkpoint: CheckpointId,
    parts: &'w [(usize, Packed)],
) {
    let put = |(minor, value)| Write::Put(Table::Parts, (checkpoint, minor), value);
    transaction.writes.extend(rows_of(parts).into_iter().map(put));
}

impl Store {
    /// Stores what has changed in these parts, and returns how many bytes that took.
    pub(super) fn save_parts(
        &mut self,
        epoch: u64,
        checkpoint: CheckpointId,
        parts: &[(usize, Packed)],
    ) -> Result<u64, Error> {
        let mut history = self.history()?;
        let committed = history.checkpoints()?;
        if committed.last().is_some_and(|newest| newest.id >= checkpoint) {
            drop(history);
            // The request is a late repeat, and would now be written against another base.
            return self.fenced(Access::Fenced, epoch)?.0.commit().map(|()| 0);
        }
        let base = base_for(checkpoint, &committed, &mut history.0)?;
        let indices = Vec::from_iter(parts.iter().map(|(index, _)| *index));
        let earlier = match base.map(|base| history.stored_parts(base, &indices)) {
            Some(Err(Error::Damaged(_))) | None => Vec::new(),
            Some(earlier) => earlier?,
        };
        drop(history);
        let mut stored = Vec::new();
        for (place, (index, part)) in parts.iter().enumerate() {
            // Where the base is damaged, the part is stored whole.
            let earlier = earlier.get(place).and_then(|it| it.bytes().ok());
            let packed = match base.zip(earlier) {
                Some((base, earlier)) => Packed::delta(&part.bytes()?, base, &earlier),
                None => Packed::whole_part(&part.bytes()?),
            };
            stored.push((*index, packed));
        }
        self.write_parts(epoch, checkpoint, base, &stored)?;
        Ok(stored.iter().map(|(_, Packed(bytes))| bytes.len() as u64).sum())
    }

    fn write_parts(
        &mut self,
        epoch: u64,
        checkpoint: CheckpointId,
        base: Option<CheckpointId>,
        parts: &[(usize, Packed)],
    ) -> Result<(), Error> {
        let base_row = base.map(|base| (base_key(checkpoint).1, Packed::plain(&base).0.into()));
        let rows = Vec::from_iter(base_row.into_iter().chain(rows_of(parts)));
        let mut rest = &rows[..];
        while !rest.is_empty() {
            let mut bytes = 0;
            let fitting = rest.iter().take_while(|(_, value)| {
                bytes += value.len();
                bytes <= CHUNK_BYTES
            });
            let chunk = rest.split_off(..fitting.count()).expect("they were counted");
            let (mut transaction, _) = self.fenced(Access::Fenced, epoch)?;
            for (minor, value) in chunk {
                let key = (checkpoint, *minor);
                transaction.writes.push(Write::Put(Table::Parts, key, value[..].into()));
            }
            transaction.commit()?;

            let minors = Vec::from_iter(chunk.iter().map(|(minor, _)| *minor));
            let read_back = self.history()?.part_rows(checkpoint, &minors);
            let written = chunk.iter().map(|(_, value)| &value[..]);
            if !read_back.is_ok_and(|read| read.iter().eq(written)) {
                return Err(Error::Unreachable("a checkpoint did not read back as written".into()));
            }
        }
        Ok(())
    }
}

impl StoreHistory<'_> {
    /// Returns the parts whole, in the order asked for. Their checksums may be checked only when
    /// they are opened.
    pub fn parts(
        &mut self,
        checkpoint: CheckpointId,
        indices: &[usize],
    ) -> Result<Vec<Packed>, Error> {
        let mut parts = self.stored_parts(checkpoint, indices)?;
        while let Some(base) = parts.iter().find_map(Packed::base) {
            let (deltas, indices): (Vec<&mut Packed>, Vec<usize>) =
                parts.iter_mut().zip(indices).filter(|(part, _)| part.base() == Some(base)).unzip();
            for (delta, earlier) in deltas.into_iter().zip(self.stored_parts(base, &indices)?) {
                *delta = delta.apply_to(&earlier.bytes()?)?;
            }
        }
        Ok(parts)
    }

    /// Returns the parts as they are stored, so that some may be deltas.
    fn stored_parts(
        &mut self,
        checkpoint: CheckpointId,
        indices: &[usize],
    ) -> Result<Vec<Packed>, Error> {
        let minors = Vec::from_iter(indices.iter().map(|&index| index as u64));
        let mut parts = self.part_rows(checkpoint, &minors)?;
        for (part, index) in parts.iter_mut().zip(minors) {
            if let Some(&[low, high]) = part.strip_prefix(IN_PIECES) {
                let pieces = 0..u16::from_le_bytes([low, high]);
                let minors = Vec::from_iter(pieces.map(|piece| piece_key(index, piece)));
                *part = self.part_rows(checkpoint, &minors)?.concat();
            }
        }
        Ok(parts.into_iter().map(Packed).collect())
    }

    fn part_rows(
        &mut self,
        checkpoint: CheckpointId,
        minors: &[u64],
    ) -> Result<Vec<Vec<u8>>, Error> {
        let mut rows = self.0.read(Table::Parts, Select::Listed { major: checkpoint, minors })?;
        let take = |minor: &u64| match rows.binary_search_by_key(minor, |&((_, key), _)| key) {
            Ok(place) => Ok(std::mem::take(&mut rows[place].1)),
            Err(_) => Err(Error::Damaged(format!("part {minor} is missing"))),
        };
        minors.iter().map(take).collect()
    }
}
