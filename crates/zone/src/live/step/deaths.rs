//! Ships that are destroyed, and what they leave behind.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use crate::conflict::Hunter;
use orrery_kernel::Id;
use orrery_model::sight::EffectKind;
use orrery_model::{Death, Event, Lot, Mail, PackedShip, Rejection, Vec2, Waypoint};

use crate::Zone;
use crate::context::ZoneContext;
use crate::live::parts::for_each_part;
use crate::space::DockHost;

const FITTING_DROPS: f64 = 0.25;

/// A ship that has died in this step.
pub(in crate::live) struct Casualty {
    ship: Id,
    cause: Death,
    /// The ship that dealt the final blow, if one did.
    by: Option<Id>,
    position: Vec2,
}

impl Zone {
    /// Removes the ships that have died in this step. This also ends the consumables that have run
    /// their time.
    pub(crate) fn resolve_deaths(&mut self, context: &mut ZoneContext) {
        let live = self.live();
        let designs = context.designs();
        let bodies = &live.scene.bodies;
        let charted = live.charted;
        let parts = &mut live.scratch.deaths;
        for_each_part(&mut live.ships, parts, context.helpers, |first, ships, deaths| {
            for (body, ship) in (charted + first..).zip(ships) {
                ship.expire(designs);
                if let Some((cause, by)) = ship.death() {
                    let position = bodies.position(body);
                    deaths.push(Casualty { ship: ship.id, cause, by, position });
                }
            }
        });
        let deaths = Vec::from_iter(parts.iter_mut().flat_map(|part| part.drain(..)));
        if deaths.is_empty() {
            return;
        }
        for death in &deaths {
            let by = death.by.map(|killer| self.live().with_faction(killer));
            self.log_effect(death.ship, EffectKind::Death { by }, context);
        }
        let dead = self
            .withdraw(|id| deaths.binary_search_by_key(&id, |death| death.ship).is_ok(), context);
        let carriers = self.carriers();
        for (mut ship, Casualty { cause, by, position, .. }) in dead.into_iter().zip(deaths) {
            let victor = by.filter(|&it| self.live().player_of_attacker(it).is_none());
            if let Some(victor) = victor.and_then(|it| self.faction_of(it)) {
                self.plunder(&mut ship, victor, context);
            }
            if let Some(killer) = by.and_then(|it| self.live().ship(it)) {
                let hunter = Hunter { owner: killer.owner, faction: killer.faction };
                self.claim_bounty(ship.id, ship.faction, hunter, context);
            }
            self.strike_off(&ship, cause, by, position, &carriers, context);
            self.scatter_remains(ship, position, context);
        }
    }

    /// Records the death of a ship that has been taken out of the zone, live or not. The caller
    /// disposes of the ship's belongings. `carriers` is found once for all the deaths of a battle,
    /// since that reads every parked ship.
    pub(crate) fn strike_off(
        &mut self,
        ship: &PackedShip,
        cause: Death,
        by: Option<Id>,
        position: Vec2,
        carriers: &BTreeSet<Id>,
        context: &mut ZoneContext,
    ) {
        let id = ship.id;
        let host = self.as_host(ship.id);
        let faction = context.chart.faction_name(ship.faction);
        let is_station = matches!(host, DockHost::Station(_));
        let by_faction =
            by.and_then(|it| self.faction_of(it)).map(|it| context.chart.faction_name(it));
        context.emit(|zone| Event::Destroyed {
            ship: id,
            zone,
            faction,
            by,
            cause,
            is_station,
            design: Some(ship.design.clone()),
            player: ship.player(),
            by_player: by.and_then(|attacker| self.live.as_ref()?.player_of_attacker(attacker)),
            by_faction,
        });
        match self.station_with_hull(id) {
            Some(station) => self.wreck(station, context),
            None => {
                context.ledger().ships_destroyed.include(id);
                self.conflict.note_loss(ship.faction);
            }
        }
        // This goes before the active order's reply, so that the ship is never given new work.
        if let Some(owner) = ship.owner {
            context.output.mail.push((owner, Mail::ShipLost(id)));
        }
        // A faction's actors know a lost ship as one that has moved.
        let why = if ship.player().is_some() { Rejection::Destroyed } else { Rejection::Moved };
        self.end_active_order(id, Err(why), context);
        self.departures.forget(id, why, context);
        context.output.needs_review = true;

        if !is_station && !carriers.contains(&id) {
            return;
        }
        let guests = Vec::from_iter(self.guests_of(host).map(|guest| guest.ship.id));
        if !guests.is_empty() {
            let guests =
                guests.into_iter().filter_map(|guest| self.unpark(guest, context)).collect();
            self.set_adrift(guests, position, context);
        }
    }

    fn scatter_remains(&mut self, ship: PackedShip, position: Vec2, context: &mut ZoneContext) {
        let systems = &context.rules.systems;
        let mut rng = context.rng(ship.id, "wreck");
        let owner = Some(context.owner_or_government(ship.owner, ship.faction));
        let cargo = ship.hold.0.into_iter().map(|stowed| (stowed.lot, 1.0));
        let fittings = ship.condition.into_iter().flat_map(|condition| condition.fittings);
        let fittings = fittings.map(|fitting| (Lot::Item(fitting.item), FITTING_DROPS));
        for (ordinal, (lot, chance)) in (0..).zip(cargo.chain(fittings)) {
            if rng.unit() < chance {
                let velocity = Vec2::from_angle(rng.between(0.0, TAU)) * systems.loot_speed_m_s;
                self.live().loose_objects.add(
                    Waypoint { position, velocity },
                    systems.loot_lasts.0,
                    lot,
                    owner,
                    context.tag(ship.id, "lot", ordinal),
                );
            } else {
                context.ledger().write_off(&lot);
            }
        }
    }
}
