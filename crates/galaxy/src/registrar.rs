//! The registrar knows the players by name and which of them are connected, and takes the backend's
//! commands.

mod commands;
mod keys;
mod looks;
mod migration;
mod players;

use std::collections::{BTreeMap, BTreeSet};

use crate::Galaxy;
use keys::{KeyTime, KeyUse, UsedKeys};
use looks::TakenLooks;
pub(crate) use looks::is_legible;
use orrery_kernel::{Id, TraceContext};
use orrery_model::recipients::{
    Message, PlayerMailToRegistrar, RegistrarInput, RegistrarMessage, RegistrarTimer,
};
use orrery_model::{
    AdminCommand, AdminEnvelope, CommandId, CommandOutput, CommandResult, Event, FactionId, Input,
    Mail, Name, PlayerMail, Received, Rejection, ShipChange, TransferCause, Turn,
};
use players::{FormerNames, Guests, NamesById, Timelines};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::receipts::Receipts;
use crate::transfers::log_credits;

/// The one actor that keeps the players' names, and carries out a backend's commands.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Registrar {
    pub(crate) players: BTreeMap<Name, (Id, FactionId)>,
    /// The connected players, by the shard that they are connected to.
    pub(crate) sessions: BTreeMap<u64, BTreeSet<Id>>,
    /// The metadata that a world of format 1 kept here. It stays until its holders have it.
    #[serde(rename = "annotations")]
    pub(crate) metadata_in_transit: BTreeMap<Name, Name>,
    pub(crate) receipts: Receipts<4096>,
    /// The commands that await their results, by client and sequence number.
    #[serde(serialize_with = "orrery_kernel::codec::pairs_in_json")]
    pending: BTreeMap<(u64, u64), PendingCommand>,
    #[serde(rename = "keys")]
    unsettled_keys: BTreeMap<Name, FirstUse>,
    used_keys: UsedKeys,
    players_created: u64,
    former_names: FormerNames,
    timelines: Timelines,
    guests: Guests,
    /// When the latest command came, in ms since 1970.
    unix_ms: u64,
    is_migrated: bool,
    taken_looks: TakenLooks,
    /// The name of each player. This is worked out from `players` when it is first needed.
    #[serde(skip)]
    names: NamesById,
}

/// What the event log quotes of a command, which is given as JSON. Metadata and the data of a call
/// may be personal, and the event log is kept for ever, so they are left out.
pub fn audit_text(command: &str) -> Name {
    const MAX_BYTES: usize = 1024;
    let given: Value = serde_json::from_str(command).unwrap_or_default();
    let text = match given["type"].as_str() {
        Some("set_metadata") => {
            json!({"type": "set_metadata", "entity": given["entity"]}).to_string()
        }
        Some("call") => {
            let call = json!({"type": given["call"]["type"]});
            json!({"type": "call", "service": given["service"], "call": call}).to_string()
        }
        _ => command.into(),
    };
    text[..text.floor_char_boundary(MAX_BYTES)].into()
}

/// A command that has been passed on to another actor.
#[derive(Clone, Serialize, Deserialize)]
struct PendingCommand {
    by: Name,
    text: Name,
    key: Option<Name>,
}

/// The first use of an idempotency key, whose command has no result yet.
#[derive(Clone, Serialize, Deserialize)]
struct FirstUse {
    fingerprint: u64,
    /// The command's result, which only format 1 kept here.
    #[serde(rename = "verdict")]
    command_result: Option<CommandResult>,
    /// The repeats that came before the command had its result.
    waiting: Vec<CommandId>,
}

impl Registrar {
    /// The id of the player who has this name now.
    pub fn id_of(&self, name: &str) -> Option<Id> {
        self.players.get(name).map(|&(id, _)| id)
    }
    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        if let Received::Input(Input::AdminEnvelope(envelope)) = &received {
            self.unix_ms = envelope.unix_ms;
            self.timelines.note_command(envelope.timeline, envelope.unix_ms);
        }
        if !self.is_migrated {
            self.migrate(turn);
        }
        self.taken_looks.rebuild_if_outdated(self.players.keys());
        self.receipts.sweep(turn);
        let Some(message) = RegistrarMessage::accept(received, turn) else { return };
        match message {
            Message::Start => {}
            Message::Timer(RegistrarTimer::Lapse) => self.delete_absent_guests(turn),
            Message::Timer(RegistrarTimer::Resume) => self.metadata_in_transit.clear(),
            Message::Input(RegistrarInput::AdminEnvelope(envelope)) => {
                self.take(*envelope, galaxy, turn)
            }
            Message::Input(RegistrarInput::Sessions(sessions)) => {
                let (shard, players) = *sessions;
                self.count_sessions(shard, players.into_iter().collect(), turn);
            }
            Message::PlayerMail { from, mail } => match mail {
                PlayerMailToRegistrar::Settled(command_id, command_result) => {
                    self.settle(command_id, command_result, turn)
                }
                PlayerMailToRegistrar::Request { command_id, player: None, text, trace } => {
                    if let Some(trace) = trace {
                        turn.mark(trace, "service's command", || {
                            vec![(
                                "orrery.command",
                                text.value()["type"].as_str().unwrap_or_default().into(),
                            )]
                        });
                    }
                    self.carry_out(command_id, AdminCommand::Text(text), None, galaxy, turn)
                }
                PlayerMailToRegistrar::Request { command_id, player: Some(name), text, .. } => {
                    match self.find(&name) {
                        Ok((player, _)) => PlayerMail::Command(command_id, text).send(player, turn),
                        Err(rejection) => command_id.answer(Err(rejection.into()), turn),
                    }
                }
                PlayerMailToRegistrar::Question(command_id, text) => {
                    let command = Registrar::read_question(&text, galaxy, turn);
                    self.carry_out(command_id, command, None, galaxy, turn)
                }
                PlayerMailToRegistrar::FindPlayers { command_id, names, command } => {
                    match names
                        .iter()
                        .map(|name| self.find(name).map(|(player, _)| player))
                        .collect()
                    {
                        Ok(players) => PlayerMail::PlayersFound { command_id, players, command }
                            .send(from, turn),
                        Err(rejection) => command_id.answer(Err(Rejection::into(rejection)), turn),
                    }
                }
                PlayerMailToRegistrar::GiveCredits { command_id, to, credits } => {
                    let found = self.find(&to).map(|it| it.0);
                    let receiver = found.unwrap_or(from);
                    turn.send(receiver, Mail::Payment(credits));
                    log_credits(TransferCause::Gift, Some(from), Some(receiver), credits, turn);
                    command_id.answer(found.map(|_| CommandOutput::Done).map_err(Into::into), turn);
                }
                PlayerMailToRegistrar::GiveShip { command_id, to, ship, zone } => {
                    match self.find(&to) {
                        Ok(to) if to.0 == from => command_id.answer(Ok(CommandOutput::Done), turn),
                        Ok(to) => PlayerMail::Change {
                            command_id: Some(command_id),
                            ship,
                            change: ShipChange::Give { from, to },
                        }
                        .send(zone.actor(), turn),
                        Err(rejection) => command_id.answer(Err(rejection.into()), turn),
                    }
                }
            },
            Message::Returned { to, mail } => turn.put_in_lost_property(to, mail),
        }
    }

    fn is_connected(&self, player: Id) -> bool {
        self.sessions.values().any(|players| players.contains(&player))
    }

    fn count_sessions(&mut self, shard: u64, now: BTreeSet<Id>, turn: &mut Turn) {
        let before = self.sessions.remove(&shard).unwrap_or_default();
        for &player in before.symmetric_difference(&now) {
            if !self.is_connected(player) {
                PlayerMail::Connected(now.contains(&player)).send(player, turn);
                self.guests.note_leaving(player, turn);
            }
        }
        if !now.is_empty() {
            self.sessions.insert(shard, now);
        }
    }

    fn take(
        &mut self,
        AdminEnvelope { mut command_id, by, text, key, mut command, trace, .. }: AdminEnvelope,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        command_id.tick = turn.now();
        let mut new_key = None;
        if let Some((key, fingerprint)) = key {
            let used = self.used_keys.get(&key, KeyTime::now(self.unix_ms, turn));
            match (used, self.unsettled_keys.get_mut(&key)) {
                (Some(used), _) if used.fingerprint == fingerprint => {
                    return self.receipts.issue(command_id, used.command_result);
                }
                (_, Some(first)) if first.fingerprint == fingerprint => {
                    return first.waiting.push(command_id);
                }
                (None, None) => {
                    let first = FirstUse { fingerprint, command_result: None, waiting: Vec::new() };
                    self.unsettled_keys.insert(key.clone(), first);
                    new_key = Some(key);
                }
                _ => command = AdminCommand::Denied(Rejection::KeyReused.into()),
            }
        }
        self.pending.insert(
            (command_id.client, command_id.sequence),
            PendingCommand { by, text, key: new_key },
        );
        self.carry_out(command_id, command, trace, galaxy, turn);
    }

    fn carry_out(
        &mut self,
        command_id: CommandId,
        command: AdminCommand,
        trace: Option<TraceContext>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        if let Err(error) = self.enact(command_id, command, trace, galaxy, turn) {
            self.settle(command_id, Err(error), turn);
        }
    }

    fn settle(&mut self, command_id: CommandId, command_result: CommandResult, turn: &mut Turn) {
        // A service or the director keeps track of its own commands.
        if command_id.account != turn.id() {
            return command_id.answer(command_result, turn);
        }
        let pending = self.pending.remove(&(command_id.client, command_id.sequence));
        let PendingCommand { by, text, key } = pending.expect("each command is settled once");
        turn.emit(Event::BackendCommand {
            by,
            command: text,
            refusal: command_result.as_ref().err().map(|it| it.to_string().into()),
        });
        self.receipts.issue(command_id, command_result.clone());
        if let Some((key, first)) = key.and_then(|key| self.unsettled_keys.remove_entry(&key)) {
            let now = KeyTime::now(self.unix_ms, turn);
            let used = KeyUse {
                fingerprint: first.fingerprint,
                command_result: command_result.clone(),
                lapses: now.lapse(turn),
            };
            self.used_keys.insert(&key, used, now);
            for repeat in first.waiting {
                self.receipts.issue(repeat, command_result.clone());
            }
        }
    }
}
