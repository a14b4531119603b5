//! The ids of the actors that no scenario lists. They take the last roots, so that they shift no other id.
//!
//! Stored worlds depend on all of this.

use std::ops::Range;

use orrery_kernel::{Id, PARTITIONS};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The actor that creates the players, and takes the backend's commands.
pub const REGISTRAR: Id = Id::root(REGISTRAR_ROOT);
/// The actor that follows the timeline. It exists only in a scenario with a timeline or named
/// fleets.
pub const DIRECTOR: Id = Id::root(DIRECTOR_ROOT);
/// The size of each player's block of ids. The player's own id comes first, and those of its
/// journeys follow.
pub const IDS_PER_PLAYER: u64 = 1 << 20;
pub const PLAYERS_PER_ROOT: u64 = (1 << 20) - 1;

const REGISTRAR_ROOT: u32 = Id::MAX_ROOTS - 1;
const DIRECTOR_ROOT: u32 = Id::MAX_ROOTS - 2;
/// The roots of the metadata holders, one in each partition.
const METADATA_ROOTS: Range<u32> = DIRECTOR_ROOT - PARTITIONS as u32..DIRECTOR_ROOT;
/// The roots of later players, once the registrar's own root is used up. They hold a million times
/// as many.
const LATER_PLAYER_ROOTS: Range<u32> = METADATA_ROOTS.start - (1 << 20)..METADATA_ROOTS.start;

/// The roots of the systems that are added to a running world. The actors that a scenario lists
/// never come near them.
pub const ADDED_ZONE_ROOTS: Range<u32> = 0xc0_0000..0xd0_0000;

/// The roots of the governments of added factions, by each faction's position in the chart.
pub const ADDED_GOVERNMENT_ROOTS: Range<u32> = 0xd0_0000..0xd1_0000;

const SERVICE_ROOTS: Range<u32> = 0xd1_0000..0xe1_0000;

/// The actor that hosts a service's key. Two keys share an actor only if their hashes collide.
pub(super) fn service_actor(service: &str, key: &str) -> Id {
    let hash = xxh3_64_with_seed(key.as_bytes(), xxh3_64(service.as_bytes()));
    let first = Id::root(SERVICE_ROOTS.start).to_bits();
    let count = Id::root(SERVICE_ROOTS.end).to_bits() - first;
    Id::from_bits(first + hash % count)
}

pub fn is_service_actor(id: Id) -> bool {
    SERVICE_ROOTS.contains(&id.root_index())
}

/// Reads the id of a player. The player need not exist.
pub fn parse_player_id(text: &str) -> Option<Id> {
    Id::parse(text).filter(|&id| player_behind(id) == Some(id))
}

/// The id of the player that is created after `number` others. No id is ever used again.
pub fn player_id(number: u64) -> Option<Id> {
    let mut roots = std::iter::once(REGISTRAR_ROOT).chain(LATER_PLAYER_ROOTS);
    let root = roots.nth(usize::try_from(number / PLAYERS_PER_ROOT).ok()?)?;
    Id::of(root, number % PLAYERS_PER_ROOT * IDS_PER_PLAYER + 1)
}

/// The player that an id belongs to, as its own or as one of its journeys'.
#[inline]
pub fn player_behind(id: Id) -> Option<Id> {
    let root = id.root_index();
    if root != REGISTRAR_ROOT && !LATER_PLAYER_ROOTS.contains(&root) {
        return None;
    }
    let counter = id.counter().checked_sub(1)?;
    Id::of(root, counter - counter % IDS_PER_PLAYER + 1)
}

/// The actor that keeps an entity's metadata.
pub fn metadata_holder(entity: &str) -> Id {
    Id::root(METADATA_ROOTS.start + (xxh3_64(entity.as_bytes()) % PARTITIONS as u64) as u32)
}

pub fn is_metadata_holder(id: Id) -> bool {
    id.counter() == 0 && METADATA_ROOTS.contains(&id.root_index())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn player_ids_go_on_past_the_first_million() {
        assert_eq!(player_id(0), Id::parse("16777215.1"));
        let numbers = [0, 1, PLAYERS_PER_ROOT - 1, PLAYERS_PER_ROOT, 1_000_000_000_000];
        let ids = numbers.map(|number| player_id(number).unwrap());
        assert_eq!(std::collections::BTreeSet::from(ids).len(), ids.len());
        for id in ids {
            let last_journey = Id::from_bits(id.to_bits() + IDS_PER_PLAYER - 1);
            assert_eq!([id, last_journey].map(player_behind), [Some(id); 2]);
        }
        assert_eq!(player_id(u64::MAX), None);
        assert_eq!([REGISTRAR, DIRECTOR, metadata_holder("ada")].map(player_behind), [None; 3]);
    }
}
