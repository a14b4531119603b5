//! A zone changes hands when an enemy has held its space for long enough.

use orrery_kernel::Tick;
use orrery_model::{ChartRequest, FactionId, Timer};
use serde::{Deserialize, Serialize};

use super::Forces;
use crate::Zone;
use crate::context::ZoneContext;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Siege {
    by: FactionId,
    against: FactionId,
    /// When the siege ends, by the economy's clock. This is `None` from when the siege is won until
    /// the chart says so.
    ends: Option<Tick>,
}

impl Zone {
    pub(super) fn review_siege(&mut self, forces: &Forces, context: &mut ZoneContext) {
        let Some(owner) = context.owner() else { return };
        let zone = self.id;
        let rules = context.rules;
        let armed = |faction| forces.get(&faction).copied().unwrap_or(0);
        let is_raider =
            |by: FactionId| rules.raiders.contains(&context.chart.factions[by.index()].name);
        let can_besiege = |by| {
            armed(by) >= rules.war.siege_ships
                && context.chart.are_hostile(by, owner)
                && !is_raider(by)
        };
        let before = self.conflict.siege.filter(|siege| siege.against == owner);
        // Defenders keep a siege from beginning or ending. To lift a siege they must win the fight.
        let mut siege = before.filter(|siege| can_besiege(siege.by)).or_else(|| {
            let by = forces.keys().copied().find(|&by| armed(owner) == 0 && can_besiege(by))?;
            let share = rules
                .unrest
                .as_ref()
                .filter(|_| context.is_restless())
                .map_or(1.0, |it| it.siege_share);
            let ends = context.tick_rate.later(context.working(), rules.war.siege_time.0 * share);
            Some(Siege { by, against: owner, ends: Some(ends) })
        });
        let by = siege.map(|siege| siege.by);
        if by != before.map(|siege| siege.by) {
            context.output.mail.push(ChartRequest::Siege { zone, against: owner, by }.post());
        }
        if let Some(Siege { by, ends: ends @ Some(_), .. }) = &mut siege {
            let due = context.chart.downtime.tick_of(ends.expect("it was matched"));
            if due <= context.now && armed(owner) == 0 {
                context
                    .output
                    .mail
                    .push(ChartRequest::Conquer { zone, from: owner, to: *by }.post());
                *ends = None;
            } else if due > context.now && due != self.conflict.siege_alarm {
                // The siege is new, or an outage has moved its end.
                self.conflict.siege_alarm = due;
                context.output.timers.push((due, Timer::Conflict));
            }
        }
        self.conflict.siege = siege;
    }
}
