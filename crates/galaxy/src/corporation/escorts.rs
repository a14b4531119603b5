//! Which of a corporation's patrol ships go with a hauler that cannot avoid raiders.

use orrery_kernel::Tick;
use orrery_model::{EscortShip, Job, Trade, Turn};
use serde::{Deserialize, Serialize};

use super::Corporation;
use crate::Settings;

/// The patrol ships that take no job, so that the next hauler finds its escort ready.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct EscortReserve {
    ships: u32,
    until: Tick,
}

impl EscortReserve {
    pub fn ships(&self, now: Tick) -> u32 {
        if now < self.until { self.ships } else { 0 }
    }
}

impl Corporation {
    /// Takes up to twice as many idle patrol ships as there are raiders. A hauler goes alone unless
    /// its escort would outnumber them.
    pub(super) fn form_escort(
        &mut self,
        job: &Job,
        settings: &Settings,
        turn: &Turn,
    ) -> Vec<EscortShip> {
        let raiders = job.orders.raiders;
        let Some(patrols) = self.pools.get_mut(&Trade::Patrol) else { return Vec::new() };
        let wanted = (2 * raiders).min(settings.jobs.max_escorts).min(patrols.alive);
        if wanted <= raiders {
            return Vec::new();
        }
        let until = turn.in_seconds(settings.jobs.danger_lasts.0);
        self.escort_reserve = EscortReserve { ships: wanted, until };
        if patrols.idle.len() <= raiders as usize {
            return Vec::new();
        }
        let idle = std::iter::from_fn(|| patrols.idle.pop_first());
        idle.take(wanted as usize).map(|(ship, zone)| EscortShip { ship, zone }).collect()
    }
}
