//! Finds the player behind a shot, which may land after its ship has died, docked or jumped.

use std::collections::VecDeque;

use orrery_kernel::Id;
use orrery_model::{PackedShip, player_behind};
use serde::{Deserialize, Serialize};

use super::Live;

/// This many players' ships can leave space during a shot's flight before its player is forgotten.
const MAX_DEPARTED: usize = 1024;

/// The players' ships that have left space, latest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct DepartedShips(VecDeque<DepartedShip>);

#[derive(Clone, Serialize, Deserialize)]
struct DepartedShip {
    ship: Id,
    player: Id,
}

impl DepartedShips {
    /// Does nothing for a ship that no player owns.
    pub fn note(&mut self, ship: &PackedShip) {
        if let Some(player) = ship.player() {
            self.0.truncate(MAX_DEPARTED - 1);
            self.0.push_front(DepartedShip { ship: ship.id, player });
        }
    }
}

impl Live {
    /// The player who owns a ship that is flying, or who owned it when it last flew here.
    pub fn player_of_attacker(&self, attacker: Id) -> Option<Id> {
        match self.ship(attacker) {
            Some(ship) => ship.owner.and_then(player_behind),
            None => self.departed.0.iter().find(|it| it.ship == attacker).map(|it| it.player),
        }
    }
}
