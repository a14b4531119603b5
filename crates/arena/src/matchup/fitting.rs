//! Sets the model's numbers so that it predicts a set of flown fights best.

use orrery_galaxy::RULES;
use orrery_model::{FightStart, Name};
use orrery_zone::{Correction, Fitted, Forecast, Matchup, StartTerms};

use super::Fight;
use super::regression::{Family, Parameter, regress};
use crate::Field;

/// How far a number is expected to lie from zero: one that all starts share, and one that a start adds.
const SHARED_DEVIATION: f64 = 1.0;
const START_DEVIATION: f64 = 0.25;
/// The numbers of a hunt, and the constants, have nothing shared to build on.
const FREE_DEVIATION: f64 = 3.0;

/// Makes a model whose numbers are all zero, which is no more than Lanchester's square law.
pub(super) fn blank_model(designs: &[Name], field: &Field) -> Matchup {
    let blank = |(index, name): (usize, &Name)| {
        let rating = &field.galaxy.designs().get(name).rating;
        let against = vec![0.0; designs.len()];
        let beside = vec![against.clone(); index + 1];
        let terms = StartTerms {
            against: against.clone(),
            beside: beside.clone(),
            ..StartTerms::default()
        };
        Fitted {
            name: name.clone(),
            fingerprint: field
                .galaxy
                .settings()
                .catalog
                .combat_fingerprint(name)
                .expect("it is in the catalog"),
            toughness: 0.0,
            against,
            beside,
            certainty: 0.0,
            might: [rating.damage_hp_s, rating.endurance_hp].map(rounded),
            wear: [0.0; 2],
            starts: vec![terms; FightStart::ALL.len()],
        }
    };
    Matchup {
        version: Matchup::VERSION,
        brain: field.brain().clone(),
        rules: RULES,
        certainty: [0.0; 2],
        winner_losses: [0.0; 3],
        loser_losses: [0.0; 3],
        seconds: [0.0; 4],
        designs: designs.iter().enumerate().map(blank).collect(),
        correction: Correction::default(),
    }
}

/// Rounding keeps the file short, and makes the model that is tried the one that is written.
pub(super) fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

/// A group of the model's numbers that are fitted together.
struct ModelPart {
    parameters: fn(&mut Matchup) -> Vec<Parameter<'_>>,
    family: Family,
    /// Gives the predicted value and the seen one, for a fight that this side has won.
    compare: fn(&Forecast, &Fight, usize) -> [f64; 2],
}

/// The chance of winning comes first, since the other parts are fitted to the edge that it finds.
const PARTS: [ModelPart; 4] = [
    ModelPart {
        parameters: strength_parameters,
        family: Family::Binomial,
        compare: |forecast, fight, _| [forecast.first_wins, fight.score()],
    },
    ModelPart {
        parameters: |model| loss_parameters(model, 0),
        family: Family::Binomial,
        compare: |forecast, fight, winner| [forecast.losses_winning[winner], fight.losses[winner]],
    },
    ModelPart {
        parameters: |model| loss_parameters(model, 1),
        family: Family::Binomial,
        compare: |forecast, fight, winner| {
            [forecast.losses_losing[1 - winner], fight.losses[1 - winner]]
        },
    },
    ModelPart {
        parameters: time_parameters,
        family: Family::Gaussian,
        compare: |forecast, fight, _| [forecast.seconds, fight.seconds].map(libm::log),
    },
];

/// Fits each part of the model in turn. A fight that was not decided is left out, since a galaxy
/// settles the rest of such a fight by the model itself.
pub(super) fn fit(model: &mut Matchup, fights: &[Fight], field: &Field, on_step: &dyn Fn()) {
    let decided = Vec::from_iter(
        fights.iter().filter_map(|it| Some((it.forces(model, field), it, it.winner?))),
    );
    for ModelPart { parameters, family, compare } in PARTS {
        regress(model, parameters, family, |model| {
            on_step();
            let forecast = |forces, fight: &Fight| {
                model.forecast(forces, fight.start).expect("a side is armed")
            };
            decided
                .iter()
                .map(|(forces, fight, winner)| compare(&forecast(forces, fight), fight, *winner))
                .collect()
        });
        for parameter in parameters(model) {
            *parameter.value = rounded(*parameter.value);
        }
    }
}

fn within<'a>(
    deviation: f64,
    values: impl IntoIterator<Item = &'a mut f64>,
) -> impl Iterator<Item = Parameter<'a>> {
    values.into_iter().map(move |value| Parameter { value, deviation })
}

fn strength_parameters(model: &mut Matchup) -> Vec<Parameter<'_>> {
    let mut parameters = Vec::from_iter(within(SHARED_DEVIATION, &mut model.certainty));
    for design in &mut model.designs {
        let rows =
            design.beside.iter_mut().flatten().chain(&mut design.against).chain(&mut design.wear);
        parameters.extend(within(
            SHARED_DEVIATION,
            rows.chain([&mut design.toughness, &mut design.certainty]),
        ));
        for terms in &mut design.starts {
            let rows = terms.beside.iter_mut().flatten().chain(&mut terms.against);
            parameters.extend(within(
                START_DEVIATION,
                rows.chain([&mut terms.swarm, &mut terms.defence]),
            ));
            parameters.extend(within(SHARED_DEVIATION, [&mut terms.certainty]));
        }
    }
    parameters
}

/// `outcome` is 0 for the winner's losses, and 1 for the loser's.
fn loss_parameters(model: &mut Matchup, outcome: usize) -> Vec<Parameter<'_>> {
    let shared = if outcome == 0 { &mut model.winner_losses } else { &mut model.loser_losses };
    let mut parameters = Vec::from_iter(within(FREE_DEVIATION, shared));
    for terms in model.designs.iter_mut().flat_map(|design| &mut design.starts) {
        parameters.extend(within(
            SHARED_DEVIATION,
            [&mut terms.suffers[outcome], &mut terms.inflicts[outcome]],
        ));
        parameters
            .extend(within(FREE_DEVIATION, terms.hunting.iter_mut().filter(|_| outcome == 1)));
    }
    parameters
}

fn time_parameters(model: &mut Matchup) -> Vec<Parameter<'_>> {
    let terms = model.designs.iter_mut().flat_map(|design| &mut design.starts);
    let own = terms.flat_map(|terms| [&mut terms.seconds, &mut terms.hunting_seconds]);
    within(FREE_DEVIATION, own.chain(&mut model.seconds)).collect()
}
