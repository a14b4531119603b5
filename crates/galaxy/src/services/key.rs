//! One key of a service: its state, its escrow and its timers, and the running of its handlers.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use orrery_kernel::{Id, Tick, TraceContext, panic_message};
use orrery_model::service::{
    Caller, Escrow, Handled, Invocation, MAX_DATA_BYTES, Reply, SavedState, ServiceError,
    Transaction,
};
use orrery_model::{
    Assets, CommandError, CommandId, CommandOutput, CommandResult, Delivery, Event, Json, Name,
    PlayerMail, Rejection, ServiceAddress, ServiceMail, ServiceMessage, TransferCause, Turn,
};
use serde::{Deserialize, Serialize};

use super::budget::{self, Work};
use super::requests::Requests;
use super::{NamedService, outputs};
use crate::Galaxy;
use crate::transfers::{log_assets, write_off};

/// What a timer or a request takes of the budget for state, besides its texts.
pub(super) const BYTES_AN_ENTRY: usize = 32;

/// What a key works with during one turn of its actor.
pub(super) struct KeyContext<'a, 't> {
    pub galaxy: &'a Galaxy,
    pub turn: &'a mut Turn<'t>,
    pub handlers_run: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ServiceKey {
    pub address: ServiceAddress,
    /// This is `None` while the state is the one that every key begins with.
    pub state: Option<SavedState>,
    pub escrow: Escrow,
    /// What is to run later, the last first.
    pub(super) schedule: Vec<(Tick, Scheduled)>,
    /// Nothing of the schedule runs before this, because the service has spent its budget.
    resumes: Tick,
    pub(super) requests: Requests,
    start: Start,
    /// Whether the key's player has been deleted.
    is_orphaned: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Scheduled {
    Timer {
        name: Name,
        data: Json,
    },
    /// A result that came while the service had no budget.
    Reply {
        tag: Json,
        result: CommandResult,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Start {
    Untried,
    /// The next upgrade tries again.
    Failed,
    Done,
}

/// What has caused a handler to run.
#[derive(Clone, Copy, Default)]
struct Cause<'a> {
    is_client: bool,
    /// What came with a call, and the player who gave it.
    gift: Option<(&'a Assets, Option<Id>)>,
    trace: Option<TraceContext>,
}

/// Runs a service's code, and turns a panic into a fault.
pub(super) fn guarded<T>(code: impl FnOnce() -> T) -> Result<T, ServiceError> {
    catch_unwind(AssertUnwindSafe(code))
        .map_err(|panic| ServiceError::fault(format!("it panicked: {}", panic_message(&*panic))))
}

impl Scheduled {
    fn bytes(&self) -> usize {
        BYTES_AN_ENTRY
            + match self {
                Scheduled::Timer { name, data } => name.len() + data.text().len(),
                Scheduled::Reply { tag, .. } => tag.text().len(),
            }
    }
}

impl ServiceKey {
    pub(super) fn new(address: ServiceAddress) -> ServiceKey {
        ServiceKey {
            address,
            state: None,
            escrow: Escrow::default(),
            schedule: Vec::new(),
            resumes: Tick(0),
            requests: Requests::default(),
            start: Start::Untried,
            is_orphaned: false,
        }
    }

    /// Whether the key is just as a new one would be.
    pub(super) fn is_blank(&self) -> bool {
        self.state.is_none()
            && self.escrow.is_empty()
            && self.schedule.is_empty()
            && self.requests.is_empty()
            && self.start == Start::Untried
    }

    /// Empties a deleted player's key once nothing more is due. Its timers and replies run first,
    /// since they may have something to clear up, such as an instance.
    pub(super) fn empty_if_orphaned(&mut self, turn: &mut Turn) {
        if !self.is_orphaned || !self.schedule.is_empty() || !self.requests.is_empty() {
            return;
        }
        self.state = None;
        let escrow = std::mem::take(&mut self.escrow);
        write_off(Assets { credits: escrow.credits, parcel: None }, turn);
        for parcel in escrow.parcels().values() {
            write_off(Assets::of_parcel(parcel.clone()), turn);
        }
    }

    /// The state as JSON, for people to read. It is null while it is the one that every key begins
    /// with, and for a state that JSON cannot hold.
    pub fn state_as_json(&self) -> serde_json::Value {
        self.state.as_ref().and_then(SavedState::to_json).unwrap_or_default()
    }

    pub fn timer_count(&self) -> usize {
        self.schedule.len()
    }

    pub(super) fn next_due(&self) -> Option<Tick> {
        self.schedule.last().map(|&(due, _)| due.max(self.resumes))
    }

    /// Adds to the schedule, after all else that is due at the same tick.
    pub(super) fn schedule(&mut self, due: Tick, scheduled: Scheduled) {
        let place = self.schedule.partition_point(|&(other, _)| other > due);
        self.schedule.insert(place, (due, scheduled));
    }

    /// `has_room` is false for a new key of a service that has as many as it may.
    pub(super) fn receive(
        &mut self,
        from: Id,
        mail: ServiceMail,
        has_room: bool,
        context: &mut KeyContext,
    ) {
        let ServiceMail { message, trace, .. } = mail;
        let is_start = matches!(message, ServiceMessage::Start);
        if self.address.key.is_empty() && (self.start == Start::Untried || is_start) {
            self.start(context);
        }
        match message {
            ServiceMessage::Start => {}
            ServiceMessage::Forget => self.is_orphaned = true,
            ServiceMessage::Call { command_id, caller, data, assets, source_ship } => {
                let (is_client, giver) = match &caller {
                    Caller::Pilot(pilot) => (true, Some(pilot.id)),
                    Caller::Service(_) => (false, None),
                    _ => (true, None),
                };
                let invocation = Invocation::Call { caller: &caller, data: &data };
                let cause = Cause { is_client, gift: Some((&assets, giver)), trace };
                let result = self
                    .admit(invocation, is_client, has_room, context)
                    .and_then(|()| self.run(invocation, cause, context));
                if result.is_err() && !assets.is_empty() {
                    refund(command_id, &caller, assets, source_ship, context.turn);
                }
                command_id.answer(
                    result.map(|answer| CommandOutput::Data(Box::new(answer))),
                    context.turn,
                );
            }
            ServiceMessage::Review { number, pilot, kind, command } => {
                let invocation =
                    Invocation::Review { pilot: &pilot, kind: &kind, command: &command };
                let cause = Cause { is_client: true, gift: None, trace };
                let verdict = self.run(invocation, cause, context).map(drop);
                PlayerMail::Reviewed(number, verdict).send(from, context.turn);
            }
            ServiceMessage::Event { kind, event } => {
                let invocation = Invocation::Event { kind: &kind, event: &event };
                if self.admit(invocation, false, has_room, context).is_ok() {
                    _ = self.run(invocation, Cause::default(), context);
                }
            }
            ServiceMessage::Refund { sequence, assets } => self.take_refund(sequence, assets),
        }
    }

    fn start(&mut self, context: &mut KeyContext) {
        if self.start != Start::Done
            && context.galaxy.services().get(&self.address.service).is_some()
        {
            let result = self.run(Invocation::Start, Cause::default(), context);
            self.start = if result.is_ok() { Start::Done } else { Start::Failed };
        }
    }

    /// Turns away what the service has no budget or no room for.
    fn admit(
        &self,
        invocation: Invocation,
        is_client: bool,
        has_room: bool,
        context: &mut KeyContext,
    ) -> Result<(), CommandError> {
        let cause = if !has_room {
            "it has as many keys as its budget allows"
        } else if !is_client && budget::spent_until(&self.address.service, context.turn).is_some() {
            "it has spent its budget of work, so it misses events and refuses other services' calls"
        } else {
            return Ok(());
        };
        self.report_overrun(invocation, cause, context.turn);
        Err(Rejection::OverLimit.into())
    }

    fn report_overrun(&self, handler: impl ToString, cause: &str, turn: &mut Turn) {
        if budget::may_report(&self.address.service, turn) {
            self.report(handler, cause.into(), turn);
        }
    }

    pub(super) fn report(&self, handler: impl ToString, cause: Name, turn: &mut Turn) {
        budget::totals_of(&self.address.service, turn).failures += 1;
        let handler = handler.to_string().into();
        turn.emit(Event::ServiceFailed { service: self.address.name(), handler, cause });
    }

    /// Runs the timers and the replies that are due, as far as the budget allows.
    pub(super) fn run_what_is_due(&mut self, context: &mut KeyContext) {
        while self.next_due().is_some_and(|due| due <= context.turn.now()) {
            if let Some(resumes) = budget::spent_until(&self.address.service, context.turn) {
                self.resumes = resumes;
                let cause = "it has spent its budget of work, so its timers and replies are late";
                return self.report_overrun("timer", cause, context.turn);
            }
            _ = match self.schedule.pop().expect("something is due").1 {
                Scheduled::Timer { name, data } => self.run(
                    Invocation::Timer { name: &name, data: &data },
                    Cause::default(),
                    context,
                ),
                Scheduled::Reply { tag, result } => {
                    let reply = &Reply::of(&result);
                    self.run(Invocation::Reply { tag: &tag, reply }, Cause::default(), context)
                }
            };
        }
    }

    /// Runs the `reply` handler, at once unless the budget is spent or earlier things wait.
    pub(super) fn reply(
        &mut self,
        tag: Json,
        result: CommandResult,
        trace: Option<TraceContext>,
        context: &mut KeyContext,
    ) {
        let now = context.turn.now();
        let is_behind = self.schedule.last().is_some_and(|&(due, _)| due <= now);
        if is_behind || budget::spent_until(&self.address.service, context.turn).is_some() {
            return self.schedule(now, Scheduled::Reply { tag, result });
        }
        let invocation = Invocation::Reply { tag: &tag, reply: &Reply::of(&result) };
        _ = self.run(invocation, Cause { trace, ..Cause::default() }, context);
    }

    pub(super) fn transaction(
        &self,
        service: &NamedService,
        galaxy: &Galaxy,
        now: Tick,
        ordinal: u32,
    ) -> Transaction {
        super::running::note_run(&self.address);
        let settings = galaxy.settings();
        let seconds = settings.tick_rate().seconds(now);
        let own_settings = service.own_settings.clone();
        Transaction::new(
            self.address.clone(),
            own_settings,
            &self.escrow,
            seconds,
            (settings.seed, now, ordinal),
        )
    }

    /// Runs a handler, and returns its answer. If it fails, nothing has changed.
    fn run(
        &mut self,
        invocation: Invocation,
        cause: Cause,
        context: &mut KeyContext,
    ) -> Result<Json, CommandError> {
        let service =
            context.galaxy.services().get(&self.address.service).ok_or(Rejection::NoSuchService)?;
        let mut work = Work::default();
        let result = self.attempt(service, invocation, cause, &mut work, context);
        let turn = &mut *context.turn;
        budget::totals_of(&self.address.service, turn).handlers += 1;
        if !cause.is_client {
            // A timer or a failure costs something even if the handler asks for nothing.
            let is_fault = matches!(result, Err(ServiceError::Fault(_)));
            work.outputs += usize::from(is_fault || matches!(invocation, Invocation::Timer { .. }));
            budget::charge(&self.address.service, service, &work, turn);
        }
        let result = result.map_err(|error| match error {
            ServiceError::Refused(reason) => CommandError::Service(Box::new(reason)),
            fault => {
                self.report(invocation, fault.to_string().into(), turn);
                Rejection::ServiceFailed.into()
            }
        });
        if let Some(trace) = cause.trace {
            // A key or a service's own reason may be personal, so neither is traced.
            let outcome = match &result {
                Ok(_) => "accepted",
                Err(CommandError::Service(_)) => "refused",
                Err(_) => "failed",
            };
            turn.mark(trace, "service", || {
                vec![
                    ("orrery.service", self.address.service.to_string()),
                    ("orrery.handler", invocation.to_string()),
                    ("orrery.result", outcome.into()),
                ]
            });
        }
        result
    }

    fn attempt(
        &mut self,
        service: &NamedService,
        invocation: Invocation,
        cause: Cause,
        work: &mut Work,
        context: &mut KeyContext,
    ) -> Result<Json, ServiceError> {
        let chart = context.turn.chart();
        context.handlers_run += 1;
        let mut transaction =
            self.transaction(service, context.galaxy, context.turn.now(), context.handlers_run);
        if let Some((assets, _)) = cause.gift {
            transaction.receive(assets);
        }
        let transaction = RefCell::new(transaction);
        work.state_bytes = self.state.as_ref().map_or(0, |state| state.bytes.len());
        let (handled, operations) =
            guarded(|| service.code.run(self.state.as_ref(), invocation, &transaction, chart))?;
        let transaction = transaction.into_inner();
        work.operations = operations;
        let Handled { state, answer } = match (handled, transaction.fault()) {
            // A script's own fault says on which line the transaction's was met.
            (Err(fault @ ServiceError::Fault(_)), _) => Err(fault),
            (_, Some(fault)) => Err(fault.clone()),
            (handled, None) => handled,
        }?;
        let answer_bytes = answer.text().len();
        if answer_bytes > MAX_DATA_BYTES {
            return Err(ServiceError::fault(format!(
                "its answer has {answer_bytes} bytes, and may have {MAX_DATA_BYTES}"
            )));
        }
        outputs::check(transaction.outputs(), context)?;
        self.check_size(service, state.as_ref(), &transaction)?;

        self.state = state;
        if let Some((assets, giver @ Some(_))) = cause.gift {
            log_assets(TransferCause::Escrow, giver, Some(context.turn.id()), assets, context.turn);
        }
        let outputs = transaction.commit(&mut self.escrow);
        work.outputs = outputs.len();
        self.carry_out(outputs, cause.trace, context);
        Ok(answer)
    }

    /// Refuses to let the key grow past its budget. One that is past it already may stay so.
    fn check_size(
        &self,
        service: &NamedService,
        state: Option<&SavedState>,
        transaction: &Transaction,
    ) -> Result<(), ServiceError> {
        let bytes_of = |state: Option<&SavedState>| state.map_or(0, |it| it.bytes.len());
        let outputs = transaction.outputs();
        let mut before = bytes_of(self.state.as_ref()) + self.requests.bytes();
        let mut after = bytes_of(state) + self.requests.bytes() + outputs::bytes_kept(outputs);
        before += self.escrow.parcels().len() * BYTES_A_PARCEL;
        after += transaction.parcel_count() * BYTES_A_PARCEL;
        for (_, scheduled) in &self.schedule {
            before += scheduled.bytes();
            after += if outputs::replaces(outputs, scheduled) { 0 } else { scheduled.bytes() };
        }
        let budget = service.settings.budget.state_bytes;
        if after > budget.max(before) {
            return Err(ServiceError::fault(format!(
                "its state, parcels, timers and requests would have {after} bytes, and its budget is {budget}"
            )));
        }
        Ok(())
    }
}

/// What a parcel counts for in the budget for state, however much is in it.
const BYTES_A_PARCEL: usize = 64;

/// Returns what came with a call that has had no effect.
fn refund(
    command_id: CommandId,
    caller: &Caller,
    assets: Assets,
    ship: Option<Id>,
    turn: &mut Turn,
) {
    match caller {
        Caller::Service(address) => {
            let message = ServiceMessage::Refund { sequence: command_id.sequence, assets };
            ServiceMail { to: ServiceAddress::parse(address), message, trace: None }.send(turn);
        }
        _ => PlayerMail::Deliver(Delivery { assets, ship }).send(command_id.account, turn),
    }
}
