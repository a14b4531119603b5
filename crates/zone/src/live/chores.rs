//! What tractors, drills and scanners have done in a step.

use orrery_model::{Event, Vec2};
use orrery_physics::Beam;
use orrery_ships::Chore;

use super::Live;
use crate::belt::Belt;
use crate::layout::Layout;
use crate::moment::Moment;

const TRACTOR_LENGTH_M: f64 = 75.0;
const TRACTOR_WIDTH_M: f64 = 25.0;
const TRACTOR_M_S2: f64 = 25.0;
const STOWING_M: f64 = 26.0;

impl Live {
    pub fn do_chores(&mut self, layout: &Layout, belt: &mut Belt, moment: &mut Moment) {
        belt.respawn(moment.now).for_each(|body| self.scene.bodies.set_solid(body.into(), true));
        let mut chores = std::mem::take(&mut self.scratch.chores);
        for (place, chore) in chores.drain(..) {
            let (designs, ship) = (moment.designs(), &mut self.ships[place]);
            let deposits = |body: u16| &layout.bodies[usize::from(body)].deposits;
            match chore {
                Chore::Tractor { power, aim } => self.draw_in(place, power, aim, moment),
                // Another may have finished it in this step.
                Chore::Mine { body, .. } if belt.is_depleted(body) => {}
                Chore::Mine { body, hp, dig } => {
                    let (taken, dice) =
                        (belt.mine(body, hp, moment), &mut moment.dice(ship.id, "ore"));
                    ship.stow_ore(
                        (dig, taken),
                        deposits(body),
                        designs,
                        dice,
                        &mut moment.ledger().goods_produced,
                    );
                    if belt.is_depleted(body) {
                        self.scene.bodies.set_solid(body.into(), false);
                        moment.emit(|zone| Event::AsteroidDepleted { ship: ship.id, zone, body });
                    }
                }
                Chore::Survey { body, floor } => {
                    let densities = deposits(body).iter().map(|deposit| deposit.1);
                    if belt.survey(body, (ship.faction, ship.corporation), floor, densities) {
                        moment.emit(|zone| Event::Surveyed { ship: ship.id, zone, body });
                    }
                }
            }
        }
        self.scratch.chores = chores;
    }

    fn draw_in(&mut self, place: usize, power: f64, direction: Vec2, moment: &Moment) {
        let (origin, designs) = (self.scene.bodies.position(self.body(place)), moment.designs());
        let beam = Beam { origin, direction, length: TRACTOR_LENGTH_M, width: TRACTOR_WIDTH_M };
        self.flotsam.pull(&beam, TRACTOR_M_S2 * power * moment.dt());
        let ship = &mut self.ships[place];
        self.flotsam.gather(&beam, STOWING_M, |lot| {
            ship.with_hold(designs, |frame, hold| designs.stow(frame, hold, lot))
        });
    }
}
