use orrery_model::Vec2;
use orrery_physics::{Body, Hit, Projectile, Scene};

use crate::discs::{DRAG_PER_S, DT, Disc, Engine, MASS_KG, SHOT_RANGE_M, SHOT_SPEED_M_S};

pub struct Ours {
    scene: Scene<()>,
    hits: Vec<Hit<()>>,
}

impl Engine for Ours {
    fn new(discs: &[Disc]) -> Ours {
        let mut scene = Scene::new(DT);
        for &Disc { position, velocity, radius } in discs {
            let mass = Some(MASS_KG);
            let drag = DRAG_PER_S;
            scene.add(Body {
                velocity,
                mass,
                drag,
                top_speed: 400.0,
                ..Body::fixed(position, radius)
            });
        }
        Ours { scene, hits: Vec::new() }
    }

    fn position(&self, disc: usize) -> Vec2 {
        self.scene.bodies.position(disc)
    }

    fn accelerate(&mut self, disc: usize, acceleration: Vec2) {
        self.scene.bodies.accelerate(disc, acceleration);
    }

    fn shots_in_flight(&self) -> usize {
        self.scene.projectiles_in_flight()
    }

    fn shoot(&mut self, shooter: usize, direction: Vec2) {
        self.scene.launch(Projectile {
            position: self.position(shooter),
            velocity: direction * SHOT_SPEED_M_S,
            range_m: SHOT_RANGE_M,
            shooter: Some(shooter),
            payload: (),
        });
    }

    fn step(&mut self) -> usize {
        self.scene.step(&mut self.hits, orrery_kernel::Helpers::NONE);
        self.hits.len()
    }
}
