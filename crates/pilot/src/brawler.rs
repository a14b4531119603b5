//! A brain that rushes one enemy with the whole side, and fires all that it has from close by.

use std::collections::BTreeSet;

use orrery_kernel::Id;
use orrery_model::{Action, Contact, OwnShip, PilotCommand, PilotView, Vec2, Waypoint};
use serde::{Deserialize, Serialize};

use crate::tactics::{Engagement, StepPlan, cruise, is_armed, nearest_hostile};
use crate::{Brain, steering};

const POINT_BLANK_M: f64 = 90.0;
/// A ship aims to close an error in its distance in about this long.
const RESPONSE_S: f64 = 2.5;
/// Above this cabin temperature a ship holds its fire. The limit is high enough to risk heatstroke,
/// in the hope of a short fight.
const HOLD_FIRE_K: f64 = 365.0;
/// The side follows a lost enemy's last course for this long.
const PURSUIT_S: f64 = 20.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Brawler {
    trail: Option<Trail>,
    /// The ships that have used their consumables in this fight.
    primed: BTreeSet<Id>,
}

/// The last that was seen of an enemy.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Trail {
    seconds: f64,
    position: Vec2,
    velocity: Vec2,
}

impl Brain for Brawler {
    const ID: &'static str = "brawler.v1";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        if self.trail.take_if(|it| view.seconds > it.seconds + PURSUIT_S).is_some() {
            self.primed.clear();
        }
        let pack = || view.ships().iter().filter(|it| is_armed(it) && !it.is_carried);
        let centre = pack().fold(Vec2::ZERO, |sum, it| sum + it.position)
            * (1.0 / pack().count().max(1) as f64);
        for ship in view.ships() {
            // The enemy nearest to the pack is the same for all who can see it.
            let from = if ship.is_carried { ship.position } else { centre };
            let plan = match (nearest_hostile(view, ship, from), self.trail) {
                (Some(enemy), _) if is_armed(ship) => self.rush(view, ship, enemy, commands),
                (None, Some(trail)) if is_armed(ship) => {
                    let position = trail.position + trail.velocity * (view.seconds - trail.seconds);
                    let goal = Waypoint { position, velocity: trail.velocity };
                    StepPlan::steer(steering::move_to(ship, goal))
                }
                _ => cruise(view, ship),
            };
            plan.send(view, ship, commands);
        }
    }
}

impl Brawler {
    fn rush(
        &mut self,
        view: &PilotView,
        ship: &OwnShip,
        enemy: Contact,
        commands: &mut Vec<PilotCommand>,
    ) -> StepPlan {
        let Contact { position, velocity, .. } = enemy;
        self.trail = Some(Trail { seconds: view.seconds, position, velocity });
        let fight = Engagement::of(view, ship, enemy);
        if fight.distance < ship.handling.optimum_range && self.primed.insert(ship.id) {
            let consumables = view.actions_of(ship.id).into_iter().map(|it| it.action);
            let consumables = consumables.filter(|it| matches!(it, Action::Consume(_)));
            commands.extend(consumables.map(|action| PilotCommand { ship: ship.id, action }));
        }
        // A weapon is useless inside its minimum range, so stay outside that.
        let blind = view.weapons_of(ship).iter().fold(0.0, |most, it| it.min_range.max(most));
        let closing = (fight.distance - POINT_BLANK_M - blind) / RESPONSE_S;
        fight.barrage(velocity + fight.towards * closing, HOLD_FIRE_K)
    }
}
