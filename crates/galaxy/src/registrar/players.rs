//! Creating players, and deleting them with all that was kept under their names.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};

use orrery_kernel::{Id, Tick};
use orrery_model::sight::Registration;
use orrery_model::{
    FactionId, IDS_PER_PLAYER, Name, PlayerMail, Rejection, SpawnSpec, Timer, Turn,
    metadata_holder, parse_player_id, player_id,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Registrar;
use super::looks::is_legible;

/// A guest is deleted once it has had no connection for this long.
const GUEST_STAYS_S: f64 = 3600.0;
/// How far the clock of whoever signs tokens may be from the shards'.
const MAX_SKEW_MS: u64 = 60_000;

/// The hashes of the names that deleted players had. Each maps to the time up to which tokens with
/// that name are taken to be the deleted player's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct FormerNames(BTreeMap<u64, u64>);

/// An index of the players' names. A checkpoint's copy of the registrar does without it.
#[derive(Default)]
pub(super) struct NamesById(OnceCell<BTreeMap<Id, Name>>);

impl Clone for NamesById {
    fn clone(&self) -> NamesById {
        NamesById::default()
    }
}

/// When the world last went back, as near as the first command after that tells.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Timelines {
    current: u64,
    went_back_at_ms: Option<u64>,
    /// What `went_back_at_ms` was when each player was created, if the world had gone back by then.
    by_player: BTreeMap<Id, u64>,
}

/// The players that are deleted once they have been away for a while.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Guests {
    by_id: BTreeMap<Id, Guest>,
    /// When to check whether each guest is still away, soonest first.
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

    /// Moves the cut-off for a former name's tokens, because the name is in use again. The cut-off
    /// is a little before the creation, for new tokens from a clock that is behind. It stays well
    /// after the deletion, for old tokens from a clock that was ahead.
    fn note_creation(&mut self, name: &str, created_ms: u64) {
        if let Some(until_ms) = self.0.get_mut(&xxh3_64(name.as_bytes())) {
            let unused_for_ms = created_ms.saturating_sub(*until_ms);
            *until_ms = created_ms - MAX_SKEW_MS.min(unused_for_ms / 2);
        }
    }
}

impl Timelines {
    pub fn note_command(&mut self, timeline: u64, unix_ms: u64) {
        if timeline != self.current {
            self.current = timeline;
            self.went_back_at_ms = Some(unix_ms.saturating_sub(MAX_SKEW_MS));
        }
    }
}

impl Guests {
    /// Starts the time after which a guest who stays away is deleted. Does nothing for a player who
    /// is not a guest.
    pub fn note_leaving(&mut self, player: Id, turn: &mut Turn) {
        if let Some(guest) = self.by_id.get_mut(&player) {
            guest.leaves_at = turn.in_seconds(GUEST_STAYS_S);
            self.due.push_back((guest.leaves_at, player));
            turn.set_timer(guest.leaves_at, Timer::Lapse);
        }
    }
}

impl Registrar {
    /// Finds a player by its id, or by the exact spelling of its name, so that nothing goes to a
    /// player who was not named.
    pub(super) fn find(&self, name: &Name) -> Result<(Id, FactionId), Rejection> {
        let by_id = || self.players.get(self.names().get(&parse_player_id(name)?)?);
        let found = self.players.get(name).or_else(|| parse_player_id(name).and_then(|_| by_id()));
        found.copied().ok_or(Rejection::NoSuchPlayer)
    }

    fn names(&self) -> &BTreeMap<Id, Name> {
        self.names.0.get_or_init(|| {
            self.players.iter().map(|(name, (id, _))| (*id, name.clone())).collect()
        })
    }

    /// The name of a player whom [`Self::find`] has found by this text.
    pub(super) fn name_of(&self, found_by: Name) -> Name {
        let id = parse_player_id(&found_by).filter(|_| !self.players.contains_key(&found_by));
        id.map_or(found_by, |id| self.names()[&id].clone())
    }

    pub(super) fn was_deleted(&self, name: &Name) -> bool {
        self.former_names.0.contains_key(&xxh3_64(name.as_bytes()))
    }

    pub(crate) fn registration(&self, name: &Name) -> Option<Registration> {
        let &(player, _) = self.players.get(name)?;
        let name_reused_at_ms = self.former_names.0.get(&xxh3_64(name.as_bytes())).copied();
        let went_back_at_ms = self.timelines.by_player.get(&player).copied();
        Some(Registration { player, name_reused_at_ms, went_back_at_ms })
    }

    pub(super) fn create_player(
        &mut self,
        name: Name,
        faction: FactionId,
        turn: &mut Turn,
    ) -> Result<Id, Rejection> {
        // A name that is a player's id would get what was meant for that player.
        if !is_legible(&name) || parse_player_id(&name).is_some() {
            return Err(Rejection::IllegibleName);
        }
        if self.taken_looks.has_twin_of(&name) {
            return Err(Rejection::NameTaken);
        }
        let player = player_id(self.players_created).ok_or(Rejection::OverLimit)?;
        self.players_created += 1;
        turn.spawn_with_ids(player, SpawnSpec::Player(name.clone(), faction), IDS_PER_PLAYER - 1);
        self.former_names.note_creation(&name, self.unix_ms);
        if let Some(at_ms) = self.timelines.went_back_at_ms {
            self.timelines.by_player.insert(player, at_ms);
        }
        self.taken_looks.add(&name);
        if let Some(names) = self.names.0.get_mut() {
            names.insert(player, name.clone());
        }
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

    /// Removes all that the registrar keeps of a player. The caller must tell the player's own
    /// actor too.
    pub(super) fn forget_player(&mut self, name: Name, player: Id, unix_ms: u64, turn: &mut Turn) {
        self.players.remove(&name);
        self.taken_looks.remove(&name);
        if let Some(names) = self.names.0.get_mut() {
            names.remove(&player);
        }
        self.guests.by_id.remove(&player);
        self.timelines.by_player.remove(&player);
        self.former_names.note_deletion(&name, unix_ms);
        for entity in [name, player.to_string().into()] {
            let holder = metadata_holder(&entity);
            PlayerMail::SetMetadata { command_id: None, entity, value: None }.send(holder, turn);
        }
    }

    pub(super) fn delete_absent_guests(&mut self, turn: &mut Turn) {
        let now = turn.now();
        while let Some((_, player)) = self.guests.due.pop_front_if(|(at, _)| *at <= now) {
            let guest = self.guests.by_id.get(&player).filter(|guest| guest.leaves_at <= now);
            if let Some(guest) = guest.filter(|_| !self.is_connected(player)) {
                // No command tells the time of day, so only the name's next creation is known to be later.
                self.forget_player(guest.name.clone(), player, u64::MAX, turn);
                PlayerMail::Delete.send(player, turn);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_from_between_a_deletion_and_a_much_later_creation_is_the_deleted_players() {
        let line_ms = |deleted_ms, created_ms| {
            let mut names = FormerNames::default();
            names.note_deletion("ada", deleted_ms);
            names.note_creation("ada", created_ms);
            names.0[&xxh3_64(b"ada")]
        };
        assert_eq!(line_ms(0, 600_000), 600_000 - MAX_SKEW_MS);
        assert_eq!(line_ms(1000, 3000), 2000);
        assert_eq!(line_ms(u64::MAX, 3000), 3000);
    }
}
