//! Creating a world in a store, recognising a store, and what it keeps about the world as a whole.

use super::Store;
use super::checkpoint_parts::put_parts;
use super::transaction::{EVENT_RANGE, HEAD, LEASE, RETENTION, Transaction};
use crate::{
    Access, Build, Error, EventRange, Head, Key, Lease, Manifest, Packed, Retention, Table, Write,
};

/// The stored format that this release writes. It reads every earlier one as it is, since each
/// has only added to the last. A store takes this number when this release first runs its world.
pub const FORMAT: usize = 2;

/// This key and those below are in [`Table::World`]. The format is plain digits, for any release to
/// read.
pub(super) const FORMAT_KEY: Key = (0, 0);
pub(super) const CONTENT: Key = (1, 0);
pub(super) const CREDENTIALS: Key = (2, 0);
const CLIENT_SECRETS: Key = (3, 0);
/// The major of content that is not the current one. The minor is its edition.
const EDITIONS: u64 = 4;
/// The public certificate that the shards last showed to their clients.
const SERVED_CERTIFICATE: Key = (5, 0);
/// Nothing reads this row. It gives a durable transaction something to write.
pub(super) const FLUSH: Key = (6, 0);
/// The major of the revocations. The minor is a revocation's number.
pub(super) const REVOCATIONS: u64 = 7;
/// This stands in place of the format while a copy is being written to the store.
pub(super) const UNFINISHED: &[u8] = b"unfinished";

/// A world at tick 0.
pub struct NewWorld {
    /// The resolved scenario.
    pub content: Packed,
    pub build: Build,
    pub manifest: Manifest,
    pub parts: Vec<(usize, Packed)>,
}

impl Store {
    /// Returns the world's content, or `None` if no world has been created here. The store is not
    /// changed.
    pub fn content(&mut self) -> Result<Option<Packed>, Error> {
        if !self.backend.has_tables()? {
            return Ok(None);
        }
        let mut transaction = self.begin(Access::Read)?;
        if format(&mut transaction)?.is_none() {
            return Ok(None);
        }
        let content = transaction.get(Table::World, CONTENT)?;
        Ok(Some(Packed(content.ok_or_else(|| Error::Damaged("its content is missing".into()))?)))
    }

    /// Creates a world in an empty store. Returns false if the store holds one, as when another
    /// shard got there first.
    pub fn create_world(&mut self, world: &NewWorld) -> Result<bool, Error> {
        let Some(mut transaction) = self.begin_filling()? else { return Ok(false) };
        put_parts(&mut transaction, world.manifest.id, &world.parts);
        transaction.put(Table::Checkpoints, (world.manifest.id, 0), &world.manifest);
        transaction.put(
            Table::State,
            LEASE,
            &Lease { build: world.build.clone(), ..Lease::default() },
        );
        transaction.put(Table::State, HEAD, &Head::default());
        transaction.put(Table::State, RETENTION, &Retention::default());
        transaction.put(Table::State, EVENT_RANGE, &EventRange::default());
        transaction.writes.push(Write::Put(Table::World, CONTENT, world.content.0[..].into()));
        transaction.writes.push(put_format(FORMAT));
        transaction.commit().map(|()| true)
    }

    /// Leaves content for the first epoch of a build with this edition to make the world's own.
    pub fn stage(&mut self, edition: u64, content: Packed) -> Result<(), Error> {
        self.keep_first((EDITIONS, edition), content).map(drop)
    }

    /// Begins the transaction that fills an empty store. Returns `None` if the store is not empty.
    pub(super) fn begin_filling<'w>(&mut self) -> Result<Option<Transaction<'_, 'w>>, Error> {
        if !self.backend.has_tables()? {
            self.backend.create_tables()?;
        }
        let mut transaction = self.begin(Access::Maintenance)?;
        Ok(transaction.get(Table::World, FORMAT_KEY)?.is_none().then_some(transaction))
    }

    /// The cluster's credentials: those stored, or else `fresh`, which are then stored.
    pub fn credentials(&mut self, fresh: Packed) -> Result<Packed, Error> {
        self.keep_first(CREDENTIALS, fresh)
    }

    /// This is like [`credentials`](Self::credentials), but for the secret that signs tokens and
    /// the certificate that shards show their clients.
    pub fn client_secrets(&mut self, fresh: Packed) -> Result<Packed, Error> {
        self.keep_first(CLIENT_SECRETS, fresh)
    }

    /// Reads the client secrets without a write, which a full disk or a missing standby would hold
    /// up.
    pub fn read_client_secrets(&mut self) -> Result<Option<Packed>, Error> {
        Ok(self.begin(Access::Read)?.get(Table::World, CLIENT_SECRETS)?.map(Packed))
    }

    pub fn set_served_certificate(&mut self, pem: &str) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Ordered(Table::World))?;
        transaction.put(Table::World, SERVED_CERTIFICATE, &pem);
        transaction.commit()
    }

    /// Returns the certificate that clients were last shown, or `None` if the world has not been
    /// served.
    pub fn served_certificate(&mut self) -> Result<Option<String>, Error> {
        let stored = self.begin(Access::Read)?.get(Table::World, SERVED_CERTIFICATE)?;
        stored.map(|value| Packed(value).open()).transpose()
    }

    /// Returns the value under `key`, after storing `fresh` there if there was none.
    fn keep_first(&mut self, key: Key, fresh: Packed) -> Result<Packed, Error> {
        let mut transaction = self.begin(Access::Ordered(Table::World))?;
        if let Some(stored) = transaction.get(Table::World, key)? {
            return transaction.commit().map(|()| Packed(stored));
        }
        transaction.writes.push(Write::Put(Table::World, key, fresh.0.clone().into()));
        transaction.commit().map(|()| fresh)
    }
}

/// Makes the staged edition `to` the world's content, and keeps the current content as edition
/// `from`.
pub(super) fn swap_content(
    transaction: &mut Transaction<'_, '_>,
    from: u64,
    to: u64,
) -> Result<(), Error> {
    let missing = || Error::Damaged("its content is missing".into());
    let new = transaction.get(Table::World, (EDITIONS, to))?.ok_or_else(missing)?;
    let old = transaction.get(Table::World, CONTENT)?.ok_or_else(missing)?;
    // The old content is kept, since shards that started while it was current have not staged it.
    transaction.writes.push(Write::Put(Table::World, (EDITIONS, from), old.into()));
    transaction.writes.push(Write::Put(Table::World, CONTENT, new.into()));
    Ok(())
}

pub(super) fn put_format(format: usize) -> Write<'static> {
    Write::Put(Table::World, FORMAT_KEY, format.to_string().into_bytes().into())
}

fn format(transaction: &mut Transaction<'_, '_>) -> Result<Option<usize>, Error> {
    let Some(text) = transaction.get(Table::World, FORMAT_KEY)? else { return Ok(None) };
    if text == UNFINISHED {
        return Err(Error::refused("the store is an unfinished copy", "delete it, and copy again"));
    }
    match String::from_utf8_lossy(&text).parse() {
        Ok(0) | Err(_) => Err(Error::Damaged("its format version cannot be read".into())),
        Ok(stored) if stored <= FORMAT => Ok(Some(stored)),
        Ok(stored) => Err(Error::refused(
            format!(
                "the store is in format {stored}, and this release reads up to format {FORMAT}"
            ),
            "open it with a newer release",
        )),
    }
}
