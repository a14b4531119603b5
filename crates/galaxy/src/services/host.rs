//! The actor of a service's key. It comes into being with its first mail, and ends whenever it has
//! nothing to remember.

use orrery_kernel::{Id, Tick};
use orrery_model::recipients::{
    Message, PlayerMailToCommander, ServiceHostMail, ServiceHostMessage, ServiceHostTimer,
};
use orrery_model::{Received, ServiceAddress, ServiceMail, Timer, Turn};
use serde::{Deserialize, Serialize};

use super::budget;
use super::key::{KeyContext, ServiceKey};
use crate::Galaxy;
use crate::settings::KeyedBy;

/// An alarm outlives the service's timer that it was set for, so none is set further ahead than this.
const LONGEST_ALARM_S: f64 = 3600.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ServiceHost {
    /// There is one key, unless the hashes of several collide. A player can choose names, and so
    /// could arrange that.
    keys: Vec<ServiceKey>,
    /// When each of the actor's own timers is due, the last first. Those cannot be cancelled.
    alarms: Vec<Tick>,
}

impl ServiceHost {
    pub fn keys(&self) -> &[ServiceKey] {
        &self.keys
    }

    pub fn key(&self, address: &ServiceAddress) -> Option<&ServiceKey> {
        self.keys.iter().find(|key| key.address == *address)
    }

    pub(crate) fn take_turn(
        &mut self,
        inbox: impl Iterator<Item = Received>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let context = &mut KeyContext { galaxy, turn, handlers_run: 0 };
        for received in inbox {
            let Some(message) = ServiceHostMessage::accept(received, context.turn) else {
                continue;
            };
            match message {
                Message::Start => {}
                Message::Timer(ServiceHostTimer::Service) => {
                    for key in &mut self.keys {
                        key.run_what_is_due(context);
                    }
                }
                Message::Mail { from, mail: ServiceHostMail::Service(mail) } => {
                    self.deliver(from, *mail, context)
                }
                Message::PlayerMail {
                    mail: PlayerMailToCommander::Settled(command_id, result),
                    ..
                } => {
                    if let Some(key) =
                        self.keys.iter_mut().find(|it| it.client() == command_id.client)
                    {
                        key.hear(command_id.sequence, result, context);
                    }
                }
                Message::Returned { to, mail } => context.turn.put_in_lost_property(to, mail),
            }
        }
        self.end_turn(turn);
    }

    fn deliver(&mut self, from: Id, mail: ServiceMail, context: &mut KeyContext) {
        let mut has_room = true;
        if self.key(&mail.to).is_none() {
            let name = &mail.to.service;
            let service = context.galaxy.services().get(name);
            let limited = service.filter(|it| it.settings.keyed_by == Some(KeyedBy::Name));
            has_room =
                !limited.is_some_and(|service| budget::has_all_keys(name, service, context.turn));
            budget::totals_of(name, context.turn).keys_made += 1;
            self.keys.reserve_exact(1);
            self.keys.push(ServiceKey::new(mail.to.clone()));
        }
        let place =
            self.keys.iter().position(|key| key.address == mail.to).expect("it has been added");
        self.keys[place].receive(from, mail, has_room, context);
        if self.keys[place].is_blank() {
            self.forget(place, context.turn);
        }
    }

    fn forget(&mut self, place: usize, turn: &mut Turn) {
        budget::totals_of(&self.keys.remove(place).address.service, turn).keys_ended += 1;
    }

    fn end_turn(&mut self, turn: &mut Turn) {
        for key in &mut self.keys {
            key.empty_if_orphaned(turn);
        }
        while let Some(place) = self.keys.iter().position(ServiceKey::is_blank) {
            self.forget(place, turn);
        }
        if self.keys.is_empty() {
            return turn.end();
        }
        self.alarms.retain(|&alarm| alarm > turn.now());
        let due = self.keys.iter().filter_map(ServiceKey::next_due).min();
        let latest = turn.in_seconds(LONGEST_ALARM_S);
        if let Some(due) = due.map(|due| due.clamp(turn.now().after(1), latest))
            && self.alarms.last().is_none_or(|&earliest| due < earliest)
        {
            self.alarms.push(due);
            turn.set_timer(due, Timer::Service);
        }
    }
}
