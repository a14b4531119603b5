//! Lets a user's strategy steer one strategic tick.

use orrery_model::strategy::{Council, Power, StrategyInstance, Weights};
use orrery_model::{FactionId, Name};

use super::Diplomacy;
use crate::board::GovernmentContext;
use crate::settings::check_weights;

/// Consults the strategy, carries out the strategy's decisions, and returns its weights.
pub(super) fn consult_strategy(
    instance: &mut Option<StrategyInstance>,
    id: &Name,
    diplomacy: &mut Diplomacy,
    context: &mut GovernmentContext,
) -> Weights {
    let chart = context.turn.chart();
    let us = context.faction();
    let describe = |faction: FactionId| {
        let known = &chart.factions[faction.index()];
        let mut power = Power::default();
        power.name = known.name.clone();
        power.toll = known.toll;
        power.systems = known.systems;
        power.warships = known.warships;
        power.is_neighbour = context.borders.neighbours.contains(&faction);
        power.is_enemy = chart.are_hostile(us, faction);
        power
    };
    let others = || chart.faction_ids().filter(|&it| it != us);
    let mut council = Council::default();
    council.seconds = context.turn.tick_rate().seconds(context.turn.now());
    council.us = describe(us);
    council.others = others().map(describe).collect();
    council.credits = context.treasury.credits;
    council.weights = context.strategy.clone();
    StrategyInstance::consult(
        instance,
        id,
        &mut council,
        context.galaxy.rules().registry.strategies(),
    );

    if let Err(error) = check_weights("weights", &council.weights) {
        panic!("strategy `{id}`: {}", error.problem);
    }
    let named = |names: &[Name]| {
        Vec::from_iter(others().filter(|it| names.contains(&chart.factions[it.index()].name)))
    };
    diplomacy.obey(&named(&council.wars), &named(&council.peace_offers), context);
    council.weights
}
