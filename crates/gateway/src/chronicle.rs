//! The store, as the gateway reads it: its small rows, and pages of events.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use orrery_kernel::{Id, Logged, Tick};
use orrery_model::{Event, Space};
use orrery_shard::Service;
use orrery_store::{Reply, Request, View};
use tokio::sync::{Mutex, oneshot, watch};

use crate::audience::audience;
use crate::problem::{Result, problem};
use crate::reader::Reader;
use crate::wire::{self, Code, MOST_BYTES};

const POLL: Duration = Duration::from_millis(100);
const PAGES_KEPT: usize = 8;
/// A page takes no further block once it has so many.
const PAGE_EVENTS: usize = 10_000;

type Errand = Box<dyn FnOnce(&mut Service) + Send>;

pub(crate) struct Chronicle {
    errands: mpsc::Sender<Errand>,
    pub view: watch::Sender<Option<Arc<View>>>,
    /// Subscribers that have caught up all want the same one.
    pages: Mutex<VecDeque<Arc<Page>>>,
}

struct Page {
    ticks: std::ops::Range<Tick>,
    events: Vec<Logged<Event>>,
}

/// Before all of a tick's events, or just after one of them.
#[derive(Clone, Copy)]
pub(crate) struct Cursor(pub Tick, Option<(Id, u32)>);

impl Cursor {
    pub fn parse(text: &str) -> Result<Cursor> {
        let parse = || match *text.split(':').collect::<Vec<_>>() {
            [tick] => Some(Cursor(Tick(tick.parse().ok()?), None)),
            [tick, actor, n] => {
                Some(Cursor(Tick(tick.parse().ok()?), Some((Id::parse(actor)?, n.parse().ok()?))))
            }
            _ => None,
        };
        parse().ok_or_else(|| {
            problem(Code::Malformed, "a cursor is a tick, or one that came with earlier events")
        })
    }

    pub fn at(tick: Tick) -> Cursor {
        Cursor(tick, None)
    }

    pub fn with(self, events: Vec<serde_json::Value>) -> wire::Events {
        let cursor =
            self.1.map_or(self.0.to_string(), |(actor, n)| format!("{}:{actor}:{n}", self.0));
        wire::Events { events, cursor }
    }
}

impl Chronicle {
    pub fn start(mut store: Service) -> Chronicle {
        let (errands, queue) = mpsc::channel::<Errand>();
        std::thread::spawn(move || queue.into_iter().for_each(|errand| errand(&mut store)));
        Chronicle { errands, view: watch::Sender::new(None), pages: Mutex::default() }
    }

    /// `read` runs on the store's thread too.
    pub async fn ask<T: Send + 'static>(
        &self,
        request: Request,
        read: impl FnOnce(Reply) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (tell, answer) = oneshot::channel();
        let errand = move |store: &mut Service| {
            if !tell.is_closed() {
                let _ = tell.send(store(&request).map_err(|_| away()).and_then(read));
            }
        };
        let _ = self.errands.send(Box::new(errand));
        tokio::time::timeout(crate::hub::PATIENCE, answer)
            .await
            .ok()
            .and_then(|it| it.ok())
            .unwrap_or_else(|| Err(away()))
    }

    /// The view is `None` while the store does not answer.
    pub async fn follow(&self) {
        loop {
            let read = |reply| {
                if let Reply::Events(view, _) = reply { Ok(view.into()) } else { Err(away()) }
            };
            self.view.send_replace(self.ask(Request::Events(Tick::NEVER), read).await.ok());
            tokio::time::sleep(POLL).await;
        }
    }

    pub fn latest(&self) -> Result<Arc<View>> {
        self.view.borrow().clone().ok_or_else(away)
    }

    async fn page(&self, from: Tick) -> Result<Arc<Page>> {
        let mut pages = self.pages.lock().await;
        if let Some(page) = pages.iter().find(|it| it.ticks.contains(&from)) {
            return Ok(page.clone());
        }
        let page =
            Arc::new(self.ask(Request::Events(from), move |reply| read_page(from, reply)).await?);
        pages.truncate(PAGES_KEPT - 1);
        pages.push_front(page.clone());
        Ok(page)
    }

    /// The reader's share of the next page, as far as it fits in a message. Moves the cursor on.
    pub async fn read(&self, cursor: &mut Cursor, reader: &Reader) -> Result<wire::Events> {
        let page = self.page(cursor.0).await?;
        let first = page
            .events
            .partition_point(|it| (it.tick, Some((it.actor, it.n))) <= (cursor.0, cursor.1));
        let (mut events, mut room) = (Vec::new(), MOST_BYTES - 256);
        for logged in
            page.events[first..].iter().filter(|it| reader.may_read(it.tick, audience(&it.event)))
        {
            let mut event = serde_json::to_value(logged).expect("an event is JSON");
            if reader.player.is_some() && matches!(logged.event, Event::Destroyed { .. }) {
                // Whoever dealt the blow may have been undetected.
                event["by"].take();
            }
            match room.checked_sub(event.to_string().len() + 1) {
                None if !events.is_empty() => return Ok(cursor.with(events)),
                left => room = left.unwrap_or(0),
            }
            events.push(event);
            *cursor = Cursor(logged.tick, Some((logged.actor, logged.n)));
        }
        if page.ticks.end > cursor.0 {
            *cursor = Cursor::at(page.ticks.end);
        }
        Ok(cursor.with(events))
    }
}

fn away() -> wire::Problem {
    problem(Code::Unavailable, "the store does not answer")
}

fn read_page(from: Tick, reply: Reply) -> Result<Page> {
    let Reply::Events(view, blocks) = reply else { return Err(away()) };
    if from < view.chronicled.from {
        return Err(problem(
            Code::Pruned,
            format!("events are kept only from tick {} on", view.chronicled.from),
        ));
    }
    // Ticks without events have no block.
    let mut page = Page {
        ticks: from..if blocks.is_empty() { view.chronicled.until } else { from },
        events: Vec::new(),
    };
    for block in blocks {
        if page.events.len() < PAGE_EVENTS {
            page.events.extend(
                orrery_cluster::events_of::<Space>(&block)
                    .map_err(|error| problem(Code::Unavailable, error))?,
            );
            page.ticks.end = block.until;
        }
    }
    Ok(page)
}
