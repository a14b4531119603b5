//! Hashes of content that hold from release to release, for replays and fitted models to name it by.

use orrery_kernel::Digest;
use orrery_model::Name;
use serde::Serialize;
use serde_json::{Value, to_value};

use super::Catalog;

/// Hashes the keys that are set, whatever their order, except those named in `ignored` at any
/// depth. A key that a later release adds leaves the hash the same until that key is used.
pub fn fingerprint(content: &impl Serialize, ignored: &[&str]) -> String {
    let mut value = to_value(content).expect("content is JSON");
    strip(&mut value, ignored);
    Digest::of(&value.to_string()).to_string()[..16].to_owned()
}

fn strip(value: &mut Value, ignored: &[&str]) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, value| !value.is_null() && !ignored.contains(&key.as_str()));
            fields.sort_keys();
            for value in fields.values_mut() {
                strip(value, ignored);
            }
        }
        Value::Array(items) => {
            for item in items {
                strip(item, ignored);
            }
        }
        _ => {}
    }
}

impl Catalog {
    /// Hashes all that a design is made of, except prices. Returns `None` if there is no such
    /// design. The catalog must have compiled, which rules out cycles.
    pub fn combat_fingerprint(&self, design: &str) -> Option<String> {
        let first = self.designs.get(design)?;
        let designs = Vec::from_iter(std::iter::successors(Some(first), |it| {
            self.designs.get(it.extends.as_ref()?)
        }));
        let hull = designs.iter().find_map(|it| self.hulls.get(it.hull.as_ref()?));
        let parts = designs
            .iter()
            .flat_map(|it| it.fittings.iter().map(|fitting| &fitting.item).chain(it.stores.keys()));
        let lineage = |item: &Name| {
            std::iter::successors(self.items.get(item), |it| self.items.get(it.extends.as_ref()?))
        };
        let items = Vec::from_iter(parts.clone().flat_map(lineage));
        let goods = Vec::from_iter(parts.filter_map(|it| self.goods.get(it)));
        Some(fingerprint(&(&designs, hull, items, goods), &["price"]))
    }
}
