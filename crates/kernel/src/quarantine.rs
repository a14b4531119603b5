//! An actor that panicked takes no more turns, and what comes for it is held.

use serde::{Deserialize, Serialize};

use crate::{Id, Protocol, Received, Tick};

/// The record of an actor's panic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("actor {actor} panicked at tick {tick}: {message}")]
pub struct Panicked {
    pub actor: Id,
    pub tick: Tick,
    pub message: String,
    /// The index, in its inbox, of the last item that the actor had taken.
    pub item: usize,
}

pub fn panic_message(payload: &(dyn std::any::Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

/// The state of an actor that has panicked, and takes no turns until it is released.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Quarantine<P: Protocol> {
    pub case: Panicked,
    /// The inbox of the turn that panicked, followed by all that has come for the actor since.
    pub held: Vec<Received<P>>,
    /// Whether the actor has been released. This is only ever true within a tick, so it is not
    /// saved.
    #[serde(skip)]
    pub(crate) released: bool,
}
