//! The timeline's commands. Each waits for the result of the one before, so it can use what that made.

use std::collections::{BTreeMap, VecDeque};
use std::convert::Infallible;

use orrery_model::{CommandId, CommandResult, Event, Json, Name, PlayerMail, REGISTRAR, Turn};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::settings::{Cue, MAX_CUES};

/// The client that gives the timeline's commands. No real client has this number.
pub(crate) const TIMELINE_CLIENT: u64 = 0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct TimelineCommands {
    /// The commands that are due, each with its line of the timeline. The first is under way.
    due: VecDeque<(usize, Cue)>,
    given: u64,
    /// The ids that commands have made, by the names that the timeline gives them.
    ids: BTreeMap<Name, String>,
}

/// Replaces each string such as `"$scout"` with what `find` gives for its name.
pub(crate) fn fill_in_names<E>(
    value: &mut Value,
    find: &mut impl FnMut(&str) -> Result<String, E>,
) -> Result<(), E> {
    match value {
        Value::String(text) if text.starts_with('$') => *text = find(&text[1..])?,
        Value::Array(entries) => entries.iter_mut().try_for_each(|it| fill_in_names(it, find))?,
        Value::Object(fields) => fields.values_mut().try_for_each(|it| fill_in_names(it, find))?,
        _ => {}
    }
    Ok(())
}

impl TimelineCommands {
    /// A command that repeats faster than it is answered is skipped once many are waiting.
    pub fn add(&mut self, line: usize, cue: Cue, turn: &mut Turn) {
        if self.due.len() < MAX_CUES {
            self.due.push_back((line, cue));
        }
        if self.due.len() == 1 {
            self.give_first(turn);
        }
    }

    fn give_first(&mut self, turn: &mut Turn) {
        let Some((_, cue)) = self.due.front() else { return };
        let mut command = cue.command.clone().unwrap_or_default();
        // A name whose command was refused stays as it is, and so names nothing.
        let id_of = |name: &str| self.ids.get(name).cloned().unwrap_or(format!("${name}"));
        let Ok(()) = fill_in_names(&mut command, &mut |name| Ok::<_, Infallible>(id_of(name)));
        self.given += 1;
        let command_id = CommandId {
            account: turn.id(),
            client: TIMELINE_CLIENT,
            sequence: self.given,
            fingerprint: 0,
            tick: turn.now(),
        };
        let player = cue.player.clone();
        let text = Json::of(&command);
        PlayerMail::Request { command_id, player, text, trace: None }.send(REGISTRAR, turn);
    }

    pub fn hear(&mut self, result: &CommandResult, turn: &mut Turn) {
        let (line, cue) = self.due.pop_front().expect("each command is settled once");
        let output = result.as_ref().ok();
        if let Some((name, id)) = cue.name.zip(output.and_then(|it| it.id())) {
            self.ids.insert(name, id);
        }
        let refusal = result.as_ref().err().map(|error| Name::from(error.to_string()));
        let command = cue.command.unwrap_or_default();
        turn.emit(Event::CueAnswered {
            line: line as u32,
            command: command["type"].as_str().unwrap_or_default().into(),
            is_expected: refusal == cue.refused,
            refusal,
            data: output.and_then(|it| it.data()).cloned().unwrap_or_default(),
        });
        self.give_first(turn);
    }
}
