//! Checks all that a handler has asked for, and then carries it out.

use orrery_kernel::TraceContext;
use orrery_model::service::{Audience, Output, Request, ServiceError};
use orrery_model::{Event, Json, Name, PlayerMail, TransferCause, Turn, parse_player_id};
use orrery_protocol::wire::{Command, Query};

use super::key::{BYTES_AN_ENTRY, KeyContext, Scheduled, ServiceKey};
use crate::commands::{TranslationError, Translator, read_command};
use crate::settings::KeyedBy;
use crate::transfers::{log_assets, log_credits, write_off};

/// Finds a command, a query or a call that no galaxy would take, so that its handler can be undone.
pub(super) fn check(outputs: &[Output], context: &KeyContext) -> Result<(), ServiceError> {
    let translator = Translator { chart: context.turn.chart(), galaxy: context.galaxy };
    for output in outputs {
        let flaw = match output {
            Output::Request(request) => flaw_in_request(request, &translator)
                .map(|why| format!("{} is wrong: {why}", request.describe())),
            Output::Call { to, data, .. } => {
                let keyed_by = translator
                    .galaxy
                    .services()
                    .get(&to.service)
                    .and_then(|it| it.settings.keyed_by);
                let why = match translator.call(&to.to_string(), &data.value(), false) {
                    Err(error) => Some(error.flaw().unwrap_or("there is no such service".into())),
                    // Each player must have one key, so its id must be spelt one way.
                    Ok(_) if keyed_by == Some(KeyedBy::Player) => {
                        let is_id =
                            parse_player_id(&to.key).is_some_and(|id| id.to_string() == *to.key);
                        (!is_id).then(|| "its key must be a player's id".into())
                    }
                    Ok(_) => None,
                };
                why.map(|why| format!("the call of `{to}` is wrong: {why}"))
            }
            _ => None,
        };
        flaw.map_or(Ok(()), |flaw| Err(ServiceError::fault(flaw)))?;
    }
    Ok(())
}

fn flaw_in_request(request: &Request, translator: &Translator) -> Option<String> {
    if request.is_query {
        return match request.text.parse::<Query>() {
            Ok(query) => translator.question(query).err()?.flaw(),
            Err(error) => Some(error.to_string()),
        };
    }
    match read_command(&request.text.value()) {
        // As a command it would pass for a backend's call, which no budget bounds.
        Ok(Command::Call { .. }) => Some("a service has a function of its own for calls".into()),
        Ok(command) => match translator.for_operator(command).err()? {
            TranslationError::Denied(error)
                if error == orrery_model::Rejection::Forbidden.into() =>
            {
                Some("only a pilot may give it".into())
            }
            error => error.flaw(),
        },
        Err(error) => error.flaw(),
    }
}

/// What the outputs add to a key's timers and requests, at most.
pub(super) fn bytes_kept(outputs: &[Output]) -> usize {
    let bytes_of = |tag: &Option<Json>| tag.as_ref().map_or(0, |tag| tag.text().len());
    let bytes = |output: &Output| match output {
        Output::SetTimer { name, data, .. } => BYTES_AN_ENTRY + name.len() + data.text().len(),
        Output::Request(request) => {
            BYTES_AN_ENTRY + request.text.text().len() + bytes_of(&request.tag)
        }
        Output::Call { tag, .. } => BYTES_AN_ENTRY + bytes_of(tag),
        _ => 0,
    };
    outputs.iter().map(bytes).sum()
}

/// Whether the outputs cancel a timer, or set it anew.
pub(super) fn replaces(outputs: &[Output], scheduled: &Scheduled) -> bool {
    let Scheduled::Timer { name: existing, .. } = scheduled else { return false };
    outputs.iter().any(|it| matches!(it, Output::SetTimer { name, .. } | Output::CancelTimer(name) if name == existing))
}

impl ServiceKey {
    pub(super) fn carry_out(
        &mut self,
        outputs: Vec<Output>,
        trace: Option<TraceContext>,
        context: &mut KeyContext,
    ) {
        let turn = &mut *context.turn;
        let own = Some(turn.id());
        let mut requests = Vec::new();
        for output in outputs {
            match output {
                Output::Deliver(player, delivery) => {
                    log_assets(TransferCause::Payout, own, Some(player), &delivery.assets, turn);
                    PlayerMail::Deliver(delivery).send(player, turn);
                }
                Output::Mint(credits) => {
                    turn.totals().ledger.minted.grants += credits;
                    log_credits(TransferCause::Grant, None, own, credits, turn);
                }
                Output::Burn(assets) => write_off(assets, turn),
                Output::Emit { audience, name, data } => self.emit(audience, name, data, turn),
                Output::SetTimer { name, seconds, data } => {
                    self.cancel_timer(&name);
                    self.schedule(turn.in_seconds(seconds), Scheduled::Timer { name, data });
                }
                Output::CancelTimer(name) => self.cancel_timer(&name),
                Output::Request(request) => requests.push(request),
                Output::Call { to, data, assets, parcel, tag } => {
                    self.send_call(to, data, (assets, parcel), tag, trace, turn)
                }
            }
        }
        self.send_requests(requests, trace, turn);
    }

    fn cancel_timer(&mut self, cancelled: &Name) {
        self.schedule
            .retain(|(_, it)| !matches!(it, Scheduled::Timer { name, .. } if name == cancelled));
    }

    fn emit(&self, audience: Audience, name: Name, data: Json, turn: &mut Turn) {
        let is_public = matches!(audience, Audience::Everyone);
        let (players, faction) = match audience {
            Audience::Players(players) => (players, None),
            Audience::Faction(faction) => (Vec::new(), Some(faction)),
            _ => (Vec::new(), None),
        };
        let service = self.address.name();
        turn.emit(Event::ServiceEvent { service, name, data, is_public, players, faction });
    }
}
