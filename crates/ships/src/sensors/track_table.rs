//! What one ship has detected of the others, and which of them are its contacts.

use serde::{Deserialize, Serialize};

use super::{CONTACT_INFORMATION, Fading, Ping};
use crate::min;

/// What one observer has gathered about one other ship.
#[derive(Clone, Copy, Debug)]
pub struct Track {
    /// The other ship's index among the zone's ships.
    pub ship: u32,
    /// Whether the track is a contact. Even a clear track is not, if the observer has no room for
    /// it.
    pub is_contact: bool,
    pub information: f32,
}

impl Track {
    pub fn of(ship: u32, information: f32) -> Track {
        Track { ship, is_contact: false, information }
    }

    #[inline]
    pub fn is_clear(&self) -> bool {
        self.information > CONTACT_INFORMATION
    }

    pub fn shows_armour(&self) -> bool {
        self.is_contact && self.information > 0.2
    }

    pub fn shows_fittings(&self) -> bool {
        self.is_contact && self.information > 0.8
    }
}

/// What a ship knows of the others in its zone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TrackTable {
    /// The tracked ships' indices: first the contacts in ascending order, and then the others in
    /// ascending order.
    places: Vec<u32>,
    /// The information about each ship in `places`.
    information: Vec<f32>,
    /// How many of `places` are contacts.
    contacts: usize,
    /// The targeted ship, which is one of the contacts.
    pub target: Option<u32>,
    pub pings: Vec<Ping>,
}

impl TrackTable {
    /// The indices of all tracked ships, in the order of [`TrackTable::tracks`].
    #[inline]
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// The indices of the contacts, in ascending order.
    #[inline]
    pub fn contacts(&self) -> &[u32] {
        &self.places[..self.contacts]
    }

    #[inline]
    pub fn tracks(&self) -> impl ExactSizeIterator<Item = Track> {
        let all = self.places.iter().zip(&self.information).enumerate();
        all.map(|(index, (&ship, &information))| Track {
            ship,
            is_contact: index < self.contacts,
            information,
        })
    }

    pub fn find(&self, ship: u32) -> Option<Track> {
        let index = self.places.iter().position(|&place| place == ship)?;
        Some(Track {
            ship,
            is_contact: index < self.contacts,
            information: self.information[index],
        })
    }

    pub fn has_contact(&self, ship: u32) -> bool {
        self.contacts().contains(&ship)
    }

    /// Replaces all tracks. `tracks` must be sorted by ship. The target is let go if it is no
    /// longer a contact.
    pub fn replace(&mut self, tracks: &[Track]) {
        self.contacts = tracks.iter().filter(|track| track.is_contact).count();
        self.places.resize(tracks.len(), 0);
        self.information.resize(tracks.len(), 0.0);
        let mut next = [self.contacts, 0];
        for track in tracks {
            let index = &mut next[usize::from(track.is_contact)];
            self.places[*index] = track.ship;
            self.information[*index] = track.information;
            *index += 1;
        }
        self.target = self.target.filter(|&target| self.has_contact(target));
    }

    /// Gathers information for one step, with a gain for each track. Returns true if a contact has
    /// faded, or if a track has become clear and there is room for it.
    #[inline]
    pub fn gather(&mut self, gains: &[f32], fading: Fading, track_limit: usize) -> bool {
        for (it, &gain) in self.information.iter_mut().zip(gains) {
            *it = fading.gather(*it, gain);
        }
        let (contacts, others) = self.information.split_at(self.contacts);
        let clear =
            |all: &[f32]| all.iter().map(|&it| u32::from(it > CONTACT_INFORMATION)).sum::<u32>();
        clear(contacts) as usize != contacts.len()
            || (self.contacts < track_limit && clear(others) > 0)
    }

    /// Drops the contacts that have faded, and then admits clear tracks while there is room.
    /// `announce` is called with each such ship, and whether the contact was gained.
    pub fn review(&mut self, track_limit: usize, mut announce: impl FnMut(u32, bool)) {
        while let Some(index) =
            self.information[..self.contacts].iter().position(|&it| it <= CONTACT_INFORMATION)
        {
            let track = self.remove(index);
            self.insert(Track { is_contact: false, ..track });
            self.target = self.target.filter(|&target| target != track.ship);
            announce(track.ship, false);
        }
        while self.contacts < track_limit
            && let Some(index) =
                self.information[self.contacts..].iter().position(|&it| it > CONTACT_INFORMATION)
        {
            let track = self.remove(self.contacts + index);
            self.insert(Track { is_contact: true, ..track });
            announce(track.ship, true);
        }
    }

    fn remove(&mut self, index: usize) -> Track {
        let is_contact = index < self.contacts;
        self.contacts -= usize::from(is_contact);
        Track {
            ship: self.places.remove(index),
            is_contact,
            information: self.information.remove(index),
        }
    }

    fn insert(&mut self, track: Track) {
        let among =
            if track.is_contact { 0..self.contacts } else { self.contacts..self.places.len() };
        let index = among.start + self.places[among].partition_point(|&place| place < track.ship);
        self.places.insert(index, track.ship);
        self.information.insert(index, track.information);
        self.contacts += usize::from(track.is_contact);
    }

    /// Adds to what is known of a ship that is tracked, or else starts to track it.
    pub fn add_echo(&mut self, ship: u32, echo: f32) {
        let search = |places: &[u32]| places.binary_search(&ship);
        let among_others = || search(&self.places[self.contacts..]).map(|it| it + self.contacts);
        match search(self.contacts()).or_else(|_| among_others()) {
            Ok(index) => self.information[index] = min(self.information[index] + echo, 1.0),
            Err(_) => self.insert(Track::of(ship, min(echo, 1.0))),
        }
    }

    /// Applies the ships' new indices. `new_place` must keep the order of the ships that stay.
    /// `lost` is called with each contact that does not stay.
    #[inline]
    pub fn renumber(&mut self, new_place: impl Fn(u32) -> Option<u32>, mut lost: impl FnMut(u32)) {
        let mut index = 0;
        while let Some(place) = self.places.get_mut(index) {
            if let Some(new) = new_place(*place) {
                *place = new;
                index += 1;
                continue;
            }
            let track = self.remove(index);
            if track.is_contact {
                lost(track.ship);
            }
        }
        self.target = self.target.and_then(new_place);
    }

    /// Returns the table's arrays, after reserving room for the usual number of contacts and a few
    /// more tracks.
    pub(crate) fn reserved(&mut self) -> (&mut Vec<u32>, &mut Vec<f32>) {
        let more = 44_usize.saturating_sub(self.places.len());
        self.places.reserve_exact(more);
        self.information.reserve_exact(more);
        (&mut self.places, &mut self.information)
    }

    #[inline]
    pub(crate) fn prefetch(&self, with_information: bool) {
        crate::cpu::prefetch(&self.places);
        crate::cpu::prefetch(if with_information { &self.information[..] } else { &[] });
    }
}
