//! Where a side looks for an enemy that it cannot see.

use orrery_model::{Contact, Vec2, Waypoint};
use serde::{Deserialize, Serialize};

use super::Situation;

/// A side follows a lost enemy's last course for this long.
const PURSUIT_S: f64 = 12.0;
/// A place has been searched once a ship is this near it.
const SEARCHED_M: f64 = 250.0;
/// Two sides that have missed each other both go to the rally point, and the first waits this long.
const RALLY_WAIT_S: f64 = 20.0;
/// The place of the rally point among the stops of a search.
const RALLY_STOP: usize = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Search {
    sighting: Option<Sighting>,
    /// Where the alarm put the enemy. A search begins anew when that changes.
    origin: Option<Vec2>,
    /// The number of stops that have been searched, and the next one.
    stops_searched: usize,
    stop: Vec2,
    /// When the search moves on, once a ship has reached the stop.
    leaves_s: Option<f64>,
}

/// The last that any of the side's ships saw of an enemy.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Sighting {
    seconds: f64,
    position: Vec2,
    velocity: Vec2,
}

impl Search {
    pub fn review(&mut self, situation: &Situation) {
        let view = situation.view;
        self.sighting.take_if(|it| view.seconds > it.seconds + PURSUIT_S);
        let origin = situation.alarm.map(|alarm| alarm.position);
        if origin != self.origin {
            let stop = origin.unwrap_or_default();
            *self = Search { sighting: self.sighting, origin, stop, ..Search::default() };
        }
        if let Some(origin) = origin
            && self.leaves_s.take_if(|leaves_s| *leaves_s <= view.seconds).is_some()
        {
            let stops = [vec![origin, view.rally], view.gates()].concat();
            self.stops_searched = (self.stops_searched + 1) % stops.len();
            self.stop = stops[self.stops_searched];
        }
    }

    #[inline]
    pub fn note_sighting(&mut self, enemy: &Contact, seconds: f64) {
        self.sighting =
            Some(Sighting { seconds, position: enemy.position, velocity: enemy.velocity });
    }

    /// Where the enemy that was last seen would be now, if that was not long ago.
    pub fn trail(&self, seconds: f64) -> Option<Waypoint> {
        let Sighting { seconds: then, position, velocity } = self.sighting?;
        Some(Waypoint { position: position + velocity * (seconds - then), velocity })
    }

    pub fn is_at_first_stop(&self) -> bool {
        self.stops_searched == 0
    }

    /// The place that a ship at `position` should search.
    pub fn next_stop(&mut self, position: Vec2, seconds: f64) -> Vec2 {
        if self.leaves_s.is_none() && (self.stop - position).length() <= SEARCHED_M {
            let wait_s = if self.stops_searched == RALLY_STOP { RALLY_WAIT_S } else { 0.0 };
            self.leaves_s = Some(seconds + wait_s);
        }
        self.stop
    }
}
