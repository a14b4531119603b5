//! Brings a registrar that was stored in format 1 up to date, at its first turn.

use std::collections::BTreeSet;

use orrery_model::{
    IDS_PER_PLAYER, PLAYERS_PER_ROOT, PlayerMail, Timer, Turn, metadata_holder, player_id,
};

use super::Registrar;
use super::keys::{KeyTime, KeyUse};

impl Registrar {
    pub(super) fn migrate(&mut self, turn: &mut Turn) {
        self.is_migrated = true;

        // Format 1 took players' ids from the kernel, and kept the actors of deleted ones.
        self.players_created = PLAYERS_PER_ROOT - turn.ids_left() / IDS_PER_PLAYER;
        let alive = BTreeSet::from_iter(self.players.values().map(|(player, _)| *player));
        for player in (0..self.players_created).filter_map(player_id) {
            if !alive.contains(&player) {
                PlayerMail::Delete.send(player, turn);
            }
        }

        // Format 1 kept settled keys among the unsettled. Those keys last a day from now.
        let now = KeyTime::now(self.unix_ms, turn);
        self.unsettled_keys.retain(|key, first| {
            if let Some(command_result) = first.command_result.clone() {
                let used = KeyUse {
                    fingerprint: first.fingerprint,
                    command_result,
                    lapses: now.lapse(turn),
                };
                self.used_keys.insert(key, used, now);
            }
            first.command_result.is_none()
        });

        // Format 1 kept all metadata here. It can still be read here until the holders have it.
        for (entity, value) in &self.metadata_in_transit {
            let mail = PlayerMail::SetMetadata {
                command_id: None,
                entity: entity.clone(),
                value: Some(value.clone()),
            };
            mail.send(metadata_holder(entity), turn);
        }
        if !self.metadata_in_transit.is_empty() {
            turn.set_timer(turn.delivery(), Timer::Resume);
        }
    }
}
