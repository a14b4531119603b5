//! Gathers pilots' controls, and journals them in one batch for each zone.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use futures_util::future::join_all;
use orrery_kernel::{Id, Tick};
use orrery_model::{Controls, ControlsBatch, Input, ZoneId};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until};

use crate::settings::random_key;
use crate::state::Gateway;
use crate::util::lock;

/// With more controls than this waiting for one ship, the oldest two become one.
const MAX_WAITING: usize = 32;
/// With more batches than this in a flush, the next waits for a whole tick and not for half of one.
const FEW_BATCHES: usize = 16;
/// Such a flush comes this share of a tick after the views, which is just in time for the next tick.
const FLUSH_PHASE: f64 = 0.45;
/// After this many flushes for one tick, the galaxy has paused, and controls wait for it to go on.
/// Otherwise they would fill the journal for as long as the pause lasts.
const MAX_FLUSHES_FOR_ONE_TICK: u32 = 16;

/// The controls that have yet to be journalled.
#[derive(Default)]
pub(crate) struct ControlsQueue {
    waiting: Mutex<BTreeMap<(ZoneId, Id), VecDeque<Controls>>>,
    has_more: Notify,
}

impl ControlsQueue {
    pub fn push(&self, zone: ZoneId, controls: Controls) {
        let mut waiting = lock(&self.waiting);
        let is_first = waiting.is_empty();
        let of_ship = waiting.entry((zone, controls.ship)).or_default();
        of_ship.push_back(controls);
        if of_ship.len() > MAX_WAITING {
            let oldest = of_ship.pop_front().expect("there are many");
            let mut rest = of_ship.iter_mut();
            let (second, third) = rest.next().zip(rest.next()).expect("there are many");
            second.absorb(&oldest, third);
        }
        if is_first {
            self.has_more.notify_one();
        }
    }

    fn take_by_zone(&self) -> BTreeMap<ZoneId, Vec<Controls>> {
        let waiting = std::mem::take(&mut *lock(&self.waiting));
        let mut by_zone = BTreeMap::<ZoneId, Vec<Controls>>::new();
        for ((zone, _), controls) in waiting {
            by_zone.entry(zone).or_default().extend(controls);
        }
        by_zone
    }
}

/// Journals controls as they come. One flush ends before the next begins, so controls keep their
/// order even if some have to be sent again.
pub(crate) async fn journal_controls(gateway: &Gateway) {
    let tick_length = Duration::from_secs(1) / gateway.galaxy.settings().tick_rate;
    // A pilot may move to another gateway, whose stamps must not be taken for repeats of these.
    let mut stamp = u32::from_le_bytes(*random_key().first_chunk().expect("it has 32 bytes"));
    let mut last_tick = Tick(0);
    let mut flushes_for_last_tick = 0;
    loop {
        gateway.controls.has_more.notified().await;
        let began = Instant::now();
        stamp = stamp.wrapping_add(1);
        let journal = |(zone, controls): (ZoneId, Vec<Controls>)| {
            let input = Input::Controls(Box::new(ControlsBatch { stamp, controls }));
            gateway.shard_client.journal(zone.actor(), &input)
        };
        let ticks = join_all(gateway.controls.take_by_zone().into_iter().map(journal)).await;
        let is_large = ticks.len() > FEW_BATCHES;
        let tick = ticks.into_iter().max().unwrap_or(last_tick);
        flushes_for_last_tick = if tick == last_tick { flushes_for_last_tick + 1 } else { 1 };
        last_tick = tick;
        if flushes_for_last_tick >= MAX_FLUSHES_FOR_ONE_TICK {
            while !gateway.shard_client.tick().await.is_ok_and(|now| now > tick) {
                sleep(tick_length).await;
            }
        }
        let earliest = began + tick_length / 2;
        let last_tick_at = gateway.shard_client.last_tick_at().filter(|_| is_large);
        let in_phase = last_tick_at.map(|at| {
            let first = Instant::from(at) + tick_length.mul_f64(FLUSH_PHASE);
            first + tick_length.mul_f64((earliest - first).div_duration_f64(tick_length).ceil())
        });
        sleep_until(in_phase.unwrap_or(earliest)).await;
    }
}
