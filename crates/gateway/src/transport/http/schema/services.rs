//! Describes the calls and the views of a game's services.

use orrery_galaxy::ServiceCatalog;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// What a service describes, in the order in which it does so.
const PARTS: [&str; 5] = ["PilotCall", "BackendCall", "Answer", "Query", "View"];

/// Returns a definition such as `auction.PilotCall` for each part of each service. The types that
/// those refer to are in `auction.types`, so that a game's names cannot hide the engine's.
pub(super) fn definitions(
    settings: &SchemaSettings,
    services: &ServiceCatalog,
) -> Map<String, Value> {
    let mut all = Map::new();
    for (name, service) in services.iter() {
        let types = format!("{}/{name}.types/$defs", settings.definitions_path);
        let mut generator =
            settings.clone().with(|it| it.definitions_path = types.into()).into_generator();
        for (part, schema) in PARTS.into_iter().zip(service.code.schemas(&mut generator)) {
            all.insert(format!("{name}.{part}"), schema.to_value());
        }
        let types = generator.take_definitions(true);
        if !types.is_empty() {
            all.insert(format!("{name}.types"), serde_json::json!({"$defs": types}));
        }
    }
    all
}
