//! Which model a prefab gets.

use orrery_model::extension::{DuplicateId, check_id};
use serde::Serialize;

use crate::DeviceModel;
use crate::custom::ModelHooks;

/// Which prefabs a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Selector {
    /// Selects the prefab with exactly this name.
    Exact(&'static str),
    /// Selects every prefab whose name begins with this text.
    Prefix(&'static str),
}

impl Selector {
    pub(crate) fn text(self) -> &'static str {
        let (Selector::Exact(text) | Selector::Prefix(text)) = self;
        text
    }

    /// Scores how well the selector matches a prefab. An exact match beats any prefix, and a longer
    /// prefix beats a shorter one.
    fn match_score(self, prefab: &str) -> Option<usize> {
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
    /// The kinds of device that this kind passes items to.
    pub dependencies: &'static [&'static str],
}

/// A device model, built in or custom: the fields and slots that it needs, and its logic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Model {
    pub listing: ModelListing,
    /// The model's fields, each with its default value.
    pub fields: &'static [(&'static str, f64)],
    pub counters: &'static [&'static str],
    /// The fewest slots that a device of this model has.
    pub slots: usize,
    pub logic: Logic,
}

/// The code that runs a device.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Logic {
    Passive,
    Vendor,
    Valve,
    Outlet,
    Housing,
    Custom(ModelHooks),
}

const fn handling(
    kind: &'static str,
    selector: Selector,
    dependencies: &'static [&'static str],
) -> ModelListing {
    ModelListing { kind, selector, model: "builtin.material-handling", version: 1, dependencies }
}

/// The prefab of a device that holds a chip.
pub(crate) const HOUSING: &str = "StructureCircuitHousing";

/// The built-in logic finds fields and counters by their positions in these lists.
const BUILT_IN: [Model; 5] = [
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
            kind: "circuit_housing",
            selector: Selector::Exact(HOUSING),
            model: "builtin.ic10",
            version: 1,
            dependencies: &[],
        },
        fields: &[("On", 1.0), ("Setting", 0.0), ("Error", 0.0)],
        counters: &[],
        slots: 0,
        logic: Logic::Housing,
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
    /// Names the model as `model@version`, or as `passive`.
    pub fn label(&self) -> String {
        match self.logic {
            Logic::Passive => "passive".into(),
            _ => format!("{}@{}", self.listing.model, self.listing.version),
        }
    }
}

/// The registry of device models. The default registry holds the built-in models.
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
        let logic = Logic::Custom(ModelHooks::of::<M>());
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

    /// Lists the models that are not built in, each as `model@version`.
    pub fn custom(&self) -> impl Iterator<Item = String> {
        self.0[BUILT_IN.len()..].iter().map(Model::label)
    }

    pub(crate) fn resolve(&self, prefab: &str) -> Model {
        *self
            .0
            .iter()
            .max_by_key(|it| it.listing.selector.match_score(prefab))
            .expect("passive takes any")
    }
}
