//! Squadrons, which go to war by ordinary journeys.

use std::collections::BTreeMap;

use orrery_kernel::{Id, Tick};
use orrery_model::{
    AtBlockade, LedgerAccount, Order, OrderId, OrderKind, OrderReply, Preference, Routing, Turn,
    ZoneId,
};
use serde::{Deserialize, Serialize};

use super::raids::find_ambush;
use crate::Settings;
use crate::board::{Dangers, GovernmentContext};
use crate::treasury::Treasury;

/// The order number of every order for a new ship. A squadron's orders have the squadron's number.
const NEW_SHIP: u32 = u32::MAX;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct FactionNavy {
    squadrons: BTreeMap<u32, Squadron>,
    squadrons_formed: u32,
    /// The number of warships that the faction would have if it owned every system.
    pub full_size: f64,
    on_order: u32,
    ships_ordered: usize,
    /// The systems that the faction means to take.
    pub targets: Vec<ZoneId>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Squadron {
    ships: Vec<Id>,
    zone: ZoneId,
    /// When the squadron was ordered away, if it is on its way.
    sailed: Option<Tick>,
    rested: Tick,
    is_routed: bool,
    /// Whether it has taken loot at its present post.
    #[serde(default)]
    has_looted: bool,
}

impl FactionNavy {
    pub fn form(&mut self, ships: Vec<Id>, zone: ZoneId, rested: Tick) {
        self.squadrons.insert(
            self.squadrons_formed,
            Squadron { ships, zone, sailed: None, rested, is_routed: false, has_looted: false },
        );
        self.squadrons_formed += 1;
    }

    pub fn ships(&self) -> u32 {
        self.squadrons.values().map(|it| it.ships.len() as u32).sum()
    }

    pub fn wanted(&self, context: &GovernmentContext) -> u32 {
        (self.full_size * context.turn.chart().share_of(context.faction())).round() as u32
    }

    /// The systems in which the squadrons lie that are not on their way.
    pub fn stations(&self) -> impl Iterator<Item = ZoneId> {
        self.squadrons.values().filter(|it| it.sailed.is_none()).map(|it| it.zone)
    }

    pub fn oldest_order(&self) -> Option<Tick> {
        self.squadrons.values().filter_map(|it| it.sailed).min()
    }

    pub fn strike_off(&mut self, ship: Id) {
        for it in self.squadrons.values_mut() {
            it.ships.retain(|&member| member != ship);
        }
        self.disband_the_empty();
    }

    fn disband_the_empty(&mut self) {
        self.squadrons.retain(|_, it| !it.ships.is_empty() || it.sailed.is_some());
    }

    pub fn rout(&mut self, ship: Id) {
        for it in self.squadrons.values_mut().filter(|it| it.ships.contains(&ship)) {
            it.is_routed = true;
        }
    }

    pub fn note_loot(&mut self, zone: ZoneId) {
        for it in self.squadrons.values_mut().filter(|it| it.zone == zone) {
            it.has_looted = true;
        }
    }

    pub fn hear(
        &mut self,
        reply: &OrderReply,
        treasury: &mut Treasury,
        settings: &Settings,
        turn: &Turn,
    ) {
        let rested = turn.in_seconds(settings.navy.rest.0);
        treasury.receive(
            if reply.number == NEW_SHIP {
                LedgerAccount::Ships
            } else {
                LedgerAccount::TradeAndTravel
            },
            reply.credits,
        );
        if reply.number == NEW_SHIP {
            self.on_order -= 1;
            if let Ok(ship) = reply.result {
                self.form(vec![Id::from_bits(ship)], reply.zone, rested);
            }
            return;
        }
        let squadron =
            self.squadrons.get_mut(&reply.number).expect("a squadron outlives its order");
        squadron.zone = reply.zone;
        squadron.sailed = None;
        squadron.rested = if reply.result.is_ok() {
            rested
        } else {
            turn.in_seconds(settings.jobs.retry_after.0)
        };
        self.disband_the_empty();
    }

    pub fn replace_losses(&mut self, context: &mut GovernmentContext) {
        let galaxy = context.galaxy;
        let ships = self.ships();
        let wanted = self.wanted(context);
        // What is kept back pays for rewards and purses.
        let designs = galaxy
            .settings()
            .navy_designs_of(&context.turn.chart().factions[context.faction().index()]);
        let keep = context.reserve() / 10;
        let ready = (context.strategy.readiness.min(1.0) * f64::from(wanted)).ceil() as u32;
        // The ships that are on order do not count, since their yards may never build them.
        if context.treasury.note_shortage(ships < ready, galaxy, context.turn) {
            for design in designs.iter().cycle().take((ready - ships) as usize) {
                let is_ordered =
                    context.treasury.import_ship(design, NEW_SHIP, 0, galaxy, context.turn);
                self.on_order += u32::from(is_ordered);
            }
        }
        while ships + self.on_order < wanted
            && context.treasury.order_ship(
                &designs[self.ships_ordered % designs.len()],
                NEW_SHIP,
                keep,
                galaxy,
                context.turn,
            )
        {
            self.on_order += 1;
            self.ships_ordered += 1;
        }
    }

    /// Gives a new post to each squadron that has rested, or has been routed.
    pub fn dispatch(
        &mut self,
        home: Option<ZoneId>,
        dangers: &mut Dangers,
        context: &mut GovernmentContext,
    ) {
        let Some(home) = home else { return };
        let settings = context.galaxy.settings();
        let now = context.turn.now();
        let is_ready = |it: &Squadron| it.sailed.is_none() && (it.is_routed || it.rested <= now);
        let ready =
            Vec::from_iter(self.squadrons.iter().filter(|it| is_ready(it.1)).map(|it| *it.0));
        if !ready.is_empty() {
            self.choose_targets(context);
        }
        for number in ready {
            self.fill_up(number, settings.navy.squadron_ships);
            let Some(squadron) = self.squadrons.get_mut(&number) else { continue };
            let here = squadron.zone;
            let was_routed = std::mem::take(&mut squadron.is_routed);
            let has_looted = std::mem::take(&mut squadron.has_looted);
            let raids = context.strategy.raids;
            if was_routed && raids > 0.0 {
                dangers.note(here, 0, settings, context.turn);
            }
            let to = if was_routed || 2 * squadron.ships.len() < settings.navy.squadron_ships {
                home
            } else if raids > 0.0 && context.turn.rng("raid").unit() < raids {
                if has_looted { here } else { find_ambush(dangers, context).unwrap_or(home) }
            } else {
                post_for(here, &self.targets, dangers, context)
            };
            squadron.rested = context.turn.in_seconds(settings.navy.rest.0);
            if to != squadron.zone {
                squadron.sailed = Some(now);
                let routing = Routing {
                    prefer: Preference::Safest,
                    at_blockade: AtBlockade::Force,
                    avoid: Vec::new(),
                };
                let task = OrderKind::Warp { ships: squadron.ships.clone(), to, routing };
                let credits = context.treasury.draw(settings.jobs.purse);
                let order_id = OrderId { issuer: context.turn.id(), number };
                Order { order_id, zone: squadron.zone, faction: context.faction(), task, credits }
                    .give(context.turn);
            }
        }
    }

    /// Fills a squadron with ships from the other squadrons in its system that are not full.
    fn fill_up(&mut self, number: u32, full: usize) {
        let Some(mut squadron) = self.squadrons.remove(&number) else { return };
        let is_spare = |it: &&mut Squadron| {
            it.zone == squadron.zone && it.sailed.is_none() && it.ships.len() < full
        };
        for other in self.squadrons.values_mut().filter(is_spare) {
            let taken = full.saturating_sub(squadron.ships.len()).min(other.ships.len());
            squadron.ships.extend(other.ships.drain(..taken));
        }
        self.squadrons.insert(number, squadron);
        self.disband_the_empty();
    }

    /// Chooses systems to attack. The faction prefers those that it surrounds, which keeps its
    /// borders short.
    fn choose_targets(&mut self, context: &mut GovernmentContext) {
        let objectives = &context.borders.objectives;
        let chart = context.turn.chart();
        let us = context.faction();
        self.targets.retain(|zone| objectives.contains(zone));
        while self.targets.len() < context.strategy.targets {
            let rng = context.turn.rng("strategy");
            let appeal = |&&zone: &&ZoneId| {
                let around = &chart.atlas.system(zone).entrances;
                let ours = around.iter().filter(|&&it| chart.owner(it) == Some(us)).count();
                (ours as f64 / around.len() as f64 + rng.between(0.0, 0.5)).to_bits()
            };
            let Some(&zone) =
                objectives.iter().filter(|it| !self.targets.contains(it)).max_by_key(appeal)
            else {
                return;
            };
            self.targets.push(zone);
        }
    }
}

/// Chooses where a squadron goes next. A besieging squadron stays. Any other relieves a siege,
/// clears a trade route, attacks or guards, as the strategy weighs those.
fn post_for(
    here: ZoneId,
    targets: &[ZoneId],
    dangers: &Dangers,
    context: &mut GovernmentContext,
) -> ZoneId {
    let strategy = context.strategy;
    let borders = context.borders;
    let chart = context.turn.chart();
    if chart.claim(here).siege == Some(context.faction()) {
        return here;
    }
    let besieged = Vec::from_iter(
        borders.holdings.iter().copied().filter(|&it| chart.claim(it).siege.is_some()),
    );
    let is_enemys =
        |zone| chart.owner(zone).is_some_and(|it| chart.are_hostile(it, context.faction()));
    let infested =
        Vec::from_iter(dangers.zones().filter(|&zone| chart.atlas.has(zone) && !is_enemys(zone)));
    let attack = strategy.attack * 2.0 * context.temperament().aggression;
    let rng = context.turn.rng("strategy");
    let posts = [
        (&besieged[..], strategy.defence),
        (&infested, strategy.defence / 2.0),
        (targets, attack),
        (&borders.fronts, 1.0),
        (&borders.holdings, 1.0),
    ];
    let chosen =
        posts.into_iter().find(|(zones, chance)| !zones.is_empty() && rng.unit() < *chance);
    chosen.map_or(here, |(zones, _)| *rng.pick(zones))
}
