//! rapier2d at its cheapest: `f32`, one solver pass, no friction, rotation, sleeping or sweeping.

use orrery_model::Vec2;
use rapier2d::pipeline::PhysicsWorld;
use rapier2d::prelude::*;

use crate::discs::{DRAG_PER_S, DT, Disc, Engine, MASS_KG, SHOT_RANGE_M, SHOT_SPEED_M_S};

pub struct Rapier {
    world: PhysicsWorld,
    discs: Vec<(RigidBodyHandle, ColliderHandle)>,
    shots: Vec<Shot>,
}

/// A ray for each step, which is far cheaper than a body.
struct Shot {
    ray: Ray,
    range_left_m: f32,
    shooter: ColliderHandle,
}

fn vector(v: Vec2) -> Vector {
    Vector::new(v.x as f32, v.y as f32)
}

impl Engine for Rapier {
    fn new(discs: &[Disc]) -> Rapier {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::ZERO;
        let parameters = &mut world.integration_parameters;
        parameters.dt = DT as f32;
        parameters.num_solver_iterations = 1;
        parameters.num_internal_stabilization_iterations = 0;
        parameters.max_ccd_substeps = 0;
        // Scales the broad phase's margins to ships. Of 1, 10, 30 and 100, this is the fastest.
        parameters.length_unit = 30.0;
        let insert = |disc: &Disc| {
            let body = RigidBodyBuilder::dynamic()
                .translation(vector(disc.position))
                .linvel(vector(disc.velocity))
                .linear_damping(DRAG_PER_S as f32)
                .lock_rotations()
                .can_sleep(false);
            let ball = ColliderBuilder::ball(disc.radius as f32).mass(MASS_KG as f32);
            world.insert(body, ball.friction(0.0).restitution(0.5))
        };
        let discs = discs.iter().map(insert).collect();
        Rapier { world, discs, shots: Vec::new() }
    }

    fn position(&self, disc: usize) -> Vec2 {
        let at = self.world.bodies[self.discs[disc].0].translation();
        Vec2::new(at.x.into(), at.y.into())
    }

    fn accelerate(&mut self, disc: usize, acceleration: Vec2) {
        let body = &mut self.world.bodies[self.discs[disc].0];
        body.set_linvel(body.linvel() + vector(acceleration * DT), false);
    }

    fn shots_in_flight(&self) -> usize {
        self.shots.len()
    }

    fn shoot(&mut self, shooter: usize, direction: Vec2) {
        let ray = Ray::new(vector(self.position(shooter)), vector(direction));
        self.shots.push(Shot {
            ray,
            range_left_m: SHOT_RANGE_M as f32,
            shooter: self.discs[shooter].1,
        });
    }

    fn step(&mut self) -> usize {
        self.world.step();
        let mut hits = 0;
        let mut query = self.world.query_pipeline();
        self.shots.retain_mut(|shot| {
            let travel = shot.range_left_m.min((SHOT_SPEED_M_S * DT) as f32);
            query.filter.exclude_collider = Some(shot.shooter);
            let hit = query.cast_ray(&shot.ray, travel, true).is_some();
            hits += usize::from(hit);
            shot.ray.origin = shot.ray.point_at(travel);
            shot.range_left_m -= travel;
            !hit && shot.range_left_m > 0.0
        });
        hits
    }
}
