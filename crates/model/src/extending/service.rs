//! A game's own rules, as actors with a state of their own.

mod code;
mod context;
mod escrow;
mod facts;
mod transaction;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use code::{Handled, Interface, Invocation, SavedState, ServiceCode, Services};
pub use context::{Audience, Destination, Gift, MAX_DATA_BYTES, ServiceContext};
pub use escrow::{Escrow, ParcelId};
pub use facts::{Caller, Pilot, PilotShip, Reply, StationFacts, SystemFacts};
pub use transaction::{Output, Request, Transaction};

use crate::Name;

/// A game's own logic, such as an auction house. The value is the state of one key, and is saved
/// with the world.
///
/// Each method that takes `&mut self` is a **handler**. A handler either succeeds, or has no effect
/// at all: if it returns an error or panics, its changes to the state and all that it asked of the
/// context are undone. Like a brain, it must be deterministic.
pub trait Service: Default + Serialize + DeserializeOwned + 'static {
    /// What a scenario's services give as their `code`, such as `auction.v1`.
    const ID: &'static str;
    /// The version of the saved state. Raise it when older state no longer deserializes.
    const VERSION: u32 = 1;
    /// The kinds of event that [`Self::event`] is called for, such as `destroyed`.
    const HEARS: &'static [&'static str] = &[];
    /// The types of pilots' commands that [`Self::review`] is called for, such as `undock`.
    const REVIEWS: &'static [&'static str] = &[];

    /// What pilots may call, or [`NoCall`].
    type PilotCall: DeserializeOwned + JsonSchema;
    /// What backends and other services may call, or [`NoCall`].
    type BackendCall: DeserializeOwned + JsonSchema;
    /// The data that answers a call.
    type Answer: Serialize + JsonSchema;
    /// What a reader gives to choose a view. A reader who gives nothing gives null.
    type Query: DeserializeOwned + JsonSchema;
    /// What a reader is shown.
    type View: Serialize + JsonSchema;

    /// Handles a pilot's call.
    fn pilot_call(
        &mut self,
        _pilot: &Pilot,
        _call: Self::PilotCall,
        _context: &mut ServiceContext,
    ) -> Result<Self::Answer, ServiceError> {
        Err(ServiceError::fault("the service does not implement `pilot_call`"))
    }

    /// Handles the call of a backend, of the timeline, or of another service.
    fn backend_call(
        &mut self,
        _caller: &Caller,
        _call: Self::BackendCall,
        _context: &mut ServiceContext,
    ) -> Result<Self::Answer, ServiceError> {
        Err(ServiceError::fault("the service does not implement `backend_call`"))
    }

    /// Says what a reader may see. The reader is `None` for a backend or an observer. By default
    /// nobody sees anything.
    fn view(
        &self,
        _reader: Option<&Pilot>,
        _query: Self::Query,
        _context: &ServiceContext,
    ) -> Result<Self::View, ServiceError> {
        Err(ServiceError::refuse("no_view"))
    }

    /// Runs once, when a world first has the service. A service with keys is never started.
    fn start(&mut self, _context: &mut ServiceContext) -> Result<(), ServiceError> {
        Ok(())
    }

    /// Decides whether a pilot may give a command, which is given as the pilot sent it.
    fn review(
        &mut self,
        _pilot: &Pilot,
        _command: &Value,
        _context: &mut ServiceContext,
    ) -> Result<(), ServiceError> {
        Ok(())
    }

    /// Hears an event, which is given as the event log has it.
    fn event(&mut self, _event: &Value, _context: &mut ServiceContext) -> Result<(), ServiceError> {
        Ok(())
    }

    /// Runs when a timer is due, with the name and the data that it was set with.
    fn timer(
        &mut self,
        _name: &str,
        _data: &Value,
        _context: &mut ServiceContext,
    ) -> Result<(), ServiceError> {
        Ok(())
    }

    /// Hears what came of a command, a query or a call that was given a tag.
    fn reply(
        &mut self,
        _tag: &Value,
        _reply: &Reply,
        _context: &mut ServiceContext,
    ) -> Result<(), ServiceError> {
        Ok(())
    }

    /// Reads state that another version saved, as MessagePack with named fields. By default it is
    /// read as this version's. If this fails, so does the handler, and the old state is kept.
    fn upgrade(_version: u32, state: &[u8]) -> Result<Self, ServiceError> {
        orrery_kernel::codec::from_saved(state).map_err(ServiceError::fault)
    }
}

/// The calls of a service that takes none from some kind of caller.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type")]
pub enum NoCall {}

/// Why a handler has no effect.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ServiceError {
    /// The service refuses, and the caller is told this reason.
    #[error("{0}")]
    Refused(Name),
    /// The service has gone wrong. The cause is reported, and the caller is not told it.
    #[error("{0}")]
    Fault(Name),
}

impl ServiceError {
    /// Refuses with a reason of the game's own, such as `bid_too_low`. It is cut to 200 characters.
    pub fn refuse(reason: impl ToString) -> ServiceError {
        ServiceError::Refused(cut(reason, 200))
    }

    /// Fails for a cause that the game's makers should hear of. It is cut to 500 characters.
    pub fn fault(cause: impl ToString) -> ServiceError {
        ServiceError::Fault(cut(cause, 500))
    }
}

fn cut(text: impl ToString, max_characters: usize) -> Name {
    String::from_iter(text.to_string().chars().take(max_characters)).into()
}
