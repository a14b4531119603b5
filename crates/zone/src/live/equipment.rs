//! The phases in which ships work by themselves, and physics moves them.

use orrery_model::{BodyKind, Event, Lot, Vec2};
use orrery_physics::{Guidance, Projectile, Quarry as Chased};
use orrery_ships::{Fading, Flight, Launch, Needs, Quarry, Site, Situation, Workshop, fetch_ahead};

use super::Live;
use crate::belt::Belt;
use crate::layout::Layout;
use crate::moment::Moment;

/// From a star at the origin.
#[inline]
fn light_at(point: Vec2, light_radius_m: f64) -> f64 {
    let share = (1.0 - point.length_squared() / (light_radius_m * light_radius_m)).max(0.0);
    (0..3).fold(share, |power, _| power * power)
}

impl Live {
    /// Fixes each ship's stats for the step, then turns its controls into forces, shots and chores.
    /// No ship can tell that both are done in one pass, which saves fetching each twice.
    pub fn run_equipment(&mut self, layout: &Layout, belt: &Belt, moment: &mut Moment) {
        let mut yielded = std::mem::take(&mut self.scratch.yielded);
        let (designs, light_radius_m) = (moment.designs(), moment.rules.systems.light_radius_m);
        let (dt, fading, mut next_burden) = (moment.dt(), Fading::over(moment.dt()), 0);
        for place in 0..self.ships.len() {
            fetch_ahead(&self.ships, place, Needs::Executing);
            self.ships[place].prepare(dt, fading);
            let (body, bodies, ship) = (self.body(place), &self.scene.bodies, &self.ships[place]);
            let burden = self.scratch.burdens.get(next_burden).filter(|burden| burden.0 == place);
            next_burden += usize::from(burden.is_some());
            let situation = Situation {
                position: bodies.position(body),
                velocity: bodies.velocity(body),
                facing: bodies.facing(body),
                light: light_at(bodies.position(body), light_radius_m),
                burden_kg: burden.map_or(0.0, |burden| burden.1),
                quarry: ship.needs_quarry().then(|| self.quarry_of(place, moment)).flatten(),
                site: ship.target_body().map(|target| self.site(body, target, layout, belt)),
            };
            let (id, mut dice) = (self.scratch.roster[place].id, None);
            let roll = &mut || dice.get_or_insert_with(|| moment.dice(id, "scatter")).unit();
            let shop = &mut Workshop { designs, roll, yielded: &mut yielded };
            let drive = self.ships[place].execute(&situation, shop);
            if !self.scratch.roster[place].is_carried {
                let bodies = &mut self.scene.bodies;
                bodies.set_limits(body, drive.inverse_mass, drive.top_speed);
                bodies.accelerate(body, drive.acceleration);
                bodies.spin(body, drive.spin);
                if drive.redirect > 0.0 {
                    bodies.redirect(body, drive.redirect);
                }
            }
            for launch in yielded.launches.drain(..) {
                moment.record.totals.activity.shots += u64::from(!launch.shot.is_beam);
                self.fire(place, launch);
            }
            self.scratch.chores.extend(yielded.chores.drain(..).map(|chore| (place, chore)));
        }
        let ledger = moment.ledger();
        for lot in yielded.used_up.drain(..) {
            Lot::count(&lot, &mut ledger.goods_consumed, &mut ledger.items_destroyed);
        }
        self.scratch.yielded = yielded;
    }

    fn quarry_of(&self, place: usize, moment: &Moment) -> Option<Quarry> {
        let (watch, bodies) = (&self.ships[place].watch, &self.scene.bodies);
        let track = watch.find(watch.target?)?;
        let [own, other] = [place, track.ship as usize].map(|it| &self.scratch.roster[it]);
        Some(Quarry {
            id: other.id,
            offset: bodies.position(self.body(track.ship as usize))
                - bodies.position(self.body(place)),
            is_hostile: moment.chart.are_hostile(own.faction, other.faction)
                || own.is_at_odds_with(other),
            information: track.information,
        })
    }

    fn site<'l>(&self, from: usize, body: u16, layout: &'l Layout, belt: &Belt) -> Site<'l> {
        let (bodies, charted) = (&self.scene.bodies, &layout.bodies[usize::from(body)]);
        let is_minable = charted.kind == BodyKind::Asteroid && !belt.is_depleted(body);
        let distance_m = bodies.gap(from, body.into()) + bodies.radius(from);
        Site { body, distance_m, deposits: is_minable.then_some(&charted.deposits[..]) }
    }

    fn fire(&mut self, place: usize, Launch { shot, position, direction, flight }: Launch) {
        // What is in tow lies inside its tug.
        let bearer =
            if self.scratch.roster[place].is_carried { self.bearer_of(place) } else { place };
        let (shooter, range_m) = (Some(self.body(bearer)), shot.range_m);
        let at = |speed: f64| Projectile {
            position,
            velocity: direction * speed,
            range_m,
            shooter,
            payload: shot,
        };
        match flight {
            Flight::Ray => self.scene.cast(at(1.0)),
            Flight::Straight { speed } => self.scene.launch(at(speed)),
            Flight::Missile { speed, thrust, top_speed, chases_target } => {
                let target = self.ships[place]
                    .watch
                    .target
                    .map(|it| Chased::Body(self.body(it as usize) as u32));
                // The point is set before each step.
                let quarry = if chases_target {
                    target.unwrap_or(Chased::Lost)
                } else {
                    Chased::Point(position)
                };
                self.scene.launch_missile(at(speed), Guidance { quarry, thrust, top_speed });
            }
        }
    }

    pub fn step_physics(&mut self, moment: &mut Moment) {
        let (roster, ships, charted) = (&self.scratch.roster, &self.ships, self.charted);
        self.scene.follow_aims(|shot, bodies| {
            let place = roster.binary_search_by_key(&shot.shooter, |member| member.id).ok()?;
            let ahead = bodies.facing(charted + place) * shot.range_m;
            let aim = Some(ships[place].aim_point()).filter(|&aim| aim != Vec2::ZERO);
            Some(bodies.position(charted + place) + aim.unwrap_or(ahead))
        });
        self.scene.step(&mut self.scratch.hits);
        let (dt, ledger) = (moment.dt(), moment.ledger());
        self.flotsam.drift(dt, |lot| ledger.write_off(lot));
    }

    pub fn take_hits(&mut self, moment: &mut Moment) {
        for hit in self.scratch.hits.iter().filter(|hit| hit.body >= self.charted) {
            let facing = self.scene.bodies.facing(hit.body);
            let blow = hit.payload.blow(
                hit.offset.in_frame(facing),
                hit.direction.in_frame(facing),
                hit.range_left_m,
            );
            self.ships[hit.body - self.charted].suffer(&blow);
            moment.record.totals.activity.hits += u64::from(!hit.payload.is_beam);
        }
    }

    /// Radiators, reactors, conduction, radiation and exposure.
    pub fn settle_energy_and_heat(&mut self, moment: &mut Moment) {
        let dt = moment.dt();
        for place in 0..self.ships.len() {
            fetch_ahead(&self.ships, place, Needs::Settling);
            let ship = &mut self.ships[place];
            if let Some(of) = ship.settle(dt) {
                moment.emit(|zone| Event::SevereRisk { ship: ship.id, zone, of });
            }
        }
    }
}
