//! Where ships are when they are not flying: docked in stations or in other ships, or adrift off
//! screen.

use std::collections::BTreeSet;
use std::sync::Arc;

use orrery_kernel::Id;
use orrery_model::sight::EffectKind;
use orrery_model::{Event, FactionId, PackedShip, Place, Vec2, player_behind};
use orrery_ships::Frame;
use serde::{Deserialize, Serialize};

use crate::Zone;
use crate::context::ZoneContext;
use crate::stations::Structure;

/// The widest gap across which a ship can dock, tow or pass cargo.
pub(crate) const DOCKING_GAP_M: f64 = 25.0;
/// The gap that a ship aims for when it approaches a host.
pub(crate) const HOVERING_GAP_M: f64 = 5.0;

/// A ship that the physics does not move: it is docked, or the zone is off screen.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parked {
    pub ship: PackedShip,
    pub place: ParkedAt,
}

/// Where a parked ship is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum ParkedAt {
    Docked { host: DockHost, bay: Place },
    Adrift(Vec2),
}

/// What a ship can dock in.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum DockHost {
    /// A station, by its index in the zone's list.
    Station(usize),
    Ship(Id),
}

impl Parked {
    pub fn position(&self) -> Option<Vec2> {
        if let ParkedAt::Adrift(position) = self.place { Some(position) } else { None }
    }

    pub fn host(&self) -> Option<DockHost> {
        match self.place {
            ParkedAt::Docked { host, .. } => Some(host),
            ParkedAt::Adrift(_) => None,
        }
    }
}

impl Zone {
    pub(crate) fn host_of(&self, ship: Id) -> Option<DockHost> {
        self.parked.get(&ship)?.host()
    }

    /// Follows a chain of docked ships outwards, to the host that is itself in space.
    pub(crate) fn outermost(&self, host: DockHost) -> DockHost {
        match host {
            DockHost::Ship(id) => self.host_of(id).map_or(host, |outer| self.outermost(outer)),
            DockHost::Station(_) => host,
        }
    }

    /// The station whose hull has this id in a live zone, or else the ship with this id.
    pub(crate) fn as_host(&self, id: Id) -> DockHost {
        self.station_with_hull(id).map_or(DockHost::Ship(id), DockHost::Station)
    }

    /// The id of a host in a live zone. A station has one only while its hull is flying.
    pub(crate) fn id_of(&self, host: DockHost) -> Option<Id> {
        match host {
            DockHost::Station(station) => self.stations[station].flying_hull(),
            DockHost::Ship(id) => Some(id),
        }
    }

    pub(crate) fn guests_of(&self, host: DockHost) -> impl Iterator<Item = &Parked> {
        self.parked.values().filter(move |parked| parked.host() == Some(host))
    }

    /// The ships that others are docked in.
    pub(crate) fn carriers(&self) -> BTreeSet<Id> {
        let carrier = |parked: &Parked| match parked.host()? {
            DockHost::Ship(id) => Some(id),
            DockHost::Station(_) => None,
        };
        self.parked.values().filter_map(carrier).collect()
    }

    pub(crate) fn guests_in(&self, host: DockHost, bay: Place) -> usize {
        self.parked.values().filter(|it| it.place == ParkedAt::Docked { host, bay }).count()
    }

    /// The berths of a bay that a newcomer cannot have. A station lays up players' ships in its
    /// hangars, so that those who stay cannot shut it.
    pub(crate) fn berths_taken(&self, host: DockHost, bay: Place) -> usize {
        let guests = self.parked.values().filter(|it| it.place == ParkedAt::Docked { host, bay });
        let is_station = matches!(host, DockHost::Station(_));
        guests.filter(|it| !is_station || it.ship.player().is_none()).count()
    }

    /// The faction of a ship in this zone, whether it is flying or parked.
    pub(crate) fn faction_of(&self, ship: Id) -> Option<FactionId> {
        let parked = self.parked.get(&ship).map(|parked| parked.ship.faction);
        parked.or_else(|| Some(self.live.as_ref()?.ship(ship)?.faction))
    }

    /// The player, the corporation or the government that owns a ship in this zone, if any does.
    pub(crate) fn owner_of(&self, ship: Id) -> Option<Id> {
        let parked = self.parked.get(&ship).map(|parked| parked.ship.owner);
        parked.or_else(|| Some(self.live.as_ref()?.ship(ship)?.owner))?
    }

    /// The player who owns a ship in this zone, if a player does.
    pub(crate) fn player_of(&self, ship: Id) -> Option<Id> {
        self.owner_of(ship).and_then(player_behind)
    }

    /// The frame of a ship or a station. Returns `None` unless that ship or station is in space.
    pub(crate) fn frame_in_space(&self, it: DockHost, context: &ZoneContext) -> Option<Arc<Frame>> {
        if let Some(live) = &self.live {
            return Some(live.ship(self.id_of(it)?)?.frame().clone());
        }
        let designs = context.designs();
        match it {
            DockHost::Station(station) => {
                (!matches!(self.stations[station].structure, Structure::Wrecked))
                    .then(|| designs.get(&context.rules.stations.design).frame().clone())
            }
            DockHost::Ship(id) => self
                .parked
                .get(&id)
                .filter(|it| it.host().is_none())
                .map(|it| designs.frame_of(&it.ship)),
        }
    }

    /// The position and the frame of a ship or a station. Returns `None` unless that ship or
    /// station is in space.
    pub(crate) fn find_in_space(
        &self,
        it: DockHost,
        context: &ZoneContext,
    ) -> Option<(Vec2, Arc<Frame>)> {
        let frame = self.frame_in_space(it, context)?;
        let position = match (&self.live, it) {
            (Some(live), _) => {
                live.scene().bodies.position(live.body(live.place_of(self.id_of(it)?)?))
            }
            (None, DockHost::Station(station)) => {
                self.orbit_of(station, context).at(context.seconds()).position
            }
            (None, DockHost::Ship(id)) => self.parked[&id].position()?,
        };
        Some((position, frame))
    }

    /// Puts a docked ship into space beside its host. Does nothing to a ship that is not docked.
    pub(crate) fn undock(&mut self, ship: Id, context: &mut ZoneContext) {
        let Some(host) = self.host_of(ship).map(|host| self.outermost(host)) else { return };
        let (mut near, _) =
            self.find_in_space(host, context).expect("guests leave with their host");
        let ship = self.unpark(ship, context).expect("it is docked");
        if let Some(host) = self.id_of(host)
            && let Some(live) = &mut self.live
        {
            let host = live.place_of(host).expect("it has just been found");
            near = live.spot_beside(host, context.designs().frame_of(&ship).radius_m());
        }
        self.conflict.note_movement(&ship, context);
        let id = ship.id;
        self.set_adrift(vec![ship], near, context);
        self.log_effect(id, EffectKind::Undock, context);
    }

    pub(crate) fn unpark(&mut self, id: Id, context: &mut ZoneContext) -> Option<PackedShip> {
        let parked = self.parked.remove(&id)?;
        if parked.host().is_some() {
            self.departures.set_riding(id, false);
            context.emit(|zone| Event::Undocked { ship: id, zone });
        }
        Some(parked.ship)
    }
}
