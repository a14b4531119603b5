//! Pairs of Rust clients behind a proxy. In each pair one weaves, and the other shoots at what it
//! sees. All pairs fly at once on one server, each in a zone of its own.

use std::f64::consts::{PI, TAU};
use std::time::Duration;

use orrery::client::wire::{EffectKind, Role, Topic};
use orrery::client::{Client, Options, Pilot, PilotInput, Pose, Scene, Subscription, Update};
use orrery_benches::Random;
use orrery_benches::recording::dart_hull;
use orrery_gateway::TokenKeys;
use orrery_testing::{Network, udp_proxy};
use tokio::time::{Instant, Interval, MissedTickBehavior, interval};

use crate::serving::{SECRET, Seat, Server, run};

const WARM_UP: Duration = Duration::from_secs(12);
const MEASURED: Duration = Duration::from_secs(60);
const FRAME: Duration = Duration::from_micros(16_667);
const PAIRS: usize = 6;
/// The shooter tries to keep this far from its target.
const RANGE_M: f64 = 150.0;
/// A target that has strayed this far turns back.
const ROAM_M: f64 = 150.0;
/// The speed that the target tries to reach on each new course.
const WEAVE_M_S: f64 = 100.0;
/// Nothing may come between a shooter and its target.
const OPEN_SPACE: &str =
    "--set systems.most_planets=1 --set systems.asteroids=1 --set systems.radius_m=20000";
const DESIGNS: [&str; 2] = ["fighter", "interceptor"];

const SLOW: Network = Network {
    round_trip: Duration::from_millis(150),
    jitter: Duration::from_millis(30),
    loss: 0.0,
};
const DIRECT: Network = Network { round_trip: Duration::ZERO, jitter: Duration::ZERO, loss: 0.0 };

#[derive(Clone, Copy)]
struct Condition {
    name: &'static str,
    network: Network,
    /// Whether the shooter says which tick it has seen.
    is_compensated: bool,
}

const CONDITIONS: [Condition; 4] = [
    Condition { name: "no delay", network: DIRECT, is_compensated: true },
    Condition { name: "150 ms, 30 ms of jitter", network: SLOW, is_compensated: true },
    Condition {
        name: "the same, with 2% loss",
        network: Network { loss: 0.02, ..SLOW },
        is_compensated: true,
    },
    Condition { name: "150 ms, with no rewind", network: SLOW, is_compensated: false },
];

/// One player's game.
struct Game {
    client: Client,
    feed: Subscription,
    scene: Scene,
    pilot: Pilot,
    ship: String,
    is_compensated: bool,
    frames: Interval,
    last_frame: Instant,
    frame_s: f64,
    began: Instant,
}

#[derive(Default)]
struct Tally {
    corrections_m: Vec<f64>,
    /// The frames in which the turn was reversed, and those of them in which the ship answered.
    reversals: usize,
    answered: usize,
    shots: usize,
    hits: usize,
}

pub fn measure() {
    run(async |store| {
        let zones = CONDITIONS.len() * DESIGNS.len() * PAIRS;
        let world = format!("battle --set battle.zones=0 --set galaxy.zones={zones} {OPEN_SPACE}");
        let server = Server::start_with(&world, &range_settings(), store).await;
        let design_in = |zone: usize| DESIGNS[zone / PAIRS % DESIGNS.len()];
        let pair = |zone| {
            [
                Seat { zone, faction: "Azure", design: design_in(zone) },
                Seat { zone, faction: "Crimson", design: "fighter" },
            ]
        };
        let players = server.enrol(Vec::from_iter((0..zones).flat_map(pair))).await;
        let certificate = server.certificate(store);
        let mut flights = Vec::new();
        for (zone, pair) in players.chunks(2).enumerate() {
            let condition = CONDITIONS[zone / PAIRS / DESIGNS.len()];
            let join = async |role: usize| {
                let address =
                    udp_proxy(server.address, condition.network, (2 * zone + role) as u64).await;
                let token = TokenKeys::new(SECRET).sign(
                    Role::Pilot,
                    &pair[role].name,
                    Duration::from_secs(3600),
                );
                let options = Options::new([address], token, "game").trust(&certificate).binary();
                Game::join(options, &pair[role].ship, condition.is_compensated).await
            };
            let (shooter, target) = tokio::join!(join(0), join(1));
            // The pairs of each condition weave in the same ways.
            let random = Random((zone % PAIRS) as u64);
            flights.push([
                tokio::spawn(shooter.shoot(pair[1].ship.clone())),
                tokio::spawn(target.weave(random)),
            ]);
        }
        let mut tallies = Vec::new();
        for [shooter, target] in flights {
            let Tally { shots, hits, .. } = shooter.await.expect("it lands");
            tallies.push(Tally { shots, hits, ..target.await.expect("it lands") });
        }
        for (condition, tallies) in CONDITIONS.iter().zip(tallies.chunks(PAIRS * DESIGNS.len())) {
            report(condition, tallies);
        }
    });
}

/// Makes ships that last, that never lose sight of each other, and whose weapons turn all the way
/// round. So the shooter fires all the time, and only its aim decides whether it hits.
fn range_settings() -> [(String, String); 2] {
    let mut hull = dart_hull();
    hull["armour_hp"] = 1e9.into();
    let hardpoints = hull["hardpoints"].as_array_mut().expect("it is a list");
    for arc in hardpoints.iter_mut().filter_map(|it| it.get_mut("arc_deg")) {
        *arc = 360.into();
    }
    let sensor = "[{ sensor = { sensitivity = 50 } }]";
    [
        ("catalog.hulls.dart".into(), hull.to_string()),
        ("catalog.items.sensor_array.behaviours".into(), sensor.into()),
    ]
}

fn report(condition: &Condition, tallies: &[Tally]) {
    let sum =
        |tallies: &[Tally], count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
    let mut corrections_m =
        Vec::from_iter(tallies.iter().flat_map(|it| &it.corrections_m).copied());
    corrections_m.sort_by(f64::total_cmp);
    let at = |share: f64| corrections_m[(share * corrections_m.len() as f64) as usize];
    let small = corrections_m.partition_point(|&it| it < 0.5) as f64 / corrections_m.len() as f64;
    println!("{}:", condition.name);
    println!(
        "  {} of {} reversals answered in the same frame; corrections: median {:.3} m, {:.3} m at 99%, {:.2}% under 0.5 m",
        sum(tallies, |it| it.answered),
        sum(tallies, |it| it.reversals),
        at(0.5),
        at(0.99),
        100.0 * small,
    );
    for (design, tallies) in DESIGNS.iter().zip(tallies.chunks(PAIRS)) {
        let shots = sum(tallies, |it| it.shots);
        println!(
            "  {design}: {:.1}% of {shots} shots hit",
            100.0 * sum(tallies, |it| it.hits) as f64 / shots as f64
        );
    }
}

fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

fn offset(from: [f32; 2], to: [f32; 2]) -> [f64; 2] {
    [0, 1].map(|axis| f64::from(to[axis] - from[axis]))
}

impl Game {
    async fn join(options: Options, ship: &str, is_compensated: bool) -> Game {
        let client = Client::connect(options).await.expect("it connects");
        let mut frames = interval(FRAME);
        frames.set_missed_tick_behavior(MissedTickBehavior::Skip);
        Game {
            feed: client.subscribe(Topic::Surroundings { ship: ship.into() }),
            scene: Scene::new(),
            pilot: Pilot::new(ship, client.welcome()),
            ship: ship.into(),
            client,
            is_compensated,
            frames,
            last_frame: Instant::now(),
            frame_s: 0.0,
            began: Instant::now(),
        }
    }

    /// Waits for the next frame, and takes in the views. Returns false when the time is up.
    async fn begin_frame(&mut self) -> bool {
        self.frames.tick().await;
        self.frame_s =
            std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        while let Some(Update::View(view)) = self.feed.try_next().expect("the feed goes on") {
            self.scene.apply(&view);
        }
        self.scene.advance(self.frame_s);
        self.began.elapsed() < WARM_UP + MEASURED
    }

    fn end_frame(&mut self, input: &PilotInput) {
        for mut controls in self.pilot.fly(&mut self.scene, input, self.frame_s) {
            controls.seen = controls.seen.filter(|_| self.is_compensated);
            self.client.controls(controls);
        }
    }

    fn is_measuring(&self) -> bool {
        self.began.elapsed() > WARM_UP
    }

    fn pose(&self, ship: &str) -> Option<Pose> {
        self.scene.pose(self.scene.object_of(ship)?)
    }

    fn velocity(&self, ship: &str) -> [f64; 2] {
        let motion = self.scene.object_of(ship).and_then(|it| self.scene.entity(it)?.motion);
        motion.map_or([0.0; 2], |[.., x, y, _]| [x, y])
    }

    /// The turn after which thrust would bring the ship's velocity towards a wanted one.
    fn off_course(&self, own: Pose, wanted: [f64; 2]) -> f64 {
        let [x, y] = self.velocity(&self.ship);
        turn_between(own.heading.into(), (wanted[1] - y).atan2(wanted[0] - x))
    }

    /// Flies at full thrust, ahead or astern, with a new course and a new strafe about twice a second.
    async fn weave(mut self, mut random: Random) -> Tally {
        let mut tally = Tally::default();
        let mut input = PilotInput::default();
        let mut home = None;
        let mut wanted = [0.0; 2];
        let mut until_change_s = 0.0;
        while self.begin_frame().await {
            let last_turn = input.turn;
            let before = self.pose(&self.ship);
            until_change_s -= self.frame_s;
            if let Some(own) = before {
                let [x, y] = offset(own.position, *home.get_or_insert(own.position));
                if until_change_s <= 0.0 {
                    until_change_s = 0.3 + 0.5 * random.unit();
                    let spread = if x.hypot(y) > ROAM_M { PI / 2.0 } else { TAU };
                    let course = y.atan2(x) + (random.unit() - 0.5) * spread;
                    wanted = [course.cos() * WEAVE_M_S, course.sin() * WEAVE_M_S];
                    input.left = (random.unit() - 0.5).signum();
                }
                let off_course = self.off_course(own, wanted);
                input.turn = if off_course.abs() > 0.15 { off_course.signum() } else { 0.0 };
                input.forward = if off_course.abs() < PI / 2.0 { 1.0 } else { -1.0 };
            }
            self.end_frame(&input);
            if self.is_measuring() {
                tally.corrections_m.extend(self.pilot.correction());
                if let Some((before, after)) = before.zip(self.pose(&self.ship))
                    && last_turn * input.turn < 0.0
                {
                    let turned = turn_between(before.heading.into(), after.heading.into());
                    tally.reversals += 1;
                    tally.answered += usize::from(turned * input.turn > 0.0);
                }
            }
        }
        tally
    }

    async fn shoot(mut self, target: String) -> Tally {
        let mut tally = Tally::default();
        while self.begin_frame().await {
            let input = self.aim_at(&target).unwrap_or_default();
            self.end_frame(&input);
            let own = Some(&self.ship);
            for effect in self.scene.effects().iter().filter(|_| self.is_measuring()) {
                let is_shot = matches!(effect.kind, EffectKind::Shot | EffectKind::Beam);
                tally.shots += usize::from(is_shot && effect.ship.as_ref() == own);
                tally.hits +=
                    usize::from(effect.kind == EffectKind::Hit && effect.by.as_ref() == own);
            }
        }
        tally
    }

    /// Follows the target, and leads it by the shots' time of flight.
    fn aim_at(&self, target: &str) -> Option<PilotInput> {
        let own = self.pose(&self.ship)?;
        let seen = self.pose(target)?;
        let weapon =
            *self.scene.entity(self.scene.object_of(&self.ship)?)?.armament.as_ref()?.first()?;
        let velocity = self.velocity(target);
        let away = offset(own.position, seen.position);
        let distance = away[0].hypot(away[1]);
        let flight_s = if weapon.speed > 0.0 { distance / weapon.speed } else { 0.0 };
        let closing = 0.3 * (distance - RANGE_M) / distance;
        let off_course =
            self.off_course(own, [0, 1].map(|axis| velocity[axis] + away[axis] * closing));
        let mut input = PilotInput::default();
        input.turn = 4.0 * off_course;
        input.forward = off_course.cos();
        input.aim =
            Some([0, 1].map(|axis| seen.position[axis] + (velocity[axis] * flight_s) as f32));
        input.fire = distance < 0.9 * weapon.range;
        Some(input)
    }
}
