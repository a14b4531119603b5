//! The phases in which ships work by themselves, and physics moves them.

use orrery_model::{BodyKind, Event, Lot, Vec2};
use orrery_physics::{Guidance, MissileTarget as Chased, Projectile};
use orrery_ships::{
    BodySite, Fading, FlightKind, Launch, Needs, Situation, StepContext, TargetInfo, fetch_ahead,
};

use super::Live;
use crate::conflict::Conflict;
use crate::context::ZoneContext;
use crate::space::Belt;
use crate::space::ZoneLayout;

/// The strength of the light at a point, from a star at the origin.
#[inline]
fn light_at(point: Vec2, light_radius_m: f64) -> f64 {
    let share = (1.0 - point.length_squared() / (light_radius_m * light_radius_m)).max(0.0);
    (0..3).fold(share, |power, _| power * power)
}

impl Live {
    /// Fixes each ship's stats for the step, then turns its controls into forces, shots and tool effects.
    /// No ship can tell that both are done in one pass, which saves fetching each twice.
    pub fn run_equipment(&mut self, layout: &ZoneLayout, belt: &Belt, context: &mut ZoneContext) {
        let mut yielded = std::mem::take(&mut self.scratch.yielded);
        let designs = context.designs();
        let light_radius_m = context.rules.systems.light_radius_m;
        let dt = context.dt();
        let fading = Fading::over(context.dt());
        let mut next_burden = 0;
        for place in 0..self.ships.len() {
            fetch_ahead(&self.ships, place, Needs::Executing);
            self.ships[place].prepare(dt, fading);
            let body = self.body(place);
            let bodies = &self.scene.bodies;
            let ship = &self.ships[place];
            let burden = self.scratch.burdens.get(next_burden).filter(|burden| burden.0 == place);
            next_burden += usize::from(burden.is_some());
            let situation = Situation {
                position: bodies.position(body),
                velocity: bodies.velocity(body),
                facing: bodies.facing(body),
                light: light_at(bodies.position(body), light_radius_m),
                burden_kg: burden.map_or(0.0, |burden| burden.1),
                target: ship.needs_target().then(|| self.target_of(place, context)).flatten(),
                site: ship.target_body().map(|target| self.site(body, target, layout, belt)),
            };
            let id = self.scratch.roster[place].id;
            let mut rng = None;
            let roll = &mut || rng.get_or_insert_with(|| context.rng(id, "scatter")).unit();
            let step_context = &mut StepContext { designs, roll, yielded: &mut yielded };
            let drive = self.ships[place].execute(&situation, step_context);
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
                context.output.totals.activity.shots += u64::from(!launch.shot.is_beam);
                self.fire(place, launch);
            }
            self.scratch
                .tool_effects
                .extend(yielded.tool_effects.drain(..).map(|tool_effect| (place, tool_effect)));
        }
        let ledger = context.ledger();
        for lot in yielded.used_up.drain(..) {
            Lot::count(&lot, &mut ledger.goods_consumed, &mut ledger.items_destroyed);
        }
        self.scratch.yielded = yielded;
    }

    fn target_of(&self, place: usize, context: &ZoneContext) -> Option<TargetInfo> {
        let track_table = &self.ships[place].track_table;
        let bodies = &self.scene.bodies;
        let track = track_table.find(track_table.target?)?;
        let [own, other] = [place, track.ship as usize].map(|it| &self.scratch.roster[it]);
        Some(TargetInfo {
            id: other.id,
            offset: bodies.position(self.body(track.ship as usize))
                - bodies.position(self.body(place)),
            is_hostile: context.chart.are_hostile(own.faction, other.faction)
                || own.is_at_odds_with(other),
            information: track.information,
        })
    }

    fn site<'l>(
        &self,
        from: usize,
        body: u16,
        layout: &'l ZoneLayout,
        belt: &Belt,
    ) -> BodySite<'l> {
        let bodies = &self.scene.bodies;
        let charted = &layout.bodies[usize::from(body)];
        let is_minable = charted.kind == BodyKind::Asteroid && !belt.is_depleted(body);
        let distance_m = bodies.gap(from, body.into()) + bodies.radius(from);
        BodySite { body, distance_m, deposits: is_minable.then_some(&charted.deposits[..]) }
    }

    fn fire(&mut self, place: usize, Launch { shot, position, direction, flight }: Launch) {
        // A ship in tow lies inside its tug, so the shot must not hit the tug.
        let bearer =
            if self.scratch.roster[place].is_carried { self.bearer_of(place) } else { place };
        let shooter = Some(self.body(bearer));
        let range_m = shot.range_m;
        let at = |speed: f64| Projectile {
            position,
            velocity: direction * speed,
            range_m,
            shooter,
            payload: shot,
        };
        match flight {
            FlightKind::Ray => self.scene.cast(at(1.0)),
            FlightKind::Straight { speed } => self.scene.launch(at(speed)),
            FlightKind::Missile { speed, thrust, top_speed, chases_target } => {
                let target = self.ships[place]
                    .track_table
                    .target
                    .map(|it| Chased::Body(self.body(it as usize) as u32));
                // A guided missile's point is set again before each step.
                let target = if chases_target {
                    target.unwrap_or(Chased::Lost)
                } else {
                    Chased::Point(position)
                };
                self.scene.launch_missile(at(speed), Guidance { target, thrust, top_speed });
            }
        }
    }

    pub fn step_physics(&mut self, context: &mut ZoneContext) {
        let roster = &self.scratch.roster;
        let ships = &self.ships;
        let charted = self.charted;
        self.scene.follow_aims(|shot, bodies| {
            let place = roster.binary_search_by_key(&shot.shooter, |member| member.id).ok()?;
            let ahead = bodies.facing(charted + place) * shot.range_m;
            let aim = Some(ships[place].aim_point()).filter(|&aim| aim != Vec2::ZERO);
            Some(bodies.position(charted + place) + aim.unwrap_or(ahead))
        });
        self.scene.step(&mut self.scratch.hits);
        let dt = context.dt();
        let ledger = context.ledger();
        self.loose_objects.drift(dt, |lot| ledger.write_off(lot));
    }

    pub(super) fn take_hits(&mut self, conflict: &mut Conflict, context: &mut ZoneContext) {
        for hit in self.scratch.hits.iter().filter(|hit| hit.body >= self.charted) {
            let facing = self.scene.bodies.facing(hit.body);
            let blow = hit.payload.blow(
                hit.offset.in_frame(facing),
                hit.direction.in_frame(facing),
                hit.range_left_m,
            );
            self.ships[hit.body - self.charted].suffer(&blow);
            conflict.note_hit(self.scratch.roster[hit.body - self.charted].id, context);
            context.output.totals.activity.hits += u64::from(!hit.payload.is_beam);
        }
    }

    /// Runs each ship's radiators and reactors, and works out conduction, radiation and exposure.
    pub fn settle_energy_and_heat(&mut self, context: &mut ZoneContext) {
        let dt = context.dt();
        for place in 0..self.ships.len() {
            fetch_ahead(&self.ships, place, Needs::Settling);
            let ship = &mut self.ships[place];
            if let Some(of) = ship.settle(dt) {
                context.emit(|zone| Event::SevereRisk { ship: ship.id, zone, of });
            }
        }
    }
}
