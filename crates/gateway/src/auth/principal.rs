//! Who a client is, and so what it may know.

use std::collections::BTreeSet;
use std::sync::Arc;

use orrery_kernel::Id;
use orrery_model::sight::{OwnedShip, Registration};
use orrery_model::{ShipHolder, ZoneId, player_behind};
use orrery_protocol::wire::{Code, Problem, Role};

use crate::auth::Authenticator;
use crate::auth::limits::Allowance;
use crate::auth::tokens::Claims;
use crate::parse::check_name;
use crate::problem::{Result, forbidden, not_found, problem};
use crate::state::Gateway;
use crate::state::accounts::AccountCopy;
use crate::util::fingerprint;

/// A client whose token has been checked. All that the client is sent passes through its methods.
pub(crate) struct Principal {
    pub gateway: Arc<Gateway>,
    pub role: Role,
    pub subject: String,
    /// The account of a pilot's player. It is `None` for every other role.
    pub player: Option<Arc<AccountCopy>>,
    registration: Option<Registration>,
    pub allowance: Arc<Allowance>,
}

pub(crate) fn deleted() -> Problem {
    problem(Code::Banned, "the player has been deleted")
}

impl Principal {
    /// Finds who a checked token stands for. This counts as one message against the rate limit.
    pub async fn admit(auth: &Authenticator, claims: &Claims) -> Result<Principal> {
        let gateway = &auth.gateway;
        let mut principal = Principal {
            gateway: gateway.clone(),
            role: claims.role,
            subject: claims.sub.clone(),
            player: None,
            registration: None,
            allowance: auth.limits.of_token(claims),
        };
        principal.allowance.take_message()?;
        gateway.await_map().await?;
        if claims.role == Role::Pilot {
            let unknown = || problem(Code::Forbidden, not_found("player", &claims.sub).message);
            let registration = gateway.registration(&claims.sub).await?.ok_or_else(unknown)?;
            claims.check_player(&registration)?;
            principal.allowance = auth.limits.of_player(registration.player);
            principal.allowance.take_message()?;
            principal.player = Some(gateway.player(registration.player).await?);
            principal.registration = Some(registration);
        }
        principal.check_not_banned()?;
        Ok(principal)
    }

    /// An operator, for the commands that the gateway gives by itself.
    pub fn of_gateway(auth: &Authenticator, subject: &str) -> Principal {
        Principal {
            gateway: auth.gateway.clone(),
            role: Role::Operator,
            subject: subject.into(),
            player: None,
            registration: None,
            allowance: auth.limits.of_subject(Role::Operator, subject),
        }
    }

    /// Checks that a later token stands for the same principal.
    pub fn check_same(&self, claims: &Claims) -> Result<()> {
        if claims.role != self.role || claims.sub != self.subject {
            return forbidden("a new token must have the same subject and role");
        }
        self.registration.as_ref().map_or(Ok(()), |it| claims.check_player(it))
    }

    pub fn check_not_banned(&self) -> Result<()> {
        let Some(account) = &self.player else { return Ok(()) };
        account.read(|own| {
            if own.is_deleted {
                Err(deleted())
            } else if own.is_banned {
                Err(problem(Code::Banned, "the player is banned"))
            } else {
                Ok(())
            }
        })
    }

    pub fn player_id(&self) -> Option<Id> {
        self.player.as_ref().map(|it| it.id)
    }

    /// Returns the number by which the journal knows the principal's client of this name.
    pub fn client(&self, name: &str) -> Result<u64> {
        check_name("client", name)?;
        let owner = self.player_id().map_or(self.subject.clone(), |it| it.to_string());
        Ok(fingerprint(&format!("{:?}\0{owner}\0{name}", self.role)).max(1))
    }

    pub fn must_not_be_a_pilot(&self) -> Result<()> {
        if self.player.is_some() { forbidden("a pilot may not ask that") } else { Ok(()) }
    }

    /// Returns the named player's account. A pilot may see only its own, and need not name it.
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

    /// Returns the zone that a ship is in, unless the ship is travelling or is not the pilot's.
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

    pub fn is_occupancy_public(&self) -> bool {
        self.gateway.galaxy.settings().players.public_occupancy
    }

    pub fn may_know_occupancy(&self, zone: ZoneId) -> bool {
        self.is_occupancy_public() || self.has_ship_in(zone)
    }

    /// Returns the only zones whose occupancy the principal may know, or `None` if it may know all.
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
}
