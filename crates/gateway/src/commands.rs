//! A command's way: to the journal, which acknowledges it, and then to its receipt, which has its result.

pub(crate) mod actions;
mod translate;

use std::ops::RangeInclusive;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use orrery_cluster::{Command, Outcome};
use orrery_kernel::{Id, Tick};
use orrery_model::sight::{Question, Receipt, ReceiptSearch};
use orrery_model::{Edict, Gain, Input, Mandate, REGISTRAR, Rejection, Stamp, Wish};
use orrery_store::Packed;
use orrery_telemetry::{Place, Span, Topic};
use tokio::sync::watch;
use tokio::time::sleep;
use translate::{Fault, Intent, Translator};

use crate::accounts::{Account, AwaitedReceipt};
use crate::gateway::Gateway;
use crate::problem::{Result, problem};
use crate::reader::{Reader, deleted, fingerprint, forbidden};
use crate::reading::check_name;
use crate::wire::{self, Code, Problem, Role};

/// A receipt that is not seen after so many mail delays and this long, in the galaxy and here, is no longer kept.
const RECEIPT_DUE: Duration = Duration::from_secs(2);
const MOST_MAILINGS: u64 = 3;
/// Of a command, in the event that audits it.
const MOST_AUDITED: usize = 1024;

/// A command that is on its way to the journal.
pub(crate) struct Submitted {
    command: Command,
    gateway: Arc<Gateway>,
    account: Arc<Account>,
    awaited: AwaitedReceipt,
    /// Whether the journal had the command already, so that its receipt may have been issued before.
    is_repeat: bool,
    judged: Pin<Box<dyn Future<Output = Outcome> + Send>>,
    /// Dropped once the journal has judged it.
    turn: Option<watch::Sender<()>>,
    began: Instant,
    /// Its `type`, if anything is traced.
    kind: Option<String>,
    receipt: Option<Receipt>,
}

/// Closes once the journal has judged a command.
pub(crate) type Predecessor = watch::Receiver<()>;

impl Reader {
    pub fn submit(
        &self,
        client: u64,
        sequence: u64,
        given: &wire::Command,
    ) -> Result<(Submitted, Predecessor)> {
        let (gateway, text) =
            (&self.gateway, serde_json::to_string(given).expect("a command is JSON"));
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
        let (fingerprint, began) = (fingerprint(&text), Instant::now());
        // The JSON begins with the tag. The rest may be personal.
        let kind = gateway
            .telemetry
            .tracer
            .as_ref()
            .and_then(|_| text.split('"').nth(3).map(String::from));
        let stamp = Stamp {
            account: account.id,
            client,
            sequence,
            fingerprint: fingerprint as u32,
            tick: Tick(0),
        };
        let translator = Translator { map: &gateway.map(), galaxy: &gateway.galaxy };
        let (target, input) = match self.player {
            Some(_) => self.route(stamp, translator.pilots(given))?,
            None => (
                REGISTRAR,
                self.mandate((stamp, fingerprint), (given, text), translator.backends(given))?,
            ),
        };
        gateway.telemetry.metrics.commands.inc();
        let (command, (turn, predecessor)) = (
            Command { client, sequence, fingerprint, target, input: Packed::of(&input) },
            watch::channel(()),
        );
        let awaited = account.await_receipt(client, sequence);
        let judged = Box::pin(gateway.hub.submit(command.clone()));
        Ok((
            Submitted {
                command,
                gateway: gateway.clone(),
                account,
                awaited,
                is_repeat: false,
                judged,
                turn: Some(turn),
                began,
                kind,
                receipt: None,
            },
            predecessor,
        ))
    }

    /// An action goes straight to the ship's zone, and all else to the player.
    fn route(
        &self,
        stamp: Stamp,
        intent: std::result::Result<Intent, Fault>,
    ) -> Result<(Id, Input)> {
        let wish = match intent {
            Ok(Intent::Act(act)) => match self.zone_of(act.ship) {
                Some(zone) => return Ok((zone.actor(), Input::Act(Box::new((stamp, act))))),
                None if self
                    .player
                    .iter()
                    .any(|own| own.read(|it| it.ships.contains_key(&act.ship))) =>
                {
                    Wish::Denied(Rejection::Travelling.into())
                }
                None => Wish::Denied(Rejection::NoSuchShip.into()),
            },
            Ok(Intent::Wish(wish)) => wish,
            Err(Fault::Denied(denial)) => Wish::Denied(denial),
            Err(Fault::Refused(problem)) => return Err(problem),
        };
        Ok((stamp.account, Input::Wish(Box::new((stamp, wish)))))
    }

    fn mandate(
        &self,
        (stamp, fingerprint): (Stamp, u64),
        (given, mut text): (&wire::Command, String),
        edict: std::result::Result<Edict, Fault>,
    ) -> Result<Input> {
        let key = translate::key_of(given)
            .map(|it| check_name("key", it).map(|()| (it.into(), fingerprint)))
            .transpose()?;
        let edict = match edict {
            Ok(edict) => edict,
            Err(Fault::Denied(denial)) => Edict::Denied(denial),
            Err(Fault::Refused(problem)) => return Err(problem),
        };
        // Metadata may be personal, and the chronology is for ever.
        if let wire::Command::SetMetadata { entity, .. } = given {
            text = serde_json::json!({"type": "set_metadata", "entity": entity}).to_string();
        }
        text.truncate(text.floor_char_boundary(MOST_AUDITED));
        Ok(Input::Mandate(Box::new(Mandate {
            stamp,
            by: self.subject.as_str().into(),
            text: text.into(),
            key,
            edict,
            unix_ms: crate::unix_ms(),
            timeline: self.gateway.store.latest()?.lease.timeline.id,
        })))
    }
}

impl Submitted {
    /// Its tick, once it is durable. `before` is the command that the same connection sent before it.
    pub async fn acknowledged(&mut self, before: Option<Predecessor>) -> Result<wire::Ack> {
        let (mut outcome, sequence) = ((&mut self.judged).await, self.command.sequence);
        if let (Outcome::OutOfSequence { last }, Some(mut before)) = (outcome, before)
            && last < sequence
        {
            // It may have overtaken one that had to be sent again.
            let _ = before.changed().await;
            outcome = self.gateway.hub.submit(self.command.clone()).await;
        }
        self.turn = None;
        self.is_repeat = !matches!(outcome, Outcome::Accepted(_));
        let tick = match outcome {
            Outcome::Accepted(tick) | Outcome::Repeated(tick) => tick,
            Outcome::OutOfSequence { last } if sequence <= last => {
                self.receipt(Tick(0)..=self.gateway.store.latest()?.head.horizon).await?.3
            }
            Outcome::OutOfSequence { last } => {
                let problem = problem(
                    Code::OutOfSequence,
                    format!("this client's next sequence number is {}", last + 1),
                );
                return Err(Problem { last_sequence: Some(last), ..problem });
            }
            Outcome::Conflict | Outcome::Busy => return Err(conflict()),
        };
        self.gateway.telemetry.metrics.command_seconds.observe(self.began.elapsed().as_secs_f64());
        Ok(wire::Ack { sequence, tick: tick.0 })
    }

    /// It waits for as long as the galaxy is paused.
    pub async fn outcome(
        &mut self,
        wire::Ack { sequence, tick }: wire::Ack,
    ) -> Result<wire::Outcome> {
        let verdict = self.receipt(Tick(tick)..=Tick(tick)).await?.4;
        let (id, traded) = match verdict {
            Ok(Gain::Made(id)) => (Some(id.to_string()), None),
            Ok(Gain::Traded { units, credits }) => (None, Some((units, credits))),
            _ => (None, None),
        };
        let (reason, (units, credits)) = (verdict.err().map(|it| it.to_string()), traded.unzip());
        Ok(wire::Outcome { sequence, tick, accepted: verdict.is_ok(), reason, id, units, credits })
    }

    /// Of a command that was journalled at one of these ticks.
    async fn receipt(&mut self, journalled: RangeInclusive<Tick>) -> Result<Receipt> {
        if let Some(receipt) = self.receipt {
            return Ok(receipt);
        }
        // A client that was idle for weeks begins again at 1, and may find receipts from before.
        let is_ours = |&Receipt(_, _, _, tick, _): &Receipt| tick >= *journalled.start();
        let mut pushed = self.awaited.receipt.clone();
        let pushed = async { *pushed.wait_for(|it| it.as_ref().is_some_and(is_ours)).await.ok()? };
        let receipt @ Receipt(_, _, fingerprint, ..) = tokio::select! {
            Some(receipt) = pushed => receipt,
            found = self.look_for_receipt(*journalled.end(), is_ours) => found?,
        };
        if fingerprint != self.command.fingerprint as u32 {
            return Err(conflict());
        }
        Ok(*self.receipt.insert(receipt))
    }

    /// Asks the account for the receipt, whenever there is reason to think that it will not be pushed.
    async fn look_for_receipt(
        &mut self,
        journalled_by: Tick,
        is_ours: impl Fn(&Receipt) -> bool,
    ) -> Result<Receipt> {
        let Command { client, sequence, .. } = self.command;
        let tempo = self.gateway.galaxy.settings().tempo();
        let due = tempo
            .later(journalled_by, RECEIPT_DUE.as_secs_f64())
            .after(MOST_MAILINGS * tempo.mail_delay_ticks);
        let mut gaps = self.awaited.gaps.clone();
        let mut may_be_missed = self.is_repeat;
        loop {
            let is_overdue = self.gateway.store.latest().is_ok_and(|it| it.chronicled.until > due);
            if may_be_missed || is_overdue {
                let question = Question::Receipt { client, sequence };
                match self.gateway.hub.ask(self.account.id, question).await {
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

/// However it ends, and even if its client has gone.
impl Drop for Submitted {
    fn drop(&mut self) {
        let (telemetry, Some(kind)) = (&self.gateway.telemetry, &self.kind) else { return };
        let verdict = self.receipt.map(|Receipt(.., verdict)| verdict);
        let span =
            |name, place| Span::since(self.began, name, place).with_text("orrery.command", kind);
        if let Some(trace) = telemetry.sampled(Topic::Command(&self.command.input.0)) {
            let result = match verdict {
                Some(Ok(_)) => "accepted".to_owned(),
                Some(Err(denial)) => denial.to_string(),
                None => "unknown".to_owned(),
            };
            let span = span("command", Place::Trunk).with_text("orrery.result", result);
            trace.add(span.with_text("orrery.account", self.account.id));
        }
        // All that a pilot makes is journeys.
        if let Some(Ok(Gain::Made(journey))) = verdict
            && self.account.id != REGISTRAR
            && let Some(trace) = telemetry.sampled(Topic::Journey(journey.to_bits()))
        {
            trace.add(span("order", Place::Branch).with_text("orrery.fleet", journey));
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
