//! Pages of events, decoded once for all who read them.
//!
//! Recent events and old ones are read apart, so that nobody's backlog delays those who have caught
//! up.

mod audience;
mod cursor;
mod redaction;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use cursor::Cursor;
use orrery_kernel::{Logged, Tick};
use orrery_model::Event;
use orrery_protocol::wire::{self, Code, MOST_BYTES};
use orrery_store::{StoreReply, StoreRequest};
use tokio::sync::Mutex;

use crate::auth::principal::Principal;
use crate::problem::{Result, problem};
use crate::state::store_link::store_away;

const MAX_PAGES: usize = 8;
/// A reader is charged this much for a read from the store. The time that the read really took may
/// be others' doing.
const STORE_READ_TIME: Duration = Duration::from_millis(1);
/// A page ends with the tick in which it reaches this many events.
const PAGE_EVENTS: usize = 16_384;

#[derive(Default)]
pub(crate) struct EventLogReader {
    recent: PageCache,
    backlog: PageCache,
}

/// The pages that were read last, newest first. Readers get the lock in the order in which they ask
/// for it.
#[derive(Default)]
struct PageCache(Mutex<VecDeque<Arc<Page>>>);

struct Page {
    timeline: u64,
    ticks: Range<Tick>,
    events: Vec<Logged<Event>>,
}

impl PageCache {
    /// Returns the page that holds the cursor. The principal pays for a page that has to be read
    /// from the store.
    async fn page(&self, cursor: &Cursor, principal: &Principal) -> Result<Arc<Page>> {
        let from = cursor.tick;
        let mut pages = self.0.lock().await;
        let has_cursor =
            |page: &Page| page.timeline == cursor.timeline && page.ticks.contains(&from);
        if let Some(page) = pages.iter().find(|page| has_cursor(page)) {
            return Ok(page.clone());
        }
        let reply = principal.gateway.store.ask(StoreRequest::Events(from)).await?;
        let allowance = principal.allowance.clone();
        let decode = tokio::task::spawn_blocking(move || {
            let began = Instant::now();
            let page = decode_page(from, reply);
            allowance.charge(STORE_READ_TIME + began.elapsed());
            page
        });
        let page = Arc::new(decode.await.map_err(|_| store_away())??);
        if page.timeline != cursor.timeline {
            return Err(problem(Code::Unavailable, "the galaxy has just gone back; ask again"));
        }
        if !page.ticks.is_empty() {
            pages.truncate(MAX_PAGES - 1);
            pages.push_front(page.clone());
        }
        Ok(page)
    }
}

impl EventLogReader {
    async fn page(&self, cursor: &Cursor, principal: &Principal) -> Result<Arc<Page>> {
        let allowance = &principal.allowance;
        let (cache, turn) = if principal.gateway.store.is_recent(cursor.tick) {
            (&self.recent, &allowance.recent_events_turn)
        } else {
            (&self.backlog, &allowance.old_events_turn)
        };
        // A subject has one place in a cache's queue, however many subscriptions it has.
        let _turn = turn.lock().await;
        allowance.wait_for_cpu_share().await;
        cache.page(cursor, principal).await
    }

    /// Returns what the principal may know of the next page, as far as it fits in a message, and
    /// moves the cursor on.
    pub async fn read(&self, cursor: &mut Cursor, principal: &Principal) -> Result<wire::Events> {
        let page = self.page(cursor, principal).await?;
        let first = page.events.partition_point(|logged| cursor.has_passed(logged));
        let is_readable = |it: &&Logged<Event>| audience::may_read(principal, it.tick, &it.event);
        let mut events = Vec::new();
        let mut room = MOST_BYTES - 256;
        for logged in page.events[first..].iter().filter(is_readable) {
            let mut told = logged.clone();
            if let Some(pilot) = principal.player_id() {
                redaction::redact(&mut told.event, pilot, principal.is_occupancy_public());
            }
            let event = serde_json::to_value(told).expect("an event is JSON");
            match room.checked_sub(event.to_string().len() + 1) {
                None if !events.is_empty() => return Ok(cursor.to_page(events)),
                left => room = left.unwrap_or(0),
            }
            events.push(event);
            cursor.pass(logged);
        }
        cursor.skip_to(page.ticks.end);
        Ok(cursor.to_page(events))
    }
}

fn decode_page(from: Tick, reply: StoreReply) -> Result<Page> {
    let StoreReply::Events(view, blocks) = reply else { return Err(store_away()) };
    if from < view.event_range.from {
        let why = format!("events are kept only from tick {} on", view.event_range.from);
        return Err(problem(Code::Pruned, why));
    }
    // Ticks without events have no block.
    let until = if blocks.is_empty() { view.event_range.until } else { from };
    let mut page =
        Page { timeline: view.lease.timeline.id, ticks: from..until, events: Vec::new() };
    for block in blocks {
        let (events, until) =
            orrery_engine::first_events_of(&block, PAGE_EVENTS - page.events.len())
                .map_err(|error| problem(Code::Unavailable, error))?;
        page.events.extend(events);
        page.ticks.end = until;
        if page.events.len() >= PAGE_EVENTS {
            break;
        }
    }
    Ok(page)
}
