//! Carries out the commands of backends, of services and of the timeline, or passes them on.

use orrery_kernel::{Id, TraceContext};
use orrery_model::service::Caller;
use orrery_model::{
    AdminCommand, Assets, ChartRequest, CommandError, CommandId, CommandOutput, FactionId, Json,
    Name, Owner, PlayerAdminOp, PlayerMail, Rejection, ServiceMail, ServiceMessage, Turn,
    WorldChange, metadata_holder,
};

use super::Registrar;
use crate::Galaxy;
use crate::commands::{Translator, read_command};
use crate::settings::KeyedBy;

impl Registrar {
    /// Translates a service's query into the command that answers it.
    pub(super) fn read_question(text: &Json, galaxy: &Galaxy, turn: &Turn) -> AdminCommand {
        let translator = Translator { chart: turn.chart(), galaxy };
        let query = text.parse().map_err(|_| CommandError::from(Rejection::Malformed));
        query.and_then(|it| Ok(translator.question(it)?)).unwrap_or_else(AdminCommand::Denied)
    }

    fn find_owner(&self, owner: Owner) -> Result<(Option<Id>, FactionId), Rejection> {
        match owner {
            Owner::Player(name) => {
                self.find(&name).map(|(player, faction)| (Some(player), faction))
            }
            Owner::Faction(faction) => Ok((None, faction)),
        }
    }

    /// Carries out a command, or passes it on. If this succeeds, the command's result is on its
    /// way.
    pub(super) fn enact(
        &mut self,
        command_id: CommandId,
        command: AdminCommand,
        trace: Option<TraceContext>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<(), CommandError> {
        let change_world =
            |change, turn: &mut Turn| ChartRequest::Game(command_id, change).issue(turn);
        match command {
            AdminCommand::Text(text) => {
                let translator = Translator { chart: turn.chart(), galaxy };
                let command = translator.for_operator(read_command(&text.value())?)?;
                return self.enact(command_id, command, trace, galaxy, turn);
            }
            AdminCommand::Denied(error) => return Err(error),
            AdminCommand::Nothing => self.settle(command_id, Ok(CommandOutput::Done), turn),
            // The answer goes by mail, so that the player exists when its creator hears of it.
            AdminCommand::Enrol(name, faction) => command_id
                .answer(Ok(CommandOutput::Made(self.create_player(name, faction, turn)?)), turn),
            AdminCommand::EnrolGuest(name, faction) => command_id
                .answer(Ok(CommandOutput::Made(self.create_guest(name, faction, turn)?)), turn),
            AdminCommand::EnrolWithShip { player, faction, zone, design } => {
                // Or else a game that reconnects with its old token would undo a deletion.
                if self.was_deleted(&player) {
                    return Err(Rejection::NameTaken.into());
                }
                let owner = Some(self.create_player(player, faction, turn)?);
                PlayerMail::Spawn { command_id, design, faction, owner }.send(zone.actor(), turn);
            }
            AdminCommand::Player(name, admin_op) => {
                let (player, _) = self.find(&name)?;
                match admin_op {
                    PlayerAdminOp::Delete => {
                        let name = self.name_of(name);
                        // Only a backend's own command tells the time of day.
                        let unix_ms =
                            if command_id.account == turn.id() { self.unix_ms } else { u64::MAX };
                        self.forget_player(name, player, unix_ms, turn)
                    }
                    PlayerAdminOp::Kick
                    | PlayerAdminOp::Ban(_)
                    | PlayerAdminOp::Grant(_)
                    | PlayerAdminOp::Take(_)
                    | PlayerAdminOp::SetStanding(..)
                    | PlayerAdminOp::Describe => {}
                }
                PlayerMail::AdminOp(command_id, admin_op).send(player, turn);
            }
            AdminCommand::Spawn { zone, design, owner } => {
                let (owner, faction) = self.find_owner(owner)?;
                PlayerMail::Spawn { command_id, design, faction, owner }.send(zone.actor(), turn);
            }
            AdminCommand::Ship { zone, ship, change } => {
                PlayerMail::Change { command_id: Some(command_id), ship, change }
                    .send(zone.actor(), turn)
            }
            AdminCommand::Write(zone, write) => {
                PlayerMail::Write(Some(command_id), write).send(zone.actor(), turn)
            }
            AdminCommand::Program(zone, program) => {
                PlayerMail::Program(command_id, program).send(zone.actor(), turn)
            }
            AdminCommand::Gates(zone, keeper) => {
                let keeper = keeper.map(|name| self.find(&name)).transpose()?;
                ChartRequest::GrantGates { command_id, zone, keeper }.issue(turn);
            }
            AdminCommand::Call(call) => {
                let (mut to, data) = *call;
                let keyed_by =
                    galaxy.services().get(&to.service).and_then(|it| it.settings.keyed_by);
                if keyed_by == Some(KeyedBy::Player) {
                    to.key = Name::from(self.find(&to.key)?.0.to_string());
                }
                let caller = Caller::Backend;
                let assets = Assets::default();
                let message =
                    ServiceMessage::Call { command_id, caller, data, assets, source_ship: None };
                ServiceMail { to, message, trace }.send(turn);
            }
            AdminCommand::World(change) => change_world(change, turn),
            AdminCommand::Station { zone, kind, faction, keeper } => {
                let keeper = keeper.map(|name| self.find(&name)).transpose()?;
                change_world(WorldChange::CreateStation { zone, kind, faction, keeper }, turn);
            }
            AdminCommand::StationKeeper(station, keeper) => {
                let keeper = keeper.map(|name| self.find(&name)).transpose()?;
                change_world(WorldChange::GrantStation(station, keeper), turn);
            }
            AdminCommand::Deploy(zone, owner, deployment) => {
                let (owner, faction) = self.find_owner(owner)?;
                PlayerMail::Deploy { command_id, faction, owner, deployment }
                    .send(zone.actor(), turn);
            }
            AdminCommand::GrantToHangar(name, station, grant) => {
                let (player, _) = self.find(&name)?;
                let zone = turn.chart().station(station).zone;
                PlayerMail::GrantToHangar { command_id, player, station, grant }
                    .send(zone.actor(), turn);
            }
            AdminCommand::RemoveSystem { zone, discards_ships } => {
                PlayerMail::Vacate { command_id, discards_ships }.send(zone.actor(), turn)
            }
            AdminCommand::Pin(zone, is_pinned) => {
                PlayerMail::Pin(command_id, is_pinned).send(zone.actor(), turn)
            }
            AdminCommand::AskZone(zone, question) => {
                PlayerMail::Ask(command_id, question).send(zone.actor(), turn)
            }
            AdminCommand::Annotate(entity, text) => {
                let holder = metadata_holder(&entity);
                let value = text.map(Name::from);
                PlayerMail::SetMetadata { command_id: Some(command_id), entity, value }
                    .send(holder, turn);
            }
        }
        Ok(())
    }
}
