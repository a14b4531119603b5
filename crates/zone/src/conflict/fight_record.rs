//! Records a live fight beside what the predictor expected of it, for the next fit of the model.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Tick};
use orrery_model::{Event, FactionId, Name};
use serde::{Deserialize, Serialize};

use crate::Zone;
use crate::context::ZoneContext;

/// The event that tells of a fight names each ship's design, and must fit in one message.
const MAX_DESIGN_LIST_BYTES: usize = 10_000;

/// The start of a live fight, with the chance that the predictor gave the first side.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FightRecord {
    sides: [FactionId; 2],
    /// Each side's armed ships as the fight began, with their designs.
    ships: [Vec<(Id, Name)>; 2],
    began: Tick,
    first_wins: f64,
}

impl Zone {
    /// Begins the record of a fight. Returns `None` unless both sides are armed, and few enough for
    /// one event to list.
    pub(super) fn begin_fight_record(
        &self,
        sides: [FactionId; 2],
        context: &ZoneContext,
    ) -> Option<Box<FightRecord>> {
        let first_wins = self.forecast(sides, context)?.1.first_wins;
        let ships = sides.map(|side| Vec::from_iter(self.warships(side, context)));
        let are_armed = ships.iter().all(|it| !it.is_empty());
        // Each name has two quotes and a comma.
        let list_bytes: usize = ships.iter().flatten().map(|(_, design)| design.len() + 3).sum();
        (are_armed && list_bytes <= MAX_DESIGN_LIST_BYTES)
            .then(|| Box::new(FightRecord { sides, ships, began: context.now, first_wins }))
    }

    /// Emits the record once a side has no warship left. If other ships join the fight, the
    /// forecast no longer applies, and the record is dropped.
    pub(super) fn review_fight_record(&mut self, context: &mut ZoneContext) {
        let Some(flown) = self.conflict.flown.take().filter(|_| self.conflict.is_fought_live())
        else {
            return;
        };
        let left = flown.sides.map(|side| Vec::from_iter(self.warships(side, context)));
        let has_newcomer = |side: usize| {
            let starters = BTreeSet::from_iter(&flown.ships[side]);
            left[side].iter().any(|ship| !starters.contains(ship))
        };
        if has_newcomer(0) || has_newcomer(1) {
            return;
        }
        if left.iter().all(|it| !it.is_empty()) {
            self.conflict.flown = Some(flown);
            return;
        }
        let [first_lost, second_lost] =
            [0, 1].map(|it| (flown.ships[it].len() - left[it].len()) as u32);
        let [first, second] = flown.ships.map(|ships| ships.into_iter().map(|it| it.1).collect());
        let expected_percent = (flown.first_wins * 100.0).round() as u32;
        let seconds = context.tick_rate.seconds(Tick(context.now.0 - flown.began.0)).ceil() as u32;
        context.emit(|zone| Event::FightFlown {
            zone,
            first,
            second,
            expected_percent,
            first_lost,
            second_lost,
            seconds,
        });
    }

    /// A side's armed ships that are in space and take part, with their designs.
    fn warships(&self, side: FactionId, context: &ZoneContext) -> impl Iterator<Item = (Id, Name)> {
        let adrift = self.adrift().map(|it| (it.id, it.faction, &it.design));
        let flying =
            self.live.iter().flat_map(|it| &it.ships).map(|it| (it.id, it.faction, it.design()));
        adrift
            .chain(flying)
            .filter(move |&(id, faction, _)| faction == side && self.takes_part(id))
            .filter(|(_, _, design)| context.designs().get(design).rating.is_armed())
            .map(|(id, _, design)| (id, design.clone()))
    }
}
