//! The commands, queries and calls of a key that await their results.

use std::collections::BTreeMap;

use orrery_kernel::TraceContext;
use orrery_model::service::{Caller, ParcelId, Request};
use orrery_model::{
    Assets, CommandId, CommandResult, Event, Json, Name, PlayerMail, REGISTRAR, ServiceAddress,
    ServiceMail, ServiceMessage, Turn,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::key::{BYTES_AN_ENTRY, KeyContext, ServiceKey};
use crate::registrar::audit_text;

/// The commands that later ones of the same handler wait for, since those may name what these make.
const CHANGES_TO_THE_MAP: [&str; 10] = [
    "close_gate",
    "create_faction",
    "create_station",
    "create_system",
    "grant_station",
    "move_ship",
    "open_gate",
    "remove_system",
    "set_standing",
    "set_war",
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Requests {
    sent: u64,
    awaited: BTreeMap<u64, Awaited>,
    /// What `awaited` takes of the budget for state.
    bytes: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Awaited {
    sent: Sent,
    trace: Option<TraceContext>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Sent {
    /// The second field is the requests that wait for this one.
    Request(Request, Vec<Request>),
    Call {
        to: Name,
        parcel: Option<ParcelId>,
        tag: Option<Json>,
    },
}

impl Sent {
    fn bytes(&self) -> usize {
        let bytes_of =
            |tag: &Option<Json>| BYTES_AN_ENTRY + tag.as_ref().map_or(0, |it| it.text().len());
        match self {
            Sent::Request(first, rest) => {
                rest.iter().chain([first]).map(|it| it.text.text().len() + bytes_of(&it.tag)).sum()
            }
            Sent::Call { tag, .. } => bytes_of(tag),
        }
    }
}

impl Requests {
    pub fn is_empty(&self) -> bool {
        self.awaited.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl ServiceKey {
    /// The number that tells this key's results from those of another key of the same actor.
    pub(super) fn client(&self) -> u64 {
        xxh3_64(self.address.name().as_bytes())
    }

    fn await_result(&mut self, sent: Sent, trace: Option<TraceContext>, turn: &Turn) -> CommandId {
        self.requests.sent += 1;
        let sequence = self.requests.sent;
        self.requests.bytes += sent.bytes();
        self.requests.awaited.insert(sequence, Awaited { sent, trace });
        CommandId {
            account: turn.id(),
            client: self.client(),
            sequence,
            fingerprint: 0,
            tick: turn.now(),
        }
    }

    /// Sends the requests in order, up to the first that changes the map.
    pub(super) fn send_requests(
        &mut self,
        requests: Vec<Request>,
        trace: Option<TraceContext>,
        turn: &mut Turn,
    ) {
        let mut requests = requests.into_iter();
        while let Some(request) = requests.next() {
            let holds_up_rest =
                requests.len() > 0 && CHANGES_TO_THE_MAP.contains(&&*request.kind());
            let rest = if holds_up_rest { requests.by_ref().collect() } else { Vec::new() };
            let text = request.text.clone();
            let is_query = request.is_query;
            let command_id = self.await_result(Sent::Request(request, rest), trace, turn);
            let mail = match is_query {
                true => PlayerMail::Question(command_id, text),
                false => PlayerMail::Request { command_id, player: None, text, trace },
            };
            mail.send(REGISTRAR, turn);
        }
    }

    pub(super) fn send_call(
        &mut self,
        to: ServiceAddress,
        data: Json,
        (assets, parcel): (Assets, Option<ParcelId>),
        tag: Option<Json>,
        trace: Option<TraceContext>,
        turn: &mut Turn,
    ) {
        let command_id = self.await_result(Sent::Call { to: to.name(), parcel, tag }, trace, turn);
        let caller = Caller::Service(self.address.name());
        let message = ServiceMessage::Call { command_id, caller, data, assets, source_ship: None };
        ServiceMail { to, message, trace }.send(turn);
    }

    /// Takes back what went with a call. The call's result follows.
    pub(super) fn take_refund(&mut self, sequence: u64, assets: Assets) {
        self.escrow.credits += assets.credits;
        if let Some(parcel) = assets.parcel {
            let Sent::Call { parcel: Some(id), .. } = self.requests.awaited[&sequence].sent else {
                unreachable!("only a call takes a parcel along")
            };
            self.escrow.put(id, *parcel);
        }
    }

    pub(super) fn hear(&mut self, sequence: u64, result: CommandResult, context: &mut KeyContext) {
        let Awaited { sent, trace } =
            self.requests.awaited.remove(&sequence).expect("each is settled once");
        self.requests.bytes -= sent.bytes();
        let refusal = result.as_ref().err().map(|error| Name::from(error.to_string()));
        let (what, tag) = match sent {
            Sent::Request(request, rest) => {
                if !request.is_query {
                    let by = format!("service:{}", self.address).into();
                    let command = audit_text(request.text.text());
                    context.turn.emit(Event::BackendCommand {
                        by,
                        command,
                        refusal: refusal.clone(),
                    });
                }
                self.send_requests(rest, trace, context.turn);
                (refusal.is_some().then(|| request.describe()), request.tag)
            }
            Sent::Call { to, tag, .. } => {
                (refusal.is_some().then(|| format!("the call of `{to}`")), tag)
            }
        };
        match (tag, what.zip(refusal)) {
            (Some(tag), _) => self.reply(tag, result, trace, context),
            (None, Some((what, reason))) => {
                self.report("reply", format!("{what} was refused: {reason}").into(), context.turn)
            }
            (None, None) => {}
        }
    }
}
