//! Stand-ins, in the JSON Schema, for types of the simulation, on which this crate does not depend.
//!
//! The gateway replaces the definitions of these names with the real ones.

use schemars::JsonSchema;

#[derive(JsonSchema)]
pub(super) struct Event {}

#[derive(JsonSchema)]
pub(super) struct Reason {}
