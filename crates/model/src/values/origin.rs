//! Where the goods in a player's hold came from, which decides the jobs that they count towards.
//!
//! The units of a good are all alike, so a stack keeps only how many came from each origin. Units
//! that have none, such as a ship's stores, a backend's grant or loot, count towards no job.

use serde::{Deserialize, Serialize};

use crate::{Hold, Lot, Name, ZoneId};

/// Where some units of a good came from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Mined,
    /// The units were last loaded at a station of this zone.
    Loaded(ZoneId),
}

/// How many units came from each origin, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Origins(Vec<(Origin, u64)>);

impl Origins {
    fn total(&self) -> u64 {
        self.0.iter().map(|(_, units)| units).sum()
    }

    fn add(&mut self, origin: Origin, units: u64) {
        match self.0.iter_mut().find(|(known, _)| *known == origin) {
            Some((_, held)) => *held += units,
            None if units > 0 => self.0.push((origin, units)),
            None => {}
        }
    }

    /// Moves up to `max_units` into `taken`, newest first.
    pub fn move_newest(&mut self, mut max_units: u64, taken: &mut Origins) {
        while max_units > 0
            && let Some((origin, held)) = self.0.last_mut()
        {
            let moved = max_units.min(*held);
            taken.add(*origin, moved);
            max_units -= moved;
            *held -= moved;
            self.0.pop_if(|(_, held)| *held == 0);
        }
    }

    /// Forgets the newest origins of a stack that has shrunk to `units`, as far as they exceed it.
    pub fn trim_to(&mut self, units: u64) {
        self.move_newest(self.total().saturating_sub(units), &mut Origins::default());
    }

    /// Takes up to `max_units` that came from one origin, and returns how many there were.
    pub fn take(&mut self, origin: Origin, max_units: u64) -> u64 {
        let Some((_, held)) = self.0.iter_mut().find(|(known, _)| *known == origin) else {
            return 0;
        };
        let taken = max_units.min(*held);
        *held -= taken;
        taken
    }
}

impl Hold {
    /// Records the origin of units that have just been stowed.
    pub fn note_origin(&mut self, stowed_good: &Name, origin: Origin, mut count: u64) {
        for stowed in self.0.iter_mut().rev() {
            if let Lot::Stack { good, units } = &stowed.lot
                && good == stowed_good
            {
                let noted = count.min(units - stowed.origins.total());
                stowed.origins.add(origin, noted);
                count -= noted;
            }
        }
    }

    /// Records the origins of units that have just come from another hold.
    pub fn note_origins(&mut self, good: &Name, origins: &Origins) {
        for &(origin, units) in origins.0.iter().rev() {
            self.note_origin(good, origin, units);
        }
    }
}
