//! Lets a world keep those defaults of its own release that no upgrade can change.
//!
//! Its scenario never named them. So without this, new defaults would make every upgrade of it fail.

use orrery_galaxy::Settings;

/// Each pair is an earlier default, and the default that has taken its place.
const BRAINS: [&str; 2] = ["doctrine.v1", "veteran.v1"];
const STATION_SENSORS: [&str; 2] = ["sensor_array", "deep_array"];
const STATION: &str = "outpost";

pub(crate) fn keep_founding_defaults(stored: &Settings, given: &mut Settings) {
    for (old, new) in stored.factions.iter().zip(&mut given.factions) {
        if [&*old.brain, &*new.brain] == BRAINS {
            new.brain = old.brain.clone();
        }
    }
    given.catalog.restore_fitting(&stored.catalog, STATION, STATION_SENSORS);
}
