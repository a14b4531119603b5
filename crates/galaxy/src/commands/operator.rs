//! Translates the commands that only a backend or a service may give.

use orrery_devices::{Program, SyntaxError};
use orrery_model::{
    AddedFaction, AdminCommand, Deployment, DeploymentPlace, FactionId, FirstOrder, HangarGrant,
    Name, NewProgram, Owner, PlayerAdminOp, Rejection, ShipChange, Standing, StationId, Vec2,
    WorldChange, ZoneId, ZoneQuestion,
};
use orrery_protocol::wire::{self, CommandOfOperator, PlainFirstOrder, PlainStanding};
use orrery_ships::USUAL_QUALITY;

use super::{Result, TranslationError, Translator, malformed, name, ship, station, units};
use crate::registrar::is_legible;
use crate::settings::{default_brain, default_strategy};

const MAX_METADATA_BYTES: usize = 4096;
const MAX_NEW_GATES: usize = 64;
/// A ship can be placed this many times the system's radius from its star.
const MAX_PLACING_RADII: f64 = 2.0;
const MAX_MAP_COORDINATE: f64 = 1e30;

fn standing(given: wire::Standing) -> Standing {
    match given.into_plain() {
        PlainStanding::Hated => Standing::Hated,
        PlainStanding::Hostile => Standing::Hostile,
        PlainStanding::Neutral => Standing::Neutral,
        PlainStanding::Friendly => Standing::Friendly,
        PlainStanding::Beloved => Standing::Beloved,
    }
}

/// Checks the name of a new system or faction, which every player will read.
fn new_name(what: &str, text: &str) -> Result<Name> {
    let name = name(what, text)?;
    if is_legible(&name) && text.trim() == text {
        Ok(name)
    } else {
        Err(Rejection::IllegibleName.into())
    }
}

impl Translator<'_> {
    fn owner(&self, player: &Option<String>, faction: &Option<String>) -> Result<Owner> {
        match (player, faction) {
            (Some(it), None) => Ok(Owner::Player(name("player", it)?)),
            (None, Some(it)) => Ok(Owner::Faction(self.faction(it)?)),
            _ => malformed("name either a `player` or a `faction`"),
        }
    }

    fn two_factions(&self, first: &str, second: &str) -> Result<[FactionId; 2]> {
        if first == second {
            return malformed("name two different factions");
        }
        Ok([self.faction(first)?, self.faction(second)?])
    }

    fn charted_station(&self, text: &str) -> Result<StationId> {
        let found = Some(station(text)?).filter(|&it| self.chart.has_station(it));
        Ok(found.ok_or(Rejection::NoSuchStation)?)
    }

    fn station_in(&self, zone: ZoneId, text: &str) -> Result<StationId> {
        let found =
            Some(self.charted_station(text)?).filter(|&it| self.chart.station(it).zone == zone);
        Ok(found.ok_or(Rejection::NoSuchStation)?)
    }

    fn new_item(&self, kind: &str, quality: Option<f64>) -> Result<(Name, f64)> {
        let quality = quality.unwrap_or(USUAL_QUALITY);
        if !(0.0..=1.0).contains(&quality) {
            return malformed("`quality` must be from 0 to 1");
        }
        let is_known = self.galaxy.designs().has_item_kind(kind);
        if is_known { Ok((kind.into(), quality)) } else { Err(Rejection::NoSuchItem.into()) }
    }

    fn position(&self, given: Option<[f64; 2]>) -> Result<Option<Vec2>> {
        let max_m = MAX_PLACING_RADII * self.galaxy.settings().systems.radius_m;
        match given.map(|[x, y]| Vec2::new(x, y)) {
            Some(position) if position.length() > max_m => {
                malformed(format!("`position` must be within {max_m} m of the star"))
            }
            position => Ok(position),
        }
    }

    fn first_order(&self, zone: ZoneId, order: &wire::FirstOrder) -> Result<FirstOrder> {
        Ok(match order.clone().into_plain() {
            PlainFirstOrder::Dock { station } => FirstOrder::Dock(self.station_in(zone, &station)?),
            PlainFirstOrder::Mine {} => FirstOrder::Mine,
            PlainFirstOrder::Survey {} => FirstOrder::Survey,
            PlainFirstOrder::Patrol {} => {
                FirstOrder::Patrol { shift_s: self.galaxy.settings().jobs.patrol_shift.0 }
            }
            PlainFirstOrder::Travel { to } => match self.zone(&to)? {
                to if to == zone => return Err(Rejection::AlreadyThere.into()),
                to if self.chart.atlas.route(zone, to).is_none() => {
                    return Err(Rejection::NoRoute.into());
                }
                to => FirstOrder::Travel(to),
            },
        })
    }

    fn set_gate(
        &self,
        from: &str,
        to: &str,
        is_one_way: bool,
        is_open: bool,
    ) -> Result<AdminCommand> {
        if from == to {
            return malformed("a gate must lead to another system");
        }
        let from = self.zone(from)?;
        let to = self.zone(to)?;
        let mut jumps = vec![(from, to)];
        jumps.extend((!is_one_way).then_some((to, from)));
        Ok(AdminCommand::World(WorldChange::SetJumps { jumps, is_open }))
    }

    /// Translates one of the queries that a service may ask.
    pub(crate) fn question(&self, query: wire::Query) -> Result<AdminCommand> {
        Ok(match query {
            wire::Query::Player { player, from: None } => {
                AdminCommand::Player(name("player", &player)?, PlayerAdminOp::Describe)
            }
            wire::Query::System { zone, from: None } => {
                AdminCommand::AskZone(self.zone(&zone)?, ZoneQuestion::Occupants)
            }
            wire::Query::Market { zone } => {
                AdminCommand::AskZone(self.zone(&zone)?, ZoneQuestion::Market)
            }
            _ => return malformed("a service can ask the queries `player`, `system` and `market`"),
        })
    }

    // The match has no wildcard, so that a new command does not compile without a translation.
    pub(super) fn operator_command(&self, command: &CommandOfOperator) -> Result<AdminCommand> {
        use CommandOfOperator::*;
        let player = |it: &String| name("player", it);
        let admin_op = |it, admin_op| player(it).map(|it| AdminCommand::Player(it, admin_op));
        let change = |zone, id, change| {
            Ok::<_, TranslationError>(AdminCommand::Ship {
                zone: self.zone(zone)?,
                ship: ship(id)?,
                change,
            })
        };
        Ok(match command {
            CreatePlayer { player: it, faction } => {
                AdminCommand::Enrol(player(it)?, self.faction(faction)?)
            }
            CreateGuest { player: it, faction } => {
                AdminCommand::EnrolGuest(player(it)?, self.faction(faction)?)
            }
            EnrolPlayer { player: it } => {
                let enrolment = self.galaxy.settings().players.enrolment.as_ref();
                let enrolment = enrolment.ok_or(Rejection::Disabled)?;
                AdminCommand::EnrolWithShip {
                    player: player(it)?,
                    faction: self.faction(&enrolment.faction)?,
                    zone: self.zone(&enrolment.system)?,
                    design: self.design(&enrolment.design)?,
                }
            }
            Kick { player } => admin_op(player, PlayerAdminOp::Kick)?,
            Ban { player } => admin_op(player, PlayerAdminOp::Ban(true))?,
            Unban { player } => admin_op(player, PlayerAdminOp::Ban(false))?,
            DeletePlayer { player } => admin_op(player, PlayerAdminOp::Delete)?,
            GrantCredits { player, credits } => admin_op(player, PlayerAdminOp::Grant(*credits))?,
            TakeCredits { player, credits } => admin_op(player, PlayerAdminOp::Take(*credits))?,
            SpawnShip { zone, design, player, faction } => {
                let owner = self.owner(player, faction)?;
                AdminCommand::Spawn { design: self.design(design)?, zone: self.zone(zone)?, owner }
            }
            RemoveShip { zone, ship } => change(zone, ship, ShipChange::Remove)?,
            GrantCargo { zone, ship, good, units: count } => {
                change(zone, ship, ShipChange::Grant(self.good(good)?, units(*count)?))?
            }
            TakeCargo { zone, ship, good, units: count } => {
                change(zone, ship, ShipChange::Take(self.good(good)?, units(*count)?))?
            }
            GrantGates { zone, player: keeper } => {
                AdminCommand::Gates(self.zone(zone)?, keeper.as_ref().map(player).transpose()?)
            }
            SetMetadata { entity, value } => {
                let text = (!value.is_null()).then(|| value.to_string());
                if text.as_ref().is_some_and(|it| it.len() > MAX_METADATA_BYTES) {
                    let why = format!("metadata may have {MAX_METADATA_BYTES} bytes");
                    return Err(TranslationError::TooLarge(why));
                }
                AdminCommand::Annotate(name("entity", entity)?, text)
            }
            GrantItem { zone, ship, item, quality } => {
                let (kind, quality) = self.new_item(item, *quality)?;
                change(zone, ship, ShipChange::GrantItem(kind, quality))?
            }
            TakeItem { zone, ship, item } => {
                change(zone, ship, ShipChange::TakeItem(name("item", item)?))?
            }
            GrantToHangar { player: to, station, good, units: count, item, quality } => {
                let grant = match (good, count, item, quality) {
                    (Some(good), Some(count), None, None) => {
                        HangarGrant::Goods(self.good(good)?, units(*count)?)
                    }
                    (None, None, Some(kind), _) => {
                        let (kind, quality) = self.new_item(kind, *quality)?;
                        HangarGrant::Item(kind, quality)
                    }
                    _ => return malformed("name either a `good` and its `units`, or an `item`"),
                };
                AdminCommand::GrantToHangar(player(to)?, self.charted_station(station)?, grant)
            }
            DeployShip { zone, design, player, faction, position, station, order } => {
                if position.is_some() && station.is_some() {
                    return malformed("name either a `position` or a `station`");
                }
                let position = self.position(*position)?;
                let owner = self.owner(player, faction)?;
                let zone = self.zone(zone)?;
                let place = match station {
                    Some(station) => DeploymentPlace::Docked(self.station_in(zone, station)?),
                    None => position.map_or(DeploymentPlace::Usual, DeploymentPlace::At),
                };
                let order =
                    order.as_ref().map(|order| self.first_order(zone, order)).transpose()?;
                AdminCommand::Deploy(
                    zone,
                    owner,
                    Deployment { design: self.design(design)?, place, order },
                )
            }
            MoveShip { zone, ship, to, position } => {
                let position = self.position(*position)?;
                change(zone, ship, ShipChange::Move(self.zone(to)?, position))?
            }
            CreateSystem { gates, .. } if gates.len() > MAX_NEW_GATES => {
                return malformed(format!("a new system may have {MAX_NEW_GATES} gates"));
            }
            CreateSystem { position: Some([x, y]), .. }
                if x.abs().max(y.abs()) > MAX_MAP_COORDINATE =>
            {
                return malformed(format!("`position` may reach {MAX_MAP_COORDINATE:e}"));
            }
            CreateSystem { zone, gates, position, owner } => {
                AdminCommand::World(WorldChange::CreateSystem {
                    name: new_name("zone", zone)?,
                    gates: gates.iter().map(|it| self.zone(it)).collect::<Result<_>>()?,
                    position: position.map(|[x, y]| Vec2::new(x, y)),
                    owner: owner.as_ref().map(|it| self.faction(it)).transpose()?,
                })
            }
            RemoveSystem { zone, discard_ships } => AdminCommand::RemoveSystem {
                zone: self.zone(zone)?,
                discards_ships: *discard_ships,
            },
            PinSystem { zone, live } => AdminCommand::Pin(self.zone(zone)?, *live),
            OpenGate { zone, to, one_way } => self.set_gate(zone, to, *one_way, true)?,
            CloseGate { zone, to, one_way } => self.set_gate(zone, to, *one_way, false)?,
            CreateStation { zone, kind, faction, player: keeper } => {
                if !self.galaxy.industry().plants.contains_key(kind.as_str()) {
                    return Err(Rejection::NoSuchStationKind.into());
                }
                AdminCommand::Station {
                    keeper: keeper.as_ref().map(player).transpose()?,
                    zone: self.zone(zone)?,
                    kind: kind.into(),
                    faction: faction.as_ref().map(|it| self.faction(it)).transpose()?,
                }
            }
            GrantStation { station, player: keeper } => {
                let keeper = keeper.as_ref().map(player).transpose()?;
                AdminCommand::StationKeeper(self.charted_station(station)?, keeper)
            }
            CreateFaction { faction, brain, strategy } => {
                let name = new_name("faction", faction)?;
                let brain = brain.as_ref().map_or_else(default_brain, Name::from);
                let strategy = strategy.as_ref().map_or_else(default_strategy, Name::from);
                if !self.galaxy.rules().registry.brains().any(|id| *id == *brain) {
                    return Err(Rejection::NoSuchBrain.into());
                }
                if !self.galaxy.settings().strategies.contains_key(&strategy) {
                    return Err(Rejection::NoSuchStrategy.into());
                }
                AdminCommand::World(WorldChange::CreateFaction(
                    name,
                    AddedFaction { brain, strategy },
                ))
            }
            SetStanding { faction, player: Some(it), other: None, standing: given } => admin_op(
                it,
                PlayerAdminOp::SetStanding(self.faction(faction)?, given.map(standing)),
            )?,
            SetStanding { faction, player: None, other: Some(other), standing: Some(given) } => {
                let between = self.two_factions(faction, other)?;
                AdminCommand::World(WorldChange::SetRelations(between, standing(*given)))
            }
            SetStanding { .. } => {
                return malformed("name either a `player`, or an `other` faction and a `standing`");
            }
            SetWar { between: [first, second], at_war } => {
                let between = self.two_factions(first, second)?;
                AdminCommand::World(match at_war {
                    true => WorldChange::SetRelations(between, Standing::Hated),
                    false => WorldChange::MakePeace(between),
                })
            }
            SetProgram { device, source } => {
                let (_, plan) =
                    self.galaxy.rules().networks.holding(device).ok_or(Rejection::NoSuchDevice)?;
                plan.find_chip(device).map_err(|_| Rejection::NoSuchDevice)?;
                if let Err(SyntaxError { line, problem, fix }) = Program::compile(source) {
                    return malformed(format!("in line {line} of `source`: {problem}; {fix}"));
                }
                let zone = self
                    .galaxy
                    .zone_of_device(device, &self.chart.atlas)
                    .ok_or(Rejection::NoSuchDevice)?;
                AdminCommand::Program(
                    zone,
                    Box::new(NewProgram { device: device.as_str().into(), source: source.clone() }),
                )
            }
            SetField { value, .. } if !value.is_finite() => {
                return malformed("`value` must be finite");
            }
            SetField { field, value } => {
                self.galaxy.check_device_field("", field).map_err(|_| Rejection::NoSuchDevice)?;
                let zone = self
                    .galaxy
                    .zone_of_device(field, &self.chart.atlas)
                    .ok_or(Rejection::NoSuchDevice)?;
                AdminCommand::Write(
                    zone,
                    orrery_model::FieldWrite { path: field.as_str().into(), value: *value },
                )
            }
        })
    }
}
