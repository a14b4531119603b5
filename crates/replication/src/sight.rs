//! The fog of war: what a reader may know of a frame's entities and effects.
//!
//! A pilot knows the landmarks and the stations, its own ships, its side's ships in space, and the
//! contacts of its own ships. It sees loose cargo and others' fire only from close by.

use orrery_kernel::Id;
use orrery_model::sight::{
    Effect, EffectKind, LOOSE_SIGHT_M, Layer, PlayerKnowledge, SHOT_SIGHT_M,
};
use orrery_model::{FactionId, Vec2};
use orrery_protocol::binary::EffectFigures;
use orrery_protocol::wire::{self, Stance};

use crate::frame::{Class, Entity, Frame, Key, Serial};

/// How a reader sees an entity.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Seen {
    /// An observer or an operator sees all of it.
    Whole,
    /// A pilot sees a ship or a station at this stance.
    Vessel(Stance),
    /// A pilot sees something that has no stance.
    Object,
}

/// What a reader knew in one frame.
#[derive(Clone, Copy)]
pub(crate) enum Sight<'a> {
    Everything,
    Pilot(PilotSight<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct PilotSight<'a> {
    pub now: &'a PlayerKnowledge,
    /// What the pilot knew in the frame before. A ship that has died or left in this frame is no
    /// longer a contact, but the pilot has seen it go.
    before: Option<&'a PlayerKnowledge>,
}

/// An effect as a reader may know it.
pub(crate) struct SeenEffect {
    pub figures: EffectFigures,
    pub ship: Option<Id>,
    pub by: Option<Id>,
}

impl<'a> Sight<'a> {
    /// Returns `None` if that frame was not made for this player, or is no longer kept.
    pub fn at(frame: &'a Frame, serial: Serial, player: Option<Id>) -> Option<Sight<'a>> {
        let batch = frame.batch(serial)?;
        let Some(player) = player else { return Some(Sight::Everything) };
        let before = frame.batch(serial - 1).and_then(|it| it.knowledge_of(player));
        Some(Sight::Pilot(PilotSight { now: batch.knowledge_of(player)?, before }))
    }

    /// Returns `None` for an entity that is hidden. It takes no account of whether it is gone.
    #[inline]
    pub fn sees(&self, entity: &Entity, frame: &Frame) -> Option<Seen> {
        match self {
            Sight::Everything => Some(Seen::Whole),
            Sight::Pilot(pilot) => pilot.sees(entity, frame),
        }
    }

    /// Whether the reader could see what a ship did during this frame.
    #[inline]
    pub fn has_watched(&self, ship: Id, faction: Option<FactionId>) -> bool {
        let Sight::Pilot(pilot) = self else { return true };
        let is_ally = |it: &PlayerKnowledge| it.side.is_some() && it.side == faction;
        pilot.both().any(|it| is_ally(it) || contact(it, ship).is_some() || owns(it, ship))
    }

    fn is_own(&self, ship: Id) -> bool {
        matches!(self, Sight::Pilot(pilot) if pilot.both().any(|it| owns(it, ship)))
    }

    /// Returns `None` for an effect of which the reader may know nothing.
    pub fn perceive(&self, effect: &Effect) -> Option<SeenEffect> {
        let is_watched = self.has_watched(effect.ship, Some(effect.faction));
        let watched = |(ship, faction)| self.has_watched(ship, faction).then_some(ship);
        let plain =
            |kind| EffectFigures::new(kind, effect.tick.0, [effect.position.x, effect.position.y]);
        let of_ship = |figures| {
            is_watched.then_some(SeenEffect { figures, ship: Some(effect.ship), by: None })
        };
        let of_nobody = |figures| SeenEffect { figures, ship: None, by: None };
        let shot = |[x, y]: [f32; 2], range_m: f32| EffectFigures {
            direction: y.atan2(x).into(),
            speed: (x * x + y * y).sqrt().into(),
            range: range_m.into(),
            ..plain(wire::EffectKind::Shot)
        };
        match effect.kind {
            EffectKind::Shot { velocity, range_m } => of_ship(shot(velocity, range_m)),
            EffectKind::Incoming { velocity, .. } => {
                let passing = shot(velocity, 2.0 * SHOT_SIGHT_M as f32);
                self.is_own(effect.ship).then(|| of_nobody(passing))
            }
            EffectKind::Beam { direction: [x, y], range_m, length_m, victim } => {
                let beam =
                    EffectFigures { direction: y.atan2(x).into(), ..plain(wire::EffectKind::Beam) };
                if is_watched {
                    // A beam that stopped short would give away a hidden victim.
                    let is_hidden =
                        victim.is_some_and(|(ship, side)| !self.has_watched(ship, Some(side)));
                    let range = if is_hidden { range_m } else { length_m }.into();
                    return of_ship(EffectFigures { range, ..beam });
                }
                // The pilot sees the end of a beam that strikes it, whatever the beam's length.
                victim.filter(|&(ship, _)| self.is_own(ship))?;
                let along = f64::from(length_m) - SHOT_SIGHT_M;
                let start = effect.position + Vec2::new(x.into(), y.into()) * along;
                Some(of_nobody(EffectFigures {
                    position: [start.x, start.y],
                    range: SHOT_SIGHT_M,
                    ..beam
                }))
            }
            // The place of a hit tells where it came from, so only its victim sees a hidden ship's.
            EffectKind::Hit { by, layer, damage_hp } => {
                let hit = EffectFigures {
                    on: layer_to_wire(layer),
                    damage: damage_hp.into(),
                    ..plain(wire::EffectKind::Hit)
                };
                let by = watched(by);
                let seen = of_ship(hit).filter(|_| by.is_some() || self.is_own(effect.ship))?;
                Some(SeenEffect { by, ..seen })
            }
            EffectKind::Death { by } => {
                let death = plain(wire::EffectKind::Death);
                let is_own_kill = by.is_some_and(|(killer, _)| self.is_own(killer));
                let seen = of_ship(death).or(is_own_kill.then(|| of_nobody(death)))?;
                Some(SeenEffect { by: by.and_then(watched), ..seen })
            }
            EffectKind::Ping { range_m } => {
                of_ship(EffectFigures { range: range_m.into(), ..plain(wire::EffectKind::Ping) })
            }
            EffectKind::Dock => of_ship(plain(wire::EffectKind::Dock)),
            EffectKind::Undock => of_ship(plain(wire::EffectKind::Undock)),
            EffectKind::Jump => of_ship(plain(wire::EffectKind::Jump)),
            EffectKind::Arrival => of_ship(plain(wire::EffectKind::Arrival)),
        }
    }
}

impl<'a> PilotSight<'a> {
    /// What the pilot knows now, and what it knew in the frame before.
    #[inline]
    pub fn both(&self) -> impl Iterator<Item = &'a PlayerKnowledge> + use<'a> {
        std::iter::once(self.now).chain(self.before)
    }

    /// The pilot's ships and their contacts, of this frame or the one before.
    pub fn watched_ships(&self) -> impl Iterator<Item = Id> + use<'a> {
        let now = self.now;
        let of = |it: &'a PlayerKnowledge| {
            it.ships.iter().map(|it| it.ship).chain(it.contacts.iter().map(|it| it.0))
        };
        // The two are nearly always the same, and are then not gone through twice.
        let before = self.before.filter(|&before| !of(before).eq(of(now)));
        of(now).chain(before.into_iter().flat_map(of))
    }

    #[inline]
    fn sees(&self, entity: &Entity, frame: &Frame) -> Option<Seen> {
        let side = self.now.side?;
        let sensed = || {
            let Key::Vessel(id) = entity.key else { return None };
            contact(self.now, id)
                .map(|is_hostile| if is_hostile { Stance::Hostile } else { Stance::Contact })
        };
        let stance = match entity.class {
            Class::Ship { player, .. } if player == Some(self.now.player) => Stance::Own,
            Class::Ship { faction, is_in_space: true, .. } if faction == side => Stance::Ally,
            Class::Ship { .. } => sensed()?,
            Class::Station { faction } if faction == side => Stance::Ally,
            Class::Station { .. } => sensed().unwrap_or(Stance::Charted),
            Class::Landmark => return Some(Seen::Object),
            Class::Cargo => return self.is_within(LOOSE_SIGHT_M, entity).then_some(Seen::Object),
            Class::Missile { shooter } => {
                let is_seen = self.is_within(SHOT_SIGHT_M, entity) || self.senses(shooter, frame);
                return is_seen.then_some(Seen::Object);
            }
        };
        Some(Seen::Vessel(stance))
    }

    /// Whether the pilot knows where a vessel is by more than the chart.
    fn senses(&self, vessel: Id, frame: &Frame) -> bool {
        let entity = frame.slot_of(vessel).map(|slot| frame.entity(slot)).filter(|it| !it.is_gone);
        entity
            .and_then(|it| self.sees(it, frame))
            .is_some_and(|it| it != Seen::Vessel(Stance::Charted))
    }

    fn is_within(&self, range_m: f64, entity: &Entity) -> bool {
        let Some(position) = entity.position else { return false };
        let mut in_space = self.now.ships.iter().filter(|ship| ship.is_in_space);
        in_space.any(|ship| (ship.position - position).length_squared() <= range_m * range_m)
    }
}

/// Returns whether a contact is hostile, or `None` if the ship is no contact.
#[inline]
fn contact(knowledge: &PlayerKnowledge, ship: Id) -> Option<bool> {
    let index = knowledge.contacts.binary_search_by_key(&ship, |it| it.0).ok()?;
    Some(knowledge.contacts[index].1)
}

#[inline]
fn owns(knowledge: &PlayerKnowledge, ship: Id) -> bool {
    knowledge.ships.binary_search_by_key(&ship, |it| it.ship).is_ok()
}

fn layer_to_wire(layer: Layer) -> wire::Layer {
    match layer {
        Layer::Shield => wire::Layer::Shield,
        Layer::Armour => wire::Layer::Armour,
        Layer::Hull => wire::Layer::Hull,
    }
}
