//! Tells each side of a live zone that it is in a fight, and where to begin looking.
//!
//! Off screen, enemies that share a zone always fight. Without this they might never meet when flown.

use orrery_model::{Alarm, FactionId, Vec2};

use super::{Conflict, Forces};
use crate::Zone;
use crate::context::ZoneContext;

impl Conflict {
    pub fn alarm_of(&self, side: FactionId) -> Option<Alarm> {
        self.alarms.get(&side).copied()
    }

    /// Points the alarms of a faction's enemies at where its ships have come into space.
    pub fn note_arrival(&mut self, faction: FactionId, position: Vec2, context: &ZoneContext) {
        for (_, alarm) in
            self.alarms.iter_mut().filter(|(side, _)| context.chart.are_hostile(**side, faction))
        {
            alarm.position = position;
        }
    }
}

impl Zone {
    pub(super) fn review_alarms(&mut self, forces: &Forces, context: &ZoneContext) {
        let before = std::mem::take(&mut self.conflict.alarms);
        for (&side, &armed) in forces.iter().filter(|_| self.live.is_some()) {
            let is_enemy = |other| context.chart.are_hostile(side, other);
            let enemies = forces.iter().filter(|(other, _)| is_enemy(**other));
            let Some(is_armed) = enemies.map(|(_, &armed)| armed > 0).max() else { continue };
            if armed == 0 && !is_armed {
                continue;
            }
            let nearest_enemy = || {
                let centre = self.centre_of(side);
                let positions =
                    self.in_space().filter(|it| is_enemy(it.faction)).map(|it| it.position);
                positions
                    .min_by_key(|&it| (it - centre).length_squared().to_bits())
                    .expect("it has an enemy here")
            };
            let position = before.get(&side).map_or_else(nearest_enemy, |alarm| alarm.position);
            self.conflict.alarms.insert(side, Alarm::new(position, is_armed));
        }
    }
}
