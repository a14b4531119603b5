//! Chooses what one view says.
//!
//! A view first has the entities that come at every step: the pilot's ships, their contacts, the
//! stations, and all that is near. Without a budget, so does every other ship in sight. Then come
//! the effects. With a budget, the other ships then take turns in the bytes that are left.
//!
//! The work follows what is sent, because the frame's batches tell which ships have come and gone.

use std::sync::LazyLock;

use orrery_kernel::Id;
use orrery_protocol::binary::Baseline;
use orrery_protocol::wire::{RemovalReason, Stance};

use super::Scope;
use super::budget::Budget;
use super::effects::{EffectChooser, ShownShots};
use super::focus::{Focus, foci, is_within, remoteness};
use super::handles::{Handle, HandleSet, Handles, Known};
use super::turns::Turns;
use super::writer::{Update, Writer};
use crate::frame::{Class, Entity, Frame, Key, Parts, Serial, Slot};
use crate::sight::{Seen, Sight};

/// What a replica keeps from one view to the next, until a snapshot.
#[derive(Default)]
pub(super) struct Holdings {
    handles: Handles,
    /// The entities that came at every step, as of the last view.
    urgent: HandleSet,
    turns: Turns,
    /// For each slot, the `born` of the entity that waits in `turns`, or 0.
    waiting: Vec<Serial>,
    /// The usual size of a turn, for an entity that the client has and for one that is new to it.
    known_turn_bytes: Option<f64>,
    new_turn_bytes: Option<f64>,
    /// Whether the last view had no room for some who were waiting for a turn.
    is_crowded: bool,
    shown_shots: ShownShots,
}

/// Entities that a view must look at.
#[derive(Default)]
struct Visits {
    known: HandleSet,
    /// Those that the client does not have, perhaps more than once each.
    new: Vec<(Key, Slot)>,
}

pub(super) struct Drawing<'a> {
    frame: &'a Frame,
    sight: Sight<'a>,
    player: Option<Id>,
    scope: &'a Scope,
    foci: Vec<Focus>,
    holdings: &'a mut Holdings,
    writer: &'a mut Writer,
    /// The entities that come at every step, as of this view.
    urgent: HandleSet,
    /// The handles of what this view removes. Its effects may still name them.
    removed: Vec<Handle>,
    has_records: bool,
}

impl Seen {
    #[inline]
    fn parts(self) -> Parts {
        const STANCES: [Stance; 5] =
            [Stance::Own, Stance::Ally, Stance::Contact, Stance::Hostile, Stance::Charted];
        static SHOWN: LazyLock<[Parts; 5]> = LazyLock::new(|| STANCES.map(Parts::shown_at));
        match self {
            Seen::Whole => Parts::OBSERVED,
            Seen::Vessel(stance) => SHOWN[stance as usize],
            Seen::Object => SHOWN[Stance::Contact as usize],
        }
    }

    #[inline]
    fn stance(self) -> Option<Stance> {
        if let Seen::Vessel(stance) = self { Some(stance) } else { None }
    }
}

impl<'a> Drawing<'a> {
    pub fn new(
        frame: &'a Frame,
        sight: Sight<'a>,
        player: Option<Id>,
        scope: &'a Scope,
        holdings: &'a mut Holdings,
        writer: &'a mut Writer,
    ) -> Drawing<'a> {
        Drawing {
            frame,
            sight,
            player,
            scope,
            foci: foci(scope, &sight),
            holdings,
            writer,
            urgent: HandleSet::default(),
            removed: Vec::new(),
            has_records: false,
        }
    }

    /// Writes the view, and returns whether it says anything. `first_batch` is the first of the
    /// frame's batches that the client has not been told of.
    pub fn draw(mut self, first_batch: Serial, is_snapshot: bool, budget: Option<&Budget>) -> bool {
        let mut urgent = self.find_urgent(budget.map(Budget::near_share));
        let mut others =
            if is_snapshot { self.find_all() } else { self.find_turnover(first_batch) };
        others.known.add_all(&self.holdings.urgent);
        others.known.add_all(&urgent.known);
        self.urgent = std::mem::take(&mut urgent.known);
        others.known.for_each(|handle| self.refresh(handle));
        self.introduce_all(others.new, |_, _| {});
        self.introduce_all(urgent.new, |urgent, handle| urgent.insert(handle));
        self.write_effects(first_batch, budget.map_or(1.0, Budget::near_share));
        if let Some(budget) = budget {
            self.give_turns(budget.room_for_turns(self.writer.bytes()));
        }
        for handle in self.removed {
            self.urgent.remove(handle);
            self.holdings.handles.release(handle);
        }
        self.holdings.urgent = self.urgent;
        self.has_records
    }

    #[inline]
    fn sees(&self, entity: &Entity) -> Option<Seen> {
        self.sight.sees(entity, self.frame).filter(|_| !entity.is_gone)
    }

    #[inline]
    fn visit(&self, slot: Slot, visits: &mut Visits) {
        match self.holdings.handles.of(slot) {
            Some(handle) => visits.known.insert(handle),
            None => {
                let entity = self.frame.entity(slot);
                if self.sees(entity).is_some() {
                    visits.new.push((entity.key, slot));
                }
            }
        }
    }

    /// Finds what comes at every step. `near_share` is `None` if there is no budget.
    fn find_urgent(&self, near_share: Option<f64>) -> Visits {
        let frame = self.frame;
        let mut visits = Visits::default();
        let mut visit = |slot: Slot| self.visit(slot, &mut visits);
        frame.stations.iter().copied().for_each(&mut visit);
        if let Sight::Pilot(pilot) = self.sight {
            let own = pilot.now.ships.iter().map(|it| it.ship);
            let contacts = pilot.now.contacts.iter().map(|it| it.0);
            own.chain(contacts).filter_map(|it| frame.slot_of(it)).for_each(&mut visit);
        }
        for focus in &self.foci {
            let radius_m = match near_share {
                Some(share) => share * focus.near_m,
                None => self.scope.radius_m.unwrap_or(focus.near_m),
            };
            frame.visit_near(focus.centre, radius_m, &mut visit);
        }
        if near_share.is_none() && self.scope.radius_m.is_none() {
            self.visit_crowd(visit);
        }
        visits
    }

    /// Visits what the reader sees without sensors, and perhaps some slots that are not in use.
    fn visit_crowd(&self, visit: impl FnMut(Slot)) {
        match self.sight {
            Sight::Everything => (0..self.frame.entities.len() as Slot).for_each(visit),
            Sight::Pilot(pilot) => pilot
                .now
                .side
                .iter()
                .flat_map(|&side| self.frame.side(side))
                .copied()
                .for_each(visit),
        }
    }

    /// Finds the landmarks for a snapshot, and lines up all who take turns.
    fn find_all(&mut self) -> Visits {
        let mut visits = Visits::default();
        for &slot in &self.frame.landmarks {
            self.visit(slot, &mut visits);
        }
        if self.scope.budget.is_some() {
            let mut crowd = Vec::new();
            self.visit_crowd(|slot| crowd.push(slot));
            self.line_up(crowd);
        }
        visits
    }

    /// Finds what has come, gone or changed sides since the last view.
    fn find_turnover(&mut self, first_batch: Serial) -> Visits {
        let frame = self.frame;
        let mut visits = Visits::default();
        let mut arrivals = Vec::new();
        for batch in (first_batch..=frame.serial).filter_map(|serial| frame.batch(serial)) {
            for &slot in &batch.turnover {
                let entity = frame.entity(slot);
                if self.holdings.handles.of(slot).is_some() || entity.class == Class::Landmark {
                    self.visit(slot, &mut visits);
                }
                arrivals.extend(self.takes_turns(entity).then_some(slot));
            }
        }
        self.line_up(arrivals);
        if matches!(self.sight, Sight::Pilot(pilot) if pilot.now.side.is_none()) {
            self.holdings.handles.all().for_each(|handle| visits.known.insert(handle));
        }
        visits
    }

    #[inline]
    fn takes_turns(&self, entity: &Entity) -> bool {
        let is_in_sight = match (self.sight, entity.class) {
            (_, Class::Landmark | Class::Station { .. }) => false,
            (Sight::Everything, _) => true,
            (Sight::Pilot(pilot), Class::Ship { faction, is_in_space, .. }) => {
                is_in_space && pilot.now.side == Some(faction)
            }
            (Sight::Pilot(_), Class::Missile { .. } | Class::Cargo) => false,
        };
        is_in_sight && self.scope.budget.is_some() && !entity.is_gone
    }

    #[inline]
    fn is_within_radius(&self, entity: &Entity) -> bool {
        let Some(radius_m) = self.scope.radius_m else { return true };
        entity.position.is_some_and(|position| is_within(&self.foci, position, radius_m))
    }

    /// Gives each of those that take turns a place in line, unless it has one.
    fn line_up(&mut self, mut slots: Vec<Slot>) {
        let frame = self.frame;
        slots.retain(|&slot| self.takes_turns(frame.entity(slot)));
        slots.sort_unstable_by_key(|&slot| frame.entity(slot).key);
        for slot in slots {
            self.holdings.waiting.resize(frame.entities.len(), 0);
            let born = frame.entity(slot).born;
            if std::mem::replace(&mut self.holdings.waiting[slot as usize], born) != born {
                self.wait_for_turn(slot);
            }
        }
    }

    #[inline]
    fn wait_for_turn(&mut self, slot: Slot) {
        let entity = self.frame.entity(slot);
        let remoteness =
            entity.position.map_or(f64::MAX, |position| remoteness(&self.foci, position));
        self.holdings.turns.push(slot, entity.born, remoteness);
    }

    fn write_effects(&mut self, first_batch: Serial, near_share: f64) {
        let Holdings { handles, is_crowded, shown_shots, .. } = &mut *self.holdings;
        let chooser = EffectChooser {
            frame: self.frame,
            player: self.player,
            scope: self.scope,
            near_share,
            has_room_for_far: !*is_crowded && near_share == 1.0,
        };
        chooser.choose(first_batch, shown_shots, |effect| {
            self.writer.effect(&effect, handles, self.frame);
            self.has_records = true;
        });
    }

    /// Sends about `room` bytes of those whose turn it is.
    fn give_turns(&mut self, mut room: f64) {
        const FIRST_GUESS_BYTES: f64 = 100.0;
        let known_bytes = self.holdings.known_turn_bytes.unwrap_or(FIRST_GUESS_BYTES);
        let new_bytes = self.holdings.new_turn_bytes.unwrap_or(FIRST_GUESS_BYTES);
        let mut served =
            Vec::with_capacity(((room / known_bytes) as usize).min(self.holdings.waiting.len()));
        let mut visits = Visits::default();
        let mut known_count = 0;
        while room > 0.0
            && let Some(next) = self.holdings.turns.pop()
        {
            let entity = self.frame.entity(next.slot);
            if entity.born != next.born || !self.takes_turns(entity) {
                let waiting = &mut self.holdings.waiting[next.slot as usize];
                *waiting = if *waiting == next.born { 0 } else { *waiting };
                continue;
            }
            served.push(next.slot);
            // A turn that sends nothing costs a little too, which bounds the work.
            room -= 1.0;
            match self.holdings.handles.of(next.slot) {
                Some(handle) if self.urgent.contains(handle) || self.removed.contains(&handle) => {}
                Some(handle) => {
                    visits.known.insert(handle);
                    known_count += 1;
                    room -= known_bytes - 1.0;
                }
                None if self.is_within_radius(entity) => {
                    visits.new.push((entity.key, next.slot));
                    room -= new_bytes - 1.0;
                }
                None => {}
            }
        }
        self.holdings.is_crowded = room <= 0.0;
        let new_count = visits.new.len();
        let at_first = self.writer.bytes();
        visits.known.for_each(|handle| self.refresh(handle));
        let after_known = self.writer.bytes();
        self.introduce_all(visits.new, |_, _| {});
        learn_size(&mut self.holdings.known_turn_bytes, after_known - at_first, known_count);
        learn_size(&mut self.holdings.new_turn_bytes, self.writer.bytes() - after_known, new_count);
        for slot in served {
            self.wait_for_turn(slot);
        }
    }

    /// Brings an entity that the client has up to date, or removes it.
    #[inline]
    fn refresh(&mut self, handle: Handle) {
        let entity = self.frame.entity(self.holdings.handles.known(handle).slot);
        let Some(seen) = self.sees(entity) else {
            return self.remove(handle, entity, self.reason_for_loss(entity));
        };
        let stays = self.urgent.contains(handle)
            || entity.class == Class::Landmark
            || (self.takes_turns(entity) && self.is_within_radius(entity));
        if !stays {
            return self.remove(handle, entity, RemovalReason::OutOfRange);
        }
        let known = self.holdings.handles.known(handle);
        let shown = entity.parts.and(seen.parts());
        // A change cannot say that a component has gone, so such an entity is sent afresh.
        let is_new = known.parts.without(shown) != Parts::NONE;
        if is_new {
            self.writer.remove(handle, entity, RemovalReason::Replaced);
            known.parts = Parts::NONE;
        }
        let parts = shown.and(entity.changed_after(known.sent)).or(shown.without(known.parts));
        let stance = seen.stance().filter(|_| is_new || seen != known.seen);
        known.sent = self.frame.serial;
        known.seen = seen;
        known.parts = shown;
        if parts != Parts::NONE || stance.is_some() {
            self.writer.update(Update { handle, parts, stance, is_new }, known, self.frame);
            self.has_records = true;
        }
    }

    /// Sends entities that the client lacks, in the order of their keys.
    fn introduce_all(&mut self, mut new: Vec<(Key, Slot)>, note: impl Fn(&mut HandleSet, Handle)) {
        new.sort_unstable();
        for (_, slot) in new {
            let entity = self.frame.entity(slot);
            let Some(seen) = self.sees(entity).filter(|_| self.holdings.handles.of(slot).is_none())
            else {
                continue;
            };
            let parts = entity.parts.and(seen.parts());
            let known =
                Known { slot, sent: self.frame.serial, seen, parts, baseline: Baseline::default() };
            let handle = self.holdings.handles.add(known);
            let update = Update { handle, parts, stance: seen.stance(), is_new: true };
            self.writer.update(update, self.holdings.handles.known(handle), self.frame);
            self.has_records = true;
            note(&mut self.urgent, handle);
        }
    }

    fn remove(&mut self, handle: Handle, entity: &Entity, reason: RemovalReason) {
        self.writer.remove(handle, entity, reason);
        self.removed.push(handle);
        self.has_records = true;
    }

    /// Says what has become of an entity, but only if the reader has seen that happen.
    #[cold]
    fn reason_for_loss(&self, entity: &Entity) -> RemovalReason {
        let frame = self.frame;
        let fate = entity.details.fate.map(|(fate, _)| fate);
        let seen_fate = match entity.key {
            Key::Vessel(id) => {
                // What has become of a ship since the reader last watched it must make no difference.
                let has_watched = |&serial: &Serial| {
                    let sight = Sight::at(frame, serial, self.player);
                    sight.is_some_and(|sight| sight.has_watched(id, entity.class.owners().0))
                };
                match (frame.oldest_serial()..=frame.serial).rev().find(has_watched) {
                    Some(serial) if serial == frame.serial => fate,
                    serial => serial.and_then(|serial| frame.batch(serial)?.fate_of(entity.key)),
                }
            }
            Key::Body(_) | Key::Gate(_) | Key::Station(_) | Key::Missile(_) | Key::Cargo(_) => {
                fate.filter(|_| self.sight.sees(entity, frame).is_some())
            }
        };
        seen_fate.unwrap_or(RemovalReason::Lost)
    }
}

/// Moves a running mean towards the size that `count` turns have had.
fn learn_size(mean: &mut Option<f64>, bytes: usize, count: usize) {
    if count > 0 {
        let size = (bytes as f64 / count as f64).max(1.0);
        *mean = Some(mean.map_or(size, |mean| (mean + size) / 2.0));
    }
}
