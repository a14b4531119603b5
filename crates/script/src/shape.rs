//! The types that a script declares for its calls and its views.

use std::collections::BTreeMap;

use orrery_model::ConfigError;
use rhai::{Array, Dynamic, Map};
use serde_json::{Value, json};

const SCALARS: [(&str, Shape); 6] = [
    ("any", Shape::Any),
    ("boolean", Shape::Boolean),
    ("integer", Shape::Integer),
    ("unsigned", Shape::Unsigned),
    ("number", Shape::Number),
    ("string", Shape::Text),
];

/// The values that some data may have.
#[derive(Clone)]
pub(crate) enum Shape {
    Any,
    Boolean,
    Integer,
    Unsigned,
    Number,
    Text,
    /// The inner shape, or nothing.
    Optional(Box<Shape>),
    List(Box<Shape>),
    Record(BTreeMap<String, Shape>),
}

impl Shape {
    /// Reads a declaration: the name of a type, a list of one declaration, or a map of them.
    /// The error is a problem and its fix.
    pub fn parse(declared: &Dynamic) -> Result<Shape, (String, String)> {
        if let Some(fields) = declared.read_lock::<Map>() {
            let field =
                |(name, it): (&rhai::Identifier, _)| Ok((name.to_string(), Shape::parse(it)?));
            return fields.iter().map(field).collect::<Result<_, _>>().map(Shape::Record);
        }
        if let Some([entry]) = declared.read_lock::<Array>().as_deref().map(Vec::as_slice) {
            return Ok(Shape::List(Box::new(Shape::parse(entry)?)));
        }
        let text = declared.to_string();
        let name = text.strip_suffix('?').unwrap_or(&text);
        let Some((_, shape)) = SCALARS.into_iter().find(|(known, _)| *known == name) else {
            let fix = ConfigError::suggest(name, SCALARS.iter().map(|(name, _)| *name));
            return Err((format!("unknown type `{text}`"), fix));
        };
        Ok(if name == text { shape } else { Shape::Optional(Box::new(shape)) })
    }

    fn may_be_absent(&self) -> bool {
        matches!(self, Shape::Optional(_) | Shape::Any)
    }

    /// Converts a value that has this shape, or says how it does not. `path` names the value.
    pub fn read(&self, value: &Value, path: &str) -> Result<Dynamic, String> {
        let wrong = |expected: &str| format!("`{path}` must be {expected}");
        match self {
            Shape::Any => Ok(serde::Deserialize::deserialize(value).unwrap_or_default()),
            Shape::Boolean => value.as_bool().map(Into::into).ok_or_else(|| wrong("true or false")),
            Shape::Integer => value.as_i64().map(Into::into).ok_or_else(|| wrong("a whole number")),
            Shape::Unsigned => (value.as_i64().filter(|&it| it >= 0).map(Into::into))
                .ok_or_else(|| wrong("a whole number that is not negative")),
            Shape::Number => value.as_f64().map(Into::into).ok_or_else(|| wrong("a number")),
            Shape::Text => value.as_str().map(Into::into).ok_or_else(|| wrong("a string")),
            Shape::Optional(_) if value.is_null() => Ok(Dynamic::UNIT),
            Shape::Optional(inner) => inner.read(value, path),
            Shape::List(inner) => {
                let entries = value.as_array().ok_or_else(|| wrong("a list"))?.iter().enumerate();
                let read = |(index, entry)| inner.read(entry, &format!("{path}[{index}]"));
                entries.map(read).collect::<Result<Array, _>>().map(Into::into)
            }
            Shape::Record(fields) => {
                let given = value.as_object().ok_or_else(|| wrong("an object"))?;
                if let Some(unknown) = given.keys().find(|name| !fields.contains_key(*name)) {
                    return Err(format!("`{path}` has no field `{unknown}`"));
                }
                let read = |(name, shape): (&String, &Shape)| {
                    Ok((name.into(), shape.read(&value[name], &format!("{path}.{name}"))?))
                };
                fields.iter().map(read).collect::<Result<Map, String>>().map(Into::into)
            }
        }
    }

    pub fn json_schema(&self) -> Value {
        match self {
            Shape::Any => json!({}),
            Shape::Boolean => json!({"type": "boolean"}),
            Shape::Integer => json!({"type": "integer"}),
            Shape::Unsigned => json!({"type": "integer", "minimum": 0}),
            Shape::Number => json!({"type": "number"}),
            Shape::Text => json!({"type": "string"}),
            Shape::Optional(inner) => json!({"anyOf": [inner.json_schema(), {"type": "null"}]}),
            Shape::List(inner) => json!({"type": "array", "items": inner.json_schema()}),
            Shape::Record(fields) => {
                let properties = fields.iter().map(|(name, it)| (name.clone(), it.json_schema()));
                let required = fields.iter().filter(|(_, shape)| !shape.may_be_absent());
                json!({
                    "type": "object",
                    "properties": serde_json::Map::from_iter(properties),
                    "required": Vec::from_iter(required.map(|(name, _)| name)),
                    "additionalProperties": false,
                })
            }
        }
    }
}

/// The calls that one kind of caller may make, by their `type`. Each shape is a record, and
/// includes that field.
#[derive(Default)]
pub(crate) struct Calls(pub BTreeMap<String, Shape>);

impl Calls {
    pub fn parse(declared: &Dynamic) -> Result<Calls, (String, String)> {
        let misshapen = || {
            let fix = r#"map each call's name to its fields, as in #{ bid: #{ lot: "unsigned" } }"#;
            ("it is not a map of maps".to_owned(), fix.to_owned())
        };
        let Shape::Record(mut calls) = Shape::parse(declared)? else { return Err(misshapen()) };
        for call in calls.values_mut() {
            let Shape::Record(fields) = call else { return Err(misshapen()) };
            if fields.insert("type".into(), Shape::Text).is_some() {
                return Err(("a call's `type` is its name".into(), "rename that field".into()));
            }
        }
        Ok(Calls(calls))
    }

    /// Returns the call's name and its fields, or says what is wrong with it.
    pub fn read<'v>(&self, call: &'v Value) -> Result<(&'v str, Dynamic), String> {
        let kind = call["type"].as_str().ok_or("a call must be an object with a `type`")?;
        let Some(shape) = self.0.get(kind) else {
            let known = Vec::from_iter(self.0.keys().map(String::as_str));
            return Err(match known.is_empty() {
                true => "the service takes no calls from this kind of caller".into(),
                false => format!("unknown call `{kind}`, expected one of: {}", known.join(", ")),
            });
        };
        Ok((kind, shape.read(call, "call")?))
    }

    pub fn json_schema(&self) -> Value {
        let variant = |(name, shape): (&String, &Shape)| {
            let mut schema = shape.json_schema();
            schema["properties"]["type"]["const"] = name.as_str().into();
            schema
        };
        match self.0.is_empty() {
            true => json!({"not": {}}),
            false => json!({"oneOf": Vec::from_iter(self.0.iter().map(variant))}),
        }
    }
}
