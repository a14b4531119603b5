//! Gives the scenario and the game's services their say in a command, before it is carried out.
//!
//! While services review one command, the player's later commands wait, so they keep their order.

use std::collections::VecDeque;

use orrery_kernel::{Id, Tick, TraceContext};
use orrery_model::service::{Pilot, PilotShip};
use orrery_model::{
    CommandError, CommandId, Json, Name, OrderName, PlayerCommand, Rejection, ServiceAddress,
    ServiceMail, ServiceMessage, Timer, Turn,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Player;
use super::orders::log_unbegun;
use crate::Galaxy;
use crate::commands::{Intent, Translator, kind_of, read_command};

/// A service that has not answered after this long is in quarantine.
const PATIENCE_S: f64 = 5.0;
const MAX_WAITING: usize = 256;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Reviews {
    current: Option<Box<Review>>,
    /// The commands that have come since. A flight into a gate has no command id.
    waiting: VecDeque<(Option<CommandId>, PlayerCommand)>,
    /// How many times a service has been asked, which tells a late answer from a due one.
    asked: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Review {
    command_id: Option<CommandId>,
    command: PlayerCommand,
    /// The command as the pilot sent it.
    text: Json,
    /// The services that have yet to be asked, the last first.
    services: Vec<Name>,
    gives_up: Tick,
    trace: Option<TraceContext>,
}

impl Reviews {
    pub fn is_empty(&self) -> bool {
        self.current.is_none()
    }
}

fn translate(text: &Value, galaxy: &Galaxy, turn: &Turn) -> Result<PlayerCommand, CommandError> {
    Ok(match (Translator { chart: turn.chart(), galaxy }).for_pilot(read_command(text)?)? {
        Intent::Act(act) => PlayerCommand::Act(act),
        Intent::PlayerCommand(command) => command,
    })
}

impl Player {
    pub(super) fn take_command(
        &mut self,
        command_id: Option<CommandId>,
        command: PlayerCommand,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        match self.reviews.current {
            None => self.begin(command_id, command, galaxy, turn),
            Some(_) if self.reviews.waiting.len() < MAX_WAITING => {
                self.reviews.waiting.push_back((command_id, command))
            }
            Some(_) => {
                self.finish(command_id, command, Err(Rejection::OverLimit.into()), galaxy, turn)
            }
        }
    }

    fn begin(
        &mut self,
        command_id: Option<CommandId>,
        command: PlayerCommand,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let (text, command, trace) = match command {
            PlayerCommand::Text(text, trace) => {
                let text = text.value();
                let command = translate(&text, galaxy, turn).unwrap_or_else(PlayerCommand::Denied);
                (text, command, trace)
            }
            PlayerCommand::Jump(ship, to) => (
                json!({"type": "travel", "ship": ship, "to": turn.chart().zone_name(to)}),
                command,
                None,
            ),
            _ => return self.finish(command_id, command, Ok(()), galaxy, turn),
        };
        let kind = kind_of(&text);
        if galaxy.services().is_disabled(kind) {
            return self.finish(command_id, command, Err(Rejection::Disabled.into()), galaxy, turn);
        }
        let is_void = matches!(command, PlayerCommand::Denied(_)) || self.check_active().is_err();
        let reviewers = if is_void { &[] } else { galaxy.services().reviewers_of(kind) };
        let services = reviewers.iter().rev().cloned().collect();
        let review = Review {
            command_id,
            command,
            text: Json::of(&text),
            services,
            gives_up: Tick(0),
            trace,
        };
        self.ask_next(review, galaxy, turn);
    }

    /// Asks the next service, or carries the command out if all have agreed.
    fn ask_next(&mut self, mut review: Review, galaxy: &Galaxy, turn: &mut Turn) {
        let Some(service) = review.services.pop() else {
            return self.finish(review.command_id, review.command, Ok(()), galaxy, turn);
        };
        let command = review.text.value();
        let pilot = self.as_pilot(command["ship"].as_str().and_then(Id::parse), turn);
        self.reviews.asked = self.reviews.asked.wrapping_add(1);
        let message = ServiceMessage::Review {
            number: self.reviews.asked,
            pilot,
            kind: kind_of(&command).into(),
            command: review.text.clone(),
        };
        let to = galaxy
            .services()
            .address_for(turn.id(), ServiceAddress { service, key: Name::default() });
        ServiceMail { to, message, trace: review.trace }.send(turn);
        review.gives_up = turn.tick_rate().later(turn.second_delivery(), PATIENCE_S);
        turn.set_timer(review.gives_up, Timer::Lapse);
        self.reviews.current = Some(Box::new(review));
    }

    pub(super) fn hear_review(
        &mut self,
        number: u32,
        verdict: Result<(), CommandError>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let is_due = number == self.reviews.asked;
        let Some(review) = self.reviews.current.take_if(|_| is_due) else { return };
        match verdict {
            Ok(()) => self.ask_next(*review, galaxy, turn),
            Err(_) => self.finish(review.command_id, review.command, verdict, galaxy, turn),
        }
        while self.reviews.current.is_none()
            && let Some((command_id, command)) = self.reviews.waiting.pop_front()
        {
            self.begin(command_id, command, galaxy, turn);
        }
    }

    pub(super) fn give_up_late_review(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        if self.reviews.current.as_ref().is_some_and(|review| review.gives_up <= turn.now()) {
            self.hear_review(
                self.reviews.asked,
                Err(Rejection::ServiceFailed.into()),
                galaxy,
                turn,
            );
        }
    }

    /// Carries a command out if the verdict allows, and settles it unless another actor will.
    fn finish(
        &mut self,
        command_id: Option<CommandId>,
        command: PlayerCommand,
        verdict: Result<(), CommandError>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let verdict = self.check_active().map_err(Into::into).and(verdict);
        match (command_id, command) {
            (_, PlayerCommand::Jump(ship, to)) => {
                // An event has no room for a service's own reason.
                let verdict = verdict.map_err(|error| match error {
                    CommandError::Order(rejection) => rejection,
                    CommandError::Action(_) | CommandError::Service(_) => Rejection::Forbidden,
                });
                if let Err(why) = verdict.and_then(|()| self.jump(ship, to, turn)) {
                    log_unbegun(ship, OrderName::Travel, why, turn);
                }
            }
            (command_id, command) => {
                let command_id = command_id.expect("only a jump has no command");
                let result = verdict.and_then(|()| self.execute(command_id, command, galaxy, turn));
                if let Some(result) = result.transpose() {
                    self.settle(command_id, result, turn);
                }
            }
        }
    }

    pub(super) fn check_active(&self) -> Result<(), Rejection> {
        match &self.player_state {
            own if own.is_deleted => Err(Rejection::NoSuchPlayer),
            own if own.is_banned => Err(Rejection::Banned),
            _ => Ok(()),
        }
    }

    /// The player as a service is told of it, with one of its ships if that is named.
    pub(super) fn as_pilot(&self, ship: Option<Id>, turn: &Turn) -> Pilot {
        let own = &self.player_state;
        let chart = turn.chart();
        let ship = ship.and_then(|ship| PilotShip::of(ship, own, chart));
        Pilot::new(turn.id(), own.name.clone(), chart.faction_name(own.faction), ship)
    }
}
