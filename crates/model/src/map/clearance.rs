//! Who may dock where, by standing and by the rule of a station's keeper.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{Chart, FactionId, Standing, StationId};

/// The standings that a player has of its own. Any other faction regards the player as it does
/// the player's faction.
pub type OwnStandings = BTreeMap<FactionId, Standing>;

/// Whom the keeper of a station lets dock.
#[derive(Clone, Serialize, Deserialize)]
pub struct DockingRule {
    /// If this is set, only these players may dock, whatever their standing. No faction's ship may.
    pub guests: Option<BTreeSet<Id>>,
    pub barred: BTreeSet<Id>,
}

/// Whoever a ship belongs to, as a faction judges it.
#[derive(Clone, Copy)]
pub struct Visitor<'a> {
    pub faction: FactionId,
    pub player: Option<Id>,
    pub standings: Option<&'a OwnStandings>,
}

impl From<FactionId> for Visitor<'_> {
    fn from(faction: FactionId) -> Self {
        Visitor { faction, player: None, standings: None }
    }
}

impl Chart {
    /// How `judge` regards a visitor. A war outweighs a player's own standing.
    #[inline]
    pub fn standing_of(&self, judge: FactionId, visitor: Visitor) -> Standing {
        let own = visitor.standings.and_then(|standings| standings.get(&judge).copied());
        let own = own.filter(|_| !self.are_hostile(judge, visitor.faction));
        own.unwrap_or(self.standing(judge, visitor.faction))
    }

    pub fn may_dock<'a>(&self, visitor: impl Into<Visitor<'a>>, station: StationId) -> bool {
        let visitor = visitor.into();
        let site = self.station(station);
        let is_among =
            |players: &BTreeSet<Id>| visitor.player.is_some_and(|it| players.contains(&it));
        match site.docking.as_deref() {
            _ if site.keeper.is_some() && site.keeper == visitor.player => true,
            Some(rule) if is_among(&rule.barred) => false,
            Some(DockingRule { guests: Some(guests), .. }) => {
                is_among(guests) && !self.are_hostile(site.owner, visitor.faction)
            }
            _ => site.security.lets_dock(self.standing_of(site.owner, visitor)),
        }
    }
}
