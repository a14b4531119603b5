//! The numbers by which actions name a ship's fittings and controls.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The numbers of one ship's fittings and controls. Each keeps its number for as long as it is on
/// the ship, and what is fitted later takes the next numbers.
///
/// Until a fitting is removed the numbers are the indices, and nothing is kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Numbering(Option<Box<Lists>>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Lists {
    fittings: Numbers,
    controls: Numbers,
}

/// The numbers of a list that grows only at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Numbers {
    /// The numbers of the entries that the last removal left.
    kept: Vec<u16>,
    /// The number from which the entries after those count up.
    next: u16,
}

static INDICES: Numbers = Numbers { kept: Vec::new(), next: 0 };

impl Numbering {
    /// The number of each fitting in turn. It goes on past the last fitting.
    pub fn fittings(&self) -> impl Iterator<Item = u16> {
        self.0.as_ref().map_or(&INDICES, |lists| &lists.fittings).all()
    }

    /// The number of each control in turn. It goes on past the last control.
    pub fn controls(&self) -> impl Iterator<Item = u16> {
        self.0.as_ref().map_or(&INDICES, |lists| &lists.controls).all()
    }

    /// The index of the fitting with this number, on a ship that has `count` fittings.
    pub fn find_fitting(&self, number: u16, count: usize) -> Option<usize> {
        self.fittings().take(count).position(|it| it == number)
    }

    /// The index of the control with this number, on a ship that has `count` controls.
    pub fn find_control(&self, number: u16, count: usize) -> Option<usize> {
        self.controls().take(count).position(|it| it == number)
    }

    /// Retires the numbers of the fitting at `index` and of its controls. `controls` says how many
    /// controls each fitting has, before the removal.
    pub fn remove_fitting(&mut self, index: usize, controls: &[usize]) {
        let lists = self.0.get_or_insert_default();
        lists.fittings.remove(index..index + 1, controls.len());
        let first: usize = controls[..index].iter().sum();
        lists.controls.remove(first..first + controls[index], controls.iter().sum());
    }
}

impl Numbers {
    /// The numbers start again from 0 when they run out, and then skip those that are in use.
    fn all(&self) -> impl Iterator<Item = u16> {
        let later = (self.next..=u16::MAX).chain(0..self.next);
        self.kept.iter().copied().chain(later.filter(|number| !self.kept.contains(number)))
    }

    /// Removes some indices from a list that has `count` entries.
    fn remove(&mut self, indices: Range<usize>, count: usize) {
        let mut kept = Vec::from_iter(self.all().take(count));
        if let Some(newest) = kept.last().filter(|_| count > self.kept.len()) {
            self.next = newest.wrapping_add(1);
        }
        kept.drain(indices);
        self.kept = kept;
    }
}
