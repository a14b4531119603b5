//! One worker's answers to what the cluster's ports watch.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use orrery_cluster::Stage;
use orrery_kernel::{Inquiry, Residence, Tick, Worker, World};
use orrery_store::ShardId;

use crate::relay::Change;
use crate::{Bulletin, Sighting, Watch};

/// Under time warp, ticks come faster than anyone can look.
const LEAST_PAUSE: Duration = Duration::from_millis(12);
/// After an answer, its watch rests so many times as long as the answer took. So no watch takes
/// more than a fifth of a worker, however large its actor is and however often that changes.
const REST_FACTOR: u32 = 4;
/// An answer that took longer than this was most likely kept off its core.
const MAX_REST: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Lookout {
    /// By port and key.
    posts: BTreeMap<ShardId, BTreeMap<u64, Post>>,
    /// Of the last look.
    stage: Stage,
    tick: Tick,
    looked_at: Option<Instant>,
    /// When something that was put off is due.
    alarm: Option<Instant>,
    has_new_posts: bool,
}

struct Post {
    watch: Watch,
    told: u64,
    /// When it was last answered.
    last: Option<(Tick, Instant)>,
    rest: Duration,
}

impl Lookout {
    pub fn change(&mut self, port: ShardId, change: Change) {
        let posts = self.posts.entry(port).or_default();
        match change {
            Change::Put(watches) => {
                posts.extend(watches.into_iter().map(|watch| {
                    (watch.key, Post { watch, told: 0, last: None, rest: Duration::ZERO })
                }));
                self.has_new_posts = true;
            }
            Change::Remove(key) => drop(posts.remove(&key)),
            Change::RemoveAll => posts.clear(),
        }
        self.posts.retain(|_, posts| !posts.is_empty());
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.posts.is_empty()
    }

    /// Sends what is due. Returns when to look again even if no tick has run.
    pub fn look<W: World, R: Residence<W>>(
        &mut self,
        shard: ShardId,
        (stage, worker): (Stage, &mut Worker<W, R>),
        mut send: impl FnMut(ShardId, Bulletin),
    ) -> Option<Instant> {
        let (now, tick) = (Instant::now(), worker.reached());
        if stage != self.stage {
            // What another worker has told meanwhile may have been lost with it.
            self.posts
                .values_mut()
                .flat_map(BTreeMap::values_mut)
                .for_each(|it| (it.told, it.last) = (0, None));
            (self.stage, self.has_new_posts) = (stage, true);
        }
        if tick == self.tick && !self.has_new_posts && self.alarm.is_none_or(|it| now < it) {
            return self.alarm;
        }
        if let Some(rested) = self.looked_at.map(|it| it + LEAST_PAUSE).filter(|&it| now < it) {
            return Some(rested);
        }
        (self.tick, self.looked_at, self.alarm, self.has_new_posts) =
            (tick, Some(now), None, false);
        for (&port, posts) in &mut self.posts {
            let answer = |post: &mut Post| post.answer(worker, now, &mut self.alarm);
            let sightings = Vec::from_iter(posts.values_mut().filter_map(answer));
            if !sightings.is_empty() {
                send(port, Bulletin { shard, epoch: stage.epoch, tick, sightings });
            }
        }
        self.alarm
    }
}

impl Post {
    fn answer<W: World, R: Residence<W>>(
        &mut self,
        worker: &mut Worker<W, R>,
        now: Instant,
        alarm: &mut Option<Instant>,
    ) -> Option<Sighting> {
        let Watch { key, edition, actor, pause, is_polled, .. } = self.watch;
        if !worker.is_home_of(actor) {
            return None;
        }
        let pause = pause.max(self.rest);
        if let Some((tick, at)) = self.last {
            if tick == worker.reached() || !(is_polled || worker.has_stirred_since(actor, tick)) {
                return None;
            }
            if now < at + pause {
                *alarm = Some(alarm.map_or(at + pause, |it| it.min(at + pause)));
                return None;
            }
        }
        self.last = Some((worker.reached(), now));
        let began = Instant::now();
        let inquiry = Inquiry { question: self.watch.question.clone(), told: self.told };
        let answered = worker.inquire(actor, inquiry);
        self.rest = MAX_REST.min(began.elapsed() * REST_FACTOR);
        let (inquiry, answer) = answered?;
        self.told = inquiry.told;
        Some(Sighting { key, edition, answer })
    }
}
