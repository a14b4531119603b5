//! Decides which ships a player may know of, and hides those that its sensors have not detected.
//!
//! What a ship detects is worked out in `live/sensing.rs`. The gateway leaves every vessel that is
//! [`Stance::Hidden`] out of what it sends to the player.

use orrery_kernel::Id;
use orrery_model::sight::{PlayerVisibility, Stance, VesselView};

use super::ZoneReader;

/// The facts about a vessel that decide who may know of it.
pub(super) struct Tag {
    pub player: Option<Id>,
    /// The vessel's index among the live zone's ships, if it is flying.
    pub place: Option<usize>,
}

impl ZoneReader<'_> {
    /// Decides what a player may know of each vessel in `all`. The player knows its own ships, its
    /// side's ships in space, the stations, and the contacts of its own ships. Every other vessel
    /// is hidden. `flying` gives the index in `all` of each of the live zone's ships.
    pub(super) fn visibility(
        &self,
        player: Id,
        all: &[(VesselView, Tag)],
        flying: &[usize],
    ) -> PlayerVisibility {
        let own = all.iter().filter(|(_, tag)| tag.player == Some(player));
        let applied = self.zone.present_players.applied(player);
        let Some(side) = own.clone().next().map(|(vessel, _)| vessel.faction) else {
            return PlayerVisibility { player, stances: Vec::new(), applied };
        };

        // First comes what the player knows without sensors.
        let mut stances = Vec::with_capacity(all.len());
        for (vessel, tag) in all {
            let is_ally = vessel.faction == side;
            let is_station = vessel.station.is_some();
            let stance = if is_ally && tag.player == Some(player) {
                Stance::Own
            } else if is_ally && (vessel.motion.is_some() || is_station) {
                Stance::Ally
            } else if is_station {
                Stance::Charted
            } else {
                Stance::Hidden
            };
            stances.push(stance as u8);
        }

        // Then each of the player's flying ships reveals its contacts.
        if let Some(live) = &self.zone.live {
            let roster = live.roster();
            let is_warden = self.context.owner() == Some(side);
            for observer in own.filter_map(|(_, tag)| tag.place) {
                for &contact in live.ships[observer].track_table.contacts() {
                    let other = &roster[contact as usize];
                    let is_hostile = other.is_hostile_to(side, is_warden, self.context.chart)
                        || roster[observer].is_at_odds_with(other);
                    let sensed = if is_hostile { Stance::Hostile } else { Stance::Contact };
                    let known = &mut stances[flying[contact as usize]];
                    *known = (*known).max(sensed as u8);
                }
            }
        }
        PlayerVisibility { player, stances, applied }
    }
}
