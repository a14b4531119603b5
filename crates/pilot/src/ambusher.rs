//! A brain that runs dark and cold, lets the enemy come close, and strikes first.

use std::collections::BTreeMap;

use orrery_kernel::Id;
use orrery_model::{Action, OwnShip, PilotCommand, PilotView, Vec2};
use serde::{Deserialize, Serialize};

use crate::tactics::{Engagement, HOLD_FIRE_K, StepPlan, cruise, is_armed, nearest_hostile};
use crate::{Brain, steering};

/// A hidden ship's speed, which is low enough to reach with a short burn.
const CREEP_M_S: f64 = 25.0;
/// How far a hidden ship waits from the rally point, where the enemy will gather.
const LURK_M: f64 = 300.0;
/// A hidden ship strikes at an enemy that is within this multiple of its optimum range.
const STRIKE_SHARE: f64 = 1.1;
/// A ship hides again once it has had no enemy in sight for this long.
const CALM_S: f64 = 8.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ambusher {
    ships: BTreeMap<Id, AmbushStance>,
}

/// Whether one ship is hiding or fighting.
#[derive(Clone, Serialize, Deserialize)]
enum AmbushStance {
    /// The ship has turned off `switches`. `hull` is its hull as it hid, by which it notices a hit.
    Hidden {
        switches: Vec<u16>,
        hull: f64,
    },
    Striking {
        last_contact_s: f64,
    },
}

impl Brain for Ambusher {
    const ID: &'static str = "ambusher.v1";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        self.ships.retain(|id, _| view.ships().binary_search_by_key(id, |it| it.id).is_ok());
        for ship in view.ships() {
            let enemy = nearest_hostile(view, ship, ship.position).filter(|_| is_armed(ship));
            let fight = enemy.map(|it| Engagement::of(view, ship, it));
            // Stations and workers have nothing to gain by the dark.
            let is_hidden = is_armed(ship)
                && !ship.is_carried
                && self.review(view, ship, fight.as_ref(), commands);
            let plan = match fight {
                Some(fight) if is_hidden => fight.stalk(fight.towards * CREEP_M_S),
                Some(fight) => {
                    let closing = (fight.distance - ship.handling.optimum_range) / 3.0;
                    let velocity = fight.towards * closing + fight.around() * CREEP_M_S;
                    fight.barrage(velocity, HOLD_FIRE_K)
                }
                None if is_hidden && ship.destination.is_none() => lurk(view, ship),
                None => cruise(view, ship),
            };
            plan.send(view, ship, commands);
        }
    }
}

impl Ambusher {
    /// Hides the ship or springs the trap, if it is time. Returns whether the ship is now hidden.
    fn review(
        &mut self,
        view: &PilotView,
        ship: &OwnShip,
        fight: Option<&Engagement>,
        commands: &mut Vec<PilotCommand>,
    ) -> bool {
        let mut switch = |switches: &[u16], on| {
            let actions = switches.iter().map(|&control| Action::Switch { control, on });
            commands.extend(actions.map(|action| PilotCommand { ship: ship.id, action }));
        };
        let striking = AmbushStance::Striking { last_contact_s: view.seconds };
        let stance =
            self.ships.entry(ship.id).or_insert(AmbushStance::Striking { last_contact_s: -CALM_S });
        match (&*stance, fight) {
            (AmbushStance::Hidden { switches, hull }, Some(fight))
                if fight.distance < STRIKE_SHARE * ship.handling.optimum_range
                    || ship.hull < *hull =>
            {
                switch(switches, true);
                *stance = striking;
            }
            (AmbushStance::Striking { .. }, Some(_)) => *stance = striking,
            (AmbushStance::Striking { last_contact_s }, None)
                if view.seconds >= last_contact_s + CALM_S =>
            {
                let lit = view.actions_of(ship.id).into_iter().filter_map(|it| match it.action {
                    Action::Switch { control, on: true } => Some(control),
                    _ => None,
                });
                let switches = Vec::from_iter(lit);
                switch(&switches, false);
                *stance = AmbushStance::Hidden { switches, hull: ship.hull };
            }
            _ => {}
        }
        matches!(stance, AmbushStance::Hidden { .. })
    }
}

/// Drifts to within sight of the rally point, facing it.
fn lurk(view: &PilotView, ship: &OwnShip) -> StepPlan {
    let way = view.rally - ship.position;
    let velocity = if way.length() > LURK_M { way.direction() * CREEP_M_S } else { Vec2::ZERO };
    StepPlan::steer(steering::face_and_strafe(ship, way, velocity - ship.velocity))
}
