//! How much one subject may ask of this shard, over all its connections.

use std::collections::{HashMap, VecDeque};
use std::mem::{Discriminant, discriminant};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use orrery_kernel::Id;
use orrery_protocol::wire::{Code, PlainRole, Role};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::auth::tokens::Claims;
use crate::problem::{Result, problem};
use crate::util::lock;

/// New clients are limited because the store keeps a cursor for each client, for weeks.
const PILOTS_NEW_CLIENTS_A_MINUTE: f64 = 10.0;
/// A subject may use this much processor time at full speed, before it is held to its share of a
/// core.
const BURST_S: f64 = 1.0;
/// One stretch of work is charged at most this much. A longer one was most likely kept waiting,
/// which is not the subject's doing.
const MAX_CHARGE: Duration = Duration::from_secs(1);
/// What a call or a view that makes a service fail costs its client. The service may have spent its
/// whole budget of operations on it.
pub(crate) const SERVICE_FAILURE_COST: Duration = Duration::from_millis(20);
/// A subject may send this many controls a second, or twice its rate of other messages.
const MIN_CONTROLS_A_SECOND: f64 = 120.0;
const MAX_LARGE_VIEWS: usize = 2;
/// A subject's allowance is forgotten once it has been unused for this long.
const IDLE: Duration = Duration::from_secs(120);

/// What a role may have at once.
#[derive(Clone, Copy)]
struct Quota {
    sockets: usize,
    /// The number of HTTP requests, together with sockets that wait for their `welcome`.
    requests: usize,
    /// The role may send this many times the configured rate limit.
    rate_factor: f64,
    cores: f64,
}

impl Quota {
    fn of(role: Role) -> Quota {
        match role.into_plain() {
            PlainRole::Pilot => Quota { sockets: 8, requests: 32, rate_factor: 1.0, cores: 0.2 },
            PlainRole::Observer => {
                Quota { sockets: 256, requests: 1024, rate_factor: 1.0, cores: 0.5 }
            }
            PlainRole::Operator => {
                Quota { sockets: 256, requests: 1024, rate_factor: 50.0, cores: 1.0 }
            }
        }
    }
}

/// Whose allowance something counts against. A pilot is not known by its name, which a deleted
/// player's token may carry too.
#[derive(PartialEq, Eq, Hash)]
enum QuotaHolder {
    Named { role: Discriminant<Role>, name: String },
    PilotToken(u64),
    Player(Id),
}

/// The allowances of all the subjects that have used this shard lately.
pub(crate) struct RateLimits {
    rate: f64,
    /// Each subject's allowance, and the time when the idle ones were last removed.
    subjects: Mutex<(HashMap<QuotaHolder, Arc<Allowance>>, Instant)>,
}

/// What one subject may still use.
pub(crate) struct Allowance {
    quota: Quota,
    messages: Mutex<TokenBucket>,
    controls: Mutex<TokenBucket>,
    processor_s: Mutex<TokenBucket>,
    new_clients: Option<Mutex<TokenBucket>>,
    /// The client that began last. It does not count as new when it sends its first command again.
    latest_client: Mutex<Option<u64>>,
    /// The subject's open sockets, oldest first. Dropping a sender ends its socket.
    sockets: Mutex<VecDeque<oneshot::Sender<()>>>,
    requests: Arc<Semaphore>,
    /// This lock is held while a page of recent events is read, and `old_events_turn` for older
    /// ones.
    pub recent_events_turn: tokio::sync::Mutex<()>,
    pub old_events_turn: tokio::sync::Mutex<()>,
    /// A permit is held while a view of a large galaxy is drawn and sent.
    pub large_views: Semaphore,
    /// Each subscription to a ship holds a clone, so the reference count tells how many there are.
    pub ship_views: Arc<()>,
}

struct TokenBucket {
    per_second: f64,
    capacity: f64,
    left: f64,
    at: Instant,
}

impl TokenBucket {
    fn new(per_second: f64, capacity: f64) -> Mutex<TokenBucket> {
        Mutex::new(TokenBucket { per_second, capacity, left: capacity, at: Instant::now() })
    }

    fn refill(&mut self) {
        let before = std::mem::replace(&mut self.at, Instant::now());
        self.left =
            self.capacity.min(self.left + (self.at - before).as_secs_f64() * self.per_second);
    }

    fn take(&mut self) -> bool {
        self.refill();
        let has_one = self.left >= 1.0;
        if has_one {
            self.left -= 1.0;
        }
        has_one
    }

    /// How long it takes until the bucket is no longer overdrawn.
    fn debt(&mut self) -> Duration {
        self.refill();
        Duration::from_secs_f64((-self.left / self.per_second).max(0.0))
    }
}

fn take_from(bucket: &Mutex<TokenBucket>, what: &str) -> Result<()> {
    let mut bucket = lock(bucket);
    if bucket.take() {
        return Ok(());
    }
    let why = format!("this token may send {} {what} a second", bucket.per_second);
    Err(problem(Code::TooMany, why))
}

impl RateLimits {
    pub fn new(rate: u32) -> RateLimits {
        RateLimits { rate: rate.into(), subjects: Mutex::new((HashMap::new(), Instant::now())) }
    }

    /// Returns a token's allowance. For a pilot, that allowance pays only for finding its player.
    pub fn of_token(&self, claims: &Claims) -> Arc<Allowance> {
        match claims.role {
            Role::Pilot => self.of(QuotaHolder::PilotToken(claims.token_id), Role::Pilot),
            role => self.of_subject(role, &claims.sub),
        }
    }

    /// Returns the allowance of an observer or an operator.
    pub fn of_subject(&self, role: Role, name: &str) -> Arc<Allowance> {
        self.of(QuotaHolder::Named { role: discriminant(&role), name: name.into() }, role)
    }

    pub fn of_player(&self, player: Id) -> Arc<Allowance> {
        self.of(QuotaHolder::Player(player), Role::Pilot)
    }

    fn of(&self, subject: QuotaHolder, role: Role) -> Arc<Allowance> {
        let (subjects, swept) = &mut *lock(&self.subjects);
        if swept.elapsed() > IDLE {
            subjects.retain(|_, it| {
                Arc::strong_count(it) > 1 || lock(&it.messages).at.elapsed() < IDLE
            });
            *swept = Instant::now();
        }
        subjects.entry(subject).or_insert_with(|| Allowance::new(role, self.rate).into()).clone()
    }
}

impl Allowance {
    fn new(role: Role, rate: f64) -> Allowance {
        let quota = Quota::of(role);
        let rate = rate * quota.rate_factor;
        let controls_rate = MIN_CONTROLS_A_SECOND.max(2.0 * rate);
        Allowance {
            quota,
            messages: TokenBucket::new(rate, 2.0 * rate),
            controls: TokenBucket::new(controls_rate, 2.0 * controls_rate),
            processor_s: TokenBucket::new(quota.cores, BURST_S),
            new_clients: (role == Role::Pilot).then(|| {
                TokenBucket::new(
                    PILOTS_NEW_CLIENTS_A_MINUTE / 60.0,
                    2.0 * PILOTS_NEW_CLIENTS_A_MINUTE,
                )
            }),
            latest_client: Default::default(),
            sockets: Default::default(),
            requests: Semaphore::new(quota.requests).into(),
            recent_events_turn: Default::default(),
            old_events_turn: Default::default(),
            large_views: Semaphore::new(MAX_LARGE_VIEWS),
            ship_views: Default::default(),
        }
    }

    pub fn take_message(&self) -> Result<()> {
        take_from(&self.messages, "messages")
    }

    pub fn take_controls(&self) -> Result<()> {
        take_from(&self.controls, "controls")
    }

    pub fn take_new_client(&self, client: u64) -> Result<()> {
        let mut latest = lock(&self.latest_client);
        let is_allowed =
            *latest == Some(client) || self.new_clients.as_ref().is_none_or(|it| lock(it).take());
        if !is_allowed {
            let why = format!(
                "a pilot may begin {PILOTS_NEW_CLIENTS_A_MINUTE} clients a minute; keep one, and count its sequence up"
            );
            return Err(problem(Code::TooMany, why));
        }
        *latest = Some(client);
        Ok(())
    }

    pub fn take_request(&self) -> Result<OwnedSemaphorePermit> {
        self.requests.clone().try_acquire_owned().map_err(|_| {
            let max = self.quota.requests;
            problem(Code::TooMany, format!("this token may have {max} requests unanswered"))
        })
    }

    /// Counts a new socket. There is always room, since the oldest socket makes way. The receiver
    /// closes when this socket must make way in its turn.
    pub fn take_socket(&self) -> oneshot::Receiver<()> {
        let (place, replaced) = oneshot::channel();
        let mut sockets = lock(&self.sockets);
        sockets.retain(|socket| !socket.is_closed());
        if sockets.len() == self.quota.sockets {
            sockets.pop_front();
        }
        sockets.push_back(place);
        replaced
    }

    /// Counts processor time that was spent on the subject.
    pub fn charge(&self, time: Duration) {
        lock(&self.processor_s).left -= time.min(MAX_CHARGE).as_secs_f64();
    }

    /// Counts time that a command will take elsewhere, or refuses it if the subject has had its
    /// share.
    pub fn take_time(&self, time: Duration) -> Result<()> {
        if !lock(&self.processor_s).debt().is_zero() {
            return Err(problem(Code::TooMany, "this token has had its share of the processor"));
        }
        self.charge(time);
        Ok(())
    }

    /// Waits for as long as the subject has had more than its share of the processor.
    pub async fn wait_for_cpu_share(&self) {
        loop {
            let debt = lock(&self.processor_s).debt();
            if debt.is_zero() {
                return;
            }
            tokio::time::sleep(debt).await;
        }
    }

    /// Charges the time for which `work` runs, and not that for which it waits.
    pub async fn metered<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        let poll = std::future::poll_fn(|context| {
            let began = Instant::now();
            let state = work.as_mut().poll(context);
            self.charge(began.elapsed());
            state
        });
        poll.await
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;

    #[test]
    fn the_newest_socket_replaces_the_oldest_that_is_still_open() {
        let allowance = Allowance::new(Role::Pilot, 60.0);
        let mut sockets = Vec::from_iter((0..8).map(|_| allowance.take_socket()));
        sockets.remove(3);
        sockets.extend([allowance.take_socket(), allowance.take_socket()]);
        let is_replaced =
            |socket: &mut oneshot::Receiver<()>| socket.try_recv() == Err(TryRecvError::Closed);
        let replaced = Vec::from_iter(sockets.iter_mut().map(is_replaced));
        assert_eq!(replaced.iter().position(|&it| it), Some(0));
        assert_eq!(replaced.iter().filter(|&&it| it).count(), 1);
    }

    #[test]
    fn a_subject_that_has_had_its_share_of_the_processor_is_refused_costly_work() {
        let limits = RateLimits::new(60);
        let greedy = limits.of_player(Id::root(1));
        assert!(greedy.take_time(MAX_CHARGE).is_ok());
        for _ in 0..10 {
            greedy.charge(MAX_CHARGE);
        }
        assert_eq!(greedy.take_time(Duration::ZERO).unwrap_err().code, Code::TooMany);
        assert!(limits.of_player(Id::root(2)).take_time(MAX_CHARGE).is_ok());
    }
}
