//! Where a store is, and how to connect to it.

use std::fmt;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::backend::{Postgres, PostgresAddress, Sqlite};
use crate::{Backend, Error, Memory, Store};

#[derive(Clone)]
pub struct Location(Place);

#[derive(Clone)]
enum Place {
    Memory(Memory),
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
        Location(Place::Memory(Memory::default()))
    }

    /// A `postgres://` URL, or else a file.
    pub fn parse(text: &str) -> Result<Location, Error> {
        match text.split_once("://") {
            None => Ok(Location(Place::File(text.into()))),
            Some(("postgres" | "postgresql", _)) => {
                Ok(Location(Place::Postgres(Box::new(PostgresAddress::parse(text)?))))
            }
            Some((scheme, _)) => Err(Error::refused(
                format!("`{scheme}://` is not a kind of store"),
                "give a file's path for SQLite, or a postgres:// URL",
            )),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        if let Place::File(path) = &self.0 { Some(path) } else { None }
    }

    /// Whether shards that were started separately can use it together.
    pub fn is_shared(&self) -> bool {
        matches!(self.0, Place::Postgres(_))
    }

    /// The database server's host and port, if it is reached by TCP.
    pub fn server(&self) -> Option<(&str, u16)> {
        if let Place::Postgres(address) = &self.0 { address.host() } else { None }
    }

    /// Creates the file if there is none.
    pub fn own(&self) -> Result<Ownership, Error> {
        let Some(path) = self.file() else { return Ok(Ownership { _file: None }) };
        let file = File::options().append(true).create(true).open(path).map_err(|error| {
            Error::refused(
                format!("cannot open the store: {error}"),
                "name a file in a writable folder",
            )
        })?;
        match file.try_lock() {
            Ok(()) => Ok(Ownership { _file: Some(file) }),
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

    /// A transaction that stalls for longer than `lease` is ended by the server.
    pub fn backend(&self, lease: Duration) -> Result<Box<dyn Backend>, Error> {
        Ok(match &self.0 {
            Place::Memory(memory) => Box::new(memory.clone()),
            Place::File(path) if !path.is_file() => {
                return Err(Error::refused("there is no such store", "check the path"));
            }
            Place::File(path) => Box::new(Sqlite::open(path)?),
            Place::Postgres(address) => Box::new(Postgres::new((**address).clone(), lease)?),
        })
    }

    pub fn connect(&self, lease: Duration) -> Result<Store, Error> {
        self.backend(lease).map(Store::new)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Memory(_) => f.write_str("memory"),
            Place::File(path) => path.display().fmt(f),
            Place::Postgres(address) => address.fmt(f),
        }
    }
}
