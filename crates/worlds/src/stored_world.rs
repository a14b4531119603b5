//! Opens a store that holds a world, for a command that does not run that world.

use std::time::{Duration, Instant};

use orrery_cluster::RunError;
use orrery_store::{ClusterState, Error as StoreError, Location, Store};

use crate::{Content, WorldError};

/// How long a connection that holds no lease may stall inside a write.
pub const MAX_STALL: Duration = Duration::from_secs(2);

/// Parses a file's path or a database's URL into the location of a store.
pub fn locate(text: &str) -> Result<Location, WorldError> {
    // The text may hold a password, so an error does not repeat it.
    Location::parse(text).map_err(|error| WorldError::of_store("the store's URL", error))
}

/// A connection to a store that holds a world, for a command that does not run that world.
pub struct StoredWorld {
    pub location: Location,
    pub store: Store,
    pub content: Content,
}

impl StoredWorld {
    /// Connects to the store at a path or a URL, and reads its world's content.
    pub fn open(text: &str) -> Result<StoredWorld, WorldError> {
        let location = locate(text)?;
        let open = || {
            let mut store = location.connect(MAX_STALL)?;
            Ok::<_, StoreError>((Content::read(&mut store)?, store))
        };
        let (content, store) = open().map_err(|error| WorldError::of_store(&location, error))?;
        Ok(StoredWorld { location, store, content })
    }

    /// Calls `work` with the store, and names the store in any error that `work` returns.
    pub fn with<T>(
        &mut self,
        work: impl FnOnce(&mut Store) -> Result<T, RunError>,
    ) -> Result<T, WorldError> {
        work(&mut self.store).map_err(|failure| WorldError::of_store(&self.location, failure))
    }
}

/// Reads the cluster's state. A step of the store's clock can make every shard look dead, so in
/// that case this waits a moment for a heartbeat.
pub fn steady_view(store: &mut Store) -> Result<ClusterState, StoreError> {
    const POLL: Duration = Duration::from_millis(50);
    const MAX_WAIT: Duration = Duration::from_millis(400);
    let began = Instant::now();
    loop {
        let view = store.view()?;
        if view.live_members().next().is_some()
            || view.members.is_empty()
            || began.elapsed() > MAX_WAIT
        {
            return Ok(view);
        }
        std::thread::sleep(POLL);
    }
}
