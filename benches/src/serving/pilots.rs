//! The load: pilots who each watch their surroundings, and steer four times a second.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use orrery::client::wire::{MOST_UNSETTLED, Role};
use orrery_benches::{Random, cpu_seconds};
use orrery_gateway::TokenKeys;
use orrery_testing::Socket;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::server::{SECRET, Server};

const STEERS_EVERY: Duration = Duration::from_millis(250);
/// They are at peace, so each sees the other's ships as contacts, and nobody is shot.
const FACTIONS: [&str; 2] = ["Gilt", "Verdant"];

pub struct Fleet {
    tally: Arc<Mutex<Tally>>,
    pilots: JoinSet<()>,
}

#[derive(Default)]
struct Tally {
    flying: usize,
    /// From sending a command to reading the first view that shows it.
    latencies: Vec<Duration>,
    views: u64,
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

impl Fleet {
    pub async fn launch(server: &Server, zones: Range<usize>, each: usize) -> Fleet {
        let seats =
            Vec::from_iter(zones.flat_map(|zone| {
                (0..each).map(move |seat| (zone, seat, format!("p{zone}-{seat}")))
            }));
        let (mut backend, _) = Socket::greet(server.address, &server.token, "backend").await;
        let players = seats.iter().map(|(_, seat, name)| json!({"type": "create_player", "player": name, "faction": FACTIONS[seat % 2]}));
        let ships = seats.iter().map(|(zone, _, name)| json!({"type": "spawn_ship", "player": name, "zone": server.zones[*zone], "design": "fighter"}));
        let made = give_all(&mut backend, players.chain(ships).collect()).await;
        let mut fleet = Fleet { tally: Arc::default(), pilots: JoinSet::new() };
        for (number, ((.., name), ship)) in seats.iter().zip(&made[seats.len()..]).enumerate() {
            let token = TokenKeys::new(SECRET).sign(Role::Pilot, name, Duration::from_secs(3600));
            let address = server.address;
            let ship = ship.clone();
            let tally = fleet.tally.clone();
            fleet.pilots.spawn(async move {
                fly(
                    Socket::greet(address, &token, "pilot").await.0,
                    ship,
                    Random(number as u64),
                    &tally,
                )
                .await
            });
            sleep(Duration::from_millis(2)).await;
        }
        while fleet.tally.lock().unwrap().flying < seats.len() {
            sleep(Duration::from_millis(100)).await;
        }
        sleep(Duration::from_secs(5)).await;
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

/// The id that each made.
async fn give_all(backend: &mut Socket, commands: Vec<Value>) -> Vec<Value> {
    let mut made = vec![Value::Null; commands.len()];
    let mut sent = 0;
    for settled in 0..commands.len() {
        while sent < commands.len().min(settled + MOST_UNSETTLED) {
            backend
                .send(json!({"type": "command", "sequence": sent + 1, "command": commands[sent]}))
                .await;
            sent += 1;
        }
        let result = backend.next_of("result").await;
        assert_eq!(result["accepted"], true, "{result}");
        made[result["sequence"].as_u64().unwrap() as usize - 1] = result["id"].clone();
    }
    made
}

/// A view's first members say all that is needed, so the rest is counted and not parsed.
fn number_after(text: &str, key: &str) -> u64 {
    let digits = text.split_once(key).map_or("", |it| it.1).bytes().take_while(u8::is_ascii_digit);
    digits.fold(0, |number, digit| number * 10 + u64::from(digit - b'0'))
}

async fn fly(mut socket: Socket, ship: Value, mut random: Random, tally: &Mutex<Tally>) {
    socket
        .send(
            json!({"type": "subscribe", "id": 1, "topic": {"type": "surroundings", "ship": ship}}),
        )
        .await;
    // The zone must have heard that the pilot is there.
    for _ in 0..30 {
        socket.next_of("view").await;
    }
    tally.lock().unwrap().flying += 1;
    let mut sent = VecDeque::new();
    let mut sequence = 0;
    let mut last_tick = None;
    let mut steer =
        std::pin::pin!(sleep_until(Instant::now() + STEERS_EVERY.mul_f64(random.unit())));
    loop {
        tokio::select! {
                    () = &mut steer => {
                        sequence += 1;
                        // Always thrusting, and always turning left, so that it keeps moving and stays in the zone.
                        let action = match sequence % 2 {
                            0 => json!({"type": "turn", "rate": 0.5 + random.unit() / 2.0}),
                            _ => json!({"type": "move", "forward": 0.2 + random.unit() / 4.0, "left": 0}),
                        };
                        // From when it was due, so that a late generator counts against us.
                        sent.push_back((sequence, steer.deadline()));
                        socket.send(json!({"type": "command", "sequence": sequence, "command": {"type": "act", "ship": ship, "action": action}})).await;
                        let next = steer.deadline() + STEERS_EVERY;
                        steer.as_mut().reset(next);
                    }
                    text = socket.next_text() => {
                        let text = text.expect("the server keeps the connection");
        let mut tally = tally.lock().unwrap();
                        tally.bytes += text.len() as u64;
                        if text.starts_with(r#"{"type":"view""#) {
                            let tick = number_after(&text, r#""tick":"#);
        let applied = number_after(&text, r#""applied":"#);
                            tally.views += 1;
                            tally.ticks += tick - last_tick.replace(tick).unwrap_or(tick);
                            while let Some((_, at)) = sent.pop_front_if(|it| it.0 <= applied) {
                                tally.latencies.push(at.elapsed());
                            }
                        } else {
                            tally.troubles += u64::from(text.starts_with(r#"{"type":"error""#) || text.contains(r#""accepted":false"#));
                        }
                    }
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
            "\n  command to view: {:.0} ms median, {:.0} ms at 99%, {:.0} ms at worst",
            at(0.5),
            at(0.99),
            at(1.0)
        )?;
        write!(f, ", over {} commands, {troubles} refused", latencies.len())?;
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
