//! One step of a live zone.

mod adverts;
mod commands;
mod deaths;
mod details;
mod views;

pub(crate) use details::Reader;

use crate::Zone;
use crate::berths::Host;
use crate::moment::Moment;

impl Zone {
    /// Each phase ends for every ship before the next begins. None publishes anything:
    /// they write to the moment's record, which is committed once, after the last.
    pub(crate) fn step(&mut self, moment: &mut Moment) {
        self.apply_commands(moment);
        self.apply_actions(moment);
        self.run_equipment(moment);
        self.live().step_physics(moment);
        self.interpret_physics(moment);
        self.live().settle_energy_and_heat(moment);
        // After movement and heat, so that views show everything as it is now.
        self.update_sensors(moment);
        // After all hits, so that two ships can kill each other.
        self.resolve_deaths(moment);
        self.watch_gates(moment);
        self.run_brains(moment);
        moment.record.totals.activity.zone_steps += 1;
    }

    pub(crate) fn run_equipment(&mut self, moment: &mut Moment) {
        self.live().scene.ride_rails(moment.seconds());
        self.weigh_children(moment);
        // Locks need hostility, and what the last step found is not saved.
        self.judge_presence(moment);
        let (layout, live) =
            (self.layout(moment), self.live.as_mut().expect("only a live zone steps"));
        live.run_equipment(&layout, &self.belt, moment);
    }

    pub(crate) fn interpret_physics(&mut self, moment: &mut Moment) {
        let (layout, live) =
            (self.layout(moment), self.live.as_mut().expect("only a live zone steps"));
        live.take_hits(moment);
        live.do_chores(&layout, &mut self.belt, moment);
        self.pursue_errands(moment);
    }

    pub(crate) fn update_sensors(&mut self, moment: &mut Moment) {
        self.judge_presence(moment);
        self.live().sense(moment);
    }

    pub(crate) fn judge_presence(&mut self, moment: &Moment) {
        if let Some(owner) = moment.owner() {
            let mut guarded = std::mem::take(&mut self.live().scratch.guarded);
            guarded.clear();
            guarded.extend(self.guarded_places(moment));
            self.live().judge_presence(owner, &guarded, moment);
            self.live().scratch.guarded = guarded;
        }
    }

    /// Finds what each flying ship has docked in it or in tow.
    fn weigh_children(&mut self, moment: &Moment) {
        let mut burdens = std::mem::take(&mut self.live().scratch.burdens);
        let live = self.live.as_ref().expect("only a live zone steps");
        let docked = self.parked.values().filter_map(|guest| match self.outermost(guest.host()?) {
            Host::Ship(host) => Some((live.place_of(host)?, moment.designs().mass_of(&guest.ship))),
            Host::Station(_) => None,
        });
        let towed = live.tows().iter().map(|tow| (tow.tug, live.ships[tow.towed].own_mass_kg()));
        burdens.clear();
        burdens.extend(docked.chain(towed).map(|(place, kg)| (live.bearer_of(place), kg)));
        burdens.sort_by_key(|burden| burden.0);
        burdens.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0.0 };
            later.0 == first.0
        });
        self.live().scratch.burdens = burdens;
    }
}
