//! Answers queries, with no more than the reader may know.

use orrery_kernel::Id;
use orrery_model::sight::{ActorQuery, JourneyView, Occupants, StationMarket};
use orrery_model::{Halt, Job, Name, REGISTRAR, metadata_holder, player_behind};
use serde::Serialize;
use serde_json::Value;

use crate::accounts;
use crate::event_log::Cursor;
use crate::paging::{first_key, first_number, page};
use crate::principal::{Principal, forbidden};
use crate::problem::{Result, not_found, problem};
use crate::wire::{self, Code, MOST_BYTES, Query};

const PLAYERS_ASKED_FOR: usize = 1000;
/// A market is paged in pieces of a station's wares, since one station's may be too many.
const WARES_A_PIECE: usize = 50;

#[derive(Serialize)]
enum CatalogItem {
    Faction(wire::Faction),
    Design(String),
    Good(String),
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
}

fn json(answer: impl Serialize) -> Result<Value> {
    let value = serde_json::to_value(answer).expect("an answer is JSON");
    let fits = value.to_string().len() < MOST_BYTES - 64;
    fits.then_some(value)
        .ok_or_else(|| problem(Code::TooLarge, "the answer does not fit in a message"))
}

fn first_id(from: Option<String>) -> Result<Id> {
    Ok(first_key(from, Id::parse)?.unwrap_or(Id::root(0)))
}

impl Principal {
    pub async fn answer(&self, query: Query) -> Result<Value> {
        self.allowance.rest().await;
        let answer = match query {
            Query::Page { query, from } => self.answer_page(*query, Some(from)),
            query => self.answer_page(query, None),
        };
        self.allowance.metered(answer).await
    }

    async fn answer_page(&self, query: Query, start: Option<String>) -> Result<Value> {
        match query {
            Query::Catalog {} => json(self.catalog(first_number(start)?.unwrap_or(0))),
            Query::Systems { from } => json(self.systems(start.or(from))?),
            Query::Gates { zone } => {
                let zone = self.gateway.zone(&zone)?;
                json(self.gateway.map().gates(zone, first_number(start)?.unwrap_or(0)))
            }
            Query::System { zone, from } => {
                json(self.occupancy(&zone, first_id(start.or(from))?).await?)
            }
            Query::Market { zone } => {
                json(self.market(&zone, first_number(start)?.unwrap_or(0)).await?)
            }
            Query::Journey { journey } => json(self.journey(&journey, first_number(start)?).await?),
            Query::Jobs { faction, from } => {
                json(self.jobs(faction, first_number(start.or(from))?.unwrap_or(0) as u64).await?)
            }
            Query::Players { from } => {
                json(self.players(start.or(from).unwrap_or_default()).await?)
            }
            Query::Player { player, from } => json(self.player(&player, start.or(from)).await?),
            Query::Status {} if start.is_none() => json(self.gateway.status(self.role)?),
            Query::Events { cursor } if start.is_none() => json(self.events(cursor).await?),
            Query::Metadata { entity } if start.is_none() => json(self.metadata(&entity).await?),
            Query::Status {}
            | Query::Events { .. }
            | Query::Metadata { .. }
            | Query::Page { .. } => {
                Err(problem(Code::Malformed, "that query's answer has no `next`, and so no pages"))
            }
        }
    }

    fn catalog(&self, first: usize) -> wire::Catalog {
        let map = self.gateway.map();
        let designs = self.gateway.galaxy.designs();
        let items = (map.factions.iter().map(|it| CatalogItem::Faction(map.describe(it))))
            .chain(designs.names().map(|it| CatalogItem::Design(it.to_string())))
            .chain(designs.goods.keys().map(|it| CatalogItem::Good(it.to_string())));
        let (items, next) = page(items.enumerate().skip(first));
        let mut catalog = wire::Catalog { factions: vec![], designs: vec![], goods: vec![], next };
        for item in items {
            match item {
                CatalogItem::Faction(faction) => catalog.factions.push(faction),
                CatalogItem::Design(name) => catalog.designs.push(name),
                CatalogItem::Good(name) => catalog.goods.push(name),
            }
        }
        catalog
    }

    fn systems(&self, from: Option<String>) -> Result<wire::Systems> {
        let map = self.gateway.map();
        let first = from.map_or(Ok(0), |it| self.gateway.zone(&it).map(|it| it.index()))?;
        let charted = |zone| {
            let system = wire::ChartedSystem { system: map.system(zone), claim: map.claim(zone) };
            (map.zone_name(zone), system)
        };
        let (systems, next) = page(map.atlas.zones().skip(first).map(charted));
        Ok(wire::Systems { systems, next })
    }

    async fn events(&self, cursor: Option<String>) -> Result<wire::Events> {
        let view = self.gateway.store.latest()?;
        let mut cursor = match cursor {
            Some(text) => Cursor::parse(&text, &view.lease.timeline)?,
            None => Cursor::at(view.event_range.from, &view.lease.timeline),
        };
        self.gateway.event_log.read(&mut cursor, self).await
    }

    async fn players(&self, from: String) -> Result<wire::Players> {
        self.must_not_be_a_pilot()?;
        let question = ActorQuery::Players(from.into(), PLAYERS_ASKED_FOR + 1);
        let (_, mut found): (_, Vec<(Name, Id)>) =
            self.gateway.shard_client.ask_sure(REGISTRAR, question).await?;
        let beyond = found.split_off(PLAYERS_ASKED_FOR.min(found.len())).pop();
        let (players, next) = page(found.iter().map(|(name, _)| (name, name.to_string())));
        Ok(wire::Players { players, next: next.or(beyond.map(|(name, _)| name.to_string())) })
    }

    /// Its jobs come first, and then its ships.
    async fn player(&self, name: &str, from: Option<String>) -> Result<wire::Player> {
        let account = self.account_of(Some(name)).await?;
        let map = self.gateway.map();
        let (first_job, first_ship) = match from.as_ref().map(|from| from.strip_prefix("job:")) {
            Some(None) => (u64::MAX, first_id(from)?),
            job => {
                (first_number(job.flatten().map(String::from))?.unwrap_or(0) as u64, Id::root(0))
            }
        };
        Ok(account.read(|own| {
            let jobs = (own.jobs.range(first_job..)).map(|(number, job)| {
                (format!("job:{number}"), PlayerItem::Job(map.accepted_job(job)))
            });
            let ships = own.ships.range(first_ship..).map(|(&ship, holding)| {
                (ship.to_string(), PlayerItem::Ship(accounts::holding(ship, holding, &map)))
            });
            let (items, next) = page(jobs.chain(ships));
            let mut player = wire::Player {
                id: account.id.to_string(),
                account: accounts::summary(own, &map),
                ships: Vec::new(),
                jobs: Vec::new(),
                next,
            };
            for item in items {
                match item {
                    PlayerItem::Job(job) => player.jobs.push(job),
                    PlayerItem::Ship(ship) => player.ships.push(ship),
                }
            }
            player
        }))
    }

    async fn metadata(&self, entity: &str) -> Result<wire::Metadata> {
        self.must_not_be_a_pilot()?;
        // The registrar has only what an older release stored, and only until it has passed that on.
        for actor in [REGISTRAR, metadata_holder(entity)] {
            let question = ActorQuery::Metadata(entity.into());
            if let Some((_, Some(text))) =
                self.gateway.shard_client.ask::<Option<Name>>(actor, question).await?
            {
                return Ok(wire::Metadata {
                    value: serde_json::from_str(&text).unwrap_or_default(),
                });
            }
        }
        Ok(wire::Metadata { value: Value::Null })
    }

    async fn occupancy(&self, name: &str, first: Id) -> Result<wire::Occupancy> {
        let zone = self.gateway.zone(name)?;
        let own = self.player_id();
        let map = self.gateway.map();
        let (tick, Occupants { fleets, ships }) =
            self.gateway.shard_client.ask_sure(zone.actor(), ActorQuery::Occupants).await?;
        if !self.may_know_occupancy(zone) && !fleets.iter().any(|&it| player_behind(it) == own) {
            return forbidden("a pilot sees who is in a system only while it has a ship there");
        }
        let occupant = |(id, faction, player): (Id, _, Option<Id>)| {
            (
                id,
                Some(wire::Occupant {
                    id: id.to_string(),
                    faction: map.faction_name(faction),
                    player: player.map(|it| it.to_string()),
                }),
            )
        };
        let ships = ships.into_iter().filter(|it| own.is_none() || it.2 == own).map(occupant);
        let mut all = Vec::from_iter(
            fleets.into_iter().map(|it| (it, None)).chain(ships).filter(|it| it.0 >= first),
        );
        all.sort_by_key(|it| it.0);
        let (all, next) = page(all.into_iter().map(|it| (it.0, it)));
        let fleets = all.iter().filter(|it| it.1.is_none()).map(|it| it.0.to_string()).collect();
        Ok(wire::Occupancy {
            tick: tick.0,
            fleets,
            ships: all.into_iter().filter_map(|it| it.1).collect(),
            next,
        })
    }

    async fn market(&self, name: &str, first: usize) -> Result<wire::Market> {
        let zone = self.gateway.zone(name)?;
        let owner = self.gateway.map().claims[zone.index()].owner;
        let is_members = self
            .player
            .iter()
            .any(|it| it.read(|own| own.corporation.is_some() && Some(own.faction) == owner));
        if !is_members && !self.has_ship_in(zone) {
            return forbidden(
                "a pilot sees prices where it has a ship, and in its faction's systems once it has joined a corporation",
            );
        }
        let (tick, stalls): (_, Vec<StationMarket>) =
            self.gateway.shard_client.ask_sure(zone.actor(), ActorQuery::Markets).await?;
        let map = self.gateway.map();
        let mut pieces = Vec::new();
        for StationMarket { station, capacity, wares } in stalls {
            let site = map.stations.get(station.0 as usize);
            let mut wares = wares.into_iter().map(|it| wire::Ware {
                good: it.good.to_string(),
                stock: it.stock,
                ask: it.ask,
                offer: it.offer,
            });
            for _ in 0..wares.len().div_ceil(WARES_A_PIECE).max(1) {
                pieces.push(wire::Stall {
                    station: station.0.to_string(),
                    kind: site.map_or(String::new(), |it| it.kind.to_string()),
                    capacity,
                    wares: wares.by_ref().take(WARES_A_PIECE).collect(),
                });
            }
        }
        let (mut stations, next) = page(pieces.into_iter().enumerate().skip(first));
        stations.dedup_by(|later, earlier| {
            let is_same = later.station == earlier.station;
            if is_same {
                earlier.wares.append(&mut later.wares);
            }
            is_same
        });
        Ok(wire::Market { tick: tick.0, stations, next })
    }

    /// Its pages count the items that are left, since the route gets shorter at its start.
    async fn journey(&self, name: &str, items_left: Option<usize>) -> Result<wire::Journey> {
        // Another's is not told from one that does not exist.
        let unknown = || not_found("journey under way with the id", name);
        let id = Id::parse(name).filter(|&it| self.may_follow(it)).ok_or_else(unknown)?;
        let (tick, mut course): (_, JourneyView) =
            self.gateway.shard_client.ask(id, ActorQuery::Course).await?.ok_or_else(unknown)?;
        let map = self.gateway.map();
        let events = &self.gateway.galaxy.settings().transit_events;
        // The worker may have had to find the later part of the route again.
        self.allowance.charge(map.routing_time());
        // A guest aboard another's carrier learns only where it is being taken.
        if let Some(own) = self.player.as_ref().filter(|own| player_behind(id) != Some(own.id)) {
            course.ships.retain(|ship| own.read(|it| it.ships.contains_key(ship)));
            course.purse = 0;
        }
        let event = match &course.halt {
            Some(Halt::Interaction { event, .. }) => Some(event),
            _ => None,
        };
        let count = course.route.len() + course.ships.len();
        let skipped = count.saturating_sub(items_left.unwrap_or(count));
        let items = (course.route.iter().map(|&zone| JourneyItem::System(map.zone_name(zone))))
            .chain(course.ships.iter().map(|ship| JourneyItem::Ship(ship.to_string())));
        let (items, next) = page((1..=count).rev().zip(items).skip(skipped));
        let mut route = Vec::new();
        let mut ships = Vec::new();
        for item in items {
            match item {
                JourneyItem::System(name) => route.push(name),
                JourneyItem::Ship(id) => ships.push(id),
            }
        }
        Ok(wire::Journey {
            next,
            tick: tick.0,
            faction: map.faction_name(course.faction),
            ships,
            zone: map.zone_name(course.zone),
            route,
            purse: course.purse,
            eta: course.eta.map(|it| it.0),
            halt: course.halt.as_ref().map(|it| it.name().into()),
            choices: event
                .iter()
                .flat_map(|it| events[*it].choices.keys())
                .map(Name::to_string)
                .collect(),
            event: event.map(|it| it.to_string()),
        })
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
            .ask_sure(map.governments[faction.index()], ActorQuery::Jobs)
            .await?;
        let numbered = jobs.iter().filter_map(|it| Some((it.number?, map.job(it))));
        let (jobs, next) = page(numbered.filter(|it| it.0 >= first));
        Ok(wire::Jobs { jobs, next })
    }
}
