//! The players who have ships in a zone: whether they are there, and what they do with the controls.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use orrery_kernel::Id;
use orrery_model::{
    Action, CommandId, CommandOutput, CommandResult, FactionId, PilotCommand, Presence, Rejection,
};
use serde::{Deserialize, Serialize};

use super::helm::Helm;
use crate::context::ZoneContext;
use crate::{AbsentShips, Zone};

/// The most actions that one player may queue for one step. Only a paused or dilated zone comes
/// near this limit.
const MAX_QUEUED: usize = 256;
const CLIENTS_REMEMBERED: usize = 8;

/// The players who keep a zone live, and their queued actions.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PresentPlayers {
    /// The players who are present or lingering.
    here: BTreeMap<Id, PresentPlayer>,
    /// The actions for the next step.
    queued: Vec<(CommandId, PilotCommand)>,
    /// The players' ships that have been away from every gate, so that a ship which has just come by a
    /// gate does not go straight back.
    pub clear_of_gates: BTreeSet<Id>,
    /// The helm of each flying ship that a present player has sent controls for.
    #[serde(default)]
    pub(super) helms: BTreeMap<Id, Helm>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct PresentPlayer {
    is_present: bool,
    queued: usize,
    /// For each of the player's latest clients: the client, and the sequence number of its last
    /// action that was applied or refused.
    applied: VecDeque<(u64, u64)>,
}

/// Who gives a ship its commands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Controller {
    Brain(FactionId),
    Player(Id),
}

impl PresentPlayers {
    pub fn keep_zone_live(&self) -> bool {
        !self.here.is_empty()
    }

    /// Whether a player has an open connection, and is not just within its period of grace.
    pub fn is_present(&self, player: Id) -> bool {
        self.here.get(&player).is_some_and(|it| it.is_present)
    }

    pub fn applied(&self, player: Id) -> Vec<(u64, u64)> {
        self.here.get(&player).map_or(Vec::new(), |it| it.applied.clone().into())
    }

    /// Refuses the queued actions, because the zone is going off screen.
    pub fn refuse_queued_actions(&mut self, context: &mut ZoneContext) {
        for (command_id, _) in self.queued.drain(..) {
            context.settle(command_id, Err(Rejection::NotPresent.into()))
        }
        self.clear_of_gates.clear();
        self.helms.clear();
    }
}

impl Zone {
    /// Whether a controller may command a ship that has this faction and this player.
    #[inline]
    pub(crate) fn obeys(
        &self,
        controller: Controller,
        ship: Id,
        faction: FactionId,
        player: Option<Id>,
        context: &ZoneContext,
    ) -> bool {
        match (controller, player) {
            (Controller::Player(controller), _) => player == Some(controller),
            (Controller::Brain(side), None) => side == faction,
            (Controller::Brain(side), Some(player)) => {
                let is_handed_over = context.rules.players.absent_ships == AbsentShips::Brain
                    && !self.present_players.here.contains_key(&player)
                    && self.host_of(ship).is_none();
                side == faction && (is_handed_over || self.active_orders.contains_key(&ship))
            }
        }
    }

    pub(super) fn note_presence(&mut self, player: Id, presence: Presence) {
        match presence {
            Presence::Absent => drop(self.present_players.here.remove(&player)),
            Presence::Lingering | Presence::Present => {
                self.present_players.here.entry(player).or_default().is_present =
                    presence == Presence::Present
            }
        }
        // Whoever had the controls of the player's ships has them no more.
        let own = self
            .live
            .iter_mut()
            .flat_map(|live| &mut live.ships)
            .filter(|it| it.owner == Some(player));
        for ship in own {
            ship.release_controls();
            self.present_players.helms.remove(&ship.id);
        }
    }

    pub(crate) fn queue_action(
        &mut self,
        mut command_id: CommandId,
        command: PilotCommand,
        context: &mut ZoneContext,
    ) {
        command_id.tick = context.now;
        let is_held = self.player_of(command.ship) == Some(command_id.account);
        let rejection =
            match self.present_players.here.get_mut(&command_id.account).filter(|it| it.is_present)
            {
                // The answer is the same whether the ship is another's or is not here, so that
                // nothing hidden is given away.
                _ if !is_held => Rejection::Moved,
                None => Rejection::NotPresent,
                Some(present_player) if present_player.queued == MAX_QUEUED => Rejection::OverLimit,
                Some(present_player) => {
                    present_player.queued += 1;
                    return self.present_players.queued.push((command_id, command));
                }
            };
        context.settle(command_id, Err(rejection.into()));
    }

    pub(crate) fn apply_actions(&mut self, context: &mut ZoneContext) {
        for (command_id, command) in std::mem::take(&mut self.present_players.queued) {
            let command_result = self.apply_action(command_id, command, context);
            context.output.totals.activity.commands_rejected += u64::from(command_result.is_err());
            context.settle(command_id, command_result);
        }
    }

    fn apply_action(
        &mut self,
        command_id: CommandId,
        command: PilotCommand,
        context: &mut ZoneContext,
    ) -> CommandResult {
        let present_player =
            self.present_players.here.get_mut(&command_id.account).ok_or(Rejection::NotPresent)?;
        present_player.queued = 0;
        present_player.applied.retain(|it| it.0 != command_id.client);
        present_player.applied.truncate(CLIENTS_REMEMBERED - 1);
        present_player.applied.push_front((command_id.client, command_id.sequence));
        if !present_player.is_present {
            return Err(Rejection::NotPresent.into());
        }
        if self.player_of(command.ship) != Some(command_id.account) {
            return Err(Rejection::Moved.into());
        }
        if matches!(command.action, Action::Move(_) | Action::Turn(_)) {
            self.end_active_order(command.ship, Err(Rejection::Superseded), context);
        }
        let result = self.apply(Controller::Player(command_id.account), &command, &mut 0, context);
        result.map(|()| CommandOutput::Done).map_err(orrery_model::CommandError::Action)
    }
}
