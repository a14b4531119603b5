//! How much one subject may ask of this shard, over all its connections.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::lock;
use crate::problem::{Result, problem};
use crate::tokens::Claims;
use crate::wire::{Code, Role};

const PILOTS_SOCKETS: usize = 8;
const OTHERS_SOCKETS: usize = 256;
/// A backend speaks for many.
const OPERATORS_SHARE: f64 = 50.0;
/// The store keeps a mark for each client for ever.
const PILOTS_NEW_CLIENTS_A_MINUTE: f64 = 10.0;
const IDLE: Duration = Duration::from_secs(120);

/// A role, and a name.
type Subject = (u8, String);

pub(crate) struct Limits {
    rate: f64,
    /// With when the idle were last swept out.
    subjects: Mutex<(HashMap<Subject, Arc<Allowance>>, Instant)>,
}

pub(crate) struct Allowance {
    messages: Mutex<Bucket>,
    new_clients: Option<Mutex<Bucket>>,
    /// Which is not new when it sends its first command again.
    latest_client: Mutex<Option<u64>>,
    sockets: Arc<Semaphore>,
}

struct Bucket {
    per_second: f64,
    most: f64,
    left: f64,
    at: Instant,
}

impl Bucket {
    fn new(per_second: f64, most: f64) -> Mutex<Bucket> {
        Mutex::new(Bucket { per_second, most, left: most, at: Instant::now() })
    }

    fn take(&mut self) -> bool {
        let before = std::mem::replace(&mut self.at, Instant::now());
        self.left = self.most.min(self.left + (self.at - before).as_secs_f64() * self.per_second);
        let has_one = self.left >= 1.0;
        self.left -= f64::from(u8::from(has_one));
        has_one
    }
}

impl Limits {
    pub fn new(rate: u32) -> Limits {
        Limits { rate: rate.into(), subjects: Mutex::new((HashMap::new(), Instant::now())) }
    }

    pub fn of(&self, claims: &Claims) -> Arc<Allowance> {
        let (subjects, swept) = &mut *lock(&self.subjects);
        if swept.elapsed() > IDLE {
            subjects.retain(|_, it| {
                Arc::strong_count(it) > 1 || lock(&it.messages).at.elapsed() < IDLE
            });
            *swept = Instant::now();
        }
        let (rate, is_pilot) = (
            self.rate * if claims.role == Role::Operator { OPERATORS_SHARE } else { 1.0 },
            claims.role == Role::Pilot,
        );
        let new = || Allowance {
            messages: Bucket::new(rate, 2.0 * rate),
            new_clients: is_pilot.then(|| {
                Bucket::new(PILOTS_NEW_CLIENTS_A_MINUTE / 60.0, 2.0 * PILOTS_NEW_CLIENTS_A_MINUTE)
            }),
            latest_client: Mutex::new(None),
            sockets: Semaphore::new(if is_pilot { PILOTS_SOCKETS } else { OTHERS_SOCKETS }).into(),
        };
        subjects
            .entry((claims.role as u8, claims.sub.clone()))
            .or_insert_with(|| new().into())
            .clone()
    }
}

impl Allowance {
    pub fn take_message(&self) -> Result<()> {
        let mut bucket = lock(&self.messages);
        bucket.take().then_some(()).ok_or_else(|| {
            problem(
                Code::TooMany,
                format!("this token may send {} messages a second", bucket.per_second),
            )
        })
    }

    pub fn take_new_client(&self, client: u64) -> Result<()> {
        let refuse = || {
            problem(
                Code::TooMany,
                format!(
                    "a pilot may begin {PILOTS_NEW_CLIENTS_A_MINUTE} clients a minute; keep one, and count its sequence up"
                ),
            )
        };
        let mut latest = lock(&self.latest_client);
        let is_allowed =
            *latest == Some(client) || self.new_clients.as_ref().is_none_or(|it| lock(it).take());
        is_allowed.then(|| *latest = Some(client)).ok_or_else(refuse)
    }

    pub fn take_socket(&self) -> Result<OwnedSemaphorePermit> {
        self.sockets.clone().try_acquire_owned().map_err(|_| {
            problem(Code::TooMany, "this token's subject has too many connections open")
        })
    }
}
