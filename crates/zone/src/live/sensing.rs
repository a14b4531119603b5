//! Who tracks whom. A side always knows its own ships, so they take no tracks.

use orrery_kernel::Id;
use orrery_model::{FactionId, Turn, Vec2};
use orrery_physics::{Grid, Spot};
use orrery_ships::{Fading, Ship, Signature, Track};

use super::Live;

/// How often an observer in a crowded zone looks for new candidates.
const LOOK_EVERY_S: f64 = 0.5;

#[derive(Default)]
pub(super) struct Scratch {
    signatures: Vec<Signature>,
    spots: Vec<Spot>,
    grid: Grid,
    /// Best first when sorted: see [`rank`].
    candidates: Vec<u64>,
    tracks: Vec<Track>,
}

impl Live {
    pub fn sense(&mut self, turn: &Turn) {
        let (scratch, roster) = (&mut self.scratch.sensing, &self.scratch.roster[..]);
        let signature = |(body, ship): (usize, &Ship)| Signature {
            position: self.scene.bodies.position(body),
            visibility: ship.visibility(),
        };
        scratch.signatures.clear();
        scratch.signatures.extend((self.fixtures..).zip(&self.ships).map(signature));

        let (dt, period) = (turn.tempo().dt(), turn.tempo().ticks(LOOK_EVERY_S));
        let (fading, since_last_look) = (Fading::over(dt), Fading::over(dt * (period - 1) as f64));
        let mut brightest = None;
        for (place, ship) in self.ships.iter_mut().enumerate() {
            let (at, sensitivity) = (scratch.signatures[place].position, ship.outfit().sensitivity);
            if roster.len() <= ship.outfit().track_limit + 1 {
                scratch.track_all(ship, roster);
            } else if (turn.now().0 + ship.id.counter()).is_multiple_of(period) {
                let brightest = *brightest.get_or_insert_with(|| scratch.file(sensitivity));
                let hostile = |other| turn.chart().are_hostile(roster[place].1, other);
                scratch.look(ship, at, brightest, roster, hostile, since_last_look);
            }
            for track in &mut ship.tracks {
                track.gather(scratch.signatures[track.ship as usize].gain(at, sensitivity), fading);
            }
            let tracks = &ship.tracks;
            ship.target = ship.target.filter(|&t| find(tracks, t).is_some_and(Track::is_contact));
        }
    }
}

#[inline]
fn find(tracks: &[Track], ship: u32) -> Option<&Track> {
    tracks.binary_search_by_key(&ship, |track| track.ship).ok().map(|place| &tracks[place])
}

/// Orders candidates by one integer: the target, then hostiles, then the
/// strongest, then the lowest place, which is the low half.
#[inline]
fn rank(is_target: bool, hostile: bool, gain: f64, place: u32) -> u64 {
    // The bits of a positive float sort as it does.
    let weakness = !(gain as f32).to_bits() >> 1 & 0x3fff_ffff;
    u64::from(u32::from(!is_target) << 31 | u32::from(!hostile) << 30 | weakness) << 32
        | u64::from(place)
}

impl Scratch {
    fn track_all(&mut self, ship: &mut Ship, roster: &[(Id, FactionId)]) {
        let others = (0..).zip(roster).filter(|(_, other)| other.1 != ship.faction);
        if others.clone().count() != ship.tracks.len() {
            let track = |(place, _)| find(&ship.tracks, place).copied().unwrap_or(Track::of(place));
            ship.tracks = others.map(track).collect();
        }
    }

    /// Puts every ship in the grid, and returns the highest visibility.
    fn file(&mut self, sensitivity: f64) -> f64 {
        let spots = (0..).zip(&self.signatures).map(|(index, s)| Spot {
            centre: s.position,
            radius: 0.0,
            index,
        });
        self.spots.clear();
        self.spots.extend(spots);
        let brightest = self.signatures.iter().map(|s| s.visibility).fold(0.0, f64::max);
        self.grid.rebuild((Signature::reach(brightest, sensitivity) / 4.0).max(10.0), &self.spots);
        brightest
    }

    /// Keeps the best of the ship's contacts and of the ships within its reach.
    fn look(
        &mut self,
        ship: &mut Ship,
        at: Vec2,
        brightest: f64,
        roster: &[(Id, FactionId)],
        hostile: impl Fn(FactionId) -> bool,
        since_last_look: Fading,
    ) {
        let Scratch { signatures, grid, candidates, tracks, .. } = self;
        let (sensitivity, limit) = (ship.outfit().sensitivity, ship.outfit().track_limit);
        let gain = |place: u32| signatures[place as usize].gain(at, sensitivity);
        let in_reach = |place: u32| {
            let Signature { position, visibility } = signatures[place as usize];
            let reach = Signature::reach(visibility, sensitivity);
            (position - at).length_squared() < reach * reach
        };
        let ranked = |place: u32| {
            rank(ship.target == Some(place), hostile(roster[place as usize].1), gain(place), place)
        };
        candidates.clear();
        let reach = Signature::reach(brightest, sensitivity);
        grid.within(at - Vec2::new(reach, reach), at + Vec2::new(reach, reach), |spots| {
            let others =
                spots.iter().map(|s| s.index).filter(|&p| roster[p as usize].1 != ship.faction);
            candidates.extend(others.filter(|&place| in_reach(place)).map(ranked));
        });
        let fading_out = ship.tracks.iter().filter(|t| t.is_contact() && !in_reach(t.ship));
        candidates.extend(fading_out.map(|track| ranked(track.ship)));
        if candidates.len() > limit {
            candidates.select_nth_unstable(limit);
            candidates.truncate(limit);
        }
        candidates.sort_unstable_by_key(|&rank| rank as u32);

        let track = |place: u32| {
            find(&ship.tracks, place).copied().unwrap_or_else(|| {
                let mut new = Track::of(place);
                new.gather(gain(place), since_last_look);
                new
            })
        };
        tracks.clear();
        tracks.extend(candidates.iter().map(|&rank| track(rank as u32)));
        ship.tracks.clone_from(tracks);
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
