//! What a zone can read during one turn, and the buffer of all that it puts out.

use std::cell::Cell;

use orrery_kernel::{Helpers, Id, Rng, Tick, TickRate};
use orrery_model::{
    Chart, CommandId, CommandResult, Event, FactionId, Ledger, Mail, Name, OrderId, PlayerMail,
    Rejection, Timer, Totals, Turn, ZoneId,
};
use orrery_ships::Designs;

use crate::ZoneRules;

/// What a zone's rules work with while they handle one item of the inbox.
pub(crate) struct ZoneContext<'a> {
    pub rules: &'a ZoneRules,
    pub chart: &'a Chart,
    pub helpers: &'a Helpers,
    pub zone: ZoneId,
    pub seed: u64,
    pub tick_rate: TickRate,
    pub now: Tick,
    /// The ticks on which a live zone has not stepped, being dilated.
    pub lag: u64,
    pub output: Box<ZoneOutput>,
}

/// All that a zone has put out, and has yet to commit.
#[derive(Default)]
pub(crate) struct ZoneOutput {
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
    /// An empty output that is kept for its allocations.
    static SPARE: Cell<Option<Box<ZoneOutput>>> = const { Cell::new(None) };
}

impl<'a> ZoneContext<'a> {
    pub fn of<'t: 'a>(zone: ZoneId, rules: &'a ZoneRules, turn: &mut Turn<'t>) -> ZoneContext<'a> {
        let chart = turn.chart();
        let seed = turn.seed();
        let tick_rate = turn.tick_rate();
        let now = turn.now();
        let mut output = SPARE.take().unwrap_or_default();
        std::mem::swap(&mut output.totals, turn.totals());
        ZoneContext {
            rules,
            chart,
            helpers: turn.helpers(),
            zone,
            seed,
            tick_rate,
            now,
            lag: 0,
            output,
        }
    }

    /// Hands all of the output to the turn.
    pub fn commit(self, turn: &mut Turn) {
        let mut output = self.output;
        for event in output.events.drain(..) {
            turn.emit(event);
        }
        for (to, mail) in output.mail.drain(..) {
            turn.send(to, mail);
        }
        let step = output.next_step.take().map(|at| (at, Timer::Step));
        for (at, timer) in output.timers.drain(..).chain(step) {
            turn.set_timer(at, timer);
        }
        std::mem::swap(&mut output.totals, turn.totals());
        SPARE.set(Some(output));
    }

    #[inline]
    pub fn designs(&self) -> &'a Designs {
        &self.rules.designs
    }

    #[inline]
    pub fn dt(&self) -> f64 {
        self.tick_rate.dt()
    }

    /// The time by the zone's own clock, which orbits follow.
    pub fn seconds(&self) -> f64 {
        self.tick_rate.seconds(Tick(self.now.0 - self.lag))
    }

    /// The tick `seconds` from now, and at least the next one.
    pub fn in_seconds(&self, seconds: f64) -> Tick {
        self.tick_rate.later(self.now, seconds)
    }

    /// The time by the economy's clock, which stops in an outage.
    pub fn working(&self) -> Tick {
        self.chart.downtime.working_ticks(self.now)
    }

    pub fn owner(&self) -> Option<FactionId> {
        self.chart.owner(self.zone)
    }

    pub fn is_restless(&self) -> bool {
        let claim = self.chart.claim(self.zone);
        self.rules
            .unrest
            .as_ref()
            .and_then(|it| it.loyalty(claim, self.now, self.tick_rate))
            .is_some()
    }

    /// Random numbers for one ship, so that what an unseen ship does cannot change another's luck.
    /// Asking twice in one tick gives the same numbers twice.
    pub fn rng(&self, ship: Id, purpose: &str) -> Rng {
        Rng::new(self.seed, ship, purpose, self.now)
    }

    /// A number by which views tell one of a ship's missiles or lots from others. It shows neither
    /// the ship, nor how many such things the zone has had, since a pilot may know of neither.
    pub fn tag(&self, ship: Id, purpose: &str, ordinal: u32) -> u32 {
        (self.rng(ship, purpose).below(u32::MAX as usize) as u32).wrapping_add(ordinal)
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        &mut self.output.totals.ledger
    }

    /// Emits the event that `event` makes from the zone's name.
    pub fn emit(&mut self, event: impl FnOnce(Name) -> Event) {
        self.output.events.push(event(self.chart.zone_name(self.zone)));
    }

    pub fn settle(&mut self, command_id: CommandId, command_result: CommandResult) {
        self.output.mail.push(command_id.settle(command_result));
    }

    pub fn send_player_mail(&mut self, to: Id, mail: PlayerMail) {
        self.output.mail.push(mail.post(to));
    }

    pub fn answer(&mut self, order_id: OrderId, result: Result<u64, Rejection>, credits: u64) {
        self.output.mail.push(order_id.reply(self.zone, result, credits));
    }
}
