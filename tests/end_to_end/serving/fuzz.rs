//! Arbitrary well-formed commands, made from the published schema, so that none is left out.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Rng, Tick};

use super::*;

const WORLD: &str =
    "frontier --set zones=6 --set ships=60 --set live=1 --set hop=10s --set players.credits=100000";
const PLAYERS: [(&str, &str); 3] = [("ada", "Azure"), ("bob", "Azure"), ("cy", "Crimson")];
const ROUNDS: usize = 150;
const BATCH: usize = 12;

struct Maker {
    rng: Rng,
    definitions: Value,
    /// By field, the texts that are likely to mean something there.
    known: std::collections::BTreeMap<&'static str, Vec<Value>>,
}

impl Maker {
    fn make(&mut self, schema: &Value, field: &str) -> Value {
        if let Some(name) = schema["$ref"].as_str() {
            return self.make(&self.definitions[name.rsplit('/').next().unwrap()].clone(), field);
        }
        if let Some(choices) = schema.get("oneOf").or(schema.get("anyOf")).and_then(Value::as_array)
        {
            let choice = self.rng.pick(choices);
            return self.make(choice, field);
        }
        if let Some(choices) = schema["enum"].as_array() {
            return self.rng.pick(choices).clone();
        }
        let is_wild = self.rng.below(12) == 0;
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            _ if schema.get("const").is_some() => schema["const"].clone(),
            Some("object") => {
                let is_required = |name: &str| {
                    schema["required"].as_array().is_some_and(|it| it.contains(&json!(name)))
                };
                let fields = schema["properties"].as_object().into_iter().flatten();
                let mut make = |(name, it): (&String, _)| {
                    (is_required(name) || self.rng.below(2) == 0)
                        .then(|| (name.clone(), self.make(it, name)))
                };
                Value::Object(fields.filter_map(&mut make).collect())
            }
            Some("array") => (0..schema["minItems"].as_u64().unwrap_or(self.rng.below(3) as u64))
                .map(|_| self.make(&schema["items"], field))
                .collect(),
            Some("string") => self.text(field, is_wild),
            Some("integer") if is_wild => {
                json!(schema["maximum"].as_u64().unwrap_or(if schema["format"] == "uint32" {
                    u32::MAX.into()
                } else {
                    u64::MAX
                }))
            }
            Some("integer") => json!(self.rng.below(8)),
            Some("number") if is_wild => {
                json!(*self.rng.pick(&[f64::MAX, f64::MIN, 5e-324, -0.0, 1e-200, 1e18]))
            }
            Some("number") => json!(self.rng.between(-1.0, 30.0)),
            Some("boolean") => json!(self.rng.below(2) == 0),
            _ => json!(null),
        }
    }

    fn text(&mut self, field: &str, is_wild: bool) -> Value {
        let like = match field {
            "ships" | "contact" | "host" | "entity" => "ship",
            "to" => *self.rng.pick(&["zone", "zone", "player", "ship"]),
            "avoid" => "zone",
            "into" => "fleet",
            "key" => return json!(self.rng.below(400).to_string()),
            field => field,
        };
        match self.known.get(like).filter(|it| !is_wild && !it.is_empty()) {
            Some(known) => self.rng.pick(known).clone(),
            None => json!(*self.rng.pick(&[
                "0",
                "1",
                "16777215",
                "16777215.1",
                "1.1/0",
                "<x>",
                "18446744073709551616"
            ])),
        }
    }
}

fn column(rows: &Value, field: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|it| it[field].clone()).filter(Value::is_string).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn arbitrary_commands_never_panic_and_the_books_still_balance() {
    let sandbox = Sandbox::new();
    let served =
        Served::start(&sandbox, &format!("{WORLD} --speed 60 --rate-limit 100000 --retain 1d"));
    let backend = served.backend().await;
    let schema = served.raw("GET /schema.json", "", "").2.parse::<Value>().unwrap();
    let catalog = backend.ask(json!({"type": "catalog"})).await;
    let systems = backend.ask(json!({"type": "systems"})).await["systems"].take();
    let flat = |rows: &Value, field: &str| {
        Vec::from_iter(
            rows.as_array().unwrap().iter().flat_map(|it| it[field].as_array().unwrap().clone()),
        )
    };
    let known = [
        ("zone", column(&systems, "name")),
        ("station", flat(&systems, "stations")),
        ("faction", column(&catalog["factions"], "name")),
        ("corporation", flat(&catalog["factions"], "corporations")),
        ("design", catalog["designs"].as_array().unwrap().clone()),
        ("good", catalog["goods"].as_array().unwrap().clone()),
        ("player", ["ada", "bob", "cy", "extra"].map(Value::from).into()),
        ("fleet", vec![json!("one"), json!("two")]),
    ];
    let mut maker = Maker {
        rng: Rng::new(1, Id::root(0), "fuzz", Tick(0)),
        definitions: schema["$defs"].clone(),
        known: known.into(),
    };
    let mut parties = Vec::new();
    let home =
        systems.as_array().unwrap().iter().find(|it| it["owner"] == "Azure").unwrap()["name"]
            .as_str()
            .unwrap();
    for (player, faction) in PLAYERS {
        backend.enrol(player, faction, "carrier", home).await;
        for design in ["miner", "fighter", "tug"] {
            backend.spawn(player, design, home).await;
        }
        parties.push(served.connect(Role::Pilot, player).await);
    }
    let kinds = schema["$defs"]["Command"]["oneOf"].as_array().unwrap();
    let mut accepted = BTreeSet::new();
    let kind_of = |it: &Value| it["properties"]["type"]["const"].clone();
    let (pilots, backends) =
        kinds.split_at(kinds.iter().position(|it| kind_of(it) == "create_player").unwrap());
    for round in 0..ROUNDS {
        let player = PLAYERS[round % 3].0;
        let party = &parties[round % 3];
        let own = backend.account(player).await;
        let ships = column(&own["ships"], "ship");
        let items = Vec::from_iter(
            ships
                .iter()
                .map(|it| json!(format!("{}/{}", it.as_str().unwrap(), maker.rng.below(16)))),
        );
        let jobs = [
            column(&party.ask(json!({"type": "jobs"})).await["jobs"], "id"),
            column(&own["jobs"], "id"),
        ]
        .concat();
        maker.known.extend([
            ("ship", ships),
            ("item", items),
            ("journey", column(&own["ships"], "journey")),
            ("job", jobs),
        ]);
        let mut sent = Vec::new();
        for number in 0..BATCH {
            let (sender, kinds) = match number {
                0 | 1 => (&backend, backends),
                2..=5 => (party, &pilots[1..2]),
                _ => (party, pilots),
            };
            let kind = maker.rng.pick(kinds);
            let mut command = maker.make(kind, "");
            if ["kick", "ban", "delete_player"].iter().any(|it| command["type"] == *it) {
                command["player"] = json!("extra");
            }
            sent.push((sender.0.send(serde_json::from_value(command.clone()).unwrap()), command));
        }
        for (outcome, command) in sent {
            match tokio::time::timeout(PATIENCE, outcome)
                .await
                .unwrap_or_else(|_| panic!("no result for {command}"))
            {
                Ok(outcome) => accepted.extend(
                    outcome
                        .accepted
                        .then(|| format!("{}{}", command["type"], command["action"]["type"])),
                ),
                Err(error) => assert_eq!(code(error), Code::Malformed, "{command}"),
            }
        }
    }
    assert!(accepted.len() >= 25, "too few reach the rules: {accepted:?}");
    served.close(&sandbox, WORLD);
}
