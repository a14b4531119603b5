//! The service that the benchmarks call, in Rust and in Rhai. Both do the same.

use orrery::service::{Caller, Pilot, ServiceContext, ServiceError};
use orrery::{Registry, Service};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const SCRIPT: &str = r#"
const STATE = #{ calls: 0, total: 0 };
const PILOT_CALLS = #{ add: #{ amount: "unsigned" } };
const BACKEND_CALLS = #{ add: #{ amount: "unsigned" } };
fn pilot_add(pilot, fields) { this.calls += 1; this.total += fields.amount; this.total }
fn backend_add(caller, fields) { this.calls += 1; this.total += fields.amount; this.total }
"#;

#[derive(Default, Serialize, Deserialize)]
struct Counter {
    calls: u64,
    total: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Call {
    Add { amount: u64 },
}

impl Counter {
    fn add(&mut self, Call::Add { amount }: Call) -> u64 {
        self.calls += 1;
        self.total += amount;
        self.total
    }
}

impl Service for Counter {
    const ID: &'static str = "counter.v1";
    type PilotCall = Call;
    type BackendCall = Call;
    type Answer = u64;
    type Query = ();
    type View = ();

    fn pilot_call(
        &mut self,
        _: &Pilot,
        call: Call,
        _: &mut ServiceContext,
    ) -> Result<u64, ServiceError> {
        Ok(self.add(call))
    }

    fn backend_call(
        &mut self,
        _: &Caller,
        call: Call,
        _: &mut ServiceContext,
    ) -> Result<u64, ServiceError> {
        Ok(self.add(call))
    }
}

pub fn registry() -> Registry {
    Registry::default().with_service::<Counter>().expect("the id is free")
}

/// The scenario keys of a service called `counter`, with their values.
pub fn settings(language: &str, keyed_by: &str) -> [(String, String); 2] {
    let code = match language {
        "Rust" => ("services.counter.code".into(), Counter::ID.into()),
        _ => ("services.counter.source".into(), format!("'''{SCRIPT}'''")),
    };
    [code, ("services.counter.keyed_by".into(), keyed_by.into())]
}
