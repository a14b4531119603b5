//! A brain that stays at the far end of its longest weapon's range, and gives ground to keep it.

use std::collections::BTreeMap;

use orrery_kernel::Id;
use orrery_model::{Contact, OwnShip, PilotCommand, PilotView};
use serde::{Deserialize, Serialize};

use crate::tactics::{Engagement, HOLD_FIRE_K, StepPlan, cruise, is_armed, nearest_hostile};
use crate::{Brain, steering};

/// The distance that a ship keeps, as a share of its longest weapon's range.
const WANTED_SHARE: f64 = 0.85;
/// A ship aims to close an error in its distance in about this long.
const RESPONSE_S: f64 = 3.0;
/// A ship reverses its sidestep this often, which spoils the lead of slow shots.
const WEAVE_S: f64 = 2.5;
const WEAVE_M_S: f64 = 40.0;
/// An unarmed ship runs on for this long after it has lost sight of its hunter.
const FRIGHT_S: f64 = 20.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Kiter {
    /// For each ship that is fleeing, the time in seconds at which it stops.
    fleeing: BTreeMap<Id, f64>,
}

impl Brain for Kiter {
    const ID: &'static str = "kiter.v1";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        self.fleeing.retain(|_, until| view.seconds < *until);
        for ship in view.ships() {
            let run = |way| {
                StepPlan::steer(steering::match_velocity(ship, way * ship.handling.top_speed))
            };
            let plan = match nearest_hostile(view, ship, ship.position) {
                Some(enemy) if is_armed(ship) => kite(view, ship, enemy),
                Some(enemy) => {
                    self.fleeing.insert(ship.id, view.seconds + FRIGHT_S);
                    run((ship.position - enemy.position).direction())
                }
                None if self.fleeing.contains_key(&ship.id) => run(ship.velocity.direction()),
                None => cruise(view, ship),
            };
            plan.send(view, ship, commands);
        }
    }
}

fn kite(view: &PilotView, ship: &OwnShip, enemy: Contact) -> StepPlan {
    let fight = Engagement::of(view, ship, enemy);
    let closing = (fight.distance - WANTED_SHARE * fight.reach()) / RESPONSE_S;
    let pace = enemy.velocity.dot(fight.towards) + closing;
    let weave = if ((view.seconds / WEAVE_S) as u64).is_multiple_of(2) { 1.0 } else { -1.0 };
    fight.attack(fight.towards * pace + fight.around() * (weave * WEAVE_M_S), HOLD_FIRE_K)
}
