//! Services that are written in Rhai.
//!
//! # Invariant
//!
//! A handler's result is a function of its script, its state and its arguments, on any processor.
//! A script can reach nothing but the context of the handler that is running: no file, clock,
//! socket or thread.
//!
//! The tests `a_script_reaches_nothing_outside` and `mathematics_is_that_of_libm` guard this.

mod api;
mod compile;
mod data;
mod interpreter;
mod mathematics;
mod run;
mod shape;

pub use compile::{HandlerKinds, Script, ScriptError, ScriptLimits};
