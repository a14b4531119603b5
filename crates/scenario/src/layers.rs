//! Lists the files that make up a scenario: those that it extends, those that it includes, and its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use orrery_model::ConfigError;
use toml::{Table, Value};

use crate::document::{Document, merge_tables};
use crate::limits::Limits;
use crate::lints::unused::collect_mentions;
use crate::lints::value_at;
use crate::{BadInput, Override, Source, spreadsheet};

const MAX_INCLUDED: usize = 100;
/// Parsed TOML takes many times the memory of its text.
const MAX_INCLUDED_MIB: usize = 32;
const MAX_EXTENDED: usize = 16;
const GOODS: &str = "catalog.goods";

/// The keys by which a scenario says what lies under it.
pub(crate) struct Links {
    extends: Option<String>,
    drop: Vec<String>,
    include: Vec<PathBuf>,
}

impl Links {
    pub const KEYS: [&str; 3] = ["drop", "extends", "include"];

    pub fn take(document: &mut Document<'_>) -> Result<Links, BadInput> {
        Ok(Links {
            extends: document.take("extends")?,
            drop: document.take("drop")?,
            include: document.take("include")?,
        })
    }
}

/// Returns `layers`, with the files that the scenario extends and includes put just before the scenario.
pub(crate) fn with_included(
    layers: &[Source],
    folder: &Path,
    overrides: &[Override],
    limits: Limits,
    warnings: &mut Vec<String>,
) -> Result<Vec<Source>, BadInput> {
    let Some((scenario, defaults)) = layers.split_last() else { return Ok(Vec::new()) };
    // Only the options that set the links apply yet, since the others may reach into lists that
    // only an included file has.
    let is_link =
        |it: &&Override| Links::KEYS.contains(&it.key.split('.').next().unwrap_or_default());
    let own = Vec::from_iter(overrides.iter().filter(is_link).cloned());
    let mut stack = Stack {
        layers: defaults.to_vec(),
        merged: Merged::default(),
        merged_count: 0,
        included_bytes: 0,
        folder,
        limits,
        warnings,
    };
    stack.push_scenario(scenario.clone(), &own, 0)?;
    Ok(stack.layers)
}

/// The files so far, lowest first.
struct Stack<'a> {
    layers: Vec<Source>,
    /// This holds the first `merged_count` of the files. Most scenarios never need it.
    merged: Merged,
    merged_count: usize,
    included_bytes: usize,
    /// The folder of the scenario that was asked for.
    folder: &'a Path,
    limits: Limits,
    warnings: &'a mut Vec<String>,
}

impl Stack<'_> {
    fn merged(&mut self) -> Result<&Table, BadInput> {
        for layer in &self.layers[self.merged_count..] {
            self.merged.lay(layer)?;
        }
        self.merged_count = self.layers.len();
        Ok(&self.merged.table)
    }

    fn push_scenario(
        &mut self,
        scenario: Source,
        overrides: &[Override],
        depth: usize,
    ) -> Result<(), BadInput> {
        let mut document = Document::merge(std::slice::from_ref(&scenario), overrides)?;
        let links = Links::take(&mut document)?;
        if let Some(name) = &links.extends {
            if depth == MAX_EXTENDED {
                let problem = format!(
                    "scenarios extend each other in a circle, or more than {MAX_EXTENDED} deep"
                );
                return Err(document.blame(ConfigError::new(
                    "extends",
                    problem,
                    "shorten the chain",
                )));
            }
            self.push_scenario(self.find_extended(&scenario, name)?, &[], depth + 1)?;
        }
        if !links.drop.is_empty() {
            check_drops(&links.drop, self.merged()?).map_err(|error| document.blame(error))?;
            self.layers.push(Source { drops: links.drop, ..Source::embedded("drop", "") });
        }
        self.push_included(&links.include, &scenario, &document)?;
        self.layers.push(scenario.clone());
        Ok(())
    }

    /// A built-in wins over a file or a folder of the same name.
    fn find_extended(&self, scenario: &Source, name: &str) -> Result<Source, BadInput> {
        let find_built_in = scenario.find_built_in;
        if let Some(built_in) = find_built_in(name) {
            return Ok(built_in.with_built_ins(find_built_in));
        }
        let mut path = scenario.folder.join(name);
        if self.folder.join(&path).is_dir() {
            path.push("scenario.toml");
        }
        let folder = path.parent().map(Path::to_owned).unwrap_or_default();
        Ok(Source { folder, find_built_in, ..Source::read_scenario(&self.folder.join(path))? })
    }

    fn push_included(
        &mut self,
        paths: &[PathBuf],
        scenario: &Source,
        document: &Document<'_>,
    ) -> Result<(), BadInput> {
        if paths.len() > MAX_INCLUDED {
            let problem = format!("{} files are included", paths.len());
            return Err(document.blame(ConfigError::new(
                "include",
                problem,
                format!("include at most {MAX_INCLUDED}"),
            )));
        }
        for (index, path) in paths.iter().enumerate() {
            let mut source = Source::read_scenario(&self.folder.join(scenario.folder.join(path)))?;
            self.included_bytes += source.text.len();
            if self.included_bytes > self.limits.of(MAX_INCLUDED_MIB << 20) {
                let problem =
                    format!("the included files pass the limit of {MAX_INCLUDED_MIB} MiB in all");
                let error = ConfigError::new(
                    format!("include.{index}"),
                    problem,
                    "remove what is not needed",
                );
                return Err(document.blame(error).past_limit());
            }
            if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
                self.merged()?;
                source =
                    spreadsheet::to_toml(source, &self.merged.table, self.limits, self.warnings)?;
            } else if let Some(key) =
                source.parse()?.keys().find(|key| Links::KEYS.contains(&key.as_str()))
            {
                let (problem, fix) = match key.as_str() {
                    "include" => {
                        ("an included file includes others".into(), "list them all in the scenario")
                    }
                    _ => (format!("an included file has `{key}`"), "move that to the scenario"),
                };
                return Err(BadInput::new(source.name, problem, fix));
            }
            self.layers.push(Source { folder: scenario.folder.clone(), ..source });
        }
        Ok(())
    }
}

fn check_drops(drops: &[String], earlier: &Table) -> Result<(), ConfigError> {
    const DROPPABLE: [&str; 7] = [
        GOODS,
        "catalog.designs",
        "recipes",
        "station_kinds",
        "transit_events",
        "services",
        "measures",
    ];
    for (index, key) in drops.iter().enumerate() {
        if DROPPABLE.contains(&key.as_str()) {
            continue;
        }
        let at = format!("drop.{index}");
        let Some((section, name)) = key.rsplit_once('.').filter(|(it, _)| DROPPABLE.contains(it))
        else {
            let fix =
                format!("name one of these tables, or an entry of it: {}", DROPPABLE.join(", "));
            return Err(ConfigError::new(at, format!("`{key}` cannot be dropped"), fix));
        };
        let entries = value_at(earlier, section).and_then(Value::as_table);
        if !entries.is_some_and(|it| it.contains_key(name)) {
            let known = entries.into_iter().flat_map(Table::keys).map(String::as_str);
            return Err(ConfigError::unknown(at, &format!("entry of `{section}`"), name, known));
        }
    }
    Ok(())
}

/// Files that have been laid on each other.
#[derive(Default)]
pub(crate) struct Merged {
    table: Table,
    /// The goods that went when their whole table was dropped.
    dropped_goods: Table,
}

impl Merged {
    pub fn lay(&mut self, layer: &Source) -> Result<(), BadInput> {
        for key in &layer.drops {
            if let Some(entries) = table_at(&mut self.table, key).filter(|_| key == GOODS) {
                self.dropped_goods.extend(std::mem::take(entries));
            } else {
                drop_key(&mut self.table, key);
            }
        }
        let mut table = layer.parse()?;
        rebase_paths(&mut table, &layer.folder);
        merge_tables(&mut self.table, table);
        Ok(())
    }

    /// The goods that ships burn, fire and mine come back, even if all goods were dropped.
    pub fn finish(mut self) -> Table {
        let mut mentions = BTreeSet::new();
        for user in ["catalog.items", "catalog.designs", "systems.ores"] {
            if let Some(value) =
                value_at(&self.table, user).filter(|_| !self.dropped_goods.is_empty())
            {
                collect_mentions(value, &mut mentions);
            }
        }
        self.dropped_goods.retain(|name, _| mentions.contains(name));
        if let Some(goods) = table_at(&mut self.table, GOODS) {
            for (name, good) in self.dropped_goods {
                goods.entry(name).or_insert(good);
            }
        }
        self.table
    }
}

fn table_at<'t>(root: &'t mut Table, key: &str) -> Option<&'t mut Table> {
    key.split('.').try_fold(root, |table, step| table.get_mut(step)?.as_table_mut())
}

/// Empties a section, or removes one of its entries.
fn drop_key(root: &mut Table, key: &str) {
    match key.rsplit_once('.').filter(|(section, _)| *section != "catalog") {
        Some((section, name)) => drop(table_at(root, section).and_then(|it| it.remove(name))),
        None => drop(table_at(root, key).map(std::mem::take)),
    }
}

/// Makes the paths of an extended scenario start from the folder of the one that extends it.
fn rebase_paths(table: &mut Table, folder: &Path) {
    let rebase = |owner: &mut Value, key: &str| {
        if let Some(Value::String(path)) = owner.get_mut(key) {
            *path = folder.join(&path).display().to_string();
        }
    };
    if let Some(map) = table.get_mut("map") {
        rebase(map, "folder");
    }
    for (_, service) in table_at(table, "services").into_iter().flatten() {
        rebase(service, "script");
    }
    for (_, network) in table_at(table, "networks").into_iter().flatten() {
        for device in network.get_mut("devices").and_then(Value::as_array_mut).into_iter().flatten()
        {
            rebase(device, "program");
        }
    }
}
