//! What the declaration of a component tells the gateway. None of this is public API.

use std::marker::PhantomData;

use super::Stance;

/// Describes one component of an entity, whose value is a `T`.
#[doc(hidden)]
pub struct ComponentDeclaration<T> {
    pub name: &'static str,
    /// A pilot is sent the component only for an entity that has one of these stances towards it.
    pub shown_to: StanceSet,
    value: PhantomData<fn(T)>,
}

impl<T> ComponentDeclaration<T> {
    pub(super) const fn new(name: &'static str, shown_to: StanceSet) -> Self {
        ComponentDeclaration { name, shown_to, value: PhantomData }
    }
}

/// A set of stances, with one bit for each.
#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub struct StanceSet(u8);

impl StanceSet {
    pub(super) const fn of(stances: &[Stance]) -> StanceSet {
        match stances {
            [] => StanceSet(0),
            [first, rest @ ..] => StanceSet(bit(*first) | StanceSet::of(rest).0),
        }
    }

    #[inline]
    pub fn contains(self, stance: Stance) -> bool {
        self.0 & bit(stance) != 0
    }
}

#[inline]
const fn bit(stance: Stance) -> u8 {
    1 << stance as u8
}
