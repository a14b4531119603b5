//! Answers queries, with no more than the reader may know.

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{Course, Occupants, Question, Stall};
use orrery_model::{Halt, Job, Name, REGISTRAR, player_behind};
use serde::Serialize;
use serde_json::Value;

use crate::accounts;
use crate::chronicle::Cursor;
use crate::problem::{Result, not_found, problem};
use crate::reader::{Reader, forbidden};
use crate::wire::{self, Code, MOST_BYTES, Query};

/// For the lists of one answer, leaving room for the rest of it.
const PAGE_BYTES: usize = MOST_BYTES - 16_384;
const PLAYERS_ASKED_FOR: usize = 1000;

fn json(answer: impl Serialize) -> Result<Value> {
    let value = serde_json::to_value(answer).expect("an answer is JSON");
    let fits = value.to_string().len() < MOST_BYTES - 64;
    fits.then_some(value)
        .ok_or_else(|| problem(Code::TooLarge, "the answer does not fit in a message"))
}

/// As many as fit, and the key of the next.
fn page<K: ToString, T: Serialize>(
    items: impl Iterator<Item = (K, T)>,
) -> (Vec<T>, Option<String>) {
    let (mut page, mut bytes) = (Vec::new(), 0);
    for (key, item) in items {
        bytes += serde_json::to_vec(&item).map_or(0, |it| it.len() + 1);
        if bytes > PAGE_BYTES && !page.is_empty() {
            return (page, Some(key.to_string()));
        }
        page.push(item);
    }
    (page, None)
}

/// The key at which a page begins.
fn first<K>(from: Option<String>, least: K, parse: fn(&str) -> Option<K>) -> Result<K> {
    from.map_or(Some(least), |it| parse(&it))
        .ok_or_else(|| problem(Code::Malformed, "`from` must be the `next` of an earlier answer"))
}

fn first_id(from: Option<String>) -> Result<Id> {
    first(from, Id::root(0), Id::parse)
}

impl Reader {
    pub async fn answer(&self, query: Query) -> Result<Value> {
        let (gateway, map) = (&self.gateway, self.gateway.map());
        match query {
            Query::Status {} => json(self.status()?),
            Query::Catalog {} => json(wire::Catalog {
                factions: map.factions.iter().map(|it| map.describe(it)).collect(),
                designs: gateway.galaxy.designs().names().map(Name::to_string).collect(),
                goods: gateway.galaxy.designs().goods.keys().map(Name::to_string).collect(),
            }),
            Query::Systems { from } => {
                let first = from.map_or(Ok(0), |it| gateway.zone(&it).map(|it| it.index()))?;
                let charted = |zone| {
                    (
                        map.zone_name(zone),
                        wire::ChartedSystem { system: map.system(zone), claim: map.claim(zone) },
                    )
                };
                let (systems, next) = page(map.atlas.zones().skip(first).map(charted));
                json(wire::Systems { systems, next })
            }
            Query::System { zone, from } => json(self.occupancy(&zone, first_id(from)?).await?),
            Query::Market { zone } => json(self.market(&zone).await?),
            Query::Journey { journey } => json(self.journey(&journey).await?),
            Query::Jobs { faction, from } => {
                json(self.jobs(faction, first(from, 0, |it| it.parse().ok())?).await?)
            }
            Query::Events { cursor } => {
                let mut cursor = cursor.map_or_else(
                    || Ok(Cursor::at(gateway.chronicle.latest()?.chronicled.from)),
                    |it| Cursor::parse(&it),
                )?;
                json(gateway.chronicle.read(&mut cursor, self).await?)
            }
            Query::Players { from } => {
                self.must_not_be_a_pilot()?;
                let question =
                    Question::Players(from.unwrap_or_default().into(), PLAYERS_ASKED_FOR + 1);
                let (_, mut found): (_, Vec<(Name, Id)>) =
                    gateway.hub.ask_sure(REGISTRAR, question).await?;
                let beyond = found
                    .drain(PLAYERS_ASKED_FOR.min(found.len())..)
                    .next()
                    .map(|it| it.0.to_string());
                let (players, next) = page(found.iter().map(|it| (&it.0, it.0.to_string())));
                json(wire::Players { players, next: next.or(beyond) })
            }
            Query::Player { player, from } => {
                let (account, first) = (self.account_of(Some(&player)).await?, first_id(from)?);
                json(account.read(|own| {
                    let (ships, next) = page(
                        own.ships
                            .range(first..)
                            .map(|(&ship, it)| (ship, accounts::holding(ship, it, &map))),
                    );
                    let jobs = own.jobs.values().map(|it| map.undertaking(it)).collect();
                    wire::Player {
                        id: account.id.to_string(),
                        account: accounts::summary(own, &map),
                        ships,
                        jobs,
                        next,
                    }
                }))
            }
            Query::Metadata { entity } => {
                self.must_not_be_a_pilot()?;
                let (_, text): (_, Option<String>) =
                    gateway.hub.ask_sure(REGISTRAR, Question::Annotation(entity.into())).await?;
                json(wire::Metadata {
                    value: text.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default(),
                })
            }
        }
    }

    fn status(&self) -> Result<wire::GalaxyStatus> {
        let (view, is_pilot) = (self.gateway.chronicle.latest()?, self.player.is_some());
        let overview = view.lease_holder().and_then(|it| it.overview.as_ref());
        let waiting = overview.map_or(Some("recovering".into()), |it| it.waiting.clone());
        Ok(wire::GalaxyStatus {
            scenario: self.gateway.settings.scenario.clone(),
            tick: overview.map_or(Tick(0), |it| it.tick).max(view.chronicled.until).0,
            tick_rate: self.gateway.galaxy.settings().tick_rate,
            paused: view.head.pace.paused,
            speed: view.head.pace.speed,
            waiting: view
                .lease
                .halted
                .clone()
                .or(waiting)
                .map(|it| if is_pilot { "paused".into() } else { it }),
            shards: view.live_members().filter(|_| !is_pilot).map(|it| it.id).collect(),
        })
    }

    async fn occupancy(&self, name: &str, first: Id) -> Result<wire::Occupancy> {
        let (zone, own, map) = (self.gateway.zone(name)?, self.player_id(), self.gateway.map());
        let (tick, Occupants { fleets, ships }) =
            self.gateway.hub.ask_sure(zone.actor(), Question::Occupants).await?;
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

    async fn market(&self, name: &str) -> Result<wire::Market> {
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
        let (tick, stalls): (_, Vec<Stall>) =
            self.gateway.hub.ask_sure(zone.actor(), Question::Markets).await?;
        let map = self.gateway.map();
        let stall = |Stall { station, capacity, wares }| wire::Stall {
            station: station.0.to_string(),
            kind: map
                .stations
                .get(station.0 as usize)
                .map_or(String::new(), |it| it.kind.to_string()),
            capacity,
            wares: wares
                .into_iter()
                .map(|it| wire::Ware {
                    good: it.good.to_string(),
                    stock: it.stock,
                    ask: it.ask,
                    offer: it.offer,
                })
                .collect(),
        };
        Ok(wire::Market { tick: tick.0, stations: stalls.into_iter().map(stall).collect() })
    }

    async fn journey(&self, name: &str) -> Result<wire::Journey> {
        const MOST_SHIPS: usize = 1000;
        // Another's is not told from one that does not exist.
        let unknown = || not_found("journey under way with the id", name);
        let id = Id::parse(name).filter(|&it| self.may_follow(it)).ok_or_else(unknown)?;
        let (tick, mut course): (_, Course) =
            self.gateway.hub.ask(id, Question::Course).await?.ok_or_else(unknown)?;
        let (map, events) = (self.gateway.map(), &self.gateway.galaxy.settings().transit_events);
        // A guest aboard another's carrier learns only where it is being taken.
        if let Some(own) = self.player.as_ref().filter(|own| player_behind(id) != Some(own.id)) {
            course.ships.retain(|ship| own.read(|it| it.ships.contains_key(ship)));
            course.purse = 0;
        }
        let event = match &course.halt {
            Some(Halt::Interaction { event, .. }) => Some(event),
            _ => None,
        };
        Ok(wire::Journey {
            tick: tick.0,
            faction: map.faction_name(course.faction),
            ships: course.ships.iter().take(MOST_SHIPS).map(Id::to_string).collect(),
            zone: map.zone_name(course.zone),
            route: course.route.into_iter().map(|it| map.zone_name(it)).collect(),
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
        let (map, own) =
            (self.gateway.map(), self.player.as_ref().map(|it| it.read(|own| own.faction)));
        let named = faction
            .map(|it| map.faction(&it).ok_or_else(|| not_found("faction", &it)))
            .transpose()?;
        if own.is_some() && named.is_some_and(|it| Some(it) != own) {
            return forbidden("a pilot sees only its own faction's board");
        }
        let faction = named.or(own).ok_or_else(|| problem(Code::Malformed, "name a `faction`"))?;
        let (_, jobs): (_, Vec<Job>) =
            self.gateway.hub.ask_sure(map.governments[faction.index()], Question::Jobs).await?;
        let numbered = jobs.iter().filter_map(|it| Some((it.number?, map.job(it))));
        let (jobs, next) = page(numbered.filter(|it| it.0 >= first));
        Ok(wire::Jobs { jobs, next })
    }
}
