//! How the engine runs a service, whichever language that is written in.
//!
//! Between handlers a state exists only as its saved bytes. So a handler is undone by dropping what
//! it has made, and nothing that is not saved can outlive a handler and differ after a recovery.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use orrery_kernel::codec;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Caller, Pilot, Reply, Service, ServiceContext, ServiceError, Transaction};
use crate::extension::{DuplicateId, register};
use crate::{Chart, Json, Name};

/// One key's state, as MessagePack with named fields.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedState {
    pub version: u32,
    #[serde(with = "serde_bytes")]
    pub bytes: Box<[u8]>,
}

impl SavedState {
    /// Returns `None` for a state that JSON cannot hold.
    pub fn to_json(&self) -> Option<Value> {
        codec::saved_as(&self.bytes, serde_json::value::Serializer)
    }
}

/// Which handler to run, and with what.
#[derive(Clone, Copy)]
pub enum Invocation<'a> {
    Start,
    Call { caller: &'a Caller, data: &'a Json },
    Review { pilot: &'a Pilot, kind: &'a str, command: &'a Json },
    Event { kind: &'a str, event: &'a Json },
    Timer { name: &'a str, data: &'a Json },
    Reply { tag: &'a Json, reply: &'a Reply },
}

/// Names the handler, for the report of a failure.
impl fmt::Display for Invocation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Invocation::Start => write!(f, "start"),
            Invocation::Call { data, .. } => match data.value()["type"].as_str() {
                Some(kind) => write!(f, "call {kind}"),
                None => write!(f, "call"),
            },
            Invocation::Review { kind, .. } => write!(f, "review {kind}"),
            Invocation::Event { kind, .. } => write!(f, "event {kind}"),
            Invocation::Timer { name, .. } => write!(f, "timer {name}"),
            Invocation::Reply { .. } => write!(f, "reply"),
        }
    }
}

/// What a handler that has succeeded leaves.
pub struct Handled {
    /// The new state, or `None` if that is the state which every key begins with.
    pub state: Option<SavedState>,
    pub answer: Json,
}

/// What a service wants to be told.
#[derive(Clone, Default)]
pub struct Interface {
    /// The kinds of event.
    pub hears: Vec<Name>,
    /// The types of command.
    pub reviews: Vec<Name>,
}

/// A service's code, without its types.
pub trait ServiceCode: Send + Sync {
    fn interface(&self) -> Interface;

    /// The schemas of `pilot_call`, `backend_call`, `answer`, `query` and `view`, in that order.
    fn schemas(&self, generator: &mut SchemaGenerator) -> [Schema; 5];

    /// Says what is wrong with a call, if the service has no such call for this kind of caller.
    fn check_call(&self, call: &Value, is_from_pilot: bool) -> Result<(), String>;

    fn check_query(&self, query: &Value) -> Result<(), String>;

    /// Reads a stored state as a handler would, and upgrades it if it is of another version.
    fn check_state(
        &self,
        state: &SavedState,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
    ) -> Result<(), ServiceError>;

    /// Runs a handler. The second result is the operations that an interpreter has counted.
    fn run(
        &self,
        state: Option<&SavedState>,
        invocation: Invocation,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
    ) -> (Result<Handled, ServiceError>, u64);

    fn view(
        &self,
        state: Option<&SavedState>,
        reader: Option<&Pilot>,
        query: &Json,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
    ) -> Result<Json, ServiceError>;
}

/// The code of a service in Rust.
struct Compiled<S> {
    /// The state that every key begins with.
    initial: Vec<u8>,
    service: PhantomData<fn() -> S>,
}

fn parse<T: DeserializeOwned>(json: &Json) -> Result<T, ServiceError> {
    json.parse().map_err(ServiceError::fault)
}

fn check<T: DeserializeOwned>(value: &Value) -> Result<(), String> {
    T::deserialize(value).map(drop).map_err(|error| error.to_string())
}

fn encode(value: impl Serialize) -> Result<Json, ServiceError> {
    Json::try_of(&value).map_err(ServiceError::fault)
}

impl<S: Service> Compiled<S> {
    fn load(state: Option<&SavedState>) -> Result<S, ServiceError> {
        match state {
            None => Ok(S::default()),
            Some(state) if state.version != S::VERSION => S::upgrade(state.version, &state.bytes),
            Some(state) => codec::from_saved(&state.bytes)
                .map_err(|error| ServiceError::fault(format!("it cannot read its state: {error}"))),
        }
    }

    fn handle(
        &self,
        state: Option<&SavedState>,
        invocation: Invocation,
        context: &mut ServiceContext,
    ) -> Result<Handled, ServiceError> {
        let mut service = Self::load(state)?;
        let no_answer = |()| Json::default();
        let answer = match invocation {
            Invocation::Start => service.start(context).map(no_answer),
            Invocation::Call { caller: Caller::Pilot(pilot), data } => {
                service.pilot_call(pilot, parse(data)?, context).and_then(encode)
            }
            Invocation::Call { caller, data } => {
                service.backend_call(caller, parse(data)?, context).and_then(encode)
            }
            Invocation::Review { pilot, command, .. } => {
                service.review(pilot, &command.value(), context).map(no_answer)
            }
            Invocation::Event { event, .. } => {
                service.event(&event.value(), context).map(no_answer)
            }
            Invocation::Timer { name, data } => {
                service.timer(name, &data.value(), context).map(no_answer)
            }
            Invocation::Reply { tag, reply } => {
                service.reply(&tag.value(), reply, context).map(no_answer)
            }
        }?;
        let bytes = codec::to_saved(&service);
        let state = (bytes != self.initial)
            .then(|| SavedState { version: S::VERSION, bytes: bytes.into() });
        Ok(Handled { state, answer })
    }
}

impl<S: Service> ServiceCode for Compiled<S> {
    fn interface(&self) -> Interface {
        let names = |list: &[&str]| list.iter().map(|&name| name.into()).collect();
        Interface { hears: names(S::HEARS), reviews: names(S::REVIEWS) }
    }

    fn schemas(&self, generator: &mut SchemaGenerator) -> [Schema; 5] {
        [
            S::PilotCall::json_schema(generator),
            S::BackendCall::json_schema(generator),
            S::Answer::json_schema(generator),
            S::Query::json_schema(generator),
            S::View::json_schema(generator),
        ]
    }

    fn check_call(&self, call: &Value, is_from_pilot: bool) -> Result<(), String> {
        if is_from_pilot { check::<S::PilotCall>(call) } else { check::<S::BackendCall>(call) }
    }

    fn check_query(&self, query: &Value) -> Result<(), String> {
        check::<S::Query>(query)
    }

    fn check_state(
        &self,
        state: &SavedState,
        _: &RefCell<Transaction>,
        _: &Chart,
    ) -> Result<(), ServiceError> {
        Self::load(Some(state)).map(drop)
    }

    fn run(
        &self,
        state: Option<&SavedState>,
        invocation: Invocation,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
    ) -> (Result<Handled, ServiceError>, u64) {
        (
            self.handle(
                state,
                invocation,
                &mut ServiceContext::new(&mut transaction.borrow_mut(), chart),
            ),
            0,
        )
    }

    fn view(
        &self,
        state: Option<&SavedState>,
        reader: Option<&Pilot>,
        query: &Json,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
    ) -> Result<Json, ServiceError> {
        let transaction = &mut transaction.borrow_mut();
        let context = ServiceContext::new(transaction, chart);
        Self::load(state)?.view(reader, parse(query)?, &context).and_then(encode)
    }
}

/// The services in Rust that scenarios can name. None is built in.
#[derive(Clone, Default)]
pub struct Services(BTreeMap<&'static str, Arc<dyn ServiceCode>>);

impl Services {
    pub fn add<S: Service>(&mut self) -> Result<(), DuplicateId> {
        let code = Compiled::<S> { initial: codec::to_saved(&S::default()), service: PhantomData };
        register(&mut self.0, "services", S::ID, Arc::new(code))
    }

    pub fn get(&self, id: &str) -> Option<Arc<dyn ServiceCode>> {
        self.0.get(id).cloned()
    }

    /// The services' ids, sorted.
    pub fn ids(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

impl fmt::Debug for Services {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ids()).finish()
    }
}
