//! Hits, and death.

use orrery_kernel::Id;
use orrery_model::sight::Layer;
use orrery_model::{Death, Vec2};

use super::{Ship, ShipState};
use crate::catalog::figures as f;
use crate::graph::Graph;
use crate::hull::{CELL_M, Hull};
use crate::shape::{MAX_ACROSS, Rows};
use crate::{BROKEN_HP, min};

const FATAL_EXPOSURE: f64 = 0.99;

/// A hit, in the victim's frame.
#[derive(Clone, Copy, Debug)]
pub struct Blow {
    pub by: Id,
    /// The offset of the impact from the victim's centre.
    pub offset: Vec2,
    /// The shot's direction, as a unit vector.
    pub direction: Vec2,
    pub damage_hp: f64,
    pub spread_cells: f64,
    pub penetration_cells: f64,
}

impl Ship {
    /// Unless a shield takes it, the damage is split equally over the cells struck.
    /// Each share depletes the cell's armour, then its item, then the hull. Returns how deep the
    /// blow went.
    pub fn suffer(&mut self, blow: &Blow) -> Layer {
        let (state, graph) = self.parts();
        if state.is_shielded_from(graph, blow.damage_hp) {
            return Layer::Shield;
        }
        // The credit for a kill goes to the blow that made it.
        if !matches!(state.death(), Some(Death::Hull | Death::Cockpit)) {
            state.last_hit_by = Some(blow.by);
        }
        let hull = &*graph.frame.hull;
        let mut struck = [0; MAX_ACROSS];
        select_cells(hull, blow, &mut struck);
        let rows = &struck[..hull.shape.rows.len()];
        let share =
            blow.damage_hp / f64::from(rows.iter().map(|bits| bits.count_ones()).sum::<u32>());
        let mut layer = Layer::Armour;
        for (row, mut bits) in rows.iter().copied().enumerate() {
            while bits != 0 {
                let cell =
                    hull.find([bits.trailing_zeros() as usize, row]).expect("it is in the hull");
                let mut left = share - absorb(&mut state.armour_hp[cell], share);
                if left > 0.0 {
                    layer = Layer::Hull;
                }
                left -=
                    graph.frame.occupants[cell].map_or(0.0, |item| state.harm(graph, item, left));
                absorb(&mut state.hull_hp, left);
                bits &= bits - 1;
            }
        }
        layer
    }

    /// Whether a shield is up.
    #[inline]
    pub fn is_shielded(&self) -> bool {
        self.graph().shields.iter().any(|it| self.state.is_set(it.memory))
    }

    /// The share of the hull's durability that is left.
    #[inline]
    pub fn hull(&self) -> f64 {
        self.state.hull_hp / self.graph().frame.hull.durability_hp
    }

    /// If the ship is dead, returns the first cause that applies, and the attacker if a blow killed
    /// it.
    #[inline]
    pub fn death(&self) -> Option<(Death, Option<Id>)> {
        let cause = self.state.death()?;
        Some((
            cause,
            self.state.last_hit_by.filter(|_| matches!(cause, Death::Hull | Death::Cockpit)),
        ))
    }
}

impl ShipState {
    #[inline]
    fn death(&self) -> Option<Death> {
        if self.hull_hp <= BROKEN_HP {
            Some(Death::Hull)
        } else if self.derived.is_cockpit_lost {
            Some(Death::Cockpit)
        } else if self.heatstroke > FATAL_EXPOSURE {
            Some(Death::Heatstroke)
        } else if self.hypothermia > FATAL_EXPOSURE {
            Some(Death::Hypothermia)
        } else {
            None
        }
    }

    fn is_shielded_from(&mut self, graph: &Graph, damage_hp: f64) -> bool {
        let Some(slots) = graph.shields.iter().find(|it| self.is_set(it.memory)) else {
            return false;
        };
        let shield = f::Shield::at(&self.derived.stats, slots.stats);
        let is_paid = self.request(graph, damage_hp * shield.cost_j_hp);
        if is_paid {
            self.derived.heat_j[slots.item] += damage_hp / shield.efficiency;
        }
        is_paid
    }
}

/// Takes as much of `damage` from `hp` as there is, and returns the amount taken.
fn absorb(hp: &mut f64, damage: f64) -> f64 {
    let taken = min(*hp, damage);
    *hp -= taken;
    taken
}

fn select_cells(hull: &Hull, blow: &Blow, struck: &mut Rows) {
    let include = |struck: &mut Rows, cell: usize| {
        let [column, row] = hull.shape.cells[cell];
        struck[usize::from(row)] |= 1 << column;
    };
    let first = hull.nearest(blow.offset);
    include(struck, first);
    for _ in 0..(blow.spread_cells + 0.5) as usize {
        let mut above = 0;
        for (row, cells) in hull.shape.rows.iter().enumerate() {
            let near = above | struck[row] | struck.get(row + 1).copied().unwrap_or(0);
            above = std::mem::replace(&mut struck[row], (near | near << 1 | near >> 1) & cells);
        }
    }
    let depths =
        (1..).map(|half| f64::from(half) / 2.0).take_while(|&it| it < blow.penetration_cells);
    let samples = depths.map(|depth| hull.offsets[first] + blow.direction * (depth * CELL_M));
    for cell in samples.map_while(|point| hull.containing(point)) {
        include(struck, cell);
    }
}
