//! The metadata that backends attach to entities. It is spread over one actor in each partition, so
//! that no part of a checkpoint holds much of it.

use std::collections::BTreeMap;

use orrery_model::recipients::{Message, MetadataMessage, PlayerMailToMetadata};
use orrery_model::{CommandOutput, CommandResult, Name, Received, Rejection, Turn};
use serde::{Deserialize, Serialize};

/// The most values that one holder keeps. All holders together can keep at least 16 million.
const MAX_VALUES: usize = 17_000;

/// The actor that keeps the metadata of the entities whose names hash to it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MetadataHolder {
    /// The value of each entity. A `Name` shares its text with its clones, so a checkpoint copies
    /// none of that text.
    values: BTreeMap<Name, Name>,
}

impl MetadataHolder {
    pub(crate) fn get(&self, entity: &Name) -> Option<&Name> {
        self.values.get(entity)
    }

    pub(crate) fn receive(&mut self, received: Received, turn: &mut Turn) {
        let Some(message) = MetadataMessage::accept(received, turn) else { return };
        match message {
            Message::Start => {}
            Message::Returned { to, mail } => turn.put_in_lost_property(to, mail),
            Message::PlayerMail {
                mail: PlayerMailToMetadata::SetMetadata { command_id, entity, value },
                ..
            } => {
                let command_result = self.set(entity, value);
                if let Some(command_id) = command_id {
                    command_id.answer(command_result, turn);
                }
            }
        }
    }

    fn set(&mut self, entity: Name, value: Option<Name>) -> CommandResult {
        let has_room = self.values.len() < MAX_VALUES || self.values.contains_key(&entity);
        match value {
            None => drop(self.values.remove(&entity)),
            Some(value) if has_room => drop(self.values.insert(entity, value)),
            Some(_) => return Err(Rejection::OverLimit.into()),
        }
        Ok(CommandOutput::Done)
    }
}
