//! What tractors, drills and scanners have done in a step.

use crate::orders::ActiveOrder;
use std::collections::BTreeMap;

use orrery_kernel::Id;
use orrery_model::{Event, TransferCause, Vec2};
use orrery_physics::Beam;
use orrery_ships::ToolEffect;

use super::Live;
use crate::context::ZoneContext;
use crate::players::CargoEnd;
use crate::space::Belt;
use crate::space::ZoneLayout;

const TRACTOR_LENGTH_M: f64 = 75.0;
const TRACTOR_WIDTH_M: f64 = 25.0;
const TRACTOR_M_S2: f64 = 25.0;
const STOWING_M: f64 = 26.0;

impl Live {
    pub(super) fn do_tool_effects(
        &mut self,
        layout: &ZoneLayout,
        belt: &mut Belt,
        orders: &BTreeMap<Id, ActiveOrder>,
        context: &mut ZoneContext,
    ) {
        for body in belt.respawn(context.now) {
            self.scene.bodies.set_solid(body.into(), true);
        }
        let mut tool_effects = std::mem::take(&mut self.scratch.tool_effects);
        for (place, tool_effect) in tool_effects.drain(..) {
            let designs = context.designs();
            let ship = &mut self.ships[place];
            let charted = |body: u16| &layout.bodies[usize::from(body)];
            match tool_effect {
                ToolEffect::Tractor { power, aim } => self.draw_in(place, power, aim, context),
                // Another ship may have depleted the body in this step.
                ToolEffect::Mine { body, .. } if belt.is_depleted(body) => {}
                ToolEffect::Mine { body, hp, dig } => {
                    let taken = belt.mine(body, hp, context);
                    let rng = &mut context.rng(ship.id, "ore");
                    ship.stow_ore(
                        dig,
                        taken,
                        ActiveOrder::deposits(orders.get(&ship.id), charted(body)),
                        designs,
                        rng,
                        &mut context.ledger().goods_produced,
                    );
                    if belt.is_depleted(body) {
                        self.scene.bodies.set_solid(body.into(), false);
                        context.emit(|zone| Event::AsteroidDepleted { ship: ship.id, zone, body });
                    }
                }
                ToolEffect::Survey { body, floor } => {
                    let densities = charted(body).deposits.iter().map(|deposit| deposit.1);
                    if belt.survey(body, (ship.faction, ship.owner), floor, densities) {
                        context.emit(|zone| Event::Surveyed { ship: ship.id, zone, body });
                    }
                }
            }
        }
        self.scratch.tool_effects = tool_effects;
    }

    fn draw_in(&mut self, place: usize, power: f64, direction: Vec2, context: &mut ZoneContext) {
        let origin = self.scene.bodies.position(self.body(place));
        let designs = context.designs();
        let beam = Beam { origin, direction, length: TRACTOR_LENGTH_M, width: TRACTOR_WIDTH_M };
        self.loose_objects.pull(&beam, TRACTOR_M_S2 * power * context.dt());
        let ship = &mut self.ships[place];
        self.loose_objects.gather(&beam, STOWING_M, |lot, owner| {
            if !ship.with_hold(designs, |frame, hold| designs.stow(frame, hold, lot)) {
                return false;
            }
            let finder = context.owner_or_government(ship.owner, ship.faction);
            let from = CargoEnd { owner, ship: None };
            let to = CargoEnd { owner: Some(finder), ship: Some(ship.id) };
            if from.is_players() || to.is_players() {
                context.log_cargo(TransferCause::Salvage, from, to, lot);
            }
            true
        });
    }
}
