//! Each client's last command, by which the leader tells a repeat from a new command.

use std::collections::{BTreeMap, BTreeSet};

use orrery_store::ClientCursor;
use serde::{Deserialize, Serialize};

const DAY_MS: u64 = 86_400_000;
/// A client that gives no command while the world is served for this long is forgotten.
const MAX_IDLE_MS: u64 = 30 * DAY_MS;
/// With more clients than this, those that have been idle for a day are forgotten too.
const MANY_CLIENTS: usize = 1_000_000;
/// One append forgets at most this many clients, so that forgetting never makes it slow.
const MAX_LAPSED_AT_ONCE: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ClientCursors {
    by_client: BTreeMap<u64, ClientCursor>,
    /// The same cursors as pairs of `uptime_ms` and client, so that the oldest comes first.
    by_age: BTreeSet<(u64, u64)>,
}

impl ClientCursors {
    pub fn get(&self, client: u64) -> Option<&ClientCursor> {
        self.by_client.get(&client)
    }

    pub fn insert(&mut self, cursor: ClientCursor) {
        if let Some(earlier) = self.by_client.insert(cursor.client, cursor) {
            self.by_age.remove(&(earlier.uptime_ms, earlier.client));
        }
        self.by_age.insert((cursor.uptime_ms, cursor.client));
    }

    /// Forgets some of the clients that have been idle for too long, and returns them.
    pub fn remove_lapsed(&mut self, uptime_ms: u64) -> Vec<u64> {
        let mut lapsed = Vec::new();
        while let Some(&(last_ms, client)) = self.by_age.first() {
            let max_idle_ms = if self.by_age.len() > MANY_CLIENTS { DAY_MS } else { MAX_IDLE_MS };
            if lapsed.len() == MAX_LAPSED_AT_ONCE || uptime_ms < last_ms + max_idle_ms {
                break;
            }
            self.by_age.pop_first();
            self.by_client.remove(&client);
            lapsed.push(client);
        }
        lapsed
    }
}

#[cfg(test)]
mod tests {
    use orrery_kernel::Tick;

    use super::*;

    fn cursor(client: u64, day: u64) -> ClientCursor {
        ClientCursor {
            client,
            sequence: 1,
            tick: Tick(0),
            fingerprint: None,
            uptime_ms: day * DAY_MS,
        }
    }

    #[test]
    fn only_idle_clients_are_forgotten_and_a_few_at_a_time() {
        let mut cursors = ClientCursors::default();
        for client in 0..100 {
            cursors.insert(cursor(client, 0));
        }
        cursors.insert(cursor(7, 29));
        assert!(cursors.remove_lapsed(30 * DAY_MS - 1).is_empty());
        assert_eq!(cursors.remove_lapsed(30 * DAY_MS).len(), MAX_LAPSED_AT_ONCE);
        assert_eq!(cursors.remove_lapsed(30 * DAY_MS).len(), 99 - MAX_LAPSED_AT_ONCE);
        assert!(cursors.get(7).is_some() && cursors.get(8).is_none());
        assert_eq!(cursors.remove_lapsed(59 * DAY_MS), [7]);
    }
}
