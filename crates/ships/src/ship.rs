//! A ship in flight, and its controls.

use std::sync::Arc;

use orrery_kernel::Id;
use orrery_model::{Action, Condition, FactionId, Goods, Name, PackedShip, Vec2};
use serde::{Deserialize, Serialize};

use crate::sensors::Glow;
use crate::{Designs, Outfit, Track};

#[derive(Clone, Serialize, Deserialize)]
pub struct Ship {
    pub id: Id,
    pub faction: FactionId,
    pub cargo: Goods,
    design: Name,
    corporation: Option<Id>,
    pub(crate) condition: Condition,
    pub(crate) heading: f64,
    /// The unit vector at `heading`.
    pub facing: Vec2,
    pub(crate) controls: Controls,
    pub(crate) guns_ready_in_s: Vec<f64>,
    pub(crate) glow: Glow,
    pub(crate) last_hit_by: Option<Id>,
    /// By ascending ship.
    pub tracks: Vec<Track>,
    /// One of the contacts, by its place among the zone's ships.
    pub target: Option<u32>,
    #[serde(skip)]
    pub(crate) outfit: Derived,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Controls {
    pub movement: Vec2,
    pub turn: f64,
    pub aim: Vec2,
    /// A bit for each weapon group.
    pub triggers: u8,
}

/// Absent from a restore until [`Ship::rig`].
#[derive(Clone, Default)]
pub(crate) struct Derived(Option<Arc<Outfit>>);

impl Derived {
    #[inline]
    pub fn get(&self) -> &Outfit {
        self.0.as_deref().expect("a restored ship is rigged before it flies")
    }
}

impl From<Arc<Outfit>> for Derived {
    fn from(outfit: Arc<Outfit>) -> Derived {
        Derived(Some(outfit))
    }
}

/// Why a command changed nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    NotYourShip,
    NotFinite,
    NoSuchGroup,
    NotAContact,
    NotAdvertised,
}

impl Ship {
    pub fn unpack(packed: PackedShip, heading: f64, designs: &Designs) -> Ship {
        let PackedShip { id, design, faction, corporation, condition, cargo } = packed;
        let new = designs.get(&design);
        let facing = Vec2::from_angle(heading);
        let mut ship = Ship {
            condition: condition.map_or_else(|| new.design.new_condition.clone(), |worn| *worn),
            controls: Controls { movement: Vec2::ZERO, turn: 0.0, aim: facing, triggers: 0 },
            guns_ready_in_s: vec![0.0; new.guns.len()],
            glow: Glow(vec![0.0; new.design.fittings.len()]),
            last_hit_by: None,
            tracks: Vec::new(),
            target: None,
            outfit: Derived::default(),
            id,
            faction,
            cargo,
            design,
            corporation,
            heading,
            facing,
        };
        ship.rig(designs);
        ship
    }

    pub fn pack(self) -> PackedShip {
        let Ship { id, design, faction, corporation, condition, cargo, .. } = self;
        PackedShip { id, design, faction, corporation, condition: Some(Box::new(condition)), cargo }
    }

    /// Works out again what a save leaves out.
    pub fn rig(&mut self, designs: &Designs) {
        let new = designs.get(&self.design);
        self.outfit = if self.condition.fittings == new.design.new_condition.fittings {
            new.clone().into()
        } else {
            Arc::new(Outfit::of(&new.design, &self.condition)).into()
        };
    }

    #[inline]
    pub fn outfit(&self) -> &Outfit {
        self.outfit.get()
    }

    #[inline]
    pub fn hull_share(&self) -> f64 {
        self.condition.hull / self.outfit().design.new_condition.hull
    }

    /// `id_of` gives the id of a ship by its place in the zone.
    #[inline]
    pub fn obey(&mut self, action: Action, id_of: impl Fn(u32) -> Id) -> Result<(), Refusal> {
        let clamp = |value: f64| value.clamp(-1.0, 1.0);
        match action {
            Action::Move(to) if to.is_finite() => {
                self.controls.movement = Vec2::new(clamp(to.x), clamp(to.y));
            }
            Action::Turn(turn) if turn.is_finite() => self.controls.turn = clamp(turn),
            Action::Aim(at) if at.length_squared().is_finite() => {
                self.controls.aim = at.direction()
            }
            Action::Move(_) | Action::Turn(_) | Action::Aim(_) => return Err(Refusal::NotFinite),
            Action::Target(None) => self.target = None,
            Action::Target(Some(id)) => {
                let contact = self.tracks.iter().find(|t| t.is_contact() && id_of(t.ship) == id);
                self.target = Some(contact.ok_or(Refusal::NotAContact)?.ship);
            }
            Action::Fire { group, .. } if usize::from(group) >= self.outfit().groups.len() => {
                return Err(Refusal::NoSuchGroup);
            }
            Action::Fire { group, held } => {
                let others = self.controls.triggers & !(1 << group);
                self.controls.triggers = others | u8::from(held) << group;
            }
            _ => return Err(Refusal::NotAdvertised),
        }
        Ok(())
    }
}
