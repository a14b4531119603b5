//! Creating players, and deleting them with all that was kept under their names.

use std::collections::{BTreeMap, VecDeque};

use orrery_kernel::{Id, Tick};
use orrery_model::sight::Registration;
use orrery_model::{
    Charter, FactionId, IDS_PER_PLAYER, Name, Note, Rejection, Timer, Turn, metadata_holder,
    player_id,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Registrar;

/// A guest is deleted once it has had no connection for this long.
const GUEST_STAYS_S: f64 = 3600.0;
/// How far the clock of whoever signs tokens may be from the shards'.
const MAX_SKEW_MS: u64 = 60_000;

/// The names that deleted players had, by their hashes. Each has the time up to which tokens
/// with that name are taken to be the deleted player's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct FormerNames(BTreeMap<u64, u64>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Guests {
    by_id: BTreeMap<Id, Guest>,
    /// When each is to be looked at, soonest first.
    due: VecDeque<(Tick, Id)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Guest {
    name: Name,
    leaves_at: Tick,
}

impl FormerNames {
    fn note_deletion(&mut self, name: &str, unix_ms: u64) {
        self.0.insert(xxh3_64(name.as_bytes()), unix_ms);
    }

    /// The line is drawn a little after the deletion, for old tokens from a clock that was ahead.
    /// It stays well before the creation, for new ones from a clock that is behind.
    fn note_creation(&mut self, name: &str, created_ms: u64) {
        if let Some(until_ms) = self.0.get_mut(&xxh3_64(name.as_bytes())) {
            let deleted_ms = created_ms.min(*until_ms);
            *until_ms = deleted_ms + MAX_SKEW_MS.min((created_ms - deleted_ms) / 2);
        }
    }
}

impl Guests {
    /// Does nothing for a player who is no guest.
    pub fn note_leaving(&mut self, player: Id, turn: &mut Turn) {
        if let Some(guest) = self.by_id.get_mut(&player) {
            guest.leaves_at = turn.in_seconds(GUEST_STAYS_S);
            self.due.push_back((guest.leaves_at, player));
            turn.set_timer(guest.leaves_at, Timer::Lapse);
        }
    }
}

impl Registrar {
    pub(super) fn find(&self, name: &Name) -> Result<(Id, FactionId), Rejection> {
        self.players.get(name).copied().ok_or(Rejection::NoSuchPlayer)
    }

    pub(crate) fn registration(&self, name: &Name) -> Option<Registration> {
        let (player, _) = self.find(name).ok()?;
        let name_reused_at_ms = self.former_names.0.get(&xxh3_64(name.as_bytes())).copied();
        Some(Registration { player, name_reused_at_ms })
    }

    pub(super) fn create_player(
        &mut self,
        name: Name,
        faction: FactionId,
        turn: &mut Turn,
    ) -> Result<Id, Rejection> {
        if self.players.contains_key(&name) {
            return Err(Rejection::NameTaken);
        }
        let player = player_id(self.players_created).ok_or(Rejection::OverLimit)?;
        self.players_created += 1;
        turn.spawn_with_ids(player, Charter::Player(name.clone(), faction), IDS_PER_PLAYER - 1);
        self.former_names.note_creation(&name, self.unix_ms);
        self.players.insert(name, (player, faction));
        Ok(player)
    }

    pub(super) fn create_guest(
        &mut self,
        name: Name,
        faction: FactionId,
        turn: &mut Turn,
    ) -> Result<Id, Rejection> {
        let player = self.create_player(name.clone(), faction, turn)?;
        self.guests.by_id.insert(player, Guest { name, leaves_at: Tick::NEVER });
        self.guests.note_leaving(player, turn);
        Ok(player)
    }

    /// The player itself must be told too.
    pub(super) fn forget_player(&mut self, name: Name, player: Id, unix_ms: u64, turn: &mut Turn) {
        self.players.remove(&name);
        self.guests.by_id.remove(&player);
        self.former_names.note_deletion(&name, unix_ms);
        for entity in [name, player.to_string().into()] {
            let holder = metadata_holder(&entity);
            Note::SetMetadata { stamp: None, entity, value: None }.send(holder, turn);
        }
    }

    pub(super) fn delete_absent_guests(&mut self, turn: &mut Turn) {
        let now = turn.now();
        while let Some((_, player)) = self.guests.due.pop_front_if(|(at, _)| *at <= now) {
            let guest = self.guests.by_id.get(&player).filter(|guest| guest.leaves_at <= now);
            if let Some(guest) = guest.filter(|_| !self.is_connected(player)) {
                // No command tells the time of day, so only the name's next creation is known to be later.
                self.forget_player(guest.name.clone(), player, u64::MAX, turn);
                Note::Delete.send(player, turn);
            }
        }
    }
}
