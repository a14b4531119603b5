//! Motion, collisions, shots and beams, on scenes of a few discs.

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{Vec2, Waypoint};
use orrery_physics::*;

const DT: f64 = 1.0 / 30.0;

fn disc(x: f64, vx: f64) -> Body {
    let position = Vec2::new(x, 0.0);
    let velocity = Vec2::new(vx, 0.0);
    Body { velocity, mass: Some(1000.0), ..Body::fixed(position, 5.0) }
}

fn scene(bodies: &[Body]) -> Scene<usize> {
    let mut scene = Scene::new(DT);
    for &body in bodies {
        scene.add(body);
    }
    scene
}

fn run(scene: &mut Scene<usize>, steps: usize) -> Vec<Hit<usize>> {
    let mut all = Vec::new();
    let mut hits = Vec::new();
    for _ in 0..steps {
        scene.step(&mut hits, orrery_kernel::Helpers::NONE);
        all.append(&mut hits);
    }
    all
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-6, "{actual} is not {expected}");
}

#[test]
fn drag_is_exact_and_the_cap_holds() {
    let mut scene = scene(&[
        Body { drag: 0.5, ..disc(0.0, 100.0) },
        Body { top_speed: 40.0, ..disc(1e4, 99.0) },
    ]);
    run(&mut scene, 60);
    assert_near(scene.bodies.velocity(0).x, 36.787_944);
    assert_near(scene.bodies.position(1).x, 1e4 + 80.0);
}

#[test]
fn fast_bodies_bounce_instead_of_passing_through() {
    // They close at 200 m a step, and touch after 0.45 of the first.
    let mut scene = scene(&[disc(0.0, 3000.0), disc(100.0, -3000.0)]);
    run(&mut scene, 1);
    assert_near(scene.contacts()[0].time, 0.45);
    assert_near(scene.bodies.velocity(0).x, -1500.0);
    assert_near(scene.bodies.position(0).x, 45.0 - 27.5);
    assert_near(scene.bodies.velocity(1).x, 1500.0);
}

#[test]
fn a_body_on_rails_is_not_pushed_and_bodies_in_one_place_part() {
    let planet = Body { radius: 300.0, mass: None, ..disc(0.0, 0.0) };
    let mut scene = scene(&[planet, disc(306.0, -60.0), disc(900.0, 0.0), disc(900.0, 0.0)]);
    run(&mut scene, 30);
    assert_eq!(scene.bodies.position(0), Vec2::ZERO);
    assert_near(scene.bodies.velocity(1).x, 30.0);
    assert_near(scene.bodies.position(3).x - scene.bodies.position(2).x, 10.0);
}

#[test]
fn a_projectile_ignores_its_shooter_and_expires_at_its_range() {
    let shoot = |range_m| {
        let mut scene = scene(&[disc(0.0, 0.0), disc(300.0, 0.0), disc(200.0, 0.0)]);
        let velocity = Vec2::new(5000.0, 0.0);
        scene.launch(Projectile {
            position: Vec2::ZERO,
            velocity,
            range_m,
            shooter: Some(0),
            payload: 7,
        });
        // The shooter becomes body 2, and the nearer target body 0.
        scene.select(&[2, 1, 0]);
        let hits = run(&mut scene, 5);
        assert_eq!(scene.projectiles_in_flight(), 0);
        hits
    };
    assert_eq!(shoot(194.0), []);
    let [hit] = shoot(1000.0)[..] else { panic!("one hit is expected") };
    assert_eq!((hit.body, hit.payload), (0, 7));
    assert_near(hit.offset.x, -5.0);
    assert_near(hit.range_left_m, 805.0);
}

#[test]
fn a_well_pulls_by_the_square_of_its_slope() {
    let mut scene = scene(&[disc(500.0, 0.0), disc(1001.0, 0.0), Body::fixed(Vec2::ZERO, 1.0)]);
    scene.wells.push(Well { body: 2, radius: 1000.0, depth: 400.0, exponent: 2 });
    scene.gravity = 10.0;
    run(&mut scene, 1);
    // The slope is 400 · 2 · 0.75 · 2 · 500 / 1000² = 0.6.
    assert_near(scene.bodies.velocity(0).x, -3.6 * DT);
    assert_eq!(scene.bodies.velocity(1), Vec2::ZERO);
}

/// Whether two moving points come within `reach` during a step, by their closest approach.
fn come_within(offset: Vec2, velocity: Vec2, reach: f64) -> bool {
    let time = (-offset.dot(velocity) / velocity.length_squared()).clamp(0.0, DT);
    (offset + velocity * time).length() <= reach
}

#[test]
fn the_grid_finds_what_brute_force_finds() {
    let mut contacts = 0;
    let mut hits = 0;
    for seed in 0..60 {
        let mut rng = Rng::new(seed, Id::root(0), "scene", Tick(0));
        let count = 1 + rng.below(300);
        let span = *rng.pick(&[60.0, 400.0, 3000.0]);
        let vector = |rng: &mut Rng, size: f64| {
            Vec2::new(rng.between(-size, size), rng.between(-size, size))
        };
        let body = |_| {
            let speed = if rng.below(20) == 0 { 4000.0 } else { 150.0 };
            let radius = if rng.below(40) == 0 { 90.0 } else { rng.between(1.0, 9.0) };
            let position = vector(&mut rng, span);
            let velocity = vector(&mut rng, speed);
            Body { position, velocity, radius, ..disc(0.0, 0.0) }
        };
        let bodies: Vec<Body> = (0..count).map(body).collect();
        let mut scene = scene(&bodies);

        let mut expected_hits = Vec::new();
        for payload in 0..200 {
            let speed = *rng.pick(&[900.0, 90_000.0]);
            let position = vector(&mut rng, span);
            let velocity = vector(&mut rng, speed);
            scene.launch(Projectile { position, velocity, range_m: 1e6, shooter: None, payload });
            let meets =
                |b: &Body| come_within(position - b.position, velocity - b.velocity, b.radius);
            expected_hits.extend(bodies.iter().any(meets).then_some(payload));
        }
        let pairs = (0..count as u32).flat_map(|a| (a + 1..count as u32).map(move |b| [a, b]));
        let touch = |pair: &[u32; 2]| {
            let [a, b] = pair.map(|index| bodies[index as usize]);
            come_within(a.position - b.position, a.velocity - b.velocity, a.radius + b.radius)
        };
        let expected_contacts: Vec<_> = pairs.filter(touch).collect();

        let found_hits: Vec<_> = run(&mut scene, 1).iter().map(|hit| hit.payload).collect();
        let mut found_contacts: Vec<_> = scene.contacts().iter().map(|c| c.bodies).collect();
        found_contacts.sort_unstable();
        assert_eq!(found_hits, expected_hits, "seed {seed}");
        assert_eq!(found_contacts, expected_contacts, "seed {seed}");
        contacts += found_contacts.len();
        hits += found_hits.len();
    }
    assert!(contacts > 1000 && hits > 1000);
}

#[test]
fn a_clear_spot_touches_nothing() {
    let mut scene = scene(&[Body { radius: 80.0, ..disc(0.0, 0.0) }]);
    for _ in 0..50 {
        let position = scene.clear_spot(Vec2::ZERO, 5.0, &mut 0);
        scene.add(Body { position, ..disc(0.0, 0.0) });
    }
    run(&mut scene, 1);
    assert_eq!(scene.contacts(), []);

    let mut tried = 0;
    scene.add(Body::fixed(Vec2::ZERO, 1e6));
    assert!(scene.clear_spot(Vec2::ZERO, 5.0, &mut tried).length() > 1e6 && tried < 2_000_000);
}

#[test]
fn a_clear_spot_does_not_depend_on_earlier_searches() {
    let mut scene = scene(&[Body::fixed(Vec2::ZERO, 200.0)]);
    for round in 0..600 {
        let near = Vec2::new(100.0 * (round % 2) as f64, 0.0);
        let radius = [3.0, 5.0, 5.0, 5.0, 40.0][round % 5];
        let first = [0, 0, 17][round % 3];
        let mut tried = first;
        let position = scene.clear_spot(near, radius, &mut tried);

        let bodies = &scene.bodies;
        let is_clear = |&point: &Vec2| {
            (0..bodies.len()).filter(|&body| bodies.is_solid(body)).all(|body| {
                (bodies.position(body) - point).length() > bodies.radius(body) + radius + 1.0
            })
        };
        let spiral = |index: usize| {
            near + Vec2::on_spiral(index) * (2.0 * (radius + 1.0) * (1.0 + index as f64 / 20_000.0))
        };
        assert_eq!(Some(position), (first..).map(spiral).find(is_clear), "in round {round}");

        let count = scene.add(Body { position, radius, ..disc(0.0, 0.0) }) as u32 + 1;
        match round % 200 {
            40 => scene.bodies.set_solid(3, false),
            80 => scene.bodies.set_motion(5, Vec2::new(1e5, 0.0), Vec2::ZERO),
            120 => _ = scene.select(&Vec::from_iter((0..count).filter(|&body| body != 7))),
            160 => _ = scene.select(&Vec::from_iter((0..count).rev())),
            199 => _ = run(&mut scene, 1),
            _ => {}
        }
    }
}

fn shot(velocity: Vec2, range_m: f64) -> Projectile<usize> {
    Projectile { position: Vec2::ZERO, velocity, range_m, shooter: Some(0), payload: 7 }
}

#[test]
fn a_ray_hits_the_nearest_solid_body_at_once() {
    let mut scene = scene(&[disc(0.0, 0.0), disc(900.0, 0.0), disc(600.0, 0.0), disc(300.0, 0.0)]);
    scene.bodies.set_solid(3, false);
    scene.cast(shot(Vec2::new(1.0, 0.0), 594.0));
    scene.cast(shot(Vec2::new(1.0, 0.0), 1000.0));
    let [hit] = run(&mut scene, 1)[..] else { panic!("one hit is expected") };
    assert_eq!(hit.body, 2);
    assert_near(hit.range_left_m, 405.0);
}

#[test]
fn a_missile_turns_to_meet_its_target_and_flies_straight_without_one() {
    let crossing = Body { velocity: Vec2::new(0.0, 50.0), ..disc(400.0, 0.0) };
    let hits = |target, vanishes: bool| {
        let mut scene = scene(&[disc(0.0, 0.0), crossing, disc(-300.0, 0.0)]);
        let guidance = Guidance { target, thrust: 200.0, top_speed: 200.0 };
        scene.launch_missile(shot(Vec2::new(-50.0, 0.0), 1500.0), guidance);
        if vanishes {
            scene.select(&[0, 2]);
            scene.follow_aims(|_, _| None);
        }
        let hits = run(&mut scene, 600);
        assert_eq!(scene.projectiles_in_flight(), 0);
        Vec::from_iter(hits.iter().map(|hit| scene.bodies.position(hit.body).x))
    };
    assert_eq!(hits(MissileTarget::Body(1), false), [400.0]);
    assert_eq!(hits(MissileTarget::Body(1), true), [-300.0]);
    assert!(hits(MissileTarget::Point(Vec2::new(0.0, -900.0)), false).is_empty());
    assert_eq!(hits(MissileTarget::Point(Vec2::new(0.0, -900.0)), true), [-300.0]);
}

#[test]
fn a_child_goes_with_its_parent_and_a_cycle_is_refused() {
    let mut scene = scene(&[disc(0.0, 0.0), disc(50.0, 0.0), disc(100.0, 30.0)]);
    assert!(
        scene.carry(0, Some(Kinematic::Parent(1))) && scene.carry(1, Some(Kinematic::Parent(2)))
    );
    assert!(!scene.carry(2, Some(Kinematic::Parent(0))));
    scene.bodies.spin(2, 15.0 * std::f64::consts::PI);
    run(&mut scene, 30);
    assert_near(scene.bodies.position(0).x, 130.0);
    assert_near(scene.bodies.facing(0).y, 1.0);
    assert_eq!((scene.bodies.motion(0), scene.contacts()), (scene.bodies.motion(2), &[][..]));
}

#[test]
fn a_rail_can_be_laid_through_a_point() {
    let point = Vec2::new(-300.0, -400.0);
    let then = Rail::through(point, 4.0, 12_345.0).at(12_345.0);
    assert_near((then.position - point).length(), 0.0);
    assert_near(then.velocity.length(), 4.0);
}

#[test]
fn a_beam_draws_in_what_it_holds_and_the_rest_expires() {
    let mut loose_objects = LooseObjects::default();
    for (name, x, y) in [("held", 98.0, 0.0), ("beyond", 101.0, 0.0), ("beside", 50.0, 26.0)] {
        loose_objects.add(
            Waypoint { position: Vec2::new(x, y), velocity: Vec2::ZERO },
            30.0,
            name,
            None,
            0,
        );
    }
    let beam =
        Beam { origin: Vec2::ZERO, direction: Vec2::new(1.0, 0.0), length: 75.0, width: 25.0 };
    let mut ends = Vec::new();
    for step in 1..=1000 {
        loose_objects.pull(&beam, 25.0 * DT);
        loose_objects.drift(DT, |&name| ends.push((name, step)));
        loose_objects.gather(&beam, 26.0, |&name, _| {
            ends.push((name, step));
            true
        });
    }
    // 72 m at 25 m/s² takes 2.4 s.
    assert_eq!(ends, [("held", 72), ("beyond", 900), ("beside", 900)]);
}
