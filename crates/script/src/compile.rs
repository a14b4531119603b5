//! Reads a script, and finds all the mistakes in it that can be found without running a handler.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::codec;
use orrery_model::ConfigError;
use orrery_model::service::Interface;
use rhai::{
    AST, ASTFlags, ASTNode, Dynamic, Engine, Expr, FnAccess, Map, Module, ParseError, Position,
    Scope, Stmt,
};
use serde::Deserialize;
use serde_json::Value;

use crate::data::check_plain;
use crate::run::describe;
use crate::shape::{Calls, Shape};
use crate::{api, interpreter};

/// The interpreter handles these itself, so its list of functions lacks them.
const KEYWORD_FUNCTIONS: [&str; 7] =
    ["print", "debug", "type_of", "Fn", "call", "is_def_var", "is_def_fn"];

/// The handlers whose names have no second part.
const PLAIN_HANDLERS: [&str; 5] = ["start", "timer", "reply", "upgrade", "view"];

/// What one handler may use.
#[derive(Clone, Copy)]
pub struct ScriptLimits {
    pub operations: u64,
    pub state_bytes: usize,
}

/// What a script's handlers can be named after.
pub struct HandlerKinds<'a> {
    pub events: &'a [&'a str],
    pub commands: &'a [&'a str],
}

/// A mistake in a script.
#[derive(Debug)]
pub struct ScriptError {
    pub line: usize,
    pub problem: String,
    pub fix: String,
}

impl ScriptError {
    fn at(position: Position, problem: impl ToString, fix: impl ToString) -> ScriptError {
        let line = position.line().unwrap_or(1);
        ScriptError { line, problem: problem.to_string(), fix: fix.to_string() }
    }
}

impl From<ParseError> for ScriptError {
    fn from(ParseError(error, position): ParseError) -> ScriptError {
        let fix = match *error {
            rhai::ParseErrorType::VariableUndefined(_) => {
                "declare it first. A function sees only its parameters, `this` and the constants"
            }
            _ => "correct the script there, or just before",
        };
        ScriptError::at(position, error, fix)
    }
}

/// A script that has been checked, and is ready to run.
pub struct Script {
    /// The name of the script's file, by which failures are reported.
    pub(crate) file: String,
    pub(crate) limits: ScriptLimits,
    pub(crate) engine: Engine,
    pub(crate) functions: AST,
    pub(crate) handlers: BTreeSet<String>,
    pub(crate) interface: Interface,
    pub(crate) declared: Declarations,
}

/// What a script's constants say about its service.
pub(crate) struct Declarations {
    pub version: u32,
    pub initial: Map,
    pub initial_bytes: Vec<u8>,
    pub pilot_calls: Calls,
    pub backend_calls: Calls,
    pub answer: Option<Shape>,
    pub query: Option<Shape>,
    pub view: Option<Shape>,
}

/// A script's constants, each with where it is declared.
struct Constants(BTreeMap<String, (Position, Dynamic)>);

impl Script {
    /// `settings` becomes the script's constant `SETTINGS`.
    pub fn compile(
        file: &str,
        source: &str,
        settings: &Value,
        limits: ScriptLimits,
        handler_kinds: &HandlerKinds,
    ) -> Result<Script, ScriptError> {
        interpreter::with_stack(limits, || {
            let mut engine = interpreter::for_source(source, limits);
            let mut scope = Scope::new();
            scope.push_constant_dynamic(
                "SETTINGS",
                Dynamic::deserialize(settings).unwrap_or_default(),
            );
            let whole = engine.compile(source)?;
            let called = check_function_names(&whole, &engine)?;
            let constants = Constants::evaluate(&whole, &engine, &mut scope)?;
            // Now that the constants are known, any other name that is not declared is a mistake.
            engine.set_strict_variables(true);
            let functions = engine.compile_with_scope(&scope, source)?.clone_functions_only();
            let mut globals = Module::new();
            for (name, _, value) in scope.iter() {
                globals.set_var(name, value.into_read_only());
            }
            engine.register_global_module(globals.into());
            let mut script = Script {
                file: file.into(),
                limits,
                engine,
                functions,
                handlers: BTreeSet::new(),
                interface: Interface::default(),
                declared: constants.declarations()?,
            };
            script.find_handlers(handler_kinds, &called)?;
            script.check_calls_are_handled(&constants)?;
            if script.declared.version != 1 && !script.handlers.contains("upgrade") {
                let problem =
                    "`VERSION` is not 1, but nothing upgrades the states of other versions";
                return Err(ScriptError::at(
                    constants.0["VERSION"].0,
                    problem,
                    "add `fn upgrade(version)`",
                ));
            }
            Ok(script)
        })
    }

    /// Refuses a `start` handler that would never run.
    pub fn check_start(&self, is_keyed: bool) -> Result<(), ScriptError> {
        let mut functions = self.functions.iter_fn_def();
        match functions.find(|it| it.name == "start" && it.access == FnAccess::Public) {
            Some(start) if is_keyed => Err(ScriptError::at(
                start.body.start_position(),
                "`start` never runs in a service with keys",
                "give each key its first values in `STATE`, or remove `keyed_by`",
            )),
            _ => Ok(()),
        }
    }

    /// Sorts out the functions whose names make them handlers, and checks their parameters.
    fn find_handlers(
        &mut self,
        handler_kinds: &HandlerKinds,
        called: &BTreeSet<String>,
    ) -> Result<(), ScriptError> {
        let declared = &self.declared;
        let public = self.functions.iter_fn_def().filter(|it| it.access == FnAccess::Public);
        let mut functions = Vec::from_iter(public);
        functions.sort_by_key(|function| function.body.start_position());
        for function in functions {
            let name = function.name.as_str();
            let position = function.body.start_position();
            let among = |what: &str, given: &str, known: Vec<&str>| {
                let problem =
                    format!("`{name}` would handle the {what} `{given}`, which is unknown");
                let fix = ConfigError::suggest(given, known.iter().copied());
                let fix = format!("{fix} (or make it a `private fn`, if it is no handler)");
                known
                    .contains(&given)
                    .then_some(())
                    .ok_or_else(|| ScriptError::at(position, problem, fix))
            };
            let parameters: &[&str] = match name.split_once('_') {
                Some(("pilot", call)) => {
                    among("call of PILOT_CALLS", call, declared.pilot_calls.names())?;
                    &["pilot", "fields"]
                }
                Some(("backend", call)) => {
                    among("call of BACKEND_CALLS", call, declared.backend_calls.names())?;
                    &["caller", "fields"]
                }
                Some(("on", kind)) => {
                    among("event", kind, handler_kinds.events.to_vec())?;
                    self.interface.hears.push(kind.into());
                    &["event"]
                }
                Some(("review", kind)) => {
                    among("command", kind, handler_kinds.commands.to_vec())?;
                    self.interface.reviews.push(kind.into());
                    &["pilot", "command"]
                }
                _ => match name {
                    "start" => &[],
                    "timer" => &["name", "data"],
                    "reply" => &["tag", "reply"],
                    "upgrade" => &["version"],
                    "view" if declared.query.is_some() => &["reader", "query"],
                    "view" => &["reader"],
                    _ => match ConfigError::nearest(name, PLAIN_HANDLERS.into_iter()) {
                        Some(meant) if !called.contains(name) => {
                            let problem = format!("`{name}` is no handler, and nothing calls it");
                            let fix = format!("did you mean `{meant}`?");
                            return Err(ScriptError::at(position, problem, fix));
                        }
                        _ => continue,
                    },
                },
            };
            if function.params.len() != parameters.len() {
                let problem = format!("`{name}` has the wrong number of parameters");
                let fix = format!("write `fn {name}({})`", parameters.join(", "));
                return Err(ScriptError::at(position, problem, fix));
            }
            self.handlers.insert(name.into());
        }
        Ok(())
    }

    fn check_calls_are_handled(&self, constants: &Constants) -> Result<(), ScriptError> {
        let kinds = [
            ("PILOT_CALLS", &self.declared.pilot_calls, "pilot", "pilot"),
            ("BACKEND_CALLS", &self.declared.backend_calls, "backend", "caller"),
        ];
        for (constant, calls, prefix, caller) in kinds {
            let is_unhandled = |call: &&str| !self.handlers.contains(&format!("{prefix}_{call}"));
            if let Some(call) = calls.names().into_iter().find(is_unhandled) {
                let problem = format!("the call `{call}` has no handler");
                let fix = format!("add `fn {prefix}_{call}({caller}, fields)`");
                return Err(ScriptError::at(constants.0[constant].0, problem, fix));
            }
        }
        Ok(())
    }
}

impl Calls {
    fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }
}

/// Refuses a call of a function that does not exist, or that takes another number of arguments.
/// Rhai itself would notice that only on reaching the call. Returns the names that are called.
fn check_function_names(script: &AST, engine: &Engine) -> Result<BTreeSet<String>, ScriptError> {
    let built_in = engine.collect_fn_metadata(
        None,
        |it| Some((it.metadata.name.to_string(), it.metadata.num_params)),
        true,
    );
    let mut known = BTreeMap::<String, BTreeSet<usize>>::new();
    for (name, count) in built_in.into_iter().filter(|(name, _)| !api::BANNED.contains(&&**name)) {
        known.entry(name).or_default().insert(count);
    }
    let own = BTreeSet::from_iter(script.iter_functions().map(|it| (it.name, it.params.len())));
    for &(name, count) in &own {
        known.entry(name.into()).or_default().insert(count);
    }
    let mut mistakes = Vec::new();
    let mut called = BTreeSet::new();
    script.walk(&mut |path| {
        let (call, position, is_method) = match path.last() {
            Some(ASTNode::Expr(Expr::FnCall(call, at)) | ASTNode::Stmt(Stmt::FnCall(call, at))) => {
                (call, *at, false)
            }
            Some(ASTNode::Expr(Expr::MethodCall(call, at))) => (call, *at, true),
            _ => return true,
        };
        let name = call.name.as_str();
        if call.op_token.is_some() || KEYWORD_FUNCTIONS.contains(&name) {
            return true;
        }
        called.insert(name.to_owned());
        match known.get(name) {
            None => {
                let nearest = ConfigError::nearest(name, known.keys().map(String::as_str));
                let fix = nearest.map_or("define it".into(), |it| format!("did you mean `{it}`?"));
                mistakes.push(ScriptError::at(position, format!("unknown function `{name}`"), fix));
            }
            Some(counts) if !is_method && !counts.contains(&call.args.len()) => {
                let counts = Vec::from_iter(counts.iter().map(ToString::to_string)).join(" or ");
                let problem = format!("`{name}` is given {} arguments", call.args.len());
                mistakes.push(ScriptError::at(position, problem, format!("give it {counts}")));
            }
            Some(_) => {}
        }
        true
    });
    // The functions are walked in no fixed order.
    mistakes.into_iter().min_by_key(|mistake| mistake.line).map_or(Ok(called), Err)
}

impl Constants {
    /// Runs the script's statements outside its functions, which may only declare constants.
    fn evaluate(
        script: &AST,
        engine: &Engine,
        scope: &mut Scope,
    ) -> Result<Constants, ScriptError> {
        let mut positions = BTreeMap::new();
        for statement in script.statements() {
            match statement {
                Stmt::Var(variable, flags, position) if flags.contains(ASTFlags::CONSTANT) => {
                    positions.insert(variable.0.name.to_string(), *position);
                }
                Stmt::Noop(_) => {}
                other => {
                    let fix = "use `const`, keep what changes in `this`, and act in a handler";
                    let problem = "outside its functions, a script can only declare constants";
                    return Err(ScriptError::at(other.position(), problem, fix));
                }
            }
        }
        if let Err(error) = engine.run_ast_with_scope(scope, script) {
            let (position, cause) = describe(*error);
            return Err(ScriptError::at(position, cause, "correct the constant"));
        }
        let value_of = |name: &str| scope.get(name).cloned().unwrap_or_default();
        let constants =
            positions.into_iter().map(|(name, at)| (name.clone(), (at, value_of(&name))));
        Ok(Constants(constants.collect()))
    }

    /// Reads the constant of this name, if the script has it. `parse` gives a problem and its fix.
    fn read<T>(
        &self,
        name: &str,
        parse: impl FnOnce(&Dynamic) -> Result<T, (String, String)>,
    ) -> Result<Option<T>, ScriptError> {
        let Some((position, value)) = self.0.get(name) else { return Ok(None) };
        let is_plain = check_plain(value).map_err(|why| (why, "use plain data".to_owned()));
        is_plain.and_then(|()| parse(value)).map(Some).map_err(|(problem, fix)| {
            ScriptError::at(*position, format!("in `{name}`, {problem}"), fix)
        })
    }

    fn declarations(&self) -> Result<Declarations, ScriptError> {
        let wrong = |fix: &str| ("the value has the wrong type".to_owned(), fix.to_owned());
        let version = self.read("VERSION", |it| {
            let number = it.as_int().ok().and_then(|number| u32::try_from(number).ok());
            number.ok_or_else(|| wrong("give a whole number, such as 2"))
        })?;
        let initial = self.read("STATE", |it| {
            // Reading it back from its bytes makes a copy that is not constant.
            codec::from_saved::<Dynamic>(&codec::to_saved(it))
                .ok()
                .and_then(Dynamic::try_cast::<Map>)
                .ok_or_else(|| wrong("give a map, such as #{ kills: 0 }"))
        })?;
        let initial = initial.unwrap_or_default();
        Ok(Declarations {
            version: version.unwrap_or(1),
            initial_bytes: codec::to_saved(&Dynamic::from_map(initial.clone())),
            initial,
            pilot_calls: self.read("PILOT_CALLS", Calls::parse)?.unwrap_or_default(),
            backend_calls: self.read("BACKEND_CALLS", Calls::parse)?.unwrap_or_default(),
            answer: self.read("ANSWER", Shape::parse)?,
            query: self.read("QUERY", Shape::parse)?,
            view: self.read("VIEW", Shape::parse)?,
        })
    }
}
