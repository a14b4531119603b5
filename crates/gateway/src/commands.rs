//! A command's way: to the journal, which acknowledges it, and then to its receipt, which has its
//! result.

pub(crate) mod actions;
mod clock;
mod controls;
pub(crate) mod enrolment;
mod tracing;

use std::ops::RangeInclusive;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::auth::limits::{Allowance, SERVICE_FAILURE_COST};
use crate::commands::tracing::TracedCall;
use orrery_cluster::{ClientCommand, JournalOutcome};
use orrery_galaxy::{Intent, TranslationError, Translator, audit_text};
use orrery_kernel::{Id, Tick, TraceContext};
use orrery_model::sight::{ActorQuery, Receipt, ReceiptSearch};
use orrery_model::{
    AdminCommand, AdminEnvelope, CommandError, CommandId, CommandOutput, Input, Json,
    PlayerCommand, REGISTRAR, Rejection,
};
use orrery_protocol::wire::{self, Code, Problem, Role};
use orrery_store::Packed;

use tokio::sync::watch;
use tokio::time::sleep;

use crate::auth::principal::{Principal, deleted};
use crate::parse::check_name;
use crate::problem::{Result, forbidden, problem, refusal_of};
use crate::state::Gateway;
use crate::state::accounts::{AccountCopy, AwaitedReceipt};
use crate::util::{fingerprint, unix_ms};

/// A receipt is overdue once the galaxy has run this long, plus [`MAX_MAILINGS`] mail delays, past
/// its command. A command that still waits looks for its receipt at this interval too.
const RECEIPT_DUE: Duration = Duration::from_secs(2);
/// A command and its result pass through at most this many mails.
const MAX_MAILINGS: u64 = 24;

/// A command that is on its way to the journal.
pub(crate) struct SubmittedCommand {
    command: ClientCommand,
    gateway: Arc<Gateway>,
    account: Arc<AccountCopy>,
    awaited: AwaitedReceipt,
    /// Whether the journal had the command already, so that its receipt may have been issued
    /// before.
    is_repeat: bool,
    journal_outcome: Pin<Box<dyn Future<Output = JournalOutcome> + Send>>,
    /// This sender is dropped once the journal has answered, which releases the connection's next
    /// command.
    holds_successor: Option<watch::Sender<()>>,
    began: Instant,
    /// The command's `type`, if anything is traced.
    kind: Option<String>,
    traced_call: Option<TracedCall>,
    /// Whether the command makes a system, a station or a faction.
    grows_map: bool,
    allowance: Arc<Allowance>,
    receipt: Option<Receipt>,
}

/// A channel that closes once the journal has answered a connection's previous command.
pub(crate) type Predecessor = watch::Receiver<()>;

impl Principal {
    /// Translates a command and sends it to the journal.
    pub fn submit(
        &self,
        client: u64,
        sequence: u64,
        mut given: wire::Command,
    ) -> Result<(SubmittedCommand, Predecessor)> {
        let gateway = &self.gateway;
        // A repeat may come in another trace, so the trace is no part of the command's text.
        let traced_call = TracedCall::take_from(&mut given, client, sequence, &gateway.telemetry);
        let trace = traced_call.as_ref().map(|call| call.context);
        let grows_map = matches!(
            given,
            wire::Command::CreateSystem { .. }
                | wire::Command::CreateStation { .. }
                | wire::Command::CreateFaction { .. }
        );
        let text = serde_json::to_string(&given).expect("a command is JSON");
        let account = match (&self.player, self.role) {
            (Some(own), _) => own.clone(),
            (_, Role::Operator) => gateway.account(REGISTRAR),
            _ => return forbidden("an observer gives no commands"),
        };
        match sequence {
            0 => return Err(problem(Code::Malformed, "sequence numbers begin at 1")),
            1 => self.allowance.take_new_client(client)?,
            _ => {}
        }
        if matches!(given, wire::Command::Travel { .. } | wire::Command::Reroute { .. }) {
            self.allowance.take_time(gateway.map().routing_time())?;
        }
        let fingerprint = fingerprint(&text);
        let began = Instant::now();
        // The JSON begins with the tag. Only that is traced, since the rest may be personal.
        let kind = gateway
            .telemetry
            .tracer
            .as_ref()
            .and_then(|_| text.split('"').nth(3).map(String::from));
        let command_id = CommandId {
            account: account.id,
            client,
            sequence,
            fingerprint: fingerprint as u32,
            tick: Tick(0),
        };
        let translator = Translator { chart: &gateway.map().chart, galaxy: &gateway.galaxy };
        let (target, input) = match self.player {
            Some(_) => self.route(command_id, pilot_intent(given, &text, trace, &translator)?),
            None => {
                let mut envelope =
                    self.envelope(command_id, fingerprint, given, &text, &translator)?;
                envelope.trace = trace;
                (REGISTRAR, Input::AdminEnvelope(Box::new(envelope)))
            }
        };
        gateway.telemetry.metrics.commands.inc();
        let command =
            ClientCommand { client, sequence, fingerprint, target, input: Packed::of(&input) };
        let (holds_successor, predecessor) = watch::channel(());
        let awaited = account.await_receipt(client, sequence);
        let journal_outcome = Box::pin(gateway.shard_client.submit(command.clone()));
        let submitted = SubmittedCommand {
            command,
            gateway: gateway.clone(),
            account,
            awaited,
            is_repeat: false,
            journal_outcome,
            holds_successor: Some(holds_successor),
            began,
            kind,
            traced_call,
            grows_map,
            allowance: self.allowance.clone(),
            receipt: None,
        };
        Ok((submitted, predecessor))
    }

    /// Chooses the actor for a pilot's command. An action goes straight to the ship's zone, and all
    /// else to the player.
    fn route(&self, command_id: CommandId, intent: Intent) -> (Id, Input) {
        let command = match intent {
            Intent::Act(act) => match self.zone_of(act.ship) {
                Some(zone) => return (zone.actor(), Input::Act(Box::new((command_id, act)))),
                None if self.owns_ship(act.ship) => {
                    PlayerCommand::Denied(Rejection::Travelling.into())
                }
                None => PlayerCommand::Denied(Rejection::NoSuchShip.into()),
            },
            Intent::PlayerCommand(command) => command,
        };
        (command_id.account, Input::PlayerCommand(Box::new((command_id, command))))
    }

    fn owns_ship(&self, ship: Id) -> bool {
        self.player
            .as_ref()
            .is_some_and(|account| account.read(|own| own.ships.contains_key(&ship)))
    }

    /// Wraps an operator's command with its idempotency key and the text that audits it.
    fn envelope(
        &self,
        command_id: CommandId,
        fingerprint: u64,
        given: wire::Command,
        text: &str,
        translator: &Translator,
    ) -> Result<AdminEnvelope> {
        let mut key = None;
        if let Some(name) = given.idempotency_key() {
            check_name("key", name)?;
            key = Some((name.as_str().into(), fingerprint));
        }
        // This only refuses what is malformed. The registrar translates the command again, by a
        // chart that has whatever the backend's earlier commands have made.
        if let Err(error) = translator.for_operator(given) {
            refusal_of(error)?;
        }
        Ok(AdminEnvelope {
            command_id,
            by: self.subject.as_str().into(),
            text: audit_text(text),
            key,
            command: AdminCommand::Text(Json::of_text(text)),
            unix_ms: unix_ms(),
            timeline: self.gateway.store.latest()?.lease.timeline.id,
            trace: None,
        })
    }
}

/// Translates a pilot's command. One in which the game has a say goes to the player as text, which
/// the services that review it read.
fn pilot_intent(
    given: wire::Command,
    text: &str,
    trace: Option<TraceContext>,
    translator: &Translator,
) -> Result<Intent> {
    let mut intent = translator.for_pilot(given).or_else(|error: TranslationError| {
        refusal_of(error).map(|error| Intent::PlayerCommand(PlayerCommand::Denied(error)))
    })?;
    if translator.galaxy.services().has_say_in(text) {
        return Ok(Intent::PlayerCommand(PlayerCommand::Text(Json::of_text(text), trace)));
    }
    if let Intent::PlayerCommand(PlayerCommand::Call(call)) = &mut intent {
        call.0.trace = trace;
    }
    Ok(intent)
}

impl SubmittedCommand {
    /// Waits until the command is durable. `before` is the command that the same connection sent
    /// before it.
    pub async fn acknowledged(&mut self, before: Option<Predecessor>) -> Result<wire::Ack> {
        let mut outcome = (&mut self.journal_outcome).await;
        let sequence = self.command.sequence;
        if let (JournalOutcome::OutOfSequence { last }, Some(mut before)) = (outcome, before)
            && last < sequence
        {
            // This command may have overtaken an earlier one that had to be sent again.
            let _ = before.changed().await;
            outcome = self.gateway.shard_client.submit(self.command.clone()).await;
        }
        self.holds_successor = None;
        self.is_repeat = !matches!(outcome, JournalOutcome::Accepted(_));
        let tick = match outcome {
            JournalOutcome::Accepted(tick) | JournalOutcome::Repeated(tick) => tick,
            JournalOutcome::OutOfSequence { last } if sequence <= last => {
                self.receipt(Tick(0)..=self.gateway.store.latest()?.head.horizon).await?.tick
            }
            JournalOutcome::OutOfSequence { last } => {
                let mut problem = problem(
                    Code::OutOfSequence,
                    format!("this client's next sequence number is {}", last + 1),
                );
                problem.last_sequence = Some(last);
                return Err(problem);
            }
            JournalOutcome::Conflict | JournalOutcome::Busy => return Err(conflict()),
        };
        self.gateway.telemetry.metrics.command_seconds.observe(self.began.elapsed().as_secs_f64());
        Ok(wire::PlainAck { sequence, tick: tick.0 }.build())
    }

    /// Waits for the command's result, for as long as the galaxy is paused.
    pub async fn outcome(
        &mut self,
        wire::Ack { sequence, tick, .. }: wire::Ack,
    ) -> Result<wire::Outcome> {
        let command_result = self.receipt(Tick(tick)..=Tick(tick)).await?.result;
        let output = command_result.as_ref().ok();
        let mut outcome = wire::PlainOutcome {
            sequence,
            tick,
            accepted: command_result.is_ok(),
            reason: command_result.as_ref().err().map(CommandError::to_string),
            id: output.and_then(CommandOutput::id),
            units: None,
            credits: None,
            data: output.and_then(CommandOutput::data).map(Json::value).unwrap_or_default(),
        };
        match command_result {
            Ok(CommandOutput::Traded { units, credits }) => {
                outcome.units = Some(units);
                outcome.credits = Some(credits);
            }
            Ok(CommandOutput::Bought { credits, .. }) => outcome.credits = Some(credits),
            Err(error) if error == Rejection::ServiceFailed.into() => {
                self.allowance.charge(SERVICE_FAILURE_COST)
            }
            _ => {}
        }
        // The client's next query may name what the command has made.
        if let Some(made) = outcome.id.as_ref().filter(|_| self.grows_map) {
            self.gateway.map_that(|map| map.has_anything_named(made)).await;
        }
        Ok(outcome.build())
    }

    /// Waits for the receipt of the command, which was journalled at one of these ticks.
    async fn receipt(&mut self, journalled: RangeInclusive<Tick>) -> Result<Receipt> {
        if let Some(receipt) = &self.receipt {
            return Ok(receipt.clone());
        }
        // A client that was idle for weeks begins again at 1, and may find receipts from before.
        let is_ours = |receipt: &Receipt| receipt.tick >= *journalled.start();
        let mut pushed = self.awaited.receipt.clone();
        let pushed =
            async { pushed.wait_for(|it| it.as_ref().is_some_and(is_ours)).await.ok()?.clone() };
        let receipt = tokio::select! {
            Some(receipt) = pushed => receipt,
            found = self.look_for_receipt(*journalled.end(), is_ours) => found?,
        };
        if receipt.fingerprint != self.command.fingerprint as u32 {
            return Err(conflict());
        }
        Ok(self.receipt.insert(receipt).clone())
    }

    /// Asks the account for the receipt, whenever there is reason to think that it will not be
    /// pushed.
    async fn look_for_receipt(
        &mut self,
        journalled_by: Tick,
        is_ours: impl Fn(&Receipt) -> bool,
    ) -> Result<Receipt> {
        let ClientCommand { client, sequence, .. } = self.command;
        let tick_rate = self.gateway.galaxy.settings().tick_rate();
        let due = tick_rate
            .later(journalled_by, RECEIPT_DUE.as_secs_f64())
            .after(MAX_MAILINGS * tick_rate.mail_delay_ticks);
        let mut gaps = self.awaited.gaps.clone();
        let mut may_be_missed = self.is_repeat;
        loop {
            let is_overdue = self.gateway.store.latest().is_ok_and(|it| it.event_range.until > due);
            if may_be_missed || is_overdue {
                let query = ActorQuery::Receipt { client, sequence };
                match self.gateway.shard_client.ask(self.account.id, query).await {
                    Ok(Some((_, ReceiptSearch { found, has_forgotten }))) => {
                        if let Some(receipt) = found.filter(&is_ours) {
                            return Ok(receipt);
                        }
                        if self.is_repeat && is_overdue && has_forgotten {
                            return Err(forgotten());
                        }
                    }
                    Ok(None) if self.account.id != REGISTRAR => return Err(deleted()),
                    // The galaxy may be recovering.
                    _ => {}
                }
            }
            may_be_missed = tokio::select! {
                Ok(()) = gaps.changed() => true,
                () = sleep(RECEIPT_DUE) => false,
            };
        }
    }
}

fn conflict() -> Problem {
    problem(Code::Conflict, "this sequence number was used for another command")
}

fn forgotten() -> Problem {
    let why = "a command with this sequence number was taken, and its result is no longer kept";
    problem(Code::Forgotten, why)
}
