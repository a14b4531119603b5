//! Two equal sides in each battle zone, at the same density whatever their size.

use orrery_model::{FactionId, Vec2};

use super::Founding;

/// How far a ship may start from its place in the formation, as a share of the spacing.
const DISORDER: f64 = 0.25;

impl Founding<'_> {
    pub(super) fn stage_battles(&mut self) {
        let battle = &self.settings.battle;
        let columns = (battle.ships as f64).sqrt().ceil() as usize;
        let rows = battle.ships.div_ceil(columns);
        // Beyond the gates, so that a large battle does not start inside the star.
        let centre =
            Vec2::new(0.0, self.settings.systems.radius_m + battle.spacing_m * rows as f64);
        let middle = Vec2::new(columns as f64 - 1.0, rows as f64 - 1.0) * 0.5;

        // A chequerboard of squadrons, so that the whole field is a front line.
        let mut places: Vec<_> = (0..battle.ships).map(|n| (n % columns, n / columns)).collect();
        places.sort_by_key(|(x, y)| (x / battle.squadron_side + y / battle.squadron_side) % 2);
        let (first_side, second_side) = places.split_at(battle.ships.div_ceil(2));

        let against = if battle.against.is_empty() { &battle.designs } else { &battle.against };

        let (atlas, mut dice) = (self.chart.atlas.clone(), self.genesis.dice("battle"));
        for &zone in &atlas.core()[..battle.zones] {
            self.zones[zone.index()].pin(centre);
            for (side, (places, designs)) in
                (0..).zip([(first_side, &battle.designs), (second_side, against)])
            {
                for (&(x, y), design) in places.iter().zip(designs.iter().cycle()) {
                    let mut shake = || dice.between(-DISORDER, DISORDER);
                    let place = Vec2::new(x as f64 + shake(), y as f64 + shake()) - middle;
                    let ship = self.build(zone.actor(), design, FactionId(side));
                    self.zones[zone.index()].add_ship(ship, centre + place * battle.spacing_m);
                }
            }
        }
    }
}
