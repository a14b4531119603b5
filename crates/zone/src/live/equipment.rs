//! The phases in which ships work by themselves, and physics moves them.

use orrery_model::sight::{EffectKind, Layer};
use orrery_model::{BodyKind, Event, Lot, Vec2};
use orrery_physics::{Bodies, Guidance, Hit, MissileTarget as Chased, Projectile};
use orrery_ships::{
    BodySite, Drive, Fading, FlightKind, Launch, Needs, Ship, Shot, Situation, StepContext,
    StepOutput, TargetInfo, ToolEffect, fetch_ahead, fetch_victims_ahead,
};

use super::parts::{for_each_part, helpers_for};
use super::{FlyingMember, Live};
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

/// What one part's ships have yielded in a step, by their places.
#[derive(Default)]
pub(super) struct EquipmentOutput {
    yielded: StepOutput,
    drives: Vec<Drive>,
    launches: Vec<(usize, Launch)>,
    tool_effects: Vec<(usize, ToolEffect)>,
    pings: Vec<(usize, f64)>,
}

/// What the hits of a step have done to one part's ships.
#[derive(Default)]
pub(super) struct DamageOutput {
    /// The places of the ships that have been hit.
    victims: Vec<usize>,
    /// For each hit: its index among the step's hits, how deep it went, and its damage.
    blows: Vec<(usize, Layer, f32)>,
}

/// All that a ship's equipment may read of its zone.
struct Surroundings<'a> {
    bodies: &'a Bodies,
    /// The number of charted bodies, which come before those of the ships.
    charted: usize,
    roster: &'a [FlyingMember],
    burdens: &'a [(usize, f64)],
    layout: &'a ZoneLayout,
    belt: &'a Belt,
    context: &'a ZoneContext<'a>,
}

impl Surroundings<'_> {
    /// Fixes each ship's stats for the step, then turns its controls into forces, shots and tool
    /// effects. No ship can tell that both are done in one pass, which saves fetching each twice.
    fn run(&self, first: usize, ships: &mut [Ship], output: &mut EquipmentOutput) {
        let Surroundings { bodies, context, .. } = *self;
        let designs = context.designs();
        let light_radius_m = context.rules.systems.light_radius_m;
        let dt = context.dt();
        let fading = Fading::over(dt);
        let mut next_burden = self.burdens.partition_point(|burden| burden.0 < first);
        for index in 0..ships.len() {
            fetch_ahead(ships, index, Needs::Executing);
            let ship = &mut ships[index];
            ship.prepare(dt, fading);
            let place = first + index;
            let body = self.charted + place;
            let burden = self.burdens.get(next_burden).filter(|burden| burden.0 == place);
            next_burden += usize::from(burden.is_some());
            let situation = Situation {
                position: bodies.position(body),
                velocity: bodies.velocity(body),
                facing: bodies.facing(body),
                light: light_at(bodies.position(body), light_radius_m),
                burden_kg: burden.map_or(0.0, |burden| burden.1),
                target: ship.needs_target().then(|| self.target_of(ship, place)).flatten(),
                site: ship.target_body().map(|target| self.site(body, target)),
            };
            let id = self.roster[place].id;
            let mut rng = None;
            let roll = &mut || rng.get_or_insert_with(|| context.rng(id, "scatter")).unit();
            let yielded = &mut output.yielded;
            output
                .drives
                .push(ship.execute(&situation, &mut StepContext { designs, roll, yielded }));
            if !yielded.launches.is_empty() {
                output.launches.extend(yielded.launches.drain(..).map(|launch| (place, launch)));
            }
            if !yielded.tool_effects.is_empty() {
                output.tool_effects.extend(yielded.tool_effects.drain(..).map(|it| (place, it)));
            }
            if !yielded.pings.is_empty() {
                output.pings.extend(yielded.pings.drain(..).map(|range_m| (place, range_m)));
            }
        }
    }

    fn target_of(&self, ship: &Ship, place: usize) -> Option<TargetInfo> {
        let track = ship.track_table.find(ship.track_table.target?)?;
        let [own, other] = [place, track.ship as usize].map(|it| &self.roster[it]);
        let position = |place| self.bodies.position(self.charted + place);
        Some(TargetInfo {
            id: other.id,
            offset: position(track.ship as usize) - position(place),
            is_hostile: self.context.chart.are_hostile(own.faction, other.faction)
                || own.is_at_odds_with(other),
            information: track.information.into(),
        })
    }

    fn site(&self, from: usize, body: u16) -> BodySite<'_> {
        let charted = &self.layout.bodies[usize::from(body)];
        let is_minable = charted.kind == BodyKind::Asteroid && !self.belt.is_depleted(body);
        let distance_m = self.bodies.gap(from, body.into()) + self.bodies.radius(from);
        BodySite { body, distance_m, deposits: is_minable.then_some(&charted.deposits[..]) }
    }
}

impl Live {
    /// Runs every ship's equipment, and hands its forces and its shots to the physics.
    pub fn run_equipment(&mut self, layout: &ZoneLayout, belt: &Belt, context: &mut ZoneContext) {
        let mut outputs = std::mem::take(&mut self.scratch.equipment);
        let surroundings = Surroundings {
            bodies: &self.scene.bodies,
            charted: self.charted,
            roster: &self.scratch.roster,
            burdens: &self.scratch.burdens,
            layout,
            belt,
            context,
        };
        for_each_part(&mut self.ships, &mut outputs, context.helpers, |first, ships, output| {
            surroundings.run(first, ships, output)
        });

        let mut place = 0;
        for output in &mut outputs {
            for drive in output.drives.drain(..) {
                self.drive(place, &drive);
                place += 1;
            }
            for launches in output.launches.chunk_by(|a, b| a.0 == b.0) {
                for (ordinal, &(place, launch)) in (0..).zip(launches) {
                    context.output.totals.activity.shots += u64::from(!launch.shot.is_beam);
                    self.fire(place, launch, ordinal, context);
                }
            }
            output.launches.clear();
            for (place, range_m) in output.pings.drain(..) {
                let position = self.scene.bodies.position(self.body(place));
                let kind = EffectKind::Ping { range_m: range_m as f32 };
                self.log_effect(place, position, kind, context.now);
            }
            self.scratch.tool_effects.append(&mut output.tool_effects);
            let ledger = context.ledger();
            for lot in output.yielded.used_up.drain(..) {
                Lot::count(&lot, &mut ledger.goods_consumed, &mut ledger.items_destroyed);
            }
        }
        self.scratch.equipment = outputs;
    }

    #[inline]
    fn drive(&mut self, place: usize, drive: &Drive) {
        if self.scratch.roster[place].is_carried {
            return;
        }
        let body = self.body(place);
        let bodies = &mut self.scene.bodies;
        bodies.set_limits(body, drive.inverse_mass, drive.top_speed);
        bodies.accelerate(body, drive.acceleration);
        bodies.spin(body, drive.spin);
        if drive.redirect > 0.0 {
            bodies.redirect(body, drive.redirect);
        }
    }

    /// Hands a shot to the physics. `ordinal` counts the shots of this ship in this step.
    fn fire(&mut self, place: usize, launch: Launch, ordinal: u32, context: &ZoneContext) {
        let Launch { shot, position, direction, flight } = launch;
        let rewinds = &self.scratch.rewinds;
        let rewind = rewinds.binary_search_by_key(&place, |it| it.0).map_or(0, |it| rewinds[it].1);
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
            FlightKind::Ray => {
                self.scene.cast_rewound(at(1.0), rewind);
                let range_m = range_m as f32;
                let direction = direction.to_f32();
                let kind = EffectKind::Beam { direction, range_m, length_m: range_m, victim: None };
                self.log_effect(place, position, kind, context.now);
            }
            FlightKind::Straight { speed } => {
                self.scene.launch_rewound(at(speed), rewind);
                let velocity = (direction * speed).to_f32();
                let kind = EffectKind::Shot { velocity, range_m: range_m as f32 };
                self.log_effect(place, position, kind, context.now);
            }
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
                let mut missile = at(speed);
                missile.payload.tag = context.tag(shot.shooter, "missile", ordinal);
                self.scene.launch_missile(missile, Guidance { target, thrust, top_speed });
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
        self.scene.step(&mut self.scratch.hits, helpers_for(ships.len(), context.helpers));
        self.log_flights(context);
        let dt = context.dt();
        let ledger = context.ledger();
        self.loose_objects.drift(dt, |lot| ledger.write_off(lot));
    }

    pub(super) fn take_hits(&mut self, conflict: &mut Conflict, context: &mut ZoneContext) {
        let hits = &self.scratch.hits;
        let bodies = &self.scene.bodies;
        let charted = self.charted;
        let mut parts = std::mem::take(&mut self.scratch.damage);
        for_each_part(&mut self.ships, &mut parts, context.helpers, |first, ships, output| {
            let DamageOutput { victims, blows } = output;
            let own_bodies = charted + first..charted + first + ships.len();
            let own_hits =
                hits.iter().enumerate().filter(|(_, hit)| own_bodies.contains(&hit.body));
            victims.clear();
            victims.extend(own_hits.clone().map(|(_, hit)| hit.body - own_bodies.start));
            for (index, (number, hit)) in own_hits.enumerate() {
                fetch_victims_ahead(ships, &victims[index..]);
                let facing = bodies.facing(hit.body);
                let blow = hit.payload.blow(
                    hit.offset.in_frame(facing),
                    hit.direction.in_frame(facing),
                    hit.range_left_m,
                );
                blows.push((number, ships[victims[index]].suffer(&blow), blow.damage_hp as f32));
            }
            // The holds are a sorted map, which is much faster to update in order.
            victims.sort_unstable();
            victims.dedup();
            for victim in victims {
                *victim += first;
            }
        });
        for part in &mut parts {
            for &place in &part.victims {
                conflict.note_hit(self.scratch.roster[place].id, context);
            }
            for (number, layer, damage_hp) in part.blows.drain(..) {
                let Hit { body, offset, payload, .. } = self.scratch.hits[number];
                let by = self.with_faction(payload.shooter);
                let kind = EffectKind::Hit { by, layer, damage_hp };
                let position = self.scene.bodies.position(body) + offset;
                self.log_effect(body - charted, position, kind, context.now);
            }
        }
        self.scratch.damage = parts;
        let hits = &self.scratch.hits;
        let is_shot_on_ship = |hit: &&Hit<Shot>| hit.body >= charted && !hit.payload.is_beam;
        context.output.totals.activity.hits += hits.iter().filter(is_shot_on_ship).count() as u64;
    }

    /// Runs each ship's radiators and reactors, and works out conduction, radiation and exposure.
    pub fn settle_energy_and_heat(&mut self, context: &mut ZoneContext) {
        let dt = context.dt();
        let risks = &mut self.scratch.risks;
        for_each_part(&mut self.ships, risks, context.helpers, |_, ships, risks| {
            for index in 0..ships.len() {
                fetch_ahead(ships, index, Needs::Settling);
                let ship = &mut ships[index];
                if let Some(exposure) = ship.settle(dt) {
                    risks.push((ship.id, exposure));
                }
            }
        });
        for (ship, of) in risks.iter_mut().flat_map(|part| part.drain(..)) {
            context.emit(|zone| Event::SevereRisk { ship, zone, of });
        }
    }
}
