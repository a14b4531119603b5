//! Chooses a view's effects. Each is judged by what the reader knew when it happened.

use std::collections::VecDeque;

use orrery_kernel::Id;
use orrery_model::sight::{Effect, EffectKind};

use super::Scope;
use super::focus::foci;
use crate::frame::{Batch, Frame, Serial};
use crate::sight::{SeenEffect, Sight};

/// A view has the far effects of only this many of the last batches. Otherwise a client that is
/// slow would be sent more for being so.
const BATCHES_OF_FAR_EFFECTS: Serial = 4;
const MAX_SHOWN_SHOTS: usize = 64;

/// The last shots that were shown as they came near, so that one which passes several of a pilot's
/// ships is shown once.
#[derive(Default)]
pub(super) struct ShownShots(VecDeque<EffectKind>);

pub(super) struct EffectChooser<'a> {
    pub frame: &'a Frame,
    pub player: Option<Id>,
    pub scope: &'a Scope,
    /// The share of the usual radius that counts as near.
    pub near_share: f64,
    pub has_room_for_far: bool,
}

impl EffectChooser<'_> {
    /// Shows the effects of `first_batch` and the later batches, oldest first.
    pub fn choose(
        &self,
        first_batch: Serial,
        shown_shots: &mut ShownShots,
        mut show: impl FnMut(SeenEffect),
    ) {
        let frame = self.frame;
        for serial in first_batch..=frame.serial {
            let batch = frame.batch(serial).filter(|batch| !batch.effects.is_empty());
            let Some((batch, sight)) = batch.zip(Sight::at(frame, serial, self.player)) else {
                continue;
            };
            let has_far = self.has_room_for_far && serial + BATCHES_OF_FAR_EFFECTS > frame.serial;
            for index in self.candidates(batch, &sight, has_far) {
                let effect = &batch.effects[index as usize];
                if let Some(seen) = sight.perceive(effect)
                    && !self.has_been_shown(effect, shown_shots)
                {
                    show(seen);
                }
            }
        }
    }

    /// The indices of the effects that are of interest, ascending. Some may be hidden.
    fn candidates(&self, batch: &Batch, sight: &Sight, has_far: bool) -> Vec<u32> {
        if has_far && self.scope.radius_m.is_none() {
            return (0..batch.effects.len() as u32).collect();
        }
        let mut found = Vec::new();
        for focus in foci(self.scope, sight) {
            let radius_m =
                self.scope.radius_m.filter(|_| has_far).unwrap_or(self.near_share * focus.near_m);
            batch.find_effects_near(focus.centre, radius_m, &mut found);
        }
        if let Sight::Pilot(pilot) = sight {
            for ship in pilot.watched_ships() {
                batch.find_effects_of(ship, &mut found);
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Whether this is a shot that comes near, and that the pilot has seen already.
    fn has_been_shown(&self, effect: &Effect, ShownShots(shown): &mut ShownShots) -> bool {
        let EffectKind::Incoming { by, fired, .. } = effect.kind else { return false };
        let frame = self.frame;
        let faction = frame.slot_of(by).and_then(|slot| frame.entity(slot).class.owners().0);
        let sight_then = Sight::at(frame, frame.serial_during(fired), self.player);
        if sight_then.is_some_and(|sight| sight.has_watched(by, faction))
            || shown.contains(&effect.kind)
        {
            return true;
        }
        if shown.len() == MAX_SHOWN_SHOTS {
            shown.pop_front();
        }
        shown.push_back(effect.kind);
        false
    }
}
