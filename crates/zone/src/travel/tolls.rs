//! Collects the tolls that fleets pay, and remits them to the zone's owner with its other takings.
//! The fleet is charged in the galaxy's crate, in `journey/tolls.rs`.

use orrery_model::{FactionId, Mail};

use super::ZoneGates;
use crate::Zone;
use crate::context::ZoneContext;

impl ZoneGates {
    pub fn takings(&self) -> u64 {
        self.takings
    }

    /// Keeps credits, such as taxes, for the zone's owner until the end of the turn.
    pub fn add_takings(&mut self, credits: u64) {
        self.takings += credits;
    }

    pub fn payee(&self) -> Option<FactionId> {
        self.payee
    }
}

impl Zone {
    /// Takes the toll of a fleet that has left. It goes to the player who keeps the gates, if one
    /// does, and otherwise into the takings.
    pub(crate) fn collect_toll(&mut self, toll: u64, context: &mut ZoneContext) {
        match context.chart.claim(self.id).keeper {
            Some(keeper) => context.output.mail.push((keeper, Mail::Payment(toll))),
            None => self.gates.takings += toll,
        }
    }

    /// Pays the takings to the zone's owner, unless the zone is restless and withholds them.
    #[inline]
    pub(crate) fn remit(&mut self, context: &mut ZoneContext) {
        let takings = std::mem::take(&mut self.gates.takings);
        if takings == 0 {
            return;
        }
        let is_withheld = context.is_restless() && self.gates.payee == context.owner();
        match self.gates.payee.or(context.owner()).filter(|_| !is_withheld) {
            Some(payee) => {
                context.output.mail.push((context.chart.government(payee), Mail::Payment(takings)))
            }
            None => context.ledger().spent.unrest += takings,
        }
    }

    /// Remits the takings so far, and keeps later ones for a new owner.
    pub(crate) fn change_payee(&mut self, owner: Option<FactionId>, context: &mut ZoneContext) {
        self.remit(context);
        self.gates.payee = owner;
    }
}
