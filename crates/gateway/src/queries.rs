//! Answers queries, with no more than the reader may know.

mod service;

use orrery_kernel::Id;
use orrery_model::sight::{ActorQuery, JourneyView, Occupants, StationMarket};
use orrery_model::{Halt, Job, Name, REGISTRAR, metadata_holder, player_behind};
use orrery_protocol::wire::{self, Code, MOST_BYTES, PlainQuery, Query};
use serde::Serialize;
use serde_json::Value;

use crate::auth::principal::Principal;
use crate::event_log::{Cursor, EventLogReader};
use crate::paging::{first_key, first_number, page};
use crate::problem::{Result, forbidden, not_found, problem};
use crate::state::{accounts, belongings};
pub(crate) use service::shown;

const PLAYERS_ASKED_FOR: usize = 1000;
/// A market is paged in pieces of a station's wares, since one station's may be too many.
const WARES_A_PIECE: usize = 50;

#[derive(Serialize)]
enum CatalogItem {
    Faction(wire::Faction),
    Design(String),
    Good(String),
    Item(String),
    Service(String),
}

#[derive(Serialize)]
#[serde(untagged)]
enum JourneyItem {
    System(String),
    Ship(String),
}

#[derive(Serialize)]
#[serde(untagged)]
enum PlayerItem {
    Job(wire::Job),
    Ship(wire::Holding),
    Offer(wire::Offer),
    Stored(wire::Stored),
}

fn json(answer: impl Serialize) -> Result<Value> {
    let value = serde_json::to_value(answer).expect("an answer is JSON");
    if value.to_string().len() >= MOST_BYTES - 64 {
        return Err(problem(Code::TooLarge, "the answer does not fit in a message"));
    }
    Ok(value)
}

fn first_id(from: Option<String>) -> Result<Id> {
    Ok(first_key(from, Id::parse)?.unwrap_or(Id::root(0)))
}

impl Principal {
    pub async fn answer(&self, query: Query, event_log: &EventLogReader) -> Result<Value> {
        self.allowance.wait_for_cpu_share().await;
        let answer = match query {
            Query::Page { query, from } => self.answer_page(*query, Some(from), event_log),
            query => self.answer_page(query, None, event_log),
        };
        self.allowance.metered(answer).await
    }

    async fn answer_page(
        &self,
        query: Query,
        start: Option<String>,
        event_log: &EventLogReader,
    ) -> Result<Value> {
        match query.into_plain() {
            PlainQuery::Catalog {} => json(self.catalog(first_number(start)?.unwrap_or(0))),
            PlainQuery::Systems { from } => json(self.systems(start.or(from))?),
            PlainQuery::Gates { zone } => {
                let zone = self.gateway.zone(&zone)?;
                json(self.gateway.map().gates(zone, first_number(start)?.unwrap_or(0)))
            }
            PlainQuery::System { zone, from } => {
                json(self.occupancy(&zone, first_id(start.or(from))?).await?)
            }
            PlainQuery::Market { zone } => {
                json(self.market(&zone, first_number(start)?.unwrap_or(0)).await?)
            }
            PlainQuery::Journey { journey } => {
                json(self.journey(&journey, first_number(start)?).await?)
            }
            PlainQuery::Jobs { faction, from } => {
                json(self.jobs(faction, first_number(start.or(from))?.unwrap_or(0) as u64).await?)
            }
            PlainQuery::Players { from } => {
                json(self.players(start.or(from).unwrap_or_default()).await?)
            }
            PlainQuery::Player { player, from } => {
                json(self.player(&player, start.or(from)).await?)
            }
            PlainQuery::Status {} if start.is_none() => json(self.gateway.status(self.role)?),
            PlainQuery::Events { cursor } if start.is_none() => {
                json(self.events(cursor, event_log).await?)
            }
            PlainQuery::Metadata { entity } if start.is_none() => {
                json(self.metadata(&entity).await?)
            }
            PlainQuery::Service { service, query } if start.is_none() => {
                json(self.service_view(&service, &query).await?)
            }
            PlainQuery::Status {}
            | PlainQuery::Events { .. }
            | PlainQuery::Metadata { .. }
            | PlainQuery::Service { .. }
            | PlainQuery::Page { .. } => {
                Err(problem(Code::Malformed, "that query's answer has no `next`, and so no pages"))
            }
        }
    }

    fn catalog(&self, first: usize) -> wire::Catalog {
        let map = self.gateway.map();
        let designs = self.gateway.galaxy.designs();
        let items = (map.chart.factions.iter().map(|it| CatalogItem::Faction(map.describe(it))))
            .chain(designs.names().map(|it| CatalogItem::Design(it.to_string())))
            .chain(designs.goods.keys().map(|it| CatalogItem::Good(it.to_string())))
            .chain(designs.item_kinds().map(|it| CatalogItem::Item(it.to_string())))
            .chain(
                self.gateway
                    .galaxy
                    .services()
                    .iter()
                    .map(|(it, _)| CatalogItem::Service(it.to_string())),
            );
        let (items, next) = page(items.enumerate().skip(first));
        let mut catalog = wire::PlainCatalog {
            factions: vec![],
            designs: vec![],
            goods: vec![],
            items: vec![],
            services: vec![],
            next,
        }
        .build();
        for item in items {
            match item {
                CatalogItem::Faction(faction) => catalog.factions.push(faction),
                CatalogItem::Design(name) => catalog.designs.push(name),
                CatalogItem::Good(name) => catalog.goods.push(name),
                CatalogItem::Item(name) => catalog.items.push(name),
                CatalogItem::Service(name) => catalog.services.push(name),
            }
        }
        catalog
    }

    fn systems(&self, from: Option<String>) -> Result<wire::Systems> {
        let map = self.gateway.map();
        let atlas = &map.chart.atlas;
        let slot_of = |name: String| {
            map.zone(&name).map(|it| atlas.slot(it)).ok_or_else(|| not_found("system", &name))
        };
        let first = from.map_or(Ok(0), slot_of)?;
        let charted = |zone| {
            let system =
                wire::PlainChartedSystem { system: map.system(zone), claim: map.claim(zone) }
                    .build();
            (map.zone_name(zone), system)
        };
        let (systems, next) =
            page(atlas.zones().skip_while(|&zone| atlas.slot(zone) < first).map(charted));
        Ok(wire::PlainSystems { systems, next }.build())
    }

    async fn events(
        &self,
        cursor: Option<String>,
        event_log: &EventLogReader,
    ) -> Result<wire::Events> {
        let view = self.gateway.store.latest()?;
        let mut cursor = match cursor {
            Some(text) => Cursor::parse(&text, &view.lease.timeline)?,
            None => Cursor::at(view.event_range.from, &view.lease.timeline),
        };
        event_log.read(&mut cursor, self).await
    }

    async fn players(&self, from: String) -> Result<wire::Players> {
        self.must_not_be_a_pilot()?;
        let query = ActorQuery::Players(from.into(), PLAYERS_ASKED_FOR + 1);
        let (_, mut found): (_, Vec<(Name, Id)>) =
            self.gateway.shard_client.ask_expecting_answer(REGISTRAR, query).await?;
        let beyond = found.split_off(PLAYERS_ASKED_FOR.min(found.len())).pop();
        let (players, next) = page(found.iter().map(|(name, _)| (name, name.to_string())));
        Ok(wire::PlainPlayers { players, next: next.or(beyond.map(|(name, _)| name.to_string())) }
            .build())
    }

    /// Returns a page of a player's account. The jobs come first, then the ships, the offers and
    /// the hangars.
    async fn player(&self, name: &str, from: Option<String>) -> Result<wire::Player> {
        let account = self.account_of(Some(name)).await?;
        let map =
            self.gateway.map_that(|map| account.read(|own| accounts::is_on_map(own, map))).await;
        let number = |text: &str| first_number(Some(text.into())).map(Option::unwrap_or_default);
        let (first_job, first_ship, first_belonging) =
            match from.as_deref().map(|it| it.split_once(':')) {
                None => (0, Some(Id::root(0)), 0),
                Some(Some(("job", job))) => (number(job)? as u64, Some(Id::root(0)), 0),
                Some(Some(("belonging", place))) => (u64::MAX, None, number(place)?),
                Some(_) => (u64::MAX, Some(first_id(from.clone())?), 0),
            };
        Ok(account.read(|own| {
            let jobs = (own.jobs.range(first_job..)).map(|(number, job)| {
                (format!("job:{number}"), PlayerItem::Job(map.accepted_job(job)))
            });
            let ships = first_ship.into_iter().flat_map(|first| own.ships.range(first..)).map(
                |(&ship, holding)| {
                    (ship.to_string(), PlayerItem::Ship(accounts::holding(ship, holding, &map)))
                },
            );
            let offers =
                own.offers.iter().map(|(&id, it)| PlayerItem::Offer(belongings::offer(id, it)));
            let stored = belongings::stored(own, &map).map(|(_, it)| PlayerItem::Stored(it));
            let belongings = (offers.chain(stored).enumerate().skip(first_belonging))
                .map(|(place, item)| (format!("belonging:{place}"), item));
            let (items, next) = page(jobs.chain(ships).chain(belongings));
            let mut player = wire::PlainPlayer {
                id: account.id.to_string(),
                account: accounts::summary(own, &map),
                ships: Vec::new(),
                jobs: Vec::new(),
                stored: Vec::new(),
                offers: Vec::new(),
                next,
            }
            .build();
            for item in items {
                match item {
                    PlayerItem::Job(job) => player.jobs.push(job),
                    PlayerItem::Ship(ship) => player.ships.push(ship),
                    PlayerItem::Offer(offer) => player.offers.push(offer),
                    PlayerItem::Stored(lot) => player.stored.push(lot),
                }
            }
            player
        }))
    }

    async fn metadata(&self, entity: &str) -> Result<wire::Metadata> {
        self.must_not_be_a_pilot()?;
        // The registrar has only the metadata that an older release stored, and only until it has
        // passed that on.
        for actor in [REGISTRAR, metadata_holder(entity)] {
            let query = ActorQuery::Metadata(entity.into());
            if let Some((_, Some(text))) =
                self.gateway.shard_client.ask::<Option<Name>>(actor, query).await?
            {
                return Ok(wire::PlainMetadata {
                    value: serde_json::from_str(&text).unwrap_or_default(),
                }
                .build());
            }
        }
        Ok(wire::PlainMetadata { value: Value::Null }.build())
    }

    async fn occupancy(&self, name: &str, first: Id) -> Result<wire::Occupancy> {
        let zone = self.gateway.zone(name)?;
        let own = self.player_id();
        let map = self.gateway.map();
        let (tick, Occupants { fleets, ships }) = self
            .gateway
            .shard_client
            .ask_expecting_answer(zone.actor(), ActorQuery::Occupants)
            .await?;
        if !self.may_know_occupancy(zone) && !fleets.iter().any(|&it| player_behind(it) == own) {
            return forbidden("a pilot sees who is in a system only while it has a ship there");
        }
        // An entry with no occupant is a fleet.
        let mut entries = Vec::from_iter(fleets.into_iter().map(|fleet| (fleet, None)));
        for (id, faction, player) in ships {
            if own.is_none() || player == own {
                let occupant = wire::PlainOccupant {
                    id: id.to_string(),
                    faction: map.faction_name(faction),
                    player: player.map(|it| it.to_string()),
                };
                entries.push((id, Some(occupant.build())));
            }
        }
        entries.retain(|(id, _)| *id >= first);
        entries.sort_by_key(|(id, _)| *id);
        let (entries, next) = page(entries.into_iter().map(|(id, occupant)| (id, (id, occupant))));
        let mut fleets = Vec::new();
        let mut ships = Vec::new();
        for (id, occupant) in entries {
            match occupant {
                Some(occupant) => ships.push(occupant),
                None => fleets.push(id.to_string()),
            }
        }
        Ok(wire::PlainOccupancy { tick: tick.0, fleets, ships, next }.build())
    }

    async fn market(&self, name: &str, first: usize) -> Result<wire::Market> {
        let zone = self.gateway.zone(name)?;
        let owner = self.gateway.map().chart.owner(zone);
        let is_member_of_owner = self
            .player
            .iter()
            .any(|it| it.read(|own| own.corporation.is_some() && Some(own.faction) == owner));
        if !is_member_of_owner && !self.has_ship_in(zone) {
            return forbidden(
                "a pilot sees prices where it has a ship, and in its faction's systems once it has joined a corporation",
            );
        }
        let (tick, stalls): (_, Vec<StationMarket>) = self
            .gateway
            .shard_client
            .ask_expecting_answer(zone.actor(), ActorQuery::Markets)
            .await?;
        let map = self.gateway.map();
        let mut pieces = Vec::new();
        for StationMarket { station, capacity, wares, items, ships } in stalls {
            let mut items = items.iter().map(|(item, price)| {
                wire::PlainItemOnSale { item: belongings::item(item), price: *price }.build()
            });
            let mut ships = ships.iter().map(|(design, price)| {
                wire::PlainShipOnSale { design: design.to_string(), price: *price }.build()
            });
            let site = map.chart.stations.get(station.0 as usize);
            let mut wares = wares.into_iter().map(|it| {
                wire::PlainWare {
                    good: it.good.to_string(),
                    stock: it.stock,
                    ask: it.ask,
                    offer: it.offer,
                }
                .build()
            });
            for _ in 0..wares.len().max(items.len()).max(ships.len()).div_ceil(WARES_A_PIECE).max(1)
            {
                pieces.push(
                    wire::PlainStall {
                        station: station.0.to_string(),
                        kind: site.map_or(String::new(), |it| it.kind.to_string()),
                        capacity,
                        wares: wares.by_ref().take(WARES_A_PIECE).collect(),
                        keeper: site.and_then(|it| it.keeper).map(|it| it.to_string()),
                        items: items.by_ref().take(WARES_A_PIECE).collect(),
                        ships: ships.by_ref().take(WARES_A_PIECE).collect(),
                    }
                    .build(),
                );
            }
        }
        let (mut stations, next) = page(pieces.into_iter().enumerate().skip(first));
        stations.dedup_by(|later, earlier| {
            let is_same = later.station == earlier.station;
            if is_same {
                earlier.wares.append(&mut later.wares);
                earlier.items.append(&mut later.items);
                earlier.ships.append(&mut later.ships);
            }
            is_same
        });
        Ok(wire::PlainMarket { tick: tick.0, stations, next }.build())
    }

    /// Returns a page of a journey. Pages are keyed by the number of items that are left, since the
    /// route gets shorter at its start.
    async fn journey(&self, name: &str, items_left: Option<usize>) -> Result<wire::Journey> {
        // Another player's journey gets the same answer as one that does not exist.
        let unknown = || not_found("journey under way with the id", name);
        let id = Id::parse(name).filter(|&it| self.may_follow(it)).ok_or_else(unknown)?;
        let (tick, mut journey): (_, JourneyView) =
            self.gateway.shard_client.ask(id, ActorQuery::Course).await?.ok_or_else(unknown)?;
        let map = self.gateway.map();
        let events = &self.gateway.galaxy.settings().transit_events;
        // The worker may have had to find the later part of the route again.
        self.allowance.charge(map.routing_time());
        // A guest aboard another's carrier learns only where it is being taken.
        if let Some(own) = self.player.as_ref().filter(|own| player_behind(id) != Some(own.id)) {
            journey.ships.retain(|ship| own.read(|it| it.ships.contains_key(ship)));
            journey.purse = 0;
        }
        let event = match &journey.halt {
            Some(Halt::Interaction { event, .. }) => Some(event),
            _ => None,
        };
        let count = journey.route.len() + journey.ships.len();
        let skipped = count.saturating_sub(items_left.unwrap_or(count));
        let items = (journey.route.iter().map(|&zone| JourneyItem::System(map.zone_name(zone))))
            .chain(journey.ships.iter().map(|ship| JourneyItem::Ship(ship.to_string())));
        let (items, next) = page((1..=count).rev().zip(items).skip(skipped));
        let mut route = Vec::new();
        let mut ships = Vec::new();
        for item in items {
            match item {
                JourneyItem::System(name) => route.push(name),
                JourneyItem::Ship(id) => ships.push(id),
            }
        }
        Ok(wire::PlainJourney {
            next,
            tick: tick.0,
            faction: map.faction_name(journey.faction),
            ships,
            zone: map.zone_name(journey.zone),
            route,
            purse: journey.purse,
            eta: journey.eta.map(|it| it.0),
            halt: journey.halt.as_ref().map(|it| it.name().into()),
            choices: event
                .iter()
                .flat_map(|it| events[*it].choices.keys())
                .map(Name::to_string)
                .collect(),
            event: event.map(|it| it.to_string()),
        }
        .build())
    }

    async fn jobs(&self, faction: Option<String>, first: u64) -> Result<wire::Jobs> {
        let map = self.gateway.map();
        let own = self.player.as_ref().map(|it| it.read(|own| own.faction));
        let named = faction
            .map(|it| map.faction(&it).ok_or_else(|| not_found("faction", &it)))
            .transpose()?;
        if own.is_some() && named.is_some_and(|it| Some(it) != own) {
            return forbidden("a pilot sees only its own faction's board");
        }
        let faction = named.or(own).ok_or_else(|| problem(Code::Malformed, "name a `faction`"))?;
        let (_, jobs): (_, Vec<Job>) = self
            .gateway
            .shard_client
            .ask_expecting_answer(map.chart.government(faction), ActorQuery::Jobs)
            .await?;
        let numbered = jobs.iter().filter_map(|it| Some((it.number?, map.job(it))));
        let (jobs, next) = page(numbered.filter(|(number, _)| *number >= first));
        Ok(wire::PlainJobs { jobs, next }.build())
    }
}
