//! Where a zone's star, planets, asteroids and gates are. The layout derives from the seed and the
//! zone's id, and is never saved.

use std::f64::consts::TAU;

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::sight::WellView;
use orrery_model::{BodyKind, Chart, Name, Vec2, ZoneId};
use orrery_physics::Rail;

use crate::SystemSettings;

/// The band that orbits share, as parts of the system's radius.
const ORBITS: (f64, f64) = (0.3, 0.85);

pub(crate) struct ZoneLayout {
    /// The star, at the origin, then the planets, then the asteroids.
    pub bodies: Vec<Charted>,
    /// The orbit that is kept free for stations, whether or not there are any.
    station_orbit: Rail,
}

/// A star, a planet or an asteroid.
pub(crate) struct Charted {
    pub kind: BodyKind,
    pub rail: Option<Rail>,
    pub radius_m: f64,
    /// The body's ores, and their densities.
    pub deposits: Vec<(Name, f64)>,
}

impl Charted {
    pub fn position(&self, seconds: f64) -> Vec2 {
        self.rail.map_or(Vec2::ZERO, |rail| rail.at(seconds).position)
    }
}

impl Charted {
    /// The body's gravity well. An asteroid has none.
    pub fn well(&self, settings: &SystemSettings) -> Option<WellView> {
        (self.kind != BodyKind::Asteroid).then_some(WellView {
            radius_m: self.radius_m * settings.well_radii,
            depth_m: self.radius_m * settings.well_depth_radii,
            exponent: settings.well_exponent,
            gravity_m_s2: settings.gravity_m_s2,
        })
    }
}

impl ZoneLayout {
    pub fn of(zone: ZoneId, seed: u64, settings: &SystemSettings) -> ZoneLayout {
        // Systems that have had the same slot differ in the high bits of their ids.
        let generation = Tick((zone.0 / Id::MAX_ROOTS).into());
        let mut rng = Rng::new(seed, zone.actor(), "layout", generation);
        // There are two more orbits than planets: one for the belt, and one for the stations.
        let count = rng.below(settings.most_planets + 1) + 2;
        let rail = |orbit: usize| {
            let place = (orbit as f64 + rng.between(0.3, 0.7)) / count as f64;
            let radius_m = settings.radius_m * (ORBITS.0 + (ORBITS.1 - ORBITS.0) * place);
            let period_s = TAU * radius_m / settings.orbit_speed_m_s;
            Rail { radius_m, period_s, phase: rng.unit() }
        };
        let mut rails: Vec<Rail> = (0..count).map(rail).collect();
        rng.shuffle(&mut rails);
        let belt = rails[0];
        let station_orbit = rails[1];
        let planets = rails.split_off(2);
        let spaced =
            |n: usize| Rail { phase: belt.phase + n as f64 / settings.asteroids as f64, ..belt };
        let planets =
            planets.into_iter().map(|rail| (BodyKind::Planet, rail, settings.planet_radius_m));
        let asteroids = (0..settings.asteroids)
            .map(|n| (BodyKind::Asteroid, spaced(n), settings.asteroid_radius_m));
        let orbiting = planets.chain(asteroids).map(|(kind, rail, radius_m)| {
            let deposit = |ore: &Name| (ore.clone(), settings.richest_density * (1.0 - rng.unit()));
            Charted {
                kind,
                rail: Some(rail),
                radius_m,
                deposits: settings.ores.iter().map(deposit).collect(),
            }
        });
        let star = Charted {
            kind: BodyKind::Star,
            rail: None,
            radius_m: settings.star_radius_m,
            deposits: Vec::new(),
        };
        ZoneLayout { bodies: std::iter::once(star).chain(orbiting).collect(), station_orbit }
    }

    /// The orbit of the station with this index in the zone's list.
    pub fn station(&self, place: usize) -> Rail {
        Rail {
            phase: self.station_orbit.phase + Vec2::GOLDEN_TURN * place as f64,
            ..self.station_orbit
        }
    }
}

/// The gate on the rim of `zone` that faces `other`.
pub(crate) fn gate_position(
    zone: ZoneId,
    other: ZoneId,
    chart: &Chart,
    settings: &SystemSettings,
) -> Vec2 {
    let [here, there] = [zone, other].map(|zone| chart.atlas.system(zone).position);
    (there - here).direction() * settings.radius_m
}
