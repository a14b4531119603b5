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
        let fitness = f64::from(navy.ships()) / f64::from(navy.wanted(context).max(1));
        self.offer_peace(shared_enemy, fitness, context);

        let strategy = context.strategy;
        let aggression = context.temperament().aggression;
        let mut victims =
            context.borders.neighbours.iter().copied().filter(|it| self.is_open_to_war(it));
        let warships = |it: FactionId| chart.factions[it.index()].warships;
        let on = match shared_enemy {
            _ if fitness < strategy.readiness => None,
            Some(leader) => victims.find(|&it| it == leader),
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

    /// Offers peace in each war that has gone on long enough or is going badly. `fitness` is the
    /// navy's size as a share of the size that the faction wants.
    fn offer_peace(
        &mut self,
        shared_enemy: Option<FactionId>,
        fitness: f64,
        context: &mut GovernmentContext,
    ) {
        let strategy = context.strategy;
        let by = context.faction();
        let aggression = context.temperament().aggression;
        let turn = &mut *context.turn;
        let length_s = strategy.war_length_s * (0.5 + aggression);
        for (&to, war) in &mut self.wars {
            let is_over = |&mut began: &mut Tick| match shared_enemy {
                _ if [by, to].iter().any(|it| turn.chart().factions[it.index()].systems == 0) => {
                    true
                }
                Some(leader) => to != leader || fitness < strategy.surrender,
                None => {
                    turn.tick_rate().later(began, length_s) <= turn.now()
                        || fitness < strategy.surrender
                }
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
