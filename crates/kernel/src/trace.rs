//! Lets a trace follow a client's command from actor to actor.

use serde::{Deserialize, Serialize};

use crate::{Id, Tick};

/// A place in a trace. It comes with an input and travels with mail, and no rule depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceContext {
    pub trace_id: u128,
    /// The span from which the spans of the actors' work hang.
    pub span_id: u64,
}

/// Something that an actor has done for a traced command.
pub struct TraceMark {
    pub context: TraceContext,
    pub tick: Tick,
    pub actor: Id,
    pub name: &'static str,
    pub attributes: Vec<(&'static str, String)>,
}
