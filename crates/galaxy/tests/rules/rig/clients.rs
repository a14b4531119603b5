//! Commands and views in JSON, as clients give and read them.

use orrery_galaxy::Actor;
use orrery_kernel::{Id, codec};
use orrery_model::service::{Pilot, Reply};
use orrery_model::sight::{ActorQuery, ServiceView};
use orrery_model::{AdminCommand, Json, PlayerCommand, ServiceAddress};
use serde_json::{Value, json};

use super::Rig;

/// The settings of one service, whose script is `source`.
pub fn script(name: &str, more: &str, source: &str) -> String {
    format!("[services.{name}]\n{more}\nsource = \'\'\'\n{source}\'\'\'")
}

pub fn call(service: &str, call: Value) -> Value {
    json!({"type": "call", "service": service, "call": call})
}

pub fn call_giving(service: &str, call: Value, give: Value) -> Value {
    json!({"type": "call", "service": service, "call": call, "give": give})
}

pub trait Outcome {
    /// The id of what the command made, or else its data. The command must have been accepted.
    fn must(self) -> Value;
    /// The reason for which the command was refused.
    fn refusal(self) -> String;
}

impl Outcome for Reply {
    #[track_caller]
    fn must(self) -> Value {
        assert_eq!(self.reason, None);
        self.id.map_or(self.data, Value::from)
    }

    #[track_caller]
    fn refusal(self) -> String {
        self.reason.expect("the command is refused")
    }
}

impl Rig {
    /// Sends a backend's command, which needs no `key`, and waits for its result.
    pub fn as_backend(&mut self, command: Value) -> Reply {
        Reply::of(&self.admin(AdminCommand::Text(Json::of(&command))))
    }

    /// Sends a pilot's command, and waits for its result.
    pub fn as_pilot(&mut self, player: Id, command: Value) -> Reply {
        Reply::of(&self.command(player, PlayerCommand::Text(Json::of(&command), None)))
    }

    pub fn view(&mut self, address: &str, reader: Option<Id>) -> ServiceView {
        let address = ServiceAddress::parse(address);
        let reader = reader.map(|id| Pilot::new(id, "reader".into(), "Azure".into(), None));
        self.ask(address.actor(), ActorQuery::Service { address, reader, query: Json::default() })
    }

    /// The state of a service's key, which is null while the key is blank.
    pub fn state(&mut self, address: &str) -> Value {
        let address = ServiceAddress::parse(address);
        match self.lockstep.sole_worker().peek(address.actor()) {
            Some(Actor::Service(host)) => {
                host.key(&address).map_or(Value::Null, |key| key.state_as_json())
            }
            _ => Value::Null,
        }
    }

    /// The cause of each failure of a service so far, after its name and its handler.
    pub fn failures(&self) -> Vec<String> {
        let lines = self.events("service_failed", &["service", "handler", "cause"]);
        lines.iter().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect()
    }

    pub fn saved_bytes(&mut self) -> usize {
        codec::to_saved(&self.lockstep.save()).len()
    }
}
