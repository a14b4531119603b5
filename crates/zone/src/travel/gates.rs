//! The fleets that pass through a zone: listing them, intercepting them, and waking those that are
//! overdue.

use std::collections::BTreeMap;

use orrery_kernel::{Id, Tick};
use orrery_model::{FactionId, Mail, Timer, Turn};
use serde::{Deserialize, Serialize};

use crate::context::ZoneContext;
use crate::{Zone, ZoneRules};

/// The fleets that are passing through a zone, and the credits that the zone holds for its owner.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ZoneGates {
    /// The fleets that are in this zone, each with the tick at which it entered. Their journeys
    /// hold their ships.
    fleets: BTreeMap<Id, Tick>,
    /// The tolls, the taxes and the population's payments that have been collected in this turn.
    pub(super) takings: u64,
    /// The zone's owner, as the zone last heard from the chart.
    pub(super) payee: Option<FactionId>,
    next_sweep: Tick,
}

impl ZoneGates {
    pub fn unlist(&mut self, fleet: Id) {
        self.fleets.remove(&fleet).expect("a fleet leaves where it entered");
    }

    /// Sets the sweep's timer if there is anything to sweep. This runs in every turn, so that an
    /// idle zone has no timer, and a lost timer is set again.
    #[inline]
    pub fn keep_sweeping(&mut self, rules: &ZoneRules, turn: &mut Turn) {
        if self.next_sweep <= turn.now() && !self.fleets.is_empty() {
            self.next_sweep = turn.in_seconds(rules.journeys.sweep.0);
            turn.set_timer(self.next_sweep, Timer::Sweep);
        }
    }
}

impl Zone {
    /// The fleets that are in this zone, by ascending id.
    pub fn fleets(&self) -> impl ExactSizeIterator<Item = Id> {
        self.gates.fleets.keys().copied()
    }

    pub fn list_fleet(&mut self, fleet: Id, now: Tick) {
        self.gates.fleets.insert(fleet, now);
    }

    pub(crate) fn try_to_intercept(
        &self,
        fleet: Id,
        faction: FactionId,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) {
        if let Some(picket) = self.conflict.picket_against(faction, turn.chart())
            && turn.rng("interception").unit() < rules.journeys.interception_chance
        {
            turn.send(fleet, Mail::Intercept(picket));
        }
    }

    /// Wakes each journey that should have left by now. A journey that has a reason to stay ignores
    /// the mail.
    pub(crate) fn sweep(&mut self, context: &mut ZoneContext) {
        let longest = context.rules.hop_ticks + context.tick_rate.mail_delay_ticks;
        let overdue =
            self.gates.fleets.iter().filter(|(_, since)| since.after(longest) < context.now);
        context.output.mail.extend(overdue.map(|(&fleet, _)| (fleet, Mail::Sweep)));
    }
}
