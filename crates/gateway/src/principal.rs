//! Who a client is, and so what it may know.

use std::collections::BTreeSet;
use std::sync::Arc;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{OwnedShip, Registration};
use orrery_model::{ShipHolder, ZoneId, player_behind};
use ring::digest::{SHA256, digest};

use crate::accounts::AccountCopy;
use crate::audience::Audience;
use crate::gateway::Gateway;
use crate::limits::Allowance;
use crate::parse::check_name;
use crate::problem::{Result, not_found, problem};
use crate::tokens::Claims;
use crate::wire::{Code, Problem, Role};

pub(crate) struct Principal {
    pub gateway: Arc<Gateway>,
    pub role: Role,
    pub subject: String,
    /// Of a pilot, and of nobody else.
    pub player: Option<Arc<AccountCopy>>,
    registration: Option<Registration>,
    pub allowance: Arc<Allowance>,
}

/// A hash that nobody can aim at another's.
pub(crate) fn fingerprint(text: &str) -> u64 {
    u64::from_le_bytes(
        *digest(&SHA256, text.as_bytes()).as_ref().first_chunk().expect("it has 32 bytes"),
    )
}

pub(crate) fn forbidden<T>(why: &str) -> Result<T> {
    Err(problem(Code::Forbidden, why))
}

pub(crate) fn deleted() -> Problem {
    problem(Code::Banned, "the player has been deleted")
}

impl Principal {
    /// Counts as one message.
    pub async fn admit(gateway: &Arc<Gateway>, claims: &Claims) -> Result<Principal> {
        let mut principal = Principal {
            gateway: gateway.clone(),
            role: claims.role,
            subject: claims.sub.clone(),
            player: None,
            registration: None,
            allowance: gateway.limits.of_token(claims),
        };
        principal.allowance.take_message()?;
        gateway.await_map().await?;
        if claims.role == Role::Pilot {
            let unknown = || Problem { code: Code::Forbidden, ..not_found("player", &claims.sub) };
            let registration = gateway.registration(&claims.sub).await?.ok_or_else(unknown)?;
            claims.check_player(&registration)?;
            principal.allowance = gateway.limits.of_player(registration.player);
            principal.allowance.take_message()?;
            principal.player = Some(gateway.player(registration.player).await?);
            principal.registration = Some(registration);
        }
        principal.check_standing().map(|()| principal)
    }

    /// Whether a later token stands for the same reader.
    pub fn check_same(&self, claims: &Claims) -> Result<()> {
        if claims.role != self.role || claims.sub != self.subject {
            return forbidden("a new token must have the same subject and role");
        }
        self.registration.as_ref().map_or(Ok(()), |it| claims.check_player(it))
    }

    pub fn check_standing(&self) -> Result<()> {
        match self.player.as_ref().map(|it| it.read(|own| (own.is_deleted, own.is_banned))) {
            Some((true, _)) => Err(deleted()),
            Some((_, true)) => Err(problem(Code::Banned, "the player is banned")),
            _ => Ok(()),
        }
    }

    pub fn player_id(&self) -> Option<Id> {
        self.player.as_ref().map(|it| it.id)
    }

    /// What the journal knows one of its clients by.
    pub fn client(&self, name: &str) -> Result<u64> {
        check_name("client", name)?;
        let owner = self.player_id().map_or(self.subject.clone(), |it| it.to_string());
        Ok(fingerprint(&format!("{:?}\0{owner}\0{name}", self.role)).max(1))
    }

    pub fn must_not_be_a_pilot(&self) -> Result<()> {
        if self.player.is_some() { forbidden("a pilot may not ask that") } else { Ok(()) }
    }

    /// A pilot's own account if it names none, and no other.
    pub async fn account_of(&self, name: Option<&str>) -> Result<Arc<AccountCopy>> {
        match (&self.player, name) {
            (Some(own), _) if name.is_none_or(|it| it == self.subject) => Ok(own.clone()),
            (Some(_), _) => forbidden("a pilot sees only its own account"),
            (None, Some(name)) => {
                let registration = self.gateway.registration(name).await?;
                self.gateway
                    .player(registration.ok_or_else(|| not_found("player", name))?.player)
                    .await
            }
            (None, None) => Err(problem(Code::Malformed, "name a `player`")),
        }
    }

    /// Where the pilot's own ship is, unless it is travelling or is not the pilot's.
    pub fn zone_of(&self, ship: Id) -> Option<ZoneId> {
        match self.player.as_ref()?.read(|own| own.ships.get(&ship).map(|it| it.holder))? {
            ShipHolder::Zone(zone) => Some(zone),
            ShipHolder::Journey(_) => None,
        }
    }

    pub fn has_ship_in(&self, zone: ZoneId) -> bool {
        self.player.as_ref().is_none_or(|it| {
            it.read(|own| own.ships.values().any(|it| it.holder == ShipHolder::Zone(zone)))
        })
    }

    fn is_occupancy_public(&self) -> bool {
        self.gateway.galaxy.settings().players.public_occupancy
    }

    pub fn may_know_occupancy(&self, zone: ZoneId) -> bool {
        self.is_occupancy_public() || self.has_ship_in(zone)
    }

    /// The only zones whose occupancy it may know, or `None` if it may know all.
    pub fn zones_of_known_occupancy(&self) -> Option<BTreeSet<ZoneId>> {
        let own = self.player.as_ref().filter(|_| !self.is_occupancy_public())?;
        let zone = |holding: &OwnedShip| match holding.holder {
            ShipHolder::Zone(zone) => Some(zone),
            ShipHolder::Journey(_) => None,
        };
        Some(own.read(|own| own.ships.values().filter_map(zone).collect()))
    }

    pub fn may_follow(&self, journey: Id) -> bool {
        self.player.as_ref().is_none_or(|own| {
            player_behind(journey) == Some(own.id)
                || own.read(|it| {
                    it.ships.values().any(|it| it.holder == ShipHolder::Journey(journey))
                })
        })
    }

    pub fn may_read(&self, tick: Tick, audience: Audience) -> bool {
        let Some(own) = &self.player else { return true };
        match audience {
            Audience::Everyone => true,
            Audience::Passage(_) if self.is_occupancy_public() => true,
            Audience::Player(id) | Audience::Passage(id) => player_behind(id) == Some(own.id),
            Audience::Owner(ship) => own.read(|it| {
                it.ships.get(&ship).is_some_and(|it| it.since <= tick)
                    || it
                        .former_ships
                        .iter()
                        .any(|&(id, from, until)| id == ship && (from..until).contains(&tick))
            }),
            Audience::NoPilot => false,
        }
    }
}
