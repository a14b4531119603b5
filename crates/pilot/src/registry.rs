use std::collections::BTreeMap;

use crate::Brain;
use crate::brain::{AnyBrain, Saved, wake};
use crate::doctrine::Doctrine;

type Waker = fn(Option<&Saved>) -> Box<dyn AnyBrain>;

/// The code that content can name. The default holds what is built in.
#[derive(Clone, Debug)]
pub struct Registry {
    brains: BTreeMap<&'static str, Waker>,
}

/// A brain was registered under an id that is taken.
#[derive(Debug, thiserror::Error)]
#[error("two brains have the id `{0}`")]
pub struct DuplicateBrain(&'static str);

impl Default for Registry {
    fn default() -> Registry {
        Registry { brains: BTreeMap::from([(Doctrine::ID, wake::<Doctrine> as Waker)]) }
    }
}

impl Registry {
    /// Adds a brain under its [`Brain::ID`].
    pub fn with_brain<B: Brain>(mut self) -> Result<Registry, DuplicateBrain> {
        match self.brains.insert(B::ID, wake::<B>) {
            None => Ok(self),
            Some(_) => Err(DuplicateBrain(B::ID)),
        }
    }

    /// The brains' ids, sorted.
    pub fn brains(&self) -> impl Iterator<Item = &'static str> {
        self.brains.keys().copied()
    }

    pub(crate) fn waker(&self, id: &str) -> Waker {
        *self.brains.get(id).unwrap_or_else(|| panic!("no brain has the id `{id}`"))
    }
}
