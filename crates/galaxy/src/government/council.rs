//! Lets a user's strategy steer one strategic tick.

use orrery_model::strategy::{Council, Counsellor, Power, Weights};
use orrery_model::{FactionId, Name};

use super::Diplomacy;
use crate::board::Session;
use crate::settings::check_weights;

/// Carries out its decisions, and returns its weights.
pub(super) fn hold(
    seat: &mut Option<Counsellor>,
    id: &Name,
    diplomacy: &mut Diplomacy,
    session: &mut Session,
) -> Weights {
    let (chart, us) = (session.turn.chart(), session.faction());
    let describe = |faction: FactionId| {
        let (known, mut power) = (&chart.factions[faction.index()], Power::default());
        (power.name, power.toll) = (known.name.clone(), known.toll);
        (power.systems, power.warships) = (known.systems, known.warships);
        power.is_neighbour = session.outlook.neighbours.contains(&faction);
        power.is_enemy = chart.are_hostile(us, faction);
        power
    };
    let (others, mut council) = (|| chart.faction_ids().filter(|&it| it != us), Council::default());
    council.seconds = session.turn.tempo().seconds(session.turn.now());
    (council.us, council.others) = (describe(us), others().map(describe).collect());
    (council.credits, council.weights) = (session.treasury.credits, session.strategy.clone());
    Counsellor::consult(seat, id, &mut council, session.galaxy.rules().registry.strategies());

    if let Err(flaw) = check_weights("weights", &council.weights) {
        panic!("strategy `{id}`: {}", flaw.problem);
    }
    let named = |names: &[Name]| {
        Vec::from_iter(others().filter(|it| names.contains(&chart.factions[it.index()].name)))
    };
    diplomacy.obey(&named(&council.wars), &named(&council.peace_offers), session);
    council.weights
}
