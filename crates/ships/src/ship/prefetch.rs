//! Keeps a large battle fast although it does not fit in the cache. The ships' arrays are laid side
//! by side, and each phase prefetches its next ships.

use std::mem::offset_of;

use super::Ship;
use crate::cpu::{prefetch, prefetch_front};

/// In a zone with fewer ships than this, everything is in the cache already.
const MIN_SHIPS: usize = 200;
/// How many bytes at the front of a ship are read by renumbering, by sensing, by a view, and by
/// executing or settling.
const TRACKS_BYTES: usize = offset_of!(Ship, graph);
const SENSING_BYTES: usize = offset_of!(Ship, state.derived.visibility);
const VIEW_BYTES: usize = offset_of!(Ship, state.derived.touched);
const EQUIPMENT_BYTES: usize = offset_of!(Ship, state.locked_on);

/// What a phase is about to read of each ship.
#[derive(Clone, Copy)]
pub enum Needs {
    Obeying,
    Executing,
    Settling,
    Sensing,
    Viewing,
    Renumbering,
}

/// Prefetches the ships after the one at `place`. A phase calls this as it comes to each ship.
#[inline(always)]
pub fn fetch_ahead(ships: &[Ship], place: usize, needs: Needs) {
    if ships.len() < MIN_SHIPS {
        return;
    }
    // A ship's arrays can be asked for only once the ship itself is in the cache.
    let (Some(Ship { state, track_table, .. }), Some(later)) =
        (ships.get(place + 2), ships.get(place + 5))
    else {
        return;
    };
    match needs {
        Needs::Obeying => prefetch(std::slice::from_ref(&later.state.controls)),
        Needs::Executing | Needs::Settling => {
            prefetch_front::<_, EQUIPMENT_BYTES>(later);
            for array in [&state.memory, &state.glows, &state.kelvin, &state.derived.heat_j] {
                prefetch(array);
            }
            prefetch(&state.guns);
            // A ship that has been damaged has stats of its own.
            prefetch(&state.derived.stats);
            if let Needs::Executing = needs {
                prefetch_front::<_, 1>(&later.id);
                let wearing = ships[place + 2].graph.iter().flat_map(|graph| &graph.wearing);
                for &item in wearing {
                    prefetch(&state.items[item..=item]);
                }
            }
        }
        Needs::Sensing => {
            prefetch_front::<_, SENSING_BYTES>(later);
            prefetch(&state.memory);
            track_table.prefetch(true);
            if let Some(graph) = &ships[place + 2].graph {
                for &sensor in &graph.sensors {
                    let at = graph.nodes[sensor].slots.stats as usize;
                    prefetch(&state.derived.stats[at..=at]);
                }
            }
        }
        Needs::Viewing => {
            prefetch_front::<_, VIEW_BYTES>(later);
            prefetch(&state.guns);
            track_table.prefetch(false);
        }
        Needs::Renumbering => {
            prefetch_front::<_, TRACKS_BYTES>(later);
            track_table.prefetch(false);
        }
    }
}

/// Prefetches the ships that are about to be hit. `victims` are their indices, in order, from that
/// of the current hit on.
#[inline(always)]
pub fn fetch_victims_ahead(ships: &[Ship], victims: &[usize]) {
    let (Some(&next), Some(&later)) = (victims.get(2), victims.get(5)) else { return };
    prefetch_front::<_, { size_of::<Ship>() }>(&ships[later]);
    let state = &ships[next].state;
    prefetch(&state.armour_hp);
    prefetch(&state.items);
}

/// Moves each kind of array that a step reads next to those of the other ships. A ship's
/// own are allocated together, so that otherwise each phase would need a page for each ship.
pub fn pack_closely(ships: &mut [Ship]) {
    if ships.len() >= MIN_SHIPS {
        // No old array is freed before all are moved, or the new ones would fill the holes.
        let _old = (
            relocate(ships, |ship| &mut ship.state.kelvin),
            relocate(ships, |ship| &mut ship.state.memory),
            relocate(ships, |ship| &mut ship.state.glows),
            relocate(ships, |ship| &mut ship.state.guns),
            relocate(ships, |ship| &mut ship.state.items),
            relocate(ships, |ship| &mut ship.state.derived.heat_j),
            relocate(ships, |ship| ship.track_table.reserved().0),
            relocate(ships, |ship| ship.track_table.reserved().1),
        );
    }
}

fn relocate<T>(ships: &mut [Ship], array: fn(&mut Ship) -> &mut Vec<T>) -> Vec<Vec<T>> {
    let moved = |old: &mut Vec<T>| {
        let mut new = Vec::with_capacity(old.capacity());
        new.append(old);
        std::mem::replace(old, new)
    };
    ships.iter_mut().map(array).map(moved).collect()
}
