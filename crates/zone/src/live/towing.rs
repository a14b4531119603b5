//! Taking ships and stations in tow, and letting them go.

use orrery_kernel::Id;
use orrery_model::{PackedShip, Refusal};
use orrery_physics::{Kinematic, Rail};

use crate::Zone;
use crate::context::ZoneContext;

impl Zone {
    /// Takes flying ships out of a live zone, once they have let go of what they tow.
    pub(crate) fn withdraw(
        &mut self,
        leaving: impl Fn(Id) -> bool,
        context: &ZoneContext,
    ) -> Vec<PackedShip> {
        self.cast_off(&leaving, context);
        self.live().remove(leaving)
    }

    pub(crate) fn take_in_tow(&mut self, tug: usize, towed: usize) -> Result<(), Refusal> {
        let live = self.live();
        live.check_tow(tug, towed)?;
        let parent = live.body(tug);
        let child = live.body(towed);
        live.carry(child, Some(Kinematic::Parent(parent as u32)));
        Ok(())
    }

    /// Frees what the chosen tugs tow. A station gets a new orbit, through where it is let go.
    pub(crate) fn cast_off(&mut self, is_chosen: impl Fn(Id) -> bool, context: &ZoneContext) {
        let live = self.live();
        let chosen = live.tows().iter().filter(|tow| is_chosen(live.ships[tow.tug].id));
        for (id, tow) in Vec::from_iter(chosen.map(|&tow| (live.ships[tow.towed].id, tow))) {
            let station = self.station_with_hull(id);
            let live = self.live();
            let tug = live.body(tow.tug);
            let body = live.body(tow.towed);
            let Some(station) = station else {
                let spot = live.scene.spot_beside(tug, live.scene.bodies.radius(body));
                live.scene.bodies.set_motion(body, spot, live.scene.bodies.velocity(tug));
                live.carry(body, None);
                continue;
            };
            let speed = context.rules.systems.orbit_speed_m_s;
            let orbit = Rail::through(live.scene.bodies.position(body), speed, context.seconds());
            live.carry(body, Some(Kinematic::Rail(orbit)));
            self.stations[station].orbit = Some(orbit);
        }
    }
}
