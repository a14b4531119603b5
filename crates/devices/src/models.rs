//! Which model a prefab gets.

use orrery_model::extension::{DuplicateId, check_id};
use serde::Serialize;

use crate::DeviceModel;
use crate::custom::Hooks;

/// Which prefabs a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Selector {
    /// The one with just this name.
    Exact(&'static str),
    /// All whose names begin so.
    Prefix(&'static str),
}

impl Selector {
    pub(crate) fn text(self) -> &'static str {
        let (Selector::Exact(text) | Selector::Prefix(text)) = self;
        text
    }

    /// An exact match beats any prefix, and a longer prefix a shorter.
    fn fit(self, prefab: &str) -> Option<usize> {
        match self {
            Selector::Exact(name) => (prefab == name).then_some(usize::MAX),
            Selector::Prefix(start) => prefab.starts_with(start).then_some(start.len()),
        }
    }
}

/// A line of the behaviour catalog.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ModelListing {
    pub kind: &'static str,
    pub selector: Selector,
    pub model: &'static str,
    pub version: u32,
    /// The kinds that it passes items to.
    pub dependencies: &'static [&'static str],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Model {
    pub listing: ModelListing,
    /// With their first values.
    pub fields: &'static [(&'static str, f64)],
    pub counters: &'static [&'static str],
    /// The fewest that it has.
    pub slots: usize,
    pub logic: Logic,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Logic {
    Passive,
    Vendor,
    Valve,
    Outlet,
    Custom(Hooks),
}

const fn handling(
    kind: &'static str,
    selector: Selector,
    dependencies: &'static [&'static str],
) -> ModelListing {
    ModelListing { kind, selector, model: "builtin.material-handling", version: 1, dependencies }
}

/// The built-in logic finds fields and counters by their places in these lists.
const BUILT_IN: [Model; 4] = [
    Model {
        listing: handling(
            "vending_machine",
            Selector::Exact("StructureVendingMachine"),
            &["digital_chute_valve"],
        ),
        fields: &[("Activate", 0.0), ("DispenseSlot", 0.0), ("ExportCount", 0.0)],
        counters: &["activations"],
        slots: 1,
        logic: Logic::Vendor,
    },
    Model {
        listing: handling(
            "digital_chute_valve",
            Selector::Prefix("StructureChuteDigitalValve"),
            &["chute_outlet"],
        ),
        fields: &[("Open", 0.0)],
        counters: &["passed"],
        slots: 1,
        logic: Logic::Valve,
    },
    Model {
        listing: handling("chute_outlet", Selector::Exact("StructureChuteOutlet"), &[]),
        fields: &[],
        counters: &[],
        slots: 1,
        logic: Logic::Outlet,
    },
    Model {
        listing: ModelListing {
            kind: "passive",
            selector: Selector::Prefix(""),
            model: "passive",
            version: 1,
            dependencies: &[],
        },
        fields: &[],
        counters: &[],
        slots: 0,
        logic: Logic::Passive,
    },
];

impl Model {
    /// `model@version`, or `passive`.
    pub fn label(&self) -> String {
        match self.logic {
            Logic::Passive => "passive".into(),
            _ => format!("{}@{}", self.listing.model, self.listing.version),
        }
    }
}

/// The default holds those that are built in.
#[derive(Clone, Debug)]
pub struct DeviceModels(Vec<Model>);

impl Default for DeviceModels {
    fn default() -> DeviceModels {
        DeviceModels(BUILT_IN.to_vec())
    }
}

impl DeviceModels {
    pub fn add<M: DeviceModel>(&mut self) -> Result<(), DuplicateId> {
        check_id("device models", M::ID, self.listings().any(|it| it.model == M::ID))?;
        let is_taken = self.listings().any(|it| it.selector == M::SELECTOR);
        check_id("selectors", M::SELECTOR.text(), is_taken)?;
        let listing = ModelListing {
            kind: M::ID,
            selector: M::SELECTOR,
            model: M::ID,
            version: M::VERSION,
            dependencies: &[],
        };
        let logic = Logic::Custom(Hooks::of::<M>());
        self.0.push(Model {
            listing,
            fields: M::FIELDS,
            counters: M::COUNTERS,
            slots: M::SLOTS,
            logic,
        });
        Ok(())
    }

    pub fn listings(&self) -> impl Iterator<Item = &ModelListing> {
        self.0.iter().map(|it| &it.listing)
    }

    /// Those that are not built in, as `model@version`.
    pub fn custom(&self) -> impl Iterator<Item = String> {
        self.0[BUILT_IN.len()..].iter().map(Model::label)
    }

    pub(crate) fn resolve(&self, prefab: &str) -> Model {
        *self.0.iter().max_by_key(|it| it.listing.selector.fit(prefab)).expect("passive takes any")
    }
}
