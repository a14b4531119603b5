//! The players who have ships in a zone: whether they are there, and what they do with the controls.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use orrery_kernel::Id;
use orrery_model::{
    Action, FactionId, Gain, Note, PilotCommand, Presence, Rejection, Stamp, Verdict,
};
use serde::{Deserialize, Serialize};

use crate::moment::Moment;
use crate::{AbsentShips, Zone, layout};

/// For one player and one step. Only a paused or dilated zone comes near it.
const MOST_QUEUED: usize = 256;
const CLIENTS_REMEMBERED: usize = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Patrons {
    /// None of them is absent.
    here: BTreeMap<Id, Patron>,
    /// For the next step.
    queued: Vec<(Stamp, PilotCommand)>,
    /// Players' ships that have been away from every gate, so that one which has just come by a gate does not go back.
    clear_of_gates: BTreeSet<Id>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Patron {
    is_present: bool,
    queued: usize,
    /// For its latest clients, the last action that was applied or refused.
    applied: VecDeque<(u64, u64)>,
}

/// Who gives a ship its commands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hand {
    Brain(FactionId),
    Player(Id),
}

impl Patrons {
    pub fn keep_it_live(&self) -> bool {
        !self.here.is_empty()
    }

    pub fn applied(&self, player: Id) -> Vec<(u64, u64)> {
        self.here.get(&player).map_or(Vec::new(), |it| it.applied.clone().into())
    }

    /// For when the zone goes off screen.
    pub fn stand_down(&mut self, moment: &mut Moment) {
        self.queued
            .drain(..)
            .for_each(|(stamp, _)| moment.settle(stamp, Err(Rejection::NotPresent.into())));
        self.clear_of_gates.clear();
    }
}

impl Zone {
    /// Whether a hand may command a ship of this faction and this player.
    #[inline]
    pub(crate) fn obeys(
        &self,
        hand: Hand,
        (ship, faction, player): (Id, FactionId, Option<Id>),
        moment: &Moment,
    ) -> bool {
        match (hand, player) {
            (Hand::Player(hand), _) => player == Some(hand),
            (Hand::Brain(side), None) => side == faction,
            (Hand::Brain(side), Some(player)) => {
                let is_handed_over = moment.rules.players.absent_ships == AbsentShips::Brain
                    && !self.patrons.here.contains_key(&player)
                    && self.host_of(ship).is_none();
                side == faction && (is_handed_over || self.errands.contains_key(&ship))
            }
        }
    }

    pub(crate) fn note_presence(&mut self, player: Id, presence: Presence) {
        match presence {
            Presence::Absent => drop(self.patrons.here.remove(&player)),
            _ => {
                self.patrons.here.entry(player).or_default().is_present =
                    presence == Presence::Present
            }
        }
        // Whoever had the controls has them no more.
        let own = self
            .live
            .iter_mut()
            .flat_map(|live| &mut live.ships)
            .filter(|it| it.corporation == Some(player));
        own.for_each(|ship| ship.release_controls());
    }

    pub(crate) fn queue_action(
        &mut self,
        (mut stamp, command): (Stamp, PilotCommand),
        moment: &mut Moment,
    ) {
        stamp.tick = moment.now;
        let is_held = self.player_of(command.ship) == Some(stamp.account);
        let rejection = match self.patrons.here.get_mut(&stamp.account).filter(|it| it.is_present) {
            // The same answer whether it is another's or not here, so that nothing hidden is given away.
            _ if !is_held => Rejection::Moved,
            None => Rejection::NotPresent,
            Some(patron) if patron.queued == MOST_QUEUED => Rejection::OverLimit,
            Some(patron) => {
                patron.queued += 1;
                return self.patrons.queued.push((stamp, command));
            }
        };
        moment.settle(stamp, Err(rejection.into()));
    }

    pub(crate) fn apply_actions(&mut self, moment: &mut Moment) {
        for (stamp, command) in std::mem::take(&mut self.patrons.queued) {
            let verdict = self.apply_action(stamp, command, moment);
            moment.record.totals.activity.commands_rejected += u64::from(verdict.is_err());
            moment.settle(stamp, verdict);
        }
    }

    fn apply_action(
        &mut self,
        stamp: Stamp,
        command: PilotCommand,
        moment: &mut Moment,
    ) -> Verdict {
        let patron = self.patrons.here.get_mut(&stamp.account).ok_or(Rejection::NotPresent)?;
        patron.queued = 0;
        patron.applied.retain(|it| it.0 != stamp.client);
        patron.applied.truncate(CLIENTS_REMEMBERED - 1);
        patron.applied.push_front((stamp.client, stamp.sequence));
        patron.is_present.then_some(()).ok_or(Rejection::NotPresent)?;
        if self.player_of(command.ship) != Some(stamp.account) {
            return Err(Rejection::Moved.into());
        }
        if matches!(command.action, Action::Move(_) | Action::Turn(_)) {
            self.end_errand(command.ship, Err(Rejection::Superseded), moment);
        }
        let result = self.apply(Hand::Player(stamp.account), &command, &mut 0, moment);
        result.map(|()| Gain::Done).map_err(orrery_model::Denial::Action)
    }

    /// Tells each player who has flown a ship into a gate.
    pub(crate) fn watch_gates(&mut self, moment: &mut Moment) {
        let (Some(live), Patrons { here, clear_of_gates, .. }) = (&self.live, &mut self.patrons)
        else {
            return;
        };
        if here.is_empty() {
            return clear_of_gates.clear();
        }
        let (systems, reach_m) = (&moment.rules.systems, moment.rules.players.gate_radius_m);
        clear_of_gates.retain(|&ship| live.place_of(ship).is_some());
        for (place, member) in live.scratch.roster.iter().enumerate().filter(|it| it.1.is_players) {
            let (ship, position) = (member.id, live.scene.bodies.position(live.body(place)));
            // Every gate is on the rim, so a ship that is well off it need not measure to each.
            if (position.length() - systems.radius_m).abs() > reach_m + 1.0 {
                clear_of_gates.insert(ship);
                continue;
            }
            let exits = moment.chart.atlas.system(self.id).exits.iter();
            let gates = exits.map(|&to| {
                ((layout::gate(self.id, to, moment.chart, systems) - position).length(), to)
            });
            let nearest = gates.filter(|gate| gate.0 <= reach_m).min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, to)) = nearest else {
                clear_of_gates.insert(ship);
                continue;
            };
            let pilot = live.ships[place]
                .corporation
                .filter(|it| here.get(it).is_some_and(|it| it.is_present));
            if clear_of_gates.remove(&ship)
                && !self.errands.contains_key(&ship)
                && !member.is_carried
            {
                pilot.into_iter().for_each(|player| moment.note(player, Note::AtGate { ship, to }));
            }
        }
    }
}
