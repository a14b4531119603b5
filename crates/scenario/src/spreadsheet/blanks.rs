//! Finds the blank cells of a sheet that may not mean what their author thinks.

use toml::{Table, Value};

/// Says what a blank cell comes to, if that could be a surprise. `row` is what the rest of the row
/// gives, and `earlier` is the entry of the same name in the defaults or an earlier file.
pub(super) fn surprise(field: &str, row: &Table, earlier: Option<&Table>) -> Option<String> {
    let is_nothing = |value: &Value| match value {
        Value::Table(goods) => goods.is_empty(),
        value => value.as_integer() == Some(0),
    };
    let has = |field: &str| {
        let value = row.get(field).or_else(|| earlier?.get(field));
        value.is_some_and(|it| !is_nothing(it))
    };
    let before = earlier.and_then(|entry| entry.get(field)).filter(|it| !is_nothing(it));
    match (field, before) {
        ("inputs" | "outputs", Some(goods)) => {
            Some(format!("which removes {goods}; write the goods, or `-` for none"))
        }
        (_, Some(value)) => Some(format!("so it stays {value}; fill it in")),
        ("mass_kg" | "max_stack", None) if earlier.is_none() => {
            Some("so it takes the default; fill it in".to_owned())
        }
        ("pays", None) if !has("outputs") && !has("builds") => {
            Some("so the recipe yields nothing; fill it in, with 0 if that is meant".to_owned())
        }
        _ => None,
    }
}
