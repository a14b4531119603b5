//! The functions that a script calls, which are those of a Rust service's context.

use std::cell::RefCell;

use orrery_kernel::Id;
use orrery_model::Chart;
use orrery_model::service::{
    Audience, Destination, Gift, ParcelId, ServiceContext, ServiceError, Transaction,
};
use rhai::{Dynamic, EvalAltResult, INT, ImmutableString, Module, Position};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::data::{check_plain, from_own};

scoped_tls::scoped_thread_local!(pub(crate) static CHART: Chart);
scoped_tls::scoped_thread_local!(pub(crate) static TRANSACTION: RefCell<Transaction>);

/// These are in Rhai's own library, and a script must not call them.
pub(crate) const BANNED: [&str; 1] = ["sleep"];

type Outcome<T> = Result<T, Box<EvalAltResult>>;
type Text = ImmutableString;

thread_local! {
    /// The first error that should have ended the handler that is running.
    pub(crate) static STOPPED: RefCell<Option<ServiceError>> = const { RefCell::new(None) };
}

/// Ends the handler. Rhai drops the line of an error that cannot be caught, so this one can be. The
/// handler is undone all the same.
fn stop(error: ServiceError) -> Box<EvalAltResult> {
    STOPPED.with_borrow_mut(|first| _ = first.get_or_insert_with(|| error.clone()));
    EvalAltResult::ErrorRuntime(Dynamic::from(error), Position::NONE).into()
}

fn with_context<T>(
    work: impl FnOnce(&mut ServiceContext) -> Result<T, ServiceError>,
) -> Outcome<T> {
    if !TRANSACTION.is_set() {
        return Err(stop(ServiceError::fault("only a handler can call that")));
    }
    let result = CHART.with(|chart| {
        TRANSACTION.with(|it| work(&mut ServiceContext::new(&mut it.borrow_mut(), chart)))
    });
    result.map_err(stop)
}

fn read<T>(work: impl FnOnce(&ServiceContext) -> T) -> Outcome<T> {
    with_context(|context| Ok(work(context)))
}

fn plain(value: &Dynamic) -> Result<Value, ServiceError> {
    check_plain(value).map_err(|why| ServiceError::fault(format!("that is not data: {why}")))?;
    serde_json::to_value(value).map_err(ServiceError::fault)
}

fn typed<T: DeserializeOwned>(what: &str, value: &Dynamic) -> Result<T, ServiceError> {
    serde_json::from_value(plain(value)?)
        .map_err(|error| ServiceError::fault(format!("that is no {what}: {error}")))
}

fn unsigned(number: INT) -> Result<u64, ServiceError> {
    number.try_into().map_err(|_| ServiceError::fault(format!("{number} is negative")))
}

fn parcel(number: INT) -> Result<ParcelId, ServiceError> {
    unsigned(number).map(ParcelId)
}

fn player(text: &str) -> Result<Id, ServiceError> {
    orrery_model::parse_player_id(text)
        .ok_or_else(|| ServiceError::fault(format!("`{text}` is not the id of a player")))
}

fn audience(value: &Dynamic) -> Result<Audience, ServiceError> {
    let unknown = || {
        ServiceError::fault(
            "an audience is \"everyone\", \"backends\", a player's id, a list of those, \
             or #{ faction: name }",
        )
    };
    let id = |it: &Value| player(it.as_str().ok_or_else(unknown)?);
    Ok(match plain(value)? {
        Value::String(word) if word == "everyone" => Audience::Everyone,
        Value::String(word) if word == "backends" => Audience::Backends,
        Value::Array(ids) => Audience::Players(ids.iter().map(id).collect::<Result<_, _>>()?),
        Value::Object(fields) => Audience::Faction(
            fields.get("faction").and_then(Value::as_str).ok_or_else(unknown)?.into(),
        ),
        one => Audience::Players(vec![id(&one).map_err(|_| unknown())?]),
    })
}

fn set_timer(name: &str, seconds: &Dynamic, data: &Dynamic) -> Outcome<()> {
    with_context(|it| it.set_timer(name, typed("number of seconds", seconds)?, plain(data)?))
}

fn call(
    address: &str,
    call: &Dynamic,
    gift: Option<&Dynamic>,
    tag: Option<&Dynamic>,
) -> Outcome<()> {
    with_context(|it| {
        let gift = gift.map_or(Ok(Gift::default()), |gift| typed("gift", gift))?;
        it.call(address, plain(call)?, gift, tag.map(plain).transpose()?)
    })
}

/// Logs what a script prints as an event that no pilot may read.
pub(crate) fn print(text: &str) {
    // If the event cannot be emitted, the transaction has the fault.
    _ = with_context(|context| context.emit(Audience::Backends, "print", text));
}

pub(crate) fn module() -> Module {
    let mut module = Module::new();
    add_readers(&mut module);
    add_escrow(&mut module);
    add_messages(&mut module);
    module.set_native_fn("refuse", |reason: Text| {
        Outcome::<()>::Err(stop(ServiceError::refuse(reason)))
    });
    let no_sleep = || Outcome::<()>::Err(stop(ServiceError::fault("a script cannot sleep")));
    module.set_native_fn("sleep", move |_: INT| no_sleep());
    module.set_native_fn("sleep", move |_: f64| no_sleep());
    module
}

fn add_readers(module: &mut Module) {
    module.set_native_fn("key", || read(|it| Text::from(it.key())));
    module.set_native_fn("seconds", || read(|it| it.seconds()));
    module.set_native_fn("random", || with_context(|it| Ok(it.random())));
    module.set_native_fn("system", |name: Text| read(|it| from_own(&it.system(&name))));
    module.set_native_fn("standing", |faction: Text, other: Text| {
        read(|it| from_own(&it.standing(&faction, &other)))
    });
}

fn add_escrow(module: &mut Module) {
    module.set_native_fn("given", || read(|it| from_own(&it.given())));
    module.set_native_fn("credits", || read(|it| it.credits() as INT));
    module.set_native_fn("parcels", || read(|it| from_own(&it.parcels())));
    module.set_native_fn("parcel", |id: INT| {
        with_context(|it| Ok(from_own(&it.parcel(parcel(id)?))))
    });
    module.set_native_fn("pay", |to: Text, credits: INT| {
        with_context(|it| it.pay(player(&to)?, unsigned(credits)?))
    });
    module.set_native_fn("deliver", |to: Text, id: INT| {
        with_context(|it| it.deliver(player(&to)?, parcel(id)?, Destination::default()))
    });
    module.set_native_fn("deliver", |to: Text, id: INT, place: Dynamic| {
        with_context(|it| it.deliver(player(&to)?, parcel(id)?, typed("destination", &place)?))
    });
    module.set_native_fn("split_parcel", |id: INT, what: Text, units: INT| {
        with_context(|it| Ok(it.split(parcel(id)?, &what, unsigned(units)?)?.0 as INT))
    });
    module.set_native_fn("mint", |credits: INT| with_context(|it| it.mint(unsigned(credits)?)));
    module.set_native_fn("burn", |credits: INT| with_context(|it| it.burn(unsigned(credits)?)));
    module.set_native_fn("destroy", |id: INT| with_context(|it| it.destroy(parcel(id)?)));
}

fn add_messages(module: &mut Module) {
    module.set_native_fn("emit", |to: Dynamic, name: Text, data: Dynamic| {
        with_context(|it| it.emit(audience(&to)?, &name, plain(&data)?))
    });
    module.set_native_fn("set_timer", |name: Text, seconds: Dynamic| {
        set_timer(&name, &seconds, &Dynamic::UNIT)
    });
    module.set_native_fn("set_timer", |name: Text, seconds: Dynamic, data: Dynamic| {
        set_timer(&name, &seconds, &data)
    });
    module.set_native_fn("cancel_timer", |name: Text| with_context(|it| it.cancel_timer(&name)));
    module.set_native_fn("command", |command: Dynamic| {
        with_context(|it| it.command(plain(&command)?, None))
    });
    module.set_native_fn("command", |command: Dynamic, tag: Dynamic| {
        with_context(|it| it.command(plain(&command)?, Some(plain(&tag)?)))
    });
    module.set_native_fn("query", |query: Dynamic, tag: Dynamic| {
        with_context(|it| it.query(plain(&query)?, plain(&tag)?))
    });
    module.set_native_fn("call_service", |to: Text, data: Dynamic| call(&to, &data, None, None));
    module.set_native_fn("call_service", |to: Text, data: Dynamic, gift: Dynamic| {
        call(&to, &data, Some(&gift), None)
    });
    module.set_native_fn("call_service", |to: Text, data: Dynamic, gift: Dynamic, tag: Dynamic| {
        call(&to, &data, Some(&gift), Some(&tag))
    });
}
