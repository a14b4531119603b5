//! One entity of a frame: its components, ready to send, and when each last changed.

use orrery_kernel::Id;
use orrery_model::sight::{FlightModel, GunFigures};
use orrery_model::{FactionId, Vec2};
use orrery_protocol::binary::{Condition, ControlFigures, Motion, Vitals};
use orrery_protocol::wire::{
    COMPONENTS, ComponentDeclaration, RemovalReason, Stance, Status, WeaponState,
};
use serde::Serialize;

use super::Serial;
use crate::json::thousandths;

/// Names an entity for as long as it exists. Views list new entities in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    Body(u16),
    /// A gate, by the zone that it leads to.
    Gate(u32),
    /// A station that has no hull, by its number.
    Station(u32),
    Vessel(Id),
    Missile(u32),
    Cargo(u32),
}

/// What an entity is, as far as that decides who may see it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    /// A body or a gate.
    Landmark,
    Station {
        faction: FactionId,
    },
    Ship {
        faction: FactionId,
        player: Option<Id>,
        is_in_space: bool,
    },
    Missile {
        shooter: Id,
    },
    Cargo,
}

impl Class {
    /// The faction and the player that the entity belongs to.
    pub fn owners(self) -> (Option<FactionId>, Option<Id>) {
        match self {
            Class::Station { faction } => (Some(faction), None),
            Class::Ship { faction, player, .. } => (Some(faction), player),
            Class::Landmark | Class::Missile { .. } | Class::Cargo => (None, None),
        }
    }
}

/// The parts of an entity that change apart from each other.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Look,
    Motion,
    Orbit,
    Well,
    /// The components `firing` and `health`.
    Condition,
    Label,
    /// The `status` component, which counts as changed only if more than its figures have.
    Status,
    /// The figures in the `status` component.
    Vitals,
    Handling,
    Armament,
    Weapons,
    Controls,
}

pub(crate) const PART_COUNT: usize = Part::ALL.len();

impl Part {
    pub const ALL: [Part; 12] = [
        Part::Look,
        Part::Motion,
        Part::Orbit,
        Part::Well,
        Part::Condition,
        Part::Label,
        Part::Status,
        Part::Vitals,
        Part::Handling,
        Part::Armament,
        Part::Weapons,
        Part::Controls,
    ];

    /// Whether the protocol declares that a pilot sees this part at a stance.
    fn is_shown_at(self, stance: Stance) -> bool {
        let shown_to = match self {
            Part::Look => COMPONENTS.look.shown_to,
            Part::Motion => COMPONENTS.motion.shown_to,
            Part::Orbit => COMPONENTS.orbit.shown_to,
            Part::Well => COMPONENTS.well.shown_to,
            Part::Condition => {
                return COMPONENTS.firing.shown_to.contains(stance)
                    && COMPONENTS.health.shown_to.contains(stance);
            }
            Part::Label => COMPONENTS.label.shown_to,
            Part::Status | Part::Vitals => COMPONENTS.status.shown_to,
            Part::Handling => COMPONENTS.handling.shown_to,
            Part::Armament => COMPONENTS.armament.shown_to,
            Part::Weapons => COMPONENTS.weapons.shown_to,
            Part::Controls => COMPONENTS.controls.shown_to,
        };
        shown_to.contains(stance)
    }
}

/// A set of parts, with one bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Parts(u16);

impl Parts {
    pub const NONE: Parts = Parts(0);
    pub const MOTION: Parts = Parts::of(&[Part::Motion]);
    pub const COCKPIT: Parts =
        Parts::of(&[Part::Handling, Part::Armament, Part::Weapons, Part::Controls]);
    /// An observer sees all but a ship's cockpit, which is there only while its pilot watches.
    pub const OBSERVED: Parts = Parts(!Parts::COCKPIT.0);

    pub const fn of(parts: &[Part]) -> Parts {
        match parts {
            [] => Parts::NONE,
            [first, rest @ ..] => Parts(1 << *first as u16 | Parts::of(rest).0),
        }
    }

    pub fn shown_at(stance: Stance) -> Parts {
        Parts::such_that(|part| part.is_shown_at(stance))
    }

    #[inline]
    fn such_that(is_in: impl Fn(Part) -> bool) -> Parts {
        Parts(Part::ALL.iter().fold(0, |bits, &part| bits | u16::from(is_in(part)) << part as u16))
    }

    #[inline]
    pub fn has(self, part: Part) -> bool {
        self.0 >> part as u16 & 1 == 1
    }

    #[inline]
    pub fn and(self, other: Parts) -> Parts {
        Parts(self.0 & other.0)
    }

    #[inline]
    pub fn or(self, other: Parts) -> Parts {
        Parts(self.0 | other.0)
    }

    #[inline]
    pub fn without(self, other: Parts) -> Parts {
        Parts(self.0 & !other.0)
    }
}

/// The fields here are what most views read. All else is in `details`, so that the entities of a
/// great battle fit in the processor's cache.
pub(crate) struct Entity {
    pub key: Key,
    pub class: Class,
    /// The frame in which the entity came into being.
    pub born: Serial,
    /// The last frame that had the entity.
    pub last_seen: Serial,
    pub is_gone: bool,
    pub parts: Parts,
    /// A docked ship, a body and a station in its orbit have no position here.
    pub position: Option<Vec2>,
    pub motion: Motion,
    moved: Serial,
    /// The last frame in which a part other than the motion changed.
    details_changed: Serial,
    pub condition: Condition,
    pub details: Box<Details>,
}

#[derive(Default)]
pub(crate) struct Details {
    pub id: String,
    pub id_json: Vec<u8>,
    /// Why the entity has last left space, and in which frame.
    pub fate: Option<(RemovalReason, Serial)>,
    pub motion_thousandths: [i64; 5],
    changed: [Serial; PART_COUNT],
    /// Each part as JSON members with a comma before each. The motion and the vitals have none.
    texts: [Vec<u8>; PART_COUNT],
    pub status: Option<Status>,
    pub vitals: Vitals,
    pub controls: ControlFigures,
    /// What the cockpit's components were last written from.
    pub flight: FlightModel,
    pub armament: Vec<GunFigures>,
    pub weapons: Vec<WeaponState>,
}

impl Entity {
    pub fn new(key: Key, id: String, class: Class, now: Serial) -> Entity {
        let id_json = serde_json::to_vec(&id).expect("a string is JSON");
        Entity {
            key,
            class,
            born: now,
            last_seen: now,
            is_gone: false,
            parts: Parts::NONE,
            position: None,
            motion: Motion::default(),
            moved: now,
            details_changed: now,
            condition: Condition::default(),
            details: Box::new(Details { id, id_json, ..Details::default() }),
        }
    }

    /// The parts that have changed after the frame `since`.
    #[inline]
    pub fn changed_after(&self, since: Serial) -> Parts {
        let motion = if self.moved > since { Parts::MOTION } else { Parts::NONE };
        if self.details_changed <= since {
            return motion;
        }
        motion.or(Parts::such_that(|part| self.details.changed[part as usize] > since))
    }

    #[inline]
    pub fn text(&self, part: Part) -> &[u8] {
        &self.details.texts[part as usize]
    }

    /// The value of the `look` component.
    pub fn look(&self) -> &[u8] {
        &self.text(Part::Look)[COMPONENTS.look.name.len() + r#","":"#.len()..]
    }

    /// Notes that a part is there, and has changed in this frame.
    pub fn touch(&mut self, part: Part, now: Serial) {
        self.parts = self.parts.or(Parts::of(&[part]));
        self.details.changed[part as usize] = now;
        self.details_changed = now;
    }

    pub fn drop_parts(&mut self, parts: Parts) {
        self.parts = self.parts.without(parts);
    }

    /// Sets a part to one component.
    pub fn set<T: Serialize>(
        &mut self,
        part: Part,
        component: ComponentDeclaration<T>,
        value: &T,
        now: Serial,
    ) {
        self.rewrite(part, component, value);
        self.touch(part, now);
    }

    /// Sets a part's text to one component, without counting that as a change.
    pub fn rewrite<T: Serialize>(
        &mut self,
        part: Part,
        component: ComponentDeclaration<T>,
        value: &T,
    ) {
        self.details.texts[part as usize].clear();
        self.append(part, component, value);
    }

    pub fn append<T: Serialize>(
        &mut self,
        part: Part,
        component: ComponentDeclaration<T>,
        value: &T,
    ) {
        let text = &mut self.details.texts[part as usize];
        for piece in [",\"", component.name, "\":"] {
            text.extend(piece.as_bytes());
        }
        serde_json::to_writer(text, value).expect("a component is JSON");
    }

    #[inline]
    pub fn set_motion(&mut self, position: Vec2, velocity: Vec2, facing: Vec2, now: Serial) {
        let figures = [position.x, position.y, velocity.x, velocity.y, facing.y.atan2(facing.x)];
        let in_thousandths = figures.map(thousandths);
        self.position = Some(position);
        if !self.parts.has(Part::Motion) || in_thousandths != self.details.motion_thousandths {
            self.details.motion_thousandths = in_thousandths;
            self.motion = Motion::quantise(figures);
            self.parts = self.parts.or(Parts::MOTION);
            self.moved = now;
        }
    }
}
