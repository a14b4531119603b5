//! One step of a live zone.

mod adverts;
mod commands;
mod deaths;
mod details;
mod views;

pub(super) use deaths::Casualty;
pub(crate) use details::DetailReader;

use crate::Zone;
use crate::context::ZoneContext;
use crate::space::DockHost;

impl Zone {
    /// Runs one step. Each phase ends for every ship before the next begins. No phase publishes
    /// anything: each writes to the context's output, which is committed once, after the last
    /// phase.
    pub(crate) fn step(&mut self, context: &mut ZoneContext) {
        self.apply_commands(context);
        self.apply_actions(context);
        self.apply_controls(context);
        self.run_equipment(context);
        self.live().step_physics(context);
        self.interpret_physics(context);
        self.live().settle_energy_and_heat(context);
        // Sensing comes after movement and heat, so that views show everything as it is now.
        self.update_sensors(context);
        // Deaths come after all hits, so that two ships can kill each other.
        self.resolve_deaths(context);
        self.watch_withdrawals(context);
        self.watch_gates(context);
        self.watch_fleeing_fleets(context);
        self.run_brains(context);
        context.output.totals.activity.zone_steps += 1;
    }

    pub(crate) fn run_equipment(&mut self, context: &mut ZoneContext) {
        self.live().scene.ride_rails(context.seconds());
        self.weigh_burdens(context);
        // Locks need hostility, and what the last step found is not saved.
        self.mark_trespassers(context);
        let layout = self.layout(context);
        let live = self.live.as_mut().expect("only a live zone steps");
        live.run_equipment(&layout, &self.belt, context);
    }

    pub(crate) fn interpret_physics(&mut self, context: &mut ZoneContext) {
        let layout = self.layout(context);
        let live = self.live.as_mut().expect("only a live zone steps");
        if self.present_players.keep_zone_live() {
            live.log_incoming_shots(context);
        }
        live.take_hits(&mut self.conflict, context);
        live.do_tool_effects(&layout, &mut self.belt, &self.active_orders, context);
        self.pursue_active_orders(context);
    }

    pub(crate) fn update_sensors(&mut self, context: &mut ZoneContext) {
        self.mark_trespassers(context);
        self.live().sense(context);
    }

    pub(crate) fn mark_trespassers(&mut self, context: &ZoneContext) {
        if let Some(owner) = context.owner() {
            let mut guarded = std::mem::take(&mut self.live().scratch.guarded);
            guarded.clear();
            guarded.extend(self.guarded_places(context));
            let live = self.live.as_mut().expect("the zone is live");
            live.mark_trespassers(owner, &guarded, &self.standings, context);
            live.scratch.guarded = guarded;
        }
    }

    /// Finds what each flying ship has docked in it or in tow.
    fn weigh_burdens(&mut self, context: &ZoneContext) {
        let mut burdens = std::mem::take(&mut self.live().scratch.burdens);
        let live = self.live.as_ref().expect("only a live zone steps");
        let docked = self.parked.values().filter_map(|guest| match self.outermost(guest.host()?) {
            DockHost::Ship(host) => {
                Some((live.place_of(host)?, context.designs().mass_of(&guest.ship)))
            }
            DockHost::Station(_) => None,
        });
        let towed = live.tows().iter().map(|tow| (tow.tug, live.ships[tow.towed].own_mass_kg()));
        burdens.clear();
        burdens.extend(docked.chain(towed).map(|(place, kg)| (live.bearer_of(place), kg)));
        burdens.sort_by_key(|burden| burden.0);
        burdens.dedup_by(|later, first| {
            let is_same_bearer = later.0 == first.0;
            if is_same_bearer {
                first.1 += later.1;
            }
            is_same_bearer
        });
        self.live().scratch.burdens = burdens;
    }
}
