//! A place in the event log, which a client keeps in order to go on from there.

use orrery_kernel::{Id, Logged, Tick};
use orrery_protocol::wire::{self, Code};
use orrery_store::Timeline;

use crate::problem::{Result, problem};

#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub timeline: u64,
    pub tick: Tick,
    /// The actor and the number of the tick's last event that has been read, if any has.
    last_read: Option<(Id, u32)>,
}

impl Cursor {
    pub fn at(tick: Tick, timeline: &Timeline) -> Cursor {
        Cursor { timeline: timeline.id, tick, last_read: None }
    }

    /// Refuses a cursor whose reader has seen events that are not part of this timeline.
    pub fn parse(text: &str, timeline: &Timeline) -> Result<Cursor> {
        let given = Cursor::parse_fields(text, timeline.id).ok_or_else(|| {
            problem(Code::Malformed, "a cursor is a tick, or one that came with earlier events")
        })?;
        let shared_until = timeline.shared_until(given.timeline);
        if (given.tick, given.last_read) > (shared_until, None) {
            let why =
                format!("the galaxy has gone back; read its events again from tick {shared_until}");
            return Err(problem(Code::WentBack, why));
        }
        Ok(Cursor { timeline: timeline.id, ..given })
    }

    fn parse_fields(text: &str, own_timeline: u64) -> Option<Cursor> {
        let (place, timeline) = match text.split_once(":t") {
            Some((place, timeline)) => (place, timeline.parse().ok()?),
            None => (text, own_timeline),
        };
        let (tick, last_read) = match *place.split(':').collect::<Vec<_>>() {
            [tick] => (tick, None),
            [tick, actor, n] => (tick, Some((Id::parse(actor)?, n.parse().ok()?))),
            _ => return None,
        };
        Some(Cursor { timeline, tick: Tick(tick.parse().ok()?), last_read })
    }

    pub fn has_passed<E>(&self, logged: &Logged<E>) -> bool {
        (logged.tick, Some((logged.actor, logged.n))) <= (self.tick, self.last_read)
    }

    pub fn pass<E>(&mut self, logged: &Logged<E>) {
        self.tick = logged.tick;
        self.last_read = Some((logged.actor, logged.n));
    }

    /// Moves on to the start of a tick. The cursor never moves back.
    pub fn skip_to(&mut self, tick: Tick) {
        if tick > self.tick {
            self.tick = tick;
            self.last_read = None;
        }
    }

    pub fn to_page(self, events: Vec<serde_json::Value>) -> wire::Events {
        let Cursor { timeline, tick, last_read } = self;
        let cursor = match last_read {
            Some((actor, n)) => format!("{tick}:{actor}:{n}:t{timeline}"),
            None => format!("{tick}:t{timeline}"),
        };
        wire::PlainEvents { events, cursor }.build()
    }
}
