//! How an observer in a crowded zone chooses whom to track.
//!
//! Only clear tracks compete to be the observer's contacts. Faint tracks have as many slots of
//! their own, or else a ship that is not detected could displace one that is.

use std::cmp::Ordering;

use orrery_model::{Chart, FactionId, Vec2};
use orrery_physics::Spot;
use orrery_ships::{Fading, SensorScratch, Track};

use super::signature_index::SignatureIndex;
use super::{Observer, notice};

#[derive(Default)]
pub(super) struct TrackSelection {
    /// Whether the observer tracks each ship, by place. All are false between looks.
    is_tracked: Vec<bool>,
    /// The places of the candidates that the observer does not track yet.
    strangers: Vec<u32>,
    /// Whether the observer's side is at war with each side.
    is_hated: Vec<bool>,
    /// The rank of each candidate in `Observer::tracks`. See [`rank`].
    ranks: Vec<u64>,
    selection: Vec<u64>,
    kept: Vec<Track>,
}

const NOT_HOSTILE: u64 = 1 << 62;
/// The rank of a faint track that will never be clear.
const HOPELESS: u64 = u64::MAX;

/// Orders candidates by one integer: the target, then hostiles, then the
/// strongest, then the lowest place, which is the low half.
#[inline]
fn rank(is_target: bool, hostile: bool, gain: f32, place: u32) -> u64 {
    // The bits of a positive float sort as it does.
    let weakness = !gain.to_bits() >> 1 & 0x3fff_ffff;
    u64::from(u32::from(!is_target) << 31 | u32::from(!hostile) << 30 | weakness) << 32
        | u64::from(place)
}

/// Writes to `places` those of the `spots` that are within `reach` times their radius, and returns
/// how many there are.
#[inline]
fn places_in_reach(spots: &[Spot], position: Vec2, reach: f64, places: &mut [u32]) -> usize {
    let mut count = 0;
    for spot in spots {
        // Each spot is written first, and only then kept or not, which needs no branch.
        places[count] = spot.index;
        let reach = reach * spot.radius;
        count += usize::from((spot.centre - position).length_squared() < reach * reach);
    }
    count
}

impl TrackSelection {
    /// Chooses the ships that the observer tracks. A new candidate starts from what it would have
    /// gathered since the last look. `factions` are those of the zone's sides.
    pub fn choose_tracks(
        &mut self,
        observer: &mut Observer<'_>,
        signature_index: &SignatureIndex,
        chart: &Chart,
        factions: &[FactionId],
        since_last_look: Fading,
    ) {
        let limit = observer.sensor_scratch.track_limit;
        self.is_tracked.resize(observer.roster.len(), false);
        self.is_hated.clear();
        self.is_hated
            .extend(factions.iter().map(|&other| chart.are_hostile(observer.own.faction, other)));
        self.ranks.clear();
        observer.tracks.clear();
        observer.tracks.extend(observer.track_table.tracks());
        observer.sensor_scratch.gains(
            observer.track_table.places(),
            &signature_index.signatures,
            observer.gains,
        );
        self.rank_the_rest(observer);

        // With a full list of hostiles, a stranger has to be stronger than the weakest.
        let weakest =
            self.cut_off(observer, limit, Track::is_clear).filter(|it| it & NOT_HOSTILE == 0);
        let weakest = weakest.and_then(|weakest| self.ranks.iter().position(|&it| it == weakest));
        // The bar is a little under the weakest's gain, since ranks are rounded.
        let to_beat = weakest.map_or(0.0, |index| 0.999 * observer.gains[index]);
        self.find_strangers(observer, signature_index, to_beat.max(SensorScratch::FAINTEST_GAIN));
        observer.sensor_scratch.gains(&self.strangers, &signature_index.signatures, observer.gains);
        let strangers = self.strangers.iter().zip(&*observer.gains);
        observer.tracks.extend(
            strangers.map(|(&place, &gain)| Track::of(place, since_last_look.gather(0.0, gain))),
        );
        self.rank_the_rest(observer);

        let clear = self.cut_off(observer, limit, Track::is_clear).unwrap_or(HOPELESS - 1);
        // Faint tracks that could not displace a contact are not worth keeping.
        let faint =
            self.cut_off(observer, limit, |it| !it.is_clear()).map_or(clear, |it| it.min(clear));
        self.adopt([faint, clear], observer);
    }

    /// Ranks those of the observer's tracks that have no rank yet, by the observer's gains.
    #[inline]
    fn rank_the_rest(&mut self, observer: &Observer<'_>) {
        let TrackSelection { is_hated, ranks, .. } = self;
        let unranked = observer.tracks[ranks.len()..].iter().zip(&*observer.gains);
        ranks.extend(unranked.map(|(track, &gain)| {
            let other = &observer.roster[track.ship as usize];
            let hostile = is_hated[usize::from(other.side)] | observer.own.is_at_odds_with(other);
            let rank =
                rank(observer.track_table.target == Some(track.ship), hostile, gain, track.ship);
            if track.is_clear() | (gain > SensorScratch::FAINTEST_GAIN) { rank } else { HOPELESS }
        }));
    }

    /// The worst of the best `limit` candidates of a kind, if there are that many.
    #[inline]
    fn cut_off(
        &mut self,
        observer: &Observer<'_>,
        limit: usize,
        is_of_kind: impl Fn(&Track) -> bool,
    ) -> Option<u64> {
        let TrackSelection { ranks, selection, .. } = self;
        selection.clear();
        selection.extend(
            ranks.iter().zip(&*observer.tracks).filter(|it| is_of_kind(it.1)).map(|it| *it.0),
        );
        match selection.len().cmp(&limit) {
            Ordering::Less => None,
            Ordering::Equal => selection.iter().copied().max(),
            Ordering::Greater => Some(*selection.select_nth_unstable(limit - 1).1),
        }
    }

    /// Lists at least those untracked ships that could give the observer this `gain`.
    fn find_strangers(
        &mut self,
        observer: &Observer<'_>,
        signature_index: &SignatureIndex,
        gain: f32,
    ) {
        let TrackSelection { is_tracked, strangers, .. } = self;
        let position = observer.sensor_scratch.position;
        let reach = observer.sensor_scratch.reach(gain);
        for &place in observer.track_table.places() {
            is_tracked[place as usize] = true;
        }
        strangers.clear();
        signature_index.filed(observer.roster).in_reach(
            position,
            reach,
            observer.own.side,
            |spots| {
                let mut count = strangers.len();
                strangers.resize(count + spots.len(), 0);
                count += places_in_reach(spots, position, reach, &mut strangers[count..]);
                strangers.truncate(count);
            },
        );
        strangers.retain(|&place| !is_tracked[place as usize]);
        // The order of the notices must not depend on the grid, which undetected ships shape.
        strangers.sort_unstable();
        for &place in observer.track_table.places() {
            is_tracked[place as usize] = false;
        }
    }

    /// Keeps the candidates that rank within the cut-off for faint tracks or for clear ones.
    fn adopt(&mut self, cut_offs: [u64; 2], observer: &mut Observer<'_>) {
        let TrackSelection { ranks, kept, .. } = self;
        kept.clear();
        for (index, &rank) in ranks.iter().enumerate() {
            let track = observer.tracks[index];
            let is_kept = rank <= cut_offs[usize::from(track.is_clear())];
            let is_contact = is_kept & track.is_clear();
            if is_contact != track.is_contact {
                observer.notices.push(notice(
                    &observer.own,
                    &observer.roster[track.ship as usize],
                    is_contact,
                ));
            }
            // Most kept tracks are old contacts, which come first and in order.
            if is_kept && kept.last().is_none_or(|last| last.ship < track.ship) {
                kept.push(Track { is_contact, ..track });
            } else if is_kept {
                kept.insert(
                    kept.partition_point(|it| it.ship < track.ship),
                    Track { is_contact, ..track },
                );
            }
        }
        observer.track_table.replace(kept);
    }
}

#[cfg(test)]
mod tests {
    use super::rank;

    #[test]
    fn the_target_comes_first_then_hostiles_then_the_strongest() {
        let best_first = [
            rank(true, false, 0.01, 9),
            rank(false, true, 7.0, 8),
            rank(false, true, 0.06, 2),
            rank(false, true, 0.06, 3),
            rank(false, false, 1e9, 1),
            rank(false, false, 0.0, 0),
        ];
        assert!(best_first.is_sorted());
    }
}
