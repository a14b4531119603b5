//! War, peace and blockades.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{Rng, Tick};
use orrery_model::{ChartRequest, ChartUpdate, FactionId, ZoneId};
use serde::{Deserialize, Serialize};

use super::FactionNavy;
use crate::board::GovernmentContext;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Diplomacy {
    /// When the war with each enemy began, or `None` once this faction has offered peace.
    wars: BTreeMap<FactionId, Option<Tick>>,
    /// When the truce with each former enemy ends.
    truces: BTreeMap<FactionId, Tick>,
    blockades: BTreeSet<ZoneId>,
}

impl Diplomacy {
    pub fn review(&mut self, navy: &FactionNavy, context: &mut GovernmentContext) {
        self.follow_chart(context);
        let chart = context.turn.chart();
        let us = context.faction();
        let shared_enemy =
            context.galaxy.settings().damping.shared_enemy(chart).filter(|&it| it != us);
        let strategy = context.strategy;
        let wanted = navy.wanted(context);
        let fitness = f64::from(navy.ships()) / f64::from(wanted.max(1));
        // A faction that wants no navy has not lost one.
        let is_beaten = wanted > 0 && fitness < strategy.surrender;
        self.offer_peace(shared_enemy, is_beaten, context);

        let aggression = context.temperament().aggression;
        let wants_wars = strategy.wars_per_week > 0.0 && strategy.most_wars > 0 && aggression > 0.0;
        let mut victims =
            context.borders.neighbours.iter().copied().filter(|it| self.is_open_to_war(it));
        let warships = |it: FactionId| chart.factions[it.index()].warships;
        let on = match shared_enemy {
            _ if fitness < strategy.readiness => None,
            Some(leader) => victims.find(|&it| it == leader).filter(|_| wants_wars),
            None if self.wars.len() >= strategy.most_wars => None,
            None => victims
                .min_by_key(|&it| warships(it))
                .filter(|&it| {
                    f64::from(navy.ships()) >= strategy.attack_ratio * f64::from(warships(it))
                })
                .filter(|_| context.comes("strategy", strategy.wars_per_week, aggression)),
        };
        if let Some(on) = on {
            ChartRequest::War { by: us, on, is_coalition: shared_enemy.is_some() }
                .issue(context.turn);
        }
    }

    /// Declares the wars and makes the offers of peace that a strategy has asked for, where the
    /// rules allow them.
    pub fn obey(
        &mut self,
        wars: &[FactionId],
        offers: &[FactionId],
        context: &mut GovernmentContext,
    ) {
        self.follow_chart(context);
        let by = context.faction();
        for &on in wars.iter().filter(|it| self.is_open_to_war(it)) {
            ChartRequest::War { by, on, is_coalition: false }.issue(context.turn);
        }
        for &to in offers {
            if self.wars.get_mut(&to).and_then(Option::take).is_some() {
                ChartRequest::OfferPeace { by, to }.issue(context.turn);
            }
        }
    }

    fn is_open_to_war(&self, other: &FactionId) -> bool {
        !self.wars.contains_key(other) && !self.truces.contains_key(other)
    }

    fn follow_chart(&mut self, context: &mut GovernmentContext) {
        let us = context.treasury.faction;
        let turn = &*context.turn;
        self.truces.retain(|_, until| turn.now() < *until);
        for other in turn.chart().faction_ids() {
            match (turn.chart().are_hostile(us, other), self.wars.contains_key(&other)) {
                (true, false) => _ = self.wars.insert(other, Some(turn.now())),
                (false, true) => {
                    self.wars.remove(&other);
                    self.truces
                        .insert(other, turn.in_seconds(context.galaxy.settings().war.truce.0));
                }
                _ => {}
            }
        }
    }

    /// Offers peace in each war that has gone on long enough, or that a coalition has no use for.
    /// A faction that `is_beaten` offers it in every war.
    fn offer_peace(
        &mut self,
        shared_enemy: Option<FactionId>,
        is_beaten: bool,
        context: &mut GovernmentContext,
    ) {
        let strategy = context.strategy;
        let by = context.faction();
        let aggression = context.temperament().aggression;
        let length_s = strategy.war_length_s * (0.5 + aggression);
        let scripted = match shared_enemy {
            Some(_) if !self.wars.is_empty() => scripted_enemies(length_s, context),
            _ => BTreeSet::new(),
        };
        let turn = &mut *context.turn;
        for (&to, war) in &mut self.wars {
            let is_over = |&mut began: &mut Tick| match shared_enemy {
                _ if [by, to].iter().any(|it| turn.chart().factions[it.index()].systems == 0) => {
                    true
                }
                _ if is_beaten => true,
                Some(leader) => to != leader && !scripted.contains(&to),
                None => turn.tick_rate().later(began, length_s) <= turn.now(),
            };
            if war.take_if(is_over).is_some() {
                ChartRequest::OfferPeace { by, to }.issue(turn);
            }
        }
    }

    /// Blockades a share of the faction's fronts. The same systems are chosen each time.
    pub fn review_blockades(&mut self, context: &mut GovernmentContext) {
        let us = context.faction();
        let share = context.strategy.blockades;
        let turn = &mut *context.turn;
        let is_chosen =
            |zone: &ZoneId| Rng::new(turn.seed(), zone.actor(), "blockade", Tick(0)).unit() < share;
        let wanted = BTreeSet::from_iter(context.borders.fronts.iter().copied().filter(is_chosen));
        let chart = turn.chart();
        for zone in self.blockades.extract_if(.., |zone| !wanted.contains(zone)) {
            if chart.claim(zone).blockade == Some(us) {
                ChartRequest::Announce(ChartUpdate::Blockade { zone, by: None }).issue(turn);
            }
        }
        for zone in wanted.into_iter().filter(|&zone| chart.claim(zone).blockade.is_none()) {
            self.blockades.insert(zone);
            ChartRequest::Announce(ChartUpdate::Blockade { zone, by: Some(us) }).issue(turn);
        }
    }
}

/// Lists the factions with which the scenario has put this one at war within the last `length_s`.
fn scripted_enemies(length_s: f64, context: &GovernmentContext) -> BTreeSet<FactionId> {
    let settings = context.galaxy.settings();
    let us = context.faction();
    let chart = context.turn.chart();
    let our_name = &chart.factions[us.index()].name;
    let tick_rate = context.turn.tick_rate();
    let now = context.turn.now();
    let is_running = |from: Tick| (from..tick_rate.later(from, length_s)).contains(&now);
    let mut enemies = BTreeSet::new();
    for war in settings.wars.iter().filter(|war| war.between.contains(our_name)) {
        if is_running(Tick(tick_rate.ticks(war.from.0))) {
            let enemy = &war.between[usize::from(war.between[0] == *our_name)];
            enemies.extend(chart.faction_named(enemy));
        }
    }
    // A battle puts the first two factions at war from the start.
    if settings.battle.zones > 0 && us.0 < 2 && is_running(Tick(0)) {
        enemies.insert(FactionId(1 - us.0));
    }
    enemies
}
