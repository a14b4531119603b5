//! Runs a script's handlers.

use std::cell::RefCell;

use orrery_kernel::codec;
use orrery_model::service::{
    Caller, Handled, Interface, Invocation, Pilot, SavedState, ServiceCode, ServiceError,
    Transaction,
};
use orrery_model::{Chart, Json};
use rhai::{CallFnOptions, Dynamic, EvalAltResult, INT, Map, Position, Scope};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::Script;
use crate::api::{CHART, STOPPED, TRANSACTION};
use crate::data::{check_plain, from_json, from_own};
use crate::interpreter::{OPERATIONS, with_stack};
use crate::shape::Shape;

/// Finds where an error began, and what it is.
pub(crate) fn describe(error: EvalAltResult) -> (Position, ServiceError) {
    let position = error.position();
    let cause = match error {
        EvalAltResult::ErrorInFunctionCall(_, _, inner, _) => {
            let (inner_position, cause) = describe(*inner);
            return (inner_position.or_else(position), cause);
        }
        EvalAltResult::ErrorFunctionNotFound(signature, _) => {
            let signature = signature.replace("&str | ImmutableString | String", "string");
            ServiceError::fault(format!(
                "no function takes these types: {signature}. A field that is missing reads as (), \
                 and credits must be integers"
            ))
        }
        EvalAltResult::ErrorRuntime(token, _) if token.is::<ServiceError>() => token.cast(),
        EvalAltResult::ErrorTooManyOperations(_) => {
            ServiceError::fault("it has used up its budget of operations")
        }
        EvalAltResult::ErrorDataTooLarge(what, _) => {
            ServiceError::fault(format!("a value is past its limit: {}", what.to_lowercase()))
        }
        EvalAltResult::ErrorUnboundThis(_) => {
            ServiceError::fault("`this` is not set. Call the function as `this.name(...)`")
        }
        mut other => ServiceError::fault(other.clear_position()),
    };
    (position, cause)
}

impl Script {
    /// Gives the script's functions their context while `work` runs.
    fn with_context<T>(
        &self,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
        work: impl FnOnce() -> T,
    ) -> T {
        with_stack(self.limits, || CHART.set(chart, || TRANSACTION.set(transaction, work)))
    }

    /// Calls a handler with the state as `this`, and adds its operations to `operations`.
    fn call(
        &self,
        handler: &str,
        state: &mut Dynamic,
        arguments: Vec<Dynamic>,
        operations: &mut u64,
    ) -> Result<Dynamic, ServiceError> {
        if !self.handlers.contains(handler) {
            return Err(ServiceError::fault(format!("{} has no `fn {handler}`", self.file)));
        }
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(state);
        let scope = &mut Scope::new();
        OPERATIONS.set(0);
        STOPPED.take();
        let result =
            self.engine.call_fn_with_options(options, scope, &self.functions, handler, arguments);
        *operations += OPERATIONS.get();
        let result = match (result.map_err(|error| describe(*error)), STOPPED.take()) {
            (Err((position, cause)), Some(stop)) if cause == stop => Err((position, cause)),
            // The script has caught what should have ended it.
            (_, Some(stop)) => Err((Position::NONE, stop)),
            (result, None) => result,
        };
        result.map_err(|error| match error {
            (position, ServiceError::Fault(cause)) => match position.line() {
                Some(line) => ServiceError::fault(format!("{}:{line}: {cause}", self.file)),
                None => ServiceError::fault(format!("{}: {cause}", self.file)),
            },
            (_, refusal) => refusal,
        })
    }

    /// Decodes a state. A field of `STATE` that it lacks is added, so that most new versions need
    /// no `upgrade`.
    fn load(
        &self,
        saved: Option<&SavedState>,
        operations: &mut u64,
    ) -> Result<Dynamic, ServiceError> {
        let Some(saved) = saved else { return Ok(self.declared.initial.clone().into()) };
        let decoded = codec::from_saved::<Dynamic>(&saved.bytes).ok().and_then(Dynamic::try_cast);
        let mut fields: Map =
            decoded.ok_or_else(|| ServiceError::fault("its state is not a map"))?;
        for (name, value) in &self.declared.initial {
            fields.entry(name.clone()).or_insert_with(|| value.clone());
        }
        let mut state = Dynamic::from(fields);
        if saved.version != self.declared.version {
            _ = self.call(
                "upgrade",
                &mut state,
                vec![INT::from(saved.version).into()],
                operations,
            )?;
        }
        Ok(state)
    }

    fn save(&self, state: &Dynamic) -> Result<Option<SavedState>, ServiceError> {
        let is_map = if state.is_map() { Ok(()) } else { Err("it is not a map".to_owned()) };
        is_map.and_then(|()| check_plain(state)).map_err(|why| {
            ServiceError::fault(format!("{}: `this` cannot be saved: {why}", self.file))
        })?;
        let bytes = codec::to_saved(state);
        let version = self.declared.version;
        Ok((bytes != self.declared.initial_bytes)
            .then(|| SavedState { version, bytes: bytes.into() }))
    }

    /// Encodes an answer or a view, which must have the shape that the script declares for it.
    fn encode(
        &self,
        what: &str,
        value: &Dynamic,
        shape: Option<&Shape>,
    ) -> Result<Json, ServiceError> {
        let fault = |why| ServiceError::fault(format!("{}: its {what} is wrong: {why}", self.file));
        check_plain(value).map_err(fault)?;
        let json = Json::try_of(value).map_err(|error| fault(error.to_string()))?;
        if let Some(shape) = shape.filter(|_| !value.is_unit()) {
            _ = shape.read(&json.value(), what).map_err(fault)?;
        }
        Ok(json)
    }

    fn handle(
        &self,
        saved: Option<&SavedState>,
        invocation: Invocation,
        operations: &mut u64,
    ) -> Result<Handled, ServiceError> {
        let (handler, arguments) = match invocation {
            Invocation::Start if !self.handlers.contains("start") => {
                return Ok(Handled { state: saved.cloned(), answer: Json::default() });
            }
            Invocation::Start => ("start".into(), Vec::new()),
            Invocation::Call { caller, data } => {
                let declared = &self.declared;
                let (prefix, calls, caller) = match caller {
                    Caller::Pilot(pilot) => ("pilot", &declared.pilot_calls, from_own(pilot)),
                    Caller::Service(address) => {
                        ("backend", &declared.backend_calls, (&**address).into())
                    }
                    _ => ("backend", &declared.backend_calls, "backend".into()),
                };
                let data = data.value();
                let (name, fields) = calls.read(&data).map_err(ServiceError::fault)?;
                (format!("{prefix}_{name}"), vec![caller, fields])
            }
            Invocation::Review { pilot, kind, command } => {
                (format!("review_{kind}"), vec![from_own(pilot), from_json(command)])
            }
            Invocation::Event { kind, event } => (format!("on_{kind}"), vec![from_json(event)]),
            Invocation::Timer { name, data } => {
                ("timer".into(), vec![name.into(), from_json(data)])
            }
            Invocation::Reply { tag, reply } => {
                ("reply".into(), vec![from_json(tag), from_own(reply)])
            }
        };
        let mut state = self.load(saved, operations)?;
        let returned = self.call(&handler, &mut state, arguments, operations)?;
        let answer = match invocation {
            Invocation::Call { .. } => {
                self.encode("answer", &returned, self.declared.answer.as_ref())?
            }
            _ => Json::default(),
        };
        Ok(Handled { state: self.save(&state)?, answer })
    }

    fn read_query(&self, query: &Value) -> Result<Option<Dynamic>, String> {
        match &self.declared.query {
            // A reader who gives nothing asks with no fields.
            Some(shape @ Shape::Record(_)) if query.is_null() => {
                shape.read(&json!({}), "query").map(Some)
            }
            Some(shape) => shape.read(query, "query").map(Some),
            None if query.is_null() => Ok(None),
            None => Err("the service takes no query".into()),
        }
    }
}

impl ServiceCode for Script {
    fn interface(&self) -> Interface {
        self.interface.clone()
    }

    fn schemas(&self, _: &mut SchemaGenerator) -> [Schema; 5] {
        let declared = &self.declared;
        let or_nothing = |shape: &Option<Shape>| {
            shape.clone().map_or(Shape::Any, |it| Shape::Optional(Box::new(it))).json_schema()
        };
        let schemas = [
            declared.pilot_calls.json_schema(),
            declared.backend_calls.json_schema(),
            or_nothing(&declared.answer),
            declared.query.as_ref().map_or(json!({"type": "null"}), Shape::json_schema),
            or_nothing(&declared.view),
        ];
        schemas.map(|schema| schema.try_into().expect("each is an object"))
    }

    fn check_call(&self, call: &Value, is_from_pilot: bool) -> Result<(), String> {
        let declared = &self.declared;
        let calls = if is_from_pilot { &declared.pilot_calls } else { &declared.backend_calls };
        calls.read(call).map(drop)
    }

    fn check_query(&self, query: &Value) -> Result<(), String> {
        self.read_query(query).map(drop)
    }

    fn check_state(
        &self,
        state: &SavedState,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
    ) -> Result<(), ServiceError> {
        self.with_context(transaction, chart, || {
            self.save(&self.load(Some(state), &mut 0)?).map(drop)
        })
    }

    fn run(
        &self,
        state: Option<&SavedState>,
        invocation: Invocation,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
    ) -> (Result<Handled, ServiceError>, u64) {
        let mut operations = 0;
        let handled = self
            .with_context(transaction, chart, || self.handle(state, invocation, &mut operations));
        (handled, operations)
    }

    fn view(
        &self,
        state: Option<&SavedState>,
        reader: Option<&Pilot>,
        query: &Json,
        transaction: &RefCell<Transaction>,
        chart: &Chart,
    ) -> Result<Json, ServiceError> {
        if !self.handlers.contains("view") {
            return Err(ServiceError::refuse("no_view"));
        }
        let mut arguments = vec![from_own(&reader)];
        arguments.extend(self.read_query(&query.value()).map_err(ServiceError::fault)?);
        self.with_context(transaction, chart, || {
            let mut state = self.load(state, &mut 0)?;
            let view = self.call("view", &mut state, arguments, &mut 0)?;
            self.encode("view", &view, self.declared.view.as_ref())
        })
    }
}
