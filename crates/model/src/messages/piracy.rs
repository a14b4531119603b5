//! What governments and corporations are told of attacks on ships.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::ZoneId;

#[derive(Clone, Serialize, Deserialize)]
pub enum PiracyNews {
    /// A government is told that one of its faction's unarmed ships has been intercepted.
    Danger { zone: ZoneId, raiders: u32 },
    /// A destroyed ship's purse has gone back to its owner, who must pay it to this government.
    Forfeit { zone: ZoneId, victor: Id, credits: u64 },
    /// A government gets what a wreck has left.
    Loot { zone: ZoneId, credits: u64 },
    /// A government is told that it owes a bounty to the owner of the ship that destroyed a raider.
    BountyClaim { zone: ZoneId, raider: Id, hunter: Id, credits: u64 },
}

impl PiracyNews {
    pub fn credits(&self) -> u64 {
        match *self {
            PiracyNews::Loot { credits, .. } => credits,
            PiracyNews::Danger { .. }
            | PiracyNews::BountyClaim { .. }
            | PiracyNews::Forfeit { .. } => 0,
        }
    }
}
