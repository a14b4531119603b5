//! The API's description, made from the types that it is read and written with.

mod events;
mod services;

use orrery_galaxy::ServiceCatalog;
use orrery_protocol::wire;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::transport::http::tokens::{RevocationRequest, Revoked, Token, TokenRequest};
use crate::transport::http::{ClockSet, CommandRequest, LastSequence};

type Describe = fn(&mut SchemaGenerator) -> Schema;

/// A query's route. The query's fields are the parameters of the path and of the query string.
pub(crate) struct QueryRoute {
    pub kind: &'static str,
    pub path: &'static str,
    optional: &'static [&'static str],
    summary: &'static str,
    answer: Describe,
}

impl QueryRoute {
    pub fn is_paged(&self) -> bool {
        self.optional.contains(&"from")
    }
}

const fn route<T: JsonSchema>(
    kind: &'static str,
    path: &'static str,
    optional: &'static [&'static str],
    summary: &'static str,
) -> QueryRoute {
    QueryRoute { kind, path, optional, summary, answer: SchemaGenerator::subschema_for::<T> }
}

pub(crate) const QUERIES: &[QueryRoute] = &[
    route::<wire::GalaxyStatus>("status", "/v1/status", &[], "The tick, the pace and the shards"),
    route::<wire::Catalog>(
        "catalog",
        "/v1/catalog",
        &["from"],
        "Factions, designs, goods, items and services",
    ),
    route::<wire::Systems>(
        "systems",
        "/v1/systems",
        &["from"],
        "Every system, with its gates and its owner",
    ),
    route::<wire::Occupancy>("system", "/v1/systems/{zone}", &["from"], "Who is in a system"),
    route::<wire::Gates>(
        "gates",
        "/v1/systems/{zone}/gates",
        &["from"],
        "Where a system's gates lead",
    ),
    route::<wire::Market>(
        "market",
        "/v1/systems/{zone}/market",
        &["from"],
        "Stock and prices at a system's stations",
    ),
    route::<wire::Journey>(
        "journey",
        "/v1/journeys/{journey}",
        &["from"],
        "A fleet's progress, and when it will arrive",
    ),
    route::<wire::Jobs>("jobs", "/v1/jobs", &["faction", "from"], "A faction's job board"),
    route::<wire::Events>(
        "events",
        "/v1/events",
        &["cursor"],
        "The event log, from a cursor or a tick. It has ended when the cursor stays the same",
    ),
    route::<wire::Players>("players", "/v1/players", &["from"], "The players' names"),
    route::<wire::Player>(
        "player",
        "/v1/players/{player}",
        &["from"],
        "A player's credits, ships, jobs, offers and hangars",
    ),
    route::<wire::ServiceView>(
        "service",
        "/v1/services/{service}",
        &["query"],
        "What a service shows the client",
    ),
    route::<wire::Metadata>(
        "metadata",
        "/v1/metadata/{entity}",
        &[],
        "What a backend has attached to an entity",
    ),
];

/// Returns the JSON Schema of the messages that go over a socket.
pub(crate) fn messages(services: &ServiceCatalog) -> Value {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let either = [
        generator.subschema_for::<wire::ClientMessage>(),
        generator.subschema_for::<wire::ServerMessage>(),
    ];
    for route in QUERIES {
        (route.answer)(&mut generator);
    }
    json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Orrery's messages", "anyOf": either, "$defs": definitions(&mut generator, services)})
}

/// Takes the generator's definitions, with those of the events, the reasons and the services.
fn definitions(generator: &mut SchemaGenerator, services: &ServiceCatalog) -> Map<String, Value> {
    let mut all = generator.take_definitions(true);
    all.extend(events::definitions(generator.settings()));
    all.extend(services::definitions(generator.settings(), services));
    all
}

fn content(description: &str, schema: Schema) -> Value {
    json!({"description": description, "content": {"application/json": {"schema": schema}}})
}

pub(crate) fn open_api(services: &ServiceCatalog) -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|it| it.definitions_path = "/components/schemas".into());
    let generator = &mut settings.into_generator();
    let mut paths = Map::new();
    let refusal = content("A refusal", generator.subschema_for::<wire::Problem>());
    let operation = |name: &str, summary: &str, path: &str, optional: &[&str], answer| {
        let parameter = |name: &str, place| json!({"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}});
        let named = path.split(['{', '}']).nth(1).map(|it| parameter(it, "path"));
        let parameters = Vec::from_iter(
            named.into_iter().chain(optional.iter().map(|it| parameter(it, "query"))),
        );
        json!({"operationId": name, "summary": summary, "parameters": parameters, "responses": {"200": content("The answer", answer), "default": refusal}})
    };
    let last = route::<LastSequence>(
        "client",
        "/v1/clients/{client}",
        &[],
        "A client's last sequence number",
    );
    for it in QUERIES.iter().chain([&last]) {
        paths.insert(it.path.into(), json!({"get": operation(it.kind, it.summary, it.path, it.optional, (it.answer)(generator))}));
    }
    let posts: [(_, _, Describe, Describe); 4] = [
        (
            "commands",
            "Gives a command, and waits for its result",
            SchemaGenerator::subschema_for::<CommandRequest>,
            SchemaGenerator::subschema_for::<wire::Outcome>,
        ),
        (
            "tokens",
            "Makes a token for a pilot or an observer",
            SchemaGenerator::subschema_for::<TokenRequest>,
            SchemaGenerator::subschema_for::<Token>,
        ),
        (
            "revocations",
            "Revokes tokens of a pilot or an observer",
            SchemaGenerator::subschema_for::<RevocationRequest>,
            SchemaGenerator::subschema_for::<Revoked>,
        ),
        (
            "clock",
            "Pauses, steps or speeds up the galaxy",
            SchemaGenerator::subschema_for::<wire::Clock>,
            SchemaGenerator::subschema_for::<ClockSet>,
        ),
    ];
    for (name, summary, body, answer) in posts {
        let mut post = operation(name, summary, "", &[], answer(generator));
        post["requestBody"] =
            json!({"required": true, "content": {"application/json": {"schema": body(generator)}}});
        paths.insert(format!("/v1/{name}"), json!({"post": post}));
    }
    paths["/v1/commands"]["post"]["responses"]["202"] = content(
        "It is durable, and has no result yet. Send it again for that",
        generator.subschema_for::<wire::Ack>(),
    );
    let summary =
        "A WebSocket, whose messages /schema.json describes. The token may come in the first";
    let socket = json!({"operationId": "socket", "summary": summary, "security": [{}, {"token": []}], "responses": {"101": {"description": "It is open"}}});
    paths.insert("/v1/socket".into(), json!({"get": socket}));
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Orrery", "version": env!("CARGO_PKG_VERSION")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": definitions(generator, services),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}},
        },
    })
}

#[cfg(test)]
mod tests {
    /// The clients' types are generated from this file. `UPDATE_SCHEMA=1` makes the test rewrite it.
    #[test]
    fn the_clients_schema_is_up_to_date() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../clients/schema.json");
        let schema = format!("{:#}\n", super::messages(&Default::default()));
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        let is_current = std::fs::read_to_string(path).unwrap() == schema;
        assert!(is_current, "run this test with UPDATE_SCHEMA=1, and then clients/generate");
    }
}
