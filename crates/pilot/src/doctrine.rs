//! A brain that circles the nearest hostile where its weapons do best, or else goes where it is ordered.

use orrery_model::{OwnShip, PilotCommand, PilotView};
use serde::{Deserialize, Serialize};

use crate::Brain;
use crate::tactics::{Engagement, HOLD_FIRE_K, StepPlan, cruise, is_armed, nearest_hostile};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Doctrine {}

impl Brain for Doctrine {
    const ID: &'static str = "doctrine.v1";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        for ship in view.ships() {
            // A ship's order outlives a fight, since the zone keeps the order.
            let enemy =
                if is_armed(ship) { nearest_hostile(view, ship, ship.position) } else { None };
            let plan = match enemy {
                Some(enemy) => circle(ship, &Engagement::of(view, ship, enemy)),
                None => cruise(view, ship),
            };
            plan.send(view, ship, commands);
        }
    }
}

#[inline]
fn circle(ship: &OwnShip, fight: &Engagement) -> StepPlan {
    let handling = &ship.handling;
    if fight.reach() < fight.distance {
        // Circling out of range would only spiral, so close first.
        return fight.stalk(fight.towards * handling.top_speed);
    }
    let weight = 0.5 * ((fight.distance - handling.optimum_range) / 50.0).clamp(-1.0, 1.0);
    let course = (fight.towards * weight + fight.around() * (1.0 - weight.abs())).direction();
    // The ship flies no faster than its forward thrust can hold in a circle of the optimum range.
    let speed = (handling.forward * handling.optimum_range).sqrt() / 2.0;
    fight.attack(course * speed.min(handling.top_speed), HOLD_FIRE_K)
}
