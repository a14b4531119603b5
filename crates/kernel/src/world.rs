//! What a world must supply for the kernel to run it.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Id, Received, TraceContext, Turn};

/// Anything that is saved, hashed or sent.
pub trait Data: Clone + Serialize + DeserializeOwned + Send + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + Send + 'static> Data for T {}

/// Figures that add up to the same in any order.
pub trait Sum: Data + Default {
    fn add(&mut self, other: &Self);
}

impl Sum for () {
    fn add(&mut self, _: &()) {}
}

impl Sum for u64 {
    fn add(&mut self, other: &u64) {
        *self += other;
    }
}

/// The types that a world's actors share. They are kept apart from [`World`], so that one kind of
/// actor can be written without knowing the others.
pub trait Protocol: Clone + Send + 'static {
    type Mail: Data;
    type Timer: Data;
    /// Something from outside, which the simulation cannot derive.
    type Input: Data;
    type Event: Data;
    /// Describes an actor to be spawned.
    type SpawnSpec: Data;
    /// The read-only picture that every actor may consult.
    type Chart: Data;
    /// A change to the chart.
    type GlobalUpdate: Data;
    /// Running totals, which outlive the actors that add to them.
    type Totals: Sum;

    fn publish(chart: &mut Self::Chart, update: Self::GlobalUpdate);

    /// Enters in the chart that the world was not served for some ticks.
    fn note_outage(_chart: &mut Self::Chart, _outage: crate::Outage) {}
}

/// A question about an actor, which may be asked again and again. Only the world knows what the
/// question means.
#[derive(Clone)]
pub struct Query {
    pub question: std::sync::Arc<[u8]>,
    /// The world notes here how much it has already told. The cursor starts at 0, and may be reset
    /// to 0.
    pub cursor: u64,
}

/// A step of a journey, as a trace shows it.
pub struct Milestone<'e> {
    pub journey: Id,
    pub name: &'static str,
    pub is_first: bool,
    pub place: &'e str,
}

/// Says which actors hear of which events.
pub trait Subscriptions<P: Protocol> {
    /// Calls `send` with each actor that hears of the event, and the mail that tells it.
    fn route(&self, event: &P::Event, send: &mut dyn FnMut(Id, P::Mail));
}

/// A world's rules. They hold no state that changes.
pub trait World: Clone + Send + 'static {
    type Protocol: Protocol;
    type Actor: Data;
    /// What exists now, counted on demand, as for an audit.
    type Census: Sum;

    fn spawn(&self, spec: <Self::Protocol as Protocol>::SpawnSpec) -> Self::Actor;

    /// The actor that comes into being when mail or an input arrives for an id that has none.
    /// Such an actor can end whenever it has nothing to remember, and needs no spawning.
    fn actor_on_demand(_id: Id) -> Option<Self::Actor> {
        None
    }

    /// Who hears of events, or `None` if no actor does.
    fn subscriptions(&self) -> Option<&dyn Subscriptions<Self::Protocol>> {
        None
    }

    /// The actor that brings a stored state into line with new rules, if the world has one.
    const UPGRADER: Option<Id> = None;

    /// The timer that wakes the upgrader at once, if its state is older than these rules. The turn
    /// that it causes must bring the upgrader up to date, or a later restore would wake it again.
    fn upgrade_timer(
        &self,
        _upgrader: &Self::Actor,
    ) -> Option<<Self::Protocol as Protocol>::Timer> {
        None
    }

    /// Gives an actor its turn. The inbox is in delivery order.
    fn take_turn(
        &self,
        actor: &mut Self::Actor,
        inbox: impl Iterator<Item = Received<Self::Protocol>>,
        turn: &mut Turn<'_, Self::Protocol>,
    );

    /// The expected cost of an actor, where an ordinary one costs 1. The weight only guides
    /// placement, and so cannot affect a result.
    fn weight(_actor: &Self::Actor) -> u64 {
        1
    }

    /// Whether the world cannot go on without this actor, so that it is never quarantined.
    fn is_vital(_actor: Id) -> bool {
        false
    }

    /// Answers an observer's query, given the chart and the first tick that has not run. Returns
    /// `None` if there is nothing that the query has not been told already.
    fn answer(
        &self,
        _actor: &Self::Actor,
        _query: &mut Query,
        _when: (&<Self::Protocol as Protocol>::Chart, crate::Tick),
    ) -> Option<Vec<u8>> {
        None
    }

    /// Works as [`Self::answer`] does, for an id that has no actor. The empty answer says so.
    fn answer_without_actor(
        &self,
        _query: &mut Query,
        _when: (&<Self::Protocol as Protocol>::Chart, crate::Tick),
    ) -> Option<Vec<u8>> {
        Some(Vec::new())
    }

    /// The step of a journey that an event marks, if any, for a trace to follow.
    fn milestone(_event: &<Self::Protocol as Protocol>::Event) -> Option<Milestone<'_>> {
        None
    }

    /// Whether an input is a client's command, and so is worth a trace.
    fn is_command(_input: &<Self::Protocol as Protocol>::Input) -> bool {
        false
    }

    /// The trace that an input carries with it, if it has one.
    fn trace_context(_input: &<Self::Protocol as Protocol>::Input) -> Option<TraceContext> {
        None
    }

    /// Names the code that a hung actor is running, if the world can go on without that actor.
    fn may_be_abandoned(&self, _actor: Id) -> Option<String> {
        None
    }

    /// Names the code that is stuck in answering a query for this actor, if the world can see to it
    /// that later queries do not run that code.
    fn abandon_answer(&self, _actor: Id) -> Option<String> {
        None
    }

    fn count_actor(_actor: &Self::Actor, _census: &mut Self::Census) {}

    /// Only one worker counts the chart.
    fn count_chart(_chart: &<Self::Protocol as Protocol>::Chart, _census: &mut Self::Census) {}

    fn count_mail(_mail: &<Self::Protocol as Protocol>::Mail, _census: &mut Self::Census) {}
}
