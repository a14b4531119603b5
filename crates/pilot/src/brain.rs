//! The trait that every brain implements, and the registry of brains.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use orrery_kernel::panic_message;
use orrery_model::extension::{DuplicateId, Extension, Factory, Persist, Versioned, register};
use orrery_model::{PilotCommand, PilotView};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ambusher::Ambusher;
use crate::brawler::Brawler;
use crate::doctrine::Doctrine;
use crate::kiter::Kiter;
use crate::veteran::Veteran;

/// Flies one side's ships in one live zone. The value is the brain's memory,
/// and is saved with the zone.
///
/// A brain must be deterministic: no clock, no unseeded randomness, no
/// iteration over a `HashMap`, and the `libm` crate for all of floating point
/// but `+ - * /` and `sqrt`.
pub trait Brain: Clone + Default + Serialize + DeserializeOwned + Send + 'static {
    /// The name that scenarios use for the brain, such as `veteran.v1`.
    const ID: &'static str;
    /// The version of the saved memory. Raise it when older memory no longer deserializes.
    const VERSION: u32 = 1;

    /// Called after every step. The commands take effect in the next.
    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>);

    /// Called after [`fly`](Self::fly). By default it aims and switches the drill, the scanner or the tow
    /// hook that each ship's `task` needs.
    fn work_tools(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        crate::tools::work_tools(view, commands);
    }

    /// Reads memory that another version saved, as MessagePack with named
    /// fields. By default the brain starts afresh.
    fn upgrade(_version: u32, _memory: &[u8]) -> Self {
        Self::default()
    }
}

/// A [`Brain`] of any type, as a trait object.
trait AnyBrain: Persist {
    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>);
}

impl<B: Brain> AnyBrain for Versioned<B> {
    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        // A zone has several brains, so a panic must say which brain it came from.
        let think = || {
            self.value.fly(view, commands);
            self.value.work_tools(view, commands);
        };
        if let Err(payload) = catch_unwind(AssertUnwindSafe(think)) {
            resume_unwind(Box::new(format!("brain `{}`: {}", B::ID, panic_message(&*payload))));
        }
    }
}

/// The brains that scenarios can name. The default registry holds the built-in brains.
#[derive(Clone, Debug)]
pub struct Brains(BTreeMap<&'static str, Factory<dyn AnyBrain>>);

impl Default for Brains {
    fn default() -> Brains {
        let mut brains = Brains(BTreeMap::new());
        let built_in = [
            Brains::add::<Doctrine>,
            Brains::add::<Kiter>,
            Brains::add::<Brawler>,
            Brains::add::<Ambusher>,
            Brains::add::<Veteran>,
        ];
        for add in built_in {
            add(&mut brains).expect("their ids differ");
        }
        brains
    }
}

impl Brains {
    pub fn add<B: Brain>(&mut self) -> Result<(), DuplicateId> {
        let factory: Factory<dyn AnyBrain> =
            |memory| Versioned::load(B::ID, B::VERSION, B::upgrade, memory);
        register(&mut self.0, "brains", B::ID, factory)
    }

    /// Lists the brains' ids, sorted.
    pub fn ids(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    fn factory(&self, id: &str) -> Factory<dyn AnyBrain> {
        *self.0.get(id).unwrap_or_else(|| panic!("no brain has the id `{id}`"))
    }
}

/// One side's brain in one zone, with its memory.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BrainInstance(Extension<dyn AnyBrain>);

impl BrainInstance {
    /// Panics if no brain has this id.
    pub fn new(id: &str, brains: &Brains) -> BrainInstance {
        BrainInstance(Extension::new(brains.factory(id)(None)))
    }

    pub fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>, brains: &Brains) {
        self.0.load(|id| brains.factory(id)).fly(view, commands);
    }
}
