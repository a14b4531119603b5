//! Splits a phase of a large zone's step among threads.
//!
//! The ships are cut into **parts**, each a run of consecutive places. A part's work changes only
//! its own ships, and writes all else to its own output. The phase then applies the outputs in the
//! order of the parts, so the result is the same however the ships were cut.

use orrery_kernel::Helpers;
use orrery_ships::Ship;

/// With fewer ships than this, waking a helper costs about as much as it saves.
const MIN_SHIPS: usize = 1500;
/// A part is at least this long, so that it can prefetch its ships.
const MIN_PART_SHIPS: usize = 256;
/// With several parts for each thread, a thread that starts late or runs slowly holds up no other.
const PARTS_PER_THREAD: usize = 8;

/// The helpers that are worth calling on in a zone with this many ships.
#[inline]
pub(super) fn helpers_for(ships: usize, helpers: &Helpers) -> &Helpers {
    if ships < MIN_SHIPS { Helpers::NONE } else { helpers }
}

/// Calls `work` for each part, with the place of its first ship, its ships and its output. There
/// is one output for each part afterwards.
#[inline]
pub(super) fn for_each_part<O: Default + Send>(
    ships: &mut [Ship],
    outputs: &mut Vec<O>,
    helpers: &Helpers,
    work: impl Fn(usize, &mut [Ship], &mut O) + Sync,
) {
    let helpers = helpers_for(ships.len(), helpers);
    if helpers.count() == 0 {
        outputs.resize_with(1, O::default);
        return work(0, ships, &mut outputs[0]);
    }
    let length = ships.len().div_ceil((helpers.count() + 1) * PARTS_PER_THREAD).max(MIN_PART_SHIPS);
    outputs.resize_with(ships.len().div_ceil(length), O::default);
    let parts = ships.chunks_mut(length).zip(outputs).enumerate();
    helpers.for_each(parts, |(index, (ships, output))| work(index * length, ships, output));
}
