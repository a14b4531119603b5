//! What a zone can read during one turn, and the record of all that it puts out.

use std::cell::Cell;

use orrery_kernel::{Dice, Id, Tempo, Tick};
use orrery_model::{
    Chart, Event, FactionId, Ledger, Mail, Name, Note, Rejection, Stamp, Ticket, Timer, Totals,
    Turn, Verdict, ZoneId,
};
use orrery_ships::Designs;

use crate::ZoneRules;

pub(crate) struct Moment<'a> {
    pub rules: &'a ZoneRules,
    pub chart: &'a Chart,
    pub zone: ZoneId,
    pub seed: u64,
    pub tempo: Tempo,
    pub now: Tick,
    /// The ticks on which a live zone has not stepped, being dilated.
    pub lag: u64,
    pub record: Box<Record>,
}

#[derive(Default)]
pub(crate) struct Record {
    pub events: Vec<Event>,
    pub mail: Vec<(Id, Mail)>,
    pub timers: Vec<(Tick, Timer)>,

    pub next_step: Option<Tick>,
    /// Whether who is under arms here may have changed.
    pub needs_review: bool,
    /// The running totals, on loan from the turn.
    pub totals: Totals,
}

thread_local! {
    /// Empty, and kept for its allocations.
    static SPARE: Cell<Option<Box<Record>>> = const { Cell::new(None) };
}

impl<'a> Moment<'a> {
    pub fn of<'t: 'a>(zone: ZoneId, rules: &'a ZoneRules, turn: &mut Turn<'t>) -> Moment<'a> {
        let (chart, seed, tempo, now) = (turn.chart(), turn.seed(), turn.tempo(), turn.now());
        let mut record = SPARE.take().unwrap_or_default();
        std::mem::swap(&mut record.totals, turn.totals());
        Moment { rules, chart, zone, seed, tempo, now, lag: 0, record }
    }

    /// Publishes the record.
    pub fn commit(self, turn: &mut Turn) {
        let mut record = self.record;
        record.events.drain(..).for_each(|event| turn.emit(event));
        record.mail.drain(..).for_each(|(to, mail)| turn.send(to, mail));
        let step = record.next_step.take().map(|at| (at, Timer::Step));
        record.timers.drain(..).chain(step).for_each(|(at, timer)| turn.set_timer(at, timer));
        std::mem::swap(&mut record.totals, turn.totals());
        SPARE.set(Some(record));
    }

    #[inline]
    pub fn designs(&self) -> &'a Designs {
        &self.rules.designs
    }

    #[inline]
    pub fn dt(&self) -> f64 {
        self.tempo.dt()
    }

    /// The zone's own clock, which orbits follow.
    pub fn seconds(&self) -> f64 {
        self.tempo.seconds(Tick(self.now.0 - self.lag))
    }

    /// The tick `seconds` from now, and at least the next one.
    pub fn in_seconds(&self, seconds: f64) -> Tick {
        self.tempo.later(self.now, seconds)
    }

    /// The economy's clock, which stops in an outage.
    pub fn working(&self) -> Tick {
        self.chart.downtime.working_ticks(self.now)
    }

    pub fn owner(&self) -> Option<FactionId> {
        self.chart.owner(self.zone)
    }

    pub fn is_restless(&self) -> bool {
        let claim = self.chart.claim(self.zone);
        self.rules.unrest.as_ref().and_then(|it| it.loyalty(claim, self.now, self.tempo)).is_some()
    }

    /// A ship's own, so that what one unseen does cannot change another's luck.
    /// It is the same stream each time that it is asked for in one tick.
    pub fn dice(&self, ship: Id, purpose: &str) -> Dice {
        Dice::new(self.seed, ship, purpose, self.now)
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        &mut self.record.totals.ledger
    }

    /// `event` is given the zone's name.
    pub fn emit(&mut self, event: impl FnOnce(Name) -> Event) {
        self.record.events.push(event(self.chart.zone_name(self.zone)));
    }

    pub fn settle(&mut self, stamp: Stamp, verdict: Verdict) {
        self.record.mail.push(stamp.settle(verdict));
    }

    pub fn note(&mut self, to: Id, note: Note) {
        self.record.mail.push(note.post(to));
    }

    pub fn answer(&mut self, ticket: Ticket, result: Result<u64, Rejection>, credits: u64) {
        self.record.mail.push(ticket.reply(self.zone, result, credits));
    }
}
