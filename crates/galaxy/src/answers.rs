//! What actors tell onlookers. [`Question`] says what answers what.

use orrery_kernel::codec::{from_frame, to_frame};
use orrery_kernel::{Inquiry, Tick};
use orrery_model::Chart;
use orrery_model::sight::{Course, Question};

use crate::{Actor, Galaxy, Progress};

pub(crate) fn answer(
    galaxy: &Galaxy,
    actor: &Actor,
    inquiry: &mut Inquiry,
    (chart, reached): (&Chart, Tick),
) -> Option<Vec<u8>> {
    let (question, told) = (from_frame(&inquiry.question).ok()?, &mut inquiry.told);
    let mut if_new = |mark: u64| (std::mem::replace(told, mark + 1) != mark + 1).then_some(());
    let when = (galaxy.settings().seed, galaxy.settings().tempo(), reached);
    Some(match (actor, question) {
        (Actor::Coordinator(_), Question::Chart) => {
            if_new(chart.version()).map(|()| to_frame(chart))?
        }
        (Actor::Registrar(it), Question::Sessions) => to_frame(&it.sessions),
        (Actor::Registrar(it), Question::Players(from, most)) => to_frame(&Vec::from_iter(
            it.players.range(from..).take(most).map(|(name, found)| (name, found.0)),
        )),
        (Actor::Registrar(it), Question::Registration(name)) => to_frame(&it.registration(&name)),
        (Actor::Registrar(it), Question::Metadata(entity)) => {
            to_frame(&it.metadata_in_transit.get(&entity))
        }
        (Actor::Metadata(it), Question::Metadata(entity)) => to_frame(&it.get(&entity)),
        (Actor::Registrar(it), Question::Receipt { client, sequence }) => {
            to_frame(&it.receipts.find(client, sequence))
        }
        (Actor::Player(it), Question::Receipt { client, sequence }) => {
            to_frame(&it.receipts.find(client, sequence))
        }
        (Actor::Registrar(it), Question::Statement) => {
            to_frame(&it.receipts.statement(None, told)?)
        }
        (Actor::Player(it), Question::Statement) => to_frame(&it.statement(told)?),
        (Actor::Government(it), Question::Jobs) => to_frame(&Vec::from_iter(it.board.open_jobs())),
        (Actor::Journey(it), Question::Course) => {
            let Progress { zone, route, purse, halt, eta, .. } =
                it.progress(reached, &chart.atlas, galaxy);
            let ships = it.ships.iter().map(|ship| ship.id).collect();
            to_frame(&Course {
                faction: it.faction,
                ships,
                zone,
                route,
                purse,
                halt: halt.cloned(),
                eta,
            })
        }
        (Actor::Zone(it), Question::Traffic) => {
            let traffic = it.traffic();
            if_new(
                u64::from(traffic.ships) << 32
                    | u64::from(traffic.fleets) << 1
                    | u64::from(traffic.is_live),
            )?;
            to_frame(&traffic)
        }
        (Actor::Zone(it), question) => {
            let glimpse = it.glimpse(&galaxy.zone_rules, chart, when);
            match question {
                Question::Occupants => to_frame(&glimpse.occupants()),
                Question::Markets => to_frame(&glimpse.markets()),
                Question::Panorama { players, all } => to_frame(&glimpse.panorama(&players, all)),
                Question::Dossier { ship, player } => {
                    glimpse.dossier(ship, player).map_or(Vec::new(), |it| to_frame(&it))
                }
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    })
}
