//! Every ship's signature, filed so that an observer need not consider them all.

use std::sync::{Mutex, OnceLock};

use orrery_kernel::Helpers;
use orrery_model::Vec2;
use orrery_physics::{Grid, Spot};
use orrery_ships::Signature;

use crate::live::FlyingMember;

/// One flare would widen everybody's search, so the brightest few are kept out of the grids.
const MAX_FLARES: usize = 16;
const CELL_M: f64 = 200.0;

#[derive(Default)]
pub(super) struct SignatureIndex {
    /// Each ship's signature, by place.
    pub signatures: Vec<Signature>,
    /// The grids, once an observer has needed them in this step.
    filed: OnceLock<Grids>,
    /// The grids of an earlier step, which are kept for their allocations.
    spare: Mutex<Grids>,
}

/// The signatures, filed by side and by position.
#[derive(Default)]
pub(super) struct Grids {
    /// The index of each side's ships. A spot's radius is the ship's visibility.
    sides: Vec<SideIndex>,
}

#[derive(Default)]
struct SideIndex {
    grid: Grid,
    dim: Vec<Spot>,
    brightest_dim: f64,
    flares: Vec<Spot>,
    /// Scratch space, in which the flares are picked.
    brightness: Vec<f64>,
}

impl SideIndex {
    fn file(&mut self, spots: impl Iterator<Item = Spot>) {
        self.dim.clear();
        self.dim.extend(spots);
        self.brightness.clear();
        self.brightness.extend(self.dim.iter().map(|spot| spot.radius));
        self.brightest_dim = match self.brightness.len().checked_sub(MAX_FLARES + 1) {
            Some(rank) => *self.brightness.select_nth_unstable_by(rank, f64::total_cmp).1,
            None => 0.0,
        };
        self.flares.clear();
        self.flares.extend(self.dim.extract_if(.., |spot| spot.radius > self.brightest_dim));
        self.grid.rebuild(CELL_M, &self.dim);
    }
}

impl SignatureIndex {
    pub fn refill(&mut self, parts: &[Vec<Signature>]) {
        self.signatures.clear();
        for part in parts {
            self.signatures.extend_from_slice(part);
        }
        if let Some(grids) = self.filed.take() {
            self.spare = Mutex::new(grids);
        }
    }

    /// Files the signatures, if nobody has needed that yet in this step.
    #[inline]
    pub fn filed(&self, roster: &[FlyingMember]) -> &Grids {
        self.file(roster, Helpers::NONE)
    }

    #[inline]
    pub fn file(&self, roster: &[FlyingMember], helpers: &Helpers) -> &Grids {
        self.filed.get_or_init(|| {
            let mut grids = std::mem::take(&mut *self.spare.lock().expect("it is only taken"));
            grids.file(&self.signatures, roster, helpers);
            grids
        })
    }
}

impl Grids {
    fn file(&mut self, signatures: &[Signature], roster: &[FlyingMember], helpers: &Helpers) {
        let count = roster.iter().map(|member| usize::from(member.side) + 1).max().unwrap_or(0);
        self.sides.resize_with(count, SideIndex::default);
        helpers.for_each((0..).zip(&mut self.sides), |(side, side_index): (u16, _)| {
            let all = (0..).zip(signatures).zip(roster);
            let own = all.filter(|(_, member)| member.side == side);
            side_index.file(own.map(|((index, signature), _)| Spot {
                centre: signature.position,
                radius: signature.visibility,
                index,
            }));
        });
    }

    fn others(&self, own: u16) -> impl Iterator<Item = &SideIndex> {
        (0..).zip(&self.sides).filter(move |it| it.0 != own).map(|it| it.1)
    }

    /// Visits at least those ships of the other sides that are within `reach` times their
    /// visibility.
    #[inline]
    pub fn in_reach(&self, of: Vec2, reach: f64, own: u16, mut visit: impl FnMut(&[Spot])) {
        for side in self.others(own) {
            let extent = Vec2::new(1.0, 1.0) * (reach * side.brightest_dim);
            side.grid.within(of - extent, of + extent, &mut visit);
            visit(&side.flares);
        }
    }

    /// Visits the places of the other sides' ships that are within `radius`.
    pub fn within(&self, of: Vec2, radius: f64, own: u16, mut visit: impl FnMut(u32)) {
        let mut test = |spots: &[Spot]| {
            for it in spots.iter().filter(|it| (it.centre - of).length() <= radius) {
                visit(it.index);
            }
        };
        for side in self.others(own) {
            side.grid.within(
                of - Vec2::new(radius, radius),
                of + Vec2::new(radius, radius),
                &mut test,
            );
            test(&side.flares);
        }
    }
}
