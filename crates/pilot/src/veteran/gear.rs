//! When a pilot uses a ship's pings, afterburners, lights, vents, tractors and consumables.

use orrery_model::{Action, Gear, OwnShip, PilotCommand, PilotView, Purpose};
use serde::{Deserialize, Serialize};

/// The crew's heatstroke grows above this temperature, by `STROKE_RATE` times the square of the excess.
const SAFE_K: f64 = 330.0;
const STROKE_RATE: f64 = 1e-5;
const RECOVERY_PER_S: f64 = 0.2;
/// A pilot holds its fire if it would otherwise expect its heatstroke to pass this.
const WORST_STROKE: f64 = 0.8;
/// It expects a hot cabin to go on doing harm for this long.
const COOLING_S: f64 = 12.0;
/// Above this cabin temperature a pilot uses a vent or a coolant.
const VENTING_K: f64 = 350.0;
/// It leaves each one this long to work.
const VENTING_S: f64 = 6.0;
/// Above this cabin temperature it lights no afterburner.
const BURNING_K: f64 = 335.0;

/// What a pilot wants of its gear in this step.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct GearWishes {
    pub afterburner: bool,
    pub darkness: bool,
    pub tractor: bool,
    pub boost: bool,
    pub withdrawal: bool,
}

/// A pilot's knowledge of its ship's gear and heat.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct GearState {
    /// A player's gear is left as the player has set it, and its consumables are not used up.
    pub is_players: bool,
    pub has_afterburner: bool,
    pub has_tractor: bool,
    /// The wishes that were last turned into commands.
    granted: GearWishes,
    next_ping_s: f64,
    next_venting_s: f64,
    /// The pilot's own reckoning of the crew's heatstroke.
    heatstroke: f64,
}

fn stroke_rate(ship: &OwnShip) -> f64 {
    let excess_k = (ship.temperature_k - SAFE_K).max(0.0);
    STROKE_RATE * excess_k * excess_k
}

impl GearState {
    pub fn of(ship: &OwnShip, view: &PilotView) -> GearState {
        let gear = view.gear_of(ship);
        let has = |purpose| gear.iter().any(|it| it.purpose == purpose);
        // Only a faction's own ships can withdraw.
        let is_players = !has(Purpose::Withdrawal);
        GearState {
            is_players,
            has_afterburner: !is_players && has(Purpose::Afterburner),
            has_tractor: !is_players && has(Purpose::Tractor),
            granted: GearWishes::default(),
            next_ping_s: 0.0,
            next_venting_s: 0.0,
            heatstroke: 0.0,
        }
    }

    pub fn can_burn(&self, ship: &OwnShip) -> bool {
        self.has_afterburner && ship.temperature_k < BURNING_K
    }

    pub fn is_burning(&self) -> bool {
        self.granted.afterburner
    }

    pub fn is_too_hot_to_fire(&self, ship: &OwnShip) -> bool {
        self.heatstroke + COOLING_S * stroke_rate(ship) > WORST_STROKE
    }

    /// Gives the commands that the wishes and the ship's heat call for.
    #[inline]
    pub fn work(
        &mut self,
        wishes: GearWishes,
        wants_ping: bool,
        ship: &OwnShip,
        view: &PilotView,
        commands: &mut Vec<PilotCommand>,
    ) {
        let change = if ship.temperature_k > SAFE_K { stroke_rate(ship) } else { -RECOVERY_PER_S };
        self.heatstroke = (self.heatstroke + change * view.dt).max(0.0);
        let vents = ship.temperature_k > VENTING_K && view.seconds >= self.next_venting_s;
        let pings = wants_ping && view.seconds >= self.next_ping_s;
        if !self.is_players && (vents || pings || wishes != self.granted) {
            self.give_commands(wishes, vents, pings, ship, view, commands);
        }
    }

    fn give_commands(
        &mut self,
        wishes: GearWishes,
        vents: bool,
        pings: bool,
        ship: &OwnShip,
        view: &PilotView,
        commands: &mut Vec<PilotCommand>,
    ) {
        /// How often a pilot that wants to ping looks whether it can.
        const PING_CHECK_S: f64 = 2.0;

        let before = std::mem::replace(&mut self.granted, wishes);
        if vents {
            self.next_venting_s = view.seconds + VENTING_S;
        }
        if pings {
            self.next_ping_s = view.seconds + PING_CHECK_S;
        }
        let mut needs_cooling = vents;
        let mut needs_boost = wishes.boost && !before.boost;
        for Gear { purpose, action, .. } in view.gear_of(ship) {
            let switch = |was_wanted: bool, is_wanted: bool| match action {
                Action::Switch { control, .. } if was_wanted != is_wanted => {
                    Some(Action::Switch { control, on: is_wanted })
                }
                _ => None,
            };
            let action = match purpose {
                Purpose::Afterburner => switch(before.afterburner, wishes.afterburner),
                Purpose::Lights => switch(!before.darkness, !wishes.darkness),
                Purpose::Tractor => switch(before.tractor, wishes.tractor),
                Purpose::Cooling => std::mem::take(&mut needs_cooling).then_some(action),
                Purpose::Boost => std::mem::take(&mut needs_boost).then_some(action),
                Purpose::Ping => pings.then_some(action),
                Purpose::Withdrawal => (before.withdrawal != wishes.withdrawal)
                    .then_some(Action::Withdraw(wishes.withdrawal)),
                _ => None,
            };
            commands.extend(action.map(|action| PilotCommand { ship: ship.id, action }));
        }
    }
}
