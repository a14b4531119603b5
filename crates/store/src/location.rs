//! Where a store is, and how to connect to it.

use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::backend::{PostgresAddress, PostgresBackend, SqliteBackend};
use crate::{Backend, Error, MemoryBackend, Store};

/// A store holds the token secret and a private key, so only its owner may read it.
const PRIVATE_MODE: u32 = 0o600;
const GROUP_AND_OTHERS: u32 = 0o077;

/// Where a store is: in memory, in an SQLite file or in a PostgreSQL database.
#[derive(Clone)]
pub struct Location(StoreKind);

#[derive(Clone)]
enum StoreKind {
    Memory(MemoryBackend),
    File(PathBuf),
    Postgres(Box<PostgresAddress>),
}

/// Keeps other processes from running the world in a file.
///
/// It must outlive this process's connections: closing any descriptor of a
/// file drops all the locks that SQLite holds on it.
pub struct Ownership {
    _file: Option<File>,
}

impl Location {
    pub fn in_memory() -> Location {
        Location(StoreKind::Memory(MemoryBackend::default()))
    }

    /// Parses a `postgres://` URL or libpq's `keyword=value` form. Any other text names a file.
    ///
    /// What the text leaves out comes from the process's `PG*` variables, as in libpq.
    pub fn parse(text: &str) -> Result<Location, Error> {
        let home = std::env::home_dir().map(|home| ("HOME".into(), home.into_os_string()));
        Location::parse_with_environment(text, std::env::vars_os().chain(home))
    }

    /// Like [`parse`](Self::parse), with `variables` in place of `HOME` and the `PG*` variables.
    pub fn parse_with_environment(
        text: &str,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Result<Location, Error> {
        if !Location::names_a_server(text) {
            return Ok(Location(StoreKind::File(text.into())));
        }
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        let address = PostgresAddress::parse(text, &variables.collect())?;
        Ok(Location(StoreKind::Postgres(Box::new(address))))
    }

    /// Whether the text is meant for a database server, even if it is mistyped.
    /// Such a text may hold a password, so it must not be printed or used as a file's name.
    pub fn names_a_server(text: &str) -> bool {
        PostgresAddress::resembles(text)
    }

    pub fn file(&self) -> Option<&Path> {
        if let StoreKind::File(path) = &self.0 { Some(path) } else { None }
    }

    /// Whether shards that were started separately can use the store together.
    pub fn is_shared(&self) -> bool {
        matches!(self.0, StoreKind::Postgres(_))
    }

    /// The database server's host and port, if it is reached by TCP.
    pub fn server(&self) -> Option<(&str, u16)> {
        if let StoreKind::Postgres(address) = &self.0 { address.host() } else { None }
    }

    /// Locks the store's file for this process. Creates the file if there is none, and makes it
    /// private to its owner.
    pub fn own(&self) -> Result<Ownership, Error> {
        let Some(path) = self.file() else { return Ok(Ownership { _file: None }) };
        let opened = File::options().append(true).create(true).mode(PRIVATE_MODE).open(path);
        let file = opened.map_err(|error| {
            Error::refused(
                format!("cannot open the store: {error}"),
                "name a file in a writable folder",
            )
        })?;
        match file.try_lock() {
            Ok(()) => {
                make_private(path).map_err(|error| {
                    let problem = format!("cannot make the store private: {error}");
                    Error::refused(problem, "run `chmod 600` on it, and on its -wal and -shm files")
                })?;
                Ok(Ownership { _file: Some(file) })
            }
            Err(TryLockError::Error(error)) => Err(Error::Unreachable(error.to_string())),
            Err(TryLockError::WouldBlock) => Err(Error::refused(
                "another process is running this store",
                "stop it first; use --shards for more shards here, or PostgreSQL across machines",
            )),
        }
    }

    /// Whether a process [owns](Self::own) the file. Ask before connecting: closing the file drops SQLite's locks.
    pub fn is_owned(&self) -> bool {
        let file = self.file().and_then(|path| File::open(path).ok());
        file.is_some_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Opens a backend. PostgreSQL ends any of its transactions that stalls for longer than
    /// `lease`.
    pub fn backend(&self, lease: Duration) -> Result<Box<dyn Backend>, Error> {
        Ok(match &self.0 {
            StoreKind::Memory(memory) => Box::new(memory.clone()),
            StoreKind::File(path) if !path.is_file() => {
                return Err(Error::refused("there is no such store", "check the path"));
            }
            StoreKind::File(path) => Box::new(SqliteBackend::open(path)?),
            StoreKind::Postgres(address) => {
                Box::new(PostgresBackend::new((**address).clone(), lease)?)
            }
        })
    }

    pub fn connect(&self, lease: Duration) -> Result<Store, Error> {
        self.backend(lease).map(Store::new)
    }
}

/// Takes away all access of the group and others. SQLite gives the store's own mode to
/// the `-wal` and `-shm` files that it creates, but leaves those that exist as they are.
fn make_private(store: &Path) -> io::Result<()> {
    // SQLite keeps its other files beside the target of a link.
    let store = store.canonicalize()?;
    let mut exposed = Vec::new();
    for suffix in ["", "-wal", "-shm"] {
        let mut path = store.clone().into_os_string();
        path.push(suffix);
        if let Ok(metadata) = fs::symlink_metadata(&path)
            && metadata.is_file()
            && metadata.permissions().mode() & GROUP_AND_OTHERS != 0
        {
            exposed.push(path);
        }
    }
    // A file that was named by mistake is refused later, and must be left as it was.
    if exposed.is_empty() || SqliteBackend::open(&store).and_then(|mut it| it.has_tables()).is_err()
    {
        return Ok(());
    }
    for path in exposed {
        match fs::set_permissions(path, Permissions::from_mode(PRIVATE_MODE)) {
            // Only a file's owner can change its mode, and this one chose to share it with us.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {}
            // SQLite removes an empty log when its last connection closes.
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            result => result?,
        }
    }
    Ok(())
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            StoreKind::Memory(_) => f.write_str("memory"),
            StoreKind::File(path) => path.display().fmt(f),
            StoreKind::Postgres(address) => address.fmt(f),
        }
    }
}
