//! Founding a store, recognising one, and bringing its format up to date.

use super::Store;
use super::checkpoints::{manifests, put_parts};
use super::transaction::{CHRONICLED, HEAD, LEASE, RETENTION, Transaction};
use crate::{
    Access, Build, Chronicled, Error, Head, Key, Lease, Manifest, Packed, Retention, Table, Write,
};

/// Rewrites a sealed store in one format as the next.
type Migration = fn(&mut Transaction<'_, '_>) -> Result<(), Error>;

/// The first takes format 1 to format 2.
const MIGRATIONS: &[Migration] = &[];

/// The stored format that this release writes.
pub const FORMAT: usize = MIGRATIONS.len() + 1;

/// Keys in [`Table::World`]. The format is plain digits, for any release to read.
pub(super) const FORMAT_KEY: Key = (0, 0);
pub(super) const CONTENT: Key = (1, 0);
pub(super) const CREDENTIALS: Key = (2, 0);
const CLIENT_SECRETS: Key = (3, 0);
/// Content that is not the current one, by edition.
const EDITIONS: u64 = 4;
/// In place of the format, while a store is copied into.
pub(super) const UNFINISHED: &[u8] = b"unfinished";

/// A world at tick 0.
pub struct Founding {
    /// The resolved scenario.
    pub content: Packed,
    pub build: Build,
    pub manifest: Manifest,
    pub parts: Vec<(usize, Packed)>,
}

impl Store {
    /// `None` if no world has been founded here. Changes nothing.
    pub fn content(&mut self) -> Result<Option<Packed>, Error> {
        if !self.backend.has_tables()? {
            return Ok(None);
        }
        let mut transaction = self.begin(Access::Read)?;
        if format(&mut transaction, FORMAT)?.is_none() {
            return Ok(None);
        }
        let content = transaction.get(Table::World, CONTENT)?;
        Ok(Some(Packed(content.ok_or_else(|| Error::Damaged("its content is missing".into()))?)))
    }

    /// False if another shard got there first.
    pub fn found(&mut self, world: &Founding) -> Result<bool, Error> {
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
        transaction.put(Table::State, CHRONICLED, &Chronicled::default());
        transaction.writes.push(Write::Put(Table::World, CONTENT, world.content.0[..].into()));
        transaction.writes.push(put_format(FORMAT));
        transaction.commit().map(|()| true)
    }

    /// Leaves content for the first epoch of a build with this edition to make the world's own.
    pub fn stage(&mut self, edition: u64, content: Packed) -> Result<(), Error> {
        self.keep_first((EDITIONS, edition), content).map(drop)
    }

    /// `None` unless the store is empty.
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

    /// The same for what signs tokens, and what shards show their clients.
    pub fn client_secrets(&mut self, fresh: Packed) -> Result<Packed, Error> {
        self.keep_first(CLIENT_SECRETS, fresh)
    }

    fn keep_first(&mut self, key: Key, fresh: Packed) -> Result<Packed, Error> {
        let mut transaction = self.begin(Access::Ordered(Table::World))?;
        if let Some(stored) = transaction.get(Table::World, key)? {
            return Ok(Packed(stored));
        }
        transaction.writes.push(Write::Put(Table::World, key, fresh.0.clone().into()));
        transaction.commit().map(|()| fresh)
    }

    /// Brings an older format up to this release's.
    pub fn migrate(&mut self) -> Result<(), Error> {
        self.migrate_by(MIGRATIONS)
    }

    /// Each step is one transaction, so a crash leaves one format or the next.
    fn migrate_by(&mut self, migrations: &[Migration]) -> Result<(), Error> {
        let newest_format = migrations.len() + 1;
        // The lock holds up a running cluster, so it is taken only if there is work to do.
        while format(&mut self.begin(Access::Read)?, newest_format)? < Some(newest_format) {
            let mut transaction = self.begin(Access::Maintenance)?;
            let stored = format(&mut transaction, newest_format)?;
            let Some((from, migrate)) = stored.and_then(|it| Some((it, migrations.get(it - 1)?)))
            else {
                return Ok(());
            };
            let (view, newest) = (transaction.view()?, manifests(&mut transaction)?.pop());
            if view.live_members().next().is_some()
                || newest.is_none_or(|it| it.tick < view.settled())
            {
                let problem = format!("the store is in format {from}, and is not sealed");
                let fix = format!("stop orrery {} on it with SIGTERM", view.lease.build.release);
                return Err(Error::refused(problem, fix));
            }
            migrate(&mut transaction)?;
            transaction.writes.push(put_format(from + 1));
            transaction.commit()?;
        }
        Ok(())
    }
}

pub(super) fn swap_content(
    transaction: &mut Transaction<'_, '_>,
    from: u64,
    to: u64,
) -> Result<(), Error> {
    let missing = || Error::Damaged("its content is missing".into());
    let new = transaction.get(Table::World, (EDITIONS, to))?.ok_or_else(missing)?;
    let old = transaction.get(Table::World, CONTENT)?.ok_or_else(missing)?;
    // Shards that started while it was current have not staged it.
    transaction.writes.push(Write::Put(Table::World, (EDITIONS, from), old.into()));
    transaction.writes.push(Write::Put(Table::World, CONTENT, new.into()));
    Ok(())
}

pub(super) fn put_format(format: usize) -> Write<'static> {
    Write::Put(Table::World, FORMAT_KEY, format.to_string().into_bytes().into())
}

fn format(transaction: &mut Transaction<'_, '_>, newest: usize) -> Result<Option<usize>, Error> {
    let Some(text) = transaction.get(Table::World, FORMAT_KEY)? else { return Ok(None) };
    if text == UNFINISHED {
        return Err(Error::refused("the store is an unfinished copy", "delete it, and copy again"));
    }
    match String::from_utf8_lossy(&text).parse() {
        Ok(0) | Err(_) => Err(Error::Damaged("its format version cannot be read".into())),
        Ok(stored) if stored <= newest => Ok(Some(stored)),
        Ok(stored) => Err(Error::refused(
            format!(
                "the store is in format {stored}, and this release reads up to format {newest}"
            ),
            "open it with a newer release",
        )),
    }
}

#[cfg(test)]
mod tests {
    use orrery_kernel::Tick;

    use super::*;
    use crate::Memory;

    fn append_a_mark(transaction: &mut Transaction<'_, '_>) -> Result<(), Error> {
        let content: String = Packed(transaction.get(Table::World, CONTENT)?.unwrap()).open()?;
        transaction.put(Table::World, CONTENT, &(content + "+"));
        Ok(())
    }

    #[test]
    fn migrations_run_once_each_and_only_on_a_sealed_store() {
        let mut store = Store::new(Box::new(Memory::default()));
        let manifest = Manifest { id: 0, tick: Tick(0), weights: vec![] };
        let world = Founding {
            content: Packed::of("old"),
            build: Build::default(),
            manifest,
            parts: vec![],
        };
        assert!(store.found(&world).unwrap());
        let set_horizon = |store: &mut Store, tick| {
            let mut transaction = store.begin(Access::Exclusive).unwrap();
            transaction.put(Table::State, HEAD, &Head { horizon: Tick(tick), ..Head::default() });
            transaction.commit().unwrap();
        };
        set_horizon(&mut store, 5);
        assert!(store.migrate_by(&[append_a_mark]).unwrap_err().to_string().contains("not sealed"));
        set_horizon(&mut store, 0);
        store.migrate_by(&[append_a_mark]).unwrap();
        store.migrate_by(&[append_a_mark as Migration; 3]).unwrap();
        let content = store.begin(Access::Read).unwrap().get(Table::World, CONTENT).unwrap();
        assert_eq!(Packed(content.unwrap()).open::<String>().unwrap(), "old+++");
        assert!(store.content().unwrap_err().to_string().contains("is in format 4"));
    }
}
