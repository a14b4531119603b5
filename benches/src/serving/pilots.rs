//! The load: pilots who each watch their surroundings in binary, and send 30 controls a second.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use orrery_benches::recording::TICK_RATE;
use orrery_benches::{Random, cpu_seconds};
use orrery_gateway::TokenKeys;
use orrery_protocol::binary::{Decoder, is_binary_view};
use orrery_protocol::wire::{Role, View};
use orrery_testing::Socket;
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::server::{Player, SECRET, Seat, Server};

const STEERS_EVERY: Duration = Duration::from_nanos(1_000_000_000 / TICK_RATE as u64);
/// They are at peace, so each sees the other's ships as contacts, and nobody is shot.
const FACTIONS: [&str; 2] = ["Gilt", "Verdant"];
/// One pilot in this many decodes its views, and times its controls. The others only count theirs,
/// since the load shares the server's cores.
const TIMED_ONE_IN: usize = 10;
/// Pilots appear at one point. In a battle, each first flies outward for up to this long.
const SCATTER: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq)]
pub enum Temper {
    Peaceful,
    /// The pilot holds its trigger for one second in every four.
    Fighting,
}

pub struct Fleet {
    tally: Arc<Mutex<Tally>>,
    pilots: JoinSet<()>,
}

#[derive(Default)]
struct Tally {
    flying: usize,
    /// From sending controls to reading the first view that shows them.
    latencies: Vec<Duration>,
    views: u64,
    /// Each pilot who is timed counts for all that it stands for.
    ticks: u64,
    bytes: u64,
    troubles: u64,
}

pub struct Report {
    tally: Tally,
    /// Pilots times seconds.
    exposure: f64,
    cores: [f64; 2],
}

struct Flight {
    socket: Socket,
    ship: String,
    temper: Temper,
    random: Random,
    /// Only a pilot who is timed has this.
    timing: Option<Timing>,
    tally: Arc<Mutex<Tally>>,
}

struct Timing {
    decoder: Decoder,
    /// The `tick` of each of the controls that no view has shown yet, and when they were due.
    unseen: VecDeque<(u64, Instant)>,
    last_tick: Option<u64>,
}

impl Fleet {
    pub async fn at_peace(server: &Server, zones: Range<usize>, each: usize) -> Fleet {
        let seats_in = |zone| {
            (0..each).map(move |seat| Seat { zone, faction: FACTIONS[seat % 2], design: "fighter" })
        };
        Fleet::launch(server, zones.flat_map(seats_in).collect(), Temper::Peaceful).await
    }

    pub async fn launch(server: &Server, seats: Vec<Seat>, temper: Temper) -> Fleet {
        let mut fleet = Fleet { tally: Arc::default(), pilots: JoinSet::new() };
        for (number, Player { name, ship }) in server.enrol(seats).await.into_iter().enumerate() {
            let token = TokenKeys::new(SECRET).sign(Role::Pilot, &name, Duration::from_secs(3600));
            let mut socket = Socket::open(server.address).await;
            socket.send(json!({"type": "hello", "token": token, "client": "pilot", "encoding": "binary"})).await;
            let timing = (number % TIMED_ONE_IN == 0).then(|| Timing {
                decoder: Decoder::new(TICK_RATE),
                unseen: VecDeque::new(),
                last_tick: None,
            });
            let tally = fleet.tally.clone();
            let random = Random(number as u64);
            fleet.pilots.spawn(Flight { socket, ship, temper, random, timing, tally }.fly());
            sleep(Duration::from_millis(2)).await;
        }
        while fleet.tally.lock().unwrap().flying < fleet.pilots.len() {
            sleep(Duration::from_millis(100)).await;
        }
        sleep(if temper == Temper::Fighting { SCATTER } else { Duration::from_secs(5) }).await;
        fleet
    }

    pub async fn measure(&self, server: &Server, time: Duration) -> Report {
        let busy = || [server.cpu_seconds(), cpu_seconds("self").unwrap_or(0.0)];
        let before = busy();
        // Reading that has held up the pilots, who share this thread.
        sleep(Duration::from_millis(500)).await;
        *self.tally.lock().unwrap() = Tally::default();
        sleep(time).await;
        let mut tally = std::mem::take(&mut *self.tally.lock().unwrap());
        let after = busy();
        tally.latencies.sort();
        let cores = [0, 1].map(|it| (after[it] - before[it]) / (time.as_secs_f64() + 0.5));
        Report { tally, exposure: self.pilots.len() as f64 * time.as_secs_f64(), cores }
    }
}

impl Flight {
    async fn fly(mut self) {
        let topic = json!({"type": "surroundings", "ship": self.ship});
        self.socket.send(json!({"type": "subscribe", "id": 1, "topic": topic})).await;
        // The zone must have heard that the pilot is there.
        for _ in 0..30 {
            let message = self.socket.next_bytes().await.expect("the server keeps the connection");
            self.read(&message);
        }
        self.tally.lock().unwrap().flying += 1;
        let scatter_steps = match self.temper {
            Temper::Peaceful => 0,
            Temper::Fighting => {
                (SCATTER.as_secs_f64() * f64::from(TICK_RATE) * self.random.unit().sqrt()) as u64
            }
        };
        let first_due = Instant::now() + STEERS_EVERY.mul_f64(self.random.unit());
        let mut steer = std::pin::pin!(sleep_until(first_due));
        let mut step = 0;
        loop {
            tokio::select! {
                () = &mut steer => {
                    step += 1;
                    // The time counts from when they were due, so that a late load counts against us.
                    let due = steer.deadline();
                    // A pilot who is not timed reads once in each frame, as a game does.
                    while let Some(message) = self.socket.next_bytes().now_or_never() {
                        self.read(&message.expect("the server keeps the connection"));
                    }
                    self.steer(step, step < scatter_steps, due).await;
                    steer.as_mut().reset(due + STEERS_EVERY);
                }
                message = self.socket.next_bytes(), if self.timing.is_some() => {
                    self.read(&message.expect("the server keeps the connection"));
                }
            }
        }
    }

    /// The step serves as the controls' `tick`, by which a view shows them. That tick is long past,
    /// so they are applied at once, and shots are rewound as far as they can be.
    async fn steer(&mut self, step: u64, is_scattering: bool, due: Instant) {
        // A pilot who always thrusts and turns left keeps moving, and stays where it is.
        let circling = [20 + self.random.bits() % 25, 50 + self.random.bits() % 50];
        let [forward, turn] = if is_scattering { [99, 0] } else { circling };
        let [x, y] = [self.random.bits() % 200, self.random.bits() % 200];
        let fire = self.temper == Temper::Fighting && !is_scattering && step % 120 < 30;
        let ship = &self.ship;
        let controls = format!(
            r#"{{"type":"controls","ship":"{ship}","forward":0.{forward},"left":0,"turn":0.{turn},"aim":[{x},{y}],"fire":{fire},"tick":{step}}}"#
        );
        if let Some(timing) = &mut self.timing {
            timing.unseen.push_back((step, due));
        }
        self.socket.send(controls).await;
    }

    fn read(&mut self, message: &[u8]) {
        let mut tally = self.tally.lock().unwrap();
        tally.bytes += message.len() as u64;
        if !is_binary_view(message) {
            tally.troubles += u64::from(message.starts_with(br#"{"type":"error""#));
            return;
        }
        tally.views += 1;
        if let Some(timing) = &mut self.timing
            && let Some(view) = timing.decoder.read(message).expect("it is a view")
        {
            timing.note(&view, &mut tally);
        }
    }
}

impl Timing {
    fn note(&mut self, view: &View, tally: &mut Tally) {
        let ticks = view.tick - self.last_tick.replace(view.tick).unwrap_or(view.tick);
        tally.ticks += ticks * TIMED_ONE_IN as u64;
        let shown = view.changed.iter().find_map(|it| it.controls.as_ref()?.tick);
        while let Some((_, due)) = self.unseen.pop_front_if(|it| Some(it.0) <= shown) {
            tally.latencies.push(due.elapsed());
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { latencies, views, ticks, bytes, troubles, .. } = &self.tally;
        let at = |share: f64| {
            latencies
                .get((share * latencies.len() as f64) as usize)
                .or(latencies.last())
                .map_or(f64::NAN, |it| it.as_secs_f64() * 1e3)
        };
        let [ticks, views, kilobytes] =
            [*ticks as f64, *views as f64, *bytes as f64 / 1e3].map(|it| it / self.exposure);
        write!(
            f,
            "\n  controls to view: {:.0} ms median, {:.0} ms at 99%, {:.0} ms at worst",
            at(0.5),
            at(0.99),
            at(1.0)
        )?;
        write!(f, ", over {} controls, {troubles} refused", latencies.len())?;
        write!(
            f,
            "\n  each client, in a second: {ticks:.1} ticks, {views:.1} views, {kilobytes:.1} kB"
        )?;
        write!(
            f,
            "\n  cores: {:.2} for the server, {:.2} for the load",
            self.cores[0], self.cores[1]
        )
    }
}
