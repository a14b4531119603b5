//! When the leader collects the workers' events, to be written to the store's event log.

use std::collections::VecDeque;
use std::time::Duration;

use orrery_kernel::Tick;
use serde::{Deserialize, Serialize};

use super::{Leader, LeaderContext};
use crate::Uptime;
use crate::message::Directive;

/// The least time between two blocks of events, unless a barrier needs one sooner.
const BLOCK_INTERVAL: Duration = Duration::from_millis(250);
/// With this many blocks not yet durable, no further block falls due.
const MAX_UNWRITTEN_BLOCKS: usize = 2;
/// How long events may pile up in the workers behind unwritten blocks, before new ticks wait.
const MAX_PILE_UP: Duration = Duration::from_secs(1);

/// Tracks the blocks of events that are on their way from the workers to the store.
#[derive(Serialize, Deserialize)]
pub(super) struct EventLogWriter {
    /// The events before this tick were stored when the epoch began.
    pub published: Tick,
    /// The events before this tick are stored, or have been asked for.
    pub asked: Tick,
    /// The events before this tick are durable.
    pub stored: Tick,
    /// The end tick of each block that has been asked for and is not yet durable, oldest first.
    pub unwritten: VecDeque<Tick>,
    #[serde(skip)]
    asked_at: Uptime,
}

impl EventLogWriter {
    /// Continues an event log that holds the events before the tick `end`.
    pub fn after(end: Tick) -> EventLogWriter {
        let unwritten = VecDeque::new();
        EventLogWriter {
            published: end,
            asked: end,
            stored: end,
            unwritten,
            asked_at: Uptime::ZERO,
        }
    }

    /// Records that the oldest unwritten block has become durable.
    pub fn written(&mut self) {
        self.stored = self.unwritten.pop_front().expect("a block was asked for");
    }

    pub fn is_behind(&self, now: Uptime) -> bool {
        self.unwritten.len() >= MAX_UNWRITTEN_BLOCKS && now > self.asked_at + MAX_PILE_UP
    }
}

impl Leader {
    pub(super) fn order_events_if_due(&mut self, context: &mut LeaderContext<'_>) {
        if context.now >= self.event_log.asked_at + BLOCK_INTERVAL
            && self.event_log.unwritten.len() < MAX_UNWRITTEN_BLOCKS
        {
            self.order_events(context);
        }
    }

    /// Asks every worker for its events of the ticks that have been granted since the last block.
    pub(super) fn order_events(&mut self, context: &mut LeaderContext<'_>) {
        if context.settings.stores_events && self.event_log.asked < self.granted {
            self.send_directive(Directive::StoreEvents, context);
            self.event_log.asked = self.granted;
            self.event_log.asked_at = context.now;
            self.event_log.unwritten.push_back(self.granted);
        }
    }
}
