//! Access to a live zone between two steps, for tools that record a match, replay it or film it.

use orrery_kernel::{Digest, Id};
use orrery_model::{FactionId, Name, PilotCommand, Vec2};

use crate::Zone;

/// A flying ship.
pub struct FlyingShip<'a> {
    pub id: Id,
    pub faction: FactionId,
    pub design: &'a Name,
    pub radius_m: f64,
    /// The position, velocity and facing.
    pub motion: [Vec2; 3],
    /// The share of the hull that is left, the temperature and the charge.
    pub vitals: [f64; 3],
}

impl Zone {
    /// What a side's brain has asked for the next step.
    pub fn commands_of(&mut self, faction: FactionId) -> Option<&mut Vec<PilotCommand>> {
        let sides = &mut self.live.as_mut()?.sides;
        sides.iter_mut().find(|side| side.faction == faction).map(|side| &mut side.commands)
    }

    /// The zone's digest without the brains and their next commands, so that a replay needs no
    /// brains to compute it.
    pub fn digest_without_brains(&mut self) -> Digest {
        let sides = self.live.as_mut().map(|live| std::mem::take(&mut live.sides));
        let digest = Digest::of(self);
        if let Some(live) = &mut self.live
            && let Some(sides) = sides
        {
            live.sides = sides;
        }
        digest
    }

    /// The flying ships, by ascending id. Stations are left out.
    pub fn flying_ships(&self) -> impl Iterator<Item = FlyingShip<'_>> {
        let all = self.live.iter().flat_map(|live| {
            live.ships.iter().enumerate().map(|(place, ship)| {
                let bodies = &live.scene.bodies;
                let body = live.body(place);
                FlyingShip {
                    id: ship.id,
                    faction: ship.faction,
                    design: ship.design(),
                    radius_m: bodies.radius(body),
                    motion: [bodies.position(body), bodies.velocity(body), bodies.facing(body)],
                    vitals: ship.vitals(),
                }
            })
        });
        all.filter(|it| self.station_with_hull(it.id).is_none())
    }

    /// Each shot in flight: who fired it, its position and its velocity.
    pub fn shots(&self) -> impl Iterator<Item = (Id, Vec2, Vec2)> {
        let all = self.live.iter().flat_map(|live| live.scene.in_flight());
        all.map(|(shot, position, velocity)| (shot.shooter, position, velocity))
    }

    /// The offset from a ship to the end of its beam, if it is firing one.
    pub fn beam_of(&self, ship: Id, dt: f64) -> Option<Vec2> {
        let ship = self.live.as_ref()?.ship(ship)?;
        let mut room = Default::default();
        let mut groups = ship.weapon_groups(dt, &mut room).iter();
        let beam = groups.find(|it| it.is_held && it.shot_speed == 0.0 && !it.needs_lock)?;
        Some(ship.aim_point().direction() * ship.aim_point().length().min(beam.range))
    }

    /// The star, planets and asteroids, each with its radius.
    pub fn landmarks(&self) -> impl Iterator<Item = (Vec2, f64)> {
        self.live.iter().flat_map(|live| {
            (0..live.body(0))
                .map(|it| (live.scene.bodies.position(it), live.scene.bodies.radius(it)))
        })
    }
}
