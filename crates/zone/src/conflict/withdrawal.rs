//! Ships that leave a fight. Off screen they are the loser's survivors, and in a live zone those whose
//! pilots have got them away.

use orrery_kernel::Id;
use orrery_model::{Mail, Rejection, Timer};

use super::Conflict;
use crate::Zone;
use crate::context::ZoneContext;

/// A ship that withdraws has got away once no armed enemy has detected it for this long.
const ESCAPE_S: f64 = 20.0;
const CHECK_S: f64 = 1.0;

impl Conflict {
    pub fn is_withdrawing(&self, ship: Id) -> bool {
        self.withdrawing.contains_key(&ship)
    }

    pub fn set_withdrawing(&mut self, ship: Id, is_withdrawing: bool, context: &ZoneContext) {
        if is_withdrawing && !self.is_routed(ship) {
            self.withdrawing.entry(ship).or_insert(context.seconds());
        } else {
            self.withdrawing.remove(&ship);
        }
    }

    pub fn is_routed(&self, ship: Id) -> bool {
        self.routed.contains_key(&ship)
    }

    /// By ascending id.
    pub fn routed_ships(&self) -> impl Iterator<Item = Id> {
        self.routed.keys().copied()
    }
}

impl Zone {
    /// Routs each withdrawing ship that has got away.
    pub(crate) fn watch_withdrawals(&mut self, context: &mut ZoneContext) {
        if self.conflict.withdrawing.is_empty() || context.now < self.conflict.next_escape_check {
            return;
        }
        self.conflict.next_escape_check = context.in_seconds(CHECK_S);
        let live = self.live.as_ref().expect("only a live zone steps");
        let roster = live.roster();
        let mut is_hunted = vec![false; roster.len()];
        for (hunter, member) in live.ships.iter().zip(roster) {
            if member.is_carried
                || !self.takes_part(member.id)
                || !hunter.is_armed(context.designs())
            {
                continue;
            }
            for &place in hunter.track_table.contacts() {
                is_hunted[place as usize] |=
                    context.chart.are_hostile(member.faction, roster[place as usize].faction);
            }
        }
        let now = context.seconds();
        let mut escaped = Vec::new();
        self.conflict.withdrawing.retain(|&ship, last_hunted| {
            let Some(place) = live.place_of(ship) else { return false };
            if is_hunted[place] {
                *last_hunted = now;
            }
            let has_escaped = now - *last_hunted >= ESCAPE_S;
            if has_escaped {
                escaped.push(ship);
            }
            !has_escaped
        });
        self.rout(&escaped, context);
    }

    /// Takes ships out of all fights until they have regrouped, and tells their owners.
    pub(super) fn rout(&mut self, ships: &[Id], context: &mut ZoneContext) {
        if ships.is_empty() {
            return;
        }
        let regroups = context.in_seconds(context.rules.fights.regroup.0);
        for &ship in ships {
            self.conflict.routed.insert(ship, regroups);
            if let Some(owner) = self.owner_of(ship) {
                context.output.mail.push((owner, Mail::ShipRouted(ship)));
            }
            self.end_active_order(ship, Err(Rejection::Routed), context);
        }
        context.output.timers.push((regroups, Timer::Conflict));
        context.output.needs_review |= self.live.is_some();
    }
}
