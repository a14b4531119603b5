//! How a service is addressed, and what it is sent.

use std::fmt;

use orrery_kernel::{Id, TraceContext};
use serde::{Deserialize, Serialize};

use super::reserved_ids::service_actor;
use crate::service::{Caller, Pilot};
use crate::{Assets, CommandId, Json, Mail, Name, Turn};

/// Names a service and one of its keys, written `guild/red`. The key is empty for a service that
/// has one state for the whole galaxy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServiceAddress {
    pub service: Name,
    pub key: Name,
}

impl ServiceAddress {
    pub fn parse(text: &str) -> ServiceAddress {
        let (service, key) = text.split_once('/').unwrap_or((text, ""));
        ServiceAddress { service: service.into(), key: key.into() }
    }

    pub fn actor(&self) -> Id {
        service_actor(&self.service, &self.key)
    }

    pub fn name(&self) -> Name {
        if self.key.is_empty() { self.service.clone() } else { self.to_string().into() }
    }
}

impl fmt::Display for ServiceAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.key {
            "" => write!(f, "{}", self.service),
            key => write!(f, "{}/{key}", self.service),
        }
    }
}

/// A pilot's call, before the player's actor has passed it on.
#[derive(Clone, Serialize, Deserialize)]
pub struct ServiceCall {
    /// For a service with a key for each player, the key is still empty.
    pub to: ServiceAddress,
    pub data: Json,
    /// The ship that the call is about.
    pub ship: Option<Id>,
    pub trace: Option<TraceContext>,
}

/// Mail for one key of a service.
#[derive(Clone, Serialize, Deserialize)]
pub struct ServiceMail {
    pub to: ServiceAddress,
    pub message: ServiceMessage,
    pub trace: Option<TraceContext>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum ServiceMessage {
    /// The world has been founded or upgraded.
    Start,
    /// The service settles the command. If it refuses, the assets go back to the caller, and for a
    /// pilot into the hold of `source_ship`.
    Call {
        command_id: CommandId,
        caller: Caller,
        data: Json,
        assets: Assets,
        source_ship: Option<Id>,
    },
    /// A player asks whether it may give a command, and waits for the answer.
    Review {
        number: u32,
        pilot: Pilot,
        kind: Name,
        command: Json,
    },
    Event {
        kind: Name,
        event: Json,
    },
    /// The player whose key this is has been deleted.
    Forget,
    /// Another service has refused a call, and returns what came with it.
    Refund {
        sequence: u64,
        assets: Assets,
    },
}

impl ServiceMail {
    /// Returns the addressee, and the mail that wraps this.
    pub fn post(self) -> (Id, Mail) {
        (self.to.actor(), Mail::Service(Box::new(self)))
    }

    pub fn send(self, turn: &mut Turn) {
        let (to, mail) = self.post();
        turn.send(to, mail);
    }

    pub fn assets(&self) -> Option<&Assets> {
        match &self.message {
            ServiceMessage::Call { assets, .. } | ServiceMessage::Refund { assets, .. } => {
                Some(assets)
            }
            ServiceMessage::Start
            | ServiceMessage::Forget
            | ServiceMessage::Review { .. }
            | ServiceMessage::Event { .. } => None,
        }
    }
}
