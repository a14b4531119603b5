//! Applies the streams of controls by which players fly their ships.

use std::collections::VecDeque;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::ControlsView;
use orrery_model::{Action, Controls, ControlsBatch, FULL_AXIS, Rejection, Vec2};
use orrery_ships::Ship;
use serde::{Deserialize, Serialize};

use super::PresentPlayers;
use crate::Zone;
use crate::context::ZoneContext;

/// Controls wait at most this long for the tick that they name.
const MAX_WAIT_S: f64 = 1.0;
/// With more controls than this waiting for one ship, the oldest two become one.
const MAX_WAITING: usize = 128;
/// With more changes of the triggers than this waiting, the oldest tap is dropped. A pilot who taps
/// faster than the zone steps thus falls no further behind.
const MAX_TRIGGER_CHANGES: usize = 6;

/// What a zone keeps of the controls for one ship.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Helm {
    /// The controls that have yet to be applied. Their `due` ticks never descend.
    waiting: VecDeque<WaitingControls>,
    /// The settings of the triggers that have yet to be applied. Each lasts for a step at least, so
    /// that no tap is lost.
    trigger_changes: VecDeque<u8>,
    /// The stamp of the last batch that had controls for the ship.
    last_stamp: Option<u32>,
    timing: Option<(Tick, Tick)>,
    /// The number of steps by which the ship's shots are rewound.
    rewind: u8,
}

#[derive(Clone, Serialize, Deserialize)]
struct WaitingControls {
    controls: Controls,
    arrived: Tick,
    due: Tick,
}

impl Helm {
    fn queue(&mut self, controls: Controls, context: &ZoneContext) {
        let now = context.now;
        let due = controls.tick.unwrap_or(now).clamp(now, context.in_seconds(MAX_WAIT_S));
        // The latest controls win, so none that came before them may be applied after them.
        for earlier in self.waiting.iter_mut().rev().take_while(|it| it.due > due) {
            earlier.due = due;
        }
        self.waiting.push_back(WaitingControls { controls, arrived: now, due });
        if self.waiting.len() > MAX_WAITING {
            let oldest = self.waiting.pop_front().expect("there are many");
            let mut rest = self.waiting.iter_mut().map(|it| &mut it.controls);
            let (second, third) = rest.next().zip(rest.next()).expect("there are many");
            second.absorb(&oldest.controls, third);
        }
    }

    /// Whether any of the controls that are due would move or turn the ship.
    fn is_steering(&self, now: Tick) -> bool {
        let due = self.waiting.iter().take_while(|it| it.due <= now);
        due.flat_map(|it| it.controls.axes).flatten().any(|axis| axis != 0)
    }

    /// Drops the controls that are due, because the ship is being flown for its player.
    fn stand_by(&mut self, now: Tick) {
        self.waiting.retain(|it| it.due > now);
        self.trigger_changes.clear();
        self.rewind = 0;
    }

    fn apply(&mut self, ship: &mut Ship, dilation: u32, max_rewind: u8, context: &ZoneContext) {
        let now = context.now;
        while let Some(waiting) = self.waiting.pop_front_if(|it| it.due <= now) {
            let Controls { tick, view_delay, triggers, .. } = waiting.controls;
            steer(ship, &waiting.controls, context.dt());
            if let Some(tick) = tick {
                let seen = tick.min(now).0.saturating_sub(view_delay.into());
                self.rewind = ((now.0 - seen) / u64::from(dilation)).min(max_rewind.into()) as u8;
                self.timing = Some((tick, waiting.arrived));
            }
            self.trigger_changes
                .extend(triggers.filter(|it| self.trigger_changes.back() != Some(it)));
            if self.trigger_changes.len() > MAX_TRIGGER_CHANGES {
                self.trigger_changes.drain(..2);
            }
        }
        while let Some(triggers) = self.trigger_changes.pop_front() {
            if ship.set_triggers(triggers) {
                break;
            }
        }
    }
}

fn steer(ship: &mut Ship, controls: &Controls, dt: f64) {
    let mut axes = ship.axes();
    for (axis, given) in axes.iter_mut().zip(controls.axes) {
        *axis = given.map_or(*axis, |it| f64::from(it) / FULL_AXIS);
    }
    let [forward, left, turn] = axes;
    let aim = controls.aim.map(|[x, y]| Action::Aim(Vec2::new(x.into(), y.into())));
    for action in
        [Action::Move(Vec2::new(forward, left)), Action::Turn(turn)].into_iter().chain(aim)
    {
        // Only an aim that is not finite is refused, and controls get no answer.
        let _ = ship.obey(action, dt);
    }
}

impl PresentPlayers {
    /// Adds what only the zone knows to the view of a ship's controls.
    pub fn describe_helm(&self, ship: Id, view: &mut ControlsView) {
        if let Some(helm) = self.helms.get(&ship) {
            view.timing = helm.timing;
            view.rewind = helm.rewind;
        }
    }
}

impl Zone {
    /// Keeps those controls that are for a flying ship of a present player, and drops the others.
    pub(crate) fn queue_controls(&mut self, batch: &ControlsBatch, context: &ZoneContext) {
        let Some(live) = &self.live else { return };
        let players = &mut self.present_players;
        for controls in &batch.controls {
            let is_own =
                live.ship(controls.ship).is_some_and(|it| it.owner == Some(controls.player));
            if is_own && players.is_present(controls.player) {
                let helm = players.helms.entry(controls.ship).or_default();
                if helm.last_stamp != Some(batch.stamp) {
                    helm.queue(*controls, context);
                }
            }
        }
        for controls in &batch.controls {
            if let Some(helm) = players.helms.get_mut(&controls.ship) {
                helm.last_stamp = Some(batch.stamp);
            }
        }
    }

    /// Applies the controls that are due, and tells the physics whose shots to rewind.
    pub(crate) fn apply_controls(&mut self, context: &mut ZoneContext) {
        let mut helms = std::mem::take(&mut self.present_players.helms);
        helms.retain(|&ship, _| self.live().place_of(ship).is_some());
        let dilation = self.live().dilation();
        // The past is recorded only where some pilot may shoot at it.
        let step_s = context.dt() * f64::from(dilation);
        let max_rewind =
            if helms.is_empty() { 0 } else { context.rules.players.max_rewind_steps(step_s) };
        for (&ship, helm) in &mut helms {
            if self.active_orders.contains_key(&ship) {
                if !helm.is_steering(context.now) {
                    helm.stand_by(context.now);
                    continue;
                }
                self.end_active_order(ship, Err(Rejection::Superseded), context);
            }
            let live = self.live();
            let place = live.place_of(ship).expect("the other helms are gone");
            helm.apply(&mut live.ships[place], dilation, max_rewind, context);
        }
        let rewinds = helms.iter().map(|(&ship, helm)| (ship, helm.rewind.min(max_rewind)));
        self.live().set_rewinds(max_rewind, rewinds);
        self.present_players.helms = helms;
    }
}
