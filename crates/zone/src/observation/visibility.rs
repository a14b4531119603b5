//! Says which ships each player has, and which ships those have detected.
//!
//! What a ship detects is worked out in `live/sensing.rs`. The `replication` crate leaves all else
//! out of what a player is sent, except for the stations and the player's side's ships in space.

use orrery_kernel::Id;
use orrery_model::sight::{PlayerKnowledge, VesselView, Viewpoint};

use super::ZoneReader;
use crate::space::DockHost;

impl ZoneReader<'_> {
    /// What each of the `players` knows. They must ascend.
    pub(super) fn knowledge_of(
        &self,
        players: &[Id],
        craft: &[VesselView],
    ) -> Vec<PlayerKnowledge> {
        let mut all = Vec::from_iter(players.iter().map(|&player| PlayerKnowledge {
            player,
            side: None,
            ships: Vec::new(),
            contacts: Vec::new(),
            applied: self.zone.present_players.applied(player),
        }));
        for vessel in craft {
            if let Some((ship, player)) = vessel.id.zip(vessel.player)
                && let Ok(index) = players.binary_search(&player)
            {
                let knowledge = &mut all[index];
                knowledge.side = Some(vessel.faction);
                knowledge.ships.extend(self.viewpoint(ship, vessel));
                self.add_contacts(ship, &mut knowledge.contacts);
            }
        }
        for knowledge in all.iter_mut().filter(|it| it.ships.len() > 1) {
            // A contact is hostile if it is so to any of the player's ships.
            knowledge.contacts.sort_unstable_by_key(|&(id, is_hostile)| (id, !is_hostile));
            knowledge.contacts.dedup_by_key(|&mut (id, _)| id);
        }
        all
    }

    fn viewpoint(&self, ship: Id, vessel: &VesselView) -> Option<Viewpoint> {
        let position = match vessel.motion {
            Some([position, ..]) => position,
            None => {
                self.zone.find_in_space(self.zone.outermost(DockHost::Ship(ship)), &self.context)?.0
            }
        };
        let guns = vessel.cockpit.iter().flat_map(|it| &it.armament);
        let range_m = guns.map(|gun| gun.range_m).fold(0.0, f32::max);
        Some(Viewpoint { ship, position, is_in_space: vessel.motion.is_some(), range_m })
    }

    fn add_contacts(&self, ship: Id, contacts: &mut Vec<(Id, bool)>) {
        let Some(live) = &self.zone.live else { return };
        let Some(place) = live.place_of(ship) else { return };
        let roster = live.roster();
        let own = &roster[place];
        let is_warden = self.context.owner() == Some(own.faction);
        for &contact in live.ships[place].track_table.contacts() {
            let other = &roster[contact as usize];
            let is_hostile = other.is_hostile_to(own.faction, is_warden, self.context.chart)
                || own.is_at_odds_with(other);
            contacts.push((other.id, is_hostile));
        }
    }
}
