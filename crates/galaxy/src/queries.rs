//! What actors tell observers. [`ActorQuery`] says which actor answers which question.

use crate::services::answer_view;
use orrery_kernel::codec::{from_frame, to_frame};
use orrery_kernel::{Query, Tick};
use orrery_model::Chart;
use orrery_model::sight::{ActorQuery, JourneyView};

use crate::{Actor, Galaxy, JourneyProgress};

pub(crate) fn answer(
    galaxy: &Galaxy,
    actor: Option<&Actor>,
    query: &mut Query,
    chart: &Chart,
    reached: Tick,
) -> Option<Vec<u8>> {
    let question = from_frame(&query.question).ok()?;
    let cursor = &mut query.cursor;
    if let ActorQuery::Service { address, reader, query } = question {
        let host = if let Some(Actor::Service(host)) = actor { Some(&**host) } else { None };
        return answer_view(galaxy, host, (address, reader, query), cursor, (chart, reached));
    }
    let Some(actor) = actor else { return Some(Vec::new()) };
    let mut if_new = |mark: u64| (std::mem::replace(cursor, mark + 1) != mark + 1).then_some(());
    let when = (galaxy.settings().seed, galaxy.settings().tick_rate(), reached);
    Some(match (actor, question) {
        (Actor::Coordinator(_), ActorQuery::Chart) => {
            if_new(chart.version()).map(|()| to_frame(chart))?
        }
        (Actor::Registrar(it), ActorQuery::Sessions) => to_frame(&it.sessions),
        (Actor::Registrar(it), ActorQuery::Players(from, max_players)) => {
            to_frame(&Vec::from_iter(
                it.players.range(from..).take(max_players).map(|(name, found)| (name, found.0)),
            ))
        }
        (Actor::Registrar(it), ActorQuery::Registration(name)) => to_frame(&it.registration(&name)),
        (Actor::Registrar(it), ActorQuery::Metadata(entity)) => {
            to_frame(&it.metadata_in_transit.get(&entity))
        }
        (Actor::Metadata(it), ActorQuery::Metadata(entity)) => to_frame(&it.get(&entity)),
        (Actor::Registrar(it), ActorQuery::Receipt { client, sequence }) => {
            to_frame(&it.receipts.find(client, sequence))
        }
        (Actor::Player(it), ActorQuery::Receipt { client, sequence }) => {
            to_frame(&it.receipts.find(client, sequence))
        }
        (Actor::Registrar(it), ActorQuery::AccountUpdate) => {
            to_frame(&it.receipts.account_update(None, cursor)?)
        }
        (Actor::Player(it), ActorQuery::AccountUpdate) => to_frame(&it.account_update(cursor)?),
        (Actor::Player(it), ActorQuery::PlayerName) => to_frame(&it.player_state.name),
        (Actor::Government(it), ActorQuery::Jobs) => {
            to_frame(&Vec::from_iter(it.board.open_jobs()))
        }
        (Actor::Journey(it), ActorQuery::Course) => {
            let JourneyProgress { zone, route, purse, halt, eta, .. } =
                it.progress(reached, &chart.atlas, galaxy);
            let ships = it.ship_ids();
            to_frame(&JourneyView {
                faction: it.faction,
                ships,
                zone,
                route,
                purse,
                halt: halt.cloned(),
                eta,
            })
        }
        (Actor::Zone(it), ActorQuery::Traffic) => {
            let traffic = it.traffic();
            if_new(
                u64::from(traffic.ships) << 32
                    | u64::from(traffic.fleets) << 1
                    | u64::from(traffic.is_live),
            )?;
            to_frame(&traffic)
        }
        (Actor::Zone(it), question) => {
            let zone_reader = it.zone_reader(&galaxy.zone_rules, chart, when);
            match question {
                ActorQuery::Occupants => to_frame(&zone_reader.occupants()),
                ActorQuery::Markets => to_frame(&zone_reader.markets()),
                ActorQuery::ZoneView { players, all, effects_from } => {
                    let last_answered = Tick(std::mem::replace(cursor, reached.0));
                    to_frame(&zone_reader.zone_view(&players, all, effects_from.max(last_answered)))
                }
                ActorQuery::Scans { ship, player } => to_frame(&zone_reader.scans(ship, player)),
                ActorQuery::ShipView { ship, player } => {
                    zone_reader.ship_view(ship, player).map_or(Vec::new(), |it| to_frame(&it))
                }
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    })
}
