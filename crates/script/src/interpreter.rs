//! Sets up an interpreter: what it knows, what it refuses, and its limits.

use std::cell::Cell;
use std::sync::{Arc, LazyLock};

use rhai::packages::{Package, StandardPackage};
use rhai::{Engine, Module, OptimizationLevel};

use crate::{ScriptLimits, api, mathematics};

/// Rhai's own defaults for these depend on how it was built.
const MAX_CALL_DEPTH: usize = 32;
const MAX_EXPRESSION_DEPTH: usize = 64;
const MAX_VARIABLES: usize = 1000;
/// An entry of a list or a map is taken to need this many bytes of the budget for state.
const BYTES_AN_ENTRY: usize = 8;
const MIN_ENTRIES: usize = 4096;
const MIN_TEXT_BYTES: usize = 65_536;

/// Later modules take precedence.
static MODULES: LazyLock<[Arc<Module>; 3]> = LazyLock::new(|| {
    [StandardPackage::new().as_shared_module(), mathematics::module().into(), api::module().into()]
});

thread_local! {
    /// The operations of the script that this thread is running, or ran last.
    pub(crate) static OPERATIONS: Cell<u64> = const { Cell::new(0) };
}

/// The most entries that a value may have, with those of the values in it.
pub(crate) fn max_entries(limits: ScriptLimits) -> usize {
    (limits.state_bytes / BYTES_AN_ENTRY).max(MIN_ENTRIES)
}

/// Runs `work` with enough stack for the deepest value that a script could build, since the
/// interpreter copies, prints and drops values by recursion.
pub(crate) fn with_stack<T>(limits: ScriptLimits, work: impl FnOnce() -> T) -> T {
    const BYTES_A_LEVEL: usize = 1024;
    const FOR_CALLS: usize = 4 << 20;
    let levels = (2 * max_entries(limits)).min(limits.operations as usize);
    let needed = FOR_CALLS + levels * BYTES_A_LEVEL;
    stacker::maybe_grow(needed, 2 * needed, work)
}

pub(crate) fn for_source(source: &str, limits: ScriptLimits) -> Engine {
    let mut engine = Engine::new_raw();
    for module in MODULES.iter() {
        engine.register_global_module(module.clone());
    }
    engine
        .set_optimization_level(OptimizationLevel::None)
        // A fast operator cannot be replaced, and the fast `**` is the platform's.
        .set_fast_operators(!source.contains("**"))
        // Threads would wait for each other at the table of interned strings.
        .set_max_strings_interned(0)
        .set_max_operations(limits.operations)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        .set_max_variables(MAX_VARIABLES)
        .set_max_array_size(max_entries(limits))
        .set_max_map_size(max_entries(limits))
        .set_max_string_size(limits.state_bytes.max(MIN_TEXT_BYTES))
        // Code in a string would escape the checks, and curried values would escape the limits.
        .disable_symbol("eval")
        .disable_symbol("curry")
        .on_print(api::print)
        .on_debug(|text, _, _| api::print(text))
        .on_progress(|operations| {
            OPERATIONS.set(operations);
            None
        });
    engine
}
