//! Converts between a script's values and the data that is saved or sent.

use orrery_model::Json;
use rhai::{Array, Dynamic, Map};
use serde::Serialize;

/// Clients' messages may not nest much deeper than this.
const MAX_DEPTH: usize = 12;

/// Says why a value is not plain data, if it is not.
pub(crate) fn check_plain(value: &Dynamic) -> Result<(), String> {
    check_within(value, MAX_DEPTH)
}

fn check_within(value: &Dynamic, depth: usize) -> Result<(), String> {
    let check_inner = |inner| match depth.checked_sub(1) {
        Some(depth) => check_within(inner, depth),
        None => Err(format!("it nests more than {MAX_DEPTH} deep")),
    };
    if let Some(map) = value.read_lock::<Map>() {
        return map.values().try_for_each(check_inner);
    }
    if let Some(list) = value.read_lock::<Array>() {
        return list.iter().try_for_each(check_inner);
    }
    let is_plain = value.is_unit()
        || value.is_bool()
        || value.is_int()
        || value.is_string()
        || value.is_char();
    match value.as_float() {
        // The bits of a NaN differ between processors.
        Ok(number) if !number.is_finite() => Err("it holds a number that is not finite".into()),
        Err(kind) if !is_plain => Err(format!("it holds a value of the type `{kind}`")),
        Ok(_) | Err(_) => Ok(()),
    }
}

pub(crate) fn from_json(json: &Json) -> Dynamic {
    json.parse().unwrap_or_default()
}

/// Converts a value of one of Orrery's own types, just as a client would see it in JSON.
pub(crate) fn from_own(value: &impl Serialize) -> Dynamic {
    from_json(&Json::of(value))
}
