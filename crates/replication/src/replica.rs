//! What one subscription's client has of a zone, and what it is sent next.

mod budget;
mod draw;
mod effects;
mod focus;
mod handles;
mod turns;
mod writer;

use std::time::Duration;

use budget::Budget;
use draw::{Drawing, Holdings};
use orrery_kernel::Id;
use orrery_model::Vec2;
use orrery_protocol::binary::Encoder;
use orrery_protocol::wire::{Encoding, PlainEncoding};
use writer::{Header, Writer};

use crate::frame::{Frame, Serial};
use crate::json::JsonView;
use crate::sight::Sight;

/// A budget pays this much for each message, besides the message itself, for its framing.
const FRAMING_BYTES: usize = 8;

/// Whom a subscription is for.
#[derive(Clone, Copy)]
pub struct Reader {
    /// It is `None` for those who see everything.
    pub player: Option<Id>,
    /// The client, as the journal knows it.
    pub client: u64,
}

/// Which part of a zone a subscription shows, and how many bytes it may take.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// The ship that the subscription follows.
    pub ship: Option<Id>,
    pub centre: Option<Vec2>,
    /// It must be positive.
    pub radius_m: Option<f64>,
    /// The bytes a second.
    pub budget: Option<u32>,
}

/// One message of a view.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Text(String),
    Binary(Vec<u8>),
}

/// What came of drawing a view.
#[derive(Default)]
pub struct Outcome {
    /// There are no messages if there is nothing to tell, or the budget is used up.
    pub messages: Vec<Message>,
    /// Whether the reader is a pilot who has no ship in the zone, and so sees nothing of it.
    pub is_absent: bool,
}

/// The server's record of one subscription to a zone.
pub struct Replica {
    subscription: u64,
    reader: Reader,
    scope: Scope,
    writer: Writer,
    budget: Option<Budget>,
    /// The frame from which the last view was drawn.
    drawn: Option<Serial>,
    /// The header of the last view. It is `None` if the next one must be a snapshot.
    last_header: Option<Header>,
    holdings: Holdings,
}

impl Message {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Message::Text(text) => text.as_bytes(),
            Message::Binary(bytes) => bytes,
        }
    }
}

impl Reader {
    /// Returns the sequence number of the client's last action that the zone has dealt with.
    /// Returns `None` if the frame was asked for before this reader subscribed.
    pub fn applied(&self, frame: &Frame) -> Option<u64> {
        let batch = frame.batch(frame.serial)?;
        let Some(player) = self.player else { return frame.has_every_status.then_some(0) };
        let by_client = &batch.knowledge_of(player)?.applied;
        let found = by_client.iter().find(|(client, _)| *client == self.client);
        Some(found.map_or(0, |&(_, sequence)| sequence))
    }
}

impl Replica {
    /// A replica must always be drawn from the same frame.
    pub fn new(
        subscription: u64,
        reader: Reader,
        scope: Scope,
        encoding: Encoding,
        frame: &Frame,
    ) -> Replica {
        let writer = match encoding.into_plain() {
            PlainEncoding::Json => Writer::Json(JsonView::default()),
            PlainEncoding::Binary => Writer::Binary(Encoder::new(subscription, frame.tick_rate)),
        };
        Replica {
            subscription,
            reader,
            scope,
            writer,
            budget: scope.budget.map(Budget::new),
            drawn: None,
            last_header: None,
            holdings: Holdings::default(),
        }
    }

    /// Makes the next view a snapshot. It still has the effects since the last view.
    pub fn start_afresh(&mut self) {
        self.last_header = None;
    }

    /// Lets far ships take only a share of the budget, from 0 to 1, to save processor time. They
    /// still get enough not to starve.
    pub fn set_far_share(&mut self, share: f64) {
        if let Some(budget) = &mut self.budget {
            budget.far_share = share;
        }
    }

    /// Draws the next view, which the client must be sent whole. `elapsed` is the real time since
    /// the last call.
    pub fn draw(&mut self, frame: &Frame, elapsed: Duration) -> Outcome {
        if let Some(budget) = &mut self.budget {
            budget.earn(elapsed);
        }
        let sight = Sight::at(frame, frame.serial, self.reader.player);
        let Some((sight, applied)) = sight.zip(self.reader.applied(frame)) else {
            return Outcome::default();
        };
        let is_absent = matches!(sight, Sight::Pilot(pilot) if pilot.now.side.is_none());
        // The sight of each batch needs the batch before it too.
        if self.drawn.is_some_and(|drawn| drawn < frame.oldest_serial()) {
            self.start_afresh();
        }
        let is_snapshot = self.last_header.is_none();
        if is_absent && is_snapshot {
            self.drawn = None;
            return Outcome { messages: Vec::new(), is_absent };
        }
        let must_wait = match &self.budget {
            Some(budget) => budget.is_overdrawn() && !is_absent,
            None => self.drawn == Some(frame.serial) && !is_snapshot,
        };
        if must_wait {
            return Outcome::default();
        }
        let header =
            Header { tick: frame.tick.0, clock: frame.clock, dilation: frame.dilation, applied };
        let messages = self.write_view(frame, sight, header);
        // The first view is not paid for, so that a small budget does not begin with a long wait.
        if let Some(budget) = self.budget.as_mut().filter(|_| self.drawn.is_some()) {
            budget.spend(messages.iter().map(|it| it.bytes().len() + FRAMING_BYTES).sum());
        }
        self.drawn = Some(frame.serial);
        self.last_header = Some(header).filter(|_| !is_absent);
        Outcome { messages, is_absent }
    }

    fn write_view(&mut self, frame: &Frame, sight: Sight, header: Header) -> Vec<Message> {
        let is_snapshot = self.last_header.is_none();
        if is_snapshot {
            self.holdings = Holdings::default();
        }
        self.writer.begin(header, self.last_header, frame);
        let first_unseen = self.drawn.map_or(frame.serial + 1, |drawn| drawn + 1);
        let drawing = Drawing::new(
            frame,
            sight,
            self.reader.player,
            &self.scope,
            &mut self.holdings,
            &mut self.writer,
        );
        let has_records = drawing.draw(
            first_unseen.max(frame.oldest_serial()),
            is_snapshot,
            self.budget.as_ref(),
        );
        if !has_records && self.last_header == Some(header) {
            return Vec::new();
        }
        self.writer.finish(self.subscription, header, is_snapshot, frame)
    }
}
