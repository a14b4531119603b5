//! What miners have taken from a zone's bodies, and what surveyors have learnt of them.

use std::collections::BTreeMap;

use orrery_kernel::{Id, Tick};
use orrery_model::{FactionId, player_behind};
use serde::{Deserialize, Serialize};

use crate::context::ZoneContext;

/// Who shares the results of a survey: a faction, and the ship's owner if it has one.
pub(crate) type Surveyor = (FactionId, Option<Id>);

/// The state of a zone's asteroids and surveys. A body is known by its index in the layout.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Belt {
    mined_hp: BTreeMap<u16, f64>,
    /// When each depleted body returns.
    depleted: BTreeMap<u16, Tick>,
    /// For each body, the least density of ore that each surveyor has been able to detect there.
    floors: BTreeMap<u16, Vec<(Surveyor, f64)>>,
}

impl Belt {
    pub fn depleted(&self) -> impl Iterator<Item = u16> {
        self.depleted.keys().copied()
    }

    pub fn is_depleted(&self, body: u16) -> bool {
        self.depleted.contains_key(&body)
    }

    /// Restores the depleted bodies whose time has come, and returns them.
    pub fn respawn(&mut self, now: Tick) -> impl Iterator<Item = u16> {
        self.depleted.extract_if(.., move |_, returns| *returns <= now).map(|(body, _)| body)
    }

    pub fn hp_left(&self, body: u16, context: &ZoneContext) -> f64 {
        context.rules.systems.asteroid_hp - self.mined_hp.get(&body).unwrap_or(&0.0)
    }

    /// Mines up to `hp` from a body, and returns how much there was to take.
    pub fn mine(&mut self, body: u16, hp: f64, context: &ZoneContext) -> f64 {
        let settings = &context.rules.systems;
        let mined = self.mined_hp.entry(body).or_default();
        let taken = hp.min(settings.asteroid_hp - *mined);
        *mined += taken;
        if *mined >= settings.asteroid_hp - 1e-9 {
            self.mined_hp.remove(&body);
            self.depleted.insert(body, context.in_seconds(settings.asteroid_respawn.0));
        }
        taken
    }

    pub fn floor(&self, body: u16, surveyor: Surveyor) -> Option<f64> {
        self.floors.get(&body)?.iter().find(|known| known.0 == surveyor).map(|known| known.1)
    }

    /// The least density of ore that a miner knows of in a body. A player knows only its own surveys. A
    /// faction's miners know all that its ships have made, since its job board pays for them.
    pub fn floor_for_miner(&self, body: u16, miner: Surveyor) -> Option<f64> {
        let is_players = |surveyor: &Surveyor| surveyor.1.and_then(player_behind).is_some();
        let is_shared = |surveyor: &Surveyor| {
            *surveyor == miner || (surveyor.0 == miner.0 && !is_players(&miner))
        };
        let floors = self.floors.get(&body)?.iter().filter(|(surveyor, _)| is_shared(surveyor));
        floors.map(|(_, floor)| *floor).reduce(f64::min)
    }

    /// Records a survey. Returns true if it is the surveyor's first of the body, or shows more ores
    /// than the earlier ones.
    pub fn survey(
        &mut self,
        body: u16,
        surveyor: Surveyor,
        floor: f64,
        mut densities: impl Iterator<Item = f64>,
    ) -> bool {
        let floors = self.floors.entry(body).or_default();
        let Some((_, known)) = floors.iter_mut().find(|known| known.0 == surveyor) else {
            floors.push((surveyor, floor));
            return true;
        };
        let before = std::mem::replace(known, known.min(floor));
        densities.any(|density| (floor..before).contains(&density))
    }
}
