//! Switches a zone between live and off screen, and paces a live zone's steps.

use std::collections::BTreeMap;

use orrery_kernel::Id;
use orrery_model::{Event, Vec2};

use crate::Zone;
use crate::context::ZoneContext;
use crate::live::Live;
use crate::space::{Parked, ParkedAt};
use crate::stations::Structure;

impl Zone {
    /// Makes the zone live or takes it off screen, if it should change. Returns whether it did.
    pub(crate) fn update_detail_level(
        &mut self,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) -> bool {
        let is_watched = self.conflict.is_fought_live()
            || self.conflict.awaits_players_fight()
            || self.present_players.keep_zone_live();
        let rally = self.pinned.or(is_watched.then(|| context.rules.systems.rally()));
        match (rally, &self.live) {
            (Some(rally), None) => self.go_live(rally, context, new_id),
            (None, Some(_)) => self.go_off_screen(context),
            _ => return false,
        }
        // Only a live zone has alarms, and records of its fights.
        context.output.needs_review = true;
        true
    }

    pub(crate) fn step_if_due(&mut self, context: &mut ZoneContext) {
        if let Some(live) = self.live.as_mut().filter(|live| live.next_step <= context.now) {
            let outage_end = context.chart.downtime.live_zones_wait(context.now);
            if live.clock.dilation > 1 && live.clock.dilated_until <= context.now {
                live.clock.dilation = 1;
                context.emit(|zone| Event::Dilated { zone, factor: 1 });
            }
            let ticks = u64::from(live.clock.dilation);
            live.next_step = outage_end.unwrap_or(context.now.after(ticks));
            context.output.next_step = Some(live.next_step);
            if outage_end.is_none() {
                live.clock.lag += std::mem::replace(&mut live.clock.skipping, ticks - 1);
                context.lag = live.clock.lag;
                self.step(context);
            }
        }
    }

    /// Slows the zone from its next step on. The dilation lapses after `ticks`, so that it cannot
    /// outlive the shard that judged it needed.
    pub(crate) fn dilate(&mut self, factor: u32, ticks: u32, context: &mut ZoneContext) {
        let Some(Live { clock, .. }) = self.live.as_deref_mut() else { return };
        clock.dilated_until = context.now.after(ticks.into());
        if std::mem::replace(&mut clock.dilation, factor.max(1)) != factor.max(1) {
            context.emit(|zone| Event::Dilated { zone, factor: factor.max(1) });
        }
    }

    pub(crate) fn go_live(
        &mut self,
        rally: Vec2,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        self.follow_legs(context);
        let mut live = Live::new(&self.layout(context), &self.belt, rally, context);
        let adrift = self.parked.extract_if(.., |_, parked| parked.host().is_none());
        // Off screen, all ships that arrive by one gate are at one point, so they must be spread out.
        let mut crowds = BTreeMap::<_, Vec<_>>::new();
        for (_, Parked { ship, place }) in adrift {
            let ParkedAt::Adrift(position) = place else { continue };
            crowds.entry([position.x, position.y].map(f64::to_bits)).or_default().push(ship);
        }
        let mut rng = context.rng(self.id.actor(), "crowd");
        let mut jostling = Vec::new();
        for (bits, mut crowd) in crowds {
            let position = Vec2::new(f64::from_bits(bits[0]), f64::from_bits(bits[1]));
            // The middle of a crowd is the worst place in a fight, so it must not go to the lowest ids.
            rng.shuffle(&mut crowd);
            live.add(crowd.pop().expect("a crowd has a ship"), position, context);
            if !crowd.is_empty() {
                jostling.push((crowd, position));
            }
        }
        for (crowd, position) in jostling {
            live.add_near(crowd, position, context);
        }
        for Parked { ship, .. } in self.parked.values_mut() {
            live.welcome(ship, context);
        }
        live.sort();
        orrery_ships::pack_closely(&mut live.ships);
        self.live = Some(Box::new(live));
        for station in 0..self.stations.len() {
            self.add_station_hull(station, new_id, context);
        }
        self.live().sort();
        self.resume_active_orders(context);
    }

    pub(crate) fn go_off_screen(&mut self, context: &mut ZoneContext) {
        self.cast_off(|_| true, context);
        let live = self.live.take().expect("only a live zone goes off screen");
        context.lag = 0;
        self.present_players.refuse_queued_actions(context);
        for (_, lot) in live.loose_objects.iter() {
            context.ledger().write_off(lot);
        }
        for (ship, position) in live.land() {
            match self.station_with_hull(ship.id) {
                Some(station) => {
                    self.stations[station].structure = Structure::Packed(Box::new(ship))
                }
                None => self.add_ship(ship, position),
            }
        }
        self.resume_active_orders(context);
    }
}
