//! Where an item may go, and why not.

use orrery_model::{Facing, Place};

use super::{Frame, Mount};
use crate::catalog::item_kind::ItemKind;
use crate::hull::USUAL_ARC_DEG;

const MAX_FITTINGS: usize = 1024;

pub(super) struct ItemPlacement {
    pub cells: Vec<usize>,
    pub facing: Facing,
    pub arc_deg: f64,
}

/// Why an item cannot be fitted at a place.
pub(crate) enum Misfit {
    Consumable,
    TooMany,
    SecondCockpit,
    /// The item needs no hardpoint, and this is the first of its cells that it may not cover.
    Blocked([usize; 2]),
    /// The hardpoint with this index already has an item.
    Taken(usize),
    NoHardpoint,
}

impl Frame {
    /// Works out which cells an item would cover. An item that needs a hardpoint takes the
    /// hardpoint's facing, whatever `facing` is.
    pub(super) fn place(
        &self,
        kind: &ItemKind,
        at: [usize; 2],
        facing: Facing,
    ) -> Result<ItemPlacement, Misfit> {
        let hull = &self.hull;
        let cover = |facing: Facing| {
            let moved =
                move |cell: &Place| [0, 1].map(|axis| at[axis].saturating_add(cell[axis].into()));
            kind.shapes[facing as usize].cells.iter().map(moved)
        };
        if kind.consumable.is_some() {
            return Err(Misfit::Consumable);
        } else if self.mounts.len() == MAX_FITTINGS {
            return Err(Misfit::TooMany);
        } else if self.cockpit.is_some() && kind.carries("cockpit") {
            return Err(Misfit::SecondCockpit);
        }
        let Some(wanted) = &kind.hardpoint else {
            let is_free = |&cell: &usize| {
                self.occupants[cell].is_none()
                    && hull.hardpoint_on[cell].is_none()
                    && hull.is_interior(cell)
            };
            let cells = cover(facing)
                .map(|place| hull.find(place).filter(is_free).ok_or(Misfit::Blocked(place)));
            return Ok(ItemPlacement {
                cells: cells.collect::<Result<_, _>>()?,
                facing,
                arc_deg: USUAL_ARC_DEG,
            });
        };
        let inside = |facing: Facing| {
            let cells: Vec<usize> =
                cover(facing).map(|place| hull.find(place)).collect::<Option<_>>()?;
            let index = hull.hardpoint_on[cells[0]]?;
            let hardpoint = &hull.hardpoints[index];
            let is_whole = cells.iter().all(|&it| hull.hardpoint_on[it] == Some(index));
            let suits = is_whole && hardpoint.kind == *wanted && hardpoint.facing == facing;
            suits.then_some((index, ItemPlacement { cells, facing, arc_deg: hardpoint.arc_deg }))
        };
        match Facing::ALL.into_iter().find_map(inside) {
            Some((hardpoint, _)) if self.occupant_of(hardpoint).is_some() => {
                Err(Misfit::Taken(hardpoint))
            }
            Some((_, placement)) => Ok(placement),
            None => Err(Misfit::NoHardpoint),
        }
    }

    fn occupant_of(&self, hardpoint: usize) -> Option<&Mount> {
        self.mounts.iter().find(|mount| self.hull.hardpoint_on[mount.cells[0]] == Some(hardpoint))
    }

    /// Finds the first place where an item fits, searching by row, then column, then facing.
    pub(crate) fn first_fit(&self, kind: &ItemKind) -> Option<(Place, Facing)> {
        let width = self.hull.shape.width;
        let height = self.hull.shape.rows.len();
        let mut tries = (0..width * height)
            .flat_map(|n| Facing::ALL.map(|facing| ([n % width, n / width], facing)));
        tries.find_map(|(at, facing)| {
            Some((at.map(|it| it as u8), self.place(kind, at, facing).ok()?.facing))
        })
    }

    /// Describes a misfit. Returns the problem, as text to follow the item's name, and the fix.
    pub(crate) fn explain(
        &self,
        misfit: Misfit,
        kind: &ItemKind,
        at: [usize; 2],
    ) -> (String, String) {
        let hull = &self.hull;
        let wanted = kind.hardpoint.as_deref().unwrap_or_default();
        let hardpoint_at =
            |place| Some(&hull.hardpoints[hull.hardpoint_on[hull.find(place)?]?].kind);
        let why = match misfit {
            Misfit::Consumable => {
                return (
                    "is a consumable, which cannot be fitted".into(),
                    "put it in the design's `stores`".into(),
                );
            }
            Misfit::TooMany => {
                return ("is one fitting too many".into(), format!("fit at most {MAX_FITTINGS}"));
            }
            Misfit::SecondCockpit => {
                return ("is a second cockpit".into(), "fit at most one".into());
            }
            Misfit::Blocked(place) => {
                let what = match (
                    hull.find(place).map(|cell| self.occupants[cell]),
                    hardpoint_at(place),
                ) {
                    (None, _) => "outside the hull".to_owned(),
                    (Some(Some(other)), _) => {
                        format!("taken by `{}`", self.mounts[other].kind.name)
                    }
                    (_, Some(hardpoint)) => format!("a `{hardpoint}` hardpoint"),
                    _ => "on the hull's exterior, since it lacks some of its eight neighbours"
                        .to_owned(),
                };
                format!("covers {place:?}, which is {what}")
            }
            Misfit::Taken(hardpoint) => {
                let occupant = self.occupant_of(hardpoint).expect("it is taken");
                format!("is in a hardpoint that `{}` has taken", occupant.kind.name)
            }
            Misfit::NoHardpoint => match hardpoint_at(at) {
                Some(here) if **here == *wanted => {
                    format!("sticks out of its `{wanted}` hardpoint")
                }
                Some(here) => {
                    format!("needs a `{wanted}` hardpoint, but that is a `{here}` hardpoint")
                }
                None => format!("needs a `{wanted}` hardpoint, and there is none there"),
            },
        };
        let fix = match self.first_fit(kind) {
            Some((at, facing)) if facing == Facing::Forward || kind.hardpoint.is_some() => {
                format!("there is room for it at {at:?}")
            }
            Some((at, facing)) => {
                format!("there is room for it at {at:?}, facing {facing:?}").to_lowercase()
            }
            None if kind.hardpoint.is_some() => {
                format!(
                    "hull `{}` has no free `{wanted}` hardpoint that is large enough: add one, or remove an item",
                    hull.name
                )
            }
            None => format!(
                "hull `{}` has no room for it on its interior cells: enlarge it, or remove an item",
                hull.name
            ),
        };
        (why, fix)
    }
}
