//! The JSON Schema of scenarios, and of the files that they include, for editors.

use std::collections::BTreeMap;
use std::path::PathBuf;

use orrery_galaxy::Settings;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};

use crate::expectation::ExpectationEntry;
use crate::map::Hints;
use crate::{ArenaSettings, Measure, TestSettings};

/// Any key may be left to the defaults or to another file, so `orrery check` says what is missing.
#[derive(JsonSchema)]
#[schemars(title = "An Orrery scenario or catalog", deny_unknown_fields)]
#[expect(dead_code, reason = "a document is read one section at a time")]
struct File {
    /// A scenario to start from: a built-in, a file or a folder.
    extends: String,
    /// Tables to empty, such as "recipes", or entries to remove, such as "station_kinds.farm".
    drop: Vec<String>,
    /// Files that change the defaults, each those before it.
    include: Vec<PathBuf>,
    #[schemars(flatten)]
    settings: Settings,
    map: Hints,
    /// Figures that a sweep counts or adds up from the events.
    measures: BTreeMap<String, Measure>,
    arena: ArenaSettings,
    /// What `orrery test` checks.
    expect: Vec<ExpectationEntry>,
    test: TestSettings,
    /// Short names for `--set`, each with its dotted key.
    shortcuts: BTreeMap<String, String>,
}

pub fn schema() -> Schema {
    // A field's own default is not the one in `config/`.
    let loosen = |schema: &mut Schema| ["required", "default"].map(|key| schema.remove(key));
    let settings = SchemaSettings::draft07()
        .with_transform(RecursiveTransform(move |it: &mut Schema| _ = loosen(it)));
    let mut schema = settings.into_generator().into_root_schema_for::<File>();
    let expectation = schema.pointer_mut("/definitions/Expectation/properties");
    let keys = expectation.expect("it has been generated");
    keys["by"] = keys["until"].clone();
    schema
}
