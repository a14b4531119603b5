//! Asks a service what it shows a client.

use std::time::Duration;

use orrery_galaxy::{KeyedBy, Translator};
use orrery_kernel::Id;
use orrery_model::service::Pilot;
use orrery_model::sight::{ActorQuery, ServiceView};
use orrery_model::{Rejection, parse_player_id};
use orrery_protocol::wire::{self, Code};
use serde_json::Value;

use crate::auth::limits::SERVICE_FAILURE_COST;
use crate::auth::principal::Principal;
use crate::problem::{Result, forbidden, not_found, problem, refusal_of};

/// What a client is charged for the time that a worker takes over a view.
const VIEW_COST: Duration = Duration::from_micros(200);

impl Principal {
    /// Checks a client's query, and returns the actor to ask and what to ask it. The reader is
    /// whoever the token names, and no client can say otherwise.
    pub async fn service_query(&self, service: &str, query: &Value) -> Result<(Id, ActorQuery)> {
        let gateway = &self.gateway;
        let map = gateway.map();
        let translator = Translator { chart: &map.chart, galaxy: &gateway.galaxy };
        let (mut address, query) =
            match translator.service_query(service, query, self.player.is_some()) {
                Ok(checked) => checked,
                Err(error) if refusal_of(error.clone())? == Rejection::Forbidden.into() => {
                    return forbidden(
                        "a pilot reads only its own key of this service, and does not name it",
                    );
                }
                Err(_) => return Err(not_found("service", service)),
            };
        let named = gateway.galaxy.services().get(&address.service);
        if named.is_some_and(|it| it.settings.keyed_by == Some(KeyedBy::Player)) {
            let player = match self.player_id().or(parse_player_id(&address.key)) {
                Some(player) => player,
                None => {
                    gateway
                        .registration(&address.key)
                        .await?
                        .ok_or_else(|| not_found("player", &address.key))?
                        .player
                }
            };
            address.key = player.to_string().into();
        }
        let reader = self.player.as_ref().map(|account| {
            account.read(|own| {
                Pilot::new(account.id, own.name.clone(), map.faction_name(own.faction).into(), None)
            })
        });
        Ok((address.actor(), ActorQuery::Service { address, reader, query }))
    }

    pub(super) async fn service_view(
        &self,
        service: &str,
        query: &Value,
    ) -> Result<wire::ServiceView> {
        let (actor, query) = self.service_query(service, query).await?;
        self.allowance.charge(VIEW_COST);
        let (tick, view) = self.gateway.shard_client.ask_expecting_answer(actor, query).await?;
        Ok(wire::PlainServiceView { tick: tick.0, data: shown(view, self)? }.build())
    }
}

/// Returns what a view shows. The cause of a failure may quote the service's state, so a pilot is
/// not told it.
pub(crate) fn shown(view: ServiceView, reader: &Principal) -> Result<Value> {
    match view {
        ServiceView::Shown(data) => Ok(data.value()),
        ServiceView::Refused(reason) => forbidden(&reason),
        ServiceView::Failed(cause) => {
            reader.allowance.charge(SERVICE_FAILURE_COST);
            let why = if reader.player.is_some() { "the service has failed" } else { &cause };
            Err(problem(Code::ServiceFailed, why))
        }
    }
}
