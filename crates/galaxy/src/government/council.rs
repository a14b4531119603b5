//! Lets a user's strategy steer one strategic tick.

use orrery_model::strategy::{Council, Power, StrategyInstance, Weights};
use orrery_model::{FactionId, Name};

use super::Diplomacy;
use crate::board::GovernmentContext;
use crate::settings::check_weights;

/// Carries out its decisions, and returns its weights.
pub(super) fn hold(
    seat: &mut Option<StrategyInstance>,
    id: &Name,
    diplomacy: &mut Diplomacy,
    context: &mut GovernmentContext,
) -> Weights {
    let (chart, us) = (context.turn.chart(), context.faction());
    let describe = |faction: FactionId| {
        let (known, mut power) = (&chart.factions[faction.index()], Power::default());
        (power.name, power.toll) = (known.name.clone(), known.toll);
        (power.systems, power.warships) = (known.systems, known.warships);
        power.is_neighbour = context.borders.neighbours.contains(&faction);
        power.is_enemy = chart.are_hostile(us, faction);
        power
    };
    let (others, mut council) = (|| chart.faction_ids().filter(|&it| it != us), Council::default());
    council.seconds = context.turn.tick_rate().seconds(context.turn.now());
    (council.us, council.others) = (describe(us), others().map(describe).collect());
    (council.credits, council.weights) = (context.treasury.credits, context.strategy.clone());
    StrategyInstance::consult(seat, id, &mut council, context.galaxy.rules().registry.strategies());

    if let Err(error) = check_weights("weights", &council.weights) {
        panic!("strategy `{id}`: {}", error.problem);
    }
    let named = |names: &[Name]| {
        Vec::from_iter(others().filter(|it| names.contains(&chart.factions[it.index()].name)))
    };
    diplomacy.obey(&named(&council.wars), &named(&council.peace_offers), context);
    council.weights
}
