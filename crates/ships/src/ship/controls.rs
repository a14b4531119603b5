//! The actions that a flying ship takes by itself, and their adverts.
//!
//! Commands are checked before a step works out any stat, so no check reads one.

use orrery_kernel::Id;
use orrery_model::{Action, Advert, Lot, Refusal, Vec2};
use serde::{Deserialize, Serialize};

use super::Ship;
use crate::catalog::behaviours::{Adjustable, Rule};
use crate::graph::BehaviourNode;
use crate::{Designs, HUGE, is_due};

/// The settings of a ship's throttle, aim and triggers.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Controls {
    pub movement: Vec2,
    pub turn: f64,
    /// The offset from the ship to its aim point. Zero aims along the nose.
    aim: Vec2,
    /// The celestial body that the ship's drills and scanners are turned on.
    pub body: Option<u16>,
    /// A bit for each weapon group whose trigger is held.
    pub triggers: u8,
    /// A bit for each weapon group whose trigger was pulled in this step.
    pub pulls: u8,
    pub ping: bool,
}

impl Controls {
    #[inline]
    pub fn is_held(&self, group: usize) -> bool {
        self.triggers >> group & 1 == 1
    }

    #[inline]
    pub fn is_pulled(&self, group: usize) -> bool {
        self.pulls >> group & 1 == 1
    }

    /// The direction of the aim, as a unit vector.
    #[inline]
    pub fn aim(&self, facing: Vec2) -> Vec2 {
        if self.aim == Vec2::ZERO { facing } else { self.aim.direction() }
    }
}

fn adjustable_of(node: &BehaviourNode) -> Option<Adjustable> {
    match node.rule {
        Rule::Analog(adjustable) | Rule::Thermotoggle { setpoint: adjustable, .. } => {
            Some(adjustable)
        }
        _ => None,
    }
}

impl Ship {
    /// The offset from the ship to its aim point. It is zero if the ship aims along its nose.
    pub fn aim_point(&self) -> Vec2 {
        self.state.controls.aim
    }

    pub fn is_firing(&self) -> bool {
        self.state.controls.triggers != 0
    }

    /// The controls forward, left and turn.
    pub fn axes(&self) -> [f64; 3] {
        let controls = &self.state.controls;
        [controls.movement.x, controls.movement.y, controls.turn]
    }

    /// Holds the triggers of the groups whose bits are set, and releases the others. Bits of groups
    /// that the ship lacks mean nothing. Returns whether any trigger has changed.
    pub fn set_triggers(&mut self, triggers: u8) -> bool {
        let triggers = triggers & !(u8::MAX << self.graph().weapon_groups);
        let controls = &mut self.state.controls;
        controls.pulls |= triggers & !controls.triggers;
        std::mem::replace(&mut controls.triggers, triggers) != triggers
    }

    /// Lets go of the throttle, the helm and the triggers.
    pub fn release_controls(&mut self) {
        let controls = &mut self.state.controls;
        controls.movement = Vec2::ZERO;
        controls.turn = 0.0;
        controls.triggers = 0;
    }

    #[inline]
    pub fn target_body(&self) -> Option<u16> {
        self.state.controls.body
    }

    /// Carries out an action that concerns only the ship's own controls. The zone checks that a
    /// body exists, and deals with targets, consumables, docking and cargo.
    #[inline]
    pub fn obey(&mut self, action: Action, dt: f64) -> Result<(), Refusal> {
        let controls = &mut self.state.controls;
        let clamp = |value: f64| value.clamp(-1.0, 1.0);
        match action {
            Action::Move(to) if to.is_finite() => {
                controls.movement = Vec2::new(clamp(to.x), clamp(to.y))
            }
            Action::Turn(turn) if turn.is_finite() => controls.turn = clamp(turn),
            Action::Aim(at) if at.x.abs() <= HUGE && at.y.abs() <= HUGE => controls.aim = at,
            Action::Move(_) | Action::Turn(_) | Action::Aim(_) => return Err(Refusal::NotFinite),
            Action::TargetBody(body) => controls.body = body,
            _ => return self.work_equipment(action, dt),
        }
        Ok(())
    }

    fn work_equipment(&mut self, action: Action, dt: f64) -> Result<(), Refusal> {
        let can_ping = action == Action::Ping && self.can_ping(dt).ok_or(Refusal::NotAdvertised)?;
        let (state, graph) = self.parts();
        let find = |control: u16, is_wanted: fn(&BehaviourNode) -> bool| {
            let index = state.numbering.find_control(control, graph.controls.len());
            let node = index.map(|index| &graph.nodes[graph.controls[index]]);
            node.filter(|node| is_wanted(node)).ok_or(Refusal::NotAdvertised)
        };
        let find_fitting = |fitting: u16| {
            state
                .numbering
                .find_fitting(fitting, state.fittings.len())
                .ok_or(Refusal::NotAdvertised)
        };
        match action {
            Action::Fire { group, held } if usize::from(group) < graph.weapon_groups => {
                let controls = &mut state.controls;
                let bit = u8::from(held) << group;
                controls.pulls |= bit & !controls.triggers;
                controls.triggers = controls.triggers & !(1 << group) | bit;
            }
            Action::Switch { control, on } => {
                let node =
                    find(control, |it| matches!(it.rule, Rule::Switch { .. } | Rule::Tractor))?;
                state.memory[node.slots.memory] = on.into();
                state.derived.is_handling_stale = true;
            }
            Action::Pull { control } => {
                let node = find(control, |it| matches!(it.rule, Rule::Trigger))?;
                if !state.items[node.slots.item].is_running {
                    return Err(Refusal::NotReady);
                }
                state.memory[node.slots.memory] = 1.0;
            }
            Action::Analog { value, .. } if !value.is_finite() => return Err(Refusal::NotFinite),
            Action::Analog { control, value } => {
                let node = find(control, |it| adjustable_of(it).is_some())?;
                let adjustable = adjustable_of(node).expect("it was chosen for having one");
                state.memory[node.slots.memory] = value.clamp(adjustable.min, adjustable.max);
            }
            Action::Enable { fitting, on } => {
                let item = find_fitting(fitting)?;
                state.items[item].is_enabled = on;
                state.touch(item);
            }
            Action::Override { fitting, on } => {
                let item = find_fitting(fitting)?;
                state.items[item].is_overridden = on;
                state.touch(item);
            }
            Action::Ping if can_ping => state.controls.ping = true,
            Action::Ping => return Err(Refusal::NotReady),
            _ => return Err(Refusal::NotAdvertised),
        }
        Ok(())
    }

    /// Whether a sensor is ready to ping. Returns `None` if the ship has no sensor that pings.
    pub(super) fn can_ping(&self, dt: f64) -> Option<bool> {
        let state = &self.state;
        let graph = self.graph();
        let nodes = graph.sensors.iter().map(|&node| &graph.nodes[node]);
        let pinging = nodes.filter(|node| matches!(node.rule, Rule::Sensor { pings: true, .. }));
        let is_ready = |it: &BehaviourNode| {
            state.is_set(it.slots.memory) && is_due(state.memory[it.slots.memory + 1], dt)
        };
        pinging.map(is_ready).reduce(|a, b| a || b)
    }

    /// Lists the actions that the ship offers. `target` is the id of the ship's current target.
    pub fn adverts(&self, target: Option<Id>, designs: &Designs) -> Vec<Advert> {
        let state = &self.state;
        let graph = self.graph();
        let controls = &self.state.controls;
        let ranged = |mut advert: Advert, range| {
            advert.range = Some(range);
            advert
        };
        let handling = self.handling();
        let can_move = handling.forward + handling.backward + handling.sideways > 0.0;
        let has_contact = !self.track_table.contacts().is_empty();
        let mut adverts = vec![
            ranged(Advert::new("move", Action::Move(controls.movement), can_move), -1.0..=1.0),
            ranged(
                Advert::new("turn", Action::Turn(controls.turn), handling.turn_rate > 0.0),
                -1.0..=1.0,
            ),
            Advert::new("aim", Action::Aim(controls.aim), true),
            Advert::new("target", Action::Target(target), has_contact),
            Advert::new("target_body", Action::TargetBody(controls.body), true),
        ];
        for (group, it) in (0..).zip(self.weapon_groups(designs.dt, &mut Default::default())) {
            let action = Action::Fire { group, held: it.is_held };
            adverts.push(Advert::new(format!("fire.{group}"), action, it.range > 0.0));
        }
        for (control, node) in state.numbering.controls().zip(&graph.controls) {
            let node = &graph.nodes[*node];
            let item = node.slots.item;
            let value = state.memory[node.slots.memory];
            let advert = |kind: &str, action| {
                let id = format!("{kind}.{}.{control}", graph.items[item].kind.name);
                Advert::new(id, action, state.runs(item))
            };
            adverts.push(match (&node.rule, adjustable_of(node)) {
                (_, Some(adjustable)) => ranged(
                    advert("analog", Action::Analog { control, value }),
                    adjustable.min..=adjustable.max,
                ),
                (Rule::Trigger, _) => advert("trigger", Action::Pull { control }),
                _ => advert("switch", Action::Switch { control, on: value > 0.0 }),
            });
        }
        for (fitting, item) in state.numbering.fittings().zip(&state.items[..state.fittings.len()])
        {
            let enable = Action::Enable { fitting, on: item.is_enabled };
            let overriding = Action::Override { fitting, on: item.is_overridden };
            adverts.push(Advert::new(format!("enable.{fitting}"), enable, !item.is_broken));
            adverts.push(Advert::new(format!("override.{fitting}"), overriding, !item.is_broken));
        }
        adverts.extend(self.can_ping(designs.dt).map(|it| Advert::new("ping", Action::Ping, it)));
        for lot in state.hold.lots() {
            if let Lot::Item(item) = lot
                && let found @ (Ok(_) | Err(Refusal::AlreadyActive)) =
                    self.find_consumable(item.id, designs)
            {
                let id = format!("consume.{}.{}", item.kind, item.id);
                adverts.push(Advert::new(id, Action::Consume(item.id), found.is_ok()));
            }
        }
        adverts
    }
}
