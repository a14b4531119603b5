//! Describes the events and the reasons, from the simulation's own types.
//!
//! Every list of kinds or values is left open, so that what a later release adds is still valid.

use orrery_model::{Event, Refusal, Rejection};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// Returns the definitions of `Event` and `Reason`, and of all that they refer to.
pub(super) fn definitions(settings: &SchemaSettings) -> Map<String, Value> {
    let mut generator = settings.clone().for_serialize().into_generator();
    let event = Event::json_schema(&mut generator).to_value();
    let mut reasons = values_of(Rejection::json_schema(&mut generator).as_value());
    for refusal in values_of(Refusal::json_schema(&mut generator).as_value()) {
        if !reasons.contains(&refusal) {
            reasons.push(refusal);
        }
    }

    // All that events refer to by name is an object, or an enum of plain words.
    let mut all = generator.take_definitions(true);
    for schema in all.values_mut().filter(|schema| schema["type"] != "object") {
        *schema = open_enum(&schema["description"], values_of(schema));
    }
    all.insert("Reason".into(), open_enum(&json!("Why a command was rejected."), reasons));

    let mut kinds = Vec::new();
    let mut shapes = Vec::new();
    let variants = event["oneOf"].as_array().expect("`Event` is an enum");
    for (variant, (name, _)) in variants.iter().zip(Event::KINDS) {
        let name = format!("{name}Event");
        kinds.push(variant["properties"]["kind"]["const"].clone());
        shapes.push(json!({"$ref": format!("#{}/{name}", settings.definitions_path)}));
        all.insert(name, as_logged(variant.clone()));
    }
    let unknown = json!({
        "description": "An event of a kind that a later release has added. Ignore it.",
        "type": "object",
        "properties": {"kind": {"type": "string", "not": {"enum": kinds}}},
        "required": ["kind"],
    });
    all.insert("UnknownEvent".into(), as_logged(unknown));
    shapes.push(json!({"$ref": format!("#{}/UnknownEvent", settings.definitions_path)}));
    all.insert("Event".into(), json!({"description": event["description"], "oneOf": shapes}));
    all
}

/// Adds the fields that give an event its place in the log.
fn as_logged(mut event: Value) -> Value {
    let number = json!({"type": "integer", "minimum": 0});
    let fields = [("tick", number.clone()), ("actor", json!({"type": "string"})), ("n", number)];
    for (name, schema) in fields {
        event["properties"][name] = schema;
        event["required"].as_array_mut().expect("`kind` is required").push(name.into());
    }
    event
}

/// Lists the values of an enum. Its schema has a `const` for each variant with a doc comment, and an
/// `enum` for the others.
fn values_of(schema: &Value) -> Vec<Value> {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let own = schema.get("const").into_iter().chain(list("enum")).cloned();
    own.chain(list("oneOf").flat_map(values_of)).collect()
}

fn open_enum(description: &Value, values: Vec<Value>) -> Value {
    let later = json!({"type": "string", "description": "A value that a later release has added."});
    json!({"description": description, "anyOf": [{"type": "string", "enum": values}, later]})
}

#[cfg(test)]
mod tests {
    use orrery_kernel::codec::{from_saved, to_saved};

    use super::super::{messages, open_api};
    use super::*;

    fn both_documents() -> [Value; 2] {
        let services = &Default::default();
        [messages(services)["$defs"].take(), open_api(services)["components"]["schemas"].take()]
    }

    #[test]
    fn every_kind_of_event_has_a_shape_with_all_its_fields() {
        for all in both_documents() {
            assert!(all["Events"]["properties"]["events"].to_string().contains("/Event\""));
            assert_eq!(all["Event"]["oneOf"].as_array().unwrap().len(), Event::KINDS.len() + 1);
            for (variant, fields) in Event::KINDS {
                let properties = &all[format!("{variant}Event")]["properties"];
                let kind = properties["kind"]["const"].as_str().unwrap();
                assert_eq!(kind.replace('_', ""), variant.to_lowercase());
                for (field, _) in *fields {
                    assert!(properties[field].is_object(), "{variant}.{field}");
                }
            }
            assert_eq!(all["JobEndedEvent"]["properties"]["job"]["type"], "string");
        }
    }

    #[test]
    fn reasons_and_orders_are_listed_and_left_open() {
        let known = [
            ("Reason", "name_taken"),
            ("Reason", "not_in_hold"),
            ("Rejection", "no_route"),
            ("Death", "removed"),
            ("OrderName", "travel"),
        ];
        for all in both_documents() {
            assert!(all["Outcome"]["properties"]["reason"].to_string().contains("/Reason\""));
            for (name, value) in known {
                let [listed, later] = [0, 1].map(|index| &all[name]["anyOf"][index]);
                assert!(values_of(listed).contains(&json!(value)), "{name}");
                assert!(later["type"] == "string" && values_of(later).is_empty());
            }
        }
    }

    #[test]
    fn the_events_refer_only_to_objects_and_enums_and_hide_no_type_of_the_wire() {
        let settings = SchemaSettings::draft2020_12();
        let mut generator = settings.clone().into_generator();
        generator.subschema_for::<orrery_protocol::wire::ClientMessage>();
        generator.subschema_for::<orrery_protocol::wire::ServerMessage>();
        for route in super::super::QUERIES {
            (route.answer)(&mut generator);
        }
        for (name, schema) in definitions(&settings) {
            let has_placeholder = name == "Event" || name == "Reason";
            assert_eq!(generator.definitions().contains_key(&name), has_placeholder, "{name}");
            assert!(
                name.ends_with("Event")
                    || schema["properties"].is_object()
                    || !values_of(&schema["anyOf"][0]).is_empty(),
                "{name}"
            );
        }
    }

    #[test]
    fn a_stored_job_number_is_told_as_a_string() {
        let stored =
            json!({"kind": "job_ended", "player": 7, "job": 3, "done": 0, "failure": null});
        let event: Event = from_saved(&to_saved(&stored)).unwrap();
        assert_eq!(from_saved::<Value>(&to_saved(&event)).unwrap(), stored);
        assert_eq!(json!(event)["job"], "3");
    }

    #[test]
    fn released_events_are_stored_and_written_again_as_they_were() {
        for line in include_str!("../../../../../../tests/golden/format-1.jsonl").lines() {
            let fields = &line[line.find("\"kind\"").unwrap()..];
            let text = format!("{{{fields}");
            let event: Event = serde_json::from_str(&text).unwrap();
            let stored: Event = from_saved(&to_saved(&event)).unwrap();
            assert_eq!(serde_json::to_string(&stored).unwrap(), text);
        }
    }
}
