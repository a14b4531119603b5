//! Brings a frame up to date with what its zone reports, and notes what has changed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use orrery_kernel::Tick;
use orrery_model::sight::{
    BodyView, Effect, EffectKind, LooseView, MissileView, VesselView, ZoneView,
};
use orrery_model::{Vec2, ZoneId};
use orrery_physics::Spot;
use orrery_protocol::wire::{self, COMPONENTS, RemovalReason};

use super::components::{VesselContext, bare_look};
use super::{
    Batch, Class, Entity, Frame, GRID_CELL_M, KEPT_BATCHES, Key, Names, Part, Serial, Slot,
};

const MISSILE_RADIUS_M: f64 = 0.5;
const CARGO_RADIUS_M: f64 = 1.0;

impl Frame {
    /// Takes on a zone's view at a tick, which must not be before the last one. Effects that an
    /// earlier update has brought are ignored, and so are those of the first update.
    pub fn update(&mut self, view: ZoneView, tick: Tick, names: &dyn Names) {
        let ZoneView {
            dilation,
            clock,
            bodies,
            gates,
            designs,
            craft,
            missiles,
            loose,
            mut effects,
            has_every_status,
            players,
        } = view;
        let is_first = self.serial == 0;
        effects.retain(|effect| !is_first && effect.tick >= self.tick);
        self.serial += 1;
        self.tick = tick;
        self.clock = clock;
        self.dilation = dilation;
        self.has_every_status = has_every_status;
        self.motion_json = OnceLock::new();
        self.free_old_slots();
        if is_first {
            self.name_json = serde_json::Value::from(names.zone(self.zone)).to_string();
        }
        self.update_gates(&gates, names);
        if self.bodies != bodies {
            self.update_bodies(bodies);
        }
        self.spots.clear();
        self.update_craft(
            craft,
            &VesselContext { now: self.serial, seconds: self.seconds(), designs: &designs, names },
        );
        self.update_missiles(missiles);
        self.update_cargo(loose);
        self.grid.rebuild(GRID_CELL_M, &self.spots);
        self.remove_unseen();
        self.note_fates(&effects);
        if self.batches.len() == KEPT_BATCHES {
            self.batches.pop_front();
        }
        let turnover = std::mem::take(&mut self.turnover);
        let fate_now = |entity: &Entity| {
            entity.details.fate.filter(|it| it.1 == self.serial).map(|(fate, _)| (entity.key, fate))
        };
        let fates = turnover.iter().filter_map(|&slot| fate_now(self.entity(slot))).collect();
        self.batches.push_back(Batch::new(tick, turnover, fates, effects, players));
    }

    /// Finds an entity, or else makes one with the id that `id` gives. Returns its slot, and its
    /// class before now unless it is new.
    #[inline]
    fn see(
        &mut self,
        key: Key,
        class: Class,
        id: impl FnOnce() -> String,
    ) -> (Slot, Option<Class>) {
        let now = self.serial;
        let Some(&slot) = self.slots.get(&key) else {
            return (self.add(Entity::new(key, id(), class, now)), None);
        };
        let entity = &mut self.entities[slot as usize];
        let before = std::mem::replace(&mut entity.class, class);
        entity.last_seen = now;
        if std::mem::take(&mut entity.is_gone) || before != class {
            self.turnover.push(slot);
            entity.details.fate = None;
        }
        (slot, Some(before))
    }

    fn add(&mut self, entity: Entity) -> Slot {
        let slot = self.free_slots.pop().unwrap_or(self.entities.len() as Slot);
        self.slots.insert(entity.key, slot);
        match self.entities.get_mut(slot as usize) {
            Some(old) => *old = entity,
            None => self.entities.push(entity),
        }
        self.turnover.push(slot);
        slot
    }

    fn remove(&mut self, slot: Slot) {
        let entity = &mut self.entities[slot as usize];
        entity.is_gone = true;
        entity.last_seen = self.serial - 1;
        entity.details.fate = Some((RemovalReason::Gone, self.serial));
        self.turnover.push(slot);
        self.departed.push_back((slot, self.serial));
    }

    fn remove_unseen(&mut self) {
        for slot in 0..self.entities.len() as Slot {
            let entity = &self.entities[slot as usize];
            if entity.last_seen < self.serial && !entity.is_gone && entity.class != Class::Landmark
            {
                self.remove(slot);
            }
        }
    }

    fn free_old_slots(&mut self) {
        let is_old =
            |&mut (_, went): &mut (Slot, Serial)| went + (KEPT_BATCHES as Serial) < self.serial;
        while let Some((slot, went)) = self.departed.pop_front_if(is_old) {
            let entity = &self.entities[slot as usize];
            // An entity may have come back, and may even have gone again since.
            if entity.is_gone && entity.last_seen + 1 == went {
                self.slots.remove(&entity.key);
                self.free_slots.push(slot);
            }
        }
    }

    fn note_fates(&mut self, effects: &[Effect]) {
        for effect in effects {
            let reason = match effect.kind {
                EffectKind::Death { .. } => RemovalReason::Destroyed,
                EffectKind::Jump => RemovalReason::Jumped,
                EffectKind::Dock => RemovalReason::Docked,
                EffectKind::Shot { .. }
                | EffectKind::Beam { .. }
                | EffectKind::Hit { .. }
                | EffectKind::Incoming { .. }
                | EffectKind::Ping { .. }
                | EffectKind::Undock
                | EffectKind::Arrival => continue,
            };
            if let Some(slot) = self.slot_of(effect.ship)
                && let Some((fate, _)) = &mut self.entities[slot as usize].details.fate
            {
                *fate = reason;
            }
        }
    }

    fn update_gates(&mut self, gates: &[(ZoneId, Vec2, f64)], names: &dyn Names) {
        if self.gates == gates {
            return;
        }
        let by_zone = |gates: &[(ZoneId, Vec2, f64)]| {
            BTreeMap::from_iter(gates.iter().map(|&gate| (gate.0, gate)))
        };
        let before = by_zone(&std::mem::take(&mut self.gates));
        let after = by_zone(gates);
        for (to, gate) in &before {
            if after.get(to) != Some(gate) {
                self.remove_landmark(Key::Gate(to.0));
            }
        }
        let now = self.serial;
        for &gate @ (to, position, radius_m) in gates {
            let name = names.zone(to);
            // A gate to a system that is too new to have a name waits for a later update.
            let is_shown = before.get(&to) == Some(&gate);
            if name.is_empty() && !is_shown {
                continue;
            }
            self.gates.push(gate);
            if is_shown {
                continue;
            }
            let (slot, _) = self.see(Key::Gate(to.0), Class::Landmark, || format!("gate:{name}"));
            let look = wire::PlainLook { to: Some(name), ..bare_look("gate", radius_m) };
            let gate = &mut self.entities[slot as usize];
            gate.set(Part::Look, COMPONENTS.look, &look.build(), now);
            gate.set_motion(position, Vec2::ZERO, position, now);
            self.landmarks.push(slot);
        }
    }

    fn update_bodies(&mut self, bodies: Vec<BodyView>) {
        let before = std::mem::take(&mut self.bodies);
        for (number, body) in (0..).zip(&bodies) {
            if before.get(usize::from(number)) == Some(body) {
                continue;
            }
            self.remove_landmark(Key::Body(number));
            if !body.is_depleted {
                self.add_body(number, body);
            }
        }
        self.bodies = bodies;
    }

    fn remove_landmark(&mut self, key: Key) {
        if let Some(index) = self.landmarks.iter().position(|&it| self.entity(it).key == key) {
            let slot = self.landmarks.swap_remove(index);
            self.remove(slot);
        }
    }

    fn add_body(&mut self, number: u16, body: &BodyView) {
        let now = self.serial;
        let (slot, _) = self.see(Key::Body(number), Class::Landmark, || format!("body:{number}"));
        let kind = format!("{:?}", body.kind).to_lowercase();
        let look = wire::PlainLook { body: Some(number), ..bare_look(&kind, body.radius_m) };
        let entity = &mut self.entities[slot as usize];
        entity.set(Part::Look, COMPONENTS.look, &look.build(), now);
        entity.set(Part::Orbit, COMPONENTS.orbit, &body.orbit.unwrap_or([0.0, 1.0, 0.0]), now);
        if let Some(well) = body.well {
            let well = wire::PlainWell {
                radius: well.radius_m,
                depth: well.depth_m,
                exponent: well.exponent,
                gravity: well.gravity_m_s2,
            };
            entity.set(Part::Well, COMPONENTS.well, &well.build(), now);
        }
        self.landmarks.push(slot);
    }

    fn update_craft(&mut self, craft: Vec<VesselView>, context: &VesselContext) {
        self.stations.clear();
        self.sides.values_mut().for_each(Vec::clear);
        for vessel in craft {
            let VesselView { faction, player, .. } = vessel;
            let class = match vessel.station {
                Some(_) => Class::Station { faction },
                None => Class::Ship { faction, player, is_in_space: vessel.motion.is_some() },
            };
            let (slot, before) = match (vessel.id, &vessel.station) {
                (Some(id), _) => self.see(Key::Vessel(id), class, || id.to_string()),
                (None, station) => {
                    let number = station.as_ref().map_or(0, |station| station.0.0);
                    self.see(Key::Station(number), class, || format!("station:{number}"))
                }
            };
            match vessel.motion {
                _ if vessel.station.is_some() => self.stations.push(slot),
                Some([centre, ..]) => {
                    self.sides.entry(faction).or_default().push(slot);
                    self.spots.push(Spot { centre, radius: 0.0, index: slot });
                }
                None => {}
            }
            let entity = &mut self.entities[slot as usize];
            if before != Some(class) {
                if before.is_none_or(|before| before.owners() != class.owners()) {
                    entity.set_identity(&vessel, context);
                }
                if let Class::Ship { is_in_space: false, .. } = class {
                    entity.details.fate = Some((RemovalReason::Docked, context.now));
                }
            }
            entity.update_vessel(vessel, context);
        }
    }

    fn update_missiles(&mut self, missiles: Vec<MissileView>) {
        for MissileView { tag, shooter, position, velocity } in missiles {
            let class = Class::Missile { shooter };
            let (slot, _) = self.see(Key::Missile(tag), class, || format!("missile:{tag}"));
            self.update_drifter(slot, position, velocity, || {
                bare_look("missile", MISSILE_RADIUS_M)
            });
        }
    }

    fn update_cargo(&mut self, loose: Vec<LooseView>) {
        for LooseView { tag, kind, position, velocity } in loose {
            let (slot, _) = self.see(Key::Cargo(tag), Class::Cargo, || format!("cargo:{tag}"));
            let look = || wire::PlainLook {
                cargo: Some(kind.to_string()),
                ..bare_look("cargo", CARGO_RADIUS_M)
            };
            self.update_drifter(slot, position, velocity, look);
        }
    }

    /// Updates a missile or a piece of cargo, which points the way that it moves.
    fn update_drifter(
        &mut self,
        slot: Slot,
        position: Vec2,
        velocity: Vec2,
        look: impl FnOnce() -> wire::PlainLook,
    ) {
        let entity = &mut self.entities[slot as usize];
        if !entity.parts.has(Part::Look) {
            entity.set(Part::Look, COMPONENTS.look, &look().build(), self.serial);
        }
        entity.set_motion(position, velocity, velocity, self.serial);
        self.spots.push(Spot { centre: position, radius: 0.0, index: slot });
    }
}
