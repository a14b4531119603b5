//! Two sides in each battle zone: mixed at the same density whatever their size, or in two lines.

use orrery_model::{FactionId, Name, Vec2};

use super::Founding;
use crate::settings::Battle;

/// How far a ship may start from its place in the formation, as a share of the spacing.
const DISORDER: f64 = 0.25;

struct Formation<'a> {
    /// Each ship's side, design and position. The position is measured from the middle, in units of
    /// the spacing.
    ships: Vec<(u16, &'a Name, Vec2)>,
    depth: f64,
}

impl Founding<'_> {
    pub(super) fn stage_battles(&mut self) {
        let battle = &self.settings.battle;
        let formation = if battle.lines.is_empty() { chequerboard(battle) } else { lines(battle) };
        // The battle is beyond the gates, so that a large one does not start inside the star.
        let centre =
            Vec2::new(0.0, self.settings.systems.radius_m + battle.spacing_m * formation.depth);
        let atlas = self.chart.atlas.clone();
        let mut rng = self.genesis.rng("battle");
        for &zone in &atlas.core()[..battle.zones] {
            self.zones[zone.index()].pin(centre);
            for &(side, design, place) in &formation.ships {
                let mut shake = || rng.between(-DISORDER, DISORDER);
                let place = place + Vec2::new(shake(), shake());
                let ship = self.build(zone.actor(), design, FactionId(side));
                self.zones[zone.index()].add_ship(ship, centre + place * battle.spacing_m);
            }
        }
    }
}

/// A chequerboard of squadrons, so that the whole field is a front line.
fn chequerboard(battle: &Battle) -> Formation<'_> {
    let columns = (battle.ships as f64).sqrt().ceil() as usize;
    let rows = battle.ships.div_ceil(columns);
    let middle = Vec2::new(columns as f64 - 1.0, rows as f64 - 1.0) * 0.5;
    let mut places = Vec::from_iter((0..battle.ships).map(|n| (n % columns, n / columns)));
    places.sort_by_key(|(x, y)| (x / battle.squadron_side + y / battle.squadron_side) % 2);
    let (first, second) = places.split_at(battle.ships.div_ceil(2));
    let against = if battle.against.is_empty() { &battle.designs } else { &battle.against };

    let mut ships = Vec::with_capacity(battle.ships);
    for (side, places, designs) in [(0, first, &battle.designs), (1, second, against)] {
        for (&(x, y), design) in places.iter().zip(designs.iter().cycle()) {
            ships.push((side, design, Vec2::new(x as f64, y as f64) - middle));
        }
    }
    Formation { ships, depth: rows as f64 }
}

/// Two lines face to face, each about four times as wide as it is deep.
fn lines(battle: &Battle) -> Formation<'_> {
    let mut ships = Vec::new();
    let gap = battle.gap_m / battle.spacing_m;
    let mut widest = 0;
    for (side, (line, way)) in (0..).zip(battle.lines.iter().zip([-1.0, 1.0])) {
        let width = line.len().min((2.0 * (line.len() as f64).sqrt()).ceil() as usize);
        for (rank, abreast) in line.chunks(width).enumerate() {
            for (file, design) in abreast.iter().enumerate() {
                let across = file as f64 - (abreast.len() - 1) as f64 / 2.0;
                // Each line stands at least half a spacing back, so that lines with no gap do not
                // overlap.
                let back = (gap / 2.0).max(0.5) + rank as f64;
                ships.push((side, design, Vec2::new(back, across) * way));
            }
        }
        widest = widest.max(width);
    }
    Formation { ships, depth: gap + widest as f64 }
}
