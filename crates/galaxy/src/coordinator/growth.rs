//! The systems, gates, stations and factions that a game adds, and the systems that it removes.
//!
//! A system is removed in three steps, so that nothing can be on its way into it:
//!
//! 1. Its zone finds itself empty, and the coordinator publishes that it is closing.
//! 2. Once all mail has come whose senders did not know that, the zone looks again.
//! 3. The coordinator publishes the removal, or else that the system is open again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::f64::consts::TAU;

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{
    ADDED_ZONE_ROOTS, AddedFaction, Atlas, COORDINATOR, Chart, ChartRequest, ChartUpdate,
    CommandId, CommandOutput, Event, FactionId, Mail, Name, PlayerMail, Rejection, SpawnSpec,
    Standing, StationId, Takeover, TransferCause, Turn, Vec2, WorldChange, ZoneId,
};
use serde::{Deserialize, Serialize};

use super::{Coordinator, pair, publish_with_event};
use crate::Settings;
use crate::settings::MAX_FACTIONS;

/// A zone makes ids from all of its root.
const IDS_PER_ZONE: u64 = (1 << 40) - 1;
const MAX_STATIONS_IN_A_SYSTEM: usize = 64;

/// What the coordinator has published and the chart may not show yet, and the free slots.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Growth {
    /// The new systems, by their names in lower case.
    new_systems: BTreeMap<Name, ZoneId>,
    new_factions: Vec<Name>,
    /// The systems that are being removed.
    closing: BTreeSet<ZoneId>,
    slots_added: u32,
    /// The id of the next system in each free slot, with the tick from which it may be used.
    free_slots: VecDeque<(Tick, ZoneId)>,
    pub stations_published: u32,
    /// The last keeper that was published for each station that has had one.
    pub station_keepers: BTreeMap<StationId, (ZoneId, Option<Id>)>,
    /// The wars that a game has begun, which no government can end.
    lasting_wars: BTreeSet<[FactionId; 2]>,
}

impl Growth {
    /// Whether a system is in the chart, and is not being removed.
    pub fn is_open(&self, zone: ZoneId, chart: &Chart) -> bool {
        chart.atlas.has(zone) && !self.closing.contains(&zone)
    }

    pub fn is_lasting_war(&self, between: [FactionId; 2]) -> bool {
        self.lasting_wars.contains(&between)
    }

    pub fn forget_what_is_charted(&mut self, chart: &Chart) {
        self.new_systems.retain(|_, &mut zone| !chart.atlas.has(zone));
        self.new_factions.retain(|name| chart.faction_named(name).is_none());
        self.closing.retain(|&zone| chart.atlas.has(zone));
    }
}

/// A place on the map for a new system: as far from its neighbours as they are from theirs.
fn position_near(name: &str, neighbours: &[ZoneId], turn: &Turn) -> Vec2 {
    let atlas = &turn.chart().atlas;
    let Some(&first) = neighbours.first().or(atlas.core().first()) else { return Vec2::ZERO };
    let position = |zone| atlas.system(zone).position;
    let beyond =
        atlas.system(first).exits.first().map(|&it| (position(it) - position(first)).length());
    let spacing = beyond.filter(|&it| it > 0.0).unwrap_or(1.0);
    let offsets =
        neighbours.iter().fold(Vec2::ZERO, |sum, &it| sum + (position(it) - position(first)));
    let centre = position(first) + offsets * (1.0 / neighbours.len().max(1) as f64);
    let angle = Rng::new(turn.seed(), COORDINATOR, name, Tick(0)).between(0.0, TAU);
    centre + Vec2::from_angle(angle) * (0.7 * spacing)
}

impl Coordinator {
    /// Makes a change for a game, and settles the command once the chart shows it.
    pub(super) fn change_world(
        &mut self,
        command_id: CommandId,
        change: WorldChange,
        settings: &Settings,
        turn: &mut Turn,
    ) {
        self.forget_what_is_charted(turn.chart());
        match self.try_change(command_id, change, settings, turn) {
            Ok(Some(output)) => command_id.answer_when_charted(output, turn),
            Ok(None) => {}
            Err(rejection) => command_id.answer(Err(rejection.into()), turn),
        }
    }

    /// Returns `Ok(None)` if the command goes on in a zone.
    fn try_change(
        &mut self,
        command_id: CommandId,
        change: WorldChange,
        settings: &Settings,
        turn: &mut Turn,
    ) -> Result<Option<CommandOutput>, Rejection> {
        let chart = turn.chart();
        match change {
            WorldChange::CreateSystem { name, gates, position, owner } => {
                self.check_open(gates.iter().copied(), chart)?;
                let position = position.unwrap_or_else(|| position_near(&name, &gates, turn));
                let zone = self.create_system(name.clone(), position, false, turn)?;
                let gates = BTreeSet::from_iter(gates);
                for &other in &gates {
                    let there = chart.zone_name(other);
                    turn.emit_at(
                        turn.delivery(),
                        Event::GateOpened { zone: name.clone(), to: there.clone() },
                    );
                    turn.emit_at(
                        turn.delivery(),
                        Event::GateOpened { zone: there, to: name.clone() },
                    );
                }
                let jumps = Vec::from_iter(gates.iter().flat_map(|&it| [(zone, it), (it, zone)]));
                if !jumps.is_empty() {
                    turn.publish(ChartUpdate::Jumps {
                        jumps,
                        is_open: true,
                        is_from_scenario: false,
                    });
                }
                if let Some(owner) = owner {
                    let to = chart.faction_name(owner);
                    let event = Event::OwnerChanged {
                        zone: name,
                        from: None,
                        to,
                        cause: Takeover::Settlement,
                    };
                    publish_with_event(
                        ChartUpdate::Owner { zone, owner, conquered: None },
                        Some(event),
                        turn,
                    );
                }
            }
            WorldChange::SetJumps { jumps, is_open } => {
                self.check_open(jumps.iter().flat_map(|&(from, to)| [from, to]), chart)?;
                set_jumps(jumps, is_open, false, turn);
            }
            WorldChange::CreateFaction(name, added) => self.create_faction(name, added, turn)?,
            WorldChange::SetRelations([by, on], Standing::Hated) => {
                self.growth.lasting_wars.insert(pair(by, on));
                self.enact(ChartRequest::War { by, on, is_coalition: false }, turn);
            }
            WorldChange::SetRelations(between, standing) => {
                if !self.end_war(between, standing, turn) {
                    self.change_relations(ChartUpdate::Relations { between, standing }, None, turn);
                }
                let [faction, other] = between.map(|it| chart.faction_name(it));
                let standing = Some(standing.name().into());
                turn.emit_at(
                    turn.delivery(),
                    Event::StandingSet { faction, other: Some(other), player: None, standing },
                );
            }
            WorldChange::MakePeace(between) => _ = self.end_war(between, Standing::Neutral, turn),
            WorldChange::CreateStation { zone, kind, faction, keeper } => {
                self.check_open([zone], chart)?;
                let mut wanted = [self.owner_of(zone, chart), faction, keeper.map(|it| it.1)]
                    .into_iter()
                    .flatten();
                let owner = wanted.next().ok_or(Rejection::NoSuchFaction)?;
                if wanted.any(|other| other != owner) {
                    return Err(Rejection::NotYourStation);
                }
                if chart.claim(zone).stations.len() >= MAX_STATIONS_IN_A_SYSTEM {
                    return Err(Rejection::OverLimit);
                }
                let station = self.place_station(zone, owner, kind, settings, turn);
                if let Some((player, _)) = keeper {
                    self.set_station_keeper(
                        station,
                        zone,
                        Some(player),
                        owner,
                        TransferCause::Grant,
                        turn,
                    );
                }
                return Ok(Some(CommandOutput::named(station.0)));
            }
            WorldChange::GrantStation(station, keeper) => {
                let owner = self.owner_of(chart.station(station).zone, chart);
                if keeper.is_some_and(|(_, faction)| Some(faction) != owner) {
                    return Err(Rejection::NotYourStation);
                }
                self.change_station_keeper(station, keeper.map(|(player, _)| player), turn);
            }
            WorldChange::BeginRemoval { zone, discards_ships } => {
                self.check_open([zone], chart)?;
                self.growth.closing.insert(zone);
                turn.publish(ChartUpdate::Closing { zone, is_closing: true });
                let (to, mail) =
                    PlayerMail::Vacate { command_id, discards_ships }.post(zone.actor());
                turn.send_at(turn.end_of_stale_mail(), to, mail);
                return Ok(None);
            }
            WorldChange::EndRemoval { zone, is_empty: false } => {
                self.growth.closing.remove(&zone);
                turn.publish(ChartUpdate::Closing { zone, is_closing: false });
                let (to, mail) = command_id.settle(Err(Rejection::NotEmpty.into()));
                turn.send_at(turn.second_delivery(), to, mail);
                return Ok(None);
            }
            WorldChange::EndRemoval { zone, is_empty: true } => self.remove_system(zone, turn),
        }
        Ok(Some(CommandOutput::Done))
    }

    fn check_open(
        &self,
        zones: impl IntoIterator<Item = ZoneId>,
        chart: &Chart,
    ) -> Result<(), Rejection> {
        let are_open = zones.into_iter().all(|zone| self.growth.is_open(zone, chart));
        if are_open { Ok(()) } else { Err(Rejection::NoSuchSystem) }
    }

    pub(super) fn create_system(
        &mut self,
        name: Name,
        position: Vec2,
        is_from_scenario: bool,
        turn: &mut Turn,
    ) -> Result<ZoneId, Rejection> {
        let growth = &mut self.growth;
        let atlas = &turn.chart().atlas;
        let folded = Name::from(name.to_lowercase());
        // A scenario's map may have names that differ only in case.
        let twin =
            if is_from_scenario { atlas.named(&name) } else { atlas.named_in_any_case(&name) };
        if twin.is_some() || growth.new_systems.contains_key(&folded) {
            return Err(Rejection::NameTaken);
        }
        let now = turn.now();
        let zone = match growth.free_slots.pop_front_if(|(free_from, _)| *free_from <= now) {
            Some((_, zone)) => {
                turn.send(zone.actor(), Mail::ChartChanged);
                zone
            }
            None if growth.slots_added as usize
                >= ADDED_ZONE_ROOTS.len().min(Atlas::MAX_SYSTEMS) =>
            {
                return Err(Rejection::OverLimit);
            }
            None => {
                let zone = ZoneId::added(growth.slots_added);
                growth.slots_added += 1;
                turn.spawn_with_ids(zone.actor(), SpawnSpec::Zone(zone), IDS_PER_ZONE);
                zone
            }
        };
        growth.new_systems.insert(folded, zone);
        let event = Event::SystemCreated { zone: name.clone(), x: position.x, y: position.y };
        publish_with_event(
            ChartUpdate::System { zone, name, position, is_from_scenario },
            Some(event),
            turn,
        );
        Ok(zone)
    }

    fn remove_system(&mut self, zone: ZoneId, turn: &mut Turn) {
        let chart = turn.chart();
        let system = chart.atlas.system(zone);
        let exits = system.exits.iter().map(|&to| (zone, to));
        for (from, to) in exits.chain(system.entrances.iter().map(|&from| (from, zone))) {
            let event = Event::GateClosed { zone: chart.zone_name(from), to: chart.zone_name(to) };
            turn.emit_at(turn.delivery(), event);
        }
        publish_with_event(
            ChartUpdate::Removal(zone),
            Some(Event::SystemRemoved { zone: system.name.clone() }),
            turn,
        );
        self.armed.remove(&zone.actor());
        self.keepers.remove(&zone);
        self.new_owners.remove(&zone);
        if !chart.atlas.is_from_scenario(zone) {
            self.growth.free_slots.push_back((turn.end_of_stale_mail(), zone.successor()));
        }
    }

    pub(super) fn create_faction(
        &mut self,
        name: Name,
        added: AddedFaction,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let chart = turn.chart();
        let mut names = chart.factions.iter().map(|it| &it.name).chain(&self.growth.new_factions);
        if names.any(|other| other.to_lowercase() == name.to_lowercase()) {
            return Err(Rejection::NameTaken);
        }
        let count = chart.factions.len() + self.growth.new_factions.len();
        if count >= MAX_FACTIONS {
            return Err(Rejection::OverLimit);
        }
        let faction = FactionId(count as u16);
        turn.spawn_as(chart.government(faction), SpawnSpec::Government(faction));
        // A faction that has never had a system has not fallen.
        self.fallen.insert(faction);
        self.growth.new_factions.push(name.clone());
        let event = Event::FactionCreated { faction: name.clone() };
        publish_with_event(ChartUpdate::Faction(name, added), Some(event), turn);
        Ok(())
    }

    /// Ends a war, if there is one. Returns whether there was.
    fn end_war(
        &mut self,
        between @ [a, b]: [FactionId; 2],
        standing: Standing,
        turn: &mut Turn,
    ) -> bool {
        self.growth.lasting_wars.remove(&pair(a, b));
        let is_war = self.wars.contains_key(&pair(a, b));
        if is_war {
            self.make_peace(between, standing, turn);
        }
        is_war
    }
}

/// Opens or closes jumps between systems that are in the chart.
pub(super) fn set_jumps(
    jumps: Vec<(ZoneId, ZoneId)>,
    is_open: bool,
    is_from_scenario: bool,
    turn: &mut Turn,
) {
    let chart = turn.chart();
    for &(from, to) in &jumps {
        let zone = chart.zone_name(from);
        let to = chart.zone_name(to);
        let event =
            if is_open { Event::GateOpened { zone, to } } else { Event::GateClosed { zone, to } };
        turn.emit_at(turn.delivery(), event);
    }
    if !jumps.is_empty() {
        turn.publish(ChartUpdate::Jumps { jumps, is_open, is_from_scenario });
    }
}
